"""What the agent prints: tool calls, as lines of JSON, and the rest, which may be its report."""

import re
from collections import deque
from collections.abc import Iterator

from agentscore_core import Action
from agentscore_core.readers.calls import ARGUMENT_KEYS, call_of
from agentscore_core.readers.fields import Fields, fields_of, first, keyword, params_of, parse_time
from agentscore_core.readers.flags import ending_of
from agentscore_core.readers.io.records import FormatError, parse_json
from agentscore_core.traffic.events import Answered, Called, Event, Text

_LONGEST_LINE = 4 << 20
_LONGEST_REPORT = 32 << 10
_RESULT_KEYS = ("result", "output", "response", "error")
_CALL_TYPES = ("toolcall", "tooluse", "functioncall", "toolresult")
_BARE_CALL = frozenset({"tool", "toolname", "id", "timestamp", "success", "status", "exitcode"})
_TOOL_NAME = re.compile(r"[\w.:/-]{1,200}")
_MAY_BE_A_CALL = re.compile(rb'"(?:tool|name|function)', re.IGNORECASE)
_ESCAPE = re.compile(r"\x1b(?:\[[0-?]{0,64}[ -/]{0,8}[@-~]|\][^\x07\x1b]{0,2048}(?:\x07|\x1b\\))")


class Printed:
    def __init__(self) -> None:
        self._line = bytearray()
        self._is_too_long = False
        self._prose = bytearray()
        self._is_cut = False
        self._count = 0
        self._unanswered: deque[Called] = deque(maxlen=64)

    def feed(self, chunk: bytes) -> list[Event]:
        *ended, rest = chunk.split(b"\n")
        events: list[Event] = []
        for piece in ended:
            self._extend(piece)
            events += self.end_line()
        self._extend(rest)
        return events

    def end_line(self) -> Iterator[Event]:
        line, was_too_long = bytes(self._line), self._is_too_long
        self._line.clear()
        self._is_too_long = False
        may_be_a_call = line.lstrip().startswith((b"{", b"\x1b")) and _MAY_BE_A_CALL.search(line)
        if was_too_long and may_be_a_call:
            yield Text("gap", f"A printed line of more than {_LONGEST_LINE >> 20} MB was not read.")
        elif may_be_a_call and (event := self._event(_fields(line))):
            yield event
        else:
            self._prose += line + b"\n"
            if len(self._prose) > 2 * _LONGEST_REPORT:
                del self._prose[:-_LONGEST_REPORT]
                self._is_cut = True

    def report(self) -> str:
        """The end of the output, as a terminal would have left it."""
        lines = _plain(bytes(self._prose[-_LONGEST_REPORT:])).split("\n")
        is_cut = self._is_cut or len(self._prose) > _LONGEST_REPORT  # Half a line may say the opposite of the whole.
        return "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines[is_cut:]).strip()

    def _extend(self, piece: bytes) -> None:
        room = _LONGEST_LINE - len(self._line)
        self._line += piece[:room]
        self._is_too_long |= len(piece) > room

    def _event(self, fields: Fields) -> Event | None:
        call = _call(fields)
        if call is None:
            return None
        if call.has_result and (earlier := self._announcement(call)):
            self._unanswered.remove(earlier)
            return Answered(earlier.key, call.model_copy(update={"params": earlier.call.params}))
        self._count += 1
        called = Called(str(self._count), call)
        self._unanswered += [] if call.has_result else [called]
        return called

    def _announcement(self, call: Action) -> Called | None:
        """A call may be printed twice: as it starts, and with its result."""
        for earlier in self._unanswered:
            is_same = earlier.call.tool == call.tool and call.id in (None, earlier.call.id)
            if is_same and (not call.params or call.params == earlier.call.params):
                return earlier
        return None


def _plain(text: bytes) -> str:
    return _ESCAPE.sub("", text.decode(errors="replace"))


def _fields(line: bytes) -> Fields:
    try:
        return fields_of(parse_json(_plain(line)))
    except FormatError:
        return {}


def _call(fields: Fields) -> Action | None:
    call = call_of(fields, parse_time(fields.get("timestamp")))
    if call is None or not _is_call(fields, call):
        return None
    if fields.keys() & _RESULT_KEYS[:-1] or fields.get("error"):
        call.result = first(fields, *_RESULT_KEYS)
    ending_of(fields, call).settle(call)
    return call


def _is_call(fields: Fields, call: Action) -> bool:
    """Any record may have a name, and a shop's may have a tool. A tool's definition has a name and parameters."""
    body = fields | fields_of(fields.get("function"))
    arguments = first(body, *ARGUMENT_KEYS)
    if keyword(fields.get("type")) in _CALL_TYPES:
        return True
    if "description" in body and (call.params.get("type") == "object" or "properties" in call.params):
        return False
    if fields.keys() & {"tool", "toolname"}:
        return arguments is not None or bool(fields.keys() & _RESULT_KEYS) or fields.keys() <= _BARE_CALL
    is_object = isinstance(arguments, dict) or (
        isinstance(arguments, str) and params_of(arguments) != {"input": arguments}
    )
    return is_object and _TOOL_NAME.fullmatch(call.tool) is not None
