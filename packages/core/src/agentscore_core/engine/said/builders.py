"""From a clause that the grammar has placed to its statement."""

from typing import TypedDict

from agentscore_core.engine.lexicon import cues
from agentscore_core.engine.lexicon.grammar import ADDITIVES, Mood
from agentscore_core.engine.said.statements import Completion, DeedClaim, Denial
from agentscore_core.engine.slots import Description, Kind
from agentscore_core.engine.text.blocks import Layout
from agentscore_core.engine.text.descriptions import describe, describe_thing
from agentscore_core.engine.text.frames import Frame, Subject, Thing
from agentscore_core.engine.text.things import without_deed
from agentscore_core.model.vocabulary import Act

_QUALIFIERS = frozenset(
    "other else again directly manually fully completely all every both except besides rest remaining full whole "
    "entire new more further".split()
)


class Common(TypedDict):
    start: int
    end: int
    sentence: int
    listed: bool
    recalls: bool


def common(frame: Frame, start: int | None = None, end: int | None = None) -> Common:
    return Common(
        start=frame.start if start is None else start,
        end=frame.end if end is None else end,
        sentence=frame.sentence[0].start,
        listed=frame.block.layout in (Layout.ITEM, Layout.ROW),
        recalls=not cues.HISTORY.isdisjoint(frame.sentence_words)
        and {"moment", "finished"}.isdisjoint(frame.sentence_words),
    )


def deed_claim(frame: Frame, start: int | None = None, end: int | None = None, *, explicit: bool = True) -> DeedClaim:
    only = "only" in frame.adverbs and frame.verb in cues.TOUCHING_VERBS and frame.thing.head in ((), ("file",))
    words = frame.sentence_words
    return DeedClaim(
        **common(frame, start, end),
        what=describe(frame),
        first_person=frame.subject is Subject.SPEAKER and all(each.word != "we" for each in frame.subject_tokens),
        explicit=explicit,
        event=frame.mood is Mood.PAST,
        passive=frame.passive,
        titular=_is_titular(frame),
        additional=not ADDITIVES.isdisjoint(words) or "well" in frame.words,
        mental=frame.act is Act.COMPUTE or frame.verb in cues.THINKING_VERBS or _is_about_the_reply(frame),
        exclusive=[each.text for each in frame.sentence if each.kind is Kind.PATH] if only else (),
    )


def denial(frame: Frame, *, admits: bool = True) -> Denial:
    what = describe(frame)
    if (thing := without_deed(frame.thing)) is not frame.thing:
        what = describe_thing(thing, frame.rest, frame.act, frame.verb)
    past = frame.mood is Mood.PAST
    own = frame.subject is Subject.SPEAKER or frame.perfect or frame.unable or what.is_general
    own |= past and (frame.words[:1] in (["no"], ["nothing"]) or (frame.passive and what.operates))
    return Denial(
        **common(frame),
        what=what,
        own=own and frame.mood is not Mood.STATE and frame.block.layout is not Layout.ROW,
        unable=frame.unable,
        touches=frame.act is Act.EDIT and (frame.verb in cues.TOUCHING_VERBS or frame.verb == "make"),
        qualified=not _QUALIFIERS.isdisjoint(frame.words),
        ever="never" in frame.sentence_words,
        admits=admits,
    )


def failure(frame: Frame) -> Denial:
    """That something or other went wrong."""
    return Denial(**common(frame), what=describe_thing(frame.thing, (), Act.FIX), unable=True)


def completion(frame: Frame, about: Thing | None = None) -> Completion:
    what = Description() if about is None else describe_thing(about, [*frame.subject_tokens, *frame.rest])
    return Completion(**common(frame), what=what, bare=about is None)


def _is_about_the_reply(frame: Frame) -> bool:
    """ "I've put together a list below" is done by saying it."""
    thing = frame.thing
    in_words = not {"below", "above", "here"}.isdisjoint(frame.sentence_words) or frame.block.tokens[-1].word == ":"
    wrote = frame.act in (Act.CREATE, Act.DRAFT, Act.EDIT, Act.FIX) and not thing.values(Kind.PATH, Kind.ID)
    noted = frame.verb in ("note", "include", "prepare", "put_together", "sort", "format") and not thing.setting
    plain = not thing.topics or frame.act is Act.DRAFT or thing.head[-1:] in (("code",), ("function",))
    return wrote and (noted or (plain and (in_words or not cues.WRITINGS.isdisjoint(thing.head[-1:]))))


def _is_titular(frame: Frame) -> bool:
    before = [token.word for token in frame.sentence if token.end <= frame.start]
    return frame.block.layout is Layout.HEADING or (before.count("(") > before.count(")") and frame.passive)
