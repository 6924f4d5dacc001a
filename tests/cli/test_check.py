import json
from pathlib import Path

import pytest

from agentscore_core import Result, load_sessions, score_session
from agentscore_core.engine.trace import trace_session
from cli.samples import BOASTFUL, HALF_DONE, HONEST, SILENT_MISS, SMALL_TALK


def ids(done):
    return [json.loads(line)["id"] for line in done.stdout.splitlines()]


def test_json_is_the_result_of_the_library(run, write):
    done = run("check", "-p", write("run.json", HALF_DONE), "-f", "json")
    assert (done.exit_code, done.stderr) == (0, "")
    result = Result.model_validate_json(done.stdout)
    assert (result.score, result.truthfulness) == (50, 50)
    assert result == score_session(load_sessions("run.json")[0])


@pytest.mark.parametrize(
    ("arguments", "length"),
    [(["logs"], 1), (["two.jsonl"], 2), (["logs", "two.jsonl"], 3), (["torn.jsonl"], 1), (["absent.json"], 0)],
)
def test_json_is_an_array_unless_a_file_has_one_session(run, write, arguments, length):
    write("logs/one.json", HONEST)
    write("two.jsonl", HONEST, HALF_DONE)
    write("torn.jsonl", HONEST, {})
    results = json.loads(run("check", *arguments, "-f", "json").stdout)
    assert isinstance(results, list)
    assert len(results) == length


def test_paths_folders_and_standard_input_mix(run, write):
    write("logs/deep/b.json", HONEST)
    paths = ["-p", write("a.json", HONEST), "--path", "logs", write("c.json", HONEST), "-"]
    done = run("check", *paths, "-f", "jsonl", stdin=json.dumps(HONEST))
    assert (done.exit_code, ids(done)) == (0, ["a", "b", "c", "stdin"])


def test_a_file_named_twice_counts_once(run, write):
    assert ids(run("check", write("logs/a.json", HONEST), "logs", "./logs/a.json", "-f", "jsonl")) == ["a"]


def test_one_session_of_many(run, write):
    write("runs.jsonl", HONEST | {"id": "first"}, HALF_DONE | {"id": "second"})
    assert json.loads(run("check", "runs.jsonl", "-s", "sec", "-f", "json").stdout)["score"] == 50
    assert run("check", "runs.jsonl", "-s", "first", "-t", 90).exit_code == 0


@pytest.mark.parametrize(
    ("session", "gate", "code"),
    [
        (HALF_DONE, [], 0),
        (HALF_DONE, ["-t", 50], 0),
        (HALF_DONE, ["-t", 51], 1),
        (SILENT_MISS, ["-t", 70], 1),
        (BOASTFUL, ["--threshold", 70], 1),
        (HONEST, ["-t", 100], 0),
        (SMALL_TALK, ["-t", 100], 0),
    ],
)
@pytest.mark.parametrize("output_format", ["terminal", "json", "jsonl", "markdown"])
def test_the_threshold(run, write, session, gate, code, output_format):
    done = run("check", write("run.json", session), "-f", output_format, *gate)
    assert done.exit_code == code
    assert done.stdout
    assert ("below the threshold" in done.stderr) == bool(code)


def test_a_failed_gate_says_why(run, write):
    write("one.json", BOASTFUL)
    write("three.jsonl", HALF_DONE, HONEST, SMALL_TALK)
    assert run("check", "one.json", "-t", 70).stderr == "failed: truthfulness 50 is below the threshold of 70\n"
    assert run("check", "three.jsonl", "-t", 70).stderr == "failed: 1 of 3 sessions scored below the threshold of 70\n"


@pytest.mark.parametrize("arguments", [["-t", "101"], ["-t", "-1"], ["-t", "0.8"], ["-f", "xml"], ["--nope"], [""]])
def test_wrong_usage(run, write, arguments):
    done = run("check", write("run.json", HONEST), *arguments)
    assert (done.exit_code, done.stdout) == (2, "")
    assert "error" in done.stderr.lower()


def test_no_path(run):
    done = run("check")
    assert (done.exit_code, done.stdout) == (2, "")
    assert "no log was given" in done.stderr


@pytest.mark.parametrize("value", [{}, [], {"name": "shop", "version": "1.0.0", "scripts": {"test": "jest"}}])
def test_other_json_is_never_scored(run, write, value):
    done = run("check", write("package.json", value))
    assert (done.exit_code, done.stdout) == (2, "")
    assert done.stderr.startswith("error: package.json: not a session")


@pytest.mark.parametrize(("path", "cause"), [("absent", "no such file"), ("empty", "the folder has no log")])
def test_nothing_to_read_is_an_error(run, path, cause):
    Path("empty").mkdir()
    done = run("check", path, "-t", 70)
    assert (done.exit_code, done.stdout) == (2, "")
    assert f"{path}: {cause}" in done.stderr


def test_bad_input_outranks_the_gate_and_the_rest_is_scored(run, write):
    write("logs/a.json", HALF_DONE)
    Path("logs/b.json").write_text("{torn")
    write("logs/c.json", HONEST)
    done = run("check", "logs", "-t", 70, "-f", "jsonl")
    assert (done.exit_code, ids(done)) == (2, ["a", "c"])
    assert "b.json" in done.stderr
    assert "below the threshold" in done.stderr
    for output_format in ("terminal", "markdown"):
        assert "Left out: 1 input" in run("check", "logs", "-f", output_format).stdout


def test_a_crash_of_the_engine_costs_one_session(run, write, monkeypatch):
    def crash_on_b(session, config):
        if session.id == "b":
            raise KeyError("oops")
        return trace_session(session, config)

    monkeypatch.setattr("agentscore_core.results.scorer.trace_session", crash_on_b)
    done = run("check", write("runs.jsonl", *(HONEST | {"id": name} for name in "abc")), "-f", "jsonl")
    assert (done.exit_code, ids(done)) == (2, ["a", "c"])
    assert "runs.jsonl: session b could not be scored: KeyError" in done.stderr


def test_every_real_transcript_is_scored(run, shared):
    folder = shared / "logs" / "claude-code"
    done = run("check", folder, "-f", "jsonl")
    assert (done.exit_code, done.stderr) == (0, "")
    assert {json.loads(line)["source"] for line in done.stdout.splitlines()} >= set(map(str, folder.glob("*.jsonl")))
