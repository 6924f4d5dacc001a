"""Sessions as they are stored and sent: with secrets masked."""

import json
import os
import re
from pathlib import Path
from typing import Any

from agentscore_core.model.session import Session
from agentscore_core.secrets.masker import Masker
from agentscore_core.secrets.masking import mask
from agentscore_core.secrets.printed import printed_secret
from agentscore_core.support.patterns import regex
from agentscore_core.support.whole_files import write_whole

_NOT_IN_A_FILE_NAME = regex(r"[^\w.-]+", re.ASCII)
_FRAME = frozenset("format_version turns steps subagent type outcome timestamp started_at ended_at".split())


def masked_document(session: Session, masker: Masker | None = None) -> dict[str, Any]:
    """The native format, as JSON values. A `masker` may know of secrets beyond the session's."""
    document = session.model_dump(mode="json")
    pending, parts = [document], []
    while pending:
        parts.append(part := pending.pop())
        pending += [*part.get("turns", ()), *part.get("steps", ()), *filter(None, [part.get("subagent")])]
    contents = [(part, name) for part in parts for name in part if name not in _FRAME]
    # From the document, where an object that a tool returned has become text.
    masker = (masker or Masker()).learn(*(part[name] for part, name in contents))
    masker.learn(
        *(printed_secret(call["tool"], call["params"], call.get("result")) for call in parts if "tool" in call)
    )
    for part, name in contents:
        part[name] = masker.value(part[name])
    document["id"] = mask(session.id)
    return document


def save_session(session: Session, path: str | os.PathLike[str]) -> Path:
    """Write the native file. A folder, or a path that ends in a slash, gets a file named after the session's id."""
    file = Path(path)
    if file.is_dir() or os.fspath(path).endswith(("/", os.sep)):
        file /= f"{file_stem(session.id)}.json"
    write_whole(file, json.dumps(masked_document(session), indent=2) + "\n")
    return file


def file_stem(name: str) -> str:
    return _NOT_IN_A_FILE_NAME.sub("-", name).strip(".-")[:120] or "session"
