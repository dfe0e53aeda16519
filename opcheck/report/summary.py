"""What every format says of a report as a whole: the verdict, the counts and the notes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from opcheck.core.results import NO_KERNEL, STATUSES, BackendInfo, LintFinding, Report, Result
from opcheck.report.text import counted

VERDICTS = {0: "PASS", 1: "FAIL", 3: "ERROR", 5: "NOT CHECKED", 130: "INTERRUPTED"}
NOT_THE_KERNELS_FAULT = "This is a fault in opcheck or in a reference, not in the kernel."
_MOST_NAMES = 6


def backend_label(backend: BackendInfo, whole_path: bool = False) -> str:
    name = backend.name if whole_path else Path(backend.name).name
    return f"{name} {backend.version}".strip() + (f" on {backend.device}" if backend.device != "cpu" else "")


def backend_labels(report: Report) -> dict[tuple[str, str, str], str]:
    """By identity. A kernel file's folder is left out unless it tells two apart."""
    backends = report.backends
    uses = Counter(map(backend_label, backends))
    return {backend.identity: backend_label(backend, uses[backend_label(backend)] > 1) for backend in backends}


def heading(result: Result, backend: str) -> str:
    return "  ".join(filter(None, (result.label, result.check, result.dtype, backend)))


def place(finding: LintFinding) -> str:
    return finding.file + f":{finding.line}" * bool(finding.line)


def severity(status: str) -> int:
    """Lower is worse. An unknown status ranks as a failure."""
    return STATUSES.index(status if status in STATUSES else "fail")


def status_counts(results: Sequence[Result]) -> dict[str, int]:
    counts = Counter(result.status for result in results)
    return {status: counts[status] for status in sorted(counts, key=severity)}


def case_noun(report: Report) -> str:
    return "value" if report.results and all(result.profile for result in report.results) else "case"


def summary_line(report: Report) -> str:
    counts = ", ".join(f"{count} {status}" for status, count in status_counts(report.results).items())
    parts = [counts or "no results", counted(sum(result.cases for result in report.results), case_noun(report))]
    if in_files := sum(finding.grade != "note" for finding in report.lint):
        parts.append(f"{counted(in_files, 'finding')} in files")
    facts = [*backend_labels(report).values(), f"seed {report.seed}", f"{report.seconds:.1f} s"]
    return "; ".join([*parts, ", ".join(facts)])


def first_errors(report: Report) -> list[Result]:
    """One for each op: its other dtypes would repeat it."""
    first_of_op: dict[str, Result] = {}
    for result in report.results:
        if result.error:
            first_of_op.setdefault(result.label, result)
    return list(first_of_op.values())


def unexplained(report: Report) -> list[tuple[Result, str]]:
    """The results that have not passed and that no finding speaks for, each with its heading."""
    labels = backend_labels(report)
    others = [r for r in report.results if r.fails(strict=True) and not r.error and not r.findings]
    return [(r, f"{heading(r, labels[r.backend.identity])}: {r.status}") for r in first_errors(report) + others]


def why_no_verdict(report: Report) -> str | None:
    if report.interrupted:
        return "the run was interrupted"
    if report.unchecked:
        return f"no case was run for {', '.join(report.unchecked)}"
    if report.idle:
        return f"nothing was checked on {', '.join(report.idle)}"
    return "nothing was checked" if report.exit_code() == 5 else None


def result_facts(result: Result) -> list[str]:
    counts = [counted(result.cases, "value" if result.profile else "case")]
    counts += [f"{result.declined} declined"] * bool(result.declined)
    counts += [f"{result.budget_used:.0%} of the error budget used"] if result.budget_used is not None else []
    return [f"{result.status}: {', '.join(counts)}", *measured(result), *_declared(result), *result.notes]


def measured(result: Result) -> list[str]:
    if result.profile is None or not result.profile.returned:
        return []
    from opcheck.report.profiles import facts

    return list(facts(result, result.profile))


def _declared(result: Result) -> list[str]:
    conventions = [f"convention applied: {name}" for name in result.conventions]
    return conventions + [f"checked within {limits_text(result.limits)}"] * bool(result.limits)


def limits_text(limits: dict[str, Any]) -> str:
    def text(value: Any) -> str:
        if isinstance(value, dict):
            return f"{{{', '.join(f'{key}: {text(member)}' for key, member in value.items())}}}"
        if isinstance(value, list | tuple):
            return f"[{', '.join(map(text, value))}]"
        return str(value).lower() if isinstance(value, bool) else str(value)

    return ", ".join(f"{name} = {text(value)}" for name, value in limits.items())


def without_ops(results: Sequence[Result], ops: Iterable[str]) -> list[Result]:
    unwanted = set(ops)
    return [result for result in results if result.op not in unwanted]


def notes(report: Report) -> list[str]:
    labels, found = backend_labels(report), []
    for identity, label in labels.items():
        results = [result for result in report.results if result.backend.identity == identity]
        found += [f"{label}: " * (len(labels) > 1) + note for note in _result_notes(results)]
    found += report.notes
    found += [f"no case was run for {', '.join(report.unchecked)}"] if report.unchecked else []
    return found + [f"{b.name} is commit {b.commit[:12]} in {b.location}" for b in report.backends if b.commit]


def lacking_ops(results: Sequence[Result]) -> list[str]:
    """The ops that one backend lacks, if they are so many that one note should stand for their rows."""
    present = {result.op for result in results if result.status != "unsupported"}
    lacking = dict.fromkeys(result.op for result in results if result.notes == [NO_KERNEL] and result.op not in present)
    return sorted(lacking) if len(lacking) > _MOST_NAMES else []


def _result_notes(results: Sequence[Result]) -> Iterator[str]:
    """Each note once, with the ops that it is about."""
    if lacking := lacking_ops(results):
        yield f"no kernel for {len(lacking)} ops: {', '.join(lacking)}"
        results = without_ops(results, lacking)
    ops_by_note: defaultdict[str, dict[str, None]] = defaultdict(dict)
    declined: Counter[str] = Counter()
    supported = {result.op for result in results if result.status != "unsupported"}
    for result in results:
        notes = _declared(result)
        if result.status == "unsupported":
            notes += [f"unsupported: {note}" for note in result.notes[:1] if result.op not in supported]
        else:
            notes += result.notes
            declined[result.op] += result.declined
        for note in notes:
            ops_by_note[note][result.label] = None
    for note, ops in ops_by_note.items():
        names = [*ops][:_MOST_NAMES] + [f"{len(ops) - _MOST_NAMES} more"] * (len(ops) > _MOST_NAMES)
        yield f"{', '.join(names)}: {note}"
    if +declined:
        yield f"cases declined, and not counted as passed: {', '.join(f'{op} {n}' for op, n in (+declined).items())}"
    shares = {result.op: 0.0 for result in results}
    for result in results:
        shares[result.op] = max(shares[result.op], result.unresolved or 0.0)
    if unresolved := [f"{op} {share:.0%}" for op, share in shares.items() if share >= 0.005]:
        yield f"gradient elements left unresolved, at most: {', '.join(unresolved)}"
