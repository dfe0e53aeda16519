"""Puts a recording and a judgement together as one file of source."""

import math
import re
import textwrap
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from opcheck.backends import sampling
from opcheck.backends.imports import is_path
from opcheck.backends.outcome import Ending
from opcheck.core.arrays import Array, dtype_name
from opcheck.engine.replays import REPLAYS
from opcheck.report.text import printable
from opcheck.tools.reproduce import standalone, standalone_sampling
from opcheck.tools.reproduce.excerpts import Excerpts
from opcheck.tools.reproduce.judgement import Expectation, Judgement
from opcheck.tools.reproduce.literals import array_source
from opcheck.tools.reproduce.program import Statement
from opcheck.tools.reproduce.recording import POISON, POISONS, Recording
from opcheck.tools.reproduce.sampling import many_calls, same_draws

_HELPERS = ("unpack", "to_bfloat16", "from_bfloat16", "load_kernels", "guarded", "check_surroundings", "check")
_MODULE_HELPERS = ("load_reference", "seed_everything", "build", "call_module", "with_written")
_MODULES = ("contextlib", "faulthandler", "operator", "sys", "ml_dtypes")


def script_text(title: str, recording: Recording, judgement: Judgement, timeout: float) -> str:
    program, origins = recording.program, recording.origins
    program.statements[:0] = [
        Statement(f"imported_{number} = load_kernels({name!r})" if is_path(name) else f"import {name}")
        for number, name in enumerate(origins.switched_on, 1)
    ]
    if origins.kernel_file:
        program.statements.insert(0, Statement(f"kernels = load_kernels({origins.kernel_file!r})"))
    case, sampler = judgement.case, judgement.sampler
    if sampler and sampler.tests_draws:
        body = list(many_calls(sampler, recording, case.seed, case.calls))
    else:
        body = [*recording.inputs, *_call_and_checks(recording, judgement, timeout)]
    if sampler:
        body.insert(0, Statement(f"seed_generators({case.seed})"))
    if judgement.is_guarded:
        comment = "# what the memory around each tensor, and in a buffer, holds before the call"
        body = [Statement(f"for {POISON} in range({len(POISONS)}):  {comment}", body=body)]
    if judgement.is_intermittent or judgement.case.after:
        body = [Statement(f"for _ in range({REPLAYS}):  # not every call need show it", body=body)]
    program.statements += [Statement(""), *body, Statement('print("OK")')]
    main = program.source()
    if origins.reference and _uses(main, "build", "(reference"):
        main = "reference = load_reference({!r}, {!r})\n".format(*origins.reference) + main

    excerpts = Excerpts()
    for name, home in origins.functions.items():
        if _uses(main, name, "("):
            excerpts.add(*home)
    for name in _HELPERS:
        if _uses(main, name, "("):
            excerpts.add(standalone.__file__, name)
    if sampler:
        excerpts.add(sampling.__file__, "seed_generators")
        for function, _ in sampler.cdfs:
            excerpts.add(function.path, function.name)
        if sampler.tests_draws:
            excerpts.add(standalone_sampling.__file__, "check_draws")
    for name in _MODULE_HELPERS if origins.reference else ():
        if _uses(main, name, "("):
            excerpts.add(str(Path(__file__).with_name("standalone_modules.py")), name)  # importing it would need torch
    imports = [f"import {name}" for name in _MODULES if _uses(main, name, ".")] + ["import numpy as np"]
    needed = [name for name in origins.imports if _uses(main, name.partition(".")[0], ".") or name.startswith("numpy.")]
    frameworks = [f"import {name}" for name in dict.fromkeys(needed)]
    imports = [
        *sorted({*imports, *excerpts.imports} - {*frameworks}, key=lambda line: (line[0] == "f", line)),
        *frameworks,
    ]
    parts = ["\n".join([*_header(title, judgement), "", *imports]), *excerpts.definitions, main.strip()]
    return re.sub(r"\n{4,}", "\n\n\n", "\n\n\n".join(parts)) + "\n"


def _uses(source: str, name: str, then: str) -> bool:
    return bool(re.search(rf"(?<![\w.]){re.escape(name + then)}", source))


def _header(title: str, judgement: Judgement) -> Iterator[str]:
    """In comments, not a docstring, which a kernel's message could end with quotes."""
    lines = [f"opcheck: {title}", *(fault.message for fault in judgement.faults[:3])]
    lines += ["Exits with an error while the fault is there." if judgement.faults else "No fault was found."]
    for number, line in enumerate(lines):
        yield from ["#"] * (number == 1)  # Python would read "coding:" in the second line as an encoding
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
    yield from same_draws(judgement.sampler, recording) if judgement.sampler else ()
    if checks := list(_checks(recording, judgement)):
        yield Statement("\nright = [\n" + "".join(textwrap.indent(f"{each},\n", "    ") for each in checks) + "]")
        # Not `all`, which a script may have as the name of a kernel.
        yield Statement("if False in right:", body=[Statement("sys.exit(1)")])
    else:
        yield Statement("# The record ends with the call that did not return, so no value is compared.")


def _checks(recording: Recording, judgement: Judgement) -> Iterator[str]:
    def is_bits(values: Array) -> bool:
        return recording.bfloat16_as_bits and dtype_name(values) == "bfloat16"

    def source(values: Array) -> str:
        return array_source(values.astype(np.float32) if is_bits(values) else values)

    def compare(name: str, reading: str, expectation: Expectation) -> str:
        return check(name, reading, expectation.answers[0].values, *_accuracy(expectation, source))

    def check(name: str, reading: str, values: Array, *more: str) -> str:
        reading = f"from_bfloat16({reading})" if is_bits(values) else reading
        arguments = [repr(name), reading, f"expected={source(values)}", *more]
        if len(line := ", ".join(arguments)) < 110:
            return f"check({line})"
        return "check(\n" + "".join(textwrap.indent(f"{each},\n", "    ") for each in arguments) + ")"

    expectations, results = judgement.expectations, recording.results
    for subject, reading in results.items():
        if expectation := expectations.get(subject):
            yield compare(subject, reading, expectation)
    for key, arguments in recording.surroundings.items() if results else ():
        yield f"check_surroundings({key!r}, {arguments})"
    for kind, subject, _ in judgement.outcome.incidents if results else ():
        is_change = kind == "mutation" or (kind == "memory" and not judgement.is_guarded)
        if is_change and subject in recording.storages:
            yield check(f"{subject} after the call", *recording.storages[subject])
        elif kind == "aliasing" and subject in recording.tensors:
            yield compare(f"{subject} after the call", recording.tensors[subject], next(iter(expectations.values())))
        elif kind == "aliasing" and subject in results:
            for key, (reading, _) in recording.storages.items():
                shared = f"np.array(np.shares_memory({results[subject]}, {reading}))"
                yield check(f"{subject} shares memory with {key}", shared, np.array(False))


def _tolerance(tolerance: Array | None) -> str | None:
    if tolerance is None or not tolerance.size:
        return None
    short = np.reshape([_rounded_up(value) for value in tolerance.ravel().tolist()], tolerance.shape)
    return str(float(short.flat[0])) if short.min() == short.max() else array_source(short)


def _accuracy(expectation: Expectation, source: Callable[[Array], str]) -> Iterator[str]:
    first, *others = expectation.answers
    if tolerance := _tolerance(first.tolerance):
        yield f"tolerance={tolerance}"
    if others:
        yield f"also_right=[{', '.join(f'({source(one.values)}, {_tolerance(one.tolerance)})' for one in others)}]"
    if not expectation.judged.all():
        yield f"judged={array_source(expectation.judged)}"
    if expectation.zero_sign:
        yield "zero_sign=True"


def _rounded_up(value: float) -> float:
    short = float(f"{value * 1.005:.3g}")
    return short if math.isfinite(short) else value
