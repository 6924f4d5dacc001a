"""The events that `codex exec --json` prints: items that start and complete, or in early versions the core's own.

Each thread is a session, and a run that resumes it is its next turn.
"""

from collections.abc import Iterator
from pathlib import Path

from agentscore_core.model.session import Session
from agentscore_core.readers.builder import Transcript
from agentscore_core.readers.fields import decoded, fields_of, keyword
from agentscore_core.readers.formats.codex_exec.thread import Thread
from agentscore_core.readers.formats.recognition.transcripts import (
    THREAD_OPENINGS,
    is_codex_settings,
    opened_thread,
)


def read(transcript: Transcript, path: Path | None) -> Iterator[Session]:
    threads: dict[str | int, Thread] = {}
    thread = None
    for fields in transcript.without_logging():
        event = fields_of(decoded(fields.get("msg"))) or fields
        kind = keyword(event.get("type"))
        thread_id = opened_thread(kind, event)
        starts_a_run = kind in THREAD_OPENINGS or is_codex_settings(event)
        if starts_a_run or thread is None:
            thread = threads.setdefault(thread_id or len(threads), Thread())
        if starts_a_run:
            thread.start_run(thread_id, event)
        else:
            thread.add(kind, event)
    for thread in threads.values():
        yield thread.finish()
