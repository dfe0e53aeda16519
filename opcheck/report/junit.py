"""JUnit XML: a suite for each backend and check, and a test case for each result."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from opcheck.core.results import LintFinding, Report, Result
from opcheck.report import summary
from opcheck.report.causes import Occurrence, occurrences
from opcheck.report.text import printable


def render(report: Report) -> str:
    suites: defaultdict[str, list[Element]] = defaultdict(list)
    names = _stable_names(report)
    for result, found in zip(report.results, occurrences(report), strict=True):
        backend = names[result.backend.identity]
        suites[f"{backend} {result.check}"].append(_result_case(result, backend, found, report.strict))
    for finding in report.lint:
        suites["files"].append(_file_case(finding, report.strict))
    if reason := summary.why_no_verdict(report):
        # Or a consumer would show a run that proved nothing as green.
        suites["opcheck"].append(case := _element("testcase", classname="opcheck", name="run", time="0"))
        case.append(_element("error", summary.notes(report), message=reason, type="incomplete"))
    root = _totalled(Element("testsuites", name="opcheck"), [case for cases in suites.values() for case in cases])
    facts = {"seed": str(report.seed), "backends": ", ".join(summary.backend_labels(report).values())}
    for name, cases in suites.items():
        root.append(suite := _totalled(_element("testsuite", name=name), cases))
        SubElement(suite, "properties").extend(_element("property", name=k, value=v) for k, v in facts.items())
        suite.extend(cases)
    if len(root) and report.notes:
        root[0].append(_element("system-out", report.notes))
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _stable_names(report: Report) -> dict[tuple[str, str, str], str]:
    """Without the version where that is unambiguous, since a CI server follows a test by its name."""
    labels = summary.backend_labels(report)
    short = {identity: Path(identity[0]).stem for identity in labels}
    uses = Counter(short.values())
    return {identity: name if uses[name] == 1 else labels[identity] for identity, name in short.items()}


def _element(tag: str, lines: Iterable[str] = (), /, **attributes: str) -> Element:
    """All text passes through here, because XML cannot hold most control characters, even escaped."""
    element = Element(tag, {name: printable(value) for name, value in attributes.items()})
    element.text = "\n".join(map(printable, lines)) or None
    return element


def _totalled(element: Element, cases: list[Element]) -> Element:
    element.set("tests", str(len(cases)))
    for total, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        element.set(total, str(sum(case.find(tag) is not None for case in cases)))
    element.set("time", f"{sum(float(case.attrib['time']) for case in cases):.3f}")
    return element


def _result_case(result: Result, backend: str, found: list[Occurrence], strict: bool) -> Element:
    name = f"{result.label} {result.check}" + f" {result.dtype}" * bool(result.dtype)
    case = _element("testcase", classname=f"{backend}.{result.op}", name=name, time=f"{result.seconds:.3f}")
    found = sorted(found, key=lambda each: each.rank)
    details = [line for each in found for line in (*_headed(each), "")]
    cause = found[0].finding.message if found else ": ".join([result.status, *result.notes[:1]])
    if result.status == "error":
        lines = (result.error or "").splitlines()
        case.append(_element("error", lines, message=summary.NOT_THE_KERNELS_FAULT, type="error"))
    elif result.fails(strict):
        case.append(_element("failure", details, message=cause, type=found[0].finding.kind if found else result.status))
        details = []
    elif result.status == "known":
        reasons = dict.fromkeys(each.finding.known for each in found if each.finding.known)
        case.append(_element("skipped", message=": ".join(["known failure", *reasons])))
    elif result.status in ("unsupported", "inconclusive"):
        case.append(_element("skipped", message=cause))
    case.append(_element("system-out", [*details, *summary.result_facts(result)]))
    return case


def _headed(found: Occurrence) -> list[str]:
    finding = found.finding
    heading = f"{found.grade.upper()} {finding.kind}" + f" [{finding.reach}]" * bool(finding.reach)
    return [heading, *found.lines(*(finding.traceback or "").splitlines())]


def _file_case(finding: LintFinding, strict: bool) -> Element:
    place = summary.place(finding)
    case = _element("testcase", classname="files", name=f"{finding.rule} {place}", file=finding.file, time="0")
    lines = [f"{place}: {finding.grade}: {finding.message}"]
    if finding.fails(strict):
        case.append(_element("failure", lines, message=finding.message, type=finding.rule))
    else:
        case.append(_element("system-out", lines))
    return case
