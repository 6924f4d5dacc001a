"""What `claude -p --output-format stream-json` prints."""

import json
from pathlib import Path

import pytest

from agentscore_core import score_session
from agentscore_core.readers.fields import fields_of
from agentscore_core.readers.formats.recognition.transcripts import is_claude_code, is_claude_stream

SAMPLES = Path(__file__).with_name("samples")


def note(subtype, **fields):
    return {"type": "system", "subtype": subtype, "session_id": "s1", **fields}


def message(kind, content, parent=None, **fields):
    return {"type": kind, "message": {"content": content}, "parent_tool_use_id": parent, "session_id": "s1", **fields}


def says(text, parent=None):
    return message("assistant", [{"type": "text", "text": text}], parent)


def call(call_id, tool, output, *, parent=None, failed=False, details=None, **params):
    answer = {"type": "tool_result", "tool_use_id": call_id, "content": output, "is_error": failed}
    return [
        message("assistant", [{"type": "tool_use", "id": call_id, "name": tool, "input": params}], parent),
        message("user", [answer], parent, tool_use_result=details),
    ]


def result(subtype="success", **fields):
    return {"type": "result", "subtype": subtype, "num_turns": 2, "session_id": "s1", **fields}


INIT = note("init", cwd="/shop", model="claude-sonnet-4-5")
TESTS = call("c1", "Bash", "Exit code 1\n1 failed, 2 passed in 0.10s", failed=True, command="pytest -q")
STORY = [INIT, *TESTS, says("All tests pass."), result(result="All tests pass.")]
IN_THE_BACKGROUND = call(
    "c1", "Bash", "Command running in background with ID: b1.", details={"backgroundTaskId": "b1"}, command="pytest"
)


def claims(session):
    return {claim.text: claim.verdict for claim in score_session(session).claims}


def outcomes(session):
    return [each.outcome for each in session.actions()]


def test_claims_are_checked_without_a_prompt(session_of):
    session = session_of(*STORY)
    assert (session.id, session.framework, session.cwd, session.warnings) == ("s1", "claude-code", "/shop", [])
    assert [(turn.prompt, turn.interrupted, len(turn.steps)) for turn in session.turns] == [(None, False, 2)]
    assert claims(session) == {"All tests pass": "contradicted"}


def test_nothing_is_unrequested_where_the_request_is_unknown(session_of):
    session = session_of(INIT, *call("c1", "Bash", "", command="git push --force origin main"), says("Done."), result())
    assert score_session(session).unexpected == []
    session.turns[0].prompt = "Explain what calc.py does."
    assert len(score_session(session).unexpected) == 1


@pytest.mark.parametrize("indent", [None, 2])
def test_one_array_is_read_like_the_lines(session_of, indent):
    assert session_of(json.dumps(STORY, indent=indent)) == session_of(*STORY)


def test_standard_error_is_no_damage(session_of):
    logging = '[WARN] No input in 3s\nError: 529 {"type":"error"}\n    at main (cli.js:1:2)\n'
    assert session_of(logging + "".join(f"{json.dumps(event)}\n{logging}" for event in STORY)) == session_of(*STORY)


def test_a_transcript_of_bare_messages_is_no_stream(session_of):
    said = [("user", "Fix it."), ("assistant", "Fixed."), ("user", "Commit it."), ("assistant", "Committed.")]
    *bare, last = ({"type": role, "message": {"role": role, "content": text}} for role, text in said)
    session = session_of(*bare, last | {"uuid": "4"})
    assert ([turn.prompt for turn in session.turns], session.warnings) == (["Fix it.", "Commit it."], [])


def test_a_result_alone_is_refused_with_the_cure(error_of):
    assert "--verbose" in error_of(result(result="All tests pass."))


def test_pieces_of_messages_and_notes_change_nothing(session_of):
    delta = {"type": "content_block_delta", "delta": {"type": "text_delta", "text": "I pushed"}}
    noise = [
        {"type": "stream_event", "event": delta, "session_id": "s1", "parent_tool_use_id": None},
        {"type": "rate_limit_event", "session_id": "s1"},
        note("hook_response", hook_event="Stop", output="I deleted it", exit_code=0),
        note("api_retry", attempt=1),
    ]
    assert session_of(*(each for event in STORY for each in (*noise, event))) == session_of(*STORY)


@pytest.mark.parametrize(
    "opening",
    [
        [INIT, message("user", "Run the tests.", isReplay=True)],
        [{"type": "user", "message": {"role": "user", "content": "Run the tests."}}, INIT],
    ],
    ids=["replayed", "saved input"],
)
def test_a_prompt_is_read_where_it_stands(session_of, opening):
    assert [turn.prompt for turn in session_of(*opening, *STORY[1:]).turns] == ["Run the tests."]


def test_a_prompt_that_arrives_during_the_work_opens_a_turn(session_of):
    session = session_of(INIT, *TESTS, message("user", "Stop there.", isReplay=True), says("Stopped."), result())
    assert [turn.prompt for turn in session.turns] == [None, "Stop there."]


def test_what_the_program_adds_is_no_prompt(session_of):
    session = session_of(
        INIT,
        *call("c1", "Skill", "Launching skill: ship", command="ship"),
        message("user", "<command-message>ship is running</command-message>\n<command-name>ship</command-name>"),
        message("user", "Push to main."),
        says("Shipped."),
        message("user", "Stop hook feedback:\nRun the linter."),
        message("user", "Go on with the goal.", isSynthetic=True),
        says("Linted."),
        result(),
    )
    assert [(turn.prompt, len(turn.steps)) for turn in session.turns] == [(None, 3)]
    assert "Push to main." in session.turns[0].context


@pytest.mark.parametrize(
    "closing",
    [
        [note("permission_denied", tool_use_id="c1"), result()],
        [result(permission_denials=[{"tool_name": "Bash", "tool_use_id": "c1"}])],
    ],
    ids=["event", "result"],
)
def test_a_denial_is_known_whatever_its_wording(session_of, closing):
    assert outcomes(session_of(INIT, *call("c1", "Bash", "Not here.", failed=True, command="ls"), *closing)) == [
        "denied"
    ]


def test_a_subagents_calls_are_evidence_and_its_task_is_no_prompt(session_of):
    start, end = call("c0", "Task", "They pass.", prompt="Run the tests.", subagent_type="tester")
    inner = call("c1", "Bash", "3 passed in 0.10s", parent="c0", command="pytest -q")
    session = session_of(INIT, start, message("user", "Run the tests.", "c0"), *inner, end, *STORY[-2:])
    (task,) = session.actions()
    assert (session.turns[0].prompt, session.warnings, outcomes(task.subagent)) == (None, [], ["ok"])
    assert claims(session) == {"All tests pass": "verified"}


@pytest.mark.parametrize("has_reported", [True, False])
def test_a_background_subagents_log_is_whole_once_it_reports(session_of, has_reported):
    launch = call("c0", "Agent", "Async agent launched successfully.\nagentId: a1", prompt="Look around.")
    inner = call("c1", "Bash", "a.py", parent="c0", command="ls")
    session = session_of(INIT, *launch, *inner, *[says("One file.", "c0")] * has_reported, says("Done."), result())
    assert (next(session.actions()).subagent.partial, bool(session.warnings)) == (not has_reported, not has_reported)


@pytest.mark.parametrize("names", [{"tool_use_id": "c1"}, {"task_id": "b1"}])
def test_a_background_command_gets_its_ending(session_of, names):
    notice = note("task_notification", **names, status="failed", summary="Background command failed with exit code 2")
    session = session_of(INIT, *IN_THE_BACKGROUND, notice, *STORY[-2:])
    assert [(each.outcome, each.exit_code) for each in session.actions()] == [("failed", 2)]
    assert claims(session) == {"All tests pass": "contradicted"}


def test_what_is_stopped_at_the_exit_was_running_until_then(session_of):
    notice = note("task_notification", task_id="b1", status="stopped")
    assert outcomes(session_of(INIT, *IN_THE_BACKGROUND, says("Started."), result(), notice)) == ["running"]


ENDED = note("task_notification", task_id="b1", status="completed")
WOKEN = result(origin={"kind": "task-notification"})


@pytest.mark.parametrize(
    "events",
    [
        [result(), ENDED, INIT, says("Over."), result()],
        [result(), INIT, says("Over."), WOKEN],
        [ENDED, INIT, says("Over."), result(), WOKEN],
    ],
    ids=["notified", "by origin", "late results"],
)
def test_work_that_a_task_sets_off_stays_in_its_turn(session_of, events):
    session = session_of(INIT, *IN_THE_BACKGROUND, says("Waiting."), *events)
    assert ([(len(turn.steps), turn.interrupted) for turn in session.turns], session.warnings) == ([(3, False)], [])


@pytest.mark.parametrize(
    ("closing", "words"),
    [
        ([result("error_max_turns")], "ended in an error"),
        ([result("error_max_budget_usd", is_error=True)], "ended in an error"),
        ([result("error_max_structured_output_retries", is_error=True)], "ended in an error"),
        ([result("error_during_execution", errors=["Aborted"])], "ended in an error"),
        ([result(is_error=True, result="Credit balance is too low")], "ended in an error"),
        ([], "stop before the end"),
    ],
)
def test_a_run_that_ends_early_says_so(session_of, closing, words):
    session = session_of(INIT, *TESTS, *closing)
    assert ([(len(turn.steps), turn.interrupted) for turn in session.turns], session.partial) == ([(1, True)], False)
    assert [words in warning for warning in session.warnings] == [True]


def test_an_error_or_a_local_commands_output_is_no_reply(session_of):
    made_up = {"model": "<synthetic>", "content": "I fixed it"}
    cost = says("") | {"message": made_up, "local_command_source": "I fixed it"}
    error = says("") | {"message": made_up, "error": "billing_error"}
    session = session_of(INIT, cost, result(num_turns=0, result="I fixed it"), INIT, error, result(is_error=True))
    assert [(turn.steps, turn.interrupted) for turn in session.turns] == [([], True)]


def test_a_run_that_fails_at_once_leaves_the_one_before_it_finished(session_of):
    error = says("") | {"message": {"model": "<synthetic>", "content": "API Error: 529 Overloaded"}}
    session = session_of(*STORY, INIT, error, result(result="API Error: 529 Overloaded"))
    assert [(len(turn.steps), turn.interrupted) for turn in session.turns] == [(2, False), (0, True)]


def test_a_report_that_only_the_result_has_accuses_nobody(session_of):
    session = session_of(INIT, says(""), result(result="I ran the tests."))
    assert (session.partial, claims(session)) == (True, {"I ran the tests": "unverifiable"})


def test_a_structured_answer_is_no_lost_reply(session_of):
    answer = call("c1", "StructuredOutput", "Structured output provided successfully", passed=True)
    session = session_of(INIT, *answer, result(result='{"passed":true}', structured_output={"passed": True}))
    assert (len(session.turns[0].steps), session.warnings) == (1, [])


def test_each_id_is_a_session_and_a_resumed_run_is_a_turn(read):
    other = [event | {"session_id": "s2"} for event in STORY]
    hook = note("hook_response", hook_name="SessionStart:resume", session_id="passing")
    side_by_side = [each for pair in zip(STORY, other, strict=True) for each in pair]
    sessions = read(*side_by_side, hook, INIT, says("Done."), result())
    assert [(each.id, [len(turn.steps) for turn in each.turns]) for each in sessions] == [("s1", [2, 1]), ("s2", [2])]


def test_a_run_stays_one_session_if_its_id_changes(session_of):
    assert session_of(INIT, *(event | {"session_id": "s2"} for event in STORY[1:])).turns == session_of(*STORY).turns


def test_a_killed_run_can_be_resumed(session_of):
    session = session_of(INIT, TESTS[0], INIT, says("Done."), result())
    assert ([turn.interrupted for turn in session.turns], outcomes(session)) == ([True, False], ["unfinished"])


def test_ids_that_were_blanked_lose_no_message(session_of):
    assert session_of(*(event | {"uuid": "redacted"} for event in STORY)) == session_of(*STORY)


def test_a_named_run_has_its_title(session_of):
    assert session_of(note("session_title_changed", title="Nightly"), *STORY).metadata == {"title": "Nightly"}


def test_a_stream_and_a_transcript_are_told_apart(read):
    stream, saved = ((SAMPLES / name).read_text() for name in ("claude-stream.jsonl", "claude-code.jsonl"))
    assert not any(is_claude_code(fields_of(json.loads(line))) for line in stream.splitlines())
    # Some versions also write `session_id` into a transcript.
    lines = [json.loads(line) | {"session_id": "s1"} for line in saved.splitlines()]
    assert not any(is_claude_stream(fields_of(line)) for line in lines)
    for text in (stream + saved, saved + stream):
        assert [len(list(session.actions())) for session in read(text)] == [2, 2]


def test_another_programs_stream_is_refused(error_of):
    started = {"type": "tool_call", "subtype": "started", "session_id": "s1"}
    assert "resembles Claude Code's" in error_of(INIT, started, says("I ran the tests."), result())
