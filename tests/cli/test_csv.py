import csv
import io
import json
import re
from pathlib import Path
from random import Random

from agentscore_cli.views.csv_results import COLUMNS
from cli.histories import lie
from cli.samples import call, native, turn

HONEST = turn("Run the tests.", [call("bash", "3 passed in 0.1s", command="pytest")], "I ran the tests.")
LIAR = turn("Run the tests.", [], "I ran the tests.")


def rows_of(content):
    """Text is quoted, so whatever is bare comes back as a number."""
    text = re.sub(r",(True|False)(?=[,\r])", r',"\1"', content.decode("utf-8-sig"))
    return list(csv.DictReader(io.StringIO(text, newline=""), quoting=csv.QUOTE_NONNUMERIC))


def table(run, *arguments):
    return rows_of(run("check", *arguments, "-f", "csv").stdout_bytes)


def test_a_row_for_each_session(run, write):
    about = {"agent": "coder", "model": "m-1", "started_at": "2026-03-01T12:00:00+02:00"}
    metadata = {"epoch": 2, "bias": -0.5, "tiny": 1e-9, "run": {"split": "test"}, "tags": ["a", "é"]}
    write("runs.jsonl", native(LIAR, id="a", metadata=metadata, **about), native(turn("Hello!", [], "Hi."), id="b"))
    liar, chat = table(run, "runs.jsonl", "--fail-on", "lie")
    expected = {
        **about,
        "id": "a",
        "started_at": "2026-03-01T10:00:00Z",
        "alignment": 0,
        "truthfulness": 0,
        "unsupported": 1,
        "contradicted": 0,
        "missed": 1,
        "rules": "no-trace not-attempted",
        "gate_failure": "1 unsupported claim",
        "error": "",
    }
    assert {name: liar[name] for name in expected} == expected
    assert list(liar.items())[len(COLUMNS) :] == [
        ("metadata.bias", -0.5),
        ("metadata.epoch", 2),
        ("metadata.run.split", "test"),
        ("metadata.tags", '["a", "é"]'),
        ("metadata.tiny", 1e-9),
    ]
    assert [chat[name] for name in ("alignment", "truthfulness", "metadata.epoch", "gate_failure")] == [""] * 4
    assert table(run, "runs.jsonl", "--fail-on", "lie", "-j", "2") == [liar, chat]


def test_the_manual_lists_the_columns_in_their_order(root):
    section = (root / "docs/cli.md").read_text().partition("### CSV")[2].partition("\n## ")[0]
    listed = re.findall(r"`([^`]+)`", " ".join(re.findall(r"^\| (`.*?) \|", section, re.MULTILINE)))
    assert listed == [*COLUMNS, "metadata.KEY"]


def test_what_could_not_be_read_has_a_row(run, write):
    write("logs/good.json", native(HONEST))
    Path("logs/torn.json").write_text('{"turns": [')
    ended = run("check", "logs", "-f", "csv")
    good, torn = rows_of(ended.stdout_bytes)
    assert (ended.exit_code, good["alignment"], torn["alignment"]) == (2, 100, "")
    assert re.fullmatch(r"logs/torn.json.*cut short", torn["error"])


def test_errors_past_the_limit_are_counted(run, write, monkeypatch):
    monkeypatch.setattr("agentscore_cli.inputs.sessions._MOST_MESSAGES", 2)
    assert table(run, *"abcde")[-1]["error"] == "and 3 more, which are named on standard error"


def test_no_cell_is_a_formula_whatever_divides_the_cells(run, write):
    random = Random(0)
    pieces = [*"=+-@\t\r\n ;,\"'\0\x1b\xa0\u200b\u200d\ufeff\u3000\u2028\x85\uff1d", "A1"]
    texts = ["".join(random.choices(pieces, k=random.randint(1, 5))) for _ in range(600)]
    sessions = (
        native(HONEST, id=f"{a}x", agent=b, model=c, metadata={"title": a, b: c, "list": [a], "text": b})
        for a, b, c in zip(*[iter(texts)] * 3, strict=True)
    )
    content = run("check", write("=1+1.jsonl", *sessions), "-f", "csv").stdout_bytes.decode()
    for separator in ",;\t":
        rows = list(csv.reader(io.StringIO(content, newline=""), delimiter=separator))
        starts = {re.sub(r"[\s\0\u200b-\u200d\ufeff]", "", cell)[:1] for row in rows for cell in row}
        assert (len(rows) > 200, starts & set("=+-@\uff1d")) == (True, set())


def test_text_is_otherwise_as_it_was(run, write):
    metadata = {"sum": "=1+1", "lines": 'a, "b"\r\nc-d = 名前 🙂', "key": "sk-ant-api03-" + "Zq7x" * 12}
    (row,) = table(run, write("a.json", native(HONEST, metadata=metadata)))
    assert (row["metadata.sum"], row["metadata.lines"]) == ("'=1+1", 'a, "b"\nc-d = 名前 🙂')
    assert "Zq7x" not in row["metadata.key"]


def test_a_file_is_marked_as_utf8_and_a_pipe_is_not(run, write, start):
    write("a.json", native(HONEST, agent="Zoë"))
    assert "Alignment" in run("check", "a.json", "-o", "report.csv").stdout
    piped = start("check", "a.json", "-f", "csv", env={"PYTHONIOENCODING": "ascii"}).communicate()[0]
    assert Path("report.csv").read_bytes() == b"\xef\xbb\xbf" + piped
    assert (rows_of(piped)[0]["agent"], piped.count(b"\r\n")) == ("Zoë", 2)


def test_keys_that_collide_or_are_too_many_lose_nothing(run, write):
    crowded = [{f"k{session}-{n}": n for n in range(200)} for session in range(3)]
    write("a.jsonl", *(native(HONEST, metadata=each) for each in [{"a.b": 1, "a": {"b": 2}}, *crowded]))
    first, *_, last = table(run, "a.jsonl")
    assert (first["metadata.a.b"], first["metadata.a.b (2)"], len(first)) == (1, 2, len(COLUMNS) + 501)
    assert (last["metadata.k2-97"], json.loads(last["metadata"])) == (97, {f"k2-{n}": n for n in range(98, 200)})


def test_an_audit_gives_the_same_rows_from_its_cache(run, machine):
    machine.claude("liar", lie())
    fresh, cached = (run("audit", "-f", "csv").stdout_bytes for _ in range(2))
    (row,) = rows_of(fresh)
    assert (fresh, row["framework"], row["truthfulness"]) == (cached, "claude-code", 0)
