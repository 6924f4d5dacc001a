"""OTLP's two encodings: a request's spans or log records out of either, and answers in either."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2

from agentscore_core.readers.fields import Fields, fields_of, first, fold, label
from agentscore_core.readers.formats.otel import plain_pairs, plain_value
from agentscore_core.readers.io.records import FormatError, tidy
from agentscore_server.uploads import object_in

PROTOBUF, JSON = "application/x-protobuf", "application/json"
_RPC_CODES = {401: 16, 403: 7, 413: 8, 429: 8, 500: 13, 503: 14}
_INVALID_ARGUMENT = 3


class Signal(NamedTuple):
    noun: str
    lists: tuple[str, str, str]  # of resources, of scopes and of items
    rejected: str


TRACES = Signal("spans", ("resourceSpans", "scopeSpans", "spans"), "rejectedSpans")
LOGS = Signal("log records", ("resourceLogs", "scopeLogs", "logRecords"), "rejectedLogRecords")


class Entry(NamedTuple):
    """A span or a log record. Its attributes, and its events', are plain objects, and its body is a plain value."""

    fields: Fields
    resource: dict[str, Any]
    scope: str | None


def entries_in(body: bytes, signal: Signal, media_type: str) -> Iterator[Entry]:
    """Raises `FormatError`."""
    is_json = media_type == JSON
    for resource in _listed(_json(body, signal) if is_json else _protobuf(body, signal), signal.lists[0]):
        origin = fields_of(resource.get("resource"))
        attributes = _untagged(origin)["attributes"] if is_json else origin.get("attributes", {})
        # Before OTLP 1.0, a scope was an "instrumentation library". Some stores of traces still write that.
        for scope in _listed(resource, signal.lists[1]) or _listed(resource, "instrumentationLibrarySpans"):
            name = label(fields_of(first(scope, "scope", "instrumentationlibrary")).get("name"))
            for fields in _listed(scope, signal.lists[2]):
                fields["events"] = [_untagged(event) if is_json else event for event in _listed(fields, "events")]
                yield Entry(_untagged(fields) if is_json else fields, attributes, name)


def success(signal: Signal, media_type: str, rejected: int, message: str) -> bytes:
    if media_type == JSON:
        part = {"partialSuccess": {signal.rejected: str(rejected), "errorMessage": message}}
        return json.dumps(part if rejected else {}).encode()
    # On the wire, the answer for logs is the same.
    answer = trace_service_pb2.ExportTraceServiceResponse(
        partial_success=_pair(rejected, message) if rejected else None
    )
    return bytes(answer.SerializeToString())


def failure(media_type: str, status: int, message: str) -> bytes:
    """A `google.rpc.Status`."""
    code = _RPC_CODES.get(status, _INVALID_ARGUMENT)
    if media_type == JSON:
        return json.dumps({"code": code, "message": message}).encode()
    return bytes(_pair(code, message).SerializeToString())


def _pair(number: int, text: str) -> trace_service_pb2.ExportTracePartialSuccess:
    """A number and a text as fields 1 and 2, which is also all that a `google.rpc.Status` needs."""
    return trace_service_pb2.ExportTracePartialSuccess(rejected_spans=number, error_message=text)


def _listed(fields: Fields, name: str) -> list[Fields]:
    items = fields.get(fold(name)) or []
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise FormatError(f'"{name}" must be a list of objects')
    return list(map(fields_of, items))


def _json(body: bytes, signal: Signal) -> Fields:
    if (fields := object_in(body)) and fold(signal.lists[0]) not in fields:
        raise FormatError(f'not OTLP {signal.noun}: expected "{signal.lists[0]}"')
    return fields


def _untagged(fields: Fields) -> Fields:
    return fields | {"attributes": plain_pairs(_listed(fields, "attributes")), "body": plain_value(fields.get("body"))}


def _protobuf(body: bytes, signal: Signal) -> Fields:
    kind = trace_service_pb2.ExportTraceServiceRequest if signal == TRACES else ExportLogsServiceRequest
    try:
        request = kind.FromString(bytes(body))
    except Exception:  # Its class depends on which implementation of protobuf is installed.
        advice = f"; send JSON as {JSON}" if body.lstrip().startswith(b"{") else ""
        raise FormatError(f"the body is not OTLP {signal.noun} in protobuf{advice}") from None
    return _message(request)


def _message(message: Any) -> Fields:
    """Unlike protobuf's own conversion, this gives ids in hex and values untagged."""
    fields: Fields = {}
    for field, value in message.ListFields():
        if field.name == "attributes":
            value = _pairs(value)
        elif field.name == "body":
            value = _value(value)
        elif field.message_type:
            value = _message(value) if hasattr(value, "ListFields") else list(map(_message, value))
        fields[fold(field.name)] = value.hex() if isinstance(value, bytes) else value
    return fields


def _pairs(pairs: Any) -> dict[str, Any]:
    return {pair.key: _value(pair.value) for pair in pairs}


def _value(value: Any) -> Any:
    match kind := value.WhichOneof("value"):
        case "array_value":
            return list(map(_value, value.array_value.values))
        case "kvlist_value":
            return _pairs(value.kvlist_value.values)
        case None | "bytes_value":
            return None
    return tidy(getattr(value, kind))
