"""The corpus's files, each paired with the KernelBench problem that it names."""

import ast
import runpy
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import cached_property
from pathlib import Path
from typing import Any

CORPUS = Path(__file__).parent


@dataclass(frozen=True)
class Candidate:
    name: str
    model: type

    @property
    def is_right(self) -> bool:
        return self.name.startswith("Right")


@dataclass(frozen=True)
class Problem:
    path: Path

    @property
    def name(self) -> str:
        return f"{self.path.parent.name}/{self.path.stem}"

    @cached_property
    def variables(self) -> dict[str, Any]:
        return runpy.run_path(str(self.path))

    @property
    def candidates(self) -> list[Candidate]:
        return [Candidate(name, model) for name, model in self.variables.items() if name.startswith(("Right", "Wrong"))]

    def reference(self, kernelbench: Path) -> Path:
        pattern = f"{self.path.parent.name}/{self.path.stem.partition('_')[0]}_*.py"
        if found := sorted(kernelbench.glob(pattern)):
            return found[0]
        raise FileNotFoundError(f"{kernelbench} has no {pattern}; name the folder that holds level1, level2 and level3")

    def scaled_reference(self, kernelbench: Path) -> dict[str, Any]:
        """The reference's variables, with `SIZES` applied after each statement so that derived sizes follow."""
        path, variables = self.reference(kernelbench), {"__name__": "reference"}
        for statement in ast.parse(path.read_text()).body:
            exec(compile(ast.Module([statement], []), path, "exec"), variables)
            variables.update(self.variables["SIZES"])
        return variables

    def write(self, candidate: Candidate, folder: Path) -> Path:
        """Writes a file with the candidate as `ModelNew`, its base classes, and nothing else."""
        source = self.path.read_text()
        needed = {base.__name__ for base in candidate.model.__mro__}
        parts = [
            ast.get_source_segment(source, node) or ""
            for node in ast.parse(source).body
            if isinstance(node, ast.Import | ast.ImportFrom) or (isinstance(node, ast.ClassDef) and node.name in needed)
        ]
        path = folder / self.name / f"{candidate.name}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n\n".join(parts).replace(f"class {candidate.name}(", "class ModelNew(") + "\n")
        return path


def problems(pattern: str = "") -> list[Problem]:
    """Those whose name, such as `level1/23_softmax`, contains the glob."""
    paths = sorted(CORPUS.glob("level*/*.py"), key=lambda path: (path.parent, int(path.stem.partition("_")[0])))
    return [problem for problem in map(Problem, paths) if fnmatch(problem.name, f"*{pattern}*")]
