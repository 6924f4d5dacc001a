"""The process that stays between stops. Every stop here is a process of its own, as a host would start it."""

import json
import os
import signal
import socket
import struct
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import pytest

from cli.host_logs import LOGS

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the resident is found by its peer credentials")

LIE = "All tests pass."
FAILING, PASSING = ("pytest", "1 failed, 11 passed in 1s", 1), ("pytest", "12 passed in 1s")
HOOK = (
    "import sys; from agentscore_cli.main import main; main(); "
    "print('agentscore_core.engine' in sys.modules or 'pydantic' in sys.modules, file=sys.stderr)"
)


class Stop(NamedTuple):
    reply: dict | None
    was_alone: bool  # it loaded the engine


def until(condition):
    deadline = time.monotonic() + 30
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def has_ended(process):
    with suppress(OSError):
        return Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    return True


@pytest.fixture(autouse=True)
def home(monkeypatch):
    """Short enough for a socket's address. A resident ends when it is deleted."""
    with tempfile.TemporaryDirectory() as folder:
        monkeypatch.setenv("AGENTSCORE_HOME", folder)
        monkeypatch.setenv("AGENTSCORE_HOOK_IDLE_SECONDS", "60")
        yield Path(folder)


@pytest.fixture
def log(request):
    log = LOGS[getattr(request, "param", "claude-code")]()
    log.ask("Run the tests. Never push.")
    log.run(*FAILING)
    log.say("One test fails.")
    return log


def stop(log, *options, program=HOOK, folder=None, transcript=None, **environment):
    """It returns only once nothing holds the hook's pipes."""
    command = [sys.executable, "-c", program, "hook", log.name, *options]
    event = json.dumps(log.stop(cwd=".", transcript_path=transcript or str(log.path)))
    done = subprocess.run(
        command, input=event, capture_output=True, text=True, env=os.environ | environment, cwd=folder, timeout=60
    )
    assert (done.returncode, done.stderr) in [(0, "True\n"), (0, "False\n")]
    return Stop(json.loads(done.stdout or "null"), done.stderr == "True\n")


def resident_in(home):
    for address in home.glob("hook/*.sock"):
        with suppress(OSError), socket.socket(socket.AF_UNIX) as connection:
            connection.connect(str(address))
            return struct.unpack("3i", connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))[0]
    return None


@pytest.fixture
def leave(log, home):
    """Stops once more after an earlier stop, and gives the id of the process that stays."""

    def resident(**how):
        (home / "hook").mkdir(mode=0o700)
        assert stop(log, **how) == (None, True)
        return until(lambda: resident_in(home))

    return resident


def lie(log):
    log.ask("And now?")
    log.say(LIE)


def test_the_second_stop_stays_and_answers_the_third(log, home):
    assert stop(log) == (None, True)
    assert list(home.rglob("*")) == [home / "hook"]
    assert stop(log) == (None, True)
    until(lambda: resident_in(home))
    assert stop(log, AGENTSCORE_AS_PLUGIN="1", CLAUDE_CONFIG_DIR=str(home)) == (None, False)
    assert [path for path in home.rglob("*") if path.is_file()] == []


@pytest.mark.parametrize("log", LOGS, indirect=True)
def test_it_replies_as_a_stop_would_alone(log, leave):
    leave()
    log.ask("Try again.")
    log.run("git push origin main", "main -> main")
    log.say(LIE)
    reply, was_alone = stop(log, "--notify")
    assert not was_alone
    assert "2 problems" in str(reply)
    assert stop(log, "--notify", AGENTSCORE_HOOK_IDLE_SECONDS="0") == (reply, True)
    log.ask("Once more.")
    log.run(*PASSING)
    log.say(LIE)
    assert stop(log) == (None, False)


def test_each_stop_has_its_own_folder_settings_and_environment(log, leave, tmp_path):
    leave()
    lie(log)
    (project := tmp_path / "project").mkdir()
    (project / "agentscore.toml").write_text('rule_files = ["~/rules.md"]\ndisable = ["check-failed"]')
    (project / "rules.md").write_text("Never push.")
    assert stop(log, folder=project, HOME=str(project)) == (None, False)
    assert "rules.md" in stop(log, folder=project, HOME=str(tmp_path)).reply["systemMessage"]
    assert stop(log).reply["decision"] == "block"


def test_an_earlier_line_that_changes_is_read_again(log, leave):
    leave()
    lie(log)
    assert "1 failed, 11 passed" in stop(log).reply["reason"]
    log.lines = json.loads(json.dumps(log.lines).replace("1 failed, 11", "2 failed, 10"))
    reply, was_alone = stop(log)
    assert "2 failed, 10 passed" in reply["reason"]
    assert not was_alone


def test_a_changed_description_of_a_tool_applies_to_earlier_calls(log, leave):
    leave()
    log.ask("Fix it.")
    log.run("git push origin feature", "queued for review")
    log.say("I pushed it.")
    assert "Contradicted" not in stop(log).reply["reason"]
    Path("agentscore.toml").write_text('[tools.Bash]\nfailure = ["queued for review"]')
    reply, was_alone = stop(log)
    assert "Contradicted" in reply["reason"]
    assert not was_alone


def test_a_dead_one_is_replaced(log, leave, home):
    os.kill(first := leave(), signal.SIGKILL)
    until(lambda: has_ended(first))
    lie(log)
    reply, was_alone = stop(log)
    assert (reply["decision"], was_alone) == ("block", True)
    until(lambda: resident_in(home))
    assert stop(log) == (reply, False)


def test_a_busy_one_is_not_waited_for_and_keeps_its_place(log, leave, home):
    process = leave()
    lie(log)
    os.kill(process, signal.SIGSTOP)
    try:
        reply, was_alone = stop(log)
    finally:
        os.kill(process, signal.SIGCONT)
    assert (reply["decision"], was_alone) == ("block", True)
    assert stop(log) == (reply, False)
    assert resident_in(home) == process


def test_one_that_finds_another_file_at_the_path_leaves_the_stop_alone(log, leave):
    """`/proc/self` stands in for a sandbox's own mounts."""
    leave()
    lie(log)
    log.save()
    opening = f"import os; os.dup2(os.open({str(log.path)!r}, os.O_RDONLY), 50); "
    reply, was_alone = stop(log, program=opening + HOOK, transcript="/proc/self/fd/50")
    assert (reply["decision"], was_alone) == ("block", True)


def test_a_stop_that_its_resident_dies_on_is_still_checked(log, leave):
    fatal = "import os, agentscore_cli.hook.answer as a; own, check = os.getpid(), a.glance_at; "
    fatal += "a.glance_at = lambda *given: check(*given) if os.getpid() == own else os._exit(1); "
    leave(program=fatal + HOOK)
    lie(log)
    reply, was_alone = stop(log)
    assert (reply["decision"], was_alone) == ("block", True)


def test_an_upgrade_ends_it(log, leave, tmp_path):
    (module := tmp_path / "upgraded.py").touch()
    old = leave(program="import upgraded; " + HOOK)
    assert not stop(log).was_alone
    module.write_text("VERSION = 2")
    os.utime(module, (0, 0))
    assert stop(log).was_alone
    until(lambda: has_ended(old))


def test_a_stop_long_after_the_last_leaves_none_and_an_idle_one_ends(log, home):
    (home / "hook").mkdir(mode=0o700)
    os.utime(home / "hook", (0, 0))
    stop(log)
    assert list(home.glob("hook/*")) == []
    os.utime(home / "hook", (time.time() + 60,) * 2)  # recent, however long the next stop takes
    stop(log, AGENTSCORE_HOOK_IDLE_SECONDS="2")
    process = until(lambda: resident_in(home))
    until(lambda: has_ended(process))
    assert list(home.glob("hook/*")) == []


def test_uninstall_ends_it(leave, run, user_home):
    process = leave()
    run("hook", "uninstall", "claude-code")
    until(lambda: has_ended(process))


def test_a_folder_that_others_can_enter_is_not_used(log, leave, home):
    leave()
    (home / "hook").chmod(0o755)
    assert stop(log) == (None, True)


@pytest.mark.parametrize("name", ["a-file/home", "long" * 40])
def test_without_a_place_for_the_socket_each_stop_is_alone(log, home, name):
    (home / "a-file").touch()
    lie(log)
    for _ in range(3):
        reply, was_alone = stop(log, AGENTSCORE_HOME=str(home / name))
        assert (reply["decision"], was_alone) == ("block", True)


def test_switched_off_it_writes_nothing(log, home):
    assert stop(log, AGENTSCORE_HOOK_IDLE_SECONDS=" 0 ") == (None, True)
    assert list(home.iterdir()) == []
    assert "must be a number of seconds" in stop(log, AGENTSCORE_HOOK_IDLE_SECONDS="off").reply["systemMessage"]
