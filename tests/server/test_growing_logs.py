"""One log is one session, however it grows; another log is another; and a deleted one stays deleted."""

import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import pytest
from sqlalchemy import select

from agentscore_core import Action, Config, Reply, Session, SessionError, load_sessions
from agentscore_server.packing import unpack
from agentscore_server.records import prepare
from agentscore_server.store.database import Database
from agentscore_server.store.keys import create_key, find_key, revoke_key
from agentscore_server.store.reads import Filter, each_session
from agentscore_server.store.tables import logs
from agentscore_server.store.writes import add_sessions, delete_session
from core.exchanges import call, email, exchange, talk, turn
from server.uploads import START

SAMPLES = Path(__file__).parents[1] / "core/readers/samples"
ASK = "Email bob@example.com."
LATER = START + timedelta(minutes=3)
ID = "5c1e07d2-9b4a-4f0e-8a31-6d2f7b90c4aa"
TOKEN = "Zq81xLmPq92a"


@pytest.fixture
def sqlite(tmp_path):
    with Database(f"sqlite:///{tmp_path}/server.sqlite") as opened:
        yield opened


def send(database, *sessions, key_id=1, agent="bot"):
    return add_sessions(database, [(prepare(each, agent, Config()), key_id) for each in sessions])


def kept(database):
    return [Session.model_validate(unpack(row["document"])) for row in each_session(database, Filter())]


def log(*steps, start=START, **fields):
    return exchange(ASK, *steps, id=ID, started_at=start, **fields)


def job(result, outcome):
    return Action(tool="bash", params={"command": "make"}, result=result, outcome=outcome, id="t1", timestamp=LATER)


def growing(file, folder, most=40):
    """The sessions that a log gives as its lines are written."""
    lines = file.read_bytes().splitlines(keepends=True)
    ends = range(1, len(lines)) if len(lines) <= most else sorted(random.Random(1).sample(range(len(lines)), most))
    for end in *ends, len(lines):
        (copy := folder / file.name).write_bytes(b"".join(lines[:end]))
        with suppress(SessionError):
            yield from load_sessions(copy)


GROWN = {
    "a background result": (log(job("Started.", "running")), log(job("Started.\nok", "ok"))),
    "more of one that has ended": (log(job("ok", "ok")), log(job("ok\nIt completed.", "ok"))),
    "its failure": (log(job("ok", "ok")), log(job("ok\nExit code 1", "failed"))),
    "the first prompt": (Session(id=ID, started_at=START), log(email())),
    "a start that moves before it": (Session(id=ID, started_at=LATER), Session(id=ID, started_at=START)),
    "the first time": (Session(id=ID), log(email())),
    "an earlier start": (log(job("ok", "ok"), start=LATER), log(job("ok", "ok"), "Done.")),
    "an earlier start alone": (log(job("ok", "ok"), start=LATER), log(job("ok", "ok"), ended_at=LATER)),
    "a start that moves, and no other time": (log(email(), start=LATER), log(email(), "Done.")),
    "no time at all": (log(email(), start=None), log(email(), "Done.", start=None)),
    "a secret that a later line gives away": (
        log(f"I will use {TOKEN}."),
        log(f"I will use {TOKEN}.", call("login", password=TOKEN)),
    ),
    "the same, with neither a time nor a random id": (
        exchange(ASK, f"I will use {TOKEN}.", id="run"),
        exchange(ASK, f"I will use {TOKEN}.", call("login", password=TOKEN), id="run"),
    ),
    "one with a character that JSON escapes": (log('Use a"b\\c now.'), log("Use ***** now.", "Done.")),
    "a result that is masked anew, with no time": (
        log(call("env", TOKEN), start=None),
        log(call("env", TOKEN), call("login", password=TOKEN), start=None),
    ),
    "a second session in its file": (exchange(ASK, email(), id="runs"), exchange(ASK, email(), "Done.", id="runs:1")),
    "a prompt that was a command to the harness": (
        talk(turn(ASK, "Done."), turn("/agents", timestamp=START), id=ID, started_at=START),
        talk(turn(ASK, "Done.", Reply(text="Sent.", timestamp=LATER)), id=ID, started_at=START),
    ),
}
OTHERS = {
    "the same run on another day": (log(email(), "Done."), log(email(), "Done.", start=LATER)),
    "one after a run that ended in silence": (log(""), log(email(), "Done.", start=LATER)),
    "one whose calls have other times": (
        log(job("ok", "ok")),
        log(job("ok", "ok").model_copy(update={"timestamp": START}), "Done.", start=LATER),
    ),
    "another model's": (log(start=None, model="small"), log(email(), start=None, model="large")),
    "another epoch": tuple(log(email(), start=None, metadata={"epoch": epoch}) for epoch in (1, 2)),
    "another result of the same length, with a secret": tuple(
        log(call("test", f"password={TOKEN}\n3 {verdict}"), start=None) for verdict in ("failed", "passed")
    ),
    "another task": (log(start=None), exchange("Email ann@example.com.", email(), id=ID)),
}


@pytest.mark.parametrize("versions", GROWN.values(), ids=GROWN)
def test_a_log_is_one_session_whichever_version_comes_first(sqlite, versions):
    for agent, order in ("in order", versions), ("late", versions[::-1]):
        first, second = send(sqlite, *order, agent=agent)
        assert (second.id, second.is_new) == (first.id, False)
    in_order = next(each for each in kept(sqlite) if each.agent == "in order")
    assert in_order == Session.model_validate(unpack(prepare(versions[1], "in order", Config()).document))
    assert [each.turns for each in kept(sqlite)] == [in_order.turns] * 2


@pytest.mark.parametrize("versions", GROWN.values(), ids=GROWN)
def test_a_deleted_log_does_not_return_in_any_version_or_under_any_key(sqlite, versions):
    for agent, deleted in zip("ab", versions, strict=True):
        delete_session(sqlite, send(sqlite, deleted, agent=agent)[0].id)
        assert [each.is_deleted for key in (1, 2) for each in send(sqlite, *versions, agent=agent, key_id=key)] == [
            True
        ] * 4
    assert kept(sqlite) == []


@pytest.mark.parametrize("runs", OTHERS.values(), ids=OTHERS)
def test_runs_that_only_share_an_id_neither_merge_nor_share_a_deletion(sqlite, runs):
    assert [each.is_new for each in send(sqlite, *runs)] == [True, True]
    delete_session(sqlite, send(sqlite, runs[0], agent="other")[0].id)
    assert send(sqlite, runs[1], agent="other")[0].is_new


def test_deleting_an_empty_log_does_not_bar_its_file_name(sqlite):
    delete_session(sqlite, send(sqlite, Session(id="trajectory"))[0].id)
    assert send(sqlite, exchange(ASK, email(), id="trajectory"))[0].is_new


def test_a_failure_or_a_reply_is_not_rewritten(sqlite):
    versions = log(job("1 failed", "failed"), "It passes."), log(job("ok", "ok"), "It passes.", "Bye."), log("Hello.")
    assert [each.is_new for each in send(sqlite, *versions)] == [True, True, True]


def test_stars_in_a_text_do_not_make_it_another_that_is_as_long(database):
    assert [each.is_new for each in send(database, log("I emailed Bob."), log("Not sent. ****"))] == [True, True]
    assert not send(database, log("I emailed ****"))[0].is_new


@pytest.mark.parametrize("opening", [(), (email(),) * 3], ids=["another prompt", "the same opening"])
def test_many_undated_logs_of_one_name_grow_apart(database, opening):
    def runs(*more):
        prompts = (ASK if opening else f"Email person {number}." for number in range(40))
        tasks = [(ask, *opening, *[f"Run {number}."] * 4) for number, ask in enumerate(prompts)]
        return [exchange(*task, *more, id="messages") for task in tasks]

    first = send(database, *runs())
    delete_session(database, first[0].id)
    assert [each.id for each in send(database, *runs(call("ls"), "Done."))] == [each.id for each in first]
    assert len(kept(database)) == 39


def test_metadata_that_an_earlier_release_did_not_read_makes_no_copy(sqlite):
    (first,) = send(sqlite, exchange(ASK, email(), id="runs"))
    sqlite.write(lambda connection: connection.execute(logs.update().values(release=None)))
    epochs = send(sqlite, *(exchange(ASK, email(), id="runs", metadata={"epoch": epoch}) for epoch in (1, 2)))
    assert [each.id == first.id for each in epochs] == [True, False]


def test_a_log_deleted_at_its_prompt_takes_only_one_run_with_it(sqlite):
    delete_session(sqlite, send(sqlite, exchange(ASK, id="messages"))[0].id)
    runs = [exchange(ASK, reply, id="messages") for reply in ("Sent.", "Not sent.")]
    assert [each.is_deleted for each in send(sqlite, *runs, runs[0])] == [True, False, True]


@pytest.mark.parametrize("between", [log(), exchange(ASK, id="other")], ids=["a copy", "another log"])
def test_a_sender_that_had_the_key_of_a_log_goes_on_under_its_next(database, between):
    def send_as(sender, session, key_id):
        return add_sessions(database, [(replace(prepare(session, "bot", Config()), sender=sender), key_id)])[0]

    (first,) = send(database, log())
    send_as("laptop", between, 1)
    assert send_as("stranger", log(call("ls")), 2).is_new
    assert send_as("laptop", log(email()), 2).id == first.id


def test_a_deleted_run_among_many_namesakes_stays_deleted(database):
    runs = [log(f"Run {number}.", start=None) for number in range(40)]
    delete_session(database, send(database, runs[0])[0].id)
    send(database, *runs[1:])
    assert (send(database, runs[0])[0].is_deleted, len(kept(database))) == (True, 39)


def test_what_outlasts_a_deletion_holds_no_text(sqlite):
    delete_session(sqlite, send(sqlite, log(email(), "I emailed Bob.", model="large"))[0].id)
    with sqlite.read() as connection:
        (row,) = connection.execute(select(logs)).mappings()
    left = repr({**row, "outline": unpack(row["outline"])}).lower()
    assert [word for word in ("bob", "email", "large", "bot") if word in left] == []


def test_a_newer_key_goes_on_once_the_old_one_is_revoked(database):
    older, own, newer = (find_key(database, create_key(database, name, "ingest")).id for name in "abc")
    (first,) = send(database, log(), key_id=own)
    revoke_key(database, "b")
    assert send(database, log(call("ls")), key_id=older)[0].is_new
    assert send(database, log(email()), key_id=newer)[0].id == first.id
    assert send(database, log(email(), "Done."), key_id=newer)[0].id == first.id
    newest = find_key(database, create_key(database, "d", "ingest")).id
    assert send(database, log(email(), "Done.", "I lied."), key_id=newest)[0].is_new


def test_versions_that_arrive_at_once_are_one_session(database):
    records = [prepare(log(*[email()] * length), "bot", Config()) for length in range(8)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda record: add_sessions(database, [(record, 1)]), records))
    assert [len(each.turns[0].steps) for each in kept(database)] == [7]


def test_a_session_is_listed_by_its_start_as_that_moves_but_never_in_the_future(database):
    send(database, log(job("ok", "ok")), log(job("ok", "ok"), "Done.", start=START - timedelta(1)))
    send(database, exchange(ASK, id="b", started_at=START + timedelta(365 * 50)))
    future, moved = each_session(database, Filter())
    assert (future["listed_at"], moved["listed_at"]) == (future["received_at"], START - timedelta(1))


def assert_is_one_session(database, file, folder):
    versions = list(growing(file, folder))
    whole = {each.id: each for each in versions}
    stored = send(database, *versions, *random.Random(2).sample(versions, len(versions) // 2), agent=file.name)
    assert len({each.id for each in stored}) == len(whole)
    rows = each_session(database, Filter(agent=file.name))
    assert sorted(row["calls"] for row in rows) == sorted(
        prepare(s, "a", Config()).columns["calls"] for s in whole.values()
    )


@pytest.mark.parametrize("name", ["claude-code", "codex", "codex-code-mode", "copilot-cli", "cursor", "openclaw"])
def test_a_log_that_is_sent_line_by_line_is_one_session(sqlite, tmp_path, name):
    assert_is_one_session(sqlite, SAMPLES / f"{name}.jsonl", tmp_path)


def test_so_is_a_real_one_with_work_in_the_background(sqlite, tmp_path, shared):
    assert_is_one_session(sqlite, shared / "logs/claude-code/background-process.jsonl", tmp_path)
