from typing import Any

import click

from opcheck.cli import options


@click.command("gradcheck")
@options.selecting
@click.option("--order", type=click.IntRange(1, 2), default=1, help="With 2, also the backward of the backward.")
@options.checking
def command(order: int, **flags: Any) -> int:
    """Check backward kernels against numerical derivatives.

    OP is a name, an alias, a glob such as 'fft_*', or a family.
    """
    from opcheck.cli.checking import check_ops

    return check_ops(("grad", "grad2")[:order], **flags)
