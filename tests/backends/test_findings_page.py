"""Every reproduction on the findings pages gives what they say, without opcheck."""

import json
import re
import subprocess
import sys

import pytest
from conftest import ROOT, paddle_lite_python
from numpy._core._multiarray_umath import __cpu_features__

# Each expression runs in a fork of its own, since some kill their process.
RUNNER = """
import json, os, signal, sys
for expression in json.loads(sys.argv[1]):
    if not (child := os.fork()):
        signal.alarm(15)
        try:
            result = eval(expression)
            print(result.tolist() if hasattr(result, "tolist") else result, flush=True)
        except Exception as error:
            print(type(error).__name__, flush=True)
        os._exit(0)
    if code := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]):
        print("a hang" if -code == signal.SIGALRM else signal.Signals(-code).name, flush=True)
"""
OTHER_PROCESSORS = "Without AVX-512" if __cpu_features__["AVX512F"] else "With AVX-512"
PAGES = [ROOT / "docs/findings.md", *sorted((ROOT / "docs/findings").glob("*.md"))]
SECTIONS = {
    f"{page.stem}: {text.splitlines()[0]}": text
    for page in PAGES
    for text in page.read_text().split("\n## ")[1:]
    if "```python" in text
}


@pytest.mark.long
@pytest.mark.parametrize("title", SECTIONS)
def test_reproductions(title):
    setup = re.search(r"```python\n(.*?)```", SECTIONS[title], re.DOTALL)[1]
    table = re.findall(r"^\| (.*) \| `([^`]*)` \| `([^`]*)` \| .* \|$", SECTIONS[title], re.MULTILINE)
    assert len(table) == SECTIONS[title].count("\n| ") - 1
    rows = {expression: gives for fault, expression, gives in table if not fault.startswith(OTHER_PROCESSORS)}
    python = paddle_lite_python() if "import lite" in setup else sys.executable
    done = subprocess.run([python, "-c", setup + RUNNER, json.dumps([*rows])], capture_output=True, text=True)
    assert dict(zip(rows, done.stdout.splitlines(), strict=True)) == rows
