"""The top-level variables of a reference file, and the file run with other values for them."""

import ast
import copy
import importlib.util
import sys
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from types import CodeType, MappingProxyType, ModuleType
from typing import Any

from opcheck.core.errors import UsageError, unknown
from opcheck.core.source_files import defined_names, importing, load_module

INPUT_NAMES = ("get_inputs", "example_inputs", "inputs")
Variables = Mapping[str, Any]
NO_VARIABLES: Variables = MappingProxyType({})
_CHOSEN = "__opcheck_variables__"
_LONG_LITERAL = 32  # from here a number in get_inputs() can be replaced, so that it too can be scaled down


class SourceWithVariables:
    def __init__(self, path: Path, settings: Variables) -> None:
        self._path, self._settings, self._names = path, settings, defined_names(path)
        self._tree = ast.parse(importlib.util.decode_source(path.read_bytes()))
        assigned = [name for statement in self._tree.body for name in _assigned(statement)]
        for name in sorted(settings.keys() - set(assigned)):
            raise UsageError(f"--set: {path}: {unknown('top-level variable', name, assigned)}")

    @cached_property
    def _globals(self) -> dict[str, Any]:
        with importing(self._path):
            if not self._settings:
                return vars(load_module(self._path))
            module = ModuleType(f"_opcheck_{id(self):x}")
            vars(module).update({"__file__": str(self._path.absolute()), _CHOSEN: self._settings})
            sys.modules[module.__name__] = module
            sys.path.append(str(self._path.absolute().parent))
            exec(self._compiled(self._tree.body), vars(module))
            return vars(module)

    def members(self) -> dict[str, Any]:
        """What the file defines or assigns, and not what it imports."""
        return {name: self._globals[name] for name in self._names if name in self._globals}

    def variables(self, with_literals: bool) -> dict[str, Any]:
        """Those that follow from no other. A long literal in get_inputs() can be one too, named by its digits."""
        last = {name: statement for statement in self._tree.body for name in _assigned(statement)}
        own = [name for name, statement in last.items() if name in self._settings or not _reads_names(statement)]
        literals = (node for statement in self._tree.body if _gives_inputs(statement) for node in ast.walk(statement))
        named = {name: self._globals[name] for name in own if name in self._globals}
        return named | {str(node.value): node.value for node in literals if with_literals and _is_long_literal(node)}  # type: ignore[attr-defined]

    def rerun(self, variables: Variables) -> dict[str, Any]:
        """A copy of the file's globals, with the functions and derived values that these variables give."""
        namespace = self._globals | {_CHOSEN: {**self._settings, **variables}}
        exec(self._set_up, namespace)
        return namespace

    @cached_property
    def _set_up(self) -> CodeType:
        """Without classes, decorated functions and bare calls, which may register something or seed a generator."""
        kept = [
            _WithLiterals().visit(copy.deepcopy(statement)) if _gives_inputs(statement) else statement
            for statement in self._tree.body
            if not isinstance(statement, ast.ClassDef | ast.Expr) and not getattr(statement, "decorator_list", None)
        ]
        return self._compiled(kept)

    def _compiled(self, statements: list[ast.stmt]) -> CodeType:
        body = [one for statement in statements for one in (statement, *_overrides(statement))]
        return compile(ast.fix_missing_locations(ast.Module(body, [])), str(self._path.absolute()), "exec")


def _assigned(statement: ast.stmt) -> list[str]:
    is_assignment = isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign) and statement.value is not None
    names = (node for node in ast.walk(statement) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store))
    return [name.id for name in names] if is_assignment else []


def _reads_names(statement: ast.stmt) -> bool:
    value = getattr(statement, "value", statement)
    return isinstance(statement, ast.AugAssign) or any(isinstance(node, ast.Name) for node in ast.walk(value))


def _gives_inputs(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.FunctionDef) and statement.name in INPUT_NAMES


def _is_long_literal(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and type(node.value) is int and node.value >= _LONG_LITERAL


def _overrides(statement: ast.stmt) -> Iterator[ast.stmt]:
    for name in _assigned(statement):
        yield from ast.parse(f"if {name!r} in {_CHOSEN}: {name} = {_CHOSEN}[{name!r}]").body


class _WithLiterals(ast.NodeTransformer):
    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        if not _is_long_literal(node):
            return node
        return ast.parse(f"{_CHOSEN}.get('{node.value!r}', {node.value!r})", mode="eval").body
