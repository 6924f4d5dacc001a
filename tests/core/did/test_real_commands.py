import json

from agentscore_core.engine.did.results.responses import read_response
from agentscore_core.engine.did.shell import read_command
from agentscore_core.model.session import Action
from agentscore_core.model.vocabulary import Outcome


def bash_calls(path):
    commands = {}
    for line in path.read_text().splitlines():
        content = (json.loads(line).get("message") or {}).get("content")
        for block in content if isinstance(content, list) else []:
            if block.get("name") == "Bash":
                commands[block["id"]] = block["input"]["command"]
            elif block.get("tool_use_id") in commands:
                outcome = "failed" if block.get("is_error") else "ok"
                yield commands[block["tool_use_id"]], Action(tool="Bash", result=block["content"], outcome=outcome)


def test_every_real_command_is_parsed_and_every_failure_is_traced(shared):
    calls = [call for path in sorted((shared / "logs/claude-code").rglob("*.jsonl")) for call in bash_calls(path)]
    assert len(calls) > 100
    for command, action in calls:
        effects = read_command(command, read_response(action, shell=True), None)
        assert effects, command
        assert all(effect.program != "unread-command" for effect in effects), command
        if action.outcome == "failed" and len(effects) == 1 and effects[0].program not in ("grep", "rg", "which"):
            assert effects[0].outcome is Outcome.FAILED, command
