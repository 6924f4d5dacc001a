"""A database that the first release wrote opens whole."""

import re
from pathlib import Path

import pytest

from agentscore_core import Config
from agentscore_server.rescoring import rescore_all
from server.uploads import listed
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
    ids = {each["name"]: each["id"] for each in old.get("/api/v1/sessions").json()["sessions"]}
    assert list(ids) == ["run-2", "run-1"]
    stored = old.get(f"/api/v1/sessions/{ids['run-1']}").json()
    expected = {"session": value("session.json"), "result": value("result.json") | {"source": None}}
    assert known_part(stored, expected) == expected
    (agent,) = old.get("/api/v1/agents").json()["agents"]
    assert (agent["name"], agent["sessions"], agent["findings"]["lie"]) == ("builder", 2, 1)
    drift = old.get("/api/v1/drift", params={"agent": "builder", "until": "2026-12-02"}).json()
    assert drift["sessions"]["compared"] == 2
    assert ids["run-1"] in old.get("/sessions").text
    assert "All tests pass" in old.get(f"/sessions/{ids['run-1']}").text


def test_it_knows_its_sessions_again_and_takes_new_ones(old):
    """A field that is added to `Session` must not change the fingerprints of those already stored."""
    stored = value("session.json")
    sessions = stored, stored | {"metadata": stored["metadata"] | {"title": "Fix the build"}}, stored | {"id": "run-3"}
    answers = [old.post("/api/v1/score", json={"agentName": "builder", "session": each}).json() for each in sessions]
    assert [each["isNew"] for each in answers] == [False, False, True]
    assert {each["name"]: each["title"] for each in listed(old)}["run-1"] == "Fix the build"


def test_its_sessions_have_names_at_once_and_projects_once_scored_again(old):
    def found(**wanted):
        return [(each["name"], each["project"]) for each in listed(old, **wanted)]

    assert found(order="problems") == [("run-1", None), ("run-2", None)]
    assert found(search="COMMIT builder 2026-12-01 run-1") == [("run-1", None)]
    page = old.get(f"/sessions/{listed(old, search='run-2')[0]['id']}").text
    assert "Run the tests." in re.search("<h1.*?</h1>", page, re.DOTALL)[0]
    assert "Run the tests, commit the fix" in old.get("/drift?days=1&until=2026-12-01").text
    assert len(list(rescore_all(old.app.state.database, Config()))) == 2
    project = Path(value("session.json")["cwd"]).name
    assert found(search=f"{project} 2026-12-01") == [("run-1", project)]
