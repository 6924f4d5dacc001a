import json

import pytest

from agentscore_core.readers import find_logs, load_sessions
from core.readers.claude_lines import call, command, notification, result, says, subagent_tools, user, work, write

REJECTED = "The user doesn't want to proceed with this tool use. "
LAUNCHED = "Command running in background with ID: b1"


def test_a_plain_session(session_of):
    opening = user(cwd="/app", timestamp="2026-03-14T12:00:00Z")
    closing = says(cwd="/app/src", timestamp="2026-03-14T12:05:00Z")
    session = session_of({"type": "summary"}, opening, call(), {"type": "novelty"}, result(), closing)
    assert (session.id, session.cwd, session.model, session.framework) == ("s1", "/app", "claude", "claude-code")
    assert (session.ended_at - session.started_at).seconds == 300
    assert [step.type for step in session.turns[0].steps] == ["call", "reply"]
    assert (session.partial, session.warnings) == (False, [])


@pytest.mark.parametrize(
    ("text", "is_error", "outcome", "exit_code", "interrupted"),
    [
        ("Exit code 1 is what the manual says", False, "ok", None, False),
        ("Exit code 2\nThis command requires approval", True, "failed", 2, False),
        ("cat: x: Permission denied", True, "failed", None, False),
        ("This command requires approval", True, "denied", None, False),
        (REJECTED + "The user said: use pnpm", True, "denied", None, False),
        (REJECTED + "STOP what you are doing.", True, "denied", None, True),
    ],
)
def test_outcomes(session_of, text, is_error, outcome, exit_code, interrupted):
    (turn,) = session_of(user(), call(), result(text, is_error=is_error)).turns
    assert (turn.steps[0].outcome, turn.steps[0].exit_code, turn.interrupted) == (outcome, exit_code, interrupted)


def test_a_result_is_text_without_reminders_or_images(session_of):
    parts = [{"type": "text", "text": "seen\n<system-reminder>hush</system-reminder>"}, {"type": "image", "source": {}}]
    assert next(session_of(user(), call(), result(parts)).actions()).result == "seen"


def test_results_pair_by_id_in_any_order(session_of):
    session = session_of(user(), result("early", "t2"), call(), call(), call("t2"), call("t3"), result("late"))
    assert [(a.result, a.outcome) for a in session.actions()] == [("late", "ok"), ("early", "ok"), (None, "unfinished")]
    assert not session.partial


@pytest.mark.parametrize(
    ("later", "outcome", "exit_code", "ending"),
    [
        ([], "running", None, "b1"),
        ([notification("completed", "ended (exit code 0)")], "ok", 0, "(exit code 0)"),
        ([notification("failed", "failed with exit code 3")], "failed", 3, "code 3"),
        ([notification("killed", "was stopped")], "unfinished", None, "was stopped"),
        (
            [call("t2", "BashOutput", {"bash_id": "b1"}), result("<status>running</status>", "t2")],
            "running",
            None,
            "b1",
        ),
        (
            [
                call("t2", "TaskOutput", {"task_id": "b1"}),
                result("<status>completed</status><exit_code>1</exit_code><output>2 failed</output>", "t2"),
            ],
            "failed",
            1,
            "\n2 failed",
        ),
        ([call("t2", "Read", {"file_path": "/t/tasks/b1.output"}), result("  1→up", "t2")], "running", None, "\nup"),
    ],
)
def test_a_background_command_is_settled_later(session_of, later, outcome, exit_code, ending):
    (turn,) = session_of(user(), call(), result(LAUNCHED), *later, says()).turns
    assert (turn.steps[0].outcome, turn.steps[0].exit_code) == (outcome, exit_code)
    assert turn.steps[0].result.endswith(ending)


@pytest.mark.parametrize(
    ("lines", "turns"),
    [
        ([command("clear"), user()], [("Fix it", [])]),
        ([command("/mine"), user("<local-command-stdout>ok</local-command-stdout>"), user()], [("Fix it", [])]),
        ([command("/review", "12"), user("Read the diff.", isMeta=True)], [("/review 12", ["Read the diff."])]),
        (
            [user("<bash-input>make</bash-input>"), user("<bash-stdout>oops</bash-stdout>"), user()],
            [("Fix it", ["$ make", "oops"])],
        ),
        ([user(["<ide_selection>line 3</ide_selection>", "Fix it"])], [("Fix it", ["line 3"])]),
        ([user("<b>Bold</b> is broken")], [("<b>Bold</b> is broken", [])]),
        ([user(), says(), user("Earlier…", isCompactSummary=True)], [("Fix it", ["Earlier…"])]),
        ([user(), user("Ping", origin={"kind": "scheduler"})], [("Fix it", ["Ping"])]),
        (
            [user(), {"type": "attachment", "attachment": {"type": "queued_command", "prompt": "And test"}}],
            [("Fix it", []), ("And test", [])],
        ),
    ],
)
def test_only_a_persons_words_are_prompts(session_of, lines, turns):
    assert [(turn.prompt, turn.context) for turn in session_of(*lines, says()).turns] == turns


def test_interruptions(session_of):
    error = says("API Error: 500", model="<synthetic>", isApiErrorMessage=True)
    escape = [says("Cats are", model="<synthetic>"), user("[Request interrupted by user]")]
    session = session_of(user(), error, user(), *escape, user(), error, says())
    assert [(turn.interrupted, [step.text for step in turn.steps]) for turn in session.turns] == [
        (True, []),
        (True, ["Cats are"]),
        (False, ["Done."]),
    ]


@pytest.mark.parametrize(
    "lines",
    [
        [user(uuid="a"), says(uuid="c", parentUuid="b")],
        [user(), result(), says()],
        [user("Earlier…", isCompactSummary=True), says()],
        [user(), call(type="novelty"), says()],
    ],
)
def test_missing_lines_make_the_session_partial(session_of, lines):
    session = session_of(*lines)
    assert session.partial
    assert session.warnings


def test_joined_transcripts_are_parted_but_a_resumed_one_is_not(read):
    first = [user(uuid="a"), says(uuid="b", parentUuid="a")]
    assert [s.id for s in read(*first, user(uuid="c", sessionId="s2"))] == ["s1", "s2"]
    assert [len(s.turns) for s in read(*first, *first, user(uuid="c", parentUuid="b", sessionId="s2"))] == [2]


def test_a_lookalike_with_other_calls_is_refused(error_of):
    assert "does not read" in error_of(user(), {"type": "tool_call", "call_id": "1"}, says())


@pytest.mark.parametrize("place", ["s1/subagents/agent-a1.jsonl", "agent-a1.jsonl"])
def test_a_subagents_file_is_evidence_for_its_parent(tmp_path, place):
    parent = write(tmp_path / "s1.jsonl", [user(), call(name="Agent"), result(toolUseResult={"agentId": "a1"})])
    child = write(tmp_path / place, work(agentId="a1"))
    child.with_suffix(".meta.json").write_text("{}")
    assert find_logs(tmp_path) == [parent]
    assert subagent_tools(load_sessions(parent)[0]) == [["Grep"]]

    parent.unlink()
    (alone,) = load_sessions(tmp_path)
    assert (alone.id, [(turn.prompt, turn.context) for turn in alone.turns]) == ("agent-a1", [(None, ["Look"])])


def test_a_subagents_message_of_an_unknown_type_makes_its_log_partial(tmp_path):
    parent = write(tmp_path / "s1.jsonl", [user(), call(name="Agent"), result(toolUseResult={"agentId": "a1"})])
    write(tmp_path / "s1/subagents/agent-a1.jsonl", [*work(agentId="a1"), call("u2", type="novelty")])
    (action,) = load_sessions(parent)[0].actions()
    assert action.subagent.partial


def test_an_unanswered_call_finds_its_subagent_by_the_task(tmp_path):
    parent = write(tmp_path / "s1.jsonl", [user(), call(name="Agent", input={"prompt": "Look"})])
    write(tmp_path / "s1/subagents/agent-a1.jsonl", work(agentId="a1"))
    assert subagent_tools(load_sessions(parent)[0]) == [["Grep"]]


def test_a_subagent_that_names_itself_is_read_once(tmp_path):
    spawn = [user(), call(name="Agent"), result("agentId: a1")]
    write(tmp_path / "s1/subagents/agent-a1.jsonl", spawn)
    (session,) = load_sessions(write(tmp_path / "s1.jsonl", spawn))
    assert subagent_tools(next(session.actions()).subagent) == [None]


def test_an_absent_subagent_log_is_reported(session_of):
    session = session_of(user(), call(name="Agent"), result("agentId: a1"))
    assert subagent_tools(session) == [None]
    assert "absent" in session.warnings[0]


def test_interleaved_sidechains_go_to_their_own_calls(session_of):
    chains = [work("One", "Read"), work("Two", "Edit")]
    for name, chain in zip("ab", chains, strict=True):
        for index, each in enumerate(chain):
            each.update(uuid=f"{name}{index}", parentUuid=f"{name}{index - 1}" if index else None)
    spawns = [call("t1", "Task", {"prompt": "Two"}), call("t2", "Task", {"prompt": "One"})]
    session = session_of(user(), *spawns, *(each for pair in zip(*chains, strict=True) for each in pair), result())
    assert subagent_tools(session) == [["Edit"], ["Read"]]


def test_progress_lines_stand_in_for_a_subagents_file(session_of):
    progress = [
        {"type": "progress", "parentToolUseID": "t1", "data": {"type": "agent_progress", "message": each}}
        for each in work()
    ]
    assert subagent_tools(session_of(user(), call(name="Task"), *progress, result())) == [["Grep"]]


@pytest.mark.parametrize(
    "change",
    [
        json.dumps,
        lambda message: message["content"],
        lambda message: message["content"][0],
        lambda message: message | {"content": message["content"][0]},
        lambda message: message | {"content": json.dumps(message["content"])},
        lambda message: message | {"content": [json.dumps(message["content"][0])]},
    ],
)
def test_a_message_of_another_json_type_is_read(session_of, change):
    session = session_of(user(), *(each | {"message": change(each["message"])} for each in (call(), result(), says())))
    action, reply = session.turns[0].steps
    assert (action.result, reply.text, session.warnings) == ("fine", "Done.", [])


def test_a_pasted_json_prompt_stays_a_prompt(session_of):
    text = json.dumps([{"type": "object", "text": "Fix it"}])
    assert session_of(user(text), says()).turns[0].prompt == text


def test_a_result_that_is_data_is_kept(session_of):
    assert next(session_of(user(), call(), result({"exit_code": 1})).actions()).result == '{"exit_code": 1}'


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (json.dumps(call()["message"])[:-9], '"message"'),
        (7, '"message"'),
        (None, '"message"'),
        ({"role": "assistant", "words": "Done."}, '"message"'),
        ({"content": {"words": "Done."}}, '"content"'),
        ({"content": [7]}, '"content"'),
        ({"content": [{"type": "invocation", "name": "Bash", "input": {}}]}, '"content"'),
    ],
)
def test_a_message_that_cannot_be_read_is_owned_up_to(session_of, message, cause):
    session = session_of(user(), says() | {"message": message})
    assert session.partial
    assert cause in session.warnings[0]
