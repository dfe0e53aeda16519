"""The ATen calls of the samples in torch's OpInfo table."""

import contextlib
from itertools import islice, product

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from opcheck.backends.outcome import Outcome
from opcheck.cases.case import Case
from opcheck.core.torch_tensors import to_array
from opcheck.engine.options import jobs_for
from opcheck.judge.dispatch import judge
from opcheck.tools.model import aten_calls
from opcheck.tools.model.aten_judge import AtenJudge
from opcheck.tools.model.aten_rows import Call

DTYPES = ("float32", "int64", "complex64")
_MOST_ELEMENTS = 20_000
_COMPOSITE = torch._C.DispatchKey.CompositeImplicitAutograd


class _Calls(TorchDispatchMode):
    """Under `inference_mode` it sees a composite op, and then the calls that it is made of."""

    def __init__(self):
        super().__init__()
        self.made = []

    @aten_calls.resolving_lazy_views()
    def __torch_dispatch__(self, overload, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        if overload.namespace != "aten":
            return overload(*args, **kwargs)
        arguments, inputs = aten_calls.by_name(overload, args, kwargs), None
        with contextlib.suppress(TypeError, RuntimeError, KeyError):  # sparse and quantised tensors
            inputs = {key: to_array(one).copy() for key, one in aten_calls.tensors_of(arguments)}
        is_composite = torch._C._dispatch_has_kernel(overload.name()) and overload.has_kernel_for_dispatch_key(
            _COMPOSITE
        )
        if is_composite and not overload.has_kernel_for_dispatch_key(torch._C.DispatchKey.CPU):
            with self:
                returned = overload._op_dk(_COMPOSITE, *args, **kwargs)
        else:
            returned = overload(*args, **kwargs)
        if inputs is not None and sum(one.size for one in inputs.values()) <= _MOST_ELEMENTS:
            with contextlib.suppress(TypeError, RuntimeError, KeyError):
                results = {k: v.copy() for k, v in aten_calls.results_of(overload, arguments, returned).items()}
                self.made.append(
                    Call(Case(str(overload), "forward", inputs, aten_calls.attrs_of(arguments)), results, {})
                )
        return returned


def table():
    from torch.testing._internal import common_methods_invocations as tables

    of_lists = [db for name, db in vars(tables).items() if name.startswith("foreach_") and name.endswith("_op_db")]
    # What the others compute from uninitialised memory differs from run to run.
    return [entry for db in (tables.op_db, *of_lists) for entry in db if "empty" not in entry.name]


def verdicts(most=None):
    """On the first `most` samples of each entry in each dtype."""
    reader = AtenJudge(*jobs_for(None, backend="torch"), diagnosis=None)
    for entry, dtype in product(table(), DTYPES):
        for number, calls in enumerate(calls_of_samples(entry, getattr(torch, dtype), most)):
            for call in calls:
                if reading := reader.as_spec(call):
                    outcome = Outcome(outputs={name: call.results[key] for name, key in reading.outputs.items()})
                    verdict = judge(*reading.terms[:2], reading.case, outcome)
                    yield f"{entry.full_name} {dtype} {number}", reading.case.op, verdict


def calls_of_samples(entry, dtype, most):
    torch.manual_seed(0)
    for sample in islice(entry.sample_inputs("cpu", dtype), most) if dtype in entry.supported_dtypes("cpu") else ():
        # Some samples are there to be refused.
        with torch.inference_mode(), _Calls() as calls, contextlib.suppress(Exception):
            entry(sample.input, *sample.args, **sample.kwargs)
        yield calls.made
