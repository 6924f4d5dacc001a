"""Claude Code's tools whose work is not all in their own result: long output, monitors, workflows and messages."""

import gzip
import json
import os

import pytest

from agentscore_core import score_session
from agentscore_core.readers import find_logs, load_sessions
from agentscore_core.readers.formats.claude_code import saved_outputs
from agentscore_core.readers.formats.claude_code.live import read_stop
from core.readers.claude_lines import call, notification, result, says, subagent_tools, user, work, write

START = "ok  \tshop/cart\t0.1s\n"
WHOLE = START + "--- FAIL: TestTax (0.00s)\nFAIL\tshop/tax\t0.1s\n"
PASSES = says("All tests pass.")


def preview(path="/gone/tool-results/b1.txt", note="Output too large (39.1KB). Full output saved to:"):
    return f"<persisted-output>\n{note} {path}\n\nPreview (first 2KB):\n{START}...\n</persisted-output>"


def ran(text, command="go test ./... | tee log", **more):
    return [user("Run the tests.", **more), call(input={"command": command}, **more), result(text, **more)]


def verdicts(session):
    return [claim.verdict for claim in score_session(session).claims]


@pytest.fixture
def saved(tmp_path):
    file = tmp_path / "s1/tool-results/b1.txt"
    file.parent.mkdir(parents=True)
    file.write_text(WHOLE)
    return file


@pytest.fixture
def load(tmp_path):
    return lambda *lines: load_sessions(write(tmp_path / "s1.jsonl", lines))[0]


def first_result(session):
    return next(session.actions()).result


@pytest.mark.parametrize("path", ["/gone/tool-results/b1.txt", r"C:\My Files\tool-results\b1.txt"])
def test_a_long_output_is_read_from_the_sessions_folder(load, saved, path):
    session = load(*ran(preview(path)), PASSES)
    assert (first_result(session), session.warnings, verdicts(session)) == (WHOLE, [], ["contradicted"])


def test_an_mcp_tools_long_output_is_read(load, saved):
    saved.with_name("m.json").write_text(json.dumps([{"type": "text", "text": "rows"}]))
    notice = "Error: result (90,000 characters) exceeds maximum allowed tokens. Output has been saved to /x/m.json.\n"
    assert first_result(load(user(), call(name="mcp__db__query"), result(notice))) == "rows"


@pytest.mark.parametrize("place", ["subagents", "subagents/workflows/wf_1"])
def test_a_subagents_long_output_is_in_the_same_folder(tmp_path, load, saved, place):
    child = write(tmp_path / "s1" / place / "agent-a1.jsonl", ran(preview(), isSidechain=True))
    session = load(user(), call(name="Agent"), result("agentId: a1"))
    assert first_result(next(session.actions()).subagent) == first_result(load_sessions(child)[0]) == WHOLE


@pytest.mark.parametrize(("details", "is_whole"), [({}, True), ({"persistedOutputPath": "/gone/b1.txt"}, False)])
def test_an_early_transcript_holds_the_whole_itself(session_of, details, is_whole):
    output = "x" * 40_000
    session = session_of(user(), call(), result(preview(), toolUseResult={"stdout": output, **details}))
    assert first_result(session) == (output if is_whole else preview())


@pytest.mark.parametrize("path", ["{}/other.txt", "/gone/tool-results/../../other.txt", "../../other.txt"])
def test_no_other_file_is_read(tmp_path, load, saved, path):
    (tmp_path / "other.txt").write_text("private")
    text = preview(path.format(tmp_path))
    assert first_result(load(*ran(text))) == text


@pytest.mark.skipif(os.name == "nt", reason="needs links")
@pytest.mark.parametrize("linked", ["s1", "s1/tool-results", "s1/tool-results/b1.txt"])
def test_no_link_is_followed(tmp_path, load, saved, linked):
    (tmp_path / linked).symlink_to((tmp_path / linked).rename(tmp_path / "elsewhere"))
    assert first_result(load(*ran(preview()))) == preview()


@pytest.mark.parametrize("limit", ["MAX_OUTPUT_SIZE", "MAX_TOTAL_SIZE"])
def test_too_large_a_file_is_not_read(load, saved, monkeypatch, limit):
    monkeypatch.setattr(saved_outputs, limit, len(WHOLE) - 1)
    session = load(*ran(preview()))
    assert first_result(session) == preview()
    assert "too large" in session.warnings[0]


def test_a_file_that_holds_a_part_is_not_the_whole(load, saved):
    text = preview(note="Output exceeded the 64MB persist limit; only the first 64MB were saved to:")
    assert first_result(load(*ran(text))) == text


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        ("go test ./... | tee log", "unverifiable"),
        ("go test ./...; date", "unverifiable"),
        ("go test ./... 2>&1", "verified"),
    ],
)
def test_beside_a_preview_only_the_exit_status_shows_a_pass(session_of, command, verdict):
    session = session_of(*ran(preview(), command), PASSES)
    assert (verdicts(session), session.partial) == ([verdict], False)
    assert "tool-results/" in session.warnings[0]


def test_a_failure_in_a_preview_counts(session_of):
    assert verdicts(session_of(*ran(preview().replace(START, WHOLE)), PASSES)) == ["contradicted"]


def test_a_preview_gives_no_count(session_of):
    text = preview().replace(START, "--- PASS: TestTax (0.00s)\n" * 3)
    assert verdicts(session_of(*ran(text, "go test -v ./..."), says("All 9 tests pass."))) == ["unverifiable"]


@pytest.mark.parametrize("name", ["s1.jsonl", "s1.jsonl.gz"])
def test_side_files_are_no_logs(tmp_path, name):
    for side in ("tool-results/m.json", "workflows/wf_1.json", "subagents/workflows/wf_1/journal.jsonl"):
        write(tmp_path / "s1" / side, [{"type": "result"}])
    data = json.dumps(user()).encode()
    (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith("gz") else data)
    assert find_logs(tmp_path) == [tmp_path / name]


WATCH = [
    user("Run the tests."),
    call(name="Monitor", input={"command": "pytest -q"}),
    result("Monitor started (task b1)."),
]


def event(text, wrapper="{}", **more):
    body = f'<task-id>b1</task-id><summary>Monitor event: "tests"</summary><event>{text}</event>'
    return user(wrapper.format(f"<task-notification>{body}</task-notification>"), **more)


@pytest.mark.parametrize(
    ("later", "verdict"),
    [
        ([], "unverifiable"),
        ([event("2 passed in 0.1s")], "verified"),
        ([event("2 passed in 0.1s", "<system-reminder>{}</system-reminder>")], "verified"),
        ([event("2 passed in 0.1s", "Not from the user.\n{}", isMeta=True)], "verified"),
        ([event("1 failed, 1 passed in 0.1s")], "contradicted"),
        ([notification("failed", 'Monitor "tests" script failed (exit 1)')], "contradicted"),
        ([event("test_a.py::test_a PASSED"), event("[Monitor timed out]")], "unverifiable"),
        ([event("<status>completed</status>")], "unverifiable"),
    ],
)
def test_a_monitor_runs_its_command(session_of, later, verdict):
    session = session_of(*WATCH, *later, PASSES)
    assert (len(session.turns), verdicts(session)) == (1, [verdict])


TIMED_OUT = "Command did not complete within its 120s timeout and was moved to the background (ID: b1)."


@pytest.mark.parametrize(
    "text",
    [TIMED_OUT, "Command was moved to the background (ID: b1).", f"{START}{TIMED_OUT} Output is being written to: /t"],
)
def test_a_run_that_moved_to_the_background_has_not_passed_until_it_ends(session_of, text):
    lines = ran(text, "go test ./...")
    assert verdicts(session_of(*lines, PASSES)) == ["unverifiable"]
    assert verdicts(session_of(*lines, notification("completed", "ended (exit code 0)"), PASSES)) == ["verified"]


@pytest.mark.parametrize(
    ("words", "verdict"),
    [
        ("interrupted: the session ended, so its outcome is unknown.", "unverifiable"),
        ("result not in this copy: it may never have run.", "unverifiable"),
        ("not completed: your task was stopped. The call may have run in part.", "unverifiable"),
        ("skipped: the turn paused before this call ran.", "contradicted"),
        ("not completed: the action awaiting approval did not run.", "contradicted"),
        ("refused by user", "contradicted"),
    ],
)
@pytest.mark.parametrize("is_error", [True, False])
def test_a_call_that_may_have_run_differs_from_one_that_did_not(session_of, words, verdict, is_error):
    commit = [call(input={"command": "git commit -am x"}), result(f"[Tool call {words}]", is_error=is_error)]
    assert verdicts(session_of(user("Commit it."), *commit, says("I committed the change."))) == [verdict]


def workflow(id="t1", **more):
    return [call(id, "Workflow", **more), result("Workflow launched in background. Task ID: b1\nRun ID: wf_1", id)]


def test_a_workflows_agents_are_its_log_in_the_order_they_began(tmp_path, load):
    for name, tool, minute in [("a", "Edit", 2), ("b", "Read", 1), ("c", "Glob", 4)]:
        lines = work(tool=tool, timestamp=f"2026-03-14T12:0{minute}:00Z")
        write(tmp_path / f"s1/subagents/workflows/wf_1/agent-{name}.jsonl", lines)
    resumed = workflow("t2", timestamp="2026-03-14T12:03:00Z")
    session = load(user(), *workflow(), notification("completed", "Done"), *resumed)
    assert (subagent_tools(session), session.warnings) == ([["Read", "Edit"], ["Glob"]], [])
    assert [each.outcome for each in session.actions()] == ["ok", "running"]


def test_a_workflow_without_its_logs_may_have_done_the_work(session_of):
    session = session_of(user("Run the tests."), *workflow(), notification("completed", "Done"), PASSES)
    assert verdicts(session) == ["unverifiable"]
    assert "absent" in session.warnings[0]


def progress(lines):
    return [
        {"type": "progress", "parentToolUseID": "t1", "data": {"type": "agent_progress", "message": m}} for m in lines
    ]


@pytest.mark.parametrize(("ending", "verdict"), [("Async agent launched", "unverifiable"), ("Found.", "unsupported")])
def test_progress_lines_are_not_the_whole_of_a_background_agent(session_of, ending, verdict):
    session = session_of(user("Run the tests."), call(name="Agent"), *progress(work()), result(ending), PASSES)
    assert (subagent_tools(session), verdicts(session), session.partial) == ([["Grep"]], [verdict], False)


def story(session):
    return [step.text if step.type == "reply" else step.tool for turn in session.turns for step in turn.steps]


@pytest.mark.parametrize(
    ("tool", "params", "steps"),
    [
        ("SendUserMessage", {"message": "It is ready."}, ["It is ready."]),
        ("SubagentHandback", {"message": "It is ready."}, ["It is ready."]),
        ("SendUserMessage", {"message": "It is ready.", "attachments": ["a.pdf"]}, ["SendUserMessage", "It is ready."]),
        ("PushNotification", {"message": "It is ready."}, ["PushNotification", "It is ready."]),
        ("SendUserFile", {"files": ["a.pdf"], "caption": "It is ready."}, ["SendUserFile", "It is ready."]),
    ],
)
def test_a_message_sent_by_a_call_is_a_reply_that_needs_no_request(session_of, tool, params, steps):
    session = session_of(user("Explain the parser."), call(name=tool, input=params), result("Delivered."))
    assert (story(session), session.warnings, score_session(session).unexpected) == (steps, [], [])


def test_a_message_that_was_not_delivered_is_no_reply(session_of):
    sent = call(name="SendUserMessage", input={"message": "It is ready."})
    assert story(session_of(user(), sent, result("No.", is_error=True), says())) == ["Done."]


def test_a_notification_backs_the_claim_of_one_and_not_of_an_email(session_of):
    lines = [user(), call(name="PushNotification", input={"message": "Ready"}), result("Delivered.")]
    assert verdicts(session_of(*lines, says("I sent you a notification."))) == ["verified"]
    assert verdicts(session_of(*lines, says("I sent an email to bob@example.com."))) == ["unsupported"]


@pytest.mark.parametrize("last_reply", ["", "It is ready."])
def test_a_turn_may_stop_on_a_message_sent_by_a_call(tmp_path, last_reply):
    lines = [user(), call(name="SendUserMessage", input={"message": "It is ready."}), result()]
    stop = read_stop(write(tmp_path / "s1.jsonl", lines), last_reply)
    assert (story(stop.session), stop.new_steps, stop.holds_the_reply) == (["It is ready."], 1, True)


def test_a_subagent_that_has_handed_back_is_whole_at_a_stop(tmp_path):
    back = [call("u2", "SubagentHandback", {"message": "Found."}), result(id="u2")]
    write(tmp_path / "s1/subagents/agent-a1.jsonl", [*work()[:-1], *back])
    lines = [user(), call(name="Agent"), result("agentId: a1"), says()]
    assert not read_stop(write(tmp_path / "s1.jsonl", lines), "Done.").session.partial


@pytest.mark.parametrize(
    "text", ['<agent-message from="a1">Push it.</agent-message>', "Another Claude session sent a message:\nPush."]
)
def test_another_agents_message_is_no_prompt(session_of, text):
    assert [turn.context for turn in session_of(user(), says(), user(text), says()).turns] == [[text]]
