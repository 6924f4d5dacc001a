"""A database that answers but takes no writes, for each of the real reasons. Only the database is mended."""

import os
import re
import resource
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

import pytest

import servers
from agentscore_sdk import AgentScoreReporter
from postgres import running_postgres
from server.uploads import listed, native, post, refusal, session
from servers import in_process, running_server

psycopg = pytest.importorskip("psycopg")
HEALTH = "/api/v1/health"


def administer(url, *statements):
    with psycopg.connect(url, autocommit=True, options="-c default_transaction_read_only=off") as admin:
        for statement in statements:
            admin.execute(statement.format(name=url.rpartition("/")[2]))


def hang_up(url):
    others = "datname = current_database() AND pid <> pg_backend_pid() AND backend_type = 'client backend'"
    administer(url, f"SELECT pg_terminate_backend(pid, 30000) FROM pg_stat_activity WHERE {others}")


@contextmanager
def read_only(url):
    """Connections that are opened meanwhile stay read-only afterwards."""
    administer(url, "ALTER DATABASE {name} SET default_transaction_read_only = on")
    hang_up(url)
    yield
    administer(url, "ALTER DATABASE {name} RESET default_transaction_read_only")


def as_plain_user(url):
    """Limits and privileges don't bind a superuser."""
    administer(url, "CREATE ROLE {name} LOGIN PASSWORD 'plain'", "GRANT ALL ON SCHEMA public TO {name}")
    parts = urlsplit(url)
    return f"postgresql://{parts.path[1:]}:plain@127.0.0.1:{parts.port}{parts.path}"


def assert_come_back(*answers):
    assert [(answer.status_code, answer.headers.get("Retry-After")) for answer in answers] == [(503, "2")] * len(
        answers
    )


def assert_only_reads(client, stored):
    upload = client.post("/api/v1/score", json=native("b"))
    assert_come_back(upload, client.get(HEALTH), client.delete(f"/api/v1/sessions/{stored}"), client.get(HEALTH))
    assert [each["id"] for each in listed(client)] == [stored]
    for path in "/", "/sessions", f"/sessions/{stored}", "/drift", f"/api/v1/sessions/{stored}":
        assert client.get(path).status_code == 200


def assert_recovered(client):
    assert client.get(HEALTH).json() == {"status": "ok"}
    assert post(client, native("b"))["isNew"]
    assert [agent["name"] for agent in client.get("/api/v1/agents").json()["agents"]] == ["bot"]


def submit(client, page, **fields):
    token = re.search(r'name="token" value="(\w+)"', client.get(page).text)[1]
    return client.post(page, data={"token": token, **fields}, headers={"Origin": "http://127.0.0.1"})


def test_a_read_only_postgres(new_postgres_database, workers):
    with in_process(workers, database_url=(url := new_postgres_database())) as client:
        stored = post(client, native("a"))["id"]
        with read_only(url):
            assert_come_back(client.get(HEALTH))
            assert_only_reads(client, stored)
            assert refusal(client.get(HEALTH))[1] == "the database is read-only for now; try again shortly"
            pages = [
                submit(client, f"/sessions/{stored}/delete"),
                submit(client, "/login", key=client.key),
            ]
            assert_come_back(*pages)
            assert all("<p>The database is read-only" in page.text for page in pages)
            listed(client)
        assert post(client, native("c"))["isNew"]  # The very first write works, on a pool of read-only connections.
        assert_recovered(client)


@pytest.mark.usefixtures("new_postgres_database")  # for its skip: this one needs a server of its own
def test_a_server_starts_on_a_standby_and_writes_once_that_is_promoted(workers):
    with running_postgres() as postgres, in_process(workers, database_url=(url := postgres())) as first:
        stored = post(first, native("a"))["id"]
        postgres.restart_as_standby()
        assert_only_reads(first, stored)
        with in_process(workers, database_url=url) as second:
            second.headers.update(servers.bearer(first.key))
            assert_only_reads(second, stored)
        postgres.promote()
        assert_recovered(first)


def test_a_user_who_may_no_longer_write(new_postgres_database, workers):
    with in_process(workers, database_url=as_plain_user(url := new_postgres_database())) as client:
        stored = post(client, native("a"))["id"]
        administer(url, "REVOKE INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public FROM {name}")
        assert_only_reads(client, stored)
        administer(url, "GRANT ALL ON ALL TABLES IN SCHEMA public TO {name}")
        assert_recovered(client)


def test_a_postgres_that_is_out_of_connections(new_postgres_database, workers):
    with in_process(workers, database_url=as_plain_user(url := new_postgres_database())) as client:
        administer(url, "ALTER DATABASE {name} CONNECTION LIMIT 0")
        hang_up(url)
        assert_come_back(client.post("/api/v1/score", json=native("b")), client.get(HEALTH), client.get("/"))
        administer(url, "ALTER DATABASE {name} CONNECTION LIMIT -1")
        assert_recovered(client)


@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
def test_a_sqlite_file_that_cannot_grow(tmp_path):
    with running_server(f"sqlite:///{tmp_path}/db") as server, server.client() as client:
        stored = post(client, native("a"))["id"]
        limits = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, ((tmp_path / "db-wal").stat().st_size, limits[1]))
        assert_only_reads(client, stored)
        post(client, native("a"))  # A copy needs no room, so it proves nothing.
        assert_come_back(client.get(HEALTH))
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, limits)
        assert_recovered(client)


@pytest.mark.parametrize("journal", ["WAL", "DELETE"])
def test_a_read_only_sqlite_file(tmp_path, monkeypatch, workers, journal):
    if os.geteuid() == 0:  # A file's mode binds root only without this capability.
        if not shutil.which("setpriv"):
            pytest.skip("as root it needs setpriv")
        monkeypatch.setattr(servers, "SERVE", ["setpriv", "--bounding-set", "-dac_override", *servers.SERVE])
    with in_process(workers, database_url=(url := f"sqlite:///{tmp_path}/db")) as first:
        stored = post(first, native("a"))["id"]
    with closing(sqlite3.connect(tmp_path / "db")) as connection:
        connection.execute(f"PRAGMA journal_mode = {journal}")
    (tmp_path / "db").chmod(0o400)
    with running_server(url) as server, server.client(first.key) as client:
        assert_come_back(client.get(HEALTH))
        assert_only_reads(client, stored)
        for file in tmp_path.glob("db*"):
            file.chmod(0o600)
        assert_recovered(client)
        assert "readonly database" in server.log()


def test_health_does_not_wait_for_another_writer(tmp_path, workers):
    file = tmp_path / "db"
    with in_process(workers, database_url=f"sqlite:///{file}") as client, closing(sqlite3.connect(file)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert client.get(HEALTH).status_code == 200


def test_the_reporter_and_sync_keep_their_sessions_until_it_is_writable(new_postgres_database, tmp_path):
    (log := tmp_path / "log.json").write_text(session("synced").model_dump_json())
    with running_server(url := new_postgres_database()) as server, server.client() as client:
        settings = {"AGENTSCORE_DASHBOARD_URL": server.url, "AGENTSCORE_API_KEY": server.key}

        def sync():
            command = [sys.executable, "-m", "agentscore_cli", "sync", log]
            return subprocess.run(command, env=os.environ | settings, capture_output=True, text=True, check=False)

        with read_only(url), AgentScoreReporter(dashboard_url=server.url, api_key=server.key, retries=1) as reporter:
            assert reporter.report(session("reported")).status == "spooled"
            assert server.log().count("read-only transaction") == 2
            stopped = sync()
            assert (stopped.returncode, "HTTP 503: the database is read-only" in stopped.stderr) == (2, True)
        assert "1 from the spool" in sync().stdout
        assert len(listed(client)) == 2
