"""The command line. Whatever is slow to import is imported by the command that needs it."""

import gc
import os
import signal
import sys
import traceback
from pathlib import Path
from typing import Any, NoReturn

import click

from opcheck import __version__
from opcheck.cli import options
from opcheck.errors import InternalError, UsageError

_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="opcheck")
def cli() -> None:
    """Check tensor operator kernels against their mathematics.

    \b
    Exit codes: 0 nothing failed, 1 a result failed, 2 misuse, 3 a fault in
    opcheck or a reference, 5 nothing was checked, 130 interrupted.
    """


@cli.command()
@options.selecting
@options.checking
def run(**flags: Any) -> int:
    """Check forward kernels: values, shapes, dtypes and memory.

    OP is a name, an alias, a glob such as 'fft_*', or a family.
    """
    from opcheck.cli.checking import check_ops

    return check_ops(("forward",), **flags)


@cli.command()
@options.selecting
@click.option("--order", type=click.IntRange(1, 2), default=1, help="With 2, also the backward of the backward.")
@options.checking
def gradcheck(order: int, **flags: Any) -> int:
    """Check backward kernels against numerical derivatives.

    OP is a name, an alias, a glob such as 'fft_*', or a family.
    """
    from opcheck.cli.checking import check_ops

    return check_ops(("grad", "grad2")[:order], **flags)


@cli.command()
@click.argument("files", metavar="CASE.json...", nargs=-1, required=True, type=click.Path(path_type=Path))
@options.checking
def replay(**flags: Any) -> int:
    """Judge saved cases again, or ones that you typed."""
    from opcheck.cli.checking import replay_cases

    return replay_cases(**flags)


@cli.command("list")
@options.specs
@options.json_path
def list_ops(specs: tuple[Path, ...], json_path: str | None) -> None:
    """List the ops that have a spec."""
    from opcheck.cli.output import write_json
    from opcheck.report.catalogue import catalogue_json, print_list
    from opcheck.report.text import Screen
    from opcheck.spec.catalogue import Catalogue

    catalogue = list(Catalogue(specs).specs.values())
    if json_path != "-":
        print_list(Screen(), catalogue)
    if json_path:
        write_json(json_path, catalogue_json(catalogue))


@cli.command()
@click.argument("op")
@options.specs
def show(op: str, specs: tuple[Path, ...]) -> None:
    """Describe an op: its signature, rules and error budget."""
    from opcheck.report.catalogue import print_spec
    from opcheck.report.text import Screen
    from opcheck.spec.catalogue import Catalogue

    screen = Screen()
    for number, spec in enumerate(Catalogue(specs).select(op)):
        if number:
            screen.line()
        print_spec(screen, spec)


def _interrupt(number: int, frame: object) -> NoReturn:
    raise KeyboardInterrupt


def _complain(message: str) -> None:
    from opcheck.report.text import printable

    click.echo(f"opcheck: {printable(message)}", err=True)


def _exit_code() -> int:
    try:
        return int(cli.main(prog_name="opcheck", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
        return 2
    except UsageError as error:
        _complain(str(error))
        return 2
    except (click.Abort, KeyboardInterrupt):
        return 130
    except InternalError as error:
        _complain(f"internal error: {error}")
        return 3
    except Exception:
        traceback.print_exc()
        _complain("this is a fault in opcheck, not in the kernel")
        return 3


def main() -> NoReturn:
    if os.name != "posix":
        _complain("kernels are isolated with POSIX processes; on Windows, run opcheck under WSL")
        sys.exit(2)
    gc.set_threshold(100_000)  # importing makes many objects and no garbage
    for variable in _THREAD_VARIABLES:
        os.environ.setdefault(variable, "1")  # the jobs are the parallelism
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _interrupt)
    code = _exit_code()
    gc.freeze()  # or the interpreter would sweep every module on its way out
    sys.exit(code)
