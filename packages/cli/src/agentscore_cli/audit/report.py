"""Writing an audit out. Every format but the terminal's is that of `check`."""

import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TextIO

from agentscore_cli.audit.cache import Entry
from agentscore_cli.audit.history import History
from agentscore_cli.audit.selection import Selection
from agentscore_cli.audit.sessions import Audited, short_id
from agentscore_cli.checking.gate import Gate
from agentscore_cli.checking.reports import Report
from agentscore_cli.checking.scored import Needs, Scored
from agentscore_cli.inputs.options import Format
from agentscore_cli.terminal.screen import Screen
from agentscore_cli.views.audit import show_audit, show_nothing_found
from agentscore_cli.views.session import show_session
from agentscore_cli.views.tally import Tally
from agentscore_core.model.errors import SessionError
from agentscore_core.presentation.safe_text import shell_word
from agentscore_core.readers import read_file
from agentscore_core.secrets.masking import mask


@dataclass(frozen=True, slots=True)
class AuditReport:
    sessions: list[Audited]
    entries: list[Entry]  # of all the logs that were looked at
    selection: Selection
    history: History
    options: list[str]  # that give the same results again
    verbose: bool

    def write(self, chosen: Format, stream: TextIO) -> None:
        """When the report goes to a file, the terminal still gets its view."""
        if chosen is Format.TERMINAL:
            self._show(Screen(stream))
            return
        report = Report(chosen, stream, self.history.inputs, Gate(), Tally(keep_all=self.verbose), self.verbose)
        needs = report.needs(sessions=False)
        report.take(self._read_again(needs) if needs.sessions else (needs.meet(None, s.result) for s in self.sessions))
        if stream is not sys.stdout:
            self._show(Screen(sys.stdout))
        elif not self.sessions:
            self._show(Screen(sys.stderr))

    def _show(self, screen: Screen) -> None:
        if not self.sessions and self.history.inputs.errors:
            screen.paragraph(f"No session could be scored {self.selection.period.text}.")
        elif not self.sessions:
            others = [stored.facts for entry in self.entries for stored in entry.sessions]
            show_nothing_found(self.selection, self.history.logs, others, screen)
        elif self.selection.session_id is None:
            errors = self.history.inputs.errors
            show_audit(self.sessions, self.selection, screen, self._command, errors=errors, verbose=self.verbose)
        else:
            for each in self.sessions:
                show_session(each.result, screen, verbose=self.verbose)

    def _command(self, session: Audited) -> str:
        every_id = (stored.facts.id for entry in self.entries for stored in entry.sessions)
        words = ["agentscore", "audit", "-s", short_id(session.result.id, every_id), *self.options]
        return " ".join(map(shell_word, words))

    def _read_again(self, needs: Needs) -> Iterator[Scored]:
        """A page shows the whole conversation, and the cache holds only results."""
        by_log: dict[str, dict[str, Audited]] = defaultdict(dict)
        for each in self.sessions:
            by_log[each.log][each.result.id] = each
        for log, wanted in by_log.items():
            for session in read_file(log):
                if not isinstance(session, SessionError) and (audited := wanted.pop(mask(session.id), None)):
                    yield needs.meet(session, audited.result)
            for name in wanted:
                self.history.inputs.report(f"{log}: session {name} has gone from the log since it was scored")
