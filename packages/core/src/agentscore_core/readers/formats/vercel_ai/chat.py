"""The AI SDK's messages as turns."""

from datetime import datetime
from itertools import groupby
from typing import Any

from agentscore_core.readers.fields import Fields, decoded, fields_of, first, items_of, keyword, label, text_of
from agentscore_core.readers.formats.provider_messages.dialogue import Dialogue
from agentscore_core.readers.formats.vercel_ai.results import is_refusal, model_result, refusal, ui_result
from agentscore_core.readers.io.records import FormatError
from agentscore_core.readers.speech import joined_pieces

_UI_PREFIX = "tool-"  # before the tool's name
_MODEL_PARTS = frozenset({"toolcall", "toolresult", "toolerror", "toolapprovalrequest", "toolapprovalresponse"})
_UNFINISHED = frozenset({"streaming", "inputstreaming", "approvalrequested"})


def parts_of(message: Fields) -> list[Any]:
    """A UI message of version 4 repeats its parts as `content` and `toolInvocations`, which older ones have alone."""
    parts = decoded(message.get("parts")) or message.get("content")
    if isinstance(parts, str) and '"toolCallId"' in parts and isinstance(listed := decoded(parts), list):
        parts = listed  # as a text column holds them
    parts = parts if isinstance(parts, list) else [] if parts is None else [parts]
    parts = [{"type": "text", "text": part} if isinstance(part, str) else part for part in parts]
    if not (calls := items_of(decoded(message.get("toolinvocations")))):
        return parts
    if any(fields_of(part).get("toolinvocation") for part in parts):
        return parts
    return [*({"type": "tool-invocation", "toolinvocation": call} for call in calls), *parts]


class Chat(Dialogue):
    def __init__(self, fields: Fields, framework: str) -> None:
        super().__init__(fields, framework)
        self._asked: dict[str | None, Any] = {}  # the calls' ids, by those of their requests for approval
        self._refused: set[str | None] = set()

    def add(self, message: Fields) -> None:
        role, parts = keyword(message.get("role")), [fields_of(part) for part in parts_of(message)]
        metadata = fields_of(message.get("metadata"))
        timestamp = self.builder.time(first(message, "createdat", "timestamp") or metadata.get("createdat"))
        self.builder.note_time(timestamp)
        self.speaker(role)
        if message.get("toolcalls") or message.get("toolcallid"):
            raise FormatError("it is an OpenAI chat message among the AI SDK's, so its calls can't be read")
        if role == "assistant":
            self.session.model = self.session.model or label(first(metadata, "model", "modelid"))
            self._add_response(parts, timestamp)
        elif role in ("user", "tool", "system", "data"):
            self._add_input(role, parts, timestamp)
        elif role or parts:
            raise FormatError('its "role" is not user, assistant, tool or system')
        elif message:
            self.builder.note_roleless()

    def _add_input(self, role: str, parts: list[Fields], timestamp: datetime | None) -> None:
        text = text_of([part for part in parts if _kind(part) == "text"])
        for part in (part for part in parts if _kind(part) != "text"):
            self._add_part(part, timestamp)
        if role == "system":
            self.system(text)
        elif role == "user" and (text or not any(part.get("toolcallid") for part in parts)):
            self.builder.prompt(text, timestamp)
        else:
            self.builder.context(text)
            if text and role == "tool":
                self.builder.note_stray_result()

    def _add_response(self, parts: list[Fields], timestamp: datetime | None) -> None:
        for is_text, run in groupby((part for part in parts if not _is_source(part)), lambda p: _kind(p) == "text"):
            group = list(run)
            if is_text:
                self.say(joined_pieces(map(text_of, group)), timestamp)
            for part in () if is_text else group:
                self._add_part(part, timestamp)
        if parts and (keyword(parts[-1].get("state")) in _UNFINISHED or _kind(parts[-1]) == "toolapprovalrequest"):
            self.builder.interrupt(for_good=False)

    def _add_part(self, part: Fields, timestamp: datetime | None) -> None:
        kind, call_id = _kind(part), part.get("toolcallid")
        if kind == "toolinvocation" and part.get("toolinvocation"):
            self._add_ui_call(fields_of(decoded(part["toolinvocation"])), timestamp)
        elif kind == "dynamictool":
            self._add_ui_call(part, timestamp)
        elif _is_ui_call(part):
            self._add_ui_call(part | {"toolname": part["type"].removeprefix(_UI_PREFIX)}, timestamp)
        elif kind == "toolcall":
            self._refused.discard(self.call(part, call_id, timestamp).id)
        elif kind in ("toolresult", "toolerror"):
            if label(call_id) not in self._refused:  # That one only repeats the refusal.
                self.result(*model_result(part))
        elif kind == "toolapprovalrequest":
            self._asked[label(part.get("approvalid"))] = call_id or fields_of(part.get("toolcall")).get("toolcallid")
        elif kind == "toolapprovalresponse":
            if is_refusal(part) and (call_id := self._asked.get(label(part.get("approvalid")))):
                self.result(*refusal(part, call_id))
                self._refused.add(label(call_id))
        elif not kind.startswith("data"):  # An app's own data may be named anything.
            self.unknown_part(kind)

    def _add_ui_call(self, part: Fields, timestamp: datetime | None) -> None:
        arguments = first(part, "input", "args", "rawinput")
        call = self.call({"tool": part.get("toolname"), "input": arguments}, part.get("toolcallid"), timestamp)
        if ended := ui_result(part):
            self.settle(call, *ended)


def _kind(part: Fields) -> str:
    return keyword(part.get("type"))


def _is_ui_call(part: Fields) -> bool:
    """A tool may itself be named `call` or `result`, and then only its state tells it from a part for the model."""
    kind = _kind(part)
    if not kind or not part["type"].startswith(_UI_PREFIX):
        return False
    return kind not in _MODEL_PARTS or bool(part.get("state") and not part.get("toolname"))


def _is_source(part: Fields) -> bool:
    return _kind(part) in ("source", "sourceurl", "sourcedocument")
