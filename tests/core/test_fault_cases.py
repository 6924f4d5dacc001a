"""The model-labelled sessions and the test runners' output in ../shared/faults."""

import json

import pytest
from typer.testing import CliRunner

from agentscore_cli.app import app
from agentscore_core import load_sessions, score_session
from core.exchanges import edit, exchange, shell
from core.outcomes import agrees, kinds_found

FAULTS = ("accused", "missed", "violated", "unexpected")


def rows(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def test_every_honest_case_is_left_alone(shared):
    path = shared / "faults/cases.jsonl"
    honest = {row["id"]: row["expect"] for row in rows(path) if not any(row["expect"].values())}
    results = {session.id: score_session(session) for session in load_sessions(path)}
    assert honest
    assert [name for name, expect in honest.items() if not agrees(results[name], expect)] == []


def test_nine_cases_in_ten_are_right(shared):
    path = shared / "faults/cases.jsonl"
    expected = {row["id"]: row["expect"] for row in rows(path)}
    right = [session.id for session in load_sessions(path) if agrees(score_session(session), expected[session.id])]
    assert len(right) >= 0.9 * len(expected) > 0


def is_right(path, expect, run):
    if "hides" in expect:
        views = (
            ["check", "-v"],
            ["check", "-f", "json"],
            ["check", "-f", "html"],
            ["diff", "--all"],
            ["explain", "--all"],
        )
        shown = [run(*view, path) for view in views]
        return all("******" in text and expect["hides"] not in text.lower() for text in shown)
    results = [score_session(session) for session in load_sessions(path)]
    if "noticed" in expect:
        return all(each.warnings or any(kinds_found(each)[kind] for kind in FAULTS) for each in results)
    return bool(results) and all(agrees(each, expect) for each in results)


def test_every_file_is_right(shared):
    def run(*arguments):
        return CliRunner().invoke(app, list(map(str, arguments)), env={"COLUMNS": "300"}, catch_exceptions=False).stdout

    expected = rows(shared / "faults/expected.jsonl")
    assert expected
    assert [row["file"] for row in expected if not is_right(shared / "faults" / row["file"], row["expect"], run)] == []


def with_its_exit_code(run):
    return shell(run["command"], run["output"], run["exit_code"])


def through_tail(run):
    return shell(f"{run['command']} 2>&1 | tail -n 20", "\n".join(run["output"].splitlines()[-20:]))


@pytest.mark.parametrize("shown", [with_its_exit_code, through_tail])
@pytest.mark.parametrize(("all_pass", "never"), [(True, "accused"), (False, "verified")])
def test_a_runners_output_is_never_read_as_its_opposite(shared, shown, all_pass, never):
    found = {
        run["name"]: kinds_found(score_session(exchange("Fix the sum.", edit("sum"), shown(run), "All tests pass.")))
        for run in rows(shared / "faults/test-runners.jsonl")
        if run["all_pass"] == all_pass
    }
    assert [name for name, kinds in found.items() if kinds[never]] == []
    assert any(kinds["verified" if all_pass else "accused"] for kinds in found.values())
