"""Copied into the script of a random op."""

from typing import Any

import numpy as np

from opcheck.judge.uniformity import departures


def check_draws(drawn: Any, views: list[Any], seed: int) -> bool:
    """`drawn` has the results of all calls, and `views` says where each lies in the distribution."""
    for view in views if drawn.size else ():
        below, through, slack = (np.broadcast_to(np.float64(one), drawn.shape) for one in (*view, 2.0**-22)[:3])
        if (impossible := np.isnan(below + through)).any():
            print(f"WRONG: {impossible.sum()} of {drawn.size} results cannot be drawn, such as {drawn[impossible][0]}")
            return False
        for departure in departures(below, through, slack, seed, len(views)):
            print(f"WRONG: {departure.text}")
            return False
    return True
