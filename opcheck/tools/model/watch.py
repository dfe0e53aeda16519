"""`opcheck.watch()`: the caller's own process is the model's, and the judge is a new interpreter."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from opcheck.core import processes
from opcheck.core.channel import Channel
from opcheck.core.errors import InternalError, UsageError
from opcheck.core.results import BackendInfo, Report
from opcheck.engine.options import jobs_for
from opcheck.report.terminal import findings_text
from opcheck.tools.model.run import require_torch

Name = str | os.PathLike[str]


@contextmanager
def watch(
    *,
    device: str = "cpu",
    imports: Name | Sequence[Name] = (),
    specs: Name | Sequence[Name] = (),
    cases: int | None = None,
    seed: int = 0,
    strict: bool = False,
    out_dir: Name | None = None,
) -> Iterator[Report]:
    """Judges each ATen call that the block makes, as `opcheck model` does. The report is filled as the block ends."""
    if cases is not None and cases < 1:
        raise UsageError(f"cases must be above 0, and is {cases!r}")
    require_torch()
    from opcheck.tools.model.recorder import Recorder

    options: dict[str, Any] = {"device": device, "imports": _names(imports), "specs": tuple(map(Path, _names(specs)))}
    options |= {"seed": seed, "strict": strict} | ({} if out_dir is None else {"out_dir": Path(out_dir)})
    report = Report(seed)
    # Never a fork, which would inherit the caller's overrides.
    with processes.Isolated(serve_judge, spawns=True) as judge:
        judge.channel.send(options)
        _answer(judge.channel)
        try:
            with Recorder(judge.channel, cases).recording():
                yield report
        except Exception:  # a wrong value may be what the block stopped at
            with suppress(InternalError, UsageError):
                _finish(judge.channel, report)
            raise
        _finish(judge.channel, report)


def _names(given: Name | Sequence[Name]) -> tuple[str, ...]:
    return (os.fspath(given),) if isinstance(given, str | os.PathLike) else tuple(os.fspath(one) for one in given)


def _answer(channel: Channel) -> Any:
    try:
        answer = channel.receive()
    except EOFError:
        raise InternalError("the process that judges the calls has died") from None
    if isinstance(answer, UsageError):
        raise answer
    return answer


def _finish(channel: Channel, report: Report) -> None:
    with suppress(ConnectionError):
        channel.send(None)
    vars(report).update(vars(_answer(channel)))
    if report.exit_code():
        print(findings_text(report), file=sys.stderr)


def serve_judge(channel: Channel) -> None:
    """Answers the options with None, and the recorder's messages with a report; either with a UsageError."""
    import torch

    from opcheck.tools.model.ledger import Ledger
    from opcheck.tools.model.torch_model import CallStream

    options = channel.receive()
    try:
        (job,) = jobs_for(None, backend="torch", **options)
        _ = job.kernels, job.ops.specs
    except UsageError as error:
        channel.send(error)
        return
    channel.send(None)
    job = job if "out_dir" in options else replace(job, case_folder=None)
    ledger = Ledger(job, BackendInfo("torch", str(torch.__version__), job.backend.device), "the watched block")
    try:
        channel.send(CallStream(channel, ledger).judge_all())
    except UsageError as error:
        while channel.receive() is not None:  # the block runs on to its end
            pass
        channel.send(error)
