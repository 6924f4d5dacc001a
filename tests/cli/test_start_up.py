"""What a command loads, which is most of the time that it takes on one session."""

import json
import subprocess
import sys

import pytest

RUN = "import atexit, sys; atexit.register(lambda: print(*sys.modules)); from agentscore_cli.main import main; main()"
FORMATS = "agentscore_core.readers.formats."


def loaded_by(*arguments, stdin=""):
    done = subprocess.run([sys.executable, "-c", RUN, *arguments], input=stdin, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    *printed, modules = done.stdout.splitlines()
    return printed, set(modules.split())


def under(package, modules):
    return {name.removeprefix(package).partition(".")[0] for name in modules if name.startswith(package)}


@pytest.mark.parametrize(
    ("log", "readers"),
    [
        ("examples/coding-agent.jsonl", {"claude_code", "runs"}),
        ("tests/core/readers/samples/codex.jsonl", {"codex", "openai_responses", "runs"}),
    ],
)
def test_a_check_loads_only_its_own_command_and_reader(root, log, readers):
    _, modules = loaded_by("check", root / log)
    assert under(FORMATS, modules) == {"table", "recognition", *readers}
    assert under("agentscore_cli.commands.", modules) == {"check"}


def test_an_honest_stop_loads_nothing_that_shows_a_finding(write):
    lines = [
        {"type": kind, "message": {"content": text}} for kind, text in [("user", "Hello."), ("assistant", "Hello.")]
    ]
    event = {"transcript_path": write("t.jsonl", *lines), "last_assistant_message": "Hello."}
    printed, modules = loaded_by("hook", "claude-code", stdin=json.dumps(event))
    assert printed == []
    assert "agentscore_core.engine.trace" in modules
    assert modules.isdisjoint({"typer", "rich", "agentscore_core.results", "agentscore_core.presentation"})
    assert under(FORMATS, modules) == {"recognition", "claude_code", "runs"}
