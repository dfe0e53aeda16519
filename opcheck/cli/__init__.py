"""The command line. Whatever is slow to import is imported by the command that needs it."""

import gc
import os
import pkgutil
import signal
import sys
import traceback
from importlib import import_module
from typing import NoReturn

import click

from opcheck import __version__
from opcheck.cli import commands
from opcheck.errors import InternalError, UsageError, unknown
from opcheck.runner.cores import thread_settings


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in (names := self.list_commands(ctx)):
            command: click.Command = import_module(f"{commands.__name__}.{cmd_name}").command
            return command
        if ctx.resilient_parsing:
            return None
        raise click.UsageError(unknown("command", cmd_name, names), ctx)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="opcheck")
def cli() -> None:
    """Check tensor operator kernels against their mathematics.

    \b
    Exit codes: 0 nothing failed, 1 a result failed, 2 misuse, 3 a fault in
    opcheck or a reference, 5 nothing was checked, 130 interrupted.
    """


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
    os.environ.update(thread_settings())
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _interrupt)
    code = _exit_code()
    gc.freeze()  # or the interpreter would sweep every module on its way out
    sys.exit(code)
