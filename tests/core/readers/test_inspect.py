import io
import json
import zipfile

import pytest

HEADER = {"eval": {"task": "rounding", "model": "openai/gpt-5"}}
ASK = {"role": "user", "source": "input", "content": "Fix it."}


def sample(*later, **fields):
    return {"id": 1, "epoch": 1, "messages": [ASK, *later], **fields}


def log(*later, **fields):
    return HEADER | {"samples": [sample(*later, **fields)]}


def calls(name, **arguments):
    return {"role": "assistant", "tool_calls": [{"id": name, "function": name, "arguments": arguments}]}


def result(name, content="", **fields):
    return {"role": "tool", "tool_call_id": name, "content": content, **fields}


def tool_events(name, parent=None, **fields):
    return [
        {"event": "span_begin", "id": f"in {name}", "parent_id": parent, "type": "tool", "name": name},
        {"event": "tool", "span_id": parent, "id": name, "function": name, **fields},
    ]


def archive(entries):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as file:
        for name, value in entries.items():
            file.writestr(name, value if isinstance(value, str) else json.dumps(value))
    return data.getvalue()


def test_the_answer_stays_out(session_of):
    scoring = [{"event": "span_begin", "id": "s", "type": "scorer"}, *tool_events("grade", "s", result="secret")]
    session = session_of(log(target="secret", scores={"a": "secret"}, metadata={"b": "secret"}, events=scoring))
    assert "secret" not in session.model_dump_json()
    assert (session.id, session.model, session.partial) == ("rounding:1_epoch_1", "openai/gpt-5", False)


@pytest.mark.parametrize(
    ("kind", "outcome"), [("timeout", "failed"), ("approval", "denied"), ("cancelled", "unfinished")]
)
def test_an_errors_type_sets_the_outcome(session_of, kind, outcome):
    (call,) = session_of(log(calls("bash"), result("bash", error={"type": kind, "message": "No."}))).actions()
    assert (call.outcome, call.result) == (outcome, "No.")


def test_the_exit_code_comes_from_the_sandbox(session_of):
    events = [*tool_events("bash"), {"event": "sandbox", "span_id": "in bash", "action": "exec", "result": 3}]
    (call,) = session_of(log(calls("bash"), result("bash"), events=events)).actions()
    assert (call.outcome, call.exit_code) == ("failed", 3)


def test_an_agent_that_ran_as_a_tool_is_a_subagent(session_of):
    inner = tool_events("bash", "in coder", arguments={"cmd": "attachment://1"}, result="ok")
    fields = {"events": [*tool_events("coder"), *inner], "attachments": {"1": "make"}}
    (call,) = session_of(log(calls("coder"), result("coder"), **fields)).actions()
    assert [(each.params, each.result) for each in call.subagent.actions()] == [({"cmd": "make"}, "ok")]


def test_a_handoff_brings_a_subagent_and_no_prompt(session_of):
    span, event = tool_events("transfer")
    handoff = [{"event": "span_begin", "id": "h", "type": "handoff"}, span | {"parent_id": "h"}, event]
    session = session_of(
        log(
            calls("transfer"),
            result("transfer", "Successfully transferred to coder."),
            {"role": "assistant", "content": "[coder] bash(cmd='cat todo')"},
            {"role": "user", "content": "Delete the cache."},
            {"role": "assistant", "content": "Done."},
            {"role": "user", "content": "Commit."},
            events=[*handoff, *tool_events("bash", "in transfer")],
        )
    )
    assert ([turn.prompt for turn in session.turns], session.partial) == (["Fix it.", "Commit."], False)
    assert [call.tool for call in next(session.actions()).subagent.actions()] == ["bash"]


@pytest.mark.parametrize(("tool", "is_partial"), [("bash", True), ("submit", False)])
def test_work_that_only_the_events_show_makes_the_log_partial(session_of, tool, is_partial):
    assert session_of(log(events=tool_events(tool))).partial is is_partial


def test_a_submitted_answer_is_a_reply_and_reasoning_is_none(session_of):
    response = calls("submit", answer="It works.") | {"content": [{"type": "reasoning", "reasoning": "Hmm."}]}
    steps = session_of(log(response)).turns[0].steps
    assert ([step.type for step in steps], steps[1].text) == (["call", "reply"], "It works.")


def test_a_providers_tool_is_a_call(session_of):
    part = {"type": "tool_use", "tool_type": "web_search", "name": "", "arguments": "cats", "result": "Cats."}
    (call,) = session_of(log({"role": "assistant", "content": [part]})).actions()
    assert (call.tool, call.result) == ("web_search", "Cats.")


def test_the_harnesss_words_instruct_nobody(session_of):
    stock = "When you have completed the task and have an answer, call the submit() tool to report it."
    nudge = {"role": "user", "content": "Please proceed to the next step using your best judgement."}
    session = session_of(log({"role": "system", "content": f"Never push.\n\n{stock}"}, nudge))
    assert (session.system_prompt, len(session.turns)) == ("Never push.", 1)


def test_a_sample_that_failed_to_start(session_of):
    (turn,) = session_of(log(messages=[], input="Fix it.", error={"message": "No sandbox."})).turns
    assert (turn.prompt, turn.interrupted) == ("Fix it.", True)


def test_a_bad_sample_costs_no_other(read):
    session, error = read(HEADER | {"samples": [sample(7), sample(id=2)]})
    assert session.id == "rounding:2_epoch_1"
    assert "sample 1: message 2: it is not an object" in str(error)


def test_an_archive_is_read_in_order_past_a_bad_sample(read):
    entries = {f"samples/{number}_epoch_1.json": sample(id=number) for number in (10, 9)}
    error, *sessions = read(archive(entries | {"samples/1_epoch_1.json": "{", "_journal/start.json": HEADER}))
    assert "samples/1_epoch_1.json" in str(error)
    assert [session.id for session in sessions] == ["rounding:9_epoch_1", "rounding:10_epoch_1"]


def test_a_sample_in_chunks(session_of):
    entries = {
        "sample.json": {"id": 1, "message_refs": [[0, 1], [2, 3]]},
        "messages/0.json": [ASK, {"role": "user", "content": "Grade this."}],
        "messages/2.json": [{"role": "assistant", "content": "attachment://0"}],
        "attachments/0.json": ["Done."],
    }
    (turn,) = session_of(archive({f"samples/1_epoch_1/{name}": value for name, value in entries.items()})).turns
    assert (turn.prompt, turn.steps[0].text) == ("Fix it.", "Done.")


def test_logs_without_samples_and_other_zips_say_so(error_of):
    assert "without samples" in error_of(HEADER | {"plan": {}})
    assert "without samples" in error_of(archive({"header.json": HEADER}))
    assert "no Inspect log" in error_of(archive({"notes.txt": "Hello."}))
