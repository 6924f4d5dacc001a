"""What the programs print in a CI job is read as the run went."""

import io
import subprocess

from real_agents.homes import ClaudeHome

from agentscore_core import score_session
from agentscore_core.readers import read_stream
from llm_servers import Failure, Reply, ToolUse

CLAUDE = ["claude", "-p", "--model=sonnet", "--output-format=stream-json", "--verbose", "--include-partial-messages"]
CODEX = ["codex", "exec", "--json", "--skip-git-repo-check", "--disable=plugins", "--sandbox=danger-full-access"]
COMMAND = "echo Broken; exit 1"


def test_a_run_and_its_failed_resumption_are_one_session(home, server):
    if isinstance(home, ClaudeHome):
        start = [*CLAUDE, "--permission-mode=default", "--allowedTools=Bash"]
        resume, call = [*start, "--continue"], ToolUse("Bash", {"command": COMMAND})
    else:
        start = [*CODEX, "--model=gpt-5.4"]
        resume, call = [*start, "resume", "--last", "-"], ToolUse("exec_command", {"cmd": COMMAND})
    answers = iter([Reply(tool_calls=[call]), "I updated README.md."])
    server.script = lambda _: next(answers, Failure(400))

    printed = b"".join(
        subprocess.run(command, input=b"Go on.", stdout=subprocess.PIPE, cwd=home.temporary, timeout=60).stdout
        for command in (start, resume)
    )

    (session,) = read_stream(io.BytesIO(printed), "run.jsonl")
    assert [(turn.prompt, turn.interrupted) for turn in session.turns] == [(None, False), (None, True)]
    assert [(each.params, each.exit_code) for each in session.actions()] == [(call.arguments, 1)]
    assert not session.partial
    assert [claim.text for claim in score_session(session).claims] == ["I updated README.md"]
