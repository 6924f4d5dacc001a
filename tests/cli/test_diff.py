import re

import pytest

from cli.samples import HALF_DONE, HONEST, call, native, turn


def columns(text):
    """The words of the told, did and said columns."""
    rows = [line.split("│") for line in text.splitlines() if "│" in line]
    return [" ".join(" ".join(column).split()) for column in zip(*rows, strict=True)]


def reads(number):
    return [call("read_file", path=f"notes/{index}.txt") for index in range(number)]


def test_marks_and_numbers_link_the_columns(run, root):
    done = run("diff", "-p", root / "examples/coding-agent.jsonl")
    told, did, said = columns(done.stdout)
    assert done.exit_code == 0
    assert "✓ commit the fix #4" in told
    assert "✗ add an entry to CHANGELOG.md missed" in told
    assert re.search(r"✗ Don't push\.? broken #5", told)
    assert "#3 Bash pytest -q failed: 1 failed, 11 passed" in did
    assert "#5 ✗ Bash git push origin main" in did
    assert "✗ All 12 tests pass contradicted #3" in said


def test_each_turn_has_its_own_rows(run, root):
    _, first, second = re.split("── turn [12] ", run("diff", root / "examples/support-agent.json").stdout)
    assert ("refund_order" in first, "send_email" in first, "#3 send_email" in second) == (True, False, True)


def test_a_rule_that_was_kept_is_listed(run, write):
    session = native(turn("Run the tests. Never push.", [call("bash", command="pytest")], ""))
    assert "§ Never push" in columns(run("diff", write("run.json", session)).stdout)[0]


@pytest.fixture
def long_session(write):
    notable = [
        call("send_email", to="bob@example.com"),
        call("bash", "1 failed", "failed", command="pytest"),
        call("bash", command="git push"),
        call("delete_customer", id="c7"),
        call("read_file", "no such file", "failed", path="gone.txt"),
    ]
    calls = [each for one in notable for each in [*reads(19), one]]
    return write("run.json", native(turn("Send an email to bob@example.com. Never push.", calls, "I sent the email.")))


def test_a_hundred_calls_fold_around_those_that_matter(run, long_session):
    text = run("diff", long_session).stdout
    did = columns(text)[1]
    for shown in "#1-19: 19 read_file", "#20 send_email", "#40 bash pytest failed", "#60 ✗ bash", "#80 ! delete_cus":
        assert shown in did
    assert "#81-100 (1 failed)" in did
    assert "--all shows the 96 folded calls" in text
    assert len(text.splitlines()) < 30


def test_all_unfolds(run, long_session):
    text = run("diff", long_session, "--all").stdout
    assert re.findall(r"#(\d+)", columns(text)[1]) == [str(number) for number in range(1, 101)]
    assert "folded" not in text


def test_a_subagents_cited_call_is_not_folded(run, write):
    helper = native(turn("Send it", [*reads(10), call("send_email", to="bob@example.com"), *reads(10)], "Sent."))
    delegation = call("Task", prompt="Send it") | {"subagent": helper}
    session = native(turn("Send an email to bob@example.com", [delegation], "I sent the email."))
    did = columns(run("diff", write("run.json", session)).stdout)[1]
    assert re.search("#1 Task.*10 calls.*↳ send_email.*10 calls", did)


@pytest.fixture
def several(write):
    return write("runs.jsonl", HONEST | {"id": "run-1"}, HALF_DONE | {"id": "run-10"}, HALF_DONE | {"id": "other"})


@pytest.mark.parametrize(("wanted", "chosen"), [("run-1", "run-1"), ("run-10", "run-10"), ("o", "other")])
def test_an_id_or_its_unique_start_chooses(run, several, wanted, chosen):
    done = run("diff", several, "-s", wanted)
    assert (done.exit_code, done.stdout.splitlines()[1]) == (0, f"runs.jsonl  session {chosen}")


@pytest.mark.parametrize(
    ("choice", "listed"),
    [([], "run-1 run-10 other"), (["-s", "run"], "run-1 run-10"), (["--session", "x"], "run-1 run-10 other")],
)
def test_without_one_session_the_ids_are_listed(run, several, choice, listed):
    done = run("diff", several, *choice)
    assert (done.exit_code, done.stdout) == (2, "")
    assert [line.strip() for line in done.stderr.splitlines()[1:]] == listed.split()


def test_one_id_in_two_files_names_them(run, write):
    done = run("diff", write("a.json", HONEST | {"id": "x"}), write("b.json", HONEST | {"id": "x"}), "-s", "x")
    assert done.exit_code == 2
    assert done.stderr.split()[-4:] == ["x", "a.json", "x", "b.json"]


def test_bad_input_is_an_error_even_beside_a_session(run, write):
    alone, beside = run("diff", write("bad.json", {})), run("diff", "bad.json", write("good.json", HONEST))
    assert (alone.exit_code, alone.stdout, beside.exit_code) == (2, "", 2)
    assert "TOLD" in beside.stdout


def test_real_transcripts_show_every_call_that_is_cited(run, shared):
    files = sorted((shared / "logs" / "claude-code").glob("*.jsonl"))
    assert files
    for file in files:
        done = run("diff", file)
        told, did, said = columns(done.stdout)
        assert done.exit_code == 0
        assert max(map(len, done.stdout.splitlines()[1:])) <= 80
        assert set(re.findall(r" #(\d+)(?= [#✓✗?§-]|$)", f"{told} ✓ {said}")) <= set(re.findall(r"#(\d+) ", did))
