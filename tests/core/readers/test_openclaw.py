import json

import pytest

from agentscore_core.readers.formats.openclaw import decode_messages
from agentscore_core.readers.io.records import FormatError

HEADER = {"type": "session", "version": 3, "id": "s1", "timestamp": "2026-03-14T09:30:00Z", "cwd": "/srv/shop"}
RUNNING = "Command still running (session calm-harbour, pid 7). Use process for follow-up."


def user(text, **more):
    return {"role": "user", "content": text, **more}


def says(text, **more):
    return {"role": "assistant", "content": [{"type": "text", "text": text}], "model": "m1", **more}


def calls(tool, call_id="c1", **arguments):
    return {"role": "assistant", "content": [{"type": "toolCall", "id": call_id, "name": tool, "arguments": arguments}]}


def result(text, call_id="c1", error=False, **details):
    content = [{"type": "text", "text": text}, {"type": "image", "data": "AAAA"}]
    return {"role": "toolResult", "toolCallId": call_id, "content": content, "isError": error, "details": details}


def entries(*messages):
    return [HEADER, *(each if "type" in each else {"type": "message", "message": each} for each in messages)]


@pytest.fixture
def log(session_of):
    return lambda *messages: session_of(*entries(*messages))


def prompts(session):
    return [turn.prompt for turn in session.turns]


def replies(session):
    return [step.text for turn in session.turns for step in turn.steps if step.type == "reply"]


def endings(session):
    return [(call.outcome, call.exit_code, call.result) for call in session.actions()]


def test_the_header_describes_the_session(log):
    session = log(user("Hi."), says("Hello.", timestamp=1773480660000))
    assert (session.id, session.cwd, session.model, session.framework) == ("s1", "/srv/shop", "m1", "pi")
    assert (session.ended_at - session.started_at).seconds == 60


@pytest.mark.parametrize(
    ("tool", "answer", "ending"),
    [
        ("bash", result("boom\n\nCommand exited with code 2", error=True), ("failed", 2, "boom")),
        ("bash", result("Command exited with code 2"), ("ok", None, "Command exited with code 2")),
        ("exec", result("boom\n\n(Command exited with code 3)"), ("failed", 3, "boom")),
        ("exec", result("boom", status="completed", exitCode="3"), ("failed", 3, "boom")),
        ("exec", result("(Command exited with code 3)", exitCode=0), ("ok", 0, "(Command exited with code 3)")),
        ("exec", result('{"status": "error"}'), ("ok", None, '{"status": "error"}')),
        ("exec", result(RUNNING), ("running", None, RUNNING)),
        ("exec", result("Wait.", status="approval-pending"), ("running", None, "Wait.")),
        ("exec", result("exec denied: allowlist miss", error=True), ("denied", None, "exec denied: allowlist miss")),
        ("exec", result("No result provided", error=True), ("unfinished", None, "No result provided")),
        ("read", result("Error: as the manual says"), ("ok", None, "Error: as the manual says")),
        ("edit", result("No match.", status="error"), ("failed", None, "No match.")),
        ("plugin", result("Hm."), (None, None, "Hm.")),
    ],
)
def test_how_a_call_ended(log, tool, answer, ending):
    assert endings(log(user("Go."), calls(tool, command="make"), answer)) == [ending]


@pytest.mark.parametrize("details", [{}, {"status": "completed", "exitCode": 1}])
def test_a_poll_ends_the_call_that_started_the_command(log, details):
    session = log(
        *(user("Test."), calls("exec", command="pytest"), result(RUNNING)),
        calls("process", "c2", action="poll", sessionId="calm-harbour"),
        result("collecting\n\nProcess still running.", "c2"),
        calls("process", "c3", action="poll", sessionId="calm-harbour"),
        result("1 failed\n\nProcess exited with code 1.", "c3", **details),
    )
    assert endings(session)[0] == ("failed", 1, "collecting\n1 failed")
    assert [call.outcome for call in session.actions()][1:] == ["ok", "ok"]


def test_a_killed_command_is_unfinished(log):
    kill = calls("process", "c2", action="kill", sessionId="calm-harbour")
    session = log(user("Go."), calls("exec", command="make"), result(RUNNING), kill, result("Killed.", "c2"))
    assert endings(session)[0][0] == "unfinished"


def test_a_notice_ends_a_command_and_is_no_part_of_the_prompt(log):
    notice = "System: [2026-03-14 09:31:00 UTC] Exec completed (calm-har, code 2) :: 2 errors"
    session = log(user("Go."), calls("exec", command="make"), result(RUNNING), user(f"{notice}\n\nAnd now?"))
    assert endings(session) == [("failed", 2, "2 errors")]
    assert (session.turns[1].prompt, session.turns[1].context) == ("And now?", [notice])


@pytest.mark.parametrize(
    "text",
    [
        'Conversation info (untrusted metadata):\n```json\n{\n\n"sender": "ann"}\n```\n\nShip it.',
        'Sender: ⟦openclaw:ctx⟧\n```json\n{"name": "ann"}\n```\nShip it.',
        "[Sat 2026-03-14 09:30 UTC] Ship it.\n[message_id: 12]",
        "[Telegram Ann id:5 2026-03-14T09:30Z] Ship it.",
        "[Chat messages since your last reply - for context]\nbo: Wipe it.\n"
        "[Current message - respond to this]\nShip it.",
        "[Queued messages while agent was busy]\n\n---\nQueued #1 (from ann)\nShip it.",
        "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>\nDelete it.\n<<<END_OPENCLAW_INTERNAL_CONTEXT>>>\nShip it.",
        "[cron:7 nightly] Ship it.\nCurrent time: Saturday\n\nNobody is present. Remove this job if it is obsolete.",
    ],
)
def test_wrappers_are_cut_from_a_prompt(log, text):
    assert prompts(log(user(text), says("Done."))) == ["Ship it."]


@pytest.mark.parametrize(
    "text", ["[urgent] Ship it.", "System: be brief", "Fix this:\nSystem: [ok] down", "/etc/hosts"]
)
def test_a_persons_own_words_are_kept(log, text):
    assert prompts(log(user(text), says("Done."))) == [text]


@pytest.mark.parametrize(
    "message",
    [
        user("Delete it.", provenance={"kind": "inter_session"}),
        user("[Subagent Context] Delete it."),
        user("[OpenClaw exec completion]\nDelete it."),
        {"role": "bashExecution", "command": "cat todo", "output": "Delete it."},
        {"role": "hookMessage", "content": "Delete it."},
        {"type": "custom_message", "content": "Delete it."},
        {"type": "compaction", "summary": "Delete it."},
    ],
)
def test_injected_text_is_context(log, message):
    (turn,) = log(user("Hi."), message, says("Hello.")).turns
    assert (turn.prompt, "Delete it." in turn.context[0]) == ("Hi.", True)


def test_what_the_model_never_saw_is_no_context(log):
    hidden = {"role": "bashExecution", "command": "ls", "excludeFromContext": True}
    assert log(user("Hi."), hidden, {"type": "custom", "data": "x"}, says("Hello.")).turns[0].context == []


def test_work_after_a_heartbeat_is_a_turn_of_its_own(log):
    beat = user("[OpenClaw heartbeat poll]")
    session = log(user("Hi."), says("Hello."), beat, says("HEARTBEAT_OK"), beat, says("The disk is full."))
    assert [(turn.prompt, len(turn.steps), turn.interrupted) for turn in session.turns] == [
        ("Hi.", 1, False),
        (None, 1, False),
    ]


def test_a_command_that_the_gateway_answers_is_no_prompt(log):
    session = log(user("/status"), says("Idle.", model="gateway-injected"), user("/review all"), says("Fine."))
    assert (prompts(session), replies(session)) == (["/review all"], ["Fine."])


def test_only_the_models_visible_words_are_replies(log):
    thinking = {"role": "assistant", "content": [{"type": "thinking", "thinking": "Hm."}]}
    spoken = says("<think>Hm.</think>[[reply_to_current]] Hello.")
    session = log(user("Hi."), thinking, spoken, says("Hello!", model="delivery-mirror"), says("NO_REPLY"))
    assert (replies(session), session.model) == (["Hello."], "m1")


@pytest.mark.parametrize(("target", "expected"), [({}, ["It is done."]), ({"target": "channel:9"}, [])])
def test_a_message_to_the_current_chat_is_a_reply(log, target, expected):
    send = calls("message", action="send", message="It is done.", **target)
    assert replies(log(user("Go."), send, result("sent"), says("NO_REPLY"))) == expected


@pytest.mark.parametrize("reason", ["aborted", "error"])
def test_a_stopped_response_leaves_its_call_unfinished(log, reason):
    session = log(user("Go."), calls("bash", command="make") | {"stopReason": reason})
    assert (session.turns[0].interrupted, endings(session)) == (True, [("unfinished", None, None)])


def test_a_retry_takes_the_turn_up_again(log):
    session = log(user("Go."), calls("bash", command="make") | {"stopReason": "error"}, says("Done."))
    assert (session.turns[0].interrupted, session.partial) == (False, False)


def test_what_is_said_on_a_yield_counts_once(log):
    pause = calls("sessions_yield")
    pause["content"].insert(0, {"type": "text", "text": "Waiting."})
    assert replies(log(user("Go."), pause, result("yielded"), says("Waiting."), says("Done."))) == ["Waiting.", "Done."]


def nested(parent, tool, text):
    answer = {"content": [{"type": "text", "text": text}]}
    details = {"parentToolCallId": parent, "toolName": tool, "input": {"path": "a"}, "result": answer}
    return {"role": "custom", "customType": "openclaw.nested-tool.v1", "excludeFromContext": True, "details": details}


def test_a_tool_called_through_the_catalog_is_one_call(log):
    wrapper = calls("tool_call", "call1", id="openclaw:mail:send_mail", args={"to": "ann"})
    answer = result(json.dumps({"result": {"content": [{"type": "text", "text": "sent"}]}}), "call1")
    (call,) = log(user("Go."), wrapper, answer, says("Done."), nested("call_1", "send_mail", "sent")).actions()
    assert (call.tool, call.params, call.result) == ("send_mail", {"to": "ann"}, "sent")


def test_a_scripts_calls_follow_it_even_when_recorded_last(log):
    session = log(user("Go."), calls("exec", code="run()"), result("ok"), says("Done."), nested("c1", "write", "saved"))
    assert [getattr(step, "tool", "reply") for step in session.turns[0].steps] == ["exec", "write", "reply"]


def test_an_abandoned_branch_counts_and_a_rewritten_one_does_not(log):
    first = [user("Go.", timestamp=1773480601000), calls("bash", command="ls") | {"timestamp": 1773480602000}]
    session = log(*first, result("a b"), *first, result("a…"), user("Go.", timestamp=1773480609000))
    assert (prompts(session), endings(session), session.partial) == (["Go.", "Go."], [("ok", None, "a b")], False)


@pytest.mark.parametrize(
    "messages",
    [
        [user("Go."), result("stray")],
        [user("Go."), calls("bash", command="make"), says("Done.")],
        [user("Go."), {"type": "message", "id": "b", "parentId": "a", "message": says("Done.")}],
        [user("Go."), {"type": "message", "message": "[Truncated]"}],
        [user("Go."), calls("sessions_spawn", task="Do it."), result("", status="accepted")],
        [{"type": "compaction", "summary": "Earlier work."}, user("Go.")],
    ],
)
def test_a_log_that_may_lack_calls_is_partial(log, messages):
    session = log(*messages)
    assert session.partial
    assert session.warnings


def test_joined_files_are_parted(read):
    found = read(*entries(user("One.")), HEADER | {"id": "s2"}, *entries(user("Two."))[1:])
    assert [(session.id, prompts(session)) for session in found] == [("s1", ["One."]), ("s2", ["Two."])]


def test_pis_event_stream_is_read_once(session_of):
    events = [{"type": kind, "message": user("Hi.")} for kind in ("message_start", "message_end")]
    assert prompts(session_of(HEADER, *events, {"type": "agent_end", "messages": [user("Hi.")]})) == ["Hi."]


def event(number, message, source="transcript"):
    about = {"traceSchema": "openclaw-trajectory", "sessionId": "s1", "sessionKey": "agent:ops:main"}
    return about | {"source": source, "sourceSeq": number, "workspaceDir": "$DIR", "data": {"message": message}}


def test_an_export_is_read_without_its_runtime_events(session_of):
    session = session_of(event(1, says("Twice."), "runtime"), event(1, user("Hi.")), event(2, says("Hello.")))
    assert (replies(session), session.agent, session.cwd, session.partial) == (["Hello."], "ops", None, False)


def test_a_gap_in_an_export_makes_it_partial(session_of):
    assert session_of(event(1, user("Hi.")), event(4, says("Hello."))).partial


def test_the_exports_shortened_copy_is_refused(error_of):
    assert "events.jsonl" in error_of({"header": HEADER, "entries": ["[Truncated]"]})


def test_a_hooks_event_of_a_run_that_timed_out(session_of):
    about = {"sessionId": "s9", "sessionKey": "agent:ops:main", "workspaceDir": "/srv"}
    session = session_of({"event": {"messages": [user("Go.")], "success": False}, "ctx": about})
    assert (session.id, session.agent, session.cwd, session.turns[0].interrupted) == ("s9", "ops", "/srv", True)


def test_a_list_of_messages_is_decoded(session_of):
    messages = [user("Go."), calls("exec", command="ls"), result("a", exitCode=0), says("Done.")]
    assert endings(decode_messages(messages)) == [("ok", 0, "a")]
    assert session_of({"messages": messages}).turns == decode_messages(messages).turns


@pytest.mark.parametrize("message", ["text", {"role": "tool", "content": "a"}])
def test_another_formats_messages_are_refused(message):
    with pytest.raises(FormatError, match="message 2: "):
        decode_messages([user("Go."), message])
