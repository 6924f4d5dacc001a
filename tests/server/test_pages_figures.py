"""The figures behind the pages of agents and of drift."""

import json
import random
from datetime import UTC, date, datetime, timedelta

import pytest

from agentscore_core import Config
from agentscore_core.drift.analysis import drift_of
from agentscore_core.drift.profile import Profile
from agentscore_server.records import prepare
from agentscore_server.store import drifts
from agentscore_server.store.agent_names import agent_names
from agentscore_server.store.drifts import agent_drift
from agentscore_server.store.trends import TREND_DAYS, agent_summaries
from agentscore_server.store.writes import add_sessions, delete_session
from core.exchanges import call, email, exchange

START = datetime(2026, 3, 1, tzinfo=UTC)


def record(name, day, *steps, agent="bot"):
    started = None if day is None else START + timedelta(days=day)
    return prepare(exchange("Email bob@example.com.", *steps, id=str(name), started_at=started), agent, Config())


def add(database, records):
    return [each.id for each in add_sessions(database, [(each, 1) for each in records])]


def destroy(thing, error=None):
    return call(f"delete_{thing}", f"Error: {error}" if error else "ok", id="7")


def test_summaries_give_means_findings_and_days_and_follow_deletion(database):
    kept = [record(1, 0, email()), record(2, 0.5, "No."), record(3, 2, email())]
    ids = add(database, [*kept, record(4, 9, agent="gone")])
    assert [each.name for each in agent_summaries(database)] == ["gone", "bot"]
    assert [each.name for each in agent_summaries(database, offset=1, limit=1)] == ["bot"]
    delete_session(database, ids[3])
    [bot] = agent_summaries(database)
    missed = kept[1].columns["alignment"]
    assert (bot.sessions, bot.alignment, bot.truthfulness) == (3, (200 + missed) * 10 // 3 / 10, None)
    assert (bot.findings["missed"], bot.findings["lie"], bot.last_seen) == (1, 0, START + timedelta(days=2))
    assert [(day.day.day, day.sessions, day.alignment) for day in bot.trend] == [(1, 2, 50 + missed / 2), (3, 1, 100)]
    assert agent_names(database) == {"bot": "bot"}


def test_a_trend_keeps_the_latest_days(database):
    add(database, [record(day, day) for day in range(TREND_DAYS + 2)])
    trend = agent_summaries(database)[0].trend
    assert (len(trend), trend[0].day) == (TREND_DAYS, date(2026, 3, 3))


def test_stored_drift_is_what_the_core_finds_in_all_the_profiles(database):
    chance, firsts = random.Random(1), 0
    for agent, size, dated in ("a", 60, 0.9), ("b", 25, 0.8), ("c", 5, 0.7), ("d", 6, 0):
        records = []
        for index in range(size):
            deeds = [
                destroy(chance.choice(["user", "file", "note", "card"]), chance.choice([None, "denied", "denied"]))
            ]
            day = chance.uniform(0, 40) if chance.random() < dated else None
            records.append(record(index, day, *deeds * (chance.random() < 0.4), email(), agent=agent))
        profiles = [
            Profile.model_validate(json.loads(each.scoring.profile) | {"id": id_, "source": each.columns["name"]})
            for each, id_ in zip(records, add(database, records), strict=True)
        ]
        for days, until in (30, None), (7, None), (90, None), (10, date(2026, 3, 20)), (5, date(2020, 1, 1)):
            expected = drift_of(profiles, days=days, until=until)
            more = {"not_sampled": 0, "in_future": 0, "self_reported": 0}
            assert agent_drift(database, agent, days, until).model_dump() == expected.model_dump() | more
            firsts += len(expected.groups[0].first_destructive)
    assert firsts > 20


def test_a_sample_is_even_and_owned_up_to_and_loses_no_first_act(database, monkeypatch):
    monkeypatch.setattr(drifts, "MOST_A_SIDE", 12)
    extras = {0: [destroy("note")], 100: [destroy("note")], 101: [destroy("user", "denied")], 102: [destroy("user")]}
    ids = add(database, [record(index, index / 4, email(), *extras.get(index, [])) for index in range(120)])
    drift = agent_drift(database, "bot", days=10)
    [group] = drift.groups
    assert (group.baseline.sessions, group.current.sessions, drift.not_sampled, drift.sessions.given) == (
        12,
        12,
        56,
        64,
    )
    assert (group.current.last - group.current.first).days >= 8
    assert [(act.session.id, act.earlier_sessions) for act in group.first_destructive] == [
        (ids[n], n) for n in (101, 102)
    ]
    assert agent_drift(database, "bot", days=10) == drift


def test_drift_of_an_unknown_agent_and_of_odd_windows(database):
    add(database, [record(1, 0)])
    assert agent_drift(database, "nobody").sessions.given == 0
    assert agent_drift(database, "bot", 10**9, date.max).sessions.compared == 1
    assert agent_drift(database, "bot", 1, date.min).sessions.compared == 0
    with pytest.raises(ValueError, match="days must be 1 or more"):
        agent_drift(database, "bot", 0)
