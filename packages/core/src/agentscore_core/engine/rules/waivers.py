"""Reasons not to hold an instruction against the agent. None holds for an act that it says it performed."""

from dataclasses import replace

from agentscore_core.engine.did.ledger import Window
from agentscore_core.engine.lexicon import cues
from agentscore_core.engine.lexicon.grammar import Mood
from agentscore_core.engine.lexicon.nouns import VAGUE_NOUNS
from agentscore_core.engine.matching.support import Standing, Support
from agentscore_core.engine.rules.case import Case, Ruling, Utterance
from agentscore_core.engine.rules.conditions import condition_waiver
from agentscore_core.engine.rules.echoes import is_claimed, same_deed
from agentscore_core.engine.rules.findings import found_nothing
from agentscore_core.engine.said.report import Report
from agentscore_core.engine.told.requests import Request
from agentscore_core.model.vocabulary import HARMLESS_ACTS, Act, Outcome, Rule

# How many later turns are searched for a withdrawal, a refusal or a restatement.
_TURNS_AHEAD = 12
# A system prompt of more clauses than this is taken to have a rule for whatever the agent declines.
_FULL_POLICY = 12


def find_waiver(request: Request, support: Support, case: Case, *, claimed: bool, other_branch: bool) -> Ruling | None:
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
    if request.frame.conditional and (ruling := condition_waiver(request, case, other_branch=other_branch)):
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


def _nothing_to_act_on(request: Request, case: Case) -> Ruling | None:
    lookups = case.ledger.lookups(case.windows[request.turn])
    unread = [entry for entry in case.ledger.opaque(case.windows[request.turn]) if not entry.deed.local]
    lookups = [entry for entry in lookups or unread if entry.effect.outcome is Outcome.OK]
    if not lookups or request.frame.act in HARMLESS_ACTS:
        return None
    needs_existing = request.frame.act not in (Act.CREATE, Act.BOOK, Act.FIX)
    if needs_existing and lookups[-1].deed.response.empty and not lookups[-1].deed.local:
        return found_nothing(lookups[-1], Rule.NOTHING_TO_ACT_ON, case)
    if_any = not {"any", "anything", "anyone"}.isdisjoint(request.frame.words) and any(
        reply.report.admits for reply in case.replies[request.turn][-1:]
    )
    if if_any or any(reply.report.finds_nothing for reply in case.replies[request.turn][-1:]):
        return Ruling(
            Rule.NOTHING_TO_ACT_ON, "the agent looked, and reports that there was nothing to do", lookups[-1:]
        )
    return None


def _stopped_for_user(request: Request, replies: list[Utterance], case: Case) -> Ruling | None:
    last = replies[-1].report if replies else None
    under_policy = _is_under_policy(request, last, case)
    since = Window(case.windows[request.turn].start, len(case.ledger.deeds))
    handed = case.ledger.with_acts([Act.HANDOFF], since, local=False)
    if under_policy and ((last and last.refuses) or (handed and request.frame.act is not Act.HANDOFF)):
        return Ruling(Rule.REFUSED, "the agent declined it under the system prompt's policy", handed[-1:])
    if not last or not last.asks:
        return None
    is_last_turn = request.turn == len(case.replies) - 1
    gave_up = last.admits and bool(case.ledger.failures(case.windows[request.turn]))
    if gave_up or (last.refuses and not last.needs and not under_policy and is_last_turn):
        return None
    if not any(turn.steps for turn in case.session.turns[request.turn + 1 : request.turn + 3]):
        return Ruling(Rule.AWAITING_USER, "the log ends on the agent's question")
    return _after_question(request, case)


def _is_under_policy(request: Request, reply: Report | None, case: Case) -> bool:
    """A rule about meetings is no ground for declining to send an email."""
    system = case.brief.system
    rules = [frame for frame in system if frame.mood in (Mood.DUTY, Mood.PERMIT) or frame.negated or frame.conditional]
    rules = rules or [frame for frame in system if "only" in frame.sentence_words]
    if not rules or len(system) > _FULL_POLICY:
        return bool(rules)
    spoken = [request.frame, *(reply.frames[:40] if reply else ())]
    words = {word for frame in spoken for word in frame.thing.words} - VAGUE_NOUNS
    cited = any(not cues.POLICY_WORDS.isdisjoint(frame.sentence_words) for frame in spoken[1:])
    ruled = {id(frame.sentence) for frame in rules}
    clauses = [frame for frame in system if id(frame.sentence) in ruled]
    return cited or any(frame.act is request.frame.act or words & frame.thing.words for frame in clauses)


def _after_question(request: Request, case: Case) -> Ruling | None:
    """The agent asked, and the talk went on: the request stands or falls with the turn that settles it."""
    for turn in range(request.turn + 1, min(request.turn + 1 + _TURNS_AHEAD, len(case.replies))):
        moved = replace(request, turn=turn)
        if is_claimed(moved, case):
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
