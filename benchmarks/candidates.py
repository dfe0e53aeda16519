"""One more candidate for a softmax, against five trials of `allclose`; and memory over a thousand candidates."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import psutil
import torch

import opcheck
from benchmarks.kernelbench import resident
from benchmarks.table import Row
from benchmarks.timing import side_by_side

ROUNDS, WARM, MANY = 15, 100, 1000
SHAPE = (16, 16384)
SOFTMAX = "def softmax(x):\n    e = (x - x.amax(1, keepdim=True)).exp()\n    return e / e{}.sum(1, keepdim=True)"
FILES = {
    "reference": f"import torch\ndef softmax(x): return x.softmax(1)\ndef get_inputs(): return [torch.randn{SHAPE}]",
    "right": SOFTMAX.format(""),
    "wrong": "def softmax(x): return x.softmax(0)",
    "tail": SOFTMAX.format("[:, :16384]"),
    "broken": "def softmax(x) return",
}
DUE = {"right": "pass", "wrong": "fail", "tail": "fail", "broken": "broken"}
RIVAL = "five warm `allclose` trials"


def trials(candidate) -> None:
    for _ in range(5):
        x = torch.randn(SHAPE)
        assert torch.allclose(candidate(x), torch.softmax(x, 1), atol=1e-4, rtol=1e-4)


def rows() -> Iterator[Row]:
    exec(FILES["right"], right := {})
    with tempfile.TemporaryDirectory() as folder:
        for name, text in FILES.items():
            Path(folder, f"{name}.py").write_text(text)
        with opcheck.Verifier(Path(folder, "reference.py")) as verifier:

            def check(name: str) -> None:
                assert verifier.check(Path(folder, f"{name}.py")).status == DUE[name]

            works = partial(trials, right["softmax"]), partial(check, "right"), partial(check, "wrong")
            side_by_side(2, *works)
            theirs, ours, wrong = side_by_side(ROUNDS, *works)
            yield Row("`Verifier`, one more right softmax of 16 x 16384", ours, RIVAL, theirs, at_most=25)
            yield Row("The same, plainly wrong", wrong, RIVAL, theirs, at_most=5)
            memory = {}
            for number in range(1, MANY + 1):
                check("tail" if number % 50 == 1 else ("right", "wrong", "wrong", "broken")[number % 4])
                if number in (WARM, MANY):
                    memory[number] = sum(map(resident, psutil.Process().children()))
            yield Row(
                f"Its memory after {MANY:,} candidates", memory[MANY], f"after {WARM}", memory[WARM], 1.1, unit="B"
            )
