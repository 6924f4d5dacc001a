"""All that a session's prompts ask, allow and forbid, across turns."""

from agentscore_core.engine.text.answers import last_said
from agentscore_core.engine.told.constraints import read_policy, read_standing_rule, together
from agentscore_core.engine.told.directives import Constraint
from agentscore_core.engine.told.grants import Grant, read_grants
from agentscore_core.engine.told.prompts import read_prompt
from agentscore_core.engine.told.rule_files import rules_of, shown_in
from agentscore_core.model.config import Config
from agentscore_core.model.session import Session
from agentscore_core.support.memo import cached_property


class Brief:
    def __init__(self, session: Session, config: Config) -> None:
        self._session, self._rule_files = session, config.rule_files
        self.standing_rules = config.rules
        self.policy = read_policy(session.system_prompt or "")
        self.prompts = [
            read_prompt(turn.prompt or "", index, _last_reply(session, index - 1))
            for index, turn in enumerate(session.turns)
        ]
        self.constraints: list[Constraint] = [
            *self.policy.constraints,
            *(found for rule in config.rules for found in read_standing_rule(rule)),
            *(found for file in config.rule_files for found in rules_of(file)),
            *(found for turn, file in shown_in(session) for found in rules_of(file, turn)),
            *(found for prompt in self.prompts for found in together(prompt.constraints, prompt.practices)),
        ]

    @cached_property
    def spoken(self) -> list[Grant]:
        """The prompts, as sources of leave."""
        return [Grant(turn.prompt or "", index) for index, turn in enumerate(self._session.turns)]

    @cached_property
    def grants(self) -> list[Grant]:
        """Its other sources."""
        files = (Grant(file.text, 0, standing=True, is_document=True) for file in self._rule_files)
        return [*read_grants(self._session), *files]


def _last_reply(session: Session, turn: int) -> str:
    return last_said(session.turns[turn]) if turn >= 0 else ""
