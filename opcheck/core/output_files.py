"""Files are written whole or not at all."""

import os
from pathlib import Path


def write_atomically(path: Path, text: str) -> None:
    if path.exists() and not path.is_file():
        path.write_text(text, encoding="utf-8")  # a device or a pipe must not be replaced
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        partial.write_text(text, encoding="utf-8")
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def why_unwritable(name: str) -> str | None:
    """What can be told without writing."""
    path = Path(name)
    try:
        if not name:
            return "the path is empty"
        if path.is_dir() or name.endswith("/"):
            return "it is a folder"
        if path.exists() and not path.is_file():
            return None if os.access(path, os.W_OK) else "permission denied"
        folder = next(parent for parent in path.resolve().parents if parent.exists())
    except OSError as error:
        return error.strerror
    except RuntimeError:
        return "its symbolic links form a loop"
    if not folder.is_dir():
        return f"{folder} is not a folder"
    return None if os.access(folder, os.W_OK | os.X_OK) else f"no permission to write in {folder}"
