"""A worker of a sweep. It has a kernel's process of its own, and turns each block that it is sent into a result."""

import time
import traceback

import numpy as np

from opcheck.errors import InternalError, UsageError
from opcheck.memory import keep_freed_memory
from opcheck.runner.channel import Channel
from opcheck.runner.kernel import Kernel
from opcheck.sweep import transport
from opcheck.sweep.blocks import Block, Done, Sweeper
from opcheck.sweep.elementwise import ElementwiseSweeper
from opcheck.sweep.merging import concluded
from opcheck.sweep.tensors import TensorSweeper


def serve_blocks(channel: Channel) -> None:
    choice, settings = channel.receive()
    np.seterr(all="ignore")
    keep_freed_memory()
    transport.area()
    try:
        kernel = Kernel(choice, settings.timeout)
        kernel.refuses_declines = settings.require_supported
        channel.send(kernel.loaded)
        _serve(channel, kernel, settings.seed)
    except UsageError as error:
        channel.send(error)


def _serve(channel: Channel, kernel: Kernel, seed: int) -> None:
    sweeper: Sweeper | None = None
    while True:
        block: Block = channel.receive()
        started, spec = time.perf_counter(), block.unit.spec
        try:
            if sweeper is None or sweeper.position != block.position:
                kind = ElementwiseSweeper if spec.elementwise else TensorSweeper
                sweeper = kind(block, kernel, f"{seed} {spec.op} {block.unit.dtype}")
            done = sweeper.run(block)
        except UsageError:
            raise
        except Exception as error:
            done, sweeper = Done(block.empty_result(kernel.loaded.info), is_hopeless=True), None
            done.result.error = str(error) if isinstance(error, InternalError) else traceback.format_exc()
            kernel.restart()
        done.result.seconds = round(time.perf_counter() - started, 4)
        concluded(done.result)
        channel.send(done)
