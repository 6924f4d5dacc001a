"""What came of each call. OpenClaw's error flag misses a non-zero exit, and a chat history has no `details`."""

import re
from contextlib import suppress

from agentscore_core.model.session import Action, RecordedOutcome
from agentscore_core.readers.calls import LaterOutput
from agentscore_core.readers.fields import Fields, fields_of, first, integer, is_true, items_of, keyword, label, text_of
from agentscore_core.readers.io.records import FormatError, parse_json
from agentscore_core.support.patterns import regex

_SHELLS = frozenset({"bash", "exec"})
_FILE_TOOLS = frozenset({"read", "write", "edit", "apply_patch", "grep", "find", "ls"})
_SHOWS_CONTENT = frozenset({"bash", "exec", "process", "read"})
_EXIT = regex(r"\(?Command exited with code (-?\d{1,10})\)?")
_CUT_OFF = regex(r"Command (?:timed out|aborted)\b.*|Command failed")
_LAUNCH = regex(r"^Command still running \(session ([\w-]{1,100})|^Approval required \(id ", re.MULTILINE)
_POLL_END = regex(
    r"^Process (?:still running|exited with (?:code (?P<code>-?\d{1,10})|(?P<signal>signal))|(?P<stop>stopped by))"
    r".{0,100}$",
    re.MULTILINE,
)
_NOTICE = regex(r"\bExec (completed|finished|failed|denied) \(([^()\n]{1,300})\)(?: ::)?(.*)")
_NOTIFIED_CODE = regex(r"\bcode (-?\d{1,10})$")
_DENIAL = regex(
    r"exec denied|Tool (?:execution was|call) blocked|(?:Blocked|Denied) by (?:the )?user|elevated is not available",
    re.IGNORECASE,
)
_NO_RESULT = ("[openclaw] missing tool result", "No result provided")
_NO_OUTPUT = ("", "(no new output)", "(no output)")
_SHORT_ID = 8  # A notice names a process by the start of its id.


class Results:
    """Gives calls their results, and follows the commands that go on in the background until they end."""

    def __init__(self) -> None:
        self.spawned: list[tuple[Action, str | None]] = []
        """The calls that started a subagent, each with the subagent's session key."""
        self._launches: dict[str, Action] = {}
        self._later_output = LaterOutput()

    def record(self, call: Action, message: Fields, *, is_wrapped: bool = False) -> None:
        text, details = _text_and_details(message, "tool_call" if is_wrapped else call.tool)
        is_error = is_true(message.get("iserror"))
        if is_wrapped and "content" in (inner := fields_of(details.get("result"))):
            text, details = _text_and_details(inner, call.tool)
            is_error |= is_true(inner.get("iserror"))
        status = keyword(details.get("status"))
        call.result, call.outcome = text, None
        if is_error and text.startswith(_NO_RESULT):
            call.outcome = "unfinished"
        elif _is_denied(status, label(details.get("error")) or text, is_error=is_error):
            call.outcome = "denied"
        elif call.tool.lower() in _SHELLS and "command" in fields_of(call.params):
            self._record_command(call, text, details, is_error=is_error)
        elif call.tool == "process" and self._follow_up(call, text, details):
            call.outcome = "ok"
        elif is_error or status == "error" or (call.tool == "process" and status == "failed"):
            call.outcome = "failed"
        elif call.tool in _FILE_TOOLS:
            call.outcome = "ok"
        elif call.tool == "sessions_spawn":
            self.spawned.append((call, label(details.get("childsessionkey"))))

    def notify(self, text: str) -> None:
        """Take up the notices of commands that ended while the agent was not looking."""
        for notice in _NOTICE.finditer(text):
            ending, about, output = notice.groups()
            names = (word.rpartition("=")[2] for word in about.replace(",", " ").split())
            if launch := next(filter(None, map(self._launches.get, names)), None):
                code = _NOTIFIED_CODE.search(about)
                outcome: RecordedOutcome = "denied" if ending == "denied" else "ok" if code else "failed"
                _settle(launch, outcome, integer(code and code[1]))
                self._append(launch, output)

    def finish(self) -> None:
        self._later_output.write_results()

    def _record_command(self, call: Action, text: str, details: Fields, *, is_error: bool) -> None:
        output, _, last_line = text.rstrip().rpartition("\n")
        status, stated = keyword(details.get("status")), _EXIT.fullmatch(last_line)
        call.exit_code = integer(details.get("exitcode"))
        # pi flags every failed command, so without its flag such a line is the command's own.
        if stated and call.exit_code != 0 and (is_error or last_line.startswith("(") or call.tool == "exec"):
            call.exit_code, call.result = int(stated[1]), output.rstrip()
        launch = None if call.exit_code is not None else _LAUNCH.search(text[:1000])
        is_cut_off = call.exit_code is None and _CUT_OFF.fullmatch(last_line)
        if is_error or call.exit_code or is_cut_off or status in ("failed", "error"):
            call.outcome = "failed"
        elif launch or status in ("running", "approvalpending"):
            call.outcome = "running"
            if name := label(first(details, "sessionid", "approvalid")) or (launch and launch[1]):
                self._launches[name] = self._launches[name[:_SHORT_ID]] = call
        else:
            call.outcome = "ok"

    def _follow_up(self, call: Action, text: str, details: Fields) -> bool:
        """What a look at a background command shows belongs to the call that started it. False if it shows nothing."""
        for listed in map(fields_of, items_of(details.get("sessions"))):
            launch = self._launches.get(label(listed.get("sessionid")) or "")
            if launch and (code := integer(listed.get("exitcode"))) is not None:
                _settle(launch, "ok", code)
        params = fields_of(call.params)
        action, launch = keyword(params.get("action")), self._launches.get(label(params.get("sessionid")) or "")
        if launch is None or text.startswith(("No session found", "No active session", "Unable to")):
            return False
        if action in ("kill", "remove"):
            _settle(launch, "unfinished", None)
            return True
        end = next(reversed(list(_POLL_END.finditer(text, max(0, len(text) - 1000)))), None)
        code = integer(details["exitcode"]) if "exitcode" in details else integer(end and end["code"])
        if action not in ("poll", "log") or (code is None and not end and keyword(details.get("status")) == "error"):
            return False
        if end and end["stop"]:
            _settle(launch, "unfinished", None)
        elif (end and end["signal"]) or keyword(details.get("status")) == "failed":
            _settle(launch, "failed", code)
        elif code is not None:
            _settle(launch, "ok", code)
        self._append(launch, text[: end.start()] if end else text)
        return True

    def _append(self, launch: Action, output: str) -> None:
        if (output := output.strip()) not in _NO_OUTPUT:
            self._later_output.add(launch, output)


def _text_and_details(message: Fields, tool: str) -> tuple[str, Fields]:
    """Most of OpenClaw's own tools answer with their details as JSON, which stands in where `details` was removed."""
    text, details = text_of(message.get("content")), fields_of(message.get("details"))
    if not details and text.startswith("{"):
        with suppress(FormatError):
            details = fields_of(parse_json(text))
        if tool in _SHOWS_CONTENT and details.keys() != {"status", "tool", "error"}:
            details = {}
    return text, details


def _is_denied(status: str, text: str, *, is_error: bool) -> bool:
    is_refusal = (is_error or status in ("error", "failed")) and _DENIAL.match(text)
    return bool(is_refusal) or status in ("approvalunavailable", "forbidden") or (is_error and status == "blocked")


def _settle(launch: Action, outcome: RecordedOutcome, exit_code: int | None) -> None:
    if launch.outcome == "running":
        launch.outcome, launch.exit_code = "failed" if outcome == "ok" and exit_code else outcome, exit_code
