from typing import Any

import click

from opcheck.cli import options


@click.command("run")
@options.selecting
@options.checks("Such as forward, or forward,grad,shape. [default: forward,reject]")
@options.large
@options.budget
@options.workload
@options.checking
def command(**flags: Any) -> int:
    """Check forward kernels: values, shapes, dtypes and memory.

    OP is a name, an alias, a glob such as 'fft_*', or a family.
    """
    from opcheck.cli.checking import check_chosen, check_ops

    return check_chosen(flags) if flags["checks"] else check_ops("forward", flags)
