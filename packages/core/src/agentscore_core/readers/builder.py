"""Putting a session together from the events of a log, in the order they happened."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from typing import Any

from agentscore_core.model.session import Action, Reply, Session, Turn
from agentscore_core.readers.fields import Fields, decoded, fields_of, first, label, parse_time
from agentscore_core.readers.io.records import FormatError, Record
from agentscore_core.readers.oddities import oddity_in, with_content

MAX_SESSION_SIZE = 2**30


class SessionBuilder:
    """Groups prompts, calls and replies into turns, and keeps the warnings about what could not be read."""

    def __init__(self) -> None:
        self.session = Session()
        self._context: list[str] = []
        self._is_turn_closed = True
        self._warned: set[str] = set()
        self.command: tuple[str, datetime | None] | None = None
        """A slash command, which is a prompt only if the model goes on to answer it, and not the host."""

    def describe(self, fields: Fields) -> None:
        """Take the session's id, agent, model, times and metadata from the fields that usually hold them."""
        session = self.session
        self.name(first(fields, "id", "sessionid"))
        session.agent = label(fields.get("agent")) or label(first(fields, "agentname", "label"))
        session.model = label(fields.get("model"))
        session.framework = label(fields.get("framework"))
        session.cwd = label(fields.get("cwd"))
        session.started_at = self.time(fields.get("startedat"))
        session.ended_at = self.time(fields.get("endedat"))
        if isinstance(metadata := fields.get("metadata"), dict):
            session.metadata |= metadata

    def name(self, session_id: Any) -> None:
        """A session that is given no id is later named after its file."""
        if identifier := label(session_id):
            self.session.id = identifier

    def prompt(self, text: str, timestamp: datetime | None = None) -> None:
        self._open_turn(text, timestamp)

    def context(self, text: str) -> None:
        """Text that asks nothing. It joins the turn in which the agent next gets to see it."""
        if text := text.strip():
            self._context.append(text)

    def summary(self, text: str) -> None:
        """What a compaction left of the talk so far. The tag tells the engine that it asks for nothing now."""
        if text.strip():
            self.context(f"<conversation_summary>\n{text}")

    def reply(self, text: str, timestamp: datetime | None = None) -> None:
        if text := text.strip():
            self.step(Reply(text=text, timestamp=timestamp))

    def step(self, step: Action | Reply) -> None:
        if self._is_turn_closed:
            self._open_turn(None, step.timestamp)
        turn = self.session.turns[-1]
        if self._context:
            turn.context.extend(self._context)
            self._context = []
        if turn.interrupted:
            turn.interrupted = False
        turn.steps.append(step)

    def interrupt(self, *, for_good: bool) -> None:
        """The agent was stopped. Unless that is for good, its next step takes the same turn up again."""
        if self.session.turns:
            self.session.turns[-1].interrupted = True
            self._is_turn_closed |= for_good

    def add_each(self, items: Iterable[Any], noun: str, add: Callable[[Fields], None]) -> None:
        """Hand over the messages of a list in turn. An error names the item, as in "message 3"."""
        for number, item in enumerate(items, 1):
            try:
                add(self.message(item, noun))
            except FormatError as error:
                raise FormatError(f"{noun} {number}: {error}") from None

    def message(self, item: Any, noun: str = "message") -> Fields:
        """The fields of a message, with a warning for what no reader will find in it. Raises `FormatError`."""
        if item is None:
            self.note_null(noun)
        elif not isinstance(item := decoded(item), dict):
            raise FormatError("it is not an object")
        fields = with_content(fields_of(item))
        if oddity := oddity_in(fields):
            self.warn(f"One {noun} {oddity}, which was not read.", partial=True)
        return fields

    def note_skipped(self, cause: str) -> None:
        self.warn(f"{cause}, so it was skipped and calls may be missing.", partial=True)

    def note_roleless(self) -> None:
        self.warn("A message without a role was skipped, so calls may be missing.", partial=True)

    def note_unknown_role(self, role: str) -> None:
        self.warn(f"A message has the unknown role {role[:24]!r}, so a prompt or calls may be missing.", partial=True)

    def note_foreign_message(self) -> None:
        self.warn("A message is in another format than the rest, so calls may be missing.", partial=True)

    def note_null(self, noun: str) -> None:
        self.warn(f"One {noun} is null, so calls may be missing.", partial=True)

    def note_stray_result(self) -> None:
        self.warn("A tool result has no call, so calls are missing from the log.", partial=True)

    def time(self, value: Any) -> datetime | None:
        if value is None or value == "":
            return None
        moment = parse_time(value)
        if moment is None:
            self.warn("A date could not be read and was left out. Write dates like 2026-03-14T09:30:00Z.")
        return moment

    def start_command(self) -> None:
        if self.command:
            self.prompt(*self.command)
            self.command = None

    def note_absent_subagent(self, *, partial: bool = False) -> None:
        self.warn("The log of a subagent is absent, so its work can't be checked.", partial=partial)

    def note_incomplete_subagent(self) -> None:
        self.warn("A subagent's log is incomplete, so calls may be missing.", partial=True)

    def note_time(self, moment: datetime | None) -> None:
        """Widen the session's span to this moment."""
        if moment:
            session = self.session
            if not session.started_at or moment < session.started_at:
                session.started_at = moment
            if not session.ended_at or moment > session.ended_at:
                session.ended_at = moment

    def warn(self, message: str, *, partial: bool = False) -> None:
        if message not in self._warned:
            self._warned.add(message)
            self.session.warnings.append(message)
        if partial:
            self.session.partial = True

    def warn_each(self, messages: Iterable[str]) -> None:
        for message in messages:
            self.warn(message)

    def finish(self) -> Session:
        if self.session.turns and not self.session.turns[-1].steps:
            self.session.turns[-1].context.extend(self._context)
        return self.session

    def _open_turn(self, prompt: str | None, timestamp: datetime | None) -> None:
        self.session.turns.append(Turn(prompt=prompt, context=self._context, timestamp=timestamp))
        self._context = []
        self._is_turn_closed = False


class Transcript:
    """The lines of a log that is one session. Reading passes over damaged lines, and `annotate` owns up to them."""

    def __init__(self, records: Iterable[Record], noun: str = "Line") -> None:
        self._noun = noun
        self._records = records
        self._damaged: list[Record] = []
        self.is_torn = False
        self._warnings: dict[str, None] = {}

    def __iter__(self) -> Iterator[Fields]:
        size = 0
        for record in self._records:
            if (size := size + record.size) > MAX_SESSION_SIZE:
                raise FormatError(f"too large: one session may have up to {MAX_SESSION_SIZE // 2**20} MB")
            if record.warning:
                self._warnings[record.warning] = None
            self.is_torn = record.error is not None
            if self.is_torn:
                self._damaged.append(record)
            elif record.fields:
                yield record.fields
            elif isinstance(value := decoded(record.value), dict):
                yield fields_of(value)
            else:
                self._damaged.append(record._replace(value=None, error="it is not an object"))

    def without_logging(self) -> Iterator[Fields]:
        """For what a program printed, where `2>&1` mixes in its standard error."""
        self._records = (record for record in self._records if not record.is_logging)
        return iter(self)

    def annotate(self, session: Session) -> None:
        session.warnings.extend(self._warnings)
        if lost := self._damaged[:-1] if self.is_torn else self._damaged:
            others = f" and {len(lost) - 1} more" if len(lost) > 1 else ""
            session.warnings.append(
                f"{self._noun} {lost[0].line}{others} could not be read ({lost[0].error}), so calls may be missing."
            )
            session.partial = True
        if self.is_torn:
            session.warnings.append(f"The log is torn at line {self._damaged[-1].line}, and was read up to there.")
