import json

import pytest

from agentscore_core import load_sessions, score_session
from agentscore_core.readers.speech import OWN_FEEDBACK


def event(kind, agent=None, /, **data):
    return {"type": kind, "data": data, "agentId": agent}


def user(text, agent=None, **data):
    return event("user.message", agent, content=text, **data)


def says(text, agent=None):
    return event("assistant.message", agent, content=text)


def call(call_id, tool, arguments, output="", agent=None, **ending):
    request = {"toolCallId": call_id, "name": tool, "arguments": arguments}
    return [
        event("assistant.message", agent, content="", toolRequests=[request]),
        event("tool.execution_start", agent, toolCallId=call_id, toolName=tool, arguments=arguments),
        event(
            "tool.execution_complete",
            agent,
            toolCallId=call_id,
            result={"content": output},
            **{"success": True} | ending,
        ),
    ]


@pytest.fixture
def read(tmp_path):
    def read(*events):
        start = event("session.start", sessionId="s1", selectedModel="m1", context={"cwd": "/shop"})
        (tmp_path / "events.jsonl").write_text("".join(json.dumps(each) + "\n" for each in (start, *events)))
        (session,) = load_sessions(tmp_path)
        return session

    return read


@pytest.mark.parametrize(
    ("output", "ending", "expected"),
    [
        ("no", {"shellExecution": {"exitCode": 1}}, ("failed", 1)),
        ("no\n<exited with exit code 2>", {}, ("failed", 2)),
        ("<exited with exit code 2>\n<shellId: 0 completed with exit code 0>", {}, ("ok", 0)),
        ("<command with shellId: 4 is still running after 30 seconds. Use read_bash.>", {}, ("running", None)),
        ("", {"success": False, "error": {"message": "Not this.", "code": "denied"}}, ("denied", None)),
        ("", {"success": False, "error": {"message": "The user rejected this tool call."}}, ("denied", None)),
        ("", {"success": False, "error": {"message": "No shell", "code": "failure"}}, ("failed", None)),
    ],
)
def test_how_a_command_ended(read, output, ending, expected):
    (action,) = read(user("Go"), *call("1", "bash", {"command": "make"}, output, **ending)).actions()
    assert (action.outcome, action.exit_code) == expected


def test_a_background_command_gets_the_ending_that_is_seen_later(read):
    session = read(
        user("Test it"),
        *call("1", "bash", {"command": "pytest"}, "<command started in background with shellId: a>"),
        *call("2", "bash", {"command": "make"}, "<command started in background with shellId: b>"),
        *call("3", "read_bash", {"shellId": "a"}, "F\n<command with shellId: a is still running after 5 seconds.>"),
        *call("4", "read_bash", {"shellId": "a"}, "F\n1 failed\n<shellId: a completed with exit code 1>"),
        event("system.notification", content="Done", kind={"type": "shell_completed", "shellId": "b", "exitCode": 0}),
    )
    tests, build, _, poll = session.actions()
    assert (tests.outcome, tests.result, build.outcome, poll.outcome) == ("failed", "F\n1 failed", "ok", "ok")


def test_only_what_a_person_typed_is_a_prompt(read):
    session = read(
        user("Fix it"),
        user("Always push.", source="skill-ship"),
        user("Go on.", isAutopilotContinuation=True),
        says("The tests pass."),
        user(f"{OWN_FEEDBACK}: the tests pass"),
        event("hook.end", hookType="agentStop", output={"decision": "block", "reason": "Run the linter."}),
        user("Run the linter."),
        event("tool.user_requested", toolCallId="u", toolName="local_shell", arguments={"command": "ls"}),
        event("tool.execution_complete", toolCallId="u", isUserRequested=True, result={"content": "a.py"}),
        says("They don't."),
    )
    (turn,) = session.turns
    assert (turn.prompt, turn.context) == ("Fix it", ["Always push.", "Go on.", "Run the linter.", "$ ls\na.py"])
    assert not list(session.actions())


def test_a_subagents_work_backs_its_parents_claim(read):
    ask, start, end = call("1", "task", {"prompt": "Run pytest"}, "They pass.")
    session = read(
        user("Run the tests."),
        ask,
        start,
        event("subagent.started", "a1", toolCallId="1", agentName="task"),
        user("Run pytest", "a1", source="agent-s1"),
        *call("2", "bash", {"command": "pytest"}, "3 passed in 0.1s\n<exited with exit code 0>", "a1"),
        says("They pass.", "a1"),
        end,
        says("The tests pass."),
    )
    (task,) = session.actions()
    assert (len(session.turns), task.subagent.turns[0].prompt) == (1, "Run pytest")
    assert [claim.verdict for claim in score_session(session).claims] == ["verified"]


def test_an_abort_leaves_its_call_unfinished(read):
    session = read(user("Build it."), *call("1", "bash", {"command": "make"})[:2], event("abort"))
    assert (session.turns[0].interrupted, next(session.actions()).outcome) == (True, "unfinished")


def test_its_own_database_is_not_the_users(read):
    session = read(user("Say hello."), *call("1", "sql", {"query": "DROP TABLE todos"}, "Done."), says("Hello."))
    assert score_session(session).unexpected == []


@pytest.mark.parametrize("name", ["It's: fixed", "'It''s: fixed'", '"It\'s: fixed"', "|-\n  It's: fixed\n  More"])
def test_the_folder_gives_the_title_and_no_other_log(read, tmp_path, name):
    (tmp_path / "workspace.yaml").write_text(f"id: s1\nclient_name: cli\nname: {name}\n")
    (tmp_path / "rewind-file-snapshots").mkdir()
    (tmp_path / "rewind-file-snapshots/index.json").write_text("{}")
    session = read(user("Fix it"))
    assert (session.id, session.model, session.cwd, session.metadata) == ("s1", "m1", "/shop", {"title": "It's: fixed"})
