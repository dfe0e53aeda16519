"""What the tests of both promises share. No internal module is imported in this folder, since those may move.

The files under format_1/ and public_surface.json are those of release 0.1.0. Add to them; never change them to make a
test pass. This is no conftest.py, because the other tests import theirs by that name.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
STORED = HERE / "format_1"
OWN_SPECS = "--no-config --specs specs --jobs 1"
ENTRY_POINTS = """\
[opcheck.backends]
lists = opcheck_lists:ListBackend
whole = opcheck_whole:WholeBackend
forgetful = opcheck_whole:ForgetfulBackend
probe = public_surface:Probe
"""


class OldProject:
    """A copy of the stored files, with the plugins installed."""

    def __init__(self, folder):
        self.root = Path(shutil.copytree(STORED, folder / "stored"))
        self.folder = self.root / "project"
        plugins = self.root / "plugins"
        (info := plugins / "plugins-1.dist-info").mkdir()
        (info / "METADATA").write_text("Name: plugins\nVersion: 1\n")
        (info / "entry_points.txt").write_text(ENTRY_POINTS)
        paths = filter(None, [plugins, HERE, os.environ.get("PYTHONPATH")])
        self.environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, paths))}
        # A stored config names its interpreter as `python`.
        self.environment["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])

    def start(self, line, module="opcheck"):
        command = [sys.executable, "-m", module, *line.split()]
        pipe = subprocess.PIPE
        return subprocess.Popen(command, cwd=self.folder, env=self.environment, stdout=pipe, stderr=pipe, text=True)

    def run(self, line, code=0, module="opcheck"):
        process = self.start(line, module)
        out, err = process.communicate()
        assert process.returncode == code, out + err
        return out, err

    def json(self, line, code=0):
        return json.loads(self.run(f"{line} --json -", code)[0])

    def edit(self, name, old, new):
        text = (self.folder / name).read_text()
        assert old in text
        (self.folder / name).write_text(text.replace(old, new, 1))


def stored(name):
    return json.loads((STORED / name).read_text())


def lost(old, new, where=""):
    """The places at which `new` lacks or changes something of `old`. It may have more keys."""
    if isinstance(old, dict) and isinstance(new, dict):
        gone = [f"{where}.{key} is gone" for key in old if key not in new]
        return gone + [place for key in old if key in new for place in lost(old[key], new[key], f"{where}.{key}")]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [place for i, member in enumerate(old) for place in lost(member, new[i], f"{where}[{i}]")]
    return [] if old == new else [f"{where} was {old!r}, and is {new!r}"]
