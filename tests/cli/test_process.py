"""What only a real process shows: pipes, signals, locales and terminals."""

import json
import os
import signal
import sys
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from pathlib import Path

import pytest

from cli.samples import HALF_DONE, HONEST

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and terminals")
LINE = json.dumps(HONEST).encode() + b"\n"


def test_version(start):
    output, _ = start("--version").communicate()
    assert output.decode().split() == ["agentscore", version("agentscore-terminal")]


@pytest.mark.parametrize("command", [[], ["check"], ["diff"], ["explain"]])
def test_help_loads_nothing_heavy(start, command):
    output, imports = start(*command, "--help", env={"PYTHONPROFILEIMPORTTIME": "1"}).communicate()
    loaded = {line.split("|")[-1].strip() for line in imports.decode().splitlines()}
    assert output.startswith(b"Usage: agentscore")
    assert "typer" in loaded
    assert not loaded & {"agentscore_core", "rich"}


@pytest.mark.parametrize("command", [["check", "-"], ["hook", "claude-code"]], ids=" ".join)
def test_scoring_with_the_rules_loads_no_retry_library(start, command, root):
    log = root / "examples/coding-agent.jsonl"
    event = {"hook_event_name": "Stop", "session_id": "a", "transcript_path": str(log), "cwd": "."}
    process = start(*command, env={"PYTHONPROFILEIMPORTTIME": "1"})
    _, imports = process.communicate(LINE if command[0] == "check" else json.dumps(event).encode())
    assert (b"agentscore_core.engine.trace" in imports, b"tenacity" in imports) == (True, False)


@pytest.mark.parametrize("command", [[], ["verify"], ["hook"], ["keys"], ["openclaw"]])
def test_help_cuts_no_summary_short(start, command):
    output, _ = start(*command, "--help", env={"COLUMNS": "80"}).communicate()
    summaries = output.decode().partition("Commands:")[2]
    assert summaries
    assert "..." not in summaries


@posix
def test_jsonl_streams_and_ctrl_c_is_quiet(start):
    # Under a shell's `&`, the child would inherit that Ctrl-C is ignored.
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with start("check", "-", "-f", "jsonl", preexec_fn=heed_ctrl_c) as process:
        process.stdin.write(LINE * 3)
        process.stdin.flush()
        assert json.loads(process.stdout.readline())["score"] == 100  # while the input is still open
        process.send_signal(signal.SIGINT)
        assert (process.wait(), process.stderr.read()) == (130, b"")


@posix
@pytest.mark.parametrize("arguments", [["check"], ["check", "-f", "jsonl"], ["check", "-f", "markdown"], ["diff"]])
def test_a_closed_pipe_is_quiet_and_no_verdict(start, arguments):
    reader, writer = os.pipe()
    os.close(reader)
    process = start(*arguments, "-", stdout=writer)
    os.close(writer)
    assert (process.communicate(LINE)[1], process.returncode) == (b"", 141)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_an_error(start):
    with Path("/dev/full").open("wb") as full:
        process = start("check", "-", "-f", "json", stdout=full)
    assert (process.communicate(LINE)[1], process.returncode) == (b"error: no space left on device\n", 2)


@posix
@pytest.mark.parametrize("env", [{"LC_ALL": "C"}, {"PYTHONIOENCODING": "ascii"}])
def test_an_ascii_locale_gets_ascii(start, write, env):
    output, errors = start("check", write("run.json", HALF_DONE | {"id": "café"}), env=env).communicate()
    assert errors == b""
    assert output.isascii()
    assert b"session cafe" in output
    assert b"x Missed instruction" in output


@posix
def test_progress_is_drawn_only_on_a_terminal(start, write):
    arguments = "check", write("a.json", HONEST), write("b.json", HONEST), "-f", "jsonl"
    piped, errors = start(*arguments, env={"FORCE_COLOR": "1"}).communicate()
    assert errors == b""

    screen, terminal = os.openpty()
    process = start(*arguments, stderr=terminal, env={"TERM": "xterm"})
    os.close(terminal)
    drawn = b""
    with suppress(OSError):  # Linux reports the end of a terminal as an error.
        while chunk := os.read(screen, 4096):
            drawn += chunk
    os.close(screen)
    assert process.communicate()[0] == piped
    assert b"file 2 of 2" in drawn
