"""Text from specs, kernels and exceptions, made safe to show."""

import os
import re
import sys
import textwrap
from contextlib import suppress
from typing import TextIO

# ANSI's numbers for the words of a style, such as "bold red".
_STYLES = {"bold": 1, "dim": 2, "underline": 4, "red": 31, "green": 32, "yellow": 33, "magenta": 35, "cyan": 36}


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


class Console:
    """A stream of styled text. As a context it holds the text back, and writes it all at the end.

    rich could do this, but importing it takes as long as a hundred cases.
    """

    def __init__(self, stream: TextIO) -> None:
        self._stream, self._held, self._depth = stream, list[str](), 0
        self.encoding = (getattr(stream, "encoding", None) or "utf-8").lower()
        is_terminal = bool(os.environ.get("FORCE_COLOR")) or stream.isatty()
        self._has_styles = is_terminal and os.environ.get("TERM") not in ("dumb", "unknown")

    def styled(self, text: str, style: str) -> str:
        if not (self._has_styles and text):
            return text
        codes = [str(code) for word in style.split() if (code := _STYLES[word]) < 30 or not os.environ.get("NO_COLOR")]
        return f"\x1b[{';'.join(codes)}m{text}\x1b[0m" if codes else text

    def write(self, text: str) -> None:
        with self:
            self._held.append(text)

    def __enter__(self) -> None:
        self._depth += 1

    def __exit__(self, *error: object) -> None:
        self._depth -= 1
        if not self._depth:
            text, self._held = "".join(self._held), []
            self._stream.write(text)
            self._stream.flush()


def _terminal_width() -> int:
    if (columns := os.environ.get("COLUMNS", "")).isdecimal():
        return int(columns)
    for descriptor in range(3):  # the report may go to a pipe that ends in the terminal
        with suppress(OSError):
            return os.get_terminal_size(descriptor).columns or 80
    return 80


class Screen:
    """Prints lines. Nothing is ever read as markup, and only `wrapped` breaks a line."""

    def __init__(self, stream: TextIO | None = None) -> None:
        self.console, self.width = Console(stream or sys.stdout), max(_terminal_width(), 40)

    def line(self, *parts: str | tuple[str, str]) -> None:
        """Each part is text, or text and its style."""
        line = ""
        for words, style in ((part, "") if isinstance(part, str) else part for part in reversed(parts)):
            text = inert(printable(words))
            line = self.console.styled(text if line else text.rstrip(), style) + line
        self.console.write(line + "\n")

    def wrapped(self, text: str, first: str = "", style: str = "", rest: str | None = None) -> None:
        rest = " " * (len(first) + 2 * first.isspace()) if rest is None else rest
        wrapper = textwrap.TextWrapper(self.width, first, rest, break_long_words=False, break_on_hyphens=False)
        for line in wrapper.wrap(printable(text)):
            self.line((line, style))
