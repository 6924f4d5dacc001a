"""Dismissing a finding, and taking that back. The session's scores and every total follow."""

from sqlalchemy import Connection, delete, insert, select

from agentscore_core import Config
from agentscore_core.presentation.safe_text import printable
from agentscore_core.secrets.masking import mask
from agentscore_server.records import name_of
from agentscore_server.store.changes import Policy
from agentscore_server.store.database import Database
from agentscore_server.store.rows import changing
from agentscore_server.store.tables import dismissals, findings, sessions

LONGEST_REASON = 500


def dismiss(database: Database, session_id: str, finding_id: str, reason: str, key_name: str, config: Config) -> bool:
    """False if there is no such finding. One that is dismissed already keeps its reason. Raises `ValueError`."""
    if not 0 < len(reason := " ".join(reason.split())) <= LONGEST_REASON:
        raise ValueError(f"give a reason, of up to {LONGEST_REASON} characters")
    return _change(database, session_id, finding_id, {"reason": printable(mask(reason)), "key_name": key_name}, config)


def undo_dismissal(database: Database, session_id: str, finding_id: str, config: Config) -> bool:
    """False if there is no such finding."""
    return _change(database, session_id, finding_id, None, config)


def _change(
    database: Database, session_id: str, finding_id: str, dismissal: dict[str, str] | None, config: Config
) -> bool:
    def work(connection: Connection) -> bool:
        with changing(connection, Policy(config)) as rows:
            if not (row := rows.held(sessions.c.id == name_of(session_id))):
                return False
            key = {"number": row["number"], "id": name_of(finding_id)}
            is_dismissed = connection.scalar(select(findings.c.is_dismissed).filter_by(**key))
            if is_dismissed is None or is_dismissed == bool(dismissal):
                return is_dismissed is not None
            if dismissal:
                connection.execute(insert(dismissals), {**key, **dismissal, "dismissed_at": rows.now})
            else:
                connection.execute(delete(dismissals).filter_by(**key))
            rows.apply_dismissals(row)
            return True

    return database.write(work)
