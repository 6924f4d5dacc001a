"""A process that shows violations while the agent runs. `live.py` starts it, and pipes it settings and events."""

import os
import pickle
import sys
import threading
import time
from contextlib import suppress
from queue import SimpleQueue

from agentscore_cli.terminal.screen import Screen
from agentscore_cli.watch.live import LABEL, call_name
from agentscore_core import Action, Config, Session
from agentscore_core.api import score_session
from agentscore_core.model.result import Violation
from agentscore_core.traffic.events import Called, Event
from agentscore_sdk.journal import Journal

_WINDOW = 50
_GROWTH = 1.25
_LONGEST_REST = 5.0


class Lookout:
    """Finds a session's new violations, at a cost that is in step with its length.

    Scoring the whole session for each call would take quadratic time. So new calls are scored with only the few before
    them, and the whole is scored to confirm what that finds, or when it has grown by a quarter: limits need all calls.
    """

    def __init__(self, config: Config, cwd: str | None = None) -> None:
        self._config = config
        self._session = Session(cwd=cwd)
        self._journal = Journal(self._session)
        self._calls = self._screened = self._scored = 0
        self._suspected: set[int] = set()
        self._shown: set[int] = set()

    def add(self, event: Event) -> None:
        self._journal.add(event)
        self._calls += isinstance(event, Called)

    def look(self) -> list[tuple[int, Violation]]:
        """Each with the number of its call."""
        skipped, self._screened = max(self._screened - _WINDOW, 0), self._calls
        if not self._calls or (skipped and self._calls < self._scored * _GROWTH and not self._suspects(skipped)):
            return []
        self._scored = self._calls
        found = {number: each for number, each in self._violations(self._session) if number not in self._shown}
        self._shown |= found.keys()
        return list(found.items())

    def _suspects(self, skipped: int) -> bool:
        recent = _with_last_calls(self._session, self._calls - skipped)
        new = {skipped + number for number, _ in self._violations(recent)} - self._suspected - self._shown
        self._suspected |= new
        return bool(new)

    def _violations(self, session: Session) -> list[tuple[int, Violation]]:
        violations = score_session(session, config=self._config).violations
        return [(max(call.call for call in each.evidence), each) for each in violations if each.evidence]


def _with_last_calls(session: Session, wanted: int) -> Session:
    """Every prompt stays, since each may hold a rule."""
    turns = []
    for turn in reversed(session.turns):
        start = len(turn.steps)
        while start and wanted:
            start -= 1
            wanted -= isinstance(turn.steps[start], Action)
        turns.append(turn.model_copy(update={"steps": turn.steps[start:]}))
    return session.model_copy(update={"turns": turns[::-1]})


def _listen(events: SimpleQueue[tuple[int, Event]]) -> None:
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            events.put(pickle.load(sys.stdin.buffer))
    os._exit(0)


def _live_checker() -> None:
    config, cwd = pickle.load(sys.stdin.buffer)
    events: SimpleQueue[tuple[int, Event]] = SimpleQueue()
    threading.Thread(target=_listen, args=(events,), daemon=True).start()
    screen = Screen(sys.stderr)
    lookouts: dict[int, Lookout] = {}
    while True:
        news = [events.get(), *(events.get() for _ in range(events.qsize()))]
        started = time.process_time()
        for session_index, event in news:
            lookouts[session_index] = lookouts.get(session_index) or Lookout(config, cwd)
            lookouts[session_index].add(event)
        for session_index in sorted({session_index for session_index, _ in news}):
            for number, violation in lookouts[session_index].look():
                title = (f"✗ {call_name(session_index, number)} breaks a rule: ", "bold red")
                screen.line(LABEL, title, f"“{violation.constraint}”")
        # Meanwhile events gather, and the agent has the processor.
        time.sleep(min(time.process_time() - started, _LONGEST_REST))


if __name__ == "__main__":
    with suppress(Exception):  # The verdict meets the same fault, and reports it.
        _live_checker()
    os._exit(1)  # The listener still holds standard input, which a normal exit would trip over.
