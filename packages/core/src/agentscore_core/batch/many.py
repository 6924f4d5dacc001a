"""Scoring many sessions, here or on an executor."""

from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Executor, ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any

from agentscore_core.api import score_session
from agentscore_core.batch.batches import Batches
from agentscore_core.batch.cores import usable_cores
from agentscore_core.batch.outcomes import Crash, attempt
from agentscore_core.batch.sizes import session_size
from agentscore_core.model.config import Config
from agentscore_core.model.result import Result
from agentscore_core.model.session import Session
from agentscore_core.secrets.masking import one_line


def score_many(
    sessions: Iterable[Session],
    *,
    executor: Executor | None = None,
    config: Config | None = None,
    workers: int | None = None,
) -> Generator[Result, None, None]:
    """The rule engine's result for each session, in their order, computed as they are asked for.

    With an `executor`, a background thread reads `sessions` a bounded way ahead, and they are scored in batches.
    The bound grows with `workers`, the executor's size, which by default is taken to be this machine's cores.
    The executor is never shut down. Closing the iterator cancels the batches that have not begun.

    If scoring a session raises, so does `next` in that session's place; as with `map`, the iterator can go on.
    """
    if workers is not None and workers < 1:
        raise ValueError(f"workers must be at least 1, not {workers}")
    work = partial(attempt, partial(score_session, config=config))
    checked = _checked(sessions)
    if executor is None:
        return _Results(work(session) for session in checked)
    return _Results(_on(executor, workers or usable_cores(), work, checked))


def _checked(sessions: Iterable[Session]) -> Iterable[Session]:
    for session in sessions:
        if not isinstance(session, Session):
            raise TypeError(f"score_many takes Session objects, as from load_sessions, not {type(session).__name__}")
        yield session


def _on(
    executor: Executor, workers: int, work: Callable[[Session], Result | Crash], sessions: Iterable[Session]
) -> Generator[Result | Crash, None, None]:
    if isinstance(executor, ProcessPoolExecutor):
        executor.submit(int)  # It may fork on its first task, which is safe only before our thread starts.
    yield from Batches(work, executor, lambda: workers).map(sessions, session_size)


@dataclass(frozen=True, slots=True)
class _Results(Generator[Result, None, None]):
    """A real generator would end at the first crash, and lose the sessions that it had read ahead."""

    _outcomes: Generator[Result | Crash, None, None]

    def send(self, value: None) -> Result:
        return _result(self._outcomes.send(value))

    def throw(self, *error: Any) -> Result:
        return _result(self._outcomes.throw(*error))


def _result(outcome: Result | Crash) -> Result:
    if isinstance(outcome, Crash):
        outcome.error.add_note(f"while scoring session {one_line(outcome.id)}")
        raise outcome.error
    return outcome
