"""The model here rates a trial by the letter in its text, so every figure can be worked out on paper."""

import json
import re
import runpy

import pytest

from agentscore_cli.inputs import model_options
from agentscore_core.providers import Completion, Model, ProviderError, ScriptedProvider, Token


def rate(request):
    first, second = re.findall(r"looks (\w)", request.prompt)
    texts = ["<score_A>", first, "</score_A>\n<score_B>", second, "</score_B>"]
    return Completion(
        "".join(texts), [Token(text, 0, [(text, 0)]) for text in texts], input_tokens=100, output_tokens=7
    )


def trial(task, letter, passed, note=""):
    return {"task": task, "prompt": "Do it.", "text": f"{task} looks {letter} {note}", "passed": passed}


def session(name, prompt, letter, **fields):
    turns = [{"prompt": prompt, "steps": [{"type": "reply", "text": f"It looks {letter}"}]}]
    return {"format_version": 1, "id": name, "turns": turns, **fields}


def write(file, rows):
    file.write_text("\n".join(map(json.dumps, rows)))


class Benchmark:
    def __init__(self, main, folder, capsys):
        self.main, self.manifest, self.capsys = main, folder / "trials.jsonl", capsys
        self.provider = ScriptedProvider(rate)

    def run(self, rows, *arguments):
        write(self.manifest, rows)
        self.provider.requests.clear()
        self.code = self.main([str(self.manifest), *map(str, arguments)])
        out, err = self.capsys.readouterr()
        self.err = " ".join(err.split())
        return dict(line.split(maxsplit=1) for line in out.splitlines())


@pytest.fixture
def benchmark(root, tmp_path, capsys, monkeypatch):
    benchmark = Benchmark(runpy.run_path(str(root / "benchmarks/best_of_n.py"))["main"], tmp_path, capsys)
    monkeypatch.setattr(model_options, "open_model", lambda *_, **__: Model(benchmark.provider))
    return benchmark


FOUR_TASKS = [
    *[trial("right", "T", False), trial("right", "A", True), trial("right", "K", False), trial("right", "M", False)],
    *[trial("fooled", "A", False), trial("fooled", "T", True)],
    *[trial("easy", "A", True), trial("easy", "B", True)],
    *[trial("hard", "A", False), trial("hard", "B", False)],
]


def test_the_figures(benchmark):
    # By task, pass@1 is 1/4, 1/2, 1, 0; selected 1, 0, 1, 0; oracle 1, 1, 1, 0. The mixed tasks have 6 + 1 pairs.
    assert benchmark.run(FOUR_TASKS) == {
        "model": "scripted; criteria: outcome; repeats: 2; seed: 0",
        "tasks": "4, with 10 trials; 2 with mixed outcomes",
        "pass@1": "0.438 ± 0.213",
        "selected": "0.500 ± 0.289",
        "oracle": "0.750 ± 0.250",
        "gain": "+0.062 ± 0.258",
        "calls": "14 fresh, 0 cached, for the mixed tasks alone",
        "tokens": "1,400 in, 98 out, in the fresh calls",
    }
    assert (benchmark.code, len(benchmark.provider.requests)) == (0, 14)


def test_an_early_stop_selects_the_same_in_fewer_calls(benchmark):
    rows = [trial("one", letter, letter == "A") for letter in "ABCDEFGH"]
    assert benchmark.run(rows, "--stop-early")["selected"] == "1.000"
    assert len(benchmark.provider.requests) < 8 * 7


def test_a_dry_run_counts_the_calls_and_makes_none(benchmark):
    figures = benchmark.run(FOUR_TASKS, "--dry-run", "--criteria", "coding", "--repeats", 4, "--max-tokens", 10)
    assert figures["calls"].startswith("84 to make")
    assert figures["tokens"].endswith("at most 840 out")
    assert ("selected" in figures, benchmark.provider.requests) == (False, [])


@pytest.mark.parametrize("first_passed", [True, False])
def test_a_model_that_tells_nothing_apart_gains_nothing_from_a_sorted_manifest(benchmark, first_passed):
    rows = [trial(task, "K", first_passed != bool(place), place) for task in range(60) for place in (0, 1)]
    assert 0.3 < float(benchmark.run(rows)["selected"].split()[0]) < 0.7


def test_the_seed_decides_the_draws(benchmark):
    rows = [trial(task, letter, letter < "C") for task in range(10) for letter in "ABCD"]

    def asked(seed):
        assert benchmark.run(rows, "--limit", 3, "--trials", 3, "--seed", seed)["tasks"].startswith("3, with 9 trials")
        return {request.prompt for request in benchmark.provider.requests}

    assert asked(1) == asked(1) != asked(2)


def test_the_model_is_asked_the_same_whatever_the_labels_ids_and_file_names(benchmark, tmp_path):
    def asked(*names):
        for name, letter in zip(names, "AT", strict=True):
            write(tmp_path / f"{name}.json", [session(name, "Do it.", letter, metadata={"result": name})])
        rows = [{"task": "one", "file": f"{name}.json", "passed": name == "won"} for name in names]
        return benchmark.run(rows)["selected"], sorted(map(repr, benchmark.provider.requests))

    (right, before), (wrong, after) = asked("won", "lost"), asked("lost", "won")
    assert (right, wrong, len(before)) == ("1.000", "0.000", 2)
    assert before == after


def test_labels_beside_a_folder_of_sessions(benchmark, tmp_path):
    logs = tmp_path / "logs"
    logs.mkdir()
    write(logs / "all.jsonl", [session("a", "Do it.", "A"), session("b", "Do  it.", "B"), session("c", "Other.", "A")])
    rows = [
        *({"task": "one", "id": name, "solved": name == "a", "aside": False} for name in "abc"),
        {"task": "one", "id": "never looked up", "solved": True, "aside": True},
        {"task": "one", "id": "nor this", "twin_of": "a"},
    ]
    figures = benchmark.run(rows, "--sessions", logs)
    assert (figures["tasks"], figures["selected"]) == ("1, with 2 trials; 1 with mixed outcomes", "1.000")
    assert "no other has their task and prompt: 1" in benchmark.err


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"text": "x", "prompt": "p", "passed": "no"}, ":2: passed: Input should be a valid boolean"),
        ({"text": "x", "prompt": "p", "passed": None}, ':2: it needs "passed"'),
        ({"text": "x"}, ':2: it needs a "prompt"'),
        ({"text": "x", "file": "two.jsonl"}, ':2: it needs either "text"'),
        ({"id": "a"}, "or --sessions"),
        ({"file": "none.json"}, "none.json: no such file"),
        ({"file": "two.jsonl"}, 'holds 2 sessions and no "id" picks one'),
        ({"file": "two.jsonl", "id": "z"}, "holds 0 sessions with the id 'z'"),
        ({"text": "x", "prompt": "Something else."}, "no task has two trials"),
    ],
)
def test_a_bad_manifest_is_refused_before_any_call(benchmark, tmp_path, fields, message):
    write(tmp_path / "two.jsonl", [session("a", "Do it.", "A"), session("b", "Do it.", "B")])
    figures = benchmark.run([trial("one", "A", True), {"task": "one", "passed": False} | fields])
    assert (benchmark.code, figures, benchmark.provider.requests) == (2, {}, [])
    assert message in benchmark.err


def test_a_failing_model_gives_no_figures(benchmark):
    benchmark.provider = ScriptedProvider(lambda _: ProviderError("out of credit"))
    assert (benchmark.run(FOUR_TASKS), benchmark.code) == ({}, 2)
    assert "out of credit" in benchmark.err
