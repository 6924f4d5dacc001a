"""Where Cursor keeps a transcript: `projects/PROJECT/agent-transcripts/ID/ID.jsonl`, with `subagents/` beside it."""

import re
from collections.abc import Iterator
from pathlib import Path

from agentscore_core.model.session import Session
from agentscore_core.support.patterns import regex

_SEPARATOR = regex(r"[/\\]")
_LONGEST_PATH = 1000


def project_name(folder: str) -> str:
    """What Cursor makes of a folder's path, in lower case."""
    return re.sub(r"[^a-z0-9]+", "-", folder.lower()).strip("-")


def project_of(transcript: Path) -> str | None:
    above = transcript.absolute().parents[:2]
    return next((project_name(each.parent.name) for each in above if each.name == "agent-transcripts"), None)


def subagent_files(transcript: Path) -> list[Path]:
    folder = transcript.absolute().parent
    found = (folder / "subagents").glob("*.jsonl") if folder.name == transcript.stem else ()
    return sorted(path for path in found if path.is_file())


def folder_of(session: Session, transcript: Path | None) -> str | None:
    """A project's name can't be turned back into a path, so the path is looked for in the calls."""
    if project := transcript and project_of(transcript):
        for path in _values(session, "working_directory", "path", "target_directory", "file_path"):
            ends = (*(each.start() for each in _SEPARATOR.finditer(path)), len(path))
            if folder := next((path[:end] for end in ends if project_name(path[:end]) == project), None):
                return folder
    absolute = (path for path in _values(session, "working_directory") if path[0] == "/" or path[1:2] == ":")
    return min(absolute, key=len, default=None)


def _values(session: Session, *keys: str) -> Iterator[str]:
    values = (call.params.get(key) for call in session.actions() for key in keys)
    return iter(dict.fromkeys(value for value in values if isinstance(value, str) and 0 < len(value) < _LONGEST_PATH))
