"""Lifts here-documents out of a command before it is parsed.

The grammar misreads much of what may follow `<<EOF` on its line, and the bodies are most of the text. Each becomes an
ordinary redirection from a placeholder.
"""

import re

from agentscore_core.support.patterns import regex

HEREDOC = "/dev/heredoc/"
HERESTRING = "/dev/herestring/"

_IN_CODE = regex(
    r"""\\.|\$'(?>(?:[^'\\]|\\.)*)'?|'[^']*+'?|(?<![^\s;(])\#[^\n]*+|\$?\(\([^()\n]*+\)\)|["()\n]|<<<[ \t]*+"""
    r"""|<<(?P<dash>-?)[ \t]*+(?P<tag>'[^'\n]++'|"[^"\n]++"|\\?[A-Za-z_][\w.-]*+)""",
    re.DOTALL,
)
_IN_QUOTES = regex(r'\\.|"|\$\(', re.DOTALL)


def lift_heredocs(command: str) -> tuple[str, list[str]]:
    """The command with placeholders, and the bodies that they number."""
    if "<<" not in command:
        return command, []
    pieces: list[str] = []
    bodies: list[str] = []
    waiting: list[str] = []
    open_marks: list[str] = []
    copied = position = 0
    while found := (_IN_QUOTES if open_marks[-1:] == ['"'] else _IN_CODE).search(command, position):
        token, position = found[0], found.end()
        if token.startswith("<<"):
            is_string = token.startswith("<<<")
            placeholder = HERESTRING if is_string else f"{HEREDOC}{len(bodies) + len(waiting)} "
            pieces += command[copied : found.start()], " <", placeholder
            waiting += [] if is_string else [found["tag"].strip("'\"\\")]
            copied = position
        elif token == "\n" and waiting:
            pieces.append(command[copied:position])
            for tag in waiting:
                body, position = _read_body(command, position, tag)
                bodies.append(body)
            copied, waiting = position, []
        else:
            _track_nesting(open_marks, token)
    return "".join(pieces) + command[copied:], bodies + [""] * len(waiting)


def _track_nesting(open_marks: list[str], token: str) -> None:
    if open_marks and (open_marks[-1], token) in (('"', '"'), ("(", ")")):
        open_marks.pop()
    elif token in ('"', "(", "$("):
        open_marks.append(token[-1])


def _read_body(command: str, start: int, tag: str) -> tuple[str, int]:
    """The body that starts here, and where the command goes on after it."""
    position = start
    while (at := command.find(tag, position)) >= 0:
        line_start = max(start, command.rfind("\n", start, at) + 1)
        line_end = command.find("\n", at)
        position = len(command) if line_end < 0 else line_end + 1
        after = command[at + len(tag) : position].strip()
        if not command[line_start:at].strip("\t") and after[:1] in ("", ")"):
            return command[start:line_start], at + len(tag) if after else position
    return command[start:], len(command)
