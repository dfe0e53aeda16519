"""Checks a torch model: it runs in a process of its own, and this one judges each call as it comes."""

import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from typing import Any

import numpy as np

from opcheck.core import dtypes, processes
from opcheck.core.channel import Channel, readable
from opcheck.core.errors import InternalError, UsageError
from opcheck.core.results import Report
from opcheck.engine.job import Job
from opcheck.engine.kernel import FIRST_CALL_FACTOR
from opcheck.tools.model.aten_judge import AtenJudge
from opcheck.tools.model.aten_rows import Call
from opcheck.tools.model.diagnosis import Diagnosis
from opcheck.tools.model.ledger import Ledger, made_nonfinite
from opcheck.tools.model.recorder import Apart, Begun, Ended, Unjudged
from opcheck.tools.model.request import ModelRequest, ShowProgress
from opcheck.tools.model.torch_process import Order, serve_model


def check_torch_model(
    request: ModelRequest,
    job: Job,
    progress: ShowProgress | None,
    follower: "Callable[[Channel, Ledger], CallStream] | None" = None,
) -> Report:
    """A `follower` takes the place of the plain stream, and is also told where each argument comes from."""
    floats = tuple(name for name in job.wanted_dtypes if name in dtypes.GROUPS["float"])
    if not floats:
        raise UsageError(f"--dtype: a model is cast to one of {', '.join(dtypes.GROUPS['float'])}")
    wanted = (None,) if set(job.wanted_dtypes) >= set(dtypes.ALL) else floats
    stream, report = None, None
    with processes.Isolated(serve_model, python=job.kernels.python) as child, suppress(EOFError, ConnectionError):
        child.channel.send(Order(request, job.kernels, wanted, job.settings.seed, job.settings.cases, bool(follower)))
        if isinstance(backend := child.channel.receive(), UsageError):
            raise backend
        ledger = Ledger(job, backend, str(request.path), progress)
        ledger.save_workload(request.save_workload)
        stream = (follower or CallStream)(child.channel, ledger)
        report = stream.judge_all()
    if report is None:
        during = f" in {stream.running}" if stream and stream.running else ""
        raise UsageError(f"{request.path}: the model's process {processes.describe_exit(child.exit_code)}{during}")
    return report


class CallStream:
    """The recorder's messages, up to a None. The model waits while a call is judged, so only one is in memory."""

    def __init__(self, channel: Channel, ledger: Ledger) -> None:
        self._channel, self._ledger = channel, ledger
        self.running: str | None = None  # the call that has begun and not ended

    def judge_all(self) -> Report:
        ledger = self._ledger
        with closing(Diagnosis(ledger.job)) as diagnosis, np.errstate(all="ignore"), warnings.catch_warnings():
            warnings.simplefilter("ignore")  # the model's own process has shown those of its calls
            judge = AtenJudge(ledger.job, diagnosis)
            try:
                for message in self._messages():
                    self._take(message, judge)
            except KeyboardInterrupt:
                return ledger.report(interrupted=True)
        return ledger.report()

    def _messages(self) -> Iterator[Any]:
        while not self._ledger.should_stop and (message := self._channel.receive()) is not None:
            if isinstance(message, UsageError):
                raise UsageError(f"{message}{self._ledger.earlier_failure()}")
            yield message

    def _take(self, message: Apart | Unjudged | Begun, judge: AtenJudge) -> None:
        ledger = self._ledger
        if isinstance(message, Apart):
            ledger.set_apart(message.kind)
        elif isinstance(message, Unjudged):
            if message.reason:
                ledger.skip(message.site, message.dtype, message.reason)
            else:
                ledger.pass_over(message.site)
        elif results := self._end_of(message).results:
            try:
                self._judge(message, Call(message.case, results, message.strides), judge)
            except UsageError:
                raise
            except Exception as error:
                ledger.error(
                    message.site, None, str(error) if isinstance(error, InternalError) else traceback.format_exc()
                )
        else:
            ledger.skip(message.site, None, "it raised, or returned no dense tensor")

    def _end_of(self, begun: Begun) -> Ended:
        self.running, limit = str(begun.site), FIRST_CALL_FACTOR * self._ledger.job.settings.timeout
        if not self._channel.has_message and not readable([self._channel.fileno()], limit):
            raise UsageError(f"{begun.site} did not return within {limit:g} s; raise --timeout")
        ended: Ended = self._channel.receive()
        self.running = None
        return ended

    def _judge(self, begun: Begun, call: Call, judge: AtenJudge) -> None:
        ledger, nonfinite = self._ledger, None
        verdicts, is_sampled = judge.judged(call, begun.is_on_cpu)
        if not ledger.run.first_nonfinite:
            numbers = [np.asarray(value) for value in call.case.attrs.values() if isinstance(value, float)]
            nonfinite = made_nonfinite([*call.case.inputs.values(), *numbers], call.results.values())
        ledger.add(begun.site, *verdicts, sampled=is_sampled, nonfinite=nonfinite)
