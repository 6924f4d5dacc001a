"""How a call ended, where no header says: in Codex's own prose, or in an event."""

from typing import Any

from agentscore_core.model.session import Action, RecordedOutcome
from agentscore_core.readers.fields import (
    Fields,
    decoded,
    fields_of,
    first,
    integer,
    is_true,
    items_of,
    keyword,
    label,
    text_of,
)
from agentscore_core.readers.formats.codex.commands import command_line
from agentscore_core.readers.formats.openai_responses.outputs import Output, exited, read_text
from agentscore_core.support.patterns import regex

COMMAND_EVENTS = frozenset({"execcommandend", "commandexecution"})
PATCH_EVENTS = frozenset({"patchapplyend", "filechange"})
MCP_EVENTS = frozenset({"mcptoolcallend", "mcptoolcall"})
SHELL_TOOLS = frozenset({"exec_command", "shell", "shell_command", "local_shell", "container.exec", "unified_exec"})

_DENIAL = regex(
    r"rejected by (?:user|configuration)|\bRejected\(|^patch rejected|^approval policy is|^This action was rejected"
    r"|blocked by (?:policy|PreToolUse hook)|^user (?:rejected|cancelled) MCP tool call|` rejected: "
)
_HARNESS_ERROR = regex(
    r"(?:apply_patch verification|exec_command|write_stdin|unified exec|collab \w+) failed|execution error"
    r"|failed (?:to parse function arguments|in sandbox)|unsupported (?:custom tool )?call"
    r"|tool call error|command timed out|invalid patch|unable to locate image"
)
_ABORTED = regex(r"(?:Wall time: [\d.]{1,20} seconds\n)?aborted(?: by user.{0,40})?")
_PATCH_VERBS = {"add": "Add", "delete": "Delete"}


def is_denial(message: str) -> bool:
    # An error can quote a long command before it gives its cause.
    return bool(_DENIAL.search(message[:300]) or _DENIAL.search(message[-300:]))


def outcome_in_prose(call: Action, text: str) -> RecordedOutcome | None:
    if _ABORTED.fullmatch(text):
        return "unfinished"
    is_error = bool(_HARNESS_ERROR.match(text))
    is_gated = call.tool in SHELL_TOOLS or call.tool == "apply_patch"
    if (is_error or is_gated or _DENIAL.match(text)) and is_denial(text.partition("\n")[0] if is_error else text):
        return "denied"
    if is_error or (call.tool == "spawn_agent" and not text.lstrip().startswith("{")):
        return "failed"
    return "ok" if text.startswith(("Success. Updated the following files", "Plan updated")) else None


def ending_in(kind: str, event: Fields) -> Output:
    status = keyword(event.get("status"))
    if kind in MCP_EVENTS:
        return _mcp_ending(event, status)
    text = text_of(event.get("aggregatedoutput") or [event.get("stdout"), event.get("stderr")])
    if status == "declined":
        return Output(text, "denied")
    if (exit_code := integer(event.get("exitcode"))) is not None:
        return exited(text, exit_code)
    if status == "failed" or event.get("success") is False:
        return Output(text, "failed")
    return Output(text, "ok" if status == "completed" or is_true(event.get("success")) else "running")


def _mcp_ending(event: Fields, status: str) -> Output:
    result = fields_of(event.get("result"))
    error = result.get("err") or event.get("error")
    result = fields_of(result.get("ok")) or result
    text = read_text(text_of(fields_of(error).get("message") or error or result.get("content"))).text
    if error or status == "failed" or is_true(result.get("iserror")):
        return Output(text, "denied" if _DENIAL.match(text) else "failed")
    return Output(result.get("structuredcontent") or text)  # Beside that, the text may say no more than "done".


def call_in(kind: str, event: Fields) -> Action:
    """The call that an event reports on, for one that has no item, as when a script made it."""
    if kind in COMMAND_EVENTS:
        params = {"cmd": command_line(event.get("command"))}
        if folder := label(event.get("cwd")):
            from urllib.parse import unquote

            params["workdir"] = unquote(folder.removeprefix("file://")) if folder.startswith("file://") else folder
        return Action(tool="exec_command", params=params)
    if kind in PATCH_EVENTS:
        return Action(tool="apply_patch", params={"input": _patch(event.get("changes"))})
    invocation = fields_of(event.get("invocation")) or event
    arguments = decoded(invocation.get("arguments"))
    tool = f"mcp__{label(invocation.get('server'))}__{label(invocation.get('tool'))}"
    return Action(tool=tool, params=arguments if isinstance(arguments, dict) else {})


def _patch(changes: Any) -> str:
    lines = ["*** Begin Patch"]
    listed = ((fields_of(change).get("path"), change) for change in items_of(changes))
    for path, value in changes.items() if isinstance(changes, dict) else listed:
        kind, change = _change(value)
        verb = _PATCH_VERBS.get(kind, "Update")
        lines.append(f"*** {verb} File: {text_of(path)}")
        if moved := label(change.get("movepath")):
            lines.append(f"*** Move to: {moved}")
        if verb == "Add":
            lines.extend(f"+{line}" for line in text_of(change.get("content")).splitlines())
        lines.extend(text_of(change.get("unifieddiff")).splitlines())
    return "\n".join([*lines, "*** End Patch"])


def _change(value: Any) -> tuple[str, Fields]:
    """Early versions write `{"add": {...}}`, and a bare `"delete"`."""
    change = fields_of(value)
    for kind in ("add", "delete", "update"):
        if isinstance(change.get(kind), dict):
            return kind, fields_of(change[kind])
    return keyword(first(change, "type", "kind") or value), change
