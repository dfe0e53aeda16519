"""References run in a process of their own, so that one that crashes or hangs is a finding like any other."""

from collections.abc import Iterator
from contextlib import suppress

from opcheck.core import processes
from opcheck.core.channel import Channel, readable
from opcheck.spec.model import Spec
from opcheck.tools.lint.reference_rules import Complaint, check_reference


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
        ending = None
        with processes.Isolated(serve, silent=True) as child, suppress(EOFError, ConnectionError):
            while waiting:
                child.channel.send(waiting.pop())
                if not readable([child.channel.fileno()], timeout):
                    ending = f"did not finish within {timeout:g} s; --timeout allows longer"
                    break
                yield child.channel.receive()
            else:
                return
        cause = ending or processes.describe_exit(child.exit_code)
        yield [Complaint("reference-crash", "reference", f"the reference {cause}")]
