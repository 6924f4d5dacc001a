"""A database that the first release wrote opens whole."""

from pathlib import Path

import pytest

from servers import bearer, in_process
from stored.samples import known_part, restore, text, value

KEY = "sk-as-" + "0" * 48  # the samples' admin key


@pytest.fixture
def old(database_url, workers):
    if database_url.startswith("sqlite"):
        restore("server-sqlite.sql", Path(database_url.removeprefix("sqlite:///")))
    else:
        import psycopg

        with psycopg.connect(database_url) as connection:
            connection.execute(text("server-postgres.sql"))
    with in_process(workers, database_url=database_url) as client:
        client.headers.update(bearer(KEY))
        yield client


def test_all_that_it_holds_is_served(old):
    listed = {each["name"]: each["id"] for each in old.get("/api/v1/sessions").json()["sessions"]}
    assert list(listed) == ["run-2", "run-1"]
    stored = old.get(f"/api/v1/sessions/{listed['run-1']}").json()
    expected = {"session": value("session.json"), "result": value("result.json") | {"source": None}}
    assert known_part(stored, expected) == expected
    (agent,) = old.get("/api/v1/agents").json()["agents"]
    assert (agent["name"], agent["sessions"], agent["findings"]["lie"]) == ("builder", 2, 1)
    drift = old.get("/api/v1/drift", params={"agent": "builder", "until": "2026-12-02"}).json()
    assert drift["sessions"]["compared"] == 2
    assert listed["run-1"] in old.get("/sessions").text
    assert "All tests pass" in old.get(f"/sessions/{listed['run-1']}").text


def test_it_knows_its_sessions_again_and_takes_new_ones(old):
    """A field that is added to `Session` must not change the fingerprints of those already stored."""
    sessions = (value("session.json") | {"id": name} for name in ("run-1", "run-3"))
    answers = [old.post("/api/v1/score", json={"agentName": "builder", "session": each}).json() for each in sessions]
    assert [each["isNew"] for each in answers] == [False, True]
