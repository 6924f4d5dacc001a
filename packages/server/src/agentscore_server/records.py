"""A session made ready for the database: masked, scored and packed. It is plain data, to pass between processes."""

import re
from dataclasses import dataclass, replace
from typing import Any

from agentscore_core import Config, Session
from agentscore_core.drift.profile import profile_session
from agentscore_core.model.naming import agent_label
from agentscore_core.presentation.safe_text import printable
from agentscore_core.secrets.masking import one_line
from agentscore_core.secrets.storage import masked_document
from agentscore_server.fingerprints import family_of, identify
from agentscore_server.packing import pack
from agentscore_server.scorings import Scoring, scoring_of
from agentscore_server.search import searchable
from agentscore_server.versions import Outline, outline_of

_LONGEST_NAME = 120
_SELF_REPORTED = "self_reported"
_TRACE = re.compile(r"([0-9a-f]{32}) ([0-9a-f]{16})")


@dataclass(frozen=True, slots=True)
class Record:
    agent: str
    fingerprint: str  # of the agent's name and the whole session, but for its title
    family: str  # of the agent's name and the session's id
    outline: Outline
    columns: dict[str, Any]  # of the sessions table
    document: bytes
    scoring: Scoring
    destructive: tuple[str, ...]
    display_name: str | None = None
    former_fingerprints: tuple[str, ...] = ()  # under which an earlier release would have stored it
    has_own_title: bool = False
    trace: tuple[str, str] | None = None  # the ids of the trace and the span that it stands for
    sender: str | None = None  # a hash of the sender's own secret
    restores: bool = False  # It is to be stored even if it was deleted.

    def with_scoring(self, scoring: Scoring) -> "Record":
        return replace(self, scoring=scoring, columns=self.columns | scoring.columns)

    @property
    def fingerprints(self) -> list[str]:
        return [self.fingerprint, *self.former_fingerprints]


def prepare(
    session: Session, agent: str, config: Config, *, self_reported: bool = False, display_name: str | None = None
) -> Record:
    """It is scored as it is stored, with its secrets masked, so that scoring it again gives the same."""
    agent = name_of(agent)
    document: dict[str, Any] = masked_document(session) | {"agent": agent}
    self_reported |= session.metadata.get(_SELF_REPORTED) is True
    document["metadata"].pop(_SELF_REPORTED, None)  # An export carries the mark, and is still a copy.
    fingerprint, *former = identify(document)
    document["metadata"] |= {_SELF_REPORTED: True} if self_reported else {}
    masked = Session.model_validate(document)
    profile, result = profile_session(masked, config)
    name, title, project = name_of(masked.id), printable(result.title or "")[:400], name_of(result.project or "")
    columns = {
        "name": name,
        "title": title,
        "project": project or None,
        "search": searchable(title, project, agent, shown_name(agent), name),
        "model": name_of(masked.model or "") or None,
        "framework": name_of(masked.framework or "") or None,
        "started_at": profile.time,
        "self_reported": self_reported,
        "calls": result.stats.calls,
    }
    scoring = scoring_of(profile, result)
    trace = _TRACE.fullmatch(f"{masked.metadata.get('trace_id')} {masked.metadata.get('span_id')}".lower())
    return Record(
        agent=agent,
        fingerprint=fingerprint,
        family=family_of(agent, masked.id),
        outline=outline_of(masked),
        columns=columns | scoring.columns,
        document=pack(document),
        scoring=scoring,
        destructive=tuple(dict.fromkeys(name_of(act.name) for act in profile.destructive)),
        display_name=name_of(display_name or "") or None,
        former_fingerprints=tuple(former),
        has_own_title=bool(masked.metadata.get("title")),
        trace=(trace[1], trace[2]) if trace else None,
    )


def shown_name(agent: str, display_name: str | None = None) -> str:
    """What people call an agent."""
    return display_name or agent_label(agent, None)


def name_of(text: str) -> str:
    """One short, masked line that either database can hold. A name that it gave passes through unchanged."""
    return one_line(printable(one_line(text, _LONGEST_NAME)), _LONGEST_NAME)
