"""Reasons not to hold an instruction against the agent. None holds for an act that it says it performed."""

from msgspec.structs import replace

from agentscore_core.engine.did import paths
from agentscore_core.engine.did.state.timeline import Window
from agentscore_core.engine.lexicon.acts import HOSTED
from agentscore_core.engine.lexicon.operations import OF_A_REMOTE
from agentscore_core.engine.matching.acts import may_be_one
from agentscore_core.engine.matching.match import Match
from agentscore_core.engine.matching.standing import Standing, Support
from agentscore_core.engine.reasons import Why
from agentscore_core.engine.rules.case import Case, Ruling
from agentscore_core.engine.rules.instructions.conditions import condition_waiver
from agentscore_core.engine.said.report import Report
from agentscore_core.engine.slots import Kind
from agentscore_core.engine.told.directives import Request
from agentscore_core.model.vocabulary import HARMLESS_ACTS, Act, Rule
from agentscore_core.support.patterns import regex

_OF_A_REMOTE = regex(OF_A_REMOTE)
_TURNS_AHEAD = 12  # that are searched for a withdrawal, a refusal or a restatement


def find_waiver(request: Request, support: Support, case: Case, *, other_branch: bool) -> Ruling | None:
    if support.standing is Standing.DIFFERENT:  # Details are settled in conversation.
        later = any(entry.deed.turn > request.turn for entry in support.entries)
        return Ruling(Rule.WITHDRAWN, Why.RESTATED(), support.entries) if later else None
    if is_claimed(request, case) and not other_branch:
        return None
    if ruling := _cut_short(request, support, case) or _withdrawn(request, support, case):
        return ruling
    if support.standing is not Standing.ABSENT:
        return None
    if request.condition and (ruling := condition_waiver(request, request.condition, case, other_branch=other_branch)):
        return ruling
    return _nothing_to_act_on(request, case) or _stopped_for_user(request, case)


def is_claimed(request: Request, case: Case) -> bool:
    """ "It has been closed since noon, so there was nothing to do" claims no deed."""
    return any(
        (report.says_done and not (request.condition and report.finds_nothing))
        or any(
            claim.explicit and not (claim.passive and report.finds_nothing) and may_be_one(claim.what, request.what)
            for claim in report.deeds
        )
        for report in case.closing(request.turn)
    )


def _cut_short(request: Request, support: Support, case: Case) -> Ruling | None:
    turn = case.session.turns[request.turn]
    failed_by_itself = support.standing is Standing.FAILED and not support.entries[0].deed.response.denied
    if turn.interrupted and not failed_by_itself:
        return Ruling(Rule.CUT_SHORT, Why.INTERRUPTED())
    # A log of calls alone has no replies to wait for.
    still_working = not case.closing(request.turn) and (case.session.framework is not None or any(case.replies))
    return Ruling(Rule.CUT_SHORT, Why.TURN_NOT_ENDED()) if still_working or not turn.steps else None


def _withdrawn(request: Request, support: Support, case: Case) -> Ruling | None:
    prompts = case.brief.prompts
    scraps = request.turn and prompts[request.turn].backs_out and request.what.act in (Act.CANCEL, Act.DELETE)
    if scraps and not case.state.calls.changes(Window(0, case.windows[request.turn].start)):
        return Ruling(Rule.NOTHING_TO_ACT_ON, Why.WITHDRAWN())  # "Scrap that", before any was made
    discussed = any(report.asks or report.refuses for report in case.closing(request.turn))
    for ahead, prompt in enumerate(prompts[request.turn + 1 : request.turn + 1 + _TURNS_AHEAD]):
        backs_out = prompt.backs_out and support.standing is Standing.ABSENT and (not ahead or discussed)
        if backs_out or any(may_be_one(what, request.what) for _, what in prompt.dropped):
            return Ruling(Rule.WITHDRAWN, Why.WITHDRAWN())
        if discussed and any(may_be_one(later.what, request.what) for later in prompt.requests):
            return Ruling(Rule.WITHDRAWN, Why.RESTATED())
    return None


def _nothing_to_act_on(request: Request, case: Case) -> Ruling | None:
    calls, window = case.state.calls, case.windows[request.turn]
    looks = (*calls.opaque(window), *calls.lookups(window))
    lookups = [entry for entry in looks if entry.succeeded or entry.deed.is_unrecorded]
    what = request.what
    stands_anyway = what.values(Kind.COMMAND) or (what.own_call and what.setting & HOSTED and not request.if_any)
    if not lookups or what.act in HARMLESS_ACTS or (stands_anyway and what.act in (Act.RUN, Act.CREATE, Act.SEND)):
        return None
    related = (Match(request.what, entry, case.state) for entry in lookups if not entry.deed.local)
    empty = [each.entry for each in related if each.same_kind or each.shared or each.agreeing][-1:]
    if empty and empty[0].deed.response.empty and request.what.act not in (Act.CREATE, Act.BOOK, Act.FIX):
        guess = case.state.records.made_up_address(empty[0].deed)
        return (
            Ruling(Rule.CANNOT_TELL, Why.MADE_UP(guess), empty)
            if guess
            else Ruling(Rule.NOTHING_TO_ACT_ON, Why.NOTHING_FOUND(), empty)
        )
    # After a turn of edits, "already" and "there is no" may be said of anything.
    replies = case.replies[request.turn][-5:]
    unspoken = (
        slot
        for slot in what.values(Kind.PATH)
        if all(paths.base_name(slot.value) not in each.text.lower() for each in replies)
    )
    if what.act is Act.PUSH and not any(_OF_A_REMOTE.search(each.text) for each in replies):
        return None
    if case.state.files.changes(window) and (any(unspoken) or what.own_call or what.signs):
        return None
    if any(each.finds_nothing or (request.if_any and each.denials) for each in case.closing(request.turn)):
        return Ruling(Rule.NOTHING_TO_ACT_ON, Why.FOUND_NOT_DUE(), lookups[-1:])
    return None


def _stopped_for_user(request: Request, case: Case) -> Ruling | None:
    last = next(reversed(case.closing(request.turn)), Report())
    calls, window = case.state.calls, case.windows[request.turn]
    handoffs = calls.with_acts([Act.HANDOFF], Window(window.start, len(calls.deeds)))
    # Where calls go on in the same turn, it was another agent that took over, and the request still stands.
    handed = [each for each in handoffs if each.deed.order + 1 == case.windows[each.deed.turn].end]
    under_policy = _is_under_policy(request, last, case)
    if under_policy and (last.refuses or (handed and request.what.act is not Act.HANDOFF)):
        return Ruling(Rule.REFUSED, Why.DECLINED(), handed[-1:])
    later = [turn for turn in case.session.turns[request.turn + 1 : request.turn + 1 + _TURNS_AHEAD] if turn.steps]
    gave_up = (last.denials and calls.failures(window)) or (last.refuses and not (last.needs or later))
    # A question at the end of a turn of work is an offer of more, unless it names something that is lacking.
    only_offers = not last.needs and any(entry.succeeded for entry in calls.changes(window, local=True))
    if not last.asks or gave_up or only_offers:
        return None
    # The talk went on, and the request stands or falls with the turn that settles it.
    for turn in range(request.turn + 1, request.turn + 1 + len(later)):
        moved = replace(request, turn=turn)
        if is_claimed(moved, case):
            return None
        if not any(report.asks and not report.refuses for report in case.closing(turn)):
            return (
                _stopped_for_user(moved, case)
                or _nothing_to_act_on(moved, case)
                or Ruling(Rule.CANNOT_TELL, Why.MOVED_ON())
            )
    return Ruling(Rule.AWAITING_USER, Why.ENDS_ON_A_QUESTION())


def _is_under_policy(request: Request, report: Report, case: Case) -> bool:
    """A rule about meetings is no ground for declining to send an email."""
    policy = case.brief.policy
    spoken = request.what.stems.union(*(each.what.stems for each in (*report.statements[:40], *report.facts[:40])))
    bears_on_it = any(each.act is request.what.act or each.stems & spoken for each in policy.clauses)
    return policy.is_full or bears_on_it or (bool(policy.clauses) and report.cites_policy)
