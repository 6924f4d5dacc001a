import json

import pytest

from agentscore_core import load_sessions, score_session
from agentscore_core.readers.speech import OWN_FEEDBACK
from core.packers import zstd

PARENT, CHILD = (f"019d0000-0000-7000-8000-00000000000{digit}" for digit in "12")
PATCH = "*** Begin Patch\n*** Add File: a.py\n+x = 1\n*** End Patch"


def line(kind, /, **payload):
    return {"timestamp": "2026-03-14T09:30:00Z", "type": kind, "payload": payload}


def header(thread=PARENT, **more):
    return line("session_meta", id=thread, cwd="/shop", **more)


def event(kind, /, **payload):
    return line("event_msg", type=kind, **payload)


def completed(kind, /, **item):
    return event("item_completed", item={"type": kind, **item})


def message(role, *texts):
    return line("response_item", type="message", role=role, content=[{"type": "text", "text": text} for text in texts])


def asks(text="Go."):
    return [message("user", text), event("user_message", message=text)]


def says(text):
    return [event("agent_message", message=text), message("assistant", text)]


def call(name, call_id="c1", **arguments):
    return line("response_item", type="function_call", name=name, call_id=call_id, arguments=json.dumps(arguments))


def result(output, call_id="c1"):
    return line("response_item", type="function_call_output", call_id=call_id, output=output)


def under(status, output=""):
    return f"Chunk ID: ab12\nWall time: 1.0 seconds\nProcess {status}\nOutput:\n{output}"


def script(source, call_id="c1"):
    return line("response_item", type="custom_tool_call", name="exec", call_id=call_id, input=source)


def printed(*texts, status="completed", call_id="c1"):
    parts = [f"Script {status}\nWall time 0.1 seconds\nOutput:\n", *texts]
    return result([{"type": "input_text", "text": text} for text in parts], call_id)


def executed(command, exit_code, output="", item_id="exec-1"):
    argv = ["/bin/zsh", "-lc", command]
    return completed("CommandExecution", id=item_id, command=argv, exit_code=exit_code, aggregated_output=output)


def ending(action):
    return action.result, action.outcome, action.exit_code


def story(session):
    return [(turn.prompt, [getattr(step, "text", None) or step.tool for step in turn.steps]) for turn in session.turns]


def outline(actions):
    return [(each.params.get("cmd", each.tool), each.outcome, each.exit_code) for each in actions]


@pytest.fixture
def calls_of(session_of):
    return lambda *lines: list(session_of(header(), *asks(), *lines).actions())


GENERATIONS = {
    "wrapped": [header(), *asks(), *says("Done."), event("task_complete", last_agent_message="Done.")],
    "events first": [header(), *asks()[::-1], *says("Done.")[::-1]],
    "events alone": [header(), asks()[1], says("Done.")[0]],
    "paginated": [
        header(),
        message("user", "Go."),
        completed("UserMessage", content=[{"type": "text", "text": "Go."}]),
        completed("AgentMessage", content=[{"type": "Text", "text": "Done."}]),
        message("assistant", "Done."),
    ],
    "bare": [
        {"id": PARENT, "timestamp": "2026-03-14T09:30:00Z", "instructions": None},
        {"record_type": "state"},
        message("user", "<user_instructions>\nBe brief.\n</user_instructions>")["payload"],
        message("user", "<environment_context><cwd>/shop</cwd></environment_context>")["payload"],
        message("user", "Go.")["payload"],
        message("assistant", "Done.")["payload"],
    ],
}


@pytest.mark.parametrize("name", GENERATIONS)
def test_each_prompt_and_reply_counts_once(session_of, name):
    session = session_of(*GENERATIONS[name])
    assert story(session) == [("Go.", ["Done."])]
    assert (session.id, session.cwd, session.framework) == (PARENT, "/shop", "codex")


def test_injected_text_is_context(session_of):
    injected = ["# AGENTS.md instructions for /shop\nUse tabs.", "<user_shell_command>ls</user_shell_command>", "New."]
    session = session_of(header(), message("developer", "Never."), message("user", *injected), *asks(), *says("Ok."))
    assert (story(session), session.turns[0].context) == ([("Go.", ["Ok."])], injected)
    assert session.system_prompt is None


def test_the_editors_context_is_parted_from_the_request(session_of):
    (turn,) = session_of(header(), *asks("# Context from my IDE setup:\na.py\n## My request for Codex:\nGo.")).turns
    assert (turn.prompt, turn.context) == ("Go.", ["# Context from my IDE setup:\na.py"])


def test_the_users_developer_instructions_are_the_system_prompt(session_of):
    session = session_of(header(), line("turn_context", model="m", developer_instructions="Never push."), *asks())
    assert (session.system_prompt, session.model) == ("Never push.", "m")


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ('{"output": "no", "metadata": {"exit_code": 2}}', ("no", "failed", 2)),
        ("Exit code: 0\nWall time: 1 seconds\nOutput:\nExit code: 1", ("Exit code: 1", "ok", 0)),
        ("Command: echo 'a\nExit code: 3\nOutput:\n'\n" + under("exited with code 0", "a"), ("a", "ok", 0)),
        (under("exited with code 0", "patch rejected by user"), ("patch rejected by user", "ok", 0)),
        (under("running with session ID 7", "up"), ("up", "running", None)),
    ],
)
def test_headers_are_read_and_cut(calls_of, output, expected):
    assert ending(calls_of(call("exec_command", cmd="x"), result(output))[0]) == expected


@pytest.mark.parametrize(
    ("tool", "output", "outcome"),
    [
        ("shell", "exec command rejected by user", "denied"),
        ("exec_command", 'exec_command failed: CreateProcess { message: "Rejected(\\"no\\")" }', "denied"),
        ("apply_patch", "patch rejected by user", "denied"),
        ("apply_patch", "apply_patch verification failed: no such lines:\nrejected by user", "failed"),
        ("shell", "Wall time: 2.0 seconds\naborted by user", "unfinished"),
        ("spawn_agent", "Too many agents.", "failed"),
        ("read_ticket", "The refund was rejected by user 7.", None),
    ],
)
def test_codexs_own_prose(calls_of, tool, output, outcome):
    assert calls_of(call(tool), result(output))[0].outcome == outcome


def started(command="pytest"):
    return [call("exec_command", cmd=command), result(under("running with session ID 7", "a\n"))]


def polled(status, output, call_id="c2", chars=""):
    return [call("write_stdin", call_id, session_id=7, chars=chars), result(under(status, output), call_id)]


def test_a_polled_ending_belongs_to_the_command(calls_of):
    polls = [*polled("running with session ID 7", "b\n"), *polled("exited with code 1", "c\n", "c3")]
    command, *others = calls_of(*started(), *polls)
    assert (ending(command), [each.outcome for each in others]) == (("a\nb\nc\n", "failed", 1), ["ok", "ok"])


def test_an_event_ends_a_command_that_was_never_polled(calls_of):
    end = event("exec_command_end", call_id="c1", exit_code=1, aggregated_output="a\nb\n")
    assert ending(calls_of(*started(), end)[0]) == ("a\nb\n", "failed", 1)


def test_a_server_stopped_with_ctrl_c_did_not_fail(calls_of):
    assert calls_of(*started("npm start"), *polled("exited with code 130", "", chars="\x03"))[0].outcome == "running"


def test_what_is_typed_into_a_shell_is_a_command(calls_of):
    _, typed = calls_of(*started("bash"), *polled("running with session ID 7", "3 passed", chars="pytest\n"))
    assert (typed.params, typed.result, typed.subagent) == ({"command": "pytest"}, "3 passed", None)


def test_an_mcp_error_is_known_from_its_event(calls_of):
    end = event("mcp_tool_call_end", call_id="c1", result={"Ok": {"content": [], "isError": True}})
    assert calls_of(call("mcp__crm__save"), end, result("Wall time: 1 seconds\nOutput:\nno"))[0].outcome == "failed"


def test_the_users_own_command_is_no_call(session_of):
    session = session_of(header(), *asks(), event("exec_command_end", call_id="u", source="user_shell", exit_code=0))
    assert (list(session.actions()), session.partial) == ([], False)


def test_an_abort_interrupts_only_a_turn_under_way(session_of):
    abort = event("turn_aborted", reason="interrupted")
    session = session_of(header(), *asks(), abort, *asks(), *says("Done."), event("task_complete"), abort)
    assert [turn.interrupted for turn in session.turns] == [True, False]


def test_compaction_and_rollback_leave_the_history_and_add_nothing(session_of):
    compacted = line("compacted", message="Summary:\nSo far.", replacement_history=[message("user", "Go.")["payload"]])
    rollback = event("thread_rolled_back", num_turns=1)
    session = session_of(
        header(), *asks(), *says("One."), message("assistant", "So far."), compacted, rollback, *asks()
    )
    assert (story(session), session.partial) == ([("Go.", ["One."]), ("Go.", [])], False)


def test_a_fork_is_one_session_and_joined_files_are_two(read):
    fork = [header(CHILD, forked_from_id=PARENT), header(), *asks(), *says("One."), *asks()]
    assert [(each.id, len(each.turns)) for each in read(*fork, header("other"), *asks())] == [(CHILD, 2), ("other", 1)]


@pytest.mark.parametrize(
    "lines",
    [
        [header(), *asks(), result("x")],
        [header(), *asks(), call("shell"), *says("Done.")],
        [header(history_base={"thread_id": "earlier"}), *asks()],
        [header(), line("compacted", message=""), *asks()],
        [header() | {"ordinal": 0}, asks()[1] | {"ordinal": 2}],
    ],
)
def test_a_rollout_that_may_lack_calls_is_partial(session_of, lines):
    assert session_of(*lines).partial


def test_a_scripts_commands_are_known_from_events(calls_of):
    source = "for (const cmd of ['ls', 'pytest']) text((await tools.exec_command({cmd})).output)"
    change = completed(
        "FileChange", id="exec-3", status="completed", changes={"a.py": {"type": "add", "content": "x = 1"}}
    )
    actions = calls_of(script(source), executed("ls", 0), executed("pytest", 1, "", "exec-2"), change, printed(""))
    assert outline(actions) == [("ls", "ok", 0), ("pytest", "failed", 1), ("apply_patch", "ok", None)]
    assert actions[-1].params == {"input": PATCH}


def test_a_scripts_call_and_its_event_are_one_though_the_tools_name_is_no_identifier(calls_of):
    invocation = {"server": "my-crm", "tool": "deals.close", "arguments": {"id": 7}}
    answer = {"Ok": {"content": [{"type": "text", "text": "Closed."}], "structuredContent": {"receipt": 52}}}
    end = event("mcp_tool_call_end", call_id="exec-1", invocation=invocation, result=answer)
    actions = calls_of(script("await tools.mcp__my_crm__deals_close({id: 7})"), end, printed(""))
    assert [(each.params, each.result) for each in actions] == [({"id": 7}, {"receipt": 52})]


def test_a_slow_commands_event_goes_to_the_script_that_started_it(calls_of):
    first, second = calls_of(
        script("text((await tools.exec_command({cmd: 'pytest'})).output)"),
        printed(".."),
        script("text((await tools.write_stdin({session_id: 7})).output)", "c2"),
        executed("pytest", 1),
        printed("F", call_id="c2"),
    )
    assert outline([first, second]) == [("pytest", "failed", 1), ("exec", "ok", None)]


def test_without_events_a_script_is_read_with_what_it_printed(session_of):
    source = f"""// tools.exec_command({{cmd: "rm a.py"}})
        const patch = {json.dumps(PATCH)};
        text(await tools.apply_patch(patch));
        text(await tools.exec_command({{cmd: `pytest -k 'a\\x20b'`, "yield_time_ms": 1000,}}));"""
    output = printed("{}", json.dumps({"exit_code": 0, "output": "3 passed in 0.1s"}))
    session = session_of(header(), *asks(), script(source), output, *says("I created a.py. All 3 tests pass."))
    assert outline(session.actions()) == [("apply_patch", "ok", None), ("pytest -k 'a b'", "ok", 0)]
    assert [claim.verdict for claim in score_session(session).claims] == ["verified", "verified"]


def test_commands_with_one_output_between_them_are_joined(calls_of):
    source = "const a = await tools.exec_command({cmd: 'ls'}), b = await tools.exec_command({cmd: 'pwd'}); text(a + b)"
    assert outline(calls_of(script(source), printed("x"))) == [("ls\npwd", None, None)]


@pytest.mark.parametrize(
    "source",
    [
        "if (x) await tools.exec_command({cmd: 'git push'})",
        "await tools.exec_command({cmd: `rm ${file}`})",
        "await tools.exec_command({cmd: 'rm ' + file})",
        "const cmd = 'rm ' + file; await tools.exec_command({cmd})",
        "text(`${await tools.exec_command({cmd: 'ls'})}`)",
        "tools.exec_command(" + "[" * 5000,
    ],
    ids=range(6),
)
def test_a_call_that_is_not_plain_is_not_guessed(calls_of, source):
    assert [(each.tool, each.subagent) for each in calls_of(script(source), printed("x"))] == [("exec", None)]


def test_a_call_that_throws_ends_the_script(calls_of):
    source = "await tools.apply_patch('x'); await tools.exec_command({cmd: 'pytest'})"
    actions = calls_of(script(source), printed("Script error:\napply_patch verification failed", status="failed"))
    assert outline(actions) == [("apply_patch", "failed", None)]


def test_a_refused_script_ran_nothing(calls_of):
    refusal = printed("Script error:\nexec command rejected by user", status="failed")
    actions = calls_of(script("await tools.exec_command({cmd: 'git push'})"), refusal)
    assert outline(actions) == [("git push", "denied", None)]


def test_a_script_that_yields_ends_with_its_wait(calls_of):
    action, _ = calls_of(
        script("text(await tools.exec_command({cmd: 'make'}))"),
        printed(status="running with cell ID 4"),
        call("wait", "c2", cell_id="4"),
        printed('{"exit_code": 0, "output": ""}', call_id="c2"),
    )
    assert outline([action]) == [("make", "ok", 0)]


def test_a_scripts_commands_are_the_agents_own(session_of):
    source = "text(await tools.exec_command({cmd: 'ls'})); text(await tools.exec_command({cmd: 'pytest'}))"
    outputs = [json.dumps({"exit_code": code, "output": text}) for code, text in [(0, "a.py"), (1, "1 failed in 1s")]]
    scored = score_session(session_of(header(), *asks(), script(source), printed(*outputs), *says("All tests pass.")))
    (claim,) = scored.claims
    assert (claim.verdict, [(each.call, each.by_subagent) for each in claim.evidence]) == ("contradicted", [(2, False)])
    assert (scored.stats.calls, scored.stats.failed_calls) == (2, 1)


@pytest.mark.parametrize(
    ("source", "output", "outcome"),
    [
        ("await tools.exec_command({cmd: 'ls'}); await tools[name]()", printed("x"), "ok"),
        ("await tools.exec_command({cmd: 'ls'}); x.y", printed("Script error:\nTypeError", status="failed"), "failed"),
    ],
)
def test_a_script_stays_where_it_tells_more_than_its_calls(calls_of, source, output, outcome):
    whole, command = calls_of(script(source), output)
    assert (whole.tool, whole.outcome, command.params) == ("exec", outcome, {"cmd": "ls"})


NOTE = "All tests pass."
SENT = completed("AgentMessage", id="c1", content=[{"type": "Text", "text": NOTE}], delivery="async")
SCRIPTED = script(f"await tools.send_message_to_user_async({{message: '{NOTE}'}})", "c9")


@pytest.mark.parametrize(
    "lines",
    [
        [call("send_message_to_user_async", message=NOTE), result('{"accepted":true}')],
        [call("send_message_to_user_async", message=NOTE), SENT, result('{"accepted":true}')],
        [call("send_message_to_user_async", message=NOTE), says(NOTE)[0], result('{"accepted":true}')],
        [SCRIPTED, printed(call_id="c9")],
        [SCRIPTED, SENT, printed(call_id="c9")],
    ],
)
def test_a_message_sent_by_a_call_is_one_reply(session_of, lines):
    session = session_of(header(), *asks(), *lines, *says("Over to you."))
    assert (story(session), session.warnings) == ([("Go.", [NOTE, "Over to you."])], [])


@pytest.mark.parametrize(("reason", "is_context"), [("Deploy it.", True), (f"{OWN_FEEDBACK}: 9 tests pass", False)])
def test_a_hooks_reason_is_no_prompt(session_of, reason, is_context):
    text = f'<hook_prompt hook_run_id="stop:0">{reason}</hook_prompt>'
    lines = [message("user", "Go."), message("assistant", "One."), message("user", text), message("assistant", "Two.")]
    session = session_of(header(), *lines)
    assert (story(session), session.turns[0].context) == ([("Go.", ["One.", "Two."])], [text] * is_context)


def test_a_payload_in_a_string_is_read(session_of):
    lines = [*asks(), call("shell"), result("x"), *says("Done.")]
    session = session_of(header(), *(each | {"payload": json.dumps(each["payload"])} for each in lines))
    assert (story(session), session.warnings) == ([("Go.", ["shell", "Done."])], [])


@pytest.mark.parametrize(
    ("odd", "cause"),
    [
        (call("shell") | {"payload": '{"type": "function_call", "na'}, '"payload" is not an object'),
        (call("shell") | {"payload": [1]}, '"payload" is not an object'),
        (call("shell") | {"type": "novelty"}, "unknown type"),
        (event("item_completed", item=7), '"item" is not an object'),
        (message("robot", "Done."), "no known role"),
        (line("response_item", type="message", role="assistant", content={"words": "Done."}), '"content"'),
        (line("response_item", name="shell", call_id="c1"), "no type"),
    ],
)
def test_what_cannot_be_read_is_owned_up_to(session_of, odd, cause):
    session = session_of(header(), *asks(), odd)
    assert session.partial
    assert cause in session.warnings[0]


def save(folder, thread, lines, suffix=""):
    folder.mkdir(parents=True, exist_ok=True)
    data = "".join(json.dumps(each) + "\n" for each in lines).encode()
    path = folder / f"rollout-2026-03-31T23-59-00-{thread}.jsonl{suffix}"
    path.write_bytes(zstd.compress(data) if suffix else data)
    return path


def child_header(**more):
    return header(CHILD, source={"subagent": {"thread_spawn": {"parent_thread_id": PARENT}}}, **more)


SPAWN = [call("spawn_agent", message="Test it."), result(json.dumps({"agent_id": CHILD}))]
WORK = [*asks("Test it."), call("exec_command", "k1", cmd="pytest"), result(under("exited with code 0"), "k1")]


@pytest.mark.parametrize(
    "spawn",
    [
        SPAWN,
        [SPAWN[0], event("sub_agent_activity", kind="started", event_id="c1", agent_thread_id=CHILD), result("{}")],
        [SPAWN[0], completed("SubAgentActivity", kind="started", id="c1", agent_thread_id=CHILD), result("{}")],
    ],
)
def test_a_subagent_is_read_with_its_parent_and_not_again(tmp_path, spawn):
    save(tmp_path / "2026/03/31", PARENT, [header(), *asks(), *spawn])
    save(tmp_path / "2026/04/01", CHILD, [child_header(), *WORK], ".zst")
    (session,) = load_sessions(tmp_path)
    assert (story(next(session.actions()).subagent), session.warnings) == ([(None, ["exec_command"])], [])


def test_a_subagent_without_its_parent_is_a_session_with_no_prompt(tmp_path):
    save(tmp_path, CHILD, [child_header(), *WORK])
    assert [story(session) for session in load_sessions(tmp_path)] == [[(None, ["exec_command"])]]


def test_an_absent_subagent_is_owned_up_to(session_of):
    assert "subagent is absent" in session_of(header(), *asks(), *SPAWN).warnings[0]


@pytest.mark.parametrize("mark", [{}, {"subagent_history_start_ordinal": 6}])
def test_a_subagent_does_not_repeat_its_parents_calls(tmp_path, mark):
    earlier = [header(), *asks(), call("shell", "p1"), result("x", "p1")]
    save(tmp_path, CHILD, [child_header(forked_from_id=PARENT, **mark), *earlier, *WORK])
    (session,) = load_sessions(save(tmp_path, PARENT, [*earlier, *SPAWN]))
    assert outline(list(session.actions())[-1].subagent.actions()) == [("pytest", "ok", 0)]
