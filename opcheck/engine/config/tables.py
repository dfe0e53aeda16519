"""TOML files as people save them, and their tables as checked values. Readers raise ValueError with the cause."""

import json
import re
import tomllib
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from opcheck.core import dtypes
from opcheck.core.errors import UsageError, unknown

FORMAT = 1
MOST_BYTES = 8 * 2**20
MOST_LEVELS = 64
_TOO_DEEP = f"lists and tables are nested more than {MOST_LEVELS} deep"
Reader = Callable[[Any], Any]


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
        if len(data) > MOST_BYTES:
            raise UsageError(f"{path}: larger than {MOST_BYTES // 2**20} MiB, the limit for a TOML file")
        return data.decode(json.detect_encoding(data))
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UsageError(f"{path}: cannot be read as text; save it as UTF-8") from None


def parsed(text: str, path: Path) -> dict[str, Any]:
    try:
        data = tomllib.loads(text)
    except RecursionError:
        raise UsageError(f"{path}: {_TOO_DEEP}") from None
    except ValueError as error:
        place = re.fullmatch(r"(.*) \(at line (\d+), column \d+\)", str(error))
        if place is None:
            raise UsageError(f"{path}: not valid TOML: {error}") from None
        # As Python writes it, which shows a no-break space or a lone carriage return.
        line = repr(text.split("\n")[int(place[2]) - 1].strip()[:80])
        raise UsageError(f"{path}:{place[2]}: not valid TOML: {place[1]}, in {line}") from None
    level: list[Any] = [data]
    for _ in range(MOST_LEVELS):
        nested = [one.values() if isinstance(one, dict) else one for one in level if isinstance(one, dict | list)]
        level = [member for members in nested for member in members]
    if level:
        raise UsageError(f"{path}: {_TOO_DEEP}")
    return data


def own_table(data: Mapping[str, Any]) -> Any:
    """`[tool.opcheck]`, or None."""
    tools = data.get("tool")
    return tools.get("opcheck") if isinstance(tools, dict) else None


@contextmanager
def located(place: object) -> Iterator[None]:
    """Turns a reader's complaint into misuse."""
    try:
        yield
    except ValueError as error:
        raise UsageError(f"{place}: {error}") from None


def without_format(data: Mapping[str, Any], what: str) -> dict[str, Any]:
    """The version is looked at first, since a newer format explains every key that is unknown."""
    if (version := data.get("format", FORMAT)) not in (FORMAT, str(FORMAT)):
        raise ValueError(f"it has {what} format {version!r}, and this opcheck reads format {FORMAT}")
    return {key: value for key, value in data.items() if key != "format"}


def within(key: str, read: Reader, value: Any) -> Any:
    try:
        return read(value)
    except ValueError as error:
        raise ValueError(f"{key}: {error}") from None


def table(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(f"expected a table, not {value!r}")
    return value


def fields(value: Any, readers: Mapping[str, Reader], required: Collection[str] = ()) -> dict[str, Any]:
    """By keys with underscores. A file may spell them with dashes."""
    found = {}
    for written, member in table(value).items():
        if (key := written.replace("_", "-")) not in readers:
            raise ValueError(unknown("key", written, readers))
        if (name := key.replace("-", "_")) in found:
            raise ValueError(f"'{key}' is given twice")
        found[name] = within(key, readers[key], member)
    for key in required:
        if key not in found:
            raise ValueError(f"'{key}' is missing")
    return found


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def text(value: Any) -> str:
    if not isinstance(value, str) or not value.strip():
        raise ValueError(f"expected some text in quotes, not {value!r}")
    return value.strip()


def texts(value: Any) -> tuple[str, ...]:
    return tuple(map(text, listed(value)))


def words(value: Any) -> tuple[str, ...]:
    """A list, or one text with commas as on the command line."""
    if not (found := tuple(word.strip() for one in texts(value) for word in one.split(",") if word.strip())):
        raise ValueError("name at least one, or leave the key out")
    return found


def flag(value: Any) -> bool:
    if not isinstance(value, bool):
        raise ValueError(f"expected true or false, not {value!r}")
    return value


def whole(least: int | None = None, most: int | None = None) -> Reader:
    def read(value: Any) -> int:
        if type(value) is not int or (least is not None and value < least) or (most is not None and value > most):
            bounds = f" from {least}" * (least is not None) + f" to {most}" * (most is not None)
            raise ValueError(f"expected a whole number{bounds}, not {value!r}")
        return value

    return read


def positive(most: float) -> Reader:
    def read(value: Any) -> float:
        if type(value) not in (int, float) or not 0 < value <= most:
            raise ValueError(f"expected a number above 0 and up to {most:g}, not {value!r}")
        return float(value)

    return read


def one_of(what: str, valid: Collection[str]) -> Reader:
    def read(value: Any) -> str:
        if (word := text(value).lower()) not in valid:
            raise ValueError(unknown(what, value, valid))
        return word

    return read


def some_of(what: str, valid: Collection[str]) -> Reader:
    return lambda value: tuple(map(one_of(what, valid), words(value)))


def dtype_names(value: Any) -> tuple[str, ...]:
    return dtypes.in_order({name for word in words(value) for name in dtypes.expand(word)})
