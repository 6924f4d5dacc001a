"""The Gemini API's contents: a request, a response, both, or a chat's history."""

from collections.abc import Iterator
from typing import Any

from agentscore_core.model.session import Session
from agentscore_core.readers.fields import Fields, fields_of, first, items_of, keyword, label
from agentscore_core.readers.formats.gemini.conversation import Conversation, parts_of, visible_texts
from agentscore_core.readers.io.records import FormatError

_PART_KEYS = frozenset({"text", "functioncall", "functionresponse", "inlinedata", "filedata", "executablecode"})
_FOREIGN_PART_KEYS = frozenset({"type", "kind", "partkind"})
_CONTENTS_TO_RECOGNISE = 5
STOCK_PROMPTS = ("You are Gemini CLI", "You are an interactive CLI agent", "You are a non-interactive CLI agent")
_FINISHED = frozenset({"", "stop", "finishreasonunspecified"})


def matches(fields: Fields) -> bool:
    request, responses = _exchange(fields)
    contents = [*_contents(request)[:_CONTENTS_TO_RECOGNISE], *(_answer(each).get("content") for each in responses[:1])]
    for content in map(fields_of, contents):
        if parts := [part for part in parts_of(content.get("parts")) if part]:
            return all(map(_FOREIGN_PART_KEYS.isdisjoint, parts)) and not all(map(_PART_KEYS.isdisjoint, parts))
    return False


def read(fields: Fields) -> Iterator[Session]:
    request, responses = _exchange(fields)
    conversation = Conversation()
    conversation.builder.describe(request | fields)
    session, contents = conversation.builder.session, _contents(request)
    if responses:  # The SDK's record of the calls that it made itself starts with the request's contents.
        contents = items_of(responses[-1].get("automaticfunctioncallinghistory")) or contents
        session.model = session.model or label(responses[-1].get("modelversion"))
    system = [system_instruction(request)]
    for number, content in enumerate([*contents, *(_model_content(each) for each in responses)], 1):
        try:
            add_content(conversation, content, system)
        except FormatError as error:
            raise FormatError(f"message {number}: {error}") from None
    conversation.finish()
    if not session.turns:
        raise FormatError("not a session: it holds no conversation")
    if responses and (not responses[-1].get("candidates") or _reason(responses[-1]) not in _FINISHED):
        conversation.builder.interrupt(for_good=True)
    if responses and not contents:
        conversation.builder.warn("The log is a response without its request, so calls may be missing.", partial=True)
    session.system_prompt = "\n\n".join(text for text in system if text and not text.startswith(STOCK_PROMPTS)) or None
    yield session


def _exchange(fields: Fields) -> tuple[Fields, list[Fields]]:
    """The request, and the response, which a stream gives in chunks."""
    response = fields.get("response")
    chunks = [fields] if "candidates" in fields else map(fields_of, items_of(response) or [response])
    responses = [chunk for chunk in chunks if "candidates" in chunk or "promptfeedback" in chunk]
    return fields_of(fields.get("request")) or fields, responses


def _contents(request: Fields) -> list[Any]:
    contents = first(request, "contents", "history", "messages")
    return contents if isinstance(contents, list) else [contents] if contents else []


def _answer(response: Fields) -> Fields:
    """Further candidates are alternatives, which the user did not see."""
    return fields_of(next(iter(items_of(response.get("candidates"))), None))


def _reason(response: Fields) -> str:
    return keyword(_answer(response).get("finishreason"))


def _model_content(response: Fields) -> Fields:
    return fields_of(_answer(response).get("content")) | {"role": "model"}


def system_instruction(request: Fields) -> str:
    instruction = (fields_of(request.get("config")) | request).get("systeminstruction")
    return "\n".join(visible_texts(parts_of(fields_of(instruction).get("parts") or instruction))).strip()


def add_content(conversation: Conversation, item: Any, system: list[str]) -> None:
    if not isinstance(item, dict | str | None):
        raise FormatError("it is not an object")
    content = fields_of(item)
    role = keyword(content.get("role"))
    parts = parts_of(content.get("parts") if role or "parts" in content else item)
    if content.get("content") or content.get("toolcalls") or not all(map(_FOREIGN_PART_KEYS.isdisjoint, parts)):
        raise FormatError("it has another format's content, so these are not Gemini's contents")
    if role in ("model", "assistant") or any("functioncall" in part for part in parts):
        conversation.add_model_parts(parts)
    elif role in ("user", "function", "tool", ""):
        conversation.add_user_parts(parts)
    elif role != "system":
        raise FormatError(f"it has the role {content['role']!r}, which Gemini's contents don't have")
    elif any(turn.steps for turn in conversation.builder.session.turns[:1]):
        conversation.builder.context("\n".join(visible_texts(parts)))
    else:
        system.append("\n".join(visible_texts(parts)).strip())
