"""Writes what `--json` asks for."""

import json
import sys
from pathlib import Path
from typing import Any

from opcheck.errors import UsageError
from opcheck.output_files import write_atomically


def write_json(path: str, data: Any) -> None:
    text = json.dumps(data, indent=1, allow_nan=False) + "\n"
    if path == "-":
        sys.stdout.write(text)
        return
    try:
        write_atomically(Path(path), text)
    except OSError as error:
        raise UsageError(f"--json {path}: cannot be written: {error.strerror}") from None
