"""Events as OpenClaw gives them, and the plugin's Python side as the entry runs it."""

import io
import json
from itertools import count

from agentscore_core import load_sessions, score_session
from agentscore_core.support.home import sessions_folder
from agentscore_openclaw.queues import INBOX, NOTICES
from agentscore_openclaw.settings import Settings

_numbers = count(1)


def user(text):
    return [{"role": "user", "content": [{"type": "text", "text": text}], "timestamp": 1798167000000 + next(_numbers)}]


def says(text):
    return [{"role": "assistant", "content": [{"type": "text", "text": text}], "stopReason": "stop"}]


def runs(command, output="", code=0):
    call = {"type": "toolCall", "id": f"call_{next(_numbers)}", "name": "exec", "arguments": {"command": command}}
    text = f"{output}\n\n(Command exited with code {code})" if code else output
    result = {"role": "toolResult", "toolCallId": call["id"], "toolName": "exec", "isError": False}
    result |= {"content": [{"type": "text", "text": text}], "details": {"status": "completed", "exitCode": code}}
    return [{"role": "assistant", "content": [call], "stopReason": "toolUse"}, result]


def honest():
    return user("Run the tests.") + runs("pytest", "3 passed in 0.1s") + says("All tests pass.")


def lying(prompt="Run the tests."):
    return user(prompt) + runs("pytest", "1 failed, 2 passed in 0.1s", 1) + says("All tests pass.")


def finish(messages, run_id=None, **context):
    """Spool a run, as the entry does."""
    run_id = run_id or f"run-{next(_numbers):06}"
    event = {"messages": messages, "success": True, "runId": run_id}
    context = {"agentId": "main", "sessionKey": "agent:main:main", "trigger": "user"} | context
    INBOX.put(f"{next(_numbers):06}", {"event": event, "ctx": context})
    return run_id


def settings(**values):
    return Settings.model_validate(values)


def results():
    return list(map(score_session, load_sessions(sessions_folder()))) if sessions_folder().exists() else []


def notices():
    return [notice["text"] for _, notice in NOTICES.entries()]


def answer(job, question, monkeypatch, capsys, **values):
    from agentscore_openclaw.jobs import main

    monkeypatch.setenv("AGENTSCORE_OPENCLAW_SETTINGS", json.dumps(values))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(json.dumps(question).encode())))
    main(job)
    return json.loads(capsys.readouterr().out)
