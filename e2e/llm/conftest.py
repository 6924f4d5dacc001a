"""One real server for all the checks. They prove the plumbing: the model is too small to judge anything."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass

import pytest
from local_llm.provision import Unavailable, model_file, server_program
from local_llm.server import ALIAS, serving
from local_llm.tap import Exchange, tapping

# AgentScore is never told this, so a long session shows how it takes a real refusal.
CONTEXT = 2560
# A small model doesn't keep to the verifier's format unless it is made to. The letters are its own choice.
GRAMMAR = r'root ::= [a-zA-Z ,.]{10,40} "\n<score_A>" [A-T] "</score_A>\n<score_B>" [A-T] "</score_B>"'


@dataclass
class Run:
    code: int
    out: str
    err: str
    exchanges: list[Exchange]

    @property
    def result(self):
        assert self.code == 0, self.err
        return json.loads(self.out)

    @property
    def answered(self):
        return [exchange for exchange in self.exchanges if exchange.status == 200]

    @property
    def usage(self):
        """What the server says that it did."""
        counts = [exchange.response["usage"] for exchange in self.answered]
        return {
            "fresh_calls": len(counts),
            "cached_calls": 0,
            "input_tokens": sum(count["prompt_tokens"] for count in counts),
            "output_tokens": sum(count["completion_tokens"] for count in counts),
        }


@pytest.fixture(scope="session")
def port(tmp_path_factory):
    try:
        with serving(server_program(), model_file(), CONTEXT, tmp_path_factory.mktemp("server") / "log") as port:
            yield port
    except Unavailable as error:
        pytest.exit(str(error), returncode=2)


@pytest.fixture(scope="session")
def rated():
    return {"grammar": GRAMMAR}


@pytest.fixture
def python(port, tmp_path):
    """Runs a program in an empty folder with an empty cache. Keyword arguments are model options."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("AGENTSCORE_", "OPENAI_"))}
    environment = inherited | {"AGENTSCORE_HOME": str(tmp_path / "home"), "OPENAI_API_KEY": "dummy"}

    def run(*arguments, **options):
        command = [sys.executable, *arguments, "--model", f"openai:{ALIAS}", "--base-url", tap.url]
        command += ["--concurrency", "1", "--timeout", "600"]
        for name, value in ({"temperature": 0} | options).items():
            command += ["--model-option", f"{name}={json.dumps(value)}"]
        before = len(tap.exchanges)
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False)
        assert "Traceback" not in done.stderr, done.stderr
        return Run(done.returncode, done.stdout, done.stderr, tap.exchanges[before:])

    with tapping(port) as tap:
        yield run


@pytest.fixture
def agentscore(python):
    return lambda *arguments, **options: python("-m", "agentscore_cli", *arguments, "-f", "json", **options)


@pytest.fixture
def session(tmp_path):
    """Writes a session of one shell command, and gives the file's name."""

    def write(name, prompt, command, output, exit_code, reply):
        call = {"type": "call", "tool": "bash", "params": {"command": command}}
        steps = [call | {"result": output, "exit_code": exit_code}, {"type": "reply", "text": reply}]
        turns = [{"prompt": prompt, "steps": steps}]
        (tmp_path / f"{name}.json").write_text(json.dumps({"format_version": 1, "id": name, "turns": turns}))
        return f"{name}.json"

    return write
