"""A spec's shape rule over integers, unknown lengths and symbols, with the constraints that it imposes."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any

import sympy

from opcheck.core.errors import UsageError, unknown
from opcheck.spec.expression import Expression, Scope
from opcheck.spec.model import Spec, grouped, keyed
from opcheck.spec.rules import MISFITS
from opcheck.spec.shape_functions import SHAPE_FUNCTIONS, UNKNOWN, Declared, ShapeError, broadcast_by
from opcheck.spec.symbolic.lengths import Broadcast, Expr, Facts, Length, UndecidedError, expression_of, symbol
from opcheck.spec.symbolic.notation import text


@dataclass(frozen=True)
class Inference:
    shapes: dict[str, Declared]  # a length that is no number is an expression, or unknown
    constraints: list[str]
    unspecified: list[str]  # where the op leaves the call open


class _MissingAttributeError(Exception):
    pass


class _SymbolicCall(Scope):
    def __init__(self, spec: Spec, facts: Facts, names: Mapping[str, Any]) -> None:
        super().__init__(length_functions(facts), names)
        self._spec = spec

    def __missing__(self, name: str) -> Any:
        if name not in self._spec.shape_rules.let:
            raise _MissingAttributeError(name)
        return self._spec.shape_rules.let[name](self)  # not kept, since it may differ from one path to the next


class _Symbols(Scope):
    def __init__(self, facts: Facts, functions: Mapping[str, Callable[..., Any]]) -> None:
        super().__init__(functions, {})
        self._facts = facts

    def __missing__(self, name: str) -> Length:
        return Length(self._facts, symbol(name))


def length_functions(facts: Facts) -> dict[str, Callable[..., Any]]:
    def extreme(kind: Any, *values: Any) -> Any:
        members = values[0] if len(values) == 1 else values
        if not any(isinstance(member, Length) for member in members):
            return (min if kind is sympy.Min else max)(members)
        return Length(facts, kind(*map(expression_of, members)))

    def joined(one: Any, other: Any) -> Any:
        first, second = expression_of(one), expression_of(other)
        fits = sympy.Eq(first, second) | sympy.Eq(first, 1) | sympy.Eq(second, 1)
        if facts.truth(fits) is False:
            raise ShapeError(f"{_named([one, other])}, and lengths must be equal or 1 to broadcast")
        facts.note(fits)
        result = Broadcast(first, second)
        return one if result == first else other if result == second else Length(facts, result)

    return SHAPE_FUNCTIONS | {
        "min": partial(extreme, sympy.Min),
        "max": partial(extreme, sympy.Max),
        "broadcast": partial(broadcast_by, joined),
        "unknown": lambda most=None: Length(facts, symbol("unknown", anonymous=True)),
        "Broadcast": lambda *lengths: reduce(joined, lengths),
    }


def _named(lengths: Iterable[Any]) -> str:
    return " and ".join(f"{n.origin} is {text(n.expression)}" for n in lengths if isinstance(n, Length) and n.origin)


def read_length(source: str, facts: Facts, more: Mapping[str, Callable[..., Any]] | None = None) -> Expr:
    """Every name is a symbol. Raises ValueError for what is no length."""
    expression, functions = Expression(source), {**length_functions(facts), **(more or {})}
    expression.check_syntax()
    try:
        length = expression_of(expression(_Symbols(facts, functions)))
    except (*MISFITS, UndecidedError, KeyError, TypeError, sympy.SympifyError):
        length = None
    if length is None or not length.is_integer:
        raise ValueError(f"'{source}' is not a length: write a whole number, -1, a name or arithmetic on them")
    return length


def infer(spec: Spec, shapes: Mapping[str, Declared], attrs: Mapping[str, Any]) -> Inference:
    """Raises ShapeError if no lengths make the call valid. Attributes that the rule does not read may be missing."""
    facts = Facts()

    def length(key: str, axis: int, given: int | str) -> Length:
        origin = f"{key.replace('.', '[') + ']' if '.' in key else key}[{axis}]"
        return Length(facts, symbol(origin, True) if given == UNKNOWN else read_length(str(given), facts), origin)

    lengths = {key: tuple(length(key, *entry) for entry in enumerate(shape)) for key, shape in shapes.items()}
    call = _SymbolicCall(spec, facts, spec.defaults | dict(attrs) | grouped(lengths, spec.inputs))
    for attr in spec.attrs:
        if attr.kind == "str" and attr.choices and call.get(attr.name) not in (*attr.choices, attr.default, None):
            raise ShapeError(unknown(attr.name, call[attr.name], attr.choices))
    if rules := [rule for rule in spec.shape_rules.unspecified if facts.truth(_where(rule, call, facts, sympy.false))]:
        raise ShapeError(f"{spec.op} leaves open what happens where `{rules[0]}`")
    for rule in spec.shape_rules.requires:
        facts.compared = ()
        if not facts.assume(needed := _where(rule, call, facts, sympy.true)):
            cause = _named(facts.compared) if needed is sympy.false else f"no lengths meet {text(needed)}"
            raise ShapeError(f"it requires `{rule}`{cause and f', but {cause}'}")
    outputs = _outputs(spec, call, facts, {one.expression for shape in lengths.values() for one in shape})
    left_open = [facts.simplified(_where(rule, call, facts, sympy.false)) for rule in spec.shape_rules.unspecified]
    return Inference(
        {key: tuple(_declared(facts, dim) for dim in shape) for key, shape in outputs.items()},
        sorted(map(text, facts.constraints)),
        [text(where) for where in left_open if facts.truth(where) is not False],
    )


def _where(rule: Expression, call: Scope, facts: Facts, otherwise: Expr) -> Expr:
    """The condition under which a rule holds; `otherwise` if it cannot be told."""
    try:
        return _either([condition for condition, holds in facts.paths(lambda: bool(rule(call))) if holds is True])
    except (_MissingAttributeError, UndecidedError):
        return otherwise


def _either(conditions: Sequence[Expr]) -> Expr:
    """A later path repeats that the earlier ones were not taken, which a disjunction need not say."""
    earlier: list[Expr] = []
    for condition in conditions:
        earlier.append(sympy.And(*(part for part in sympy.And.make_args(condition) if ~part not in earlier)))
    return sympy.Or(*earlier)


def _outputs(spec: Spec, call: Scope, facts: Facts, given: set[Expr]) -> dict[str, tuple[Expr | None, ...]]:
    def compute() -> dict[str, tuple[Expr, ...]]:
        shapes = {}
        for output in spec.outputs:
            assert output.shape is not None
            for key, shape in keyed(output, output.shape(call)).items():
                shapes[key] = tuple(map(expression_of, shape))
                for dim in [dim for dim in shapes[key] if dim not in given]:
                    if facts.truth(dim >= 0) is False:
                        raise ShapeError(f"no length may be negative, and {key} would have {text(dim)}")
                    facts.note(dim >= 0)
        return shapes

    try:
        paths = list(facts.paths(compute))
    except _MissingAttributeError as error:
        raise UsageError(f"the shape depends on the attribute '{error}', which has no default") from None
    except UndecidedError as error:
        raise UsageError(f"the shape rule of {spec.op} needs more numbers: {error}") from None
    except (TypeError, ValueError) as error:
        raise UsageError(f"{spec.origin}: the shape rule fails: {error}") from None
    valid = [(condition, shapes) for condition, shapes in paths if not isinstance(shapes, Exception)]
    if not valid:
        raise ShapeError(str(paths[0][1]))
    if not facts.assume(_either([condition for condition, _ in valid])):
        raise ShapeError(f"no lengths meet all of: {'; '.join(map(text, facts.constraints))}")
    first, *others = (shapes for _, shapes in valid)
    if any({key: len(s) for key, s in other.items()} != {key: len(s) for key, s in first.items()} for other in others):
        raise UsageError(f"the shape rule of {spec.op} needs more numbers: the rank depends on a length")
    return {
        key: tuple(dim if all(other[key][axis] == dim for other in others) else None for axis, dim in enumerate(shape))
        for key, shape in first.items()
    }


def _declared(facts: Facts, dim: Expr | None) -> int | str:
    if dim is None or (dim := sympy.expand(facts.simplified(dim))).has(sympy.Dummy):
        return UNKNOWN
    return int(dim) if dim.is_Integer else text(dim)
