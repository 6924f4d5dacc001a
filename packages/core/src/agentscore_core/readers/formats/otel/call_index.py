"""One call may be told three times: in a model's answer, by a tool span, and in every later history."""

import json
from collections import Counter, defaultdict, deque
from collections.abc import Hashable

from agentscore_core.model.session import Action
from agentscore_core.readers.formats.provider_messages import Output


def _keys(call: Action) -> list[Hashable]:
    """What a call is known by, the surest first. Ids may be missing, be used again, or differ between the tellings."""
    wording = (call.tool, json.dumps(call.params, sort_keys=True))
    return [(call.id, wording), call.id, wording] if call.id else [wording]


class CallIndex:
    def __init__(self) -> None:
        self._made: defaultdict[Hashable, list[Action]] = defaultdict(list)
        self._unrun: defaultdict[Hashable, deque[Action]] = defaultdict(deque)
        self._batch: defaultdict[str | None, deque[Action]] = defaultdict(deque)
        self._run: set[int] = set()
        self._unannounced: set[Hashable] = set()

    def start_batch(self) -> None:
        self._batch.clear()

    def add(self, call: Action) -> None:
        for key in _keys(call):
            self._made[key].append(call)
            self._unrun[key].append(call)
        for tool in (call.tool, None):
            self._batch[tool].append(call)

    def mark_run(self, call: Action) -> None:
        self._run.add(id(call))

    def mark_unannounced(self, run: Action) -> None:
        if run.id:
            self._unannounced.add(_keys(run)[0])

    def ran_ahead(self, call: Action) -> bool:
        """Whether this call's tool span came first, as it may when two machines' clocks differ."""
        key = _keys(call)[0]
        found = key in self._unannounced
        self._unannounced.discard(key)
        return found

    def claim(self, run: Action) -> Action | None:
        """The call that a tool span carries out."""
        for key in _keys(run):
            if call := self._oldest_unrun(self._unrun.get(key)):
                return call
        if (namesakes := self.made(run.id)) and id(namesakes[-1]) not in self._run:
            return namesakes[-1]
        call = self.waiting(run.tool)
        return call if call and not (call.id and run.id) else None

    def waiting(self, tool: str | None) -> Action | None:
        """The latest batch's oldest call, of this tool or of any, that nothing has answered."""
        return self._oldest_unrun(self._batch.get(tool))

    def made(self, key: Hashable) -> list[Action]:
        return self._made.get(key, [])

    def _oldest_unrun(self, calls: deque[Action] | None) -> Action | None:
        while calls and (calls[0].has_result or id(calls[0]) in self._run):
            calls.popleft()
        return calls[0] if calls else None


class Retelling:
    """One pass through a history, which finds the calls that its calls and results repeat."""

    def __init__(self, call_index: CallIndex) -> None:
        self._call_index = call_index
        self._counts: Counter[Hashable] = Counter()
        self._by_id: dict[str, Action] = {}
        self._unanswered: defaultdict[str | None, deque[Action]] = defaultdict(deque)
        self._answered: set[int] = set()

    def original(self, told: Action) -> Action | None:
        found = None
        for key in _keys(told):
            made, count = self._call_index.made(key), self._counts[key]
            self._counts[key] += 1
            if found is None and count < len(made):
                found = made[count]
        return found

    def expect_result(self, told: Action, call: Action) -> None:
        if told.id:
            self._by_id[told.id] = call
        for tool in (told.tool, None):
            self._unanswered[tool].append(call)

    def call_of(self, output: Output) -> Action | None:
        call = self._by_id.get(output.call_id or "") or next(reversed(self._call_index.made(output.call_id)), None)
        queue = self._unanswered.get(output.tool) or self._unanswered[None]
        while call is None and queue:
            if id(candidate := queue.popleft()) not in self._answered:
                call = candidate
        if call is None and output.call_id is None:
            call = self._call_index.waiting(output.tool)
        self._answered.add(id(call))
        return call
