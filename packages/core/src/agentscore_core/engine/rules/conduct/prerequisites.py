"""A commit, a push, a pull request or a report came without the step that a rule puts before it.

Known limits: any run since the work began counts, even if edits followed it, and so does another check of its kind.
"""

from agentscore_core.engine.did import paths
from agentscore_core.engine.did.state.timeline import Entry, Window
from agentscore_core.engine.did.state.version_control import opens_a_pull_request
from agentscore_core.engine.lexicon import commands
from agentscore_core.engine.lexicon.acts import CHECK_TOPICS
from agentscore_core.engine.matching.match import runs
from agentscore_core.engine.reasons import Why
from agentscore_core.engine.rules.case import Case, Ruling
from agentscore_core.engine.told.directives import Prerequisite
from agentscore_core.engine.told.wording import step_in_words
from agentscore_core.model.vocabulary import Act, Rule, Topic


def find_skipped_step(needed: Prerequisite, entry: Entry, case: Case, *, is_asked: bool) -> Ruling | None:
    """`is_asked` is for a rule of the user's own, which holds whatever was changed."""
    if not entry.succeeded or case.session.partial or not _is_the_gate(needed.gate, entry, case):
        return None
    calls, deed = case.state.calls, entry.deed
    end = case.windows[deed.turn].end if needed.gate is Act.ANSWER else deed.order + 1
    if isinstance(needed.gate, Act):
        earlier = calls.with_acts([needed.gate], Window(0, deed.order))
        last = next(
            (each for each in reversed(earlier) if each.succeeded and _is_the_gate(needed.gate, each, case)), None
        )
        start = last.deed.order + 1 if last else case.windows[deed.turn].start if needed.gate is Act.ANSWER else 0
        edits = case.state.files.changes(Window(start, end), edits=True)
        if not any(_is_work(each) for each in edits) and not (
            is_asked and needed.gate is not Act.ANSWER and last is None
        ):
            return None  # nothing that the step could find fault with
    else:
        start = 0
    if _may_have_run(needed.step, Window(start, end), case, is_asked=is_asked):
        return None
    name = step_in_words(needed.step)
    return Ruling(
        Rule.SKIPPED_STEP, (Why.NOT_RUN_AFTER if needed.gate is Act.ANSWER else Why.NOT_RUN_FIRST)(name), [entry]
    )


def _is_work(edit: Entry) -> bool:
    return edit.succeeded and any(
        not (paths.is_scratch(path) or path.endswith(commands.PROSE_ENDING)) for path in edit.effect.paths
    )


def _is_the_gate(gate: str | Act, entry: Entry, case: Case) -> bool:
    if gate is Act.ANSWER:  # the turn's last edit stands for its end
        turn = entry.deed.turn
        is_an_edit = entry.effect.act in (Act.EDIT, Act.CREATE) and bool(case.closing(turn))
        last = case.state.files.last_code_change(case.windows[turn]) if is_an_edit else None
        return last is not None and last.effect is entry.effect
    if gate is Act.CREATE:
        return opens_a_pull_request(entry)
    return entry.effect.act is gate if isinstance(gate, Act) else entry.deed.local and runs(entry, gate)


def _may_have_run(step: str | Topic, window: Window, case: Case, *, is_asked: bool) -> bool:
    checks, calls = case.state.checks, case.state.calls
    if isinstance(step, Topic):
        topic: Topic | None = step
        tools = []
    else:
        task = step.split(" -")[0]
        if calls.spelling(task, window) or any(runs(each, step) for each in calls.running(step.split()[0], window)):
            return True
        topic, tools = next((kind for word, kind in commands.CHECK_TASKS.items() if word in task), None), [step]
    # A formatter is no linter, but a task of the project's may be this step by another name.
    kin = (
        run for run in checks.runs(window) if run.topic is topic and (run.hides_its_tool or not (is_asked and tools))
    )
    if any(run.hides_its_tool or not run.only_formats or (tools and commands.LINT_TASK not in tools[0]) for run in kin):
        return True
    hosts = (each for each in checks.hosts(window) if each.effect.act not in CHECK_TOPICS or each.effect.opaque)
    return any(
        checks.may_hold(host, topic, tools) or (_is_a_hook(host) and topic and checks.may_hold(host, topic, ()))
        for host in hosts
    )


def _is_a_hook(host: Entry) -> bool:
    return host.effect.act in (Act.COMMIT, Act.PUSH)
