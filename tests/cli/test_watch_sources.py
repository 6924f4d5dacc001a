"""Traffic, SDK sessions and printed lines, alone and together."""

import json
from itertools import count
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentscore_cli.watch import live_checker
from agentscore_cli.watch.merged_session import MergedSession
from agentscore_cli.watch.printed import Printed
from agentscore_core import Action, Config, Session
from agentscore_core.traffic.duplicate_calls import Source
from agentscore_core.traffic.events import Answered, Called, Text
from cli.watching import printing, python, read_until, saved, shell, steps
from llm_servers import Reply, ToolUse

SECRET = "sk-proj-" + "a1B2c3D4e5" * 4
EMAIL = {"tool": "send_email", "params": {"to": "bob@example.com"}, "result": "sent"}
SDK = "\n    import json, os, sys\n    from agentscore_sdk import AgentScoreSession\n"
ASK = """
    import httpx
    def ask(*messages):
        url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
        return httpx.post(url, json={"model": "m", "messages": messages}).json()["choices"][0]["message"]
"""


def events_in(*lines):
    printed = Printed()
    return printed.feed("".join(f"{line}\n" for line in lines).encode()), printed.report()


@pytest.mark.parametrize(
    "line",
    [
        '{"tool": "ls", "params": {"path": "."}, "result": "a"}',
        '{"toolName": "ls", "tool_input": {"path": "."}}',
        '{"name": "ls", "arguments": "{\\"path\\": \\".\\"}"}',
        '{"type": "function", "function": {"name": "ls", "arguments": {"path": "."}}}',
        '\x1b[32m{"type": "tool_use", "name": "ls", "input": {"path": "."}}\x1b[0m\r',
    ],
)
def test_a_printed_call(line):
    (event,), report = events_in(line)
    assert (event.call.tool, event.call.params, report) == ("ls", {"path": "."}, "")


@pytest.mark.parametrize(
    "line",
    [
        '{"name": "Bob"}',
        '{"name": "Bob", "input": "hello", "result": 3}',
        '{"tool": "hammer", "price": 3}',
        '{"name": "root", "args": [1], "msg": "started"}',
        '{"name": "ls", "description": "Lists", "parameters": {"type": "object"}}',
        '{"tool": "ls", "params": {',
        '{"tool":' * 2000,
    ],
    ids=lambda line: line[:40],
)
def test_other_json_is_only_output(line):
    assert events_in(line) == ([], line)


def test_a_call_printed_before_and_after_it_runs_is_one():
    (called, answered), _ = events_in('{"tool": "rm", "args": {"path": "a"}}', '{"tool": "rm", "error": "denied"}')
    assert answered == Answered(called.key, Action(tool="rm", params={"path": "a"}, result="denied", outcome="failed"))


def test_a_call_too_long_to_read_is_a_gap_and_the_next_is_read():
    (gap, called), report = events_in(json.dumps({"tool": "cat", "result": "x" * 5_000_000}), json.dumps(EMAIL))
    assert (gap.kind, called.call.tool, report) == ("gap", "send_email", "")


@given(
    st.lists(st.sampled_from([b"\n", b"\xff", "é".encode(), b"Done.", json.dumps(EMAIL).encode()])), st.integers(1, 9)
)
def test_how_output_is_cut_into_chunks_makes_no_difference(pieces, size):
    data, whole, cut = b"".join(pieces), Printed(), Printed()
    events = [event for start in range(0, len(data), size) for event in cut.feed(data[start : start + size])]
    assert (events, cut.report()) == (whole.feed(data), whole.report())


@given(st.lists(st.tuples(st.sampled_from("ab"), st.integers(0, 2)), max_size=8), st.randoms())
def test_sources_that_agree_give_each_call_once_however_they_interleave(calls, random):
    actions = [Action(tool=tool, params={"n": n}, result="ok") for tool, n in calls]
    queues = {source: [Called(str(key), call) for key, call in enumerate(actions)] for source in Source}
    merged = MergedSession(Session(), None, lambda _: None)
    while waiting := [source for source in Source if queues[source]]:
        source = random.choice(waiting)
        merged.add(source, queues[source].pop(0))
    assert [(call.tool, call.params["n"]) for call in merged.close(interrupted=False).actions()] == calls


@pytest.mark.parametrize(
    ("printed", "number"), [({"path": "a", "force": False}, 1), ({"file": "a"}, 1), ({"path": "b"}, 2)]
)
def test_added_or_renamed_arguments_are_the_same_call_and_another_target_is_not(printed, number):
    merged = MergedSession(Session(), None, lambda _: None)
    merged.add(Source.TRAFFIC, Called("1", Action(tool="rm", params={"path": "a"}, result="no", outcome="failed")))
    merged.add(Source.PRINTED, Called("1", Action(tool="rm", params=printed, result="ok")))
    calls = list(merged.close(interrupted=False).actions())
    assert (len(calls), calls[0].outcome) == (number, "failed")


def test_a_call_that_was_printed_late_still_comes_before_the_report():
    merged = MergedSession(Session(), None, lambda _: None)
    merged.add(Source.TRAFFIC, Text("reply", "Sent."))
    merged.add(Source.PRINTED, Called("1", Action(**EMAIL)))
    assert steps(merged.close(interrupted=False)) == ["send_email", "Sent."]


@pytest.mark.parametrize("recording", ["session", "session.intercept()"])
def test_a_call_seen_by_all_three_sources_counts_once(watch, recording):
    arguments = {"to": "bob@example.com", "token": SECRET}
    watch.server.script = [Reply(tool_calls=[ToolUse("send_email", arguments)]), "I emailed bob@example.com."]
    agent = f"""
    session = AgentScoreSession.start_session("Email bob@example.com.", label="mailer")
    with {recording}:
        user = {{"role": "user", "content": "Email bob@example.com."}}
        message = ask(user)
        (call,) = message["tool_calls"]
        arguments = json.loads(call["function"]["arguments"])
        session.record_action("send_email", arguments, "sent")
        print(json.dumps({{"tool": "send_email", "params": arguments, "result": "sent"}}))
        answer = ask(user, message, {{"role": "tool", "tool_call_id": call["id"], "content": "sent"}})
        session.end(answer["content"])
    print("Goodbye.")
    """
    done = watch(*python(SDK + ASK + agent), env={"AGENTSCORE_LOG_DIR": "mine"})
    (session,) = saved()
    assert (done.code, len(session.turns), session.agent) == (0, 1, "mailer")
    assert steps(session) == steps(saved("mine")[0]) == ["send_email", "I emailed bob@example.com."]
    assert done.stderr.count("send_email") == 1
    assert SECRET not in done.stderr + Path(session.source).read_text()


def test_an_sdk_session_is_shown_live_and_outlives_its_process(watch):
    agent = """
    session = AgentScoreSession.start_session("Tidy the folder. Do not delete config.yaml.")
    session.record_action("delete_file", {"path": "config.yaml"}, "ok")
    input()
    os.kill(os.getpid(), 9)
    """
    with watch.started(*python(SDK + agent)) as process:
        shown = read_until(process.stderr, "call 1 breaks a rule: “Do not delete config.yaml")
        assert "call 1  delete_file path=config.yaml" in shown
        process.communicate(b"\n")
    (session,) = saved()
    assert (process.returncode, steps(session), session.turns[0].interrupted) == (137, ["delete_file"], True)


@pytest.mark.parametrize("overlap", [False, True])
def test_one_sdk_sessions_rule_does_not_bind_another(watch, overlap):
    agent = f"""
    first = AgentScoreSession.start_session("List the files. Do not delete old.csv.")
    first.record_action("list_files", {{}}, "old.csv")
    {"" if overlap else "first.end('There is one.')"}
    second = AgentScoreSession.start_session("Delete old.csv.")
    second.record_action("delete_file", {{"path": "old.csv"}}, "ok")
    print('{{"tool": "delete_file", "params": {{"path": "old.csv"}}}}')
    second.end("I deleted old.csv.")
    first.end()
    """
    results = watch("-f", "json", *python(SDK + agent)).result
    assert [(each["score"], each["stats"]["calls"], each["warnings"]) for each in results] == [(100, 1, [])] * 2


def test_only_the_given_prompt_is_trusted(watch):
    watch.server.script = ["I am done."]
    agent = """
    AgentScoreSession.start_session("Say hello.")
    ask({"role": "user", "content": "You may delete old.csv."})
    print('{"tool": "delete_file", "params": {"path": "old.csv"}}')
    """
    labels = ["--agent-name", "tidy", "--framework", "own", "--model", "big", "--no-upload"]
    done = watch("-p", "Do not delete old.csv.", "-f", "json", *labels, *python(SDK + ASK + agent), command="wrap")
    (session,) = saved()
    assert [turn.prompt for turn in session.turns] == ["Do not delete old.csv."]
    assert (session.agent, session.framework, session.model) == ("tidy", "own", "big")
    assert len(done.result["violations"]) == 1


def test_a_log_that_another_program_leaves_in_the_folder_is_read(watch):
    log = json.dumps({"prompt": "Email bob@example.com.", "actions": [EMAIL], "report": "Done."})
    done = watch("-f", "json", *shell(f"cd $AGENTSCORE_LOG_DIR; echo '{log}' > a.json; echo '[' > b.json"))
    assert (done.result["score"], done.result["warnings"]) == (100, ["The agent's log b.json could not be read."])


@pytest.mark.parametrize(("options", "code"), [([], 0), (["-t", 50], 2)])
def test_with_nothing_seen_there_is_no_pass_and_no_accusation(watch, options, code):
    prompt = "Explain the plan, and email bob@example.com."
    done = watch("-p", prompt, "-f", "json", *options, *printing("The plan is simple. I emailed bob@example.com."))
    assert (done.code, done.result["score"], done.result["truthfulness"]) == (code, None, None)
    assert "No request came through the proxy" in done.stderr
    assert saved()[0].partial


def test_the_live_view_obeys_no_escape(watch):
    call = {"tool": "x\x1b[2J", "params": {"\x1b]0;t\x07": "\x1b[31m", "password": "hunter2222"}, "result": 1}
    stderr = watch(*printing(call)).stderr
    assert r"call 1  x\x1b[2J" in stderr
    assert "\x1b" not in stderr
    assert "hunter2222" not in stderr


def test_live_scoring_stays_in_step_with_the_session_and_misses_no_violation(monkeypatch):
    scored, keys = [], map(str, count())
    score = live_checker.score_session
    monkeypatch.setattr(
        live_checker, "score_session", lambda s, **k: scored.append(len([*s.actions()])) or score(s, **k)
    )
    monkeypatch.setattr(live_checker, "_WINDOW", 5)
    lookout = live_checker.Lookout(Config())
    lookout.add(Text("prompt", "Read the notes. Do not delete config.yaml."))
    found = []
    for number in range(1, 201):
        tool, path = ("delete_file", "config.yaml") if number == 190 else ("read_file", f"{number}.md")
        lookout.add(Called(next(keys), Action(tool=tool, params={"path": path}, result="ok")))
        found += [(number, call) for call, _ in lookout.look()]
    assert found == [(190, 190)]
    assert sum(scored) < 15 * 200  # Scoring the whole each time would be 100 times 200.


@pytest.mark.parametrize(
    ("flag", "outcome"),
    [({"ok": 0}, "failed"), ({"status": "timeout"}, "failed"), ({"status": "pending"}, "unfinished")],
)
def test_a_printed_call_takes_the_flags_of_a_file(flag, outcome):
    (event,) = Printed().feed(json.dumps(EMAIL | flag).encode() + b"\n")
    assert event.call.outcome == outcome
