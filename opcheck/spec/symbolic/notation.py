"""Symbolic lengths and constraints as text, in the syntax of a spec's expressions."""

import sympy
from sympy.printing.str import StrPrinter

from opcheck.spec.symbolic.lengths import Expr


class _Printer(StrPrinter):  # type: ignore[misc]
    def parenthesize(self, item: Expr, level: int, strict: bool = False) -> str:
        if isinstance(item, sympy.floor | sympy.Mod):
            return f"({self._print(item)})"
        return str(super().parenthesize(item, level, strict))

    def _operand(self, item: Expr) -> str:
        is_plain = item.is_Atom or (item.is_Function and not isinstance(item, sympy.floor | sympy.Mod))
        return str(self._print(item)) if is_plain else f"({self._print(item)})"

    def _print_floor(self, item: Expr) -> str:
        return " // ".join(map(self._operand, sympy.fraction(sympy.together(item.args[0]))))

    def _print_Mod(self, item: Expr) -> str:
        return " % ".join(map(self._operand, item.args))

    def _print_Dummy(self, item: Expr) -> str:
        return str(item.name)

    def _print_Min(self, item: Expr) -> str:
        members = ", ".join(map(self._print, sorted(item.args, key=sympy.default_sort_key)))
        return f"{item.func.__name__.lower()}({members})"

    _print_Max = _print_Min

    def _print_Relational(self, item: Expr) -> str:
        is_symmetric = item.rel_op in ("==", "!=") and item.lhs.is_Symbol and item.rhs.is_Symbol
        if item.lhs.is_Number or (is_symmetric and item.lhs.name > item.rhs.name):
            item = item.reversed
        return f"{self._print(item.lhs)} {item.rel_op} {self._print(item.rhs)}"

    def _print_Or(self, item: Expr) -> str:
        return " or ".join(sorted(map(self._print, item.args)))

    def _print_And(self, item: Expr) -> str:
        parts = (f"({self._print(part)})" if isinstance(part, sympy.Or) else self._print(part) for part in item.args)
        return " and ".join(sorted(parts))


def text(expression: Expr) -> str:
    return str(_Printer().doprint(expression))
