import os
from pathlib import Path

import click

from opcheck.cli import options


@click.command("init")
def command() -> int:
    """Start a project here. It gets a config, sample kernels, one custom op and a CI workflow.

    Nothing that exists is changed.
    """
    from opcheck.report.text import Screen
    from opcheck.scaffold.new_op import write_new
    from opcheck.scaffold.project import CONFIG, WORKFLOW, git_requirement, starter_files

    screen, found = Screen(), options.find_config(Path.cwd())
    own = found if found and found.parent == Path() else None
    files = starter_files(is_configured=own is not None)
    new = {path: text for path, text in files.items() if not os.path.lexists(path)}
    write_new(new)
    for path in filter(None, (own, *files)):
        screen.line(f"{'wrote' if path in new else 'kept '} {path}")
    if CONFIG in new and (coverage := _record_coverage(CONFIG)):
        screen.line(f"wrote {coverage}")
    screen.line()
    screen.wrapped("Commit these, and run the gate:")
    screen.line("  opcheck gate")
    screen.wrapped(f"Then name your own kernels and ops in {own or CONFIG}, and record the faults that they have now:")
    screen.line("  opcheck gate --update-known")
    if WORKFLOW in new and not git_requirement():
        screen.wrapped(f"opcheck is not on PyPI, so say in {WORKFLOW} where CI gets it.")
    return 0


def _record_coverage(path: Path) -> Path | None:
    from opcheck.cli.checking import Flags, run_session
    from opcheck.cli.configured import configured
    from opcheck.config.reading import read_config
    from opcheck.gate.backend_gate import BackendGate, Records

    config = read_config(path)
    if os.path.lexists(config.coverage):
        return None
    (flags,) = configured(Flags(specs=config.suites, cases=4), config, given=["cases"])
    backend = BackendGate(flags, Records(config))
    report = run_session(flags.session(), lambda: backend.plan)
    if report.interrupted:
        raise KeyboardInterrupt
    backend.records.coverage.write({backend.label: backend.covered(report.results)})
    return config.coverage
