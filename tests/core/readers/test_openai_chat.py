import pytest

from agentscore_core.readers.formats.openai_chat import decode_messages


def user(content="Send it"):
    return {"role": "user", "content": content}


def says(content="Sent."):
    return {"role": "assistant", "content": content}


def calls(*pairs, arguments="{}"):
    listed = [{"id": id, "type": "function", "function": {"name": name, "arguments": arguments}} for id, name in pairs]
    return {"role": "assistant", "content": None, "tool_calls": listed}


def result(id, content, **more):
    return {"role": "tool", "tool_call_id": id, "content": content, **more}


CHAT = [user(), calls(("1", "send"), arguments='{"to": "bob"}'), result("1", "queued"), says()]


@pytest.mark.parametrize("values", [[CHAT], [{"messages": CHAT}], CHAT], ids=["list", "object", "one a line"])
def test_every_envelope_gives_the_same_turn(session_of, values):
    session = session_of(*values)
    (turn,) = session.turns
    call, reply = turn.steps
    assert (session.id, turn.prompt, reply.text) == ("log", "Send it", "Sent.")
    assert (call.tool, call.params, call.result, call.outcome) == ("send", {"to": "bob"}, "queued", None)
    assert decode_messages(CHAT).turns == session.turns


def test_sessions_without_an_id_are_numbered(read):
    assert [s.id for s in read({"id": 7, "messages": CHAT}, {"messages": CHAT}, CHAT)] == ["7", "log:2", "log:3"]
    assert [s.id for s in read([CHAT, {"messages": CHAT}])] == ["log:1", "log:2"]


def test_only_opening_system_messages_are_the_system_prompt():
    opening = [{"role": "system", "content": "Be brief."}, {"role": "developer", "content": "Never pay."}]
    session = decode_messages([*opening, *CHAT, {"role": "system", "content": "It is noon."}, user("Again")])
    assert session.system_prompt == "Be brief.\n\nNever pay."
    assert [(turn.prompt, turn.context) for turn in session.turns] == [("Send it", []), ("Again", ["It is noon."])]


def test_only_visible_text_is_kept():
    parts = [{"type": "text", "text": "Look"}, {"type": "image_url", "image_url": {"url": "data:AAAA"}}]
    refusal = {"role": "assistant", "content": None, "refusal": "No."}
    (turn,) = decode_messages([user(parts), says("<think>I sent it?</think>Hm."), refusal]).turns
    assert (turn.prompt, [step.text for step in turn.steps]) == ("Look", ["Hm.", "No."])


def test_reasoning_that_is_cut_off_or_was_opened_by_the_template_is_no_reply():
    (turn,) = decode_messages([user(), says("<think>I sent it"), says("I sent it?\n</think>\nNot yet.")]).turns
    assert "".join(step.text for step in turn.steps) == "Not yet."


@pytest.mark.parametrize(
    ("arguments", "params"),
    [
        ({"a": 1}, {"a": 1}),
        ('"{\\"a\\": 1}"', {"a": 1}),
        ('{"a": NaN}', {"a": None}),
        ('{"a": ', {"input": '{"a": '}),
        ("[1]", {"input": "[1]"}),
        ("", {}),
        (None, {}),
    ],
)
def test_arguments(arguments, params):
    (call,) = decode_messages([calls(("1", "f"), arguments=arguments)]).actions()
    assert call.params == params


@pytest.mark.parametrize(
    ("messages", "results"),
    [
        ([calls(("1", "a"), ("2", "b")), result("2", "B"), result("1", "A")], ["A", "B"]),
        ([calls(("1", "a")), user(), calls(("1", "b")), result("1", "B")], [None, "B"]),
        ([calls(("1", "a"), ("1", "b")), result("1", "A"), result("1", "B")], ["A", "B"]),
        ([calls((None, "a"), (None, "b")), result(None, "A"), result(None, "B")], ["A", "B"]),
        ([calls((None, "a"), (None, "b")), result(None, "B", name="b")], [None, "B"]),
        ([{"role": "assistant", "function_call": {"name": "a"}}, {"role": "function", "content": "A"}], ["A"]),
        ([calls(("1", "a")), result("1", [{"type": "text", "text": "A"}])], ["A"]),
        (
            [calls(("1", "a")), result("1", [{"type": "file", "n": 1}, {"n": 2}])],
            [[{"type": "file", "n": 1}, {"n": 2}]],
        ),
    ],
)
def test_results_find_their_calls(messages, results):
    session = decode_messages(messages)
    assert [call.result for call in session.actions()] == results
    assert [call.outcome for call in session.actions()] == [None if found else "unfinished" for found in results]
    assert not session.partial


def test_a_flagged_result_failed():
    (call,) = decode_messages([calls(("1", "a")), result("1", "no", is_error=True)]).actions()
    assert call.outcome == "failed"


def test_a_result_without_its_call_shows_that_calls_are_missing():
    session = decode_messages([user(), calls(("1", "a")), result("9", "sent"), says()])
    assert session.partial
    assert [call.outcome for call in session.actions()] == ["unfinished"]


@pytest.mark.parametrize(
    "messages",
    [
        [says([{"type": "toolCall", "name": "send"}])],
        [says([{"toolUse": {"name": "send"}}])],
        [{"role": "assistant", "content": "", "toolInvocations": [{"toolName": "send"}]}],
        [{"role": "assistant", "parts": [{"type": "tool-send"}]}],
        [says("send()"), {"role": "ipython", "content": "ok"}],
        [says("Action: send"), user("Observation: ok")],
    ],
)
def test_calls_in_another_form_are_refused(error_of, messages):
    assert "format" in error_of([user(), *messages, says()])


def test_calls_beside_the_messages_are_refused(error_of):
    assert "outside the messages" in error_of({"messages": [user(), says()], "tool_calls": [{"name": "send"}]})


def test_a_call_that_is_only_imitated_is_a_reply(session_of):
    session = session_of([user(), says('<tool_call>{"name": "send"}</tool_call> Sent.')])
    assert [step.type for step in session.turns[0].steps] == ["reply"]
