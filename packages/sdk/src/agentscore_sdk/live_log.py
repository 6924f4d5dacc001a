"""A session's events in a file while it runs, so that `agentscore watch` can follow it and outlive it."""

import json
import os
from pathlib import Path
from typing import Any

from agentscore_core import Action, Session
from agentscore_core.secrets.masker import Masker
from agentscore_core.secrets.storage import file_stem, masked_document
from agentscore_core.traffic.events import Answered, Called, Event, Text
from agentscore_sdk.fault_barrier import fault_barrier
from agentscore_sdk.masked_events import learn_from, masked

FOLDER_VARIABLE = "AGENTSCORE_LOG_DIR"
SUFFIX = ".live"


class LiveLog:
    """The first line is the session before any event, in the native format. Each later line is an event."""

    def __init__(self, folder: Path, session: Session) -> None:
        self.folder = folder
        self._file = folder / f".{file_stem(session.id)}{SUFFIX}"
        self._masker = Masker()
        self._works = False
        with fault_barrier(f"write to {folder}"):
            folder.mkdir(parents=True, exist_ok=True)
            self._append(masked_document(session, self._masker))
            self._works = True

    def write(self, event: Event) -> None:
        if self._works:
            with fault_barrier(f"write to {self._file}"):
                learn_from(event, self._masker)
                self._append(_encoded(masked(event, self._masker)))
                return
            self._works = False  # After a failure, one warning is enough.

    def remove(self) -> None:
        self._file.unlink(missing_ok=True)

    def _append(self, value: Any) -> None:
        """Without a buffer, which a forked child would write out again."""
        with open(self._file, "ab", buffering=0, opener=lambda path, flags: os.open(path, flags, 0o600)) as stream:
            stream.write(f"{json.dumps(value)}\n".encode())


def decode_event(line: bytes) -> Event:
    """Raises `ValueError` for a line that is none."""
    match json.loads(line):
        case {"event": "called" | "answered" as kind, "number": str(key), "call": call}:
            return (Called if kind == "called" else Answered)(key, Action.model_validate(call))
        case {"event": "system" | "prompt" | "context" | "reply" | "model" | "gap" as kind, "text": str(text)}:
            return Text(kind, text)
    raise ValueError("it is not an event")


def _encoded(event: Event) -> dict[str, Any]:
    if isinstance(event, Text):
        return {"event": event.kind, "text": event.text}
    kind = "called" if isinstance(event, Called) else "answered"
    return {"event": kind, "number": event.key, "call": event.call.model_dump(mode="json")}
