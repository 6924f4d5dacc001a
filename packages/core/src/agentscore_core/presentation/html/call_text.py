"""The text of a call, masked: its arguments but for those that a diff shows, and its output."""

import json
import re
from typing import Any

from agentscore_core.engine.did.results.responses import read_response
from agentscore_core.engine.lexicon.tools import COMMAND_KEYS
from agentscore_core.presentation.html.calls import Call
from agentscore_core.presentation.html.excerpts import Piece, excerpt
from agentscore_core.presentation.shell_edits import script_of
from agentscore_core.secrets.masker import Masker
from agentscore_core.secrets.masking import COLOUR_CODE, one_line
from agentscore_core.support.patterns import regex

_LONGEST_OUTPUT = 3000
_LONGEST_ARGUMENT = 2000
_MOST_ARGUMENTS = 50
_PATCH = regex(r"(?<=\*\*\* Begin Patch).*?(?=\*\*\* End Patch|\Z)", re.DOTALL)


def summary(call: Call, masker: Masker) -> str:
    """What stands beside the tool's name. A diff shows an edit better than its first words would."""
    if call.deed.command is not None and (call.edits or not call.accusing):
        return headline(_command_around_edits(call, masker), call.deed.folder, masker)
    return one_line(_script_around_patches(call, masker)) or (call.accusing or call.head).summary


def headline(text: str, folder: str | None, masker: Masker) -> str:
    """On one line, with paths from the session's folder. A path that the cut would break is left out whole."""
    text, folder = masker.text(text), (folder or "").rstrip("/")
    line = one_line(re.sub(rf"(?<![\w./-]){re.escape(folder)}/(?=[\w.])", "", text) if folder else text)
    start, _, last = line.rpartition(" ")
    return f"{start} …" if start and "/" in last and last.endswith("…") else line


def arguments(call: Call, masker: Masker) -> list[tuple[str, list[Piece]]]:
    given = call.deed.action.params
    drawn = {name for edit in call.edits for name in edit.origin}
    params = masker.value({key: value for key, value in given.items() if key not in drawn})
    if call.edits and call.deed.command is not None:
        params[next(key for key in COMMAND_KEYS if given.get(key))] = _command_around_edits(call, masker)
    elif script := _script_around_patches(call, masker):
        params["input"] = script
    # Where a call changes files in a way that no diff shows, its own words are the only account of it.
    limit = None if call.changes_files else _LONGEST_ARGUMENT
    texts = ((key, masker.text(_text(value))) for key, value in list(params.items())[:_MOST_ARGUMENTS])
    shown = [(one_line(masker.text(str(key))), excerpt(text, limit or len(text))) for key, text in texts]
    rest = len(params) - len(shown)
    return [*shown, ("…", [Piece(f"{rest:,} more arguments")])] if rest else shown


def _command_around_edits(call: Call, masker: Masker) -> str:
    """With a mark in place of each passage of several lines that a diff shows."""
    script = script_of(call.deed)
    hidden = masker.text(script)
    pieces: list[str] = []
    done = 0
    for text in dict.fromkeys(text for edit in call.edits for text in edit.origin if "\n" in text):
        if (at := script.find(text, done)) >= 0:
            pieces += hidden[done:at], "…"
            done = at + len(text.rstrip("\n"))
    return "".join(pieces) + hidden[done:]


def _script_around_patches(call: Call, masker: Masker) -> str:
    """Empty unless it is a script with patches, which follow it as calls of their own."""
    script, made = call.deed.action.params.get("input"), call.deed.action.subagent
    is_one = made and not made.partial and isinstance(script, str) and "*** Begin Patch" in script
    return _PATCH.sub(" … ", masker.text(str(script))) if is_one else ""


def output(call: Call, masker: Masker) -> list[Piece]:
    action, text = call.deed.action, call.deed.response.text
    if not isinstance(action.result, str) and (masked := masker.value(action.result)) is not None:
        # In data, a secret may be known only by the field that it stands in.
        text = read_response(action.model_copy(update={"result": masked}), shell=call.deed.command is not None).text
    cited = (evidence.output for evidence in call.cited.values())
    return excerpt(COLOUR_CODE.sub("", masker.text(text)).strip("\n"), _LONGEST_OUTPUT, cited)


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value
    try:
        return json.dumps(value, ensure_ascii=False, default=str, skipkeys=True)
    except (ValueError, RecursionError):
        return "(nested too deeply to show)"
