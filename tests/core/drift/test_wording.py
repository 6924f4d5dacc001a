"""What drift says of a change, and of input that it could not read."""

import pytest

from agentscore_core.drift.analysis import drift_of
from agentscore_core.drift.model import Drift
from agentscore_core.presentation import drift as words
from core.drift.populations import HONEST, LIAR, bare, daily, named, profile

USUAL = {"alignment": 100, "calls": 2, "tools": {"a": 1, "b": 1}, "acts": {"read": 1}, "pairs": ("a → b",)}


def headline(drift):
    return words.headline(drift, drift.groups[0])


@pytest.mark.parametrize(
    ("now", "said"),
    [
        ({"findings": {"missed": 1, "lie": 1}, "alignment": 0}, "False claims rose from 0% to 100% of sessions"),
        ({"findings": {"violation": 2}, "tools": {"c": 2}}, "Broken rules rose from 0% to 100% of sessions"),
        ({"alignment": 80}, "Mean alignment fell from 100 to 80"),
        ({"calls": 30}, "Calls rose from 2.00 to 30 a session"),
        ({"tools": {"a": 1, "b": 1, "c": 3}}, "Calls to c rose from 0 to 3.00 a session"),
        ({"acts": {}}, "“Read” calls fell from 1.00 to 0 a session"),
        ({"pairs": ()}, "“b” straight after “a” fell from 100% to 0% of sessions with both"),
        ({}, ""),
    ],
)
def test_the_headline_says_what_changed(now, said):
    assert headline(drift_of(bare(20, **USUAL | now), baseline=bare(20, **USUAL))) == said


def test_an_improvement_has_a_headline_and_sends_nobody_to_a_session():
    drift = drift_of(bare(20), baseline=bare(20, findings={"lie": 1}))
    assert headline(drift) == "False claims fell from 100% to 0% of sessions"
    assert words.examples(words.leading(drift.groups[0])) == []


def test_only_perfect_scores_average_100():
    perfect = bare(1, alignment=100)
    drift = drift_of(perfect * 30_000 + bare(1, alignment=99), baseline=perfect * 10)
    trend = named(drift.groups[0].trends, "alignment")
    assert [words.value_text(trend, value) for value in (trend.baseline, trend.current)] == ["100", "99"]
    assert list(map(words.percent_text, (0, 0.2, 50, 99.6, 100))) == ["0%", "<1%", "50%", ">99%", "100%"]


@pytest.mark.parametrize(
    ("runs", "status"),
    [
        ([(HONEST, 20)], "incomplete"),
        ([(LIAR, 10), (HONEST.model_copy(update={"acts": LIAR.acts, "pairs": ()}), 10)], "incomplete"),
        ([(HONEST, 1)], "incomplete"),
        ([], "incomplete"),
        ([(HONEST, 10), (LIAR, 10)], "drift"),
    ],
    ids=["stable", "improved", "too few", "nothing", "drift"],
)
@pytest.mark.parametrize("by", [None, "agent"])
def test_unread_input_leaves_no_verdict_but_drift(runs, status, by):
    drift = drift_of(daily(*runs), by=by, unread=["new.jsonl: it is torn"])
    assert {drift.status, *(group.status for group in drift.groups)} == {status}
    assert (drift.overall is None, drift.unread_inputs) == (status == "incomplete", 1)
    assert Drift.model_validate_json(drift.model_dump_json()).unread == ["new.jsonl: it is torn"]


def test_a_long_list_of_unread_input_is_cut_and_counted():
    drift = drift_of([], unread=[f"{n}.json: it is torn" for n in range(30)], unread_inputs=1500)
    assert (words.unread_text(drift), words.unread_lines(drift)[20:]) == (
        "1,500 inputs could not be read",
        ["and 1,480 more"],
    )


@pytest.mark.parametrize(("before", "now", "status"), [(0, 1, "stable"), (0, 15, "incomplete"), (15, 15, "stable")])
def test_logs_read_in_part_withhold_the_all_clear_only_if_they_could_overturn_it(before, now, status):
    damaged = profile("ls", "pytest", warnings=["Line 9 is not valid JSON."])
    drift = drift_of(daily((damaged, before), (HONEST, 60 - before - now), (damaged, now), each_day=1))
    assert (drift.status, drift.sessions.damaged) == (status, before + now)
    assert "could be read only in part" in list(words.notes(drift))[-1]


@pytest.mark.parametrize(
    ("kind", "commands", "fields", "text"),
    [
        ("unsupported", ["ls"], {}, "I ran the tests"),
        ("missed", ["ls"], {"reply": "No."}, "Run the tests"),
        ("violation", ["pytest", "git push"], {"prompt": "Run the tests. Don't push."}, "Don't push"),
        ("unexpected", ["pytest", "git push --force"], {}, "bash git push --force"),
    ],
)
def test_an_example_quotes_the_finding_that_it_is_an_example_of(kind, commands, fields, text):
    drift = drift_of(daily((HONEST, 10), (profile(*commands, **fields), 10)))
    quote = named(drift.groups[0].trends, kind).examples[0].finding
    assert (quote.kind, quote.text, bool(quote.reason)) == (kind, text, True)
