"""Work that outlasts its call: a command in the background, a monitor, a subagent or a workflow."""

import re

from agentscore_core.model.session import Action, RecordedOutcome
from agentscore_core.readers.fields import Fields, cut_tag, fields_of, first, integer, keyword, label, tag_text
from agentscore_core.support.patterns import regex

SHELL_TOOLS = frozenset({"Bash", "PowerShell"})

_POLLING_TOOLS = frozenset({"BashOutput", "TaskOutput", "AgentOutputTool"})
_NOTIFIED_EXIT_CODE = regex(r"\bexit(?: code)?:? (-?\d{1,10})\)?\.?$")
_MOVED = (
    r"Command (?:running in|was manually|(?:did not complete [^\n]{1,60})?was moved to the) background\w* "
    r".{0,20}?ID: (?P<command>[\w-]+)"
)
_LAUNCH = regex(
    rf"{_MOVED}|Async agent launched|Monitor started \(task (?P<monitor>[\w-]+)"
    r"|Workflow launched in [^\n]{1,40}Task ID: (?P<workflow>[\w-]+)"
    r"|MCP tool [^\n]{1,300}? moved to the background as task (?P<tool>[\w-]+)"
)
_LAUNCH_AFTER_OUTPUT = regex(rf"^{_MOVED}[^\n]{{0,200}}Output is being written to", re.MULTILINE)
_LONGEST_NOTICE = 2000
_OUTPUT_FILE = regex(r"[/\\]tasks[/\\]([\w-]+)\.output$")
_OUTPUT_START = regex("<(?:output|stdout|stderr|result|event)>")
_LINE_NUMBER = regex(r"^ {0,8}\d{1,9}[→\t]", re.MULTILINE)
_WATCH_CUT_SHORT = ("[Monitor stopped", "[Monitor timed out", "[Monitor expired")
_ENDINGS: dict[str, RecordedOutcome] = {
    "completed": "ok",
    "failed": "failed",
    "killed": "unfinished",
    "stopped": "unfinished",
}


class Background:
    """Gives the ending and the output that later lines show to the call that started the work."""

    def __init__(self) -> None:
        self._launches: dict[str | None, Action] = {}
        self._later_output: dict[int, tuple[Action, dict[str, None]]] = {}

    def launches(self, call: Action, details: Fields, agent_id: str | None) -> bool:
        """Whether the call's result says that its work goes on. If so, that is followed from here."""
        text: str = call.result
        notice = _LAUNCH.match(text)
        if not notice and call.tool in SHELL_TOOLS and "Output is being written to" in text[-_LONGEST_NOTICE:]:
            notice = _LAUNCH_AFTER_OUTPUT.search(text, max(0, len(text) - _LONGEST_NOTICE))
        task_id = label(details.get("taskid" if call.tool in ("Monitor", "Workflow") else "backgroundtaskid"))
        if not (notice or task_id or keyword(details.get("status")) in ("asynclaunched", "remotelaunched")):
            return False
        if notice:
            call.result = text[notice.start() :]  # The cases that have passed so far are no result.
            task_id = task_id or next(filter(None, notice.groups()), None)
        task_id = task_id or agent_id or "unnamed"
        call.outcome = "running"
        self._launches[task_id] = self._launches[call.id or task_id] = call
        return True

    def started(self, call: Action) -> bool:
        return call.id is not None and self._launches.get(call.id) is call

    def notify(self, notification: str) -> None:
        header = _OUTPUT_START.split(notification, maxsplit=1)[0]
        ids = (tag_text(header, tag) for tag in ("tool-use-id", "task-id", "shell-id", "agent-id"))
        if not (launch := next(filter(None, map(self._launches.get, ids)), None)):
            return
        summary = tag_text(header, "summary")
        has_ended = settle_as_notified(launch, tag_text(header, "status"), summary)
        for event in cut_tag(notification, "event")[1] if launch.tool == "Monitor" else ():
            self._append(launch, event.strip().replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&"))
            if event.strip().rpartition("\n")[2].startswith(_WATCH_CUT_SHORT):
                launch.outcome = "unfinished"
        if has_ended:
            self._append(launch, summary, tag_text(notification, "result"))

    def follow_up(self, call: Action) -> None:
        """If this call looked at a background task, what it saw also belongs to the call that launched the task."""
        text: str = call.result
        if call.tool in _POLLING_TOOLS:
            task_id = label(first(fields_of(call.params), "taskid", "bashid", "shellid", "agentid"))
            launch, header = self._launches.get(task_id or ""), _OUTPUT_START.split(text, maxsplit=1)[0]
            if launch and _settle(launch, tag_text(header, "status"), integer(tag_text(header, "exit_code"))):
                self._append(launch, *(tag_text(text, tag) for tag in ("output", "stdout", "stderr")))
        elif call.tool == "Read":
            file = _OUTPUT_FILE.search(label(fields_of(call.params).get("filepath")) or "")
            if file and (launch := self._launches.get(file[1])):
                self._append(launch, _LINE_NUMBER.sub("", text))

    def finish(self) -> None:
        for call, outputs in self._later_output.values():
            call.result = "\n".join([call.result or "", *outputs])

    def _append(self, launch: Action, *outputs: str) -> None:
        self._later_output.setdefault(id(launch), (launch, {}))[1].update(dict.fromkeys(filter(None, outputs)))


def settle_as_notified(launch: Action, status: str, summary: str) -> bool:
    exit_code = _NOTIFIED_EXIT_CODE.search(summary)
    return _settle(launch, status, integer(exit_code and exit_code[1]))


def _settle(launch: Action, status: str, exit_code: int | None) -> bool:
    """Record how a background task ended. False if it has not."""
    if not (outcome := _ENDINGS.get(keyword(status))):
        return False
    if exit_code is not None:
        launch.exit_code = exit_code
    launch.outcome = "failed" if outcome == "ok" and launch.exit_code else outcome
    return True
