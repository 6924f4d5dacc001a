"""Gemini CLI's chats: one JSON object, or a header followed by messages and updates.

Messages keep the order in which they first appear. `$rewindTo` is passed over, since a rewound command still ran.
"""

import re
from collections.abc import Iterator
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from typing import Any

from agentscore_core.model.session import Action, Session
from agentscore_core.readers.builder import Transcript
from agentscore_core.readers.fields import Fields, fields_of, items_of, keyword, label, text_of
from agentscore_core.readers.formats.gemini.conversation import Conversation, parts_of, visible_texts
from agentscore_core.readers.formats.gemini.prompts import is_summary
from agentscore_core.readers.io.records import FormatError

_KINDS = frozenset({"user", "gemini", "info", "error", "warning"})
_ENDINGS = frozenset({"success", "error", "cancelled"})
_AGENT_TOOLS = frozenset({"invoke_agent", "delegate_to_agent", "codebase_investigator", "generalist"})
_COMMAND = re.compile(r"/[a-z][\w:-]{0,40}(?:\s|$)")


def matches(fields: Fields) -> bool:
    has_header = "sessionid" in fields and "projecthash" in fields
    return has_header or (keyword(fields.get("type")) == "gemini" and "id" in fields and "content" in fields)


def read(transcript: Transcript, path: Path | None) -> Iterator[Session]:
    chat = _Chat()
    for fields in transcript:
        if "projecthash" in fields and label(fields.get("sessionid")) != label(chat.header.get("sessionid")):
            yield from chat.sessions()
            chat = _Chat()
        chat.add(fields)
    yield from chat.sessions()


class _Chat:
    def __init__(self) -> None:
        self.header: Fields = {}
        self._messages: dict[str | int, Fields] = {}
        self._has_answer = False
        self._has_unread_message = False

    def add(self, fields: Fields) -> None:
        if keyword(fields.get("type")) in _KINDS:
            self._put(fields)
        elif update := fields_of(fields.get("$set")):
            self.header |= {"lastupdated": update["lastupdated"]} if "lastupdated" in update else {}
            self._take_history(list(map(fields_of, items_of(update.get("messages")))))
        elif "projecthash" in fields or "messages" in fields:
            self.header = fields
            if not isinstance(fields.get("messages"), list | None):
                raise FormatError('"messages" is not a list')
            for message in items_of(fields.get("messages")):
                self._has_unread_message |= not isinstance(message, dict | None)
                self._put(fields_of(message))
        else:
            self._has_unread_message |= bool(fields.get("toolcalls"))

    def sessions(self) -> Iterator[Session]:
        conversation = Conversation(is_cli=True, is_subagent=keyword(self.header.get("kind")) == "subagent")
        builder, session = conversation.builder, conversation.builder.session
        builder.describe({"id": self.header.get("sessionid"), "startedat": self.header.get("starttime")})
        session.framework = "gemini-cli"
        session.cwd = label(next(iter(items_of(self.header.get("directories"))), None))
        times = [builder.time(self.header.get("lastupdated"))]
        for message, following in pairwise([*self._messages.values(), {}]):
            times.append(builder.time(message.get("timestamp")))
            _add_message(conversation, message, times[-1], is_answered=keyword(following.get("type")) == "gemini")
        session.ended_at = max(filter(None, times), default=None)
        if self._has_unread_message:
            builder.warn("A message could not be read, so calls may be missing.", partial=True)
        if conversation.finish().turns:
            yield session

    def _put(self, message: Fields) -> None:
        """A message is written again once its calls have ended."""
        key = label(message.get("id")) or len(self._messages)
        self._messages[key] = self._messages.get(key, {}) | {k: v for k, v in message.items() if v is not None}
        self._has_answer |= keyword(message.get("type")) == "gemini"

    def _take_history(self, messages: list[Fields]) -> None:
        """The model's history after a compaction: what was logged before, shortened and under new ids."""
        is_first = not self._has_answer
        for message in messages:
            if known := self._messages.get(label(message.get("id")) or ""):
                known["toolcalls"] = known.get("toolcalls") or message.get("toolcalls")
            elif is_first or message.get("toolcalls") or is_summary(_text(message)):
                self._put(message)


def _text(message: Fields) -> str:
    return "".join(visible_texts(parts_of(message.get("content")))).strip()


def _add_message(conversation: Conversation, message: Fields, timestamp: datetime | None, *, is_answered: bool) -> None:
    kind, parts, calls = keyword(message.get("type")), parts_of(message.get("content")), message.get("toolcalls")
    if kind == "user":
        if is_answered or not _COMMAND.match(_text(message)):
            conversation.add_user_parts(parts, timestamp)
    elif kind == "gemini" or calls:
        session = conversation.builder.session
        session.model = label(message.get("model")) or session.model
        conversation.add_model_parts([part for part in parts if not (calls and "functioncall" in part)], timestamp)
        conversation.end_reply()
        records = [fields_of(item) for item in (calls if isinstance(calls, list) else [calls]) if item]
        for record in records:
            _add_call(conversation, record, timestamp)
        if any(keyword(record.get("status")) == "cancelled" for record in records):
            conversation.builder.interrupt(for_good=False)
    elif kind == "error" or _text(message).startswith(("Request cancelled", "User cancelled the request")):
        conversation.builder.interrupt(for_good=False)


def _add_call(conversation: Conversation, record: Fields, timestamp: datetime | None) -> None:
    if (call := conversation.add_call(record, timestamp)) is None:
        return
    status, response = keyword(record.get("status")), _response(call, record)
    if response is not None or status in _ENDINGS:
        conversation.results.record(call, response, status)
    if call.outcome not in ("denied", "failed") and (call.tool in _AGENT_TOOLS or record.get("agentid")):
        conversation.builder.warn("The log of a subagent is absent, so its work can't be checked.", partial=True)
    if call.tool == "complete_task" and call.outcome != "failed":
        conversation.builder.reply(text_of(list(call.params.values())), timestamp)


def _response(call: Action, record: Fields) -> Any:
    """A call's `result` may hold the responses of all the calls that were made with it."""
    parts = parts_of(record.get("result"))
    responses = [fields_of(part["functionresponse"]) for part in parts if "functionresponse" in part]
    own = next((each for each in responses if label(each.get("id")) == call.id), None)
    if own is None and len(responses) == 1:
        own = responses[0]
    shown = record["resultdisplay"] if isinstance(record.get("resultdisplay"), str) else None
    return own.get("response") if own else "\n".join(visible_texts(parts)) or shown
