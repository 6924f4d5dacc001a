"""The command that the model wrote, out of the call of a shell that Codex wraps it in."""

import re
import shlex
from typing import Any

from agentscore_core.readers.fields import text_of
from agentscore_core.support.patterns import regex

_SHELL = r"(?:(?:ba|z|da|k|fi)?sh|pwsh|powershell|cmd)(?:\.exe)?"
_OPTIONS = r"(?: -\w{1,20}){0,3}? (?:-l?c|-command|/c) "
_WRAPPER = regex(
    rf"""(?:(?:[^\s'"]{{0,300}}[/\\])?{_SHELL}|(['"])(?:[^'"\n]{{0,300}}[/\\])?{_SHELL}\1){_OPTIONS}""", re.IGNORECASE
)
_PIECE = regex(r"""'([^']*+)'|"((?>(?:[^"\\]++|\\.)*))"|\\(.)|([^\s'"\\]++)""", re.DOTALL)
_ESCAPE = regex(r'\\([$`"\\])')


def command_line(command: Any) -> str:
    """`command` is a list of words, or those words quoted and joined. Early versions join them without quotes."""
    line = shlex.join(map(text_of, command)) if isinstance(command, list) else text_of(command)
    if not (wrapper := _WRAPPER.match(line)):
        return line
    script = line[wrapper.end() :]
    if (word := _one_word(script)) is not None:
        return word
    return line if isinstance(command, list) or script.startswith(("'", '"')) else script


def _one_word(text: str) -> str | None:
    """`shlex.split` takes quadratic time on a long word, and leaves the backslash before a `$`."""
    pieces, position = [], 0
    while piece := _PIECE.match(text, position):
        pieces.append(_ESCAPE.sub(r"\1", piece[2]) if piece[2] else piece[1] or piece[3] or piece[4] or "")
        position = piece.end()
    return "".join(pieces) if position == len(text) else None
