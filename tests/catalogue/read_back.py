"""Other projects' test calls, read back through the specs' `calls` and judged as a kernel's results would be.

    python tests/catalogue/read_back.py opinfo|onnx [MOST]

prints the agreement as JSON. It is a program because importing torch's tests changes torch's settings.
"""

import json
import sys
import warnings
from collections import defaultdict
from importlib import import_module

import numpy as np


def agreement(verdicts):
    """From (sample, op, verdict): the samples that each op's reference judged, and why some disagree."""
    samples, disagreements = defaultdict(set), defaultdict(dict)
    for sample, op, verdict in verdicts:
        if verdict.elements or verdict.faults:
            samples[op].add(sample)
        for fault in verdict.faults:
            disagreements[op].setdefault(sample, fault.message)
    counts = {op: len(names) for op, names in samples.items()}
    return {"samples": len(set().union(*samples.values())), "by_op": counts, "disagreements": disagreements}


if __name__ == "__main__":
    source = import_module(f"{sys.argv[1]}_samples")
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        print(json.dumps(agreement(source.verdicts(*map(int, sys.argv[2:])))))
