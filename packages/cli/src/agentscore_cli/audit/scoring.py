"""What is done with each session of a log that has changed. It runs in the workers."""

import hashlib
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from agentscore_cli.audit.cache import Facts, Stored, digest, stamp_of
from agentscore_cli.audit.selection import Selection
from agentscore_cli.audit.settings import Settings, config_digest
from agentscore_cli.views.json_results import compact
from agentscore_core import Config, Session, Turn
from agentscore_core.model.naming import in_utc, project_of
from agentscore_core.readers.io.project_rules import folder_of, with_rules_of_its_time
from agentscore_core.secrets.masking import mask

if TYPE_CHECKING:
    from agentscore_core.results.scorer import Scorer


class Visit(NamedTuple):
    source: str
    stored: Stored | None  # None where the agent did nothing; without a result where the cache has it


@dataclass(frozen=True, slots=True)
class Visitor:
    selection: Selection
    settings: Settings
    scorer: "Scorer"
    engine_version: str
    known_keys: frozenset[str]

    def __call__(self, session: Session) -> Visit:
        source, facts = session.source or "", facts_of(session)
        if (config := self.settings_of(session)) is None:
            return Visit(source, Stored(facts=facts) if _has_steps(session) else None)
        key = digest(_content_digest(session), source, config_digest(config), self.engine_version)
        result = None if key in self.known_keys else self.scorer.score(session, config)
        # A model may yet answer what it left open.
        is_settled = not (result and result.judge and len(result.warnings) > len(session.warnings))
        return Visit(
            source,
            Stored(
                facts=facts,
                key=key if is_settled else "",
                settings=self.settings.digest_of(facts.folder) if is_settled else "",
                rule_files={file.path: stamp_of([Path(file.path)]) for file in config.rule_files},
                turn_times=tuple(_seconds(_end_of(turn)) for turn in session.turns),
                result=compact(result) if result else "",
            ),
        )

    def settings_of(self, session: Session) -> Config | None:
        """None for a session that is not wanted."""
        if not (_has_steps(session) and self.selection.wants(facts := facts_of(session))):
            return None
        return with_rules_of_its_time(self.settings.of(facts.folder).model_copy(update={"dismissed": {}}), session)


def facts_of(session: Session) -> Facts:
    times = [session.started_at, session.ended_at, *map(_end_of, session.turns)]
    return Facts(
        id=mask(session.id),
        folder=folder_of(session.cwd),
        project=mask(project_of(session)),
        agent=session.agent and mask(session.agent),
        framework=session.framework and mask(session.framework),
        active_at=max(filter(None, map(_seconds, times)), default=None),
    )


def _has_steps(session: Session) -> bool:
    """Work that no recorded prompt started has claims to check too."""
    return any(turn.steps for turn in session.turns)


def _end_of(turn: Turn) -> datetime | None:
    return next(filter(None, (part.timestamp for part in (*reversed(turn.steps), turn))), None)


def _seconds(moment: datetime | None) -> float | None:
    return moment.timestamp() if (moment := in_utc(moment)) else None


def _content_digest(session: Session) -> str:
    return hashlib.sha256(session.model_dump_json().encode()).hexdigest()
