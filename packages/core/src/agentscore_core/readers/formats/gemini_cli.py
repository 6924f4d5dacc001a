"""Gemini CLI's chats: one JSON object, or a header followed by messages and updates."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from typing import Any

from agentscore_core.model.session import Action, Session
from agentscore_core.readers.builder import Transcript
from agentscore_core.readers.fields import Fields, fields_of, items_of, keyword, label, text_of
from agentscore_core.readers.formats.gemini.chat_log import ChatLog, calls_in, text_in
from agentscore_core.readers.formats.gemini.conversation import Conversation, is_readable, parts_of, visible_texts
from agentscore_core.readers.speech import OWN_FEEDBACK
from agentscore_core.support.patterns import regex

_ENDINGS = frozenset({"success", "error", "cancelled"})
_AGENT_TOOLS = frozenset({"invoke_agent", "delegate_to_agent", "codebase_investigator", "generalist"})
_BLOCKED = "Agent execution blocked: "
_COMMAND = regex(r"/[a-z][\w:-]{0,40}(?:\s|$)")


def read(transcript: Transcript, path: Path | None) -> Iterator[Session]:
    for chat in chats_in(transcript):
        yield from _sessions(chat)


def chats_in(records: Iterable[Fields]) -> Iterator[ChatLog]:
    """One, unless files were joined. The first may be empty."""
    chat = ChatLog()
    for fields in records:
        if "projecthash" in fields and label(fields.get("sessionid")) != label(chat.header.get("sessionid")):
            yield chat
            chat = ChatLog()
        chat.add(fields)
    yield chat


def _sessions(chat: ChatLog) -> Iterator[Session]:
    is_subagent = keyword(chat.header.get("kind")) == "subagent"
    conversation = Conversation(is_cli=True, is_subagent=is_subagent)
    builder, session = conversation.builder, conversation.builder.session
    builder.describe({"id": chat.header.get("sessionid"), "startedat": chat.header.get("starttime")})
    session.framework = "gemini-cli"
    session.cwd = label(next(iter(items_of(chat.header.get("directories"))), None))
    if not is_subagent and (title := label(chat.header.get("summary"))):  # A subagent's is its whole report.
        session.metadata["title"] = title
    times = [builder.time(chat.header.get("lastupdated"))]
    hooks = _Hooks()
    for message, following in pairwise([*chat.messages.values(), {}]):
        times.append(builder.time(message.get("timestamp")))
        if (context := hooks.context_in(message)) is not None:
            builder.context(context)
        elif message.get("issummary"):
            conversation.add_summary(_text(message))
        else:
            _add_message(conversation, message, times[-1], is_answered=keyword(following.get("type")) == "gemini")
    session.ended_at = max(filter(None, times), default=None)
    for loss in chat.losses:
        builder.note_skipped(loss)
    if conversation.finish().turns:
        yield session


class _Hooks:
    """A hook that sends the agent back has its reason stored as a user message, with no flag."""

    def __init__(self) -> None:
        self._reason: str | None = None
        self._typed = ""

    def context_in(self, message: Fields) -> str | None:
        """None if the message is no such reason."""
        kind = keyword(message.get("type"))
        text = "" if kind == "gemini" else _text(message)
        if kind != "user":
            self._reason = text.removeprefix(_BLOCKED) if text.startswith(_BLOCKED) else self._reason
            return None
        reason, self._reason = self._reason, None
        # What is shown in its place is still the request that the agent had answered.
        display = message.get("displaycontent")
        shown = text_in(display)
        is_stale = bool(shown) and shown == self._typed and shown not in text and not shown.startswith("/")
        is_stale |= any("functionresponse" in part for part in parts_of(display))
        if text and (
            is_stale or text.startswith(OWN_FEEDBACK) or text.partition("<hook_context>")[0].strip() == reason
        ):
            # Our own repeats a false claim, which must not come back as a given fact.
            return "" if OWN_FEEDBACK in text else text
        self._typed = shown or text or self._typed
        return None


def _text(message: Fields) -> str:
    return text_in(message.get("content"))


def _add_message(conversation: Conversation, message: Fields, timestamp: datetime | None, *, is_answered: bool) -> None:
    kind, parts, calls = keyword(message.get("type")), parts_of(message.get("content")), calls_in(message)
    if kind in ("user", "gemini") and not all(map(is_readable, parts)):
        conversation.builder.note_skipped('A part of a message\'s "content" is neither text nor a known part')
    if kind == "user":
        if is_answered or not _COMMAND.match(_text(message)):
            conversation.add_user_parts(parts, timestamp)
    elif kind == "gemini" or calls:
        session = conversation.builder.session
        session.model = label(message.get("model")) or session.model
        conversation.add_model_parts([part for part in parts if not (calls and "functioncall" in part)], timestamp)
        conversation.end_reply()
        for record in calls:
            _add_call(conversation, record, timestamp)
        if any(keyword(record.get("status")) == "cancelled" for record in calls):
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
        conversation.builder.note_absent_subagent(partial=True)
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
