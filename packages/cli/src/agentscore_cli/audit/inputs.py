"""The logs that an audit has to read."""

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from agentscore_cli.audit.selection import Selection
from agentscore_cli.inputs.sessions import Inputs
from agentscore_cli.terminal.screen import Screen
from agentscore_core.batch.pieces import Piece
from agentscore_core.model.errors import SessionError
from agentscore_core.readers.io.history import LocalLog
from agentscore_core.readers.io.local import is_worth_checking, listed_sessions, lists_its_sessions
from agentscore_core.secrets.masking import mask

if TYPE_CHECKING:
    from agentscore_core import Session
    from agentscore_core.batch.outcomes import Crash


class LocalInputs(Inputs):
    """It keeps each log's failures apart. Agents leave logs with no conversation in them, and those are no error."""

    def __init__(self, logs: list[LocalLog], selection: Selection, stderr: Screen) -> None:
        super().__init__([str(log.path) for log in logs], stderr, last=False, input_format=None, or_none=True)
        self.is_one_file = selection.session_id is not None
        self.unread: dict[str, list[str]] = defaultdict(list)
        self.unscored: set[str | None] = set()
        self._selection, self._databases = selection, {str(log.path): log for log in logs if lists_its_sessions(log)}

    def _split(self, file: str, whole_files: bool) -> Iterator[Piece]:
        if file not in self._databases:
            return super()._split(file, whole_files)
        start, wanted = self._selection.period.start, self._selection.session_id or ""
        return listed_sessions(
            self._databases[file], lambda each: each.active_at >= start and each.id.startswith(wanted)
        )

    def report_unread(self, error: SessionError) -> None:
        of_its_log = self.unread[as_source(error.path)]
        if is_worth_checking(error):
            super().report_unread(error)
            of_its_log.append(mask(str(error)))

    def report_unscored(self, session: "Session | Crash", message: str) -> None:
        super().report_unscored(session, message)
        self.unscored.add(session.source)


def as_source(path: str) -> str:
    """As a session gives it."""
    return path.encode(errors="replace").decode()
