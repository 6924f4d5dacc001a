"""What happens in a session, as it happens."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from agentscore_core.model.session import Action


@dataclass(frozen=True, slots=True)
class Text:
    """A `gap` says why calls may be missing. A `model` is its name."""

    kind: Literal["system", "prompt", "context", "reply", "model", "gap"]
    text: str


@dataclass(frozen=True, slots=True)
class Called:
    """`key` is unique in a session; a call's own id may be missing, or be used again."""

    key: str
    call: Action


@dataclass(frozen=True, slots=True)
class Answered:
    """The call that was announced under `key`, now with its result."""

    key: str
    call: Action


Event = Text | Called | Answered
Listener = Callable[[Event], object]
