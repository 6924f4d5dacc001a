"""Reading an SQLite database that its program may be writing to, and whose schema is not to be trusted."""

import shutil
import sqlite3
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from agentscore_core.readers.io.records import MAX_VALUE_SIZE

# The message of a damaged schema quotes it, in whatever bytes it has.
DAMAGE = (sqlite3.Error, UnicodeDecodeError)


def open_database(path: Path, stack: ExitStack) -> sqlite3.Connection:
    """SQLite reads a write-ahead log through an index file, which it can't create in a read-only folder."""
    try:
        return _connect(path, "mode=ro", stack)
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY):
            raise
    journals = [Path(f"{path}-{kind}") for kind in ("wal", "journal")]
    journals = [journal for journal in journals if journal.is_file() and journal.stat().st_size]
    if not journals:
        return _connect(path, "mode=ro&immutable=1", stack)
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    for file in (path, *journals):
        shutil.copyfile(file, folder / file.name)
    return _connect(folder / path.name, "mode=ro", stack)


def _connect(path: Path, options: str, stack: ExitStack) -> sqlite3.Connection:
    database = stack.enter_context(closing(sqlite3.connect(f"{path.as_uri()}?{options}", uri=True)))
    database.text_factory = bytes
    database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_VALUE_SIZE)
    database.execute("PRAGMA trusted_schema = OFF")
    database.execute("SELECT count(*) FROM sqlite_master").fetchall()
    return database


def stored_columns(database: sqlite3.Connection, table: str) -> set[str]:
    """Reading a view, a virtual table or a generated column would run code that the file supplies."""
    query = "SELECT 1 FROM sqlite_master WHERE name = ? AND type = 'table' AND sql LIKE 'CREATE TABLE %'"
    if not database.execute(f"{query} AND rootpage > 0", [table]).fetchall():
        return set()
    columns = database.execute(f"PRAGMA table_xinfo({table})")
    return {text_in(name) for _, name, *_, is_hidden in columns if not is_hidden}


def text_in(value: Any) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else ""
