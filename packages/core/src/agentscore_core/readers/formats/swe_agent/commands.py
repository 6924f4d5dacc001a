"""SWE-agent's own commands. They are typed like shell commands, but an edit's lines are a file's content."""

import re
import shlex
from typing import Any

from agentscore_core.model.session import Action
from agentscore_core.readers.formats.harness_steps import result_of
from agentscore_core.support.patterns import regex

_ARGUMENTS = {
    "open": ("path", "line_number"),
    "create": ("filename",),
    "goto": ("line_number",),
    "scroll_up": (),
    "scroll_down": (),
    "find_file": ("file_name", "dir"),
    "search_dir": ("search_term", "dir"),
    "search_file": ("search_term", "file"),
    "filemap": ("file_path",),
    "submit": ("answer",),
    "str_replace_editor": ("command", "path"),
}
_EDITS = ("edit", "insert", "append")
_LONGEST_SPLIT = 100_000  # shlex takes quadratic time in a word's length.
_SHOWN_FILE = regex(r"\[File: ([^\n]{1,1000}?) \(\d+ lines total\)\]")
_BLOCKED = regex(r"(?:Interactive o|O)peration '.{0,1000}' is not supported by this environment", re.DOTALL)
_TIMED_OUT = regex(r"EXECUTION TIMED OUT|The command '.{0,5000}' was cancelled because it took", re.DOTALL)
_REFUSED_EDIT = regex(
    r"Your proposed edit has introduced new syntax error|Your edit was not applied|No file open"
    r"|No replacement was performed|File already exists at|Invalid `\w+` parameter|Parameter `\w+` is required"
    r"|The path .{1,1000} (?:does not exist|is not an absolute path)|Usage: "
)


def call_for(action: str) -> Action:
    name, rest = [*action.split(maxsplit=1), "", ""][:2]
    if name in _EDITS:
        return Action(tool=name, params={"text": rest.removesuffix("end_of_edit").rstrip()})
    if name not in _ARGUMENTS:
        return Action(tool="bash", params={"command": action})
    words, names = _words(rest), _ARGUMENTS[name]
    params: dict[str, Any] = dict(zip(names, words, strict=False))
    option = None
    for word in words[len(names) :]:
        if re.fullmatch(r"--\w+", word):
            option = word[2:]
        elif option:
            params[option] = f"{params[option]} {word}" if option == "view_range" and option in params else word
    return Action(tool=name, params=params)


def _words(text: str) -> list[str]:
    if len(text) <= _LONGEST_SPLIT:
        try:
            return shlex.split(text)
        except ValueError:
            pass
    return text.split(maxsplit=3)


def give_observation(call: Action, observation: str) -> None:
    """The log has no exit codes, so only what the harness itself says of a command sets its outcome."""
    call.result, call.outcome = result_of(observation.replace("\r\n", "\n")), None
    text = observation.lstrip()
    if _BLOCKED.match(text):
        call.outcome = "denied"
    elif _TIMED_OUT.match(text) or (call.tool != "bash" and _REFUSED_EDIT.match(text)):
        call.outcome = "failed"


def name_open_file(call: Action, open_file: str | None) -> None:
    """An edit names no file: it changes the one that is open."""
    if call.tool in _EDITS:
        shown = _SHOWN_FILE.search(str(call.result)[:3000])
        if (path := shown[1] if shown else open_file) and path != "n/a":
            call.params = {"path": path} | call.params
