"""A sweep's tasks for a worker: to sweep a block, and to diagnose what the blocks have found."""

from dataclasses import dataclass

from opcheck.core.profile_merging import concluded
from opcheck.core.results import BackendInfo
from opcheck.engine.kernel import Kernel
from opcheck.engine.unit import Settings, accounted
from opcheck.tools.sweep.blocks import Block, Done, Sweeper
from opcheck.tools.sweep.diagnosis import Sighting
from opcheck.tools.sweep.elementwise import ElementwiseSweeper
from opcheck.tools.sweep.tensors import TensorSweeper

_sweeper: dict[int, Sweeper] = {}  # this worker's latest, by position, kept for the next block of that op and dtype


@dataclass(frozen=True)
class BlockTask:
    block: Block

    def perform(self, kernel: Kernel, settings: Settings) -> Done:
        block, unit = self.block, self.block.unit
        sweeper = _sweeper.pop(block.position, None)
        done = Done(block.empty_result(kernel.loaded.info), is_hopeless=True)  # unless the block is swept without error
        _sweeper.clear()
        kernel.refuses_declines = settings.require_supported
        with accounted(account := done.result, kernel):
            kind = ElementwiseSweeper if unit.spec.elementwise else TensorSweeper
            sweeper = sweeper or kind(block, kernel, f"{settings.seed} {unit.spec.op} {unit.dtype}")
            done, _sweeper[block.position] = sweeper.run(block), sweeper
        done.result.seconds = account.seconds
        concluded(done.result)
        return done

    def lost(self, backend: BackendInfo, cause: str) -> Done:
        result = self.block.empty_result(backend)
        result.error = cause
        return Done(concluded(result), is_hopeless=True)


@dataclass(frozen=True)
class DiagnosisTask(BlockTask):
    """Follows the last block of an op and dtype. Its result holds only a finding for each sighting."""

    sightings: list[Sighting]

    def perform(self, kernel: Kernel, settings: Settings) -> Done:
        _sweeper.clear()  # it relies on the way that it opened the kernel
        kernel.refuses_declines = settings.require_supported
        with accounted(result := self.block.empty_result(kernel.loaded.info), kernel):
            result.findings = [sighting.diagnosed(self.block.unit, kernel) for sighting in self.sightings]
        return Done(result)
