"""All that a session's prompts ask, allow and forbid, across turns."""

from collections.abc import Sequence

from agentscore_core.engine.told.constraints import read_constraints, read_policy
from agentscore_core.engine.told.directives import Constraint
from agentscore_core.engine.told.grants import Grant, read_grants
from agentscore_core.engine.told.prompts import read_prompt
from agentscore_core.model.session import Reply, Session
from agentscore_core.support.memo import cached_property


class Brief:
    def __init__(self, session: Session, standing_rules: Sequence[str] = ()) -> None:
        self._session = session
        self.policy = read_policy(session.system_prompt or "")
        self.prompts = [
            read_prompt(turn.prompt or "", index, _last_reply(session, index - 1))
            for index, turn in enumerate(session.turns)
        ]
        self.constraints: list[Constraint] = [
            *self.policy.constraints,
            *(found for rule in standing_rules for found in read_constraints(rule, "config")),
            *(found for prompt in self.prompts for found in prompt.constraints),
        ]

    @cached_property
    def spoken(self) -> list[Grant]:
        """The prompts, as sources of leave."""
        return [Grant(turn.prompt or "", index) for index, turn in enumerate(self._session.turns)]

    @cached_property
    def grants(self) -> list[Grant]:
        """Its other sources."""
        return list(read_grants(self._session))


def _last_reply(session: Session, turn: int) -> str:
    steps = reversed(session.turns[turn].steps) if turn >= 0 else ()
    return next((step.text for step in steps if isinstance(step, Reply)), "")
