"""Running the engine on every session of the inputs: here, in a pool, or on a cluster, with the same outcome."""

import gc
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pickle import PicklingError
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from agentscore_cli.inputs.sessions import Inputs
from agentscore_core import Session, SessionError
from agentscore_core.batch.batches import Batches, Task, wait_for
from agentscore_core.batch.cores import usable_cores
from agentscore_core.batch.outcomes import Crash, all_outcomes_of, outcomes_of
from agentscore_core.batch.pieces import Piece, WholeFile, piece_size, sessions_of_piece, without_files
from agentscore_core.batch.sizes import LEAST_SIZE
from agentscore_core.secrets.masking import one_line

if TYPE_CHECKING:
    from agentscore_cli.workers.cluster import Cluster

_Value = TypeVar("_Value")
_Outcomes = Generator[_Value | Crash | SessionError, None, None]

_WORTH_A_POOL = 2**21  # bytes
_WORTH_A_WORKER = 2**19
_TRIES = 3


def spread(
    work: Callable[[Session], _Value], inputs: Inputs, jobs: int | None = None, cluster: "Cluster | None" = None
) -> Generator[_Value, None, None]:
    """The values in the order of the sessions. What fails is reported in its place, and the rest goes on."""
    gc.freeze()  # What is loaded by now is here to stay, and a forked worker then shares its pages.
    with closing(_on_cluster(work, inputs, cluster) if cluster else _on_this_machine(work, inputs, jobs)) as outcomes:
        for outcome in outcomes:
            if isinstance(outcome, Crash):
                inputs.report_crash(outcome, outcome.error)
            elif isinstance(outcome, SessionError):
                inputs.report_unread(outcome)
            else:
                yield outcome


def _on_this_machine(work: Callable[[Session], _Value], inputs: Inputs, jobs: int | None) -> _Outcomes[_Value]:
    """Without `jobs`, a pool starts at once for large files, and for a stream when that has proved to be large."""
    workers = jobs or usable_cores()
    pieces = inputs.pieces(whole_files=workers > 1 and len(inputs.files) > 1)
    if workers > 1 and jobs is None:
        size = inputs.size(enough=max(workers * _WORTH_A_WORKER, _WORTH_A_POOL))
        if size >= _WORTH_A_POOL:
            workers = min(workers, size // _WORTH_A_WORKER)
        else:
            yield from _here(work, _up_to(_WORTH_A_POOL, pieces))
    # One session can't be shared out. A stream isn't asked for a second, as that could hold back the first.
    wanted = 0 if workers == 1 else 1 if inputs.has_stream() else 2
    first = list(islice(pieces, wanted))
    if workers == 1 or len(first) < wanted:
        yield from _here(work, chain(_handed_over(first), pieces))
    else:
        yield from _in_pool(work, chain(_handed_over(first), pieces), workers)


def _here(work: Callable[[Session], _Value], pieces: Iterable[Piece]) -> _Outcomes[_Value]:
    for piece in pieces:
        yield from outcomes_of(work, piece)


def _up_to(size: int, pieces: Iterator[Piece]) -> Iterator[Piece]:
    for piece in pieces:
        yield piece
        if (size := size - piece_size(piece) - LEAST_SIZE) <= 0:
            return


def _handed_over(pieces: list[Piece]) -> Iterator[Piece]:
    """The list lets go of each, since it may be large."""
    while pieces:
        yield pieces.pop(0)


def _in_pool(work: Callable[[Session], _Value], pieces: Iterator[Piece], size: int) -> _Outcomes[_Value]:
    from agentscore_core.batch.pool import Pool, WorkerDiedError

    with Pool(size, partial(gc.set_threshold, *gc.get_threshold())) as pool:
        try:
            pool.fork_if_safe()
        except OSError:  # The system allows no more processes, or has no memory for them.
            pool.shutdown()
            yield from _here(work, pieces)
            return
        crew = _Crew(work, pool, lambda: size, lambda error: isinstance(error, WorkerDiedError), tries=_TRIES)
        with closing(crew.outcomes(pieces)) as outcomes:
            yield from outcomes


def _on_cluster(work: Callable[[Session], _Value], inputs: Inputs, cluster: "Cluster") -> _Outcomes[_Value]:
    def is_death(error: Exception) -> bool:
        if not (cluster.is_death(error) or isinstance(error, RecursionError | PicklingError)):
            raise cluster.failure(error)
        return cluster.is_death(error)

    pieces = chain.from_iterable(map(without_files, inputs.pieces(whole_files=False)))
    # Dask has tried a task on several workers by the time that it gives up.
    yield from _Crew(work, cluster.executor, cluster.workers, is_death, tries=1).outcomes(pieces)
    cluster.workers()  # One that joined in the last second is not checked yet.


@dataclass(frozen=True, slots=True)
class _Crew(Generic[_Value]):
    """Workers that may die. A batch that is lost is done again a session at a time, to find the one at fault."""

    work: Callable[[Session], _Value]
    executor: Executor
    workers: Callable[[], int]
    is_death: Callable[[Exception], bool]
    tries: int

    def outcomes(self, pieces: Iterable[Piece]) -> _Outcomes[_Value]:
        batches = Batches(partial(all_outcomes_of, self.work), self.executor, self.workers, self._rescue)
        with closing(batches.map(pieces, piece_size)) as lists:
            yield from chain.from_iterable(lists)

    def _rescue(self, pieces: list[Piece], error: Exception) -> Iterator[list[_Value | Crash | SessionError]]:
        self.is_death(error)  # It raises if there is no point in going on.
        for piece in pieces:
            for found in self._alone(sessions_of_piece, piece):
                yield self._alone(partial(all_outcomes_of, self.work), found)

    def _alone(self, work: Callable[[Piece], list[Any]], piece: Piece) -> list[Any]:
        for _ in range(self.tries):
            task = Task(self.executor, work, [piece])
            wait_for([task.future], self.workers)
            try:
                return list(task.values()[0])
            except Exception as error:
                if not self.is_death(error):  # It can't be sent to a worker, or none can be started.
                    return work(piece)
        return [_fatal(piece)]


def _fatal(piece: Piece) -> SessionError:
    cause = "every worker that tried died, perhaps for lack of memory"
    if isinstance(piece, Session):
        return SessionError(piece.source or "", f"session {one_line(piece.id)} could not be scored: {cause}")
    if isinstance(piece, WholeFile):
        return SessionError(piece.path, f"could not be read: {cause}")
    return piece if isinstance(piece, SessionError) else piece.place.error(f"could not be read: {cause}")
