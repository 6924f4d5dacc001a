"""From a file's JSON values to its sessions: are the values one session, or each a session of its own?"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice, starmap
from pathlib import Path, PurePath
from typing import NamedTuple

from agentscore_core.model.errors import SessionError
from agentscore_core.model.session import Session
from agentscore_core.readers.builder import Transcript
from agentscore_core.readers.fields import Fields, fields_of
from agentscore_core.readers.formats.recognition.messages import is_message
from agentscore_core.readers.formats.table import (
    DocumentFormat,
    Format,
    TranscriptFormat,
    format_by_sequel,
    format_of,
    is_ambiguous,
)
from agentscore_core.readers.io.joined import JoinedLogs
from agentscore_core.readers.io.records import FormatError, Record, tidy

_RECORDS_TO_RECOGNISE = 1000
_RECORDS_OF_A_SEQUEL = 50
_NOT_A_SESSION = "not a session: expected chat messages, a transcript, or a prompt with its actions and report"


@dataclass(frozen=True)
class Place:
    """Where values come from: a file, a line of a file that has many, an item of a list."""

    name: str
    path: Path | None
    line: int | None = None
    items: tuple[int, ...] = ()
    lists: int = 0
    forced: Format | None = None  # the format that the user named

    def format_of(self, fields: Fields) -> Format | None:
        if self.forced is None:
            return format_of(fields)
        is_document = isinstance(self.forced, DocumentFormat)
        return self.forced if fields and not (is_document and is_message(fields)) else None

    def of(self, record: Record) -> "Place":
        return replace(self, items=(*self.items, record.line)) if self.lists else replace(self, line=record.line)

    def error(self, cause: str) -> SessionError:
        return SessionError(self.name, "".join(f"item {item}: " for item in self.items) + cause, self.line)

    def stamp(self, session: Session) -> Session:
        if "id" not in session.model_fields_set:
            numbers = self.items if self.line is None else (self.line, *self.items)
            session.id = tidy(":".join([_stem(self.name) or "session", *map(str, numbers)]))
        session.source = self.name.encode(errors="replace").decode()
        return session


class Unread(NamedTuple):
    """A JSON value that is a log by itself, and so can be read later, or by another process."""

    record: Record
    place: Place

    def read(self) -> Iterator[Session | SessionError]:
        return _warned(stamped(_read_document(fields_of(self.record.value), self.place), self.place), self.record)

    def may_open_files(self) -> bool:
        """Whether its reader could look for more of the log beside this file."""
        found = self.place.path and format_of(fields_of(self.record.value))
        return isinstance(found, TranscriptFormat) or (isinstance(found, DocumentFormat) and found.opens_files)


Found = Session | SessionError | Unread


def read_out(pieces: Iterable[Found]) -> Iterator[Session | SessionError]:
    for piece in pieces:
        yield from piece.read() if isinstance(piece, Unread) else [piece]


def sessions_in(records: Iterator[Record], place: Place) -> Iterator[Found]:
    logs = JoinedLogs(records)
    while True:
        yield from _first_log(logs, place)
        if not logs.has_another:
            return


def _first_log(logs: JoinedLogs, place: Place) -> Iterator[Found]:
    head: list[Record] = []
    sessions: Iterator[Found]
    records, noun = logs.rest(), "Item" if place.lists else "Line"
    for record in islice(records, _RECORDS_TO_RECOGNISE):
        head.append(record)
        fields = fields_of(record.value)
        found = place.format_of(fields)
        if is_ambiguous(fields) and not place.forced:
            sequel = list(islice(records, _RECORDS_OF_A_SEQUEL))
            found, records = format_by_sequel(fields_of(each.value) for each in sequel), chain(sequel, records)
        records = logs.up_to_another(None if place.forced else found, records) if found else records
        if isinstance(found, TranscriptFormat) or (found is None and is_message(fields)):
            sessions = stamped(_read_transcript(found, Transcript(chain(head, records), noun), place), place)
        elif found or _is_list_of_records(record, place):
            head.extend(islice(records, 1))
            places = ((each, place.of(each) if len(head) > 1 else place) for each in chain(head, records))
            sessions = chain.from_iterable(starmap(_sessions_in_record, places))
        else:
            continue
        yield from _with_doubts(read_out(sessions), fields, place) if place.forced else sessions
        return
    yield _refusal(head, place)


def _with_doubts(
    sessions: Iterator[Session | SessionError], fields: Fields, place: Place
) -> Iterator[Session | SessionError]:
    """Read as another format than its own, a log may seem to have no calls."""
    likely = format_of(fields) if place.forced and not place.forced.matches(fields) else None
    for found in sessions:
        if likely and likely is not place.forced and isinstance(found, Session) and not any(found.actions()):
            found.warnings.append(f"No call was found, and the log looks like {likely.name}, so calls may be missing.")
            found.partial = True
        yield found


def _is_list_of_records(record: Record, place: Place) -> bool:
    """A list may hold sessions, each of which may be a list of messages. Nothing nests deeper."""
    if not isinstance(record.value, list) or place.lists >= 2:
        return False
    for item in record.value[:_RECORDS_TO_RECOGNISE]:
        inner = fields_of(item[0] if item and isinstance(item, list) else item)
        if is_message(inner) or place.format_of(inner):
            return True
    return False


def _sessions_in_record(record: Record, place: Place) -> Iterable[Found]:
    if record.error:
        return [place.error(record.error)]
    if not _is_list_of_records(record, place):
        return [Unread(record, place)]
    items = (Record(number, item) for number, item in enumerate(record.value, 1))
    found = sessions_in(items, replace(place, lists=place.lists + 1))
    return _warned(read_out(found), record) if record.warning else found


def _warned(found: Iterable[Session | SessionError], record: Record) -> Iterator[Session | SessionError]:
    for session in found:
        if record.warning and isinstance(session, Session):
            session.warnings.append(record.warning)
        yield session


def _read_document(fields: Fields, place: Place) -> Iterator[Session]:
    found = place.forced or format_of(fields)
    if found is None or not fields:
        raise FormatError(_not_a_session(fields))
    if isinstance(found, TranscriptFormat):
        yield from found.read(Transcript([Record(1, fields)]), place.path)
    else:
        yield from found.read(fields, place.path)


def _read_transcript(found: TranscriptFormat | None, transcript: Transcript, place: Place) -> Iterator[Session]:
    if found is None:
        sessions = _read_document({"messages": list(transcript)}, place)
    else:
        sessions = found.read(transcript, place.path)
    for session in sessions:
        transcript.annotate(session)
        yield session


def stamped(sessions: Iterator[Session | FormatError], place: Place) -> Iterator[Session | SessionError]:
    """Sessions with their id and source, and errors with their place."""
    try:
        for found in sessions:
            if isinstance(found, FormatError):
                yield place.error(str(found))
            elif place.forced and not found.turns:
                yield place.error(f"not a session in the {place.forced.name} format")
            else:
                yield place.stamp(found)
    except FormatError as error:
        yield place.error(str(error))


def _refusal(records: list[Record], place: Place) -> SessionError:
    if not records:
        return place.error("not a session: it is empty")
    if records[0].error:
        return place.of(records[0]).error(f"not a session: {records[0].error}")
    return place.error(_not_a_session(fields_of(records[0].value)))


def _not_a_session(fields: Fields) -> str:
    from agentscore_core.readers.formats.simple import near_miss

    return f"not a session: {cause}" if (cause := near_miss(fields)) else _NOT_A_SESSION


def _stem(name: str) -> str:
    return PurePath(name.removesuffix(".gz").removesuffix(".zst")).stem
