"""What each dashboard has acknowledged. It only saves work: a dashboard stores a session once, however often sent."""

import hashlib
import json
import sqlite3
import threading
from collections.abc import Callable
from typing import Any

from agentscore_core import Session
from agentscore_core.support.home import home
from agentscore_sdk.dashboard import Dashboard

FORMAT_VERSION = 1


class Acknowledged:
    """Threads and processes can share it. If its file fails, it warns once, and then knows of nothing."""

    def __init__(self, dashboard: Dashboard, warn: Callable[[str], None]) -> None:
        self._dashboard, self._warn = dashboard, warn
        self._file = home() / "sync.sqlite"
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        try:
            self._open()
        except (OSError, sqlite3.Error) as error:
            self._give_up(error)

    def entry(self, agent: str, session: Session) -> str:
        """The key is part of it, since a new key may mean a new, empty database at the old address."""
        parts = [self._dashboard.url, self._dashboard.api_key, agent, session.model_dump(mode="json")]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]

    def __contains__(self, entry: str) -> bool:
        return self._run("SELECT 1 FROM acknowledged WHERE entry = ?", entry) is not None

    def add(self, entry: str) -> None:
        self._run("INSERT OR IGNORE INTO acknowledged VALUES (?)", entry)

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
            self._connection = None

    def _open(self) -> None:
        self._file.parent.mkdir(parents=True, exist_ok=True)
        self._connection = opened = sqlite3.connect(
            self._file, timeout=30, isolation_level=None, check_same_thread=False
        )
        version = opened.execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT_VERSION:
            raise sqlite3.DatabaseError("a newer AgentScore wrote it")
        opened.execute("PRAGMA synchronous = OFF")
        if not version:
            opened.execute("CREATE TABLE IF NOT EXISTS acknowledged (entry TEXT PRIMARY KEY) WITHOUT ROWID")
            opened.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    def _run(self, statement: str, entry: str) -> Any:
        with self._lock:
            try:
                return self._connection.execute(statement, [entry]).fetchone() if self._connection else None
            except sqlite3.Error as error:
                self._give_up(error)
                return None

    def _give_up(self, error: Exception) -> None:
        self.close()
        cause = (getattr(error, "strerror", None) or str(error)).lower()
        self._warn(f"{self._file}: {cause}; until it is mended or deleted, every session is sent again")
