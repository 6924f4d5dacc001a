"""Streamed chunks, joined into the message that they are pieces of."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from agentscore_core.readers.fields import Fields, fields_of, items_of, keyword, label, text_of
from agentscore_core.readers.formats.provider_messages import role_of

Numbered = tuple[int, Fields]


def joined(messages: Iterable[Numbered]) -> Iterator[Numbered]:
    for stream, run in groupby(messages, key=_stream):
        pieces = list(run)
        if stream is None or len(pieces) == 1:
            yield from pieces
        else:
            yield pieces[0][0], _whole([fields for _, fields in pieces])


def _stream(message: Numbered) -> str | None:
    fields = message[1]
    is_piece = keyword(fields.get("type")).endswith("chunk") and role_of(fields) == "assistant"
    return (label(fields.get("id")) or "") if is_piece else None


def _whole(chunks: list[Fields]) -> Fields:
    calls: list[Any] = _calls(piece for chunk in chunks for piece in items_of(chunk.get("toolcallchunks")))
    return {
        "type": "ai",
        "id": chunks[0].get("id"),
        "content": "".join(text_of(chunk.get("content")) for chunk in chunks),
        "toolcalls": calls or [call for chunk in chunks for call in items_of(chunk.get("toolcalls"))],
        "responsemetadata": {k: v for chunk in chunks for k, v in fields_of(chunk.get("responsemetadata")).items()},
    }


def _calls(pieces: Iterable[Any]) -> list[Fields]:
    """A call's first piece has its name and id. The rest share its index, and carry on its arguments."""
    calls: list[Fields] = []
    latest: dict[str | None, Fields] = {}
    for piece in map(fields_of, pieces):
        index, call_id = label(piece.get("index")), label(piece.get("id"))
        call = latest.get(index)
        if call is None or (piece.get("name") and call["name"] and (call_id is None or call_id != call["id"])):
            call = latest[index] = {"name": None, "id": None, "args": []}
            calls.append(call)
        call["name"], call["id"] = call["name"] or piece.get("name"), call["id"] or call_id
        call["args"].append(text_of(piece.get("args")))
    return [call | {"args": "".join(call["args"])} for call in calls]
