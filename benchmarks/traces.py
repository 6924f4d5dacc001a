"""How many spans a second `agentscore serve` takes in over OTLP, how long an answer takes, and how fast it scores them.

Four clients on loopback post protobuf to a new database. Each trace is one of the corpus's office sessions, as a tracer
writes it: a span for the agent, one for each tool, and one for each call of the model, with the whole history so far.
The server scores while it receives. The first few traces, which start the workers, are not timed.
"""

import argparse
import json
import os
import sys
import time
from collections.abc import Iterator
from importlib import import_module
from itertools import cycle, islice
from pathlib import Path
from statistics import median, quantiles
from typing import Any

from ingest import cpu_seconds, office_sessions, padded, timed_posts
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.sdk.trace import ReadableSpan
from opentelemetry.sdk.util.instrumentation import InstrumentationScope
from opentelemetry.trace import SpanContext

from agentscore_core import Reply, Session

CLIENTS = 4
WARM_UP = 50
IDLE_SECONDS = 1
SCOPE = InstrumentationScope("benchmark")


def operations(session: Session, padding: str) -> Iterator[dict[str, str]]:
    """The attributes of each span, in the order in which they end."""
    history: list[Any] = []
    for turn in session.turns:
        turn = padded(turn, padding)
        history.append({"role": "user", "parts": [{"type": "text", "content": turn.prompt}]})
        for step in turn.steps:
            call_id = f"call-{len(history)}"
            part: dict[str, Any] = (
                {"type": "text", "content": step.text}
                if isinstance(step, Reply)
                else {"type": "tool_call", "id": call_id, "name": step.tool, "arguments": step.params}
            )
            answer = {"role": "assistant", "parts": [part]}
            messages = {"input.messages": json.dumps(history), "output.messages": json.dumps([answer])}
            yield {"operation.name": "chat", **messages}
            history.append(answer)
            if not isinstance(step, Reply):
                call = {"call.id": call_id, "call.arguments": json.dumps(step.params), "name": step.tool}
                call["call.result"] = json.dumps(step.result)
                yield {"operation.name": "execute_tool", **{f"tool.{name}": value for name, value in call.items()}}
                result = {"type": "tool_call_response", "id": call_id, "response": step.result}
                history.append({"role": "tool", "parts": [result]})
    yield {"operation.name": "invoke_agent", "agent.name": "office"}


def traces(sessions: list[Session]) -> Iterator[list[ReadableSpan]]:
    for number, session in enumerate(cycle(sessions), 1):
        steps, start = list(operations(session, " " * (number // len(sessions)))), time.time_ns()
        yield [
            ReadableSpan(
                "span",
                SpanContext(number, place, is_remote=False),
                SpanContext(number, len(steps), is_remote=False) if place < len(steps) else None,
                attributes={f"gen_ai.{name}": value for name, value in attributes.items()},
                start_time=start + place % len(steps) * 10**6,
                end_time=start + (place + 1) * 10**6,
                instrumentation_scope=SCOPE,
            )
            for place, attributes in enumerate(steps, 1)
        ]


def bodies_of(some: list[list[ReadableSpan]], size: int) -> list[bytes]:
    spans = [span for trace in some for span in trace]
    return [encode_spans(spans[start : start + size]).SerializeToString() for start in range(0, len(spans), size)]


def post_all(server: Any, bodies: list[bytes]) -> list[float]:
    def check(refusal: bytes) -> None:
        if refusal:
            raise SystemExit(f"spans were refused: {refusal!r}")

    return timed_posts(server, "/v1/traces", "application/x-protobuf", bodies, CLIENTS, check)


def wait_for_sessions(server: Any, count: int) -> None:
    end = time.monotonic() + 900
    with server.client() as client:
        while (stored := sum(agent["sessions"] for agent in client.get("/api/v1/agents").json()["agents"])) != count:
            if time.monotonic() > end or server.log():
                raise SystemExit(f"{count} traces were acknowledged, but {stored} are sessions: {server.log()}")
            time.sleep(0.2)


def measure(name: str, database_url: str | None, sent: list[list[ReadableSpan]], size: int) -> None:
    bodies, spans = bodies_of(sent[WARM_UP:], size), sum(map(len, sent[WARM_UP:]))
    options = "--rate-limit", "1000000", "--trace-idle", str(IDLE_SECONDS)
    with import_module("servers").running_server(database_url, *options) as server:
        post_all(server, bodies_of(sent[:WARM_UP], 64) + bodies_of(sent[:WARM_UP], size))
        wait_for_sessions(server, WARM_UP)
        load, before, start = os.getloadavg()[0], cpu_seconds(server.process.pid), time.perf_counter()
        times = post_all(server, bodies)
        taken = time.perf_counter() - start
        wait_for_sessions(server, len(sent))
        scored, after = time.perf_counter() - start, cpu_seconds(server.process.pid)
    own, workers = (1000 * (end - begin) / spans for begin, end in zip(before, after, strict=True))
    slowest = quantiles(times, n=100, method="inclusive")[-1]
    print(
        f"{name}, {size} spans a request ({median(map(len, bodies)) / 1000:.0f} kB); load before: {load:.1f}\n"
        f"  taken in: {spans / taken:.0f} spans a second\n"
        f"  an answer takes {1000 * median(times):.0f} ms (99th percentile {1000 * slowest:.0f})\n"
        f"  taken in and scored: {spans / scored:.0f} spans, or {(len(sent) - WARM_UP) / scored:.0f} traces, a second\n"
        f"  CPU a span: server {own:.2f} ms, workers {workers:.2f} ms"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder that holds the corpus")
    parser.add_argument("--traces", type=int, default=2000)
    options = parser.parse_args()
    if options.traces < 200:
        parser.error("--traces must be 200 or more, to fill several of the largest requests")
    sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))  # for its servers
    sent = list(islice(traces(office_sessions(options.shared / "corpus")), WARM_UP + options.traces))
    print(f"{options.traces} traces of {sum(map(len, sent)) / len(sent):.1f} spans on average")
    with import_module("postgres").running_postgres() as new_database:
        for size in 32, 512:
            measure("SQLite", None, sent, size)
            measure("PostgreSQL", new_database(), sent, size)


if __name__ == "__main__":
    main()
