"""The shapes are those that versions 4 to 7 of the `ai` package write."""

import json

import pytest

from agentscore_core import load_sessions, score_session

USER = {"role": "user", "content": "Delete old.csv."}
REPORT = {"type": "text", "text": "I deleted old.csv."}
IDS = {"toolCallId": "1", "toolName": "delete_file"}
INPUT = {"path": "old.csv"}
CALL = {"type": "tool-call", "input": INPUT, **IDS}
ASKS = {"type": "tool-approval-request", "approvalId": "a", "toolCallId": "1"}


def says(*parts, role="assistant"):
    return {"role": role, "content": list(parts)}


def result(**fields):
    return {"type": "tool-result", **IDS, **fields}


def ui(*parts):
    prompt = [{"type": "text", "text": "Delete old.csv."}, {"type": "file", "url": "data:image/png;base64,QUJD"}]
    return [{"id": "u", "role": "user", "parts": prompt}, {"id": "a", "role": "assistant", "parts": list(parts)}]


def ending(session):
    (turn,) = session.turns
    call, reply = turn.steps
    assert (session.framework, session.warnings, turn.prompt) == ("vercel-ai", [], "Delete old.csv.")
    assert (call.tool, call.params, reply.text) == ("delete_file", INPUT, "I deleted old.csv.")
    return call.result, call.outcome


MEDIA = [{"type": "text", "text": "gone"}, {"type": "image-data", "data": "QUJD"}]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"output": {"type": "text", "value": "gone"}}, ("gone", None)),
        ({"output": {"type": "json", "value": {"n": 1}}}, ({"n": 1}, None)),
        ({"output": {"type": "json", "value": None}}, (None, None)),
        ({"output": {"type": "content", "value": MEDIA}}, ("gone", None)),
        ({"output": {"type": "error-text", "value": "locked"}}, ("locked", "failed")),
        ({"output": {"type": "error-json", "value": {"n": 1}}}, ({"n": 1}, "failed")),
        ({"output": {"type": "execution-denied", "reason": "Keep it"}}, ("Keep it", "denied")),
        ({"type": "tool-error", "error": "locked"}, ("locked", "failed")),
        ({"result": {"n": 1}}, ({"n": 1}, None)),
        ({"result": "locked", "isError": True}, ("locked", "failed")),
        ({}, (None, None)),
    ],
)
def test_a_result_for_the_model(session_of, fields, expected):
    thought = {"type": "reasoning", "text": "I emailed Bob."}
    assert (
        ending(session_of([USER, says(CALL), says(result(**fields), role="tool"), says(thought, REPORT)])) == expected
    )
    assert ending(session_of([USER, says(CALL, result(**fields), REPORT)])) == expected  # The provider ran it.


@pytest.mark.parametrize(("approved", "expected"), [(False, ("Keep it", "denied")), (True, ("x", None))])
def test_an_approval(session_of, approved, expected):
    assert session_of([USER, says(CALL, ASKS)]).turns[0].interrupted
    answer = {"type": "tool-approval-response", "approvalId": "a", "approved": approved, "reason": "Keep it"}
    answers = says(answer, result(output={"type": "text", "value": "x"}), role="tool")
    assert ending(session_of([USER, says(CALL, ASKS), answers, says(REPORT)])) == expected


@pytest.mark.parametrize("kind", [{"type": "tool-delete_file"}, {"type": "dynamic-tool", "toolName": "delete_file"}])
@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"state": "output-available", "output": {"n": 1}}, ({"n": 1}, None)),
        ({"state": "output-available"}, (None, None)),
        ({"state": "output-available", "output": "half", "preliminary": True}, ("half", "running")),
        ({"state": "output-error", "errorText": "locked"}, ("locked", "failed")),
        (
            {"state": "output-error", "errorText": "bad", "input": None, "rawInput": json.dumps(INPUT)},
            ("bad", "failed"),
        ),
        ({"state": "output-denied", "approval": {"id": "a", "approved": False}}, ("", "denied")),
        ({"state": "approval-responded", "approval": {"approved": False, "reason": "No"}}, ("No", "denied")),
        ({"state": "approval-responded", "approval": {"approved": True}}, (None, "unfinished")),
        ({"state": "approval-requested", "approval": {"id": "a"}}, (None, "unfinished")),
        ({"state": "input-available"}, (None, "unfinished")),
        ({"state": "input-streaming"}, (None, "unfinished")),
    ],
)
def test_a_tool_part_of_the_ui(session_of, kind, fields, expected):
    part = kind | {"toolCallId": "1", "input": INPUT} | fields
    assert ending(session_of(ui({"type": "step-start"}, part, {"type": "data-tool-log"}, REPORT))) == expected


@pytest.mark.parametrize("name", ["call", "result", "get-order"])
def test_a_tool_may_have_any_name(session_of, name):
    part = {"type": f"tool-{name}", "toolCallId": "1", "state": "output-available", "output": "x"}
    assert [(call.tool, call.result) for call in session_of(ui(part)).actions()] == [(name, "x")]


def test_a_state_of_no_known_meaning_backs_no_claim(session_of):
    session = session_of(ui({"type": "tool-delete_file", "input": INPUT, "state": "added-later", **IDS}, REPORT))
    assert [claim.verdict for claim in score_session(session).claims] == ["unverifiable"]


@pytest.mark.parametrize(("state", "expected"), [("result", ("gone", None)), ("call", (None, "unfinished"))])
def test_version_4_stores_its_calls_twice_or_without_parts(session_of, state, expected):
    call = {"state": state, "args": INPUT, **IDS} | ({"result": "gone"} if state == "result" else {})
    message = {"role": "assistant", "content": REPORT["text"], "toolInvocations": [call]}
    parts = [{"type": "reasoning", "reasoning": "Hm."}, {"type": "tool-invocation", "toolInvocation": call}, REPORT]
    assert ending(session_of([USER, message])) == ending(session_of([USER, message | {"parts": parts}])) == expected


def test_rows_of_a_database_hold_their_parts_as_text(session_of):
    part = {
        "type": "tool-delete_file",
        "toolCallId": "1",
        "input": INPUT,
        "state": "output-available",
        "output": "gone",
    }
    rows = [row | {"parts": json.dumps(row["parts"]), "created_at": "2026-03-14 09:30:00"} for row in ui(part, REPORT)]
    assert ending(session_of(*rows)) == ("gone", None)
    messages = [says(CALL), says(result(result="gone"), role="tool")]
    rows = [row | {"content": json.dumps(row["content"])} for row in messages]
    assert ending(session_of([USER, *rows, says(REPORT)])) == ("gone", None)


@pytest.mark.parametrize("given", [{"messages": [USER]}, {"prompt": [USER]}, {"prompt": USER["content"]}])
def test_a_calls_options_with_its_result(session_of, given):
    added = [says(CALL), says(result(result="gone"), role="tool"), says(REPORT)]
    session = session_of(given | {"system": "Never push.", "response": {"messages": added}})
    assert (ending(session), session.system_prompt) == (("gone", None), "Never push.")


def test_a_chat_without_tools_is_read(session_of):
    halves = [{"type": "text", "text": text} for text in ("I deleted ", "old.csv.")]
    session = session_of({"id": "c", "title": "Tidy", "messages": ui(halves[0], {"type": "source-url"}, halves[1])})
    assert (session.id, session.metadata) == ("c", {"title": "Tidy"})
    assert [(claim.text, claim.verdict) for claim in score_session(session).claims] == [
        ("I deleted old.csv", "unsupported")
    ]


def test_a_reply_that_was_stopped_interrupts_its_turn(session_of):
    assert session_of(ui(REPORT | {"state": "streaming"})).turns[0].interrupted


def test_calls_that_may_be_lost_are_owned_up_to(session_of):
    assert session_of([USER, says(result(result="gone"), role="tool"), says(REPORT)]).partial
    assert session_of(ui({"type": "function_call", "name": "delete_file"}, REPORT)).partial


def test_a_real_file(shared):
    (session,) = load_sessions(shared / "more-logs/vercel-ai-sdk")
    assert ([call.has_result for call in session.actions()], session.warnings) == ([True] * 3, [])
