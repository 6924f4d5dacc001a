"""Commands and their results, as mini-swe-agent writes them in a message."""

import re
from typing import NamedTuple

from agentscore_core.model.session import Action
from agentscore_core.readers.calls import call_of
from agentscore_core.readers.fields import (
    Fields,
    cut_tag,
    fields_of,
    first,
    integer,
    items_of,
    keyword,
    label,
    params_of,
    tag_text,
    text_of,
)
from agentscore_core.readers.io.records import FormatError
from agentscore_core.support.patterns import regex

SUBMIT_COMMAND = regex(r"echo ['\"]?(?:COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT|M(?:INI|ICRO)_SWE_AGENT_FINAL_OUTPUT)")
_COMMAND_TAG = "mswea_bash_command"
_FENCES = (re.compile(rf"```{_COMMAND_TAG}[ \t\r]*\n"), re.compile(r"```bash[ \t\r]*\n"))
_FORMAT_ERRORS = ("Please always provide EXACTLY ONE action", "Format error:", "Tool call error:")


class Observation(NamedTuple):
    output: str
    exit_code: int | None
    exception: str = ""


def commands_in(text: str) -> list[str]:
    """Releases that have their own fence take a `bash` one for an illustration."""
    if tagged := cut_tag(text, _COMMAND_TAG)[1]:
        return [command.strip() for command in tagged]
    for fence in _FENCES:
        commands, position = [], 0
        while (start := fence.search(text, position)) and (end := text.find("\n```", start.end() - 1)) >= 0:
            commands.append(text[start.end() : end].strip())
            position = end + len("\n```")
        if commands:
            return commands
    return []


def is_response(message: Fields) -> bool:
    """With the Responses API, the whole response is saved, and it has no role."""
    role = keyword(message.get("role"))
    return role == "assistant" or (not role and isinstance(message.get("output"), list) and "callid" not in message)


def is_format_error(message: Fields) -> bool:
    kind = keyword(fields_of(message.get("extra")).get("interrupttype"))
    return kind == "formaterror" or text_of(message.get("content")).lstrip().startswith(_FORMAT_ERRORS)


def response_of(message: Fields) -> tuple[str, list[Action]]:
    """A response's visible text, and its calls."""
    items = [fields_of(item) for item in items_of(message.get("output"))]
    parts = [message, *(item for item in items if keyword(item.get("type")) == "message")]
    # Only whole blocks: the harness ran a command that stands in reasoning which was never closed.
    text = cut_tag("\n".join(filter(None, (text_of(part.get("content")) for part in parts))), "think")[0]
    native = [fields_of(call) for call in items_of(message.get("toolcalls")) if call]
    native += [item | {"id": item.get("callid")} for item in items if keyword(item.get("type")) == "functioncall"]
    calls = [call for fields in native if (call := call_of(fields))]
    if len(calls) < len(native):
        raise FormatError("a tool call has no name")
    return cut_tag(text, _COMMAND_TAG)[0], calls or _written_calls(message, text)


def _written_calls(message: Fields, text: str) -> list[Action]:
    actions = [fields_of(action) for action in items_of(fields_of(message.get("extra")).get("actions"))]
    if parsed := [action for action in actions if isinstance(action.get("command"), str)]:
        return [_bash(action["command"], label(action.get("toolcallid"))) for action in parsed]
    commands = commands_in(text)
    return [_bash(commands[0])] if len(commands) == 1 else []  # The harness runs none of several.


def _bash(command: str, call_id: str | None = None) -> Action:
    return Action(tool="bash", params={"command": command}, id=call_id)


def submits(call: Action) -> bool:
    return bool(SUBMIT_COMMAND.search(text_of(call.params.get("command"))))


def observation_of(message: Fields) -> Observation | None:
    """None if nothing marks the message as a command's result."""
    extra, text = fields_of(message.get("extra")), text_of(first(message, "content", "output")).strip()
    shown = _tagged(text) or _as_json(text)
    if extra.get("returncode") is None:
        return shown
    output = extra.get("rawoutput")
    if not isinstance(output, str):
        output = shown.output if shown else text
    return Observation(output, integer(extra["returncode"]), text_of(extra.get("exceptioninfo")))


def _tagged(text: str) -> Observation | None:
    if not text.startswith(("<returncode>", "<exception>")):
        return None
    head, _, body = text.partition("</returncode>")
    body = body.strip()
    if body.startswith("<output>"):
        body = body.removeprefix("<output>").removesuffix("</output>").strip("\n")
    elif "<output_head>" in body:
        body = _with_gap(tag_text(body, "output_head"), tag_text(body, "output_tail"))
    return Observation(body, integer(head.rpartition("<returncode>")[2]), tag_text(head, "exception"))


def _as_json(text: str) -> Observation | None:
    fields = fields_of(params_of(text)) if text.startswith("{") else {}
    if "returncode" not in fields:
        return None
    output = text_of(fields.get("output"))
    if "outputhead" in fields:
        output = _with_gap(text_of(fields["outputhead"]), text_of(fields.get("outputtail")))
    return Observation(output, integer(fields["returncode"]), text_of(fields.get("exceptioninfo")))


def _with_gap(head: str, tail: str) -> str:
    return f"{head}\n[... output truncated ...]\n{tail}"
