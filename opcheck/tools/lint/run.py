"""Lints whatever a path turns out to be: specs, or a folder of Paddle's op YAML."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from opcheck.core.errors import UsageError
from opcheck.core.results import LintFinding
from opcheck.spec.catalogue import Suite
from opcheck.tools.lint.coverage import Coverage, measure
from opcheck.tools.lint.registry_rules import check_registry
from opcheck.tools.lint.rules import GRADES, RULES, checked_names
from opcheck.tools.lint.spec_rules import SuiteCheck
from opcheck.tools.registry.detection import LoneFile, registry_of
from opcheck.tools.registry.flaws import Flaw
from opcheck.tools.registry.folder import Registry
from opcheck.tools.registry.outlines import read_outlines

LINT_FORMAT = 1
DEFAULT_TIMEOUT = 30.0
_YAML_SUFFIXES = (".yaml", ".yml")


@dataclass
class LintReport:
    findings: list[LintFinding] = field(default_factory=list)
    registries: list[Coverage] = field(default_factory=list)
    specs: int = 0  # the number that loaded

    def exit_code(self, strict: bool) -> int:
        failing = ("fail", "warn") if strict else ("fail",)
        return int(any(finding.grade in failing for finding in self.findings))

    def to_json(self) -> dict[str, Any]:
        return {
            "format": LINT_FORMAT,
            "findings": [asdict(finding) for finding in self.findings],
            "coverage": {"specs": self.specs, "registries": [asdict(coverage) for coverage in self.registries]},
        }


def lint_paths(
    paths: Sequence[Path] = (),
    suites: Sequence[Path] = (),
    disabled: Iterable[str] = (),
    timeout: float = DEFAULT_TIMEOUT,
) -> LintReport:
    """Lints `paths`; without any, `suites` (folders as `--specs` takes them); without those, the bundled catalogue."""
    disabled = checked_names(disabled)
    own_suites = [Suite.of_user(folder) for folder in suites]
    registries: dict[Path, list[Path]] = {}
    selections: dict[Suite, list[Path]] = {}
    for path in paths:
        if not path.exists():
            raise UsageError(f"{path}: no such file or folder")
        if not path.is_dir() and path.suffix.lower() not in _YAML_SUFFIXES:
            raise UsageError(f"{path}: not a .yaml file; lint takes specs, or Paddle's op YAML")
        if folder := registry_of(path):
            registries.setdefault(folder, []).append(path)
        else:
            selections.setdefault(_suite_of(path, own_suites), []).append(path)
    if not paths:
        selections = {suite: [suite.folder] for suite in own_suites or [Suite.bundled()]}

    report, flaws = LintReport(), []
    for folder, chosen in registries.items():
        registry = Registry(folder)
        specs = {spec.op: spec for suite in (Suite.bundled(), *own_suites) for spec in read_outlines(suite)}
        coverage, notes = measure(registry, specs.values())
        report.registries.append(coverage)
        found = [*check_registry(registry), *notes]
        wanted = _within({flaw.path for flaw in found}, chosen)
        flaws += [flaw for flaw in found if flaw.path in wanted]
    for suite, chosen in selections.items():
        flaws += _lint_suite(suite, chosen, report, disabled, timeout)
    findings = (_finding(flaw) for flaw in flaws if flaw.rule not in disabled)
    report.findings = sorted(dict.fromkeys(findings), key=lambda f: (GRADES.index(f.grade), f.rule, f.file, f.line))
    return report


def _finding(flaw: Flaw) -> LintFinding:
    grade = flaw.grade or RULES[flaw.rule].grade
    return LintFinding(flaw.rule, grade, flaw.op, str(flaw.path), flaw.line, flaw.message)


def _within(files: Iterable[Path], chosen: Sequence[Path]) -> set[Path]:
    roots = [path.resolve() for path in chosen]
    return {
        file
        for file in files
        if any((file.parent.resolve() / file.name).is_relative_to(root) or file.resolve() == root for root in roots)
    }


def _suite_of(path: Path, own_suites: Sequence[Suite]) -> Suite:
    """The suite around a path, in which its references and its neighbours are found."""
    folder = path if path.is_dir() else path.parent
    if not (folder / "specs").is_dir() or not path.is_dir():
        for suite in own_suites:
            if path.resolve().is_relative_to(suite.folder.resolve()):
                return suite
        for above in (folder, *folder.parents[:2], *folder.resolve().parents[:2]):
            if above.name == "specs":
                return Suite.of_user(above.parent)
    if not path.is_dir():  # it may lie among YAML of any other kind, so its folder is not searched
        beside = (folder / "reference", folder.resolve().parent / "reference")
        return LoneFile(path, (*beside, *Suite.bundled().reference_folders))
    try:
        suite = Suite.of_user(folder)
    except UsageError:
        raise UsageError(f"{path}: it holds no .yaml file") from None
    for file in suite.files:
        if file.name == "op_compat.yaml":
            raise UsageError(f"{path}: it holds a registry further down; name that folder, {file.parent}")
    return suite


def _lint_suite(
    suite: Suite, chosen: Sequence[Path], report: LintReport, disabled: Collection[str], timeout: float
) -> Iterator[Flaw]:
    if not (wanted := _within(suite.files, chosen)):
        raise UsageError(f"{chosen[0]}: it holds no .yaml file of the suite {suite.folder}")
    check = SuiteCheck(suite)
    yield from (flaw for flaw in check.flaws if flaw.path in wanted)
    loaded = [one for one in check.loaded if one.node.path in wanted]
    report.specs += len(loaded)
    runnable = [one for one in loaded if one.spec.definition.reference]
    if not runnable or all(rule in disabled for rule in RULES if rule.startswith(("reference-", "spec-rule"))):
        return
    from opcheck.tools.lint.isolation import check_references  # the oracle is slow to import, and a registry needs none

    for one, complaints in zip(runnable, check_references([one.spec for one in runnable], timeout), strict=True):
        for rule, key, message, grade in complaints:
            flaw = one.flaw(key, rule, message, grade)
            yield Flaw.of_error(message, rule, flaw.op, flaw.path, flaw.line) if rule == "spec-rule" else flaw
