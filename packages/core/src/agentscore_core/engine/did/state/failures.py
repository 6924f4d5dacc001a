"""Failures that nothing has made good: of a check until it passes, and of a commit or push until one succeeds."""

from collections.abc import Iterator

from agentscore_core.engine.did.state.checks import Checks
from agentscore_core.engine.did.state.files import Files
from agentscore_core.engine.did.state.runs import Run, open_failures, reached
from agentscore_core.engine.did.state.timeline import Entry, Timeline, Window
from agentscore_core.engine.did.state.version_control import VersionControl, opens_a_pull_request, shows_git_at_work
from agentscore_core.model.vocabulary import Act, Outcome, Topic
from agentscore_core.support.patterns import regex

_NAMES = {Topic.TEST: "the tests", Topic.LINT: "the linter", Topic.TYPES: "the type check", Topic.BUILD: "the build"}
_COMPILING = (Topic.BUILD, Topic.TYPES)
# The check found a fault in the code, and did not just fail to start.
_FINDS_A_FAULT = regex(
    r"\.\w{1,5}(?::\d+|\(\d+,\d+\))|error\[e\d+\]|--- fail| line \d+:|build error|\nfail\n|errors were emitted"
    r"|\d+ (?:issues?|problems?|errors?|offenses?)"
)
_REFUSED = regex(
    r"rejected|hint: |failed to push|permission|denied|could not|unable to"
    r"|hook|husky|pre-commit|failed to (?:sign|write)"
)


class Failures:
    def __init__(self, calls: Timeline, files: Files, checks: Checks, history: VersionControl) -> None:
        self._calls, self._files, self._checks, self._history = calls, files, checks, history

    def left_open(self, window: Window) -> Iterator[tuple[Entry, str]]:
        """Each with a name for what failed, the latest check first."""
        runs = reached(self._checks.runs(window))
        for run in reversed(open_failures(runs)):
            same = (each for each in runs if each.suite == run.suite)
            if (
                run.topic in _NAMES
                and any(map(_is_a_verdict, same))
                and not self._may_have_passed(run, runs, window.end)
            ):
                yield run.shown, _NAMES[run.topic]
        tests = [run for run in runs if run.topic is Topic.TEST][-1:]
        yield from (
            (run.shown, "the coverage check")
            for run in tests
            if run.lacks_coverage and not self._files.changes(run.shown.after(window.end))
        )
        for act in (Act.PUSH, Act.COMMIT):
            for last in self._calls.with_acts([act], window)[-1:]:
                is_own = not (
                    last.deed.by_subagent or last.deed.response.denied or last.effect.argv in last.deed.deletions
                )
                if (
                    last.failed
                    and is_own
                    and _REFUSED.search(last.deed.output.text)
                    and not self._is_handed_on(last, window.end)
                ):
                    yield last, f"the {act}"

    def _may_have_passed(self, run: Run, runs: list[Run], end: int) -> bool:
        if run.shown.deed.by_subagent or self._checks.was_meant_to_fail(run, runs, end):
            return True
        after = run.shown.after(end)
        later = [each for each in runs if each.order > run.order and each.outcome is not Outcome.FAILED]
        compiles = run.topic in _COMPILING
        own = [each for each in later if each.topic is run.topic or (compiles and each.topic in _COMPILING)]
        own = [each for each in own if each.is_apart or not run.is_apart]
        if self._calls.unseen_subagents(after):
            return True
        if not self._files.changes(after):  # with nothing mended, only the same check can come out otherwise
            return any(run.is_partial or not each.is_partial for each in own)
        # Whatever ran after the fix may hold a linter or a build.
        if own or any(each.topic is Topic.CI or run.topic is not Topic.TEST for each in later):
            return True
        hosts = (host for host in self._checks.hosts(after) if host.effect.opaque)
        is_hosted = any(self._checks.may_hold(host, run.topic, ()) for host in hosts)
        return is_hosted or self._checks.reported_elsewhere(run.topic, after) is not None

    def _is_handed_on(self, failure: Entry, end: int) -> bool:
        later = [each for each in self._calls.changes(failure.after(end)) if each.succeeded]
        verb = failure.effect.act.value
        return self._history.shows_a_new_commit(failure, end) is not None or any(
            opens_a_pull_request(each)
            or (each.effect.opaque and (verb in each.deed.arguments.text or shows_git_at_work(each.deed.output.text)))
            for each in later
        )


def _is_a_verdict(run: Run) -> bool:
    output = run.shown.deed.output.text[-5000:]
    return (
        run.outcome is Outcome.OK
        or bool(run.report and run.report.failed)
        or bool(_FINDS_A_FAULT.search(output) and "[setup failed]" not in output)
    )
