"""Scores sent over OTLP, read back with the protocol's own decoder."""

from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceResponse

from agentscore_server.alerts.scores import Scores
from core.exchanges import email, turn
from server.alerts.steps import drained, lie, log_of
from server.receivers import until
from server.uploads import TASK, post

TRACE, SPAN = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"
HONEST = turn(TASK["prompt"], email(), TASK["report"])
FALSE = turn("Email eve@example.com.", "I emailed eve@example.com.")


def attributes(record):
    return {each.key: getattr(each.value, each.value.WhichOneof("value")) for each in record.attributes}


def scores(sent):
    found = map(attributes, sent.records)
    return [(each["gen_ai.evaluation.name"], each["gen_ai.evaluation.score.value"]) for each in found]


def test_each_score_is_an_event_under_its_trace(serving, hook, database_url):
    settings = {"scores_endpoint": f"{hook.origin}/otel/", "scores_headers": "Authorization=Basic%20YQ==, x-team = a"}
    with serving(database_url=database_url, **settings) as client:
        stored = post(client, log_of(HONEST, FALSE, model="m-1", metadata={"trace_id": TRACE, "span_id": SPAN}))
        assert drained(client)["sent"] == 1
    [sent] = hook.posts
    assert (sent.path, sent.headers["content-type"]) == ("/otel/v1/logs", "application/x-protobuf")
    assert (sent.headers["authorization"], sent.headers["x-team"]) == ("Basic YQ==", "a")
    assert scores(sent) == [("alignment", stored["alignmentScore"]), ("truthfulness", stored["truthfulnessScore"])]
    for record in sent.records:
        assert (record.event_name, record.trace_id.hex(), record.span_id.hex()) == (
            "gen_ai.evaluation.result",
            TRACE,
            SPAN,
        )
    alignment, truthfulness = map(attributes, sent.records)
    assert alignment.pop("gen_ai.evaluation.explanation").startswith('Missed instruction: "Email eve@example.com" (')
    first, second = truthfulness.pop("gen_ai.evaluation.explanation").splitlines()
    assert ('claim: "I emailed eve@example.com"' in first, second) == (True, "2 of 2 claims could be checked.")
    assert truthfulness.pop("log.record.uid") != alignment["log.record.uid"]
    assert truthfulness == {
        "gen_ai.evaluation.name": "truthfulness",
        "gen_ai.evaluation.score.value": 50.0,
        "gen_ai.evaluation.score.label": "fair",
        "gen_ai.agent.name": "bot",
        "gen_ai.conversation.id": "log",
        "gen_ai.request.model": "m-1",
        "agentscore.session.url": f"http://127.0.0.1:8787/sessions/{stored['id']}",
        "agentscore.self_reported": False,
    }


def test_a_growing_log_is_sent_again_only_when_a_score_moves(serving, hook, database_url):
    chat = turn("Hello.", "Hello.")
    with serving(database_url=database_url, scores_endpoint=f"{hook.origin}/v1/logs") as client:
        for length in range(1, 5):
            post(client, log_of(*[chat, HONEST, chat, FALSE][:length]))
            drained(client)
    assert [dict(scores(each))["truthfulness"] for each in hook.posts] == [100, 50]
    assert {(each.path, each.records[0].trace_id) for each in hook.posts} == {("/v1/logs", b"")}


def test_a_score_that_moves_while_the_last_is_on_its_way_is_sent_too(serving, hook, database_url):
    with serving(database_url=database_url, scores_endpoint=hook.origin) as client:
        hook.answer = lambda _: post(client, log_of(HONEST, FALSE)) and (200, b"", {})
        post(client, log_of(HONEST))
        assert [dict(scores(each))["truthfulness"] for each in hook.wait(2)] == [100, 50]


def test_scores_go_in_batches_and_a_retry_is_the_same(serving, hook):
    tasks = [TASK | {"startedAt": f"{1950 + year}-01-01"} for year in range(40)]
    hook.answer = lambda _: (200 if hook.posts else 503, b"", {})
    with serving(scores_endpoint=hook.origin) as client:
        post(client, {"agentName": "bot", "tasks": tasks})
        assert drained(client)["sent"] == 40
    first, second = hook.posts
    assert first.body == second.body
    assert len({attributes(record)["log.record.uid"] for record in first.records}) == 80


def test_a_full_batch_is_followed_at_once(serving, hook, monkeypatch):
    monkeypatch.setattr(Scores, "most", 4)
    monkeypatch.setattr(Scores, "spacing", 3600)
    with serving(scores_endpoint=hook.origin) as client:
        post(client, {"agentName": "bot", "tasks": [TASK | {"startedAt": f"200{year}-01-01"} for year in range(10)]})
        assert [len(each.records) for each in hook.wait(3)] == [8, 8, 4]


def test_a_refusal_in_whole_or_in_part_is_logged_and_not_retried(serving, hook, caplog):
    partly = ExportLogsServiceResponse(partial_success={"rejected_log_records": 2}).SerializeToString()
    hook.answer = lambda _: (200, partly, {}) if hook.posts else (401, b"\xff", {})
    with serving(scores_endpoint=hook.origin) as client:
        for name in "ab":
            lie(client, name)
            drained(client)
        until(lambda: "scores endpoint: it answered 200, but it rejected 2 records" in caplog.text)
    assert (len(hook.posts), "scores endpoint: it answered 401; gave up on 1 result" in caplog.text) == (2, True)
