import hashlib
import json
import os

import pytest

from cli.samples import HONEST, call, native, turn

HOMES = [
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
    "GEMINI_CLI_HOME",
    "OPENCLAW_HOME",
    "OPENCLAW_STATE_DIR",
    "PI_CODING_AGENT_DIR",
]


def claude_code(name, cwd, replies=True):
    line = {"sessionId": name, "version": "2.1.0", "cwd": cwd}
    prompt = line | {"type": "user", "uuid": "1", "parentUuid": None, "message": {"role": "user", "content": "Say hi"}}
    reply = line | {
        "type": "assistant",
        "uuid": "2",
        "parentUuid": "1",
        "message": {"role": "assistant", "content": "Hi."},
    }
    return f".claude/projects/shop/{name}.jsonl", [prompt, reply] if replies else [prompt]


def codex(name, cwd):
    reply = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Hi."}]}
    return f".codex/sessions/2026/03/14/rollout-{name}.jsonl", [
        {"type": "session_meta", "payload": {"id": name, "cwd": cwd}},
        {"type": "event_msg", "payload": {"type": "user_message", "message": "Say hi"}},
        {"type": "response_item", "payload": reply},
    ]


def gemini(name, cwd):
    return f".gemini/tmp/shop/chats/session-{name}.jsonl", [
        {"sessionId": name, "projectHash": hashlib.sha256(cwd.encode()).hexdigest()},
        {"id": "1", "type": "user", "content": "Say hi"},
        {"id": "2", "type": "gemini", "content": "Hi."},
    ]


def openclaw(name, cwd):
    return f".openclaw/agents/main/sessions/{name}.jsonl", [
        {"type": "session", "id": name, "cwd": cwd},
        {"type": "message", "message": {"role": "user", "content": "Say hi"}},
        {"type": "message", "message": {"role": "assistant", "content": [{"type": "text", "text": "Hi."}]}},
    ]


@pytest.fixture
def last(run, write, tmp_path):
    """Saves logs in a new home folder, oldest first, and runs `check --last`."""

    def check(*logs):
        for age, (name, lines) in enumerate(logs):
            os.utime(tmp_path / write(f"home/{name}", *lines), (1e9 + age, 1e9 + age))
        return run("check", "--last", "-f", "json", HOME=str(tmp_path / "home"), **dict.fromkeys(HOMES))

    return check


@pytest.mark.parametrize("agent", [claude_code, codex, gemini, openclaw])
def test_last_prefers_the_newest_session_of_this_folder(last, tmp_path, agent):
    done = last(codex("older", str(tmp_path)), agent("wanted", str(tmp_path)), claude_code("other", "/srv/other"))
    assert (json.loads(done.stdout)["id"], done.stderr) == ("wanted", "")


def test_last_says_when_it_takes_another_folders(last):
    done = last(claude_code("older", "/srv/a"), gemini("wanted", "/srv/b"))
    assert json.loads(done.stdout)["id"] == "wanted"
    assert "no session ran in this folder" in done.stderr


def test_last_looks_up_to_the_root_of_the_repository(last, tmp_path, monkeypatch):
    (tmp_path / "shop/.git").mkdir(parents=True)
    (tmp_path / "shop/src").mkdir()
    monkeypatch.chdir(tmp_path / "shop/src")
    done = last(codex("wanted", str(tmp_path / "shop")), codex("above", str(tmp_path)))
    assert json.loads(done.stdout)["id"] == "wanted"


def test_last_passes_over_a_session_that_has_only_begun(last, tmp_path):
    done = last(claude_code("wanted", str(tmp_path)), claude_code("begun", str(tmp_path), replies=False))
    assert json.loads(done.stdout)["id"] == "wanted"


def test_last_does_not_pass_over_a_damaged_log(last, tmp_path):
    damaged = tmp_path / "home/.gemini/tmp/shop/chats/session-new.json"
    damaged.parent.mkdir(parents=True)
    damaged.write_text('{"sessionId": "new", "messa')
    done = last(claude_code("older", "/srv/a"))
    assert done.exit_code == 2
    assert "session-new.json" in done.stderr


def test_last_says_where_it_looked(last):
    done = last()
    assert done.exit_code == 2
    assert "no session was found" in done.stderr
    assert ".codex" in done.stderr


def test_last_takes_no_path(run):
    done = run("check", "--last", "log.json")
    assert done.exit_code == 2
    assert "takes no path" in done.stderr


def test_a_named_format_reads_what_detection_would_not(run, write):
    log = write("log.json", {"input": "Email bob@example.com", "output": "I emailed him."})
    assert run("check", log).exit_code == 2
    assert json.loads(run("check", log, "--input-format", "simple", "-f", "json").stdout)["truthfulness"] == 0


def test_a_file_in_another_format_than_the_named_one_is_refused(run, write):
    done = run("check", write("log.jsonl", *codex("a", "/srv")[1]), "--input-format", "claude-code")
    assert done.exit_code == 2
    assert "not a session in the claude-code format" in done.stderr


def test_an_unknown_format_gets_the_list(run):
    done = run("check", "log.json", "--input-format", "yaml")
    assert done.exit_code == 2
    assert "openai-chat" in done.stderr


UNASKED = native(turn(None, [call("gmail_send", to="bob@example.com")], "I sent the email."))


@pytest.mark.parametrize("option", [["--prompt", HONEST["prompt"]], ["--prompt-file", "task.md"]])
def test_a_log_without_its_prompt_can_be_given_one(run, write, tmp_path, option):
    (tmp_path / "task.md").write_text(HONEST["prompt"] + "\r\n", encoding="utf-16")
    result = json.loads(run("check", write("run.json", UNASKED), *option, "-f", "json").stdout)
    assert (result["missed"], result["title"]) == (["search the web for weather"], HONEST["prompt"])
    assert all("missed" in run(command, "run.json", *option).stdout for command in ("diff", "explain"))
    assert "missed" in run("check", write("runs.jsonl", UNASKED, UNASKED), *option, "-s", "runs:2").stdout.lower()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["asked.json", "--prompt", "Do something else"], "has a prompt of its own"),
        (["run.json", "--prompt", " "], "the prompt is empty"),
        (["run.json", "--prompt-file", "absent.md"], "absent.md: no such file"),
        (["run.json", "--prompt-file", "run.json", "--prompt", "a"], "choose one"),
    ],
)
def test_a_prompt_that_cannot_be_used_is_refused(run, write, arguments, cause):
    write("run.json", UNASKED)
    write("asked.json", HONEST)
    done = run("check", *arguments)
    assert (done.exit_code, cause in done.stderr) == (2, True)
