"""OpenCode's database. It holds the accounts' tokens too, so only the tables of sessions are read."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from agentscore_core.model.session import Session
from agentscore_core.readers.builder import MAX_SESSION_SIZE
from agentscore_core.readers.fields import Fields
from agentscore_core.readers.formats.opencode.conversation import MAX_DEPTH, Conversation
from agentscore_core.readers.io.database import DAMAGE, open_database, stored_columns, text_in
from agentscore_core.readers.io.records import FormatError, parse_json

_COLUMNS = {
    "session": {"id", "parent_id", "directory", "title", "time_created", "time_updated"},
    "message": {"id", "session_id", "time_created", "data"},
    "part": {"id", "message_id", "session_id", "data"},
}


class Listing(NamedTuple):
    """What is known of a session without reading it."""

    id: str
    folder: str
    active_at: float  # in seconds since 1970; infinite if unknown


def is_store(path: Path) -> bool:
    with ExitStack() as stack:
        try:
            return _has_the_tables(open_database(path.resolve(), stack))
        except DAMAGE:
            return False


def sessions_in_store(path: Path, only: Callable[[Listing], bool] | None = None) -> Iterator[Session | FormatError]:
    """The last active one last. With `only`, it comes first, and only those that pass are read."""
    with ExitStack() as stack:
        try:
            store = _Store(open_database(path.resolve(), stack))
        except DAMAGE as error:
            raise FormatError(f"the database can't be read: {error}") from None
        main = [info for info in store.sessions.values() if info["parentid"] not in store.sessions]
        for info in (each for each in reversed(main) if only(_listing(each))) if only else main:
            try:
                if (session := store.read(info)).turns:
                    yield session
            except (FormatError, *DAMAGE) as error:
                yield FormatError(f"session {info['id'][:100]!r}: {error}")


def _listing(info: Fields) -> Listing:
    updated = info["updated"]
    return Listing(info["id"], info["directory"], updated / 1000 if isinstance(updated, int | float) else float("inf"))


def _has_the_tables(database: sqlite3.Connection) -> bool:
    return all(stored_columns(database, table) >= columns for table, columns in _COLUMNS.items())


class _Store:
    """No query stays open between sessions, so that a slow consumer holds no lock."""

    def __init__(self, database: sqlite3.Connection) -> None:
        if not _has_the_tables(database):
            raise FormatError("not a session: this SQLite database is not an OpenCode store")
        self._database = database
        self._taken: set[tuple[str, str]] = set()
        self._has_new_layout = "session_id" in stored_columns(database, "session_message")
        query = (
            "SELECT id, parent_id, directory, title, time_created, time_updated FROM session ORDER BY time_updated, id"
        )
        self.sessions: dict[str, Fields] = {}
        for *texts, created, updated in database.execute(query).fetchall():
            info = dict(zip(("id", "parentid", "directory", "title"), map(text_in, texts), strict=True))
            self.sessions[info["id"]] = {**info, "time": {"created": created}, "updated": updated}

    def read(self, info: Fields, depth: int = 0) -> Session:
        conversation = Conversation()
        conversation.describe(info)
        messages = self._rows("id", "message", "time_created, id", info["id"], conversation)
        parts: dict[Any, list[Any]] = {}
        for message_id, part in self._rows("message_id", "part", "id", info["id"], conversation):
            parts.setdefault(message_id, []).append(part)
        for message_id, message in messages:
            conversation.add_message({"info": message, "parts": parts.get(message_id)})
        query = "SELECT 1 FROM session_message WHERE session_id = ? AND type = 'assistant' LIMIT 1"
        if not messages and self._has_new_layout and self._database.execute(query, [info["id"]]).fetchall():
            raise FormatError("its messages are in the table session_message, which is not read")
        return conversation.finish(lambda child_id: self._child(child_id, info["id"], depth + 1))

    def _child(self, child_id: str, parent_id: str, depth: int) -> Session | None:
        info = self.sessions.get(child_id)
        if info is None or depth > MAX_DEPTH or (parent_id, child_id) in self._taken:
            return None
        self._taken.add((parent_id, child_id))
        try:
            return self.read(info, depth)
        except (FormatError, *DAMAGE):
            return None

    def _rows(self, key: str, table: str, order: str, session_id: str, into: Conversation) -> list[tuple[Any, Any]]:
        query = f"SELECT {key}, data FROM {table} WHERE session_id = ? ORDER BY {order}"
        rows, size = [], 0
        for row_key, data in self._database.execute(query, [session_id]):
            if (size := size + len(text := text_in(data))) > MAX_SESSION_SIZE:
                raise FormatError(f"too large: one session may have up to {MAX_SESSION_SIZE // 2**20} MB")
            try:
                rows.append((row_key, parse_json(text)))
            except FormatError:
                into.builder.note_skipped(f"A {table} is not valid JSON")
        return rows
