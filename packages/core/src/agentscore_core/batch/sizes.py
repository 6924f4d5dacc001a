"""Roughly how many bytes a session holds, which is also a guide to how long it takes to score."""

from typing import Any

from agentscore_core.model.session import Action, Session

LEAST_SIZE = 2**12  # An empty session takes about as long as this many bytes add.
_DEEPEST = 8  # Also ends the walk of a value that holds itself.
_OVERHEAD = 16


def session_size(session: Session) -> int:
    size = len(session.system_prompt or "") + value_size(session.metadata)
    for turn in session.turns:
        size += len(turn.prompt or "") + sum(map(len, turn.context))
        for step in turn.steps:
            size += _call_size(step) if isinstance(step, Action) else len(step.text)
    return size


def value_size(value: Any, depth: int = 0) -> int:
    if isinstance(value, str | bytes):
        return len(value) + _OVERHEAD
    if depth < _DEEPEST and isinstance(value, dict | list | tuple):
        items = value.values() if isinstance(value, dict) else value
        return sum([value_size(item, depth + 1) for item in items]) + _OVERHEAD
    return _OVERHEAD


def _call_size(call: Action) -> int:
    return value_size(call.params) + value_size(call.result) + (session_size(call.subagent) if call.subagent else 0)
