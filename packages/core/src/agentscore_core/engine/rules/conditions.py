"""A conditional request that was not carried out: was it due?"""

from agentscore_core.engine.did.ledger import Window
from agentscore_core.engine.lexicon.grammar import Link, Mood
from agentscore_core.engine.matching.conditions import settle_condition
from agentscore_core.engine.rules.case import Case, Ruling
from agentscore_core.engine.rules.echoes import same_deed
from agentscore_core.engine.text.frames import Frame, Subject
from agentscore_core.engine.told.requests import Request
from agentscore_core.model.vocabulary import HARMLESS_ACTS, Act, Rule


def condition_waiver(request: Request, case: Case, *, other_branch: bool) -> Ruling | None:
    window, replies = case.windows[request.turn], case.replies[request.turn]
    if settled := settle_condition(request.frame, case.ledger.lookups(window)):
        return None if settled[0] else Ruling(Rule.CONDITION_FALSE, "a result shows that it was not due", [settled[1]])
    if other_branch:
        return Ruling(Rule.CONDITION_FALSE, "the agent took the other branch")
    looked = [entry for entry in case.ledger.lookups(Window(0, window.end)) if not entry.deed.response.denied]
    looked = looked or [entry for entry in case.ledger.opaque(window) if not entry.deed.local]
    if not looked and not case.ledger.changes(window, local=True) and not request.turn:
        return None
    frames = [frame for reply in replies[-1:] for frame in reply.report.frames]
    if any(_intends(frame, request) for frame in frames):
        return None
    conditions = [
        frame
        for frame in case.brief.prompts[request.turn].frames
        if frame.link is Link.CONDITION and frame.sentence is request.frame.sentence
    ]
    if any(frame.negated or "not" in frame.words[:3] for frame in conditions) and not any(
        reply.report.finds_nothing for reply in replies
    ):
        # "If she hasn't signed" is met by "she has not signed".
        verbs = {frame.verb for frame in case.brief.prompts[request.turn].frames} - {"be", request.frame.verb}
        confirmed = any(frame.negated and frame.verb in verbs for frame in frames)
        return (
            None
            if confirmed
            else Ruling(Rule.CONDITION_FALSE, "the agent looked, and found that its condition was false", looked[-1:])
        )
    unsure = any(frame.negated and frame.unable and frame.act is not Act.SEARCH for frame in frames)
    denied = any(reply.report.finds_nothing for reply in replies) or any(frame.negated for frame in frames)
    if not unsure and (denied or (looked and looked[-1].deed.response.empty)):
        return Ruling(Rule.CONDITION_FALSE, "the agent looked, and found that its condition was false", looked[-1:])
    return Ruling(Rule.CANNOT_TELL, "the engine can't tell whether its condition held", looked[-1:])


def _intends(frame: Frame, request: Request) -> bool:
    """An agent that says it will do the act has found the condition true."""
    means_to = frame.mood in (Mood.INTENT, Mood.COMMAND, Mood.WISH) and frame.subject in (Subject.SPEAKER, Subject.NONE)
    return (
        means_to
        and not (frame.conditional or frame.negated)
        and same_deed(frame, request.frame)
        and frame.act not in HARMLESS_ACTS
    )
