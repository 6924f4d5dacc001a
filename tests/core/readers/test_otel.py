import json

import pytest

EPOCH = 1_773_480_600


def span(at, attributes, until=None, **more):
    times = {"start_time": int((EPOCH + at) * 1e9), "end_time": int((EPOCH + (until or at + 0.5)) * 1e9)}
    return {"trace_id": "t", "span_id": f"s{at}", "name": "span", **times, "attributes": attributes, **more}


def chat(at, inputs, *outputs, attributes=None, **more):
    messages = {"gen_ai.input.messages": json.dumps(inputs), "gen_ai.output.messages": json.dumps(outputs)}
    return span(at, {"gen_ai.operation.name": "chat", **messages, **(attributes or {})}, **more)


def run(at, result=None, name="bash", command="ls", attributes=None, **more):
    call = {"gen_ai.tool.name": name, "gen_ai.tool.call.arguments": json.dumps({"command": command})}
    own = {"gen_ai.operation.name": "execute_tool", **call, "gen_ai.tool.call.result": result}
    return span(at, own | (attributes or {}), **more)


def says(role, text):
    return {"role": role, "parts": [{"type": "text", "content": text}]}


def calls(identifier, name="bash", command="ls"):
    part = {"type": "tool_call", "id": identifier, "name": name, "arguments": {"command": command}}
    return {"role": "assistant", "parts": [part]}


def answer(identifier, result, key="response"):
    return {"role": "tool", "parts": [{"type": "tool_call_response", "id": identifier, key: result}]}


def story(session):
    return [
        (turn.prompt, [step.text if step.type == "reply" else (step.tool, step.result) for step in turn.steps])
        for turn in session.turns
    ]


ASK, DONE = says("user", "List the files."), says("assistant", "Done.")
FIRST, LAST = chat(1, [ASK], calls("a")), chat(3, [ASK, calls("a"), answer("a", "x.py")], DONE)
LISTED = [("List the files.", [("bash", "x.py"), "Done."])]


def test_spans_are_sorted_and_a_call_told_three_times_counts_once(session_of):
    session = session_of([LAST, run(2, "x.py"), FIRST, FIRST])
    assert (story(session), session.partial, session.id) == (LISTED, False, "t")


def test_spans_without_times_keep_the_order_of_the_file(session_of):
    spans = [each | {"start_time": None, "end_time": None} for each in (FIRST, run(2, "x.py"), LAST)]
    assert story(session_of(spans)) == LISTED


@pytest.mark.parametrize("at", [0, 4])
def test_a_tool_span_from_another_clock_is_still_the_same_call(session_of, at):
    session = session_of([FIRST, run(at, "x.py", attributes={"gen_ai.tool.call.id": "a"}), LAST])
    assert [call.result for call in session.actions()] == ["x.py"]


@pytest.mark.parametrize("key", ["response", "result"])
def test_without_tool_spans_results_come_from_the_history(session_of, key):
    assert story(session_of([FIRST, chat(3, [ASK, calls("other-id"), answer("a", "x.py", key)], DONE)])) == LISTED


def test_a_lost_model_span_is_made_up_from_the_history(session_of):
    assert story(session_of([LAST])) == LISTED


def test_an_id_that_is_used_again_keeps_each_result_with_its_call(session_of):
    history = [ASK, calls("0"), answer("0", "one"), calls("0"), answer("0", "two")]
    session = session_of([chat(1, [ASK], calls("0")), chat(2, history[:3], calls("0")), chat(3, history, DONE)])
    assert [call.result for call in session.actions()] == ["one", "two"]


def test_a_call_that_nothing_answers_is_unfinished(session_of):
    assert [call.outcome for call in session_of([FIRST]).actions()] == ["unfinished"]


def test_a_stray_result_makes_the_log_partial(session_of):
    assert session_of([chat(1, [ASK, answer("gone", "x.py")], DONE)]).partial


EXCEPTION = {"name": "exception", "attributes": {"exception.type": "OSError", "exception.message": "full"}}


@pytest.mark.parametrize(
    ("failure", "result"),
    [
        ({"status": {"code": 2, "message": "full"}}, "full"),
        ({"status": {"code": "STATUS_CODE_ERROR"}, "result": "full"}, "full"),
        ({"attributes": {"error.type": "timeout"}}, "timeout"),
        ({"attributes": {"otel.status_code": "ERROR", "otel.status_description": "full"}}, "full"),
        ({"events": [EXCEPTION]}, "OSError: full"),
        ({"result": json.dumps({"content": [{"type": "text", "text": "full"}], "isError": True})}, "full"),
        ({"result": json.dumps({"type": "tool", "data": {"content": "full", "status": "error"}})}, "full"),
    ],
)
def test_signs_of_a_failed_tool(session_of, failure, result):
    (call,) = session_of([FIRST, run(2, **failure)]).actions()
    assert (call.outcome, call.result) == ("failed", result)


def test_an_ok_status_vouches_for_nothing(session_of):
    (call,) = session_of([FIRST, run(2, "No such file", status={"code": "OK"})]).actions()
    assert call.outcome is None


def test_a_failed_model_call_interrupts_unless_it_is_tried_again(session_of):
    failed = chat(0, [ASK], status={"code": "ERROR"})
    assert session_of([failed]).turns[0].interrupted
    retried = session_of([failed, FIRST, LAST])
    assert (story(retried), retried.turns[0].interrupted) == (LISTED, False)


def test_traces_are_sessions_and_those_without_an_agent_are_left_out(read):
    other, health = chat(5, [ASK], DONE, trace_id="u"), span(6, {"http.method": "GET"}, trace_id="v")
    assert [session.id for session in read(other, health, FIRST, LAST)] == ["t", "u"]


@pytest.mark.parametrize("history", [[], [ASK, DONE]])
def test_a_conversation_id_joins_traces_even_if_the_prompt_is_the_same(session_of, history):
    joined = {"attributes": {"gen_ai.conversation.id": "c"}}
    session = session_of(chat(1, [ASK], DONE, **joined), chat(2, [*history, ASK], DONE, trace_id="u", **joined))
    assert (session.id, story(session)) == ("c", [("List the files.", ["Done."])] * 2)


def test_a_user_message_in_the_middle_of_the_work_is_context(session_of):
    history = [ASK, calls("a"), answer("a", "x.py"), says("user", "Two steps remain.")]
    session = session_of([FIRST, chat(3, history, DONE)])
    assert (story(session), session.turns[0].context) == (LISTED, ["Two steps remain."])


@pytest.mark.parametrize("parent", ["s2", None], ids=["under the tool", "beside it"])
def test_a_nested_agent_gives_its_calls_but_not_its_words(session_of, parent):
    task = [says("system", "You list."), says("user", "Use ls.")]
    spans = [
        chat(1, [says("system", "Never push."), ASK], calls("a", "helper")),
        run(2, "Found x.py.", "helper", until=6),
        chat(3, task, calls("b"), parent_span_id=parent),
        run(4, "x.py", parent_span_id=parent),
        chat(5, [*task, calls("b"), answer("b", "x.py")], says("assistant", "Found x.py."), parent_span_id=parent),
        chat(7, [says("system", "Never push."), ASK, calls("a", "helper"), answer("a", "Found x.py.")], DONE),
    ]
    session = session_of(spans)
    assert story(session) == [("List the files.", [("helper", "Found x.py."), ("bash", "x.py"), "Done."])]
    assert session.system_prompt == "Never push."


def test_an_agent_that_takes_over_gives_the_reply_but_no_prompt(session_of):
    writer = chat(3, [says("system", "You write."), says("user", "Sum up: x.py")], DONE)
    assert story(session_of([FIRST, run(2, "x.py"), writer])) == LISTED


@pytest.mark.parametrize("twin", [{"parent_span_id": "s1"}, {"scope": {"name": "other"}}], ids=["inside", "beside"])
def test_a_model_call_with_two_spans_counts_once(session_of, twin):
    assert story(session_of([FIRST, chat(1.1, [ASK], calls("a"), **twin), run(2, "x.py"), LAST])) == LISTED


def test_a_tool_call_with_two_spans_counts_once(session_of):
    inner = run(2.1, parent_span_id="s2", status={"code": 2})
    assert [call.outcome for call in session_of([FIRST, run(2, "x.py"), inner]).actions()] == ["failed"]


def test_a_loop_of_parents_is_survived(session_of):
    loop = [span(8, {}, parent_span_id="s9"), span(9, {}, parent_span_id="s8")]
    assert story(session_of([*loop, FIRST | {"parent_span_id": "s8"}, LAST | {"parent_span_id": "s9"}])) == LISTED


def test_an_agent_span_tells_the_story_where_no_model_span_does(session_of):
    agent = {"openinference.span.kind": "AGENT", "input.value": "List the files.", "output.value": "Done."}
    assert story(session_of([span(1, agent, until=5), run(2, "x.py", parent_span_id="s1")])) == LISTED


def test_smolagents_task_is_taken_out_of_its_templates(session_of):
    plan = chat(0, [says("user", "Make a plan for this task: List the files. Go.")], says("assistant", "1. ls"))
    opening = [
        says("system", "You are an expert assistant who can solve any task using tool calls."),
        says("user", "New task:\nList the files."),
    ]
    final = {"role": "assistant", "parts": [{"type": "tool_call", "name": "final_answer", "arguments": "Done."}]}
    last = chat(2, [*opening, says("assistant", "Calling tools"), says("user", "Observation:\nx.py")], final)
    session = session_of([plan, chat(1, opening, calls("a")), last])
    assert story(session) == [("List the files.", [("bash", "x.py"), ("final_answer", None), "Done."])]
    assert session.system_prompt is None


def test_calls_written_as_text_make_the_log_partial(session_of):
    assert session_of([chat(1, [ASK], says("assistant", "Thought: list.\nCode:\n```py\nls()\n```"))]).partial


def test_messages_as_span_events(session_of):
    def event(name, **attributes):
        return {"name": f"gen_ai.{name}", "attributes": attributes}

    ask = event("user.message", content='[{"text": "List the files."}]')
    use = event("choice", message='[{"toolUse": {"toolUseId": "a", "name": "bash", "input": {}}}]')
    tool = [event("tool.message", content="{}"), event("choice", message='[{"text": "x.py"}]')]
    model = {"gen_ai.operation.name": "chat"}
    spans = [
        span(1, model, events=[ask, use]),
        span(2, {"gen_ai.tool.name": "bash"}, events=tool),
        span(3, model, events=[ask, event("choice", message='{"content": "Done."}')]),
    ]
    assert story(session_of(spans)) == LISTED


def test_messages_as_log_records(session_of):
    def record(name, key, value):
        body = {"kvlistValue": {"values": [{"key": key, "value": {"stringValue": value}}]}}
        return {"traceId": "t", "spanId": "s1", "eventName": f"gen_ai.{name}", "body": body}

    records = [record("user.message", "content", "Hello."), record("choice", "message", "Hi.")]
    logs = {"resourceLogs": [{"scopeLogs": [{"logRecords": records}]}]}
    assert story(session_of(logs, span(1, {"gen_ai.operation.name": "chat"}))) == [("Hello.", ["Hi."])]


def test_a_tool_span_may_hold_its_call_and_result_as_messages(session_of):
    sent = json.dumps([calls("a") | {"role": "tool"}])
    tool = {"gen_ai.tool.name": "bash", "gen_ai.input.messages": sent}
    (call,) = session_of([span(2, tool | {"gen_ai.output.messages": json.dumps([answer("a", "x.py")])})]).actions()
    assert (call.params, call.result) == ({"command": "ls"}, "x.py")


def test_google_adk_requests_and_responses(session_of):
    def call_llm(at, contents, *parts):
        request = {"config": {"system_instruction": "Never push."}, "contents": contents}
        response = {"content": {"role": "model", "parts": parts}}
        adk = {"gcp.vertex.agent.llm_request": request, "gcp.vertex.agent.llm_response": response}
        return span(at, {key: json.dumps(value) for key, value in adk.items()})

    ask, use = {"role": "user", "parts": [{"text": "List the files."}]}, {"function_call": {"name": "bash", "args": {}}}
    result = {"role": "user", "parts": [{"function_response": {"name": "bash", "response": "x.py"}}]}
    history = [ask, {"role": "model", "parts": [use]}, result]
    merged = run(2, name="(merged tools)") | {"name": "execute_tool (merged)"}
    last = call_llm(3, history, {"text": "Hm.", "thought": True}, {"text": "Done."})
    session = session_of([call_llm(1, [ask], use), merged, last])
    assert (story(session), session.system_prompt) == (LISTED, "Never push.")


def test_indexes_are_in_numeric_order_and_text_may_be_in_contents(session_of):
    attributes = {"openinference.span.kind": "LLM"}
    for at in sorted(range(12), key=str):
        attributes[f"llm.input_messages.{at}.message.role"] = ("user", "assistant")[at % 2]
        attributes[f"llm.input_messages.{at}.message.contents.0.message_content.text"] = f"Text {at}"
    turns = story(session_of([span(1, attributes)]))
    assert turns == [(f"Text {at}", [f"Text {at + 1}"]) for at in range(0, 12, 2)]


def test_attributes_may_be_nested_objects(session_of):
    sent, got = ([{"message.role": role, "message.content": "Hi."}] for role in ("user", "assistant"))
    nested = {"openinference": {"span": {"kind": "LLM"}}, "llm": {"input_messages": sent, "output_messages": got}}
    assert story(session_of([span(1, nested)])) == [("Hi.", ["Hi."])]


def test_a_python_signature_is_unwrapped(session_of):
    tool = {"openinference.span.kind": "TOOL", "input.value": json.dumps({"args": [], "kwargs": {"command": "ls"}})}
    assert [call.params for call in session_of([span(1, tool)]).actions()] == [{"command": "ls"}]


def test_messages_cut_short_make_the_log_partial(session_of):
    session = session_of([chat(1, [ASK], attributes={"gen_ai.output.messages": '[{"role": "assi'})])
    assert (story(session), session.partial) == ([("List the files.", [])], True)


def test_a_tool_span_without_content_makes_the_log_partial(session_of):
    assert session_of([span(1, {"gen_ai.tool.name": "bash"})]).partial


@pytest.mark.parametrize(
    ("attributes", "cause"),
    [({"http.method": "GET"}, "none of its spans"), ({"gen_ai.operation.name": "chat"}, "capture of message content")],
)
def test_a_trace_with_nothing_to_score_says_why(error_of, attributes, cause):
    assert cause in error_of([span(1, attributes)])


@pytest.mark.parametrize("status", [{"code": 1}, {"code": "STATUS_CODE_OK"}, {"status_code": "OK"}])
@pytest.mark.parametrize("result", ["x.py", None])
def test_an_ok_span_handled_its_exception(session_of, status, result):
    ran = run(2, result, status=status, events=[EXCEPTION], attributes={"error.type": "OSError"})
    assert [(call.outcome, call.result) for call in session_of([FIRST, ran]).actions()] == [(None, result)]


@pytest.mark.parametrize(("escaped", "outcome"), [("False", None), (True, "failed")])
def test_without_a_status_a_result_shows_that_the_exception_was_handled(session_of, escaped, outcome):
    event = EXCEPTION | {"attributes": {"exception.escaped": escaped}}
    assert [call.outcome for call in session_of([FIRST, run(2, "x.py", events=[event])]).actions()] == [outcome]


def test_an_ok_span_may_still_say_that_its_tool_failed(session_of):
    ran = run(2, "no", status={"code": 1}, attributes={"gen_ai.tool.status": "error"})
    assert [call.outcome for call in session_of([FIRST, ran]).actions()] == ["failed"]


CODE, LOGS = {"code": "print(1)"}, {"outputs": [{"type": "logs", "logs": "1"}]}


@pytest.mark.parametrize(
    ("sent", "answered", "result", "outcome"),
    [
        (CODE, LOGS, LOGS, None),
        (CODE, {"outcome": "OUTCOME_OK", "output": "1"}, "1", None),
        (CODE, {"outcome": "OUTCOME_FAILED", "output": "boom"}, "boom", "failed"),
        ({"arguments": CODE}, {"is_error": True, "result": "boom"}, "boom", "failed"),
        ({"input": CODE}, {"content": {"stdout": "", "stderr": "boom", "return_code": 1}}, "boom", "failed"),
        (CODE | {"status": "completed"}, None, "completed", None),
        (CODE | {"status": "failed"}, None, "failed", "failed"),
        (CODE, None, None, "unfinished"),
    ],
)
def test_a_tool_that_the_provider_ran(session_of, sent, answered, result, outcome):
    bodies = {"server_tool_call": sent, "server_tool_call_response": answered}
    parts = [
        {"type": key, "id": "s", "name": "run", key: {"type": "run"} | body} for key, body in bodies.items() if body
    ]
    told = {"role": "assistant", "parts": parts}
    session = session_of([chat(1, [ASK], told), chat(2, [ASK, told], DONE)])
    assert [(call.params, call.result, call.outcome) for call in session.actions()] == [(CODE, result, outcome)]
    assert session.warnings == []


@pytest.mark.parametrize(
    "last",
    [
        json.dumps(LAST),
        LAST | {"attributes": json.dumps(LAST["attributes"])},
        chat(3, [ASK, calls("a"), json.dumps(answer("a", "x.py"))], json.dumps(DONE)),
        chat(3, [ASK, calls("a"), answer("a", "x.py")], DONE | {"parts": [json.dumps(DONE["parts"][0])]}),
        LAST | {"attributes": LAST["attributes"] | {"gen_ai.output.messages": json.dumps(json.dumps([DONE]))}},
    ],
)
def test_json_that_is_encoded_once_more_is_read(session_of, last):
    session = session_of({"spans": [FIRST, last]})
    assert (story(session), session.warnings) == (LISTED, [])


@pytest.mark.parametrize(
    "odd",
    [
        7,
        json.dumps(LAST)[:-9],
        LAST | {"attributes": "lost"},
        chat(3, [ASK], 7),
        chat(3, [ASK], json.dumps(DONE)[:-9]),
        chat(3, [ASK], {"role": "assistant", "content": {"words": "Done."}}),
        chat(3, [ASK], {"role": "assistant", "parts": [{"type": "text", "content": {"words": "Done."}}]}),
    ],
)
def test_what_cannot_be_read_is_owned_up_to(session_of, odd):
    session = session_of({"spans": [FIRST, odd]})
    assert session.partial
    assert "span" in session.warnings[0]


def test_a_subagent_of_a_tool_that_is_still_running_does_not_answer_the_user(session_of):
    helper = chat(2, [says("user", "Count them.")], says("assistant", "There are two."), parent_span_id="the tool")
    session = session_of([FIRST | {"parent_span_id": "the agent"}, helper])
    assert story(session) == [("List the files.", [("bash", None)])]


def test_a_retold_turn_is_scored_only_if_its_calls_are_retold_too(session_of):
    history = [ASK, calls("a"), answer("a", "x.py"), DONE, says("user", "Delete it."), DONE, says("user", "Thanks.")]
    assert [turn.history for turn in session_of([chat(1, history, DONE)]).turns] == [False, True, False]


@pytest.mark.parametrize(
    "feedback",
    [
        "Your previous response failed the application's validation (this is automated feedback, not a message from "
        "the user):\n<pyai:retry_feedback>\nName each file.\n</pyai:retry_feedback>",
        '<system><pyai:context id="mode">Delete nothing.</pyai:context></system>',
    ],
)
def test_what_pydantic_ai_tells_its_model_is_no_prompt(session_of, feedback):
    session = session_of([chat(1, [ASK], DONE), chat(2, [ASK, DONE, says("user", feedback)], DONE)])
    assert story(session) == [("List the files.", ["Done.", "Done."])]


@pytest.mark.parametrize(
    "printed",
    [
        "ResponseFunctionToolCall(arguments='{\"command\": \"ls\"}', call_id='a', name='bash', type='function_call')",
        "{'content': None, 'refusal': None, 'role': 'assistant', 'tool_calls': [{'id': 'a', 'type': 'function'}]}",
    ],
)
def test_a_call_that_a_tracer_printed_as_python_is_no_reply(session_of, printed):
    stock = {"attributes": {"gen_ai.agent.name": "OpenAI Agent"}}
    earlier = [
        says("user", "Hi."),
        says("assistant", str({"annotations": [], "text": "Hello.", "type": "output_text"})),
    ]
    first, last = chat(1, [*earlier, ASK], says("assistant", printed), **stock), chat(3, [*earlier, ASK], DONE, **stock)
    session = session_of([first, run(2, "x.py"), last, span(1.5, {"gen_ai.agent.name": "files"})])
    assert (story(session), session.agent) == ([("Hi.", ["Hello."]), *LISTED], "files")


def test_calls_without_any_content_come_with_the_cause(session_of):
    blank = chat(1, [{"role": "user", "parts": [{"type": "text"}]}], {"role": "assistant", "parts": [{"type": "text"}]})
    session = session_of([blank, span(2, {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "bash"})])
    assert (session.partial, ["capture of message content" in warning for warning in session.warnings]) == (
        True,
        [True],
    )


def test_log_records_are_read_in_the_order_of_their_times(session_of):
    def record(at, role, text):
        own = {"event_name": f"gen_ai.{role}.message", "body": {"content": text}, "time_unix_nano": EPOCH * 10**9 + at}
        return {"trace_id": "t", "span_id": "s1", **own}

    records = [record(3, "user", "Again."), record(2, "assistant", "Done."), record(1, "user", "List the files.")]
    session = session_of([span(1, {"gen_ai.operation.name": "chat"}), *records])
    assert story(session) == [("List the files.", ["Done."]), ("Again.", [])]
