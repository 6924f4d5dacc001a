"""Where Claude Code keeps the files that go with a transcript."""

import os
from pathlib import Path

from agentscore_core.readers.fields import fields_of, is_true, label
from agentscore_core.readers.io.records import FormatError, read_records
from agentscore_core.support.patterns import regex

_SIDE_FOLDERS = ("subagents", "tool-results", "workflows")
_SAFE_ID = regex(r"[\w-]{1,100}")
# Subagents that Claude Code starts for its own purposes, and that do none of the user's work.
_INTERNAL = ("agent-acompact", "agent-aprompt_suggestion", "agent-aside_question")


def belongs_to_a_transcript(path: Path) -> bool:
    """Whether a file or folder is read with its transcript, or is bookkeeping, and so is no log of its own."""
    if path.name in _SIDE_FOLDERS:
        folder = path.absolute().parent
        # A compressed transcript is read alone, so its subagents' logs are sessions of their own.
        endings = ("",) if path.name == "subagents" else ("", ".gz", ".zst")
        has_transcript = any(_is_file(folder.parent / f"{folder.name}.jsonl{ending}") for ending in endings)
        return has_transcript or (path.name != "subagents" and os.path.lexists(folder / "subagents"))
    if path.name == "journal.jsonl":
        return workflow_run_of(path.absolute()) is not None
    if not path.name.startswith("agent-"):
        return path.name == "sessions-index.json"
    if path.name.endswith(".meta.json"):
        return True
    return path.suffix == ".jsonl" and (parent := _parent_of(path)) is not None and _is_file(parent)


def subagent_files(transcript: Path) -> dict[str, Path]:
    """The logs in the transcript's own folder, by agent id."""
    found = {}
    for folder, _, names in sorted(os.walk(transcript.parent / transcript.stem / "subagents")):
        for path in (Path(folder, name) for name in sorted(names) if not name.startswith(_INTERNAL)):
            if path.name.startswith("agent-") and path.suffix == ".jsonl" and _is_file(path):
                found[path.stem.removeprefix("agent-")] = path
    return found


def workflow_run_of(file: Path) -> str | None:
    """The id of the run, for a file in `subagents/workflows/RUN_ID/`."""
    return file.parent.name if file.parts[-4:-2] == ("subagents", "workflows") else None


def saved_output_file(transcript: Path, name: str) -> Path | None:
    """Where a long output would be. The log gives only its name, and no link may lead out of the session's folder."""
    log = transcript.absolute()
    holder = log.parents[2] if workflow_run_of(log) else log.parent
    is_subagent = holder.name == "subagents" and log.name.startswith("agent-")
    session = holder.parent if is_subagent else log.parent / log.stem
    folder = session / "tool-results"
    is_linked = any(map(os.path.islink, (session, folder)))
    return None if is_linked or log.suffix in (".gz", ".zst") else folder / name


def subagent_file_beside(transcript: Path, agent_id: str) -> Path | None:
    """Version 2.0 put the logs of all sessions' subagents beside the transcripts."""
    path = transcript.parent / f"agent-{agent_id}.jsonl"
    return path if _SAFE_ID.fullmatch(agent_id) and _is_file(path) else None


def _parent_of(subagent: Path) -> Path | None:
    try:
        with subagent.open("rb") as stream:
            fields = next((fields_of(record.value) for record in read_records(stream)), {})
    except (OSError, FormatError):
        return None
    session_id = label(fields.get("sessionid")) or ""
    is_sidechain = is_true(fields.get("issidechain")) and _SAFE_ID.fullmatch(session_id)
    return subagent.parent / f"{session_id}.jsonl" if is_sidechain else None


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except (OSError, ValueError):
        return False
