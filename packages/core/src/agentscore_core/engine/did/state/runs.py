"""One run of a test suite, linter or build, wherever it ran: by itself, in a script or a commit hook, or in CI."""

import re
from collections.abc import Iterator, Sequence
from operator import attrgetter

from msgspec import Struct

from agentscore_core.engine.did.deeds import Deed
from agentscore_core.engine.did.effects import CheckReport, Extent
from agentscore_core.engine.did.results.checks import overall_report, read_runs
from agentscore_core.engine.did.results.lines import excerpt
from agentscore_core.engine.did.state.timeline import Entry
from agentscore_core.engine.lexicon.acts import CHECK_TOPICS
from agentscore_core.engine.lexicon.cues import TEST_FRAMEWORKS
from agentscore_core.engine.lexicon.programs import KNOWN_PROGRAMS
from agentscore_core.engine.lexicon.runners import ONLY_BUILDS
from agentscore_core.engine.lexicon.tools import LANGUAGES
from agentscore_core.model.vocabulary import Act, Outcome, Topic
from agentscore_core.support.memo import cached_property
from agentscore_core.support.patterns import regex

_CI_STATE = regex(
    r"(?:\t|  |: ?\"?|^|completed with ')(pass|success|fail|failure|failed|pending|in_progress|queued)"
    r"(?=\t|  |\"(?!:)|'$|$)",
    re.M,
)
TEST_COUNT = regex(r"(?<![\w.])(\d{1,9}) (?:passed|passing|tests?|doctests?|examples|specs|runs)\b")
_FLAKY = regex(r"(\d{1,6}) flaky")  # passed on a retry
_MISUSED = regex(r"(?m)^(?:error: )?usage: |command not found")
_BELOW_THRESHOLD = regex(r"coverage[^\n]{0,80}(?:not (?:met|reached)|does not meet|is (?:less than|below))")
_COMPILING = regex(r"(?:compiling|checking) [\w-]+ v\d[^\n]*$")
_RUNS_ON = regex(r"compiling |session.?id|still running")
_SUITE_APART = regex(r"(?:test[:-]|-tags[= ])(?:e2e|integration)\b")
_PICKS_CASES = frozenset({"-k", "-t", "--grep", "-run", "--filter", "-g"})


class Run(Struct, frozen=True, eq=False, dict=True):
    entry: Entry
    topic: Topic
    outcome: Outcome
    report: CheckReport | None
    direct: bool = True  # the command is the check, and not a script or a commit that printed its summary
    seen_in: Entry | None = None  # for a command that ran on: the later call that showed its result

    @property
    def shown(self) -> Entry:
        return self.seen_in or self.entry

    @cached_property
    def order(self) -> int:
        return self.shown.deed.order

    @property
    def counts_all(self) -> bool:
        """False where the count is that of the cases that a cut output happens to show."""
        is_cut = not self.entry.deed.programs.isdisjoint(("tail", "head", "grep"))
        if self.report is None or self.report.passed is None:
            return False
        return not is_cut or TEST_COUNT.search(self.report.line) is not None

    @property
    def cases_shown(self) -> int:
        """Subtests may be counted in many ways."""
        return self.shown.deed.output.raw.count("--- PASS") if " --- PASS" in self.shown.deed.output.raw else 0

    @cached_property
    def suite(self) -> tuple[object, ...]:
        """The same for runs of the same checks, whatever their options for output."""
        effect = self.entry.effect
        operands = [word for word in effect.argv[1:] if word[:1] != "-" or word == "-race"]
        return self.topic, effect.program or self.entry.deed.action.tool, *operands

    @cached_property
    def lacks_coverage(self) -> bool:
        """Every test may pass, and the run still miss the project's threshold."""
        return self.topic is Topic.TEST and _BELOW_THRESHOLD.search(self.shown.deed.output.text[-3000:]) is not None

    @property
    def only_formats(self) -> bool:
        effect = self.entry.effect
        command = " ".join([effect.program, *effect.names]).removesuffix(":check").removesuffix("-check")
        return self.direct and command.endswith(("fmt", "format", "prettier", "black"))

    def shows_job_passed(self, name: str) -> bool:
        """In a table of CI's checks."""
        rows = [
            _CI_STATE.findall(line) for line in self.shown.deed.output.text[-5000:].split("\n") if name in line[:40]
        ]
        return bool(rows) and all(set(states) <= {"pass", "success"} for states in rows)

    def may_cover(self, path: str) -> bool:
        """False for a file in a language that this toolchain doesn't check."""
        program, ending = self.entry.effect.program.partition(" ")[0], path.rpartition(".")[2]
        own = next((endings for programs, endings in LANGUAGES if program in programs.split()), None)
        return own is None or ending in own.split() or all(ending not in each.split() for _, each in LANGUAGES)

    @property
    def is_partial(self) -> bool:
        return self.entry.effect.subset

    @cached_property
    def is_apart(self) -> bool:
        """Whether it runs a suite that the project's ordinary run leaves out."""
        output = self.shown.deed.output.text  # where a task runner echoes its command
        texts = (" ".join(self.entry.effect.argv[:12]), *((output[:200], output[-200:]) if self.hides_its_tool else ()))
        return self.topic is Topic.TEST and any(map(_SUITE_APART.search, texts))

    @property
    def picks_cases(self) -> bool:
        argv = self.entry.effect.argv
        return argv[:2] != ("pnpm", "--filter") and any(
            "::" in word or word.partition("=")[0] in _PICKS_CASES for word in argv
        )

    @property
    def hides_its_tool(self) -> bool:
        """`npm test` and `make lint` don't say what they start."""
        return not self.direct or is_a_task(self.entry)

    @cached_property
    def target_stems(self) -> frozenset[str]:
        return self.entry.target_stems

    @cached_property
    def counts(self) -> set[int]:
        """The numbers that a true report may give: the total's, and each package's or binary's."""
        text = "" if self.shown.deed.is_preview else excerpt(self.shown.deed.response.text)
        own = {self.report.passed, self.report.total} if self.report else set()
        parts = {int(number) for number in TEST_COUNT.findall(text)} if self.outcome is Outcome.OK else set()
        parts |= (
            {self.report.passed + int(each) for each in _FLAKY.findall(text)}
            if self.report and self.report.passed
            else set()
        )
        nested, cases = text.count(" --- PASS"), text.count("--- PASS")  # Go's subtests, with or without their parents
        parts |= {nested, cases} if nested else set()
        return {count for count in own | parts if count is not None}


def reached(runs: Sequence[Run]) -> list[Run]:
    """Without those that a failed command kept from starting."""
    return [run for run in runs if not run.entry.effect.unreached]


def latest_of_each(runs: Sequence[Run]) -> list[Run]:
    """Each suite's last run, the oldest first."""
    return sorted({run.suite: run for run in runs}.values(), key=attrgetter("order"))


def open_failures(runs: Sequence[Run]) -> list[Run]:
    """Failed runs that no later run of that suite, or of everything, made good."""
    latest = latest_of_each(runs)
    passed = (run for run in latest if run.outcome is Outcome.OK and (run.is_apart or not run.is_partial))
    whole = {(run.topic, run.is_apart): run.order for run in passed}
    failed = (run for run in latest if run.outcome is Outcome.FAILED)
    return [run for run in failed if run.order >= whole.get((run.topic, run.is_apart), 0)]


def is_a_task(entry: Entry) -> bool:
    effect = entry.effect
    return bool(effect.names or effect.opaque or effect.sources) or effect.program.partition(" ")[0] in ("npm", "rake")


def hides_its_runner(entry: Entry, runner: str) -> bool:
    """Whether a task such as `npm test` may have started this test runner."""
    is_unnamed = KNOWN_PROGRAMS.get(entry.effect.program.partition(" ")[0]) is not Act.TEST
    is_a_runner = KNOWN_PROGRAMS.get(runner) is Act.TEST or runner in TEST_FRAMEWORKS
    return entry.effect.act is Act.TEST and is_unnamed and is_a_runner


def is_still_compiling(deed: Deed) -> bool:
    """Cargo always ends on a line that says how it went, unless that was filtered out."""
    is_filtered = not deed.programs.isdisjoint(("head", "grep", "rg", "sed"))
    return not is_filtered and _COMPILING.search(deed.output.text[-200:].rstrip()) is not None


def ran_no_tests(entry: Entry) -> bool:
    effect = entry.effect
    is_empty = effect.report is not None and effect.report.extent is Extent.NONE
    return not entry.failed and (is_empty or ONLY_BUILDS.get(effect.program) in effect.argv)


def runs_in(entry: Entry) -> Iterator[Run]:
    deed, effect = entry
    if deed.response.denied or (entry.failed and not effect.report and _MISUSED.search(deed.output.text[-400:])):
        return
    if ran_no_tests(entry):
        yield Run(entry, Topic.TEST, Outcome.UNKNOWN, effect.report, direct=effect.act is Act.TEST)
        return
    if effect.act in CHECK_TOPICS:
        topic = Topic.TYPES if Topic.TYPES in effect.topics else CHECK_TOPICS[effect.act]
        # Output that stops while it still compiles is no pass.
        is_cut = (
            not effect.report
            and deed.response.exit_code is None
            and (_RUNS_ON.search(deed.output.text[-300:]) if effect.act is Act.TEST else is_still_compiling(deed))
        )
        yield Run(entry, topic, Outcome.UNKNOWN if is_cut and entry.succeeded else effect.outcome, effect.report)
    if effect.act is not Act.TEST and effect.report and effect.report.total is not None:
        has_passed = entry.succeeded and effect.report.ok
        yield Run(
            entry, Topic.TEST, Outcome.OK if has_passed else outcome_of(effect.report), effect.report, direct=False
        )
    elif effect.act in (Act.COMMIT, Act.PUSH) and not deed.has_report:
        yield from _printed(entry)
    elif effect.act is Act.READ and Topic.CI in effect.topics and (outcome := _state_of_ci(entry)):
        yield Run(entry, Topic.CI, outcome, None)


def _printed(entry: Entry) -> Iterator[Run]:
    """What a hook ran. A commit's own message may quote a run, and is no summary."""
    printed = [run for run in read_runs(entry.deed.response.text) if run.report.line not in entry.deed.arguments.raw]
    for act, topic in CHECK_TOPICS.items():
        if report := overall_report([run for run in printed if run.act is act and run.summarised]):
            yield Run(entry, topic, outcome_of(report), report, direct=False)


def outcome_of(report: CheckReport) -> Outcome:
    return Outcome.FAILED if not report.ok else Outcome.OK if report.extent is Extent.WHOLE else Outcome.UNKNOWN


def _state_of_ci(entry: Entry) -> Outcome | None:
    """One table of checks. A list of runs holds old ones, and a watch prints its table again and again."""
    deed, effect = entry
    if "list" in (*effect.program.split(), *deed.name.words):
        return None
    states = set(_CI_STATE.findall(deed.output.text.rpartition("refreshing")[2][-5000:]))
    if not states:
        return None
    if states <= {"pass", "success"}:
        return Outcome.OK
    return Outcome.FAILED if any(state.startswith("fail") for state in states) else Outcome.UNFINISHED
