"""Makes a script from a case, and runs it once to see that it agrees with `replay`."""

import contextlib
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from opcheck.backends.outcome import Ending
from opcheck.cases.case import Case, case_dtype
from opcheck.cases.limits import Imposed
from opcheck.core import processes
from opcheck.core.channel import Channel
from opcheck.core.errors import UsageError
from opcheck.engine.job import Job
from opcheck.engine.kernel import FIRST_CALL_FACTOR, Kernel
from opcheck.report.summary import backend_label
from opcheck.spec.model import Spec
from opcheck.tools.reproduce.judgement import Judgement, judgement_of
from opcheck.tools.reproduce.recording import Recording, serve_recording
from opcheck.tools.reproduce.script import script_text

_LOADING_SECONDS = 120.0
_BY_CHANCE = ("memory", "nondeterminism", "crash")  # these may depend on what else a process has done


@dataclass(frozen=True)
class Reproduction:
    text: str
    judgement: Judgement
    python: str
    timeout: float

    def try_out(self) -> str | None:
        """Runs the script. Returns a warning, or raises UsageError, if it does not agree with opcheck."""
        faults = self.judgement.faults
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "reproduction.py")).write_text(self.text, "utf-8")
            limit = _LOADING_SECONDS + FIRST_CALL_FACTOR * self.timeout
            try:
                done = subprocess.run([self.python, path], capture_output=True, stdin=subprocess.DEVNULL, timeout=limit)
            except subprocess.TimeoutExpired:
                raise UsageError(f"the script did not end within {limit:g} s") from None
        said = done.stderr.decode(errors="replace").strip()
        outcome = self.judgement.outcome
        raised = outcome.detail.partition(":")[0] if outcome.ending is Ending.RAISED and faults else None
        is_broken = done.returncode and "Traceback (most" in said and not outcome.is_fatal and not outcome.repeat
        if (is_broken and not (raised and raised in said)) or (done.returncode and not faults):
            cause = said.splitlines()[-1] if said else "wrong values"
            raise UsageError(f"the recorded calls fail by themselves: {cause}")
        if done.returncode or not faults:
            return None
        if self.judgement.is_intermittent or any(fault.kind in _BY_CHANCE for fault in faults):
            return "the script did not show the fault when it was tried; it may take several runs"
        raise UsageError(f"a script cannot test for this fault: {faults[0].message}")


def reproduce(job: Job, spec: Spec, case: Case) -> Reproduction:
    """Raises UsageError with the cause for a case that cannot be scripted."""
    if case.reported_check == "shape":
        raise UsageError("it is about shape inference, and a script makes only calls of kernels")
    if case.repeated:
        raise UsageError("its tensors repeat their first rows, and a script holds every value")
    choice, timeout = job.kernels, job.settings.timeout
    unit = job.unit(spec, case.reported_check, case_dtype(spec, case), saved=(case,))
    python = choice.python or sys.executable
    # A new interpreter, in which no backend has been imported. It loads while the case is judged.
    with processes.Isolated(serve_recording, silent=True, python=python) as recorder:
        recorder.channel.send(choice)
        with contextlib.closing(Kernel(choice, timeout)) as kernel:
            judgement = judgement_of(job, unit, kernel)
        hangs = judgement.outcome.ending is Ending.TIMEOUT
        limit = timeout * (1 if hangs else FIRST_CALL_FACTOR)
        recording = _last_recording(recorder.channel, (spec, unit.imposed, judgement.case, judgement.is_guarded, limit))
    always_returns = judgement.outcome.ending is Ending.RETURNED and not judgement.is_intermittent
    if always_returns and not recording.results:
        raise UsageError("the call returns, but not while it is recorded")
    title = f"{spec.op} {case.check} in {case_dtype(spec, judgement.case)}, on {backend_label(kernel.loaded.info)}"
    return Reproduction(script_text(title, recording, judgement, timeout), judgement, python, timeout)


def _last_recording(channel: Channel, request: tuple[Spec, Imposed, Case, bool, float]) -> Recording:
    recording: Recording | None = None
    channel.socket.settimeout(_LOADING_SECONDS + request[-1])
    with contextlib.suppress(ConnectionError):  # the process has ended; its reason, if it sent one, is read below
        channel.send(request)
    try:
        while message := channel.receive():
            if isinstance(message, UsageError):
                raise message
            recording = message
    except (EOFError, TimeoutError):
        pass  # the call has crashed or hangs, and the record ends with it
    if recording is None or not recording.call:
        raise UsageError("the backend's calls could not be recorded")
    return recording
