from pathlib import Path
from typing import Any

import click

from opcheck.cli import options
from opcheck.core.errors import UsageError


@click.command("gate")
@options.selecting
@click.option("--changed", metavar="REF", help="Only the ops that a change since this git ref can have touched.")
@click.option("--update-known", is_flag=True, help="Record today's failures and coverage, and remove stale entries.")
@click.option("--reason", metavar="TEXT", help="For the entries that --update-known adds.")
@options.checks("Such as lint,forward,grad.")
@options.order
@options.workload
@options.checking
def command(changed: str | None, update_known: bool, reason: str | None, **flags: Any) -> int:
    """Run the pre-merge gate: lint and the config's checks.

    Recorded known failures pass. New failures, stale entries and lost
    coverage do not. Without a config, the bundled ops are checked on numpy.
    """
    from opcheck.cli.checking import jobs_of, run_with_progress
    from opcheck.tools.gate.backend_gate import USUAL_CHECKS, gates_for
    from opcheck.tools.gate.recording import NO_REASON
    from opcheck.tools.gate.run import Gate

    if reason is not None and not (update_known and reason.strip()):
        raise UsageError("--reason takes some text, and goes with --update-known")
    partial = {"no-shrink": flags["no_shrink"], "fail-fast": flags["fail_fast"], "shard": flags["shard"] != (1, 1)}
    for name in (name for name, is_given in partial.items() if is_given and update_known):
        raise UsageError(f"--update-known needs every failure with its condition, and does not go with --{name}")
    gate = Gate(
        gates_for(jobs_of(flags, USUAL_CHECKS, records=update_known)),
        run_with_progress,
        list(map(Path, flags["outputs"].paths.values())),
    )
    return int(flags["outputs"].deliver(gate.run(changed, (reason or NO_REASON) if update_known else None)))
