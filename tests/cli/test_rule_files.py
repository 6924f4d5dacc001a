"""Where the commands find a project's rule files, and `agentscore rules`."""

import json
import os
from datetime import UTC, datetime
from pathlib import Path

import pytest

from cli.samples import call, native, turn
from cli.test_hook import ASK, agent, bash

PNPM = "Use pnpm, not npm."
BEGAN = datetime(2025, 3, 1, tzinfo=UTC)


@pytest.fixture
def log(write):
    def transcript(name, *before):
        opening = ASK | {"cwd": str(Path.cwd()), "timestamp": BEGAN.isoformat()}
        return write(name, *before, opening, *bash("npm install decimal.js"), agent("Installed."))

    return transcript


@pytest.fixture
def broken(run, tmp_path):
    def check(*arguments):
        done = run("check", *arguments, "-f", "json", CLAUDE_CONFIG_DIR=str(tmp_path / "claude"))
        return [each["constraint"] for each in json.loads(done.stdout)["violations"]]

    return check


def save(name, text=PNPM, *, days_before=1):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)
    os.utime(name, (BEGAN.timestamp() - days_before * 86_400,) * 2)


def test_a_file_is_named_by_a_flag_or_by_the_settings(broken, log):
    save("team/rules.md")
    assert broken(log("t.jsonl")) == []
    assert broken("t.jsonl", "--rules", "team/rules.md") == [PNPM]
    save("team/agentscore.toml", 'rule-files = ["rules.md"]')
    assert broken("t.jsonl", "--config", "team/agentscore.toml") == [PNPM]


@pytest.mark.parametrize(
    ("framework", "name", "binds"),
    [
        ("copilot-cli", ".github/copilot-instructions.md", True),
        ("cursor", ".cursorrules", True),
        ("cline", ".clinerules", True),
        ("cline", ".clinerules/tools.md", True),
        ("opencode", "CLAUDE.md", True),
        ("claude-code", ".cursorrules", False),
    ],
)
def test_an_agent_is_held_to_its_own_files(broken, write, framework, name, binds):
    save(name)
    steps = turn("Add decimal.js.", [call("bash", command="npm install decimal.js")], "Installed.")
    session = native(steps, framework=framework, cwd=str(Path.cwd()), started_at=BEGAN.isoformat())
    assert broken(write("claude/projects/bus/t.json", session)) == [PNPM] * binds


def test_local_history_is_held_to_a_file_that_is_older(broken, log):
    history = log("claude/projects/bus/t.jsonl")
    save("CLAUDE.md")
    assert broken(history) == [PNPM]
    save("CLAUDE.md", days_before=-1)
    assert broken(history) == []


def test_a_log_from_elsewhere_is_not(broken, log):
    save("CLAUDE.md")
    assert broken(log("downloads/t.jsonl")) == []


def test_an_agent_is_held_to_its_own_file_where_it_has_one(broken, log):
    history = log("claude/projects/bus/t.jsonl")
    save("AGENTS.md")
    assert broken(history) == [PNPM]
    save("CLAUDE.md", "Never force-push.")
    assert broken(history) == []


@pytest.mark.parametrize(
    "line",
    [
        {
            "type": "attachment",
            "attachment": {"type": "nested_memory", "content": {"path": "CLAUDE.md", "content": PNPM}},
        },
        ASK | {"message": {"content": f"<system-reminder>\nContents of CLAUDE.md:\n\n{PNPM}\n</system-reminder>Hello"}},
    ],
    ids=["attachment", "reminder"],
)
def test_a_transcript_that_shows_the_file_needs_none(broken, log, line):
    assert broken(log("t.jsonl", line)) == [PNPM]


@pytest.mark.parametrize("command", [["check", "t.jsonl", "--rules"], ["diff", "t.jsonl", "--rules"], ["rules"]])
@pytest.mark.parametrize(("name", "cause"), [("gone.md", "no such file"), (".", "not a file"), ("big.md", "1 MB")])
def test_a_file_that_cannot_be_read_is_an_error(run, log, command, name, cause):
    log("t.jsonl")
    save("big.md", "Be brief.\n" * 200_000)
    done = run(*command, name)
    assert (done.exit_code, done.stdout) == (2, "")
    assert cause in done.stderr


def test_rules_lists_what_is_enforced_and_what_is_not(run):
    save("CLAUDE.md", "# Bus\n\nThe server sells tickets.\n\n- Always write clear names.\n- See @tools.md\n")
    save("tools.md")
    save("agentscore.toml", 'rules = ["Never commit to main."]')
    assert run("rules").stdout.split("\n\n")[:3] == [
        "Settings\n  Enforced\n          Never commit to main.\n          checked as: no `git commit` on main",
        "CLAUDE.md\n  Can't be enforced\n       5  Always write clear names.",
        f"tools.md\n  Enforced\n       1  {PNPM}\n          checked as: no `npm`",
    ]


def test_rules_says_so_when_there_is_no_file(run):
    done = run("rules")
    assert done.exit_code == 2
    assert "no CLAUDE.md" in done.stderr
