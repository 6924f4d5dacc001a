import json
import random
import string
from datetime import timedelta

import pytest

from agentscore_server.otlp.masking import Contents
from agentscore_server.store import conversations
from agentscore_server.store.tables.traces import secret_prints
from server.traces import (
    ROOT,
    calls,
    chat,
    count,
    honest,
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

SECRET = "tr0ub4dor-3x"
TYPES = calls("type_text", text=SECRET)
REVEALING = {
    "a prompt": chat(1, [says("user", f'Log in. The password is "{SECRET}".')], says("assistant", "On it.")),
    "an argument": run(1, calls("login", password=SECRET), "ok"),
    "a result in JSON": run(1, calls("get_account"), json.dumps({"body": json.dumps({"db_password": SECRET})})),
    "a printed variable": run(1, calls("bash", command="echo $DB_PASSWORD"), SECRET),
    "an exception": run(1, calls("connect"), None, status={"code": 2, "message": f"postgres://me:{SECRET}@db failed"}),
}
REPEATING = run(2, TYPES, f"typed {SECRET}")


@pytest.fixture(scope="module")
def waiting(workers, tmp_path_factory):
    """It scores nothing, so what is stored is what was stored before the answer."""
    with receiver(workers, f"sqlite:///{tmp_path_factory.mktemp('otlp')}/server.sqlite", idle=3600) as client:
        yield client


@pytest.mark.parametrize("way", REVEALING)
def test_a_secret_is_masked_before_it_is_stored_and_so_is_a_later_repeat(waiting, way):
    together, apart = (f"{2 * list(REVEALING).index(way) + offset:032x}" for offset in (1, 2))
    send(waiting, [each | {"traceId": together} for each in (REPEATING, REVEALING[way])])
    for each in REVEALING[way], REPEATING:
        send(waiting, [each | {"traceId": apart}])
    text = stored_text(waiting.database)
    assert (SECRET in text, text.count(f"typed {'*' * len(SECRET)}")) == (False, text.count("typed "))
    assert apart in text


def test_a_header_or_a_log_record_gives_a_secret_away_too(waiting):
    token = "q7Zp2Lm9Xc4Vb8Nr"
    request = span(1, {"http.request.header.authorization": [f"Bearer {token}"]}, trace=50)
    send(waiting, [request, run(2, calls("echo"), f"got {token}", trace=50)])
    send_records(waiting, [record(1, "gen_ai.user.message", {"content": f"password: {SECRET}"}, trace=51)])
    send_records(waiting, [record(1, "gen_ai.choice", {"message": {"content": f"I tried {SECRET}."}}, trace=51)])
    text = stored_text(waiting.database)
    assert (token in text, SECRET in text, "got ****" in text, "I tried ****" in text) == (False, False, True, True)


def test_a_repeat_that_came_first_is_masked_when_the_conversation_is_scored(database_url, workers, monkeypatch):
    with receiver(workers, database_url) as client:
        send(client, [run(2, TYPES, f"typed {SECRET}", trace=2), root("chat-1", trace=2)])
        send(client, [REVEALING["a prompt"], root("chat-1")])
        (session,) = scored(client)
        assert SECRET not in json.dumps(session) + stored_text(client.database)
        assert session["session"]["turns"][0]["steps"][-1]["params"] == {"text": "*" * len(SECRET)}
        assert count(client.database, secret_prints) > 0
        monkeypatch.setattr(conversations, "HASHES_LIFETIME", timedelta(0))
        conversations.clear_away(client.database, timedelta(hours=1), None)
        assert count(client.database, secret_prints) == 0


def test_masking_leaves_ids_roles_and_conversations_apart(workers):
    trace = int("a1b2c3d4" * 4, 16)
    hostile = run(5, calls("note", token=f"{trace:032x}", password="assistant"), "ok", trace=trace)
    with receiver(workers) as client:
        send(client, [*honest(trace, None), hostile | {"startTimeUnixNano": honest(trace)[1]["startTimeUnixNano"]}])
        for number in 1, 2:
            send(client, honest(number, f"sk-{number}" + "A1" * 12))
        sessions = scored(client)
    (own,) = (each for each in sessions if "note" in story(each)[0][1])
    assert (len(sessions), scores(own)[1], "A1A1" in json.dumps(sessions)) == (3, 100, False)
    assert own["session"]["metadata"] == {"trace_id": f"{trace:032x}", "span_id": f"{ROOT:016x}"}


def test_json_in_a_string_stays_json_whatever_the_secret_holds():
    chance = random.Random(20)
    for _ in range(150):
        secret = "Zq7" + "".join(chance.choices(string.ascii_letters + string.digits + "\"\\'{}[],:é ", k=12)) + "x9"
        inner = {"password": secret, "passcode": 123456, "note": f"use {secret} now"}
        layers = chance.randint(1, 3)
        value = inner
        for _ in range(layers):
            value = {"held": json.dumps(value, ensure_ascii=chance.random() < 0.5)}
        (masked,) = Contents([value], "key").masked()
        for _ in range(layers):
            masked = json.loads(masked["held"])
        stars = "*" * len(secret)
        assert masked == {"password": stars, "passcode": "******", "note": f"use {stars} now"}, secret
