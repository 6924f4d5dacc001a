import random
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, date, datetime, timedelta

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import func, select, text

from agentscore_core import Action, Config, Session
from agentscore_core.secrets.masking import mask
from agentscore_server.packing import unpack
from agentscore_server.records import prepare
from agentscore_server.store import keys, tables
from agentscore_server.store.database import Database, DatabaseError
from agentscore_server.store.drifts import agent_drift
from agentscore_server.store.migrate import VERSION_TABLE
from agentscore_server.store.reads import Filter, each_session, get_session, list_sessions
from agentscore_server.store.writes import add_sessions, delete_session
from core.exchanges import call, email, exchange

START = datetime(2026, 3, 1, tzinfo=UTC)


def record(name="a", *steps, agent="bot", hours=0):
    session = exchange("Email bob@example.com.", *steps, id=name, started_at=START + timedelta(hours=hours))
    return prepare(session, agent, Config())


def add(database, *records, key_id=1):
    return add_sessions(database, [(each, key_id) for each in records])


def names(database, **wanted):
    return [row["name"] for row in each_session(database, Filter(**wanted))]


def test_the_migrations_build_the_schema_that_the_code_uses(database):
    with database.read() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
        assert compare_metadata(context, tables.metadata) == []


def test_a_newer_schema_is_refused(database, database_url):
    database.write(lambda connection: connection.execute(text(f"UPDATE {VERSION_TABLE} SET version_num = '99'")))
    with pytest.raises(DatabaseError, match="a newer AgentScore wrote it"):
        Database(database_url)


def test_a_file_that_is_not_ours_is_named_and_left_alone(tmp_path):
    (tmp_path / "notes").write_text("These are my notes, and no database at all. " * 10)
    with closing(sqlite3.connect(tmp_path / "other")) as other:
        other.execute("CREATE TABLE sessions (x)")
    for name, cause in ("notes", "not a database"), ("other", "another application"), ("notes/x", "file exists"):
        with pytest.raises(DatabaseError, match=f"{name}: .*{cause}"):
            Database(f"sqlite:///{tmp_path}/{name}")


def test_a_wrong_password_is_not_repeated(new_postgres_database):
    url = new_postgres_database().replace("tester:", "tester:wrong")
    with pytest.raises(DatabaseError, match="password authentication failed") as raised:
        Database(url)
    assert "wrong" not in str(raised.value)


@pytest.mark.parametrize("url", ["server.sqlite", "mysql://127.0.0.1/x", "sqlite://"])
def test_a_url_of_another_kind_is_refused(url):
    with pytest.raises(DatabaseError, match="looks like"):
        Database(url)


def test_a_session_is_stored_masked_whatever_its_text(database):
    (stored,) = add(database, record("a\0\ud83d", call("login", password="Zq81xLmPq92a"), agent="b\0"))
    row = get_session(database, stored.id)
    assert unpack(row["document"])["turns"][0]["steps"][0]["params"] == {"password": "*" * 12}
    assert (row["agent"], row["started_at"], row["alignment"]) == ("b\\x00", START, unpack(row["result"])["score"])


def test_copies_that_arrive_at_once_are_stored_once(database):
    records = [record(f"s{number}", agent=f"bot{number % 3}") for number in range(6)]
    with ThreadPoolExecutor(4) as pool:
        batches = list(pool.map(lambda seed: add(database, *random.Random(seed).sample(records, 6)), range(4)))
    stored = [each for batch in batches for each in batch]
    assert (len({each.id for each in stored}), sum(each.is_new for each in stored), len(names(database))) == (6, 6, 6)


def test_a_session_that_has_grown_replaces_itself_but_only_for_its_own_key(database):
    short, long, longer = (record("a", *[email()] * number) for number in (0, 1, 2))
    first, second, late, unlike = add(database, short, long, short, record("a", call("ls"), email()))
    assert (second.id, late.id, unlike.is_new, get_session(database, first.id)["calls"]) == (
        first.id,
        first.id,
        True,
        1,
    )
    (other,) = add(database, longer, key_id=2)
    assert (other.is_new, get_session(database, first.id)["calls"]) == (True, 1)


def test_filters_and_pages(database):
    honest, lying = (email(), "I emailed Bob."), ("I emailed Bob.",)
    add(
        database,
        *(record(f"s{n}", *(lying if n % 2 else honest), agent="ab"[n < 2], hours=n // 2 * 24) for n in range(6)),
    )
    assert names(database, agent="b") == ["s1", "s0"]
    assert names(database, finding="lie") == names(database, max_score=99) == ["s5", "s3", "s1"]
    assert names(database, min_score=100, since=date(2026, 3, 2), until=date(2026, 3, 2)) == ["s2"]
    first = list_sessions(database, Filter(), limit=3)
    second = list_sessions(database, Filter(), limit=3, cursor=first.cursor)
    assert ([row["name"] for row in first.rows + second.rows], second.cursor) == (names(database), None)


def test_the_daily_sums_follow_every_change(database):
    chance, stored = random.Random(1), []
    for _ in range(40):
        name = chance.randrange(8)
        stored += add(database, record(f"s{name}", *[email()] * chance.randrange(3), "I emailed Bob.", hours=name * 9))
        if chance.random() < 0.3:
            delete_session(database, chance.choice(stored).id)
    days, rows = tables.days.c, list(each_session(database, Filter()))
    with database.read() as connection:
        sums = connection.execute(select(*map(func.sum, (days.sessions, days.alignment_sum, days.lie)))).one()
        assert connection.scalar(select(func.count()).select_from(tables.bodies)) == len(rows)
    assert tuple(sums) == (len(rows), sum(row["alignment"] for row in rows), sum(row["lie"] > 0 for row in rows))


def test_a_key_is_kept_as_a_hash_and_its_logins_end_with_it(database):
    secret = keys.create_first_key(database)
    token = keys.log_in(database, keys.find_key(database, secret))
    with database.read() as connection:
        kept = repr([connection.execute(select(table)).all() for table in (tables.keys, tables.logins)])
    assert (secret[12:] in kept + mask(secret), token in kept, keys.find_login(database, token).scope) == (
        False,
        False,
        "admin",
    )
    assert keys.revoke_key(database, "admin")
    assert (
        keys.find_key(database, secret) is keys.find_login(database, token) is keys.create_first_key(database) is None
    )


def test_a_result_is_never_erased_or_rewritten(database):
    pending, failed, sent = Action(tool="send_email", params=email().params), email(result="Error: refused"), email()
    first, second, late, other = add(database, *(record("a", step) for step in (pending, failed, pending, sent)))
    assert (second.id, late.id, other.is_new) == (first.id, first.id, True)
    assert unpack(get_session(database, first.id)["document"])["turns"][0]["steps"][0]["result"] == "Error: refused"


def test_sessions_that_share_an_id_each_grow_on_their_own(database):
    stored = add(database, *(record("a", *replies) for replies in ([""], "a", "b", "bc", "bcd", "ax")))
    assert [each.is_new for each in stored] == [True, False, True, False, False, False]


def test_an_export_has_an_id_and_keeps_its_mark_and_is_a_copy(database):
    original = prepare(exchange("Go"), "bot", Config(), self_reported=True)
    exported = Session.model_validate(unpack(original.document))
    again = prepare(exported, "bot", Config())
    assert (again.fingerprint, again.columns["self_reported"]) == (original.fingerprint, True)
    assert exported.id not in ("session", prepare(exchange("Stop"), "bot", Config()).columns["name"])


def test_a_cursor_past_any_number_finds_nothing(database):
    assert list_sessions(database, Filter(), cursor=f"20260101000000000000--{'9' * 30}").rows == []


def test_a_session_dated_in_the_future_does_not_move_the_window_of_drift(database):
    add(database, record("a"), record("b", hours=24 * 365 * 400))
    assert agent_drift(database, "bot").model_dump_json().count("2026-03-01")
