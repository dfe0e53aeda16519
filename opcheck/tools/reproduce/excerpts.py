"""The source of some functions, with all of opcheck's that they use and no more."""

import ast
import importlib.util
from pathlib import Path

from opcheck.core.errors import UsageError


class Excerpts:
    def __init__(self) -> None:
        self.imports: dict[str, None] = {}
        self.definitions: list[str] = []
        self._homes: dict[str, str] = {}

    def add(self, file: str, name: str) -> None:
        text = Path(file).read_text("utf-8")
        for node in ast.parse(text).body:
            if isinstance(node, ast.Import | ast.ImportFrom):
                self._add_import(node, name)
            elif name in _defined(node):
                self._add_definition(file, text, node, name)

    def _add_import(self, node: ast.Import | ast.ImportFrom, name: str) -> None:
        for alias in node.names:
            if name != (alias.asname or alias.name.partition(".")[0]):
                continue
            module = getattr(node, "module", None) or alias.name
            if module.partition(".")[0] != "opcheck":
                start = f"from {module} import" if isinstance(node, ast.ImportFrom) else "import"
                self.imports[f"{start} {ast.unparse(alias)}"] = None
                continue
            found = importlib.util.find_spec(module)
            self.add(str(found and found.origin), name)
            if name not in self._homes:
                raise UsageError(f"the kernel uses opcheck's {name}, which cannot be copied into a script")

    def _add_definition(self, file: str, text: str, node: ast.stmt, name: str) -> None:
        if name in self._homes:
            if self._homes[name] != file and ast.get_source_segment(text, node) not in self.definitions:
                raise UsageError(f"the kernels use two different things named {name}")
            return
        self._homes[name] = file
        for used in _globals_used(node):
            self.add(file, used)
        first = min([node.lineno, *(each.lineno for each in getattr(node, "decorator_list", []))])
        lines = text.splitlines()[first - 1 : node.end_lineno]
        self.definitions.append("\n".join(line.partition("  # type:")[0] for line in lines))


def _defined(node: ast.stmt) -> list[str]:
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return [node.name]
    targets = node.targets if isinstance(node, ast.Assign) else [node.target] if isinstance(node, ast.AnnAssign) else []
    return [each.id for target in targets for each in ast.walk(target) if isinstance(each, ast.Name)]


def _globals_used(node: ast.stmt) -> list[str]:
    names = [each for each in ast.walk(node) if isinstance(each, ast.Name)]
    own = {each.id for each in names if isinstance(each.ctx, ast.Store)}
    own |= {each.arg for each in ast.walk(node) if isinstance(each, ast.arg)}
    return list(dict.fromkeys(each.id for each in names if each.id not in own))
