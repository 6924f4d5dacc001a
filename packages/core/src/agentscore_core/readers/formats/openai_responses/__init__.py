"""OpenAI Responses items: a bare list of them, a request, a response, both together, or an Agents SDK run."""

from collections.abc import Iterator
from typing import Any

from agentscore_core.model.session import Reply, Session
from agentscore_core.readers.builder import SessionBuilder
from agentscore_core.readers.fields import Fields, fields_of, first, items_of, keyword, label, telling_messages, text_of
from agentscore_core.readers.formats.openai_responses.conversation import Conversation
from agentscore_core.readers.formats.openai_responses.items import CALL_TYPES, RESULT_TYPES
from agentscore_core.readers.io.records import FormatError

_ROLELESS_TYPES = CALL_TYPES | RESULT_TYPES | {"reasoning", "itemreference", "mcplisttools"}
_HISTORY_KEYS = ("input", "originalinput", "inputitems", "items", "history", "data", "messages")
_OUTPUT_KEYS = ("output", "newitems", "generateditems")


def matches(fields: Fields) -> bool:
    if "responsescreateparams" in fields or keyword(fields.get("object")) == "response":
        return True
    if "messages" in fields:
        return any(map(_is_roleless_item, telling_messages(fields)))
    request, response = _request(fields), _response(fields)
    if any("role" in fields_of(item) for item in items_of(request.get("input"))):
        return not any(items_of(fields.get(key)) for key in ("toolcalls", "actions", "steps"))
    lists = [*map(request.get, _HISTORY_KEYS), *map(response.get, _OUTPUT_KEYS)]
    return any(_is_item(fields_of(item)) for items in lists for item in items_of(items))


def read(fields: Fields) -> Iterator[Session]:
    request, response = _request(fields), _response(fields)
    builder = SessionBuilder()
    builder.describe(response | fields_of(fields.get("session")) | {k: v for k, v in fields.items() if v is not None})
    builder.session.model = builder.session.model or label(request.get("model"))
    builder.session.started_at = builder.session.started_at or builder.time(_creation_time(response))
    conversation = Conversation(builder)
    conversation.add_system(text_of(request.get("instructions") or response.get("instructions")))
    conversation.add_all([*_history(request), *_output(response)])
    if not (turns := builder.session.turns):
        raise FormatError("not a session: it has no prompt, call or reply")
    if not (turns[-1].steps and isinstance(turns[-1].steps[-1], Reply)):
        final = first(response, "finaloutput", "output", "outputtext")
        if isinstance(final, str):
            builder.reply(final)
    if any(each.get(key) for each in (request, response) for key in ("previousresponseid", "conversation")):
        builder.warn("The request continues a stored conversation, whose calls it lacks.", partial=True)
    elif turns[0].prompt is None:
        builder.warn("The log has a response without its request, so calls may be missing.", partial=True)
    if keyword(response.get("status")) in ("incomplete", "failed", "cancelled"):
        builder.interrupt(for_good=True)
    yield builder.finish()


def _is_roleless_item(item: Fields) -> bool:
    return item.get("role") is None and keyword(item.get("type")) in _ROLELESS_TYPES


def _is_item(item: Fields) -> bool:
    item = fields_of(item.get("rawitem")) or item
    if _is_roleless_item(item):
        return bool(item.keys() & {"callid", "id"})
    kinds = (keyword(fields_of(part).get("type")) for part in items_of(item.get("content")))
    return "role" in item and any(kind in ("inputtext", "outputtext") for kind in kinds)


def _request(fields: Fields) -> Fields:
    return _body(first(fields, "responsescreateparams", "request", "body")) or fields


def _response(fields: Fields) -> Fields:
    return _body(fields.get("response")) or fields


def _body(value: Any) -> Fields:
    """Batch files and HTTP logs put it under `body`."""
    fields = fields_of(value)
    return fields_of(fields.get("body")) or fields


def _creation_time(response: Fields) -> Any:
    """Servers that imitate the API fill in 0 or 1."""
    return None if (time := response.get("createdat")) in (0, 1) else time


def _history(request: Fields) -> list[Any]:
    for key in _HISTORY_KEYS:
        if isinstance(value := request.get(key), list) and value:
            return value[::-1] if key == "data" and _is_newest_first(value) else value
    prompt = first(request, "input", "originalinput")
    return [{"role": "user", "content": prompt}] if isinstance(prompt, str) else [prompt]


def _is_newest_first(items: list[Any]) -> bool:
    """The API lists stored items that way unless asked otherwise."""
    top, bottom = (keyword(fields_of(item).get("role")) for item in (items[0], items[-1]))
    return top not in ("user", "system", "developer") and bottom in ("user", "system", "developer")


def _output(response: Fields) -> list[Any]:
    output = first(response, *_OUTPUT_KEYS)
    return [output] if isinstance(output, dict) else items_of(output)
