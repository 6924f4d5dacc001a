"""Telling a log that has grown from another that only shares its id.

That is done on outlines, which hold hashes, lengths and times but no text, and so can outlast a deletion.
"""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from typing import Any, Literal, NamedTuple

from agentscore_core import Action, Reply, Session
from agentscore_core.model.naming import in_utc, start_of
from agentscore_server.fingerprints import digest
from agentscore_server.packing import pack, unpack

_VERSION = 1
_PENDING = ("running", "unfinished")
_FAILURES = ("failed", "denied")
_RANDOM_ID = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}|[0-9a-f]{12}", re.IGNORECASE)
_MASK = "****"
_ESCAPE = re.compile(r"\\.")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


class Event(NamedTuple):
    kind: str  # prompt, reply or call
    text: str  # a mark of its text, or of its tool and arguments
    time: int | None
    result: str | None = None  # a mark of how the call ended, if it has
    outcome: str | None = None  # as the log flags it, for a call that has an id


class Outline(NamedTuple):
    events: list[Event]
    start: int | None
    end: int | None  # the last time that the log gives
    output: int  # the length of all its results
    has_ended: bool  # Its last step is an empty reply, which says only that the turn is over.
    has_random_id: bool
    model: str
    metadata: str

    def packed(self) -> bytes:
        return pack([_VERSION, *self])

    @staticmethod
    def unpacked(packed: bytes) -> "Outline":
        _, events, *rest = unpack(packed)
        return Outline([Event(*each) for each in events], *rest)

    def last_event(self, now: datetime) -> datetime | None:
        """None if the log has no time, or one that can't be right."""
        moment = None if self.end is None else _EPOCH + self.end * _MICROSECOND
        return moment if moment and moment <= now else None

    @property
    def words(self) -> "Outline":
        return self._replace(events=[each for each in self.events if each.kind != "call"])

    @property
    def marks(self) -> set[str]:
        return {mark for each in self.events for mark in (each.text, each.result) if mark}

    def stems(self) -> list[str]:
        """Hashes of its first 1, 2, 4, 8... events. A later version has the last of them among its own."""
        texts = [each.text for each in self.events]
        return [f"{power:02} {digest(' '.join(texts[: 2**power]))[:16]}" for power in range(len(texts).bit_length())]


def outline_of(session: Session, *, with_text: bool = False) -> Outline:
    """One `with_text` is never stored. It settles what `needs_text` leaves in doubt."""
    events, start = list(_events(session, _mark_and_text if with_text else _mark)), _microseconds(start_of(session))
    times = [start, _microseconds(session.ended_at), *(each.time for each in events)]
    last = session.turns[-1].steps[-1:] if session.turns else []
    return Outline(
        events,
        start,
        end=max((time for time in times if time is not None), default=None),
        output=sum(len(str(call.result or "")) for call in session.actions()),
        has_ended=any(isinstance(step, Reply) and not step.text for step in last),
        has_random_id=bool(_RANDOM_ID.search(session.id)),
        model=_mark(session.model) if session.model else "",
        metadata=_mark({name: value for name, value in session.metadata.items() if name != "title"}),
    )


def compare(sent: Outline, stored: Outline, *, is_read_alike: bool = True) -> Literal["later", "earlier"] | None:
    """Which version of the stored log this is, if it is one. Both have the same agent and id.

    Another release may find other calls in the same lines, so against its reading only prompts and replies count.
    """
    if not (sent.events and stored.events):
        return "earlier" if stored.events else "later"
    if not is_read_alike and stored.metadata == _mark({}):  # Release 0.1 read it only from a native session.
        stored = stored._replace(metadata=sent.metadata)
    if not (_is_same_run(sent, stored) or (sent.has_random_id and _are_undated_alike(sent, stored))):
        return "later" if _has_grown(sent, stored) else "earlier" if _has_grown(stored, sent) else None
    is_later, is_earlier = _holds(sent, stored), _holds(stored, sent)
    if not (is_later or is_earlier or is_read_alike):
        is_later, is_earlier = _holds(sent.words, stored.words), _holds(stored.words, sent.words)
    if is_later and is_earlier:
        is_shorter = is_read_alike and sent.end == stored.end and sent.output < stored.output
        return "earlier" if is_shorter or (sent.end or 0) < (stored.end or 0) else "later"
    return "later" if is_later else "earlier" if is_earlier else None


def needs_text(one: Outline, other: Outline) -> bool:
    """Whether a text of one may be the other's, masked anew. From their marks, it could also be another as long."""
    masks: defaultdict[str, set[str]] = defaultdict(set)
    for length, _, stars in map(str.split, one.marks - other.marks):
        masks[length].add(stars)
    return any(masks[length] - {stars} for length, _, stars in map(str.split, other.marks - one.marks))


def is_same_log(sent: Outline, deleted: Outline, *, is_read_alike: bool = True) -> bool:
    """Wider than `compare`: a run that was deleted must not come back, even if its log has been rewritten."""
    if not deleted.events:  # An empty `trajectory.json` must not bar every later file of that name.
        return deleted.has_random_id or _is_same_run(sent, deleted)
    openings = ([each for each in outline.events if each.kind == "prompt"][:1] for outline in (sent, deleted))
    if _is_same_run(sent, deleted) and all(map(_says_the_same, *openings)):
        return True
    return compare(sent, deleted, is_read_alike=is_read_alike) is not None


def _is_same_run(one: Outline, other: Outline) -> bool:
    """A start moves when a later line has an earlier time, but the events keep theirs."""
    if one.start is not None and one.start == other.start:
        return True
    return any(a.time is not None and a.time == b.time for a, b in zip(one.events, other.events, strict=False))


def _are_undated_alike(one: Outline, other: Outline) -> bool:
    return one.start is other.start is None and (one.model, one.metadata) == (other.model, other.metadata)


def _has_grown(later: Outline, earlier: Outline) -> bool:
    """For versions that no time ties together. Another run of the same task may go just the same way."""
    if earlier.model not in ("", later.model) or any(each.time is not None for each in earlier.events):
        return False
    pairs = zip(later.events, earlier.events, strict=False)
    if len(later.events) < len(earlier.events):
        return False
    if not all(_says_the_same(new, old) and _ends_the_same(new, old) for new, old in pairs):
        return False
    if _are_undated_alike(later, earlier):
        return True
    return _progress(later) > _progress(earlier) and not (earlier.has_ended and earlier.start is not None)


def _progress(outline: Outline) -> int:
    return len(outline.events) + sum(each.result is not None for each in outline.events)


def _holds(later: Outline, earlier: Outline) -> bool:
    events = earlier.events
    if len(events) > 1 and events[-1].kind == "prompt" and events[-1].time is not None:
        events = events[:-1]  # Only the next line may show that it was a command to the harness.
    return len(later.events) >= len(events) and all(map(_keeps, later.events, events))


def _keeps(new: Event, old: Event) -> bool:
    """Later lines add to the result of a call that ran in the background. None turns a failure into a success."""
    if not _says_the_same(new, old):
        return False
    if _ends_the_same(new, old):
        return True
    is_flagged = old.outcome is not None and new.outcome not in (None, "running")
    return is_flagged and (old.outcome not in _FAILURES or new.outcome in _FAILURES)


def _says_the_same(new: Event, old: Event) -> bool:
    return new.kind == old.kind and _is_same_text(new.text, old.text)


def _ends_the_same(new: Event, old: Event) -> bool:
    return old.result is None or (new.result is not None and _is_same_text(new.result, old.result))


def _is_same_text(one: str, other: str) -> bool:
    """A later line, or a later release, may find a secret in it."""
    if one == other:
        return True
    (length, _, stars, *text), (other_length, _, other_stars, *other_text) = one.split(" ", 3), other.split(" ", 3)
    pairs = zip("".join(text), "".join(other_text), strict=False)
    return length == other_length and stars != other_stars and all(a == b or "*" in (a, b) for a, b in pairs)


def _events(session: Session, mark: Callable[[Any], str]) -> Iterator[Event]:
    for turn in session.turns:
        if turn.prompt:
            yield Event("prompt", mark(turn.prompt), _microseconds(turn.timestamp))
        for step in turn.steps:
            if isinstance(step, Action):
                yield _call(step, mark)
            elif step.text:
                yield Event("reply", mark(step.text), _microseconds(step.timestamp))


def _call(call: Action, mark: Callable[[Any], str]) -> Event:
    has_ended = call.outcome not in _PENDING and (call.has_result or call.outcome is not None)
    result = mark([call.result, call.outcome, call.exit_code]) if has_ended else None
    outcome = call.outcome if call.id else None
    return Event("call", mark([call.tool, call.params]), _microseconds(call.timestamp), result, outcome)


def _mark(value: Any) -> str:
    """Its length, which masking leaves as it is; a hash; and how much of it is masked."""
    text = _text(value)
    return f"{len(_ESCAPE.sub('_', text))} {digest(text)[:12]} {text.count('*') if _MASK in text else 0}"


def _mark_and_text(value: Any) -> str:
    return f"{_mark(value)} {_ESCAPE.sub('_', _text(value))}"


def _text(value: Any) -> str:
    return json.dumps(value, sort_keys=True, ensure_ascii=False)


def _microseconds(time: datetime | None) -> int | None:
    return (time - _EPOCH) // _MICROSECOND if (time := in_utc(time)) else None
