"""One message as its texts, calls and results, in the order they were written."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from agentscore_core.model.session import Action
from agentscore_core.readers.calls import call_of
from agentscore_core.readers.fields import Fields, decoded, fields_of, first, items_of, keyword, label, text_of
from agentscore_core.readers.formats.provider_messages.outputs import Output, output_of
from agentscore_core.readers.formats.provider_messages.wrappers import role_of
from agentscore_core.readers.speech import without_reasoning

Part = str | Action | Output

# Gemini and Bedrock name a block by its one key. The others give it a type, which server tools put a prefix on.
_CALL_KEYS, _RESULT_KEYS = ("functioncall", "tooluse"), ("functionresponse", "toolresult")
_CALL_TYPES = ("toolcall", "tooluse", "functioncall")
_RESULT_TYPES = ("toolcallresponse", "toolresult", "functioncalloutput", "toolcalloutput")
_TEXT_TYPES = ("", "text", "inputtext", "outputtext", "refusal")
_UNSEEN_TYPES = ("thinking", "redactedthinking", "reasoning", "reasoningcontent", "image", "imageurl")


@dataclass
class Message:
    role: str
    parts: list[Part] = field(default_factory=list)
    has_nameless_call: bool = False

    @property
    def text(self) -> str:
        return "\n".join(part for part in self.parts if isinstance(part, str))

    @property
    def calls(self) -> list[Action]:
        return [part for part in self.parts if isinstance(part, Action)]


def message_of(fields: Fields, default_role: str = "") -> Message:
    message = Message(role_of(fields) or default_role)
    content = fields.get("parts") or fields.get("contents") or fields.get("content")
    if _is_call_or_result(keyword(fields.get("type"))) and not fields.get("role"):  # An item of the Responses API.
        content = [fields]
    blocks = _blocks(content)
    is_answer = message.role == "tool" or (message.role != "assistant" and fields.get("toolcallid"))
    has_own_blocks = any(_is_result(block) or keyword(block.get("type")) == "toolcall" for block in blocks)
    if is_answer and not has_own_blocks:
        content = blocks if fields.get("contents") or fields.get("parts") else content
        return Message("tool", [output_of("" if content is None else content, fields)])
    parts = _with_listed_calls([part for block in blocks for part in _parts(block)], fields)
    for is_text, run in groupby(parts, key=lambda part: isinstance(part, str)):
        if not is_text:
            found = list(run)
            message.has_nameless_call |= any(part is None for part in found)
            message.parts.extend(part for part in found if part is not None)
        elif text := _joined([str(part) for part in run], message.role, blocks):
            message.parts.append(text)
    return message


def _joined(texts: list[str], role: str, blocks: list[Fields]) -> str:
    # Citations split a reply in the middle of its sentences.
    text = ("" if any(block.get("citations") for block in blocks[:50]) else "\n").join(texts)
    return (without_reasoning(text) if role == "assistant" else text).strip()


def _blocks(content: Any) -> list[Fields]:
    if isinstance(content, str) and content.startswith("["):  # Tracers write blocks as JSON in a string.
        blocks = [fields_of(item) for item in items_of(decoded(content))]
        if any(map(_is_block, blocks)):
            return list(map(_plain, blocks))
    items = content if isinstance(content, list) else [content]
    blocks = [fields_of(item) if isinstance(item, dict) else {"text": text_of(item)} for item in items]
    return [_plain(fields_of(block.get("messagecontent")) or block) for block in blocks]


def _plain(block: Fields) -> Fields:
    """The GenAI conventions keep a text part's text under `content`."""
    is_genai_text = keyword(block.get("type")) == "text" and block.get("text") is None
    return block | {"text": block.get("content")} if is_genai_text else block


def _is_block(block: Fields) -> bool:
    kind = keyword(block.get("type"))
    if kind:
        return kind in _TEXT_TYPES or kind in _UNSEEN_TYPES or _is_call_or_result(kind)
    return len(block) == 1 and not block.keys().isdisjoint(("text", *_CALL_KEYS, *_RESULT_KEYS))


def _is_call_or_result(kind: str) -> bool:
    return kind.endswith(_CALL_TYPES + _RESULT_TYPES)


def _is_result(block: Fields) -> bool:
    return keyword(block.get("type")).endswith(_RESULT_TYPES) or isinstance(first(block, *_RESULT_KEYS), dict)


def _parts(block: Fields) -> Iterator[Part | None]:
    """None stands for a call without a name."""
    kind = keyword(block.get("type"))
    if _is_result(block):
        body = fields_of(first(block, *_RESULT_KEYS)) or block
        output = output_of(first(body, "response", "result", "output", "content"), body)
        output.call_id = output.call_id or label(body.get("id"))
        output.failed |= keyword(fields_of(output.content).get("type")).endswith("error")
        yield output
    elif kind.endswith(_CALL_TYPES) or isinstance(first(block, *_CALL_KEYS), dict):
        yield _call(fields_of(first(block, *_CALL_KEYS)) or block)
    elif kind in _TEXT_TYPES and not block.get("thought") and (text := text_of(block)):
        yield text


def _call(fields: Fields) -> Action | None:
    fields = fields_of(fields.get("toolcall")) or fields
    call = call_of(fields)
    if call:
        call.id = label(first(fields, "callid", "toolcallid", "tooluseid")) or call.id
    return call


def _with_listed_calls(parts: list[Part | None], fields: Fields) -> list[Part | None]:
    """Calls are listed beside the content. A block that repeats one only says where in the text it was made."""
    listed = _listed_calls(fields)
    unplaced: dict[str | None, deque[Action]] = {}
    for call in filter(None, listed):
        for key in (call.id, call.tool):
            unplaced.setdefault(key, deque()).append(call)
    placed: set[int] = set()
    for at, part in enumerate(parts):
        if isinstance(part, Action) and (twins := unplaced.get(part.id or part.tool)):
            parts[at] = twins.popleft()
            placed.add(id(parts[at]))
    return parts + [call for call in listed if id(call) not in placed]


def _listed_calls(fields: Fields) -> list[Action | None]:
    parsed, invalid = (_listed(fields.get(key)) for key in ("toolcalls", "invalidtoolcalls"))
    if not parsed and not invalid:
        raw = fields_of(fields.get("additionalkwargs"))
        parsed = _listed(raw.get("toolcalls") or raw.get("functioncall") or fields.get("functioncall"))
        if not parsed and (name := fields.get("functioncallname")):
            parsed = [{"name": name, "arguments": fields.get("functioncallargumentsjson")}]
    calls = [_call(item) for item in parsed]
    for item in invalid:  # The model's arguments did not parse, so the tool never ran.
        if call := _call(item):
            call.result, call.outcome = text_of(item.get("error")) or "The arguments were not valid.", "failed"
            calls.append(call)
    return calls


def _listed(value: Any) -> list[Fields]:
    value = decoded(value)
    return [fields_of(item) for item in (value if isinstance(value, list) else [value]) if item]
