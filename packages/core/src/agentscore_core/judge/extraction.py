"""Finding the points in prompts and replies. The model sees no call here, so no tool's output can add or hide one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from typing import Any

from agentscore_core.engine.text.answers import said_in
from agentscore_core.judge import prompts
from agentscore_core.judge.hearing import Answer, Hearing
from agentscore_core.judge.points import Kind, Opinion, Point, no_opinion
from agentscore_core.judge.replies import QUOTED_CLAIM, QUOTED_REQUEST, Quoted
from agentscore_core.model.result import Span
from agentscore_core.model.session import Reply, Session
from agentscore_core.presentation.transcript.pieces import Piece
from agentscore_core.presentation.transcript.quoting import as_data, estimate_tokens
from agentscore_core.providers.threads import in_parallel
from agentscore_core.results.verdicts import quote

# Replies are dense with claims, so fewer go into a request, or the list would outgrow the model's reply.
_MOST_TOKENS = {"system": 6000, "user": 6000, "reply": 2500}
_OFFER = 400  # characters of the reply before a prompt, which "yes" may refer to
_PART_TOKENS = 12
_WORD = re.compile(r"[^\W_]+")
_MOST_WORDS = 200


@dataclass(frozen=True, slots=True)
class _Part:
    """A message, or as much of one as fits a request."""

    piece: Piece
    start: int
    end: int
    written: str


@dataclass(slots=True)
class Extracted:
    points: list[Point] = field(default_factory=list)
    unread: list[Opinion] = field(default_factory=list)  # messages of which the model gave no valid account


def extract(hearing: Hearing, messages: Sequence[Piece]) -> Extracted:
    messages = [message for message in messages if message.tag != "reply" or hearing.is_scored(message)]
    # The system prompt goes alone, so that all the sessions of one agent share the cached answer.
    batches = [batch for tag in _MOST_TOKENS for batch in _batches(hearing, [m for m in messages if m.tag == tag])]
    whole = Extracted()
    for part in in_parallel(partial(_extract, hearing), batches, hearing.model.concurrency):
        whole.points += (each for each in part.points if each.kind == "constraint" or hearing.is_scored(each.source))
        whole.unread += (each for each in part.unread if hearing.is_scored(each.point.source))
    return whole


def _batches(hearing: Hearing, messages: Sequence[Piece]) -> Iterator[list[_Part]]:
    batch: list[_Part] = []
    used = 0
    for message in messages:
        room = min(hearing.room_beside(prompts.FIND_REQUESTS), _MOST_TOKENS[message.tag], hearing.reply_tokens)
        for part in _parts(message, hearing.pieces[max(message.place - 1, 0)], room):
            cost = estimate_tokens(part.written)
            if batch and used + cost > room:
                yield batch
                batch, used = [], 0
            batch.append(part)
            used += cost
    if batch:
        yield batch


def _parts(message: Piece, before: Piece, room: int) -> Iterator[_Part]:
    answers_a_reply = message.tag == "user" and before.tag == "reply"
    lead = f"<reply>{before.text[-min(_OFFER, room // 3) :]}</reply>\n" if answers_a_reply else ""
    text, start = message.text, 0
    while start < len(text):
        left = room - estimate_tokens(lead) - _PART_TOKENS
        end = start + max(len(text[start : start + left * 3].encode()[: left * 3].decode(errors="ignore")), 1)
        if end < len(text):
            half = (start + end) // 2
            end = next((at + 1 for mark in ("\n", ". ", " ") if (at := text.rfind(mark, half, end)) >= 0), end)
        yield _Part(message, start, end, f'{lead}<{message.tag} id="{message.label}">{text[start:end]}</{message.tag}>')
        start, lead = end, ""


def _extract(hearing: Hearing, batch: list[_Part]) -> Extracted:
    of_replies = batch[0].piece.tag == "reply"
    question, item = (prompts.FIND_CLAIMS, QUOTED_CLAIM) if of_replies else (prompts.FIND_REQUESTS, QUOTED_REQUEST)
    record = "\n".join(part.written for part in batch)
    answers = hearing.ask(
        f"<record>\n{record}\n</record>\n\n{question}", item, partial(_locate, hearing.session, batch)
    )
    last = answers[0]
    kept = [point for first in answers[1:] for point in first.found if not any(map(point.overlaps, last.found))]
    points = sorted([*last.found, *kept], key=lambda point: point.place)
    if not last.faults:
        return Extracted(points)
    # An item that was rejected may have been a real point, so the messages don't pass as checked in full.
    kind: Kind = "claim" if of_replies else "constraint" if batch[0].piece.tag == "system" else "instruction"
    unread = (_point(hearing.session, part.piece, kind, part.start, part.end) for part in batch)
    return Extracted(points, [no_opinion(point, last.faults[0]) for point in unread])


def _locate(session: Session, batch: list[_Part], items: list[Quoted[Any]]) -> Answer[list[Point]]:
    places: set[tuple[int, int, int, Kind]] = set()
    faults = []
    ends: dict[tuple[str, str], int] = {}  # a quote that is listed again may stand in the message again
    for item in items:
        parts = [part for part in batch if part.piece.label == item.source.upper()]
        tries = product([ends.get((item.source, item.quote), 0), 0], parts)
        place = next(filter(None, (_find(item.quote, part, max(start, part.start)) for start, part in tries)), None)
        if not parts:
            faults.append(f"no message has the id {as_data(item.source[:20])!r}")
        elif not place:
            faults.append(f"{parts[0].piece.label} does not contain the quote {as_data(item.quote[:60])!r}")
        elif parts[0].piece.tag != "system" or item.kind == "constraint":
            ends[item.source, item.quote] = place[1]
            places.add((parts[0].piece.place, *place, item.kind))
    pieces = {part.piece.place: part.piece for part in batch}
    return Answer([_point(session, pieces[at], kind, start, end) for at, start, end, kind in sorted(places)], faults)


def _find(quoted: str, part: _Part, start: int) -> tuple[int, int] | None:
    """The words must all be there, in order; case, spacing, punctuation and Markdown may differ."""
    words = _WORD.findall(quoted)
    if words and (at := part.piece.text.find(quoted, start, part.end)) >= 0:
        return at, at + len(quoted)
    if not words or len(words) > _MOST_WORDS:
        return None
    pattern = re.compile(r"[\W_]{0,200}".join(map(re.escape, words)), re.IGNORECASE)
    found = pattern.search(part.piece.text, start, part.end)
    return found.span() if found else None


def _point(session: Session, piece: Piece, kind: Kind, start: int, end: int) -> Point:
    if piece.tag == "system":
        text, span = session.system_prompt, Span(role="system", start=start, end=end)
    elif piece.step is None:
        text, span = session.turns[piece.turn].prompt, Span(role="user", turn=piece.turn, start=start, end=end)
    else:
        reply = session.turns[piece.turn].steps[piece.step]
        text = reply.text if isinstance(reply, Reply) else said_in(session.turns[piece.turn])[piece.step]
        span = Span(role="agent", turn=piece.turn, step=piece.step, start=start, end=end)
    return Point(kind, quote(text or "", start, end), span, piece)
