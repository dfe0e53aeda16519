"""The Python files that a spec names: lists them, or moves them to other paths."""

from collections.abc import Callable
from dataclasses import fields, is_dataclass, replace
from typing import Any

from opcheck.spec.expression import Helper
from opcheck.spec.model import Spec
from opcheck.spec.records import Function


def python_files(spec: Spec) -> list[str]:
    paths: dict[str, str] = {}
    relocated(spec, lambda path: paths.setdefault(path, path))
    return list(paths)


def relocated(spec: Spec, moved: Callable[[str], str]) -> Spec:
    """Visits every part of the spec, since any value expression may name a Python function."""

    def visited(part: Any) -> Any:
        if isinstance(part, Helper):
            return part._replace(path=moved(part.path))
        if isinstance(part, Function):
            return replace(part, path=moved(part.path))
        if type(part) is tuple:
            return tuple(map(visited, part))
        if isinstance(part, dict):
            return {key: visited(member) for key, member in part.items()}
        if is_dataclass(part) and not isinstance(part, type):
            return replace(part, **{one.name: visited(getattr(part, one.name)) for one in fields(part) if one.init})
        return part

    result: Spec = visited(spec)
    return result
