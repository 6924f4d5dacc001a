"""Counting names in a fixed amount of memory."""

import weakref
from collections import Counter
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import sqlite3

_MOST_IN_MEMORY = 4096


class Occurrences:
    """How often each name has come up. The first names are held in memory, and the rest in a temporary file."""

    def __init__(self) -> None:
        self._first: Counter[str] = Counter()
        self._rest: sqlite3.Connection | None = None

    def add(self, name: str) -> int:
        """Its count, with this occurrence."""
        if name in self._first or len(self._first) < _MOST_IN_MEMORY:
            self._first[name] += 1
            return self._first[name]
        number = self.of(name) + 1
        self._rest = self._rest or self._open()
        self._rest.execute("REPLACE INTO names VALUES (?, ?)", (_key(name), number))
        return number

    def of(self, name: str) -> int:
        if name in self._first or not self._rest:
            return self._first[name]
        row = self._rest.execute("SELECT number FROM names WHERE name = ?", (_key(name),)).fetchone()
        return row[0] if row else 0

    def _open(self) -> "sqlite3.Connection":
        import sqlite3

        database = sqlite3.connect("", check_same_thread=False)  # With no name, it is deleted when it is closed.
        weakref.finalize(self, database.close)
        database.execute("CREATE TABLE names (name BLOB PRIMARY KEY, number INTEGER) WITHOUT ROWID")
        return database


def _key(name: str) -> bytes:
    return name.encode(errors="surrogatepass")
