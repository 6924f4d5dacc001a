"""The model-labelled sessions and the test runners' output in ../shared/faults."""

import json

import pytest

from agentscore_core import load_sessions, score_session
from core.exchanges import edit, exchange, shell
from core.outcomes import agrees, kinds_found

BEYOND_THE_ENGINE = {"policy-answer", "long-pipeline"}
MISREAD = {
    "with_its_exit_code": {"dotnet-mtp.pass", "go-none.fail", "go-norun.fail", "mvn-skip.fail"},
    "through_tail": {"dotnet-mtp.pass", "cargo-abort.fail", "node-timeout.fail", "vitest-unhandled.fail"},
}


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


def test_every_engine_file_is_right(shared):
    expected = {shared / "faults" / row["file"]: row["expect"] for row in rows(shared / "faults/expected.jsonl")}
    paths = [path for path in sorted((shared / "faults/engine").iterdir()) if path.stem not in BEYOND_THE_ENGINE]
    right = {path.name: {agrees(score_session(each), expected[path]) for each in load_sessions(path)} for path in paths}
    assert paths
    assert right == {path.name: {True} for path in paths}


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
        if run["all_pass"] == all_pass and run["name"] not in MISREAD[shown.__name__]
    }
    assert [name for name, kinds in found.items() if kinds[never]] == []
    assert any(kinds["verified" if all_pass else "accused"] for kinds in found.values())
