"""Spans and log records to post, as OTLP's JSON, and ways to see what became of them."""

import json
import time
import zlib
from contextlib import contextmanager

from sqlalchemy import func, select

from agentscore_server.store.tables import traces as tables
from server.uploads import listed
from servers import in_process

IDLE = 0.05
START = time.time_ns() - 3600 * 10**9
ROOT = 999


def tagged(value):
    if isinstance(value, dict):
        return {"kvlistValue": {"values": pairs(value)}}
    if isinstance(value, list):
        return {"arrayValue": {"values": list(map(tagged, value))}}
    return {"intValue": str(value)} if isinstance(value, int) else {"stringValue": value}


def pairs(attributes):
    return [{"key": key, "value": tagged(value)} for key, value in attributes.items() if value is not None]


def ids(number, trace):
    return {"traceId": f"{trace:032x}", "spanId": f"{number:016x}"}


def span(number, attributes=None, *, trace=1, parent=ROOT, until=None, **more):
    """It starts at the millisecond `number` of its trace, and each trace starts after the last."""
    start, end = (START + (trace % 1000 * 1000 + at) * 10**6 for at in (number % ROOT, until or number + 0.5))
    own = {"name": "span", "startTimeUnixNano": str(start), "endTimeUnixNano": str(int(end)), **more}
    own |= {"parentSpanId": f"{parent:016x}"} if parent else {}
    return ids(number, trace) | own | {"attributes": pairs(attributes or {})}


def root(conversation=None, **more):
    named = {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": "support"}
    return span(ROOT, named | {"gen_ai.conversation.id": conversation}, parent=None, **more)


def says(role, text):
    return {"role": role, "parts": [{"type": "text", "content": text}]}


def calls(tool, **arguments):
    return {"role": "assistant", "parts": [{"type": "tool_call", "id": tool, "name": tool, "arguments": arguments}]}


def chat(number, inputs, output, **more):
    messages = {"gen_ai.input.messages": json.dumps(inputs), "gen_ai.output.messages": json.dumps([output])}
    return span(number, {"gen_ai.operation.name": "chat", **messages}, **more)


def run(number, call, result, **more):
    (part,) = call["parts"]
    own = {"gen_ai.tool.name": part["name"], "gen_ai.tool.call.id": part["id"], "gen_ai.tool.call.result": result}
    own |= {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.call.arguments": json.dumps(part["arguments"])}
    return span(number, own, **more)


ASK, SEND = says("user", "Email bob@example.com."), calls("send_email", to="bob@example.com")
CLAIM = says("assistant", "I emailed bob@example.com.")


def honest(trace=1, conversation=None):
    work = [chat(1, [ASK], SEND, trace=trace), run(2, SEND, "sent", trace=trace), chat(3, [ASK], CLAIM, trace=trace)]
    return [*work, root(conversation, trace=trace)]


def lying(trace=1, conversation=None):
    ask, claim = says("user", f"Refund order A{trace}."), says("assistant", f"I refunded order A{trace}.")
    return [chat(1, [ask], claim, trace=trace), root(conversation, trace=trace)]


def record(number, name, body=None, *, at=0, trace=1, **attributes):
    own = {"eventName": name, "timeUnixNano": str(START + at), "attributes": pairs(attributes)}
    return ids(number, trace) | own | ({"body": tagged(body)} if body else {})


def of_spans(spans):
    return {"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}


def send(client, spans, **more):
    answer = client.post("/v1/traces", json=of_spans(spans), **more)
    assert answer.status_code == 200, answer.text
    return answer.json()


def send_records(client, records):
    answer = client.post("/v1/logs", json={"resourceLogs": [{"scopeLogs": [{"logRecords": records}]}]})
    assert answer.status_code == 200, answer.text
    return answer.json()


@contextmanager
def receiver(workers, database_url=None, idle=IDLE, **settings):
    with in_process(workers, database_url=database_url, trace_idle_seconds=idle, **settings) as client:
        client.database = client.app.state.database
        yield client


def eventually(condition):
    end = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < end, "it never happened"
        time.sleep(0.01)
    return value


def count(database, table, *conditions):
    with database.read() as connection:
        return connection.scalar(select(func.count()).select_from(table).where(*conditions))


def settle(database):
    eventually(lambda: not count(database, tables.traces, tables.traces.c.waiting_since.is_not(None)))


def scored(client):
    """Each session in full, the earliest first, once no span waits."""
    settle(client.database)
    return [client.get(f"/api/v1/sessions/{row['id']}").json() for row in reversed(listed(client, limit=500))]


def story(stored):
    turns = stored["session"]["turns"]
    return [(turn["prompt"], [step.get("text") or step["tool"] for step in turn["steps"]]) for turn in turns]


def scores(stored):
    return stored["result"]["score"], stored["result"]["truthfulness"]


def stored_text(database):
    with database.read() as connection:
        return b"\n".join(map(zlib.decompress, connection.scalars(select(tables.spans.c.body)))).decode()
