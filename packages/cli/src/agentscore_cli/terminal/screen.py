"""Writing to a terminal. All text comes in as plain strings and passes through `printable`, so none is markup."""

import locale
import os
import sys
from collections.abc import Iterable
from typing import TextIO

from rich.console import Console
from rich.text import Text

from agentscore_core.presentation.safe_text import printable
from agentscore_core.secrets.masking import mask

Part = str | tuple[str, str]  # text, or text and its style
_NARROWEST = 40


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """Leave it to the command; rich would exit with 1."""
        raise BrokenPipeError


class Screen:
    """A stream, with its width and the characters that it can show."""

    def __init__(self, stream: TextIO, widest: int = 100) -> None:
        self.console: Console = _Console(file=stream, markup=False, emoji=False, highlight=False)
        self.encoding = _encoding(stream)
        self.width = min(max(self.console.width or 80, _NARROWEST), widest)

    def text(self, *parts: Part) -> Text:
        text = Text()
        for part in parts:
            words, style = (part, "") if isinstance(part, str) else part
            text.append(printable(words, self.encoding), style)
        return text

    def clip(self, text: Text, width: int) -> Text:
        """At most `width` cells, with a mark where it was cut."""
        if text.cell_len <= width:
            return text
        text, mark = text.copy(), self.text(("…", "dim"))
        text.truncate(width - mark.cell_len, overflow="crop")
        text.rstrip()
        return text + mark

    def wrap(self, text: Text, width: int, most_lines: int | None = None) -> list[Text]:
        lines = list(text.wrap(self.console, width, overflow="fold"))
        for line in lines:
            line.rstrip()
        if most_lines is not None and len(lines) > most_lines:
            lines[most_lines - 1 :] = [self.clip(lines[most_lines - 1] + self.text(("…", "dim")), width)]
        return lines

    def hang(self, label: Text, body: Text, width: int, most_lines: int | None = None) -> list[Text]:
        """A body of text that wraps to the right of its label."""
        first, *rest = self.wrap(body, max(width - label.cell_len, 8), most_lines)
        return [label + first, *(Text(" " * label.cell_len) + line for line in rest)]

    def paragraph(self, *parts: Part, label: Part = "") -> None:
        self.show(self.hang(self.text(label), self.text(*parts), self.width))

    def line(self, *parts: Part) -> None:
        """A line that is never wrapped, so that a path or a command in it can be copied."""
        self.show([self.text(*parts)])

    def show(self, lines: Iterable[Text]) -> None:
        lines = list(lines)
        for line in lines:
            line.rstrip()
        self.console.print(Text("\n").join(lines), soft_wrap=True)

    def error(self, message: str, *details: str) -> None:
        self.line(("error: ", "bold red"), mask(message))
        for detail in details:
            self.line(mask(detail))


def padded(text: Text, width: int) -> Text:
    return text + " " * (width - text.cell_len)


def _encoding(stream: TextIO) -> str:
    """Under `LC_ALL=C` Python writes UTF-8 of its own accord, to a terminal that may not show it."""
    chosen = os.environ.get("PYTHONIOENCODING") or os.environ.get("PYTHONUTF8")
    if os.name == "posix" and sys.flags.utf8_mode and not chosen and stream in (sys.__stdout__, sys.__stderr__):
        return "utf-8" if locale.getencoding().upper() == "UTF-8" else "ascii"
    return stream.encoding or "utf-8"
