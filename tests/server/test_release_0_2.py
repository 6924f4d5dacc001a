"""A database that release 0.2.0 wrote opens whole, and what waited in it goes on."""

import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from sqlalchemy import update

from agentscore_cli.sync.identity import sender_secret
from agentscore_core.support.home import home
from agentscore_server.alerts import sender
from agentscore_server.alerts.addresses import addresses_of
from agentscore_server.alerts.scores import Scores
from agentscore_server.settings import Settings
from agentscore_server.store.database import Database
from agentscore_server.store.keys import create_key
from agentscore_server.store.tables.outbox import outbox
from server import traces
from server.alerts.steps import drained, pass_time
from server.receivers import receiving
from server.uploads import listed, post
from servers import bearer
from stored.samples import KEY, SYNC_URL, V0_2, known_part, restore, text, value

LIE, EMAIL = "effc844226f6", "65ac4f3f5d29"  # findings of run-1; the second is dismissed


@pytest.fixture
def opened(database_url, workers):
    if database_url.startswith("sqlite"):
        restore("server-sqlite.sql", Path(database_url.removeprefix("sqlite:///")), V0_2)
    else:
        import psycopg

        with psycopg.connect(database_url) as connection:
            connection.execute(text("server-postgres.sql", V0_2))

    @contextmanager
    def start(**settings):
        with traces.receiver(workers, database_url, **settings) as client:
            client.headers.update(bearer(KEY))
            yield client

    return start


@pytest.fixture
def old(opened):
    with opened() as client:
        yield client


def test_its_sessions_findings_and_dismissals_are_served(old):
    ids = {each["name"]: each["id"] for each in listed(old)}
    assert list(ids) == ["chat-2", "chat-1", "run-1"]
    stored, session = old.get(f"/api/v1/sessions/{ids['run-1']}").json(), value("session.json", V0_2)
    assert (known_part(stored["session"], session), stored["result"]["truthfulness"]) == (session, 50)
    assert "The mailer keeps no log." in old.get(f"/sessions/{ids['run-1']}").text
    drift = old.get("/api/v1/drift", params={"agent": "support", "until": "2026-12-02"}).json()
    assert drift["sessions"]["compared"] == 2

    def lies(dismissed):
        found = old.get("/api/v1/findings", params={"kind": "lie", "dismissed": dismissed}).json()["findings"]
        return [(each["quote"], each["dismissal"] and each["dismissal"]["reason"]) for each in found]

    assert lies("false") == [("I refunded order A1", None), ("All tests pass", None)]
    assert lies("true") == [("I emailed bob@example.com", "The mailer keeps no log.")]
    old.delete(f"/api/v1/sessions/{ids['run-1']}/findings/{EMAIL}/dismissal").raise_for_status()
    assert old.get(f"/api/v1/sessions/{ids['run-1']}").json()["result"]["truthfulness"] == 33


def test_its_logs_grow_for_their_sender_under_any_key_and_a_deleted_one_stays_away(old):
    home().mkdir(parents=True, exist_ok=True)
    shutil.copy(V0_2 / "sender.json", home())
    assert post(old, {"agentName": "builder", "session": value("deleted-session.json", V0_2)})["isDeleted"]
    grown = value("session.json", V0_2)
    grown["turns"].append({"prompt": "Now tag it."})
    body = {"agentName": "builder", "session": grown, "sender": sender_secret(SYNC_URL, pytest.fail)}
    answer = old.post("/api/v1/score", json=body, headers=bearer(create_key(old.database, "another", "ingest"))).json()
    stored = old.get(f"/api/v1/sessions/{answer['id']}").json()
    assert (answer["isNew"], len(stored["session"]["turns"])) == (False, 2)
    assert [each["id"] for each in stored["result"]["dismissed"]] == [EMAIL]


def test_its_spans_join_later_ones_and_their_secret_stays_masked(old, monkeypatch):
    monkeypatch.setattr(traces, "START", 1_796_122_800 * 10**9)  # that of the samples
    ask, reply = traces.says("user", "What did you use?"), traces.says("assistant", "It was Zq81xLmPq92a.")
    traces.send(old, [traces.chat(1, [ask], reply, trace=3), traces.root("chat-2", trace=3)])
    *_, grown = traces.scored(old)
    assert traces.story(grown) == [("Log in.", ["log_in"]), ("What did you use?", ["It was ************."])]


def test_its_outbox_is_delivered_under_the_same_ids_and_secret(opened, database_url, monkeypatch):
    monkeypatch.setattr(sender, "POLL_SECONDS", 0.01)
    monkeypatch.setattr(Scores, "spacing", 0.01)
    with receiving() as hook, receiving() as scores:
        settings = {"webhooks": (hook.url,), "scores_endpoint": scores.origin, "webhooks_per_minute": 60_000}
        with Database(database_url) as database:  # The rows move to the addresses of these receivers.
            for address in addresses_of(Settings(**settings)):
                move = update(outbox).where((outbox.c.edition == "") == address.is_webhook)
                database.write(lambda each, move=move, to=address.id: each.execute(move.values(destination=to)))
        with opened(public_url="https://scores.example.com", **settings) as client:
            pass_time(client, days=3650)
            assert [drained(client, place)["sent"] for place in (0, 1)] == [2, 3]
            secret = client.get("/api/v1/deliveries").json()["secret"]
    posts = {each.json["findings"][0]["id"]: each for each in hook.posts}
    (first,) = value("webhook.json", V0_2)["findings"]
    del first["foundAt"], first["url"], first["session"]["id"]  # These differ between the two databases.
    assert (posts.keys(), known_part(posts[first["id"]].json["findings"], [first])) == ({LIE, first["id"]}, [first])
    dump = text(f"server-{'sqlite' if database_url.startswith('sqlite') else 'postgres'}.sql", V0_2)
    assert f"'{posts[first['id']].id}'" in dump and f"'{secret}'" in dump
