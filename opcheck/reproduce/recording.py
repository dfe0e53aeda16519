"""Makes a case's call through a recorded backend. Runs in a process of its own, which the call may end."""

import contextlib
import resource
import signal
import warnings
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from opcheck.arrays import NUMPY_DTYPES, Array
from opcheck.backends.base import Backend, MalformedError
from opcheck.backends.functions import limits_of
from opcheck.cases.case import GRADIENT_CHECKS, Case, gradient_name, second_gradient_name
from opcheck.cases.layouts import lay_out
from opcheck.cases.limits import Imposed
from opcheck.errors import UsageError
from opcheck.reproduce.loading import Origins, load_recorded
from opcheck.reproduce.program import Program, Statement
from opcheck.reproduce.tape import Proxy, Tape, Untraceable
from opcheck.runner.channel import Channel
from opcheck.spec.model import Spec


@dataclass
class Recording:
    """`program` holds the setup and the earlier calls. The case's own statements are kept apart."""

    program: Program
    origins: Origins
    bfloat16_as_bits: bool = False
    inputs: list[Statement] = field(default_factory=list)
    call: list[Statement] = field(default_factory=list)
    results: dict[str, str] = field(default_factory=dict)  # by subject, an expression for its array
    storages: dict[str, tuple[str, Array]] = field(default_factory=dict)  # by input, the same and its first values
    tensors: dict[str, str] = field(default_factory=dict)  # by input, the same for the tensor itself


def serve_recording(channel: Channel) -> None:
    """Sends the recording so far before each step that may be the last, and None at the end."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    warnings.simplefilter("ignore")
    np.seterr(all="ignore")
    tape = Tape()
    try:
        backend, origins = load_recorded(channel.receive(), tape)
        spec, case, timeout = channel.receive()
        backend.limits = limits_of(spec, case.check, backend.declarations(), Imposed())
        backend.support(spec)
        recording = Recording(tape.program, origins, _takes_bits(backend, tape))

        def save() -> None:
            channel.send(recording)
            signal.setitimer(signal.ITIMER_REAL, timeout)  # its default action ends a hang

        tape.bfloat16_as_bits, tape.before_call = recording.bfloat16_as_bits, save
        _Recorder(backend, spec, tape, recording).run(case)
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
    def __init__(self, backend: Backend, spec: Spec, tape: Tape, recording: Recording) -> None:
        self.backend, self.spec, self.tape, self.recording = backend, spec, tape, recording
        self.storages: dict[str, tuple[Any, Array]] = {}

    def run(self, case: Case) -> None:
        tape, recording = self.tape, self.recording
        for earlier in case.after:
            self._earlier(earlier)
        with tape.inside(recording.inputs):
            placed = self._place(case)
        for key in case.inputs.keys() - set(case.scalars):
            storage, before = self.storages[case.shared[0] if key in case.shared else key]
            recording.storages[key] = self._reading(storage), before
            recording.tensors[key] = self._reading(placed[key])
        with tape.inside(recording.call):
            try:
                results = self._invoke(case, placed)
            except MalformedError as error:
                raise Untraceable(f"there is no result to compare: the kernel {error}") from None
            except Exception:
                return
            self._name_results(case, results, placed)

    def _earlier(self, case: Case) -> None:
        body: list[Statement] = []
        attempt = Statement("with contextlib.suppress(Exception):", body=body)
        self.tape.add(Statement("for _ in range(2):  # an earlier call, on which the fault depends", body=[attempt]))
        with self.tape.inside(body), contextlib.suppress(Exception):
            for _, value in self._invoke(case, self._place(case)).values():
                self.tape.keep(value)
        self.tape.failed.clear()

    def _place(self, case: Case) -> dict[str, Any]:
        arrays = case.inputs | {gradient_name(key): array for key, array in case.upstream.items()}
        arrays |= {gradient_name(gradient_name(key)): array for key, array in case.directions.items()}
        placed: dict[str, Any] = {}
        for key, array in arrays.items():
            if key in case.scalars:
                placed[key] = array.item()
            elif key not in case.shared[1:]:
                placed[key] = self._tensor(key, array, case.layouts.get(key))
                if key in case.lod:
                    self.backend.set_lod(placed[key], case.lod[key])
        return placed | {key: placed[first] for first in case.shared[:1] for key in case.shared}

    def _tensor(self, key: str, array: Array, layout: str | None) -> Any:
        tape, name = self.tape, key.replace(".", "_")
        with tape.unrecorded():
            before, view = lay_out(array, layout) if layout else (array, None)
        if layout:
            tape.add(Statement(f"# {name} is a view, in the {layout} layout."))
        values = tape.add(Statement(tape.source(before), tape.variable(), may_drop=True))
        storage = self.backend.tensor(tape.proxy(before.copy(), str(values.target)))
        storage = tape.named(f"{name}_storage" if view else name, storage)
        self.storages[key] = storage, before
        return tape.named(name, self.backend.view(storage, view)) if view else storage

    def _invoke(self, case: Case, placed: dict[str, Any]) -> dict[str, tuple[str, Any]]:
        """By subject, the key of the tensor that it is like, and the result."""
        backend, spec, tensors = self.backend, self.spec, {key: placed[key] for key in case.inputs}
        upstream = {key: placed[gradient_name(key)] for key in case.upstream}
        if case.check not in GRADIENT_CHECKS:
            results = {key: (key, value) for key, value in backend.forward(spec, case, tensors).items()}
        elif case.check == "grad":
            outputs, gradients = backend.gradients(spec, case, tensors, upstream)
            results = {key: (key, value) for key, value in outputs.items()}
            results |= {gradient_name(key): (key, value) for key, value in gradients.items()}
        else:
            directions = {key: placed[gradient_name(gradient_name(key))] for key in case.wanted_gradients}
            gradients = backend.second_gradients(spec, case, tensors, upstream, directions)
            results = {second_gradient_name(case, key): (key, value) for key, value in gradients.items()}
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
                like = tape.real(placed[gradient_name(key) if key in case.upstream else key])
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
