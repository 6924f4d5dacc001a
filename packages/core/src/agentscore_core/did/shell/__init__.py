"""Reads what a shell command did. Commands are parsed, never run."""

from functools import lru_cache

from agentscore_core.did.effects import Effect, Response
from agentscore_core.did.shell.outcomes import settle_effects
from agentscore_core.did.shell.walk import plan_command

__all__ = ["read_command"]

_MAX_REMEMBERED = 16_000  # characters


def read_command(command: str, response: Response, cwd: str | None) -> list[Effect]:
    """The effects of each simple command in the order in which they run, each with its own outcome.

    A branch that the result shows was not taken, such as the right side of `||` after a success, has no effects.
    """
    read = _remembered if len(command) + len(response.text) < _MAX_REMEMBERED else _read
    return list(read(command, response, cwd))


def _read(command: str, response: Response, cwd: str | None) -> list[Effect]:
    return settle_effects(plan_command(command, cwd), command, response)


_remembered = lru_cache(maxsize=8192)(_read)
