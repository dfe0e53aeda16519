"""`opcheck audit` in the terminal."""

from collections import Counter
from collections.abc import Sequence

from opcheck.report.text import Screen
from opcheck.tools.audit.run import CAUGHT, MISSED, SET_ASIDE, Planting

_STYLES = {CAUGHT: "green", MISSED: "bold red", SET_ASIDE: "dim"}
_MOST_DETAILED = 3  # ops


def print_audit(screen: Screen, plantings: Sequence[Planting]) -> None:
    ops = list(dict.fromkeys(planting.op for planting in plantings))
    width = max(map(len, ops), default=0) + 2
    with screen.console:
        for op in ops:
            own = [planting for planting in plantings if planting.op == op]
            screen.line((op.ljust(width), "bold"), _counts(own))
            for planting in own:
                if planting.outcome == MISSED or len(ops) <= _MOST_DETAILED:
                    where = f" ({planting.dtype})" if planting.outcome != SET_ASIDE else ""
                    reason = f": {planting.reason}" if planting.outcome != CAUGHT else ""
                    screen.wrapped(
                        f"{planting.fault}{where}{reason}", f"  {planting.outcome:11}", _STYLES[planting.outcome]
                    )
        screen.line()
        is_missed = any(planting.outcome == MISSED for planting in plantings)
        screen.line(("FAIL", "bold red") if is_missed else ("PASS", "bold green"), f"  {_counts(plantings)}")


def _counts(plantings: Sequence[Planting]) -> str:
    counts = Counter(planting.outcome for planting in plantings)
    return f"{counts[CAUGHT]} of {counts[CAUGHT] + counts[MISSED]} faults caught, {counts[SET_ASIDE]} set aside"
