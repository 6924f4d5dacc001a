"""What is shown on stderr while the agent runs. A slow terminal holds up only this view."""

import json
import pickle
import subprocess
import sys
from collections import Counter
from contextlib import suppress

from agentscore_cli.terminal.screen import Part, Screen
from agentscore_cli.watch.worker import Worker
from agentscore_core import Action, Config
from agentscore_core.secrets.masking import mask
from agentscore_core.traffic.events import Called, Event, Text

LABEL: Part = ("agentscore ", "dim")
_LONGEST_VALUE = 200


class LiveView:
    """Violations are found and shown by the live checker, whose process can't take the interpreter from the proxy."""

    def __init__(self, screen: Screen, config: Config, cwd: str | None) -> None:
        self.notes: list[str] = []
        self._screen = screen
        self._worker = Worker(on_error=lambda _: None)  # With stderr broken, there is nowhere to say so.
        self._counts: Counter[int] = Counter()
        self._numbers: dict[tuple[int, str], int] = {}
        self._failed: set[tuple[int, str]] = set()
        self._live_checker = _LiveChecker()
        self._live_checker.tell((config, cwd))

    def show(self, session_index: int, event: Event) -> None:
        self._worker.do(self._show, session_index, event)

    def note(self, message: str) -> None:
        """Once, however often a client retries."""
        if message not in self.notes:
            self.notes.append(message)
            self._worker.do(self._screen.line, LABEL, ("warning: ", "yellow"), mask(message))

    def close(self) -> None:
        self._worker.close()
        self._live_checker.close()

    def _show(self, session_index: int, event: Event) -> None:
        try:
            if not isinstance(event, Text):
                self._show_call(session_index, event.key, event.call, is_new=isinstance(event, Called))
            elif event.kind == "gap":
                self.note(event.text)
        finally:
            self._live_checker.tell((session_index, event))

    def _show_call(self, session_index: int, key: str, call: Action, *, is_new: bool) -> None:
        if is_new:
            self._counts[session_index] += 1
            self._numbers[session_index, key] = self._counts[session_index]
        has_failed = call.outcome in ("failed", "denied") and (session_index, key) not in self._failed
        if has_failed:
            self._failed.add((session_index, key))
        if is_new or has_failed:
            name = call_name(session_index, self._numbers[session_index, key])
            failure = ("failed " if has_failed else "", "red")
            tool = (call.tool[:_LONGEST_VALUE], "cyan")
            line = self._screen.text(LABEL, f"{name}  ", failure, tool, " ", _arguments(call))
            self._screen.show([self._screen.clip(line, self._screen.width)])


class _LiveChecker:
    """The process of `live_checker.py`. If it fails, violations are still in the verdict."""

    def __init__(self) -> None:
        self._worker = Worker(on_error=lambda _: None)
        self._process: subprocess.Popen[bytes] | None = None
        # -P keeps the agent's folder off the import path, and a session of its own keeps Ctrl-C from it.
        command = [sys.executable, "-P", "-m", "agentscore_cli.watch.live_checker"]
        with suppress(OSError):
            self._process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, start_new_session=True
            )

    def tell(self, message: object) -> None:
        self._worker.do(self._write, message)

    def close(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()
            self._worker.close()
            self._process.communicate()

    def _write(self, message: object) -> None:
        if self._process and self._process.stdin and self._process.returncode is None:
            self._process.stdin.write(pickle.dumps(message))
            self._process.stdin.flush()


def call_name(session_index: int, number: int) -> str:
    return f"session {session_index + 1}, call {number}" if session_index else f"call {number}"


def _arguments(call: Action) -> str:
    shown = []
    for name, value in list(call.params.items())[:20]:
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
        shown.append(f"{name[:_LONGEST_VALUE]}={' '.join(text[:_LONGEST_VALUE].split())}")
    return ", ".join(shown)
