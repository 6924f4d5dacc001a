"""ATIF has no field for a failure, so each agent's converter leaves it somewhere else."""

import re
from typing import Any

from agentscore_core.model.session import Action
from agentscore_core.readers.fields import Fields, fields_of, first, integer, is_true, text_of
from agentscore_core.readers.flags import ending_of
from agentscore_core.readers.formats.harness_steps import result_of, set_exit_code
from agentscore_core.support.patterns import regex

_OPENHANDS_EXIT = regex(r"\[(?:The command completed|Command finished) with exit code (-?\d{1,10})\.?\]")
_OPENHANDS_NOTES = ("[Current working directory:", "[Python interpreter:")
_CLAUDE_CODE_ERROR = "[error] tool reported failure"
_CLAUDE_CODE_REPEAT = regex(r"\n\n\[(?:stdout\]\n|stderr\]\n|metadata\] \{)")
_TERMINAL_HEADER = regex(r"^(?:New Terminal Output|Current Terminal Screen):\n", re.MULTILINE)
_TERMINAL_QUESTION = "Are you sure you want to mark the task as complete?"
_ECHO_LENGTH = 30  # A terminal wraps long lines.


def give_result(call: Action, result: Fields, step_extra: Fields) -> list[str]:
    """`step_extra` is the step's own `extra` if this is its only call, and otherwise empty. Returns the warnings."""
    extra = step_extra | fields_of(result.get("extra"))
    content, code = result_of(result.get("content")), None
    is_error = is_true(extra.get("toolresultiserror"))
    if isinstance(content, str):
        is_error |= content.endswith(_CLAUDE_CODE_ERROR)
        content = _CLAUDE_CODE_REPEAT.split(content.removesuffix(_CLAUDE_CODE_ERROR), maxsplit=1)[0]
        content, code = _without_openhands_notes(content)
    call.result, call.outcome = content, None
    if code == -1:
        call.outcome = "running"
    else:
        stated = integer(first(fields_of(extra.get("toolmetadata")) | extra | result, "exitcode", "returncode"))
        set_exit_code(call, code if stated is None else stated)
    if is_error:
        call.outcome = "failed"
        return []
    return ending_of(extra | result, call)._replace(exit_code=None).settle(call)


def _without_openhands_notes(text: str) -> tuple[str, int | None]:
    lines, code = text.rstrip().rsplit("\n", 4), None
    while lines and ((found := _OPENHANDS_EXIT.fullmatch(lines[-1])) or lines[-1].startswith(_OPENHANDS_NOTES)):
        code = int(found[1]) if found else code
        lines.pop()
    return (text, None) if code is None else ("\n".join(lines), code)


def types_keys(call: Action) -> bool:
    return isinstance(call.params.get("keystrokes"), str)


def share_screen(calls: list[Action], content: Any) -> None:
    """Terminus types a batch of commands and saves one screen. Each command's output follows its echo there."""
    screen = _TERMINAL_HEADER.split(text_of(content), maxsplit=1)[-1].partition(_TERMINAL_QUESTION)[0]
    echoes: list[tuple[Action, int, int]] = []
    position, misses = 0, 0
    for call in calls:
        call.result, call.outcome = "", "running"  # Without its echo, how it ended is not on the screen.
        typed = call.params["keystrokes"].strip().partition("\n")[0][:_ECHO_LENGTH]
        if typed and misses < 20 and (echo := _find_echo(screen, typed, position)):
            echoes.append((call, *echo))
            position = echo[1]
        else:
            misses += 1
    ends = [start for _, start, _ in echoes[1:]] + [len(screen)]
    for (call, _, start), end in zip(echoes, ends, strict=False):
        call.result, call.outcome = result_of(screen[start:end].strip("\n")), None
    if not echoes:
        calls[-1].result, calls[-1].outcome = result_of(screen.strip("\n")), None


def _find_echo(screen: str, typed: str, position: int) -> tuple[int, int] | None:
    """Where the line that shows a shell's prompt and this command starts and ends."""
    found = [at for sign in "#$" if (at := screen.find(f"{sign} {typed}", position)) >= 0]
    if not found:
        return None
    end = screen.find("\n", min(found))
    return screen.rfind("\n", 0, min(found)) + 1, len(screen) if end < 0 else end
