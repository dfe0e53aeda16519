import shlex
from pathlib import Path

import click


@click.command("new")
@click.argument("op")
@click.option(
    "--from",
    "source",
    metavar="DIR",
    type=click.Path(path_type=Path),
    help="A folder of Paddle's op YAML, from which to take the op's signature.",
)
@click.option(
    "--specs", metavar="DIR", default=".", type=click.Path(path_type=Path), help="Your suite. [default: this folder]"
)
@click.option("--family", metavar="NAME", default="custom", help="The spec's folder. [default: custom]")
def command(op: str, source: Path | None, specs: Path, family: str) -> None:
    """Start an op: write its spec and its reference. Nothing is overwritten."""
    from opcheck.registry.folder import Registry
    from opcheck.report.text import Screen
    from opcheck.scaffold.new_op import create_op

    new = create_op(op, specs, family, Registry(source) if source else None)
    screen, flag = Screen(), f"--specs {shlex.quote(str(specs))}"
    for path in (new.spec, new.reference)[: 1 + new.has_reference]:
        screen.line(f"wrote {path}")
    if new.op != op:
        screen.line(f"The registry calls {op} {new.op}.")
    if new.shadows:
        screen.line(f"With {flag}, it shadows the bundled spec of {new.op}.")
    screen.line()
    if new.has_reference:
        screen.wrapped("They hold a small example. Make it your op, then check the spec and your kernel:")
    else:
        screen.wrapped("It has only a signature. Add what its comments ask for, then check Paddle's shape inference:")
    screen.line(f"  opcheck lint {flag}")
    if not new.has_reference:
        screen.line(f"  opcheck shapecheck {new.op} {flag} --backend paddle")
        screen.wrapped(f"To check values too, write the function {new.op} in {new.reference}:")
    screen.line(f"  opcheck run {new.op} {flag} --backend {'KERNELS.py' if new.has_reference else 'paddle'}")
