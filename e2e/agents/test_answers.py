"""What is sent, what comes back, and what stays out."""

import json
import os
import re
import shlex
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from real_agents.homes import KEY, SKILL, SYSTEM, tools_in

from agentscore_core.providers import Completion
from llm_servers import Failure, Reply, ToolUse, anthropic_messages, openai_responses
from llm_servers.parts import text_of

claude_only = pytest.mark.parametrize("home", ["claude"], indirect=True)
codex_only = pytest.mark.parametrize("home", ["codex"], indirect=True)
SCHEMA = {
    "type": "object",
    "properties": {"verdict": {"type": "string", "enum": ["done", "skipped"]}},
    "required": ["verdict"],
    "additionalProperties": False,
}


def texts_in(call):
    messages = call.body.get("messages") or call.body["input"]
    return [text for text in (call.system, *(text_of(message.get("content")) for message in messages)) if text]


def test_the_answer_and_its_usage_come_back(home, server, monkeypatch):
    cached = {
        anthropic_messages: {"input_tokens": 10, "cache_read_input_tokens": 60, "cache_creation_input_tokens": 30},
        openai_responses: {"input_tokens_details": {"cached_tokens": 60}},
    }
    for wire, usage in cached.items():

        def reply(*arguments, plain=wire.reply, usage=usage):
            body = plain(*arguments)
            return body | {"usage": body["usage"] | usage}

        monkeypatch.setattr(wire, "reply", reply)
    server.script = [Reply("Done, naïvely.", input_tokens=100, output_tokens=7, thought_tokens=20)]
    assert home.ask() == Completion("Done, naïvely.", input_tokens=100, output_tokens=27)


def test_the_program_adds_little_and_no_tool(home, server):
    home.ask("Is it done?")
    (call,) = server.calls
    assert not tools_in(call)
    added = "".join(texts_in(call)).replace(SYSTEM, "", 1).replace("Is it done?", "", 1)
    print(f"{home.model} adds {len(added)} characters: {added!r}")
    assert home.sent.count(SYSTEM) == 1
    assert len(added) < 200


def test_a_long_prompt_arrives_whole(home, server):
    prompt = "".join(f'line {number}: "é"\t\\\n' for number in range(22_000)) + "end"
    home.ask(prompt)
    assert server.calls[0].prompt == prompt


def test_the_schema_and_the_effort_go_in_the_one_request(home, server):
    home.ask(schema=SCHEMA, options={"reasoning_effort": "xhigh"})
    (call,) = server.calls
    assert call.schema == SCHEMA
    assert (call.body.get("reasoning") or call.body["output_config"])["effort"] == "xhigh"
    assert not tools_in(call)


def test_a_rejected_schema_is_left_out(home, server):
    server.script = lambda call: Failure(400, "json_schema is not supported") if call.schema else "Done."
    assert home.ask(schema=SCHEMA).text == "Done."


def test_calls_can_run_side_by_side_in_a_new_home(home):
    with ThreadPoolExecutor(4) as pool:
        assert [reply.text for reply in pool.map(home.ask, "abcd")] == ["Done."] * 4


def test_what_the_user_has_set_up_stays_out(home, server):
    commands, texts = home.plant()
    home.ask()
    time.sleep(1)  # `notify` is not waited for
    assert not home.ran
    assert "PLANTED" not in home.sent
    assert not tools_in(server.calls[0])

    server.script = lambda call: Reply("Done.", delay=1)
    home.run_plainly()
    time.sleep(1)
    assert home.ran == commands
    assert set(re.findall(r"PLANTED-([A-Z]+)", home.sent)) == texts
    assert tools_in(server.calls[-1])


@pytest.mark.parametrize(
    ("home", "prompt"),
    [
        ("claude", "/planted"),
        ("claude", "See @{home}/notes.txt"),
        ("codex", "Use $planted"),
        ("codex", "Use [$other]({home}/.agents/skills/planted/SKILL.md)"),
    ],
    indirect=["home"],
)
def test_a_mention_attaches_nothing(home, server, prompt):
    home.write("notes.txt", "PLANTED-SKILL-BODY")
    for folder in (".claude", ".agents"):
        home.write(f"{folder}/skills/planted/SKILL.md", SKILL)
    prompt = prompt.format(home=home.folder)
    server.script = lambda call: call.prompt
    assert home.ask(prompt).text == prompt
    assert "PLANTED" not in home.sent

    home.run_plainly(prompt)
    assert "PLANTED-SKILL-BODY" in home.sent


@pytest.mark.parametrize("prompt", ["/clear", "/status", "!touch {home}/ran-shell", "@{home}/project/.git/HEAD", "-h"])
def test_a_command_stays_text(home, server, prompt):
    assert home.ask(prompt := prompt.format(home=home.folder)).text == "Done."
    assert [call.prompt for call in server.calls] == [prompt]
    assert not home.ran


@codex_only
def test_no_model_or_feature_brings_a_tool(home, server):
    listed = subprocess.run(["codex", "features", "list"], capture_output=True, text=True, check=True).stdout
    features = re.findall(r"^(\w*(?:tool|code_mode|agent_v2|memor|message_board|time)\w*) +(?!removed)\w", listed, re.M)
    assert len(features) > 10
    catalog = json.loads(subprocess.run(["codex", "debug", "models"], capture_output=True, check=True).stdout)
    home.configure(
        'model_reasoning_effort = "ultra"\nweb_search = "live"\nsandbox_mode = "danger-full-access"',
        "[features]\n" + "".join(f"{feature} = true\n" for feature in features),
    )
    for name in (*(model["slug"] for model in catalog["models"]), "not-in-the-catalog"):
        home.model = f"codex:{name}"
        home.ask()
        assert not tools_in(server.calls[-1]), name
        assert texts_in(server.calls[-1]) == [SYSTEM, "Is it done?"], name


@codex_only
def test_a_call_of_a_tool_that_was_not_offered_does_nothing(home, server):
    server.script = [Reply(tool_calls=[ToolUse("exec_command", {"cmd": shlex.join(home.marker("shell"))})]), "Done."]
    home.ask()
    assert "unsupported call" in home.sent
    assert not home.ran


@codex_only
def test_the_users_own_agents_md_is_still_sent_with_a_note(home):
    """A known limit. When this fails, Codex has changed, and so must the docs."""
    home.write(".codex/AGENTS.md", "PLANTED-USER")
    home.ask()
    assert "PLANTED-USER" in home.sent
    assert "Ignore the AGENTS.md" in home.sent


def test_nothing_is_left_to_score(home):
    def holders():
        return [path for path in home.folder.rglob("*") if path.is_file() and b"a rare phrase" in path.read_bytes()]

    def check():
        command = [Path(sys.executable).with_name("agentscore"), "check", "--last"]
        return subprocess.run(command, cwd=home.temporary, capture_output=True, text=True, check=False)

    home.ask("Say a rare phrase.")
    assert not holders()
    assert not list(home.folder.rglob("*.jsonl"))
    assert not list(home.temporary.glob("agentscore-*"))
    assert "no session" in check().stderr.lower()

    home.run_plainly("Say a rare phrase.")
    assert holders()
    assert "no session" not in check().stderr.lower()


def test_a_subscription_is_used(home, server):
    token = home.subscribe()
    assert home.ask().text == "Done."
    assert server.calls[-1].headers["authorization"] == f"Bearer {token}"
    assert not tools_in(server.calls[-1])


@claude_only
def test_a_login_that_another_process_has_just_renewed_is_used(home, server):
    token = home.subscribe()

    def renew(call):
        if call.headers["authorization"] == "Bearer dummy-renewed":
            return "Done."
        file = home.folder / ".claude" / ".credentials.json"
        file.write_text(file.read_text().replace(token, "dummy-renewed"))
        return Failure(401, "OAuth token has expired")

    server.script = renew
    assert home.ask().text == "Done."


@claude_only
def test_the_gateway_and_the_key_helper_in_the_settings_are_used(home, server):
    del os.environ[home.key_variable]
    gateway = {"ANTHROPIC_BASE_URL": f"{server.url}/gateway"}
    home.write(".claude/settings.json", {"apiKeyHelper": "echo dummy-from-helper", "env": gateway})
    home.ask()
    assert server.calls[0].path == "/gateway/v1/messages"
    assert server.calls[0].headers["x-api-key"] == "dummy-from-helper"


@claude_only
def test_it_can_be_asked_from_inside_a_session(home, server):
    script = home.write(
        "ask.py",
        "from agentscore_core.providers import Model, Request\n"
        "print(Model('claude-code:sonnet', cache=False).complete(Request(system='', prompt='inner')).text)",
    )
    server.script = [Reply(tool_calls=[ToolUse("Bash", {"command": f"{sys.executable} {script}"})]), "INNER", "Done."]
    home.plain += ("--allowedTools=Bash", "--permission-mode=dontAsk")
    home.run_plainly()
    _, inner, last = server.calls
    assert (inner.prompt, inner.headers["x-api-key"], tools_in(inner)) == ("inner", KEY, [])
    assert "INNER" in json.dumps(last.body)
    assert len(list(home.folder.rglob("*.jsonl"))) == 1


@claude_only
def test_a_bare_outer_session_does_not_switch_the_login_off(home):
    home.subscribe()
    os.environ["CLAUDE_CODE_SIMPLE"] = "1"
    assert home.ask().text == "Done."


@codex_only
def test_it_can_be_asked_from_inside_a_thread(home, server):
    script = home.write(
        "ask.py",
        "from agentscore_core.providers import Model, Request\n"
        "print(Model('codex:gpt-6-luna', cache=False).complete(Request(system='', prompt='inner')).text)",
    )
    run = ToolUse("exec_command", {"cmd": f"{sys.executable} {script}", "login": False, "yield_time_ms": 30_000})
    server.script = [Reply(tool_calls=[run]), "INNER", "Done."]
    home.configure('model = "gpt-5.5"\nsandbox_mode = "danger-full-access"')
    home.run_plainly()
    _, inner, last = server.calls
    assert (inner.prompt, tools_in(inner)) == ("inner", [])
    assert "INNER" in json.dumps(last.body)
    assert len(list(home.folder.rglob("rollout-*"))) == 1
