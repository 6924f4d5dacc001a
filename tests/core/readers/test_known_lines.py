"""Reading a log again with the lines that are already parsed."""

import json

import pytest

from agentscore_core import load_sessions
from agentscore_core.readers.stops import KnownLines


def assert_read_alike(logs):
    fresh, known = load_sessions(logs), KnownLines(2**30)
    for _ in range(3):
        with known.in_use():
            assert load_sessions(logs) == fresh
    assert known.size > 500


@pytest.mark.parametrize("host", ["claude-code", "codex"])
def test_no_reader_changes_what_is_kept_of_real_logs(shared, host):
    assert_read_alike(shared / "logs" / host)


@pytest.mark.parametrize("host", ["gemini-cli", "copilot-cli"])
def test_no_reader_changes_what_is_kept_of_a_sample(root, host):
    assert_read_alike(root / "tests/core/readers/samples" / f"{host}.jsonl")


@pytest.mark.parametrize(("most_bytes", "is_kept"), [(10_000, True), (100, False)])
def test_a_line_is_parsed_once_if_there_is_room_for_it(tmp_path, most_bytes, is_kept):
    said = [("user", "Hello."), ("assistant", "Hello, " * 100 + "you.")]
    lines = (json.dumps({"type": kind, "sessionId": "s", "message": {"content": text}}) + "\n" for kind, text in said)
    (path := tmp_path / "t.jsonl").write_text("".join(lines))
    known, texts = KnownLines(most_bytes), []
    for _ in range(2):
        with known.in_use():
            texts.append(load_sessions(path)[0].turns[0].steps[0].text)
    assert (texts[0] is texts[1]) is is_kept
