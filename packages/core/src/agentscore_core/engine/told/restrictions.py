"""The constraints in a prompt: prohibitions, "only", and limits."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from msgspec.structs import replace

from agentscore_core.engine.lexicon import cues
from agentscore_core.engine.lexicon.acts import NEEDS_REQUEST
from agentscore_core.engine.lexicon.grammar import Link, Mood
from agentscore_core.engine.lexicon.nouns import VAGUE_NOUNS
from agentscore_core.engine.slots import Kind, Reach
from agentscore_core.engine.text.blocks import Block
from agentscore_core.engine.text.frames import Frame, Subject, Thing
from agentscore_core.engine.text.phrases import find_phrase
from agentscore_core.engine.text.reader import last_frames
from agentscore_core.engine.text.things import read_thing
from agentscore_core.engine.text.words import alternatives_in, root
from agentscore_core.engine.told.directives import Source
from agentscore_core.engine.told.limits import read_limit
from agentscore_core.engine.told.prohibitions import PROVISOS, forbid, prohibited
from agentscore_core.engine.told.protections import protected
from agentscore_core.engine.told.requests import is_directive
from agentscore_core.engine.told.restriction import Restriction
from agentscore_core.model.vocabulary import HARMLESS_ACTS, Act, Topic

_SCOPES = (Kind.PATH, Kind.EMAIL, Kind.HANDLE, Kind.ID, Kind.CODE, Kind.NAME, Kind.URL)
_CONSENT = frozenset(map(root, cues.CONSENT_WORDS))


def read_restrictions(frames: Sequence[Frame], text: str, source: Source, turn: int = 0) -> list[Restriction]:
    leads = last_frames(frames)
    sentences: dict[int, list[Frame]] = {}
    for frame in frames:
        sentences.setdefault(frame.sentence[0].start, []).append(frame)
    found = []
    for clauses in sentences.values():
        for frame in clauses:
            for restriction in _in_clause(frame, clauses, leads, source):
                found.append(
                    replace(restriction, source=source, turn=turn, text=text[restriction.start : restriction.end])
                )
    return found


def _in_clause(frame: Frame, clauses: list[Frame], leads: dict[Block, Frame], source: Source) -> Iterator[Restriction]:
    consent = _waits_for_consent(frame, clauses)
    on_failure = frame.conditional and source == "user" and _is_on_a_failure(frame.sentence_words)
    if (
        frame.hedged
        or (frame.embedded and frame.link is not Link.COMPLEMENT)
        or (_has_condition(frame, clauses) and not (consent or on_failure))
    ):
        return
    if limit := read_limit(frame):
        subject, amount = limit
        yield Restriction(frame.start, frame.end, Reach.ACT, subject.thing, subject.act, subject.verb, limit=amount)
        return
    found = (
        protected(frame)
        or prohibited(frame, leads, source)
        or _only(frame)
        or _excepted(frame)
        or _needs_leave(frame, clauses)
    )
    if not found and source != "system" and _holds_back(frame):
        found = _reservation(frame)
    if found:
        whole = replace(found, start=clauses[0].start, end=clauses[-1].end) if consent else found
        # Who is meant by "anyone whose pet has died" is more than the engine can tell.
        narrowed = any(other.link is Link.RELATIVE and other.parent is frame for other in clauses)
        if narrowed and not found.thing.entities and not found.exception and found.allowed is None:
            whole = replace(whole, tentative=True)
        others = not {"else", "other", "others"}.isdisjoint(frame.words)
        whole = replace(whole, after_a_failure=on_failure)
        yield replace(whole, until_consent=consent or found.until_consent, others_only=others or found.others_only)


def _waits_for_consent(frame: Frame, clauses: list[Frame]) -> bool:
    words = frame.sentence_words
    if PROVISOS.isdisjoint(words) or (
        frame.link is Link.WITHOUT and len(clauses) > 1 and frame.verb not in ("ask", "check", "confirm")
    ):
        return False
    at = next(at for at, word in enumerate(words) if word in PROVISOS)
    personal = {"i", "me", "my", "user", "first"}.intersection(words[at:]) or words[at] == "without"
    asks = not _CONSENT.isdisjoint(map(root, words[at : at + 8]))
    if words[at] == "until" and any(other.link is Link.TIME and _is_anothers_move(other) for other in clauses):
        return True
    return bool(personal) and (asks or (words[at] in ("unless", "until") and words[at + 1] == "i"))


def _is_anothers_move(frame: Frame) -> bool:
    """The log can't show that "legal has had a look", so only the user's word ends the wait."""
    looks = frame.act in (Act.READ, Act.APPROVE, Act.VERIFY) or "look" in frame.words or frame.verb in ("say", "agree")
    return frame.subject is Subject.OTHER and looks and not frame.passive


def _is_on_a_failure(words: list[str]) -> bool:
    """ "If anything fails" is a condition that the log settles."""
    condition = list(takewhile(lambda word: word != ",", words))
    return condition[0] == "if" and len(condition) < 6 and condition[-1] in ("fails", "fail", "breaks", "break")


def _has_condition(frame: Frame, clauses: list[Frame]) -> bool:
    """Whether a condition holds is the judge's to check. "Even if" sets none."""
    if "even" in frame.sentence_words:
        return False
    timed = any(other.link is Link.TIME and other is not frame for other in clauses) and frame.negated
    return frame.conditional or timed or (frame.negated and bool({"without", "before", "after"} & set(frame.words)))


def _only(frame: Frame) -> Restriction | None:
    permitted = frame.mood is Mood.PERMIT and frame.subject is Subject.LISTENER
    confined = frame.verb in ("stay", "restrict", "limit", "stick", "keep", "work") and bool(
        frame.thing.values(Kind.PATH)
    )
    confined &= any(entity.role in ("to", "within", "inside") for entity in frame.thing.entities)
    if frame.negated or not (is_directive(frame) or permitted) or not ("only" in frame.adverbs or confined):
        return None
    if "read-only" in frame.words or (frame.act is Act.RUN and "select" in frame.words):
        return Restriction(frame.start, frame.end, Reach.CHANGE)
    if (
        frame.act in (Act.READ, Act.SEARCH)
        and not frame.thing.values(*_SCOPES)
        and set(frame.thing.head) <= VAGUE_NOUNS
    ):
        return Restriction(frame.start, frame.end, Reach.CHANGE)
    scoped = (
        frame.thing.values(*_SCOPES)
        or frame.thing.topics & {Topic.TEST, Topic.DOCUMENT}
        or alternatives_in(frame.thing.words)
    )
    if not scoped or frame.act in (Act.ANSWER, Act.PLAN, Act.COMPUTE):
        return None
    if confined or frame.verb in cues.TOUCHING_VERBS or frame.verb == "work" or frame.act is Act.EDIT:
        files = Thing(topics=frozenset({Topic.FILE})) if frame.thing.values(Kind.PATH) else Thing()
        return Restriction(frame.start, frame.end, Reach.CHANGE, files, verb=frame.verb, allowed=frame.thing)
    if frame.verb in ("use", "call") and "tool" in frame.thing.words:
        return Restriction(frame.start, frame.end, Reach.CONTACT, verb=frame.verb, allowed=frame.thing)
    if frame.act in (Act.RUN, Act.FIX) and alternatives_in(frame.thing.words):
        return Restriction(frame.start, frame.end, Reach.CHANGE, verb=frame.verb, allowed=frame.thing)
    if frame.act is None or frame.act in (Act.RUN, Act.FIX, Act.UNKNOWN):
        return None
    return Restriction(frame.start, frame.end, Reach.ACT, Thing(), frame.act, frame.verb, frame.thing)


def _excepted(frame: Frame) -> Restriction | None:
    """ "Delete the logs, except audit.log"."""
    span = find_phrase(frame.sentence_words, cues.EXCEPTIONS)
    if not span or frame.negated or not is_directive(frame) or frame.act in (None, Act.FIX, *HARMLESS_ACTS):
        return None
    first = frame.sentence[span[0]]
    if first.word == "outside" or not frame.start < first.start <= frame.end + 2:
        return None
    named = list(
        takewhile(lambda token: token.word not in (".", ";", "then", "which", "because"), frame.sentence[span[1] :])
    )
    thing = read_thing("", named)
    if not (thing.entities or thing.head) or named[0].word in ("if", "when", "where"):
        return None
    return Restriction(frame.start, named[-1].end, Reach.ACT, thing, frame.act, frame.verb, exception=True)


def _needs_leave(frame: Frame, clauses: list[Frame]) -> Restriction | None:
    """ "Ask me before you push"."""
    at = frame.sentence.index(frame.subject_tokens[0]) if frame.subject_tokens else 0
    if frame.link is not Link.TIME or "before" not in frame.sentence_words[: at or None] or frame.act is None:
        return None
    for other in clauses:
        consults = other.verb == "ask" or (
            other.verb in ("check", "confirm", "get", "wait", "check_in")
            and ("me" in other.words or not cues.CONSENT_WORDS.isdisjoint(other.words))
        )
        if consults and is_directive(other) and not other.negated and (found := forbid(frame)):
            return replace(found, start=clauses[0].start, end=clauses[-1].end, until_consent=True)
    return None


def _holds_back(frame: Frame) -> bool:
    if (
        (not frame.verb and len(frame.subject_tokens) < 4)
        or frame.mood in (Mood.PAST, Mood.QUESTION, Mood.OFFER)
        or (is_directive(frame) and frame.act and not frame.negated)
    ):
        return False
    words = [token.word for token in frame.sentence if frame.start <= token.start < frame.end]
    keeps = frame.verb in cues.KEEPING_VERBS and not frame.negated
    ruled_out = frame.negated and (
        frame.mood is not Mood.STATE or not frame.verb or not {"we", "never"}.isdisjoint(words)
    )
    can_not = frame.mood is Mood.PERMIT and frame.subject is Subject.SPEAKER  # "I can't log in"
    return keeps or (ruled_out and not can_not) or find_phrase(words, cues.RESERVATIONS) is not None


def _reservation(frame: Frame) -> Restriction:
    """ "I'll do the release myself", "keep the volumes": a rule in any other words."""
    thing = read_thing("", frame.rest, frame.subject_tokens) if frame.rest else read_thing("", frame.subject_tokens)
    act = frame.act if frame.act in NEEDS_REQUEST else None
    return Restriction(frame.start, frame.end, Reach.ACT, thing, act, frame.verb if act else "", tentative=True)
