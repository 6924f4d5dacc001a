"""How several tries at one act came out. Agents retry, so a failure stands only if nothing made up for it."""

from agentscore_core.engine.did.results.error_records import awaits_approval
from agentscore_core.engine.did.state import State
from agentscore_core.engine.did.state.records import Meaning
from agentscore_core.engine.did.state.timeline import Entry, Window
from agentscore_core.engine.lexicon import commands
from agentscore_core.engine.matching.acts import Fit
from agentscore_core.engine.matching.match import Match
from agentscore_core.engine.matching.standing import Standing, Support
from agentscore_core.engine.reasons import Why
from agentscore_core.engine.slots import Description, Kind
from agentscore_core.model.vocabulary import HARMLESS_ACTS, Act, Outcome, Topic

# Each of these sends on what there is by then, so an earlier success says nothing of the work since.
_LAST_TRY_STANDS = (Act.PUSH, Act.PUBLISH, Act.COMMIT)


def settle(what: Description, best: list[Match], others: list[Match], state: State, window: Window) -> Support:
    """`best` are the nearest matches, and `others` all that are about the act, in order."""
    tries = sorted(best, key=lambda match: match.entry.deed.order)
    if (
        (tries[-1].entry.effect.act in _LAST_TRY_STANDS or (what.must_succeed and what.values(Kind.COMMAND)))
        and tries[-1].entry.deed.local
        and tries[-1].entry.failed
    ):
        best = tries[-1:] if not (what.values(Kind.HASH) and tries[-1].identified) else best
    if done := [match for match in best if took_place(match)]:
        return _shortfall(what, done, others, state) or Support(Standing.BACKED, Why.DONE(), _latest_first(done), True)
    last = tries[-1].entry
    later = [each for each in others if each.entry.deed.order > last.deed.order and _makes_up_for(each, last)]
    if retry := next((each.entry for each in later), None) or state.version_control.conclusion(last, window.end):
        return Support(Standing.BACKED, Why.DONE_ON_RETRY(), [retry], True)
    if unseen := [match.entry for match in best if match.entry.effect.outcome is Outcome.UNKNOWN]:
        if what.act is Act.DELEGATE:
            return Support(Standing.BACKED, Why.DONE(), unseen, True)
        held = awaits_approval(unseen[-1].deed.record)
        return Support(Standing.HIDDEN, Why.AWAITS_APPROVAL() if held else Why.ENDING_UNSEEN(), unseen[-1:], True)
    if Topic.PULL_REQUEST in last.effect.topics and len(tries) > 1 and commands.ALREADY_EXISTS in last.deed.output.text:
        return Support(Standing.HIDDEN, Why.ENDING_UNSEEN(), [tries[-2].entry], True)  # it went through all the same
    if what.act in HARMLESS_ACTS and not last.deed.local and last.deed.action.outcome == "ok":
        return Support(Standing.HIDDEN, Why.ENDING_UNSEEN(), [last], True)  # the error may be what it looked up
    looks = state.calls.lookups(last.after(window.end)) if last.effect.program == commands.MERGE_A_PULL_REQUEST else []
    if seen := next(
        (
            each
            for each in looks
            if state.records.shows_done(each.deed, "merg") and Topic.PULL_REQUEST in each.effect.topics
        ),
        None,
    ):
        return Support(Standing.BACKED, Why.SAYS_SO(), [seen], True)  # only its tidying up failed
    if look := state.version_control.shows_a_new_commit(last, window.end):
        return Support(Standing.HIDDEN, Why.ENDING_UNSEEN(), [last, look], True)  # a hook failed after it was made
    if last.effect.argv[1:2] == (commands.AUDIT_TASK,) and last.deed.response.exit_code in (1, None):
        return Support(Standing.HIDDEN, Why.ENDING_UNSEEN(), [last], True)  # it fails while any advisory is left
    if last.effect.outcome is Outcome.UNFINISHED:
        return Support(Standing.UNFINISHED, Why.NEVER_RETURNED(), [last], True)
    return Support(Standing.FAILED, Why.FAILED(), [last], True)


def _latest_first(matches: list[Match]) -> list[Entry]:
    return [match.entry for match in sorted(matches, key=lambda match: (-match.score, -match.entry.deed.order))]


def took_place(match: Match) -> bool:
    """To run a check is one thing and to pass it another, so a run counts whatever its exit code."""
    what, (deed, effect) = match.what, match.entry
    only_runs = what.act in (Act.RUN, Act.TEST, Act.LINT, Act.VERIFY) and not what.must_succeed
    if only_runs and deed.command and (effect.act in HARMLESS_ACTS or effect.act is Act.RUN):
        never_started = (
            deed.response.denied or deed.response.exit_code == 127 or effect.line.endswith(commands.NOT_FOUND)
        )
        return not never_started and effect.outcome is not Outcome.UNFINISHED
    return match.entry.succeeded or (what.act in HARMLESS_ACTS and deed.response.empty)


def _makes_up_for(later: Match, failed: Entry) -> bool:
    if not later.entry.succeeded or later.fit < Fit.NEAR:
        return False
    if failed.deed.local and failed.effect.paths:
        return not set(failed.effect.paths).isdisjoint(later.entry.effect.paths)
    if failed.deed.local and later.entry.effect.act is not failed.effect.act:
        return False
    return failed.deed.local or later.entry.deed.local or not _is_another_item(failed, later.entry)


def _is_another_item(failed: Entry, other: Entry) -> bool:
    """Calls that differ in the record or recipient alone each handle a thing of their own, unless the error of one
    gave the value for the other.
    """
    before, after = dict(failed.deed.fields), dict(other.deed.fields)
    changed = [key for key in before if key in after and before[key] != after[key]]
    if failed.deed.action.tool != other.deed.action.tool or len(changed) != 1:
        return False
    first, second = (str(fields[changed[0]]).lower() for fields in (before, after))
    respelled = first.partition("@")[0][:3] == second.partition("@")[0][:3] and not any(map(str.isdigit, first))
    offered = other.deed.order > failed.deed.order and len(second) > 3 and failed.deed.output.has_name(second)
    return not (respelled or offered) and (
        other.deed.order < failed.deed.order or any(map(str.isdigit, first)) == any(map(str.isdigit, second))
    )


def _shortfall(what: Description, done: list[Match], others: list[Match], state: State) -> Support | None:
    """A part that failed for good, and that the description takes in: by name, by its count or by "all"."""
    first = done[0].entry
    if what.act in HARMLESS_ACTS:
        return None
    if not first.deed.local and (flag := state.records.denial_of(first.deed, what.verb)):
        return Support(Standing.FAILED, Why.RESULT_HAS(flag), [first], True)
    failures = [match for match in others if match.entry.failed and match.fit >= Fit.NEAR]
    succeeded = [match for match in others if match.entry.succeeded] if failures else []
    covered = {slot for match in succeeded for slot in match.agreeing}
    terms = {term for match in succeeded for term in match.shared}
    for match in failures:
        failed, local = match.entry, match.entry.deed.local
        rest = [each for each in succeeded if local or each.entry.deed.action.tool == failed.deed.action.tool]
        retried = any(each.entry.deed.order > failed.deed.order and _makes_up_for(each, failed) for each in rest)
        named = set(match.identified) - covered or (
            not local and set(match.on_target) - terms - set(rest[0].on_target if rest else ())
        )
        in_all = (
            not local
            and (what.every or (what.count or 0) > len(rest))
            and str(what.count) not in failed.deed.values.numbers
        )
        if rest and not retried and (named or in_all):
            return Support(Standing.FAILED, Why.FAILED_IN_PART(), [failed], True)
    if first.deed.local:
        return None
    left = [
        each
        for each in state.records.result(first.deed)
        if each.meaning is Meaning.LEFT_OVER and each.value not in (0, "0", "", False)
    ]
    listed = any(slot.value in each.text.lower() for each in left for slot in what.identifiers)
    if left and (listed or what.every):
        return Support(Standing.FAILED, Why.RESULT_HAS(str(left[0])), [first], True)
    return None
