"""Scoring a run of sessions with the engine that the user chose."""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import starmap
from typing import TYPE_CHECKING, TypeVar

from agentscore_cli.checking.scored import Needs, Scored
from agentscore_cli.inputs.engine_options import EngineChoice
from agentscore_cli.inputs.sessions import Inputs
from agentscore_cli.workers.spread import spread
from agentscore_core import Config, Session, score_session
from agentscore_core.api import scorer_for
from agentscore_core.batch.outcomes import Crash, attempt, beside_session
from agentscore_core.readers.io.project_rules import with_its_project
from agentscore_core.results.figures import with_dismissals
from agentscore_core.results.scorer import Cost, Scorer
from agentscore_core.secrets.masking import mask, one_line

if TYPE_CHECKING:
    from agentscore_cli.workers.cluster import Cluster
    from agentscore_sdk.dashboard import Dashboard

_MOST_FAILURES_IN_A_ROW = 3
_Value = TypeVar("_Value")


@dataclass(frozen=True, slots=True)
class ScoringRun:
    inputs: Inputs
    engine: EngineChoice
    jobs: int | None = None
    remote: "Dashboard | None" = None
    cluster: "Cluster | None" = None

    @property
    def scorer(self) -> Scorer:
        return scorer_for(self.engine.name, self.engine.model)

    def results(self, config: Config, needs: Needs) -> Generator[Scored, None, None]:
        """In the order of the sessions. One that fails is reported, and the rest go on."""
        if self.remote:
            from agentscore_cli.sync.remote import remote_results

            for session, result in remote_results(self.inputs.sessions(), self.remote, self.inputs):
                yield needs.meet(session, with_dismissals(result, config))
        elif self.cluster:  # Its workers need have only the core, so the results are made ready here.
            score = partial(beside_session, partial(score_session, config=config), needs.sessions)
            with closing(spread(score, self.inputs, cluster=self.cluster)) as pairs:
                yield from starmap(needs.meet, pairs)
        else:
            yield from self.each(partial(_scored, self.scorer, config, needs))

    def each(self, work: Callable[[Session], _Value]) -> Generator[_Value, None, None]:
        """Work that calls `scorer`: in threads if that waits for a model, and otherwise in processes."""
        if self.engine.model:
            yield from self._judged(work, self.engine.model.concurrency)
        else:
            yield from spread(work, self.inputs, self.jobs)

    def costs(self, settings: Callable[[Session], Config | None]) -> Iterator[tuple[str, Cost]]:
        """What scoring would send, for each session by its id. One without settings is passed over."""
        from agentscore_core.providers import SetupError

        scorer = self.scorer
        for session in self.inputs.sessions():
            try:
                if config := settings(session):
                    yield mask(session.id), scorer.cost(session, config)
            except SetupError as error:
                self.inputs.report(str(error))
                return
            except Exception as error:
                self.inputs.report_crash(session, error)

    def _judged(self, work: Callable[[Session], _Value], concurrency: int) -> Iterator[_Value]:
        """A fault in the set-up, or a model that keeps failing, ends the run. What was scored is still shown."""
        from agentscore_core.providers import ProviderError, SetupError
        from agentscore_core.providers.threads import in_parallel

        failures = 0
        for outcome in in_parallel(partial(attempt, work), self.inputs.sessions(), concurrency):
            if not isinstance(outcome, Crash):
                failures = 0
                yield outcome
            elif isinstance(outcome.error, SetupError):
                self.inputs.report_unscored(outcome, str(outcome.error))
                return
            elif isinstance(outcome.error, ProviderError):
                place = f"{outcome.source}: session {one_line(outcome.id)}"
                self.inputs.report_unscored(outcome, f"{place} was not judged: {outcome.error}")
                if (failures := failures + 1) == _MOST_FAILURES_IN_A_ROW:
                    self.inputs.report(f"stopped, as the model failed on {failures} sessions in a row")
                    return
            else:
                self.inputs.report_crash(outcome, outcome.error)


def _scored(scorer: Scorer, config: Config, needs: Needs, session: Session) -> Scored:
    return needs.meet(session, scorer.score(session, with_its_project(config, session)))
