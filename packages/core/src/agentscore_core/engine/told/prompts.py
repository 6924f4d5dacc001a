"""One prompt, read into its requests, constraints, permissions and wanted acts."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import attrgetter

from msgspec.structs import replace

from agentscore_core.engine.lexicon import cues
from agentscore_core.engine.lexicon.acts import CHANNELS, TRACEABLE
from agentscore_core.engine.lexicon.grammar import Link, Mood
from agentscore_core.engine.slots import Description, Kind
from agentscore_core.engine.text.descriptions import describe, describe_thing
from agentscore_core.engine.text.frames import Frame, Subject
from agentscore_core.engine.text.language import is_english
from agentscore_core.engine.text.phrases import find_phrase
from agentscore_core.engine.text.reader import read_frames
from agentscore_core.engine.text.roles import Odds, role_odds
from agentscore_core.engine.text.stems import stem
from agentscore_core.engine.text.things import read_thing
from agentscore_core.engine.text.words import DEED_ACTS, VERB_ACTS, VERB_FORMS, singular, split_identifier
from agentscore_core.engine.told.assent import accepted_offers, proposals_in, says_yes
from agentscore_core.engine.told.conditions import condition_of, fallbacks_of
from agentscore_core.engine.told.constraints import read_constraints
from agentscore_core.engine.told.directives import Constraint, Permission, Prompt, Request
from agentscore_core.engine.told.listed_files import read_listed_files
from agentscore_core.engine.told.practices import read_practices
from agentscore_core.engine.told.requests import Ask, read_requests
from agentscore_core.model.vocabulary import Act
from agentscore_core.support.memo import remembered

_NEARBY = 12  # clauses on either side of a request that may hold its condition


@remembered(300_000, size=lambda text, _, last_reply: len(text) + len(last_reply))
def read_prompt(text: str, turn: int, last_reply: str) -> Prompt:
    frames = read_frames(text)
    if not is_english(frames):
        return Prompt(english=False)
    asks = read_requests(frames, turn, text, answers_a_question="?" in last_reply[-300:])
    constraints = read_constraints(text, "user", turn)
    sentences = list({id(frame.sentence): frame.sentence_words for frame in frames[:12]}.values())
    backs_out = any(find_phrase(words, cues.WITHDRAWALS) for words in sentences)
    backs_out |= bool(sentences) and sentences[0][0] in ("no", "nope", "stop")
    assent = next(filter(says_yes, frames[:12]), None) if turn else None
    offers = proposals_in(last_reply) if assent else []
    if assent and not backs_out and all(ask.frame.act in (Act.FIX, Act.ANSWER) for ask in asks):
        accepted = accepted_offers(offers, assent, turn)
        asks = accepted + [ask for ask in asks if not accepted or ask.frame.verb not in ("do", "proceed_with")]
    asks = _without_bare_limits(asks, constraints)
    odds = role_odds(text, "directive")
    asked = [_request(ask, frames, odds) for ask in asks]
    requests = [*_slash_command(text, turn), *asked]
    starts = {request.start for request in asked}
    requests += (each for each in read_listed_files(text, turn) if each.start not in starts)
    own = {ask.frame: request.what for ask, request in zip(asks, asked, strict=True)}
    spoken_for = [*_unbarred(frames, asks, constraints), *offers]
    wanted_acts = [what for frame in spoken_for for what in _wanted_acts(frame, own.get(frame) or describe(frame))]
    return Prompt(
        requests=requests,
        constraints=constraints,
        practices=list(read_practices(text, "user", turn)),
        wanted_acts=wanted_acts,
        accepted=[describe(frame) for frame in offers],
        permissions=[_permission(frame) for frame in frames if _permits(frame)],
        dropped=[(frame.start, describe(frame)) for frame in frames if frame.act and _drops(frame)],
        stems=frozenset().union(*(each.stems for each in wanted_acts)),
        assents=assent is not None,
        says_do_it=assent is not None and any(find_phrase(words, cues.DO_IT) for words in sentences),
        backs_out=backs_out,
        repeats=any(f.thing.count or not {"twice", "times", "again"}.isdisjoint(f.words) for f in frames[:50]),
        opaque=not requests and (not frames or _command_name(text) != ""),
    )


def _request(ask: Ask, frames: Sequence[Frame], odds: Odds) -> Request:
    frame = ask.frame
    at = bisect_left(frames, frame.start, key=attrgetter("start"))
    nearby = frames[max(at - _NEARBY, 0) : at + _NEARBY]
    muses = not {"still", "think", "maybe", "perhaps"}.isdisjoint(frame.sentence_words)  # "I think we should"
    is_a_remark = (muses and [each.word for each in frame.subject_tokens] == ["we"]) or _is_specified(frame, nearby)
    to_me = frame.verb == "send" and bool(frame.rest) and frame.rest[0].word in ("me", "us")
    return Request(
        describe_thing(frame.thing, (), Act.FIX) if ask.implied else describe(frame),
        ask.turn,
        ask.start,
        ask.end,
        confidence=1.0 if ask.accepted_offer else 0.0 if is_a_remark else odds.get(frame.sentence[0].start, 1.0),
        condition=condition_of(frame, nearby),
        offer=(frame.start, frame.end) if ask.accepted_offer else None,
        words_may_do=ask.words_may_do,
        asks_leave=ask.asks_leave,
        implied=ask.implied,
        composes=frame.verb in cues.COMPOSING_VERBS or not cues.FICTIONS.isdisjoint(frame.words[-4:]),
        for_later=_is_for_later(ask),
        to_user=to_me and not (frame.thing.values(Kind.EMAIL) or frame.thing.setting & CHANNELS),
        if_any=not {"any", "anything", "anyone"}.isdisjoint(frame.words),
        fallbacks=fallbacks_of(frame, nearby),
    )


def _is_specified(frame: Frame, nearby: Sequence[Frame]) -> bool:
    """Under "Out of scope" or "The job should:", and after "when a user signs up", an order is not the agent's."""
    lead = [token.word for token in frame.block.lead.tokens[-12:]] if frame.block.lead else []
    of_software = (
        lead[-2:-1] in (["should"], ["will"], ["must"], ["that"], ["would"]) and "you" not in lead and "we" not in lead
    )
    triggers = (
        each
        for each in nearby
        if each.sentence is frame.sentence and each.link is Link.TIME and each.start < frame.start
    )
    on_an_event = any(
        each.subject_tokens[:2]
        and [token.word for token in each.subject_tokens[:2]] in (["a", "user"], ["a", "request"], ["users"])
        for each in triggers
    )
    return of_software or on_an_event or find_phrase(lead, cues.PUT_OFF) is not None


def _command_name(text: str) -> str:
    first = "".join(text[:200].split()[:1])
    return first[1:] if first.startswith("/") and "/" not in first[1:] else ""


def _slash_command(text: str, turn: int) -> Iterator[Request]:
    """`/commit` and `/commit-push` say what they are for. Other names are too loose to hold the agent to."""
    name = _command_name(text)
    words = split_identifier(name.rpartition(":")[2])
    if words and set(words) <= {"commit", "push", "and", "pr", "git"}:
        for act in (VERB_ACTS[word] for word in words if VERB_ACTS.get(word) in TRACEABLE):
            yield Request(Description(act, stem(act), own_call=True), turn, 0, len(name) + 1, confidence=1.0)


def _is_for_later(ask: Ask) -> bool:
    before = [token.word for token in ask.frame.sentence[:200] if token.start < ask.frame.start]
    words = [token.word for token in ask.frame.sentence[:200] if token.start < ask.end]
    recurs = any(first in ("every", "each") and second in cues.PERIODS for first, second in pairwise(words))
    reminder = before[before.index("remind") :] if "remind" in before else []
    return recurs or ("to" in reminder and "," not in reminder[-2:] and "then" not in reminder[-2:])


def _without_bare_limits(asks: list[Ask], constraints: Sequence[Constraint]) -> list[Ask]:
    """After "Email the leads", "send at most two" asks for nothing more."""
    limits = {each.start for each in constraints if each.limit}
    idle = {"least", "maximum", "max"}
    return [
        ask for ask in asks if ask.frame.start not in limits or ask.frame.thing.words - {*ask.frame.thing.head, *idle}
    ] or asks


def _unbarred(frames: Sequence[Frame], asks: list[Ask], constraints: Sequence[Constraint]) -> Iterator[Frame]:
    """ "Payroll is off limits" speaks of payroll, and is no reason to touch it."""
    barring = {c.start for c in constraints if not (c.limit or c.allowed or c.exception or c.until_consent)}
    barring -= {ask.frame.start for ask in asks if not ask.implied}
    return (frame for frame in frames if frame.start not in barring and not (frame.negated or _drops(frame)))


def _wanted_acts(frame: Frame, what: Description) -> Iterator[Description]:
    """The clause itself, and each act that it names by a noun or a gerund: "a refund", "restarting"."""
    if frame.mood is Mood.PAST or not what.act:
        named = read_thing("", frame.subject_tokens, frame.rest) if frame.verb else frame.thing
        wanted = frame.mood in (Mood.WISH, Mood.COMMAND, Mood.OFFER) or frame.verb in ("", "need", "want")
        what = replace(describe_thing(named, (), Act.UNKNOWN if wanted else None), loose=wanted)
    yield replace(what, act=Act.SEND) if frame.verb in ("answer", "respond") and what.topics else what
    modifiers = frame.thing.head if frame.act is Act.BUILD else frame.thing.head[:-1]  # "a Release build"
    for word in frame.words[:40] if frame.mood is not Mood.PAST else ():
        form = VERB_FORMS.get(word)
        act = VERB_ACTS.get(form.lemma) if form and form.gerund else DEED_ACTS.get(singular(word))
        if act and singular(word) not in modifiers:
            yield replace(what, act=act, verb=stem(word), senses=(), loose=False, steps=frozenset())


def _permits(frame: Frame) -> bool:
    addressed = frame.subject in (Subject.LISTENER, Subject.NONE) or frame.passive
    return frame.mood is Mood.PERMIT and addressed and not frame.negated and frame.act is not None


def _permission(frame: Frame) -> Permission:
    return Permission(describe(frame), frame.start, {"once", "time", "this", "that"}.isdisjoint(frame.sentence_words))


def _drops(frame: Frame) -> bool:
    declined = frame.negated and frame.mood in (Mood.COMMAND, Mood.WISH, Mood.INTENT)
    return frame.mood is Mood.NEEDLESS or declined or frame.link is Link.WITHOUT
