"""Runs the manual's examples, each alone in a folder that holds `examples/` and the titled blocks above it."""

import os
import shutil
import subprocess
import sysconfig
import tomllib

import pytest

from agentscore_core import Config
from docs.pages import ROOT, blocks, commands, examples, matches

TRACES = ROOT / "docs/traces.md"  # Its examples start exporters, so `test_traces.py` gives them a process and a server.
TERMINAL = {"COLUMNS": "80", "PYTHONUTF8": "1", "PYTHONIOENCODING": "utf-8", "NO_COLOR": "1"}


@pytest.fixture
def folder(block, tmp_path, monkeypatch, user_home):
    (history := user_home / ".claude/projects/shop").mkdir(parents=True)
    shutil.copy(ROOT / "examples/coding-agent.jsonl", history)
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    for other in blocks(block.page):
        if other.title and other.line < block.line:
            (tmp_path / other.title).write_text(other.text, encoding="utf-8")
    monkeypatch.chdir(tmp_path)


def assert_shown(shown, printed):
    assert matches(shown, printed), f"The page shows:\n{shown}\nThe example prints:\n{printed}"


@pytest.mark.usefixtures("folder")
@pytest.mark.parametrize("block", [each for each in examples("python") if each.page != TRACES], ids=str)
def test_python_example(block, capsys):
    exec(compile("\n" * block.line + block.text, block.page, "exec"), {"__name__": "__main__"})
    assert_shown(block.output, capsys.readouterr().out)


@pytest.mark.usefixtures("folder")
@pytest.mark.parametrize("block", examples("console"), ids=str)
def test_console_example(block):
    env = {name: value for name, value in os.environ.items() if name not in ("FORCE_COLOR", "TTY_COMPATIBLE")}
    env |= TERMINAL | {"PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])}
    status = 0
    for command, shown in commands(block.text):
        assert command.split()[0] not in ("make", "pip"), "put set-up commands in an `sh` block, which is not run"
        assert status == 0 or command == "echo $?", "a command that fails must be followed by `echo $?`"
        run = subprocess.run(
            ["sh", "-c", f"exec 2>&1; (exit {status}); {command}"],
            env=env,
            input="",
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )
        assert_shown(shown, run.stdout)
        status = run.returncode
    assert status == 0, "a command that fails must be followed by `echo $?`"


@pytest.mark.parametrize("block", examples("toml"), ids=str)
def test_settings_example(block):
    settings = tomllib.loads(block.text)
    assert Config.model_validate(settings["tool"]["agentscore"] if "tool" in settings else settings).model_fields_set


@pytest.mark.parametrize(
    ("shown", "printed", "same"),
    [
        ("a\nb\n", "a  \nb\n\n", True),
        ("a\n...\nd\n", "a\nb\nc\nd\n", True),
        ("a\n...\nb\n", "a\nb\n", True),
        ("...\nb\n", "a\nb\nc\n", False),
        ("a\n...\nd\n", "a\nb\ncd\n", False),
        ("a ...\n", "a b\n", False),
        ("a\n", " a\n", False),
        ("", "a\n", False),
    ],
)
def test_only_a_line_of_dots_is_a_wildcard(shown, printed, same):
    assert matches(shown, printed) is same
