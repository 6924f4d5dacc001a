"""A session that has ended."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import agentscore_core
from agentscore_core import Session
from agentscore_core.secrets.storage import save_session
from agentscore_core.support.forks import holding_off_forks

if TYPE_CHECKING:
    from agentscore_core import Config, Result


class SessionResult:
    """What was recorded, in `session`, and its `score`."""

    def __init__(self, session: Session, config: "Config | None" = None) -> None:
        self.session = session
        self._config = config
        self._score: Result | None = None

    @property
    def score(self) -> "Result":
        """The rule engine's result. It is worked out on first use, so an agent that never asks never waits."""
        if self._score is None:
            with holding_off_forks():
                self._score = agentscore_core.score_session(self.session, config=self._config)
        return self._score

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write the native file, with secrets masked. In a folder it is named after the session's id."""
        return save_session(self.session, path)

    def __repr__(self) -> str:
        return f"<SessionResult {self.session.id}>"
