"""From the body of a request to what is stored of it. Workers run this."""

import json
import re
import zlib
from base64 import b64decode
from collections import Counter, defaultdict
from dataclasses import replace
from typing import Any

from agentscore_core.readers.fields import Fields, fields_of, fold, label, text_of
from agentscore_core.readers.formats.otel import (
    NAMES,
    Span,
    conversation_named_by,
    conversation_of_process,
    kind_of,
    spans_in,
    tool_run_of,
)
from agentscore_core.secrets.printed import printed_secret
from agentscore_server.fingerprints import digest
from agentscore_server.otlp.masking import Contents
from agentscore_server.otlp.parts import UNNAMED, Batch, Item, Part, key_of
from agentscore_server.otlp.wire import TRACES, Entry, Signal, entries_in
from agentscore_server.packing import pack, unpack
from agentscore_server.uploads import TooManyTasks

MOST_ITEMS = 20_000
_NAMES = frozenset(map(fold, NAMES))
_OF_A_RESOURCE = ("service.name", "session.id")
# Tracers repeat these on every call of a model, and nothing is read from them.
_BULK = (
    "gen_ai.tool.definitions",
    "llm.tools.",
    "llm.request.functions.",
    "ai.prompt.tools",
    "model_request_parameters",
    "logfire.json_schema",
    "pydantic_ai.all_messages",
)
_ID = re.compile(r"[0-9a-fA-F]+|(?P<base64>[A-Za-z0-9+/]{11}=|[A-Za-z0-9+/]{22}==)")
_NANOSECONDS = re.compile(r"[0-9]{1,19}")

Document = dict[str, Any]


def read_batch(body: bytes, signal: Signal, media_type: str, owner: str) -> Batch:
    """Raises `FormatError`."""
    batch, count = Batch(), 0
    by_trace: defaultdict[str, list[Document]] = defaultdict(list)
    for entry in entries_in(body, signal, media_type):
        if not (document := _span(entry) if signal == TRACES else _record(entry)):
            continue
        if (count := count + 1) > MOST_ITEMS:
            raise TooManyTasks(f"a request may have up to {MOST_ITEMS:,} {signal.noun}")
        if document["trace_id"] and document["span_id"]:
            by_trace[document["trace_id"]].append(document)
        elif document.get("event_name") != "exception":
            batch.refused["a trace id or a span id is missing or malformed"] += 1
    for trace_id, documents in by_trace.items():
        batch.parts.append((_part_of_spans if signal == TRACES else _part_of_records)(documents, owner, trace_id))
    return batch


def without_repeats(parts: list[Part], hashes: list[set[str]], owner: str) -> list[Part]:
    """Each part, with the secrets masked that earlier requests of its conversation gave away."""
    masked = []
    for part, known in zip(parts, hashes, strict=True):
        contents = Contents([unpack(item.body) for item in part.items], owner)
        documents = contents.masked(*contents.repeats_of(known))
        masked.append(replace(part, items=list(map(_item, (item.id for item in part.items), documents))))
    return masked


def _span(entry: Entry) -> Document:
    fields, status = entry.fields, fields_of(entry.fields.get("status"))
    return _common(entry) | {
        "parent_span_id": _hex(fields.get("parentspanid"), 8),
        "name": text_of(fields.get("name")),
        "kind": fields.get("kind"),
        "flags": fields.get("flags"),
        "start_time_unix_nano": _time(fields, "starttimeunixnano"),
        "end_time_unix_nano": _time(fields, "endtimeunixnano"),
        "status": {"code": status.get("code"), "message": status.get("message")},
        "events": [{"name": each.get("name"), "attributes": each.get("attributes")} for each in fields["events"]],
        "resource": {"attributes": {name: entry.resource[name] for name in _OF_A_RESOURCE if name in entry.resource}},
        "scope": {"name": entry.scope},
    }


def _record(entry: Entry) -> Document | None:
    """None for an ordinary line of a log, and for a score, which may be this server's own."""
    fields = entry.fields
    name = label(fields.get("eventname") or fields.get("attributes", {}).get("event.name")) or ""
    if not (name.startswith("gen_ai.") or name == "exception") or name.startswith("gen_ai.evaluation."):
        return None
    return _common(entry) | {
        "event_name": name,
        "time_unix_nano": _time(fields, "timeunixnano") or _time(fields, "observedtimeunixnano"),
        "body": fields.get("body"),
    }


def _common(entry: Entry) -> Document:
    attributes = entry.fields.get("attributes", {})
    return {
        "format_version": 1,
        "trace_id": _hex(entry.fields.get("traceid"), 16),
        "span_id": _hex(entry.fields.get("spanid"), 8),
        "attributes": {name: value for name, value in attributes.items() if not name.startswith(_BULK)},
    }


def _part_of_spans(documents: list[Document], owner: str, trace_id: str) -> Part:
    documents = list({each["span_id"]: each for each in documents}.values())
    spans = spans_in(map(fields_of, documents))[0]
    kinds = list(map(kind_of, spans))
    has_work = any(kind != "other" for kind in kinds)
    runs = (tool_run_of(span) for span, kind in zip(spans, kinds, strict=True) if kind == "tool")
    printed = [printed_secret(run.call.tool, run.call.params, run.output.content) for run in runs if run.output]
    # Beside an agent's spans, a request's header may give away a secret that they repeat.
    contents = Contents(documents if has_work else list(map(_outline, documents)), owner)
    masked = contents.masked(*printed)
    items = [
        _item(each["span_id"], _outline(each) if kind == "other" else each)
        for each, kind in zip(masked, kinds, strict=True)
    ]
    starts = [each["start_time_unix_nano"] for each in documents]
    named_at, name = _conversation(spans, starts, trace_id)
    return Part(key_of(owner, trace_id), key_of(owner, name), named_at, min(starts), has_work, items, contents.hashes)


def _part_of_records(documents: list[Document], owner: str, trace_id: str) -> Part:
    contents, items = Contents(documents, owner), []
    seen: Counter[str] = Counter()
    for document in contents.masked():
        # A record has no id. A coarse clock can give two equal messages of a history one time, so they are counted.
        seen[text := json.dumps(document, sort_keys=True)] += 1
        items.append(_item(digest(f"{seen[text]} {text}")[:24], document))
    times = [each["time_unix_nano"] for each in documents]
    spans = [Span(trace_id, None, attributes=fields_of(each["attributes"])) for each in documents]
    named_at, name = _conversation(spans, times, trace_id)
    has_work = any(each["event_name"] != "exception" for each in documents)
    return Part(key_of(owner, trace_id), key_of(owner, name), named_at, min(times), has_work, items, contents.hashes)


def _conversation(spans: list[Span], starts: list[int], trace_id: str) -> tuple[int, str]:
    """As in a file, the earliest span that names one decides. It is read unmasked, or two ids might become one."""
    named = [(start, conversation_named_by(span)) for span, start in zip(spans, starts, strict=True)]
    named += [(UNNAMED - 1, conversation_of_process(spans[0])), (UNNAMED, trace_id)]
    return min((start, name) for start, name in named if name)


def _outline(span: Document) -> Document:
    """Of a request, a query or any other span that is no agent's work, only its place in the trace matters."""
    attributes = {name: value for name, value in span["attributes"].items() if fold(name) in _NAMES}
    return span | {"name": "", "attributes": attributes, "events": [], "status": {"code": span["status"]["code"]}}


def _item(identifier: str, document: Document) -> Item:
    body = pack(document)
    return Item(identifier, body, len(zlib.decompress(body)))


def _hex(value: Any, size: int) -> str | None:
    """Protobuf's own JSON writes an id in base64, and some stores drop its leading zeros."""
    if not (isinstance(value, str) and (found := _ID.fullmatch(value))):
        return None
    digits = (b64decode(value).hex() if found["base64"] else value.lower()).zfill(2 * size)
    return digits if len(digits) == 2 * size and digits.strip("0") else None


def _time(fields: Fields, name: str) -> int:
    value = fields.get(name)
    digits = _NANOSECONDS.fullmatch(f"{value:.0f}" if isinstance(value, float) else str(value))
    return min(int(digits[0]), UNNAMED - 2) if digits else 0
