"""Copilot CLI's `events.jsonl`. The events of subagents stand among the main agent's."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from agentscore_core.model.session import Session
from agentscore_core.readers.builder import Transcript
from agentscore_core.readers.fields import decoded, fields_of, keyword, label
from agentscore_core.readers.formats.copilot_cli.events import Events
from agentscore_core.support.patterns import regex

_NAME = regex(r"^(?:name|summary): +(?:[|>][+-]?\n +)?(.+)", re.MULTILINE)


def read(transcript: Transcript, path: Path | None) -> Iterator[Session]:
    events = Events()
    for fields in transcript:
        kind, data = keyword(fields.get("type")), fields_of(decoded(fields.get("data")))
        if kind == "session.start" and events.main.session.turns:
            yield events.finish()
            events = Events()
        events.add(kind, data, fields)
    session = events.finish()
    if path and path.name == "events.jsonl" and (title := _title_in(path.with_name("workspace.yaml"))):
        session.metadata["title"] = title
    if session.turns:
        yield session


def _title_in(workspace: Path) -> str | None:
    """The first line of the name, in whichever way YAML quotes it."""
    with suppress(OSError, ValueError):
        if workspace.is_file():
            with workspace.open(encoding="utf-8-sig", errors="replace") as file:
                name = found[1].strip() if (found := _NAME.search(file.read(2**16))) else ""
            if name.startswith("'"):
                return label(name[1:].removesuffix("'").replace("''", "'"))
            return label(json.loads(name) if name.startswith('"') else "" if name == "null" else name)
    return None
