"""Scoring the stored sessions again, after the engine or its settings have changed."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from agentscore_core import Config, Session
from agentscore_core.secrets.masking import one_line
from agentscore_server.packing import unpack
from agentscore_server.records import prepare
from agentscore_server.store.changes import Policy
from agentscore_server.store.database import Database
from agentscore_server.store.reads import Filter, each_session
from agentscore_server.store.writes import replace_scores


@dataclass(frozen=True, slots=True)
class Rescored:
    id: str
    outcome: Literal["changed", "same", "failed", "gone"]  # gone: deleted, or replaced by a longer version, meanwhile
    cause: str = ""


def rescore_all(database: Database, config: Config) -> Iterator[Rescored]:
    """Each session is a short transaction of its own, so a server can go on writing."""
    return (_rescore(database, row, config) for row in each_session(database, Filter()))


def _rescore(database: Database, row: dict[str, Any], config: Config) -> Rescored:
    try:
        session = Session.model_validate(unpack(row["document"]))
        record = prepare(session, row["agent"], config, self_reported=row["self_reported"])
    except Exception as error:
        return Rescored(row["id"], "failed", f"{type(error).__name__}: {one_line(str(error))}")
    # Written even if the result is the same, since the profile that drift reads may not be.
    has_changed = replace_scores(database, row["id"], row["fingerprint"], record, Policy(config))
    return Rescored(row["id"], "gone" if has_changed is None else "changed" if has_changed else "same")
