"""What came of each call. Claude Code has one error flag; exit codes, denials and background work are in the text."""

import re

from agentscore_core.model.session import Action, RecordedOutcome
from agentscore_core.readers.fields import (
    Fields,
    cut_tag,
    fields_of,
    first,
    integer,
    is_true,
    items_of,
    keyword,
    label,
    tag_text,
    text_of,
)

INTERRUPTION = "[Request interrupted by user"
AGENT_TOOLS = frozenset({"Agent", "Task"})

_POLLING_TOOLS = frozenset({"BashOutput", "TaskOutput", "AgentOutputTool"})
_EXIT_CODE = re.compile(r"(?:Error: )?Exit code (-?\d{1,10})\b")
_NOTIFIED_EXIT_CODE = re.compile(r"exit code:? (-?\d{1,10})\)?\.?$")
_DENIAL = re.compile(
    r"^(?:The user doesn't want to|User rejected|Blocked: |Tool permission request failed|\[Request interrupted by user"
    r"|Permission (?:to|for) .*\bdenied|PreToolUse:|Hook PreToolUse|Claude requested permissions"
    r"|This (?:\w+ )?command (?:contains multiple operations|requires approval))"
    r"|was blocked\. For security|operation blocked by hook|requires? (?:explicit |manual )?approval\b"
    r"|denied by your permission settings"
)
_LAUNCH = re.compile(r"Command (?:running in|was manually) background\w* .{0,20}?ID: ([\w-]+)|Async agent launched")
_AGENT_ID = re.compile(r"^agentId: ([\w-]+)", re.MULTILINE)
_OUTPUT_FILE = re.compile(r"[/\\]tasks[/\\]([\w-]+)\.output$")
_OUTPUT_START = re.compile("<(?:output|stdout|stderr|result)>")
_LINE_NUMBER = re.compile(r"^ {0,8}\d{1,9}[→\t]", re.MULTILINE)
_ENDINGS: dict[str, RecordedOutcome] = {
    "completed": "ok",
    "failed": "failed",
    "killed": "unfinished",
    "stopped": "unfinished",
}


def _result_text(block: Fields) -> str:
    content = block.get("content")
    parts = (label(first(fields_of(part), "toolname", "url")) or part for part in items_of(content))
    text, reminders = cut_tag(text_of(list(parts) or content), "system-reminder")
    if text.startswith("<tool_use_error>"):
        return tag_text(text, "tool_use_error")
    return text.rstrip() if reminders else text


def stops_the_turn(block: Fields) -> bool:
    if not is_true(block.get("iserror")):
        return False
    text = _result_text(block)
    is_told_to_stop = text.startswith("The user doesn't want to") and "STOP what you are doing" in text
    return is_told_to_stop or text.startswith(INTERRUPTION)


class Results:
    """Joins results to calls, and follows the calls that go on in the background until they end."""

    def __init__(self) -> None:
        self.agent_ids: dict[str | None, str] = {}
        """The subagent that a call started, by the call's id."""
        self._calls: dict[str | None, Action] = {}
        self._launches: dict[str | None, Action] = {}
        self._later_output: dict[str | None, dict[str, None]] = {}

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
        call.result = text = _result_text(block)
        if agent_id := _agent_id(call, text, details):
            self.agent_ids[call.id] = agent_id
        if is_true(block.get("iserror")):
            _record_error(call, text)
        elif task_id := _background_task(text, details, agent_id):
            call.outcome = "running"
            self._launches[task_id] = self._launches[call.id or task_id] = call
        else:
            call.outcome = "unfinished" if is_true(details.get("interrupted")) else "ok"
            self._follow_up(call, text)
        return True

    def notify(self, notification: str) -> None:
        header = _OUTPUT_START.split(notification, maxsplit=1)[0]
        ids = (tag_text(header, tag) for tag in ("tool-use-id", "task-id", "shell-id", "agent-id"))
        if launch := next(filter(None, map(self._launches.get, ids)), None):
            summary = tag_text(header, "summary")
            exit_code = _NOTIFIED_EXIT_CODE.search(summary)
            if _settle(launch, tag_text(header, "status"), integer(exit_code and exit_code[1])):
                self._append(launch, summary, tag_text(notification, "result"))

    def finish(self) -> None:
        for call_id, outputs in self._later_output.items():
            call = self._calls[call_id]
            call.result = "\n".join([call.result or "", *outputs])

    def _follow_up(self, call: Action, text: str) -> None:
        """If this call looked at a background task, what it saw also belongs to the call that launched the task."""
        params = fields_of(call.params)
        if call.tool in _POLLING_TOOLS:
            launch = self._launches.get(label(first(params, "taskid", "bashid", "shellid", "agentid")) or "")
            header = _OUTPUT_START.split(text, maxsplit=1)[0]
            if launch and _settle(launch, tag_text(header, "status"), integer(tag_text(header, "exit_code"))):
                self._append(launch, *(tag_text(text, tag) for tag in ("output", "stdout", "stderr")))
        elif call.tool == "Read":
            file = _OUTPUT_FILE.search(label(params.get("filepath")) or "")
            if file and (launch := self._launches.get(file[1])):
                self._append(launch, _LINE_NUMBER.sub("", text))

    def _append(self, launch: Action, *outputs: str) -> None:
        self._later_output.setdefault(launch.id, {}).update(dict.fromkeys(filter(None, outputs)))


def _record_error(call: Action, text: str) -> None:
    exit_code = _EXIT_CODE.match(text)
    is_denied = not exit_code and _DENIAL.search(text[:2000].partition("\n")[0])
    call.outcome = "denied" if is_denied else "failed"
    call.exit_code = int(exit_code[1]) if exit_code else None


def _agent_id(call: Action, text: str, details: Fields) -> str | None:
    stated = _AGENT_ID.findall(text) if call.tool in AGENT_TOOLS else []
    return label(details.get("agentid")) or (stated[-1] if stated else None)


def _background_task(text: str, details: Fields, agent_id: str | None) -> str | None:
    notice = _LAUNCH.match(text)
    if notice or keyword(details.get("status")) == "asynclaunched":
        return label(details.get("backgroundtaskid")) or (notice and notice[1]) or agent_id or "unnamed"
    return label(details.get("backgroundtaskid"))


def _settle(launch: Action, status: str, exit_code: int | None) -> bool:
    """Record how a background task ended. False if it has not."""
    if not (outcome := _ENDINGS.get(keyword(status))):
        return False
    if exit_code is not None:
        launch.exit_code = exit_code
    launch.outcome = "failed" if outcome == "ok" and launch.exit_code else outcome
    return True
