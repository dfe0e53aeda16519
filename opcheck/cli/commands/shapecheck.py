from typing import Any

import click

from opcheck.cli import options


@click.command("shapecheck")
@options.selecting
@options.checking
def command(**flags: Any) -> int:
    """Check a backend's own shape inference. It is held against the spec's rule and the kernels.

    OP is a name, an alias, a glob such as 'fft_*', or a family.
    """
    from opcheck.cli.checking import check_ops

    return check_ops("shape", flags)
