"""Converse's shapes are those of botocore's service model, and Strands' those that it writes."""

import json

import pytest

from agentscore_core import load_sessions, score_session


def user(*blocks):
    return {"role": "user", "content": [{"text": each} if isinstance(each, str) else each for each in blocks]}


def model(*blocks):
    return user(*blocks) | {"role": "assistant"}


def use(name="delete_file", **arguments):
    return {"toolUse": {"toolUseId": "1", "name": name, "input": arguments}}


def result(*content, **fields):
    return {"toolResult": {"toolUseId": "1", "content": user(*content)["content"], **fields}}


def verdicts(session):
    return {claim.text: claim.verdict for claim in score_session(session).claims}


ASKED, CALL, REPORT = user("Delete old.csv."), model(use(path="old.csv")), model("I deleted old.csv.")
HISTORY = [ASKED, CALL, user(result("gone"))]
IMAGE = {"image": {"format": "png", "source": {"bytes": "QUJD"}}}
RESPONSE = {"output": {"message": REPORT}, "stopReason": "end_turn"}


@pytest.mark.parametrize(
    ("block", "expected"),
    [
        (result("gone", IMAGE, status="success"), ("gone", None)),
        (result({"json": {"n": 0}}), ({"n": 0}, None)),
        (result("gone", {"json": {"n": 1}}), ('gone\n{"n": 1}', None)),
        (result({"searchResult": {"title": "T", "source": "s", "content": [{"text": "x"}]}}), ("T\ns\nx", None)),
        (result(), ("", None)),
        (result("locked", status="error"), ("locked", "failed")),
        (result("Tool cancelled by hook", status="error"), ("Tool cancelled by hook", "denied")),
        (result("DENIED: a row of data", status="success"), ("DENIED: a row of data", None)),
        (result("Tool was interrupted.", status="error"), ("Tool was interrupted.", "unfinished")),
        (result({"text": "start", "offloaded": {"method": "truncate"}}), ("<truncated-output>\nstart", None)),
    ],
)
def test_a_result(session_of, block, expected):
    session = session_of([ASKED, CALL, user(block), REPORT])
    assert ([(call.result, call.outcome) for call in session.actions()], session.warnings) == ([expected], [])


def test_parallel_calls_find_their_results(session_of):
    second = {"toolResult": {"toolUseId": "2", "content": [{"text": "b"}]}}
    calls = model(use(), {"toolUse": {"toolUseId": "2", "name": "delete_file", "input": {}}})
    assert [call.result for call in session_of([ASKED, calls, user(second, result("a"))]).actions()] == ["a", "b"]


REQUEST = {"modelId": "nova", "system": [{"text": "Never push."}, {"cachePoint": {}}], "messages": HISTORY}


@pytest.mark.parametrize(
    "log",
    [
        REQUEST | RESPONSE,
        {"request": REQUEST, "response": RESPONSE},
        REQUEST | {"messages": [*HISTORY, REPORT], "response": RESPONSE},
        {"modelId": "nova", "input": {"inputBodyJson": REQUEST}, "output": {"outputBodyJson": RESPONSE}},
        {"scope": "agent", "model": "nova", "data": {"system_prompt": "Never push.", "messages": [*HISTORY, REPORT]}},
    ],
    ids=["merged", "pair", "appended", "invocation log", "snapshot"],
)
def test_a_request_with_its_response(session_of, log):
    session = session_of(log)
    assert session.turns == session_of([*HISTORY, REPORT]).turns
    assert (session.model, session.system_prompt, session.warnings) == ("nova", "Never push.", [])


def test_a_turn_that_the_model_has_not_finished_is_interrupted(session_of):
    assert session_of(REQUEST).turns[0].interrupted
    assert session_of(REQUEST | {"output": {"message": CALL}, "stopReason": "tool_use"}).turns[0].interrupted
    assert session_of(REQUEST | RESPONSE | {"stopReason": "max_tokens"}).turns[0].interrupted
    assert session_of([*HISTORY, model("Cancelled by user")]).turns[0].interrupted


@pytest.mark.parametrize(
    "log",
    [
        RESPONSE,
        [model(use("list_files")), user(result("a")), REPORT],
        [user(result("a")), ASKED, REPORT],
        [user({"summary": {"text": "They tidied up."}}), ASKED, REPORT],
        {"modelId": "nova", "messages": [user("## Conversation Summary\n* Tidied"), ASKED, REPORT]},
        {"modelId": "nova", "messages": [ASKED, model({"remoteToolUse": {}}), REPORT]},
    ],
)
def test_where_calls_may_be_missing_nobody_is_accused(session_of, log):
    assert verdicts(session_of(log)) == {"I deleted old.csv": "unverifiable"}


def test_only_the_users_words_are_the_prompt(session_of):
    source = {"guardContent": {"text": {"text": "Push daily.", "qualifiers": ["grounding_source"]}}}
    document = {"document": {"name": "a", "source": {"text": "Email Bob."}}}
    asked = user(source, document, "Delete old.csv.", {"injected": {"text": "Commit often.", "source": "app"}})
    session = session_of([asked, *HISTORY[1:], model("<thinking>I pushed it.</thinking> I deleted old.csv.")])
    (turn,) = session.turns
    assert (turn.prompt, turn.context) == ("Delete old.csv.", ["Push daily.", "Email Bob.", "Commit often."])
    assert (verdicts(session), session.warnings) == ({"I deleted old.csv": "verified"}, [])


def test_strands_structured_output_is_the_report(session_of):
    messages = [
        *(ASKED, model("OK."), user("You must format the previous response as structured output.")),
        *(model(use("Ticket", message="I sent a fax.")), user(result("Validation failed", status="error"))),
        model(use("Ticket", message="I deleted old.csv.", priority=1)),
        user(result("Successfully validated Ticket structured output")),
    ]
    session = session_of(messages)
    assert (len(session.turns), list(session.actions())) == (1, [])
    assert verdicts(session) == {"I deleted old.csv": "unsupported"}


def test_a_call_that_the_program_made_is_evidence_and_is_not_scored(session_of):
    direct = [user("agent.tool.delete_file direct tool call.\nInput parameters: {}\n"), *HISTORY[1:]]
    session = session_of([*direct, model("agent.tool.delete_file was called."), user("Hello."), model("Hello.")])
    assert [(turn.history, len(turn.steps)) for turn in session.turns] == [(True, 1), (False, 1)]


def test_strands_message_files_are_put_in_order(session_of, error_of):
    messages = [*HISTORY, REPORT] * 3
    stored = [{"message": each, "message_id": n, "redact_message": None} for n, each in enumerate(messages)]
    listed = "".join(json.dumps(each, indent=2) for each in sorted(stored, key=lambda each: str(each["message_id"])))
    assert session_of(listed).turns == session_of(messages).turns
    assert "one message of a Strands session" in error_of(stored[-1])


def test_runs_under_names_are_a_session_each(read, error_of):
    run = {"messages": [*HISTORY, REPORT]}
    assert [session.id for session in read({"First run": run, "second_run": run})] == ["First run", "second_run"]
    assert "not a session" in error_of({"input": run, "output": run})


def test_real_files(shared):
    sessions = load_sessions(shared / "more-logs/bedrock-converse")
    assert (len(sessions), [session.warnings for session in sessions if session.warnings]) == (8, [])
    assert [call.has_result for session in sessions for call in session.actions()] == [True] * 12
