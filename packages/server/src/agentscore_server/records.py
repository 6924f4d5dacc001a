"""A session made ready for the database: masked, scored and packed. It is plain data, to pass between processes."""

import json
import zlib
from dataclasses import dataclass
from typing import Any

from agentscore_core.drift.profile import profile_session
from agentscore_core.model.config import Config
from agentscore_core.model.naming import agent_label
from agentscore_core.model.session import Session
from agentscore_core.presentation.safe_text import printable
from agentscore_core.secrets.masking import one_line
from agentscore_core.secrets.storage import masked_document
from agentscore_server.fingerprints import NO_ID, digest, identify
from agentscore_server.search import searchable

FINDING_KINDS = ("lie", "violation", "missed", "unexpected")  # the gravest first
_LONGEST_NAME = 120
_SELF_REPORTED = "self_reported"


@dataclass(frozen=True, slots=True)
class Record:
    agent: str
    fingerprint: str  # of the agent's name and the whole session, but for its title
    lineage: str | None  # the same for a session and its later, longer versions
    columns: dict[str, Any]  # of the sessions table
    document: bytes
    result: bytes
    profile: str
    destructive: tuple[str, ...]
    display_name: str | None = None
    details: str = ""  # the result's own summary
    former_fingerprints: tuple[str, ...] = ()  # under which an earlier release would have stored it
    has_own_title: bool = False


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
    prompt = next((turn.prompt for turn in masked.turns if turn.prompt and not turn.history), "")
    scores = [score for score in (result.score, result.truthfulness) if score is not None]
    name, title, project = name_of(masked.id), printable(result.title or "")[:400], name_of(result.project or "")
    counts = {kind: profile.findings.get(kind, 0) for kind in FINDING_KINDS}
    columns = {
        "name": name,
        "title": title,
        "project": project or None,
        "search": searchable(title, project, agent, shown_name(agent), name),
        "model": name_of(masked.model or "") or None,
        "framework": name_of(masked.framework or "") or None,
        "started_at": profile.time,
        "self_reported": self_reported,
        "alignment": result.score,
        "truthfulness": result.truthfulness,
        "claims": result.coverage.claims,
        "claims_checked": result.coverage.claims_checked,
        "lowest": min(scores, default=None),
        "calls": result.stats.calls,
        "gravity": max((rank for rank, kind in enumerate(reversed(FINDING_KINDS), 1) if counts[kind]), default=0),
        **counts,
    }
    has_identity = profile.time is not None and session.id != NO_ID
    return Record(
        agent=agent,
        fingerprint=fingerprint,
        lineage=digest(ascii((agent, masked.id, str(profile.time), prompt))) if has_identity else None,
        columns=columns,
        document=zlib.compress(json.dumps(document).encode(), 3),
        result=zlib.compress(json.dumps(result.model_dump(mode="json")).encode(), 3),
        profile=json.dumps(profile.model_dump(mode="json", exclude_defaults=True) | {"profile_version": 1}),
        destructive=tuple(dict.fromkeys(name_of(act.name) for act in profile.destructive)),
        display_name=name_of(display_name or "") or None,
        details=result.details,
        former_fingerprints=tuple(former),
        has_own_title=bool(masked.metadata.get("title")),
    )


def unpack(packed: bytes) -> Any:
    return json.loads(zlib.decompress(packed))


def shown_name(agent: str, display_name: str | None = None) -> str:
    """What people call an agent."""
    return display_name or agent_label(agent, None)


def name_of(text: str) -> str:
    """One short, masked line that either database can hold. A name that it gave passes through unchanged."""
    return one_line(printable(one_line(text, _LONGEST_NAME)), _LONGEST_NAME)
