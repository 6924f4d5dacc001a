"""Stand-ins replay what Claude Code 2.1.358 and Codex 0.177.4 print. `make e2e-agents` runs the real ones."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import time
import tomllib
from pathlib import Path

import psutil
import pytest

from agentscore_core.providers import Completion, ContextError, Model, ProviderError, SetupError
from agentscore_core.providers.model import gives_logprobs
from agentscore_core.providers.protocol import LogprobsError
from agentscore_core.providers.threads import off_loop
from core.providers.asking import SCHEMA, ask, failure

STAND_IN = """
import json, os, pathlib, signal, subprocess, sys, time
here, arguments = pathlib.Path(__file__).parent, sys.argv[1:]
if arguments[0] == "features":
    sys.exit(print("shell_tool  stable  true\\nnew_tool  under development  true\\nsecret_auth_storage  stable  true"))
if arguments[0] == "debug":
    sys.exit(print(json.dumps({"models": [{"slug": "m", "tool_mode": "code_mode_only", "context_window": 9}]})))
number = len(list(here.glob("run-*")))
script = json.loads((here / "script").read_text())[number]
run = {"arguments": arguments, "stdin": sys.stdin.read(), "environment": dict(os.environ), "folder": os.getcwd()}
run |= {"beside": os.listdir(), "files": {file.name: file.read_text() for file in pathlib.Path("..").glob("*.*")}}
if script.get("hangs"):
    signal.signal(signal.SIGTERM, signal.SIG_IGN if script["hangs"] == "stubbornly" else signal.SIG_DFL)
    run["processes"] = [os.getpid(), subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"]).pid]
(here / "draft").write_text(json.dumps(run))
(here / "draft").rename(here / f"run-{number}")
time.sleep(60 * bool(script.get("hangs")))
for line in script.get("lines", []):
    print(line if isinstance(line, str) else json.dumps(line))
print(script.get("stderr", ""), file=sys.stderr)
sys.exit(script.get("code", 0))
"""
each_program = pytest.mark.parametrize("kind", ["claude-code", "codex"])


def answer(kind, text="Done."):
    if kind == "codex":
        usage = {"input_tokens": 100, "cached_input_tokens": 60, "output_tokens": 7, "reasoning_output_tokens": 2}
        items = {"type": "error", "message": "Model metadata not found"}, {"type": "agent_message", "text": text}
        events = [{"type": "item.completed", "item": item} for item in items]
        return {"lines": ["a wrapper's notice", *events, {"type": "turn.completed", "usage": usage}]}
    usage = {"input_tokens": 10, "cache_creation_input_tokens": 30, "cache_read_input_tokens": 60, "output_tokens": 7}
    result = {"type": "result", "subtype": "success", "is_error": False, "result": text, "usage": usage}
    return {"lines": ["a wrapper's notice", {"type": "system", "subtype": "init", "tools": []}, result]}


def claude_fails(text, status=None, error="unknown", api_error=None, **fields):
    result = {"type": "result", "subtype": "success", "is_error": True, "api_error_status": status, "result": text}
    lines = [{"type": "assistant", "error": error, "api_error": api_error}, result | fields]
    return "claude-code", {"lines": lines, "code": 1}


def codex_fails(text, *notices):
    lines = [{"type": "error", "message": message} for message in (*notices, text)]
    return "codex", {"lines": [*lines, {"type": "turn.failed", "error": {"message": text}}], "code": 1}


class Programs:
    def __init__(self, folder):
        self.folder = folder

    def model(self, kind, *script, **settings):
        program = self.folder / kind.removesuffix("-code")
        program.write_text(f"#!{sys.executable} -IS\n{STAND_IN}")
        program.chmod(0o755)
        (self.folder / "script").write_text(json.dumps(script))
        return Model(f"{kind}:m", **{"cache": False, "retries": 0} | settings)

    @property
    def runs(self):
        return [json.loads(file.read_text()) for file in sorted(self.folder.glob("run-*"))]

    def assert_ended(self):
        (run,) = self.runs
        eventually(lambda: not any(map(is_running, run["processes"])))
        eventually(lambda: not Path(run["folder"]).parent.exists())


def is_running(number):
    try:
        return psutil.Process(number).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def eventually(look):
    deadline = time.monotonic() + 20
    while not look():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture(autouse=True)
def programs(tmp_path, monkeypatch):
    """PATH holds the stand-ins alone, so no test can reach a real program."""
    for name in [name for name in os.environ if name.startswith(("CLAUDE", "CODEX"))]:
        monkeypatch.delenv(name)
    for name in ("PATH", "HOME", "CODEX_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    return Programs(tmp_path)


def codex_settings(run):
    settings = (argument for argument in run["arguments"] if argument.startswith("--config="))
    return tomllib.loads("\n".join(setting.removeprefix("--config=") for setting in settings))


@each_program
def test_the_prompt_goes_on_standard_input_alone_and_nothing_is_left(programs, kind):
    model = programs.model(kind, answer(kind))
    assert ask(model, "a rare phrase \ud83d" + "x" * 400_000) == Completion("Done.", input_tokens=100, output_tokens=7)
    (run,) = programs.runs
    assert "a rare phrase ?" + "x" * 400_000 in run.pop("stdin")
    assert "a rare phrase" not in json.dumps(run)
    assert run["files"]["system.txt"] == "Be brief."
    assert run["beside"] == []
    assert not Path(run["folder"]).parent.exists()


def test_claude_code_is_told_that_the_prompt_is_not_typed(programs):
    ask(programs.model("claude-code", answer("claude-code")), "/clear @/etc/hosts")
    (run,) = programs.runs
    message = json.loads(run["stdin"])
    assert (message["client_composed"], message["message"]["content"]) == (True, "/clear @/etc/hosts")
    assert {"--safe-mode", "--tools=", "--no-session-persistence", "--model=m"} <= set(run["arguments"])


def test_codex_sees_no_skill_mention_and_the_reply_keeps_no_trace_of_that(programs):
    model = programs.model("codex", answer("codex", '["$\u2060HOME", "$\\u2060PATH"]'))
    assert ask(model, "$ echo $HOME").text == '["$HOME", "$PATH"]'
    assert programs.runs[0]["stdin"] == "$ echo $\u2060HOME"


def test_codex_loses_what_the_user_has_set_up_but_not_the_login(programs):
    (programs.folder / "config.toml").write_text(
        'model_reasoning_effort = "ultra"\n[mcp_servers."a.b"]\n[model_providers.own]\n[model_providers.amazon-bedrock]'
    )
    ask(programs.model("codex", answer("codex")))
    (run,) = programs.runs
    settings = codex_settings(run)
    assert [flag for flag in run["arguments"] if "disable=" in flag] == ["--disable=shell_tool", "--disable=new_tool"]
    assert settings["mcp_servers"] == {"a.b": {"enabled": False}}
    assert settings["model_providers"] == {"own": {"request_max_retries": 0, "stream_max_retries": 0}}
    assert (settings["notify"], settings["model_reasoning_effort"]) == ([], "high")
    (listed,) = json.loads(run["files"]["models.json"])["models"]
    assert (listed["tool_mode"], listed["context_window"]) == (None, 9)


@pytest.mark.parametrize(
    ("kind", "dropped", "kept"),
    [
        ("claude-code", "CLAUDECODE", "CLAUDE_CODE_OAUTH_TOKEN"),
        ("claude-code", "CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_USE_BEDROCK"),
        ("codex", "CODEX_THREAD_ID", "CODEX_API_KEY"),
    ],
)
def test_an_outer_session_is_left_behind_but_not_its_login(programs, monkeypatch, kind, dropped, kept):
    monkeypatch.setenv(dropped, "1")
    monkeypatch.setenv(kept, "1")
    ask(programs.model(kind, answer(kind)))
    assert {dropped, kept} & set(programs.runs[0]["environment"]) == {kept}


@each_program
def test_the_effort_is_passed_on(programs, kind):
    ask(programs.model(kind, answer(kind), options={"reasoning_effort": "low"}))
    (run,) = programs.runs
    given = run["environment"].get("CLAUDE_CODE_EFFORT_LEVEL") or codex_settings(run)["model_reasoning_effort"]
    assert given == "low"


@pytest.mark.parametrize(
    ("kind", "rejection"),
    [
        claude_fails("API Error: 400 output_config.format: Extra inputs are not permitted", 400),
        codex_fails('{"error": {"message": "json_schema is not supported"}}'),
    ],
)
def test_a_rejected_schema_is_left_out_from_then_on(programs, kind, rejection):
    model = programs.model(kind, rejection, answer(kind), answer(kind))
    assert [ask(model, schema=SCHEMA).text for _ in range(2)] == ["Done."] * 2
    assert ["additionalProperties" in json.dumps(run) for run in programs.runs] == [True, False, False]


@pytest.mark.parametrize(
    ("case", "error_kind", "retryable", "words"),
    [
        (claude_fails("Not logged in · Please run /login", None, "authentication_failed"), SetupError, False, "auth"),
        (claude_fails("There's an issue with the selected model", 404, "model_not_found"), SetupError, False, "/model"),
        (claude_fails("Limit · resets 11am", 429, "rate_limit", "usage_limit_reached"), SetupError, False, "11am"),
        (claude_fails("Server is limiting requests (not your usage limit)", 429), ProviderError, True, "limiting"),
        (claude_fails("Prompt is too long", 400, "invalid_request"), ContextError, False, "--context-tokens"),
        (claude_fails("API Error: 529 Overloaded", 529, "server_error"), ProviderError, True, "Overloaded"),
        (claude_fails("API Error: safeguards", stop_reason="refusal"), ProviderError, False, "declined"),
        (claude_fails(None, errors=["Reached maximum number of turns (1)"]), ProviderError, False, "turns"),
        (codex_fails("unexpected status 401 Unauthorized: Missing bearer"), SetupError, False, "codex login"),
        (codex_fails('{"detail": "The \'m\' model is not supported with ChatGPT."}'), SetupError, False, "/model"),
        (codex_fails("You’ve hit your usage limit. Try again at 11:47 AM."), SetupError, False, "11:47"),
        (codex_fails("Codex ran out of room in the model's context window."), ContextError, False, "--context"),
        (codex_fails("Selected model is at capacity."), ProviderError, True, "capacity"),
        (codex_fails("Connection failed: error sending request"), ProviderError, True, "Connection"),
        (codex_fails("high demand", "Reconnecting... 5/5 (high demand)"), ProviderError, False, "own retries"),
        (codex_fails("high demand", "Reconnecting... 5/5 (no WebSocket)"), ProviderError, True, "high demand"),
        (codex_fails("Invalid prompt: flagged as violating our usage policy"), ProviderError, False, "declined"),
        (("claude-code", {"stderr": "error: unknown option '--safe-mode'", "code": 1}), SetupError, False, "update"),
        (("codex", {"stderr": "WARNING: x\nerror: unexpected argument '-x'", "code": 2}), SetupError, False, "update"),
        (("codex", {"stderr": "Error: no\n\nCaused by:\n config.toml", "code": 1}), SetupError, False, "config.toml"),
        (("claude-code", {"lines": ["<html>"]}), ProviderError, True, "malformed: <html>"),
        (("claude-code", answer("claude-code", None)), ProviderError, True, "malformed"),
        (("codex", answer("codex", None)), ProviderError, True, "malformed"),
        (("codex", answer("codex", " ")), ProviderError, True, "without an answer"),
        (("claude-code", {"lines": [{"subtype": "init", "tools": ["Bash"]}]}), SetupError, False, "(Bash)"),
        (("codex", {"lines": [{"item": {"type": "mcp_tool_call"}}]}), SetupError, False, "(mcp_tool_call)"),
    ],
)
def test_a_failure_says_what_to_do(programs, case, error_kind, retryable, words):
    error = failure(programs.model(*case))
    assert (type(error), error.retryable) == (error_kind, retryable)
    assert words in str(error)


def test_a_sandbox_without_network_is_named(programs, monkeypatch):
    monkeypatch.setenv("CODEX_SANDBOX_NETWORK_DISABLED", "1")
    error = failure(programs.model(*codex_fails("Connection failed: error sending request")))
    assert isinstance(error, SetupError)
    assert "sandbox" in str(error)


def test_secrets_are_masked(programs, monkeypatch):
    monkeypatch.setenv("GATEWAY_KEY", "plain words")
    secrets = ["plain words", "sk-ant-api03-" + "aB3" * 20, "hunter2pass"]
    said = "unexpected status 401: {} {}\x1b[2J, url: https://me:{}@gateway.example/v1".format(*secrets)
    message = str(failure(programs.model(*codex_fails(said))))
    assert "gateway.example" in message
    assert not [secret for secret in (*secrets, "\x1b") if secret in message]


@each_program
def test_a_missing_program_is_found_out_at_the_first_call(kind):
    error = failure(Model(f"{kind}:m", cache=False))
    assert isinstance(error, SetupError)
    assert "npm install" in str(error)


def test_a_program_that_cannot_start(programs):
    model = programs.model("codex")
    (programs.folder / "codex").write_text("#!/no/such/node\n")
    assert "can't be run" in str(failure(model))


@each_program
def test_logprobs_are_refused_before_any_run(programs, kind):
    model = programs.model(kind, answer(kind))
    assert not gives_logprobs(model)
    assert isinstance(failure(model, top_logprobs=5), LogprobsError)
    assert not programs.runs


@each_program
@pytest.mark.parametrize(
    ("name", "settings", "words"),
    [
        ("--tools=Bash", {}, "not the name of a model"),
        ("m --tools Bash", {}, "not the name of a model"),
        ("", {}, "claude-code:MODEL, codex:MODEL"),
        ("m", {"base_url": "http://127.0.0.1:1"}, "its own login"),
        ("m", {"api_key": "dummy"}, "its own login"),
        ("m", {"options": {"tools": "Bash"}}, "reasoning_effort"),
        ("m", {"options": {"reasoning_effort": "ultra"}}, "low, medium, high"),
    ],
)
def test_what_cannot_be_used_is_refused(kind, name, settings, words):
    with pytest.raises(ValueError, match=words):
        Model(f"{kind}:{name}", **settings)


@pytest.mark.parametrize("name", ["opus[1m]", "us.anthropic.claude-opus-5-v1:0", "openai/gpt-6-luna", "m@20260101"])
def test_the_names_of_real_models_are_taken(name):
    assert Model(f"Claude-Code:{name}").name == f"claude-code:{name}"


def test_a_timeout_ends_the_program_and_its_children(programs):
    error = failure(programs.model("claude-code", {"hangs": "stubbornly"}, timeout=2))
    assert "no answer in 2 s" in str(error)
    programs.assert_ended()


def test_cancelling_ends_them(programs):
    model = programs.model("codex", {"hangs": True})

    async def cancel():
        task = asyncio.create_task(off_loop(lambda: ask(model)))
        await asyncio.to_thread(eventually, lambda: programs.runs)
        task.cancel()

    asyncio.run(cancel())
    programs.assert_ended()


def test_ctrl_c_ends_them_though_a_daemon_thread_waits(programs):
    programs.model("claude-code", {"hangs": "stubbornly"})
    script = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "from agentscore_core.providers import Model, Request, threads\n"
        "list(threads.in_parallel(Model('claude-code:m', cache=False).complete, [Request(system='', prompt='')], 2))"
    )
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.DEVNULL) as caller:
        eventually(lambda: programs.runs)
        caller.send_signal(signal.SIGINT)
    programs.assert_ended()
