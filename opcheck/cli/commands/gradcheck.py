from typing import Any

import click

from opcheck.cli import options


@click.command("gradcheck")
@options.selecting
@options.large
@options.budget
@options.order
@options.forward_mode
@options.workload
@options.checking
def command(**flags: Any) -> int:
    """Check backward kernels against numerical derivatives.

    OP is a name, an alias, a glob such as 'fft_*', or a family.
    """
    from opcheck.cli.checking import check_ops

    return check_ops("grad", flags)
