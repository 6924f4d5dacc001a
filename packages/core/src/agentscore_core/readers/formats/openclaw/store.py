"""OpenClaw's SQLite store, which the gateway may be writing to as it is read."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path

from agentscore_core.model.session import Session
from agentscore_core.readers.builder import Transcript
from agentscore_core.readers.formats.openclaw.entries import agent_of, sessions_of
from agentscore_core.readers.io.compression import unpack_zstd
from agentscore_core.readers.io.database import DAMAGE, open_database, stored_columns, text_in
from agentscore_core.readers.io.records import FormatError, Record, parse_json

_MAX_DEPTH = 8
_MAX_UNINDEXED_READS = 10**7
_NO_STORE = "not a session: this SQLite database is not an OpenClaw store"


def sessions_in_store(path: Path) -> Iterator[Session | FormatError]:
    with ExitStack() as stack:
        try:
            store = _Store(open_database(path.resolve(), stack))
        except DAMAGE as error:
            raise FormatError(f"the database can't be read: {error}") from None
        for session_id in store.session_ids:
            try:
                if session := store.read(session_id):
                    yield session
            except (FormatError, *DAMAGE) as error:
                yield FormatError(f"session {text_in(session_id)[:100]!r}: {error}")


class _Store:
    """No query stays open between sessions, so that a slow consumer holds no lock."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        columns = stored_columns(database, "transcript_events")
        if not columns >= {"session_id", "seq", "event_json"}:
            raise FormatError(f"{_NO_STORE}, as it has no plain table transcript_events")
        self._packed = "event_zstd" if "event_zstd" in columns else "NULL"
        activity = "created_at" if "created_at" in columns else "rowid"
        sessions = database.execute(
            "SELECT CAST(session_id AS TEXT), count(*) FROM transcript_events WHERE session_id IS NOT NULL"
            f" GROUP BY session_id ORDER BY max({activity}), session_id"
        ).fetchall()
        if len(sessions) * sum(count for _, count in sessions) > _MAX_UNINDEXED_READS and not self._is_indexed():
            raise FormatError(f"{_NO_STORE}, as transcript_events has no index on session_id")
        self.session_ids: list[bytes] = [session_id for session_id, _ in sessions]
        keys = {}
        if stored_columns(database, "session_windows") >= {"session_id", "session_key"}:
            keys = dict(database.execute("SELECT session_id, session_key FROM session_windows"))
        self._keys = {session_id: text_in(keys.get(session_id)) for session_id in self.session_ids}
        self._unattached = {key: session_id for session_id, key in self._keys.items()}

    def read(self, session_id: bytes, depth: int = 0) -> Session | None:
        entries = iter(Transcript(self._records(session_id)))
        found = list(sessions_of(entries, lambda key: self._subagent(key, depth + 1)))
        if len(found) > 1:
            raise FormatError("its rows hold more than one session")
        for session in found:
            session.id, session.framework = text_in(session_id), "openclaw"
            session.agent = agent_of(self._keys[session_id])
        return found[0] if found else None

    def _subagent(self, key: str, depth: int) -> Session | None:
        session_id = self._unattached.pop(key, None)
        try:
            return None if session_id is None or depth > _MAX_DEPTH else self.read(session_id, depth)
        except (FormatError, *DAMAGE):
            return None  # It is reported as absent here, and as damaged in its own place.

    def _records(self, session_id: bytes) -> Iterator[Record]:
        query = f"SELECT seq, event_json, {self._packed} FROM transcript_events WHERE session_id = ? ORDER BY seq"
        number = 0
        with closing(self._database.execute(query, [text_in(session_id)])) as rows:
            for number, (seq, plain, packed) in enumerate(rows, 1):
                try:
                    text = text_in(unpack_zstd(packed) if plain is None and isinstance(packed, bytes) else plain)
                    value = parse_json(text)
                    if not isinstance(value, dict):
                        raise FormatError("it is not an object")
                except FormatError as error:
                    raise FormatError(f"event {seq if isinstance(seq, int) else number}: {error}") from None
                yield Record(number, value, len(text))
        if not number:
            raise FormatError("its rows could not be found")

    def _is_indexed(self) -> bool:
        query = "EXPLAIN QUERY PLAN SELECT event_json FROM transcript_events WHERE session_id = ''"
        return any(step[-1].startswith(b"SEARCH") for step in self._database.execute(query).fetchall())
