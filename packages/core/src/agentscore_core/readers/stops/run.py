"""A run is all that an agent does from being set going until it stops. Each host's log marks it in its own way."""

from collections.abc import Callable, Iterator
from itertools import dropwhile
from pathlib import Path
from typing import NamedTuple

from agentscore_core.model.session import Action, Reply, Session
from agentscore_core.readers.builder import Transcript
from agentscore_core.readers.fields import Fields
from agentscore_core.readers.formats.claude_code.live import Stop
from agentscore_core.readers.io.records import FormatError, Record, read_records, tidy
from agentscore_core.support.patterns import regex

_WORD = regex(r"\w+")


class Run(NamedTuple):
    records: list[Fields]
    has_ended: bool  # as far as these records show
    was_sent_back: bool
    may_go_on: bool = False  # the host's own mark of the end is still to be written


class Log(NamedTuple):
    """How to read one host's log."""

    host: str
    matches: Callable[[Fields], bool]
    read: Callable[[Transcript, Path | None], Iterator[Session]]
    last_run: Callable[[list[Fields], str | None], Run | None]  # None if the log's last is an earlier one

    def read_stop(self, path: Path, last_reply: str, turn_id: str | None) -> Stop | None:
        with path.open("rb") as stream:
            records = list(transcript := Transcript(read_records(stream)))
        if transcript.is_torn or not path.stat().st_size:
            return None
        if not any(map(self.matches, records)):
            raise FormatError(f"not a {self.host} transcript")
        run = self.last_run(records, turn_id)
        if run is None or not (latest := self._session(run.records, None)).turns:
            return None
        session, reply, own = self._session(records, path), tidy(last_reply).strip(), _steps(latest)
        transcript.annotate(session)
        # Read alone, a run has more steps if it follows up a command that an earlier one started.
        keys = set(map(_key, own))
        new_steps = len(list(dropwhile(lambda step: _key(step) not in keys, _steps(session)[-len(own) :])))
        if run.has_ended and (not reply or _ends_in(own, reply)):
            return Stop(session, new_steps, True, run.was_sent_back, run.may_go_on)
        if not (reply and _lacks_only_the_reply(latest)):
            return None
        session.turns[-1].steps.append(Reply(text=reply))
        return Stop(session, new_steps + 1, False, run.was_sent_back)

    def _session(self, records: list[Fields], path: Path | None) -> Session:
        return [Session(), *self.read(Transcript(Record(0, fields) for fields in records), path)][-1]


def _steps(session: Session) -> list[Action | Reply]:
    return [step for turn in session.turns for step in turn.steps]


def _key(step: Action | Reply) -> tuple[object, ...]:
    return step.timestamp, step.text if isinstance(step, Reply) else (step.tool, step.id)


def _ends_in(steps: list[Action | Reply], reply: str) -> bool:
    """By its words, since a host leaves plans and citations out of the reply that it sends."""
    written = steps[-1].text if steps and isinstance(steps[-1], Reply) else ""
    return set(_WORD.findall(written)).issuperset(_WORD.findall(reply))


def _lacks_only_the_reply(run: Session) -> bool:
    turn = run.turns[-1]
    has_spoken = bool(turn.steps) and isinstance(turn.steps[-1], Reply)
    return not (has_spoken or turn.interrupted) and all(call.has_result for call in run.actions())
