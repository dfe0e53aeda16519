import shlex
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from opcheck.cli import options

if TYPE_CHECKING:
    from opcheck.engine.config.model import Config

_folder = partial(click.option, metavar="DIR", type=click.Path(path_type=Path))


@click.command("new")
@click.argument("op")
@_folder("--from", "source", help="A folder of Paddle's op YAML, from which to take the op's signature.")
@_folder("--specs", help="Your suite. [default: the config's last, or this folder]")
@click.option("--family", metavar="NAME", default="custom", help="The spec's folder. [default: custom]")
@options.config
def command(op: str, source: Path | None, specs: Path | None, family: str, config: "Config | None") -> None:
    """Start an op: write its spec and its reference. Nothing is overwritten."""
    from opcheck.report.text import Screen
    from opcheck.tools.registry.folder import Registry
    from opcheck.tools.scaffold.new_op import create_op

    suites = config.suites if config else ()
    specs = specs or (suites[-1] if suites else Path())
    new = create_op(op, specs, family, Registry(source) if source else None)
    screen, flag = Screen(), f" --specs {shlex.quote(str(specs))}" * (specs not in suites)
    for path in (new.spec, new.reference)[: 1 + new.has_reference]:
        screen.line(f"wrote {path}")
    if new.op != op:
        screen.line(f"The registry calls {op} {new.op}.")
    if new.shadows:
        screen.line(f"{f'With{flag}, it' if flag else 'It'} shadows the bundled spec of {new.op}.")
    screen.line()
    if new.has_reference:
        screen.wrapped("They hold a small example. Make it your op, then check the spec and your kernel:")
    else:
        screen.wrapped("It has only a signature. Add what its comments ask for, then check Paddle's shape inference:")
    screen.line(f"  opcheck lint{flag}")
    if not new.has_reference:
        screen.line(f"  opcheck shapecheck {new.op}{flag} --backend paddle")
        screen.wrapped(f"To check values too, write the function {new.op} in {new.reference}:")
    screen.line(f"  opcheck run {new.op}{flag} --backend {'KERNELS.py' if new.has_reference else 'paddle'}")
    if config and any(target.ops for target in config.backends):
        screen.wrapped(f"For the gate to check it, add {new.op} to `ops` in {config.path}.")
