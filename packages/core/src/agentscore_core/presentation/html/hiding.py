"""Masking a session's text whole, before any of it is cut."""

from typing import Any

from agentscore_core.model.session import Reply, Session
from agentscore_core.secrets.echoes import secrets_in, without
from agentscore_core.secrets.masking import mask

_SHORTEST_STUB = 6


class Hider:
    """Also hides a secret that one part of the session gives away and another repeats. Lengths are kept."""

    def __init__(self, session: Session) -> None:
        self._secrets = secrets_in(_contents(session))

    def __call__(self, text: str) -> str:
        return without(mask(text), self._secrets)

    def quoted(self, text: str) -> str:
        """For a line that was masked by itself and cut, so that an echo may have lost its start or its end."""
        parts = self(text).split("…")
        for secret in self._secrets:
            parts = [_without_head(_without_head(part, secret)[::-1], secret[::-1])[::-1] for part in parts]
        return "…".join(parts)


def _without_head(text: str, secret: str) -> str:
    """Hides the start of the text, if it is the end of the secret."""
    at = secret.find(text[:_SHORTEST_STUB])
    stub = secret[at:] if at >= 0 else ""
    return "*" * len(stub) + text[len(stub) :] if len(stub) >= _SHORTEST_STUB and text.startswith(stub) else text


def _contents(session: Session) -> list[Any]:
    contents: list[Any] = []
    pending = [session]
    while pending:
        current = pending.pop()
        contents.append(current.system_prompt)
        for turn in current.turns:
            contents += [turn.prompt, *turn.context, *(step.text for step in turn.steps if isinstance(step, Reply))]
        for action in current.actions():
            contents += [action.params, action.result]
            pending += [action.subagent] if action.subagent else []
    return contents
