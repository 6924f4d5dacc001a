"""Pairing results with calls. A result in text has no id: it has its place in the order, and a heading."""

import re
from collections import deque
from typing import NamedTuple

from agentscore_core.model.session import Action


class Asked(NamedTuple):
    """A call as the model wrote it."""

    tool: str
    id: str | None
    calls: list[Action]  # none for a reply


class Waiting:
    def __init__(self) -> None:
        self._by_id: dict[str | None, Asked] = {}
        self._by_tool: dict[str, deque[Asked]] = {}
        self._answered: dict[str, Asked] = {}  # by heading, and by tool

    def start_batch(self) -> None:
        self._by_tool, self._answered = {}, {}

    def add(self, asked: Asked) -> None:
        self._by_id[asked.id] = asked
        self._by_tool.setdefault(asked.tool.removeprefix("use_"), deque()).append(asked)

    def is_unanswered(self) -> bool:
        """Whether the batch has calls, and a result for none."""
        calls = [call for queue in self._by_tool.values() for asked in queue for call in asked.calls]
        return bool(calls) and not self._answered and not any(call.has_result for call in calls)

    def with_id(self, call_id: str | None) -> Asked | None:
        return self._by_id.get(call_id)

    def next_of(self, tool: str) -> Asked | None:
        """The heading of `use_subagents` is `[subagents]`."""
        queue = self._by_tool.get(tool.removeprefix("use_"), deque())
        while queue and any(call.has_result for call in queue[0].calls):
            queue.popleft()
        return queue.popleft() if queue else None

    def under(self, heading: re.Match[str], text: str) -> Asked | None:
        """Cline may answer a failed call a second time, with nothing."""
        if heading[0] in self._answered and text.startswith("(tool did not return anything)"):
            return self._answered[heading[0]]
        if asked := self.next_of(heading["tool"]) or self._answered.get(heading["tool"]):
            self._answered[heading[0]] = self._answered[heading["tool"]] = asked
        return asked
