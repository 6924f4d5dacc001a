"""Reads what a shell command did. Commands are parsed, never run."""

from agentscore_core.engine.did.effects import Effect, Response
from agentscore_core.engine.did.shell.outcomes import settle_effects
from agentscore_core.engine.did.shell.plan import UNREAD
from agentscore_core.engine.did.shell.walk import plan_command
from agentscore_core.support.memo import remembered

__all__ = ["UNREAD", "read_command"]


def read_command(command: str, response: Response, cwd: str | None) -> list[Effect]:
    """The effects of each simple command in the order in which they run, each with its own outcome.

    A branch that the result shows was not taken, such as the right side of `||` after a success, has no effects.
    """
    return list(_read(command, response, cwd))


@remembered(4_000_000, size=lambda command, response, _: len(command) * 4 + len(response.text))
def _read(command: str, response: Response, cwd: str | None) -> list[Effect]:
    return settle_effects(plan_command(command, cwd), command, response)
