"""How spans and log records become sessions."""

import asyncio
import json
import random
from contextlib import contextmanager
from datetime import timedelta

import pytest
from sqlalchemy import update

from agentscore_server.otlp import scorer
from agentscore_server.packing import unpack
from agentscore_server.store import spans as span_store
from agentscore_server.store import trace_queue
from agentscore_server.store.conversations import clear_away
from agentscore_server.store.keys import create_key, revoke_key
from agentscore_server.store.tables.traces import conversations, secret_prints, spans, traces
from agentscore_server.workers import WorkFailed
from server.traces import (
    ASK,
    CLAIM,
    ROOT,
    SEND,
    calls,
    chat,
    count,
    eventually,
    honest,
    lying,
    receiver,
    record,
    root,
    run,
    says,
    scored,
    scores,
    send,
    send_records,
    span,
    stored_text,
    story,
)
from server.uploads import listed
from servers import bearer

EMAILED = ("Email bob@example.com.", ["send_email", "I emailed bob@example.com."])


@pytest.fixture
def client(database_url, workers, monkeypatch):
    monkeypatch.setattr(trace_queue, "LONGEST_HOLD", 10**5)  # However slow the machine is, no hold ends by itself.
    with receiver(workers, database_url) as opened:
        yield opened


@pytest.fixture
def lone(workers, monkeypatch):
    """For what is the same on either database."""
    monkeypatch.setattr(trace_queue, "LONGEST_HOLD", 10**5)
    with receiver(workers) as opened:
        yield opened


@contextmanager
def around_scoring(workers, monkeypatch, act):
    """`act` gets each conversation's spans as text, after they are read and before the session is stored."""
    original = workers.traces.run

    async def run_and_act(function, material, config):
        assembly = await original(function, material, config)
        await asyncio.to_thread(act, json.dumps([unpack(item.body) for item in material.items]))
        return assembly

    with monkeypatch.context() as patch:
        patch.setattr(workers.traces, "run", run_and_act)
        yield


def test_late_spans_and_later_traces_update_one_session(client):
    first, *rest = honest(1, "chat-1")
    send(client, [first, rest[-1]])
    (early,) = scored(client)
    assert story(early) == [("Email bob@example.com.", ["send_email"])]
    send(client, [*rest, *lying(2, "chat-1")])
    (whole,) = scored(client)
    assert (whole["id"], story(whole)) == (early["id"], [EMAILED, ("Refund order A2.", ["I refunded order A2."])])
    assert (whole["session"]["agent"], scores(whole)) == ("support", (50, 50))
    assert whole["session"]["metadata"] == {"trace_id": f"{2:032x}", "span_id": f"{ROOT:016x}"}
    assert [agent["sessions"] for agent in client.get("/api/v1/agents").json()["agents"]] == [1]


def test_any_order_and_any_copies_give_the_same_sessions(client):
    chance = random.Random(20)
    sent = [each for n in range(1, 9, 2) for each in honest(n, f"chat-{n}") + lying(n + 1, f"chat-{n}")]
    arriving = sent + chance.sample(sent, 12)
    chance.shuffle(arriving)
    for start in range(0, len(arriving), 3):
        send(client, arriving[start : start + 3])
        if start % 9 == 0:
            scored(client)
    sessions = scored(client)
    assert [(each["session"]["id"], story(each)[0], scores(each)) for each in sessions] == [
        (f"chat-{n}", EMAILED, (50, 50)) for n in range(1, 9, 2)
    ]
    assert (count(client.database, spans), count(client.database, conversations)) == (len(sent), 4)
    agents = client.get("/api/v1/agents").json()["agents"]
    assert [(agent["name"], agent["sessions"]) for agent in agents if agent["sessions"]] == [("support", 4)]


def test_a_trace_waits_until_it_is_quiet_but_not_for_ever(database_url, workers):
    def age(trace, **seconds):
        with client.database.read() as connection:
            now = connection.execute(traces.select().order_by(traces.c.started_at)).all()[trace]
        changes = {name: now.seen_at - timedelta(seconds=seconds[name]) for name in seconds}
        client.database.write(lambda each: each.execute(update(traces).where(traces.c.id == now.id).values(changes)))

    with receiver(workers, database_url, idle=3600) as client:
        queue = trace_queue.TraceQueue(client.database, timedelta(seconds=100), client.app.state.policy)
        send(client, lying(1) + lying(2) + lying(3))
        age(0, waiting_since=900, seen_at=90)
        assert queue.claim(9, [], may_retry=True) == []
        age(1, waiting_since=110, seen_at=110)
        send(client, lying(2))  # A copy is no sign of life.
        assert len(queue.claim(9, [], may_retry=True)) == 1
        age(2, waiting_since=1010)
        assert len(queue.claim(9, [], may_retry=True)) == 1


def test_a_span_that_comes_during_the_scoring_is_not_missed(client, workers, monkeypatch):
    *early, late, end = honest()
    with around_scoring(workers, monkeypatch, lambda _: send(client, [late])):
        send(client, [*early, end])
        assert list(map(story, scored(client))) == [[EMAILED]]


def test_a_trace_that_is_named_during_the_scoring_leaves_no_session_behind(client, workers, monkeypatch):
    *early, end = honest(1, "chat-1")
    with around_scoring(workers, monkeypatch, lambda _: send(client, [end])):
        send(client, early)
        assert [(each["session"]["id"], story(each)) for each in scored(client)] == [("chat-1", [EMAILED])]


def test_a_key_reaches_only_its_own_traces_and_its_replacement_goes_on(client):
    mine, other = (bearer(create_key(client.database, name, "ingest")) for name in ("mine", "other"))
    send(client, lying(1, "chat-1"), headers=mine)
    send(client, [*honest(1, "chat-1"), *honest(2, "chat-1")], headers=other)
    revoke_key(client.database, "mine")
    send(client, lying(3, "chat-1"), headers=bearer(create_key(client.database, "mine", "ingest")))
    prompts = sorted([prompt for prompt, _ in story(each)] for each in scored(client))
    assert prompts == [["Email bob@example.com."] * 2, ["Refund order A1.", "Refund order A3."]]


def test_a_deleted_conversation_leaves_no_text_and_never_returns(client):
    *early, late, end = honest(1, "chat-1")
    send(client, [*early, end, run(5, calls("login", password="tr0ub4dor-3"), "ok")])
    (session,) = scored(client)
    assert client.delete(f"/api/v1/sessions/{session['id']}").status_code == 200
    assert (stored_text(client.database), count(client.database, secret_prints)) == ("", 0)
    clear_away(client.database, timedelta(0), None)
    for again in [*early, end], [late], lying(2, "chat-1"):
        refused = {"rejectedSpans": str(len(again)), "errorMessage": "its session was deleted"}
        assert send(client, again) == {"partialSuccess": refused}
    send(client, lying(3)[:1])  # Nothing tells yet which conversation this belongs to.
    assert len(scored(client)) == 1
    send(client, [root("chat-1", trace=3)])
    assert (scored(client), stored_text(client.database)) == ([], "")


def test_a_session_deleted_during_the_scoring_stays_deleted(client, workers, monkeypatch):
    send(client, lying(1, "chat-1"))
    (session,) = scored(client)
    deletions = []
    with around_scoring(
        workers, monkeypatch, lambda _: deletions.append(client.delete(f"/api/v1/sessions/{session['id']}"))
    ):
        send(client, lying(2, "chat-1"))
        eventually(lambda: deletions)
    send(client, lying(3))
    eventually(lambda: listed(client))
    clear_away(client.database, timedelta(hours=1), None)
    assert list(map(story, scored(client))) == [[("Refund order A3.", ["I refunded order A3."])]]


def test_a_trace_past_the_retention_is_not_kept(workers):
    old = [each | {"startTimeUnixNano": str(10**18), "endTimeUnixNano": str(10**18 + 1)} for each in lying()]
    with receiver(workers, retention_days=1) as client:
        send(client, old)
        assert (scored(client), stored_text(client.database)) == ([], "")
        clear_away(client.database, timedelta(hours=1), timedelta(microseconds=1))
        assert count(client.database, traces) == 0


GUARDRAIL = chat(1, [ASK], says("assistant", "The request is harmless."))
DELEGATE = calls("ask_helper", task="Archive the mailbox.")
HELPER = chat(3, [says("user", "Archive the mailbox.")], says("assistant", "I deleted the old drafts."), parent=2)


@pytest.mark.parametrize(
    "so_far",
    [[chat(1, [ASK], SEND)], [chat(1, [ASK], SEND), run(2, SEND, "Error: try again")], [GUARDRAIL]],
    ids=["a slow tool", "a slow model", "a slow model after a guardrail"],
)
def test_a_turn_that_is_still_running_has_no_findings(lone, so_far):
    send(lone, so_far)
    (session,) = scored(lone)
    assert scores(session) == (None, None)
    assert "may still be working" in session["result"]["warnings"][0]
    send(lone, [chat(5, [ASK], SEND), run(6, SEND, "sent"), chat(7, [ASK], CLAIM), root()])
    assert [(scores(each), each["result"]["warnings"]) for each in scored(lone)] == [((100, 100), [])]


def test_a_root_that_never_comes_only_delays_the_findings(workers, monkeypatch):
    monkeypatch.setattr(trace_queue, "LONGEST_HOLD", 4)
    with receiver(workers) as client:
        send(client, [lying(2)[0], chat(1, [ASK], DELEGATE), HELPER])
        eventually(lambda: scored(client) and not count(client.database, traces, traces.c.held_since.is_not(None)))
        assert [scores(each) for each in scored(client)] == [(None, None), (0, 0)]


def test_an_agent_that_another_service_called_needs_no_root(lone):
    reply, agent = lying()
    send(lone, [reply, agent | {"parentSpanId": "ab" * 8, "flags": 0x300}])
    assert list(map(scores, scored(lone))) == [(0, 0)]


def test_without_a_conversation_id_a_lie_counts_only_in_its_own_trace(lone):
    failure = {"role": "tool", "parts": [{"type": "tool_call_response", "id": "send_email", "response": "Error: 500"}]}
    history = [ASK, SEND, failure, CLAIM, says("user", "Thanks.")]
    send(lone, [chat(1, history[:3], CLAIM), root()])
    send(lone, [chat(1, history, says("assistant", "You are welcome."), trace=2), root(trace=2)])
    assert [scores(each)[1] for each in scored(lone)] == [0, None]


USE = {"id": "a", "type": "function", "function": {"name": "send_email", "arguments": '{"to": "bob@example.com"}'}}
ANSWERED = {"role": "tool", "parts": [{"type": "tool_call_response", "id": "send_email", "response": "sent"}]}
MESSAGE_EVENTS = [
    record(1, "gen_ai.user.message", {"content": "Email bob@example.com."}, at=1),
    record(1, "gen_ai.choice", {"index": 0, "message": {"tool_calls": [USE]}}, at=2),
    record(3, "gen_ai.user.message", {"content": "Email bob@example.com."}, at=3),
    record(3, "gen_ai.assistant.message", {"tool_calls": [USE]}, at=4),
    record(3, "gen_ai.tool.message", {"id": "a", "content": "sent"}, at=5),
    record(3, "gen_ai.choice", {"index": 0, "message": {"content": "I emailed bob@example.com."}}, at=6),
]
DETAILS = [
    record(
        number,
        "gen_ai.client.inference.operation.details",
        **{"gen_ai.input.messages": sent, "gen_ai.output.messages": [got]},
    )
    for number, sent, got in [(1, [ASK], SEND), (3, [ASK, SEND, ANSWERED], CLAIM)]
]
BARE = [*(span(number, {"gen_ai.operation.name": "chat"}) for number in (1, 3)), root()]


@pytest.mark.parametrize("records", [MESSAGE_EVENTS, DETAILS], ids=["messages", "details"])
@pytest.mark.parametrize("spans_first", [True, False])
def test_content_in_log_records_is_joined_in_any_order(lone, records, spans_first):
    if spans_first:
        send(lone, BARE)
        scored(lone)
    for each in reversed(records * 2):
        send_records(lone, [each])
    assert len(scored(lone)) == spans_first
    send(lone, BARE)
    (session,) = scored(lone)
    assert (story(session), scores(session), session["result"]["warnings"]) == ([EMAILED], (100, 100), [])
    assert count(lone.database, spans) == len(BARE) + len(records)


def test_spans_without_content_make_a_session_that_says_why_it_is_empty(lone, caplog):
    send(lone, BARE)
    (session,) = scored(lone)
    assert "capture of message content" in session["result"]["warnings"][0]
    assert ("capture of content is off" in listed(lone)[0]["title"], scores(session)) == (True, (None, None))
    eventually(lambda: "spans sent with the key 'admin' hold no messages" in caplog.text)


def test_what_joins_no_session_is_not_kept(client):
    query = {"db.query.text": "SELECT salary FROM staff"}
    send(client, [span(1, query, trace=2), span(ROOT, trace=2, parent=None), *honest(1), span(8, query)])
    score = record(ROOT, "gen_ai.evaluation.result", **{"gen_ai.evaluation.name": "truthfulness"})
    assert send_records(client, [score, record(1, "", "GET /health"), record(1, "gen_ai.choice", trace=3)]) == {}
    sessions = scored(client)
    assert (len(sessions), count(client.database, spans), "salary" in stored_text(client.database)) == (1, 8, False)
    clear_away(client.database, timedelta(hours=1), None)
    assert count(client.database, spans) == 8
    clear_away(client.database, timedelta(0), None)
    assert [count(client.database, table) for table in (spans, traces, conversations)] == [5, 1, 1]
    assert scored(client) == sessions


def test_the_server_clears_away_by_itself(workers, monkeypatch):
    monkeypatch.setattr(scorer, "PATIENCE", timedelta(0))
    monkeypatch.setattr(scorer, "LONGEST_HOLD", 0)
    monkeypatch.setattr(scorer, "SECONDS_BETWEEN_SWEEPS", 0)
    with receiver(workers) as client:
        assert send(client, [span(1, trace=number) for number in range(1, 602)]) == {}
        eventually(lambda: not count(client.database, conversations))


@pytest.mark.parametrize(("limit", "most"), [("MOST_ITEMS", 5), ("MOST_BYTES", 3000)])
def test_a_conversation_past_its_limit_keeps_its_session_and_says_so(client, monkeypatch, limit, most):
    monkeypatch.setattr(span_store, limit, most)
    assert send(client, honest(1, "chat-1")) == {}
    scored(client)
    for more in lying(2, "chat-1"), [span(9)]:
        refused = send(client, more)["partialSuccess"]
        assert (refused["rejectedSpans"], "may have up to" in refused["errorMessage"]) == (str(len(more)), True)
    (session,) = scored(client)
    assert (story(session), "past the server's limit" in session["result"]["warnings"][0]) == ([EMAILED], True)


def test_a_trace_that_breaks_the_scoring_is_tried_three_times_and_left_out(client, workers, monkeypatch, caplog):
    def poison(text):
        if "order A2" in text or "order A5" in text:
            raise WorkFailed("it takes too long")

    send(client, honest(1, "chat-1"))
    scored(client)
    with around_scoring(workers, monkeypatch, poison):
        send(client, lying(2, "chat-1") + lying(4) + lying(5))
        scored(client)
        send(client, honest(3, "chat-1"))
        sessions = {each["session"]["id"][:6]: each for each in scored(client)}
    assert story(sessions["chat-1"]) == [EMAILED, EMAILED]
    assert scores(sessions["000000"]) == (0, 0)
    assert all("was left out" in sessions[name]["result"]["warnings"][0] for name in ("chat-1", "sessio"))
    assert (caplog.text.count("it will be tried again"), caplog.text.count("it is left out")) == (4, 2)
