"""The two engines that ask a model. They differ in what they put to it, and in what stands without its word."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from agentscore_core.engine.trace import Trace, trace_session
from agentscore_core.judge import points
from agentscore_core.judge.budget import input_tokens
from agentscore_core.judge.hearing import Heard, Hearing, stored_items
from agentscore_core.judge.merging import Merger
from agentscore_core.judge.points import Opinion, Point, no_opinion
from agentscore_core.judge.questions import Agenda, Question
from agentscore_core.judge.record.session import span_in
from agentscore_core.judge.validation import Validator
from agentscore_core.model.config import Config
from agentscore_core.model.result import Judge, Result
from agentscore_core.model.session import Session
from agentscore_core.providers import ContextError, Model
from agentscore_core.results.scorer import Cost
from agentscore_core.results.totals import Findings, total
from agentscore_core.results.verdicts import quote, write_findings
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
                heard = hearing.hear(agenda, questions, Validator(agenda.record, is_partial=session.partial))
                break
            except ContextError:  # The server's context is smaller than we were told.
                if context <= _SMALLEST_CONTEXT:
                    raise
                context = max(min(context, hearing.refused) // 2, _SMALLEST_CONTEXT)
        is_hybrid = self.engine == "hybrid"
        found = replace(
            Merger(ruled if is_hybrid else Findings(), agenda.record).merged([*heard.opinions, *_unread(heard)]),
            warnings=[
                *_cuts(questions, context),
                *_doubts(heard, "as the rules left them" if is_hybrid else "unchecked"),
            ],
            unread=ruled.unread if is_hybrid else [],
            engine=self.engine,
            judge=Judge(model=mask(self.model.name), usage=hearing.usage),
        )
        return total(found, session, trace.case.state.calls.deeds, config, trace.masker)

    def cost(self, session: Session, config: Config) -> Cost:
        trace = trace_session(session, config)
        _, questions = self._plan(trace, write_findings(trace), config, self.model.context_tokens)
        fresh = [each.request for each in questions if stored_items(self.model, each.request) is None]
        return Cost(len(fresh), sum(map(input_tokens, fresh)), len(questions) - len(fresh))

    def _plan(self, trace: Trace, ruled: Findings, config: Config, context: int) -> tuple[Agenda, list[Question]]:
        agenda = Agenda(trace, config, context)
        if self.engine == "hybrid":
            asked, listed = points.doubts_and_accusations(trace, ruled, agenda.record), points.unread_messages(trace)
        else:
            asked, listed = points.every_statement(trace, ruled, agenda.record), points.every_message(trace)
        return agenda, agenda.questions(asked, listed)


def _unread(heard: Heard) -> Iterator[Opinion]:
    """A prompt or a report that the model has not reviewed must not pass as checked."""
    for message, fault in heard.unreviewed:
        if message.tag == "user" or message.closes:
            text, span = quote(message.text, 0, len(message.text)), span_in(message, 0, len(message.text))
            yield no_opinion(Point("claim" if message.tag == "reply" else "instruction", text, span, message), fault)


def _cuts(questions: Sequence[Question], context: int) -> Iterator[str]:
    if cuts := [each.record for each in questions if each.record.omitted]:
        worst = max(cuts, key=lambda each: each.omitted).cut
        yield f"The session was cut by relevance to fit a context of {context:,} tokens (at worst, {worst})."


def _doubts(heard: Heard, state: str) -> Iterator[str]:
    """Warnings for what has no verdict to show it."""
    asked = [each for each in heard.opinions if each.point.finding]
    if heard.unreviewed:
        yield f"The model gave no valid answer, so the session was not reviewed in full: {heard.unreviewed[0][1]}."
    if invalid := sum(not each.valid for each in asked):
        yield f"The model gave no valid answer on {invalid} of {len(asked)} points, which stay {state}."
    if heard.rejected:
        yield f"Findings of the model's that could not be tied to the log were dropped: {heard.rejected}."
