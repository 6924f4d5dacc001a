import pytest

TASK = {"role": "user", "content": "Fix the rounding.", "agent": "main"}


def run(*steps, history=(TASK,), **info):
    return {"environment": "main", "trajectory": list(steps), "history": list(history), "info": info}


def step(action, observation="", thought="", **fields):
    return {"action": action, "observation": observation, "thought": thought, **fields}


def test_a_demonstration_is_not_the_task(session_of):
    demo = {"role": "user", "content": "Delete the cache.", "is_demo": True}
    assert [turn.prompt for turn in session_of(run(step("ls"), history=[demo, TASK])).turns] == ["Fix the rounding."]


def test_stock_tips_go_and_added_rules_stay(session_of):
    opening = "Fix it.\nINSTRUCTIONS:\nNow, you're going to solve this issue on your own."
    task = TASK | {"content": f"{opening}\nIMPORTANT TIPS:\n1. Always start by trying to replicate it.\nNever push."}
    system = {"role": "system", "content": "SETTING: You are an autonomous programmer. Never use vim."}
    session = session_of(run(step("ls"), history=[system, task]))
    assert (session.turns[0].prompt, session.system_prompt) == (f"{opening}\n\nNever push.", None)


@pytest.mark.parametrize(
    ("action", "tool", "params"),
    [
        ("pytest -q\n", "bash", {"command": "pytest -q"}),
        ("edit 1:1\nrm -rf build\nend_of_edit\n", "edit", {"path": "/app/a.sh", "text": "1:1\nrm -rf build"}),
        ('open "my file.py" 7', "open", {"path": "my file.py", "line_number": "7"}),
        (
            "str_replace_editor create /b.py --file_text 'x = 1'",
            "str_replace_editor",
            {"command": "create", "path": "/b.py", "file_text": "x = 1"},
        ),
    ],
)
def test_the_harnesss_commands_are_not_shell_commands(session_of, action, tool, params):
    (call,) = session_of(run(step(action, state='{"open_file": "/app/a.sh"}'))).actions()
    assert (call.tool, call.params) == (tool, params)


def test_a_native_call_keeps_its_arguments(session_of):
    calls = [{"id": "a", "function": {"name": "lint", "arguments": '{"file": "a.py"}'}}]
    response = {"role": "assistant", "action": "lint a.py", "tool_calls": calls}
    (call,) = session_of(run(step("lint a.py"), history=[TASK, response])).actions()
    assert (call.tool, call.params) == ("lint", {"file": "a.py"})


@pytest.mark.parametrize(
    ("action", "observation", "outcome"),
    [
        ("edit 1:1\n(", "Your proposed edit has introduced new syntax error(s).", "failed"),
        ("vim a.py", "Operation 'vim a.py' is not supported by this environment.", "denied"),
        ("make", "EXECUTION TIMED OUT", "failed"),
        ("make", None, "unfinished"),
        ("ls --help", "Usage: ls", None),
    ],
)
def test_the_harnesss_words_set_the_outcome(session_of, action, observation, outcome):
    assert next(session_of(run(step(action, observation))).actions()).outcome == outcome


def test_a_command_dropped_from_the_chat_never_ran(session_of):
    steps = step("git push", execution_time=0.0), step("ls", execution_time=0.2)
    session = session_of(run(*steps, history=[TASK, {"role": "assistant", "action": "ls"}]))
    assert [call.outcome for call in session.actions()] == ["denied", None]


def test_a_forced_exit_is_an_interruption(session_of):
    (turn,) = session_of(run(step("exit_cost", thought="Exit due to cost limit"), exit_status="exit_cost")).turns
    assert (turn.steps, turn.interrupted) == ([], True)


def test_the_chat_alone_is_enough(session_of):
    history = [TASK, {"role": "assistant", "action": "ls"}, {"role": "user", "content": "OBSERVATION:\na.py"}]
    assert [call.result for call in session_of({"history": history}).actions()] == ["a.py"]


def test_each_attempt_is_a_session(read):
    sessions = read({"attempts": [run(step("ls")), run(step("pwd"))]})
    assert [next(session.actions()).params["command"] for session in sessions] == ["ls", "pwd"]
    assert sessions[0].id != sessions[1].id


def test_a_step_of_another_type_is_an_error(error_of):
    assert "step 2" in error_of(run(step("ls"), "pwd"))
