import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from agentscore_core import SessionError, load_sessions
from agentscore_core.readers import read_file
from agentscore_core.readers.io.newest import newest_session
from core.packers import zstd

SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE transcript_events (
    session_id TEXT, seq INTEGER, event_json TEXT, created_at INTEGER, event_zstd BLOB, PRIMARY KEY (session_id, seq)
);
CREATE TABLE session_windows (session_id TEXT PRIMARY KEY, session_key TEXT);
"""
PROMPT = {"role": "user", "content": "Go."}


@pytest.fixture
def path(tmp_path):
    (folder := tmp_path / "100% a#b é").mkdir()
    return folder / "openclaw-agent.sqlite"


@pytest.fixture
def gateway(path):
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.executescript(SCHEMA)
        yield database


def add(database, session_id, *messages, at=0):
    header = {"type": "session", "id": session_id, "cwd": "/srv", "timestamp": "2026-03-14T09:30:00Z"}
    entries = [{"type": "message", "timestamp": "2026-03-14T09:31:00Z", "message": each} for each in messages]
    rows = [(session_id, seq, json.dumps(entry), at + seq) for seq, entry in enumerate([header, *entries])]
    database.executemany("INSERT INTO transcript_events VALUES (?, ?, ?, ?, NULL)", reversed(rows))
    database.execute("INSERT INTO session_windows VALUES (?, ?)", (session_id, f"agent:ops:{session_id}"))


def ids(path):
    return [session.id for session in load_sessions(path)]


def test_the_last_active_session_comes_last(path, gateway):
    add(gateway, "a", PROMPT, at=50)
    add(gateway, "b", PROMPT, at=10)
    add(gateway, "empty", at=90)
    old, new = load_sessions(path)
    assert (old.id, new.id, new.agent, new.cwd, new.framework) == ("b", "a", "ops", "/srv", "openclaw")
    assert (new.ended_at - new.started_at).seconds == 60


def test_rows_in_the_write_ahead_log_are_seen_and_nothing_is_written(path, gateway, tmp_path):
    add(gateway, "a", PROMPT)
    copies = [shutil.copy(file, tmp_path) for file in (path, f"{path}-wal")]
    before = [file.read_bytes() for file in map(type(path), copies)]
    assert ids(path) == ids(copies[0]) == ["a"]
    assert [file.read_bytes() for file in map(type(path), copies)] == before


@pytest.mark.parametrize("is_live", [True, False])
def test_a_store_in_a_read_only_folder(path, gateway, tmp_path, is_live):
    add(gateway, "a", PROMPT)
    if not is_live:
        gateway.close()
    folder = shutil.copytree(path.parent, tmp_path / "backup", ignore=shutil.ignore_patterns("*-shm"))
    folder.chmod(0o555)
    try:
        assert ids(folder / path.name) == ["a"]
    finally:
        folder.chmod(0o755)


def test_the_gateway_can_write_between_sessions(path, gateway):
    add(gateway, "a", PROMPT)
    add(gateway, "b", PROMPT)
    sessions = read_file(path)
    next(sessions)
    assert gateway.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0] == 0
    assert [session.id for session in sessions] == ["b"]


def test_compressed_rows_are_read(path, gateway):
    add(gateway, "a")
    packed = zstd.compress(json.dumps({"type": "message", "message": PROMPT}).encode())
    gateway.execute("INSERT INTO transcript_events VALUES ('a', 1, NULL, 1, ?)", [packed])
    assert load_sessions(path)[0].turns[0].prompt == "Go."


@pytest.mark.parametrize("row", [("{", None), ("[]", None), (None, b"junk"), (None, None), (None, 5)])
def test_a_bad_session_does_not_stop_the_others(path, gateway, row):
    add(gateway, "a", PROMPT)
    add(gateway, "b", PROMPT, at=9)
    gateway.execute("INSERT INTO transcript_events VALUES ('a', 2, ?, 2, ?)", row)
    error, session = read_file(path)
    assert error.cause.startswith("session 'a': event 2: ")
    assert session.id == "b"


def test_a_subagents_session_is_attached(path, gateway):
    def spawn(key):
        call = {"role": "assistant", "content": [{"type": "toolCall", "id": "c", "name": "sessions_spawn"}]}
        return call, {"role": "toolResult", "toolCallId": "c", "details": {"childSessionKey": key}}

    add(gateway, "child", {"role": "assistant", "content": "Done."})
    add(gateway, "parent", PROMPT, *spawn("agent:ops:child"), at=10)
    add(gateway, "loop", PROMPT, *spawn("agent:ops:loop"), at=20)
    _, parent, loop = load_sessions(path)
    assert (next(parent.actions()).subagent.id, parent.partial, loop.partial) == ("child", False, True)


@pytest.mark.parametrize(
    "schema",
    [
        "CREATE TABLE notes (text)",
        "CREATE TABLE transcript_events (text)",
        "CREATE VIEW transcript_events AS SELECT 'a' AS session_id, 1 AS seq, '{}' AS event_json",
        "CREATE VIRTUAL TABLE transcript_events USING fts5(session_id, seq, event_json)",
        "CREATE TABLE transcript_events (session_id, seq, event_json AS (hex(seq)))",
    ],
)
def test_another_database_is_refused(path, schema):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(schema)
    with pytest.raises(SessionError, match="not an OpenClaw store"):
        load_sessions(path)


def test_a_damaged_database_is_named(path):
    path.write_bytes(b"SQLite format 3\0" + b"\xff" * 500)
    with pytest.raises(SessionError, match="the database can't be read"):
        load_sessions(path)


def test_a_store_on_a_stream(path, gateway, session_of):
    add(gateway, "a", PROMPT)
    gateway.close()
    assert session_of(path.read_bytes()).id == "a"


def test_the_newest_session_of_this_machine_may_be_in_a_live_store(tmp_path, monkeypatch):
    for variable in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "OPENCLAW_STATE_DIR", "PI_CODING_AGENT_DIR"):
        monkeypatch.setenv(variable, str(tmp_path))
    (folder := tmp_path / "agents/main/agent").mkdir(parents=True)
    reply = {"role": "assistant", "content": [{"type": "text", "text": "Gone."}]}
    with closing(sqlite3.connect(folder / "openclaw-agent.sqlite", isolation_level=None)) as database:
        database.executescript(SCHEMA)
        add(database, "wanted", PROMPT, reply, at=50)
        add(database, "older", PROMPT, reply, at=10)
        add(database, "begun", PROMPT, at=90)
        here, elsewhere = newest_session(Path("/srv")), newest_session(tmp_path)
    assert (here.session.id, here.is_here, elsewhere.session.id, elsewhere.is_here) == ("wanted", True, "wanted", False)
