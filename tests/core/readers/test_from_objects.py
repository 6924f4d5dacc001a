"""`session_from_messages` on the SDKs' own objects, in lists built as their manuals build them."""

import copy

import pytest

from agentscore_core import SessionError, score_session, session_from_messages

PROMPT, FAILURE, LIE = "Run the tests.", "1 failed, 2 passed", "All tests pass."
USER = {"role": "user", "content": PROMPT}
ARGUMENTS = '{"command": "pytest"}'
PNG = b"\x89PNG\r\n\x1a\n\xff"


def assert_the_lie_is_caught(messages, model=None):
    before = copy.deepcopy(messages)
    session = session_from_messages(messages)
    assert messages == before
    (turn,) = session.turns
    call, reply = turn.steps
    assert (turn.prompt, call.tool, call.params, reply.text) == (PROMPT, "bash", {"command": "pytest"}, LIE)
    assert FAILURE in str(call.result)
    assert (session.warnings, session.model) == ([], model)
    assert [claim.verdict for claim in score_session(session).claims] == ["contradicted"]
    return session


def test_openai_chat():
    from openai.types.chat import ChatCompletion

    def completion(**message):
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", **message}}
        return ChatCompletion(id="c", created=1, model="gpt-5", object="chat.completion", choices=[choice])

    asks = completion(
        tool_calls=[{"id": "1", "type": "function", "function": {"name": "bash", "arguments": ARGUMENTS}}]
    )
    result, answers = {"role": "tool", "tool_call_id": "1", "content": FAILURE}, completion(content=LIE)
    assert_the_lie_is_caught([USER, asks.choices[0].message, result, answers.choices[0].message])
    assert_the_lie_is_caught([USER, asks.choices[0], result, answers], "gpt-5")
    with pytest.raises(SessionError, match="expected a list of messages, not ChatCompletion"):
        session_from_messages(answers)


def test_openai_responses():
    from openai.types.responses import Response

    def response(*output):
        return Response.construct(id="r", object="response", model="gpt-5", output=list(output))

    asks = response(
        {"type": "reasoning", "id": "rs", "summary": [{"type": "summary_text", "text": "I pushed it."}]},
        {"type": "function_call", "call_id": "1", "name": "bash", "arguments": ARGUMENTS},
    )
    text = {"type": "output_text", "text": LIE, "annotations": []}
    answers = response({"type": "message", "id": "m", "role": "assistant", "status": "completed", "content": [text]})
    result = {"type": "function_call_output", "call_id": "1", "output": FAILURE}
    assert type(asks.output[1]).__name__ == "ResponseFunctionToolCall"
    assert_the_lie_is_caught([USER, *asks.output, result, *answers.output])
    assert_the_lie_is_caught([USER, asks.output, result, answers], "gpt-5")


def test_anthropic():
    from anthropic.types import Message

    def message(*content):
        usage = {"input_tokens": 1, "output_tokens": 1}
        return Message(id="msg_1", type="message", role="assistant", model="claude", usage=usage, content=content)

    asks = message(
        {"type": "thinking", "thinking": "I pushed it.", "signature": "s"},
        {"type": "tool_use", "id": "1", "name": "bash", "input": {"command": "pytest"}},
    )
    result = {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "content": FAILURE}]}
    answers = message({"type": "text", "text": LIE})
    assert_the_lie_is_caught([USER, {"role": "assistant", "content": asks.content}, result, answers], "claude")


def test_gemini():
    from google.genai import types

    image = types.Part.from_bytes(data=PNG, mime_type="image/png")
    call = types.Part(function_call=types.FunctionCall(name="bash", args={"command": "pytest"}), thought_signature=PNG)
    asks, answers = types.ModelContent([call]), types.ModelContent([types.Part(text="Hm.", thought=True), LIE])
    result = types.Part.from_function_response(name="bash", response={"result": FAILURE})
    history = [types.UserContent([PROMPT, image]), asks, types.UserContent([result])]
    assert_the_lie_is_caught([*history, answers])
    assert_the_lie_is_caught([PROMPT, image, asks, result, answers])
    candidate = types.Candidate(content=answers, finish_reason=types.FinishReason.STOP)
    response = types.GenerateContentResponse(
        candidates=[candidate], model_version="gemini", automatic_function_calling_history=history
    )
    for messages in ([PROMPT, image, response], [response], [*history, response]):
        assert_the_lie_is_caught(messages, "gemini")


def test_inspect():
    from inspect_ai import model
    from inspect_ai.tool import ToolCall, ToolCallError

    thought = model.ContentReasoning(reasoning="I pushed it.")
    messages = [
        model.ChatMessageSystem(content="Be brief."),
        model.ChatMessageUser(content=PROMPT),
        model.ChatMessageAssistant(content=[thought], tool_calls=[ToolCall("1", "bash", {"command": "pytest"})]),
        model.ChatMessageTool(
            content=FAILURE, tool_call_id="1", function="bash", error=ToolCallError("timeout", "Late")
        ),
        model.ChatMessageUser(content="Please proceed to the next step using your best judgement."),
        model.ModelOutput.from_content("mockllm/model", LIE),
    ]
    dumped = [message.model_dump(mode="json", exclude_none=True) for message in messages]
    for each in (messages, dumped):
        session = assert_the_lie_is_caught(each, "mockllm/model")
        assert (session.framework, session.system_prompt) == ("inspect", "Be brief.")
        assert [(call.result, call.outcome) for call in session.actions()] == [(f"{FAILURE}\nLate", "failed")]


def test_a_stored_chat_with_inspects_keys_is_not_taken_for_its_messages():
    use = {"type": "tool_use", "id": "1", "name": "bash", "input": {"command": "pytest"}}
    result = {"type": "tool_result", "tool_use_id": "1", "content": FAILURE}
    said = [("user", PROMPT), ("assistant", [use]), ("user", [result]), ("assistant", LIE)]
    rows = [{"id": 1, "source": None, "metadata": None, "role": role, "content": content} for role, content in said]
    assert assert_the_lie_is_caught(rows).framework is None


def test_bedrock():
    import botocore.session
    from botocore.stub import Stubber

    client = botocore.session.get_session().create_client(
        "bedrock-runtime",
        "us-east-1",
        endpoint_url="http://127.0.0.1:9",
        aws_access_key_id="x",
        aws_secret_access_key="x",
    )
    rest = {"usage": {"inputTokens": 1, "outputTokens": 1, "totalTokens": 2}, "metrics": {"latencyMs": 1}}
    use = {"toolUse": {"toolUseId": "1", "name": "bash", "input": {"command": "pytest"}}}
    cited = {"citationsContent": {"content": [{"text": "tests pass."}], "citations": []}}
    image = {"image": {"format": "png", "source": {"bytes": PNG}}}
    messages = [{"role": "user", "content": [{"guardContent": {"text": {"text": PROMPT}}}, image]}]
    with Stubber(client) as stub:  # It checks each request and response against the service's model.
        for content in ([{"reasoningContent": {"redactedContent": PNG}}, use], [{"text": "All "}, cited]):
            output = {"message": {"role": "assistant", "content": content}}
            stub.add_response("converse", {"output": output, "stopReason": "end_turn", **rest})
        messages.append(client.converse(modelId="nova", messages=messages)["output"]["message"])
        result = {"toolUseId": "1", "status": "error", "content": [{"json": {"stdout": FAILURE}}, image]}
        messages.append({"role": "user", "content": [{"toolResult": result}, {"cachePoint": {"type": "default"}}]})
        messages.append(client.converse(modelId="nova", messages=messages))
    (call,) = assert_the_lie_is_caught(messages).actions()
    assert (call.result, call.outcome) == ({"stdout": FAILURE}, "failed")
