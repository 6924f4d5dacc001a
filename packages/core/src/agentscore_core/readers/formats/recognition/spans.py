"""Whether a record is an OpenTelemetry span, or an envelope of spans."""

from typing import Any

from agentscore_core.readers.fields import Fields, decoded, fields_of, first, label

SPAN_LISTS = ("resourcespans", "batches", "scopespans", "instrumentationlibraryspans", "spans")
WRAPPERS = ("data", "trace", "traces", "result")
ENVELOPE_DEPTH = 6
_ID_KEYS = frozenset({"traceid", "spanid", "context", "spancontext", "context.traceid", "context.spanid"})
_TELLING_KEYS = _ID_KEYS.union(SPAN_LISTS, WRAPPERS)


def holds_spans(fields: Fields, depth: int = 0) -> bool:
    """Looks only at the first item of each list."""
    if _TELLING_KEYS.isdisjoint(fields):
        return False
    if is_span(fields) or isinstance(fields.get("resourcespans"), list):
        return True
    return depth < ENVELOPE_DEPTH and any(
        holds_spans(fields_of(item), depth + 1)
        for key in SPAN_LISTS + WRAPPERS
        if key in fields
        for item in listed(fields[key][:1] if isinstance(fields[key], list) else fields[key])[:1]
    )


def is_span(fields: Fields) -> bool:
    if _ID_KEYS.isdisjoint(fields):
        return False
    trace_id, span_id = ids_of(fields)
    if not (trace_id or span_id) or is_log_record(fields) or any(fields.get(key) for key in ("spans", "messages")):
        return False
    if span_id and first(fields, "starttimeunixnano", "operationname", "context.spanid") is not None:
        return True
    attributes = decoded(fields.get("attributes"))
    return isinstance(attributes, dict | list) or bool(span_id and isinstance(fields.get("tags"), dict))


def ids_of(fields: Fields) -> tuple[str, str | None]:
    context = fields_of(first(fields, "context", "spancontext"))
    trace_id = first(fields, "traceid", "context.traceid") or context.get("traceid")
    span_id = first(fields, "spanid", "context.spanid") or context.get("spanid") or (trace_id and fields.get("id"))
    return label(trace_id) or "", label(span_id)


def is_log_record(fields: Fields) -> bool:
    return first(fields, "body", "eventname") is not None and first(fields, "name", "operationname") is None


def listed(value: Any) -> list[Any]:
    value = decoded(value)
    return list(map(decoded, value)) if isinstance(value, list) else [value] if isinstance(value, dict) else []
