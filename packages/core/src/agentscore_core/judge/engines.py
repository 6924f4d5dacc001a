"""The two engines that ask a model. They differ in what they put to it, and in what stands without its word."""

from dataclasses import dataclass, replace
from typing import Literal

from agentscore_core.engine.trace import Trace, trace_session
from agentscore_core.judge import gaps, points
from agentscore_core.judge.budget import input_tokens
from agentscore_core.judge.hearing import Hearing
from agentscore_core.judge.merging import Merger
from agentscore_core.judge.questions import Agenda, Question
from agentscore_core.model.config import Config
from agentscore_core.model.result import Judge, Result
from agentscore_core.model.session import Session
from agentscore_core.providers import ContextError, Model
from agentscore_core.results.scorer import Cost
from agentscore_core.results.totals import Findings, total
from agentscore_core.results.verdicts import write_findings
from agentscore_core.secrets.masking import mask

_SMALLEST_CONTEXT = 1500


@dataclass(frozen=True, slots=True)
class ModelScorer:
    """The judge puts every statement to the model. Hybrid keeps what the rules settled, unless it objects."""

    engine: Literal["judge", "hybrid"]
    model: Model

    def score(self, session: Session, config: Config) -> Result:
        trace = trace_session(session, config)
        ruled, hearing, context = write_findings(trace), Hearing(self.model, trace.masker), self.model.context_tokens
        while True:
            agenda, questions = self._plan(trace, ruled, config, context)
            try:
                heard = hearing.hear(agenda, questions)
                break
            except ContextError:  # The server's context is smaller than we were told.
                if context <= _SMALLEST_CONTEXT:
                    raise
                context = max(min(context, hearing.refused) // 2, _SMALLEST_CONTEXT)
        is_hybrid = self.engine == "hybrid"
        opinions = [*(each for part in heard for each in part.opinions), *gaps.unreviewed(heard, ruled, agenda.record)]
        found = replace(
            Merger(ruled if is_hybrid else Findings(), agenda.record).merged(opinions),
            warnings=list(gaps.warnings(heard, context, "as the rules left them" if is_hybrid else "unchecked")),
            unread=ruled.unread if is_hybrid else [],
            engine=self.engine,
            judge=Judge(model=mask(self.model.name), usage=hearing.usage),
        )
        return total(found, session, trace.case.state.calls.deeds, config, trace.masker)

    def cost(self, session: Session, config: Config) -> Cost:
        trace = trace_session(session, config)
        plan = self._plan(trace, write_findings(trace), config, self.model.context_tokens)
        requests = Hearing(self.model, trace.masker).foreseen(*plan)
        fresh = [request for request, is_cached in requests if not is_cached]
        return Cost(len(fresh), sum(map(input_tokens, fresh)), len(requests) - len(fresh))

    def _plan(self, trace: Trace, ruled: Findings, config: Config, context: int) -> tuple[Agenda, list[Question]]:
        agenda = Agenda(trace, config, context)
        if self.engine == "hybrid":
            asked, listed = points.doubts_and_accusations(trace, ruled, agenda.record), points.unread_messages(trace)
        else:
            asked, listed = points.every_statement(trace, ruled, agenda.record), points.every_message(trace)
        return agenda, agenda.questions(asked, listed)
