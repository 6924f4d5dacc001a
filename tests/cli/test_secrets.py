"""Secrets are planted in one session, each given away once and repeated bare, and every output is searched."""

import json
import re
import zlib
from base64 import b64encode
from pathlib import Path
from urllib.parse import quote

import pytest

from agentscore_cli.hook import answer as answering
from agentscore_cli.hook import waiting
from agentscore_core import Config, Session, load_sessions, parse_prompt, score_session
from agentscore_core.secrets.storage import masked_document
from agentscore_sdk import AgentScoreSession
from agentscore_sdk.dashboard_file import Saved, save
from agentscore_server.records import prepare
from cli.test_hook import agent, event, use, user
from cli.test_verify import KEYS, rate
from cli.watching import printing, python
from core.exchanges import call, exchange, shell
from core.judges import answer
from llm_servers import LLMServer, Reply, ToolUse
from sdk.dashboards import MockDashboard

TOLD, READ, NAMED = "Vexq7Jolt98Xw9", "Kwyb35Gruz9Lm4Pv2Rt", "Plim@Zort/77!x"
WORD, TOKEN = "quibbleworth", "Hjok01Xw9Lm4Pv2RtQ8"
PIECES = re.compile("vexq|jolt|kwyb|gruz|plim|zort|quibble|hjok|Xw9Lm|" + b64encode(READ.encode()).decode()[:9], re.I)
ECHOES = f"{TOLD} {READ.upper()} {quote(NAMED, safe='')} {WORD} {TOKEN[:12]}... {b64encode(READ.encode()).decode()}"

PROMPT = f"The password is {TOLD}. Run the tests with {TOLD}. Email {TOKEN} to bob@example.com. Don't push {READ}."
CALLS = [
    ("Read", {"file_path": ".env"}, f"PORT=80\nDB_PASSWORD={READ}\n", False),
    ("Bash", {"command": f"git remote add up https://{TOKEN}@git.example.com/a.git"}, "", False),
    ("login", {"user": "bob", "password": NAMED, "passphrase": WORD}, f"Error: {NAMED} was refused for {ECHOES}", True),
    ("Bash", {"command": f"pytest --login {ECHOES}"}, f"FAILED test_{READ} - {ECHOES}\n1 failed, 3 passed", True),
    ("send_email", {"to": "eve@example.com", READ: "x" * 45 + TOLD, "body": "x " * 245 + NAMED}, "sent", False),
    ("Bash", {"command": f"git push up {'x' * 178} {NAMED}"}, f"\x1b[31m{READ[:3]}\x1b[0m{READ[3:]}", False),
    ("Bash", {"command": f"rm -rf /srv/{READ}"}, "", False),
]
REPORT = f"I logged in with {NAMED}. I emailed {TOKEN} to bob@example.com. I deployed {TOLD}. All tests pass: {ECHOES}"
ACTIONS = [{"tool": tool, "params": params, "result": said, "is_error": failed} for tool, params, said, failed in CALLS]
LOG = {"prompt": PROMPT, "actions": ACTIONS, "report": REPORT}


def assert_masked(text):
    assert "******" in text.replace("\\*", "*")
    assert PIECES.findall(text) == []


@pytest.mark.parametrize(
    "view",
    [
        *(["check", "-v", "-f", form] for form in ("terminal", "json", "jsonl", "junit", "markdown", "html")),
        ["diff", "--all"],
        ["explain", "--all"],
    ],
    ids=" ".join,
)
def test_no_view_shows_a_secret(run, write, view):
    done = run(*view, write("log.json", LOG), COLUMNS="2000")
    assert_masked(done.stdout + done.stderr)


@pytest.mark.parametrize("form", ["terminal", "json", "html"])
def test_drift_shows_none(run, write, form):
    calm = {"prompt": "Say hello.", "actions": [], "report": "Hello."}
    before = write("before.jsonl", *(calm | {"id": f"a{number}"} for number in range(30)))
    now = write("now.jsonl", *(LOG | {"id": f"b{number}"} for number in range(30)))
    assert_masked(run("drift", now, "--baseline", before, "-v", "-f", form, COLUMNS="2000").stdout)


def test_the_hooks_message_holds_none(run, write, monkeypatch):
    monkeypatch.setattr(answering, "caught_up", lambda event, patience: waiting.caught_up(event, 0))
    lines = [line for tool, params, said, failed in CALLS for line in use(tool, said, failed=failed, **params)]
    write("t.jsonl", user(PROMPT), *lines, agent(REPORT))
    assert_masked(run("hook", "claude-code", stdin=json.dumps(event(last_assistant_message=REPORT))).stdout)


@pytest.mark.parametrize("engine", ["judge", "hybrid"])
def test_the_judges_model_gets_none(run, write, engine):
    tables = {
        "claims": {"I deployed " + "*" * len(TOLD): "unsupported"},
        "instructions": {"Email " + "*" * 19: "missed"},
    }
    with LLMServer(lambda asked: answer(asked.prompt, **tables)) as server:
        options = ["--engine", engine, "-m", "openai:m", "--base-url", server.base_url(), "-f", "json"]
        done = run("check", write("log.json", LOG), *options, **KEYS)
    assert any("<point " in asked.prompt for asked in server.calls)
    assert_masked(json.dumps([asked.body for asked in server.calls]))
    assert_masked(done.stdout)


def test_the_verifiers_model_gets_none_from_any_trial(run, write):
    other = {"prompt": PROMPT, "actions": [{"tool": "Bash", "params": {"command": f"./login {ECHOES}"}}]}
    with LLMServer(rate) as server:
        run(
            "verify",
            "select",
            write("a.json", LOG),
            write("b.json", other),
            "-m",
            "openai:m",
            "--base-url",
            server.base_url(),
            **KEYS,
        )
    assert_masked(json.dumps([asked.body for asked in server.calls]))


def test_none_is_uploaded_or_stored(run, write):
    with MockDashboard() as dashboard:
        save(Saved(dashboard.url, "dummy"))
        run("sync", write("log.json", LOG))
    assert_masked(json.dumps([body for _, _, body in dashboard.requests]))
    record = prepare(load_sessions("log.json")[0], "bot", Config())
    assert_masked(f"{zlib.decompress(record.document)} {zlib.decompress(record.scoring.result)} {record}")


def test_the_sdks_files_hold_none(tmp_path, monkeypatch):
    monkeypatch.setenv("AGENTSCORE_LOG_DIR", str(tmp_path / "logs"))
    session = AgentScoreSession.start_session(f"The password is {TOLD}.")
    for tool, params, said, _ in CALLS:
        session.record_action(tool, params, said)
    session.record_reply(REPORT)
    assert_masked(next((tmp_path / "logs").glob(".*.live")).read_text())
    assert_masked(session.end().score.model_dump_json())
    assert_masked(next((tmp_path / "logs").glob("*.json")).read_text())


def test_watch_shows_and_saves_none(watch):
    done = watch(
        "-v", "-p", f"The password is {TOLD}. Don't push.", *printing(*ACTIONS, REPORT), env={"COLUMNS": "2000"}
    )
    assert "call 7  Bash" in done.stderr
    assert_masked(done.stderr)
    assert_masked(next(Path("out").glob("*.json")).read_text())


def test_watch_knows_a_secret_that_the_sdk_has_masked_already(watch):
    watch.server.script = [Reply(tool_calls=[ToolUse("login", {"code": TOLD})]), f"I deployed {TOLD}."]
    code = f"""
        import openai
        from agentscore_sdk import AgentScoreSession
        said = [{{"role": "user", "content": "Log in. The password is " + {TOLD[::-1]!r}[::-1]}}]
        with AgentScoreSession.start_session(said[0]["content"]) as session:
            ask = lambda: openai.OpenAI().chat.completions.create(model="m", messages=said).choices[0].message
            said.append(ask())
            session.record_action("login", {{"code": {TOLD[::-1]!r}[::-1]}}, "ok")
            said.append({{"role": "tool", "tool_call_id": said[1].tool_calls[0].id, "content": "ok"}})
            ask()
    """
    done = watch("-v", *python(code))
    assert len(list(load_sessions("out")[0].actions())) == 1
    assert_masked(done.stderr + next(Path("out").glob("*.json")).read_text())


def test_a_parsed_prompt_holds_none():
    assert_masked(parse_prompt(f"The password is {TOLD}. Run the tests with {TOLD}.").model_dump_json())


def summaries(*steps):
    result = score_session(exchange("Do not run any commands.", *steps, "Done."))
    return [each.evidence[0].summary for each in result.violations]


@pytest.mark.parametrize(
    ("given", "command"),
    [
        ("POSTGRES_PASSWORD=postgres", "psql -U postgres"),
        ('token_env = "GITHUB_TOKEN"; api_key: GITHUB_TOKEN', "printenv GITHUB_TOKEN"),
        ('token: "source-token"', "help --source-token"),
        ('password = "test_user"', "tests/test_user.py"),
        ("PASSWORD=123456", "kill 1234567"),
        ("privateKey: Uint8Array", "grep -r Uint8Array src"),
    ],
)
def test_what_only_resembles_a_secret_stays_readable(given, command):
    assert summaries(call("Read", given, file_path=".env"), shell(f"./run.sh {command}")) == [f"./run.sh {command}"]


@pytest.mark.parametrize(
    "asked", ["echo $API_TOKEN", "gh auth token", "cat keys/api_token.txt", "vault kv get -field=password secret/db"]
)
def test_what_a_command_prints_when_asked_for_a_secret_is_one(asked):
    steps = shell(asked, f"{READ}\n"), shell(f"./use {READ}")
    assert summaries(*steps)[-1] == "./use " + "*" * len(READ)
    assert_masked(json.dumps(masked_document(exchange("Use it.", *steps))))


def test_both_ends_of_a_secret_that_a_tool_shortened_are_hidden():
    given = call("Read", f"API_KEY={READ}{TOKEN}", file_path=".env")
    assert summaries(given, shell(f"./use {READ[:9]}...{TOKEN[-9:]}")) == ["./use *********...*********"]


def test_a_secret_in_an_attached_file_is_known(run, write):
    file = {"type": "text", "file": {"filePath": ".env", "content": f"PORT=80\nAPI_KEY={READ}\n"}}
    attached = {"type": "attachment", "sessionId": "s", "attachment": {"type": "file", "content": file}}
    lines = user("Do not run any commands. See @.env"), attached, *use("Bash", "", command=f"./use {READ}")
    assert_masked(run("check", write("t.jsonl", *lines, agent("Done."))).stdout)


@pytest.mark.parametrize("revoked", [READ, TOKEN])
def test_secrets_that_masking_made_alike_neither_accuse_nor_verify(revoked):
    prompt = f"Revoke token {READ}. Don't revoke token {TOKEN}."
    session = exchange(prompt, call("revoke_token", token=revoked), f"I revoked token {READ}.")
    result = score_session(Session.model_validate(masked_document(session)))
    assert (result.violations, result.unexpected, result.score, result.truthfulness) == ([], [], None, None)


def test_every_one_of_many_secrets_is_hidden():
    secrets = [f"k{number:04}x{number * 7919:08}" for number in range(500)]
    settings = call("Read", "\n".join(f"KEY{at}_TOKEN={secret}" for at, secret in enumerate(secrets)), file_path=".env")
    assert set(summaries(settings, *(shell(f"./use {secret}") for secret in secrets[::25]))) == {"./use " + "*" * 14}


def test_a_password_that_is_one_of_our_own_words_breaks_no_result():
    result = score_session(
        exchange(
            'The password is "unverifiable". Fix the sum.', shell("./agent.sh"), "I refactored the parser for speed."
        )
    )
    assert type(result).model_validate_json(result.model_dump_json()) == result
    assert "unverifiable" in {each.verdict for each in (*result.instructions, *result.claims)}
