"""The events that `codex exec --json` prints: items that start and complete, or in early versions the core's own.

Each thread is a session, and a run that resumes it is its next turn.
"""

from collections.abc import Iterator
from pathlib import Path

from agentscore_core.model.session import Session
from agentscore_core.readers.builder import Transcript
from agentscore_core.readers.fields import Fields, decoded, fields_of, first, keyword, label
from agentscore_core.readers.formats.codex_exec.thread import ITEM_EVENTS, Thread

__all__ = ["matches", "read"]

_OPENINGS = ("thread.started", "session.created", "sessionconfigured")
_SETTINGS = frozenset({"workdir", "provider", "sandbox"})


def matches(fields: Fields) -> bool:
    if not fields.get("type"):
        return _is_settings(fields) or ("id" in fields and "type" in fields_of(fields.get("msg")))
    kind = keyword(fields["type"])
    return isinstance(fields.get("item"), dict) if kind in ITEM_EVENTS else bool(_thread_id(kind, fields))


def read(transcript: Transcript, path: Path | None) -> Iterator[Session]:
    threads: dict[str | int, Thread] = {}
    thread = None
    for fields in transcript.without_logging():
        event = fields_of(decoded(fields.get("msg"))) or fields
        kind = keyword(event.get("type"))
        thread_id = _thread_id(kind, event)
        starts_a_run = kind in _OPENINGS or _is_settings(event)
        if starts_a_run or thread is None:
            thread = threads.setdefault(thread_id or len(threads), Thread())
        if starts_a_run:
            thread.start_run(thread_id, event)
        else:
            thread.add(kind, event)
    for thread in threads.values():
        yield thread.finish()


def _thread_id(kind: str, event: Fields) -> str | None:
    return label(first(event, "threadid", "sessionid")) if kind in _OPENINGS else None


def _is_settings(fields: Fields) -> bool:
    """Early versions open with their settings and the prompt, and name no thread."""
    return fields.keys() >= _SETTINGS and fields.keys().isdisjoint(("type", "prompt", "messages"))
