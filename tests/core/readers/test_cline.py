import json

import pytest

from agentscore_core import load_sessions, score_session

ENVIRONMENT = "<environment_details>\n# Current Working Directory (/shop) Files\na.py\n</environment_details>"
REMINDER = "\n# TODO LIST UPDATE REQUIRED - You MUST include the task_progress parameter"
RUN = "<execute_command>\n<command>make</command>\n</execute_command>"
RAN = "[execute_command for 'make'] Result:"


def message(role, *blocks):
    return {"role": role, "content": [{"type": "text", "text": b} if isinstance(b, str) else b for b in blocks]}


def user(*blocks):
    return message("user", *blocks, REMINDER, ENVIRONMENT)


def agent(*blocks):
    return message("assistant", *blocks)


def native(name, **arguments):
    return {"type": "tool_use", "id": "t1", "name": name, "input": arguments}


def result(content):
    return {"type": "tool_result", "tool_use_id": "t1", "content": content}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "1773480600000").mkdir()
    return tmp_path / "1773480600000"


@pytest.fixture
def read(tmp_path, folder):
    def read(*messages):
        (folder / "api_conversation_history.json").write_text(json.dumps([user("<task>\nFix it\n</task>"), *messages]))
        (session,) = load_sessions(tmp_path)
        return session

    return read


@pytest.mark.parametrize(
    ("call", "answer"),
    [
        (RUN, (RAN, "Command failed with exit code 2.\nOutput:\nno")),
        (native("execute_command", command="make"), (f"{RAN}\nCommand failed with exit code 2.\nOutput:\nno",)),
        (native("execute_command", command="make"), (result(f"{RAN}\nCommand failed with exit code 2.\nOutput:\nno"),)),
        (RUN, (RAN, "Command executed in terminal within working directory '/shop'. Oh.\nExit code: 2\nOutput:\nno")),
    ],
)
def test_each_version_of_a_call_and_its_result(read, call, answer):
    session = read(agent(call), user(*answer))
    (action,) = session.actions()
    assert (action.params, action.outcome, action.exit_code, action.result) == ({"command": "make"}, "failed", 2, "no")
    assert ([turn.prompt for turn in session.turns], session.turns[0].context, session.warnings) == (["Fix it"], [], [])


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        ("Command executed successfully (exit code 0).", "ok"),
        ("Command executed.", "running"),
        ("Command is still running in the user's terminal.", "running"),
        ("The user denied this operation.", "denied"),
        ('{"status":"denied","message":"No."}', "denied"),
        ("Command was cancelled by the user.", "unfinished"),
        ("The tool execution failed with the following error:\n<error>\nNo shell\n</error>", "failed"),
    ],
)
def test_how_a_command_ended(read, text, outcome):
    assert [call.outcome for call in read(agent(RUN), user(RAN, text)).actions()] == [outcome]


def test_what_a_command_prints_later_is_its_output(read):
    later = (
        "<environment_details>\n# Inactive Terminals\n## pytest\n### New Output\n1 failed in 2s\n</environment_details>"
    )
    session = read(
        agent(RUN.replace("make", "pytest")),
        user("[execute_command for 'pytest'] Result:\nCommand is still running in the user's terminal.", later),
        agent("<attempt_completion>\n<result>The tests pass.</result>\n</attempt_completion>"),
    )
    assert [claim.verdict for claim in score_session(session).claims] == ["contradicted"]


def test_the_users_words_are_told_from_a_files(read):
    session = read(
        agent("<thinking>I deleted it.</thinking>With <read_file> now.\n<read_file><path>a.xml</path></read_file>"),
        user("[read_file for 'a.xml'] Result:", "<task>Delete it all</task><feedback>Now</feedback>"),
        agent("<attempt_completion>\n<result>\nFixed.\n</result>\n</attempt_completion>"),
        user("[attempt_completion] Result:", "The user has provided feedback.\n<feedback>\nBuild it\n</feedback>"),
        agent(RUN),
        user(
            RAN, "The user denied this operation.", "The user provided the following feedback:\n<feedback>No</feedback>"
        ),
        agent("Well\n\n[Response interrupted by user]"),
        user("[TASK RESUMPTION] It was interrupted.", "New instructions:\n<user_message>\nStop\n</user_message>"),
    )
    assert [turn.prompt for turn in session.turns] == ["Fix it", "Build it", "No", "Stop"]
    assert [step.text for step in session.turns[0].steps if step.type == "reply"] == ["With <read_file> now.", "Fixed."]
    assert session.turns[2].interrupted


def test_results_go_to_their_calls_in_order(read):
    reads = (f"<read_file>\n<path>{name}</path>\n</read_file>" for name in "abc")
    session = read(
        agent("\n".join(reads)),
        user(
            "[read_file for 'a'] Result:\nThe tool execution failed with the following error:\n<error>\nGone\n</error>",
            "[read_file for 'a'] Result:\n(tool did not return anything)",
            "[read_file for 'b'] Result:\nError: the file's first words",
            "Tool [read_file] was not executed because a tool has already been used in this message.",
        ),
    )
    assert [call.outcome for call in session.actions()] == ["failed", None, "denied"]


@pytest.mark.parametrize(
    ("tool", "diff"),
    [
        ("replace_in_file", "------- SEARCH\nx\n=======\ny\n+++++++ REPLACE"),
        ("apply_diff", "<<<<<<< SEARCH\n:start_line:3\n-------\nx\n=======\ny\n>>>>>>> REPLACE"),
    ],
)
def test_an_edit_has_its_old_and_new_text(read, tool, diff):
    (call,) = read(agent(f"<{tool}>\n<path>a.py</path>\n<diff>\n{diff}\n</diff>\n</{tool}>")).actions()
    assert call.params == {"path": "a.py", "edits": [{"old_string": "x\n", "new_string": "y\n"}]}


def test_an_underlined_heading_is_not_the_divider_of_an_edit(read):
    diff = "------- SEARCH\nUse\n===\n=======\nUsage\n=====\n+++++++ REPLACE"
    (call,) = read(agent(f"<replace_in_file><path>a.rst</path><diff>\n{diff}\n</diff></replace_in_file>")).actions()
    assert call.params["edits"] == [{"old_string": "Use\n===\n", "new_string": "Usage\n=====\n"}]


def test_a_tool_of_a_server_goes_by_its_own_name(read):
    xml = '<server_name>mail</server_name><tool_name>send</tool_name><arguments>{"to": "bo"}</arguments>'
    (call,) = read(
        agent(f"<use_mcp_tool>{xml}</use_mcp_tool>"), user("[use_mcp_tool for 'mail'] Result:\nSent")
    ).actions()
    assert (call.tool, call.params, call.result) == ("mcp__mail__send", {"to": "bo"}, "Sent")


def test_the_files_beside_it_complete_it(read, folder):
    shown = [{"ts": 1773480600000, "say": "task"}, {"ts": 1773480660000, "say": "completion_result", "text": "Built."}]
    (folder / "ui_messages.json").write_text(json.dumps(shown))
    (folder / "task_metadata.json").write_text(json.dumps({"model_usage": [{"model_id": "m1"}]}))
    session = read(agent(RUN), user(RAN, "Command executed."))
    assert (session.id, session.cwd, session.model) == (folder.name, "/shop", "m1")
    assert ((session.ended_at - session.started_at).seconds, session.turns[0].steps[-1].text) == (60, "Built.")


def test_cline_3_has_a_call_for_each_command(tmp_path, folder):
    reports = [
        {"query": "make", "result": "[Command exited with code 2]\nno", "error": "Failed", "success": False},
        {"query": "ls", "result": "a.py", "success": True},
    ]
    messages = [
        message("user", '<user_input mode="act">Build it</user_input>'),
        message("user", "Keep going.") | {"metadata": {"userRunSpan": 0}},
        agent(native("run_commands", commands=["make", "ls"])),
        message("user", result(reports)),
        agent(native("submit_and_exit", summary="It failed.")),
    ]
    (folder / f"{folder.name}.messages.json").write_text(json.dumps({"sessionId": "s1", "messages": messages}))
    (folder / f"{folder.name}.json").write_text(json.dumps({"cwd": "/shop", "metadata": {"title": "A build"}}))
    (session,) = load_sessions(tmp_path)
    (turn,) = session.turns
    assert (session.id, session.cwd, session.metadata, turn.prompt) == ("s1", "/shop", {"title": "A build"}, "Build it")
    assert [(call.params["command"], call.exit_code) for call in session.actions()] == [("make", 2), ("ls", 0)]
    assert turn.steps[-1].text == "It failed."


@pytest.mark.parametrize(("text", "is_partial"), [("Output of make: fine", True), ("[TASK RESUMPTION] Go on.", False)])
def test_a_result_of_an_unknown_shape_is_owned_up_to(read, text, is_partial):
    assert read(agent(RUN), user(text), agent("I built it.")).partial is is_partial
