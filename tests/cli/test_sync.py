"""`sync`, auto-sync and `check --remote`. A mock stands in only where the server must misbehave or be watched."""

import json
import os
import pty
import socket
import sqlite3
import threading
from contextlib import closing, suppress
from pathlib import Path
from uuid import uuid4

import pytest

from agentscore_core import Session
from agentscore_core.support.home import home
from agentscore_sdk import AgentScoreReporter
from agentscore_sdk.dashboard_file import Saved, save, saved_file
from cli.samples import HALF_DONE, HONEST, call, native, turn
from sdk.dashboards import MockDashboard
from servers import running_server

SECRET = "ghp_" + "a1B2c3D4e5F6" * 3


@pytest.fixture(scope="module")
def database_url(tmp_path_factory):
    return f"sqlite:///{tmp_path_factory.mktemp('dashboard')}/server.sqlite"


@pytest.fixture(scope="module")
def running(database_url):
    with running_server(database_url, "--workers", "1", "--max-body-mb", "1") as server:
        yield server


@pytest.fixture
def server(running):
    save(Saved(running.url, running.key))
    return running


@pytest.fixture
def mock():
    with MockDashboard() as dashboard:
        save(Saved(dashboard.url, "dummy"))
        yield dashboard


@pytest.fixture
def deaf():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{unheard.getsockname()[1]}"


@pytest.fixture
def agent():
    return f"bot-{uuid4().int % 10**9}"


@pytest.fixture
def stored(running, agent):
    def sessions():
        with running.client() as client:
            return client.get("/api/v1/sessions", params={"agent": agent}).json()["sessions"]

    return sessions


@pytest.fixture
def logs(write, agent):
    def write_logs(number):
        for n in range(number):
            write(f"logs/{n:03}.json", HONEST | {"id": f"s{n}", "label": agent})
        return "logs"

    return write_logs


def spooled():
    return list(home().glob("spool/*/[0-9]*"))


def test_any_format_is_sent_once(run, server, root, agent, stored):
    command = "sync", "-p", root / "examples", "--agent-name", agent
    done = run(*command)
    assert (done.exit_code, done.stdout, done.stderr) == (0, f"Sent 5 sessions.\nDashboard: {server.url}\n", "")
    assert run(*command).stdout.startswith("Sent 0 sessions, 5 sent before.")
    assert run(*command, "--force").stdout.startswith("Sent 5 sessions.")
    assert len(stored()) == 5


def test_a_transcript_that_grew_goes_again_and_replaces_itself(run, server, write, agent, stored):
    turns = [turn(f"Read {name}", [call("read_file", path=name)], "Done.") for name in ("a.txt", "b.txt")]
    for length in 1, 2:
        file = write("log.json", native(*turns[:length], id="one", agent=agent, started_at="2026-01-05T10:00:00Z"))
        assert run("sync", file).stdout.startswith("Sent 1 session.")
        assert [session["calls"] for session in stored()] == [length]


def growing_log(write, agent, length):
    turns = [turn(f"Read {n}.txt", [call("read_file", path=f"{n}.txt")], "Done.") for n in range(length)]
    return write("log.json", native(*turns, id="one", agent=agent, started_at="2026-01-05T10:00:00Z"))


@pytest.fixture
def another_key(run, running, database_url, agent):
    return run("keys", "create", agent, "--database-url", database_url).stdout.strip()


def test_a_log_stays_one_session_under_another_key_of_the_same_sender(run, server, write, agent, stored, another_key):
    run("sync", growing_log(write, agent, 1))
    run("sync", growing_log(write, agent, 2), AGENTSCORE_API_KEY=another_key)
    assert [session["calls"] for session in stored()] == [2]
    assert (home() / "sender.json").stat().st_mode & 0o777 == 0o600
    (home() / "sender.json").write_text("{")  # Now it is a stranger, whose key no longer owns the session.
    assert run("sync", growing_log(write, agent, 3)).exit_code == 0
    assert sorted(session["calls"] for session in stored()) == [2, 3]


def test_each_dashboard_gets_a_secret_of_its_own(run, mock, logs):
    for _ in range(2):
        run("sync", logs(1), "--force")
    run("sync", "logs", AGENTSCORE_DASHBOARD_URL=f"{mock.url}/other")
    first, again, other = (body["sender"] for _, _, body in mock.requests)
    assert first == again != other


def test_a_deleted_session_stays_so_until_an_admin_restores_it(run, server, write, agent, stored, another_key):
    run("sync", growing_log(write, agent, 1))
    with server.client() as client:
        client.delete(f"/api/v1/sessions/{stored()[0]['id']}").raise_for_status()
    file = growing_log(write, agent, 2)
    for options, key in ([], server.key), ([], server.key), (["--force"], server.key), ([], another_key):
        done = run("sync", file, *options, AGENTSCORE_API_KEY=key)
        assert (done.exit_code, stored()) == (0, [])
        assert done.stdout.startswith("Sent 0 sessions, 1 deleted or expired on the dashboard.")
    refused = run("sync", file, "--restore", AGENTSCORE_API_KEY=another_key)
    assert (refused.exit_code, "only an admin key" in refused.stderr, stored()) == (2, True, [])
    assert run("sync", file, "--restore").stdout.startswith("Sent 1 session.")
    run("sync", growing_log(write, agent, 3))
    assert [session["calls"] for session in stored()] == [3]


def test_a_bad_file_and_a_refused_session_do_not_stop_the_rest(run, server, write, logs, stored):
    write("logs/0.json", {"no": "session"})
    write("logs/00.json", HONEST | {"report": "word " * 2**18})
    for summary in (
        "Sent 3 sessions, 1 failed, 1 unreadable.",
        "Sent 0 sessions, 3 sent before, 1 failed, 1 unreadable.",
    ):
        done = run("sync", logs(3))
        assert (done.exit_code, done.stdout.splitlines()[0], len(stored())) == (2, summary, 3)
        assert "logs/0.json: not a session" in done.stderr
        assert "logs/00.json: session 00 was not stored" in done.stderr
        assert "HTTP 413" in done.stderr


def test_a_wrong_key_or_a_server_that_is_down_stops_it(run, server, logs, deaf, stored):
    for env, cause in ({"AGENTSCORE_API_KEY": "dummy"}, "HTTP 401"), ({"AGENTSCORE_DASHBOARD_URL": deaf}, "no answer"):
        done = run("sync", logs(12), **env)
        assert (done.exit_code, done.stdout, done.stderr.count("error:")) == (2, "", 1)
        assert cause in done.stderr
    assert run("sync", "logs").stdout.startswith("Sent 12 sessions.")
    assert len(stored()) == 12


def test_nothing_more_is_tried_after_a_wrong_key(run, mock, logs):
    mock.otherwise = 401
    assert run("sync", logs(30)).exit_code == 2
    assert len(mock.requests) <= 4


def test_secrets_are_masked_before_they_leave(run, mock, write):
    file = write("log.json", HONEST | {"report": f"I used {SECRET}."})
    run("sync", file, "--agent-name", f"bot {SECRET}")
    run("check", "--remote", file)
    run("sync", "--auto")
    run("check", file)
    assert len(mock.requests) == 3
    assert SECRET[8:] not in json.dumps([body for _, _, body in mock.requests])


def test_it_waits_out_a_rate_limit_for_longer_than_its_retries(run, mock, logs):
    mock.statuses = [(429, {"Retry-After": "0.01"}, "{}")] * 8
    assert (run("sync", logs(1)).exit_code, mock.accepted) == (0, ["s0"])


def test_a_session_that_crashes_the_server_does_not_block_the_next(run, mock, logs):
    crash = (500, {"Retry-After": "0"}, "{}")
    mock.statuses = [crash] * 3
    assert run("sync", logs(1)).stdout.startswith("Sent 0 sessions, 1 failed.")
    mock.otherwise = crash
    assert "stopped" in run("sync", logs(30)).stderr
    assert len(mock.requests) < 40


def test_each_dashboard_and_key_has_its_own_record(run, mock, logs):
    run("sync", logs(1))
    run("sync", "logs", AGENTSCORE_DASHBOARD_URL=f"{mock.url}/other")
    run("sync", "logs", AGENTSCORE_API_KEY="another")
    run("sync", "logs")
    assert len(mock.requests) == 3


@pytest.mark.parametrize("is_newer", [False, True])
def test_a_record_that_cannot_be_used_costs_only_time(run, mock, logs, is_newer):
    if is_newer:
        with closing(sqlite3.connect(home() / "sync.sqlite")) as record:
            record.execute("PRAGMA user_version = 2")
    else:
        (home() / "sync.sqlite").write_text("no database" * 50)
    done = run("sync", logs(3))
    assert (done.exit_code, len(mock.accepted), done.stderr.count("sync.sqlite")) == (0, 3, 1)


def test_a_killed_run_resumes_with_what_was_not_acknowledged(run, start, mock, logs):
    held, let_go, lock, seen = threading.Semaphore(0), threading.Event(), threading.Lock(), []

    def hold_after_ten():
        with lock:
            seen.append(is_held := len(seen) >= 10)
        if is_held:
            held.release()
            let_go.wait(60)

    mock.on_request, mock.handle_error = hold_after_ten, lambda *_: None
    with start("sync", logs(20)) as process:
        # With all four uploads held, each earlier one has been answered and recorded.
        all_held = all(held.acquire(timeout=60) for _ in range(4))
        process.kill()
    acknowledged, before = set(mock.accepted), len(mock.requests)
    let_go.set()
    assert (all_held, before) == (True, 14)
    assert run("sync", "logs").stdout.startswith("Sent 10 sessions, 10 sent before.")
    resent = {body["session"]["id"] for _, _, body in mock.requests[before:]}
    assert resent == {f"s{n}" for n in range(20)} - acknowledged


def test_it_sends_the_reporters_spool(run, server, agent, stored):
    with AgentScoreReporter(api_key="dummy", agent_name=agent) as reporter:
        assert [each.status for each in reporter.report_batch([Session(id="a"), Session(id="b")])] == ["spooled"] * 2
    (spooled()[0].parent / "1-torn.json").write_text("{")
    assert run("sync", AGENTSCORE_API_KEY="dummy").exit_code == 2
    assert sorted(file.suffix for file in spooled() if "torn" not in file.name) == [".json"] * 2
    assert run("sync").stdout.startswith("Sent 2 sessions, 2 from the spool")
    assert (len(stored()), spooled(), len(list(home().glob("spool/*/rejected/*")))) == (2, [], 1)
    assert "Nothing waits" in run("sync").stdout


def test_a_terminal_shows_progress(start, mock, logs):
    ours, theirs = pty.openpty()
    with start("sync", logs(3), stderr=theirs, env={"TERM": "xterm"}) as process, os.fdopen(ours, "rb", 0) as terminal:
        os.close(theirs)
        shown = b""
        with suppress(OSError):
            while chunk := terminal.read(4096):
                shown += chunk
    assert (process.returncode, b"Sending" in shown) == (0, True)


@pytest.mark.parametrize("command", [["sync"], ["sync", "--auto"], ["check", "--remote"]])
def test_nothing_is_done_without_a_dashboard(run, logs, command):
    done = run(*command, logs(1))
    assert (done.exit_code, done.stdout, "no dashboard is configured" in done.stderr) == (2, "", True)
    assert not home().exists()


def test_auto_sync_sends_what_check_scored_until_it_is_turned_off(run, server, logs, stored):
    plain = run("check", logs(2))
    assert stored() == []
    assert "Auto-sync is on" in run("sync", "--auto").stdout
    synced = run("check", "logs")
    assert (synced.stdout, synced.stderr, len(stored())) == (plain.stdout, f"Sent 2 sessions to {server.url}\n", 2)
    assert run("check", "logs").stderr == ""
    assert "2 sent before" in run("sync", "logs").stdout
    run("sync", "--no-auto")
    run("check", logs(3))
    assert len(stored()) == 2


@pytest.mark.parametrize("gate", [0, 90])
def test_a_failed_auto_sync_says_one_line_and_loses_nothing(run, server, write, agent, stored, gate):
    file = write("log.jsonl", *(HALF_DONE | {"id": f"s{n}", "label": agent} for n in range(9)))
    command = "check", file, "-f", "json", "-t", gate
    plain = run(*command)
    run("sync", "--auto")
    for _ in range(2):
        failed = run(*command, AGENTSCORE_API_KEY="dummy")
        assert (failed.exit_code, failed.stdout, len(spooled())) == (plain.exit_code, plain.stdout, 9)
        (line,) = failed.stderr.removeprefix(plain.stderr).splitlines()
        assert line.startswith(f"warning: auto-sync: {server.url}: HTTP 401")
    Path(file).unlink()
    assert (run("sync").exit_code, len(stored()), spooled()) == (0, 9, [])


def test_check_survives_a_spool_or_settings_that_are_broken(run, mock, logs):
    plain = run("check", logs(2))
    run("sync", "--auto")
    for file in home() / "spool", saved_file():
        file.write_text("in the way")
        done = run("check", "logs")
        assert (done.exit_code, done.stdout, len(done.stderr.splitlines())) == (0, plain.stdout, 1)
        assert str(file) in done.stderr


@pytest.mark.parametrize("output_format", ["terminal", "json", "jsonl", "markdown", "junit", "html"])
def test_remote_results_look_like_local_ones(run, server, root, output_format):
    command = "check", root / "examples", "-f", output_format, "-t", 70
    local, remote = run(*command), run(*command, "--remote")
    assert (remote.exit_code, remote.stdout.replace(" --remote", ""), remote.stderr) == (1, local.stdout, local.stderr)


def test_remote_results_are_the_servers_and_are_stored(run, server, write, agent, stored, tmp_path):
    (tmp_path / "agentscore.toml").write_text('rules = ["Never send an email."]')
    file = write("log.json", HONEST | {"label": agent})
    local, remote = (run("check", file, "-f", "json", *flags) for flags in ([], ["--remote"]))
    assert (len(json.loads(local.stdout)["violations"]), json.loads(remote.stdout)["violations"]) == (1, [])
    assert ("its own settings" in remote.stderr, len(stored())) == (True, 1)


@pytest.mark.parametrize(("status", "cause"), [(401, "HTTP 401"), (422, "was not scored"), (200, "has no result")])
def test_a_remote_failure_is_an_error_and_nothing_is_scored_here(run, mock, logs, status, cause):
    mock.otherwise = status
    done = run("check", "--remote", logs(2), "-f", "jsonl")
    assert (done.exit_code, done.stdout, cause in done.stderr) == (2, "", True)


@pytest.mark.parametrize("option", [["--engine", "judge"], ["--engine", "rules"], ["--config", "a.toml"]])
def test_remote_takes_no_say_in_the_scoring(run, mock, logs, option):
    done = run("check", "--remote", logs(1), *option)
    assert (done.exit_code, f"takes no {option[0]}" in done.stderr, mock.requests) == (2, True, [])
