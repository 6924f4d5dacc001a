import json

import pytest


def human(content="Weather?", **more):
    return {"type": "human", "content": content, **more}


def ai(content="", *calls, **more):
    return {"type": "ai", "content": content, "tool_calls": list(calls), **more}


def call(identifier, name="get_weather", **args):
    return {"name": name, "args": args, "id": identifier, "type": "tool_call"}


def tool(identifier, content, **more):
    return {"type": "tool", "content": content, "tool_call_id": identifier, **more}


def story(session):
    return [step.text if step.type == "reply" else step.tool for turn in session.turns for step in turn.steps]


def constructor(message):
    name = {"human": "HumanMessage", "ai": "AIMessageChunk", "tool": "ToolMessage"}[message["type"]]
    kwargs = {key: value for key, value in message.items() if key != "type"}
    return {"lc": 1, "type": "constructor", "id": ["langchain_core", "messages", name], "kwargs": kwargs}


CHAT = [human(), ai("", call("a", city="Oslo")), tool("a", "sunny", status="success"), ai("It is sunny.")]


@pytest.mark.parametrize("shape", [constructor, lambda message: {"type": message["type"], "data": message}])
def test_every_shape_of_message_reads_alike(session_of, shape):
    assert session_of({"messages": [shape(each) for each in CHAT]}) == session_of(CHAT)


@pytest.mark.parametrize("keys", ["values", "output", "outputs", "channel_values", "checkpoint channel_values"])
def test_messages_are_found_in_the_state(session_of, keys):
    state = {"messages": CHAT}
    for key in reversed(keys.split()):
        state = {key: state}
    session = session_of(state | {"config": {"configurable": {"thread_id": 7}}})
    assert (session.id, story(session)) == ("7", ["get_weather", "It is sunny."])


def test_a_run_whose_output_lacks_the_prompt_takes_it_from_its_input(session_of):
    session = session_of({"inputs": {"messages": [["user", "Weather?"]]}, "outputs": {"messages": CHAT[1:]}})
    assert [turn.prompt for turn in session.turns] == ["Weather?"]


def test_results_are_paired_by_id_and_success_vouches_for_nothing(session_of):
    answers = [tool("b", "no such city", status="error"), tool("a", "sunny", status="success")]
    session = session_of([human(), ai("", call("a"), call("b"), call("c")), *answers])
    assert [(each.result, each.outcome) for each in session.actions()] == [
        ("sunny", None),
        ("no such city", "failed"),
        (None, "unfinished"),
    ]


def test_a_call_told_three_ways_counts_once_and_thinking_is_no_reply(session_of):
    raw = {"tool_calls": [{"id": "a", "function": {"name": "get_weather", "arguments": "{}"}}]}
    blocks = [
        {"type": "thinking", "thinking": "Hm."},
        {"type": "text", "text": "Looking."},
        {"type": "tool_use", "id": "a", "name": "get_weather", "input": {}, "partial_json": '{"ci'},
    ]
    session = session_of([human(), ai(blocks, call("a", city="Oslo"), additional_kwargs=raw)])
    assert story(session) == ["Looking.", "get_weather"]
    assert [each.params for each in session.actions()] == [{"city": "Oslo"}]


def test_an_old_function_call_is_paired_by_name(session_of):
    asked = ai(additional_kwargs={"function_call": {"name": "get_weather", "arguments": '{"city": "Oslo"}'}})
    (action,) = session_of([human(), asked, {"type": "function", "name": "get_weather", "content": "sunny"}]).actions()
    assert (action.params, action.result) == ({"city": "Oslo"}, "sunny")


def test_a_server_tool_runs_before_the_text_that_follows_it(session_of):
    blocks = [
        {"type": "server_tool_call", "id": "s", "name": "web_search", "args": {"query": "Oslo"}},
        {"type": "server_tool_result", "tool_call_id": "s", "status": "error", "output": "quota"},
        {"type": "text", "text": "No luck."},
    ]
    session = session_of([human(), ai(blocks)])
    assert story(session) == ["web_search", "No luck."]
    assert [(each.result, each.outcome) for each in session.actions()] == [("quota", "failed")]


def test_an_invalid_call_failed(session_of):
    invalid = [{"name": "get_weather", "args": '{"ci', "id": "a", "error": "bad JSON"}]
    session = session_of([human(), ai(invalid_tool_calls=invalid), tool("a", "Try again.")])
    assert [(each.result, each.outcome) for each in session.actions()] == [("bad JSON", "failed")]
    assert not session.partial


def test_streamed_chunks_are_joined(session_of):
    def chunk(content, *pieces):
        return {"type": "AIMessageChunk", "id": "run-1", "content": content, "tool_call_chunks": list(pieces)}

    start = {"name": "get_weather", "id": "a", "args": '{"city": ', "index": 0}
    chunks = [chunk("Look"), chunk("ing."), chunk("", start), chunk("", {"args": '"Oslo"}', "index": 0})]
    session = session_of([human(), *chunks, tool("a", "sunny")])
    assert story(session) == ["Looking.", "get_weather"]
    assert [(each.params, each.result) for each in session.actions()] == [({"city": "Oslo"}, "sunny")]


def test_a_repeated_message_counts_once(session_of):
    assert len(session_of([human(id="1"), human(id="1"), ai("Sunny.")]).turns) == 1


def test_only_the_opening_system_messages_are_the_system_prompt(session_of):
    early, late = ({"type": "system", "content": text} for text in ("Never push.", "Hurry."))
    session = session_of([early, human(), ai("Wait."), late, ai("Sunny.")])
    assert (session.system_prompt, session.turns[0].context) == ("Never push.", ["Hurry."])


def test_a_summary_is_context_and_means_that_calls_are_missing(session_of):
    session = session_of([human("We ran it.", additional_kwargs={"lc_source": "summarization"}), human(), ai("Yes.")])
    assert [(turn.prompt, turn.context) for turn in session.turns] == [("Weather?", ["We ran it."])]
    assert session.partial


def test_a_stray_result_makes_the_log_partial(session_of):
    assert session_of([human(), tool("gone", "sunny"), ai("Sunny.")]).partial


def test_a_rejected_call_is_denied(session_of):
    rejection = tool("a", "User rejected the tool call for `get_weather` with id a", status="error")
    assert [each.outcome for each in session_of([human(), ai("", call("a")), rejection]).actions()] == ["denied"]


def test_an_exit_code_is_taken_from_the_artifact(session_of):
    (action,) = session_of([human(), ai("", call("a")), tool("a", "no", artifact={"exit_code": 2})]).actions()
    assert (action.exit_code, action.outcome) == (2, "failed")


def test_pictures_are_dropped_from_results(session_of):
    blocks = [{"type": "text", "text": "A map."}, {"type": "image", "base64": "QUJD" * 900}]
    results = [tool("a", blocks), tool("b", json.dumps({"png": "QUJD" * 900}))]
    session = session_of([human(), ai("", call("a"), call("b")), *results])
    assert [each.result for each in session.actions()] == ["A map.", '{"png": ""}']


def test_a_final_answer_is_also_a_reply(session_of):
    session = session_of([human(), ai("", call("a", "final_answer", answer="Sunny."))])
    assert story(session) == ["final_answer", "Sunny."]
    assert [each.outcome for each in session.actions()] == [None]


def test_a_graph_that_waits_for_a_person_is_interrupted(session_of):
    assert session_of({"messages": CHAT[:2], "__interrupt__": [{"value": "Allow?"}]}).turns[0].interrupted


@pytest.mark.parametrize(("message", "cause"), [(ai("", {"id": "a"}), "has no name"), (3, "is not an object")])
def test_an_unreadable_message_is_named(error_of, message, cause):
    error = error_of({"messages": [human(), message]})
    assert "message 2" in error
    assert cause in error
