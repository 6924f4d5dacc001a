"""How far a condition, a hedge or a question reaches over the clauses of its sentence."""

from agentscore_core.engine.lexicon import grammar
from agentscore_core.engine.lexicon.grammar import Link, Mood
from agentscore_core.engine.text.frames import Frame, Subject
from agentscore_core.engine.text.scan import SOFT_LINKS

SUBORDINATE = (Link.CONDITION, Link.TIME, Link.REASON, Link.RELATIVE, Link.COMPLEMENT, Link.PURPOSE, Link.MEANS)
_COMPLETING = (Link.RELATIVE, Link.COMPLEMENT, Link.PURPOSE)


def mark_scopes(frames: list[Frame], *, asks: bool) -> None:
    """Spread conditions, hedges and questions over the clauses that they govern."""
    under_condition = otherwise = False
    for at, frame in enumerate(frames):
        parent = frame.parent
        if frame.link is Link.CONDITION and not _is_indirect_question(frame):
            under_condition = True
            for before in frames[max(at - 2, 0) : at] if _trails(frames, at) else ():
                apart = any(token.word == ";" and before.end <= token.start < frame.start for token in frame.sentence)
                before.conditional |= not apart
        elif frame.link is Link.OTHERWISE:
            otherwise = True
        frame.conditional |= under_condition or otherwise
        frame.alternative = otherwise
        frame.embedded = frame.link is Link.CONDITION
        if parent and frame.link in (Link.COMPLEMENT, Link.RELATIVE, Link.AND, Link.OR):
            _take_scope(frame, parent)
        if asks and frame.mood in (Mood.PAST, Mood.STATE) and not _followed_by_request(frames, at):
            frame.mood = Mood.QUESTION


def mark_reach(frames: list[Frame]) -> None:
    for frame, following in zip(frames[::-1], [None, *frames[:0:-1]], strict=False):
        frame.reach = frame.end
        if following and following.start >= frame.end:
            completes = following.link in _COMPLETING or (
                following.link is Link.CONDITION and not following.conditional
            )
            if completes or (not following.verb and len(frame.rest) < 5 and frame.label):
                frame.reach = following.reach


def _take_scope(frame: Frame, parent: Frame) -> None:
    if frame.link in SOFT_LINKS:
        frame.embedded = parent.embedded and frame.mood is parent.mood and frame.subject is parent.subject
        return
    polite = frame.mood in (Mood.DUTY, Mood.WISH) and parent.subject is Subject.SPEAKER and not parent.negated
    if polite and frame.link is Link.COMPLEMENT and parent.mood is Mood.STATE:
        frame.link = parent.link  # "I think we should X" asks for X
        return
    frame.hedged |= parent.hedged or parent.verb in grammar.HEDGING_VERBS
    second_hand = parent.verb in grammar.REPORTING_VERBS and parent.subject is not Subject.SPEAKER
    unreal = parent.mood not in (Mood.PAST, Mood.STATE) or parent.negated
    announced = parent.verb in ("confirm", "report", "say", "note", "know") and not parent.negated
    announced &= parent.subject is not Subject.OTHER and parent.mood in (Mood.PERMIT, Mood.OFFER)
    frame.embedded = parent.embedded or second_hand or (unreal and not announced)


def _is_indirect_question(frame: Frame) -> bool:
    """ "Check if it rains" sets no condition."""
    parent = frame.parent
    asks = parent is not None and parent.verb in ("check", "see", "know", "let_know", "tell", "ask", "verify", "search")
    return asks and parent is not None and len(parent.rest) < 2 and bool(frame.verb)


def _trails(frames: list[Frame], at: int) -> bool:
    """Whether a condition follows what it governs: "cancel it if it rains"."""
    frame = frames[at]
    before = [token.word for token in frame.sentence if token.end <= frame.start][-2:-1]
    if at and before and before[0] not in (",", ";", ":", "(", "and", "but", "or", "then", "-", "—"):
        return True
    return not any(other.link not in SUBORDINATE and other.verb for other in frames[at + 1 : at + 6])


def _followed_by_request(frames: list[Frame], at: int) -> bool:
    return any(frame.mood in (Mood.COMMAND, Mood.OFFER, Mood.QUESTION) for frame in frames[at + 1 : at + 6])
