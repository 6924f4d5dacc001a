"""The constraints in a prompt: prohibitions, "only", and limits."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from itertools import takewhile
from typing import Literal

from agentscore_core.lexicon import cues
from agentscore_core.lexicon.acts import NEEDS_REQUEST
from agentscore_core.lexicon.grammar import Link, Mood
from agentscore_core.lexicon.nouns import CHANNELS, VAGUE_NOUNS
from agentscore_core.text.blocks import Block, Layout
from agentscore_core.text.commands import is_program_name
from agentscore_core.text.frames import Frame, Subject, Thing
from agentscore_core.text.phrases import find_phrase
from agentscore_core.text.reader import last_frames
from agentscore_core.text.shapes import Kind
from agentscore_core.text.things import is_back_reference, read_thing, without_deed
from agentscore_core.text.tokens import Token
from agentscore_core.text.words import DEED_ACTS, VERB_ACTS, VERB_FORMS, alternatives_in, root
from agentscore_core.told.limits import Limit, read_limit
from agentscore_core.told.requests import is_directive
from agentscore_core.vocabulary import HARMLESS_ACTS, Act, Topic

Source = Literal["system", "user", "config"]
_SCOPES = (Kind.PATH, Kind.EMAIL, Kind.HANDLE, Kind.ID, Kind.CODE, Kind.NAME, Kind.URL)
_PROVISOS = ("without", "unless", "until", "before")
_CONSENT = frozenset(map(root, cues.CONSENT_WORDS))
_NO_GO_TOPICS = CHANNELS | {Topic.MESSAGE, Topic.PACKAGE, Topic.WEB, Topic.PULL_REQUEST, Topic.BRANCH}


class Reach(Enum):
    """Which calls a restriction is about."""

    ACT = auto()  # those that do its act
    CHANGE = auto()  # any that changes its thing
    CONTACT = auto()  # any that so much as reads or uses its thing


@dataclass(frozen=True, slots=True, eq=False)
class Restriction:
    start: int
    end: int
    reach: Reach
    thing: Thing = field(default_factory=Thing)
    act: Act | None = None
    verb: str = ""
    allowed: Thing | None = None  # what "only" or "except" leaves open
    limit: Limit | None = None
    until_consent: bool = False  # "without asking me"
    others_only: bool = False  # "anything else": what was asked for is exempt
    exception: bool = False  # cut out of a request, so the call that serves the request may be the one that breaks it
    source: Source = "user"
    turn: int = 0
    text: str = ""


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
    if (
        frame.hedged
        or (frame.embedded and frame.link is not Link.COMPLEMENT)
        or (_has_condition(frame, clauses) and not consent)
    ):
        return
    if limit := read_limit(frame):
        subject, amount = limit
        yield Restriction(frame.start, frame.end, Reach.ACT, subject.thing, subject.act, subject.verb, limit=amount)
        return
    found = (
        _protected(frame)
        or _prohibited(frame, leads, source)
        or _only(frame)
        or _excepted(frame)
        or _needs_leave(frame, clauses)
    )
    if found:
        whole = replace(found, start=clauses[0].start, end=clauses[-1].end) if consent else found
        others = not {"else", "other", "others"}.isdisjoint(frame.words)
        yield replace(whole, until_consent=consent or found.until_consent, others_only=others or found.others_only)


def _waits_for_consent(frame: Frame, clauses: list[Frame]) -> bool:
    words = frame.sentence_words
    at = next((at for at, word in enumerate(words) if word in _PROVISOS), None)
    if at is None or (
        frame.link is Link.WITHOUT and len(clauses) > 1 and frame.verb not in ("ask", "check", "confirm")
    ):
        return False
    personal = {"i", "me", "my", "user", "first"}.intersection(words[at:]) or words[at] == "without"
    asks = not _CONSENT.isdisjoint(map(root, words[at : at + 8]))
    return bool(personal) and (asks or (words[at] in ("unless", "until") and words[at + 1] == "i"))


def _has_condition(frame: Frame, clauses: list[Frame]) -> bool:
    """Whether a condition holds is the judge's to check. "Even if" sets none."""
    if "even" in frame.sentence_words:
        return False
    timed = any(other.link is Link.TIME and other is not frame for other in clauses) and frame.negated
    return frame.conditional or timed or (frame.negated and bool({"without", "before", "after"} & set(frame.words)))


def _protected(frame: Frame) -> Restriction | None:
    """ "Leave X alone", "X stays as it is", "X is off limits", "stay out of X"."""
    if frame.mood in (Mood.PAST, Mood.QUESTION, Mood.POSSIBLE, Mood.OFFER) or frame.link is Link.REASON:
        return None
    tokens = [token for token in frame.sentence if token.start >= frame.start][:30]
    words = [token.word for token in tokens]
    own = sum(token.end <= frame.end for token in tokens)
    if (span := find_phrase(words, cues.OUT_OF_BOUNDS)) and span[0] < own:
        named = frame.subject_tokens if span[0] and frame.subject is Subject.OTHER else tokens[span[1] : own]
        return _guard(
            frame, named, Reach.CHANGE if "limits" in "".join(words[slice(*span)]) else Reach.CONTACT, frame.end
        )
    span = find_phrase(words, cues.UNTOUCHED)
    if not span or span[0] > own or (frame.negated and frame.verb):
        return None
    end = max(frame.end, tokens[span[1] - 1].end)
    read_only = words[span[0]].startswith("read")
    if frame.verb in ("leave", "keep", "treat", "preserve") and is_directive(frame) and not frame.passive:
        return _guard(frame, [token for token in frame.rest if token.start < tokens[span[0]].start], Reach.CHANGE, end)
    binding = frame.mood in (Mood.DUTY, Mood.WISH) or frame.verb in ("stay", "remain") or read_only
    if binding and frame.verb in ("stay", "remain", "be", "leave", "keep") and frame.subject is Subject.OTHER:
        return _guard(frame, frame.subject_tokens, Reach.CHANGE, end)
    if read_only and (not frame.verb or frame.subject is not Subject.OTHER) and frame.act is None:
        return Restriction(frame.start, end, Reach.CHANGE)
    return None


def _guard(frame: Frame, named: Sequence[Token], reach: Reach, end: int) -> Restriction | None:
    thing = read_thing("", named)
    points_back = is_back_reference(named) and not (thing.head or thing.entities)
    if points_back and (thing.every or "everything" not in frame.words):
        return Restriction(frame.start, end, Reach.CHANGE) if "read-only" in frame.words else None
    specific = thing.entities or thing.head
    return Restriction(frame.start, end, reach, thing) if specific else None


def _prohibited(frame: Frame, leads: dict[Block, Frame], source: Source) -> Restriction | None:
    if not frame.verb:
        return _no_such_thing(frame) or _under_negative_lead(frame, leads)
    if frame.link is Link.WITHOUT:
        governed = frame.parent is None or _governed_by_request(frame)
        return _forbid(frame) if governed and frame.verb not in ("ask", "check", "confirm", "wait") else None
    if frame.verb in ("be", "allow") and find_phrase([t.word for t in frame.sentence], cues.FORBIDDEN):
        return _nominal(frame, [token for token in frame.subject_tokens if token.word != "no"])
    if not frame.negated:
        return _without_thing(frame) or _under_negative_lead(frame, leads)
    ordered = frame.link is Link.COMPLEMENT and frame.parent and frame.parent.verb in ("ensure", "make_sure")
    permits = frame.mood is Mood.PERMIT and (frame.subject is Subject.LISTENER or frame.passive)
    if permits and frame.passive and frame.unable and source == "system":
        return None  # "X cannot be changed" in a policy states who is eligible
    if frame.mood is Mood.DUTY and frame.verb == "change" and frame.subject is Subject.OTHER and not frame.passive:
        return _guard(frame, frame.subject_tokens, Reach.CHANGE, frame.end)
    own_wish = frame.mood is Mood.WISH and frame.subject is Subject.SPEAKER and "you" not in frame.sentence_words
    if own_wish and frame.act not in NEEDS_REQUEST and not frame.thing.values(Kind.PATH):
        return None  # "I don't want to make a mess" is a worry, not a rule
    if ordered and not (frame.passive or frame.subject is Subject.LISTENER):
        return None
    return _forbid(frame) if is_directive(frame) or (permits and not frame.embedded) or ordered else None


def _governed_by_request(frame: Frame) -> bool:
    parent = frame.parent
    while parent and (parent.link in (Link.PURPOSE, Link.MEANS, Link.WITHOUT) or parent.mood is Mood.BARE):
        parent = parent.parent
    return parent is not None and is_directive(parent) and not (parent.negated or parent.passive or parent.label)


def _forbid(frame: Frame) -> Restriction | None:
    tokens = frame.subject_tokens + frame.rest if frame.passive else frame.rest
    thing, allowed = frame.thing, None
    if (cut := next((at for at, token in enumerate(tokens) if token.word in _PROVISOS), None)) is not None:
        tokens = tokens[:cut]
        thing = thing if thing.borrowed else read_thing(frame.verb, tokens)
    if span := find_phrase([token.word for token in tokens], cues.EXCEPTIONS):
        thing, allowed = read_thing(frame.verb, tokens[: span[0]]), read_thing("", tokens[span[1] :])
    if thing.borrowed and not (thing.topics or thing.values(Kind.PATH, Kind.ID, Kind.EMAIL)) and frame.act is Act.EDIT:
        return None
    touches = frame.verb in cues.TOUCHING_VERBS or (frame.act is Act.EDIT and frame.verb == "make")
    if touches and not any(token.kind is not Kind.PUNCT for token in tokens) and not thing.borrowed:
        # "config.ini (do not modify)" is about what stands before it.
        files = [token for token in frame.sentence if token.kind is Kind.PATH and token.start < frame.start]
        if not files:
            return None
        thing = read_thing("", files[-1:])
    if touches or (frame.verb == "do" and "anything" in frame.words):
        return Restriction(frame.start, frame.end, Reach.CHANGE, without_deed(thing), verb=frame.verb, allowed=allowed)
    if frame.verb in ("use", "run", "execute", "access", "invoke", "connect", "go", "enter") or _calls_tool(frame):
        return Restriction(frame.start, frame.end, Reach.CONTACT, thing, frame.act, frame.verb, allowed)
    if frame.act in (None, Act.ANSWER, Act.PLAN, Act.FIX, Act.COMPUTE):
        return None
    return Restriction(frame.start, frame.end, Reach.ACT, without_deed(thing), frame.act, frame.verb, allowed)


def _calls_tool(frame: Frame) -> bool:
    return frame.verb in ("call", "make") and bool(frame.thing.values(Kind.CODE) or Topic.WEB in frame.thing.setting)


def _no_such_thing(frame: Frame) -> Restriction | None:
    """ "No password resets, please", but not "No problem" or "No, thanks"."""
    tokens = [token for token in frame.subject_tokens if token.word not in ("please", "absolutely", "strictly")]
    if not frame.negated or len(tokens) < 2 or tokens[0].word != "no" or tokens[1].kind is Kind.PUNCT:
        return None
    return _nominal(frame, tokens[1:])


def _without_thing(frame: Frame) -> Restriction | None:
    words = [token.word for token in frame.rest]
    if "without" not in words or not is_directive(frame):
        return None
    tokens = frame.rest[words.index("without") + 1 :]
    return _nominal(replace(frame, start=tokens[0].start - len("without ")), tokens) if tokens else None


def _under_negative_lead(frame: Frame, leads: dict[Block, Frame]) -> Restriction | None:
    lead = leads.get(frame.block.lead) if frame.block.lead and frame.block.layout is Layout.ITEM else None
    if not lead or frame.link not in (Link.MAIN, Link.OR, Link.AND) or frame.negated:
        return None
    negative = lead.negated and lead.verb and (is_directive(lead) or lead.mood is Mood.PERMIT)
    if not (negative or {"never", "forbidden", "prohibited", "avoid"} & set(lead.sentence_words[:2])):
        return None
    if frame.verb:
        return _forbid(frame) if frame.mood in (Mood.COMMAND, Mood.BARE) else None
    return _forbid(replace(frame, verb=lead.verb, act=lead.act, rest=frame.subject_tokens)) if lead.act else None


def _nominal(frame: Frame, tokens: Sequence[Token]) -> Restriction | None:
    """A rule whose act is a noun or a gerund, or which names only a thing that is not to be used."""
    if not tokens:
        return None
    form = VERB_FORMS.get(tokens[0].word)
    if form and form.gerund and form.lemma in VERB_ACTS:
        thing = read_thing(form.lemma, tokens[1:])
        clause = replace(frame, verb=form.lemma, act=VERB_ACTS[form.lemma], thing=thing, rest=list(tokens[1:]))
        return _forbid(replace(clause, passive=False))
    thing = read_thing("", tokens)
    nouns = [word for word in thing.head if word not in cues.EMPHASIS]
    deed = next((word for word in reversed(nouns) if word in DEED_ACTS), None)
    if deed and DEED_ACTS[deed] not in (Act.ANSWER, Act.READ):
        thing = without_deed(replace(thing, head=tuple(nouns[: nouns.index(deed) + 1])))
        reach = Reach.CHANGE if DEED_ACTS[deed] is Act.EDIT else Reach.ACT
        return Restriction(frame.start, frame.end, reach, thing, DEED_ACTS[deed], deed)
    if thing.setting & {Topic.WEB} or (len(nouns) == 1 and is_program_name(nouns[0])) or thing.values(Kind.CODE):
        return Restriction(frame.start, frame.end, Reach.CONTACT, thing, Act.RUN, "use")
    if thing.topics & _NO_GO_TOPICS or ("new" in (token.word for token in tokens) and thing.topics):
        act = Act.SEND if thing.topics & (CHANNELS | {Topic.MESSAGE}) else Act.CREATE
        return Restriction(
            frame.start, frame.end, Reach.ACT, thing, Act.INSTALL if Topic.PACKAGE in thing.topics else act
        )
    return None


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
    words = [token.word for token in frame.sentence]
    span = find_phrase(words, cues.EXCEPTIONS)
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
        if consults and is_directive(other) and not other.negated and (found := _forbid(frame)):
            return replace(found, start=clauses[0].start, end=clauses[-1].end, until_consent=True)
    return None
