from pathlib import Path
from typing import TYPE_CHECKING

import click

from opcheck.cli import options

if TYPE_CHECKING:
    from opcheck.engine.config.model import Config


@click.command("shape")
@click.argument("op", shell_complete=options.op_names)
@click.argument("words", metavar="NAME=VALUE...", nargs=-1)
@options.specs
@options.config
def command(op: str, words: tuple[str, ...], specs: tuple[Path, ...], config: "Config | None") -> int:
    """Print the shape that an op gives, and what it requires.

    A length is a number, -1 for unknown, or a symbol: opcheck shape minimum x=N,3,4 y=3 axis=1
    """
    from opcheck.core.errors import UsageError
    from opcheck.report.text import Screen
    from opcheck.spec.catalogue import Catalogue
    from opcheck.spec.shape_functions import ShapeError, shape_text
    from opcheck.spec.symbolic.arguments import read_arguments
    from opcheck.spec.symbolic.inference import infer

    spec, screen = Catalogue(options.with_suites(config, specs)).get(op), Screen()
    if not spec.has_shape_rule:
        raise UsageError(f"{spec.origin}: the spec lacks `shape`")
    try:
        inference = infer(spec, *read_arguments(spec, words))
    except ShapeError as error:
        screen.line(("invalid", "bold red"), f": {error}")
        return 1
    for key, shape in inference.shapes.items():
        name, _, member = key.partition(".")
        screen.line(f"{name}{member and f'[{member}]'}: {shape_text(shape)}")
    for constraint in inference.constraints:
        screen.line((f"requires {constraint}", "cyan"))
    for condition in inference.unspecified:
        screen.line((f"unspecified where {condition}", "dim"))
    return 0
