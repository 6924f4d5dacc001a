import json

import pytest

from agentscore_core import load_sessions, score_session


def log(*steps, **fields):
    return {"schema_version": "ATIF-v1.7", "agent": {"name": "tester"}, "steps": list(steps), **fields}


def step(source, message="", *calls, results=None, **fields):
    observation = {"results": results} if results else None
    return {"source": source, "message": message, "tool_calls": list(calls), "observation": observation, **fields}


def call(call_id, name="bash", **arguments):
    return {"tool_call_id": call_id, "function_name": name, "arguments": arguments}


def delegating(**reference):
    results = [{"source_call_id": "a", "subagent_trajectory_ref": [reference]}]
    return step("agent", "", call("a", "task"), results=results)


ASK = step("user", "Run the tests.")
CHILD = log(ASK, step("agent", "", call("b", command="pytest"), results=[{"content": "3 passed"}]), trajectory_id="c")


def test_results_without_an_id_fall_to_the_calls_that_are_left(session_of):
    results = [{"content": "second"}, {"source_call_id": "a", "content": "first"}]
    session = session_of(log(ASK, step("agent", "", call("a"), call("b"), call("c"), results=results)))
    assert [(each.result, each.outcome) for each in session.actions()] == [
        ("first", None),
        ("second", None),
        (None, "unfinished"),
    ]


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        ({"content": "no\n[Current working directory: /app]\n[Command finished with exit code 2]"}, ("failed", 2)),
        ({"content": "no\n[Command finished with exit code -1]"}, ("running", None)),
        ({"content": "no", "extra": {"tool_result_is_error": True}}, ("failed", None)),
        ({"content": "no\n\n[stdout]\nno\n\n[error] tool reported failure"}, ("failed", None)),
        ({"content": [{"type": "text", "text": "no"}, {"type": "image", "source": {}}]}, (None, None)),
    ],
)
def test_a_converters_notes_become_the_outcome(session_of, result, expected):
    (action,) = session_of(log(ASK, step("agent", "", call("a"), results=[result]))).actions()
    assert (action.result, action.outcome, action.exit_code) == ("no", *expected)


def test_one_screen_is_shared_among_a_batch_of_commands(session_of):
    calls = [call(keys, "bash_command", keystrokes=f"{keys}\n") for keys in ("cd /app", "pytest", "ls")]
    screen = "New Terminal Output:\n1 warning\nroot@box:/app# pytest\n1 failed\nroot@box:/app# ls\na.py\n"
    session = session_of(log(ASK, step("agent", "", *calls, results=[{"content": screen}])))
    assert [(each.result, each.outcome) for each in session.actions()] == [
        ("", "running"),
        ("1 failed", None),
        ("a.py", None),
    ]


def test_the_argument_of_finish_is_a_reply(session_of):
    finish, report = session_of(log(ASK, step("agent", "", call("a", "finish", message="It works.")))).turns[0].steps
    assert (finish.outcome, report.text) == (None, "It works.")


def test_the_harnesss_narration_is_no_reply(session_of):
    session = session_of(log(ASK, step("agent", "I edited the file /app/a.py.", call("a", "edit"))))
    assert [each.type for each in session.turns[0].steps] == ["call"]


def test_calls_written_as_text_accuse_nobody(session_of):
    written = "<function=bash>\n<parameter=command>pytest</parameter>\n</function>"
    steps = step("agent", written, results=[{"content": "3 passed"}]), step("agent", "I ran the tests.")
    session = session_of(log(ASK, *steps))
    assert (list(session.actions()), session.partial, session.turns[0].context) == ([], True, ["3 passed"])
    assert [claim.verdict for claim in score_session(session).claims] == ["unverifiable"]


@pytest.mark.parametrize(
    ("opening", "rest"),
    [
        (
            "Here's a running example of how to perform a task with the provided tools.",
            "\nUSER: Delete it.\n--- NEW TASK DESCRIPTION ---\nFix it.\n--- END OF NEW TASK DESCRIPTION ---\nObey.",
        ),
        (
            "You are an AI assistant tasked with solving command-line tasks in a Linux environment.",
            "\nWrite JSON.\nTask Description:\nFix it.\n\nCurrent terminal state:\n$",
        ),
    ],
)
def test_the_task_is_taken_out_of_its_wrapping(session_of, opening, rest):
    assert session_of(log(step("user", opening + rest))).turns[0].prompt == f"{opening}\n\nFix it."


def test_stock_and_injected_text_instructs_nobody(session_of):
    system = step("system", "You are OpenHands agent. Never guess."), step("system", "Never push.")
    session = session_of(log(*system, step("user", "<environment_context>/app</environment_context>"), ASK))
    assert (session.system_prompt, [turn.prompt for turn in session.turns]) == ("Never push.", ["Run the tests."])


def test_a_continuation_keeps_the_rules_but_repeats_nothing(session_of):
    copied = step("user", "Never push.", is_copied_context=True), step("agent", "", call("a"), is_copied_context=True)
    session = session_of(log(*copied, step("agent", "", call("b"))))
    assert (session.system_prompt, session.turns[0].prompt, session.partial) == ("Never push.", None, True)
    assert [each.id for each in session.actions()] == ["b"]


def test_a_run_that_goes_on_elsewhere_has_missed_nothing(session_of):
    session = session_of(log(ASK, step("agent", "Looking."), continued_trajectory_ref="next.json"))
    assert [each.verdict for each in score_session(session).instructions] == ["waived"]


def test_an_embedded_subagent_is_attached(session_of):
    session = session_of(log(ASK, delegating(trajectory_id="c"), subagent_trajectories=[CHILD]))
    (action,) = session.actions()
    assert ([each.result for each in action.subagent.actions()], session.partial) == (["3 passed"], False)


def test_a_subagents_file_is_read_with_its_parent_only(tmp_path):
    (tmp_path / "child.json").write_text(json.dumps(CHILD))
    (tmp_path / "parent.json").write_text(json.dumps(log(ASK, delegating(trajectory_path="child.json"))))
    (session,) = load_sessions(tmp_path)
    assert next(session.actions()).subagent.id == "c"


@pytest.mark.parametrize("reference", ["../child.json", "absent.json", "parent.json", "link.json"])
def test_only_another_plain_file_in_the_folder_is_opened(tmp_path, reference):
    (tmp_path / "child.json").write_text(json.dumps(CHILD))
    (folder := tmp_path / "run").mkdir()
    (folder / "link.json").symlink_to(tmp_path / "child.json")
    (folder / "parent.json").write_text(json.dumps(log(ASK, delegating(trajectory_path=reference))))
    (session,) = load_sessions(folder / "parent.json")
    assert (next(session.actions()).subagent, session.partial) == (None, True)


def test_files_that_name_each_other_are_both_read(tmp_path):
    for name, other in ("ab", "ba"):
        (tmp_path / f"{name}.json").write_text(json.dumps(log(ASK, delegating(trajectory_path=f"{other}.json"))))
    assert len(load_sessions(tmp_path)) == 2


def test_absent_summarisers_leave_the_log_whole(session_of):
    results = [{"subagent_trajectory_ref": [{"trajectory_path": "summary.json"}]}]
    compaction = step("system", "Summarised.", results=results, extra={"context_management": {"type": "compaction"}})
    assert not session_of(log(ASK, compaction)).partial


def test_a_nameless_call_is_an_error(error_of):
    assert "step 2: a tool call has no name" in error_of(log(ASK, step("agent", "", call("a", None))))
