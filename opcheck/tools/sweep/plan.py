"""From what was asked for to the blocks of inputs that answer it."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from opcheck import __version__
from opcheck.backends.functions import limits_of
from opcheck.core.errors import UsageError
from opcheck.engine.host import Loaded
from opcheck.engine.ops import Selection
from opcheck.engine.plan import Plan
from opcheck.tools.sweep.blocks import Block
from opcheck.tools.sweep.domain import MOST_INPUTS, Domain, Narrowing, why_unsweepable

_MOST_BLOCKS = 1024  # of one op and dtype, unless that would make them longer than this:
_LONGEST_BLOCK = 2**22


@dataclass(frozen=True)
class Request:
    words: tuple[str, ...]  # NAME=VALUE
    samples: int
    exhaustive: bool
    has_shapes: bool = False


def sweepable(selection: Selection, request: Request) -> tuple[Selection, list[str]]:
    """Without the ops of a family or a glob that cannot be swept, and with a note on those."""
    kept, left_out = Selection(named=selection.named), []
    for op, spec in selection.specs.items():
        cause = why_unsweepable(spec)
        if cause and op in selection.named:
            raise UsageError(f"{op} {cause}; `opcheck run {op}` checks it")
        given = {word.partition("=")[0].strip() for word in request.words}
        lacks_attrs = spec.elementwise and any(attr.required and attr.name not in given for attr in spec.attrs)
        if cause or (lacks_attrs and op not in selection.named):
            left_out.append(op)
        elif request.has_shapes and spec.elementwise:
            raise UsageError(f"--shape is for ops that are not elementwise, and {op} is swept in vectors")
        else:
            Narrowing.read(spec, request.words)  # a mistake should not wait for the backend to load
            kept.specs[op] = spec
    note = f"not swept, as they have no error to measure or need an attribute's value: {', '.join(left_out)}"
    if not kept.specs:
        raise UsageError(note)
    return kept, [note] * bool(left_out)


def blocks_of(plan: Plan, request: Request, backend: Loaded) -> list[Block]:
    """Adds to the plan's notes."""
    blocks, sampled, empty = [], [], []
    for position, unit in enumerate(unit for unit in plan.units if unit.check == "forward"):
        spec, narrowing = unit.spec, Narrowing.read(unit.spec, request.words)
        limits = limits_of(spec, unit.check, backend.declarations, unit.imposed)
        domain = Domain.of(spec, unit.dtype, limits, narrowing, request.samples, request.exhaustive)
        empty += [] if domain.count else [unit.dtype]
        sampled += [] if domain.exhaustive else [unit.dtype]
        length = min(-(-max(domain.count, 1) // (_MOST_BLOCKS * domain.chunk)) * domain.chunk, _LONGEST_BLOCK)
        blocks += [
            Block(position, unit, domain, start, min(start + length, domain.count))
            for start in range(0, domain.count, length)
        ]
    if empty:
        note = f"no {' or '.join(dict.fromkeys(empty))} input lies within the range and the limits"
        if not blocks:
            raise UsageError(note)
        plan.notes.append(note)
    if request.exhaustive and sampled:
        cause = f"{', '.join(dict.fromkeys(sampled))}: more than {MOST_INPUTS:,} inputs"
        if not any(block.domain.exhaustive for block in blocks):
            hint = "; narrow an input, as in x=1:1.000001, or fix one, as in y=2" * (not blocks[0].domain.of_calls)
            raise UsageError(f"--exhaustive: {cause}{hint}")
        plan.notes.append(f"sampled in spite of --exhaustive: {cause}")
    return blocks


def identity(blocks: Sequence[Block], backend: Loaded, seed: int) -> str:
    """What all the shards of one sweep share."""
    firsts = [block for block in blocks if not block.start]
    work = [(one.unit.spec.op, one.unit.dtype, one.unit.budget, one.unit.imposed, one.domain) for one in firsts]
    return hashlib.sha256(repr((__version__, backend.info.identity, seed, work)).encode()).hexdigest()[:16]
