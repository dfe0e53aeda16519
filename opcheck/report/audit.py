"""`opcheck audit` in the terminal."""

from collections import Counter
from collections.abc import Sequence

from opcheck.audit.run import CAUGHT, MISSED, SET_ASIDE, Trial
from opcheck.report.text import Screen

_STYLES = {CAUGHT: "green", MISSED: "bold red", SET_ASIDE: "dim"}
_MOST_DETAILED = 3  # ops


def print_audit(screen: Screen, trials: Sequence[Trial]) -> None:
    ops = list(dict.fromkeys(trial.op for trial in trials))
    width = max(map(len, ops), default=0) + 2
    with screen.console:
        for op in ops:
            own = [trial for trial in trials if trial.op == op]
            screen.line((op.ljust(width), "bold"), _counts(own))
            for trial in own:
                if trial.outcome == MISSED or len(ops) <= _MOST_DETAILED:
                    where = f" ({trial.dtype})" if trial.outcome != SET_ASIDE else ""
                    reason = f": {trial.reason}" if trial.outcome != CAUGHT else ""
                    screen.wrapped(f"{trial.fault}{where}{reason}", f"  {trial.outcome:11}", _STYLES[trial.outcome])
        screen.line()
        is_missed = any(trial.outcome == MISSED for trial in trials)
        screen.line(("FAIL", "bold red") if is_missed else ("PASS", "bold green"), f"  {_counts(trials)}")


def _counts(trials: Sequence[Trial]) -> str:
    counts = Counter(trial.outcome for trial in trials)
    return f"{counts[CAUGHT]} of {counts[CAUGHT] + counts[MISSED]} faults caught, {counts[SET_ASIDE]} set aside"
