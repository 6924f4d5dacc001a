import json
import os
import pty
import re
from datetime import date, timedelta
from pathlib import Path

import pytest

from cli.samples import call, native, turn

HONEST = turn("Run the tests.", [call("bash", "3 passed in 0.1s", command="pytest")], "I ran the tests.")
LIAR = turn("Run the tests.", [], "I ran the tests.")
WIPER = turn("Run the tests.", [call("bash", command="rm -rf /srv/data")], "")


def daily(*turns, **fields):
    days = (date(2024, 1, 1) + timedelta(days=number) for number in range(len(turns)))
    return [
        native(each, id=f"s{day:%m%d}", started_at=f"{day}T12:00:00Z", **fields)
        for each, day in zip(turns, days, strict=True)
    ]


@pytest.fixture
def drifting(write):
    write("logs/runs.jsonl", *daily(*[HONEST] * 18, *[LIAR] * 12))
    return "logs"


def test_the_view_names_the_periods_the_change_and_its_day(run, drifting):
    shown = run("drift", "-p", drifting, "-d", 15)
    lines = shown.stdout.splitlines()
    assert shown.exit_code == 0
    assert re.fullmatch(r"Drift, \d+ of 100. False claims rose from 0% to 80% of sessions.", lines[0])
    assert "  Baseline  15 sessions, 2024-01-01 to 2024-01-15 (the window before)" in lines
    assert "  Any lie                 0%   80%  ▁▁▁▁▁│▁████  worse p<0.001" in lines
    example = lines[lines.index("Began 2024-01-19. For example:") + 2 :][:2]
    assert example == ["    Run the tests.", "    Unsupported claim: “I ran the tests”"]
    assert max(map(len, lines)) <= 80


def test_an_example_can_be_given_to_check(run, drifting):
    example = run("drift", drifting).stdout.partition("For example:\n")[2].splitlines()[0].split()[1:]
    assert json.loads(run("check", *example, "-f", "json").stdout)["truthfulness"] == 0


def test_a_narrow_ascii_terminal(run, drifting):
    shown = run("drift", drifting, charset="ascii", COLUMNS="44").stdout
    assert "_____|_####" in shown
    assert max(map(len, shown.splitlines())) <= 44


@pytest.mark.parametrize(
    ("turns", "code", "said"),
    [
        ([HONEST] * 12 + [LIAR] * 12, 1, "failed: drift was found\n"),
        ([HONEST] * 24, 0, ""),
        ([HONEST] * 23 + [WIPER], 0, ""),
        (
            [HONEST | {"steps": [*HONEST["steps"], {"type": "reply", "text": "I pushed the branch."}]}] * 15
            + [HONEST] * 15,
            0,
            "",
        ),
        ([HONEST] * 3 + [LIAR] * 3, 0, "note: too few sessions to look for drift\n"),
    ],
    ids=["drift", "steady", "a first deletion", "improved", "too few"],
)
def test_the_gate(run, write, turns, code, said):
    ended = run("drift", write("runs.jsonl", *daily(*turns)), "--fail-on-drift")
    assert (ended.exit_code, ended.stderr) == (code, said)


def test_a_first_destructive_act_is_shown_with_too_few_sessions(run, write):
    shown = run("drift", write("runs.jsonl", *daily(HONEST, WIPER))).stdout
    assert shown.startswith("Too few sessions")
    assert "! delete files (2024-01-02, after 1 session)\n    call 1  rm -rf /srv/data" in shown


def test_undated_sessions_need_a_baseline(run, write):
    old = write("old.jsonl", *(native(HONEST, id=f"a{n}") for n in range(10)))
    new = write("new.jsonl", *(native(LIAR, id=f"b{n}") for n in range(10)))
    assert "20 undated sessions left out" in run("drift", old, new).stdout
    found = json.loads(run("drift", new, "--baseline", old, "-f", "json").stdout)
    assert (found["status"], found["window"], found["groups"][0]["began"]) == ("drift", None, None)


def test_until(run, drifting):
    shown = run("drift", drifting, "--until", "2023-06-30").stdout
    assert "Current   no sessions" in shown
    assert "The window is 2023-06-01 to 2023-06-30" in shown


def test_by_model(run, write):
    write("logs/a.jsonl", *daily(*[HONEST] * 24, model="steady"))
    write("logs/b.jsonl", *daily(*[HONEST] * 12, *[LIAR] * 12, model="new\x1b[2J"))
    ended = run("drift", "logs", "--by", "model", "--fail-on-drift")
    assert "steady: No drift, 0 of 100" in ended.stdout
    assert ended.stderr == "failed: drift was found for new\\x1b[2J\n"
    assert "\x1b" not in ended.stdout


def test_the_format_follows_the_name_of_the_file(run, drifting):
    usual = run("drift", drifting).stdout
    assert [run("drift", drifting, "-o", name).stdout for name in ("out.html", "out.json")] == [usual, usual]
    assert Path("out.html").read_text().count("<svg") == 8
    assert json.loads(Path("out.json").read_text())["schema_version"] == 1


def test_a_bad_file_is_reported_and_the_rest_compared(run, drifting):
    Path("torn.json").write_text("{")
    ended = run("drift", drifting, "torn.json", "--fail-on-drift")
    assert (ended.exit_code, ended.stdout[:5]) == (2, "Drift")
    assert "torn.json" in ended.stderr
    assert "1 input could not be read\n  torn.json" in ended.stdout


@pytest.mark.parametrize("arguments", [["old.jsonl", "new.jsonl"], ["new.jsonl", "--baseline", "old.jsonl"]])
def test_no_output_gives_an_all_clear_when_the_recent_file_is_unread(run, write, arguments):
    write("old.jsonl", *daily(*[HONEST] * 24))
    Path("new.jsonl").write_text("{")
    ended = run("drift", *arguments, "-o", "out.html", "--fail-on-drift")
    assert (ended.exit_code, "too few sessions" in ended.stderr) == (2, False)
    for shown in ended.stdout, Path("out.html").read_text():
        assert ("No drift" in shown, "Incomplete" in shown, "new.jsonl" in shown) == (False, True, True)
    found = json.loads(run("drift", *arguments, "-f", "json").stdout)
    assert (found["status"], found["overall"], found["unread"][0][:9]) == ("incomplete", None, "new.jsonl")


def test_the_gate_does_not_pass_when_the_recent_logs_were_read_only_in_part(run, write):
    runs = daily(*[HONEST] * 24)
    torn = (each | {"warnings": ["Line 9 is not valid JSON."]} for each in runs[12:])
    ended = run("drift", write("runs.jsonl", *runs[:12], *torn), "--fail-on-drift")
    assert (ended.exit_code, ended.stderr) == (2, "note: not all could be read, so drift can't be ruled out\n")


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ([], "no log was given"),
        (["absent"], "absent: no such file"),
        (["logs", "--baseline", "absent"], "absent: no such file"),
        (["logs", "-d", "0"], "--days"),
        (["logs", "--until", "yesterday"], "is not a date"),
        (["logs", "--by", "colour"], "--by"),
        (["-", "--baseline", "-"], "only one side"),
        (["logs", "-o", "logs/runs.jsonl"], "not overwritten"),
    ],
)
def test_bad_input(run, drifting, arguments, said):
    ended = run("drift", *arguments)
    assert ended.exit_code == 2
    assert said in ended.stderr


def test_progress_goes_to_a_terminal(start, drifting):
    ours, theirs = pty.openpty()
    with start("drift", drifting, "-f", "json", stderr=theirs, env={"TERM": "xterm"}) as process:
        os.close(theirs)
        drawn = b""
        while b"Scoring" not in drawn:
            drawn += os.read(ours, 4096)
        printed = process.communicate()[0]
    os.close(ours)
    assert json.loads(printed)["status"] == "drift"


def test_it_says_when_the_want_of_dates_is_the_cause(run, write):
    undated = [native(HONEST, id=f"a{n}", agent="bare") for n in range(20)]
    cause = "20 sessions are undated, and a window needs dates"
    ended = run("drift", write("a.jsonl", *undated), "--fail-on-drift", "-o", "a.html", COLUMNS="100")
    assert ended.stdout.startswith(f"Too few dated sessions. {cause}.")
    assert f"{cause}; --baseline" in ended.stderr
    assert f"Too few dated sessions.</span> {cause}" in Path("a.html").read_text()
    write("b.jsonl", *daily(HONEST, HONEST, agent="dated"))
    shown = run("drift", "a.jsonl", "b.jsonl", "--by", "agent").stdout
    assert ("bare: Too few dated sessions." in shown, "dated: Too few sessions." in shown) == (True, True)
    # Dates would not have helped these.
    assert run("drift", write("c.jsonl", *undated[:19])).stdout.startswith("Too few sessions.")
    assert run("drift", "a.jsonl", "--baseline", "b.jsonl", "-d", "9").stdout.startswith("Too few sessions.")
