"""What came of each call. `success` says only that the tool ran: it is true for a command that failed."""

from agentscore_core.model.session import Action, RecordedOutcome
from agentscore_core.readers.calls import as_preview, end_command
from agentscore_core.readers.fields import Fields, fields_of, first, integer, is_true, keyword, label, text_of
from agentscore_core.support.patterns import regex

_SHELLS = frozenset({"bash", "powershell", "local_shell", "run_in_terminal"})
_FOLLOW_UP = regex(r"(read|write|stop)_(?:bash|powershell)")
_ENDED = regex(r"<(?:exited|[^<>\n]{1,200} completed) with exit code (-?\d{1,10})>\s*$")
_GOES_ON = regex(r"<[^<>\n]{0,300}?\b(?:still running|(?:started in|moved to) (?:detached )?background)[^\n]*>\s*$")
_SHELL_ID = regex(r"\b(?:shellId|sessionId|id): ([^\s>,]+?)\.?(?:[\s>,]|$)")
_LONGEST_NOTICE = 1000
_DENIAL = regex(r"Permission (?:to run this tool was )?denied (?:and|due|because)|Denied by |The user rejected")
_INTERRUPTION = regex(r"The execution of this tool, or a previous tool was interrupted|\b[Oo]peration (?:was )?abort")


def output_of(data: Fields) -> str:
    result, error = data.get("result"), data.get("error")
    shown = first(fields_of(result), "content", "detailedcontent") if isinstance(result, dict) else result
    return text_of(shown) or text_of(fields_of(error).get("message") or error)


class Results:
    """Joins results to calls. What later calls see of a background command belongs to the call that started it."""

    def __init__(self) -> None:
        self._calls: dict[str | None, tuple[Action, int]] = {}
        self._shells: dict[str | None, Action] = {}
        self._outputs: dict[int, tuple[Action, list[str]]] = {}
        self._ended_subagents: dict[str | None, RecordedOutcome] = {}

    def expect(self, call: Action, depth: int) -> bool:
        """Wait for a call's result. False if it is waiting already; some models use an id again once it is answered."""
        known = self.find(call.id)[0]
        if call.id and known and not known.has_result:
            return False
        call.outcome = "unfinished"
        self._calls[call.id] = (call, depth)
        return True

    def find(self, call_id: str | None) -> tuple[Action | None, int]:
        """The call, and how deep among the subagents it was made."""
        return self._calls.get(call_id, (None, 0))

    def record(self, call_id: str | None, data: Fields) -> bool:
        """False if there is no such call."""
        if (call := self.find(call_id)[0]) is None:
            return False
        call.result = text = output_of(data)
        if data.get("error") or (data.get("success") is not None and not is_true(data["success"])):
            call.outcome = _kind_of_error(keyword(fields_of(data.get("error")).get("code")), text)
            call.exit_code = _exit_code(data, text) or None
        elif call.tool in _SHELLS:
            self._record_command(call, data, text)
        elif text.startswith("Agent started in background"):
            call.outcome = self._ended_subagents.get(call_id, "running")
        else:
            call.outcome = "ok"
            if follow_up := _FOLLOW_UP.fullmatch(call.tool):
                self._follow_up(follow_up[1], call, data)
        return True

    def notify(self, notice: Fields) -> None:
        command, exit_code = self._shells.get(label(notice.get("shellid"))), integer(notice.get("exitcode"))
        if command and command.outcome == "running" and exit_code is not None:
            end_command(command, exit_code)

    def end_subagent(self, call_id: str | None, *, failed: bool) -> None:
        self._ended_subagents[call_id] = "failed" if failed else "ok"
        if (call := self.find(call_id)[0]) and call.outcome == "running":
            call.outcome = self._ended_subagents[call_id]

    def finish(self) -> None:
        for call, outputs in self._outputs.values():
            call.result = "\n".join(filter(None, outputs)) or call.result

    def _record_command(self, call: Action, data: Fields, text: str) -> None:
        call.result = _own_output(text)
        if notice := _GOES_ON.search(text[-_LONGEST_NOTICE:]):
            named = _SHELL_ID.search(notice[0])
            self._shells[named[1] if named else _shell_id(call)] = call
            self._outputs[id(call)] = (call, [call.result])
            call.outcome, call.result = "running", text
        elif (exit_code := _exit_code(data, text)) is not None:
            end_command(call, exit_code)
        else:
            call.outcome = None if text else "running"

    def _follow_up(self, verb: str, call: Action, data: Fields) -> None:
        if (command := self._shells.get(_shell_id(call))) is None:
            return
        if verb == "stop":  # A server that the agent stops did not fail.
            del self._shells[_shell_id(call)]
            return
        outputs, output = self._outputs[id(command)][1], _own_output(call.result)
        if output.startswith(outputs[-1]):  # A read may repeat all that came before.
            outputs.pop()
        outputs.append(output)
        if (exit_code := _exit_code(data, call.result)) is not None:
            end_command(command, exit_code)


def _shell_id(call: Action) -> str | None:
    return label(first(fields_of(call.params), "shellid", "sessionid"))


def _exit_code(data: Fields, text: str) -> int | None:
    stated = _ENDED.search(text[-_LONGEST_NOTICE:])
    recorded = integer(fields_of(data.get("shellexecution")).get("exitcode"))
    return int(stated[1]) if recorded is None and stated else recorded


def _own_output(text: str) -> str:
    """Without the notice in its last line."""
    tail = text[-_LONGEST_NOTICE:]
    if notice := _ENDED.search(tail) or _GOES_ON.search(tail):
        text = text[: len(text) - len(notice[0])].rstrip()
    return as_preview(text) if text.startswith("Output too large to read at once") else text


def _kind_of_error(code: str, text: str) -> RecordedOutcome:
    if code in ("denied", "rejected") or _DENIAL.match(text):
        return "denied"
    return "unfinished" if code in ("aborted", "cancelled") or _INTERRUPTION.search(text[:200]) else "failed"
