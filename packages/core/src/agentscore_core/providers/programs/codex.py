"""One question to `codex exec`."""

import json
import os
import re
from pathlib import Path

from agentscore_core.providers.programs import codex_setup
from agentscore_core.providers.programs.program import Failed, HasTools, Program, Unreadable
from agentscore_core.providers.programs.workspace import Output, Workspace
from agentscore_core.providers.protocol import Completion, Request

_FLAGS = ("exec", "--json", "--ephemeral", "--skip-git-repo-check", "--ignore-rules", "--sandbox=read-only")
_OUTER_SESSION = ("CODEX_THREAD_ID", "CODEX_SESSION_ID", "CODEX_ROLLOUT_TRACE_ROOT")
_ACTIONS = {"command_execution", "file_change", "mcp_tool_call", "collab_tool_call", "web_search"}
# No setting stops `$name` from attaching that skill. This invisible sign after the dollar does.
_JOINER = "\u2060"


def ask(workspace: Workspace, request: Request, model: str, effort: str | None) -> Completion:
    environment = {name: value for name, value in os.environ.items() if name not in _OUTER_SESSION}
    environment["CODEX_EXEC_SERVER_URL"] = "none"  # no place to run a command in
    if home := environment.get("CODEX_HOME"):
        environment["CODEX_HOME"] = str(Path(home).absolute())
    system = workspace.file("system.txt", request.system.strip() or "Answer the user.")  # an empty file is refused
    arguments = [
        *_FLAGS,
        *codex_setup.flags(workspace, environment, effort),
        f"--config=model_instructions_file={codex_setup.quoted(system)}",
        f"--model={model}",
    ]
    if request.schema:
        arguments.append(f"--output-schema={workspace.file('schema.json', json.dumps(dict(request.schema)))}")
    return _read(workspace.run([*arguments, "-"], environment, re.sub(r"\$(?=\S)", f"${_JOINER}", request.prompt)))


def _read(output: Output) -> Completion:
    events = output.events()
    try:
        items = [event["item"] for event in events if "item" in event]
        if actions := _ACTIONS.intersection(item["type"] for item in items):
            raise HasTools(", ".join(sorted(actions)))
        last = {event.get("type"): event for event in events}
        if "turn.failed" in last:
            notices = [event["message"] for event in events if event.get("type") == "error"]
            raise _failure(last["turn.failed"]["error"]["message"], notices)
        usage = last["turn.completed"]["usage"]
        texts = ["", *(item["text"] for item in items if item["type"] == "agent_message")]
        return Completion(
            re.sub(rf"\$({_JOINER}|\\u2060)", "$", texts[-1]).strip(),
            input_tokens=int(usage["input_tokens"]),  # with the cached ones
            output_tokens=int(usage["output_tokens"]),
        )
    except (LookupError, TypeError, ValueError):
        raise Unreadable(output) from None


def _failure(reason: str, notices: list[str]) -> Failed:
    # With a built-in provider, its retries can't be switched off.
    retried = any(notice.startswith("Reconnecting") and reason[:30] in notice for notice in notices)
    if reason.startswith("{"):  # the bare body of a 400
        return Failed(reason, status=400)
    status = re.match(r"(?:unexpected status|exceeded retry limit, last status:) (\d{3})", reason)
    return Failed(reason, status=int(status[1]) if status else 0, retried=retried)


CODEX = Program(
    command="codex",
    package="@openai/codex",
    tested_version="0.177.4",
    login="codex login",
    efforts=("none", "minimal", "low", "medium", "high", "xhigh", "max"),
    ask=ask,
)
