"""What a tool returned, without the envelope of MCP, LangChain or a provider."""

from dataclasses import dataclass
from typing import Any

from agentscore_core.model.session import Action
from agentscore_core.readers.fields import Fields, decoded, fields_of, first, integer, is_true, keyword, label, text_of
from agentscore_core.readers.flags import NO_FLAGS, Ending, ending_of
from agentscore_core.readers.formats.provider_messages.wrappers import role_of, unwrapped
from agentscore_core.support.patterns import regex

_MAX_DEPTH = 8
_BLOB_SIZE = 2000
_BLOB = regex(rf"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{{{_BLOB_SIZE},}}={{0,2}}")
_MEDIA = frozenset({"image", "imageurl", "inputimage", "audio", "blob"})
_MCP_KEYS = frozenset({"content", "iserror", "structuredcontent", "meta"})
# What LangChain's middleware writes in the place of a result.
_REJECTED = "User rejected the tool call"
_CANCELLED = "another message came in before it could be completed."


@dataclass
class Output:
    content: Any
    call_id: str | None = None
    tool: str | None = None
    failed: bool = False
    exit_code: int | None = None
    ending: Ending = NO_FLAGS  # what its envelope says

    def settle(self, call: Action) -> list[str]:
        """Give the call this result, and return the warnings. A flag of success only says that the tool ran."""
        text = self.content if isinstance(self.content, str) else ""
        call.result = self.content
        if self.exit_code is not None:
            call.exit_code = self.exit_code
        if text.startswith(_REJECTED):
            call.outcome = "denied"
        elif text.startswith("Tool call ") and text.endswith(_CANCELLED):
            call.outcome = "unfinished"
        else:
            call.outcome = "failed" if self.failed or call.exit_code or call.outcome == "failed" else None
            return [] if call.outcome else self.ending.settle(call)
        return []


def output_of(content: Any, envelope: Fields | None = None) -> Output:
    """`envelope` is the message or block that the content came in."""
    output = Output(content)
    _note(output, envelope or {})
    for _ in range(_MAX_DEPTH):
        data = decoded(output.content)
        fields = unwrapped(data) if isinstance(data, dict) else {}
        kind = keyword(fields.get("type"))
        if fields.get("content") is not None and _is_envelope(fields):
            _note(output, fields)
            output.content = fields["content"] or fields.get("structuredcontent") or ""
        elif kind in ("text", "json", "errortext", "errorjson") and "value" in fields:
            output.failed |= kind.startswith("error")
            output.content = fields["value"]
        else:
            output.failed |= is_true(fields.get("iserror"))
            _note_exit_code(output, fields)
            output.content = _text_of_blocks(data, otherwise=output.content)
            break
    output.content = _without_blobs(output.content)
    return output


def _is_envelope(fields: Fields) -> bool:
    keys = {key for key, value in fields.items() if value is not None}
    is_mcp = keys <= _MCP_KEYS and isinstance(fields["content"], list)
    return is_mcp or role_of(fields) == "tool" or not keys.isdisjoint(("toolcallid", "tooluseid"))


def _note(output: Output, envelope: Fields) -> None:
    output.call_id = output.call_id or label(first(envelope, "toolcallid", "tooluseid", "callid"))
    output.tool = output.tool or label(first(envelope, "toolname", "name"))
    if (ending := ending_of(envelope)) != NO_FLAGS:
        output.ending = ending
        output.failed |= ending.outcome == "failed"
    _note_exit_code(output, fields_of(envelope.get("artifact")))


def _note_exit_code(output: Output, fields: Fields) -> None:
    if (code := integer(first(fields, "exitcode", "returncode"))) is not None:
        output.exit_code = code


def _text_of_blocks(data: Any, otherwise: Any) -> Any:
    if not data or not isinstance(data, list):
        return otherwise
    for block in map(fields_of, data):
        keys = {key for key, value in block.items() if value is not None}
        if keyword(block.get("type")) not in _MEDIA | {"text", "inputtext"} and keys not in ({"text"}, {"image"}):
            return block["json"] if keys == {"json"} and len(data) == 1 else otherwise
    return text_of(data)


def _without_blobs(value: Any, depth: int = 0) -> Any:
    if isinstance(value, str):
        return _BLOB.sub("", value) if len(value) >= _BLOB_SIZE else value
    if isinstance(value, list) and depth < _MAX_DEPTH:
        return [_without_blobs(item, depth + 1) for item in value]
    if isinstance(value, dict) and depth < _MAX_DEPTH:
        return {key: _without_blobs(item, depth + 1) for key, item in value.items()}
    return value
