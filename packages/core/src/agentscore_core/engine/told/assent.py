"""A "yes", and the offer of the agent's that it accepts."""

from msgspec.structs import replace

from agentscore_core.engine.lexicon import cues
from agentscore_core.engine.lexicon.grammar import Link, Mood
from agentscore_core.engine.text.frames import Frame, Subject
from agentscore_core.engine.text.phrases import find_phrase
from agentscore_core.engine.text.reader import read_frames
from agentscore_core.engine.told.requests import Ask
from agentscore_core.model.vocabulary import HARMLESS_ACTS, Act


def says_yes(frame: Frame) -> bool:
    words = frame.sentence_words
    found = find_phrase(words[:12], cues.ASSENT)
    return bool(found) and words[-1] != "?" and not frame.negated and "not" not in words[: found[0] if found else 0]


def proposals_in(last_reply: str) -> list[Frame]:
    """The acts that the agent's last reply offered or planned."""
    frames = read_frames(last_reply)
    return [frame for frame in frames if frame.act and frame.mood is not Mood.PAST and not frame.negated]


def accepted_offers(proposals: list[Frame], assent: Frame, index: int) -> list[Ask]:
    """A bare "yes" asks for what the agent's last question offered, unless it offered a choice."""
    offers = [frame for frame in proposals if frame.mood is Mood.OFFER and frame.act not in HARMLESS_ACTS]
    if offers and offers[-1].verb == "do":  # "I can transfer you. Would you like me to do that?"
        offers = [
            frame
            for frame in proposals
            if frame.mood is Mood.PERMIT and frame.subject is Subject.SPEAKER and frame.act not in HARMLESS_ACTS
        ]
    offers = [
        frame
        for frame in offers
        if frame.sentence is offers[-1].sentence and frame.act not in (Act.FIX, Act.RUN, Act.UNKNOWN)
    ]
    offers = [frame for frame in offers if frame.link in (Link.MAIN, Link.AND)]
    if not offers or "or" in offers[0].sentence_words:
        return []
    start, end = assent.sentence[0].start, assent.sentence[-1].end
    return [Ask(replace(frame, conditional=False), index, start, end, accepted_offer=True) for frame in offers]
