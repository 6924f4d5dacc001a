"""A response, streamed or not, as the messages that it adds to the history. What is not whole is left out."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple

from agentscore_core.readers.fields import items_of, label
from agentscore_core.readers.io.records import FormatError
from agentscore_core.traffic.bodies import events_in, is_object, is_whole_json, json_in
from agentscore_core.traffic.endpoints import Api
from agentscore_core.traffic.interactions.steps import contents_of
from agentscore_core.traffic.interactions.streams import interaction_in

Json = dict[str, Any]

_WHOLE_ITEMS = re.compile(rb'"response\.(?:output_item\.done|created|completed|incomplete|failed)"')


class Output(NamedTuple):
    """`id` is what a later request may go on from. A `token` resumes an answer that paused midway."""

    messages: list[Json]
    model: str | None = None
    id: str | None = None
    token: str | None = None
    is_pending: bool = False  # a stream ended before the response did


def output_in(api: Api, body: bytes) -> Output:
    """Raises `FormatError`, or whatever comes of a value of the wrong type."""
    read_whole, read_stream = _READERS[api]
    if not is_object(body):
        return read_stream(events_in(body, _WHOLE_ITEMS if api is Api.OPENAI_RESPONSES else None))
    response = json_in(body)
    return Output([]) if response.get("error") and not response.get("output") else read_whole(response)


def made_in_background() -> FormatError:
    return FormatError("it is made in the background")


def _first(alternatives: Any) -> Json:
    for each in alternatives or ():
        if not each.get("index"):
            return each  # type: ignore[no-any-return]
    return {}


def _chat(response: Json) -> Output:
    choice = _first(response["choices"])
    message = {**choice.get("message", {}), "role": "assistant"}
    if choice.get("finish_reason") in ("length", "content_filter", "error"):
        calls = items_of(message.get("tool_calls"))
        message["tool_calls"] = [each for each in calls if is_whole_json(each.get("function", {}).get("arguments", ""))]
        if not is_whole_json((message.get("function_call") or {}).get("arguments")):
            del message["function_call"]
    return Output([message] if choice else [], label(response.get("model")))


@dataclass(slots=True)
class _ChatCall:
    id: str | None = None
    name: str = ""
    pieces: list[str] = field(default_factory=list)

    def add(self, delta: Json) -> None:
        body = delta.get("function") or delta.get("custom") or {}
        self.id = self.id or delta.get("id")
        if (name := body.get("name")) and name != self.name:
            self.name += name
        if piece := body.get("arguments") or body.get("input"):
            self.pieces.append(piece)

    def is_other(self, delta: Json) -> bool:
        """Some servers give all their calls one index, or none."""
        body = delta.get("function") or {}
        if not (self.name and body.get("name")):
            return False
        is_opened_again = str(body.get("arguments")).startswith("{") and len(self.pieces) == 1
        return bool(self.id and delta.get("id") and delta["id"] != self.id) or (
            is_opened_again and is_whole_json(self.pieces[0])
        )

    def joined(self) -> Json:
        arguments = self.pieces[0] if len(self.pieces) == 1 else "".join(self.pieces)
        return {"id": self.id, "function": {"name": self.name, "arguments": arguments}}


def _chat_stream(chunks: list[Any]) -> Output:
    texts, model, ending = [], None, None
    calls: list[_ChatCall] = []
    latest: dict[int | None, _ChatCall] = {}
    for chunk in chunks:
        if chunk is None or "error" in chunk:
            ending = ending or ("error" if chunk and chunk["error"] else "stop" if chunk is None else None)
        if not chunk or not (choice := _first(chunk.get("choices"))):
            continue
        model, ending = model or chunk.get("model"), choice.get("finish_reason") or ending
        delta = choice.get("delta") or {}
        if text := delta.get("content") or delta.get("refusal"):
            texts.append(text if isinstance(text, str) else "".join(part.get("text", "") for part in text))
        for part in delta.get("tool_calls") or ([{"function": old}] if (old := delta.get("function_call")) else ()):
            if (index := part.get("index")) not in latest or latest[index].is_other(part):
                latest[index] = _ChatCall()
                calls.append(latest[index])
            latest[index].add(part)
    content = "".join(texts) if calls or ending not in (None, "error") else ""
    message = {"content": content, "tool_calls": [call.joined() for call in calls]}
    return _chat({"model": model, "choices": [{"message": message, "finish_reason": ending or "error"}]})


def _is_pending(response: Json) -> bool:
    return response.get("status") in ("queued", "in_progress")


def _responses(response: Json) -> Output:
    if _is_pending(response):
        raise made_in_background()
    items = [item for item in response["output"] if item.get("type") == "message" or not _is_cut(item)]
    return Output(items, label(response.get("model")), label(response.get("id")))


def _is_cut(item: Json) -> bool:
    return item.get("status") == "incomplete" and ("call_id" in item or not is_whole_json(item.get("arguments")))


def _responses_stream(events: list[Any]) -> Output:
    response: Json = {}
    items = []
    for event in filter(None, events):
        if event.get("type") == "response.output_item.done":
            items.append(event["item"])
        response = event.get("response") or response
    output = _responses(response | {"output": response.get("output") or items, "status": None})
    return output._replace(is_pending=_is_pending(response))


def _anthropic(response: Json) -> Output:
    blocks = list(response["content"])
    if response.get("stop_reason") == "max_tokens" and blocks and blocks[-1].get("type", "").endswith("tool_use"):
        blocks.pop()
    if response.get("stop_reason") == "schema_enforcement_failed":  # The client is told not to run these.
        blocks = [block for block in blocks if block.get("type") != "tool_use"]
    return Output([{"role": "assistant", "content": blocks}], label(response.get("model")), label(response.get("id")))


def _anthropic_stream(events: list[Any]) -> Output:
    message: Json = {}
    blocks: list[Json] = []
    started: dict[int, tuple[Json, list[str]]] = {}
    for event in filter(None, events):
        match event.get("type"):
            case "content_block_delta":
                (block, pieces), delta = started[event["index"]], event["delta"]
                pieces.append(delta.get("text") or delta.get("partial_json") or "")
                if "citation" in delta:
                    block["citations"] = [delta["citation"]]
            case "content_block_start":
                started[event["index"]] = (event["content_block"], [])
            case "content_block_stop":
                blocks += _finished_block(*started.pop(event["index"]))
            case "message_start":
                message = event["message"]
            case "message_delta":
                reason = event.get("delta", {}).get("stop_reason")
                if reason != "max_tokens" or (blocks and not blocks[-1].get("input")):  # Cut before its input.
                    message["stop_reason"] = reason
    return _anthropic(message | {"content": [*items_of(message.get("content")), *blocks]})


def _finished_block(block: Json, pieces: list[str]) -> list[Json]:
    text = "".join(pieces)
    if block.get("type") == "text":
        return [block | {"text": (block.get("text") or "") + text}]
    if not text.strip():
        return [block]
    return [block | {"input": json_in(text)}] if is_whole_json(text) else []


def _gemini(response: Json) -> Output:
    if not response.keys() & {"candidates", "promptFeedback", "response", "usageMetadata"}:
        raise FormatError("it has no candidates")
    return _gemini_stream([response], is_finished=True)


def _gemini_stream(chunks: list[Any], *, is_finished: bool = False) -> Output:
    parts: list[Json] = []
    model = token = None
    for wrapped in filter(None, chunks):
        chunk = wrapped.get("response") or wrapped
        candidate, model = _first(chunk.get("candidates")), model or chunk.get("modelVersion")
        is_finished = is_finished or bool(candidate.get("finishReason"))
        if candidate:
            is_paused = candidate.get("finishReason") in (None, "CONTINUATION")
            token = label(candidate.get("continuationToken")) if is_paused else None
        parts += [part for part in (candidate.get("content") or {}).get("parts") or () if not part.get("thought")]
    joined: list[Json] = []
    for is_text, group in groupby(parts, key=lambda part: part.get("text") is not None):
        run = list(group)
        joined += [{"text": "".join(part["text"] for part in run)}] if is_text else run
    if joined and not (is_finished or token) and joined[-1].get("text") is not None:
        joined.pop()
    content = {"role": "model", "parts": [part for part in joined if not _is_piece(part)]}
    return Output([content], label(model), token=token)


def _is_piece(part: Json) -> bool:
    """Vertex can stream a call's arguments. Such a call is read from the next request, which has it whole."""
    call = part.get("functionCall")
    return call is not None and bool(call.get("willContinue") or call.get("partialArgs") or not call.get("name"))


def _interaction(response: Json) -> Output:
    if _is_pending(response):
        raise made_in_background()
    if "steps" not in response and ("outputs" in response or "status" not in response):
        raise FormatError("it has no steps")
    return _interaction_so_far(response)


def _interaction_so_far(response: Json) -> Output:
    is_pending = _is_pending(response)
    is_paused = is_pending or response.get("status") == "requires_continuation"
    token = label(response.get("continuation_token")) if is_paused else None
    return Output(contents_of(response), label(response.get("model")), label(response.get("id")), token, is_pending)


_READERS: dict[Api, tuple[Callable[[Json], Output], Callable[[list[Any]], Output]]] = {
    Api.OPENAI_CHAT: (_chat, _chat_stream),
    Api.OPENAI_RESPONSES: (_responses, _responses_stream),
    Api.ANTHROPIC: (_anthropic, _anthropic_stream),
    Api.GEMINI: (_gemini, _gemini_stream),
    Api.GEMINI_INTERACTIONS: (_interaction, lambda events: _interaction_so_far(interaction_in(events))),
}
