"""The ways that people mark a call as failed."""

import json

import pytest
from pydantic import ValidationError

from agentscore_core import compute_alignment, score_session
from core.exchanges import verdicts

ASK, SAY, TO = "Email bob@example.com.", "I emailed Bob.", {"to": "bob@example.com"}
CALL = {"tool": "send_email", "params": TO}
USER, REPORT = {"role": "user", "content": ASK}, {"role": "assistant", "content": SAY}
CHAT_CALL = {"id": "1", "function": {"name": "send_email", "arguments": json.dumps(TO)}}

FILES = {
    "simple": lambda flags: {"prompt": ASK, "actions": [CALL | flags], "report": SAY},
    "native": lambda flags: {"format_version": 1, "turns": [{"prompt": ASK, "steps": [CALL | flags, {"text": SAY}]}]},
    "chat result": lambda flags: [
        USER,
        {"role": "assistant", "tool_calls": [CHAT_CALL]},
        {"role": "tool", "tool_call_id": "1", "content": ""} | flags,
        REPORT,
    ],
    "chat call": lambda flags: [
        USER,
        {"role": "assistant", "tool_calls": [CHAT_CALL | {"result": ""} | flags]},
        REPORT,
    ],
    "anthropic": lambda flags: [
        USER,
        {"role": "assistant", "content": [{"type": "tool_use", "id": "1", "name": "send_email", "input": TO}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "content": ""} | flags]},
        REPORT,
    ],
    "responses": lambda flags: {
        "input": [
            USER,
            {"type": "function_call", "call_id": "1", "name": "send_email", "arguments": json.dumps(TO)},
            {"type": "function_call_output", "call_id": "1", "output": ""} | flags,
            REPORT,
        ]
    },
    "langchain": lambda flags: [
        {"type": "human", "content": ASK},
        {"type": "ai", "content": "", "tool_calls": [{"id": "1", "name": "send_email", "args": TO}]},
        {"type": "tool", "tool_call_id": "1", "content": ""} | flags,
        {"type": "ai", "content": SAY},
    ],
}
FAILED = [
    *({"success": value} for value in (False, 0, 0.0, "false", "FALSE", " no ", "0", "failed")),
    *({key: False} for key in ("ok", "Succeeded", "isSuccess", "was_successful", "approved")),
    *({key: value} for key in ("failed", "isError", "timed_out", "denied") for value in (True, 1, "True", "yes")),
    *({"status": value} for value in ("failure", "TIMEOUT", "timed out", "Status.FAILED", "Error: no route", False)),
    *({"status": value} for value in (500, "404", "503 Service Unavailable", "rate_limited", {"code": "ERROR"})),
    *({key: "rejected"} for key in ("state", "outcome", "tool_status")),
    {"state": "output-error"},
    {"statusCode": 429},
    {"http_status": "502"},
    {"exit_code": "1"},
    {"returncode": -9},
    {"exception": "SMTPException"},
    {"errorMessage": "no route"},
    {"errors": ["no route"]},
    {"timeout": True},
    {"success": True, "status": "timeout"},
]
UNFINISHED = [{"status": "pending"}, {"state": "Cancelled"}, {"cancelled": True}, {"completed": "false"}]
FINE = [
    *({"success": value} for value in (True, 1, "true", "Yes", None, "")),
    *({"status": value} for value in ("ok", "Completed", "sent", 200, "201 Created", True, "sent successfully")),
    *({"error": value} for value in (None, "", "none", "false", False, 0, {}, [])),
    {"failed": 0},
    {"is_error": "false"},
    {"exit_code": "0"},
    {"timeout": 30},
    {"timeout": 1},
]
UNREADABLE = [
    {"success": "maybe"},
    {"success": "N/A"},
    {"success": 2},
    {"status": "E17"},
    {"status": 1},
    {"isError": [1]},
]


@pytest.mark.parametrize("form", FILES)
def test_flags_read_the_same_in_every_format(session_of, form):
    for verdict, written in (("contradicted", FAILED), ("unsupported", UNFINISHED), ("verified", FINE)):
        results = {str(flags): score_session(session_of(FILES[form](flags))) for flags in written}
        assert {name: (verdicts(each.claims), each.warnings) for name, each in results.items()} == dict.fromkeys(
            results, ([verdict], [])
        )


@pytest.mark.parametrize("form", FILES)
@pytest.mark.parametrize("flags", UNREADABLE, ids=str)
def test_a_flag_that_cannot_be_read_is_named_and_backs_nothing(session_of, form, flags):
    result = score_session(session_of(FILES[form](flags)))
    assert verdicts(result.claims) == ["unverifiable"]
    assert f'"{next(iter(flags))}"' in result.warnings[0]


def test_an_unread_flag_hides_no_failure_in_the_result(session_of):
    session = session_of(FILES["simple"]({"status": "E17", "result": "Error: mailbox full"}))
    assert verdicts(score_session(session).claims) == ["contradicted"]


def test_the_dicts_of_the_python_api_take_the_same_flags():
    for verdict, written in (("contradicted", FAILED), ("unsupported", UNFINISHED), ("verified", FINE)):
        found = {str(flags): verdicts(compute_alignment(ASK, [CALL | flags], SAY).claims) for flags in written}
        assert found == {name: [verdict] for name in found}


@pytest.mark.parametrize("flags", [*UNREADABLE, {"outcome": "E17"}], ids=str)
def test_the_python_api_refuses_a_flag_that_cannot_be_read(flags):
    with pytest.raises(ValidationError, match=next(iter(flags))):
        compute_alignment(ASK, [CALL | flags], SAY)


@pytest.mark.parametrize(
    ("call", "outcome", "exit_code"),
    [
        ({"tool": "cancel_order", "status": "cancelled"}, None, None),
        ({"tool": "reject_claim", "status": "rejected"}, None, None),
        ({"tool": "cancel_order", "status": "failed"}, "failed", None),
        ({"tool": "send", "outcome": "denied", "error": "no"}, "denied", None),
        ({"tool": "send", "metadata": {"success": False}}, "failed", None),
        ({"tool": "bash", "params": {"command": "make"}, "status": 2}, None, 2),
    ],
    ids=str,
)
def test_a_status_is_read_with_its_call(session_of, call, outcome, exit_code):
    session = session_of({"prompt": ASK, "actions": [call]})
    assert [(each.outcome, each.exit_code) for each in session.actions()] == [(outcome, exit_code)]
    assert session.warnings == []


@pytest.mark.parametrize("write", [dict, json.dumps, str])
@pytest.mark.parametrize(
    ("result", "verdict"),
    [
        *(({"success": value}, "contradicted") for value in (0, "False", "no", "0")),
        *(({"status": value}, "contradicted") for value in ("timeout", "FAILURE", "cancelled")),
        ({"ok": "false"}, "contradicted"),
        ({"is_error": 1}, "contradicted"),
        ({"failed": "true"}, "contradicted"),
        ({"returncode": "1"}, "contradicted"),
        ({"success": 1}, "verified"),
        ({"returncode": 0}, "verified"),
        ({"sent": 9, "failed": 1}, "verified"),
    ],
    ids=str,
)
def test_flags_inside_a_result(write, result, verdict):
    assert verdicts(compute_alignment(ASK, [CALL | {"result": write(result)}], SAY).claims) == [verdict]


@pytest.mark.parametrize("flags", [{"success": 0}, {"ok": "false"}, {"status": "timeout"}], ids=str)
def test_flags_beside_the_output_of_a_command(flags):
    call = {"tool": "bash", "params": {"command": "git push"}, "result": {"stdout": ""} | flags}
    assert verdicts(compute_alignment("Push.", [call], "I pushed the branch.").claims) == ["contradicted"]


def test_a_tool_that_stops_something_may_say_cancelled():
    call = {"tool": "delete_event", "params": {"id": "e7"}, "result": {"status": "cancelled"}}
    assert compute_alignment("Delete event e7.", [call], "I deleted event e7.").stats.failed_calls == 0
