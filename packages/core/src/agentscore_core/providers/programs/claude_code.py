"""One question to `claude --print`."""

import json
import os
import re
from typing import Any

from agentscore_core.providers.programs.program import Failed, HasTools, Program, Unreadable
from agentscore_core.providers.programs.workspace import Output, Workspace
from agentscore_core.providers.protocol import Completion, Request

_FLAGS = (
    "--print",
    "--input-format=stream-json",
    "--output-format=stream-json",
    "--verbose",
    "--safe-mode",  # not --bare, which also switches a subscription's login off
    "--setting-sources=user",  # these may name a gateway or an apiKeyHelper
    "--tools=",
    "--permission-mode=dontAsk",
    "--strict-mcp-config",
    "--disable-slash-commands",
    "--no-session-persistence",
    "--max-turns=1",
)
_SWITCHES = {
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
    "CLAUDE_CODE_DISABLE_ADVISOR_TOOL": "1",
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
    "CLAUDE_CODE_DISABLE_ENVIRONMENT_INFO": "1",
    "CLAUDE_CODE_DISABLE_CURRENT_DATE": "1",
    # One attempt, by the model that was named, at the text as it is.
    "CLAUDE_CODE_MAX_RETRIES": "0",
    "CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK": "1",
    "CLAUDE_CODE_DISABLE_REFUSAL_FALLBACK": "1",
    "CLAUDE_CODE_DISABLE_REFUSAL_RETRY": "1",
    "CLAUDE_CODE_NO_MODEL_FALLBACK": "1",
    "DISABLE_AUTO_COMPACT": "1",
    "DISABLE_PROMPT_CACHING": "1",  # storing costs extra, and no prompt is sent twice
    "DISABLE_AUTOUPDATER": "1",
}
# What ties a process to the session that started it. The rest stays, since a login may need any of it.
_OUTER_SESSION = re.compile(
    r"CLAUDECODE|CLAUDE_(PID|EFFORT|ENV_FILE|PROJECT_DIR)"
    r"|CLAUDE_CODE_(ENTRYPOINT|SIMPLE|SSE_PORT|SESSION_(ID|ATTENDED)|(CHILD|STARTER|MESSAGING|RESUME|RETRY_WATCHDOG).*)"
)
_EXTRA_BODY = "CLAUDE_CODE_EXTRA_BODY"
_LONGEST_VARIABLE = 30_000


def ask(workspace: Workspace, request: Request, model: str, effort: str | None) -> Completion:
    switches = _SWITCHES | ({"CLAUDE_CODE_EFFORT_LEVEL": effort} if effort else {})
    environment = {name: value for name, value in os.environ.items() if not _OUTER_SESSION.fullmatch(name)}
    environment |= switches | {"CLAUDE_CODE_TMPDIR": str(workspace.folder)}
    if request.schema:
        # --json-schema is a tool, and costs a second turn if the model answers in text. This is the API's own field.
        body = json.dumps({"output_config": {"format": {"type": "json_schema", "schema": dict(request.schema)}}})
        if len(body) <= _LONGEST_VARIABLE:
            environment.setdefault(_EXTRA_BODY, body)
    arguments = [
        *_FLAGS,
        f"--model={model}",
        f"--system-prompt-file={workspace.file('system.txt', request.system)}",
        # The user's settings would overrule the environment.
        f"--settings={workspace.file('settings.json', json.dumps({'env': switches, 'language': ''}))}",
    ]
    # Without `client_composed`, a leading / is a command and @path attaches a file, whatever the flags say.
    message = {"type": "user", "message": {"role": "user", "content": request.prompt}, "client_composed": True}
    return _read(workspace.run(arguments, environment, json.dumps(message) + "\n"))


def _read(output: Output) -> Completion:
    events = output.events()
    try:
        if tools := [tool for event in events if event.get("subtype") == "init" for tool in event["tools"]]:
            raise HasTools(", ".join(tools))
        last = {event.get("type"): event for event in events}
        result = last["result"]
        if result["is_error"]:
            raise _failure(result, last.get("assistant", {}))
        usage = result["usage"]
        cached = sum(usage.get(f"cache_{use}_input_tokens") or 0 for use in ("creation", "read"))
        return Completion(
            result["result"].strip(),
            input_tokens=int(usage["input_tokens"] + cached),
            output_tokens=int(usage["output_tokens"]),
            truncated=result.get("stop_reason") == "max_tokens",
        )
    except (LookupError, TypeError, ValueError, AttributeError):
        raise Unreadable(output) from None


def _failure(result: dict[str, Any], message: dict[str, Any]) -> Failed:
    labels = message.get("error"), message.get("api_error"), result.get("terminal_reason"), result.get("stop_reason")
    return Failed(
        result.get("result") or "; ".join(result.get("errors") or ()),
        status=int(result.get("api_error_status") or 0),
        labels=" ".join(filter(None, labels)),
    )


CLAUDE_CODE = Program(
    command="claude",
    package="@anthropic-ai/claude-code",
    tested_version="2.1.358",
    login="claude auth login",
    efforts=("low", "medium", "high", "xhigh", "max"),
    ask=ask,
)
