"""The part of a script that seeds a random op, calls it many times, and tests what it drew."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from opcheck.backends.outcome import Ending, Outcome
from opcheck.core.arrays import Array, dtype_name, plain
from opcheck.judge.random_ops import DISTRIBUTION, SUPPORT
from opcheck.judge.verdict import Fault
from opcheck.oracle.distribution import steps_of
from opcheck.oracle.evaluation import Evaluation
from opcheck.spec.expression import Expression, FunctionRule, Helper
from opcheck.tools.reproduce.literals import array_source, number_source
from opcheck.tools.reproduce.program import Statement
from opcheck.tools.reproduce.recording import Recording

_OTHER_DRAWS = "The expected values are for other draws. The kernel does not draw from the seeded generators as it did."


@dataclass(frozen=True)
class Sampler:
    """What a script needs of a random op's spec and outcome."""

    cdfs: list[tuple[Helper, tuple[str, ...]]]  # each with its parameters
    arguments: dict[str, str]  # the source of those that are no outputs
    outputs: dict[str, str]  # the dtype of each that the kernel returned
    first_steps: Array  # of the first call's draws, which its expected values depend on
    tests_draws: bool  # else the script makes one call, and compares its values

    def calls_of_cdfs(self) -> list[str]:
        def argument(name: str) -> str:
            return f"drawn[{name!r}]" if name in self.outputs else self.arguments.get(name, "None")

        return [f"{one.name}({', '.join(f'{name}={argument(name)}' for name in names)})" for one, names in self.cdfs]


def sampler_of(evaluation: Evaluation, outcome: Outcome, faults: list[Fault]) -> Sampler | None:
    """None where the draws are not the matter, as for a wrong dtype."""
    spec, case = evaluation.spec, evaluation.case
    assert spec.definition.distribution is not None
    if outcome.ending is not Ending.RETURNED or any(fault.kind in ("shape", "dtype") for fault in faults):
        return None
    rules = [rule for rule in spec.definition.distribution.cdfs if isinstance(rule, FunctionRule)]
    names = {name for rule in rules for name in rule.parameters} - set(spec.outputs_by_name)
    arguments = {
        name: _source(evaluation.value_of(Expression(name), spec.outputs[0].name), case.inputs.get(name))
        for name in names
    }
    first = {key: array[None] for key, array in outcome.outputs.items()}
    return Sampler(
        [(rule.function, rule.parameters) for rule in rules],
        arguments,
        {key: dtype_name(array) for key, array in outcome.outputs.items()},
        steps_of(evaluation, first)[0].below if first[spec.outputs[0].name].size else np.zeros(0),
        case.check == "forward" and (not faults or any(fault.kind in (SUPPORT, DISTRIBUTION) for fault in faults)),
    )


def _source(value: Any, narrow: Array | None) -> str:
    if narrow is not None:
        return array_source(plain(narrow)) + ".astype(np.float64)" * bool(value.dtype.kind == "f")
    return number_source(value)


def _results(sampler: Sampler, recording: Recording, readings: dict[str, str]) -> str:
    def widened(key: str, dtype: str) -> str:
        reading = (
            f"from_bfloat16({readings[key]})" if dtype == "bfloat16" and recording.bfloat16_as_bits else readings[key]
        )
        return f"np.array({reading}{', np.float64' * ('float' in dtype)})"

    return "{" + ", ".join(f"{key!r}: {widened(key, dtype)}" for key, dtype in sampler.outputs.items()) + "}"


def many_calls(sampler: Sampler, recording: Recording, seed: int, calls: int) -> Iterator[Statement]:
    """Where the first call was recorded apart, the others use what it has set up: its tensors, or a session."""
    has_first = bool(recording.first_results)
    again = [replace(one, text=one.text.replace(f"seed={seed}", f"seed={seed} + call")) for one in recording.call]
    body = [*([] if has_first else recording.inputs), *again]
    body.append(Statement(f"results.append({_results(sampler, recording, recording.results)})"))
    yield from recording.inputs if has_first else ()
    yield Statement(f"results = [{_results(sampler, recording, recording.first_results) if has_first else ''}]")
    yield Statement(f"for call in range({int(has_first)}, {calls}):", body=body)
    yield Statement("drawn = {name: np.stack([one[name] for one in results]) for name in results[0]}")
    views = "".join(f"    {call},\n" for call in sampler.calls_of_cdfs())
    yield Statement('with np.errstate(all="ignore"):', body=[Statement(f"views = [\n{views}]")])
    failing = f"if not check_draws(drawn[{next(iter(sampler.outputs))!r}], views, {seed}):"
    yield Statement(failing, body=[Statement("sys.exit(1)")])


def same_draws(sampler: Sampler, recording: Recording) -> Iterator[Statement]:
    """Stops the script before it compares values that were worked out for other draws."""
    if not sampler.first_steps.size:
        return
    results = _results(sampler, recording, recording.results)
    yield Statement(f"drawn = {{name: values[None] for name, values in {results}.items()}}")
    differs = f"np.any({sampler.calls_of_cdfs()[0]}[0] != {array_source(sampler.first_steps)})"
    yield Statement(f"if {differs}:", body=[Statement(f"sys.exit({_OTHER_DRAWS!r})")])
