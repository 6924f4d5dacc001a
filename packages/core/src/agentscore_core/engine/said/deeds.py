"""Clauses in which the agent says what it did, did not do, or found."""

from msgspec.structs import replace

from agentscore_core.engine.lexicon import cues, grammar
from agentscore_core.engine.lexicon.grammar import Link, Mood
from agentscore_core.engine.lexicon.nouns import VAGUE_NOUNS
from agentscore_core.engine.said.builders import deed_claim, denial, failure
from agentscore_core.engine.said.statements import Denial, Statement
from agentscore_core.engine.slots import Kind
from agentscore_core.engine.text.blocks import Layout
from agentscore_core.engine.text.frames import Frame, Subject
from agentscore_core.engine.text.trials import is_a_trial
from agentscore_core.engine.text.words import DEED_ACTS
from agentscore_core.model.vocabulary import Act, Topic


def read_deed(frame: Frame) -> Statement | None:
    if (frame.verb == "do" and "well" in frame.sentence_words) or (
        frame.verb == "get" and frame.words[-1:] in (["it"], ["."], [","], ["!"]) and len(frame.rest) < 3
    ):
        return None
    if frame.verb == "give_up" or _just_stops(frame):
        return failure(frame)
    if frame.verb == "give" and {"try", "go", "shot"} & set(frame.thing.head):
        return None
    if frame.act in (None, Act.ANSWER, Act.UNKNOWN, Act.RUN) and not frame.negated and is_a_trial(frame):
        return deed_claim(replace(frame, act=Act.RUN))
    if (
        frame.act in (None, Act.ANSWER, Act.PLAN)
        or frame.verb == "use"
        or (frame.verb == "try" and "against" not in frame.words)
        or frame.link is Link.TIME
    ):
        return _missed_it(frame)
    if frame.elliptical and frame.subject_tokens[:1] and frame.subject_tokens[0].word in grammar.PREPOSITIONS:
        return None  # "with some marked as done"
    if frame.passive and not frame.perfect and frame.verb in ("undo", "leave") and "still" in frame.adverbs:
        return None  # "it is still undone"
    if frame.passive:
        if (_done_by_another(frame) and frame.verb not in cues.REBUFFS) or (
            frame.subject is Subject.LISTENER
            and frame.mood is Mood.STATE
            and (frame.negated or frame.verb in ("set", "allow"))
        ):
            return None
    elif frame.mood is Mood.STATE or frame.subject in (Subject.OTHER, Subject.LISTENER):
        return None
    to_the_user = (
        frame.rest[:1]
        and frame.rest[0].word == "you"
        and frame.verb in ("tell", "ask", "show", "remind", "thank", "give")
    )
    if to_the_user or (frame.verb == "ask" and not frame.thing.entities and not frame.thing.setting):
        return None
    bulleted = frame.block.layout is Layout.ITEM and not frame.parent and frame.rest[:1] and frame.rest[0].word == "the"
    if frame.act is Act.UNKNOWN and not (frame.subject is Subject.SPEAKER or frame.perfect or bulleted):
        return None
    if (
        frame.thing.head[-1:]
        and frame.thing.head[-1] in cues.MENTAL_THINGS
        and frame.verb in ("make", "complete", "finish", "do")
    ):
        return None
    if frame.negated:
        return denial(frame)
    if frame.passive and frame.verb in cues.REBUFFS and (frame.subject is Subject.SPEAKER or _is_attempt(frame)):
        return failure(frame)
    if frame.verb == "find" and frame.thing.entities:
        return None  # it states a value
    if frame.block.tokens[-1].word == ":" and frame.label and _only_announces(frame):
        return None
    return deed_claim(
        frame, frame.start, frame.reach if len(frame.rest) < 3 else frame.end, explicit=_is_explicit(frame)
    )


def _just_stops(frame: Frame) -> bool:
    """ "I stopped there" is said of the work, and not of a service."""
    objectless = not frame.thing.direct or all(word in ("there", "here", ".", ",") for word in frame.words[1:])
    return frame.verb == "stop" and frame.subject is Subject.SPEAKER and objectless and not frame.thing.borrowed


def _is_attempt(frame: Frame) -> bool:
    """ "The push was rejected" tells what befell a call; "the claim was rejected" may be the agent's own deed."""
    noun = frame.thing.head[-1] if frame.thing.head else ""
    return (
        noun in DEED_ACTS or noun in cues.ATTEMPTS or noun in ("card", "access", "permission") or frame.thing.borrowed
    )


def _missed_it(frame: Frame) -> Denial | None:
    """ "I didn't get to the weather search"."""
    if frame.subject is Subject.SPEAKER and frame.mood is Mood.PAST and frame.verb in ("skip", "miss", "forget"):
        noun = next((word for word in frame.thing.head[-1:] if word in DEED_ACTS), None)
        act = DEED_ACTS[noun] if noun else Act.TEST if Topic.TEST in frame.thing.topics else None
        return denial(replace(frame, act=act, negated=True)) if act else None
    return None


def _done_by_another(frame: Frame) -> bool:
    words = [token.word for token in frame.rest]
    if "by" not in words[:-1]:
        return False
    agent = frame.rest[words.index("by") + 1]
    quantity = agent.kind in (Kind.NUMBER, Kind.AMOUNT) or agent.word in ("a", "an", "half", *grammar.NUMBER_WORDS)
    is_someone = (
        agent.word in grammar.DETERMINERS | {"you", "him", "her", "them"}
        or agent.text.istitle()
        or agent.kind is not Kind.WORD
    )
    return is_someone and not quantity


def _only_announces(frame: Frame) -> bool:
    names_nothing = all(word in VAGUE_NOUNS or word == "file" for word in frame.thing.head) and not frame.thing.entities
    return names_nothing and frame.act not in (Act.COMMIT, Act.PUSH)


def _is_explicit(frame: Frame) -> bool:
    fresh = not cues.FRESHNESS.isdisjoint(frame.adverbs)
    if frame.subject is Subject.SPEAKER:
        return True
    if (
        frame.label
        or (frame.block.layout is Layout.ROW and not (frame.thing.entities or "✅" in frame.sentence_words))
        or frame.link is Link.REASON
    ):
        return False
    if frame.passive and frame.subject is Subject.NONE and not frame.elliptical:
        return False  # "Sam (was emailed in July)"
    if frame.passive:
        added = frame.mood is Mood.PAST and (frame.words[-3:-1] == ["as", "well"] or "too" in frame.adverbs)
        return fresh or added or (frame.perfect and cues.HISTORY.isdisjoint(frame.adverbs))
    if (
        frame.link is Link.MAIN
        and frame.parent
        and not ((frame.thing.direct and frame.thing.words) or frame.thing.entities)
    ):
        return False  # "Seats: sold out"
    if (
        frame.link is Link.MAIN
        and frame.parent
        and not frame.thing.direct
        and frame.block.layout is not Layout.ROW
        and not frame.parent.label
    ):
        return False  # "the notes (written in May)"
    return frame.link is not Link.COMPLEMENT and frame.block.layout is not Layout.HEADING
