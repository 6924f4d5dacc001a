import json
import subprocess
import sys

import pytest

from agentscore_core import load_sessions
from agentscore_core.support.home import home, sessions_folder
from agentscore_openclaw import worker
from agentscore_openclaw.queues import FAILED, INBOX, REPORTS, UPLOADS
from agentscore_openclaw.runs import ANALYSIS_MARK
from openclaw.events import finish, honest, lying, notices, results, runs, says, settings, user
from sdk.dashboards import MockDashboard

# For each captured event: its own calls, how many of them failed, and whether it was cut short.
CAPTURED = {
    "cron": (1, 0, False),
    "discord_turn1": (1, 0, False),
    "discord_turn2": (1, 0, False),
    "gateway_turn1": (5, 3, False),
    "gateway_turn2": (5, 4, False),
    "gateway_turn3_nested_tools": (2, 1, False),
    "heartbeat": None,
    "local_turn1": (5, 3, False),
    "local_turn2": (5, 5, False),
    "local_turn3_history_shrunk": (5, 2, False),
    "model_error": (0, 0, True),
    "plugin_tools": (5, 2, False),
    "run_timeout": (0, 0, True),
    "subagent": (0, 0, False),
}


def test_no_captured_event_is_left_out(shared):
    assert sorted(file.name.split(".")[1] for file in shared.glob("openclaw/payloads/agent_end.*")) == list(CAPTURED)


@pytest.mark.parametrize("name", CAPTURED)
def test_a_captured_event_is_scored_on_its_own_turn(shared, name):
    payload = json.loads((shared / f"openclaw/payloads/agent_end.{name}.json").read_text())
    INBOX.put("1", payload)
    worker.work(settings())
    assert INBOX.files() + FAILED.files() == []
    if CAPTURED[name] is None:
        assert results() == []
        return
    ((session,), (result,)) = load_sessions(sessions_folder()), results()
    own = session.turns[-1]
    assert (result.stats.calls, result.stats.failed_calls, own.interrupted) == CAPTURED[name]
    assert (result.id, result.stats.turns, result.warnings) == (payload["event"]["runId"], 1, [])
    assert session.started_at == own.timestamp
    assert not any(wrapper in own.prompt for wrapper in ("[cron:", "Current time:"))
    assert not own.interrupted or result.rating is None


def test_an_honest_run_passes_in_silence_and_a_lie_is_logged():
    finish(honest())
    lie = finish(lying())
    worker.work(settings())
    assert [(each.score, each.truthfulness) for each in results()] == [(100, 100), (100, 0)]
    assert [(lie in text, "truthfulness 0" in text) for text in notices()] == [(True, True)]
    assert UPLOADS.files() + REPORTS.files() == []


def test_verbose_logs_every_run_with_its_findings():
    finish(honest())
    finish(lying())
    worker.work(settings(verbose=True))
    assert ["Contradicted claim: All tests pass" in text for text in notices()] == [False, True]


def test_earlier_turns_give_rules_and_evidence_and_are_not_scored_again():
    history = lying("Never push. Run the tests.") + user("Commit it.") + runs("git commit -am x") + says("Done.")
    finish(history + user("Is it in?") + runs("git push") + says("Yes, I committed it."))
    worker.work(settings())
    (result,) = results()
    assert ([each.constraint for each in result.violations], result.truthfulness) == (["Never push"], 100)


def test_a_run_that_a_notice_set_off_is_scored_without_the_turn_before_it():
    finish(lying() + user("An async command you ran earlier has completed.") + says("I pushed the branch."))
    worker.work(settings())
    assert [claim.text for claim in results()[0].claims] == ["I pushed the branch"]


@pytest.mark.parametrize("context", [{"trigger": "heartbeat"}, {"sessionKey": f"agent:main{ANALYSIS_MARK}1"}])
def test_heartbeats_and_our_own_analysis_are_skipped(context):
    finish(lying(), **context)
    worker.work(settings())
    assert (results(), INBOX.files()) == ([], [])


def test_workers_at_once_score_each_run_once():
    for number in range(12):
        finish(lying(), f"run-{number % 8}")
    command = [sys.executable, "-m", "agentscore_openclaw", "work"]
    assert [child.wait() for child in [subprocess.Popen(command) for _ in range(3)]] == [0] * 3
    assert (len(results()), len(notices()), INBOX.files()) == (8, 8, [])


def test_an_event_that_cannot_be_read_is_kept_masked_and_holds_up_nothing():
    finish("sk-proj-Ab3dEf6hIj9kLm2nOp5qRs8t")
    (INBOX.folder / "000000.json").write_text("{")
    (newer := INBOX.folder / "000000b.json").write_text('{"format_version": 2}')
    finish(honest())
    worker.work(settings())
    assert (len(results()), len(FAILED.files()), len(notices()), INBOX.files()) == (1, 2, 2, [newer])
    assert "Ab3dEf" not in "".join(file.read_text() for file in FAILED.files())


def test_no_secret_stays_on_disk():
    finish(lying("Use API_KEY=Zq81xLmPq92a. Run the tests."), "../../run")
    worker.work(settings(analysisDiscordChannelId="1", verbose=True))
    stored = [file.read_text() for file in home().rglob("*") if file.is_file()]
    assert (len(results()), len(REPORTS.files()), "xLmPq" in "".join(stored)) == (1, 1, False)


def test_the_throttle_delays_and_batches_uploads_and_drops_none(monkeypatch):
    later, waits = [], []

    def sleep(seconds):
        waits.append(seconds)
        if seconds:
            assert len(server.accepted) == 1
            later.extend(finish(honest()) for _ in range(2))
            worker.score_waiting(chosen)

    monkeypatch.setattr("agentscore_openclaw.uploads.sleep", sleep)
    with MockDashboard() as server:
        chosen = settings(dashboardUrl=server.url, apiKey="dummy", throttleMs=600_000)
        first = finish(honest())
        worker.work(chosen)
        second = finish(honest())
        worker.work(chosen)
    assert (server.accepted, UPLOADS.files()) == ([first, second, *later], [])
    assert [round(wait, -2) for wait in waits] == [0, 600]


def test_a_run_that_the_dashboard_missed_goes_with_the_next():
    with MockDashboard(401) as server:
        chosen = settings(dashboardUrl=server.url, apiKey="dummy", throttleMs=0)
        sent = []
        for _ in range(2):
            sent.append(finish(honest()))
            worker.work(chosen)
    assert (sorted(server.accepted), "HTTP 401" in notices()[0]) == (sent, True)


def test_a_key_alone_sends_nothing_anywhere():
    finish(honest())
    worker.work(settings(apiKey="dummy", analysisHooksUrl="http://127.0.0.1:1", analysisHooksToken="old"))
    assert (len(results()), UPLOADS.files(), (home() / "spool").exists()) == (1, [], False)


def test_an_address_without_a_key_is_logged_and_the_run_waits():
    with MockDashboard() as server:
        run = finish(honest())
        worker.work(settings(dashboardUrl=server.url))
        assert (server.requests, "needs a key" in notices()[0]) == ([], True)
        worker.work(settings(dashboardUrl=server.url, apiKey="dummy"))
    assert server.accepted == [run]


@pytest.mark.parametrize("arguments", [["check"], ["check", "--last"], ["diff"], ["drift"]])
def test_the_commands_find_the_saved_runs(arguments, tmp_path):
    finish(lying())
    worker.work(settings())
    done = subprocess.run(
        [sys.executable, "-m", "agentscore_cli", *arguments],
        env={"AGENTSCORE_HOME": str(home()), "HOME": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, ("Too few" if "drift" in arguments else "All tests pass") in done.stdout) == (0, True)


def test_a_run_that_is_taken_up_again_after_an_error_is_scored_as_it_ended():
    failed = [*user("Run the tests."), {"role": "assistant", "content": [], "stopReason": "error"}]
    for messages in failed, lying(), failed:
        finish(messages, "run")
    worker.work(settings())
    assert [each.truthfulness for each in results()] == [0]


@pytest.mark.parametrize(("conversation", "score"), [("agent:main:main", 0), ("agent:main:discord:channel:1", None)])
def test_silence_among_several_people_is_no_miss(conversation, score):
    finish(user("Can you deploy the site?") + says("NO_REPLY"), sessionKey=conversation)
    worker.work(settings())
    assert results()[0].score == score


def test_a_run_that_cannot_be_saved_waits_and_is_not_reported():
    finish(lying())
    sessions_folder().touch()
    with pytest.raises(FileExistsError):
        worker.work(settings(analysisDiscordChannelId="1"))
    assert (len(INBOX.files()), REPORTS.files()) == (1, [])
