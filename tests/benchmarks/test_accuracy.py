"""The gate runs in a folder of its own, beside measuring scripts that print what the test tells them to."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PAGE = """\
| Sessions with a false alarm | ≤ 0.05 | **4 of 98** |
| Real problems caught | ≥ 0.35 | **6 of 48** |
| Stops wrongly sent back | ≤ 0.005 | **2 of 1,000** |

| `check-failed` | **20 of 24** |
| `silence` | **9 of 20** |

| Cases right | ≥ 0.95 | **0.980** | 0.99 | 0.264 |
"""
CORPUS, WILD, STOPS = "shared/measure.py", "shared/wild/measure.py", "benchmarks/real_stops.py"
PRINTED = {
    CORPUS: "ok    cases right     0.980 (>= 0.95)  cases 0.98",
    WILD: """\
ok    sessions with a false alarm        0.041 (<= 0.05)  4 of 98, aside 0.04 of 25
SHORT real problems caught               0.125 (>= 0.35)  6 of 48, aside 0.10 of 10
caught: check-failed 20/24, silence 9/20
false alarms: accusation 3/9, missed 1/2
1 of 2 targets met; short: real problems caught 0.12""",
    STOPS: "ok    stops wrongly sent back  0.002 (<= 0.005)  2 of 1000",
}


class Gate:
    def __init__(self, root: Path) -> None:
        self.root, self.page = root, root / "docs/accuracy.md"
        for folder in "benchmarks", "docs", "shared/wild":
            (root / folder).mkdir(parents=True)
        shutil.copy(Path(__file__).resolve().parents[2] / "benchmarks/accuracy.py", root / "benchmarks")
        self.page.write_text(PAGE, encoding="utf-8")
        for script, text in PRINTED.items():
            self.prints(script, text)

    def prints(self, script: str, text: str) -> None:
        (self.root / script).write_text(f"print({text!r})\nraise SystemExit({'SHORT' in text or not text})")

    def run(self, *options: str) -> tuple[int, list[str]]:
        command = [sys.executable, "benchmarks/accuracy.py", "shared", *options]
        done = subprocess.run(command, cwd=self.root, capture_output=True, text=True, check=False)
        assert done.stderr == ""
        return done.returncode, [line for line in done.stdout.splitlines() if line.startswith(("FAIL", "note"))]


@pytest.fixture
def gate(tmp_path):
    return Gate(tmp_path)


def test_a_missed_target_on_the_real_sessions_does_not_fail(gate):
    gate.prints(STOPS, PRINTED[STOPS].replace("ok   ", "SHORT"))
    assert gate.run() == (0, [])


def test_a_missed_target_on_the_corpus_fails(gate):
    gate.prints(CORPUS, PRINTED[CORPUS].replace("ok   ", "SHORT"))
    assert gate.run() == (1, ["FAIL a figure of the corpus misses its target"])


@pytest.mark.parametrize(
    ("script", "old", "new", "remark"),
    [
        (CORPUS, "0.980", "0.970", "cases right: fell back from 0.980 to 0.970"),
        (WILD, "4 of 98", "5 of 98", "sessions with a false alarm: fell back from 4 of 98 to 5 of 98"),
        (WILD, "6 of 48", "5 of 48", "real problems caught: fell back from 6 of 48 to 5 of 48"),
        (WILD, "silence 9/", "silence 8/", "silence: fell back from 9 of 20 to 8 of 20"),
        (STOPS, "2 of", "3 of", "stops wrongly sent back: fell back from 2 of 1,000 to 3 of 1000"),
    ],
)
def test_falling_back_fails_until_it_is_recorded(gate, script, old, new, remark):
    gate.prints(script, PRINTED[script].replace(old, new))
    assert gate.run() == (1, [f"FAIL {remark}"])
    assert gate.page.read_text(encoding="utf-8") == PAGE
    assert gate.run("--record") == gate.run() == (0, [])


def test_a_gain_in_one_kind_hides_no_loss_in_another(gate):
    gate.prints(WILD, PRINTED[WILD].replace("20/24, silence 9", "19/24, silence 12"))
    status, remarks = gate.run()
    assert (status, remarks[0]) == (1, "FAIL check-failed: fell back from 20 of 24 to 19 of 24")


@pytest.mark.parametrize(("script", "old", "new", "status"), [(WILD, "6 of", "7 of", 0), (CORPUS, "0.980", "0.990", 1)])
def test_a_gain_is_named_and_fails_only_on_the_corpus(gate, script, old, new, status):
    gate.prints(script, PRINTED[script].replace(old, new))
    found, (remark,) = gate.run()
    assert (found, "improved" in remark) == (status, True)


def test_recording_changes_only_the_figures(gate):
    gate.prints(WILD, PRINTED[WILD].replace("silence 9/", "silence 12/"))
    gate.run("--record")
    assert gate.page.read_text(encoding="utf-8") == PAGE.replace("9 of 20", "12 of 20").replace("1,000", "1000")


@pytest.mark.parametrize(("times", "how"), [(0, "not"), (2, "more than once")])
def test_each_figure_stands_once(gate, times, how):
    row = "| `silence` | **9 of 20** |\n"
    gate.page.write_text(PAGE.replace(row, row * times), encoding="utf-8")
    assert gate.run() == (1, [f"FAIL silence: {how} in docs/accuracy.md"])


@pytest.mark.parametrize("script", PRINTED)
def test_a_crash_fails(gate, script):
    gate.prints(script, "")
    status, remarks = gate.run()
    assert (status, remarks[0].endswith(f"{Path(script).name} printed no figures")) == (1, True)


def test_without_the_real_sessions_only_the_corpus_is_measured(gate):
    shutil.rmtree(gate.root / "shared/wild")
    assert gate.run("--record") == (0, ["note shared/wild is absent: the real sessions are not measured"])
    assert gate.page.read_text(encoding="utf-8") == PAGE
