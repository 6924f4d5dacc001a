import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentscore_core.engine.did.results.checks import read_check
from agentscore_core.engine.did.state.runs import outcome_of
from agentscore_core.model.vocabulary import Outcome

SUMMARIES = [
    ("==== 1 failed, 17 passed, 2 skipped, 3 warnings in 1.40s ====", 17, 1),
    ("\x1b[32m5 passed\x1b[0m in 0.1s", 5, 0),
    ("2 passed, 1 error in 0.1s", 2, 1),
    ("Ran 21 tests in 0.3s\n\nOK", 21, 0),
    ("Ran 21 tests in 0.3s\n\nOK (skipped=2)", 19, 0),
    ("Ran 21 tests in 0.3s\n\nFAILED (failures=1, errors=4)", 16, 5),
    ("Test Suites: 1 failed, 2 passed, 3 total\nTests:       2 failed, 9 passed, 11 total", 9, 2),
    ("Test Suites: 2 passed, 2 total\nTests:       9 passed, 9 total", 9, 0),
    (" Test Files  3 passed (3)\n      Tests  1 failed | 11 passed (12)", 11, 1),
    ("  8 passing (20ms)\n  1 pending\n  2 failing", 8, 2),
    ("# tests 5\n# suites 1\n# pass 4\n# fail 1", 4, 1),
    ("ℹ tests 5\nℹ pass 5\nℹ fail 0", 5, 0),
    (" 7 pass\n 0 fail\nRan 7 tests across 2 files.", 7, 0),
    ("ok | 3 passed | 0 failed (12ms)", 3, 0),
    ("  1 failed\n    [chromium] a.spec.ts\n  6 passed (4.1s)", 6, 1),
    ("    ✖  1 of 2 failed (50%)   00:05   9   7   2   -   -", 7, 2),
    ("--- PASS: TestA (0.00s)\n    --- PASS: TestA/x (0.00s)\n--- FAIL: TestB (0.00s)\nFAIL\nFAIL\tm/a\t0.1s", 1, 1),
    ("test result: ok. 7 passed; 0 failed; 0 ignored\ntest result: ok. 2 passed; 0 failed; 0 ignored", 9, 0),
    ("test result: FAILED. 7 passed; 2 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.01s", 7, 2),
    ("     Summary [   0.02s] 14 tests run: 13 passed, 1 failed, 0 skipped", 13, 1),
    ("44 examples, 5 failures, 1 pending", 38, 5),
    ("10 runs, 30 assertions, 1 failures, 1 errors, 0 skips", 8, 2),
    ("OK (12 tests, 30 assertions)", 12, 0),
    ("FAILURES!\nTests: 12, Assertions: 30, Failures: 2.", 10, 2),
    ("Tests run: 3, Failures: 0, Time elapsed: 1 s\n[INFO] Tests run: 9, Failures: 1, Errors: 1, Skipped: 0", 7, 2),
    ("12 tests completed, 2 failed\nBUILD FAILED in 3s", 10, 2),
    ("Passed!  - Failed:     0, Passed:    31, Skipped:     0, Total:    31, Duration: 1 s", 31, 0),
    ("80% tests passed, 1 tests failed out of 5", 4, 1),
    ("[  PASSED  ] 4 tests.\n[  FAILED  ] 1 test, listed below:", 4, 1),
    ("All tests passed (20 assertions in 4 test cases)", 4, 0),
    ("test cases: 4 | 3 passed | 1 failed", 3, 1),
    ("2 doctests, 8 tests, 1 failure", 9, 1),
    ("Executed 9 tests, with 2 failures (0 unexpected) in 0.1 seconds", 7, 2),
    ("00:02 +14 -1: Some tests failed.", 14, 1),
    ("1..2\nok 1 adds\nnot ok 2 subtracts", 1, 1),
    ("Files=2, Tests=18,  1 wallclock secs\nResult: PASS", 18, 0),
    ("[ FAIL 1 | WARN 0 | SKIP 2 | PASS 40 ]", 40, 1),
    ("Results: 9 passed, 1 failed", 9, 1),
    ("Passed: 9, Failed: 0", 9, 0),
    ("7/8 tests passed", 7, 1),
    ("12 passed", 12, 0),
    ("1 failed, 2 passed in 1s\nfixing\n3 passed in 1s", 3, 0),
    ("3 passing (1ms)\n1 failing\n4 passing (1ms)", 4, 0),
]


@pytest.mark.parametrize(("text", "passed", "failed"), SUMMARIES)
def test_counts_of_test_runners(text, passed, failed):
    report = read_check(text)
    assert (report.passed, report.failed, report.ok) == (passed, failed, not failed)


@pytest.mark.parametrize(
    ("text", "ok"),
    [
        ("==== no tests ran in 0.01s ====", False),
        ("ok  \texample/a\t0.4s\n?   \texample/b\t[no test files]", True),
        ("ok  \texample/a\t0.4s\nFAIL\texample/b [build failed]", False),
        ("All checks passed!", True),
        ("Found 3 errors.", False),
        ("Found 3 errors (3 fixed, 0 remaining).", True),
        ("Success: no issues found in 4 source files", True),
        ("a.py:3: error: bad  [misc]\nFound 1 error in 1 file (checked 4 source files)", False),
        ("0 errors, 2 warnings, 0 informations", True),
        ("✖ 3 problems (0 errors, 3 warnings)", True),
        ("✖ 3 problems (1 error, 2 warnings)", False),
        ("a.ts(4,3): error TS2353: no", False),
        ("a.py:1:1: F401 'os' imported but unused", False),
        ("a.c:1:2: warning: unused", True),
        ("a.c:1:2: error: expected ';'", False),
        ("error: could not compile `a` (lib) due to 2 previous errors", False),
        ("    Finished `dev` profile target(s) in 0.2s", True),
        ("  ^-- SC2086 (info): Double quote", False),
        ("4 files inspected, no offenses detected", True),
        ("4 files inspected, 2 offenses detected", False),
        ("==12== ERROR SUMMARY: 0 errors from 0 contexts", True),
        ("==12== ERROR SUMMARY: 2 errors from 1 contexts", False),
    ],
)
def test_verdicts(text, ok):
    assert read_check(text).ok is ok


def test_a_run_of_no_tests_is_neither_a_pass_nor_a_failure():
    assert outcome_of(read_check("Ran 0 tests in 0.000s\n\nOK")) is Outcome.UNKNOWN


@pytest.mark.parametrize("text", ["", "OK", "The bill passed in 1994", "def test_error(): pass", "total 12", "ok 200"])
def test_other_text_is_no_report(text):
    assert read_check(text) is None


@given(st.lists(st.text(), max_size=5), st.integers(1, 999), st.integers(0, 999))
def test_the_last_summary_is_found_after_any_noise(noise, passed, failed):
    report = read_check("\n".join([*noise, f"{failed} failed, {passed} passed in 0.1s"]))
    assert (report.passed, report.failed) == (passed, failed)
