"""Text from specs, kernels and exceptions, made safe to show."""

import re
import sys
import textwrap
from typing import TextIO

from rich.console import Console
from rich.text import Text


def printable(text: str) -> str:
    """Control characters, which could move the cursor or forge a line, are shown as escapes."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def inert(text: str) -> str:
    """A CI runner obeys a log line that starts with `::`, or that holds `##[` or `##vso[`."""
    if "::" not in text and "##" not in text:
        return text
    return re.sub(r"(##(?:vso)?)\[", r"\1\\x5b", re.sub(r"^(\s*):(?=:)", r"\1\\x3a", text))


def shortened(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 3] + "..."


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


class Screen:
    """Prints lines. Nothing is ever read as markup, and only `wrapped` breaks a line."""

    def __init__(self, stream: TextIO | None = None) -> None:
        self.console = Console(file=stream or sys.stdout, markup=False, emoji=False, highlight=False, soft_wrap=True)
        self.width = max(self.console.width, 40)

    def line(self, *parts: str | tuple[str, str]) -> None:
        """Each part is text, or text and its style."""
        styled = [(part, "") if isinstance(part, str) else part for part in parts]
        text = Text.assemble(*((inert(printable(words)), style) for words, style in styled))
        text.rstrip()
        self.console.print(text)

    def wrapped(self, text: str, first: str = "", style: str = "", rest: str | None = None) -> None:
        rest = " " * (len(first) + 2 * first.isspace()) if rest is None else rest
        wrapper = textwrap.TextWrapper(self.width, first, rest, break_long_words=False, break_on_hyphens=False)
        for line in wrapper.wrap(printable(text)):
            self.line((line, style))
