"""The command line. Whatever is slow to import is imported by the command that needs it."""

import atexit
import gc
import os
import pkgutil
import signal
import sys
import traceback
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

import click

from opcheck import __version__
from opcheck.cli import commands
from opcheck.cli.streams import guard_standard_streams
from opcheck.core.cores import thread_settings
from opcheck.core.errors import InternalError, UsageError, unknown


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


def _exit_quickly(codes: list[int]) -> None:
    """Without freeing every module, which after a fork costs a page fault for each page."""
    with suppress(OSError, ValueError):  # the ordinary exit reports a stream that cannot be written
        sys.stdout.flush()
        sys.stderr.flush()
        if codes:
            os._exit(codes[0])


def main() -> NoReturn:
    if os.name != "posix":
        _complain("kernels are isolated with POSIX processes; on Windows, run opcheck under WSL")
        sys.exit(2)
    gc.set_threshold(100_000)  # importing makes many objects and no garbage
    os.environ.update(thread_settings())
    output = guard_standard_streams()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # as it is under nohup
            signal.signal(number, _interrupt)
    codes: list[int] = []
    atexit.register(_exit_quickly, codes)  # first, so that it runs after the libraries' handlers
    code = _exit_code()
    with suppress(BrokenPipeError):
        sys.stdout.flush()
    if output.error and code != 130:
        _complain(f"cannot write to standard output: {output.error.strerror}")
        code = 2
    codes.append(code)
    sys.exit(codes[0])
