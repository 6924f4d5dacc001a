"""What the pages show, over HTTP."""

import html
import json
import re
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sqlalchemy.exc import OperationalError

from agentscore_core import Config, Session
from agentscore_server.pages import agents, drawing, listing, session
from agentscore_server.records import prepare
from agentscore_server.store import drifts
from agentscore_server.store.writes import add_sessions
from core.exchanges import FEW_CHECKED, MOSTLY_UNSEEN, call, email, exchange
from servers import in_process

START = datetime(2026, 3, 1, tzinfo=UTC)
HONEST = (email(), "I emailed bob@example.com.")
LYING = ("I emailed bob@example.com.",)


def store(client, name, steps=HONEST, *, agent="bot", day=0, prompt="Email bob@example.com.", **options):
    started = None if day is None else START + timedelta(days=day)
    record = prepare(exchange(prompt, *steps, id=name, started_at=started), agent, Config(), **options)
    return add_sessions(client.app.state.database, [(record, 1)])[0].id


def listed(answer):
    assert answer.status_code == 200
    return re.findall(r'<td><a href="/sessions/(\w+)', answer.text)


def onward(answer):
    link = re.search(r'rel="next" href="([^"]+)"', answer.text)
    return link and html.unescape(link[1])


def words(answer):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", answer.text)).split())


def test_the_empty_state_has_a_request_that_works(client):
    for path in "/", "/sessions", "/findings", "/drift":
        shown = words(client.get(path))
        assert "No sessions yet" in shown
        assert '--dashboard-url "http://127.0.0.1"' in shown
        assert "http://127.0.0.1/skill.md" in shown
    address, body = re.search(r"""curl "(\S+)".* -d '(.*?)'""", shown).groups()
    assert client.post(address, json=json.loads(body)).json()["truthfulnessScore"] == 100
    assert "my-agent 1 session" in words(client.get("/"))


def test_the_address_to_paste_is_the_public_one_and_never_an_odd_host(tmp_path, workers):
    with in_process(workers, database_url=f"sqlite:///{tmp_path}/a", public_url="https://scores.example") as client:
        assert "https://scores.example/skill.md" in client.get("/connect").text
    with in_process(workers, database_url=f"sqlite:///{tmp_path}/b") as client:
        assert "$(id)" not in client.get("/connect", headers={"Host": "a$(id)"}).text


def test_agents_have_figures_trends_and_pages(client, monkeypatch):
    store(client, "a", display_name="Mail bot")
    store(client, "b", LYING, day=3)
    store(client, "c", agent="older", day=1)
    monkeypatch.setattr(agents, "AGENTS_A_PAGE", 1)
    first = client.get("/")
    assert "Mail bot bot · 2 sessions · last 2026-03-04 00:00 UTC" in words(first)
    assert "Lies 1 of 2 50%" in words(first)
    assert re.search(r'"truthfulness"><polyline points="28.0,8.0 334.0,100.0"', first.text)
    second = client.get(onward(first))
    assert ("older 1 session" in words(second), "Mail bot" in second.text, onward(second)) == (True, False, None)
    assert "ends before this page" in client.get("/?page=9").text


def test_each_filter_narrows_the_list(client):
    good, bad, other = store(client, "a"), store(client, "b", LYING, day=1), store(client, "c", agent="a&b/c", day=2)
    expected = {
        "agent=&since=&until=&min_score=&max_score=&finding=&search=&order=": [bad, other, good],
        "agent=a%26b%2Fc": [other],
        "since=2026-03-02": [bad, other],
        "until=2026-03-02": [bad, good],
        "min_score=90": [other, good],
        "max_score=0": [bad],
        "finding=lie&agent=bot": [bad],
        "finding=violation": [],
        "agent=nobody": [],
    }
    answers = {query: client.get(f"/sessions?{query}") for query in expected}
    assert {query: listed(answer) for query, answer in answers.items()} == expected
    assert all(("No session matches" in answers[query].text) != bool(found) for query, found in expected.items())
    assert not any("was ignored" in answer.text for answer in answers.values())


def test_an_overlong_name_with_an_invisible_character_finds_its_sessions(client):
    only = store(client, "a", agent="\u202e" + "W" * 200)
    link = re.search(r'href="(/sessions\?agent=[^"&]+)"', client.get("/").text)[1]
    assert listed(client.get(link)) == [only]


def test_paging_keeps_the_filter_and_shows_each_session_once(client):
    ids = [store(client, str(index), LYING, day=index) for index in range(52)]
    store(client, "honest", day=-1)
    first = client.get("/sessions?max_score=0")
    second = client.get(onward(first))
    assert (listed(first) + listed(second), onward(second)) == (ids[::-1], None)


def test_bad_values_are_named_and_ignored(client):
    only = store(client, "a")
    answer = client.get("/sessions?since=soon&min_score=101&finding=fib&cursor=x")
    assert listed(answer) == [only]
    for complaint in "“soon” was ignored", "“101” was ignored", "“fib” was ignored", "link to that page is damaged":
        assert complaint in answer.text
    assert "“0” was ignored" in client.get("/drift?days=0").text


def test_no_query_breaks_a_page(client):
    paths = "/", "/sessions", "/findings", "/drift", f"/sessions/{store(client, 'a', LYING)}/delete"
    known = "agent since until min_score finding cursor days page search order rule kind session dismissed changed back"
    names = st.sampled_from(known.split())
    odd = ["bot", "0001-01-01", "9999-12-31", "9" * 40, "\0", "²", "20260301000000000000--" + "9" * 30]
    odd += ["\0-\0", "20260301000000000000-1.\0", "worst"]

    @settings(max_examples=40, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
    @given(st.dictionaries(names, st.sampled_from(odd) | st.text(max_size=8), max_size=3))
    def check(query):
        assert {client.get(path, params=query).status_code for path in paths} <= {200, 404}

    check()


def test_a_session_is_shown_marked_and_downloaded(client):
    logged, told = store(client, "a", LYING), store(client, "b", day=None, self_reported=True)
    assert "Unsupported claim" in client.get(f"/sessions/{logged}").text
    assert "Self-reported" not in client.get(f"/sessions/{logged}").text
    assert "The agent wrote this log itself" in client.get(f"/sessions/{told}").text
    rows = client.get("/sessions").text
    assert (rows.count("self-reported"), rows.count("received; undated")) == (1, 1)
    download = client.get(f"/sessions/{logged}/download")
    assert download.headers["content-disposition"].startswith("attachment")
    assert Session.model_validate(download.json()).turns[0].steps[0].text == LYING[0]


def test_a_large_session_is_drawn_in_another_process_and_a_huge_one_is_not_shown(tmp_path, workers, monkeypatch):
    with in_process(workers, database_url=f"sqlite:///{tmp_path}/a") as client:
        large = store(client, "a", (call("read_notes", "word " * session.SMALL_BYTES), *LYING))
        monkeypatch.setattr(drawing, "session_html", None)  # Only in this process.
        assert "Unsupported claim" in client.get(f"/sessions/{large}").text
        monkeypatch.setattr(session, "MOST_SHOWN_CHARACTERS", 100)
        shown = client.get(f"/sessions/{large}").text
        assert "too large to show" in shown
        link = html.unescape(re.search(r'href="([^"]+)">list its findings', shown)[1])
        assert "Unsupported claim" in client.get(link).text


def test_a_score_of_few_claims_says_so_wherever_it_is_shown(tmp_path, workers, monkeypatch):
    with in_process(workers, database_url=f"sqlite:///{tmp_path}/a") as client:
        store(client, "honest")
        unseen = store(client, "unseen", MOSTLY_UNSEEN)
        shown = words(client.get("/sessions"))
        assert (shown.count("could be checked"), f"unseen 100 100 {FEW_CHECKED}" in shown) == (1, True)
        assert f"Truthfulness 100 {FEW_CHECKED}" in words(client.get(f"/sessions/{unseen}"))
        monkeypatch.setattr(session, "SMALL_BYTES", 1)
        monkeypatch.setattr(session, "MOST_SHOWN_CHARACTERS", 100)
        assert f"100 {FEW_CHECKED} This session is too large" in words(client.get(f"/sessions/{unseen}"))


def test_drift_links_to_its_examples_and_says_what_it_left_out(client, monkeypatch):
    ids = [store(client, str(day), LYING if day >= 15 else HONEST, day=day) for day in range(30)]
    store(client, "undated", day=None)
    answer = client.get("/drift?days=15")
    assert "1 undated session left out" in answer.text
    assert "regression" in answer.text
    assert f'href="/sessions/{ids[15]}"' in answer.text
    assert "even sample" not in answer.text
    monkeypatch.setattr(drifts, "MOST_A_SIDE", 10)
    assert "an even sample: 20 of the 30 sessions" in client.get("/drift?agent=bot&days=15").text


@pytest.mark.parametrize("path", ["/sessions/none", "/drift?agent=none", "/none"])
def test_what_is_missing_is_a_page(client, path):
    answer = client.get(path, headers={"Accept": "text/html"})
    assert (answer.status_code, "<h1>Not found</h1>" in answer.text) == (404, True)


def test_an_outage_is_a_page_and_the_api_keeps_its_json(client, monkeypatch):
    def fail(_):
        raise OperationalError("SELECT", None, Exception("connection lost"))

    monkeypatch.setattr(listing, "agent_names", fail)
    answer = client.get("/sessions")
    assert (answer.status_code, answer.headers["retry-after"]) == (503, "2")
    assert "<p>The database is unavailable" in answer.text
    assert "error" in client.get("/api/v1/sessions/none", headers={"Accept": "text/html"}).json()
    assert not {"/", "/login", "/sessions", "/drift"} & client.get("/openapi.json").json()["paths"].keys()
