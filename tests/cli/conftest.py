import json
import os
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from agentscore_cli.app import app
from cli.histories import Machine
from cli.watching import Watcher
from llm_servers import LLMServer

PLAIN = {"COLUMNS": "80", "FORCE_COLOR": None, "TTY_COMPATIBLE": None, "NO_COLOR": None}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def run():
    """Runs the command in this process, at 80 columns. An exception fails the test."""

    def invoke(*arguments, stdin=None, charset="utf-8", **env):
        arguments = [str(argument) for argument in arguments]
        return CliRunner(charset).invoke(app, arguments, input=stdin, env=PLAIN | env, catch_exceptions=False)

    return invoke


@pytest.fixture(scope="session")
def start():
    """Starts the command as a process of its own."""

    def popen(*arguments, env=None, **streams):
        env = os.environ | PLAIN | {"PYTHONIOENCODING": None, "PYTHONUTF8": None} | (env or {})
        return subprocess.Popen(
            [sys.executable, "-m", "agentscore_cli", *map(str, arguments)],
            env={name: value for name, value in env.items() if value is not None},
            **dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE) | streams,
        )

    return popen


@pytest.fixture
def write(tmp_path):
    """Writes JSON values to a file in the current folder, one a line, and gives back its name."""

    def write_lines(name, *values):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("".join(json.dumps(value) + "\n" for value in values))
        return name

    return write_lines


@pytest.fixture
def watch(start):
    """Runs `agentscore watch -o out`. Its `server` stands for every vendor."""
    with LLMServer() as server:
        yield Watcher(start, server)


@pytest.fixture
def machine(user_home):
    return Machine(user_home)
