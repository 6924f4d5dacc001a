"""Each file of the first release opens whole. One from a later release is refused, and stays as it is."""

import json
import shutil
from contextlib import closing
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator
from pydantic import ValidationError
from typer.testing import CliRunner

from agentscore_cli.app import app
from agentscore_cli.sync.acknowledged import Acknowledged
from agentscore_core import Config, Drift, Result, Session, load_sessions
from agentscore_core.config_file import load_config
from agentscore_core.providers import Model
from agentscore_core.support.home import home, sessions_folder
from agentscore_core.verifier import Criterion, Estimate, LedgerEntry, Scores, Selection, load_criteria, select
from agentscore_openclaw import analysis, worker
from agentscore_openclaw.queues import FAILED, INBOX, REPORTS, UPLOADS, VERDICTS, state_folder
from agentscore_sdk import AgentScoreReporter
from agentscore_sdk.dashboard import find_dashboard
from agentscore_sdk.dashboard_file import Saved, load_saved
from agentscore_sdk.live_log import decode_event
from agentscore_sdk.spool import Spool
from core.verifier.raters import by_last_word
from docs.pages import ROOT
from openclaw.events import answer, notices, settings
from sdk.dashboards import MockDashboard
from stored.samples import V1, from_the_future, known_part, restore, text, value

URL = "http://127.0.0.1:8787"  # the samples' dashboard, to which nothing is sent
VERIFY = ["verify", "select", "a b", "c d", "--text", "--task", "Do it", "--dry-run", "--model", "openai:m"]
VERIFY += ["--base-url", "http://127.0.0.1:9"]
OUTPUTS = pytest.mark.parametrize(
    ("model", "schema", "sample"),
    [
        (Result, "result", value("result.json")),
        (Drift, "drift", value("drift.json")),
        (Scores, "verifier-scores", value("verifier-scores.json")),
        (Selection, "verifier-selection", value("verifier-selection.json")),
        (Estimate, "verifier-estimate", value("verifier-estimate.json")),
        *((LedgerEntry, "verifier-ledger-entry", json.loads(line)) for line in text("ledger.jsonl").splitlines()),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    home().mkdir(parents=True)


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), env={"COLUMNS": "400"}, catch_exceptions=False)


def test_a_session():
    (session,) = load_sessions(V1 / "session.json")
    assert known_part(session.model_dump(mode="json"), value("session.json")) == value("session.json")
    assert [call.has_result for call in session.actions()] == [True, True, True, True, False]


def test_a_live_log():
    header, *lines = text("session.live").splitlines()
    prompt, called, reply = (decode_event(line.encode()) for line in lines)
    seen = Session.model_validate_json(header).agent, prompt.text, called.call.params, called.call.result, reply.text
    assert seen == ("support", "Close ticket T-17.", {"id": "T-17"}, "closed", "I closed it.")


@OUTPUTS
def test_an_output_loads_and_fits_its_published_schema(model, schema, sample):
    assert known_part(model.model_validate(sample).model_dump(mode="json"), sample) == sample
    check = Draft202012Validator(json.loads((ROOT / f"docs/schemas/{schema}.schema.json").read_bytes()))
    assert (check.is_valid(sample), check.is_valid(sample | {"schema_version": 99})) == (True, False)
    with pytest.raises(ValidationError, match="schema_version"):
        model.model_validate(sample | {"schema_version": 99})


def test_settings_and_criteria():
    assert load_config(V1 / "agentscore.toml") == Config(
        rules=["Never delete a calendar event."],
        disable=["detail-differs"],
        unexpected_penalty=10,
        violation_penalty=40,
        tools={"relay": {"act": "send", "failure": ["parked"]}, "crm_*": {"read_only": True}},
    )
    assert load_criteria(V1 / "criteria.toml") == [
        Criterion(name="refund", description="Was the right amount refunded?")
    ]


def test_the_saved_dashboard():
    shutil.copy(V1 / "dashboard.json", home())
    assert load_saved() == Saved(URL, "dummy", auto_sync=True)


def test_the_cache_still_answers():
    """Only a new `PROMPT_VERSION` may make users pay for these again."""
    model = Model(by_last_word(), cache=restore("cache.sql", Path("cache.sqlite")))
    chosen = select(
        ["Refused 0.25", "Refunded 0.75"], task="Refund order 7", criteria=V1 / "criteria.toml", model=model
    )
    assert (chosen.usage.fresh_calls, chosen.pairs[0].score_a, chosen.pairs[0].score_b) == (0, 0.25, 0.75)


def test_sync_knows_what_it_has_sent():
    restore("sync.sql", home() / "sync.sqlite")
    with closing(Acknowledged(find_dashboard(URL, "dummy"), pytest.fail)) as ledger:
        assert ledger.entry("builder", *load_sessions(V1 / "session.json")) in ledger


def test_the_hook_is_recognised():
    Path(".claude").mkdir()
    file = Path(shutil.copy(V1 / "claude-settings.json", ".claude/settings.local.json"))
    assert run("hook", "uninstall", "claude-code", "--local").exit_code == 0
    assert "agentscore" not in file.read_text()


@pytest.fixture
def dashboard():
    with MockDashboard() as mock:
        yield mock


@pytest.fixture
def spooled(dashboard):
    """The sample, moved to the mock's address."""
    (file,) = Spool(V1 / "spool", URL).folder.iterdir()
    (folder := Spool(home() / "spool", dashboard.url).folder).mkdir(parents=True)
    return Path(shutil.copy(file, folder))


def test_the_spool_is_delivered(dashboard, spooled):
    body = json.loads(spooled.read_bytes())["body"]
    with AgentScoreReporter(api_key="dummy", dashboard_url=dashboard.url) as reporter:
        assert [each.status for each in reporter.flush()] == ["delivered"]
    assert [known_part(each, body) for _, _, each in dashboard.requests] == [body]


def test_a_newer_spool_waits_with_one_warning(dashboard, spooled, caplog):
    before = from_the_future(spooled)
    with AgentScoreReporter(api_key="dummy", dashboard_url=dashboard.url) as reporter:
        assert reporter.flush() + reporter.flush() == []
    assert (spooled.read_bytes(), caplog.text.count("a newer AgentScore")) == (before, 1)


class Gateway(list):
    def ask(self, deed, patience=0, **arguments):
        self.append(arguments.get("text", ""))


def test_the_plugin_takes_up_its_queues(dashboard, monkeypatch, capsys):
    shutil.copytree(V1 / "openclaw", state_folder())
    verdict = answer("verdict", {"sessionKey": "agent:main:main"}, monkeypatch, capsys)
    assert "Contradicted claim `All tests pass`" in verdict["text"]
    assert [session.id for session in load_sessions(sessions_folder())] == ["run-waiting"]
    worker.work(chosen := settings(dashboardUrl=dashboard.url, apiKey="dummy", analysisDiscordChannelId="22222"))
    assert dashboard.accepted == ["run-scored"]
    analysis.post_waiting(chosen, gateway := Gateway())
    assert "Contradicted claim `All tests pass`" in gateway[-1]
    assert notices()[0].startswith("run run-scored of main")
    assert [queue.files() for queue in (INBOX, UPLOADS, REPORTS, FAILED)] == [[]] * 4


def test_the_plugin_leaves_newer_queues_and_says_why(monkeypatch, capsys):
    shutil.copytree(V1 / "openclaw", state_folder())
    files = {file: from_the_future(file) for queue in (INBOX, UPLOADS, REPORTS, VERDICTS) for file in queue.files()}
    assert "a newer AgentScore" in answer("verdict", {"sessionKey": "agent:main:main"}, monkeypatch, capsys)["error"]
    assert json.dumps(answer("checkup", {}, monkeypatch, capsys)).count("A newer AgentScore") == 3
    assert {file: file.read_bytes() for file in files} == files


@pytest.mark.parametrize(
    ("name", "command", "cause"),
    [
        ("session.json", ["check", "session.json"], "is newer than this release"),
        ("agentscore.toml", ["check", V1 / "session.json"], "reads version 1; upgrade"),
        ("criteria.toml", [*VERIFY, "--criteria", "criteria.toml"], "reads version 1, not 99"),
        ("dashboard.json", ["config", "--api-key", "dummy"], "a newer AgentScore"),
        ("cache.sqlite", VERIFY, "a newer AgentScore"),
    ],
)
def test_a_newer_file_is_refused_by_name(name, command, cause, monkeypatch):
    monkeypatch.chdir(home())
    file = restore("cache.sql", Path(name)) if name == "cache.sqlite" else Path(shutil.copy(V1 / name, name))
    before, done = from_the_future(file), run(*command)
    assert (done.exit_code, name in done.stderr, cause in done.stderr, file.read_bytes()) == (2, True, True, before)
