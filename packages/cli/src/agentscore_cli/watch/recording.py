"""The three sources, wired to one worker, so that nothing the agent waits for ever waits for the recording."""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime
from pathlib import Path

from agentscore_cli.watch.child import Ending
from agentscore_cli.watch.live import LiveView
from agentscore_cli.watch.merged_sessions import MergedSessions
from agentscore_cli.watch.printed import Printed
from agentscore_cli.watch.proxy import Proxy
from agentscore_cli.watch.routes import plan_routes, redirection
from agentscore_cli.watch.sdk_logs import SdkLogs
from agentscore_cli.watch.tap import Tap
from agentscore_cli.watch.worker import Worker
from agentscore_core import Session
from agentscore_core.traffic.duplicate_calls import Source
from agentscore_core.traffic.events import Event
from agentscore_sdk.journal import now
from agentscore_sdk.live_log import FOLDER_VARIABLE

_POLL = 0.1
_MOST_UNREAD_CHUNKS = 1024  # of up to 64 KB; beyond that, a flood of output has to wait
_NOTHING_SEEN = "No tool call and no reply of a model was seen, so nothing can be scored."


class Recording:
    """`environment` is the agent's. A source that can't be set up is left out, and the agent runs all the same."""

    def __init__(self, template: Session, prompt: str | None, view: LiveView) -> None:
        self.environment = {"PYTHONUNBUFFERED": "1", **os.environ}
        self._view = view
        self._merged_sessions = MergedSessions(template, prompt, view.show)
        self._worker = Worker(on_error=self._record_fault)
        self._printed = Printed()
        self._room = threading.Semaphore(_MOST_UNREAD_CHUNKS)
        self._tap = Tap(self._worker, self._overhear, self._catch_up)
        self._logs: SdkLogs | None = None
        self._stopped = threading.Event()
        self._resources = ExitStack()
        with self._unless_it_fails("start the proxy"):
            self._start_proxy(Path(template.cwd or "."))
        with self._unless_it_fails("make a folder for SDK sessions"):
            self._follow_the_sdk()

    @property
    def requests(self) -> int:
        return self._tap.requests

    def read_output(self, chunk: bytes) -> None:
        self._room.acquire()
        self._worker.do(self._read_output, chunk, now())

    def finish(self, ending: Ending) -> tuple[list[Session], bool]:
        """The sessions, and whether anything was seen that they could be judged by."""
        self._stopped.set()
        self._tap.close()
        self._worker.do(self._catch_up)
        self._worker.do(lambda: self._add_printed(list(self._printed.end_line()), now()))
        if self._logs:
            self._worker.do(self._logs.finish)
        self._worker.close()
        self._view.close()
        if not (has_evidence := self._merged_sessions.has_evidence):
            self._merged_sessions.add_gap(_NOTHING_SEEN)
        return self._merged_sessions.close(ending, self._printed.report()), has_evidence

    def close(self) -> None:
        self._stopped.set()
        self._worker.close()
        self._resources.close()

    def _start_proxy(self, folder: Path) -> None:
        routes, notes = plan_routes(os.environ, folder)
        for note in notes:
            self._view.note(note)
        proxy = Proxy(routes, self._tap, self._view.note)
        self._resources.callback(proxy.close)
        self.environment |= redirection(proxy.routes, proxy.port, os.environ)

    def _follow_the_sdk(self) -> None:
        self._logs = SdkLogs(self._merged_sessions, os.environ.get(FOLDER_VARIABLE), self._view.note)
        self._resources.callback(self._logs.close)
        self.environment[FOLDER_VARIABLE] = str(self._logs.folder)
        threading.Thread(target=self._poll, daemon=True).start()

    def _poll(self) -> None:
        while not self._stopped.wait(_POLL):
            self._worker.do(self._catch_up)

    def _catch_up(self) -> None:
        if self._logs:
            self._logs.catch_up()

    def _overhear(self, event: Event, moment: datetime) -> None:
        self._merged_sessions.add(Source.TRAFFIC, event, moment)

    def _read_output(self, chunk: bytes, moment: datetime) -> None:
        self._room.release()
        self._add_printed(self._printed.feed(chunk), moment)

    def _add_printed(self, events: list[Event], moment: datetime) -> None:
        if events:
            self._catch_up()
        for event in events:
            self._merged_sessions.add(Source.PRINTED, event, moment)

    def _record_fault(self, error: Exception) -> None:
        self._merged_sessions.add_gap(
            f"Part of the run is missing: {type(error).__name__} (this is a bug in AgentScore)."
        )

    @contextmanager
    def _unless_it_fails(self, doing: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._worker.do(self._merged_sessions.add_gap, f"AgentScore could not {doing}: {error}")
