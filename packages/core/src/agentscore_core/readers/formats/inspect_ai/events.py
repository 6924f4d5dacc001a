"""What a sample's events add to its messages: times, exit codes, and the calls of agents that ran as tools."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from agentscore_core.readers.fields import Fields, fields_of, integer, items_of, keyword, label

_DEEPEST_NESTING = 8


@dataclass(eq=False)
class ToolRun:
    """A tool event, and what happened while the tool ran."""

    event: Fields = field(default_factory=dict)
    parent: "ToolRun | None" = None
    exit_code: int | None = None


def tool_runs(events: Any) -> list[ToolRun]:
    """The agent's tool events in order. A scorer's are left out: they could give the answer away."""
    log = _EventLog()
    log.add_all(events, None, 0)
    return log.runs


class _EventLog:
    def __init__(self) -> None:
        self.runs: list[ToolRun] = []
        self._run_around: dict[str | None, ToolRun | None] = {}
        self._unclaimed: dict[tuple[str | None, str | None], list[ToolRun]] = defaultdict(list)
        self._handed_from: dict[str | None, str | None] = {}
        self._scoring: set[str | None] = set()
        self._is_in_scoring_step = False

    def add_all(self, events: Any, outer: ToolRun | None, depth: int) -> None:
        for event in map(fields_of, items_of(events)):
            kind, span = keyword(event.get("event")), label(event.get("spanid"))
            if kind == "spanbegin":
                self._begin(event)
            elif kind == "step" and keyword(event.get("type")) == "scorer":
                self._is_in_scoring_step = keyword(event.get("action")) == "begin"
            elif span in self._scoring or self._is_in_scoring_step:
                continue
            elif kind == "sandbox" and keyword(event.get("action")) == "exec":
                if run := self._run_around.get(span) or outer:
                    run.exit_code = integer(event.get("result"))
            elif kind in ("tool", "subtask"):
                run = self._claim(event, span, outer) if kind == "tool" else outer
                if depth < _DEEPEST_NESTING:  # Before there were spans, events held events.
                    self.add_all(event.get("events"), run, depth + 1)

    def _begin(self, event: Fields) -> None:
        span, parent, kind = label(event.get("id")), label(event.get("parentid")), keyword(event.get("type"))
        if span is None:
            return
        if parent in self._scoring or kind in ("scorer", "scorers"):
            self._scoring.add(span)
        around = self._run_around.get(parent)
        if kind == "handoff":  # It comes between a tool's span and the span that the tool's event names.
            self._handed_from[span] = parent
        elif kind == "tool":
            around = ToolRun(parent=around)
            self._unclaimed[self._handed_from.get(parent, parent), label(event.get("name"))].append(around)
        self._run_around[span] = around

    def _claim(self, event: Fields, span: str | None, outer: ToolRun | None) -> ToolRun:
        """A tool's event follows the start of its span, and carries that span's id or the enclosing one's."""
        around = self._run_around.get(span)
        waiting = self._unclaimed[span, label(event.get("function"))]
        if waiting:
            run = waiting.pop()
        elif around and not around.event:
            run = around
        else:
            run = ToolRun(parent=around or outer)
        run.event = event
        self.runs.append(run)
        return run
