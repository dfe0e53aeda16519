"""Run as a script by an interpreter in which opcheck need not be installed. Any Python 3 must be able to read it."""

import importlib
import importlib.util
import os
import socket
import sys

OLDEST_PYTHON = (3, 10)
NEEDED = ("numpy", "ml_dtypes")


def main(module: str, entry: str, descriptor: str) -> None:
    here = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [folder for folder in sys.path if os.path.abspath(folder) != here]
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("--python " + sys.executable + " is older than Python 3.10")
    missing = [name for name in NEEDED if importlib.util.find_spec(name) is None]
    if missing:
        install = " ".join([sys.executable, "-m pip install", *missing])
        sys.exit("--python " + sys.executable + " lacks " + " and ".join(missing) + ": " + install)
    # By its path alone: the folder around it may hold another NumPy than this interpreter's.
    spec = importlib.util.spec_from_file_location("opcheck", os.path.join(os.path.dirname(here), "__init__.py"))
    assert spec is not None
    assert spec.loader is not None
    sys.modules["opcheck"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["opcheck"])
    run_child = importlib.import_module("opcheck.core.processes").run_child
    run_child(getattr(importlib.import_module(module), entry), socket.socket(fileno=int(descriptor)))


if __name__ == "__main__":
    main(*sys.argv[1:])
