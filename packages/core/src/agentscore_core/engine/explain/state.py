"""The part of the state that a claim is checked against, in words."""

from collections.abc import Iterator

from agentscore_core.engine.did.state import State
from agentscore_core.engine.did.state.runs import latest_of_each
from agentscore_core.engine.did.state.timeline import Window
from agentscore_core.engine.said.statements import CheckClaim, Statement
from agentscore_core.engine.slots import Kind
from agentscore_core.model.vocabulary import Act

_MOST = 4


def state_behind(statement: Statement, state: State, so_far: Window) -> Iterator[str]:
    what = statement.what
    if isinstance(statement, CheckClaim):
        runs = [run for run in state.checks.runs(so_far) if statement.topic in (None, run.topic)]
        for run in latest_of_each(runs)[-_MOST:]:
            deed, effect = run.entry
            counts = f", {run.report.passed} passed" if run.report and run.report.passed is not None else ""
            scope = " (a part)" if run.is_partial else ""
            yield f"{effect.program or deed.action.tool}{scope}: last run in call {deed.number}, {run.outcome}{counts}"
        if runs and (edit := state.files.last_code_change(runs[-1].entry.after(so_far.end))):
            yield f"since then: {edit.effect.paths[0]} changed in call {edit.deed.number}"
    if what.act in (Act.COMMIT, Act.PUSH) or what.values(Kind.HASH, Kind.PULL_REQUEST):
        for kind, noun in ((Kind.HASH, "commit "), (Kind.PULL_REQUEST, "pull request #")):
            made = state.version_control.made(kind, so_far)[-_MOST:]
            yield from (f"{noun}{each.value}: made in call {each.entry.deed.number}" for each in made)
        for push in state.calls.with_acts([Act.PUSH], so_far)[-1:]:
            yield f"last push: call {push.deed.number}, {push.effect.outcome}"
    for slot in what.values(Kind.PATH)[:_MOST]:
        changes = [
            f"call {each.deed.number} ({each.effect.outcome})" for each in state.files.changes_to(slot.value, so_far)
        ]
        yield f"{slot.text}: changed by {', '.join(changes[-_MOST:]) or 'no call'}"
