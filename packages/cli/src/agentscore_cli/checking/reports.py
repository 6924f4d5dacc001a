"""Writing the results of `check`, in each of its formats."""

import sys
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TextIO

from agentscore_cli.checking.gate import Gate
from agentscore_cli.checking.scored import Needs, Scored
from agentscore_cli.inputs.sessions import Inputs
from agentscore_cli.terminal.screen import Screen
from agentscore_cli.views.json_results import write_json, write_jsonl
from agentscore_cli.views.tally import Tally


@dataclass(frozen=True, slots=True)
class Report:
    output_format: str
    stream: TextIO
    inputs: Inputs
    gate: Gate
    tally: Tally
    verbose: bool

    def needs(self, *, sessions: bool) -> Needs:
        return Needs(self.output_format, self.gate, self._is_tallied, sessions or self.output_format == "html")

    def take(self, scored: Iterator[Scored]) -> None:
        """Count the results, and write them in any format but the terminal's."""
        counted, inputs = map(self._count, scored), self.inputs
        texts = (each.text for each in counted)
        if self.output_format == "html":
            from agentscore_core.presentation.html import write_report

            pairs = ((each.session, each.result()) for each in counted if each.session)
            write_report(pairs, self.stream, errors=inputs.messages)
        elif self.output_format == "junit":
            from agentscore_cli.views.junit import write_junit

            write_junit(counted, self.stream, self.gate, inputs.messages)
        elif self.output_format == "csv":
            from agentscore_cli.views.csv_results import write_csv

            write_csv(texts, self.stream, inputs)
        elif self.output_format == "jsonl":
            write_jsonl(texts, self.stream)
        elif self.output_format == "json":
            write_json(texts, self.stream, inputs.is_one_session)
        else:
            deque(counted, maxlen=0)
        self.tally.errors = inputs.errors
        if self.output_format == "markdown":
            from agentscore_cli.views.markdown import write_markdown

            write_markdown(self.tally, self.stream, self.gate, verbose=self.verbose)

    def show(self, options: list[str]) -> None:
        """When the report goes to a file, the terminal still gets its view. `options` would repeat this run."""
        if self.output_format == "terminal":
            self._show(self.stream, options)
        elif self.stream is not sys.stdout:
            self._show(sys.stdout, options)

    @property
    def _is_tallied(self) -> bool:
        """Results that only stream past aren't."""
        return self.output_format in ("terminal", "markdown") or self.stream is not sys.stdout

    def _count(self, scored: Scored) -> Scored:
        if self._is_tallied:
            self.tally.add(scored)
        self.gate.count(scored.source, scored.id, scored.fault)
        return scored

    def _show(self, stream: TextIO, options: list[str]) -> None:
        from agentscore_cli.views.session import show_session
        from agentscore_cli.views.summary import show_summary

        if self.tally.sessions == 1:
            show_session(self.tally.worst()[0], Screen(stream), verbose=self.verbose)
        elif self.tally.sessions:
            show_summary(self.tally, Screen(stream, widest=140), options)
