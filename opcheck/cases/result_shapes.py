"""The shapes of a case's outputs, also where its values decide them."""

from pathlib import Path

import numpy as np

from opcheck.cases.case import Case, broken_rules, call_of, case_dtype
from opcheck.cases.support import Support
from opcheck.core import dtypes
from opcheck.core.arrays import plain
from opcheck.core.errors import InternalError
from opcheck.core.source_files import load_module
from opcheck.spec.calling import Binding, outputs_by_name
from opcheck.spec.model import Spec, base_name, keyed
from opcheck.spec.shape_functions import Shape


def result_shapes(spec: Spec, case: Case) -> dict[str, Shape]:
    """An unknown length is the reference's, so this is never called in a kernel's process."""
    call, reference = call_of(spec, case), spec.definition.reference
    shapes = call.output_shapes()
    if not spec.has_unknown_lengths or reference is None or call.unspecified() or broken_rules(spec, case):
        return shapes
    inputs = {key: plain(array) for key, array in case.inputs.items()}
    arguments = spec.arguments_of(inputs, case.attrs) | {"dtype_under_test": case_dtype(spec, case)}
    try:
        function = getattr(load_module(Path(reference.path)), reference.name)
        with np.errstate(all="ignore"):
            results = outputs_by_name(spec, Binding.forward(function, spec, ["dtype_under_test"])(arguments))
    except Exception as error:
        raise InternalError(f"the reference {reference.label} failed: {type(error).__name__}: {error}") from error
    found = (keyed(output, results.get(output.name)) for output in spec.outputs)
    return shapes | {key: np.shape(array) for by_key in found for key, array in by_key.items()}


def differentiated_outputs(spec: Spec, support: Support, case: Case) -> dict[str, tuple[str, Shape]]:
    """The dtype and shape of each output that has an upstream gradient, or a tangent."""
    output_dtypes = support.result_dtypes(spec, case)
    return {
        key: (dtype, shape)
        for key, shape in result_shapes(spec, case).items()
        if (dtype := output_dtypes[base_name(key)]) in dtypes.DIFFERENTIABLE and not spec.output(key).auxiliary
    }
