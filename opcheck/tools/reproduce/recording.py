"""Makes a case's call through a recorded backend. Runs in a process of its own, which the call may end."""

import contextlib
import resource
import signal
import warnings
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from opcheck.backends.base import Backend, MalformedError
from opcheck.backends.call import KernelCall
from opcheck.backends.functions import limits_of
from opcheck.backends.placement import HIGH, LOW, NAN, contiguous_strides, guard_length, poison
from opcheck.cases.case import GRADIENT_CHECKS, Case, direction_name, gradient_name, second_gradient_name, tangent_name
from opcheck.cases.layouts import View, lay_out
from opcheck.cases.support import Support
from opcheck.core import dtypes
from opcheck.core.arrays import NUMPY_DTYPES, Array, dtype_name
from opcheck.core.channel import Channel
from opcheck.core.errors import UsageError
from opcheck.spec.model import Spec, base_name
from opcheck.spec.shape_functions import Shape
from opcheck.tools.reproduce import standalone
from opcheck.tools.reproduce.loading import Origins, load_recorded
from opcheck.tools.reproduce.program import Program, Statement
from opcheck.tools.reproduce.tape import Proxy, Tape, Untraceable

POISON = "poison"  # the script's variable that picks one of these for each call
POISONS = (NAN, HIGH, LOW)


@dataclass
class Recording:
    """`program` holds the setup and the earlier calls. The case's own statements are kept apart."""

    program: Program
    origins: Origins
    bfloat16_as_bits: bool = False
    inputs: list[Statement] = field(default_factory=list)
    call: list[Statement] = field(default_factory=list)
    results: dict[str, str] = field(default_factory=dict)  # by subject, an expression for its array
    first_results: dict[str, str] = field(default_factory=dict)  # the same for a random op's call that ends `inputs`
    storages: dict[str, tuple[str, Array]] = field(default_factory=dict)  # by input, the same and its first values
    tensors: dict[str, str] = field(default_factory=dict)  # by input, the same for the tensor itself
    surroundings: dict[str, str] = field(default_factory=dict)  # by guarded tensor, what `check_surroundings` takes


def serve_recording(channel: Channel) -> None:
    """Sends the recording so far before each step that may be the last, and None at the end."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    warnings.simplefilter("ignore")
    np.seterr(all="ignore")
    tape = Tape()
    try:
        backend, origins = load_recorded(channel.receive(), tape)
        spec, imposed, case, is_guarded, timeout = channel.receive()
        backend.limits = limits_of(spec, case.check, backend.declarations(), imposed)
        support = replace(backend.support(spec).within(backend.limits), guards=is_guarded)
        recording = Recording(tape.program, origins, _takes_bits(backend, tape))

        def save() -> None:
            channel.send(recording)
            signal.setitimer(signal.ITIMER_REAL, timeout)  # its default action ends a hang

        tape.bfloat16_as_bits, tape.before_call = recording.bfloat16_as_bits, save
        _Recorder(backend, spec, support, tape, recording).run(case)
        save()
        channel.send(None)
    except (Untraceable, UsageError) as error:
        channel.send(UsageError(str(error)))
    except Exception as error:
        channel.send(UsageError(f"the backend fails while it is recorded: {type(error).__name__}: {error}"))


def _takes_bits(backend: Backend, tape: Tape) -> bool:
    """Whether bfloat16 reaches the framework as integers, so that the script can do without ml_dtypes."""
    kept, trial = list(tape.block), tape.proxy(np.ones(1, NUMPY_DTYPES["bfloat16"]), "trial")
    with contextlib.suppress(Exception):
        backend.tensor(trial)
    added = tape.block[len(kept) :]
    # What a backend does only once, such as finding its device, must stay.
    tried = ["trial"]
    for statement in added:
        if any(name in statement.text for name in tried):
            tried.append(str(statement.target))
            tape.block.remove(statement)
    tape.failed.clear()
    return any(statement.text.startswith("trial.view(") for statement in added)


class _Recorder:
    def __init__(self, backend: Backend, spec: Spec, support: Support, tape: Tape, recording: Recording) -> None:
        self.backend, self.spec, self.support, self.tape, self.recording = backend, spec, support, tape, recording
        self.storages: dict[str, tuple[Any, Array]] = {}
        self.guarded: dict[str, tuple[Any, str, View]] = {}  # the storage, the source of its first values, the view

    def run(self, case: Case) -> None:
        tape, recording = self.tape, self.recording
        if case.after and self.support.guards:
            tape.add(Statement(f"{POISON} = 0"))
        for earlier in case.after:
            self._earlier(earlier)
        self.guarded.clear()
        with tape.inside(recording.inputs):
            placed = self._place(case)
        for key in case.inputs.keys() - set(case.scalars):
            storage, before = self.storages[case.shared[0] if key in case.shared else key]
            recording.storages[key] = self._reading(storage), before
            recording.tensors[key] = self._reading(placed[key])
        for key, (storage, first, view) in self.guarded.items():
            recording.surroundings[key] = f"{self._reading(storage)}, {first}, {', '.join(map(repr, view))}"
        if case.calls > 1 and not (case.inplace or self.support.buffers or self.support.limits.overwrites):
            self._first_of_many(case, placed)
        with tape.inside(recording.call):
            try:
                if case.reused:
                    self._on_other_values(case, placed)
                results = self._invoke(case, placed)
            except MalformedError as error:
                raise Untraceable(f"there is no result to compare: the kernel {error}") from None
            except Exception:
                return
            self._name_results(case, results, placed)

    def _first_of_many(self, case: Case, placed: dict[str, Any]) -> None:
        """It may load a model, whose generator the later calls must go on with."""
        tape = self.tape
        with tape.inside(self.recording.inputs):
            for subject, (_, value) in self._invoke(case, placed).items():
                self.recording.first_results[subject] = self._reading(tape.named(f"first_{subject}", value))
                tape.keep(value)

    def _earlier(self, case: Case) -> None:
        body: list[Statement] = []
        attempt = Statement("with contextlib.suppress(Exception):", body=body)
        self.tape.add(Statement("for _ in range(2):  # an earlier call, on which the fault depends", body=[attempt]))
        with self.tape.inside(body), contextlib.suppress(Exception):
            for _, value in self._invoke(case, self._place(case)).values():
                self.tape.keep(value)
        self.tape.failed.clear()

    def _on_other_values(self, case: Case, placed: dict[str, Any]) -> None:
        tape = self.tape

        def store(key: str, values: Array) -> None:
            placed[key][...] = self.backend.tensor(tape.proxy(values.copy(), tape.source(values)))

        tape.add(Statement("# First a call with other values in the same tensors."))
        for key in case.differentiable:
            store(key, np.roll(case.inputs[key], 1))
        for _, value in self._invoke(case, placed).values():
            tape.keep(value)
        for key, array in case.inputs.items():
            store(key, array)

    def _place(self, case: Case) -> dict[str, Any]:
        arrays = case.inputs | {gradient_name(key): array for key, array in case.upstream.items()}
        arrays |= {direction_name(case.check, key): array for key, array in case.directions.items()}
        placed: dict[str, Any] = {}
        for key, array in arrays.items():
            if key in case.scalars:
                placed[key] = array.item()
            elif key not in case.shared[1:]:
                placed[key] = self._tensor(key, array, case.layouts.get(key))
                if key in case.lod:
                    self.backend.set_lod(placed[key], case.lod[key])
        with self.tape.unrecorded():
            wanted = (
                KernelCall(self.backend, self.spec, self.support, case).wanted_buffers() if self.support.buffers else {}
            )
        for key, (shape, dtype) in wanted.items():
            if base_name(key) in self.support.buffers:
                placed[key] = self._buffer(key, shape, dtype, case.layouts.get(key))
        return placed | {key: placed[first] for first in case.shared[:1] for key in case.shared}

    def _tensor(self, key: str, array: Array, layout: str | None) -> Any:
        tape, name = self.tape, key.replace(".", "_")
        with tape.unrecorded():
            before, view = lay_out(array, layout) if layout else (array, None)
        if layout:
            tape.add(Statement(f"# {name} is a view, in the {layout} layout."))
        if self.support.guards:
            _, fill = self._poison(dtype_name(array), is_buffer=False)
            tensor = self._between_guards(key, before, tape.source(before), view, fill)
            self.storages[key] = tensor, array
            return tensor
        values = tape.add(Statement(tape.source(before), tape.variable(), may_drop=True))
        storage = self.backend.tensor(tape.proxy(before.copy(), str(values.target)))
        storage = tape.named(f"{name}_storage" if view else name, storage)
        self.storages[key] = storage, before
        return tape.named(name, self.backend.view(storage, view)) if view else storage

    def _poison(self, dtype: str, is_buffer: bool) -> tuple[Array, str]:
        """The first poison, and an expression for the one whose turn it is."""
        with self.tape.unrecorded():
            values = np.stack([poison(dtype, kind, is_buffer) for kind in POISONS])
            values[values != values] = np.nan if dtype in dtypes.INEXACT else 0  # a payload has no literal
        return values[0], f"{self.tape.source(values)}[{POISON}]"

    def _buffer(self, key: str, shape: Shape, dtype: str, layout: str | None) -> Any:
        first, fill = self._poison(dtype, is_buffer=True)
        with self.tape.unrecorded():
            held, view = lay_out(np.full(shape, first), layout) if layout else (np.full(shape, first), None)
        self.tape.add(Statement(f"# The kernel must fill {key}{f', a view in the {layout} layout' * bool(layout)}."))
        fill = str(self.tape.add(Statement(fill, self.tape.variable(f"{key.replace('.', '_')}_poison"))).target)
        return self._between_guards(key, held, f"np.full({held.size}, {fill})", view, fill)

    def _between_guards(self, key: str, held: Array, source: str, view: View | None, fill: str) -> Any:
        """`held` is the storage without its guard zones, and `source` builds it."""
        tape, name, length = self.tape, key.replace(".", "_"), guard_length(held.size)
        view = view or View(held.shape, contiguous_strides(held.shape), 0)
        view = view._replace(offset=view.offset + length)
        first = str(tape.add(Statement(f"guarded({source}, {fill}, {length})", tape.variable(f"{name}_before"))).target)
        block = tape.proxy(standalone.guarded(held, 0, length), f"{first}.copy()")  # type: ignore[no-untyped-call]
        storage = tape.named(f"{name}_storage", self.backend.tensor(block))
        self.guarded[key] = storage, first, view
        return tape.named(name, self.backend.view(storage, view))

    def _invoke(self, case: Case, placed: dict[str, Any]) -> dict[str, tuple[str, Any]]:
        """By subject, the key of the tensor that it is like, and the result."""
        backend, spec, tensors = self.backend, self.spec, {key: placed[key] for key in case.inputs}
        tensors |= {key: tensor for key, tensor in placed.items() if base_name(key) in self.support.buffers}
        upstream = {key: placed[gradient_name(key)] for key in case.upstream}
        if case.check not in GRADIENT_CHECKS:
            results = {key: (key, value) for key, value in backend.forward(spec, case, tensors).items()}
        elif case.check == "grad":
            outputs, gradients = backend.gradients(spec, case, tensors, upstream)
            results = {key: (key, value) for key, value in outputs.items()}
            results |= {gradient_name(key): (key, value) for key, value in gradients.items()}
        else:
            directions = {key: placed[direction_name(case.check, key)] for key in case.wanted_gradients}
            if case.check == "grad2":
                gradients = backend.second_gradients(spec, case, tensors, upstream, directions)
                results = {second_gradient_name(case, key): (key, value) for key, value in gradients.items()}
            else:
                outputs, tangents = backend.tangents(spec, case, tensors, directions)
                results = {key: (key, value) for key, value in outputs.items()}
                results |= {tangent_name(key): (key, value) for key, value in tangents.items()}
        backend.synchronize()
        return results

    def _name_results(self, case: Case, results: dict[str, tuple[str, Any]], placed: dict[str, Any]) -> None:
        tape = self.tape
        # A gradient that is None today is a tensor once it is mended, so the script must look again.
        absent = [subject for subject, (_, value) in results.items() if value is None]
        places = dict(zip(absent, tape.nones, strict=False)) if len(absent) == len(tape.nones) else {}
        for subject, (key, value) in results.items():
            name = subject.replace(".", "_")
            if value is None:
                like = tape.real(
                    results[key][1]
                    if case.check == "jvp"
                    else placed[gradient_name(key) if key in case.upstream else key]
                )
                stand_in = tape.named(name, tape.proxy(like, places.get(subject, "None")))
                reading = f"None if {tape.source(stand_in)} is None else {self._reading(stand_in)}"
            elif isinstance(value, Proxy):
                reading = self._reading(tape.named(name, value))
            else:
                raise Untraceable(f"{subject} is a {type(value).__name__} that no recorded call returned")
            self.recording.results[subject] = reading
        for _, value in results.values():
            tape.keep(value)

    def _reading(self, tensor: Any) -> str:
        """An expression for a tensor's values as an array."""
        tape = self.tape
        with tape.inside(tape.program.statements):
            to_numpy = tape.function(lambda tensor: self.backend.array(tensor), "to_numpy")
        reading = f"{tape.source(to_numpy)}({tape.source(tensor)})"
        tape.add(pending := Statement(reading))  # a device may report a crash only now
        try:
            tape.real(to_numpy)(tape.real(tensor))
        except MalformedError as error:
            raise Untraceable(f"there is no result to compare: the kernel {error}") from None
        tape.block.remove(pending)
        return reading
