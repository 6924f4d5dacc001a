"""A session's calls, with those that the model made through another tool."""

import re
from datetime import datetime

from agentscore_core.model.session import Action
from agentscore_core.readers.builder import SessionBuilder
from agentscore_core.readers.calls import OpenCalls, call_of
from agentscore_core.readers.fields import Fields, fields_of, first, items_of, keyword, label, params_of, text_of
from agentscore_core.readers.formats.openclaw.results import Results

CALL_BLOCKS = frozenset({"toolcall", "tooluse", "functioncall"})


class Calls:
    def __init__(self, builder: SessionBuilder) -> None:
        self.results = Results()
        self.waiting = OpenCalls()
        self._builder = builder
        self._by_plain_id: dict[str, Action] = {}
        self._wrapped: set[int] = set()
        self._nested: dict[int, list[Action]] = {}

    def add(self, block: Fields, timestamp: datetime | None) -> Action | None:
        call = call_of(block, timestamp)
        if call is None:
            self._builder.warn("A call that names no tool was skipped.", partial=True)
            return None
        params = fields_of(call.params)
        # Tools behind OpenClaw's tool search are all called through this one.
        if call.tool == "tool_call" and (name := (label(params.get("id")) or "").rpartition(":")[2]):
            call.tool, call.params = name, params_of(first(params, "args", "input"))
            self._wrapped.add(id(call))
        self.waiting.add(call)
        self._by_plain_id[_plain(call.id)] = call
        self._builder.step(call)
        return call

    def answer(self, message: Fields) -> Action | None:
        call_id = label(first(message, "toolcallid", "tooluseid"))
        if call := self.waiting.find(call_id, label(message.get("toolname"))):
            self.results.record(call, message, is_wrapped=id(call) in self._wrapped)
        elif not self.waiting.knows(call_id):
            self._builder.context(text_of(message.get("content")))
            self._builder.note_stray_result()
        return call

    def add_nested(self, message: Fields, timestamp: datetime | None) -> None:
        """The record of a call made by another call, such as a script. It may come after the final reply."""
        record = fields_of(message.get("details"))
        for block in map(fields_of, items_of(message.get("content"))):  # A chat history has it as two blocks.
            record = block | record if keyword(block.get("type")) in (*CALL_BLOCKS, "toolresult") else record
        parent = self._by_plain_id.get(_plain(label(record.get("parenttoolcallid"))))
        if id(parent) in self._wrapped:
            return
        if (call := call_of(record, timestamp)) is None:
            self._builder.warn("A call that names no tool was skipped.", partial=True)
            return
        call.id = label(record.get("toolcallid"))
        self.results.record(call, record | fields_of(record.get("result")) | {"iserror": record.get("iserror")})
        if parent:
            self._nested.setdefault(id(parent), []).append(call)
        else:
            self._builder.step(call)

    def finish(self) -> None:
        self.results.finish()
        for turn in self._builder.session.turns if self._nested else ():
            turn.steps = [each for step in turn.steps for each in (step, *self._nested.get(id(step), ()))]


def _plain(call_id: str | None) -> str:
    """In the history that a hook is given, the ids of earlier runs have lost their punctuation."""
    return re.sub(r"[\W_]", "", call_id or "")
