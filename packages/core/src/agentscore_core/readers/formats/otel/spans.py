"""Spans, out of the envelopes that exporters and trace stores put them in."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from agentscore_core.readers.fields import (
    Fields,
    decoded,
    fields_of,
    first,
    fold,
    integer,
    is_true,
    items_of,
    keyword,
    label,
    parse_time,
    text_of,
)
from agentscore_core.readers.formats.otel.values import plain_pairs, plain_value
from agentscore_core.readers.formats.recognition.spans import (
    ENVELOPE_DEPTH,
    SPAN_LISTS,
    WRAPPERS,
    ids_of,
    is_log_record,
    is_span,
    listed,
)

_LOG_LISTS = ("resourcelogs", "scopelogs", "logrecords")
_NAME_DEPTH = 4
_LONGEST_NAME = 200
_LONGEST_DURATION = 10**13
_REMOTE_PARENT = 0x200  # among a span's flags
_CALLED_KINDS = ("server", "consumer", "spankindserver", "spankindconsumer")


class Event(NamedTuple):
    name: str
    attributes: Fields


@dataclass(eq=False)
class Span:
    """Attribute names are folded, and keep their dots."""

    trace_id: str
    id: str | None
    parent_id: str | None = None
    name: str = ""
    scope: str = ""
    start: datetime | None = None
    end: datetime | None = None
    attributes: Fields = field(default_factory=dict)
    resource: Fields = field(default_factory=dict)
    events: list[Event] = field(default_factory=list)
    failed: bool = False
    error: str = ""
    is_marked_ok: bool = False
    raised: bool = False  # it recorded an exception, which it may have handled
    has_remote_parent: bool = False
    is_recent: bool = False  # it was received a short while ago, so the spans around it may not have ended

    def has_failed(self, *, has_output: bool) -> bool:
        """With no status, an exception was handled if the work went on to give its output."""
        return self.failed or (self.raised and not has_output)

    def get(self, *names: str) -> Any:
        return first(self.attributes, *map(fold, names))

    @property
    def period(self) -> tuple[float, float]:
        start = self.start.timestamp() if self.start else 0.0
        return start, self.end.timestamp() if self.end else start


def spans_in(documents: Iterable[Fields]) -> tuple[list[Span], bool]:
    """Each span once, and whether one could not be read. The log records that name a span become its events."""
    spans: dict[tuple[str, str | int], Span] = {}
    records: list[Fields] = []
    has_lost_one = False
    for document in documents:
        for fields, resource, scope in _leaves(document, {}, ""):
            if is_span(fields):
                span = _span(fields, resource, scope)
                spans[span.trace_id, span.id or len(spans)] = span
                has_lost_one |= not isinstance(decoded(fields.get("attributes") or None), dict | list | None)
            elif fields:
                records.append(fields)
            else:
                has_lost_one = True
    for record in sorted(records, key=_time_of_record):
        if owner := spans.get((ids_of(record)[0], ids_of(record)[1] or "")):
            _add_event(owner, _event(record))
    return list(spans.values()), has_lost_one


def _time_of_record(fields: Fields) -> int:
    """In nanoseconds, which tell apart the messages of one request."""
    times = (str(fields.get(name)) for name in ("timeunixnano", "observedtimeunixnano"))
    return next((int(time) for time in times if time.isdecimal() and 1 < len(time) <= 20), 0)


def _leaves(fields: Fields, resource: Fields, scope: str, depth: int = 0) -> Iterator[tuple[Fields, Fields, str]]:
    """Spans and log records. One with no fields stands for something in their place that is no object."""
    if holder := fields_of(fields.get("resource")):
        resource = _attributes(holder.get("attributes")) or holder
    origin = first(fields, "scope", "instrumentationscope", "instrumentationlibrary")
    scope = label(fields_of(origin).get("name")) or scope
    if is_span(fields) or is_log_record(fields):
        yield fields, resource, scope
    elif ids_of(fields)[1] and fields.get("attributes") and not fields.get("spans"):
        yield {}, resource, scope
    elif depth < ENVELOPE_DEPTH:
        for key in SPAN_LISTS + _LOG_LISTS + WRAPPERS:
            items = listed(held := fields.get(key))
            is_damaged = any(item and not isinstance(item, dict) for item in items or [decoded(held)])
            if is_damaged and key not in WRAPPERS:
                yield {}, resource, scope
            for item in items:
                yield from _leaves(fields_of(item), resource, scope, depth + 1)


def _span(fields: Fields, resource: Fields, scope: str) -> Span:
    span = Span(*ids_of(fields), _parent_id(fields), label(first(fields, "name", "operationname")) or "")
    columns = {key.removeprefix("attributes."): value for key, value in fields.items() if key.startswith("attributes.")}
    span.attributes = _attributes(fields.get("attributes") or columns or fields.get("tags"))
    span.attributes.setdefault("openinference.span.kind", fields.get("spankind"))
    span.resource, span.scope = resource, scope or label(span.get("otel.scope.name", "otel.library.name")) or ""
    span.start = parse_time(first(fields, "starttimeunixnano", "starttime", "timestamp"))
    span.end = parse_time(first(fields, "endtimeunixnano", "endtime"))
    if span.start and not span.end and 0 <= (duration := integer(fields.get("duration")) or 0) < _LONGEST_DURATION:
        span.end = parse_time(span.start.timestamp() + timedelta(microseconds=duration).total_seconds())
    is_called = fields.get("kind") in (2, 5) or keyword(fields.get("kind")) in _CALLED_KINDS
    span.has_remote_parent = is_called or bool((integer(fields.get("flags")) or 0) & _REMOTE_PARENT)
    _read_status(span, fields)
    for event in listed(fields.get("events") or fields.get("spanevents") or fields.get("logs")):
        _add_event(span, _event(fields_of(event)))
    return span


def _parent_id(fields: Fields) -> str | None:
    references = map(fields_of, items_of(fields.get("references")))
    parent = fields_of(first(fields, "parent", "parentspancontext")) or next(references, {})
    return label(first(fields, "parentspanid", "parentid")) or label(parent.get("spanid"))


def _read_status(span: Span, fields: Fields) -> None:
    status = fields_of(fields.get("status"))
    codes = (
        first(status, "code", "statuscode"),
        first(fields, "statuscode", "status"),
        span.get("otel.status_code"),
    )
    span.is_marked_ok = any(integer(code) == 1 or keyword(code) in ("ok", "statuscodeok") for code in codes)
    kind = label(span.get("error.type"))
    told = (*codes, span.get("gen_ai.tool.status", "tool.status"))
    has_error_code = any(integer(code) == 2 or keyword(code) in ("error", "statuscodeerror") for code in told)
    span.failed = has_error_code or (bool(kind) and not span.is_marked_ok) or is_true(span.get("error"))
    messages = (first(status, "message", "description"), fields.get("statusmessage"))
    span.error = text_of(next(filter(None, (*messages, span.get("otel.status_description", "error.message"))), kind))


def _event(fields: Fields) -> Event:
    attributes = _attributes(first(fields, "attributes", "fields")) | fields_of(
        decoded(plain_value(fields.get("body")))
    )
    name = first(fields, "name", "eventname") or first(attributes, "event.name", "event")
    return Event(keyword(name), attributes)


def _add_event(span: Span, event: Event) -> None:
    span.events.append(event)
    if event.name == "exception":
        span.raised = not span.is_marked_ok
        span.failed |= span.raised and is_true(event.attributes.get("exception.escaped"))
        details = (text_of(event.attributes.get(key)) for key in ("exception.type", "exception.message"))
        span.error = ": ".join(filter(None, details)) or span.error
    elif event.name.startswith(("genai.client.inference", "genai.content.")):  # These hold a span's own attributes.
        span.attributes.update(event.attributes)


def _attributes(value: Any) -> Fields:
    """From a list of keys and values, or from an object, whose nested objects also answer to dotted names."""
    value = decoded(value)
    attributes = level = fields_of(plain_pairs(value) if isinstance(value, list) else value)
    for _ in range(_NAME_DEPTH):
        level = {
            f"{name}.{key}": item
            for name, holder in level.items()
            if isinstance(holder, dict) and len(name) < _LONGEST_NAME
            for key, item in fields_of(holder).items()
        }
        attributes = level | attributes
    return attributes
