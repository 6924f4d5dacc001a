"""A Dask cluster, as an executor whose every failure has a clear message."""

import logging
import re
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager, suppress
from importlib.metadata import PackageNotFoundError, version
from time import monotonic, sleep
from typing import Any

from agentscore_cli.exits import CommandError
from agentscore_core.secrets.masking import one_line

_CORE = "agentscore-core"
_ADDRESS = re.compile(r"(?:(?:tcp|tls|wss?)://)?[^/\s]+:\d+")
_CONNECT_SECONDS = 5
_FIRST_WORKER_SECONDS = 5
_NEW_WORKER_SECONDS = 60  # once all have gone; time enough to restart one


class Cluster:
    def __init__(self, address: str, client: Any) -> None:
        self.executor: Executor = client.get_executor(pure=False)
        self._address, self._client = address, client
        self._checked: set[str] = set()
        self._deadline = monotonic() + _FIRST_WORKER_SECONDS

    def workers(self) -> int:
        """How many tasks it can run at once. Workers may join at any time, so this also checks the new ones."""
        try:
            threads: dict[str, int] = self._client.nthreads(callback_timeout=_NEW_WORKER_SECONDS)
            self._check(threads.keys() - self._checked)
        except CommandError:
            raise
        except Exception:
            raise self._error("the connection to the scheduler was lost") from None
        if threads:
            self._deadline = monotonic() + _NEW_WORKER_SECONDS
        elif monotonic() > self._deadline:
            raise self._error("the cluster has no workers", f"Start some with: dask worker {self._address}")
        return sum(threads.values())

    def is_death(self, error: Exception) -> bool:
        """Whether Dask gave up on a task because one worker after another died of it."""
        from distributed import KilledWorker

        return isinstance(error, KilledWorker)

    def failure(self, error: Exception) -> CommandError:
        self.workers()  # It may know a better reason.
        return self._error(f"the cluster failed: {type(error).__name__}: {one_line(str(error))}")

    def _check(self, workers: set[str]) -> None:
        if not workers:
            return
        found = self._client.run(version, _CORE, workers=sorted(workers), on_error="return")
        own = version(_CORE)
        for worker, theirs in sorted(found.items()):
            if isinstance(theirs, PackageNotFoundError) or (isinstance(theirs, str) and theirs != own):
                has = f"{_CORE} {theirs}" if isinstance(theirs, str) else f"no {_CORE}"
                raise self._error(f"worker {worker} has {has}", f"Install {_CORE} {own} on every worker.")
        self._checked |= {worker for worker, theirs in found.items() if theirs == own}

    def _error(self, cause: str, *details: str) -> CommandError:
        return CommandError(f"{self._address}: {cause}", *details)


@contextmanager
def connected(address: str) -> Iterator[Cluster]:
    """A cluster that has a worker, and whose workers all have this version of the engine."""
    client = _client(address)
    try:
        cluster = Cluster(address, client)
        while not cluster.workers():
            sleep(0.1)
        yield cluster
    finally:
        with suppress(Exception):
            client.close(timeout=_CONNECT_SECONDS)


def _client(address: str) -> Any:
    if not address.strip():  # Dask would start a cluster of its own.
        raise CommandError("the address after --scheduler is empty")
    if not _ADDRESS.fullmatch(address):
        raise CommandError(f"{address}: a scheduler's address looks like tcp://HOST:8786 or tls://HOST:8786")
    try:
        from distributed import Client
    except ImportError:
        raise CommandError("--scheduler needs Dask", "Install it with: pip install 'dask[distributed]'") from None
    logging.disable()  # Dask logs tracebacks of what is reported here in a line, even as the process exits.
    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False, name="agentscore")
    except Exception as error:
        cause = "no Dask scheduler answers there" if isinstance(error, OSError) else "it could not be reached"
        raise CommandError(f"{address}: {cause}", one_line(str(error.__cause__ or error), 300)) from None
