"""The older store: `storage/session/PROJECT/ID.json`, `storage/message/ID/*.json` and `storage/part/MESSAGE/*.json`."""

from pathlib import Path

from agentscore_core.model.session import Session
from agentscore_core.readers.fields import Fields, fields_of
from agentscore_core.readers.formats.opencode.conversation import MAX_DEPTH, Conversation
from agentscore_core.readers.formats.recognition.transcripts import OPENCODE_ID
from agentscore_core.readers.io.compression import document_in
from agentscore_core.readers.io.records import FormatError


def session_in(file: Path | None, info: Fields) -> Session:
    """Raises `FormatError` if the file is not in its place in the tree."""
    if not (file and len(file.absolute().parents) > 2 and _message_files(file)):
        raise FormatError("not a session: its messages are not beside it, in OpenCode's storage/message folder")
    return _read(file, info, {file.stem}, 0)


def _storage(file: Path) -> Path:
    return file.absolute().parents[2]


def _message_files(file: Path) -> list[Path]:
    return sorted((_storage(file) / "message" / file.stem).glob("*.json"))


def _read(file: Path, info: Fields, taken: set[str], depth: int) -> Session:
    conversation = Conversation()
    conversation.describe(info)
    for message_file in _message_files(file):
        message = document_in(message_file)
        parts = [document_in(each) for each in sorted((_storage(file) / "part" / message_file.stem).glob("*.json"))]
        if message is None or None in parts:
            conversation.builder.note_skipped("The file of a message or a part could not be read")
        if message is not None:
            conversation.add_message({"info": message, "parts": [part for part in parts if isinstance(part, dict)]})

    def child(child_id: str) -> Session | None:
        if child_id in taken or depth >= MAX_DEPTH or not OPENCODE_ID.fullmatch(child_id):
            return None
        taken.add(child_id)
        found = fields_of(document_in(beside := file.with_name(f"{child_id}.json")))
        return _read(beside, found, taken, depth + 1) if found else None

    return conversation.finish(child)
