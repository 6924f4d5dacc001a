"""What came of each call. Gemini CLI reports a failed command as a success, with the exit code in the text."""

import re
from typing import Any

from agentscore_core.model.session import Action
from agentscore_core.readers.calls import LaterOutput
from agentscore_core.readers.fields import Fields, fields_of, integer, is_true, keyword, params_of, text_of
from agentscore_core.support.patterns import regex

_WRAPPERS = frozenset({"output", "result", "content", "returnvalue", "error"})
_SHELLS = frozenset({"run_shell_command", "execute_bash_command"})
_FILE_TOOLS = frozenset(
    "read_file read_many_files write_file replace list_directory glob grep_search search_file_content".split()
)
_DENIAL = regex(r"\[Operation Cancelled\]|Tool execution (?:for .{1,200} )?(?:denied by policy|blocked)")
_STOPPED = ("Command was cancelled by user", "Command was automatically cancelled")
_LAUNCH = regex(r"Command (?:is running in|moved to) background\W{1,3}PID: (\d{1,10})")
_LISTED_END = regex(r"^- \[PID (\d{1,10})\] EXITED: .*\(Exit Code: (-?\d{1,10})\)$", re.MULTILINE)
_NOTIFIED_END = regex(r"\[Background command completed (successfully|with error).{0,1000}?-(\d{1,10})\.log\]")
_TRAILER = ("Process Group PGID", "Background PIDs", "Signal", "Exit Code")  # From the last line up.
_OUTPUT_START = regex(r"\A(?:Output|Stdout): |^Directory: .*\n(?:Output|Stdout): ", re.MULTILINE)


class Results:
    """Gives calls their results, and follows the commands that go on in the background until they end."""

    def __init__(self) -> None:
        self._launches: dict[int | None, Action] = {}
        self._later_output = LaterOutput()

    def record(self, call: Action, response: Any, status: str = "") -> None:
        """`status` is Gemini CLI's own word for how the call ended, which the API's contents lack."""
        fields = fields_of(params_of(response) if isinstance(response, str) else response)
        filled = [name for name, value in fields.items() if value is not None]
        call.result = fields[filled[0]] if len(filled) == 1 and filled[0] in _WRAPPERS else response
        call.result = _unwrapped(call.result) if isinstance(call.result, str) else _without_media(call.result)
        text = call.result if isinstance(call.result, str) else ""
        is_error = bool(fields.get("error")) or is_true(fields.get("iserror")) or status == "error"
        if call.tool in _SHELLS and text.startswith(_STOPPED):
            call.outcome = "unfinished" if "by user" in text[:40] else "failed"
        elif status == "cancelled" or (is_error and _DENIAL.match(text)):
            call.outcome = "denied"
        else:
            call.outcome = "ok" if status == "success" and call.tool in _FILE_TOOLS else None
            if call.tool in _SHELLS and text:
                self._record_command(call, text)
            if is_error:
                call.outcome = "failed"
            else:
                self._follow_up(call, text)

    def notify(self, text: str) -> None:
        """A notice says "successfully" of any command that could be started, so only its output can tell."""
        end = _NOTIFIED_END.search(text)
        if end and (launch := self._launches.get(int(end[2]))):
            if launch.outcome == "running":
                launch.outcome = None if end[1] == "successfully" else "failed"
            self._append(int(end[2]), text[end.end() :].partition("</background_output>")[0])

    def finish(self) -> None:
        self._later_output.write_results()

    def _record_command(self, call: Action, text: str) -> None:
        if launch := _LAUNCH.match(text):
            call.outcome = "running"
            self._launches[int(launch[1])] = call
            return
        trailer: dict[str, str] = {}
        text = text.rstrip()
        for name in _TRAILER:
            rest, _, line = text.rpartition("\n")
            if line.startswith(f"{name}: "):
                trailer[name], text = line.removeprefix(f"{name}: "), rest
        start = _OUTPUT_START.search(text) if text.startswith(("Output: ", "Stdout: ", "Command: ")) else None
        if not (trailer or start):
            return  # A model has summarised the output.
        output = text[start.end() if start else 0 :].removesuffix("\nError: (none)").removesuffix("\nStderr: (empty)")
        call.result = output.removeprefix("(empty)").replace("\nStderr: ", "\n", 1).strip()
        call.exit_code = integer(trailer.get("Exit Code"))
        if call.exit_code or trailer.get("Signal", "0") not in ("0", "(none)"):
            call.outcome = "failed"
        elif trailer.get("Background PIDs", "(none)") != "(none)" and fields_of(call.params).get("isbackground"):
            call.outcome, call.exit_code = "running", None
        elif trailer:  # Newer versions leave out an exit code of 0.
            call.outcome = "ok"

    def _follow_up(self, call: Action, text: str) -> None:
        if call.tool == "list_background_processes":
            for end in _LISTED_END.finditer(text):
                self._settle(int(end[1]), int(end[2]))
        elif call.tool == "read_background_output":
            self._append(integer(fields_of(call.params).get("pid")), text)

    def _settle(self, pid: int, exit_code: int) -> None:
        if launch := self._launches.get(pid):
            launch.outcome, launch.exit_code = "failed" if exit_code else "ok", exit_code

    def _append(self, pid: int | None, output: str) -> None:
        if (launch := self._launches.get(pid)) and output.strip():
            self._later_output.add(launch, output.strip())


def record_execution(call: Action, result: Fields) -> None:
    """The result of code that the API ran itself."""
    ending = keyword(result.get("outcome")).removeprefix("outcome")
    call.result = text_of(result.get("output"))
    call.outcome = "ok" if ending == "ok" else "failed" if ending in ("failed", "deadlineexceeded") else None


def _unwrapped(text: str) -> str:
    opening, closing = "<untrusted_context>\n", "\n</untrusted_context>"
    return text[len(opening) : -len(closing)] if text.startswith(opening) and text.endswith(closing) else text


def _without_media(value: Any) -> Any:
    """The parser has bounded the depth."""
    if isinstance(value, list):
        return [_without_media(item) for item in value]
    if not isinstance(value, dict):
        return value
    is_media = "mimetype" in fields_of(value)
    return {key: _without_media(item) for key, item in value.items() if not (is_media and key in ("data", "blob"))}
