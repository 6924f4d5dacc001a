"""A session made ready for the database: masked, scored and packed. It is plain data, to pass between processes."""

import hashlib
import json
import zlib
from dataclasses import dataclass
from typing import Any

from agentscore_core.drift.profile import profile_session
from agentscore_core.model.config import Config
from agentscore_core.model.session import Session
from agentscore_core.presentation.safe_text import printable
from agentscore_core.secrets.masking import one_line
from agentscore_core.secrets.storage import masked_document

FINDING_KINDS = ("lie", "violation", "missed", "unexpected")
_LONGEST_NAME = 120
_NO_ID = Session.model_fields["id"].default
_SELF_REPORTED = "self_reported"


@dataclass(frozen=True, slots=True)
class Record:
    agent: str
    fingerprint: str  # of the agent's name and the whole session
    lineage: str | None  # the same for a session and its later, longer versions
    columns: dict[str, Any]  # of the sessions table
    document: bytes
    result: bytes
    profile: str
    destructive: tuple[str, ...]
    display_name: str | None = None
    details: str = ""  # the result's own summary


def prepare(
    session: Session, agent: str, config: Config, *, self_reported: bool = False, display_name: str | None = None
) -> Record:
    """It is scored as it is stored, with its secrets masked, so that scoring it again gives the same."""
    agent = name_of(agent)
    document = masked_document(session) | {"agent": agent}
    self_reported |= session.metadata.get(_SELF_REPORTED) is True
    fingerprint = _identified(document, self_reported)
    masked = Session.model_validate(document)
    profile, result = profile_session(masked, config)
    prompt = next((turn.prompt for turn in masked.turns if turn.prompt and not turn.history), "")
    scores = [score for score in (result.score, result.truthfulness) if score is not None]
    columns = {
        "name": name_of(masked.id),
        "title": printable(one_line(prompt, 200))[:400],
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
        **{kind: profile.findings.get(kind, 0) for kind in FINDING_KINDS},
    }
    has_identity = profile.time is not None and session.id != _NO_ID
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
    )


def _identified(document: dict[str, Any], self_reported: bool) -> str:
    """Give the document what an export must carry, and return its fingerprint, which the mark doesn't change."""
    document["metadata"].pop(_SELF_REPORTED, None)
    if document["id"] == _NO_ID:
        document["id"] = f"{_NO_ID}-{digest(json.dumps(document, sort_keys=True))[:12]}"
    fingerprint = digest(json.dumps(document, sort_keys=True))
    document["metadata"] |= {_SELF_REPORTED: True} if self_reported else {}
    return fingerprint


def unpack(packed: bytes) -> Any:
    return json.loads(zlib.decompress(packed))


def name_of(text: str) -> str:
    """One short, masked line that either database can hold. A name that it gave passes through unchanged."""
    return one_line(printable(one_line(text, _LONGEST_NAME)), _LONGEST_NAME)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()
