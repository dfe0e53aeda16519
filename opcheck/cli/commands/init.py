import os
from pathlib import Path

import click

from opcheck.engine.config import find_config


@click.command("init")
def command() -> int:
    """Start a project here. It gets a config, sample kernels, one custom op and a CI workflow.

    Nothing that exists is changed.
    """
    from opcheck.report.text import Screen
    from opcheck.tools.scaffold.new_op import write_new
    from opcheck.tools.scaffold.project import CONFIG, WORKFLOW, git_requirement, starter_files

    screen, found = Screen(), find_config(Path.cwd())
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
    from opcheck.cli.checking import run_with_progress
    from opcheck.engine.config.reading import read_config
    from opcheck.engine.options import jobs_for
    from opcheck.tools.gate.backend_gate import USUAL_CHECKS, gates_for

    config = read_config(path)
    if os.path.lexists(config.coverage):
        return None
    (backend,) = gates_for(jobs_for(config, USUAL_CHECKS, cases=4))
    report = run_with_progress(backend.job, lambda job, loaded: backend.plan(loaded()))
    if report.interrupted:
        raise KeyboardInterrupt
    backend.records.coverage.write({backend.label: backend.covered(report.results)})
    return config.coverage
