"""A list of Responses items as turns."""

from collections.abc import Iterable
from typing import Any

from agentscore_core.model.session import Action
from agentscore_core.readers.builder import SessionBuilder
from agentscore_core.readers.fields import Fields, fields_of, keyword, text_of
from agentscore_core.readers.formats.openai_responses.items import Calls
from agentscore_core.readers.io.records import FormatError
from agentscore_core.readers.speech import report_in, without_reasoning


class _ReportingCalls(Calls):
    def started(self, call: Action, item: Fields) -> None:
        super().started(call, item)
        if (report := report_in(call)) is not None:
            self.builder.reply(report)


class Conversation:
    """Reads items into `builder.session`."""

    def __init__(self, builder: SessionBuilder) -> None:
        self._builder = builder
        self.calls = _ReportingCalls(builder)
        self._system: dict[str, None] = {}
        self._has_worked = False

    def add_all(self, items: Iterable[Any]) -> None:
        self._builder.add_each(items, "item", self.add)
        self._builder.session.system_prompt = "\n\n".join(self._system) or None

    def add_system(self, text: str) -> None:
        if self._has_worked:  # As part of the system prompt, it would bind what the agent did before it.
            self._builder.context(text)
        elif text.strip():
            self._system[text] = None

    def add(self, item: Fields) -> None:
        if "type" not in item or "rawitem" in item:  # The Agents SDK wraps the items of a run.
            item = fields_of(item.get("rawitem")) or item
        kind, role = keyword(item.get("type")), keyword(item.get("role"))
        if self.calls.add(item, self._builder.time(item.get("timestamp"))):
            self._has_worked = True
        elif kind == "itemreference":
            self._builder.warn("Some items are given by their id alone, so calls may be missing.", partial=True)
        elif kind == "compaction" and not self._has_worked:
            self._builder.warn("The earlier items were compacted, so calls may be missing.", partial=True)
        elif role and kind in ("message", ""):
            self._add_message(role, item)
        elif kind in ("message", "") and item.keys() & {"content", "callid"}:
            raise FormatError('it has no "role"' if "content" in item else 'it has no "type"')
        elif item and not kind:
            self._builder.note_roleless()

    def _add_message(self, role: str, message: Fields) -> None:
        content, timestamp = message.get("content"), self._builder.time(message.get("timestamp"))
        if message.get("toolcalls") or role not in ("user", "assistant", "system", "developer"):
            raise FormatError("it is a chat message among Responses items, so its calls can't be read")
        if role == "user":
            self._builder.prompt(text_of(content), timestamp)
        elif role == "assistant":
            self._has_worked = True
            self._builder.reply(without_reasoning(text_of(content)), timestamp)
        else:
            self.add_system(text_of(content))
