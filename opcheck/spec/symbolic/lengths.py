"""Lengths that may be symbols, with the arithmetic and comparisons of integers, so that one rule serves for both."""

import operator
from collections.abc import Callable, Iterator
from functools import partialmethod
from typing import Any, TypeVar

import sympy

from opcheck.spec.rules import MISFITS

T = TypeVar("T")
Expr = Any  # SymPy has no type annotations
_MOST_PATHS = 256


class UndecidedError(Exception):
    """The rule needs a number where it has a symbol."""


class Broadcast(sympy.Function):  # type: ignore[misc]
    """The length that several broadcast to, given that they do."""

    is_integer = is_nonnegative = True

    @classmethod
    def eval(cls, *lengths: Expr) -> Expr:
        members = {part for one in lengths for part in (one.args if isinstance(one, cls) else [one]) if part != 1}
        ordered = sorted(members, key=sympy.default_sort_key)
        if len(ordered) < 2 or ordered[0].is_Integer:
            return ordered[0] if ordered else sympy.S.One
        return None if tuple(ordered) == lengths else cls(*ordered)


def symbol(name: str, anonymous: bool = False) -> Expr:
    return (sympy.Dummy if anonymous else sympy.Symbol)(name, integer=True, nonnegative=True)


class Facts:
    """What is known of the symbols. A comparison that they leave open is tried both ways by `paths`."""

    def __init__(self) -> None:
        self.constraints: list[Expr] = []
        self.compared: tuple[Any, ...] = ()  # the operands of the latest comparison, for messages
        self.symbols: dict[Expr, int] = {}  # by the order in which they appeared
        self._values: dict[Expr, Expr] = {}
        self._least: dict[Expr, int] = {}
        self._path: list[Expr] = []
        self._choices: list[bool] = []
        self._taken = 0

    def simplified(self, expression: Expr) -> Expr:
        return expression.xreplace(self._values)

    def truth(self, relation: Expr) -> bool | None:
        relation = self.simplified(relation)
        if isinstance(relation, sympy.Rel):
            difference = (relation.lhs - relation.rhs).xreplace({s: s + low for s, low in self._least.items()})
            decided = relation.func(sympy.expand(difference), 0)
            if decided in (sympy.true, sympy.false):
                return bool(decided)
        elif isinstance(relation, sympy.And | sympy.Or):
            parts = [self.truth(part) for part in relation.args]
            decisive = isinstance(relation, sympy.Or)
            if decisive in parts or None not in parts:
                return decisive if decisive in parts else not decisive
        elif relation in (sympy.true, sympy.false):
            return bool(relation)
        known = {self.simplified(fact) for fact in (*self.constraints, *self._path)}
        return True if relation in known else False if ~relation in known else None

    def assume(self, relation: Expr) -> bool:
        """False if it contradicts what is known."""
        if isinstance(relation, sympy.And):
            return all(map(self.assume, relation.args))
        if (truth := self.truth(relation)) is not None:
            return truth
        relation = self._solved(self.simplified(relation))
        if relation is sympy.false:
            return False
        self.constraints.append(relation)
        return all(self.simplified(fact) is not sympy.false for fact in self.constraints)

    def _solved(self, relation: Expr) -> Expr:
        """The relation with one symbol on its left where that is possible, and noted as its value or bound."""
        if not isinstance(relation, sympy.Rel):
            return relation
        difference = sympy.expand(relation.lhs - relation.rhs)
        # Of two equal symbols, the one that was named first is kept.
        for one in sorted(difference.free_symbols, key=lambda s: (s.is_Dummy, self.symbols.get(s, 0)), reverse=True):
            factor = difference.coeff(one)
            value = sympy.expand(one - difference / factor) if factor.is_Integer and factor else one
            if value.has(one):
                continue
            if isinstance(relation, sympy.Eq) and (value.is_integer or value.is_Number):
                if value.is_negative or not value.is_integer:
                    return sympy.false
                self._values = {s: v.xreplace({one: value}) for s, v in self._values.items()} | {one: value}
                return sympy.Eq(one, value)
            if value.is_Number and factor > 0 and isinstance(relation, sympy.Ge | sympy.Gt):
                self._least[one] = int(sympy.ceiling(value) if isinstance(relation, sympy.Ge) else value // 1 + 1)
                return sympy.Ge(one, self._least[one])
        return relation

    def decide(self, relation: Expr) -> bool:
        if (truth := self.truth(relation)) is not None:
            return truth
        if self._taken == len(self._choices):
            self._choices.append(True)
        choice, self._taken = self._choices[self._taken], self._taken + 1
        self._path.append(relation if choice else ~relation)
        return choice

    def note(self, relation: Expr) -> None:
        """Something that the current path needs, without trying its opposite."""
        if self.truth(relation) is None:
            self._path.append(relation)

    def paths(self, compute: Callable[[], T]) -> Iterator[tuple[Expr, T | Exception]]:
        """Each condition under which the computation takes another way, with its result or its misfit."""
        self._choices = []
        for _ in range(_MOST_PATHS):
            self._taken = 0
            try:
                result: T | Exception = compute()
            except MISFITS as error:
                result = error
            finally:
                condition, self._path = sympy.And(*self._path), []
            yield condition, result
            while self._choices and not self._choices[-1]:
                self._choices.pop()
            if not self._choices:
                return
            self._choices[-1] = False
        raise UndecidedError("it takes too many ways")


def expression_of(value: Any) -> Expr:
    return value.expression if isinstance(value, Length) else sympy.sympify(value + 0, strict=True)


def _floor_quotient(top: Expr, bottom: Expr) -> Expr:
    if bottom == 0:
        raise ZeroDivisionError("a length is divided by zero")
    return sympy.floor(sympy.expand(top / bottom))


class Length:
    def __init__(self, facts: Facts, expression: Expr, origin: str = "") -> None:
        self.facts, self.expression, self.origin = facts, sympy.expand(facts.simplified(expression)), origin
        if expression.is_Symbol:
            facts.symbols.setdefault(expression, len(facts.symbols))

    def _combined(self, combine: Callable[[Expr, Expr], Expr], other: Any, reflected: bool = False) -> "Length":
        operands = self.expression, expression_of(other)
        return Length(self.facts, combine(*(operands[::-1] if reflected else operands)))

    def _compared(self, relation: Callable[[Expr, Expr], Expr], other: Any) -> Any:
        if not isinstance(other, Length | int | float):
            return NotImplemented
        self.facts.compared = (self, other)
        return self.facts.decide(relation(self.expression, expression_of(other)))

    __add__ = __radd__ = partialmethod(_combined, operator.add)
    __mul__ = __rmul__ = partialmethod(_combined, operator.mul)
    __pow__ = partialmethod(_combined, operator.pow)
    __truediv__ = partialmethod(_combined, operator.truediv)
    __sub__ = partialmethod(_combined, operator.sub)
    __rsub__ = partialmethod(_combined, operator.sub, reflected=True)
    __floordiv__ = partialmethod(_combined, _floor_quotient)
    __rfloordiv__ = partialmethod(_combined, _floor_quotient, reflected=True)
    __mod__ = partialmethod(_combined, sympy.Mod)
    __rmod__ = partialmethod(_combined, sympy.Mod, reflected=True)
    __eq__ = partialmethod(_compared, sympy.Eq)
    __ne__ = partialmethod(_compared, sympy.Ne)
    __lt__ = partialmethod(_compared, sympy.Lt)
    __le__ = partialmethod(_compared, sympy.Le)
    __gt__ = partialmethod(_compared, sympy.Gt)
    __ge__ = partialmethod(_compared, sympy.Ge)

    def __neg__(self) -> "Length":
        return Length(self.facts, -self.expression)

    def __abs__(self) -> "Length":
        return Length(self.facts, sympy.Max(self.expression, -self.expression))

    def __bool__(self) -> bool:
        return self.facts.decide(sympy.Ne(self.expression, 0))

    def __hash__(self) -> int:
        return hash(int(self.expression) if self.expression.is_Integer else self.expression)

    def __index__(self) -> int:
        if not self.expression.is_Integer:
            raise UndecidedError(f"it counts up to {self.origin or self.expression}, which is not a number")
        return int(self.expression)
