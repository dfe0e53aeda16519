"""The workers that judge a reference's candidates, kept from the first to the last."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace

from opcheck.backends.choice import BackendChoice
from opcheck.core.errors import UsageError
from opcheck.engine.job import Job
from opcheck.engine.loop import pool_for
from opcheck.engine.ops import ExampleOps
from opcheck.tools.candidates.lines import LARGEST_SAVED, Line, line_of
from opcheck.tools.candidates.task import CandidateTask


class Session:
    """The job's backend gives the device, the interpreter and the imports. Each candidate takes its name's place."""

    def __init__(self, job: Job) -> None:
        ops = job.ops
        assert isinstance(ops, ExampleOps)
        self._job, self._spec, self._token = job, *ops.specs.values(), ops.example.token
        if "grad" in job.checks and not self._spec.gradient.backward:
            raise UsageError(
                f"--grad: {ops.reference_file} has no gradient, since no float result follows from a float input"
            )
        self._dtypes = tuple(name for name in job.dtypes if name in self._spec.dtypes)
        if not self._dtypes:
            raise UsageError(f"--dtype: the reference can be checked in {', '.join(self._spec.dtypes)}")
        self._guest = replace(replace(job.backend, name="numpy").located(), answers_to=(self._spec, ops.example))
        self._check_device()
        # The host never opens the device, so that it can fork a process for each candidate.
        host = BackendChoice(ops.example.framework, python=job.backend.python, answers_to=self._guest.answers_to)
        self._folder, settings = os.getcwd(), replace(job.settings, largest_kept=LARGEST_SAVED)
        self._workers = Job(job.backend, resources=job.resources).workers
        self._pool = pool_for(Job(host, settings=settings, resources=job.resources))

    def _check_device(self) -> None:
        """A device or an import that fails is the flags' fault, and would otherwise break every candidate."""
        assert isinstance(self._job.ops, ExampleOps)
        if self._guest.device != "cpu" or self._guest.imports:
            name = "torch" if self._guest.device != "cpu" else self._job.ops.example.framework
            bare = Job(
                replace(self._job.backend, name=name), settings=self._job.settings, resources=self._job.resources
            )
            with pool_for(bare) as pool:
                pool.loaded()

    def __enter__(self) -> "Session":
        try:
            self._pool.loaded()
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._pool.__exit__(None, None, None)

    def lines(self, candidates: Sequence[str]) -> Iterator[Line]:
        """In the candidates' order, each as soon as those before it are known."""
        self._pool.grow_to(min(self._workers, len(candidates)))
        waiting, given = {}, 0
        for position, result in self._pool.run([self._task(name) for name in candidates]):
            waiting[position] = result
            while given in waiting:
                yield line_of(candidates[given], waiting.pop(given), self._job.case_folder)
                given += 1

    def _task(self, candidate: str) -> CandidateTask:
        job = self._job
        path = candidate if os.getcwd() == self._folder else os.path.abspath(candidate)
        guest = replace(self._guest, name=path if BackendChoice(path).is_file else f"./{path}")
        return CandidateTask(
            self._spec,
            job.checks[0],
            self._dtypes[0],
            source=job.ops.source,
            oracle=job.ops.oracle,
            dtypes_run=self._dtypes,
            guest=guest,
            token=self._token,
            checks=job.checks,
        )
