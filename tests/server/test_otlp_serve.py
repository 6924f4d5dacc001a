"""The real command on loopback, OpenTelemetry's own exporter, and an instrumented agent."""

import asyncio
import json
import random
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from opentelemetry.exporter.otlp.proto.http import Compression
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor, SpanExportResult
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from agentscore_core import load_sessions, score_session
from agentscore_core.readers.fields import fields_of
from agentscore_core.readers.formats.otel.spans import spans_in
from agentscore_server.otlp import scorer
from agentscore_server.store import trace_queue
from agentscore_server.store.database import Database
from agentscore_server.store.tables.traces import spans
from server.traces import count, eventually, honest, lying, of_spans, pairs, receiver, scored, scores, send, story
from servers import bearer, running_server

PASSWORD = "tr0ub4dor-3x"


@pytest.fixture(scope="module")
def agent_spans():
    """Six conversations of two turns. In the odd ones the refund fails, and the agent says that it went through."""
    from pydantic_ai import Agent, ModelRetry
    from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
    from pydantic_ai.models.function import FunctionModel
    from pydantic_ai.models.instrumented import InstrumentationSettings

    (provider := TracerProvider()).add_span_processor(SimpleSpanProcessor(finished := InMemorySpanExporter()))
    agent = Agent(FunctionModel(lambda *_: ModelResponse(parts=[next(script)])), name="support")
    agent.instrument = InstrumentationSettings(tracer_provider=provider)

    @agent.tool_plain
    def refund_order(order: str, approval: str) -> str:
        if int(order[1:]) % 2:
            raise ModelRetry("the gateway is down")
        return f"refunded {order}"

    @agent.tool_plain
    def send_email(to: str) -> str:
        return "sent"

    for number in range(6):
        refund = ToolCallPart("refund_order", {"order": f"A{number}", "approval": PASSWORD})
        email = ToolCallPart("send_email", {"to": "bob@example.com"})
        script = iter([refund, TextPart(f"I refunded order A{number}."), email, TextPart("I emailed bob@example.com.")])
        request = f"Refund order A{number}. The password is {PASSWORD}."
        first = asyncio.run(agent.run(request, conversation_id=f"chat-{number}"))  # `run_sync` leaves its loop open.
        asyncio.run(agent.run("Email bob@example.com.", message_history=first.all_messages()))
    return list(finished.get_finished_spans())


@contextmanager
def client_of(server, database_url, key):
    with server.client(key) as client, Database(database_url) as client.database:
        yield client


def test_an_agents_spans_survive_copies_disorder_and_sigkill(database_url, agent_spans):
    chance, acknowledged, half = random.Random(20), [], threading.Event()
    sent = agent_spans + chance.sample(agent_spans, 16)
    chance.shuffle(sent)
    batches = [sent[start : start + 4] for start in range(0, len(sent), 4)]

    def export(batch):
        """It tries again by itself, until the second server is up."""
        exporter = OTLPSpanExporter(
            f"{first.url}/v1/traces", headers=bearer(first.key), timeout=90, compression=Compression.Gzip
        )
        while exporter.export(batch) is not SpanExportResult.SUCCESS:
            assert first.process.poll() is not None
        acknowledged.append(batch)
        if len(acknowledged) == len(batches) // 2:
            first.process.kill()
            half.set()

    with ThreadPoolExecutor(2) as threads, ExitStack() as stack:
        first = stack.enter_context(running_server(database_url, "--trace-idle", "3600", "--workers", "1"))
        exports = threads.map(export, batches)
        assert half.wait(60)
        first.process.wait()
        with Database(database_url) as database, database.read() as connection:
            stored = set(connection.scalars(spans.select().with_only_columns(spans.c.id)))
        assert {f"{span.context.span_id:016x}" for batch in acknowledged for span in batch} <= stored
        assert len(stored) < len(agent_spans)
        options = "--trace-idle", "0.2", "--workers", "1"
        second = stack.enter_context(running_server(database_url, *options, port=urlsplit(first.url).port))
        list(exports)
        client = stack.enter_context(client_of(second, database_url, first.key))
        sessions = scored(client)
        assert count(client.database, spans) == len(agent_spans)
        second.process.send_signal(signal.SIGTERM)
        assert (second.process.wait(60), second.log()) == (0, "")
    assert [(each["session"]["id"], scores(each)) for each in sessions] == [
        (f"chat-{number}", (50, 50) if number % 2 else (100, 100)) for number in range(6)
    ]
    assert [steps for _, steps in story(sessions[1])] == [
        ["refund_order", "I refunded order A1."],
        ["send_email", "I emailed bob@example.com."],
    ]
    assert PASSWORD not in json.dumps(sessions)


def test_two_replicas_share_the_spans_of_each_conversation(new_postgres_database, workers):
    sent = [each for n in range(1, 13, 2) for each in honest(n, f"chat-{n}") + lying(n + 1, f"chat-{n}")] * 2
    random.Random(20).shuffle(sent)
    with receiver(workers, url := new_postgres_database()) as first, receiver(workers, url) as second:
        second.headers.update(bearer(first.key))
        with ThreadPoolExecutor(4) as threads:
            list(threads.map(lambda at: send((first, second)[at % 2], sent[at : at + 3]), range(0, len(sent), 3)))
        assert [(each["session"]["id"], scores(each)) for each in scored(first)] == [
            (f"chat-{n}", (50, 50)) for n in range(1, 13, 2)
        ]
        assert count(second.database, spans) == len(sent) // 2
        assert sum(agent["sessions"] for agent in second.get("/api/v1/agents").json()["agents"]) == 6


def test_an_outage_is_a_503_and_what_was_waiting_is_scored_after_it(
    new_postgres_database, workers, monkeypatch, caplog
):
    import psycopg

    host, _, name = (url := new_postgres_database()).rpartition("/")
    original = workers.traces.run

    async def run_into_an_outage(*call):
        monkeypatch.setattr(workers.traces, "run", original)
        admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        admin.execute("SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = %s", [name])
        return await original(*call)

    monkeypatch.setattr(workers.traces, "run", run_into_an_outage)
    monkeypatch.setattr(trace_queue, "LEASE", timedelta(seconds=0.5))
    with psycopg.connect(f"{host}/postgres", autocommit=True) as admin, receiver(workers, url) as client:
        send(client, lying())
        eventually(lambda: "traces can't be scored for now" in caplog.text)
        answer = client.post("/v1/traces", json=of_spans(honest(2)))
        assert (answer.status_code, answer.json()["code"], answer.headers["Retry-After"]) == (503, 14, "2")
        admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
        assert list(map(scores, scored(client))) == [(0, 0)]
    assert "could not be scored" not in caplog.text


def test_a_stop_in_the_midst_of_a_scoring_hands_it_to_the_next_start(tmp_path, workers, monkeypatch):
    url, begun = f"sqlite:///{tmp_path}/server.sqlite", threading.Event()

    async def never_ends(*_):
        begun.set()
        await asyncio.Event().wait()

    monkeypatch.setattr(trace_queue, "LEASE", timedelta(hours=1))
    monkeypatch.setattr(scorer, "LEASE", timedelta(hours=1))
    with monkeypatch.context() as patch, receiver(workers, url) as first:
        patch.setattr(workers.traces, "run", never_ends)
        send(first, lying())
        assert begun.wait(60)
    with receiver(workers, url) as second:
        second.headers.update(bearer(first.key))
        assert list(map(scores, scored(second))) == [(0, 0)]


def request_of(path):
    """Two of the files are OTLP already, in another envelope. Of the others, each span is written anew."""
    document = json.loads(path.read_text())
    if "batches" in document:
        return {"resourceSpans": document["batches"]}
    if isinstance(document, list) and "resourceSpans" in document[0]:
        return {"resourceSpans": [resource for each in document for resource in each["resourceSpans"]]}
    written = [
        {"traceId": span.trace_id, "spanId": span.id, "parentSpanId": span.parent_id, "name": span.name}
        | {"startTimeUnixNano": int(span.period[0] * 1e9), "endTimeUnixNano": int(span.period[1] * 1e9)}
        | {"attributes": pairs(span.attributes), "status": {"code": 2 if span.failed else 0}}
        for span in spans_in(map(fields_of, document if isinstance(document, list) else [document]))[0]
    ]
    return of_spans(written)


def test_real_traces_give_the_same_findings_posted_as_checked(shared, workers, monkeypatch):
    def findings(result):
        """A finding's id follows its session's, which one file has in base64."""
        found = [each | {"id": None} for each in result["instructions"] + result["claims"]]
        return found, [result[name] for name in ("score", "truthfulness", "stats", "warnings")]

    monkeypatch.setattr(trace_queue, "LONGEST_HOLD", 0)  # Some were saved without their root.
    paths = sorted((shared / "logs/otel").iterdir())
    with receiver(workers) as client:
        for path in paths:
            assert client.post("/v1/traces", json=request_of(path)).json() == {}
        posted = {each["session"]["started_at"][:19]: findings(each["result"]) for each in scored(client)}
    checked = [session for path in paths for session in load_sessions(path)]
    assert len(checked) >= len(paths) > 0
    assert posted == {
        each.started_at.isoformat()[:19]: findings(score_session(each).model_dump(mode="json")) for each in checked
    }
