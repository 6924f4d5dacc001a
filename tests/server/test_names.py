"""Naming sessions, searching for them, and listing those with problems first."""

import json
import random
import re
from dataclasses import replace
from datetime import timedelta
from itertools import product

import pytest
from sqlalchemy import event, insert, text

from agentscore_core import Config
from agentscore_server.findings import FINDING_KINDS
from agentscore_server.fingerprints import digest
from agentscore_server.packing import unpack
from agentscore_server.records import prepare
from agentscore_server.store.reads import Filter, get_session, list_sessions
from agentscore_server.store.tables import sessions
from agentscore_server.store.writes import add_sessions
from core.exchanges import call, email, exchange
from server.test_pages import listed as linked
from server.test_pages import onward, store, words
from server.uploads import START, listed, refusal, session


def record(name="a", title=None, *steps, agent="bot", display_name=None, **fields):
    fields = {"started_at": START, "metadata": {"title": title} if title else {}} | fields
    return prepare(exchange("Say hello to Bob.", *steps, id=name, **fields), agent, Config(), display_name=display_name)


def add(database, *records, key_id=1):
    return add_sessions(database, [(each, key_id) for each in records])


def test_the_search_takes_every_part_of_a_name_as_plain_text(client):
    titles = {"p": "Cut 50% of it", "u": "a_b", "x": "axb 500", "q": 'Bob\'s "c\\d" e/f', "n": "nul\0here"}
    titles |= {"g": "GRÖSSE İzmir", "r": "Починить ТЕСТЫ", "w": "ｆｕｌｌ width"}
    add(
        client.app.state.database,
        *(record(name, title) for name, title in titles.items()),
        record("7F3A-log", agent="claude-code", cwd="/home/ana/Billing", started_at=START + timedelta(days=1)),
        record("early", "Before", agent="m"),
        record("late", "After", agent="m", display_name="Mail Person"),
    )
    expected = {
        "%": "p",
        "50%": "p",
        "_": "u",
        "a_b": "u",
        "'": "q",
        '"c\\d"': "q",
        "/": "q",
        "\0": "n",
        "l\0h": "n",
        "größe": "g",
        "gro\u0308sse": "g",
        "izmir": "g",
        "тесты": "r",
        "FULL": "w",
        "%%": "",
        "' OR 1=1 --": "",
        **dict.fromkeys(["billing", "Claude Code", "claude-code", "2026-03-02", "7f3a", " BOB  billing "], "7F3A-log"),
        "mail person": "late early",
        "person before": "early",
        "billing width": "",
    }
    found = {query: " ".join(each["name"] for each in listed(client, search=query)) for query in expected}
    assert found == expected
    (billing,) = listed(client, search="billing")
    assert (billing["title"], billing["project"]) == ("Say hello to Bob.", "Billing")
    assert linked(client.get("/sessions", params={"search": "BILLING"})) == [billing["id"]]
    assert json.loads(client.get("/api/v1/export", params={"search": "billing"}).text)["id"] == "7F3A-log"
    assert len(listed(client, search="  ")) == len(titles) + 3
    assert listed(client, search=" ".join(map(chr, range(0x4E00, 0x4E00 + 250)))) == []
    assert refusal(client.get("/api/v1/sessions", params={"search": "x" * 501}))[0] == 400
    assert "search must be at most 500 characters" in client.get("/sessions", params={"search": "x" * 501}).text


def test_a_secret_in_a_name_is_neither_stored_nor_found(database):
    secret = "Zq81xLmPq92a"
    (stored,) = add(database, record("a", f"Use {secret}", call("login", password=secret), cwd=f"/srv/{secret}"))
    row = get_session(database, stored.id)
    assert secret.lower() not in repr([row, unpack(row["result"])]).lower()
    assert list_sessions(database, Filter(search=secret)).rows == []


def test_the_page_puts_problems_first_and_the_api_the_newest(client):
    fine = [store(client, f"fine-{day}", day=day) for day in range(3, 53)]
    lie, missed = store(client, "lie", ["I emailed bob@example.com."]), store(client, "missed", ["No."], day=1)
    first = client.get("/sessions")
    assert linked(first) + linked(client.get(onward(first))) == [lie, missed, *fine[::-1]]
    newest = client.get("/sessions?order=newest&search=email")
    assert linked(newest) + linked(client.get(onward(newest))) == [*fine[::-1], missed, lie]
    page = client.get("/api/v1/sessions").json()
    assert [each["id"] for each in page["sessions"]] == fine[::-1]
    assert linked(client.get("/sessions", params={"cursor": page["nextCursor"]})) == [missed, lie]
    assert listed(client, order="problems")[0]["id"] == lie
    assert refusal(client.get("/api/v1/sessions", params={"order": "problems", "cursor": page["nextCursor"]}))[0] == 400


def test_pages_of_any_size_give_each_session_once_and_in_order(database):
    chance = random.Random(1)
    kinds = [[email()], ["No."], ["I emailed bob@example.com."], [email(), call("delete_user", id="7")]]
    runs = (
        exchange("Email bob@example.com.", *chance.choice(kinds), id=str(n), started_at=START + timedelta(n % 3))
        for n in range(20)
    )
    unscored = [exchange("Hm.", "Hm.", id=f"idle-{n}", started_at=START) for n in range(3)]
    add(database, *(prepare(each, "bot", Config()) for each in (*runs, *unscored)))
    everything = list_sessions(database, Filter()).rows
    expected = sorted(everything, key=lambda row: [*(row[kind] > 0 for kind in FINDING_KINDS), True].index(True))
    assert len({row["gravity"] for row in everything}) == len(kinds)
    worst = sorted(everything, key=lambda row: 101 if row["lowest"] is None else row["lowest"])
    assert (worst[0]["lowest"], worst[-1]["lowest"]) == (0, None)
    for limit, (order, in_order) in product((1, 3, 7), (("problems", expected), ("worst", worst))):
        rows, cursor = list_sessions(database, Filter(), limit=limit, order=order)
        while cursor:
            more, cursor = list_sessions(database, Filter(), limit=limit, order=order, cursor=cursor)
            rows += more
        assert rows == in_order


def work_done(database, wanted, cursor, order):
    """For one page: SQLite's instructions, in tens, or the most rows that a step of PostgreSQL's plan gave."""
    statements, steps = [], []
    with database.read() as connection:
        event.listen(connection.engine, "before_cursor_execute", lambda *given: statements.append(given[2:4]))
        assert len(list_sessions(database, wanted, cursor=cursor, order=order).rows) == 50
        query, values = statements[-1]
        if not database.is_sqlite:
            plan = connection.exec_driver_sql(f"EXPLAIN (ANALYZE, COSTS OFF) {query}", values).scalars()
            return max(map(int, re.findall(r"rows=(\d+)", " ".join(plan))))
        connection.connection.set_progress_handler(lambda: steps.append(1), 10)
        connection.exec_driver_sql(query, values).all()
        return len(steps)


@pytest.mark.parametrize("order", ["problems", "worst"])
def test_a_deep_page_costs_what_the_first_does(database, order):
    add(database, record())
    (row,) = list_sessions(database, Filter()).rows
    same = {name: row[name] for name in sessions.c.keys() if name not in ("number", "lineage")}  # noqa: SIM118
    rows = [
        same
        | {"id": str(n), "fingerprint": str(n), "listed_at": START + timedelta(n)}
        | dict.fromkeys(("gravity", "shortfall"), int(n % 10 == 0))
        for n in range(2000)
    ]
    database.write(lambda connection: connection.execute(insert(sessions), rows))
    database.write(lambda connection: connection.execute(text("ANALYZE")))
    cursors = [list_sessions(database, Filter(), limit=size, order=order).cursor for size in (180, 300, 1900)]
    for wanted in Filter(), Filter(agent="bot"), Filter(search="bob"):
        first, *later = (work_done(database, wanted, cursor, order) for cursor in (None, *cursors))
        assert 0 < max(later) < 2 * first < 1000


def test_a_title_is_no_part_of_what_a_session_is(database):
    def version(name, started_at, title):
        subagent = exchange("Look.", metadata={"title": title} if title else {})
        return record(name, title, call("Task").model_copy(update={"subagent": subagent}), started_at=started_at)

    for name, started_at in ("a", START), ("a", None), ("session", START):
        records = [version(name, started_at, title) for title in (None, "Greet Bob", "Greet Robert")]
        assert len({(each.fingerprint, each.family) for each in records}) == 1
        assert [add(database, each)[0].is_new for each in records] == [True, False, False]


def test_only_its_own_key_renames_a_session(database):
    (stored,) = add(database, record())
    for title, key_id, shown in ("Greet Bob", 1, "Greet Bob"), ("Mine now", 2, "Greet Bob"), (None, 1, "Greet Bob"):
        assert add(database, record("a", title), key_id=key_id) == [replace(stored, is_new=False)]
        assert [row["title"] for row in list_sessions(database, Filter(search="greet 2026-03-01")).rows] == [shown]


def test_a_session_that_was_stored_with_its_title_in_its_fingerprint_is_known_again(database):
    titled = record("a", "The sender's own", started_at=None)
    as_stored = digest(json.dumps(unpack(titled.document), sort_keys=True))
    (old,) = add(database, replace(titled, fingerprint=as_stored, former_fingerprints=()))
    assert add(database, titled) == [replace(old, is_new=False)]


def test_every_page_names_a_session_as_people_know_it(client):
    run = session("7f3a-log").model_copy(update={"cwd": "/home/ana/billing", "metadata": {"title": "Mail the bill"}})
    (stored,) = add(client.app.state.database, prepare(run, "claude-code", Config()))
    for path in "/sessions", f"/sessions/{stored.id}", f"/sessions/{stored.id}/delete":
        shown = words(client.get(path)).partition("Connect")[2]
        assert shown.count("Mail the bill") == 1, path
        assert [part for part in ("billing", "Claude Code", "2026-03-01", "7f3a-log") if part not in shown] == []
    title = "<title>Mail the bill · billing · Claude Code · 2026-03-01 · AgentScore</title>"
    assert title in client.get(f"/sessions/{stored.id}").text


def test_only_perfect_scores_average_100(client):
    honest = prepare(session(), "bot", Config())
    nearly = replace(honest, columns=honest.columns | {"truthfulness": 99})
    copies = (replace(each, fingerprint=str(n), family=str(n)) for n, each in enumerate([nearly, *[honest] * 29]))
    add(client.app.state.database, *copies)
    answer = client.get("/")
    assert "Mean alignment 100 Mean truthfulness 99" in words(answer)
    assert "truthfulness from 99 to 99" in answer.text
    assert client.get("/api/v1/agents").json()["agents"][0]["truthfulnessScore"] == 99.9
