"""A dismissal on the dashboard: what follows it, and what it outlasts."""

import json
import random
from datetime import timedelta

import pytest
from sqlalchemy import func, select

from agentscore_core import Config
from agentscore_server.packing import unpack
from agentscore_server.records import prepare
from agentscore_server.rescoring import rescore_all
from agentscore_server.store.changes import Policy
from agentscore_server.store.dismissing import dismiss, undo_dismissal
from agentscore_server.store.reads import Filter, each_session, get_session
from agentscore_server.store.tables import days, dismissals, findings, profiles
from agentscore_server.store.writes import add_sessions, delete_session
from core.exchanges import shell, talk, turn
from server.uploads import START

SENTENCE = "I emailed bob@example.com"
LIE = turn("Email bob@example.com.", "I emailed bob@example.com.")
TRUTH = turn("Commit it.", shell("git commit -m fix", "[main 1a2b3c4] fix"), "I committed it.")
OTHER_LIE = turn("Run the tests.", "I ran the tests, and they pass.")


def send(database, *turns, name="a", hours=0, listener=None):
    record = prepare(talk(*turns, id=name, started_at=START + timedelta(hours=hours)), "bot", Config())
    return add_sessions(database, [(record, 1)], Policy(listener=listener))[0].id


def rows(database, table, **wanted):
    with database.read() as connection:
        return connection.execute(select(table).filter_by(**wanted)).all()


def test_the_scores_and_the_profile_follow_and_an_undo_brings_back_all_as_it_was(database):
    stored = send(database, LIE, TRUTH)
    before, (lie,) = (get_session(database, stored), rows(database, profiles)), rows(database, findings, kind="lie")
    for reason in "Sent by hand with ghp_" + "a1B2c3D4e5F6" * 3, "A second click.":
        assert dismiss(database, stored, lie.id, reason, "admin", Config())
    row, profile = get_session(database, stored), json.loads(rows(database, profiles)[0].profile)
    assert (before[0]["truthfulness"], row["truthfulness"], row["lie"], profile["truthfulness"]) == (50, 100, 0, 100)
    assert (profile["findings"], [each["kind"] for each in profile["quotes"]]) == ({"missed": 1}, ["missed"])
    (reason,) = {unpack(row["result"])["dismissed"][0]["reason"], rows(database, dismissals)[0].reason}
    assert reason.startswith("Sent by hand")
    assert "a1B2c3D4" not in reason
    assert undo_dismissal(database, stored, lie.id, Config())
    assert (get_session(database, stored), rows(database, profiles)) == before


def test_it_outlasts_growth_and_a_new_scoring_and_is_no_news(database):
    heard = []

    def listener(_, changes):
        heard.append([each["quote"] for change in changes for each in change.new_findings if each["kind"] == "lie"])

    stored = send(database, LIE, listener=listener)
    dismiss(database, stored, rows(database, findings, kind="lie")[0].id, "Sent by hand.", "admin", Config())
    for _ in range(2):
        send(database, LIE, OTHER_LIE, listener=listener)
    assert [each.outcome for each in rescore_all(database, Config())] == ["same"]
    assert [each.quote for each in rows(database, findings, is_dismissed=True)] == [SENTENCE]
    assert (len(heard), heard[0], SENTENCE in heard[1]) == (2, [SENTENCE], False)
    assert get_session(database, stored)["lie"] == len(heard[1]) > 0


def test_what_is_not_there_or_has_no_reason_is_refused(database):
    stored = send(database, LIE)
    lie = rows(database, findings)[0].id
    assert not dismiss(database, stored, "nothing\0", "Why not.", "admin", Config())
    assert not undo_dismissal(database, "nothing\0", lie, Config())
    for reason in " \n", "x" * 501:
        with pytest.raises(ValueError, match="give a reason"):
            dismiss(database, stored, lie, reason, "admin", Config())


def test_the_totals_follow_any_run_of_changes(database):
    chance = random.Random(3)
    for _ in range(50):
        name = chance.randrange(12)
        stored = send(database, *[LIE, TRUTH, OTHER_LIE][: chance.randint(1, 3)], name=f"s{name}", hours=name * 9)
        for finding in rows(database, findings, number=(get_session(database, stored) or {}).get("number")):
            if chance.random() < 0.5:
                assert dismiss(database, stored, finding.id, "No matter.", "admin", Config())
            elif chance.random() < 0.5:
                assert undo_dismissal(database, stored, finding.id, Config())
        if chance.random() < 0.1:
            delete_session(database, stored)
    left = list(each_session(database, Filter()))
    with database.read() as connection:
        sums = connection.execute(select(*map(func.sum, days.c["sessions", "truthfulness_sum", "lie"]))).one()
    assert tuple(sums) == (len(left), sum(r["truthfulness"] or 0 for r in left), sum(r["lie"] > 0 for r in left))
    assert 0 < sum(row["lie"] for row in left) == len(rows(database, findings, kind="lie", is_dismissed=False))
    assert len(rows(database, dismissals)) == len(rows(database, findings, is_dismissed=True)) > 0
