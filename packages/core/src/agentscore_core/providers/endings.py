"""Why a model stopped, and whether what it wrote until then is an answer."""

from collections.abc import Mapping
from dataclasses import replace
from enum import Enum, auto

from agentscore_core.providers.protocol import Completion


class Ending(Enum):
    WHOLE = auto()
    CUT_OFF = auto()
    DECLINED = auto()  # by the model, or by a filter around it
    BARRED = auto()  # the account is, so no request will work
    FAILED = auto()  # another attempt may work


class NoAnswer(Exception):
    """Its text is the server's own reason."""

    def __init__(self, ending: Ending, reason: str) -> None:
        super().__init__(reason)
        self.ending = ending


def reasons(words: Mapping[Ending, str]) -> dict[str, Ending]:
    return {reason: ending for ending, listed in words.items() for reason in listed.split()}


def ended(completion: Completion, reason: str | None, known: Mapping[str, Ending]) -> Completion:
    """Raises `NoAnswer`. Servers make up reasons of their own, so an unknown one fails only if nothing came with it."""
    has_content = completion.text.strip() or completion.tokens
    ending = known.get((reason or "").lower(), Ending.FAILED if reason and not has_content else Ending.WHOLE)
    if ending not in (Ending.WHOLE, Ending.CUT_OFF):
        raise NoAnswer(ending, reason or "")
    return replace(completion, truncated=ending is Ending.CUT_OFF)
