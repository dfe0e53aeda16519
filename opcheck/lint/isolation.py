"""References run in a process of their own, so that one that crashes or hangs is a finding like any other."""

import os
import select
from collections.abc import Iterator

from opcheck.lint.reference_rules import Complaint, check_reference
from opcheck.runner import processes
from opcheck.runner.channel import Channel
from opcheck.spec.model import Spec


def serve(channel: Channel) -> None:
    while True:
        spec = channel.receive()
        try:
            channel.send(check_reference(spec))
        except Exception as error:
            cause = f"the reference's result cannot be judged: {type(error).__name__}: {error}"
            channel.send([Complaint("reference-raises", "reference", cause)])


def check_references(specs: list[Spec], timeout: float) -> Iterator[list[Complaint]]:
    """For each spec in turn. `timeout` is for all the calls of one reference, its imports included."""
    waiting = specs[::-1]
    while waiting:
        with open(os.devnull, "wb") as silence:
            pid, channel = processes.start(serve, silence.fileno(), own_group=True)
        ending = None
        try:
            while waiting:
                channel.send(waiting.pop())
                if not select.select([channel], [], [], timeout)[0]:
                    ending = f"did not finish within {timeout:g} s; --timeout allows longer"
                    break
                yield channel.receive()
        except (EOFError, ConnectionError):
            ending = "died"
        finally:
            processes.kill(pid, group=True)
            code = processes.wait(pid)
            channel.close()
        if ending:
            cause = processes.describe_exit(code) if ending == "died" else ending
            yield [Complaint("reference-crash", "reference", f"the reference {cause}")]
