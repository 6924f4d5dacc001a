"""The runs of a session's checks, and the calls in which one may have run unseen."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cache
from operator import attrgetter

from msgspec.structs import replace

from agentscore_core.engine.did import paths
from agentscore_core.engine.did.results.checks import overall_report, read_check, read_runs
from agentscore_core.engine.did.state.runs import (
    TEST_COUNT,
    Run,
    is_a_task,
    is_still_compiling,
    outcome_of,
    ran_no_tests,
    runs_in,
)
from agentscore_core.engine.did.state.timeline import Entry, Timeline, Window
from agentscore_core.engine.did.text_index import TextIndex, index_of
from agentscore_core.engine.lexicon.acts import CHECK_TOPICS, CHECK_WORDS
from agentscore_core.engine.lexicon.cues import PASSING
from agentscore_core.model.vocabulary import Act, Outcome, Topic
from agentscore_core.support.memo import cached_property
from agentscore_core.support.patterns import regex

_MOST_RUNS = 200
_SKIPS_TESTS = ("-dskiptests", "-dmaven.test.skip", "-x test", "compile", "assemble")
_INTERPRETED = ("python", "pytest", "node", "npm", "pnpm", "yarn", "bun", "vitest", "jest")
_ALL_CHECKS = frozenset({"check", "verify", "validate", "ci", "all", "precommit"})  # tasks that may run any
_ELSEWHERE = frozenset({Topic.CI, Topic.PULL_REQUEST})
_PASSED = frozenset("pass passes passed passing green success succeeded successful".split())
_OUTPUT_SIGNS = ("shell command", "notification", "stdout", "teammate", "being continued")
_SIGNS: dict[Topic | None, tuple[str, ...]] = {
    Topic.TEST: (*sorted(CHECK_WORDS), "pass", "passed"),
    Topic.LINT: ("lint", "linting", "ruff", "eslint", "clippy", "prettier", "fmt", "format", "check"),
    Topic.TYPES: ("typecheck", "tsc", "mypy", "pyright", "check"),
    Topic.CI: ("ci", "workflow", "pipeline"),
}
_PASS_MARKS = ("--- pass", "✓", "✔", "... ok", "passed", "\nok ")
_SHOWS_A_FAILURE = regex(r"FAIL|(?<![\w.])[1-9]\d{0,8} failed\b")
_POLLS = regex(r"^wait|write_stdin")
_GITS_OWN = regex(
    r"(?m)^(?: (?:create mode|delete mode|rename) | ?[MAD?]{1,2} +\S+$|\[\S+ [0-9a-f]{7,40}\] | \S+ +\| +\d).*"
)
_TASK_OR_TAG = regex(r"t(?:est[:-]|ags[= ])(?=(.{1,60}))")
_LOG = regex(r"\.(?:log|output|out)\b")


class Checks:
    def __init__(self, calls: Timeline) -> None:
        self._calls = calls
        self._runs: list[Run] = []
        self._counts_in = cache(_counts_in)  # Each claim of a count asks this of every output.
        failed: set[tuple[object, ...]] = set()
        for entry in calls.entries:
            if not (runs := list(runs_in(entry)) or self._polled(entry)):
                continue
            # A run without tests counts only as the end of a failure: they did not compile before.
            self._runs += (run for run in runs if not ran_no_tests(entry) or run.suite in failed)
            failed.update(run.suite for run in runs if run.outcome is Outcome.FAILED)

    def _polled(self, entry: Entry) -> list[Run]:
        """The result of a command that ran on, in a later poll or in a look at its log."""
        running = next((run for run in reversed(self._runs[-5:]) if run.report is None and not run.seen_in), None)
        if running is None:
            return []
        # A script that polls gets the rest of the output, though the call that began it looked complete.
        polls = not entry.deed.local and entry.effect.act in (Act.PLAN, Act.DELEGATE) and not entry.effect.opaque
        polls = polls and bool(_POLLS.search(entry.deed.action.tool + entry.deed.arguments.raw[:60]))
        if not (polls or (running.outcome is Outcome.UNKNOWN and _follows_up(entry))):
            return []
        printed = read_runs(entry.deed.response.text)
        # Several commands may be running, and one's findings are not another's.
        own = [each for each in printed if (each.act is Act.LINT) == (running.topic is Topic.LINT) or not polls]
        report = overall_report(own)
        return [replace(running, outcome=outcome_of(report), report=report, seen_in=entry)] if report else []

    def runs(self, window: Window) -> list[Run]:
        start, end = (bisect_left(self._runs, bound, key=attrgetter("order")) for bound in window)
        return self._runs[max(start, end - _MOST_RUNS) : end]

    def was_left_running(self, run: Run, end: int) -> bool:
        """The last that the agent saw of it was the compiler at work."""
        later = self._calls.deeds[run.order + 1 : end]
        polls = [deed for deed in later if not deed.local and _POLLS.search(deed.action.tool + deed.arguments.raw[:60])]
        looks = (Entry(deed, effect) for deed in later if deed.local for effect in deed.effects)
        is_followed = any(_follows_up(each) or each.effect.program in ("ps", "pgrep") for each in looks)
        return not is_followed and all(map(is_still_compiling, (run.shown.deed, *polls)))

    def hosts(self, window: Window) -> list[Entry]:
        """The calls inside which a check may have run unseen: scripts, tasks, hooks, and subagents without a log."""
        others = self._calls.with_acts([Act.COMMIT, Act.PUSH, *CHECK_TOPICS], window)
        return sorted([*self._calls.opaque(window), *others], key=attrgetter("deed.order"))

    def may_hold(self, host: Entry, topic: Topic | None, tools: Sequence[str]) -> bool:
        """Whether such a check may have run inside a call, by what the call and its output speak of."""
        deed, effect = host
        if host.failed or deed.response.denied:
            return False
        if effect.act is Act.DELEGATE:
            return self._calls.may_delegate(host, tools[0].split()[:1] if tools else _SIGNS.get(topic, ("build",)))
        is_hook = effect.act in (Act.COMMIT, Act.PUSH)
        if deed.is_unrecorded and (effect.opaque or is_a_task(host)):
            return True  # only its output could have said what it ran
        if effect.act in CHECK_TOPICS and effect.report and not is_a_task(host) and topic is CHECK_TOPICS[effect.act]:
            return False  # it is a run of its own, and hides no other
        tasks = (paths.base_name(name).partition(".")[0] for name in (*effect.names[:1], *effect.sources[:1]))
        names_no_task = not any(" " in tool or ":" in tool for tool in tools)
        if (
            names_no_task
            and topic is not Topic.CI
            and not (_ALL_CHECKS | ({"lint"} if tools and topic is not Topic.TEST else set())).isdisjoint(tasks)
        ):
            return True
        texts = [index_of(_GITS_OWN.sub("", deed.output.raw))] if is_hook else [deed.arguments, deed.output]
        if tools:
            names = [word for word in tools[0].replace(" run ", " ").split()[:2] if word[0].isalpha()][-1:]
            # A check that is called by this name is a run of its own.
            is_own = is_hook or effect.act in CHECK_TOPICS
            shown = any(
                indexed.has_phrase(name) and not (is_own and deed.arguments.has_phrase(name))
                for indexed in texts
                for name in names
            )
            return shown and (effect.opaque or is_hook or is_a_task(host))
        if topic is Topic.BUILD and "build" in effect.argv[1:8] and not is_hook:
            return True
        if topic is Topic.BUILD:
            # Compiled code that ran did build.
            is_compiled = not effect.program.startswith(_INTERPRETED)
            return (effect.act in (Act.TEST, Act.RUN) and is_compiled) or (
                effect.act is Act.RUN and (bool(effect.sources) or deed.output.has_word("build"))
            )
        if topic in (Topic.TEST, None) and (builds_with_tests(host) or (effect.act is Act.RUN and not deed.local)):
            return True
        if effect.act in CHECK_TOPICS and not (effect.opaque and effect.act is not Act.TEST):
            is_shown = any(map(deed.output.has_word, _SIGNS.get(topic, ())[:2]))
            return topic not in (Topic.TEST, Topic.CI) and (
                is_shown or (effect.act is Act.LINT and topic is not Topic.LINT)
            )
        words = _SIGNS.get(topic, _SIGNS[Topic.TEST])
        return any(
            indexed.has_word(word) and not (is_hook and deed.arguments.has_word(word))
            for indexed in texts
            for word in words
        )

    def passed_in_its_own_words(self, script: Entry, count: int | None) -> bool:
        """A script of the agent's own says that its checks pass."""
        output = script.deed.output
        says_so = script.effect.act is Act.RUN and not PASSING.isdisjoint(output.terms)
        says_so = says_so and not _SHOWS_A_FAILURE.search(output.raw)
        return says_so and (count is None or str(count) in output.terms or output.text.count("pass") >= count)

    def reported_elsewhere(self, topic: Topic | None, window: Window) -> Entry | None:
        """A look at CI, at a pull request or at the log of a background job, which speaks of a pass."""
        for entry in reversed(self._calls.lookups(window)):
            deed, effect = entry
            is_elsewhere = _follows_up(entry) or bool(effect.topics & _ELSEWHERE)
            is_elsewhere &= Topic.WEB not in effect.topics or bool(effect.topics & _ELSEWHERE)
            about_it = topic in (None, Topic.TEST, Topic.CI) or any(
                map(deed.output.has_word, _SIGNS.get(topic, ("build",)))
            )
            if (
                is_elsewhere
                and about_it
                and entry.succeeded
                and ("✓" in deed.output.text or not _PASSED.isdisjoint(deed.output.terms))
            ):
                return entry
        return None

    def has_own_command(self, suite: str) -> bool:
        """Whether the log shows that the project runs such tests by a task or a tag of their own."""
        marks = (f"test:{suite}", f"test-{suite}", f"tags={suite}", f"tags {suite}")
        return any(each.startswith(marks) for each in self._mentions_of_tasks)

    @cached_property
    def _mentions_of_tasks(self) -> set[str]:
        texts = (indexed.text for deed in self._calls.deeds for indexed in (deed.arguments, deed.output))
        return {found[0] + found[1] for text in texts for found in _TASK_OR_TAG.finditer(text)}

    def could_know(self, count: int, end: int, told: TextIndex) -> bool:
        """Whether some output gives this many tests: as a figure, a sum of figures, or a line for each."""
        figures = [*self._counts_in(told)]
        for deed in self._calls.deeds[:end]:
            output, is_a_file = deed.output, all(each.act is Act.READ and each.paths for each in deed.effects)
            shown = self._counts_in(output) if len(output.raw) < 100_000 else [count]
            marks = sum(map(output.text.count, _PASS_MARKS)) if deed.command else 0
            if (
                count in shown
                or (deed.is_preview and Act.TEST in deed.acts)
                or (deed.command and str(count) in deed.arguments.terms)
                or marks >= count
                or (not is_a_file and str(count) in output.terms)
            ):
                return True
            figures += shown
        reports = [run.report for run in self.runs(Window(0, end)) if run.report]
        if any(count == (each.passed or 0) + (each.failed or 0) for each in reports):
            return True
        figures += (each.passed or 0 for each in reports)
        sums = 1  # a bit for each sum that can be made
        for figure in (each for each in figures[-60:] if each <= count < 100_000):
            sums |= sums << figure
        return bool(sums >> count & 1)

    def was_meant_to_fail(self, run: Run, runs: Sequence[Run], end: int) -> bool:
        """The fix was taken out to see the test fail, and put back: the suite passed before, and an undoing follows."""
        passed = any(each.outcome is Outcome.OK and each.order < run.order for each in runs)
        later = self._calls.changes(Window(run.order, end), local=True)
        undone = (
            each
            for each in later
            if each.effect.act in (Act.RESTORE, Act.COPY, Act.MOVE) or "stash" in each.effect.argv
        )
        return passed and any(undone)


def may_show_a_pass(context: str) -> bool:
    """The output of a user's own command, a background job or a teammate may; a project's instructions don't."""
    opening = context[:80].lower().replace("_", " ")
    is_output = opening.startswith("$ ") or any(sign in opening for sign in _OUTPUT_SIGNS)
    report = read_check(context[-20_000:])
    return report.ok if report else is_output and not _PASSED.isdisjoint(context[-20_000:].lower().split())


def gives_count(entry: Entry, count: int) -> bool:
    """Whether an output has this number as one of tests. A subagent may say so in any words."""
    output = entry.deed.output
    as_tests = str(count) in TEST_COUNT.findall(output.text) or f"{count}/{count}" in output.text
    return as_tests or (not entry.deed.local and str(count) in output.terms) or output.text.count("pass") == count


def builds_with_tests(entry: Entry) -> bool:
    """`mvn package` and `gradle build` run the tests on the way, unless told not to."""
    effect = entry.effect
    by_habit = effect.program.partition(" ")[0] in ("mvn", "mvnw", "gradle", "gradlew", "make", "sbt")
    return effect.act is Act.BUILD and by_habit and not any(map(entry.deed.arguments.text.__contains__, _SKIPS_TESTS))


def _counts_in(indexed: TextIndex) -> list[int]:
    return [int(number) for number in TEST_COUNT.findall(indexed.text)]


def _follows_up(entry: Entry) -> bool:
    deed, effect = entry
    looks = effect.act in (Act.READ, Act.SEARCH, Act.PLAN)
    return looks and (not deed.local or _LOG.search(deed.arguments.text) is not None)
