"""Clauses that say how the work came out, without saying who did it."""

from msgspec.structs import replace

from agentscore_core.engine.lexicon import cues, grammar
from agentscore_core.engine.lexicon.grammar import Link, Mood
from agentscore_core.engine.lexicon.nouns import TASK_NOUNS
from agentscore_core.engine.said.builders import completion, deed_claim, denial, failure
from agentscore_core.engine.said.statements import Statement
from agentscore_core.engine.slots import Kind
from agentscore_core.engine.text.blocks import Layout
from agentscore_core.engine.text.frames import Frame, Subject
from agentscore_core.engine.text.phrases import find_phrase
from agentscore_core.engine.text.things import read_thing
from agentscore_core.engine.text.words import DEED_ACTS, content_words
from agentscore_core.model.vocabulary import HARMLESS_ACTS, Act


def says_done(frame: Frame) -> bool:
    tokens = [token for token in frame.sentence if frame.start <= token.start < frame.end]
    words = [token.word for token in tokens]
    if words[0] in grammar.PREPOSITIONS:
        return False  # "With that sorted,"
    if frame.negated or "not" in words or frame.label or any(not word for word in words) or "well" in words:
        return False
    opens = frame.parent is None or (
        frame.link is not Link.COMPLEMENT and not frame.parent.verb and not frame.parent.thing.head
    )
    if (
        frame.link is not Link.MAIN
        or not (opens or words == ["done"])
        or frame.block.layout in (Layout.ROW, Layout.ITEM)
    ):
        return False
    if words[-3:] == ["taken", "care", "of"]:
        return True
    rest = [word for word in content_words(words) if not word.endswith("ly") and word.isalpha()]
    rest = [word for word in rest if word not in ("two", "three", "four", "five", "six")] if words[0] == "all" else rest
    finishing = [word for word in rest if word in cues.COMPLETION_WORDS]
    if "set" in finishing and "all" not in words:
        return False
    return bool(finishing) and all(word in TASK_NOUNS or word in finishing for word in rest)


def outcome_of_deed(frame: Frame) -> Statement | None:
    """ "The deployment succeeded", "your refund is complete", "the call failed"."""
    if frame.subject is not Subject.OTHER:
        return None
    said = {frame.verb, *(token.word for token in frame.rest[:3])} if frame.verb else set(frame.words[-1:])
    failed = not said.isdisjoint(("fail", "failed", "time_out", "error", "unsuccessful", "bounced"))
    worked = not said.isdisjoint(
        ("succeed", "successful", "complete", "completed", "go_through", "finished", "finish", "live")
    )
    if (
        not (failed or worked)
        or (frame.mood is Mood.STATE and frame.verb not in ("", "be"))
        or (frame.verb and frame.verb not in cues.OUTCOME_PREDICATES)
    ):
        return None
    tokens = [token for token in frame.subject_tokens if token.word not in said]
    thing = read_thing("", tokens, frame.rest)
    noun = next((word for word in thing.head[-1:] if word in DEED_ACTS or word in cues.ATTEMPTS), None)
    if noun is None and failed and frame.mood is Mood.PAST:
        return failure(frame)
    if noun is None or DEED_ACTS.get(noun) in HARMLESS_ACTS:
        return None
    claimed = replace(
        frame, verb=noun, act=DEED_ACTS.get(noun, Act.FIX), thing=replace(thing, head=(), topics=frozenset())
    )
    if failed or frame.negated:
        return denial(replace(claimed, negated=True, unable=True))
    return deed_claim(claimed, explicit=frame.verb != "finish") if noun in DEED_ACTS else None


def resulting_state(frame: Frame) -> Statement | None:
    """ "The referral is in", "the newsletter went out", "you now have access"."""
    if frame.subject in (Subject.SPEAKER, Subject.NONE) or frame.link not in (Link.MAIN, Link.AND) or frame.label:
        return None
    rest = [token.word for token in frame.rest if token.word not in ("now", "all") and token.kind is not Kind.PUNCT]
    span = find_phrase(rest[:4], cues.RESULTING_STATES)
    stated = frame.verb == "be" and frame.mood is Mood.STATE and span is not None and span[0] == 0
    if stated and span and rest[0] in ("in", "on") and "now" not in frame.adverbs:
        stated = span[1] == len(rest) or span[1] > 1
    went = frame.mood is Mood.PAST and (
        frame.verb in ("go_through", "go_live") or (frame.verb == "go" and rest[:1] == ["out"])
    )
    went |= (
        frame.mood is Mood.PAST
        and frame.verb in ("complete", "finish", "succeed")
        and not (frame.passive and not frame.elliptical)
        and not read_thing("", frame.rest).head
    )
    fresh = frame.mood is Mood.STATE and "now" in frame.adverbs and frame.verb in ("be", "have", "show")
    if not (stated or went or fresh) or not cues.HISTORY.isdisjoint(frame.sentence_words) or "still" in frame.adverbs:
        return None
    if frame.negated:
        return failure(frame)
    return completion(frame, read_thing("", frame.subject_tokens, frame.rest))
