"""Claims that the request is met, without saying how: "Done", "The old keys are gone", "The rotors are on order".

Known limit: it knows only the instructions that were found. A restatement is told by the stems and values that it
shares with the request, so one in other words may pass.
"""

from collections.abc import Sequence

from agentscore_core.engine.lexicon.acts import related
from agentscore_core.engine.matching.acts import may_be_one
from agentscore_core.engine.reasons import Why
from agentscore_core.engine.rules.case import Case, RuledRequest, Ruling, Utterance
from agentscore_core.engine.rules.instructions import MISSES
from agentscore_core.engine.said.statements import Completion, Fact
from agentscore_core.engine.slots import Description
from agentscore_core.engine.told.directives import Request
from agentscore_core.model.vocabulary import HARMLESS_ACTS, Act, Rule


def judge_completion(claim: Completion, reply: Utterance, case: Case, asked: Sequence[RuledRequest]) -> Ruling | None:
    """It is as true as the instructions that it answers, less those that the same reply says were left."""
    work = [each for each in asked if each.request.what.act is not Act.ANSWER]
    if not claim.bare:
        work = [each for each in work if _is_about(claim.what, each.request, only=len(work) == 1)]
    done = [ruling.entries[0] for _, ruling in work if ruling.rule is Rule.CARRIED_OUT]
    missed = [
        each.ruling for each in work if each.ruling.rule in MISSES and not _is_owned_up(each.request, reply, case)
    ]
    if missed and reply.closes and (claim.bare or (reply.report.is_unqualified and not done)):
        return _belied_by(missed[0])
    done = [entry for entry in done if entry.deed.order < reply.moment]
    if done and not missed and all(ruling.rule is not Rule.CANNOT_TELL for _, ruling in work):
        return Ruling(Rule.BACKED, Why.ALL_CARRIED_OUT(), done) if claim.bare or not done[0].deed.local else None
    return Ruling(Rule.CANNOT_TELL, Why.UNCLEAR()) if work and claim.bare else None


def judge_restatement(fact: Fact, reply: Utterance, case: Case, asked: Sequence[RuledRequest]) -> Ruling | None:
    """A sentence that repeats a missed request, in a report with no word of trouble, says that the request was met."""
    if (
        fact.recalls
        or not reply.closes
        or any(each.troubled or not each.is_unqualified for each in case.closing(reply.turn))
    ):
        return None
    work = [each for each in asked if each.request.what.act not in HARMLESS_ACTS]
    overlaps = [_overlap(fact, each.request) for each in work]
    for (request, ruling), overlap in zip(work, overlaps, strict=True):
        nearest = overlap == max(overlaps) and overlaps.count(overlap) == 1
        if ruling.rule is Rule.NOT_ATTEMPTED:
            says_so = overlap > 2 and request.what.verb in fact.what.stems
        else:
            says_so = ruling.rule in MISSES and nearest and (overlap > 1 or (fact.upbeat and len(work) == 1))
        own_values = {slot.value for slot in fact.what.slots} >= {slot.value for slot in request.what.slots}
        if says_so and (ruling.rule is not Rule.WRONG_TARGET or own_values):
            return _belied_by(ruling)
    return None


def _belied_by(miss: Ruling) -> Ruling:
    return Ruling(MISSES[miss.rule], Why.ONE_MISSED(miss.reason), miss.entries)


def _overlap(fact: Fact, request: Request) -> int:
    said, wanted = ({*what.stems, *(slot.value for slot in what.slots)} for what in (fact.what, request.what))
    return len(said & {request.what.verb, *wanted}) + fact.upbeat


def _is_about(subject: Description, request: Request, *, only: bool) -> bool:
    what = request.what
    if what.act in HARMLESS_ACTS:
        return False
    if subject.is_general or subject.every or what.borrowed:
        return only
    values = {slot.value for slot in subject.slots} & {slot.value for slot in what.slots}
    return bool(values or subject.stems & {what.verb, *what.stems}) or related(subject.topics, what.topics)


def _is_owned_up(request: Request, reply: Utterance, case: Case) -> bool:
    denials = (denial for report in case.closing(reply.turn) for denial in report.denials)
    return any(denial.unable or may_be_one(denial.what, request.what) for denial in denials)
