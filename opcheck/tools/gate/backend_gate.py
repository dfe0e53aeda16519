"""One backend's part of the gate: its units, and what its results say of the project's records."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from opcheck.cases.case import GRADIENT_CHECKS, Case, case_dtype
from opcheck.cases.files import load_case, op_of
from opcheck.core import dtypes
from opcheck.core.results import LintFinding, Result
from opcheck.engine.config.model import Config, is_file
from opcheck.engine.host import Loaded
from opcheck.engine.job import Job
from opcheck.engine.ops import Selection
from opcheck.engine.plan import Plan, plan_checks
from opcheck.engine.unit import Unit
from opcheck.report.text import counted
from opcheck.tools.gate.coverage import Coverage, is_covered
from opcheck.tools.gate.known import Entry, Key, read_entries

USUAL_CHECKS = ("lint", "forward", "reject", "grad", "shape")
_UPDATE = "`opcheck gate --update-known`"


class Records:
    """The project's files, as they are now."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self.entries = read_entries(config.known_failures)
        self.coverage = Coverage(config.coverage)
        # Without a config, a folder of that name may be anything.
        found = config.regressions.rglob("*") if config.path else ()
        self.regressions = sorted(p for p in found if p.suffix.lower() == ".json" and not p.name.startswith("."))


def key_of(unit: Unit | Result) -> Key:
    if isinstance(unit, Result):
        return unit.op, unit.check, unit.dtype
    return unit.spec.op, unit.check, unit.reported_dtype


def gates_for(jobs: Sequence[Job]) -> "list[BackendGate]":
    records = Records(jobs[0].config or Config())
    return [BackendGate(job, records) for job in jobs]


class BackendGate:
    def __init__(self, job: Job, records: Records) -> None:
        self.job, self.records, backend = job, records, job.backend
        self.name = records.config.name_of(backend.name)
        others = {"in": backend.python, "against": job.ops.reference_file}
        self.label = self.name + f" on {backend.device}" * (backend.device != "cpu")
        self.label += "".join(f" {word} {records.config.name_of(str(path))}" for word, path in others.items() if path)
        self.checks = set(job.checks) - job.ops.cannot
        self._is_typed = job.patterns is not None  # the command line's ops win over the config's
        self._patterns = job.configured_ops if job.patterns is None else job.patterns
        self._is_narrowed = False
        self._entries: dict[int, Entry] = {}  # by line, those that hold here
        self._obsolete: dict[Entry, str] = {}  # those that cannot be replayed, with the cause
        self._planned: set[Key] = set()

    @property
    def has_other_releases(self) -> bool:
        """Whether the project checks this backend in several interpreters."""
        targets = self.records.config.backends
        return bool(self.job.backend.python) or any(one.python for one in targets if one.name == self.job.backend.name)

    @cached_property
    def selection(self) -> Selection:
        return self.job.selection

    def narrow_to(self, ops: Collection[str]) -> None:
        specs = {op: spec for op, spec in self.selection.specs.items() if op in ops}
        self.selection, self._is_narrowed = Selection(specs, self.selection.named & set(ops)), True

    def is_asked(self, key: Key) -> bool:
        """Whether this run is meant to have such a result."""
        op, check, dtype = key
        if check not in self.checks or dtype not in (None, *self.job.dtypes):
            return False
        if spec := self.selection.specs.get(op):
            return check != "shape" or not set(spec.dtypes).isdisjoint(self.job.dtypes)
        if self._is_narrowed or not self.job.ops.has_lost(op):
            return False
        return not self._patterns or any(fnmatchcase(op, pattern) for pattern in self._patterns)  # its spec is gone

    def plan(self, loaded: Loaded) -> Plan:
        plan = Plan()
        groups = {
            ("forward",): not self.checks.isdisjoint(("forward", "reject")),
            tuple(check for check in GRADIENT_CHECKS if check in self.checks): True,
            ("shape",): "shape" in self.checks,
        }
        for checks in (checks for checks, is_wanted in groups.items() if checks and is_wanted):
            # An op that is named needs a result in some check, not in each.
            part = plan_checks(self.job, Selection(self.selection.specs), checks, loaded)
            plan.units += [unit for unit in part.units if unit.check in self.checks]
            plan.notes += [note for note in part.notes if not note.startswith("forward only")]
        plan.required = self.selection.named | self._pinned_and_missing(loaded)
        if loaded.defined_names is not None:
            plan.notes += self.job.ops.misnamed_kernels(loaded)
            plan.notes += self._unpinned(loaded)
        self._planned = set(map(key_of, plan.units))
        self._add_regressions(plan, loaded)
        self._add_known(plan, loaded)
        asked = {"ops": self.selection.specs, "checks": self.checks - {"lint"}, "dtypes": self.job.wanted_dtypes}
        plan.asked = {key: sorted({*asked[key], *planned}) for key, planned in plan.selected().items()}
        return plan

    def _pinned_and_missing(self, loaded: Loaded) -> set[str]:
        """The ops that the config lists for this kernel file alone, and that it lacks."""
        config, target = self.records.config, self.job.target
        is_own_list = target is not None and (len(config.backends) == 1 or target.ops != config.shared.ops)
        if self._is_typed or not is_own_list or not any(target is one for one in config.backends):
            return set()
        return {op for op, spec in self.selection.specs.items() if op in self._patterns and not loaded.defines(spec)}

    def _unpinned(self, loaded: Loaded) -> list[str]:
        if self._is_typed or self._is_narrowed:
            return []
        left = [op for op, s in self.job.ops.specs.items() if op not in self.selection.specs and loaded.defines(s)]
        return [f"{self.name} also has {', '.join(left)}, which the config's `ops` leave out"] * bool(left)

    def _add_regressions(self, plan: Plan, loaded: Loaded) -> None:
        groups: defaultdict[Key, list[tuple[str, Case]]] = defaultdict(list)
        has_references = any(target.reference for target in self.records.config.backends)
        for path in self.records.regressions:
            op = op_of(path)
            if op and not self.job.ops.takes_case_of(op, has_references):
                continue  # it is another backend's
            spec, case = load_case(path, self.job.ops.get)
            if loaded.defines(spec):
                dtype = case_dtype(spec, case)
                unit = self.job.unit(spec, case.reported_check, dtype, draws_cases=False)
                plan.units += [unit] * (key_of(unit) not in self._planned and key_of(unit) not in groups)
                groups[key_of(unit)].append((os.path.normpath(path), case))
        plan.units = [replace(unit, regressions=tuple(groups.get(key_of(unit), ()))) for unit in plan.units]

    def _add_known(self, plan: Plan, loaded: Loaded) -> None:
        own = [entry for entry in self.records.entries if entry.backend == self.name]
        self._entries = {entry.line: entry for entry in own if entry.holds_for(self.name, loaded.info)}
        if others := sum(entry.line not in self._entries and self.is_asked(entry.key) for entry in own):
            plan.notes.append(f"{self.name}: {counted(others, 'known failure')} of another version, device or CPU")
        present, known, self._obsolete = set(map(key_of, plan.units)), defaultdict(list), {}
        for entry in self._entries.values():
            try:
                if key := self._place_of(entry.key, present):
                    known[key].append(entry.recorded(self.records.config.known_failures, self.job.ops.get))
                elif self.is_asked(entry.key):
                    self._obsolete[entry] = "there is no such kernel any more"
            except ValueError as error:
                self._obsolete[entry] = f"its case is no longer valid ({error})"
        plan.units = [replace(unit, known=tuple(known.get(key_of(unit), ()))) for unit in plan.units]

    @staticmethod
    def _place_of(key: Key, present: Collection[Key]) -> Key | None:
        """`reject` runs in one dtype, which depends on those that are selected."""
        if key in present:
            return key
        return min((other for other in present if other[:2] == key[:2]), default=None) if key[1] == "reject" else None

    def stale(self, results: Sequence[Result], with_absent: bool = True) -> dict[Entry, str]:
        passing = {self._entries[line]: "it no longer fails in the recorded way" for r in results for line in r.stale}
        return (self._obsolete if with_absent else {}) | passing

    def lost(self, results: Sequence[Result], with_absent: bool = True) -> dict[Key, str]:
        """What the record has and this run lacks, with the cause."""
        recorded = {key for key in self.records.coverage.by_backend.get(self.label, ()) if self.is_asked(key)}
        absent = [key for key in recorded - self._planned if with_absent and not self._place_of(key, self._planned)]
        cause = "its kernel or spec is gone, or its limits leave this out" if is_file(self.name) else "it is gone"
        declined = [result for result in results if key_of(result) in recorded and not is_covered(result)]
        return dict.fromkeys(absent, cause) | {key_of(r): "; ".join([r.status, *r.notes[-1:]]) for r in declined}

    def covered(self, results: Sequence[Result]) -> set[Key]:
        """The record as it would be after these results."""
        gained = {key_of(r) for r in results if is_covered(r) and r.status != "error"} & self._planned
        return (self.records.coverage.by_backend.get(self.label, set()) - self.lost(results).keys()) | gained

    def complaints(self, results: Sequence[Result], with_absent: bool = True) -> Iterator[LintFinding]:
        for entry, cause in self.stale(results, with_absent).items():
            what = " ".join(filter(None, entry.key))
            message = f"{what} on {self.label} is recorded as failing ({entry.reason}), but {cause}. "
            message += f"Remove the entry, or run {_UPDATE}."
            yield LintFinding(
                "stale-entry", "fail", entry.op, str(self.records.config.known_failures), entry.line, message
            )
        yield from self._losses(self.lost(results, with_absent), self.records.coverage.path)

    def _losses(self, lost: Mapping[Key, str], path: Path) -> Iterator[LintFinding]:
        grouped: defaultdict[tuple[str, str, str], set[str]] = defaultdict(set)
        for (op, check, dtype), cause in lost.items():
            grouped[op, check, cause] |= {dtype} if dtype else set()
        for (op, check, cause), names in sorted(grouped.items()):
            what = f"{op} {check} {', '.join(dtypes.in_order(names))}".strip()
            message = f"{what} was checked on {self.label} and no longer is: {cause}. If that is meant, run {_UPDATE}."
            line = self.records.coverage.line_of(self.label, op, check)
            yield LintFinding("lost-coverage", "fail", op, str(path), line, message)
