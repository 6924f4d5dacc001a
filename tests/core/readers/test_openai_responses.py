import json

import pytest

USER = {"role": "user", "content": "Run the tests."}


def says(text):
    return {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}


def call(call_id="c1", name="bash", **arguments):
    return {"type": "function_call", "id": "fc", "call_id": call_id, "name": name, "arguments": json.dumps(arguments)}


def result(output, call_id="c1"):
    return {"type": "function_call_output", "call_id": call_id, "output": output}


def ending(action):
    return action.result, action.outcome, action.exit_code


def story(session):
    return [(turn.prompt, [getattr(step, "text", None) or step.tool for step in turn.steps]) for turn in session.turns]


ITEMS = [USER, call(command="pytest"), result("3 passed"), says("Done.")]
CONTAINERS = {
    "list": [ITEMS],
    "lines": ITEMS,
    "request": [{"input": ITEMS}],
    "request and response": [{"request": {"input": ITEMS[:3]}, "response": {"output": ITEMS[3:]}}],
    "batch": [{"body": {"input": USER["content"]}, "response": {"body": {"output": ITEMS[1:]}}}],
    "rollout": [{"responses_create_params": {"input": ITEMS[:1]}, "response": {"output": ITEMS[1:]}}],
    "stored items": [{"object": "list", "data": ITEMS[::-1]}],
    "run": [{"input": USER["content"], "new_items": [{"type": "item", "raw_item": item} for item in ITEMS[1:]]}],
    "final output": [{"input": ITEMS[:3], "final_output": "Done."}],
    "first Codex CLI": [{"session": {"id": "s"}, "items": ITEMS}],
}


@pytest.mark.parametrize("name", CONTAINERS)
def test_every_container_tells_the_same_story(session_of, name):
    session = session_of(*CONTAINERS[name])
    assert story(session) == [("Run the tests.", ["bash", "Done."])]
    assert (next(session.actions()).result, session.warnings) == ("3 passed", [])


def test_instructions_and_opening_developer_messages_are_the_system_prompt(session_of):
    items = [{"role": "developer", "content": "Be brief."}, *ITEMS, {"role": "system", "content": "Late."}, says("Hm.")]
    session = session_of({"instructions": "Never push.", "model": "m", "input": items})
    assert (session.system_prompt, session.model) == ("Never push.\n\nBe brief.", "m")
    assert session.turns[0].context == ["Late."]


def test_results_join_by_call_id_and_a_call_without_one_is_unfinished(session_of):
    session = session_of([USER, call("a"), call("b"), result("B", "b")])
    assert [ending(each) for each in session.actions()] == [(None, "unfinished", None), ("B", None, None)]


def test_a_short_id_may_be_used_again_but_a_long_one_names_one_call(session_of):
    short, long = ([call(name), result("x", name)] * 2 for name in ("call_0", "call_" + "k" * 24))
    assert [len(list(session_of([USER, *items]).actions())) for items in (short, long)] == [2, 1]


@pytest.mark.parametrize("text", ["<think>a</think>Done.", "a\n</think>\n\nDone."])
def test_reasoning_is_no_reply(session_of, text):
    items = [USER, {"type": "reasoning", "summary": [{"text": "b"}]}, says("<think>cut off"), says(text)]
    assert story(session_of(items)) == [("Run the tests.", ["Done."])]


def test_a_report_in_a_tool_call_is_a_reply(session_of):
    assert story(session_of([USER, call(name="finish", message="Done.")]))[0][1] == ["finish", "Done."]


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("<returncode>2</returncode>\n<output>\nno</output>", ("no", "failed", 2)),
        ({"output": "hi", "metadata": {"exit_code": "0"}}, ("hi", "ok", 0)),
        ([{"type": "input_text", "text": "hi"}, {"type": "input_image", "image_url": "x"}], ("hi", None, None)),
        ("see data:image/png;base64," + "A" * 200, ("see ", None, None)),
        ([{"id": 1}], ([{"id": 1}], None, None)),
        ("Tool execution was not approved.", ("Tool execution was not approved.", "denied", None)),
        ("An error occurred while running the tool.", ("An error occurred while running the tool.", "failed", None)),
    ],
)
def test_output_forms(session_of, output, expected):
    assert ending(next(session_of([USER, call(), result(output)]).actions())) == expected


def test_the_javascript_sdk_has_its_own_spelling(session_of):
    answer = {"type": "function_call_result", "callId": "c1", "output": {"type": "text", "text": "hi"}}
    assert next(session_of({"history": [USER, call(), answer]}).actions()).result == "hi"


def ran(stdout, **outcome):
    return {"stdout": stdout, "stderr": "", "outcome": outcome}


BUILT_IN = [
    (
        [{"type": "web_search_call", "id": "w", "status": "completed", "action": {"query": "q"}}],
        ("web_search", {"query": "q"}, "", "ok", None),
    ),
    (
        [{"type": "file_search_call", "id": "f", "status": "searching", "queries": ["q"]}],
        ("file_search", {"queries": ["q"]}, None, "unfinished", None),
    ),
    (
        [{"type": "code_interpreter_call", "id": "i", "code": "1+1", "outputs": [{"type": "logs", "logs": "2"}]}],
        ("code_interpreter", {"code": "1+1"}, "2", None, None),
    ),
    (
        [{"type": "image_generation_call", "id": "g", "status": "generating", "result": "AAAA"}],
        ("image_generation", {}, "", "ok", None),
    ),
    (
        [{"type": "mcp_call", "id": "m", "name": "refund", "arguments": '{"n": 1}', "error": "no funds"}],
        ("refund", {"n": 1}, "no funds", "failed", None),
    ),
    (
        [
            {"type": "mcp_approval_request", "id": "r", "name": "refund", "arguments": "{}"},
            {"type": "mcp_approval_response", "approval_request_id": "r", "approve": False},
        ],
        ("refund", {}, "", "denied", None),
    ),
    (
        [
            {"type": "mcp_approval_request", "id": "r", "name": "refund", "arguments": "{}"},
            {"type": "mcp_approval_response", "approval_request_id": "r", "approve": True},
            {"type": "mcp_call", "id": "m", "approval_request_id": "r", "name": "refund", "output": "sent"},
        ],
        ("refund", {}, "sent", None, None),
    ),
    (
        [
            {"type": "shell_call", "call_id": "s", "action": {"commands": ["a", "b"]}},
            {"type": "shell_call_output", "call_id": "s", "output": [ran("A", exit_code=0), ran("B", exit_code=3)]},
        ],
        ("shell", {"commands": ["a", "b"]}, "A\nB", "failed", 3),
    ),
    (
        [
            {"type": "shell_call", "call_id": "s", "action": {"commands": ["a"]}},
            {"type": "shell_call_output", "call_id": "s", "output": [ran("A", type="timeout")]},
        ],
        ("shell", {"commands": ["a"]}, "A", "failed", None),
    ),
    (
        [
            {"type": "local_shell_call", "call_id": "s", "action": {"command": ["ls"]}},
            {"type": "local_shell_call_output", "id": "s", "output": "a.py"},
        ],
        ("local_shell", {"command": ["ls"]}, "a.py", None, None),
    ),
    (
        [
            {"type": "apply_patch_call", "call_id": "p", "operation": {"path": "a.py"}},
            {"type": "apply_patch_call_output", "call_id": "p", "status": "failed", "output": "no match"},
        ],
        ("apply_patch", {"path": "a.py"}, "no match", "failed", None),
    ),
    (
        [
            {"type": "computer_call", "call_id": "k", "action": {"type": "click"}},
            {"type": "computer_call_output", "call_id": "k", "output": {"type": "computer_screenshot"}},
        ],
        ("computer", {"type": "click"}, "", None, None),
    ),
]


@pytest.mark.parametrize(("items", "expected"), BUILT_IN)
def test_built_in_tools(session_of, items, expected):
    (action,) = session_of([USER, *items]).actions()
    assert (action.tool, action.params, *ending(action)) == expected


@pytest.mark.parametrize(
    "request_",
    [
        {"input": [USER, result("x")]},
        {"input": [USER], "previous_response_id": "resp_1"},
        {"input": [{"type": "item_reference", "id": "fc_1"}, USER]},
        {"input": [USER, {"type": "compaction", "encrypted_content": "x"}]},
        {"input": [USER, {"type": "function_call", "call_id": "c1"}]},
        {"object": "response", "output": [says("Done.")]},
    ],
)
def test_a_log_that_may_lack_calls_is_partial(session_of, request_):
    session = session_of(request_)
    assert session.partial
    assert session.warnings


def test_a_response_that_was_cut_off_is_an_interruption(session_of):
    assert session_of({"input": ITEMS, "response": {"status": "incomplete"}}).turns[0].interrupted


def test_chat_calls_among_the_items_are_refused(error_of):
    assert "item 2: it is a chat message" in error_of({"input": [USER, {"role": "tool", "content": "x"}]})
