"""docs/tutorial.md, followed in an empty folder."""

import re
import shlex

from conftest import ROOT


def test_the_tutorial(cli, tmp_path):
    commands = 0
    for prose, language, block in re.findall(r"(.*?)```(\w+)\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.S):
        if language != "console":
            path = tmp_path / re.findall(r"`([\w/]+\.(?:py|yaml))`", prose)[-1]
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(block)
            continue
        for step in block.split("$ opcheck ")[1:]:
            command, *shown = step.splitlines()
            run = cli(*shlex.split(command))
            assert run.code == any(line.startswith("FAIL") for line in shown), run.out + run.err
            assert [line for line in shown if line not in run.out] == [], run.out
            commands += 1
    assert commands == 7
