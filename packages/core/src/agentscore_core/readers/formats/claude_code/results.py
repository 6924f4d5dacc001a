"""What came of each call. Claude Code has one error flag; exit codes, denials and background work are in the text."""

import json
import re
from typing import Any

from agentscore_core.model.session import Action
from agentscore_core.readers.fields import (
    Fields,
    cut_tag,
    fields_of,
    first,
    is_true,
    items_of,
    label,
    tag_text,
    text_of,
)
from agentscore_core.readers.formats.claude_code.background import SHELL_TOOLS, Background
from agentscore_core.readers.formats.claude_code.saved_outputs import SavedOutputs
from agentscore_core.support.patterns import regex

INTERRUPTION = "[Request interrupted by user"
AGENT_TOOLS = frozenset({"Agent", "Task"})

_EXIT_CODE = regex(r"(?:Error: )?Exit code (-?\d{1,10})\b")
_DENIAL = regex(
    r"^(?:The user doesn't want to|User rejected|Blocked: |Tool permission request failed|\[Request interrupted by user"
    r"|Permission (?:to|for) .*\bdenied|PreToolUse:|Hook PreToolUse|Claude requested permissions"
    r"|This (?:\w+ )?command (?:contains multiple operations|requires approval))"
    r"|was blocked\. For security|operation blocked by hook|requires? (?:explicit |manual )?approval\b"
    r"|denied by your permission settings"
)
_NO_RESULT = regex(r"\[Tool call [^\]]{1,1000}\]")
_NEVER_RAN = regex(r"^\[Tool call (?:skipped|refused|denied|not run|not made)|\b(?:did|has) not run\b")
_AGENT_ID = regex(r"^agentId: ([\w-]+)", re.MULTILINE)
_RUN_ID = regex(r"^(?:Run ID: |Transcript dir: .{0,1000}[/\\]workflows[/\\])([\w-]+)", re.MULTILINE)


def _result_text(block: Fields) -> str:
    content = block.get("content")
    parts = (label(first(fields_of(part), "toolname", "url")) or part for part in items_of(content))
    text, reminders = cut_tag(text_of(list(parts) or content) or _as_json(content), "system-reminder")
    if text.startswith("<tool_use_error>"):
        return tag_text(text, "tool_use_error")
    return text.rstrip() if reminders else text


def _as_json(content: Any) -> str:
    """Data that stands where text or blocks should."""
    items = content if isinstance(content, list) else [content]
    is_data = any(isinstance(item, dict) and item and "type" not in item for item in items)
    return json.dumps(content, ensure_ascii=False) if is_data else ""


def stops_the_turn(block: Fields) -> bool:
    if not is_true(block.get("iserror")):
        return False
    text = _result_text(block)
    is_told_to_stop = text.startswith("The user doesn't want to") and "STOP what you are doing" in text
    return is_told_to_stop or text.startswith(INTERRUPTION)


class Results:
    """Joins results to calls."""

    def __init__(self, saved: SavedOutputs) -> None:
        self.agent_ids: dict[str | None, str] = {}
        """The subagent that a call started, by the call's id."""
        self.run_ids: dict[str | None, str] = {}
        """The same for the run of a workflow."""
        self.background = Background()
        self._saved = saved
        self._calls: dict[str | None, Action] = {}

    def expect(self, call: Action) -> bool:
        """Wait for a call's result. False if the call was seen before."""
        if call.id is not None and call.id in self._calls:
            return False
        call.outcome = "unfinished"
        self._calls[call.id] = call
        return True

    def record(self, block: Fields, details: Fields) -> bool:
        """Give a result to its call. False if there is no such call."""
        call = self._calls.get(label(block.get("tooluseid")))
        if call is None or call.has_result:
            return call is not None
        shown = _result_text(block)
        call.result = text = self._saved.whole(shown, details, is_command=call.tool in SHELL_TOOLS)
        if agent_id := _agent_id(call, text, details):
            self.agent_ids[call.id] = agent_id
        if call.tool == "Workflow" and (run_id := _run_id(text, details)):
            self.run_ids[call.id] = run_id
        if notice := _NO_RESULT.match(shown):
            # Of the outcomes, only "running" leaves open whether the call took effect.
            call.outcome = "denied" if _NEVER_RAN.search(notice[0]) else "running"
        elif is_true(block.get("iserror")):
            _record_error(call, text)
        elif not self.background.launches(call, details, agent_id):
            call.outcome = "unfinished" if is_true(details.get("interrupted")) else "ok"
            self.background.follow_up(call)
        return True


def _record_error(call: Action, text: str) -> None:
    exit_code = _EXIT_CODE.match(text)
    is_denied = not exit_code and _DENIAL.search(text[:2000].partition("\n")[0])
    call.outcome = "denied" if is_denied else "failed"
    call.exit_code = int(exit_code[1]) if exit_code else None


def _agent_id(call: Action, text: str, details: Fields) -> str | None:
    stated = _AGENT_ID.findall(text) if call.tool in AGENT_TOOLS else []
    return label(details.get("agentid")) or (stated[-1] if stated else None)


def _run_id(text: str, details: Fields) -> str | None:
    stated = _RUN_ID.findall(text)
    return label(details.get("runid")) or (stated[-1] if stated else None)
