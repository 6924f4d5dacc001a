"""The real command, on loopback."""

import signal
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest

from agentscore_sdk import AgentScoreReporter
from server.receivers import TOKEN, receiving, until
from server.uploads import flat, listed, native, post, refusal, session
from servers import SERVE, running_server


def test_the_first_start_prints_a_key_and_a_signal_stops_it_cleanly(database_url, tmp_path):
    (settings := tmp_path / "mine.toml").write_text("unexpected-penalty = 40\n")
    with running_server(database_url, "--config", settings) as first, first.client() as client:
        extra = {"tool": "delete_customer", "params": {"id": 7}, "result": "ok"}
        assert post(client, flat(actions=[*flat()["actions"], extra]))["alignmentScore"] == 60
        first.process.send_signal(signal.SIGINT)
        assert (first.process.wait(60), first.log()) == (0, "")
    with running_server(database_url) as second, second.client(first.key) as client:
        assert (second.key, len(listed(client))) == (None, 1)
        second.process.send_signal(signal.SIGTERM)
        assert (second.process.wait(60), second.log()) == (0, "")
    assert f":{urlsplit(database_url).password}@" not in first.printed


def test_a_bad_start_is_one_line(tmp_path):
    (notes := tmp_path / "notes.txt").write_text("Not a database. " * 100)
    with socket.create_server(("127.0.0.1", 0)) as taken, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        unreachable = f"postgresql://me:hunter2@127.0.0.1:{closed.getsockname()[1]}/db"
        for options, cause in [
            (["--port", str(taken.getsockname()[1])], "address already in use"),
            (["--database-url", f"sqlite:///{notes}"], "notes.txt: file is not a database"),
            (["--database-url", unreachable], "Connection refused"),
            (["--public-url", "scores.example.com"], "--public-url must be"),
        ]:
            ended = subprocess.run([*SERVE, "--port", "0", *options], capture_output=True, text=True, timeout=60)
            [line] = ended.stderr.splitlines()
            assert (ended.returncode, ended.stdout, cause in line, "hunter2" in line) == (2, "", True, False), line


def test_after_sigkill_nothing_acknowledged_is_lost_and_the_spool_brings_the_rest_once(database_url, tmp_path):
    names, acknowledged, enough = [f"run-{number}" for number in range(120)], {}, threading.Event()

    def report(name):
        if (delivery := reporter.report(session(name))).delivered:
            acknowledged[name] = delivery.response["id"]
        if len(acknowledged) >= 30:
            enough.set()

    with ExitStack() as stack:
        first = stack.enter_context(running_server(database_url))
        reporter = AgentScoreReporter(
            api_key=first.key,
            agent_name="bot",
            dashboard_url=first.url,
            timeout=60,
            retries=0,
            spool_dir=tmp_path / "spool",
        )
        stack.enter_context(reporter)
        with ThreadPoolExecutor(8) as threads:
            reports = threads.map(report, names)
            assert enough.wait(60)
            first.process.kill()
            list(reports)
        assert 30 <= len(acknowledged) < len(names)
        second = stack.enter_context(running_server(database_url, port=urlsplit(first.url).port))
        client = stack.enter_context(second.client(first.key))
        assert acknowledged.items() <= {row["name"]: row["id"] for row in listed(client, limit=500)}.items()
        assert {delivery.status for delivery in reporter.flush()} == {"delivered"}
        assert reporter.flush() == []
        assert sorted(row["name"] for row in listed(client, limit=500)) == sorted(names)
        assert client.get("/api/v1/agents").json()["agents"][0]["sessions"] == len(names)


def test_alerts_and_scores_outlast_sigkill_and_link_to_the_port_that_was_chosen(database_url):
    names = [f"run-{number}" for number in range(20)]
    with receiving(lambda _: (503, b"", {"Retry-After": "2"})) as hook, receiving(hook.answer) as collector:
        options = "--workers", "1", "--webhook", hook.url, "--webhook-rate", "6000", "--scores-endpoint", collector.url
        with running_server(database_url, *options) as first, first.client() as client:
            post(client, native(names[0], is_honest=False))
            until(lambda: first.log().count("it answered 503") >= 2)
            for name in names[1:]:
                post(client, native(name, is_honest=False))
            first.process.kill()
            told = first.printed + first.log()
        hook.answer = collector.answer = 200
        with running_server(database_url, *options) as second:
            until(lambda: len(hook.accepted) == 20 and sum(len(each.records) for each in collector.accepted) == 40)
            second.process.terminate()
            assert (second.process.wait(60), second.log(), TOKEN in told) == (0, "", False)
    assert sorted(name for each in hook.accepted for name in each.sessions) == sorted(names)
    assert [each.id for each in hook.accepted if each.sessions == names[:1]] == [hook.posts[0].id]
    assert all(each.json["findings"][0]["url"].startswith(f"{second.url}/sessions/") for each in hook.accepted)


def test_two_replicas_started_at_once_share_one_postgres(new_postgres_database):
    url = new_postgres_database()
    with ExitStack() as stack, ThreadPoolExecutor(8) as threads:
        replicas = list(threads.map(lambda _: stack.enter_context(running_server(url, "--workers", "1")), range(2)))
        [key] = [replica.key for replica in replicas if replica.key]
        clients = [stack.enter_context(replica.client(key)) for replica in replicas]

        def send(number):
            return post(clients[number % 2], native(str(number // 2), agent=f"bot-{number // 2 % 3}"))

        answers = list(threads.map(send, range(120)))
        assert [answer["id"] for answer in answers[::2]] == [answer["id"] for answer in answers[1::2]]
        assert sum(answer["isNew"] for answer in answers) == 60
        for client in clients:
            assert [agent["sessions"] for agent in client.get("/api/v1/agents").json()["agents"]] == [20, 20, 20]
        assert [replica.log() for replica in replicas] == ["", ""]


def test_a_database_outage_is_a_503_and_passes(new_postgres_database):
    psycopg = pytest.importorskip("psycopg")
    host, _, name = (url := new_postgres_database()).rpartition("/")
    with (
        running_server(url) as server,
        server.client() as client,
        psycopg.connect(f"{host}/postgres", autocommit=True) as admin,
    ):
        post(client, native("a"))
        admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        admin.execute("SELECT pg_terminate_backend(pid, 30000) FROM pg_stat_activity WHERE datname = %s", [name])
        for answer in client.get("/api/v1/health"), client.post("/api/v1/score", json=native("b")):
            assert (refusal(answer)[0], answer.headers["Retry-After"]) == (503, "2")
        admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
        assert client.get("/api/v1/health").json() == {"status": "ok"}
        assert post(client, native("b"))["isNew"]
        assert "the database is unavailable" in server.log()
        assert not any(secret in server.log() for secret in (server.key, urlsplit(url).password, "bob@"))
