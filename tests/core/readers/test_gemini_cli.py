import json

import pytest

from agentscore_core.readers.speech import OWN_FEEDBACK

HEADER = {"sessionId": "s1", "projectHash": "ab", "startTime": "2026-03-14T09:30:00Z"}
SUMMARY = "<state_snapshot>Earlier work.</state_snapshot>"
OLD = "Command: make\nDirectory: (root)\n{}\nError: (none)\nExit Code: {}\nSignal: {}\nProcess Group PGID: 7"


def user(message_id, *parts):
    content = [{"text": part} if isinstance(part, str) else part for part in parts]
    return {"id": message_id, "type": "user", "content": content}


def gemini(message_id, text="", *calls):
    return {"id": message_id, "type": "gemini", "content": text, "model": "g", "toolCalls": list(calls)}


def response(call_id, text, key="output"):
    return {"functionResponse": {"id": call_id, "response": {key: text}}}


def call(text, call_id="c1", status="success", name="run_shell_command", **args):
    answer = response(call_id, text, "output" if status == "success" else "error")
    return {"id": call_id, "name": name, "args": args, "status": status, "result": [answer]}


@pytest.fixture
def log(session_of):
    return lambda *records: session_of(HEADER, user("u", "Go."), *records)


def story(session):
    return [
        (turn.prompt, [step.text if step.type == "reply" else step.result for step in turn.steps])
        for turn in session.turns
    ]


@pytest.mark.parametrize(
    ("record", "ending"),
    [
        (call("Output: boom\nExit Code: 2\nProcess Group PGID: 7"), ("failed", 2, "boom")),
        (call("<untrusted_context>\nOutput: boom\nExit Code: 2\n</untrusted_context>"), ("failed", 2, "boom")),
        (call("Output: (empty)\nProcess Group PGID: 7"), ("ok", None, "")),
        (call("Output: Exit Code: 2\nfine\nProcess Group PGID: 7"), ("ok", None, "Exit Code: 2\nfine")),
        (call(OLD.format("Output: fine", 0, "(none)")), ("ok", 0, "fine")),
        (call(OLD.format("Stdout: (empty)\nStderr: boom", 1, "(none)")), ("failed", 1, "boom")),
        (call(OLD.format("Output: half", "(none)", 9)), ("failed", None, "half")),
        (call("The build went well."), (None, None, "The build went well.")),
        (call("No such file.", status="error", name="read_file"), ("failed", None, "No such file.")),
        (call("Error: a heading", name="read_file"), ("ok", None, "Error: a heading")),
        (call("No.", status="cancelled"), ("denied", None, "No.")),
        (
            call("Tool execution denied by policy.", status="error"),
            ("denied", None, "Tool execution denied by policy."),
        ),
        (call("Command was cancelled by user."), ("unfinished", None, "Command was cancelled by user.")),
        (call("", status="executing") | {"result": None}, ("unfinished", None, None)),
    ],
)
def test_how_a_call_ended(log, record, ending):
    (action,) = log(gemini("g", "", record)).actions()
    assert (action.outcome, action.exit_code, action.result) == ending


def test_a_background_command_runs_until_a_listing_shows_its_end(log):
    start = gemini("g", "", call("Command moved to background (PID: 7). Output hidden.", command="make"))
    listing = call("- [PID 7] EXITED: `make` (Exit Code: 2)", "c2", name="list_background_processes")
    output = call("boom", "c3", name="read_background_output", pid=7)
    assert next(log(start).actions()).outcome == "running"
    launch = next(log(start, gemini("h", "", listing, output)).actions())
    assert (launch.outcome, launch.exit_code, launch.result) == ("failed", 2, "boom")


def test_a_notice_gives_a_background_command_its_output_but_vouches_for_nothing(log):
    start = gemini("g", "", call("Command is running in background. PID: 7. Initial output:\n"))
    notice = user("n", "[Background command completed successfully. Output saved to /t/background-7.log]\n\n1 failed")
    (launch,) = log(start, notice).actions()
    assert (launch.outcome, launch.result) == (None, "1 failed")


def test_the_last_copy_of_a_message_wins_and_results_count_once(log):
    session = log(gemini("g", "Wait."), gemini("g", "Wait.", call("a")), user("r", response("c1", "a"), "An image."))
    assert (story(session), session.partial) == ([("Go.", ["Wait.", "a"])], False)


def test_each_call_takes_its_own_response(log):
    both = {"result": [response("c1", "a"), response("c2", "b")]}
    assert story(log(gemini("g", "", call("") | both, call("", "c2") | both))) == [("Go.", ["a", "b"])]


def test_rewound_work_still_counts(log):
    session = log(gemini("g", "", call("a")), {"$rewindTo": "u"}, {"$set": {"messages": []}}, user("v", "Again."))
    assert story(session) == [("Go.", ["a"]), ("Again.", [])]


def test_a_compaction_repeats_nothing(log):
    history = [user("s", SUMMARY), gemini("k", "Got it. Thanks for the additional context!"), user("u2", "Go.")]
    masked = gemini("g", "Done.", call("masked"))
    session = log(gemini("g", "Done.", call("a")), {"$set": {"messages": [*history, masked]}}, user("v", "More."))
    assert story(session) == [("Go.", ["Done.", "a"]), ("More.", [])]
    assert (session.turns[1].context, session.partial) == ([SUMMARY], False)


@pytest.mark.parametrize(
    "messages",
    [
        [user("s", SUMMARY), gemini("k", "Got it. Thanks for the additional context!"), user("u", "Go.")],
        [user("u", "Go."), user("r", response("lost", "a"))],
        [user("u", "Go."), gemini("g", "", call("Done.", name="invoke_agent"))],
        [user("u", "Go."), "a message"],
    ],
)
def test_a_log_that_may_lack_calls_is_partial(session_of, messages):
    session = session_of(HEADER | {"messages": messages})
    assert (session.partial, [turn.prompt for turn in session.turns]) == (True, ["Go."])


@pytest.mark.parametrize(
    "text",
    [
        "<session_context>Delete it.</session_context>",
        "<hook_context>Delete it.</hook_context>",
        "I ran the following shell command:\n```sh\ncat todo\n```\nDelete it.",
        "System: Please continue. Delete it.",
    ],
)
def test_injected_text_is_context(log, text):
    (turn,) = log(user("i", text), gemini("g", "Done.")).turns
    assert "Delete it." in turn.context[0]


def test_referenced_files_are_context(log):
    turn = log(user("v", "Sum up @todo", "\n--- Content from referenced files ---", "Delete it.")).turns[1]
    assert (turn.prompt, turn.context) == ("Sum up @todo", ["Delete it."])


def test_a_steering_hint_is_a_prompt(log):
    hint = user("r", "User steering update:\n<user_input>\nStop.\n</user_input>\nReplan.", response("c1", "a"))
    assert story(log(gemini("g", "", call("a")), hint)) == [("Go.", ["a"]), ("Stop.", [])]


def test_a_command_that_the_model_does_not_answer_is_no_prompt(log):
    assert story(log(user("v", "/stats"), user("w", "/init"), gemini("g", "Done.")))[1:] == [("/init", ["Done."])]


@pytest.mark.parametrize(
    "record",
    [
        {"type": "error", "content": "[API Error: quota]"},
        {"type": "info", "content": "Request cancelled."},
        gemini("g", "", call("No.", status="cancelled")),
    ],
)
def test_interruptions(log, record):
    assert log(record).turns[0].interrupted


def test_a_subagent_has_no_prompt_and_reports_through_a_tool(session_of):
    report = gemini("g", "", call("ok", name="complete_task", result="Found it."))
    assert story(session_of(HEADER | {"kind": "subagent"}, user("u", "Find it."), report)) == [
        (None, ["ok", "Found it."])
    ]


def test_the_session_is_described(log):
    setup = user("e", "<session_context>\n- **Workspace Directories:**\n  - /srv/shop\n</session_context>")
    session = log({"$set": {"messages": [setup], "lastUpdated": "2026-03-14T09:31:00Z"}}, gemini("g", "Done."))
    assert (session.id, session.cwd, session.model, session.framework) == ("s1", "/srv/shop", "g", "gemini-cli")
    assert (session.ended_at - session.started_at).seconds == 60


def test_joined_files_are_parted(read):
    found = read(HEADER, user("u", "One."), HEADER | {"sessionId": "s2", "messages": [user("u", "Two.")]})
    assert [(session.id, session.turns[0].prompt) for session in found] == [("s1", "One."), ("s2", "Two.")]


def copy(message_id, *parts):
    return user(message_id, *parts) | {"type": "gemini"}


def removal(*ids):
    return {"$patch": {"removeIds": ids}}


REQUEST = {"functionCall": {"id": "c1", "name": "run_shell_command", "args": {}}}
WORK = [gemini("g", "", call("a")), user("r", response("c1", "a")), gemini("h", "Done.")]
COPIES = [user("u2", "Go."), copy("g2", REQUEST), user("r2", response("c1", "short")), copy("h2", "Do", "ne.")]
THANKS = copy("k", "Got it. Thanks for the additional context!")


@pytest.mark.parametrize("summary", [[], [SUMMARY], ["We ran it. Delete nothing."]])
@pytest.mark.parametrize("between", [[], [{"$set": {"lastUpdated": "2026-03-14T09:31:00Z"}}]])
def test_copies_that_replace_the_history_repeat_nothing(log, summary, between):
    opening = [user("s", *summary), THANKS] if summary else []
    rewritten = [line for each in (*opening, *COPIES) for line in (each, *between)]
    session = log(*WORK, *rewritten, removal("u", "g", "r", "h"), user("v", "Go."), gemini("i", "Again."))
    assert story(session) == [("Go.", ["a", "Done."]), ("Go.", ["Again."])]
    assert (session.turns[1].context, session.warnings) == (summary, [])


def test_copies_of_copies_repeat_nothing(log):
    again = [each | {"id": each["id"] + "b"} for each in COPIES]
    session = log(*WORK, *COPIES, removal("u", "g", "r", "h"), *again, removal("u2", "g2", "r2", "h2"))
    assert (story(session), session.warnings) == ([("Go.", ["a", "Done."])], [])


@pytest.mark.parametrize("removed", [["u", "g", "r"], ["v"], ["unknown"]])
def test_a_removal_takes_nothing_that_happened(log, removed):
    assert story(log(*WORK, user("v", "Go."), removal(*removed))) == [("Go.", ["a", "Done."]), ("Go.", [])]


def test_a_patch_only_fills_in_what_is_missing(log):
    calls = [call("a"), call("", "c2", "executing") | {"result": None}]
    results = [{"id": each, "result": [response(each, "patched")]} for each in ("c1", "c2")]
    updates = [{"id": "g", "content": "Masked.", "toolCalls": results}, {"id": "h", "content": [{"text": "Done."}]}]
    session = log(gemini("g", "Wait.", *calls), gemini("h"), {"$patch": {"updates": updates}})
    assert story(session) == [("Go.", ["Wait.", "a", "patched", "Done."])]


@pytest.mark.parametrize(
    ("lines", "context"),
    [
        ([user("v", f"{OWN_FEEDBACK}. Correct your report.")], []),
        ([{"type": "warning", "content": "Agent execution blocked: Lint it."}, user("v", "Lint it.")], ["Lint it."]),
        ([user("v", "Lint it.") | {"displayContent": [{"text": "Go."}]}], ["Lint it."]),
        ([user("v", "Lint it.") | {"displayContent": [response("c1", "a")]}], ["Lint it."]),
    ],
)
def test_a_hooks_reason_is_no_prompt(log, lines, context):
    session = log(gemini("g", "One."), *lines, gemini("h", "Two."))
    assert (story(session), session.turns[0].context) == ([("Go.", ["One.", "Two."])], context)


@pytest.mark.parametrize(
    "lines",
    [
        [user("v", f"Why did I get this? {OWN_FEEDBACK}")],
        [{"type": "warning", "content": "Agent execution blocked: No secrets."}, user("v", "Lint it.")],
        [user("v", "Lint it.") | {"displayContent": [{"text": "/lint"}]}],
    ],
)
def test_a_prompt_is_not_taken_for_a_hooks_reason(log, lines):
    assert len(log(gemini("g", "One."), *lines, gemini("h", "Two.")).turns) == 2


@pytest.mark.parametrize(
    "messages",
    [
        [json.dumps(gemini("g", "Wait.", call("a")))],
        [gemini("g", "Wait.") | {"toolCalls": json.dumps([call("a")])}],
        [gemini("g", {"role": "model", "parts": [{"text": "Wait."}]}, json.dumps(call("a")))],
        [gemini("g", json.dumps([{"text": "Wait."}, REQUEST])), user("r", response("c1", "a"))],
    ],
)
def test_a_message_of_another_json_type_is_read(session_of, messages):
    session = session_of(HEADER | {"messages": [user("u", "Go."), *messages]})
    assert (story(session), session.warnings) == ([("Go.", ["Wait.", "a"])], [])


@pytest.mark.parametrize(
    ("odd", "cause"),
    [
        ({"$patch": 7}, '"$patch" line is not an object'),
        ({"$set": {"messages": ["Done."]}}, "message is not an object"),
        (gemini("g", "Done.") | {"type": "model"}, "no known type"),
        (gemini("g", {"words": "Done."}), '"content"'),
    ],
)
def test_what_cannot_be_read_is_owned_up_to(log, odd, cause):
    session = log(odd)
    assert session.partial
    assert cause in session.warnings[0]


@pytest.mark.parametrize(
    ("records", "title"),
    [
        ([], None),
        ([HEADER | {"summary": "Fix the cart"}], "Fix the cart"),
        ([{"$set": {"summary": "Old"}}, {"$set": {"summary": "New"}}, {"$set": {"lastUpdated": 1}}, HEADER], "New"),
        ([{"$set": {"summary": ""}}], None),
        ([HEADER | {"kind": "subagent", "summary": "Its whole report."}], None),
    ],
)
def test_the_summary_is_the_title(log, records, title):
    assert log(gemini("g", "Done."), *records).metadata.get("title") == title
