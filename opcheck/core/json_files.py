"""What is said of a JSON file that cannot be read."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from opcheck.core.errors import UsageError


@contextmanager
def reading_json(path: Path, what: str) -> Iterator[None]:
    """Whatever goes wrong inside becomes a UsageError that names the file and the cause."""
    try:
        yield
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
    except json.JSONDecodeError as error:
        text = error.doc.strip()
        cause = f"not valid JSON: {error.msg}" if text else "the file is empty"
        cut_short = text.startswith("{") and not text.endswith("}")
        raise UsageError(f"{path}:{error.lineno}: {cause}{'; was the file cut short?' * cut_short}") from None
    except UnicodeDecodeError:
        raise UsageError(f"{path}: cannot be read as text; save it as UTF-8") from None
    except RecursionError:
        raise UsageError(f"{path}: nested too deeply for {what}") from None
    except (ValueError, OverflowError, UsageError) as error:
        raise UsageError(f"{path}: {error}") from None
