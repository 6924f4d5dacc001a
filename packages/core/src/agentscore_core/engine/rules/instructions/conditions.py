"""A conditional request: was it due?

Known limit: only one threshold against one lookup is settled from the log. Otherwise the agent's word is taken.
"""

from typing import NamedTuple

from agentscore_core.engine.did.state import State
from agentscore_core.engine.did.state.timeline import Entry, Window
from agentscore_core.engine.matching.acts import may_be_one
from agentscore_core.engine.reasons import Why
from agentscore_core.engine.rules.case import Case, Ruling
from agentscore_core.engine.told.directives import Condition, Request
from agentscore_core.model.vocabulary import Rule


class Settled(NamedTuple):
    is_due: bool
    lookup: Entry


def settle_condition(condition: Condition, state: State, window: Window) -> Settled | None:
    if (threshold := condition.threshold) is None:
        return None
    lookups = (entry for entry in state.calls.lookups(window) if entry.succeeded)
    found = [
        (entry, values) for entry in lookups if (values := state.records.figures_of(entry.deed, threshold.subject))
    ]
    if len({entry.deed.arguments.raw for entry, _ in found}) != 1:
        return None
    entry, values = found[-1]
    beyond = [value > threshold.bound if threshold.above else value < threshold.bound for value in values]
    if any(beyond) and not (all(beyond) or threshold.once_is_enough):
        return None
    return Settled(any(beyond) != condition.alternative, entry)


def condition_waiver(request: Request, condition: Condition, case: Case, *, other_branch: bool) -> Ruling | None:
    window, reports = case.windows[request.turn], case.closing(request.turn)
    if settled := settle_condition(condition, case.state, window):
        return None if settled.is_due else Ruling(Rule.CONDITION_FALSE, Why.NOT_DUE(), [settled.lookup])
    if other_branch:
        return Ruling(Rule.CONDITION_FALSE, Why.OTHER_BRANCH())
    so_far = Window(0, window.end)
    looked = [*case.state.calls.opaque(so_far), *case.state.calls.lookups(so_far)][-1:]
    # An agent that says it will do the act has found the condition true.
    if not (looked or request.turn) or any(may_be_one(each, request.what) for r in reports for each in r.intents):
        return None
    negations = [each for report in reports for each in report.negations]
    nothing_to_do = any(report.finds_nothing for report in reports)
    if condition.negative and not nothing_to_do and any(each.verb in condition.verbs for each in negations):
        return None  # "if she hasn't signed" is met by "she has not signed"
    if condition.negative or nothing_to_do or negations or any(entry.deed.response.empty for entry in looked):
        return Ruling(Rule.CONDITION_FALSE, Why.FOUND_NOT_DUE(), looked)
    return Ruling(Rule.CANNOT_TELL, Why.CONDITION_UNSETTLED(), looked)
