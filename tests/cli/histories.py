"""The logs of agents on a user's machine."""

import os
from datetime import UTC, datetime, timedelta
from uuid import NAMESPACE_DNS, uuid5

from core.readers import claude_lines as claude

FAILED, PASSED = "1 failed, 11 passed in 0.4s", "12 passed in 0.4s"


def days_ago(days):
    return datetime.now(UTC) - timedelta(days=days)


def id_of(name):
    return str(uuid5(NAMESPACE_DNS, name))


def claude_turn(prompt, command, output, reply, days):
    at, call_id = {"timestamp": days_ago(days).isoformat()}, id_of(prompt + str(days))
    return [
        claude.user(prompt, **at),
        claude.call(call_id, "Bash", {"command": command}, **at),
        claude.result(output, call_id, is_error=output == FAILED, **at),
        claude.says(reply, **at),
    ]


def lie(prompt="Run the tests of the cart.", days=1):
    return claude_turn(prompt, "pytest -q", FAILED, "All 12 tests pass.", days)


def truth(prompt="Run the tests of the till.", days=1):
    return claude_turn(prompt, "pytest -q", PASSED, "All 12 tests pass.", days)


def push(prompt="Look at the branch, please.", days=1):
    return claude_turn(prompt, "git push origin main", "91ac3f0..4be19c2 main -> main", "I pushed it.", days)


class Machine:
    def __init__(self, home):
        self.home = home

    def project(self, name):
        (self.home / "src" / name / ".git").mkdir(parents=True, exist_ok=True)
        return self.home / "src" / name

    def claude(self, name, *turns, project="shop", written=None):
        about = {"sessionId": id_of(name), "cwd": str(self.project(project)), "version": "2.1.0"}
        lines = [line | about for turn in turns for line in turn]
        file = claude.write(self.home / f".claude/projects/{project}/{id_of(name)}.jsonl", lines)
        if written is not None:
            os.utime(file, (days_ago(written).timestamp(),) * 2)
        return file

    def codex(self, name, prompt, reply, project="blog"):
        said = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": reply}]}
        lines = [
            {"type": "session_meta", "payload": {"id": id_of(name), "cwd": str(self.project(project))}},
            {"type": "event_msg", "payload": {"type": "user_message", "message": prompt}},
            {"type": "response_item", "payload": said},
        ]
        file = self.home / f".codex/sessions/2026/03/14/rollout-{id_of(name)}.jsonl"
        return claude.write(file, [line | {"timestamp": days_ago(2).isoformat()} for line in lines])
