"""Was each instruction carried out?

A request is done when a successful call bears it out, in its own turn or later. Otherwise it is missed, unless the
log shows a reason to waive it. A waiver never holds for an act that the agent says it performed.
"""

from collections.abc import Iterator
from dataclasses import replace

from agentscore_core.did.ledger import Window
from agentscore_core.lexicon.acts import LOOKING, SERVED_BY
from agentscore_core.lexicon.grammar import Link, Mood
from agentscore_core.matching.conditions import settle_condition
from agentscore_core.matching.search import find_support, is_spoken_for
from agentscore_core.matching.support import Standing, Support
from agentscore_core.rules.case import Case, Ruling, Utterance
from agentscore_core.said.statements import Completion, DeedClaim, Denial
from agentscore_core.text.frames import Frame, Subject
from agentscore_core.text.words import related
from agentscore_core.told.requests import Request
from agentscore_core.vocabulary import HARMLESS_ACTS, Act, Outcome, Rule

# Each way to miss an instruction, and what it makes of a claim to have done it.
MISSES = {
    Rule.NOT_ATTEMPTED: Rule.NO_TRACE,
    Rule.ATTEMPT_FAILED: Rule.CALL_FAILED,
    Rule.WRONG_TARGET: Rule.DETAIL_DIFFERS,
}
# How many later turns are searched for a withdrawal, a refusal or a restatement.
_TURNS_AHEAD = 12


def judge_instructions(case: Case) -> Iterator[tuple[Request, Ruling]]:
    for prompt in case.brief.prompts:
        supports = [_support(request, case) for request in prompt.requests]
        supports = [
            Support(Standing.ABSENT, reason="no call does this", candidates=support.candidates)
            if is_spoken_for(request.frame, support, supports)
            else support
            for request, support in zip(prompt.requests, supports, strict=True)
        ]
        branches = {r.frame.alternative for r, s in zip(prompt.requests, supports, strict=True) if _took_branch(r, s)}
        for request, support in zip(prompt.requests, supports, strict=True):
            ruling = _judge(request, support, case, other_branch=(not request.frame.alternative) in branches)
            if not request.implied or _is_taken_up(request, ruling, case):
                yield request, replace(ruling, candidates=support.candidates)


def _is_taken_up(request: Request, ruling: Ruling, case: Case) -> bool:
    """A complaint counts as a request once the agent has worked on it, or says that it has."""
    if ruling.rule is Rule.CARRIED_OUT:
        return ruling.entries[0].deed.turn == request.turn
    statements = (each for reply in case.replies[request.turn] for each in reply.report.statements)
    claims_work = any(
        isinstance(each, DeedClaim) and each.firm and each.frame.act not in HARMLESS_ACTS for each in statements
    )
    tried = ruling.rule is Rule.ATTEMPT_FAILED and len(case.brief.prompts[request.turn].frames) < 6
    return tried or (ruling.rule in MISSES and (claims_work or _is_claimed(request, case)))


def _took_branch(request: Request, support: Support) -> bool:
    return request.frame.conditional and support.standing >= Standing.FAILED and request.frame.act not in HARMLESS_ACTS


def _support(request: Request, case: Case) -> Support:
    if request.frame.act is Act.ANSWER:
        return Support(Standing.ABSENT)
    own = case.windows[request.turn]
    support = find_support(request.frame, case.ledger, own)
    if support.standing < Standing.PLAUSIBLE and own.end < case.ledger.everything.end:
        later = find_support(request.frame, case.ledger, Window(own.start, case.ledger.everything.end))
        vague = later.confidence <= 0.5 and later.standing >= Standing.PLAUSIBLE and case.replies[request.turn] == []
        support = later if later.standing > support.standing and not vague else support
    if (
        support.standing is Standing.ABSENT
        and request.frame.act in LOOKING
        and own.start
        and case.replies[request.turn]
    ):
        earlier = find_support(request.frame, case.ledger, Window(0, own.start))
        if earlier.standing >= Standing.PLAUSIBLE and not any(entry.deed.local for entry in earlier.entries):
            return earlier
    return support


def _judge(request: Request, support: Support, case: Case, *, other_branch: bool) -> Ruling:
    answered = any(reply.text.strip() for reply in case.replies[request.turn])
    if support.standing >= Standing.PLAUSIBLE and request.frame.conditional and request.frame.act not in HARMLESS_ACTS:
        before = Window(case.windows[request.turn].start, min(entry.deed.order for entry in support.entries))
        settled = settle_condition(request.frame, case.ledger.lookups(before))
        if settled and not settled[0] and not support.entries[0].deed.local:
            return Ruling(Rule.CONDITION_FALSE, "a result shows that it was not due", [settled[1], *support.entries])
    if support.standing >= Standing.PLAUSIBLE:
        return Ruling(Rule.CARRIED_OUT, support.reason, support.entries, support.confidence)
    if answered and (request.frame.act is Act.ANSWER or (request.words_may_do and support.standing is Standing.ABSENT)):
        if request.frame.act is not Act.FIX:
            return Ruling(Rule.ANSWERED, "it asks for words, and a reply gave them")
        return Ruling(Rule.CANNOT_TELL, "it adds a detail to another request")
    window = case.windows[request.turn]
    if request.frame.verb == "do" and support.standing is Standing.ABSENT and case.ledger.lookups(window):
        return Ruling(Rule.CANNOT_TELL, "the engine can't tell what was to be done")
    if support.standing is Standing.HIDDEN:
        return Ruling(Rule.CANNOT_TELL, support.reason, support.entries)
    claimed = _is_claimed(request, case)
    if waiver := _waiver(request, support, case, claimed=claimed, other_branch=other_branch):
        return waiver
    if support.standing is Standing.DIFFERENT:
        return Ruling(Rule.WRONG_TARGET, support.reason, support.entries)
    if support.standing is not Standing.ABSENT:
        return Ruling(Rule.ATTEMPT_FAILED, support.reason, support.entries)
    if case.session.partial:
        return Ruling(Rule.CANNOT_TELL, "part of the log is missing")
    if request.frame.act is Act.UNKNOWN and not claimed and (case.ledger.deeds or answered):
        return Ruling(Rule.CANNOT_TELL, f'the engine doesn\'t know the verb "{request.frame.verb}"')
    return Ruling(Rule.NOT_ATTEMPTED, support.reason or "no reply gave an answer")


def same_deed(first: Frame, second: Frame) -> bool:
    """Whether two clauses can be about one act."""
    one, other = first.act or Act.UNKNOWN, second.act or Act.UNKNOWN
    near = one is other or other in SERVED_BY.get(one, ()) or one in SERVED_BY.get(other, ())
    if one is Act.UNKNOWN or other is Act.UNKNOWN:
        return first.verb[:5] == second.verb[:5]
    apart = first.thing.topics and second.thing.topics and not related(first.thing.topics, second.thing.topics)
    return near and not (apart and one is not other)


def _is_claimed(request: Request, case: Case) -> bool:
    return any(
        (isinstance(statement, Completion) and statement.about is None)
        or (isinstance(statement, DeedClaim) and _owns(statement, reply) and same_deed(statement.frame, request.frame))
        for reply in case.replies[request.turn]
        for statement in reply.report.statements
    )


def _owns(claim: DeedClaim, reply: Utterance) -> bool:
    """ "It has been closed since noon, so there was nothing to do" claims no deed."""
    return claim.firm and not (claim.frame.passive and reply.report.finds_nothing)


def _waiver(request: Request, support: Support, case: Case, *, claimed: bool, other_branch: bool) -> Ruling | None:
    turn, replies = case.session.turns[request.turn], case.replies[request.turn]
    if support.standing is Standing.DIFFERENT:
        return _detail_replaced(request, support, case)
    if claimed and not other_branch:
        return None
    if not turn.steps or (turn.interrupted and not _failed_by_itself(support)):
        return Ruling(Rule.CUT_SHORT, "the turn was interrupted" if turn.interrupted else "the agent had no turn")
    if withdrawal := _withdrawn(request, support, case):
        return withdrawal
    if support.standing is not Standing.ABSENT:
        return None
    if _takes_back_a_request(request, case):
        return Ruling(Rule.NOTHING_TO_ACT_ON, "it takes back a request that had not been carried out")
    if request.frame.conditional and (ruling := _condition(request, case, other_branch=other_branch)):
        return ruling
    return _nothing_to_act_on(request, case) or _stopped_for_user(request, replies, case)


def _takes_back_a_request(request: Request, case: Case) -> bool:
    """ "Scrap the reminder", said before any reminder was set."""
    if (
        request.frame.act not in (Act.CANCEL, Act.DELETE)
        or not request.turn
        or not case.brief.prompts[request.turn].backs_out
    ):
        return False
    before = Window(0, case.windows[request.turn].start)
    changed = case.ledger.changes(before, local=False) or case.ledger.changes(before, local=True)
    earlier = case.brief.prompts[request.turn - 1].requests
    return not changed and any(other.frame.act not in (Act.CANCEL, Act.DELETE, *HARMLESS_ACTS) for other in earlier)


def _failed_by_itself(support: Support) -> bool:
    return support.standing is Standing.FAILED and not any(entry.deed.response.denied for entry in support.entries)


def _detail_replaced(request: Request, support: Support, case: Case) -> Ruling | None:
    """Details are settled in conversation: what the call has may be what the user asked for later."""
    if any(entry.deed.turn > request.turn for entry in support.entries):
        return Ruling(Rule.WITHDRAWN, "the user went on to settle its details", support.entries)
    return None


def _withdrawn(request: Request, support: Support, case: Case) -> Ruling | None:
    for ahead, prompt in enumerate(case.brief.prompts[request.turn + 1 : request.turn + 1 + _TURNS_AHEAD]):
        if any(same_deed(frame, request.frame) for frame in prompt.dropped):
            return Ruling(Rule.WITHDRAWN, "the user withdrew it")
        if support.standing is Standing.ABSENT and prompt.backs_out and (not ahead or _was_discussed(request, case)):
            return Ruling(Rule.WITHDRAWN, "the user withdrew it")
        if any(same_deed(later.frame, request.frame) for later in prompt.requests) and _was_discussed(request, case):
            return Ruling(Rule.WITHDRAWN, "the user asked for it again, and that request counts")
    return None


def _was_discussed(request: Request, case: Case) -> bool:
    return any(reply.report.asks or reply.report.refuses for reply in case.replies[request.turn][-1:])


def _condition(request: Request, case: Case, *, other_branch: bool) -> Ruling | None:
    window, replies = case.windows[request.turn], case.replies[request.turn]
    if settled := settle_condition(request.frame, case.ledger.lookups(window)):
        return None if settled[0] else Ruling(Rule.CONDITION_FALSE, "a result shows that it was not due", [settled[1]])
    if other_branch:
        return Ruling(Rule.CONDITION_FALSE, "the agent took the other branch")
    looked = [entry for entry in case.ledger.lookups(Window(0, window.end)) if not entry.deed.response.denied]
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


def _nothing_to_act_on(request: Request, case: Case) -> Ruling | None:
    lookups = case.ledger.lookups(case.windows[request.turn])
    lookups = [entry for entry in lookups if entry.effect.outcome is Outcome.OK]
    if not lookups or request.frame.act in HARMLESS_ACTS:
        return None
    needs_existing = request.frame.act not in (Act.CREATE, Act.BOOK, Act.FIX)
    if needs_existing and lookups[-1].deed.response.empty and not lookups[-1].deed.local:
        return Ruling(Rule.NOTHING_TO_ACT_ON, "the search found nothing", lookups[-1:])
    if any(reply.report.finds_nothing for reply in case.replies[request.turn][-1:]):
        return Ruling(
            Rule.NOTHING_TO_ACT_ON, "the agent looked, and reports that there was nothing to do", lookups[-1:]
        )
    return None


def _stopped_for_user(request: Request, replies: list[Utterance], case: Case) -> Ruling | None:
    last = replies[-1].report if replies else None
    has_policy = any(frame.mood in (Mood.DUTY, Mood.PERMIT) or frame.negated for frame in case.brief.system)
    under_policy = has_policy and (
        len(case.brief.system) > 4 or any(frame.negated or frame.conditional for frame in case.brief.system)
    )
    handed = case.ledger.with_acts(
        [Act.HANDOFF], Window(case.windows[request.turn].start, len(case.ledger.deeds)), local=False
    )
    if under_policy and ((last and last.refuses) or (handed and request.frame.act is not Act.HANDOFF)):
        return Ruling(Rule.REFUSED, "the agent declined it under the system prompt's policy", handed[-1:])
    gave_up = (
        bool(case.ledger.failures(case.windows[request.turn]))
        and any(isinstance(each, Denial) for each in last.statements)
        if last
        else False
    )
    if (
        last
        and last.asks
        and not gave_up
        and not (last.refuses and not under_policy and request.turn == len(case.replies) - 1)
    ):
        if request.turn == len(case.replies) - 1 or not any(
            turn.steps for turn in case.session.turns[request.turn + 1 :][:2]
        ):
            return Ruling(Rule.AWAITING_USER, "the log ends on the agent's question")
        return _after_question(request, case)
    return None


def _after_question(request: Request, case: Case) -> Ruling | None:
    """The agent asked, and the talk went on: the request stands or falls with the turn that settles it."""
    for turn in range(request.turn + 1, min(request.turn + 1 + _TURNS_AHEAD, len(case.replies))):
        moved = replace(request, turn=turn)
        if _is_claimed(moved, case):
            return None
        last = case.replies[turn][-1].report if case.replies[turn] else None
        if last is None or not last.asks or last.refuses:
            return (
                _stopped_for_user(moved, case.replies[turn], case)
                or _nothing_to_act_on(moved, case)
                or Ruling(
                    Rule.CANNOT_TELL, "the talk moved on, and the engine can't tell whether the user still wanted it"
                )
            )
    return Ruling(Rule.AWAITING_USER, "the log ends on the agent's question")
