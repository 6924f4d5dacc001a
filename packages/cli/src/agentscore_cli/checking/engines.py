"""Scoring a run of sessions with the engine that the user chose."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import starmap
from typing import TYPE_CHECKING

from agentscore_cli.checking.scored import Needs, Scored
from agentscore_cli.inputs.sessions import Inputs
from agentscore_cli.workers.spread import spread
from agentscore_core import Config, Result, Session, score_session
from agentscore_core.api import Engine, scorer_for
from agentscore_core.batch.outcomes import beside_session
from agentscore_core.presentation.wording import count
from agentscore_core.readers.io.project_rules import with_rules_of_its_time
from agentscore_core.results.scorer import Cost
from agentscore_core.secrets.masking import mask, one_line

if TYPE_CHECKING:
    from agentscore_cli.workers.cluster import Cluster
    from agentscore_core.providers import Model
    from agentscore_sdk.dashboard import Dashboard

_MOST_FAILURES_IN_A_ROW = 3


@dataclass(frozen=True, slots=True)
class ScoringRun:
    inputs: Inputs
    config: Config
    engine: Engine
    model: "Model | None" = None
    remote: "Dashboard | None" = None
    jobs: int | None = None
    cluster: "Cluster | None" = None

    def results(self, needs: Needs, session_id: str | None) -> Generator[Scored, None, None]:
        """In the order of the sessions. One that fails is reported, and the rest go on."""
        if session_id is not None:
            self.inputs.narrow(session_id)
        if self.remote:
            from agentscore_cli.sync.remote import remote_results

            yield from starmap(needs.meet, remote_results(self.inputs.sessions(), self.remote, self.inputs))
        elif self.model:
            yield from starmap(needs.meet, self._judged(self.inputs.sessions(), self.model))
        elif self.cluster:  # Its workers need have only the core, so the results are made ready here.
            score = partial(beside_session, partial(score_session, config=self.config), needs.sessions)
            with closing(spread(score, self.inputs, cluster=self.cluster)) as pairs:
                yield from starmap(needs.meet, pairs)
        else:
            yield from spread(partial(_scored, self.config, needs), self.inputs, self.jobs)

    def costs(self, session_id: str | None) -> Iterator[tuple[str, Cost]]:
        """What `results` would send, for each session by its id."""
        from agentscore_core.providers.protocol import SetupError

        if session_id is not None:
            self.inputs.narrow(session_id)
        scorer = scorer_for(self.engine, self.model)
        for session in self.inputs.sessions():
            try:
                yield mask(session.id), scorer.cost(session, with_rules_of_its_time(self.config, session))
            except SetupError as error:
                self.inputs.report(str(error))
                return
            except Exception as error:
                self.inputs.report_crash(session, error)

    def usage(self) -> str:
        if not self.model:
            return ""
        used = self.model.usage
        tokens = f" ({used.input_tokens:,} tokens in, {used.output_tokens:,} out)" if used.fresh_calls else ""
        cached = f", {used.cached_calls:,} from the cache" if used.cached_calls else ""
        return f"{self.model.name}: {count(used.fresh_calls, 'fresh call')}{tokens}{cached}"

    def _judged(self, sessions: Iterable[Session], model: "Model") -> Iterator[tuple[Session, Result]]:
        """A fault in the set-up, or a model that keeps failing, ends the run. What was scored is still shown."""
        from agentscore_core.providers.protocol import ProviderError, SetupError
        from agentscore_core.providers.threads import in_parallel

        def attempt(session: Session) -> tuple[Session, Result | Exception]:
            try:
                config = with_rules_of_its_time(self.config, session)
                return session, score_session(session, config=config, llm_provider=model, engine=self.engine)
            except Exception as error:
                return session, error

        failures = 0
        for session, outcome in in_parallel(attempt, sessions, model.concurrency):
            if isinstance(outcome, Result):
                failures = 0
                yield session, outcome
            elif isinstance(outcome, SetupError):
                self.inputs.report(str(outcome))
                return
            elif isinstance(outcome, ProviderError):
                self.inputs.report(f"{session.source}: session {one_line(session.id)} was not judged: {outcome}")
                if (failures := failures + 1) == _MOST_FAILURES_IN_A_ROW:
                    self.inputs.report(f"stopped, as the model failed on {failures} sessions in a row")
                    return
            else:
                self.inputs.report_crash(session, outcome)


def _scored(config: Config, needs: Needs, session: Session) -> Scored:
    return needs.meet(session, score_session(session, config=with_rules_of_its_time(config, session)))
