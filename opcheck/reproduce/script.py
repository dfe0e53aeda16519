"""Puts a recording and a judgement together as one file of source."""

import math
import re
import textwrap
from collections.abc import Iterator

import numpy as np

from opcheck.arrays import Array, dtype_name
from opcheck.backends.outcome import Ending
from opcheck.report.text import printable
from opcheck.reproduce import standalone
from opcheck.reproduce.excerpts import Excerpts
from opcheck.reproduce.judgement import ATTEMPTS, Expectation, Judgement
from opcheck.reproduce.literals import array_source
from opcheck.reproduce.program import Statement
from opcheck.reproduce.recording import Recording

_HELPERS = ("unpack", "to_bfloat16", "from_bfloat16", "load_kernels", "check")
_MODULES = ("contextlib", "faulthandler", "operator", "sys", "ml_dtypes")


def script_text(title: str, recording: Recording, judgement: Judgement, timeout: float) -> str:
    program, origins = recording.program, recording.origins
    if origins.kernel_file:
        program.statements.insert(0, Statement(f"kernels = load_kernels({origins.kernel_file!r})"))
    body = [*recording.inputs, *_call_and_checks(recording, judgement, timeout)]
    if judgement.is_intermittent or judgement.case.after:
        body = [Statement(f"for _ in range({ATTEMPTS}):  # not every call need show it", body=body)]
    program.statements += [Statement(""), *body, Statement('print("OK")')]
    main = program.source()

    excerpts = Excerpts()
    for name, home in origins.functions.items():
        if _uses(main, name, "("):
            excerpts.add(*home)
    for name in _HELPERS:
        if _uses(main, name, "("):
            excerpts.add(standalone.__file__, name)
    imports = [f"import {name}" for name in _MODULES if _uses(main, name, ".")] + ["import numpy as np"]
    is_needed = {
        name: _uses(main, name.partition(".")[0], ".") or name.startswith("numpy.") for name in origins.imports
    }
    frameworks = [f"import {name}" for name, needed in is_needed.items() if needed]
    imports = [*sorted({*imports, *excerpts.imports}, key=lambda line: (line[0] == "f", line)), *frameworks]
    parts = ["\n".join([*_header(title, judgement), "", *imports]), *excerpts.definitions, main.strip()]
    return re.sub(r"\n{4,}", "\n\n\n", "\n\n\n".join(parts)) + "\n"


def _uses(source: str, name: str, then: str) -> bool:
    return bool(re.search(rf"(?<![\w.]){re.escape(name + then)}", source))


def _header(title: str, judgement: Judgement) -> Iterator[str]:
    """Comments, since no text can end one early once its line breaks are escaped."""
    lines = [f"opcheck: {title}", *(fault.message for fault in judgement.faults[:3])]
    lines += ["Exits with an error while the fault is there." if judgement.faults else "No fault was found."]
    for number, line in enumerate(lines):
        yield from ["#"] * (number == 1)  # the first two lines could declare an encoding
        yield from (f"# {part}" for part in textwrap.wrap(printable(line), 110))


def _call_and_checks(recording: Recording, judgement: Judgement, timeout: float) -> Iterator[Statement]:
    case, ending, call = judgement.case, judgement.outcome.ending, recording.call
    if ending is Ending.CRASH:
        yield Statement("faulthandler.enable()")
    if ending is Ending.TIMEOUT:
        yield Statement(f"faulthandler.dump_traceback_later({timeout:g}, exit=True)  # ends a hang")
    if case.check == "reject" or (ending is Ending.RAISED and not judgement.faults):
        yield Statement("try:", body=call)
        yield Statement("except Exception as error:", body=[Statement('print(f"refused, as it may be: {error!r}")')])
        if case.check == "reject":
            yield Statement("else:", body=[Statement('sys.exit("WRONG: got a result, expected an error")')])
        return
    yield from call
    if checks := list(_checks(recording, judgement)):
        yield Statement("\nright = [\n" + "".join(textwrap.indent(f"{each},\n", "    ") for each in checks) + "]")
        # Not `all`, which a script may have as the name of a kernel.
        yield Statement("if False in right:", body=[Statement("sys.exit(1)")])
    else:
        yield Statement("# The record ends with the call that did not return, so no value is compared.")


def _checks(recording: Recording, judgement: Judgement) -> Iterator[str]:
    def check(name: str, reading: str, values: Array, *more: str) -> str:
        if recording.bfloat16_as_bits and dtype_name(values) == "bfloat16":
            reading, values = f"from_bfloat16({reading})", values.astype(np.float32)
        arguments = [repr(name), reading, f"expected={array_source(values)}", *more]
        if len(line := ", ".join(arguments)) < 110:
            return f"check({line})"
        return "check(\n" + "".join(textwrap.indent(f"{each},\n", "    ") for each in arguments) + ")"

    expectations, results = judgement.expectations, recording.results
    for subject, reading in results.items():
        if expectation := expectations.get(subject):
            yield check(subject, reading, expectation.values, *_accuracy(expectation))
    for kind, subject, _ in judgement.outcome.incidents if results else ():
        if kind in ("mutation", "memory") and subject in recording.storages:
            yield check(f"{subject} after the call", *recording.storages[subject])
        elif kind == "aliasing" and subject in recording.tensors:
            written = next(iter(expectations.values()))
            yield check(f"{subject} after the call", recording.tensors[subject], written.values, *_accuracy(written))
        elif kind == "aliasing" and subject in results:
            for key, (reading, _) in recording.storages.items():
                shared = f"np.array(np.shares_memory({results[subject]}, {reading}))"
                yield check(f"{subject} shares memory with {key}", shared, np.array(False))


def _accuracy(expectation: Expectation) -> Iterator[str]:
    if (tolerance := expectation.tolerance) is not None and tolerance.size:
        short = np.reshape([_rounded_up(value) for value in tolerance.ravel().tolist()], tolerance.shape)
        yield f"tolerance={float(short.flat[0]) if short.min() == short.max() else array_source(short)}"
    if not expectation.judged.all():
        yield f"judged={array_source(expectation.judged)}"
    if expectation.zero_sign:
        yield "zero_sign=True"


def _rounded_up(value: float) -> float:
    short = float(f"{value * 1.005:.3g}")
    return short if math.isfinite(short) else value
