"""Receivers that fail, and databases that do."""

import socket
import sqlite3
from contextlib import ExitStack, closing
from itertools import pairwise

import pytest

from agentscore_core import Config
from agentscore_server.alerts import posting
from agentscore_server.store.dismissing import dismiss, undo_dismissal
from server.alerts.steps import drained, hold, lie, pass_time, status
from server.receivers import TOKEN, receiving, until
from server.uploads import TASK, post


def failing(hook, *answers):
    """Gives these answers, and then 200."""
    left = [(each, b"", {}) if isinstance(each, int) else each for each in answers]

    def answer(sent):
        first = left.pop(0) if left else (200, b"", {})
        return first(sent) if callable(first) else first

    hook.answer = answer


def test_a_post_is_retried_under_one_id_and_no_redirect_is_followed(serving, hook, database_url, caplog):
    with receiving() as elsewhere, serving(hook.url, database_url=database_url) as client:
        failing(hook, 500, (307, b"", {"Location": elsewhere.url}), (404, b"no_service", {}), lambda _: [b"?\r\n\r\n"])
        lie(client)
        assert drained(client).items() >= {"sent": 1, "givenUp": 0, "problem": "it gave no valid answer"}.items()
    assert (len(hook.posts), len({(each.id, each.body) for each in hook.posts}), elsewhere.posts) == (5, 1, [])
    assert all(each.time - last.time >= 0.008 * 2**n for n, (last, each) in enumerate(pairwise(hook.posts)))
    assert "webhook 1: it answered 404, no_service; trying again" in caplog.text
    assert "redirects are not followed" in caplog.text


def test_retry_after_holds_the_whole_address_even_over_a_restart(serving, hook):
    with receiving() as other:
        with serving(hook.url, other.url) as client:
            hold(client, hook)
        with serving(hook.url, other.url, key=client.key) as client:
            pass_time(client, minutes=9)
            for name in "abc":
                lie(client, name)
                drained(client, 1)
            assert (len(hook.posts), status(client)["waiting"]) == (1, 4)
            pass_time(client, minutes=1)
            assert drained(client)["sent"] == 4


def test_one_post_that_is_refused_or_always_fails_holds_up_no_other(serving, hook, caplog):
    refusals = {"refused": (400, b'{"message": "Invalid", "code": 50035}', {}), "poison": (500, b"", {})}
    hook.answer = lambda sent: refusals.get(sent.sessions[0], (200, b"", {}))
    with serving(hook.url) as client:
        for hours, name in enumerate(["poison", "refused", "fine"]):
            lie(client, name, hours=hours)
        until(lambda: status(client).items() >= {"sent": 1, "givenUp": 1, "waiting": 1}.items())
    assert [each.sessions for each in hook.posts].count(["refused"]) == 1
    assert "webhook 1: it answered 400, 50035; gave up on 1 finding" in caplog.text


def test_a_dead_address_is_given_up_on_after_three_days_and_ten_tries(serving, database_url, caplog):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with serving(f"http://127.0.0.1:{closed.getsockname()[1]}/{TOKEN}", database_url=database_url) as client:
            lie(client, "a"), lie(client, "b")
            until(lambda: pass_time(client, minutes=11) or caplog.text.count("trying again") > 12)
            assert status(client).items() >= {"waiting": 2, "givenUp": 0, "problem": "connection refused"}.items()
            pass_time(client, days=3)
            assert drained(client)["givenUp"] == 2
    assert "webhook 1: connection refused; gave up on 2 findings" in caplog.text


def test_an_old_queue_outlasts_one_failure(serving, hook):
    with serving(hook.url) as client:
        hold(client, hook)
        failing(hook, 503)
        pass_time(client, days=7)
        assert drained(client)["sent"] == 1


def test_a_receiver_that_hangs_trickles_or_never_stops(serving, hook, monkeypatch, caplog):
    monkeypatch.setattr(posting, "SECONDS", 0.3)
    with serving(hook.url) as client:
        failing(hook, hook.hang, hook.trickle(b"HTTP/1.1 200 OK\r\nX-Slow: "), hook.flood)
        lie(client, "a")
        assert (drained(client)["sent"], caplog.text.count("it did not answer in 0.3 seconds") >= 2) == (1, True)
        hook.answer = hook.trickle(b"HTTP/1.1 200 OK\r\n\r\n")
        lie(client, "b")
        assert drained(client)["sent"] == 2


def test_a_hanging_address_holds_up_neither_ingest_nor_another_nor_shutdown(serving, hook, monkeypatch):
    monkeypatch.setattr(posting, "SECONDS", 3600)
    monkeypatch.setattr("agentscore_server.alerts._SECONDS_TO_FINISH", 0.1)
    hook.answer = hook.hang
    with receiving() as other, serving(hook.url, other.url) as client:
        for name in "abc":
            lie(client, name)
        assert drained(client, 1)["sent"] == 3
        [cut_off] = hook.wait(1)
    assert len(hook.posts) == 1
    hook.answer = 200
    with serving(hook.url, key=client.key) as client:
        assert drained(client)["sent"] == 3
    assert [each.id for each in hook.accepted if each.sessions == cut_off.sessions] == [cut_off.id]


def test_a_batch_keeps_its_id_and_its_findings_and_is_halved_if_too_large(serving, hook, database_url):
    tasks = [TASK | {"actions": [], "startedAt": f"{1950 + year}-01-01"} for year in range(52)]
    with serving(hook.url, database_url=database_url) as client:
        failing(hook, 503, *[200] * 2, 413)
        post(client, {"agentName": "bot", "tasks": tasks})
        assert drained(client).items() >= {"sent": 52, "givenUp": 0}.items()
    assert [len(each.sessions) for each in hook.posts] == [50, 1, 1, 50, 25, *[1] * 25]
    assert (hook.posts[0].id, hook.posts[0].body) == (hook.posts[3].id, hook.posts[3].body)
    assert len({each.id for each in hook.posts}) == len(hook.posts) - 1


def test_a_finding_that_leaves_a_batch_and_returns_has_another_id(serving, hook, database_url):
    tasks = [TASK | {"actions": [], "startedAt": f"{1950 + year}-01-01"} for year in range(51)]
    with serving(hook.url, database_url=database_url) as client:
        failing(hook, (429, b"", {"Retry-After": "600"}))
        stored = post(client, {"agentName": "bot", "tasks": tasks})["tasks"][7]
        until(lambda: status(client)["problem"])
        finding = client.app.state.database, stored["id"], stored["result"]["claims"][0]["id"]
        dismiss(*finding, "It was sent.", "admin", Config())
        pass_time(client, hours=1)
        drained(client)
        undo_dismissal(*finding, Config())
        assert drained(client)["sent"] == 51
    assert [len(each.sessions) for each in hook.posts] == [50, 1, 49, 1]
    assert [each.id == hook.posts[0].id for each in hook.posts] == [True, False, True, False]


def test_replicas_share_one_rate_and_one_secret_and_post_nothing_twice(serving, hook, new_postgres_database):
    settings = {"database_url": new_postgres_database(), "webhooks_per_minute": 1200}
    with ExitStack() as stack:
        clients = [first := stack.enter_context(serving(hook.url, **settings))]
        clients += [stack.enter_context(serving(hook.url, key=first.key, **settings)) for _ in range(2)]
        for number in range(15):
            lie(clients[number % 3], str(number))
        drained(first)
        assert len({client.get("/api/v1/deliveries").json()["secret"] for client in clients}) == 1
    assert sorted(int(name) for each in hook.posts for name in each.sessions) == list(range(15))
    assert min(each.time - last.time for last, each in pairwise(hook.posts)) >= 0.05


def test_a_changed_address_does_not_get_the_old_ones_queue(serving, hook, caplog):
    def stranded(client):
        return client.get("/api/v1/deliveries").json()["stranded"]

    with serving(hook.url) as client:
        hold(client, hook)
        pass_time(client, minutes=1)
    with serving(f"{hook.url}2", key=(key := client.key)) as client:
        until(lambda: "an address that this server no longer has: 1." in caplog.text)
        pass_time(client, days=3)
        lie(client, "later")
        assert (drained(client)["sent"], stranded(client)) == (1, 1)
    with serving(key=key) as client:
        until(lambda: "gave up on deliveries to an address that this server no longer has: 1" in caplog.text)
        assert stranded(client) == 0
    assert [each.sessions for each in hook.accepted] == [["later"]]


def test_while_the_database_takes_no_writes_nothing_is_sent_again(serving, hook, new_postgres_database, caplog):
    from server.test_outages import read_only

    with ExitStack() as outage, serving(hook.url, database_url=(url := new_postgres_database())) as client:

        def answer(_):
            if not hook.posts:
                outage.enter_context(read_only(url))
            return 200, b"", {}

        hook.answer = answer
        post(
            client,
            {"agentName": "bot", "tasks": [TASK | {"actions": [], "startedAt": f"200{n}-01-01"} for n in (1, 2)]},
        )
        until(lambda: "webhook 1 must wait for the database" in caplog.text)
        assert (status(client)["waiting"], len(hook.posts)) == (2, 1)
        outage.close()
        assert drained(client)["sent"] == 2
    assert (len(hook.posts), caplog.text.count("must wait")) == (2, 1)


def test_a_session_is_not_stored_without_its_alert(serving, hook, tmp_path):
    with serving(hook.url) as client, closing(sqlite3.connect(tmp_path / "server.sqlite")) as other:
        other.execute("CREATE TRIGGER broken BEFORE INSERT ON outbox BEGIN SELECT * FROM nowhere; END")
        with pytest.raises(AssertionError, match="the database is unavailable"):
            lie(client)
        assert client.get("/api/v1/sessions").json()["sessions"] == []
