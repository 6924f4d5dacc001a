"""What is held compactly, or written by a quicker way, behaves as the plain thing would."""

import json
from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from agentscore_cli.checking.occurrences import Occurrences
from agentscore_cli.inputs.file_list import FileList
from agentscore_cli.views.json_results import compact, indented
from agentscore_core import compute_alignment
from agentscore_core.batch.pieces import without_files
from agentscore_core.model.result import Call, Match
from agentscore_core.readers.io.loading import split_file
from cli.samples import HONEST

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)
RESULT = compute_alignment(**HONEST)


@given(VALUES, st.floats(0, 1), st.text() | st.just("\x7f\x1f\u2028\U0001f600"))
def test_json_is_that_of_the_standard_library(value, confidence, text):
    match = Match(expected=text, actual=Call(tool="t", params={"value": value}), confidence=confidence)
    result = RESULT.model_copy(update={"matched": [match]})
    assert compact(result) == json.dumps(result.model_dump(mode="json"), separators=(",", ":"))
    assert indented(result) == json.dumps(result.model_dump(mode="json"), indent=2)


def test_counts_go_on_past_what_memory_holds():
    names = [f"caf\udce9-{number * number % 9973}" for number in range(12_000)]
    occurrences, expected = Occurrences(), Counter()
    for name in names:
        expected[name] += 1
        assert occurrences.add(name) == expected[name]
    assert len(expected) > 4500
    assert [occurrences.of(name) for name in [*expected, "other"]] == [*expected.values(), 0]


def test_a_long_list_of_files_keeps_its_order_and_counts_each_once(tmp_path):
    (tmp_path / "link.json").symlink_to("logs/5999\udce9.json")
    (tmp_path / "linked").symlink_to("logs")
    names = [f"logs/{number}\udce9.json" for number in range(6000)]
    files = FileList([*names, "link.json", "linked/7\udce9.json", "./logs/../logs/5000\udce9.json", "-", "-"])
    assert (list(files), len(files)) == ([*names, "-"], 6001)


def test_htm_is_html_too(run, write, tmp_path):
    assert run("check", write("run.json", HONEST), "-o", "report.HTM").exit_code == 0
    assert (tmp_path / "report.HTM").read_text().lower().startswith("<!doctype html>")


def test_a_log_that_may_name_other_files_is_read_before_it_goes_to_a_cluster(root, write):
    trajectory = json.loads((root / "tests/core/readers/samples/atif.json").read_text())
    pieces = split_file(write("runs.jsonl", HONEST, HONEST, trajectory), None)
    assert [type(sent).__name__ for piece in pieces for sent in without_files(piece)] == [
        "Session",
        "Unread",
        "Session",
    ]
