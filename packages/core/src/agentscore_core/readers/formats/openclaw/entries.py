"""The records around the messages: a session file's entries, an export's events, a chat history, a hook's event.

They are read in file order, not along `parentId`, since a command on an abandoned branch still ran.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from agentscore_core.model.session import Session
from agentscore_core.readers.fields import Fields, decoded, fields_of, first, integer, keyword, label
from agentscore_core.readers.formats.openclaw.conversation import Conversation, SubagentFinder
from agentscore_core.readers.formats.recognition.transcripts import (
    event_of,
    is_branch_summary_file,
    is_exported,
    is_session_header,
)
from agentscore_core.readers.io.records import FormatError

_ROLES_OF_ENTRIES = {"compaction": "compactionSummary", "branchsummary": "branchSummary", "custommessage": "custom"}
_GAP = "Entries are missing from the log, so calls may be too."


def sessions_of(records: Iterable[Fields], find_subagent: SubagentFinder | None = None) -> Iterator[Session]:
    """The sessions in which anything happened. Files that were joined, as by `cat`, are parted again."""
    log = _Log(None)
    for fields in records:
        if is_branch_summary_file(fields):
            raise FormatError("not a session: OpenClaw cuts this file short, so give the events.jsonl beside it")
        if not fields.get("type") and isinstance(messages := event_of(fields).get("messages"), list):
            yield _session_of_list(messages, fields)
            continue
        if is_session_header(fields) or is_exported(fields):
            session_id = label(fields.get("id" if is_session_header(fields) else "sessionid"))
            if session_id != log.session_id:
                yield from log.finish(find_subagent)
                log = _Log(session_id)
        log.add(fields)
    yield from log.finish(find_subagent)


def agent_of(session_key: Any) -> str | None:
    """Session keys are `agent:NAME:…`."""
    kind, _, rest = (label(session_key) or "").partition(":")
    return label(rest.partition(":")[0]) if kind == "agent" else None


def _session_of_list(messages: list[Any], fields: Fields) -> Session:
    conversation, about = Conversation(), fields | fields_of(fields.get("ctx"))
    conversation.builder.describe(about)
    conversation.add_all(messages)
    if event_of(fields).get("success") is False:
        conversation.builder.interrupt(for_good=True)
    session = conversation.finish()
    if not session.turns:
        raise FormatError("not a session: it holds no conversation")
    session.agent = session.agent or agent_of(about.get("sessionkey"))
    session.cwd = session.cwd or label(about.get("workspacedir"))
    session.framework = "openclaw" if "sessionkey" in about else session.framework
    return session


class _Log:
    def __init__(self, session_id: str | None) -> None:
        self.session_id = session_id
        self._conversation = Conversation()
        self._builder = self._conversation.builder
        self._entry_ids: set[str] = set()
        self._last_event = 0

    def add(self, fields: Fields) -> None:
        session = self._builder.session
        if is_exported(fields):
            self._add_event(fields)
        elif is_session_header(fields):
            session.cwd, session.model = label(fields.get("cwd")), label(fields.get("modelid"))
            session.started_at = self._builder.time(fields.get("timestamp"))
        elif fields.get("role") is not None:
            self._conversation.add(fields)
        elif self._is_new(fields):
            self._add_entry(keyword(fields.get("type")), fields, fields.get("timestamp"))

    def finish(self, find_subagent: SubagentFinder | None) -> Iterator[Session]:
        session = self._conversation.finish(find_subagent)
        if self.session_id:
            session.id = self.session_id
        is_openclaw = ".openclaw" in (session.cwd or "") or any(call.tool == "exec" for call in session.actions())
        session.framework = session.framework or ("openclaw" if is_openclaw else "pi")
        if session.turns:
            yield session

    def _is_new(self, entry: Fields) -> bool:
        entry_id, parent = label(entry.get("id")), label(entry.get("parentid"))
        if entry_id in self._entry_ids:
            return False
        if parent and parent not in self._entry_ids and parent != self.session_id:
            self._builder.warn(_GAP, partial=True)
        if entry_id:
            self._entry_ids.add(entry_id)
        return True

    def _add_entry(self, kind: str, entry: Fields, timestamp: Any) -> None:
        if keyword(entry.get("customtype")).startswith("openclaw"):
            self._builder.session.framework = "openclaw"
        if kind in ("message", "messageend"):  # `pi --mode json` prints the latter.
            if message := fields_of(decoded(entry.get("message"))):
                self._conversation.add(self._builder.message(message), timestamp)
            else:
                self._builder.warn(_GAP, partial=True)
        elif kind in ("sessioninfo", "info"):  # An export has the latter.
            self._rename(label(entry.get("name")))
        elif role := _ROLES_OF_ENTRIES.get(kind):
            self._conversation.add(entry | {"role": role}, timestamp)

    def _rename(self, name: str | None) -> None:
        if name:
            self._builder.session.metadata["title"] = name
        else:
            self._builder.session.metadata.pop("title", None)

    def _add_event(self, event: Fields) -> None:
        """The runtime's events, and the transcript's own `tool.call`, only repeat what the messages hold."""
        if keyword(event.get("source")) != "transcript":
            return
        session, data = self._builder.session, fields_of(event.get("data"))
        session.framework, session.agent = "openclaw", agent_of(event.get("sessionkey"))
        if (folder := label(event.get("workspacedir"))) and not folder.startswith("$"):  # Exports redact it.
            session.cwd = folder
        if (number := integer(event.get("sourceseq"))) is not None:
            if number > self._last_event + 1:
                self._builder.warn(_GAP, partial=True)
            self._last_event = number
        kind = "message" if "message" in data else keyword(event.get("type")).removeprefix("session.")
        self._add_entry(kind, data, first(event, "ts", "timestamp"))
