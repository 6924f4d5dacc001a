"""Telling a copy of a session. Its title is no part of it: people rename sessions, and readers learn to find titles."""

import hashlib
import json
from collections.abc import Iterator
from typing import Any

from agentscore_core import Session
from agentscore_core.model.naming import lasting_id

NO_ID = Session.model_fields["id"].default


def identify(document: dict[str, Any]) -> tuple[str, ...]:
    """Give a native session an id if it has none. Returns its fingerprint, and then any that it had in release 0.1."""
    titled = [(each["metadata"], each["metadata"]["title"]) for each in _sessions(document) if _has_title(each)]
    former = [_fingerprint(dict(document))] if titled else []
    for metadata, _ in titled:
        del metadata["title"]
    fingerprint = _fingerprint(document)
    for metadata, title in titled:
        metadata["title"] = title
    return fingerprint, *former


def family_of(agent: str, session_id: str) -> str:
    """The same for every version of a log, and for any other log of that agent with that id."""
    return digest(ascii((agent, lasting_id(session_id))))


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _fingerprint(document: dict[str, Any]) -> str:
    if document["id"] == NO_ID:
        document["id"] = f"{NO_ID}-{digest(json.dumps(document, sort_keys=True))[:12]}"
    return digest(json.dumps(document, sort_keys=True))


def _has_title(document: dict[str, Any]) -> bool:
    return "title" in document["metadata"]


def _sessions(document: dict[str, Any]) -> Iterator[dict[str, Any]]:
    pending = [document]
    while pending:
        yield (session := pending.pop())
        pending += filter(None, (step.get("subagent") for turn in session["turns"] for step in turn["steps"]))
