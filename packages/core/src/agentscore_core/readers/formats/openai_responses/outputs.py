"""What a result item says of its call. Few have an error flag, so most of it is in a header that a harness wrote."""

import re
from contextlib import suppress
from typing import Any, NamedTuple

from agentscore_core.model.session import Action, RecordedOutcome
from agentscore_core.readers.fields import Fields, fields_of, first, integer, items_of, keyword, text_of
from agentscore_core.readers.flags import ending_of
from agentscore_core.readers.io.records import FormatError, parse_json
from agentscore_core.support.patterns import regex

_PART_TYPES = frozenset(
    "text inputtext outputtext image inputimage inputaudio file inputfile computerscreenshot encryptedcontent".split()
)
_BLOB = regex(r"data:[\w/+.-]{1,80};base64,[\w+/=-]{100,}|(?<=\"data\":\")[\w+/=]{1000,}")
_RETURN_CODE = regex(r"\s*<returncode>(-?\d{1,10})</returncode>\s*")
_HEADER = regex(
    r"(?=Chunk ID: |Wall time|Exit code: |Process (?:exited|running) |Script (?:completed|failed|running|terminated))"
    r"((?:[^\n]{1,200}\n){1,8}?)Output:(?:\n|$)"
)
_END_OF_ECHO = regex(r"\n(?=(?:Chunk ID: \w{1,40}\n)?Wall time: )")
_EXIT_CODE = regex(r"^(?:Process exited with code|Exit code:) (-?\d{1,10})$", re.MULTILINE)
_HANDLE = regex(r"^(?:Process|Script) running with (session|cell) ID (\S+)$", re.MULTILINE)
_OPENINGS: dict[str, RecordedOutcome] = {
    "Script completed": "ok",
    "Script failed": "failed",
    "Script terminated": "unfinished",
}
_AGENTS_SDK_OPENINGS: dict[str, RecordedOutcome] = {
    "An error occurred while running the tool": "failed",
    "An error occurred while parsing tool arguments": "failed",
    "Tool execution was not approved": "denied",
}


class Output(NamedTuple):
    result: Any
    outcome: RecordedOutcome | None = None
    exit_code: int | None = None
    handle: str | None = None  # what later calls poll while the work goes on: "session 7", "cell 2"

    @property
    def text(self) -> str:
        return self.result if isinstance(self.result, str) else ""

    def give_to(self, call: Action) -> None:
        call.result, call.outcome, call.exit_code = self.result, self.outcome, self.exit_code


def exited(result: Any, exit_code: int) -> Output:
    return Output(result, "failed" if exit_code else "ok", exit_code)


def json_object(text: str) -> Fields:
    """The fields of a text that is one JSON object. Any other text has none."""
    with suppress(FormatError):
        if text.lstrip().startswith("{"):
            return fields_of(parse_json(text))
    return {}


def output_of(item: Fields) -> Output:
    output = _read(first(item, "output", "result", "content", "tools"))
    if ending_of(item).failed and output.outcome in (None, "ok"):
        return output._replace(result=output.result or item.get("error"), outcome="failed")
    if keyword(item.get("type")) == "applypatchcalloutput" and keyword(item.get("status")) == "completed":
        return output._replace(outcome="ok")
    return output


def _read(value: Any) -> Output:
    if isinstance(value, str):
        return read_text(value)
    parts = [fields_of(part) for part in (value if isinstance(value, list) else [value])]
    if parts and all(keyword(part.get("type")) in _PART_TYPES for part in parts):
        texts = [text for part in parts if (text := text_of([part]))]
        if len(texts) > 1 and texts[0].endswith("Output:\n"):
            texts[0] = texts[0].removesuffix("\n")
        return read_text("\n".join(texts))
    if parts and all("outcome" in part and part.keys() & {"stdout", "stderr"} for part in parts):
        return _of_commands(parts)
    fields = fields_of(value)
    if isinstance(content := fields.get("content"), str) and fields.keys() <= {"content", "success"}:
        output = read_text(content)
        return output._replace(outcome=output.outcome or "failed") if fields.get("success") is False else output
    return _with_metadata(fields) or Output(value)


def read_text(text: str) -> Output:
    if ";base64," in text or '"data":"' in text:
        text = _BLOB.sub("", text)
    if code := _RETURN_CODE.match(text):
        return exited(text[code.end() :].removeprefix("<output>\n").rstrip().removesuffix("</output>"), int(code[1]))
    # The header may open with an echo of the command, which can hold anything.
    echo = _END_OF_ECHO.search(text) if text.startswith("Command: ") else None
    if header := _HEADER.match(text, echo.end() if echo else 0):
        return _under_header(header[1], text[header.end() :])
    if '"metadata"' in text and (output := _with_metadata(json_object(text))):
        return output
    return Output(text, _by_opening(text, _AGENTS_SDK_OPENINGS))


def _under_header(header: str, text: str) -> Output:
    if code := _EXIT_CODE.search(header):
        return exited(text, int(code[1]))
    if handle := _HANDLE.search(header):
        return Output(text, "running", handle=f"{handle[1]} {handle[2]}")
    return Output(text, _by_opening(header, _OPENINGS))


def _by_opening(text: str, outcomes: dict[str, RecordedOutcome]) -> RecordedOutcome | None:
    return next((outcome for opening, outcome in outcomes.items() if text.startswith(opening)), None)


def _with_metadata(fields: Fields) -> Output | None:
    exit_code = integer(fields_of(fields.get("metadata")).get("exitcode"))
    return None if exit_code is None or "output" not in fields else exited(fields["output"], exit_code)


def _of_commands(commands: list[Fields]) -> Output:
    """The built-in shell tool takes several commands a call, and reports on each."""
    text = text_of([text_of(command.get(stream)) for command in commands for stream in ("stdout", "stderr")])
    endings = [fields_of(command["outcome"]) for command in commands]
    codes = [code for ending in endings if (code := integer(ending.get("exitcode"))) is not None]
    if any(codes) or len(codes) == len(commands):
        return exited(text, next(filter(None, codes), 0))
    return Output(text, "failed" if any(keyword(ending.get("type")) == "timeout" for ending in endings) else None)


def hosted_output(item: Fields) -> Output:
    """The result of a tool that the provider ran, which stands in the call's own item."""
    status, result = keyword(item.get("status")), first(item, "output", "results", "outputs")
    if keyword(item.get("type")) == "codeinterpretercall":
        result = text_of([fields_of(each).get("logs") for each in items_of(result)])
    if ending_of(item).failed:
        return Output(item.get("error") or result, "failed")
    if result is None and status not in ("completed", "") and not item.get("result"):
        return Output(None, "unfinished")
    # For a tool that ran code or asked a server, "completed" says only that an answer came.
    return _read(result) if result else Output("", "ok")
