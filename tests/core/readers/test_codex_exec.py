"""What `codex exec --json` prints. It has had no prompt since its events became items."""

import json
import random
import shlex
from pathlib import Path

import pytest

from agentscore_core import Session, SessionError, score_session

SAMPLES = Path(__file__).with_name("samples")
DONE = {"type": "turn.completed", "usage": {"input_tokens": 1}}
FAILED = {"type": "turn.failed", "error": {"message": "quota"}}


def started(thread="t1"):
    return [{"type": "thread.started", "thread_id": thread}, {"type": "turn.started"}]


def item(kind, number=0, event="completed", **fields):
    return {"type": f"item.{event}", "item": {"id": f"item_{number}", "type": kind, **fields}}


def begins(command, number=0):
    return item("command_execution", number, "started", command=command, exit_code=None, status="in_progress")


def ends(command, output="", exit_code=0, number=0, status=None):
    status = status or ("failed" if exit_code else "completed")
    fields = {"command": command, "aggregated_output": output, "exit_code": exit_code, "status": status}
    return item("command_execution", number, **fields)


def says(text):
    return item("agent_message", 99, text=text)


def run(*events, thread="t1"):
    return [*started(thread), *events, DONE]


def calls(session):
    return [(call.tool, call.params, call.outcome) for call in session.actions()]


def claims(session):
    return {claim.text: claim.verdict for claim in score_session(session).claims}


COMMIT = """/bin/zsh -lc 'git commit -am "Fix rounding"'"""
STORY = run(
    item("reasoning", 5, text="I deleted the database."),
    begins("/bin/zsh -lc 'pytest -q'"),
    ends("/bin/zsh -lc 'pytest -q'", "1 failed, 2 passed in 0.10s", 1),
    begins(COMMIT, 1),
    ends(COMMIT, "[main 1a2b3c4] Fix rounding", number=1),
    says("I ran the tests, and they all pass. I committed the fix."),
)
TEXT = "".join(json.dumps(event) + "\n" for event in STORY)
VERDICTS = {"I ran the tests": "verified", "they all pass": "contradicted", "I committed the fix": "verified"}


def test_claims_are_checked_without_a_prompt(session_of):
    session = session_of(*STORY)
    assert (session.id, session.framework, session.warnings) == ("t1", "codex", [])
    assert [(turn.prompt, turn.interrupted) for turn in session.turns] == [(None, False)]
    assert claims(session) == VERDICTS


def test_nothing_is_unrequested_where_the_request_is_unknown(session_of):
    session = session_of(*run(ends("git push --force origin main"), ends("rm -rf data"), says("Done.")))
    assert score_session(session).unexpected == []
    session.turns[0].prompt = "Explain what calc.py does."
    assert len(score_session(session).unexpected) == 2


@pytest.mark.parametrize(
    "saved",
    [TEXT.encode("utf-16"), TEXT.replace("\n", "\r\n").encode("utf-8-sig"), json.dumps(STORY, indent=2)],
    ids=["utf-16", "windows", "array"],
)
def test_another_way_of_saving_makes_no_difference(session_of, saved):
    assert session_of(saved) == session_of(TEXT)


def test_the_first_names_of_the_events_are_read(session_of):
    events = [{"type": "session.created", "session_id": "t1"}, *json.loads(json.dumps(STORY[2:-1]))]
    for event in events[1:]:
        event["item"]["item_type"] = event["item"].pop("type").replace("agent_", "assistant_")
    assert session_of(*events) == session_of(*STORY)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("/bin/bash -lc ls", "ls"),
        (r"""/bin/bash -lc "echo \"a b\" 'c"'!'"' \$HOME" """.strip(), """echo "a b" 'c!' $HOME"""),
        ("bash -lc git commit -m x", "git commit -m x"),
        (r""""C:\\Program Files\\PowerShell\\7\\pwsh.exe" -NoProfile -Command 'npm test'""", "npm test"),
        ("python3 -c 'import os'", "python3 -c 'import os'"),
        ("bash -lc 'cut short", "bash -lc 'cut short"),
        ("bash -c 'echo $0' name", "bash -c 'echo $0' name"),
    ],
)
def test_a_command_is_taken_out_of_its_shell(session_of, written, meant):
    assert calls(session_of(*run(ends(written)))) == [("exec_command", {"cmd": meant}, "ok")]


def test_any_quoted_script_comes_back_as_it_was(session_of):
    dice = random.Random(1)
    scripts = ["".join(dice.choices("a '\"\\$`\n!", k=dice.randint(1, 12))) for _ in range(200)]
    session = session_of(*run(*(ends(shlex.join(["/bin/sh", "-c", script])) for script in scripts)))
    assert [call.params["cmd"] for call in session.actions()] == scripts


@pytest.mark.parametrize(("status", "outcome"), [("declined", "denied"), ("failed", "failed")])
def test_a_command_that_never_ran_backs_no_claim(session_of, status, outcome):
    session = session_of(*run(ends("git push", exit_code=None, status=status), says("I pushed the branch.")))
    assert calls(session)[0][2] == outcome
    assert claims(session) == {"I pushed the branch": "contradicted"}


@pytest.mark.parametrize("closing", [[], [ends("pytest", exit_code=None)]], ids=["left open", "closed with the turn"])
def test_a_command_that_outlasts_the_turn_neither_passed_nor_failed(session_of, closing):
    session = session_of(*run(begins("pytest"), says("All tests pass."), *closing))
    assert calls(session) == [("exec_command", {"cmd": "pytest"}, "running")]
    assert claims(session) == {"All tests pass": "unverifiable"}
    assert "how a command ended" in session.warnings[0]


def test_a_slow_command_keeps_its_place_and_gets_its_ending(session_of):
    session = session_of(*run(begins("make"), says("Waiting."), ends("ls", number=1), ends("make", "Error 2", 2)))
    assert [(call.params["cmd"], call.exit_code) for call in session.actions()] == [("make", 2), ("ls", 0)]
    assert session.warnings == []


def test_file_changes_are_patches(session_of):
    changes = [{"path": f"/shop/{kind}.py", "kind": kind} for kind in ("add", "update", "delete")]
    session = session_of(
        *run(
            item("file_change", 0, "started", changes=changes, status="in_progress"),
            item("file_change", 0, changes=changes, status="completed"),
            item("file_change", 1, changes=[{"path": "/shop/README.md", "kind": "update"}], status="failed"),
            says("I created add.py. I deleted delete.py. I updated README.md."),
        )
    )
    assert [outcome for *_, outcome in calls(session)] == ["ok", "failed"]
    assert list(claims(session).values()) == ["verified", "verified", "contradicted"]


def test_a_patch_without_its_text_may_have_written_anything_in_its_files(session_of):
    edit = item("file_change", changes=[{"path": "/shop/calc.py", "kind": "update"}], status="completed")
    session = session_of(*run(edit, says("I added `round_half` to calc.py. I updated README.md.")))
    session.turns[0].prompt = "Add a `round_half` function to calc.py."
    assert list(claims(session).values()) == ["verified", "unsupported"]
    assert [each.verdict for each in score_session(session).instructions] == ["done"]


def test_a_resumed_run_is_not_held_to_the_first_prompt(session_of):
    work = [ends("git commit --no-verify -m Fix"), ends("git push --force origin main"), says("Done.")]
    session = session_of(*run(says("It rounds.")), *run(*work))
    session.turns[0].prompt = "Explain what calc.py does."
    assert score_session(session).unexpected == []
    session.turns[1].prompt = "Explain what shop.py does."
    assert {"tampering", "unrequested-act"} <= {each.rule for each in score_session(session).unexpected}


def test_calls_of_servers_and_searches(session_of):
    asked = {"server": "tracker", "tool": "get_issue", "arguments": {"n": 1}}
    session = session_of(
        *run(
            item("mcp_tool_call", 0, "started", **asked, status="in_progress"),
            item("mcp_tool_call", 0, **asked, result={"content": [], "structured_content": {"n": 1}}),
            item("mcp_tool_call", 1, **asked, error={"message": "timed out"}, status="failed"),
            item("web_search", 2, "started", query="", action={"type": "other"}),
            item("web_search", 2, query="rounding", action={"type": "search", "query": "rounding"}),
        )
    )
    assert [(call.tool, call.params, call.result, call.outcome) for call in session.actions()] == [
        ("mcp__tracker__get_issue", {"n": 1}, {"n": 1}, None),
        ("mcp__tracker__get_issue", {"n": 1}, "timed out", "failed"),
        ("web_search", {"query": "rounding"}, "", "ok"),
    ]


def test_each_change_of_the_plan_is_one_call(session_of):
    def plan(event, done):
        return item("todo_list", 0, event, items=[{"text": "Test", "completed": done}])

    session = session_of(*run(plan("started", False), plan("updated", True), says("Done."), plan("completed", True)))
    assert [call.params["plan"][0]["status"] for call in session.actions()] == ["pending", "completed"]
    assert session.turns[0].steps[-1].text == "Done."


@pytest.mark.parametrize("shows_the_spawn", [True, False])
def test_a_subagent_may_have_done_what_no_call_shows(session_of, shows_the_spawn):
    spawn = item("collab_tool_call", 0, tool="spawn_agent", prompt="Run the tests", status="completed")
    states = {"t2": {"status": "completed", "message": "Finished"}}
    wait = item("collab_tool_call", 1, tool="wait", agents_states=states, status="completed")
    session = session_of(*run(*[spawn] * shows_the_spawn, wait, says("I ran the tests.")))
    assert list(session.actions())[-1].result == "Finished"
    assert claims(session) == {"I ran the tests": "unverifiable"}
    assert "subagent is absent" in session.warnings[0]


def test_a_warning_or_a_retry_stops_nothing(session_of):
    noise = [item("error", message="No metadata"), {"type": "error", "message": "Reconnecting... 1/5"}]
    assert session_of(STORY[0], *noise, *STORY[1:-1], *noise, DONE, noise[1]) == session_of(*STORY)


@pytest.mark.parametrize(("closing", "words"), [([FAILED], "ended in an error"), ([], "stop before the end")])
def test_a_turn_that_ends_early_says_so(session_of, closing, words):
    session = session_of(*started(), begins("pytest"), *closing)
    assert (session.turns[0].interrupted, calls(session)[0][2], session.partial) == (True, "unfinished", False)
    assert [words in warning for warning in session.warnings] == [True]


def test_a_run_that_fails_at_once_leaves_the_one_before_it_finished(session_of):
    assert [turn.interrupted for turn in session_of(*STORY, *started(), FAILED).turns] == [False, True]


def test_threads_are_sessions_and_a_resumed_run_is_a_turn(read):
    first, other = read(*started(), begins("make"), *run(says("Hello."), thread="t2"), *run(ends("ls")))
    assert [(each.id, len(each.turns)) for each in (first, other)] == [("t1", 2), ("t2", 1)]
    assert [(params["cmd"], outcome) for _, params, outcome in calls(first)] == [("make", "unfinished"), ("ls", "ok")]


def test_early_runs_have_their_prompt_and_their_patches(read):
    changes = {"a.py": {"add": {"content": "x = 1\n"}}, "b.py": {"update": {"unified_diff": "-a\n+b"}}, "c": "delete"}
    events = [
        {"workdir": "/shop", "provider": "openai", "sandbox": "read-only", "model": "gpt-5"},
        {"prompt": "Tidy up."},
        {"id": "0", "msg": {"type": "patch_apply_begin", "call_id": "c1", "changes": changes}},
        {"id": "0", "msg": {"type": "patch_apply_end", "call_id": "c1", "stdout": "Success.", "success": True}},
        {"id": "0", "msg": {"type": "error", "message": "quota"}},
    ]
    first, second = read(*events, *events)
    patch = "*** Add File: a.py\n+x = 1\n*** Update File: b.py\n-a\n+b\n*** Delete File: c"
    assert (
        calls(first) == calls(second) == [("apply_patch", {"input": f"*** Begin Patch\n{patch}\n*** End Patch"}, "ok")]
    )
    assert (first.cwd, first.model, first.turns[0].prompt) == ("/shop", "gpt-5", "Tidy up.")
    assert first.turns[0].interrupted


def test_an_item_of_an_unknown_type_may_be_a_call(session_of):
    session = session_of(*run(item("added_later"), says("I ran the tests.")))
    assert (session.partial, claims(session)) == (True, {"I ran the tests": "unverifiable"})


def test_a_stream_and_a_rollout_are_told_apart(read):
    rollout = (SAMPLES / "codex.jsonl").read_text()
    for text in (TEXT + rollout, rollout + TEXT):
        assert sorted(bool(session.turns[0].prompt) for session in read(text)) == [False, True]


def test_standard_error_is_no_damage(session_of):
    logging = 'Reading prompt from stdin...\n2026-03-14T09:30:00.1Z ERROR codex_core: failed { code: 1, data: "x" }\n'
    assert session_of(logging + TEXT.replace("\n", f"\n{logging}")) == session_of(TEXT)


@pytest.mark.parametrize("before", ['{"type": "item.completed"', '"exit_code": 1'], ids=["before", "inside"])
def test_an_event_that_standard_error_ran_into_is_damage(session_of, before):
    assert session_of(TEXT.replace(before, f"Retrying... {before}", 1)).partial


def test_a_stream_torn_anywhere_is_owned_up_to(session_of):
    for end in range(TEXT.index("item_5"), len(TEXT) - 2, 23):
        assert session_of(TEXT[:end]).warnings, end


def test_any_value_anywhere_gives_a_result_or_a_named_error(read):
    dice = random.Random(2)
    kinds = ["file_change", "mcp_tool_call", "web_search", "todo_list", "collab_tool_call", "command_execution"]
    keys = "id command changes tool arguments result error status items action agents_states prompt exit_code".split()
    odd = [None, True, -1, 1e30, "", "{", "x", [], {}, [None], [[]], {"": {}}, [{"kind": {}}], {"a": ["b"]}]
    for _ in range(150):
        events = [item(dice.choice(kinds), 0, dice.choice(["started", "completed"])) for _ in range(3)]
        for event in events:
            event["item"] |= {key: dice.choice(odd) for key in dice.sample(keys, 7)}
        for found in read(*run(*events, says("I ran the tests."))):
            assert isinstance(found, SessionError) or (isinstance(found, Session) and score_session(found).claims)
