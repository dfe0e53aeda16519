"""From a config file to a `Config`."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from opcheck.core.declaration import checked_keys
from opcheck.core.errors import UsageError
from opcheck.core.reaches import REACHES
from opcheck.engine.config import tables
from opcheck.engine.config.model import (
    COVERAGE,
    KNOWN_FAILURES,
    REGRESSIONS,
    BudgetOverride,
    Config,
    KernelLimits,
    Target,
    is_file,
)
from opcheck.engine.config.tables import Reader, fields, listed, text, texts, within, words

# Checks may also be named by the command that runs them.
_CHECKS = {
    **{name: (name,) for name in ("lint", "forward", "reject", "grad", "grad2", "jvp", "shape")},
    "run": ("forward", "reject"),
    "gradcheck": ("grad",),
    "shapecheck": ("shape",),
}
_LARGEST_MULTIPLE = 1e6


def check_names(value: Any) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for word in tables.some_of("check", _CHECKS)(value) for name in _CHECKS[word]))


def _kernel_limits(value: Any) -> tuple[KernelLimits, ...]:
    def read(keys: Any) -> tuple[dict[str, Any], bool | None]:
        keys = {key.replace("-", "_"): member for key, member in tables.table(keys).items()}
        if "op" in keys:
            raise ValueError("op: the table's name says which op is meant")
        trusts = within("trusts_kernel", tables.flag, keys.pop("trusts_kernel")) if "trusts_kernel" in keys else None
        return checked_keys(keys), trusts

    return tuple(KernelLimits(op, *within(op, read, keys)) for op, keys in tables.table(value).items())


_OF_ANY_BACKEND: dict[str, Reader] = {
    "ops": words,
    "dtypes": tables.dtype_names,
    "checks": check_names,
    "order": tables.whole(1, 2),
    "cases": tables.whole(1),
    "timeout": tables.positive(86_400),
    "require-supported": tables.flag,
    "fail-on": tables.one_of("reach", REACHES),
    "device": lambda value: text(value).lower(),
    "kernels": _kernel_limits,
}


def read_config(path: Path) -> Config:
    data = tables.parsed(tables.read_text(path), path)
    if (own := tables.own_table(data)) is not None:
        data = own
    elif path.name == "pyproject.toml":
        raise UsageError(f"{path}: it has no [tool.opcheck]")
    with tables.located(path):
        return _ConfigFile(path).config(tables.without_format(tables.table(data), "config"))


class _ConfigFile:
    def __init__(self, path: Path) -> None:
        self._file = path
        self._of_any_backend = _OF_ANY_BACKEND | {"imports": lambda value: tuple(map(self._name_or_path, texts(value)))}

    def config(self, data: dict[str, Any]) -> Config:
        own = {
            "backends": listed,
            "suites": lambda value: tuple(map(self._folder, texts(value))),
            "seed": tables.whole(),
            "strict": tables.flag,
            "budgets": lambda value: tuple(map(self._budget, listed(value))),
            "sources": self._sources,
            "lint": lambda value: fields(value, {"paths": texts, "disable": texts}),
            "known-failures": self._path,
            "coverage": self._path,
            "regressions": self._folder,
        }
        found = fields(data, self._of_any_backend | own)
        of_any = [key for key in found if key.replace("_", "-") in self._of_any_backend]
        shared = Target(**{key: found.pop(key) for key in of_any})
        backends = within("backends", lambda value: self._backends(value, shared), found.pop("backends", ["numpy"]))
        lint = found.pop("lint", {})
        usual = {"known_failures": KNOWN_FAILURES, "coverage": COVERAGE, "regressions": REGRESSIONS}
        files: dict[str, Any] = {key: self._path(name) for key, name in usual.items()}
        return Config(
            path=self._file,
            shared=shared,
            backends=backends,
            lint_paths=tuple(map(self._path, lint.get("paths", ()))),
            lint_disable=lint.get("disable", ()),
            **files | found,
        )

    def _path(self, value: Any) -> Path:
        return Path(os.path.relpath(self._file.parent / os.path.expanduser(text(value))))

    def _folder(self, value: Any) -> Path:
        if not (path := self._path(value)).is_dir():
            raise ValueError(f"{path}: no such folder")
        return path

    def _name_or_path(self, value: Any) -> str:
        return str(self._path(value)) if is_file(text(value)) else text(value)

    def _backends(self, values: list[Any], shared: Target) -> tuple[Target, ...]:
        readers = self._of_any_backend | {
            "name": self._name_or_path,
            "python": lambda value: os.path.abspath(self._path(value)) if "/" in text(value) else text(value),
            "reference": self._path,
            "set": lambda value: tuple(tables.table(value).items()),
            "hold": words,
            "fixed-shapes": tables.flag,
        }
        targets: dict[tuple[object, ...], Target] = {}
        for value in values:
            found = fields(value if isinstance(value, dict) else {"name": value}, readers, required=["name"])
            found["kernels"] = shared.kernels + found.get("kernels", ())
            if "reference" in found:
                found.setdefault("ops", None)  # the shared ones name specs
            target = replace(shared, **found)
            identity = (target.name, target.device or "cpu", target.python, target.reference)
            if targets.setdefault(identity, target) is not target:
                raise ValueError(f"{target.name} is given twice")
        if not targets:
            raise ValueError("name at least one, or leave the key out")
        return tuple(targets.values())

    def _budget(self, value: Any) -> BudgetOverride:
        readers: dict[str, Reader] = {
            "multiple": tables.positive(_LARGEST_MULTIPLE),
            "reason": text,
            "backend": lambda names: tuple(map(os.path.normpath, texts(names))),
            "op": words,
            "check": tables.some_of("check", ("forward", "grad", "grad2", "jvp")),
            "dtype": tables.dtype_names,
        }
        return BudgetOverride(**fields(value, readers, required=["multiple", "reason"]))

    def _sources(self, value: Any) -> dict[str, tuple[str, ...]]:
        return {glob: within(glob, words, ops) if ops != [] else () for glob, ops in tables.table(value).items()}
