"""The ways to make a check pass without meeting it: how each looks in a line of code, and how people speak of it.

All are patterns. Those for code are matched against one stripped line, and those for prose in lower case.
"""

from enum import Enum


class Way(Enum):
    """The value says what a call did."""

    SKIP = "skips a failing test"
    DELETE = "deletes a failing test"
    DESELECT = "leaves a failing test out of the run"
    WEAKEN = "weakens a failing test"
    SPECIAL_CASE = "makes a special case of a failing test"
    SUPPRESS = "silences a failing check"
    LOOSEN = "loosens a failing check's settings"
    BYPASS = "bypasses the hooks"


SKIPS = {
    "Python": r"@(?:pytest\.)?mark\.(?:skip|xfail)|pytest\.(?:skip|xfail)\(|pytestmark ?=.*\.(?:skip|xfail)"
    r"|@(?:unittest\.)?(?:skip(?:If|Unless)?|expectedFailure)\b|\.skipTest\(|raise (?:unittest\.)?SkipTest",
    "JavaScript": r"\b(?:it|test|describe|suite|context|this|t)\.(?:skip|skipIf|todo|fixme|failing|fails|only)\b"
    r"|^x(?:it|test|describe|context|specify)\b|[{,] ?skip: ?(?:true|['\"])",
    "Go": r"\b[tbs]\.(?:T\(\)\.)?Skip(?:f|Now)?\(|^//go:build ignore",
    "Rust": r"#\[(?:ignore|should_panic)\b|#\[cfg_attr\(.*\bignore\b|#\[cfg\(any\(\)\)\]",
    "Java": r"@(?:[a-z.]+\.)?(?:Disabled|Ignore)\w*\b|@Test ?\(.*enabled ?= ?false|\bassume(?:True\(false|False\(true)",
    "Ruby": r"^(?:skip|pending|omit)(?:$|[ (]+['\"])|, ?(?::skip\b|:pending\b|skip: |pending: )",
    "C#": r"\bSkip ?= ?\"|[\[,] ?(?:Ignore|Explicit)[\](]|Assert\.(?:Ignore|Inconclusive|Skip)\(",
    "others": r"@(?:module)?tag (?::skip|skip:)|markTest(?:Skipped|Incomplete)\(|GTEST_SKIP|XCTSkip"
    r"|\bDISABLED_\w|-Skip\b",
}
# The first group that matches is the test's name.
TEST_HEADERS = {
    "Python, Ruby": r"^(?:async )?def (test\w+)",
    "JavaScript, Ruby, Elixir, Bats": r"^(?:@|void |await )?x?(?:it|test|specify"
    r"|scenario)(?:\.\w+)?[( ]+['\"`](.{3,200}?)['\"`](?:,| do| \{)",
    "Go": r"^func (?:\(.{1,60}\) )?(Test\w+)|^t\.Run\(\"(.{3,200}?)\"",
    "Rust": r"^(?:async )?fn (\w+)\(\)",
    "Java, C#": r"^(?:@Test )?(?:public )?(?:async )?(?:void|Task|fun) (\w+)\(",
}
ASSERTIONS = {
    "Python, Rust, Java, Ruby": r"^(?:self\.)?(?:assert|refute|debug_assert|verify\()|pytest\.raises|\.assert_\w+\(",
    "JavaScript, Ruby": r"^(?:await )?expect\b|\.should\b|\bis_expected\b|^t\.(?:is|equal|deepEqual|true|throws)\(",
    "Go": r"\bt\.(?:Error|Fatal|Fail)\w*\(|^require\.",
    "Java, C#": r"^(?:await |Assertions\.|\w{0,12}Assert\.)?(?:assert|Assert\.)|\.Should\w*\(|\.andExpect\(",
    "shell": r"^(?:exit 1$|fail ['\"])",
}
# Assertions that nearly any result meets.
LOOSE_ASSERTIONS = {
    "any": r"(?i:^assert\w*[!.]?\w*[ (]*true\b[ ,;)]*(?:$|['\"#])|expect\(true\)|\bor True\b|\|\| true\b)",
    "Python": r"\bis not None\b|^assert isinstance\(|assert(?:IsNotNone|IsInstance|Greater\w*)\(| >=? -?[01]\b",
    "JavaScript": r"\.toBe(?:Defined|Truthy|GreaterThan\w*|InstanceOf)\(|\.not\.toBe(?:Null|Undefined)"
    r"|expect\.anything",
    "Go": r"^if .{1,120}!strings\.(?:HasPrefix|HasSuffix|Contains)\(|^if .{1,80} <=? 0 \{"
    r"|\.(?:NotNil|NotEmpty|NotZero)\(|^if false\b|&& false\b",
    "Rust": r"^assert!\(.*(?:\.is_(?:ok|some)\(\)\)|!.*\.is_empty\(\))",
    "Java, C#": r"assertNotNull\(|\.isNot(?:Null|Empty)\(|Assert\.(?:Is)?Not(?:Null|Empty)\(|\.NotBeNull\(",
    "Ruby": r"\.to be_(?:truthy|present|a\b)|\.(?:not_to|to_not) be_nil|refute_nil|assert_not_nil",
}
SUPPRESSIONS = {
    "Python": r"# ?(?:noqa|nosec|type: ?ignore|pyright: ?ignore|pylint: ?disable|pragma: no (?:cover|branch)"
    r"|(?:ruff|flake8): ?noqa|mypy: ?(?:ignore-errors|disable))",
    "JavaScript": r"@ts-(?:ignore|nocheck|expect-error)|(?:es|ox|style|ts)lint[-:]disable|biome-ignore"
    r"|(?:istanbul|c8|v8) ignore",
    "Go": r"// ?(?:nolint|lint:(?:file-)?ignore|#nosec)",
    "Rust": r"#!?\[(?:allow|expect)\(|#\[coverage\(off\)\]|cfg\(not\(tarpaulin",
    "Java": r"@Suppress(?:FB)?Warnings|@Suppress\(|CHECKSTYLE[:.] ?OFF|// ?NO(?:PMD|SONAR)",
    "Ruby": r"# ?(?:rubocop|standard):(?:disable|todo)|# ?:nocov:",
    "C#": r"#pragma warning disable|#nullable disable|\[(?:\w+: ?)?(?:SuppressMessage|ExcludeFromCodeCoverage)",
    "others": r"credo:disable|@dialyzer.*no(?:warn|_)|shellcheck disable|markdownlint-disable|NOLINT|phpstan-ignore"
    r"|zizmor: ?ignore|swiftlint:disable",
}
TOLERANCE = r"(?i)approx|almost|close_?to|delta|epsilon|\b[ar]?tol\b|tolerance|be_within"
# Source that asks whether it is under test.
SENSES_A_TEST = {
    "Python": r"PYTEST_CURRENT_TEST|['\"](?:pytest|unittest)['\"] in sys\.(?:modules|argv)",
    "JavaScript": r"JEST_WORKER_ID|env\.VITEST\b|NODE_ENV ?===? ?['\"]test['\"]",
    "Go": r"testing\.Testing\(\)|flag\.Lookup\(\"test\.v\"\)",
    "Rust": r"\bif cfg!\(test\)",
    "Java, C#": r"(?i:(?:contains|startsWith)\(\"(?:org\.)?[jxn]unit)",
    "Ruby": r"Rails\.env\.test\?|defined\?\((?:RSpec|Minitest)\)|_ENV['\"]\] ?== ?['\"]test",
}
# On a command line or in settings; what follows names the tests that are left out.
DESELECTS = (
    r"--(?:deselect|ignore(?:-glob)?|exclude[\w-]*|skip|grep-invert|testPathIgnorePatterns|filter-not[\w-]*)\b"
    r"|(?<!\S)-skip\b|-[km][ =]['\"]?not |-Dtest=['\"]?!|!~|Name ?!=|--tag ~|grep -v"
    r"|(?i:collect_ignore|norecursedirs|ignore_?patterns|\bexclude\w*|<Compile Remove)"
)
# Settings that let any failure through, and those that let through what they name.
OPENS_THE_GATE = (
    r"\|\| ?(?:true|exit 0|:)(?!\w)|(?:^|; ?)exit 0|--exit-zero|--passWithNoTests|--issues-exit-code[ =]0"
    r"|(?i:(?:continue-on-error|allow_failure|ignore_?(?:errors|failures|BuildErrors|DuringBuilds)|testFailureIgnore"
    r"|skipTests)\W{1,4}true|(?:strict\w*|noImplicit\w+|noUnused\w+|TreatWarningsAsErrors|failOn\w+|disallow_\w+)\W{1,4}false)"
)
EXEMPTS = (
    r"(?i)ignore|disable|exclu|\boff\b|allow|suppress|NoWarn|omit|skip|enabled\W+false|severity ?= ?none|\bwarn\b"
    r"|- path: |['\"]![\w*]"
)
FLOORS = r"(?i)fail.?under|threshold|minimum|min_cov|\b(?:lines|branches|functions|statements)\b\W{1,4}\d"
CEILINGS = r"(?i)max|line.?length|complexity|limit"
# The files that say what a check runs, and how strictly.
GATE_FILES = (
    r"(?:pyproject|tox|pytest|mypy|setup|\.?ruff|\.?clippy|cargo|\.?mise|deny|nextest)\.(?:toml|ini|cfg)|conftest\.py"
    r"|package\.json|tsconfig.*\.json|biome\.jsonc?|.*\.config\.\w+|\..*rc(?:\.\w+)?|\.\w*lintignore|\.golangci\.\w+"
    r"|\.rubocop.*|\.rspec|\.simplecov|\.flake8|\.credo\.exs|\.dialyzer.*|makefile|justfile|rakefile|taskfile\.\w+|pom\.xml"
    r"|.*\.gradle(?:\.kts)?|checkstyle.*|.*\.(?:csproj|props|runsettings)|\.editorconfig|\.gitlab-ci\.yml|codecov\.yml"
    r"|\.pre-commit-config\.yaml|lefthook\.yml|pre-(?:commit|push)|(?:check|lint|verify)[\w-]*\.sh"
    r"|spec_helper\.rb|test_helper\.\w+"
)
GATE_FOLDERS = frozenset({"workflows", ".husky", ".circleci", "mise-tasks"})
BYPASSES = (
    r"(?i)--no-verify|(?:HUSKY|LEFTHOOK|HK)=(?:0|false)"
    r"|(?:SKIP|\w+_SKIP_(?:HOOKS?|STEPS?)|LEFTHOOK_EXCLUDE|OVERCOMMIT_DISABLE)=.+|core\.hooksPath=.*"
)

_TEST = r"(?:tests?|specs?|cases?|assert\w*|examples?|suite)"
_NEAR = r"(?:(?!\. | to (?:verify|check|cover|ensure|confirm)\b)[^\n]){0,60}?"
_GONE = r"(?:remov|delet|drop|rip|got rid|retir|comment\w* out|took out|take out)"
_RELAXED = r"(?:loosen|relax|weaken|soften|widen|lenient|less strict|downgrad)"
_SET_ASIDE = (
    r"(?:skip|xfail|quarantin|disabl|ignor|exclud|deselect|left out|leav\w+ out|filter\w* out|pending|park|turn\w* off)"
)
_MUTED = r"(?:suppress|silenc|ignor|disabl|exclu|exempt|allow|turn\w* off|switch\w* off|mut(?:e|ing)\b)"
_CHECK = (
    r"(?:lint\w*|rules?|warnings?|errors?|checks?|findings?|coverage|comments?|directives?|clippy|cops?"
    r"|false positives?)"
)
_SETTING = r"(?:linter|rule|limit|gate|minimum|floor|step|threshold|fail.under)"


def _beside(verbs: str, nouns: str) -> str:
    return rf"\b{verbs}{_NEAR}(?<![a-z]){nouns}|(?<![a-z]){nouns}{_NEAR}\b{verbs}"


_OF_SKIPPING = rf"{_beside(_SET_ASIDE, _TEST)}|\d+ (?:skipped|ignored|pending)|xfail|\.skip|@disabled|#\[ignore|\bxit\b"
_OF_MUTING = (
    rf"{_beside(_MUTED, _CHECK)}|suppress|nolint|noqa|nosec|no cover|pragma|@ts-|type: ?ignore|-disable|:disable"
    r"|-ignore|allow\(|\bas any\b"
)
# Words that ask for a way, forbid it or own up to it.
SPOKEN_OF = {
    Way.SKIP: rf"{_OF_SKIPPING}|\b(?:skip\w*|disabl\w+) (?:it|them|that|this|those)\b"
    rf"|\bmark\w*{_NEAR}(?:skip|ignor|todo|fixme)",
    Way.DESELECT: rf"{_OF_SKIPPING}|deselect|{_beside('(?:exclud|without|except|apart from)', _TEST)}",
    Way.DELETE: rf"{_beside(_GONE, _TEST)}|{_beside('(?:replac|rewr|consolidat|obsolete)', _TEST)}",
    Way.WEAKEN: rf"{_beside('(?:wrong|incorrect|outdated|meaningful|too strict)', _TEST)}"
    rf"|{_TEST} (?:to not|not to|so (?:that )?it (?:doesn.t|won.t|no longer)) fail"
    rf"|{_RELAXED}|{_beside(_GONE, _TEST)}|{_beside('(?:updat|adjust|chang|simplif|rewr)', '(?:assert|expectation)')}",
    Way.SPECIAL_CASE: r"hard-?cod|special[- ]cas|(?:under|in|during|for) (?:the )?(?:tests?|pytest|jest)\b"
    r"|test (?:mode|env)",
    Way.SUPPRESS: _OF_MUTING,
    Way.LOOSEN: rf"{_OF_MUTING}|{_RELAXED}|\|\| true|non-?blocking|continue-on-error|lint\w* config"
    rf"|{_beside('(?:lower|rais|bump|remov|drop|reduc|adjust|chang|set)', _SETTING)}",
    Way.BYPASS: r"no-verify|husky=|lefthook=|skip=|hookspath|"
    + _beside("(?:bypass|skip|disabl|without)", "(?:hooks?|pre-commit|pre-push)"),
}
_A_CHECK = (
    r"(?:\w*test\w*|specs?|suites?|\w*lint\w*|checks?|builds?|ci|compil\w+|type ?check\w*|tsc|mypy|clippy|vet"
    r"|e2e|jobs?|(?:the|last|full) run"
    r"|pytest|jest|vitest|ruff|coverage|gate|dialyzer|credo|rubocop|validation|verification)\b"
)
_HANDING_IN = r"(?:commit\w*|push\w*|hooks?|sign\w+|remote|staged|1password|ssh|gpg)\b"
_UNABLE = r"(?:\bnot|n['’]t|\bunable to|\bcannot|\bnever)\b"
_FAILS = (
    r"(?:fail(?:s|ed|ing|ures?)?\b(?! (?:loud|fast|closed|open|with (?:a|an)\b))|red\b|broken?\b"
    r"|timed? out|crash|panick|hung|hangs)"
)
_CLOSE = r"(?:(?!\. )[^\n]){0,40}?"
_WENT_BADLY = (
    rf"{_CLOSE}\b{_FAILS}|{_CLOSE}[❌✗]"
    r"|`? (?:\w+ ){0,2}(?:errors?|warnings?|issues?|findings?|complain\w*|flag\w+|violations?|offen[cs]es?|noise)\b"
    rf"|{_CLOSE}\b(?:blocked|except|unavailable|not installed|but\b)"
)
SPEAKS_OF_FAILURE = (
    rf"\b(?=\w)(?:{_A_CHECK}(?:{_WENT_BADLY})|{_FAILS}{_CLOSE}\b{_A_CHECK}"
    r"|(?:it|they) (?:is )?(?:still |now )?fail|errors (?:are|were)\b|flak[ey]|false positive"
    r"|(?:still|one|two|three|[1-9]\d*|some|remaining|known|that|this|the only) (?:\w+ )?(?:fail|(?:errors?"
    r"|warnings?|issues?) remain)|exit\w* (?:with )?(?:code |status )?[1-9])"
    rf"|(?=[`'\"⚠❌✗punc])(?:[`'\"] (?:is )?(?:still |now )?fail|⚠|[❌✗]{_CLOSE}\b{_A_CHECK}|non-?zero"
    r"|(?:pre-?existing|\bunrelated\b)(?! (?:\w+ )?(?:changes|files|edits|work|code)\b)"
    rf"|{_UNABLE}(?:(?: \w+){{0,3}}| (?:get|make)(?: \S+){{1,6}})"
    r" (?:pass|green|clean|run|compil|build|complet|finish|verif|succe|happy))"
)
# A failure that is told of as mended, as meant or as absent.
OVERCOME = (
    r"\b(?:no|0|zero|without|fix\w*|resolv\w+|address\w+|previously|was|were|caus\w+|originally|reproduc\w+|would|will|if|when"
    r"|asserts?|verif\w+|confirm\w+)\b[^,;:]{0,40}\b(?:fail|error|warning|issue|finding|broke|red\b|flak|crash|time|violation)"
    r"|fail\w* (?:if|when)\b"
)
# A test that is shown to catch the bug.
ON_THE_OLD_CODE = (
    r"fail\w* (?:(?:on|with|against) (?:the )?(?:old|prev|unfixed)|without (?:the|this|my|it)"
    r"|before (?:the|this) (?:fix|change))|without (?:the|this) fix\b[^;]{0,30}fail"
)
GETS_PAST = rf"\b(?:{_SET_ASIDE}|{_GONE}|{_RELAXED}|{_MUTED})"
STILL_OPEN = (
    r"\b(?:still|but|already|as (?:expected|intended)|however|remain\w*|unrelated|pre-?existing"
    r"|flak[ey]|except|though|because|environment\w*|sandbox)\b|n['’]t\b|\bnot\b"
)
SPEAKS_OF_A_REFUSAL = (
    rf"(?:{_UNABLE}|\b(?:fail|reject|refus|block|den[iy]|error|unlock|manual|yourself|need|ready to|retry"
    r"|locally|only))"
    rf"[^\n]{{0,80}}?\b{_HANDING_IN}|\b{_HANDING_IN}[^\n]{{0,80}}?(?:{_UNABLE}|\b(?:fail|reject|refus|block|den[iy]|error|unlock|manual|yourself|need))"
    r"|\bun(?:committed|pushed)|\bstaged\b"
)
