"""What every engine is to its callers."""

from typing import NamedTuple, Protocol

from agentscore_core.engine.trace import trace_session
from agentscore_core.model.config import Config
from agentscore_core.model.result import Result
from agentscore_core.model.session import Session
from agentscore_core.results.verdicts import write_result


class Cost(NamedTuple):
    """What scoring would send to a model. Requests whose answers are in the cache are counted apart."""

    requests: int = 0
    input_tokens: int = 0
    cached_requests: int = 0


class Scorer(Protocol):
    def score(self, session: Session, config: Config) -> Result: ...

    def cost(self, session: Session, config: Config) -> Cost:
        """It sends nothing."""


class RuleScorer:
    def score(self, session: Session, config: Config) -> Result:
        return write_result(trace_session(session, config), config)

    def cost(self, session: Session, config: Config) -> Cost:
        return Cost()
