import json
import os
import sys
from collections.abc import Iterator
from typing import Any

import click

from opcheck.cli import options
from opcheck.core.errors import UsageError


@click.command("candidates")
@click.argument("files", metavar="CANDIDATE.py...|-", nargs=-1, required=True)
@click.option("--grad", is_flag=True, help="Check the gradients too.")
@options.judging_candidates
def command(files: tuple[str, ...], grad: bool, **flags: Any) -> int:
    """Judge many candidates against one reference file, and print a line of JSON for each.

    With - it reads one path a line from standard input, and answers each before it reads the next.
    """
    import numpy as np

    from opcheck.engine.options import jobs_for
    from opcheck.tools.candidates.session import Session

    if flags["reference"] is None:
        raise UsageError("give --reference FILE.py")
    part, parts = flags["shard"]
    if "-" in files and (len(files) > 1 or parts > 1):
        raise UsageError("- stands for every candidate, so it goes with no other file and with no --shard")
    if not (own := files[part - 1 :: parts]):
        click.echo(f"note: shard {part}/{parts} selects nothing", err=True)
        return 0
    np.seterr(all="ignore")
    (job,) = jobs_for(None, ("forward", "grad") if grad else ("forward",), **flags)
    statuses = set()
    with Session(job) as session:
        for batch in _paths_from_input() if files == ("-",) else [own]:
            for line in session.lines(batch):
                click.echo(json.dumps(line))
                statuses.add(line["status"])
    if not statuses:
        click.echo("note: standard input named no candidate", err=True)
        return 5
    return 3 if "error" in statuses else int(not statuses <= ({"pass"} if job.strict else {"pass", "warn"}))


def _paths_from_input() -> Iterator[list[str]]:
    paths = (os.fsdecode(line).removeprefix("\ufeff").strip() for line in iter(sys.stdin.buffer.readline, b""))
    return ([path] for path in paths if path)
