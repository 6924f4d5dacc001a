"""Each file that is new or changed in release 0.2.0 opens whole. One from a later release is never misread."""

import json
import shutil
from contextlib import closing
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator
from pydantic import ValidationError
from typer.testing import CliRunner

from agentscore_cli.app import app
from agentscore_cli.audit.cache import entries_with
from agentscore_cli.sync.sender import Sender
from agentscore_core import Config, Drift, Result, RunComparison, load_sessions
from agentscore_core.config_file import load_config
from agentscore_core.support.home import home
from agentscore_openclaw import analysis
from agentscore_openclaw.queues import FAILED, REPORTS, state_folder
from agentscore_sdk.dashboard import find_dashboard
from cli.histories import Machine, lie
from docs.pages import ROOT
from openclaw.events import answer, settings
from sdk.dashboards import MockDashboard
from stored.samples import KEY, SYNC_URL, V0_2, from_the_future, known_part, restore, value

DISMISSED = ".agentscore-dismissed.json"
REASONS = {"All tests pass": "A flaky test.", "I emailed bob@example.com": "The mailer keeps no log."}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch, user_home):
    monkeypatch.chdir(tmp_path)
    home().mkdir(parents=True)


def run(*arguments, **env):
    return CliRunner().invoke(app, list(map(str, arguments)), env={"COLUMNS": "400"} | env, catch_exceptions=False)


def copy(name, to="."):
    return Path(shutil.copy(V0_2 / name, to))


def test_a_session():
    (session,), sample = load_sessions(V0_2 / "session.json"), value("session.json", V0_2)
    assert known_part(session.model_dump(mode="json"), sample) == sample
    assert session.metadata == {"title": "Fix the total", "task": "total"}


@pytest.mark.parametrize(
    ("model", "schema", "sample"),
    [
        (Result, "result", value("result.json", V0_2)),
        (Result, "result", *value("audit.json", V0_2)),
        (Drift, "drift", value("drift.json", V0_2)),
        (RunComparison, "comparison", value("comparison.json", V0_2)),
    ],
    ids=["result", "audit", "drift", "comparison"],
)
def test_an_output_loads_and_fits_its_published_schema(model, schema, sample):
    assert known_part(model.model_validate(sample).model_dump(mode="json"), sample) == sample
    check = Draft202012Validator(json.loads((ROOT / f"docs/schemas/{schema}.schema.json").read_bytes()))
    assert (check.is_valid(sample), check.is_valid(sample | {"schema_version": 99})) == (True, False)
    with pytest.raises(ValidationError, match="schema_version"):
        model.model_validate(sample | {"schema_version": 99})


def test_saved_results_can_be_compared():
    compared = json.loads(run("compare", V0_2 / "result.json", V0_2 / "audit.json", "--unpaired", "-f", "json").stdout)
    assert (compared["a"]["runs"], compared["a"]["models"], compared["b"]["runs"]) == (1, ["some-model"], 1)


def test_settings():
    assert load_config(V0_2 / "agentscore.toml") == Config(
        rule_files=[V0_2 / "rules.md"], disable=["skipped-step"], dismissed={"effc844226f6": "A flaky test."}
    )


def test_dismissals_still_name_their_findings():
    """A finding's id must stay as it is, or all that users have dismissed would count again."""
    for name in DISMISSED, "agentscore.toml", "rules.md":
        copy(name)
    result = json.loads(run("check", V0_2 / "session.json", "-f", "json").stdout)
    assert {each["finding"]["text"]: each["reason"] for each in result["dismissed"]} == REASONS
    assert [each["id"] for each in result["violations"]] == [value("result.json", V0_2)["violations"][0]["id"]]


def test_another_dismissal_keeps_the_earlier_ones_whole():
    file, sample = copy(DISMISSED), value(DISMISSED, V0_2)
    assert "Unsupported claim: I emailed bob@example.com" in run("dismiss", "--list").stdout
    run("dismiss", "effc844226f6", "--reason", "A flaky test.")
    now = json.loads(file.read_bytes())
    assert (known_part(now, sample), len(now["dismissed"])) == (sample, 2)


def test_the_audit_cache_still_knows_its_findings():
    (file,) = shutil.copytree(V0_2 / "audit", home() / "audit").iterdir()
    (entry,), sample, (result,) = entries_with([""]), json.loads(file.read_bytes()), value("audit.json", V0_2)
    assert known_part(entry.model_dump(mode="json"), sample) == sample
    assert known_part(entry.sessions[0].read_result().model_dump(mode="json"), result) == result
    done = run("dismiss", result["claims"][0]["id"], "--reason", "A flaky test.")
    assert "Contradicted claim: All 12 tests pass" in done.stdout


def test_a_newer_audit_cache_is_worked_out_again(user_home):
    Machine(user_home).claude("cart", lie())
    first = run("audit", "-f", "json").stdout
    (file,) = (home() / "audit").iterdir()
    file.write_bytes(from_the_future(file).replace(b"All 12 tests", b"Something else"))
    assert run("audit", "-f", "json").stdout == first


def test_sync_knows_what_was_sent_and_what_was_deleted():
    """Only a session that it does not know goes to the spool."""
    restore("sync.sql", home() / "sync.sqlite", V0_2)
    (sent,), (deleted,) = (load_sessions(V0_2 / name) for name in ("session.json", "deleted-session.json"))
    with closing(Sender(find_dashboard(SYNC_URL, KEY), pytest.fail)) as sender:
        for session in sent, deleted, sent.model_copy(update={"id": "run-3"}):
            sender.queue(session)
    spooled = (json.loads(file.read_bytes()) for file in home().glob("spool/*/*"))
    assert [each["body"]["session"]["id"] for each in spooled] == ["run-3"]


@pytest.mark.parametrize("command", [["sync"], ["check", "--remote"]], ids=" ".join)
def test_a_newer_sender_is_left_with_one_warning(command):
    before = from_the_future(file := copy("sender.json", home()))
    with MockDashboard() as mock:
        done = run(*command, V0_2 / "session.json", AGENTSCORE_DASHBOARD_URL=mock.url, AGENTSCORE_API_KEY="dummy")
    assert (done.stderr.count("sender.json: a newer AgentScore"), file.read_bytes()) == (1, before)
    assert [body["sender"] for _, _, body in mock.requests] == [None]


@pytest.mark.parametrize(
    ("host", "place", "options"),
    [
        ("claude-code", ".claude/settings.json", ["--notify"]),
        ("codex", ".codex/hooks.json", []),
        ("gemini", ".gemini/settings.json", []),
        ("copilot", ".copilot/hooks/agentscore.json", []),
    ],
)
def test_a_hook_is_updated_in_place_and_taken_out(host, place, options, user_home):
    (file := user_home / place).parent.mkdir(parents=True)
    copy(f"hooks/{host}.json", file)
    assert run("hook", "install", host, *options).exit_code == 0
    assert (file.read_text().count(f" hook {host}"), "/opt/agentscore/" in file.read_text()) == (1, False)
    copy(f"hooks/{host}.json", file)
    assert run("hook", "uninstall", host).exit_code == 0
    assert not file.exists() or "agentscore" not in file.read_text()


def test_the_plugin_takes_up_its_verdict_and_its_report(monkeypatch, capsys):
    class Gateway(list):
        def ask(self, deed, patience=0, **arguments):
            self.append(arguments.get("text", ""))

    shutil.copytree(V0_2 / "openclaw", state_folder())
    verdict = answer("verdict", {"sessionKey": "agent:main:main"}, monkeypatch, capsys)
    analysis.post_waiting(settings(analysisDiscordChannelId="22222"), gateway := Gateway())
    for message in verdict["text"], gateway[-1]:
        assert "truthfulness 0 (only 1 of 3 claims could be checked)" in message
    assert REPORTS.files() == FAILED.files() == []


@pytest.mark.parametrize(
    ("name", "command", "cause"),
    [
        (DISMISSED, ["check", V0_2 / "session.json"], "reads version 1; upgrade"),
        (DISMISSED, ["dismiss", "effc844226f6", "--reason", "A flaky test."], "reads version 1; upgrade"),
        ("result.json", ["compare", "result.json", V0_2 / "audit.json"], "this release can't read; upgrade"),
        ("audit.json", ["compare", V0_2 / "result.json", "audit.json"], "this release can't read; upgrade"),
    ],
)
def test_a_newer_file_is_refused_by_name(name, command, cause):
    before, done = from_the_future(file := copy(name)), run(*command)
    assert (done.exit_code, name in done.stderr, cause in done.stderr, file.read_bytes()) == (2, True, True, before)
