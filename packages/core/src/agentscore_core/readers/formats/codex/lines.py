"""The lines of a rollout, in any of its three generations, and the header that says whose rollout it is."""

from typing import Any, NamedTuple

from agentscore_core.readers.fields import Fields, decoded, fields_of, first, integer, keyword, label
from agentscore_core.readers.formats.recognition.transcripts import is_bare_header


class Line(NamedTuple):
    kind: str
    payload: Fields
    timestamp: Any
    ordinal: int | None
    is_unread: bool  # its payload is not an object


class Header(NamedTuple):
    thread_id: str | None = None
    parent_id: str | None = None
    is_subagent: bool = False
    is_spawned: bool = False  # by a call of its parent, where the others are Codex's own reviewers
    is_fork: bool = False
    continues_a_file: bool = False
    own_history_start: int = 0
    agent: str | None = None
    cwd: str | None = None


def line_of(fields: Fields) -> Line:
    kind, payload = keyword(fields.get("type")), decoded(fields.get("payload"))
    if "payload" not in fields:
        kind, payload = "sessionmeta" if is_bare_header(fields) else "responseitem", fields
    is_unread = kind in ("responseitem", "eventmsg") and not isinstance(payload, dict)
    return Line(kind, fields_of(payload), fields.get("timestamp"), integer(fields.get("ordinal")), is_unread)


def header_of(payload: Fields) -> Header:
    payload = fields_of(payload.get("meta")) | payload
    source = fields_of(payload.get("source"))
    spawn = fields_of(fields_of(source.get("subagent")).get("threadspawn"))
    return Header(
        thread_id=label(first(payload, "id", "sessionid")),
        parent_id=label(first(spawn, "parentthreadid") or payload.get("parentthreadid")),
        is_subagent=bool(source.get("subagent")) or keyword(payload.get("threadsource")) == "subagent",
        is_spawned=bool(spawn),
        is_fork=bool(payload.get("forkedfromid")),
        continues_a_file=bool(payload.get("historybase")),
        own_history_start=integer(payload.get("subagenthistorystartordinal")) or 0,
        agent=label(first(payload, "agentrole", "agentnickname")),
        cwd=label(payload.get("cwd")),
    )
