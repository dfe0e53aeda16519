from typing import Any

import click

from opcheck.cli import options

DEFAULT_SAMPLES = 2**20


@click.command("sweep")
@click.argument("words", metavar="OP... [NAME=VALUE...]", nargs=-1, shell_complete=options.op_names)
@click.option(
    "--exhaustive", is_flag=True, help="Every input wherever there are at most 2^32, as for float32 and one x."
)
@click.option(
    "--samples",
    metavar="N",
    type=click.IntRange(1, 2**36),
    default=DEFAULT_SAMPLES,
    help=f"Inputs for each dtype that has more than that. [default: {DEFAULT_SAMPLES}]",
)
@options.choosing_kernels
@options.shapes
@options.running
def command(**flags: Any) -> int:
    """Measure an op's error over all inputs, or very many.

    It shows the worst error in ulp, a histogram, and the ranges where the
    budget is broken; --html plots the error against the input.

    \b
    NAME=VALUE sets an attribute, fixes an input or narrows one:
      opcheck sweep gelu approximate=true x=-10:10
      opcheck sweep pow y=0.5 --dtype float32 --exhaustive
      opcheck sweep softmax axis=0 --shape x=512,64
    """
    from opcheck.cli.sweeping import sweep_ops

    return sweep_ops(**flags)
