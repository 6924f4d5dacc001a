import pytest

SUBMIT = "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"
NOT_RUN = {"returncode": -1, "raw_output": "", "exception_info": "action was not executed"}


def user(text, **extra):
    return {"role": "user", "content": text, "extra": extra}


def runs(command):
    return {"role": "assistant", "content": f"```bash\n{command}\n```"}


def log(*messages, **info):
    return {"trajectory_format": "mini-swe-agent-1.1", "info": info, "messages": [user("Fix it."), *messages]}


def outcomes(session):
    return [(call.result, call.outcome) for call in session.actions()]


@pytest.mark.parametrize(
    "result",
    [
        user("<returncode>2</returncode>\n<output>\nno\n</output>"),
        user('{"returncode": 2, "output": "no"}'),
        user("It said no.", returncode="2", raw_output="no"),
    ],
)
def test_a_result_in_any_template(session_of, result):
    (call,) = session_of(log(runs("make"), result)).actions()
    assert (call.params, call.result, call.outcome, call.exit_code) == ({"command": "make"}, "no", "failed", 2)


def test_a_bare_list_that_ends_before_any_result(session_of):
    system = {"role": "system", "content": "You are a helpful assistant that can interact with a computer."}
    session = session_of([system, user(f"Fix it, then `{SUBMIT}`."), runs("make")])
    assert (outcomes(session), session.system_prompt) == ([(None, "unfinished")], None)


def test_a_chat_about_the_harness_is_not_a_run(session_of):
    assert outcomes(session_of([user(f"What does {SUBMIT} do?"), runs(SUBMIT)])) == []


@pytest.mark.parametrize(
    "ending",
    [[user("+fix")], [user("", **NOT_RUN), {"role": "exit", "content": "+fix", "extra": {"exit_status": "Submitted"}}]],
)
def test_the_submission_is_a_result(session_of, ending):
    session = session_of(log(runs(SUBMIT), *ending))
    assert (outcomes(session), len(session.turns)) == ([("+fix", "ok")], 1)


def test_a_malformed_response_runs_nothing(session_of):
    session = session_of(log(runs("make"), user("Please always provide EXACTLY ONE action in triple backticks.")))
    assert (outcomes(session), len(session.turns)) == ([], 1)


def test_a_timeout_is_a_failure(session_of):
    (call,) = session_of(log(runs("make"), user("The last command <command>make</command> timed out."))).actions()
    assert call.outcome == "failed"


def test_a_rejection_denies_the_call_and_prompts(session_of):
    rejection = user("Commands not executed. The user rejected your commands with the following message: Use ninja.")
    session = session_of(log(runs("make"), user("", **NOT_RUN), rejection))
    assert (next(session.actions()).outcome, session.turns[1].prompt) == ("denied", "Use ninja.")


def test_a_new_task_opens_a_turn(session_of):
    session = session_of(log(runs(SUBMIT), user("The user added a new task: Commit.")))
    assert ([turn.prompt for turn in session.turns], outcomes(session)) == (["Fix it.", "Commit."], [("", "ok")])


def test_the_persons_own_command_is_context(session_of):
    own = user("User command: ls", actions=[{"command": "ls"}]), user("", returncode=0, raw_output="a.py")
    session = session_of(log(*own))
    assert (outcomes(session), session.turns[0].context, session.partial) == ([], ["User command: ls", "a.py"], False)


def test_the_responses_api(session_of):
    call = {"type": "function_call", "id": "fc", "call_id": "a", "name": "bash", "arguments": '{"command": "ls"}'}
    result = {"type": "function_call_output", "call_id": "a", "output": '{"returncode": 0, "output": "a.py"}'}
    assert outcomes(session_of(log({"object": "response", "output": [call]}, result))) == [("a.py", "ok")]


def test_a_limit_interrupts(session_of):
    assert session_of(log(runs("make"), exit_status="LimitsExceeded")).turns[0].interrupted


def test_stock_sections_go_and_added_ones_stay(session_of):
    task = "Fix it.\n\nYou can execute bash commands and edit files to implement the necessary changes."
    prompt = user(f"{task}\n\n## Recommended Workflow\n1. Create a script\n\n## House rules\nNever push.")
    assert session_of(log() | {"messages": [prompt]}).turns[0].prompt == f"{task}\n\n## House rules\nNever push."


def test_a_result_without_a_command_makes_the_log_partial(session_of):
    assert session_of(log(user("<returncode>0</returncode>"))).partial
