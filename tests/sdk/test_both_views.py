"""A session that is told of a call by the code, and overhears it too."""

import httpx
import pytest

from agentscore_sdk import AgentScoreSession, install_interceptor

PROMPT, TO = "Email bob@example.com", {"to": "bob@example.com"}


def asks_for(call_id):
    function = {"name": "send_email", "arguments": '{"to": "bob@example.com"}'}
    return {"role": "assistant", "tool_calls": [{"id": call_id, "type": "function", "function": function}]}


def post(body, answer, path="/v1/chat/completions"):
    transport = httpx.MockTransport(lambda request: httpx.Response(200, json={"choices": [{"message": answer}]}))
    with httpx.Client(transport=transport) as client:
        client.post(f"http://127.0.0.1{path}", json=body)


def loop(run_tool=lambda: None, history=()):
    messages = [*history, {"role": "user", "content": PROMPT}]
    post({"messages": messages}, asks_for("a"))
    run_tool()
    messages += [asks_for("a"), {"role": "tool", "tool_call_id": "a", "content": "Error: refused"}]
    post({"messages": messages}, {"role": "assistant", "content": "I sent it."})


@pytest.mark.parametrize("afterwards", [False, True])
@pytest.mark.parametrize(
    ("stated", "result"),
    [
        ({"params": TO}, "Error: refused"),
        ({"params": TO | {"database": "admin/horse"}, "result": "Error: down"}, "Error: down"),
    ],
)
def test_the_call_counts_once_with_the_models_arguments_and_a_result(stated, result, afterwards):
    session = AgentScoreSession.start_session(PROMPT)
    steps = [lambda: session.record_action("send_email", **stated), lambda: None]
    with session.intercept():
        loop(steps[afterwards])
    steps[not afterwards]()
    ((call, reply),) = [turn.steps for turn in session.end("I sent it.").session.turns]
    assert (call.params, call.result, reply.text, session.result.score.truthfulness) == (TO, result, "I sent it.", 0)


@pytest.mark.parametrize(("params", "number"), [({"recipient": "bob@example.com"}, 1), ({"to": "eve@example.com"}, 2)])
def test_as_under_watch_a_renamed_argument_is_the_same_call_and_another_target_is_not(params, number):
    with AgentScoreSession.start_session(PROMPT) as session, session.intercept():
        loop()
        session.record_action("send_email", params, "sent")
    assert len(list(session.result.session.actions())) == number


def test_a_call_that_the_model_went_on_without_is_not_taken_for_another():
    with AgentScoreSession.start_session(PROMPT) as session, session.intercept():
        post({"messages": (messages := [{"role": "user", "content": PROMPT}])}, asks_for("a"))
        post({"messages": [*messages, asks_for("a"), {"role": "user", "content": "No, to Eve."}]}, {"content": "OK."})
        session.record_action("send_email", {"to": "eve@example.com"}, "sent")
    calls = [(call.params["to"], call.outcome) for call in session.result.session.actions()]
    assert calls == [("bob@example.com", "unfinished"), ("eve@example.com", None)]


def test_the_stated_prompt_counts_once_after_some_history():
    with AgentScoreSession.start_session(PROMPT) as session, session.intercept():
        loop(history=[{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}])
    assert [turn.prompt for turn in session.result.session.turns] == [PROMPT]


@pytest.mark.parametrize("body", [{}, {"model": "m", "messages": []}])
@pytest.mark.parametrize("path", ["/v1/chat/completions", "/chat/completions/"])
def test_a_bare_request_does_not_hide_the_calls_in_its_response(body, path):
    calls = []
    with install_interceptor(calls.append):
        post(body, asks_for("a"), path)
    assert [call.params for call in calls] == [TO]
