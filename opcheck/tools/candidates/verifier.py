"""`opcheck.Verifier`: `opcheck candidates` for a program that makes one candidate after another."""

import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from typing import Any

from opcheck.backends.choice import BackendChoice
from opcheck.core import dtypes as all_dtypes
from opcheck.core.errors import InternalError, UsageError
from opcheck.engine.job import Job, Resources
from opcheck.engine.ops import ExampleOps
from opcheck.engine.unit import Settings
from opcheck.tools.candidates.lines import Line
from opcheck.tools.candidates.references import reading_of
from opcheck.tools.candidates.session import Session


class Verifier:
    """docs/candidates.md describes the arguments. One thread at a time may use it."""

    def __init__(
        self,
        reference: str | os.PathLike[str],
        *,
        grad: bool = False,
        set: Mapping[str, Any] | None = None,
        hold: str | Sequence[str] = (),
        fixed_shapes: bool = False,
        device: str = "cpu",
        dtypes: str | Sequence[str] = (),
        seed: int = 0,
        cases: int | None = None,
        timeout: float = Settings.timeout,
        shrink: bool = True,
    ) -> None:
        if not 0 < timeout < float("inf") or (cases is not None and cases < 1):
            raise UsageError(f"timeout and cases must be above 0, and are {timeout!r} and {cases!r}")
        try:
            words = [dtypes] if isinstance(dtypes, str) else dtypes
            wanted = all_dtypes.in_order({name for word in words for name in all_dtypes.expand(word)})
        except ValueError as error:
            raise UsageError(f"dtypes: {error}") from None
        with ExitStack() as stack:
            reading = stack.enter_context(reading_of(reference, set=set, hold=hold, fixed_shapes=fixed_shapes))
            job = Job(
                BackendChoice("numpy", device),
                ExampleOps(reading, spawns=True),
                checks=("forward", "grad") if grad else ("forward",),
                wanted_dtypes=wanted or all_dtypes.KNOWN,
                settings=Settings(seed, cases, timeout, shrink),
                resources=Resources(1, spawns=True),  # the caller may have threads, or start them later
            )
            self._session: Session | None = stack.enter_context(Session(job))
            self._stack = stack.pop_all()

    def check(self, candidate: str | os.PathLike[str]) -> Line:
        """The line that `opcheck candidates` would print, as a dictionary."""
        if self._session is None:
            raise UsageError("this Verifier is closed")
        try:
            (line,) = self._session.lines([os.fspath(candidate)])
        except BaseException:
            self.close()  # its worker may still be busy, and would answer the next question with this one's answer
            raise
        if line["status"] == "error":
            raise InternalError(line["notes"][-1])
        return line

    def close(self) -> None:
        self._session = None
        self._stack.close()

    def __enter__(self) -> "Verifier":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
