"""The summary lines of test runners, linters and compilers."""

from enum import Enum, auto
from typing import NamedTuple

from agentscore_core.model.vocabulary import Act


class Role(Enum):
    """How a line combines with the tool's other lines."""

    WHOLE = auto()  # a run's summary
    PART = auto()  # one line of a summary whose lines come in the order of the rows
    DETAIL = auto()  # a count that anything might print, and that belongs to the summary just above it
    SUM = auto()  # one of several binaries or packages
    ITEM = auto()  # one case or diagnostic; these count only where no summary does
    # These make no run of their own while the output has one.
    MISHAP = auto()  # the nearest run failed, whatever it counted
    START = auto()  # a summary must follow
    AFTERMATH = auto()  # after the last summary, it shows that something else began or broke
    NO_TESTS = auto()
    SOME_TESTS = auto()  # of a tool that prints no counts: it takes back what NO_TESTS lines say


class Shape(NamedTuple):
    """A pattern for the start of a line without its indent.

    Groups named after a count give that count. Without such groups, counts are read from the line's words. `adds`
    counts the line itself, and `ok` is the verdict that the line states.
    """

    pattern: str
    role: Role = Role.WHOLE
    ok: bool | None = None
    adds: str = ""


class Runner(NamedTuple):
    act: Act
    programs: str  # that print these lines; empty for a shape that anything may print
    shapes: tuple[Shape, ...]


COUNT_WORDS = {
    "passed": "passed passing pass passes succeeded successes successful ok",
    "failed": "failed failing fail fails failure failures error errors errored broken",
    "skipped": "skipped skip skips ignored pending todo xfailed excluded incomplete disabled",
    "total": "total test tests run runs examples example specs spec cases doctests doctest completed",
    "warnings": "warning warnings warn",
}
# With this option a runner only builds its tests. That can fail them, and can't pass them.
ONLY_BUILDS = {"cargo test": "--no-run", "go test": "-c", "tox": "--notest", "nox": "--install-only"}
# Every line that a shape matches holds one of these, in lower case.
SUMMARY_HINTS = (
    "pass fail ok test error warn skip pending success issue problem found offense reformat unchanged build finished "
    "rated *** undefined sc1 sc2 sc3 compiled built exception run interrupt exit cancel rejection node.js "
    "killed terminated fault abort elifecycle total: succeeded"
).split()

PART, DETAIL, SUM, ITEM = Role.PART, Role.DETAIL, Role.SUM, Role.ITEM
MISHAP, START, AFTERMATH, NO_TESTS = Role.MISHAP, Role.START, Role.AFTERMATH, Role.NO_TESTS
_PLACE = r"\S+?:\d+(?::\d+)?:? "
_PYTEST_COUNT = r"\d+ (?:passed|failed|errors?|skipped|deselected|xfailed|xpassed|warnings?|rerun|subtests \w+)"


def _tests(programs: str, *shapes: Shape) -> Runner:
    return Runner(Act.TEST, programs, shapes)


def _lint(programs: str, *shapes: Shape) -> Runner:
    return Runner(Act.LINT, programs, shapes)


def _build(programs: str, *shapes: Shape) -> Runner:
    return Runner(Act.BUILD, programs, shapes)


# The first shape that matches a line wins, so the general ones come last.
RUNNERS = (
    _tests(
        "pytest py.test",
        Shape(rf"=* ?{_PYTEST_COUNT}(?:, {_PYTEST_COUNT})* in [\d.]+ ?s"),
        Shape(rf"=+ {_PYTEST_COUNT}(?:, {_PYTEST_COUNT})* =+$"),
        Shape(r"=* ?no tests ran\b", ok=False),
        Shape(r"(?:FAILED|ERROR) \S+(?:::|\.py)|\S+::\S+ (?:FAILED|ERROR)\b", ITEM, ok=False),
        Shape(r"!{3,} (?:KeyboardInterrupt|_pytest\.outcomes\.Exit)", MISHAP),
        Shape(r"=+ test session starts =", START),
    ),
    _tests(
        "unittest manage.py django-admin nose2 nosetests",
        Shape(r"Ran (?P<total>\d+) tests? in [\d.]+s", PART),
        Shape(r"OK(?: \((?:skipped|expected failures)=.*\))?$", PART, ok=True),
        Shape(r"FAILED \((?:failures|errors|skipped|unexpected successes)=|NO TESTS RAN", PART, ok=False),
    ),
    _tests(
        "jest vitest react-scripts",
        Shape(r"Test (?:Suites:|Files) +\d+ failed", PART, ok=False),
        Shape(r"Tests:? +\d+ (?:passed|failed|skipped|todo|total)", PART),
        Shape(r"No test(?:s| files) found.*exiting with code 0", NO_TESTS),
        Shape(r"No test(?:s| files) found", ok=False),
        Shape(r"Errors +\d+ errors?$|● +process\.exit called with", MISHAP),
        Shape(r"RUN +v\d", AFTERMATH),
    ),
    _tests(
        "mocha cypress hardhat",
        Shape(r"\d+ passing(?: \(|$)", PART),
        Shape(r"\d+ pending$", PART),
        Shape(r"\d+ failing$", PART),
    ),
    _tests(
        "cypress",
        Shape(r"✔ +All specs passed! +\S+ +(?P<total>\d+) +(?P<passed>\d+)", ok=True),
        Shape(r"✖ +\d+ of \d+ failed \S+ +\S+ +(?P<total>\d+) +(?:(?P<passed>\d+)|-) +(?P<failed>\d+)", ok=False),
    ),
    _tests(
        "node tape tap tsx",
        Shape(r"[#ℹ] tests +\d+$", PART),
        Shape(r"[#ℹ] pass +\d+$", PART),
        Shape(r"[#ℹ] fail +\d+$", PART),
        Shape(r"[#ℹ] skip(?:ped)? +\d+$", PART),
        Shape(r"[#ℹ] cancelled +[1-9]", MISHAP),
    ),
    _tests("bun", Shape(r"\d+ pass$", PART), Shape(r"\d+ skip$", PART), Shape(r"\d+ fail$", PART)),
    _tests(
        "dbt", Shape(r"(?:[\d:]+ +)?Done\. PASS=(?P<passed>\d+) WARN=\d+ ERROR=(?P<failed>\d+) SKIP=(?P<skipped>\d+)")
    ),
    _tests("deno", Shape(r"(?:ok|FAILED) \| \d+ passed")),
    _tests(
        "playwright ava",
        Shape(r"\d+ (?:tests? )?failed$", PART),
        Shape(r"\d+ (?:tests? )?skipped$", PART),
        Shape(r"\d+ passed(?: \([\d.]+\w+\))?$", PART),
        Shape(r"\d+ (?:interrupted|did not run|unhandled rejections?|uncaught exceptions?)$", MISHAP),
        Shape(r"\d+ (?:tests? remained pending after|errors? (?:was|were) not a part of any test)", MISHAP),
        Shape(r"Running \d+ tests? using \d", START),
    ),
    _tests("karma ng", Shape(r".*Executed (?P<total>\d+) of \d+ (?:\((?P<failed>\d+) FAILED\)|.*SUCCESS)")),
    _tests(
        "go gotestsum",
        Shape(r"--- PASS: [^/\s]+(?: |$)", SUM, adds="passed"),
        Shape(r"--- FAIL: [^/\s]+(?: |$)", SUM, adds="failed"),
        Shape(r"--- SKIP: [^/\s]+(?: |$)", SUM, adds="skipped"),
        Shape(r"ok\s+\S+\s+(?:[\d.]+s|\(cached\))(?! \[no tests)", SUM, ok=True),
        Shape(r"FAIL\s+\S+\s+(?:[\d.]+s|\[\w+ failed\])", SUM, ok=False),
        Shape(r"DONE \d+ tests"),
        Shape(r"\?\s+\S+\s+\[no test files\]|ok\s.*\[no tests to run\]", NO_TESTS),
        Shape(r"=== RUN ", AFTERMATH),
    ),
    _tests(
        "cargo",
        Shape(r"test result: (?:ok|FAILED)\. \d+ passed", SUM),
        Shape(r"Summary \[.*\] \d+ tests? run"),
        Shape(r"error: (?:doc)?test failed, to rerun|error: \d+ targets? failed", MISHAP),
        Shape(r"running [1-9]\d* tests?$", START),
    ),
    _tests("rspec jasmine crystal", Shape(r"\d+ (?:examples?|specs?), \d+ failures?")),
    _tests(
        "rake rails ruby",
        Shape(r"\d+ (?:runs|tests), \d+ assertions, \d+ failures"),
        Shape(r"[.SFE]*Interrupted\. Exiting", MISHAP),
    ),
    _tests("mix bats", Shape(r"(?:\d+ (?:doctests?|propert\w+), )*\d+ tests?, \d+ failures?")),
    _tests(
        "phpunit pest artisan",
        Shape(r"OK \((?P<passed>\d+) tests?, \d+ assertions?\)"),
        Shape(r"Tests: \d+, Assertions: \d+"),
        Shape(r"No tests executed", ok=False),
    ),
    _tests(
        "mvn mvnw",
        Shape(r"(?:\[\w+\] )?Tests run: \d+, +Failures: \d+(?!.*Time elapsed)", SUM),
        Shape(r"(?:\[INFO\] )?(?:Tests are skipped|No tests to run)\.$", NO_TESTS),
        Shape(r"(?:\[INFO\] )?Running \w+(?:\.\w+)*\.[A-Z]\w*(?:Tests?|IT)$", AFTERMATH),
    ),
    _tests(
        "gradle gradlew",
        Shape(r"\d+ tests? completed, \d+ "),
        Shape(r"> Task \S*:test (?:NO-SOURCE|SKIPPED)$", NO_TESTS),
        Shape(r"> Task \S*(?::test\w*|Test)(?<!compileTest)(?<!Classes)(?: UP-TO-DATE| FROM-CACHE)?$", Role.SOME_TESTS),
    ),
    _tests("sbt", Shape(r"\[\w+\] (?:Tests: succeeded|(?:Passed|Failed): Total) \d+")),
    _tests(
        "dotnet",
        Shape(r"Test run summary: Passed!|Test Run Successful\.", ok=True),
        Shape(r"Test run summary: Failed!|Test Run Failed\.", ok=False),
        Shape(r"(?:total|Total tests): (?P<total>\d+)$", DETAIL),
        Shape(r"[Ff]ailed: (?P<failed>\d+)$", DETAIL),
        Shape(r"(?:succeeded|Passed): (?P<passed>\d+)$", DETAIL),
        Shape(r"[Ss]kipped: (?P<skipped>\d+)$", DETAIL),
        Shape(r"(?:Passed|Failed)! +- Failed: +\d+", SUM),
        Shape(r"Test summary: total: \d+"),
        Shape(r"Test Run Aborted|The active test run was aborted|Test run summary: Aborted", MISHAP),
        Shape(r"No test (?:is available in|matches the given)|Test run summary: Zero tests ran", NO_TESTS),
    ),
    _tests(
        "ctest",
        Shape(r"\d+% tests passed, (?P<failed>\d+) tests? failed out of (?P<total>\d+)", SUM),
        Shape(r"\d+ - \S+ \(Skipped\)$", SUM, adds="skipped"),
        Shape(r"No tests were found", ok=False),
    ),
    _tests(
        "gtest",
        Shape(r"\[  PASSED  \] (?P<passed>\d+) tests?", PART),
        Shape(r"\[  SKIPPED \] (?P<skipped>\d+) tests?", PART),
        Shape(r"\[  FAILED  \] (?P<failed>\d+) tests?", PART),
    ),
    _tests(
        "catch2",
        Shape(r"All tests passed \(\d+ assertions? in (?P<passed>\d+) test cases?\)"),
        Shape(r"(?:\[doctest\] )?test cases: +\d+ \|"),
    ),
    _tests(
        "swift xcodebuild",
        Shape(r"Executed (?P<total>\d+) tests?, with (?:(?P<skipped>\d+) tests? skipped and )?(?P<failed>\d+) fail"),
        Shape(r"\S{0,2} ?Test run with (?P<passed>\d+) tests? .*passed"),
        Shape(r"\S{0,2} ?Test run with (?P<total>\d+) tests? .*failed", ok=False),
    ),
    _tests(
        "dart flutter",
        Shape(r"[\d:]+ \+(?P<passed>\d+)(?: ~(?P<skipped>\d+))?(?: -(?P<failed>\d+))?: (?:All|Some) tests"),
    ),
    _tests(
        "prove",
        Shape(r"Files=\d+, Tests=(?P<total>\d+),", PART),
        Shape(r"Result: PASS$", PART, ok=True),
        Shape(r"Result: (?:FAIL|NOTESTS)$", PART, ok=False),
    ),
    _tests(
        "bats tap",
        Shape(r"ok \d+ .*# (?i:skip)", ITEM, adds="skipped"),
        Shape(r"ok \d+ \S", ITEM, adds="passed"),
        Shape(r"not ok \d+\b", ITEM, adds="failed"),
    ),
    _tests("Rscript R", Shape(r"\[ FAIL \d+ \| WARN \d+")),
    _tests(
        "bazel bazelisk",
        Shape(
            r"Executed \d+ out of (?P<total>\d+) tests?: (?:(?P<passed>\d+) tests? pass(?:es)?)?"
            r"(?:(?: and )?(?P<failed>\d+) fail)?"
        ),
    ),
    _tests(
        "lein clojure clj",
        Shape(r"Ran (?P<total>\d+) tests containing \d+ assertions", PART),
        Shape(r"\d+ failures, \d+ errors\.$", PART),
    ),
    _tests(
        "make",
        Shape(r"# TOTAL: +(?P<total>\d+)$", PART),
        Shape(r"# PASS: +(?P<passed>\d+)$", PART),
        Shape(r"# SKIP: +(?P<skipped>\d+)$", PART),
        Shape(r"# FAIL: +(?P<failed>\d+)$", PART),
    ),
    _tests("meson", Shape(r"Ok: +(?P<passed>\d+)$", PART), Shape(r"Fail: +(?P<failed>\d+)$", PART)),
    _tests(
        "busted",
        Shape(r"(?P<passed>\d+) success(?:es)? / (?P<failed>\d+) failures? / 0 errors"),
        Shape(r"\d+ success(?:es)? / ", ok=False),
    ),
    _tests("pwsh Invoke-Pester", Shape(r"Tests Passed: \d+, Failed: \d+")),
    _tests("ginkgo", Shape(r"(?:SUCCESS|FAIL)! -- \d+ Passed \| \d+ Failed")),
    _tests(
        "cucumber behave behat",
        Shape(r"(?P<passed>\d+) scenarios? passed, (?P<failed>\d+) failed"),
        Shape(r"\d+ scenarios? \("),
    ),
    _tests("robot rebar3", Shape(r"\d+ tests?, \d+ passed, \d+ failed")),
    _tests(
        "julia",
        Shape(r"Testing \S+ tests passed", ok=True),
        Shape(r"(?:ERROR: )?(?:LoadError: )?Some tests did not pass: "),
    ),
    _tests("zig", Shape(r"\d+ passed; \d+ skipped; \d+ failed")),
    _tests(
        "stack cabal",
        Shape(r"All (?P<passed>\d+) tests passed \("),
        Shape(r"(?P<failed>\d+) out of (?P<total>\d+) tests failed"),
    ),
    _tests(
        "npm pnpm yarn nox tox",
        Shape(r"> \S+@\S* test\b|nox > Running session|[\w.-]+: commands\[\d+\]> ", AFTERMATH),
        Shape(r"npm (?:error|ERR!) (?:Lifecycle script `test|Test failed)|ELIFECYCLE\W+Test failed", AFTERMATH),
        Shape(
            r"evaluation failed :\(|nox > Session \S+ failed|ERROR +run failed|NX +Running target.* failed", AFTERMATH
        ),
        Shape(r"(?i:no tests (?:yet|specified|configured|defined))", NO_TESTS),
        Shape(r"Node\.js v\d[\d.]*$|Fatal Python error", AFTERMATH),
        Shape(r"(?:Killed|Terminated|Aborted|Segmentation fault)(?: \(core dumped\))?$", AFTERMATH),
    ),
    _lint(
        "ruff ty biome",
        Shape(r"All checks passed!", ok=True),
        Shape(r"Found \d+ errors? \(\d+ fixed, (?P<failed>\d+) remaining\)"),
        Shape(r"Found (?P<failed>\d+) (?:errors?\.|diagnostics?)$"),
    ),
    _lint(
        "ruff-format black",
        Shape(r"(?P<failed>\d+) files? would be reformatted"),
        Shape(r"\d+ files? (?:already formatted|(?:would be )?left unchanged|reformatted)", ok=True),
    ),
    _lint(
        "mypy dmypy",
        Shape(r"Success: no issues found", ok=True),
        Shape(r"Found (?P<failed>\d+) errors? in \d+ files? \("),
    ),
    _lint("pyright basedpyright", Shape(r"\d+ errors?, \d+ warnings?, \d+ (?:informations?|notes?)")),
    _lint(
        "tsc tsgo vue-tsc",
        Shape(r"Found (?P<failed>\d+) errors?(?: in |\. Watching)"),
        Shape(r"(?:.*[:-] )?error TS\d+:", ITEM, adds="failed"),
    ),
    _lint(
        "eslint stylelint next",
        Shape(r"[✖⚠] \d+ problems? \(\d+ errors?"),
        Shape(r"✔ No ESLint warnings or errors", ok=True),
    ),
    _lint(
        "biome oxlint svelte-check",
        Shape(r"Checked \d+ files? in .*(?:No fixes|Fixed)", PART, ok=True),
        Shape(r"Found \d+ warnings?\.$", PART),
        Shape(r"(?:svelte-check f|F)ound \d+ \w+ and \d+ (?:errors?|warnings?)"),
    ),
    _lint(
        "prettier",
        Shape(r"All matched files use Prettier", ok=True),
        Shape(r"\[warn\] Code style issues (?:found|were)", ok=False),
    ),
    _lint(
        "flake8 pycodestyle pylint ruff",
        Shape(rf"{_PLACE}[A-Z]{{1,4}}\d{{3,4}}\b", ITEM, adds="failed"),
        Shape(r"Your code has been rated at 10\.00/", ok=True),
    ),
    _lint("shellcheck", Shape(r"\^-*\^? SC\d{4}|.*\[SC\d{4}\]$", ITEM, adds="failed")),
    _lint(
        "rubocop standardrb",
        Shape(r"\d+ files? inspected, .* corrected$", ok=True),
        Shape(r"\d+ files? inspected, (?:no|(?P<failed>\d+)) offenses?"),
    ),
    _lint("golangci-lint", Shape(r"(?P<failed>\d+) issues?[.:]$")),
    _lint("phpstan psalm", Shape(r"\[OK\] No errors|No errors found!", ok=True), Shape(r"\[ERROR\] Found \d+ error")),
    _lint("dart flutter", Shape(r"No issues found!", ok=True), Shape(r"(?P<failed>\d+) issues? found\.")),
    _lint(
        "pre-commit prek",
        Shape(r"\w.*\.{3}Passed$", SUM, adds="passed"),
        Shape(r"\w.*\.{3}Failed$", SUM, adds="failed"),
    ),
    _lint("valgrind", Shape(r"==\d+== ERROR SUMMARY: (?P<failed>\d+) errors")),
    _build(
        "cargo rustc",
        Shape(r"error: (?:could not compile .*|aborting )due to (?P<failed>\d+) previous error"),
        Shape(r"error: (?:could not compile|aborting due to)", ok=False),
        Shape(r"warning: .* generated (?P<warnings>\d+) warnings?", PART),
        Shape(r"Finished .*target\(s\) in", PART, ok=True),
        Shape(r"error\[E\d+\]", ITEM, adds="failed"),
    ),
    _build(
        "mvn mvnw gradle gradlew xcodebuild dotnet msbuild swift",
        Shape(r"(?:\[INFO\] |\*\* )?(?:BUILD SUCCE|Build succeeded|Build complete!)", ok=True),
        Shape(r"(?:\[\w+\] |\*\* )?(?:BUILD FAIL|Build FAILED)", ok=False),
    ),
    _build(
        "vite webpack next react-scripts",
        Shape(r"✓ built in |.{0,30}[Cc]ompiled successfully", ok=True),
        Shape(r"Failed to compile|error during build|webpack .*compiled with \d+ error", ok=False),
    ),
    _build("make gmake ninja cmake", Shape(r"g?make(?:\[\d+\])?: \*\*\* (?!.*ignored)|ninja: build stopped", ok=False)),
    _build("go staticcheck golangci-lint", Shape(r"(?:vet: )?\S+\.go:\d+:\d+: ", ITEM, adds="failed")),
    _build(
        "",
        Shape(rf"(?:{_PLACE}|\S+\(\d+,\d+\): |[\w+./-]+: )(?:fatal )?error(?: \w+)?:", ITEM, adds="failed"),
        Shape(r".*: undefined reference to ", ITEM, adds="failed"),
        Shape(rf"{_PLACE}warning:", ITEM, adds="warnings"),
    ),
    _tests(
        "",
        Shape(
            r"(?i:.{0,40}?(?<![\w/.])(?P<passed>\d+) ?(?:/|of|out of) ?(?P<total>\d+) (?:\w+ ){0,2}pass(?:ed|ing)\b)"
        ),
        Shape(r"(?i:.{0,40}?\bpass(?:ed|ing):? (?P<passed>\d+) ?(?:/|of|out of) ?(?P<total>\d+)\b)"),
        Shape(r"(?i:.{0,40}?\b\d+ (?:tests? )?(?:pass|fail)(?:ed|ing)[,;|/ ]+(?:and )?\d+ (?:tests? )?(?:pass|fail))"),
        Shape(r"(?i:.{0,40}?\b(?:pass|fail)(?:ed)?[:=] ?\d+[,;| ]+(?:pass|fail)(?:ed|ures)?[:=] ?\d+)"),
        Shape(r"(?i:\W{0,8}(?:all )?(?P<passed>\d+) (?:\w+ )?(?:tests?|checks|cases) passed\W*$)"),
        Shape(r"(?i:\W{0,8}(?P<failed>\d+) (?:\w+ )?(?:tests?|test\(s\)|checks|cases) failed\W*$)"),
        Shape(rf"{_PYTEST_COUNT}(?:, {_PYTEST_COUNT})+$(?<!warning)(?<!warnings)"),
        Shape(r"(?i:\W{0,8}all (?:\w+ ){0,2}tests (?:have )?pass(?:ed)?(?: successfully)?\W*$)", ITEM, ok=True),
        Shape(r"(?i:\W{0,8}(?:some )?tests? failed\W*$)", ok=False),
        Shape(r"\W{0,3}FAIL(?:ED)?\b(?!\W{1,3}0\b)|.*(?:: |\.\.\. ?)FAIL(?:ED)?$", ITEM, ok=False),
    ),
)
