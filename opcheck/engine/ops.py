"""The ops that a job can check. Each comes with a spec, a source of cases and an oracle."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from opcheck.backends.choice import BackendChoice
from opcheck.cases.limits import Shapes
from opcheck.cases.source import Source, StrataSource
from opcheck.cases.tensor_json import MOST_ELEMENTS
from opcheck.core import dtypes
from opcheck.core.errors import UsageError, unknown
from opcheck.engine.host import Loaded
from opcheck.oracle.base import DeclaredOracle, MakeOracle, Oracle
from opcheck.spec.example import Example, Reading
from opcheck.spec.model import Spec
from opcheck.spec.onnx_graph import UNLISTED
from opcheck.spec.relocation import python_files

if TYPE_CHECKING:
    from opcheck.engine.config.model import Config
    from opcheck.spec.catalogue import Catalogue


@dataclass
class Selection:
    """Ops, before the backend has said which of them it has."""

    specs: dict[str, Spec] = field(default_factory=dict)
    named: set[str] = field(default_factory=set)  # asked for by name or alias, so one case at least must run


class Ops(ABC):
    reference_file: Path | None = None
    cannot: frozenset[str] = frozenset()  # the checks and tools that these ops lack the rules for

    @property
    @abstractmethod
    def specs(self) -> dict[str, Spec]:
        """All of them, by name."""

    @property
    @abstractmethod
    def source(self) -> Source: ...

    @property
    @abstractmethod
    def oracle(self) -> MakeOracle: ...

    @abstractmethod
    def get(self, name: str) -> Spec:
        """The op of a saved case. Raises UsageError if there is none."""

    @abstractmethod
    def matching(self, pattern: str) -> list[Spec]:
        """Those that a name or a glob stands for."""

    @abstractmethod
    def select(self, patterns: Sequence[str], required: bool) -> Selection:
        """Without patterns, all. With `required`, an op that is named must run."""

    @abstractmethod
    def shapes(self, spec: Spec) -> Shapes:
        """The only shapes to use; empty for any."""

    @abstractmethod
    def files(self, spec: Spec) -> Iterator[tuple[str, Path]]:
        """The files that define an op, each with its role."""

    def dtypes(self, wanted: tuple[str, ...]) -> tuple[str, ...]:
        return wanted

    def backend(self, choice: BackendChoice) -> BackendChoice:
        """The choice, with what it needs to find these ops' kernels."""
        return choice

    def has_lost(self, name: str) -> bool:
        """Whether an op that the project's records name should be among these, and is not."""
        return False

    def takes_case_of(self, name: str, beside_references: bool) -> bool:
        """Whether a regression case of this op is for these ops, in a project that may also have reference files."""
        return name in self.specs

    def misnamed_kernels(self, backend: Loaded) -> list[str]:
        """Notes on a file's functions that look like kernels and belong to no op."""
        return []


def _oracle_for(spec: Spec) -> Oracle:
    if not spec.definition.is_in_the_case:
        return DeclaredOracle(spec)
    from opcheck.oracle.measured.onnx_graph import GraphOracle

    return GraphOracle(spec)


@dataclass(frozen=True)
class CatalogueOps(Ops):
    """The bundled specs and the user's."""

    folders: tuple[Path, ...] = ()
    asked_shapes: Shapes = ()
    config: "Config | None" = None
    workload: Path | None = None
    wanted_dtypes: tuple[str, ...] = dtypes.KNOWN
    oracle = staticmethod(_oracle_for)

    @cached_property
    def catalogue(self) -> "Catalogue":
        from opcheck.spec.catalogue import Catalogue  # imported while the backend loads

        catalogue = Catalogue(self.folders)
        if self.config:
            self.config.check_ops(catalogue)
        return catalogue

    @cached_property
    def source(self) -> Source:
        if self.workload is None:
            return StrataSource()
        from opcheck.cases.workload import WorkloadSource, read_workload

        return WorkloadSource(tuple(read_workload(self.workload, self.get)), self.wanted_dtypes)

    @property
    def specs(self) -> dict[str, Spec]:
        return self.catalogue.specs

    def get(self, name: str) -> Spec:
        return UNLISTED.get(name) or self.catalogue.get(name)

    def matching(self, pattern: str) -> list[Spec]:
        return self.catalogue.select(pattern)

    def select(self, patterns: Sequence[str], required: bool) -> Selection:
        selection = Selection({} if patterns else dict(self.specs))
        for pattern in patterns:
            for spec in self.matching(pattern):
                selection.specs[spec.op] = spec
                if required and pattern in spec.names:
                    selection.named.add(spec.op)
        return selection

    def shapes(self, spec: Spec) -> Shapes:
        for name, shape in [entry for shapes in self.asked_shapes for entry in shapes.items()]:
            if name not in spec.inputs_by_name or spec.input(name).is_list:
                tensors = [tensor.name for tensor in spec.inputs if not tensor.is_list]
                raise UsageError(f"--shape: {spec.op}: {unknown('tensor', name, tensors)}")
            if math.prod(shape) > MOST_ELEMENTS:
                raise UsageError(f"--shape: {name} would have over {MOST_ELEMENTS} elements")
        return self.asked_shapes

    def files(self, spec: Spec) -> Iterator[tuple[str, Path]]:
        yield "spec", Path(spec.origin.rpartition(":")[0])
        yield from (("template", Path(origin.rpartition(":")[0])) for origin in spec.templates.values())
        yield from (("reference", Path(path)) for path in python_files(spec))

    def has_lost(self, name: str) -> bool:
        return not self.catalogue.find(name)

    def takes_case_of(self, name: str, beside_references: bool) -> bool:
        return not (beside_references and self.has_lost(name))

    def misnamed_kernels(self, backend: Loaded) -> list[str]:
        return [] if backend.defined_names is None else backend.misnamed_functions(self.specs.values())


class ExampleOps(Ops):
    """The one op of a reference file, with a spec made up from running its example."""

    reference_file: Path
    cannot = frozenset(("reject", "shape", "sweep"))

    def __init__(self, reading: Reading, names: Sequence[str] = (), spawns: bool = False) -> None:
        self.reference_file, self._reading, self._names, self._spawns = reading.path, reading, names, spawns

    @cached_property
    def _described(self) -> "tuple[Spec, Example]":
        from opcheck.oracle.measured.describe import describe

        if len(self._names) > 1:
            raise UsageError("with --reference, name at most one of its functions")
        return describe(replace(self._reading, name=next(iter(self._names), self._reading.name)), self._spawns)

    @property
    def example(self) -> Example:
        return self._described[1]

    @property
    def specs(self) -> dict[str, Spec]:
        return {self._described[0].op: self._described[0]}

    @property
    def source(self) -> Source:
        from opcheck.cases.family.source import ExampleSource

        return ExampleSource(self._described[1])

    @property
    def oracle(self) -> MakeOracle:
        from opcheck.oracle.measured.oracle import MeasuredOracle

        return partial(MeasuredOracle, example=self._described[1])

    def get(self, name: str) -> Spec:
        return self._described[0]

    def matching(self, pattern: str) -> list[Spec]:
        return [spec for op, spec in self.specs.items() if fnmatchcase(op, pattern)]

    def select(self, patterns: Sequence[str], required: bool) -> Selection:
        return Selection(self.specs, set(self.specs))

    def shapes(self, spec: Spec) -> Shapes:
        return ()  # the family knows its own

    def files(self, spec: Spec) -> Iterator[tuple[str, Path]]:
        yield "reference", self.reference_file

    def dtypes(self, wanted: tuple[str, ...]) -> tuple[str, ...]:
        """The example's, unless others are asked for."""
        return (self._described[1].dtype,) if set(wanted) >= set(dtypes.ALL) else wanted

    def backend(self, choice: BackendChoice) -> BackendChoice:
        if not choice.is_file:
            raise UsageError("--reference needs a file to check against it: give --backend FILE.py")
        return replace(choice, answers_to=self._described)
