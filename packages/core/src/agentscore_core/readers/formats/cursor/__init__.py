"""Cursor's agent transcripts. They have calls, and no results, ids, model or folder."""

from collections.abc import Iterator
from pathlib import Path

from agentscore_core.model.session import Action, Session
from agentscore_core.readers.builder import Transcript
from agentscore_core.readers.fields import text_of
from agentscore_core.readers.formats.cursor.conversation import Conversation
from agentscore_core.readers.formats.cursor.layout import folder_of, subagent_files
from agentscore_core.readers.io.compression import records_in
from agentscore_core.readers.io.records import FormatError

_AGENT_TOOLS = ("Task", "Subagent")


def read(transcript: Transcript, path: Path | None) -> Iterator[Session]:
    conversation = Conversation(transcript)
    session = conversation.builder.session
    session.cwd = session.cwd or folder_of(session, path)
    subagents = list(filter(None, map(_load, subagent_files(path) if path else ())))
    for call in (call for call in session.actions() if call.tool in _AGENT_TOOLS):
        if (found := next((each for each in subagents if _was_started_by(each, call)), None)) is None:
            conversation.builder.note_absent_subagent()
        else:
            call.subagent = found
            subagents = [each for each in subagents if each is not found]
    if session.turns:
        yield session


def _load(path: Path) -> Session | None:
    try:
        with records_in(path) as records:
            session = Conversation(transcript := Transcript(records)).builder.session
    except (OSError, FormatError):
        return None
    transcript.annotate(session)
    session.id = path.stem
    return session


def _was_started_by(subagent: Session, call: Action) -> bool:
    """Nothing but the prompt links the two."""
    prompt = text_of(call.params.get("prompt")).strip()
    return bool(prompt and subagent.turns) and prompt in (subagent.turns[0].prompt or "")
