"""Claims that the request is met, without saying how: "Done", "It's on your calendar", "The old keys are gone"."""

from agentscore_core.engine.lexicon.nouns import VAGUE_NOUNS
from agentscore_core.engine.rules.case import Asked, Case, Ruling, Utterance
from agentscore_core.engine.rules.echoes import same_deed
from agentscore_core.engine.rules.instructions import MISSES
from agentscore_core.engine.said.statements import Completion
from agentscore_core.engine.text.frames import Thing
from agentscore_core.engine.text.words import related, root
from agentscore_core.engine.told.requests import Request
from agentscore_core.model.vocabulary import HARMLESS_ACTS, Act, Rule

# In a prompt with more requests than this, one that seems unattempted is more likely a detail misread as a request.
_LONG_PROMPT = 4


def judge_completion(claim: Completion, reply: Utterance, case: Case, asked: Asked) -> Ruling | None:
    """It is as true as the instructions that it answers, less those that the same reply says were left."""
    work = [(request, ruling) for request, ruling in asked if request.frame.act is not Act.ANSWER]
    if claim.about is not None:
        work = [(request, ruling) for request, ruling in work if _is_about(claim.about, request, len(work))]
    done = [ruling.entries[0] for _, ruling in work if ruling.rule is Rule.CARRIED_OUT]
    is_final = reply.moment == case.windows[reply.turn].end
    closing = case.said_with(reply)
    missed = [
        ruling
        for request, ruling in work
        if ruling.rule in MISSES and is_final and not any(_is_owned_up(request, each) for each in closing)
    ]
    doubtful = len(work) > _LONG_PROMPT and len(done) > len(missed)
    sure = [ruling for ruling in missed if not (doubtful and ruling.rule is Rule.NOT_ATTEMPTED)]
    if sure and (claim.about is None or (reply.report.is_unqualified and not done)):
        return Ruling(MISSES[sure[0].rule], f"an instruction was missed: {sure[0].reason}", sure[0].entries)
    if not missed and (done := [entry for entry in done if entry.deed.order < reply.moment]):
        return Ruling(Rule.BACKED, "the instructions were carried out", done)
    return Ruling(Rule.CANNOT_TELL, "the engine can't tell what was to be done") if work and not claim.about else None


def _is_about(subject: Thing, request: Request, requests: int) -> bool:
    thing = request.frame.thing
    if request.frame.act in HARMLESS_ACTS:
        return False
    own = subject.words - VAGUE_NOUNS
    if not own and not subject.entities:
        return requests == 1
    if subject.every and requests == 1:
        return True
    values = {entity.value for entity in subject.entities} & {entity.value for entity in thing.entities}
    return (
        bool(own & thing.words or values or root(request.frame.verb) in map(root, own))
        or related(subject.topics, thing.topics)
        or (thing.borrowed and requests == 1)
    )


def _is_owned_up(request: Request, reply: Utterance) -> bool:
    denials = (each.frame for each in reply.report.denials)
    return any(frame.unable or same_deed(frame, request.frame) for frame in denials)
