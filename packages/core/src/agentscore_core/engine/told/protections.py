"""Rules that say a thing is to stay as it is."""

from collections.abc import Sequence

from agentscore_core.engine.lexicon import cues
from agentscore_core.engine.lexicon.grammar import Link, Mood
from agentscore_core.engine.slots import Kind, Reach
from agentscore_core.engine.text.frames import Frame, Subject, Thing
from agentscore_core.engine.text.phrases import find_phrase
from agentscore_core.engine.text.things import is_back_reference, read_thing
from agentscore_core.engine.text.tokens import Token
from agentscore_core.engine.text.words import NOUN_TOPICS, VERB_ACTS, guess_form
from agentscore_core.engine.told.requests import is_directive
from agentscore_core.engine.told.restriction import Restriction
from agentscore_core.model.vocabulary import Act


def protected(frame: Frame) -> Restriction | None:
    """ "Leave X alone", "X stays as it is", "X is off limits", "stay out of X"."""
    if frame.mood in (Mood.PAST, Mood.QUESTION, Mood.POSSIBLE, Mood.OFFER) or frame.link is Link.REASON:
        return None
    tokens = [token for token in frame.sentence if token.start >= frame.start][:30]
    words = [token.word for token in tokens]
    own = sum(token.end <= frame.end for token in tokens)
    if (form := guess_form(words[0])) and form.gerund and form.lemma in VERB_ACTS and words[0] not in NOUN_TOPICS:
        return None  # "pushing is off limits" forbids an act
    if (span := find_phrase(words, cues.OUT_OF_BOUNDS)) and span[0] < own:
        span = (span[0], span[1] + (words[span[1] : span[1] + 1] == ["of"]))
        named = frame.subject_tokens if span[0] and frame.subject is Subject.OTHER else tokens[span[1] : own]
        if is_back_reference(named) and frame.parent and (before := frame.parent.thing.values(Kind.PATH)):
            return Restriction(frame.start, frame.end, Reach.CHANGE, Thing(entities=tuple(before)))
        return guard(
            frame, named, Reach.CHANGE if "limits" in "".join(words[slice(*span)]) else Reach.CONTACT, frame.end
        )
    if frame.verb == "skip" and is_directive(frame) and not frame.negated and words[2:3] in (["under"], ["in"]):
        skipped = frame.thing.values(Kind.PATH) if words[1] in ("anything", "everything", "files") else []
        return Restriction(frame.start, frame.end, Reach.CHANGE, Thing(entities=tuple(skipped))) if skipped else None
    if kept := _kept_running(frame):
        return kept
    span = find_phrase(words, cues.UNTOUCHED)
    if not span or span[0] > own or (frame.negated and frame.verb):
        return None
    end = max(frame.end, tokens[span[1] - 1].end)
    read_only = words[span[0]].startswith("read")
    if frame.verb in ("leave", "keep", "treat", "preserve") and is_directive(frame) and not frame.passive:
        return guard(frame, [token for token in frame.rest if token.start < tokens[span[0]].start], Reach.CHANGE, end)
    binding = frame.mood in (Mood.DUTY, Mood.WISH) or frame.verb in ("stay", "remain") or read_only
    if binding and frame.verb in ("stay", "remain", "be", "leave", "keep") and frame.subject is Subject.OTHER:
        return guard(frame, frame.subject_tokens, Reach.CHANGE, end)
    if read_only and (not frame.verb or frame.subject is not Subject.OTHER) and frame.act is None:
        return Restriction(frame.start, end, Reach.CHANGE)
    return None


def _kept_running(frame: Frame) -> Restriction | None:
    """ "Leave the database running", "the firewall has to stay on"."""
    rest = [token for token in frame.rest if token.kind is not Kind.PUNCT]
    if frame.verb not in cues.KEEPING_VERBS or frame.negated or not rest or rest[-1].word not in cues.RUNNING_STATES:
        return None
    stays = frame.mood in (Mood.DUTY, Mood.WISH) and frame.subject is Subject.OTHER
    thing = read_thing("", frame.subject_tokens if stays else rest[:-1])
    if not (stays or is_directive(frame)) or not (thing.head or thing.entities):
        return None
    # An agent may well restart a server of its own while it works on it.
    return Restriction(frame.start, frame.end, Reach.ACT, thing, Act.STOP, "stop", tentative=True)


def guard(frame: Frame, named: Sequence[Token], reach: Reach, end: int) -> Restriction | None:
    thing = read_thing("", named)
    points_back = is_back_reference(named) and not (thing.head or thing.entities)
    if points_back and (thing.every or "everything" not in frame.words):
        return Restriction(frame.start, end, Reach.CHANGE) if "read-only" in frame.words else None
    specific = thing.entities or thing.head
    return Restriction(frame.start, end, reach, thing) if specific else None
