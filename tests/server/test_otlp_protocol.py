import asyncio
import base64
import gzip
import json
import random
import zlib

import pytest
from google.protobuf.json_format import ParseDict
from google.rpc.status_pb2 import Status
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest, ExportLogsServiceResponse
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import (
    ExportTraceServiceRequest,
    ExportTraceServiceResponse,
)

from agentscore_core.readers.io.records import FormatError
from agentscore_server import guard
from agentscore_server.api import ingest
from agentscore_server.otlp.batches import read_batch
from agentscore_server.otlp.wire import JSON, PROTOBUF, TRACES
from agentscore_server.store.keys import create_key
from agentscore_server.store.tables.traces import spans
from server.traces import count, honest, lying, of_spans, receiver, record, scored, scores, send, span, story
from servers import bearer

BODY = json.dumps(of_spans(honest())).encode()


def in_base64(value):
    if isinstance(value, dict):
        return {
            key: base64.b64encode(bytes.fromhex(item)).decode() if key.endswith("Id") else in_base64(item)
            for key, item in value.items()
        }
    return list(map(in_base64, value)) if isinstance(value, list) else value


def protobuf(document, kind=ExportTraceServiceRequest):
    return ParseDict(in_base64(document), kind()).SerializeToString()


def post(client, body, media_type=JSON, path="/v1/traces", **headers):
    return client.post(path, content=body, headers={"Content-Type": media_type, **headers})


@pytest.fixture(scope="module")
def client(workers, tmp_path_factory):
    url = f"sqlite:///{tmp_path_factory.mktemp('otlp')}/server.sqlite"
    with receiver(workers, url, max_body_bytes=2**20) as opened:
        yield opened


def test_every_encoding_gives_the_same_session_and_is_answered_in_kind(workers):
    def body(trace):
        return of_spans(honest(trace))

    def text(document):
        return json.dumps(document).encode()

    packed = {"Content-Encoding": "gzip"}
    ways = [
        (text(body(1)), f"{JSON}; charset=utf-8", {}),
        (text(in_base64(body(2))), JSON, {}),
        (gzip.compress(text(body(3))[:99]) + gzip.compress(text(body(3))[99:]), JSON, packed),
        (json.dumps(body(4)).encode("utf-16"), JSON, {}),
        (protobuf(body(5)), PROTOBUF, {}),
        (gzip.compress(protobuf(body(6))), PROTOBUF, packed),
        (zlib.compress(protobuf(body(7))), PROTOBUF, {"Content-Encoding": "deflate"}),
    ]
    with receiver(workers) as client:
        for content, media_type, headers in ways:
            answer = post(client, content, media_type, **headers)
            expected = (PROTOBUF, b"") if media_type == PROTOBUF else (JSON, b"{}")
            assert (answer.status_code, answer.headers["Content-Type"], answer.content) == (200, *expected)
        sessions = scored(client)
    assert [each["session"]["id"] for each in sessions] == [f"{trace:032x}" for trace in range(1, 8)]
    for each in sessions:
        assert story(each) == [("Email bob@example.com.", ["send_email", "I emailed bob@example.com."])]
        assert scores(each) == (100, 100)


@pytest.mark.parametrize(
    ("body", "media_type", "encoding", "status", "cause"),
    [
        (BODY[:-9], JSON, "identity", 400, "cut short"),
        (b"[]", JSON, "identity", 400, "one JSON object"),
        (b'{"resourceLogs": []}', JSON, "identity", 400, 'expected "resourceSpans"'),
        (b'{"resourceSpans": [{"scopeSpans": [{"spans": [7]}]}]}', JSON, "identity", 400, '"spans" must be a list'),
        (BODY, PROTOBUF, "identity", 400, "send JSON as application/json"),
        (protobuf(of_spans(honest()))[:-9], PROTOBUF, "identity", 400, "not OTLP spans in protobuf"),
        (BODY, "text/plain", "identity", 415, "Content-Type"),
        (BODY, JSON, "zstd", 415, "gzip"),
        (BODY, JSON, "gzip", 400, "not compressed as"),
        (gzip.compress(BODY)[:-9], JSON, "gzip", 400, "cut short"),
        (gzip.compress(b"") * 200, JSON, "gzip", 400, "gzip members"),
        (gzip.compress(b" " * 2**24), PROTOBUF, "gzip", 413, "too large once it is unpacked"),
        (b" " * (2**20 + 1), PROTOBUF, "identity", 413, "up to 1 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_request_gets_a_status_that_names_the_cause(client, body, media_type, encoding, status, cause):
    before = count(client.database, spans)
    answer = post(client, body, media_type, **{"Content-Encoding": encoding})
    told = Status.FromString(answer.content) if media_type == PROTOBUF else Status(**answer.json())
    assert (answer.status_code, told.code, cause in told.message) == (status, 8 if status == 413 else 3, True), told
    assert count(client.database, spans) == before


def test_an_empty_request_and_one_at_the_limit_are_taken(client):
    packed = post(client, gzip.compress(b"{}".ljust(2**20)), **{"Content-Encoding": "gzip"})
    assert [each.status_code for each in (post(client, b"{}"), post(client, b"", PROTOBUF), packed)] == [200] * 3


def test_what_has_no_id_is_refused_and_the_rest_is_kept(client):
    before, faulty = count(client.database, spans), [span(5) | {"traceId": "0" * 32}, span(6) | {"spanId": ""}]
    cause = "a trace id or a span id is missing or malformed"
    assert send(client, lying(1) + faulty) == {"partialSuccess": {"rejectedSpans": "2", "errorMessage": cause}}
    answer = ExportTraceServiceResponse.FromString(post(client, protobuf(of_spans(faulty)), PROTOBUF).content)
    assert (answer.partial_success.rejected_spans, answer.partial_success.error_message) == (2, cause)
    records = {"resourceLogs": [{"scopeLogs": [{"logRecords": [record(0, "gen_ai.choice")]}]}]}
    answer = post(client, protobuf(records, ExportLogsServiceRequest), PROTOBUF, "/v1/logs")
    assert ExportLogsServiceResponse.FromString(answer.content).partial_success.rejected_log_records == 1
    assert count(client.database, spans) == before + 2


def test_keys_rates_and_slots_are_those_of_other_uploads(workers, monkeypatch):
    monkeypatch.setattr(ingest, "MOST_UPLOADS", 0)
    with receiver(workers, requests_per_minute=1) as client:
        keys = "wrong", create_key(client.database, "reader", "read"), client.key, client.key
        answers = [post(client, b"", PROTOBUF, **bearer(key)) for key in keys]
    told = [(each.status_code, Status.FromString(each.content).code, "Retry-After" in each.headers) for each in answers]
    assert told == [(401, 16, False), (403, 7, False), (503, 14, True), (429, 8, True)]


def test_a_body_that_stalls_gets_a_status_that_exporters_retry(client, monkeypatch):
    monkeypatch.setattr(guard, "BODY_SECONDS", 0.01)
    headers, sent = (
        [(b"authorization", f"Bearer {client.key}".encode()), (b"content-type", JSON.encode())],
        asyncio.Queue(),
    )
    scope = {"type": "http", "method": "POST", "path": "/v1/logs", "headers": headers, "query_string": b""}
    client.portal.call(client.app, scope, asyncio.Event().wait, sent.put)
    assert sent.get_nowait()["status"] == 503


def test_a_request_has_a_limit_on_its_spans():
    body = json.dumps(of_spans([{}] * 20_001)).encode()
    with pytest.raises(FormatError, match="up to 20,000 spans"):
        read_batch(body, TRACES, JSON, "key")


def test_a_damaged_request_is_read_or_refused_and_never_breaks_the_reader():
    def damaged(value):
        if chance.random() < 0.02:
            return chance.choice([None, "", "x", -1, 1e300, True, [], [[]], {}, {"a": []}, "[1]", '{"a"', "\0"])
        if isinstance(value, dict):
            return {key: damaged(item) for key, item in value.items()}
        return list(map(damaged, value)) if isinstance(value, list) else value

    chance, outcomes = random.Random(20), []
    whole = of_spans([*honest(), span(7, status={"code": 2}, events=[{"name": "exception", "attributes": []}], kind=1)])
    for _ in range(300):
        try:
            outcomes.append(bool(read_batch(json.dumps(damaged(whole)).encode(), TRACES, JSON, "key").parts))
        except FormatError:
            outcomes.append(None)
    assert {True, None} <= set(outcomes)
