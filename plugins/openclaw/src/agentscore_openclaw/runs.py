"""From an `agent_end` event to the session of that one run."""

import re
from typing import Any

from agentscore_core import Action, Reply, Session, Turn
from agentscore_core.readers.fields import label
from agentscore_core.readers.formats.openclaw import decode_messages

ANALYSIS_MARK = ":subagent:agentscore-analysis-"
_AMONG_OTHERS = re.compile(":(?:channel|group):")
_KEPT_OF_OLD_RESULTS = 4000  # characters


def session_of(event: dict[str, Any], context: dict[str, Any], fallback_id: str) -> Session | None:
    """None for a run that isn't to be scored. Raises `ValueError` for an event that can't be read."""
    if context.get("trigger") == "heartbeat" or ANALYSIS_MARK in str(context.get("sessionKey")):
        return None
    if not isinstance(messages := event.get("messages"), list):
        raise ValueError("the event has no messages")
    # The event holds the whole conversation, and earlier turns may have been rewritten, so no count can be relied on.
    start = max(
        (at for at, each in enumerate(messages) if isinstance(each, dict) and each.get("role") == "user"), default=0
    )
    session = decode_messages(messages)
    history, own = _divided(session.turns, decode_messages(messages[:start]).turns)
    if not own:
        return None
    last = own[-1]
    last.interrupted |= event.get("success") is False
    # It had its turn, and chose silence. Among several people, though, the message may have been for another.
    if not (last.steps or last.interrupted or _AMONG_OTHERS.search(str(context.get("sessionKey")))):
        last.steps.append(Reply(text=""))
    session.turns = [*map(_as_history, history), *own]
    session.id = label(event.get("runId") or context.get("runId")) or fallback_id
    session.agent, session.framework = label(context.get("agentId")) or "main", "openclaw"
    session.model = label(context.get("modelId")) or session.model
    session.cwd = label(context.get("workspaceDir"))
    session.started_at = own[0].timestamp or session.ended_at
    session.metadata = {"conversation": context.get("sessionKey"), "trigger": context.get("trigger")}
    return session


def _divided(turns: list[Turn], before: list[Turn]) -> tuple[list[Turn], list[Turn]]:
    """A run that a notice set off, and not a prompt, carries on the turn before it."""
    history, own = turns[: len(before)], turns[len(before) :]
    if history and not own and (steps := history[-1].steps[len(before[-1].steps) :]):
        own = [Turn(steps=steps, interrupted=history[-1].interrupted, timestamp=steps[0].timestamp)]
        del history[-1].steps[-len(steps) :]
    return history, own


def _as_history(turn: Turn) -> Turn:
    """Every later run of a conversation stores this turn again, so its long results keep only their ends."""
    half = _KEPT_OF_OLD_RESULTS // 2
    for step in turn.steps:
        if isinstance(step, Action) and _is_long_text(step.result):
            step.result = f"{step.result[:half]}\n…\n{step.result[-half:]}"
    turn.history = True
    return turn


def _is_long_text(result: Any) -> bool:
    """JSON is left whole, since half of it can't be read."""
    return isinstance(result, str) and len(result) > _KEPT_OF_OLD_RESULTS and not result.startswith(("{", "["))
