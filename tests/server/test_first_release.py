"""A database that the first release wrote opens whole."""

import re
import sqlite3
from contextlib import closing
from datetime import date
from pathlib import Path

import pytest
from sqlalchemy import select

from agentscore_core import Config
from agentscore_server.rescoring import rescore_all
from agentscore_server.store.dismissing import dismiss
from agentscore_server.store.keys import create_key
from agentscore_server.store.tables import days, findings
from server.uploads import listed, post
from servers import bearer, in_process
from stored.samples import KEY, known_part, restore, text, value


@pytest.fixture
def changes():
    """Statements to run on the sample before it is migrated."""
    return []


@pytest.fixture
def old(database_url, workers, changes):
    if database_url.startswith("sqlite"):
        file = restore("server-sqlite.sql", Path(database_url.removeprefix("sqlite:///")))
        with closing(sqlite3.connect(file)) as connection:
            connection.executescript(";".join(changes))
    else:
        import psycopg

        with psycopg.connect(database_url) as connection:
            connection.execute(";".join([text("server-postgres.sql"), "SET search_path = public", *changes]))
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


def test_its_logs_go_on_growing_under_their_own_key_alone(old):
    grown = value("session.json")
    grown["turns"].append({"prompt": "Now tag it.", "steps": [{"type": "reply", "text": "I tagged it."}]})
    stranger = bearer(create_key(old.app.state.database, "stranger", "ingest"))
    assert post(old, {"agentName": "builder", "session": grown})["isNew"] is False
    grown["turns"].append({"prompt": "And push."})
    assert old.post("/api/v1/score", json={"agentName": "builder", "session": grown}, headers=stranger).json()["isNew"]


def test_a_log_that_this_release_reads_otherwise_is_still_one_session(old):
    reread = value("session.json")
    reread["turns"][0]["steps"][0] |= {"tool": "exec_command", "result": "as it was printed"}
    assert post(old, {"agentName": "builder", "session": reread})["isNew"] is False
    reread["turns"][0]["steps"][0] |= {"tool": "exec"}
    assert post(old, {"agentName": "builder", "session": reread})["isNew"] is True


def test_its_findings_are_listed_and_can_be_dismissed(old):
    database = old.app.state.database
    with database.read() as connection:
        (lie,) = connection.execute(select(findings).filter_by(kind="lie"))
    stored = listed(old, finding="lie")[0]
    assert "All tests pass" in lie.quote
    assert dismiss(database, stored["id"], lie.id, "A flaky test.", "admin", Config())
    assert (listed(old, finding="lie"), old.get("/api/v1/agents").json()["agents"][0]["findings"]["lie"]) == ([], 0)


@pytest.mark.parametrize(
    "changes",
    [
        [
            "UPDATE sessions SET started_at = '2999-01-01 00:00:00.000000', listed_at = '2999-01-01 00:00:00.000000'",
            "UPDATE sessions SET self_reported = true",
        ]
    ],
)
def test_its_dates_in_the_future_give_way_to_the_day_of_arrival(old):
    with old.app.state.database.read() as connection:
        sums = connection.execute(select(days.c.day, days.c.sessions, days.c.self_reported)).all()
    day = date.fromisoformat(listed(old)[0]["receivedAt"][:10])
    assert (sums, len(listed(old, until=day, search=str(day)))) == ([(day, 2, 2)], 2)


@pytest.mark.parametrize("changes", [["UPDATE bodies SET document = result, result = document WHERE number = 1"]])
def test_a_damaged_row_does_not_keep_it_from_opening(old):
    assert len(listed(old)) == 2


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
