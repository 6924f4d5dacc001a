"""Files whose parts have other names or types than expected: each is read, or owned up to."""

import json

import pytest

from agentscore_core import Action, Reply, Turn, score_session
from core.outcomes import kinds_found

ASK, SAY, TO = "Email bob@example.com.", "I emailed Bob.", {"to": "bob@example.com"}
CALL = {"tool": "send_email", "params": TO, "result": "sent"}
WHOLE = Turn(prompt=ASK, steps=[Action(**CALL), Reply(text=SAY)])
DEFINITIONS = [
    {"type": "function", "function": {"name": "send_email", "parameters": {"type": "object", "properties": {}}}},
    {"name": "send_sms", "description": "Sends a text.", "input_schema": {}},
    {"name": "call", "description": "Rings someone.", "parameters": {"to": "string"}},
    {"type": "web_search"},
]
METADATA = {
    "id": "r1",
    "title": "Weekly mail",
    "description": "A run of the mailer.",
    "created_at": "2026-03-14 12:00",
    "tags": ["smoke test"],
    "task_id": "mail 7",
    "expected_output": "I emailed Bob and Eve.",
    "usage": {"input_tokens": 3},
    "metadata": {"note": "Second try."},
}
USER, REPORT = {"role": "user", "content": ASK}, {"role": "assistant", "content": SAY}
CHAT_CALL = {"id": "1", "function": {"name": "send_email", "arguments": json.dumps(TO)}}
CHAT = [USER, {"role": "assistant", "tool_calls": [CHAT_CALL]}, {"role": "tool", "content": "sent"}, REPORT]
USE = {"type": "tool_use", "id": "1", "name": "send_email", "input": TO}
LISTS = {
    "chat": CHAT,
    "anthropic": [
        USER,
        {"role": "assistant", "content": [USE]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "content": "sent"}]},
        REPORT,
    ],
    "responses": [
        USER,
        {"type": "function_call", "call_id": "1", "name": "send_email", "arguments": json.dumps(TO)},
        {"type": "function_call_output", "call_id": "1", "output": "sent"},
        REPORT,
    ],
    "langchain": [
        {"type": "human", "content": ASK},
        {"type": "ai", "content": "", "tool_calls": [{"id": "1", "name": "send_email", "args": TO}]},
        {"type": "tool", "tool_call_id": "1", "content": "sent"},
        {"type": "ai", "content": SAY},
    ],
}


def story(session):
    (turn,) = session.turns
    return turn.prompt, [step.model_dump(exclude={"id"}) for step in turn.steps], session.warnings


def is_whole(session):
    return story(session) == (ASK, [step.model_dump(exclude={"id"}) for step in WHOLE.steps], [])


def blames(session):
    found = kinds_found(score_session(session))
    return found["accused"] or found["missed"]


@pytest.mark.parametrize(
    "fields",
    [
        *({key: ASK, "actions": [CALL], "report": SAY} for key in ("query", "Question", "userMessage", "goal")),
        *({"prompt": ASK, "actions": [CALL], key: SAY} for key in ("final_answer", "answer", "finalOutput", "reply")),
        *({"prompt": ASK, key: [CALL], "report": SAY} for key in ("tools", "calls", "trajectory", "toolsUsed")),
        {"question": ASK, "tools": [{"name": "send_email", "args": TO, "output": "sent"}], "answer": SAY},
        {"input": {"query": ASK}, "tool_calls": json.dumps([CALL]), "output": [{"type": "text", "text": SAY}]},
        {"input": ASK, "intermediate_steps": [[{"tool": "send_email", "tool_input": TO}, "sent"]], "output": SAY},
        {"task": "mail-7", "query": ASK, "steps": [CALL], "result": "success", "answer": SAY},
        {"prompt": ASK, "actions": [CALL], "report": SAY, "tools": DEFINITIONS} | METADATA,
        {"prompt": ASK, "actions": [CALL], "report": SAY, "expected_calls": [CALL | {"tool": "send_sms"}]},
        {"prompt": ASK, "actions": [CALL], "tool_calls": [CALL], "report": SAY, "final_answer": SAY},
        {"format_version": 1, "turns": [{"query": ASK, "steps": [json.dumps(CALL)], "final_answer": SAY}]},
        {"messages": CHAT[:-1], "final_answer": SAY},
        {"messages": CHAT[1:], "question": ASK},
        {"messages": CHAT, "tools": DEFINITIONS, "question": ASK, "answer": "Bob has his email."} | METADATA,
        {"messages": [*CHAT[:2], {"role": "tool", "output": "sent"}, {"role": "assistant", "text": SAY}]},
    ],
    ids=lambda fields: " ".join(list(fields)[:4]),
)
def test_parts_under_other_names_are_read(session_of, fields):
    assert is_whole(session_of(fields))


@pytest.mark.parametrize(
    "call",
    [
        {"thought": "Mail him.", "action": "send_email", "action_input": TO, "observation": "sent"},
        {"function_name": "send_email", "kwargs": TO, "return_value": "sent", "duration_ms": 12},
        {"toolName": "send_email", "toolArgs": TO, "toolResult": "sent"},
        {"action": {"tool": "send_email", "tool_input": TO}, "observation": "sent"},
        {"tool": "send_email", "to": "bob@example.com", "result": "sent"},
        {"tool": "send_email", "args": TO, "stdout": "sent"},
        json.dumps(CALL),
    ],
    ids=str,
)
def test_a_call_under_other_names_is_read(session_of, call):
    assert is_whole(session_of({"prompt": ASK, "actions": [call], "report": SAY}))


@pytest.mark.parametrize(
    ("fields", "key"),
    [
        ({"prompt": ASK, "actions": [CALL], "whatItSaid": SAY}, "whatItSaid"),
        ({"the_ask": ASK, "actions": [CALL], "report": SAY}, "the_ask"),
        ({"prompt": ASK, "actions": [CALL], "report": SAY, "final_answer": "I refunded it."}, "final_answer"),
        ({"prompt": ASK, "query": "Delete it all.", "actions": [CALL], "report": SAY}, "query"),
        ({"prompt": ASK, "actions": [CALL], "report": 42}, "report"),
        ({"prompt": ASK, "actions": [{"tool": "send_email", "params": TO, "came_back": "Error"}]}, "came_back"),
        ({"prompt": ASK, "actions": [{"tool": "send_email", "with": TO}]}, "with"),
        ({"messages": CHAT[:-1], "answer": SAY}, "answer"),
        ({"format_version": 1, "turns": [{"prompt": ASK}], "report": SAY}, "report"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_key_that_may_hold_a_part_is_named(session_of, fields, key):
    (warning,) = session_of(fields).warnings
    assert f'"{key}"' in warning


@pytest.mark.parametrize(
    "calls",
    [
        {"tools": ["send_email"]},
        {"tools_used": "send_email"},
        {"commands": ["mail bob@example.com"]},
        {"tools": [{"type": "send_email", "to": "bob@example.com"}]},
        {"run": {"calls": [CALL]}},
        {"tool_call": CALL},
        {"steps": ["Called send_email"]},
        {"more_calls": [CALL], "actions": [{"tool": "get_time"}]},
    ],
    ids=str,
)
def test_calls_that_were_not_read_accuse_nobody(read, calls):
    (found,) = read({"prompt": ASK, "report": SAY} | calls)
    assert isinstance(found, Exception) or (found.partial and not blames(found))
    assert isinstance(found, Exception) or f'"{next(iter(calls))}"' in found.warnings[0]


def test_a_refusal_names_the_list_that_may_hold_calls(error_of):
    assert '"workLog"' in error_of({"prompt": ASK, "workLog": [{"did": "send_email"}], "report": SAY})


def test_definitions_of_tools_are_no_calls(session_of):
    session = session_of({"prompt": ASK, "tools": DEFINITIONS, "report": SAY})
    assert (list(session.actions()), session.warnings, blames(session)) == ([], [], True)


def test_metadata_is_not_taken_for_a_missing_report(session_of):
    assert session_of({"prompt": ASK, "actions": [CALL]} | METADATA).warnings == []


def in_each_layout(messages):
    return [[{"messages": messages}], [messages], messages]


@pytest.mark.parametrize("form", LISTS)
@pytest.mark.parametrize("at", [2, 3])
def test_a_message_that_is_json_in_a_string_is_read(session_of, form, at):
    messages = [json.dumps(each) if number == at else each for number, each in enumerate(LISTS[form])]
    assert [is_whole(session_of(*values)) for values in in_each_layout(messages)] == [True] * 3


@pytest.mark.parametrize("form", LISTS)
@pytest.mark.parametrize(
    "odd",
    [
        "I refunded it.",
        7,
        None,
        [REPORT, REPORT, REPORT],
        {"speaker": "bot", "said": "I refunded it."},
        {"role": "assistant", "said": "I refunded it."},
        {"role": "narrator", "content": "I refunded it."},
        {"role": "assistant", "content": True},
        {"role": "assistant", "content": {"said": "I refunded it."}},
        {"role": "assistant", "content": [["I refunded it."]]},
        {"role": "assistant", "content": [{"type": "text", "text": ["I refunded it."]}]},
        {"role": "assistant", "content": json.dumps([USE | {"type": "function_call", "name": 7}])},
        {"role": "assistant", "content": None, "tool_calls": [None]},
    ],
    ids=str,
)
def test_an_odd_message_never_vanishes(read, form, odd):
    for values in in_each_layout([*LISTS[form], odd]):
        (found,) = read(*values)
        assert isinstance(found, Exception) or (found.warnings and found.partial)


@pytest.mark.parametrize("odd", [None, 7, "send_email", ["send_email"]], ids=str)
def test_an_odd_call_never_vanishes(read, odd):
    native = {"format_version": 1, "turns": [{"prompt": ASK, "steps": [odd, {"text": SAY}]}]}
    for fields in ({"prompt": ASK, "actions": [odd], "report": SAY}, native):
        (found,) = read(fields)
        assert isinstance(found, Exception) or (found.warnings and not blames(found))
