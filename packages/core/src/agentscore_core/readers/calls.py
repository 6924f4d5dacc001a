"""Tool calls as most formats write them, and the pairing of calls with their results."""

from collections import deque
from datetime import datetime

from agentscore_core.model.session import Action
from agentscore_core.readers.fields import Fields, fields_of, first, label, params_of

NAME_KEYS = ("tool", "name", "function", "toolname")
ARGUMENT_KEYS = ("params", "arguments", "input", "parameters", "args", "toolinput")
RESULT_KEYS = ("result", "output", "response")


def tool_name(fields: Fields) -> str | None:
    return _name(_body(fields))


def call_of(fields: Fields, timestamp: datetime | None = None) -> Action | None:
    """A call without its result, or None if it names no tool."""
    body = _body(fields)
    if not (tool := _name(body)):
        return None
    params = params_of(first(body, *ARGUMENT_KEYS))
    return Action(tool=tool, params=params, id=label(fields.get("id")), timestamp=timestamp)


def as_preview(output: str) -> str:
    """The start of a long output, under the tag by which the engine knows that the rest is missing."""
    return f"<truncated-output>\n{output}"


def end_command(call: Action, exit_code: int) -> None:
    call.outcome, call.exit_code = "failed" if exit_code else "ok", exit_code


def _body(fields: Fields) -> Fields:
    nested = first(fields, "function", "custom")
    return fields | fields_of(nested) if isinstance(nested, dict) else fields


def _name(body: Fields) -> str | None:
    for key in NAME_KEYS:
        if isinstance(name := body.get(key), str) and name.strip():
            return name.strip()
    return None


class OpenCalls:
    """Calls that wait for a result. Ids may be missing, or be used again by a later batch of calls."""

    def __init__(self) -> None:
        self._by_id: dict[str, deque[Action]] = {}
        self._batch_ids: set[str] = set()
        self._batch_by_tool: dict[str | None, deque[Action]] = {}

    def start_batch(self) -> None:
        self._batch_ids = set()
        self._batch_by_tool = {}

    def add(self, call: Action) -> None:
        """The call counts as unfinished until it is given a result."""
        call.outcome = "unfinished"
        if call.id is not None:
            if call.id not in self._batch_ids:
                self._batch_ids.add(call.id)
                self._by_id[call.id] = deque()
            self._by_id[call.id].append(call)
        for tool in (call.tool, None):
            self._batch_by_tool.setdefault(tool, deque()).append(call)

    def knows(self, call_id: str | None) -> bool:
        return call_id in self._by_id

    def find(self, call_id: str | None, tool: str | None) -> Action | None:
        """The call that a result answers: by id, or else the latest batch's oldest call of that tool."""
        if call_id is not None and call_id in self._by_id:
            return _oldest_waiting(self._by_id[call_id])
        call = _oldest_waiting(self._batch_by_tool.get(tool if tool in self._batch_by_tool else None, deque()))
        return call if call and (call_id is None or call.id is None) else None


def _oldest_waiting(calls: deque[Action]) -> Action | None:
    while calls and calls[0].has_result:
        calls.popleft()
    return calls[0] if calls else None


class LaterOutput:
    """What background commands printed after their launch. Polls may repeat a piece, which is kept once."""

    def __init__(self) -> None:
        self._pieces: dict[int, tuple[Action, dict[str, None]]] = {}

    def add(self, launch: Action, output: str) -> None:
        self._pieces.setdefault(id(launch), (launch, {}))[1][output] = None

    def write_results(self) -> None:
        for launch, outputs in self._pieces.values():
            launch.result = "\n".join(outputs)
