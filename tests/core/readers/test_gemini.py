import pytest

from agentscore_core.readers.fields import fields_of
from agentscore_core.readers.formats import gemini


def user(*parts):
    return {"role": "user", "parts": [{"text": part} if isinstance(part, str) else part for part in parts]}


def model(*parts):
    return user(*parts) | {"role": "model"}


def call(name, **more):
    return {"functionCall": {"name": name, "args": {}, **more}}


def answer(name, response, **more):
    return {"functionResponse": {"name": name, "response": response, **more}}


def steps(session):
    return [step.text if step.type == "reply" else (step.outcome, step.result) for step in session.turns[-1].steps]


def test_calls_without_ids_pair_by_name_and_order(session_of):
    answers = user(answer("time", {"result": 3}), answer("sky", {"result": 1}), answer("sky", {"result": 2}))
    session = session_of([user("Go."), model(call("sky"), call("sky"), call("time"), call("wind")), answers])
    assert steps(session) == [(None, 1), (None, 2), (None, 3), ("unfinished", None)]


def test_calls_with_ids_pair_by_id(session_of):
    answers = user(answer("sky", {"output": 2}, id="b"), answer("sky", {"output": 1}, id="a"))
    session = session_of([user("Go."), model(call("sky", id="a"), call("sky", id="b")), answers])
    assert steps(session) == [(None, 1), (None, 2)]


@pytest.mark.parametrize(
    ("response", "step"),
    [
        ({"error": "No such city."}, ("failed", "No such city.")),
        ({"error": None, "output": "Sunny."}, (None, "Sunny.")),
        ('{"error": "No such city."}', ("failed", "No such city.")),
        (
            {"sky": "clear", "map": {"mimeType": "a", "data": "AAAA"}},
            (None, {"sky": "clear", "map": {"mimeType": "a"}}),
        ),
    ],
)
def test_how_a_call_ended(session_of, response, step):
    answers = user(answer("sky", response)) | {"role": "function"}
    assert steps(session_of([user("Go."), model(call("sky")), answers])) == [step]


def test_a_result_of_another_tool_is_stray(session_of):
    session = session_of([user("Go."), model(call("sky")), user(answer("time", {"result": 3}))])
    assert (steps(session), session.partial) == ([("unfinished", None)], True)


def test_text_beside_a_result_is_a_prompt(session_of):
    session = session_of([user("Go."), model(call("sky")), user(answer("sky", {}), "Stop.")])
    assert [turn.prompt for turn in session.turns] == ["Go.", "Stop."]


def test_a_dump_of_the_python_sdk(session_of):
    unset = {"text": None, "function_call": None, "function_response": None}
    asks = model(unset | {"text": "Hm.", "thought": True}, unset | {"function_call": {"name": "sky"}})
    answers = user(unset | {"function_response": {"name": "sky", "response": {"result": 1}}})
    session = session_of({"contents": [user("Go."), asks, answers], "config": {"system_instruction": "Be brief."}})
    assert (steps(session), session.system_prompt) == ([(None, 1)], "Be brief.")


@pytest.mark.parametrize(("text", "kept"), [("Never pay.", "Never pay."), ("You are Gemini CLI, an agent.", None)])
def test_the_system_instruction(session_of, text, kept):
    assert session_of({"systemInstruction": user(text), "contents": [{"parts": {"text": "Go."}}]}).system_prompt == kept


def test_a_streamed_reply_is_joined(session_of):
    assert steps(session_of([user("Go."), model("The tes"), model("ts pass."), model("Bye.")])) == [
        "The tests pass.\nBye."
    ]


def test_a_request_with_its_response(session_of):
    response = {"candidates": [{"content": model("Done.")}, {"content": model("Other.")}], "modelVersion": "g"}
    session = session_of({"request": {"contents": "Go."}, "response": response})
    assert (session.turns[0].prompt, steps(session), session.model, session.partial) == ("Go.", ["Done."], "g", False)


def test_a_response_alone_is_partial(session_of):
    assert session_of({"candidates": [{"content": model("Done.")}]}).partial


def test_a_response_with_the_sdks_own_calls(session_of):
    history = [user("Go."), model(call("sky")), user(answer("sky", {"result": 1}))]
    session = session_of({"candidates": [{"content": model("Done.")}], "automatic_function_calling_history": history})
    assert (steps(session), session.partial) == ([(None, 1), "Done."], False)


def test_a_blocked_response_is_an_interruption(session_of):
    assert session_of({"contents": [user("Go.")], "candidates": [{"finishReason": "SAFETY"}]}).turns[0].interrupted


def test_code_that_the_api_ran(session_of):
    ran = model(
        {"executableCode": {"code": "1/0"}}, {"codeExecutionResult": {"outcome": "OUTCOME_FAILED", "output": "!"}}
    )
    assert steps(session_of([user("Go."), ran])) == [("failed", "!")]


def test_a_chat_saved_by_gemini_cli(session_of):
    setup = "This is the Gemini CLI. We are setting up the context.\nI'm currently working in the directory: /srv"
    session = session_of({"history": [user(setup), model("Got it. Thanks for the context!"), user("Go.")]})
    assert ([turn.prompt for turn in session.turns], session.cwd) == (["Go."], "/srv")


@pytest.mark.parametrize("part", [{"type": "text", "text": "Go."}, {"kind": "text", "text": "Go."}, {"content": "Go."}])
def test_other_formats_with_parts_are_not_taken(part):
    assert not gemini.matches(fields_of({"messages": [user(part)]}))


@pytest.mark.parametrize("other", [5, {"role": "assistant", "content": "Hi."}, {"role": "critic", "parts": []}])
def test_a_foreign_message_is_refused(error_of, other):
    assert "message 2: " in error_of({"contents": [user("Go."), other]})
