"""Recorded statements, and how they become source that a person would read."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

# A variable is a number between two NULs, which no literal holds, until it gets its name.
VARIABLE = re.compile("\0[0-9]+\0")
_LONGEST_INLINED = 100


@dataclass(eq=False)
class Statement:
    text: str  # an expression; with a body, the line that opens the block
    target: str | None = None  # the variable that it assigns, or the function that it defines
    body: list["Statement"] | None = None
    may_drop: bool = False  # it was run for its value, not for an effect


@dataclass
class Program:
    statements: list[Statement] = field(default_factory=list)
    names: dict[str, str] = field(default_factory=dict)  # the variables that have a name of their own

    def source(self) -> str:
        self._share_functions()
        self._prune(self.statements, set())
        uses = Counter(variable for each in _walk(self.statements) for variable in VARIABLE.findall(each.text))
        self._inline(self.statements, uses)
        text = "\n".join(self._lines(self.statements, uses, ""))
        names: dict[str, str] = {}
        taken: Counter[str] = Counter()
        for variable in dict.fromkeys(VARIABLE.findall(text)):
            name = self.names.get(variable, "t")
            taken[name] += 1
            names[variable] = f"t{taken[name]}" if name == "t" else name + f"_{taken[name]}" * (taken[name] > 1)
        return VARIABLE.sub(lambda match: names[match[0]], text)

    def _share_functions(self) -> None:
        """Functions at the top level that differ only in their variables' numbers become one."""
        first: dict[str, str] = {}
        for function in [each for each in self.statements if each.target and each.body is not None]:
            assert function.target is not None
            text = "\n".join(f"{each.target}={each.text}" for each in _walk([function]))
            for number, variable in enumerate(dict.fromkeys(VARIABLE.findall(text))):
                is_own = variable in function.text or f"{variable}=" in text
                text = text.replace(variable, f"<{number}>") if is_own else text
            same = first.setdefault(text, function.target)
            for each in _walk(self.statements):
                each.text = each.text.replace(function.target, same)

    def _prune(self, block: list[Statement], needed: set[str]) -> None:
        for statement in reversed(list(block)):
            if statement.may_drop and statement.target not in needed:
                block.remove(statement)
                continue
            self._prune(statement.body or [], needed)
            needed.update(VARIABLE.findall(statement.text))

    def _inline(self, block: list[Statement], uses: Counter[str]) -> None:
        """A value that only the next statement uses moves into it."""
        for position in range(len(block) - 1, -1, -1):
            statement, following = block[position], block[position + 1 : position + 2]
            self._inline(statement.body or [], uses)
            target = statement.target
            if not target or statement.body is not None or target in self.names or uses[target] != 1:
                continue
            for user in following:
                is_whole = user.text in (target, f"return {target}")
                fits = is_whole or len(user.text) + len(statement.text) <= _LONGEST_INLINED
                if target in user.text and user.body is None and fits:
                    user.text = user.text.replace(target, statement.text)
                    del block[position]

    def _lines(self, block: list[Statement], uses: Counter[str], indent: str) -> Iterator[str]:
        for each in block:
            if each.body is None:
                assignment = f"{each.target} = " if each.target and uses[each.target] else ""
                yield from (indent * bool(line) + line for line in (assignment + each.text).split("\n"))
                continue
            gap = [""] * (1 if indent else 2) * bool(each.target)
            yield from [*gap, indent + (f"def {each.target}({each.text}):" if each.target else each.text)]
            yield from [*self._lines(each.body or [Statement("pass")], uses, indent + "    "), *gap]


def _walk(block: list[Statement]) -> Iterator[Statement]:
    for statement in block:
        yield statement
        yield from _walk(statement.body or [])
