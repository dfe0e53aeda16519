from typing import Any

import click

from opcheck.cli import options
from opcheck.errors import UsageError


def _checks(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
    from opcheck.config.reading import check_names

    try:
        return check_names(list(values)) if values else ()
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


@click.command("gate")
@options.selecting
@click.option("--changed", metavar="REF", help="Only the ops that a change since this git ref can have touched.")
@click.option("--update-known", is_flag=True, help="Record today's failures and coverage, and remove stale entries.")
@click.option("--reason", metavar="TEXT", help="For the entries that --update-known adds.")
@click.option("--check", "checks", metavar="LIST", multiple=True, callback=_checks, help="Such as lint,forward,grad.")
@options.order
@options.checking
def command(
    ops: tuple[str, ...], everything: bool, changed: str | None, update_known: bool, reason: str | None, **given: Any
) -> int:
    """Run the pre-merge gate: lint and the config's checks.

    Recorded known failures pass. New failures, stale entries and lost
    coverage do not. Without a config, the bundled ops are checked on numpy.
    """
    from opcheck.cli.checking import each_backend, run_session
    from opcheck.config.model import Config
    from opcheck.gate.backend_gate import BackendGate, Records
    from opcheck.gate.recording import NO_REASON
    from opcheck.gate.run import Gate

    if ops and everything:
        raise UsageError("give either ops or --all")
    if reason is not None and not (update_known and reason.strip()):
        raise UsageError("--reason takes some text, and goes with --update-known")
    partial = {"no-shrink": given["no_shrink"], "fail-fast": given["fail_fast"], "shard": given["shard"] != (1, 1)}
    for name in (name for name, is_given in partial.items() if is_given and update_known):
        raise UsageError(f"--update-known needs every failure with its condition, and does not go with --{name}")
    each = each_backend(given)
    records = Records(given["config"] or Config())
    gate = Gate([BackendGate(flags, records, ops, everything) for flags in each], run_session)
    report = gate.run(changed, (reason or NO_REASON) if update_known else None)
    return each[0].outputs.deliver(report, each[0].strict)
