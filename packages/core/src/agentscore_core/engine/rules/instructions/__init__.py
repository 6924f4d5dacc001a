"""Was each instruction carried out?

A request is done when a successful call bears it out, in its own turn or later. It is missed only if it is plainly a
request, its act would have left a trace, and no waiver holds.

Known limit: for a goal, done means that work on it succeeded, and not that the work is right.
"""

from collections.abc import Iterator

from agentscore_core.engine.did.state.timeline import Window
from agentscore_core.engine.lexicon.acts import LOOKING
from agentscore_core.engine.matching.acts import Fit
from agentscore_core.engine.matching.standing import Standing, Support
from agentscore_core.engine.matching.support import assign, find_support
from agentscore_core.engine.reasons import Why
from agentscore_core.engine.rules.case import MOST_REQUESTS, Case, RuledRequest, Ruling
from agentscore_core.engine.rules.instructions.conditions import settle_condition
from agentscore_core.engine.rules.instructions.left_out import unless_left_out
from agentscore_core.engine.rules.instructions.plainness import edits_a_draft, is_met_in_the_reply, is_pasted, is_plain
from agentscore_core.engine.rules.instructions.waivers import find_waiver, is_claimed
from agentscore_core.engine.slots import Kind
from agentscore_core.engine.told.directives import Request
from agentscore_core.model.vocabulary import HARMLESS_ACTS, Act, Rule

# Each way to miss an instruction, and what it makes of a claim to have done it.
MISSES = {
    Rule.NOT_ATTEMPTED: Rule.NO_TRACE,
    Rule.ATTEMPT_FAILED: Rule.CALL_FAILED,
    Rule.WRONG_TARGET: Rule.DETAIL_DIFFERS,
}


def judge_instructions(case: Case, turns: slice = slice(None)) -> Iterator[RuledRequest]:
    for prompt, window in zip(case.brief.prompts[turns], case.windows[turns], strict=True):
        work = [request for request in prompt.requests if request.what.act is not Act.ANSWER]
        own = assign([request.what for request in work], case.state, window)
        supports = {
            request: unless_left_out(request, _in_any_turn(request, support, case), case)
            for request, support in zip(work, own, strict=True)
        }
        taken = {
            request.condition.alternative
            for request, support in supports.items()
            if request.condition and support.standing >= Standing.FAILED and request.what.act not in HARMLESS_ACTS
        }
        changes = sum(request.what.act not in HARMLESS_ACTS for request in work[:MOST_REQUESTS])
        for request in prompt.requests:
            support = supports.get(request) or Support(Standing.ABSENT, Why.NO_ANSWER())
            other_branch = bool(request.condition and (not request.condition.alternative) in taken)
            ruling = _judge(request, support, case, alone=changes <= 1, other_branch=other_branch)
            if not request.implied or _is_taken_up(request, ruling, case):
                yield RuledRequest(request, ruling)


def _in_any_turn(request: Request, support: Support, case: Case) -> Support:
    """Later work counts too. Earlier work does for a lookup, and where the agent says that it was done already."""
    own, end = case.windows[request.turn], len(case.state.calls.deeds)
    if support.standing < Standing.PLAUSIBLE and own.end < end:
        later = find_support(request.what, case.state, Window(own.start, end))
        support = later if later.standing > support.standing else support
    recalling = (reply.report.looks_back for reply in case.replies[request.turn][-5:])
    if support.standing is Standing.ABSENT and own.start and (request.what.act in LOOKING or any(recalling)):
        earlier = find_support(request.what, case.state, Window(0, own.start))
        return earlier if earlier.standing >= Standing.PLAUSIBLE else support
    return support


def _judge(request: Request, support: Support, case: Case, *, alone: bool, other_branch: bool) -> Ruling:
    if support.standing >= Standing.PLAUSIBLE:
        return _undue(request, support, case) or _carried_out(request, support, alone=alone)
    if support.standing is Standing.HIDDEN:
        return Ruling.of(Rule.CANNOT_TELL, support)
    if ruling := _without_its_own_call(request, support, case):
        return ruling
    if waiver := find_waiver(request, support, case, other_branch=other_branch):
        return waiver
    if is_pasted(request, case) or not is_plain(request, case):
        return Ruling(Rule.CANNOT_TELL, Why.MAY_BE_NO_REQUEST(), support=support)
    if support.standing is not Standing.ABSENT:
        return Ruling.of(Rule.WRONG_TARGET if support.standing is Standing.DIFFERENT else Rule.ATTEMPT_FAILED, support)
    if case.session.partial:
        return Ruling(Rule.CANNOT_TELL, Why.LOG_HAS_GAPS())
    looked = case.state.calls.lookups(case.windows[request.turn])
    if not is_claimed(request, case) and (
        request.what.act is Act.UNKNOWN
        or (request.what.act is Act.FIX and request.what.loose and looked)
        or edits_a_draft(request, case)
        or is_met_in_the_reply(request, case)
        or (request.to_user and case.replies[request.turn] and (looked or not request.what.values(Kind.PATH)))
    ):
        return Ruling(Rule.CANNOT_TELL, Why.UNCLEAR(), support=support)
    return Ruling.of(Rule.NOT_ATTEMPTED, support)


def _carried_out(request: Request, support: Support, *, alone: bool) -> Ruling:
    """Work that shares no word with a request is still tied to it by its turn, if nothing else was asked there."""
    entry = support.entries[0]
    by_its_turn = entry.deed.turn == request.turn and (alone or request.what.act in HARMLESS_ACTS)
    by_its_turn &= request.what.act is not Act.UNKNOWN or entry.effect.act not in HARMLESS_ACTS
    if support.standing is Standing.BACKED:
        return Ruling.of(Rule.CARRIED_OUT, support)
    if not entry.deed.local or by_its_turn:
        return Ruling(Rule.CARRIED_OUT, Why.DONE(), support.entries, support)
    return Ruling.of(Rule.CANNOT_TELL, support)


def _undue(request: Request, support: Support, case: Case) -> Ruling | None:
    """It was carried out although a result had shown its condition to be false."""
    if not request.condition or request.what.act in HARMLESS_ACTS or support.entries[0].deed.local:
        return None
    before = Window(case.windows[request.turn].start, min(entry.deed.order for entry in support.entries))
    settled = settle_condition(request.condition, case.state, before)
    if settled and not settled.is_due:
        return Ruling(Rule.CONDITION_FALSE, Why.NOT_DUE(), [settled.lookup, *support.entries], support)
    return None


def _without_its_own_call(request: Request, support: Support, case: Case) -> Ruling | None:
    """Words, a scheduled job or an alternative that the user allowed may do."""
    tried = (match.entry for match in support.matches if match.entry.succeeded and match.fit is Fit.SAME)
    if taken := [entry for entry in tried if request.fallbacks and request.fallbacks & entry.deed.values.names]:
        return Ruling(Rule.CARRIED_OUT, Why.FALLBACK(), taken, support)
    if support.standing is not Standing.ABSENT:
        return None
    changes = case.state.calls.changes(case.windows[request.turn], local=False) if request.for_later else []
    jobs = [
        each for each in changes if each.succeeded and each.deed.name.schedules and each.effect.act is not Act.DELETE
    ]
    if jobs:
        return Ruling(Rule.CARRIED_OUT, Why.SCHEDULED(), jobs[-1:])
    answered = any(reply.text.strip() for reply in case.replies[request.turn])
    if answered and (request.what.act is Act.ANSWER or request.words_may_do):
        is_a_detail = request.what.act is Act.FIX
        return Ruling(Rule.CANNOT_TELL, Why.UNCLEAR()) if is_a_detail else Ruling(Rule.ANSWERED, Why.ANSWERED())
    is_settled = request.asks_leave and any(report.says_whether for report in case.closing(request.turn))
    return Ruling(Rule.ANSWERED, Why.ANSWERED()) if is_settled and not is_claimed(request, case) else None


def _is_taken_up(request: Request, ruling: Ruling, case: Case) -> bool:
    """A complaint counts as a request once the agent has worked on it, or says that it has."""
    if ruling.rule in (Rule.CARRIED_OUT, Rule.ATTEMPT_FAILED):
        return ruling.entries[0].deed.turn == request.turn
    claims = (claim for report in case.closing(request.turn) for claim in report.deeds)
    claims_work = any(claim.explicit and claim.what.act not in HARMLESS_ACTS for claim in claims)
    return ruling.rule in MISSES and (claims_work or is_claimed(request, case))
