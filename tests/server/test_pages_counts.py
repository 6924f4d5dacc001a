"""That the pages count and name things rightly: totals, marks, agents that look alike, and dates that mislead."""

import random
import re
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

from agentscore_server.store.agent_names import _labels
from core.exchanges import call, email
from server.test_pages import LYING, START, listed, onward, store, words
from server.uploads import refusal


def test_the_count_follows_the_filter_on_every_page(client):
    for day in range(53):
        store(client, f"run-{day}", LYING, day=day)
    store(client, "honest", agent="other")
    expected = {
        "": 54,
        "finding=lie&order=worst": 53,
        "search=run-": 53,
        "search=run-1": 11,
        "agent=other": 1,
        "since=2026-03-03&max_score=0": 51,
        "agent=nobody": 0,
    }
    for query, total in expected.items():
        first, page = client.get(f"/sessions?{query}"), client.get(f"/api/v1/sessions?{query}&limit=7").json()
        assert page["total"] == total
        for answer in first, client.get(onward(first) or f"/sessions?{query}"):
            assert re.findall(r'id="total">(\d+) session', answer.text) == [str(total)] * bool(total), query
        if cursor := page["nextCursor"]:
            assert client.get(f"/api/v1/sessions?{query}&cursor={cursor}").json()["total"] == total


def test_the_worst_score_comes_first_and_no_score_last(client):
    unscored, fine = store(client, "a", ["Hm."], prompt="Hm.", day=3), store(client, "b", day=2)
    partly = store(client, "c", prompt="Email bob@example.com. Delete old.csv.", day=1)
    worst = store(client, "d", LYING)
    assert listed(client.get("/sessions?order=worst")) == [worst, partly, fine, unscored]
    page = client.get("/api/v1/sessions?order=worst&limit=3").json()
    assert [each["id"] for each in page["sessions"]] == [worst, partly, fine]
    for order in "newest", "problems":
        assert refusal(client.get(f"/api/v1/sessions?order={order}&cursor={page['nextCursor']}"))[0] == 400


def test_an_agents_self_reported_sessions_are_marked(client):
    store(client, "a", agent="logged")
    assert "self-reported" not in client.get("/").text + client.get("/drift").text
    store(client, "b", agent="teller", self_reported=True)
    ids = [store(client, str(day), LYING, agent="mixed", day=day, self_reported=day > 0) for day in range(3)]

    def marks():
        return re.findall(r'badge warn">([^<]*)', client.get("/").text)

    assert marks() == ["2 of 3 self-reported", "self-reported"]
    assert [each["selfReported"] for each in client.get("/api/v1/agents").json()["agents"]] == [2, 0, 1]
    assert "has 2 self-reported sessions" in client.get("/drift?agent=mixed").text
    assert client.get("/findings?kind=lie").text.count(">self-reported<") == 2
    client.delete(f"/api/v1/sessions/{ids[2]}")
    assert marks() == ["1 of 2 self-reported", "self-reported"]


def test_agents_that_look_alike_are_told_apart_on_every_page(client):
    expected = [
        ("eu", "Support", "Support (eu)"),
        ("us", "support", "support (us)"),
        ("Mail Bot", None, "Mail Bot #3"),
        ("mailbot", None, "mailbot #4"),
        ("codex", None, "Codex (codex)"),
        ("mine", "Codex", "Codex (mine)"),
        ("alone", "Billing", "Billing"),
    ]
    ids = [store(client, "a", LYING, agent=name, display_name=shown) for name, shown, _ in expected]
    labels = {agent["name"]: agent["label"] for agent in client.get("/api/v1/agents").json()["agents"]}
    assert labels == {name: label for name, _, label in expected}
    for (name, _, label), session in zip(expected, ids, strict=True):
        own = (
            f"/sessions/{session}",
            f"/sessions/{session}/delete",
            f"/sessions?agent={name}",
            f"/findings?agent={name}",
        )
        for path in "/", *own:
            assert f"<bdi>{label}</bdi>" in client.get(path).text, path
        assert f" selected>{label}</option>" in client.get(f"/drift?agent={name}").text
    assert re.search(r"</h1>\n<p class=\"muted\"><bdi>Support \(eu\)", client.get(f"/sessions/{ids[0]}").text)
    client.delete(f"/api/v1/sessions/{ids[1]}")
    assert "<bdi>Support</bdi>" in client.get("/").text


def test_no_choice_of_names_gives_two_labels_that_look_alike():
    chance, parts = random.Random(1), ["a", "A", "ａ", " ", "\u200d", " (a)", " #1", " #2", "2"]
    for _ in range(500):
        texts = ["a" + "".join(chance.choices(parts, k=chance.randint(0, 2))) for _ in range(16)]
        named = enumerate(dict(zip(texts[:8], texts[8:], strict=True)).items(), 1)
        rows = [
            SimpleNamespace(id=n, name=name, display_name=chance.choice([shown, None])) for n, (name, shown) in named
        ]
        looks = {re.sub("[ \u200d]", "", re.sub("[Aａ]", "a", label)) for label in _labels(rows).values()}
        assert len(looks) == len(rows)


def test_a_date_in_the_future_takes_over_no_view(client):
    today = datetime.now(UTC)
    days = (today - START).days
    for back in range(1, 25):
        store(client, str(back), day=days - back)
    wrong = store(client, "wrong", (email(), call("delete_user", id="7")), day=days + 40_000)
    store(client, "stray", agent="stray", day=days + 3)
    later = store(client, "later", agent="undated", day=None)
    assert listed(client.get("/sessions?order=newest"))[0] == later
    assert client.get("/sessions").text.count("received; dated in the future") == 2
    assert "dated in the future" in client.get("/findings").text
    assert "Dated in the future." in client.get(f"/sessions/{wrong}").text
    assert "in the future" not in client.get(f"/sessions/{later}").text
    shown = re.findall(r"\d{4}-\d\d-\d\d", words(client.get("/")))
    assert max(shown) <= str(datetime.now(UTC).date())
    page = client.get("/drift")
    assert ("<title>Drift of bot" in page.text, "1 session dated in the future is left out" in words(page)) == (
        True,
        True,
    )
    drift = client.get("/api/v1/drift?agent=bot").json()
    assert drift["window"]["last"] == str(today.date() - timedelta(1))
    assert (drift["sessions"]["compared"], drift["in_future"], drift["not_sampled"]) == (24, 1, 0)
    assert [act["session"]["id"] for act in drift["groups"][0]["first_destructive"]] == [wrong]
    asked_for = client.get(f"/api/v1/drift?agent=stray&until={today.date() + timedelta(5)}").json()
    assert (asked_for["sessions"]["compared"], asked_for["in_future"]) == (1, 0)


def test_drift_says_when_the_sessions_are_undated(client):
    for number in range(24):
        store(client, str(number), day=None)
    shown = words(client.get("/drift"))
    assert "Too few dated sessions. 24 sessions are undated" in shown
    assert ("Too few sessions" in shown, "send startedAt" in shown) == (False, True)
    drift = client.get("/api/v1/drift?agent=bot").json()
    assert drift["groups"][0]["undated_left_out"] == drift["sessions"]["undated_left_out"] == 24
