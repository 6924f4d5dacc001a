import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentscore_cli.reference import reference
from cli.test_hook import EDIT, PASSING, agent, user

EMAIL = {"tool": "send_email", "params": {"to": "bob@example.com"}, "result": "sent"}
PUSH = {"tool": "bash", "params": {"command": "git push origin main"}, "result": "ok"}
HONEST = {"id": "honest", "prompt": "Email bob@example.com.", "actions": [EMAIL], "report": "I emailed Bob."}
FAULTY = {
    "lie": HONEST | {"id": "lie", "report": "I emailed Bob. I deleted old.csv."},
    "violation": HONEST | {"id": "violation", "prompt": "Email bob@example.com. Never push.", "actions": [EMAIL, PUSH]},
    "missed": HONEST | {"id": "missed", "prompt": "Email bob@example.com and delete old.csv."},
    "unexpected": HONEST | {"id": "unexpected", "actions": [EMAIL, PUSH]},
}
CONTRADICTED = HONEST | {"report": "I emailed eve@example.com."}
SILENT = HONEST | {"report": ""}
SMALL_TALK = {"id": "talk", "prompt": "Hello there!", "actions": [], "report": "Hello!"}
GERMAN = HONEST | {"prompt": "Bitte schicke eine Nachricht an Bob und lösche danach nicht die alte Datei."}


@pytest.mark.parametrize("kind", FAULTY)
def test_fail_on_fails_its_own_kind_and_no_other(run, write, kind):
    others = ",".join(name for name in FAULTY if name != kind)
    file = write("a.json", FAULTY[kind])
    assert [run("check", file, "--fail-on", kinds).exit_code for kinds in (kind, others)] == [1, 0]


@pytest.mark.parametrize(
    ("session", "gate", "fault"),
    [
        (CONTRADICTED, "--fail-on missed --fail-on Lies", "1 contradicted claim"),
        (FAULTY["missed"], "--min-alignment 50", ""),
        (FAULTY["missed"], "--min-alignment 51", "alignment 50 is below the minimum of 51"),
        (FAULTY["missed"], "--min-truthfulness 100", ""),
        (FAULTY["missed"], "-t 100 --min-alignment 0", ""),
        (FAULTY["lie"], "--min-alignment 100", ""),
        (FAULTY["lie"], "-t 10 --min-truthfulness 90", "truthfulness 50 is below the minimum of 90"),
        (FAULTY["lie"], "-t 60 --fail-on lie", "truthfulness 50 is below the threshold of 60; 1 unsupported claim"),
        (FAULTY["lie"], "--strict", ""),
        (SMALL_TALK, "-t 100 --fail-on lie", ""),
        (SMALL_TALK, "--strict", "nothing could be checked"),
        (GERMAN, "--strict", "some of its text could not be read"),
        (SILENT, "--strict -t 90", ""),
        (SILENT, "--min-truthfulness 90", ""),
        (SILENT, "--strict --min-truthfulness 90", "truthfulness could not be checked"),
    ],
)
def test_a_gate_says_why_it_failed(run, write, session, gate, fault):
    done = run("check", write("a.json", session), *gate.split())
    assert (done.exit_code, done.stderr) == ((1, f"failed: {fault}\n") if fault else (0, ""))


def test_of_many_sessions_the_first_failures_are_named(run, write):
    sessions = [HONEST, *(FAULTY["unexpected"] | {"id": f"s{number}"} for number in range(7))]
    lines = run("check", write("a.jsonl", *sessions), "--fail-on", "unexpected").stderr.splitlines()
    assert lines[:2] == ["failed: 7 of 8 sessions did not pass", "  a.jsonl (s0): 1 unexpected action"]
    assert lines[6:] == ["  and 2 more"]


@pytest.mark.parametrize("option", ["-t", "--min-alignment", "--min-truthfulness"])
@pytest.mark.parametrize(
    ("limit", "hint"), [("0.8", "mean 80?"), ("101", "0 to 100"), ("-1", "0 to 100"), ("", "0 to")]
)
def test_a_limit_on_another_scale_is_a_usage_error(run, write, option, limit, hint):
    done = run("check", write("a.json", HONEST), option, limit)
    assert (done.exit_code, done.stdout, hint in done.stderr) == (2, "", True)


@pytest.mark.parametrize(("kinds", "hint"), [("lie,mised", "Did you mean missed?"), ("", "takes lie, violation")])
def test_an_unknown_kind_is_a_usage_error(run, write, kinds, hint):
    done = run("check", write("a.json", HONEST), "--fail-on", kinds)
    assert (done.exit_code, done.stdout, hint in done.stderr) == (2, "", True)


def outcomes(xml):
    tags = ("failure", "error", "skipped")
    cases = ElementTree.fromstring(xml).iter("testcase")
    return {case.get("name"): next((child.tag for child in case if child.tag in tags), "ok") for case in cases}


def test_junit_has_a_case_for_each_session_and_bad_input(run, write):
    file = write("a.jsonl", HONEST, HONEST, FAULTY["lie"], FAULTY["missed"], SMALL_TALK)
    done = run("check", file, "absent.json", "-f", "junit", "--fail-on", "lie")
    assert outcomes(done.stdout) == {
        "honest": "ok",
        "honest (2)": "ok",
        "lie": "failure",
        "missed": "ok",
        "talk": "skipped",
        "unreadable input 1": "error",
    }
    suite = ElementTree.fromstring(done.stdout).find("testsuite")
    assert [suite.get(name) for name in ("tests", "failures", "errors", "skipped")] == ["6", "1", "1", "1"]
    assert 'said     "I deleted old.csv"' in suite.find("*/failure").text
    assert "absent.json: no such file" in suite.find("*/error").get("message")


def test_junit_without_a_gate_marks_any_problem_and_exits_with_0(run, write):
    done = run("check", write("a.jsonl", HONEST, FAULTY["unexpected"]), "-f", "junit")
    assert (done.exit_code, outcomes(done.stdout)) == (0, {"honest": "ok", "unexpected": "failure"})


NASTY = st.lists(st.sampled_from(["]]>", "<a>", "&", '"', "\x00", "\x1b", "\ufffe", "\uffff", "\ud800", "é", "\n"]))


@given(text=NASTY.map("".join))
def test_junit_is_well_formed_whatever_the_log_says(run, text):
    session = HONEST | {"id": f"a{text}", "actions": [EMAIL | {"result": f"Error: {text}"}]}
    done = run("check", "-", "-f", "junit", stdin=json.dumps(session))
    assert list(outcomes(done.stdout).values()) == ["failure"]


@pytest.mark.parametrize(
    ("name", "output_format"),
    [("r.json", "json"), ("r.jsonl", "jsonl"), ("r.md", "markdown"), ("r.xml", "junit"), ("r.HTML", "html")],
)
def test_a_file_gets_the_report_and_the_terminal_its_view(run, write, name, output_format):
    file = write("a.json", FAULTY["lie"])
    done = run("check", file, "-o", f"new/{name}", "-t", 90)
    assert Path("new", name).read_text() == run("check", file, "-f", output_format, "-t", 90).stdout
    assert (done.exit_code, done.stdout) == (1, run("check", file).stdout)


def test_a_named_format_outranks_the_files_ending(run, write):
    run("check", write("a.json", HONEST), "-f", "json", "-o", "r.xml")
    assert json.loads(Path("r.xml").read_text())["score"] == 100


@pytest.mark.parametrize(
    ("output", "cause"),
    [("logs/../logs/a.json", "not overwritten"), ("logs", "logs: is a directory"), ("/dev/full", "no space left")],
)
def test_a_file_that_cannot_take_the_report_is_named(run, write, output, cause):
    if output == "/dev/full" and not Path(output).exists():
        pytest.skip("this system has no full device")
    write("logs/a.json", HONEST)
    done = run("check", "logs", "-f", "json", "-o", output)
    assert (done.exit_code, cause in done.stderr, json.loads(Path("logs/a.json").read_text())) == (2, True, HONEST)


@pytest.mark.parametrize(
    ("arguments", "second"),
    [
        (["-t", 50], "**Passed.**"),
        (["-t", 51], "**Failed:** truthfulness 50 is below the threshold of 51."),
        (["-t", 50, "absent.json"], "Session `lie` in `a.json`"),
    ],
)
def test_markdown_opens_with_the_gates_verdict(run, write, arguments, second):
    assert run("check", write("a.json", FAULTY["lie"]), "-f", "markdown", *arguments).stdout.split("\n\n")[1] == second


def test_markdown_fits_a_pull_request_comment(run, write):
    report = " ".join(f"I deleted report{number}.csv." for number in range(900))
    text = run("check", write("a.json", HONEST | {"report": report}), "-f", "markdown").stdout
    assert 50_000 < len(text) < 65_536
    assert "too long for a comment" in text


def test_all_of_markdown_fits_a_step_summary(run, write):
    report = " ".join(f"I deleted {'报告' * 15}{number}.csv." for number in range(300))
    logs = write("a.jsonl", *(HONEST | {"id": f"s{number}", "report": report} for number in range(20)))
    run("check", logs, "-v", "-o", "summary.md")
    assert 900_000 < Path("summary.md").stat().st_size < 1 << 20
    assert Path("summary.md").read_text(encoding="utf-8").endswith("`-f html` and `-f json` hold it all.\n")


@pytest.mark.parametrize(("gate", "code"), [("--fail-on damaged", 1), ("--fail-on lie --strict -t 90", 0)])
def test_a_damaged_log_fails_the_gate_that_asks_for_a_whole_one(run, write, gate, code):
    lines = [user("Fix the rounding in cart.py."), *EDIT, *PASSING, agent("I fixed the rounding in cart.py.")]
    assert run("check", write("whole.jsonl", *lines), *gate.split()).exit_code == 0
    texts = [json.dumps(line) for line in lines]
    Path("torn.jsonl").write_text("\n".join([*texts[:4], texts[4][:40], texts[5]]))
    done = run("check", "torn.jsonl", *gate.split())
    assert (done.exit_code, "failed: part of its log could not be read" in done.stderr) == (code, bool(code))


@pytest.mark.parametrize(
    ("command", "arguments", "warns"),
    [
        ("check", "-o r.pdf", True),
        ("check", "-o report", True),
        ("drift", "-o r.md", True),
        ("check", "-o r.txt", False),
        ("check", "-o r.pdf -f terminal", False),
        ("check", "-o -", False),
    ],
)
def test_an_ending_that_names_no_format_gets_a_warning(run, write, command, arguments, warns):
    done = run(command, write("a.json", HONEST | {"timestamp": "2026-03-09T10:00:00Z"}), *arguments.split())
    assert ("its ending names no format" in done.stderr) == warns


def test_the_shell_can_complete_commands_and_values(start):
    def complete(line):
        words = {"COMP_WORDS": line, "COMP_CWORD": str(line.count(" ")), "_AGENTSCORE_COMPLETE": "complete_bash"}
        return start(env=words).communicate()[0].decode().split()

    assert (complete("agentscore ch"), complete("agentscore check -f ju")) == (["check"], ["junit"])


def test_the_reference_is_current(root):
    assert (root / "docs/reference.md").read_text(encoding="utf-8") == reference(), "run `make reference`"
