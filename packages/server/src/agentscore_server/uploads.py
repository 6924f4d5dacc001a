"""From the body of an upload to its records. This is the costly part of a request, so workers run it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from io import BytesIO
from itertools import islice
from typing import Any, NamedTuple

from agentscore_core import Config, Reply, Session
from agentscore_core.readers.fields import Fields, fields_of, keyword, label
from agentscore_core.readers.formats import native, simple
from agentscore_core.readers.io.records import FormatError, read_records
from agentscore_server.fingerprints import digest
from agentscore_server.records import Record, name_of, prepare

MAX_TASKS = 100
# Programs that record an agent's calls as they happen. Any other sender of a flat payload may be the agent itself.
_RECORDERS = frozenset({"sdk", "cli", "openclaw", "openclawplugin", "plugin"})
_SELF_REPORTS = frozenset({"skill", "skill.md", "selfreported"})


class Upload(NamedTuple):
    records: list[Record]
    is_batch: bool = False

    @property
    def restores(self) -> bool:
        return any(record.restores for record in self.records)


class TooManyTasks(FormatError):
    pass


def read_payload(body: bytes, config: Config) -> Upload:
    """One exchange, a batch of them, or a native session, under an agent's name. Raises `FormatError`."""
    fields = object_in(body)
    source = keyword(fields.get("source"))
    self_reported = source not in _RECORDERS
    if fields.get("session") is not None:
        sessions, self_reported = [_native(fields["session"])], source in _SELF_REPORTS
    elif fields.get("tasks") is not None:
        sessions = _tasks(fields["tasks"], fields)
    else:
        sessions = [_exchange(fields)]
    agent = label(fields.get("agentname")) or sessions[0].agent
    if not agent or not name_of(agent):
        raise FormatError('"agentName" is missing')
    shown = label(fields.get("displayname"))
    records = [prepare(each, agent, config, self_reported=self_reported, display_name=shown) for each in sessions]
    sender = digest(secret) if isinstance(secret := fields.get("sender"), str) and secret else None
    records = [replace(each, sender=sender, restores=fields.get("restore") is True) for each in records]
    return Upload(records, is_batch=fields.get("session") is None and fields.get("tasks") is not None)


def read_session_file(body: bytes, config: Config) -> Upload:
    """A simple or a native session file. Raises `FormatError`."""
    fields = object_in(body)
    session = _native(fields) if native.matches(fields) else _exchange(fields)
    agent = name_of(label(fields.get("agentname")) or session.agent or "") or "agent"
    return Upload([prepare(session, agent, config, self_reported=keyword(fields.get("source")) in _SELF_REPORTS)])


def object_in(body: bytes) -> Fields:
    values = list(islice(read_records(BytesIO(body)), 2))
    if values and values[0].error:
        raise FormatError(f"line {values[0].line}: {values[0].error}")
    if len(values) != 1 or not isinstance(values[0].value, dict):
        raise FormatError("the body must be one JSON object")
    return fields_of(values[0].value)


def _native(value: Any) -> Session:
    with _within("session"):
        if not native.matches(fields := fields_of(value)):
            raise FormatError('a native session has "format_version" and "turns"')
        return next(native.read(fields))


def _tasks(tasks: Any, batch: Fields) -> list[Session]:
    if not tasks or not isinstance(tasks, list):
        raise FormatError('"tasks" must be a list of at least one task')
    if len(tasks) > MAX_TASKS:
        raise TooManyTasks(f"a batch may have up to {MAX_TASKS} tasks, and this has {len(tasks)}")
    sessions = []
    for number, task in enumerate(tasks, 1):
        with _within(f"task {number}"):
            session = _exchange(fields_of(task))
        session.framework = session.framework or label(batch.get("framework"))
        session.model = session.model or label(batch.get("model"))
        sessions.append(session)
    return sessions


def _exchange(fields: Fields) -> Session:
    if not simple.matches(fields) and not (isinstance(fields.get("prompt"), str) and "actions" in fields):
        raise FormatError('not a session: expected "prompt" as text, with "actions" and "report"')
    session = next(simple.read(fields))
    # The agent has had its turn even if it said nothing, so what it left undone is missed.
    if session.turns and not any(isinstance(step, Reply) for step in session.turns[-1].steps):
        session.turns[-1].steps.append(Reply(text=""))
    return session


@contextmanager
def _within(place: str) -> Iterator[None]:
    try:
        yield
    except FormatError as error:
        raise FormatError(f"{place}: {error}") from None
