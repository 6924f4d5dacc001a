"""A call and what came of it. The status `completed` says only that the tool ran; a command has its own `exit`."""

from agentscore_core.model.session import Action, RecordedOutcome
from agentscore_core.readers.calls import as_preview, call_of, end_command
from agentscore_core.readers.fields import Fields, fields_of, integer, is_true, keyword, text_of
from agentscore_core.support.patterns import regex

_REJECTED = "The user rejected permission"
_DENIALS = (_REJECTED, "The user has specified a rule", "The user dismissed")
_CUT_OFF = regex(r"(?:tool terminated command|Command timed out) after|User aborted the command")
_ONLY_THE_START = regex(
    r"The tool call succeeded but the output was truncated|bash tool truncated output|Output was truncated due to"
)
_LONGEST_NOTICE = 1000


def call_in(part: Fields) -> Action | None:
    """None if the part names no tool."""
    state = fields_of(part.get("state"))
    call = call_of({"tool": part.get("tool"), "input": state.get("input"), "id": part.get("callid")})
    if call is None:
        return None
    status, details = keyword(state.get("status")), fields_of(state.get("metadata"))
    if status == "error":
        call.result = text_of(state.get("error")).removeprefix("Error: ")
        call.outcome = _kind_of_error(call.result, details)
    elif status != "completed":
        call.outcome = "unfinished"
    elif call.tool in ("bash", "shell"):
        _record_command(call, text_of(state.get("output")), details)
    else:
        call.result, call.outcome = text_of(state.get("output")), "failed" if call.tool == "invalid" else "ok"
    return call


def is_rejected(call: Action) -> bool:
    """The user said no, which ends the agent's turn."""
    return call.outcome == "denied" and call.result.startswith(_REJECTED)


def _kind_of_error(message: str, details: Fields) -> RecordedOutcome:
    if message.startswith(_DENIALS):
        return "denied"
    return "unfinished" if is_true(details.get("interrupted")) or message == "Tool execution aborted" else "failed"


def _record_command(call: Action, output: str, details: Fields) -> None:
    notice = output[-_LONGEST_NOTICE:]
    call.result = as_preview(output) if _ONLY_THE_START.search(notice) else output.removeprefix("(no output)")
    if (exit_code := integer(details.get("exit"))) is not None:
        end_command(call, exit_code)
    elif _CUT_OFF.search(notice):
        call.outcome = "unfinished"
