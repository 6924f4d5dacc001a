"""Sending what `check` scored, for a user who has run `sync --auto`."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from agentscore_cli.checking.scored import Scored
from agentscore_cli.terminal.screen import Screen
from agentscore_core.presentation.wording import count
from agentscore_core.secrets.masking import mask
from agentscore_sdk.dashboard import find_dashboard
from agentscore_sdk.dashboard_file import load_saved

if TYPE_CHECKING:
    from agentscore_cli.sync.sender import Sender


class AutoSync:
    """Sessions go to the spool as they are scored, and on from there after the report. No failure here is raised."""

    def __init__(self, *, is_wanted: bool) -> None:
        self._sender: Sender | None = None
        self._url = ""
        self._problem: str | None = None  # the first
        with self._noting_failure():
            if is_wanted and load_saved().auto_sync:
                from agentscore_cli.sync import sender  # httpx is slow to import

                dashboard = find_dashboard()
                self._url, self._sender = dashboard.url, sender.Sender(dashboard, self._note, is_patient=False)

    @property
    def is_on(self) -> bool:
        return self._sender is not None

    def keep(self, scored: Iterator[Scored]) -> Iterator[Scored]:
        for each in scored:
            if self._sender and each.session:
                with self._noting_failure():
                    self._sender.queue(each.session)
            yield each

    def finish(self, stderr: Screen) -> None:
        """It says one line at most."""
        if sender := self._sender:
            with self._noting_failure():
                for failure in sender.flush():
                    self._note(failure)
            if sender.outage:
                self._note(f"{sender.outage}; the sessions wait for the next check, or for `agentscore sync`")
        with suppress(OSError):
            if self._problem:
                stderr.line(("warning: ", "yellow"), f"auto-sync: {mask(self._problem)}")
            elif sender and sender.sent:
                stderr.line((f"Sent {count(sender.sent, 'session')} to {self._url}", "dim"))

    def close(self) -> None:
        if self._sender:
            self._sender.close()

    def _note(self, problem: str) -> None:
        self._problem = self._problem or problem

    @contextmanager
    def _noting_failure(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._note(str(error) or type(error).__name__)
