"""What came of a call. Few results have a flag: errors, denials and exit codes are in the text."""

from typing import Any

from agentscore_core.model.session import Action
from agentscore_core.readers.calls import as_preview, end_command
from agentscore_core.readers.fields import Fields, decoded, fields_of, is_true, keyword, tag_text, text_of
from agentscore_core.support.patterns import regex

_DENIAL = regex(
    r"The user denied this operation|Skipping tool|Tool was interrupted and not executed|Tool \[\w+\] was not executed"
)
_ERROR = regex(
    r"The tool execution failed|Missing value for required parameter|Access to .{1,500} is blocked by|<error_details>"
    r"|Unable to apply diff|Tool '\w+' is not available|Error(?: \w+ing [^\n:]{1,60})?:"
)
_NO_ENDING = (
    "Task was interrupted before",
    "Command was cancelled",
    "The command was cancelled",
    "The command was terminated",
    "Command terminated by signal",
)
_GOES_ON = ("Command is still running", "Command timed out", "Command execution timed out")
_STATUS = regex(r"(?:Command (?:executed|failed)|\[Command exited)[^\n]*(?:\nExit code: [^\n]*)?(?:\n+Output:)?\n?")
_EXIT_CODE = regex(r"(?:[Ee]xit code:?|exited with code) (-?\d{1,10})")
_NOT_CAPTURED = regex(r"output could not be captured|command execution status is unknown")
_FINAL_CONTENT = "Here is the full, updated content"


def record(call: Action, text: str, *, is_error: bool = False) -> None:
    """From the text of a result."""
    status = fields_of(decoded(text)) if text.startswith('{"status"') else {}  # Roo Code's
    state = keyword(status.get("status"))
    is_command = "command" in call.params and call.tool in ("execute_command", "run_commands")
    call.result, call.outcome = text, None
    if state == "denied" or _DENIAL.match(text):
        call.outcome = "denied"
    elif text.startswith(_NO_ENDING):
        call.outcome = "unfinished"
    elif is_command and (text.startswith(_GOES_ON) or _STATUS.match(text)):
        _record_command(call, text)
    elif is_error or state == "error" or _is_an_error(call, text):
        call.result, call.outcome = tag_text(text, "error") or text, "failed"
    elif "<final_file_content" in text:  # The whole file follows, whose words are no verdict on the edit.
        call.result, call.outcome = text.partition(_FINAL_CONTENT)[0].rstrip(), "ok"


def reports_in(content: Any) -> list[Fields]:
    """Cline 3 answers with `{"query", "result", "error", "success"}`, for each command or file."""
    content = decoded(content)
    items = [fields_of(item) for item in (content if isinstance(content, list) else [content])]
    return items if all("query" in item and "success" in item for item in items) else []


def record_reports(call: Action, reports: list[Fields]) -> None:
    failed = not any(is_true(report.get("success")) for report in reports)
    shown = (report for report in reports if failed or is_true(report.get("success")))
    text = "\n".join(text_of(report.get("result") or report.get("error")) for report in shown)
    if call.tool == "run_commands" and not failed:
        call.result = text
        end_command(call, 0)
    else:
        record(call, text, is_error=failed)
        call.outcome = call.outcome or ("failed" if failed else "ok")


def add_terminal_output(running: dict[str, Action], environment: str) -> None:
    """What a command prints after its call has returned is shown under `# ... Terminals`."""
    for section in environment.split("\n# ") if running else ():
        heading, *terminals = section.split("\n## ")
        for terminal in terminals if "Terminals" in heading else ():
            name, _, output = terminal.partition("\n### New Output\n")
            command = name.removeprefix("Original command: ").strip("`\n")
            if call := running.get(command):
                call.result = f"{call.result}\n{output.strip()}"
                if heading.lstrip("#\n ").startswith("Inactive"):
                    call.outcome = None
                    call.result = call.result.partition("\n")[2]
                    del running[command]


def _is_an_error(call: Action, text: str) -> bool:
    """A file that is read may open with "Error:"."""
    return bool(_ERROR.match(text)) and not (call.tool.startswith("read_") and text.startswith("Error:"))


def _record_command(call: Action, text: str) -> None:
    if not (status := _STATUS.match(text)):
        call.outcome = "running"
        return
    output = text[status.end() :]
    call.result = as_preview(output) if "persisted. Artifact ID" in output[:100] else output
    if exit_code := _EXIT_CODE.search(status[0]):
        end_command(call, int(exit_code[1]))
    elif "terminated by signal" in status[0]:
        call.outcome = "unfinished"
    elif not output.strip() or _NOT_CAPTURED.search(output[-500:]):
        call.outcome = "running"  # Nothing shows how it ended.
