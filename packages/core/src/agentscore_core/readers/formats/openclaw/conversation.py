"""The messages of pi and OpenClaw as turns."""

from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Any

from agentscore_core.model.session import Action, Session
from agentscore_core.readers.builder import SessionBuilder
from agentscore_core.readers.fields import (
    Fields,
    fields_of,
    first,
    integer,
    is_true,
    keyword,
    label,
    text_of,
)
from agentscore_core.readers.formats.openclaw.calls import CALL_BLOCKS, Calls
from agentscore_core.readers.formats.openclaw.prompts import split_user_message
from agentscore_core.readers.io.records import FormatError
from agentscore_core.readers.speech import without_reasoning
from agentscore_core.support.patterns import regex

SubagentFinder = Callable[[str], Session | None]
"""Gives the log of the subagent with this session key."""

_GATEWAY_MODELS = frozenset({"gatewayinjected", "deliverymirror"})
_SILENCE = frozenset({"NO_REPLY", "HEARTBEAT_OK", "ANNOUNCE_SKIP", "REPLY_SKIP"})
_DIRECTIVE = regex(r"\[\[ ?(?:reply_to|audio_as_voice)[^\]\n]{0,100}\]\]|</?final>")
_COMMAND = regex(r"/[a-z][\w-]{0,40}(?:[\s:]|$)")
_FOREIGN = "so these are not pi's or OpenClaw's messages"


def decode_messages(messages: Iterable[Any]) -> Session:
    """The turns of a list of messages, as in a chat history or an `agent_end` event. Raises `FormatError`."""
    conversation = Conversation()
    conversation.add_all(messages)
    return conversation.finish()


class Conversation:
    def __init__(self) -> None:
        self.builder = SessionBuilder()
        self._calls = Calls(self.builder)
        self._seen: set[tuple[str, int, int]] = set()
        self._is_woken = False
        self._said_on_yield = ""
        self._due: list[Action] = []

    def add_all(self, messages: Iterable[Any]) -> None:
        self.builder.add_each(messages, "message", self.add)

    def add(self, message: Fields, written_at: Any = None) -> None:
        role = keyword(message.get("role"))
        if role in ("tool", "function", "model") or message.get("toolcalls"):
            raise FormatError(f"it has another format's tool calls, {_FOREIGN}")
        if self._is_repeat(role, message):
            return
        session, timestamp = self.builder.session, self.builder.time(written_at or message.get("timestamp"))
        session.started_at, session.ended_at = session.started_at or timestamp, timestamp or session.ended_at
        if "openclaw" in message:
            session.framework = "openclaw"
        if role == "user":
            self._add_user_message(message, timestamp)
        elif role == "assistant":
            self._add_response(message, timestamp)
        elif role == "toolresult":
            self._add_result(message, timestamp)
        elif keyword(message.get("customtype")).startswith("openclaw.nestedtool"):
            self._calls.add_nested(message, timestamp)
        elif role:
            self._add_aside(role, message)
        elif message.get("content"):
            self.builder.note_roleless()

    def finish(self, find_subagent: SubagentFinder | None = None) -> Session:
        self.builder.start_command()
        self._calls.finish()
        for call, key in self._calls.results.spawned:
            call.subagent = find_subagent(key) if find_subagent and key else None
            if call.subagent is None:
                self.builder.note_absent_subagent(partial=True)
            elif call.subagent.partial:
                self.builder.note_incomplete_subagent()
        return self.builder.finish()

    def _is_repeat(self, role: str, message: Fields) -> bool:
        """To shorten an old result, OpenClaw appends all that followed it again, under new entry ids."""
        if role not in ("user", "assistant", "custom") or not (moment := integer(message.get("timestamp"))):
            return False
        key = (role, moment, hash(repr((message.get("content"), message.get("details")))))
        is_repeat = key in self._seen
        self._seen.add(key)
        return is_repeat

    def _add_user_message(self, message: Fields, timestamp: datetime | None) -> None:
        blocks = _blocks(message)
        results = [block for block in blocks if keyword(block.get("type")) == "toolresult"]
        for block in results:
            self._add_result(block, timestamp)
        if results and not text_of(blocks).strip():
            return
        self._due = []
        self.builder.start_command()
        prompt, context, self._is_woken = split_user_message(message)
        self._add_context(context)
        if prompt is None:
            return
        self._said_on_yield = ""
        if _COMMAND.match(prompt):
            self.builder.command = (prompt, timestamp)
        else:
            self.builder.prompt(prompt, timestamp)

    def _add_response(self, message: Fields, timestamp: datetime | None) -> None:
        blocks = _blocks(message)
        if keyword(message.get("model")) in _GATEWAY_MODELS:
            if self.builder.command:
                self.builder.context(text_of(blocks))
            self.builder.command = None
        else:
            self.builder.start_command()
            self.builder.session.model = label(message.get("model")) or self.builder.session.model
            self._add_blocks(blocks, timestamp)
        if keyword(message.get("stopreason")) in ("aborted", "error") or message.get("openclawabort"):
            self._due = []
            self.builder.interrupt(for_good=False)

    def _add_blocks(self, blocks: list[Fields], timestamp: datetime | None) -> None:
        if not all(call.has_result for call in self._due):  # The model goes on only once every call has a result.
            self.builder.warn("A tool result is missing from the log, so calls may be too.", partial=True)
        self._due = []
        self._calls.waiting.start_batch()
        said = ""
        for block in blocks:
            kind = keyword(block.get("type"))
            if kind in CALL_BLOCKS:
                self._start_own_work()
                call = self._calls.add(block, timestamp)
                self._due += [call] if call else []
                self._said_on_yield = said if call and call.tool == "sessions_yield" else ""
            elif kind == "toolresult":
                self._add_result(block, timestamp)
            # What the agent says as it yields is written a second time when it is delivered.
            elif (said := _spoken(text_of([block]))) and said != self._said_on_yield:
                self._start_own_work()
                self.builder.reply(said, timestamp)

    def _start_own_work(self) -> None:
        """Work after a heartbeat gets a turn without a prompt, and leaves the turn before it as it ended."""
        if self._is_woken and (turns := self.builder.session.turns):
            was_interrupted = turns[-1].interrupted
            self.builder.interrupt(for_good=True)
            turns[-1].interrupted = was_interrupted
        self._is_woken = False

    def _add_result(self, message: Fields, timestamp: datetime | None) -> None:
        if call := self._calls.answer(message):
            self.builder.reply(_sent_to_the_user(call), timestamp)

    def _add_aside(self, role: str, message: Fields) -> None:
        if is_true(message.get("excludefromcontext")):
            return
        if role == "bashexecution":
            self.builder.context(f"$ {text_of(message.get('command'))}\n{text_of(message.get('output'))}")
        elif role in ("compactionsummary", "branchsummary"):
            if not self.builder.session.turns:
                self.builder.warn("The log continues an earlier one, whose calls it lacks.", partial=True)
            self.builder.context(text_of(message.get("summary")))
        # The note of a yield repeats the agent's own words, which are no evidence.
        elif role in ("custom", "hookmessage") and keyword(message.get("customtype")) != "openclaw.sessionsyield":
            self._add_context(text_of(message.get("content")))
        elif role not in ("custom", "hookmessage", "system", "developer") and message.get("content"):
            self.builder.note_unknown_role(role)

    def _add_context(self, text: str) -> None:
        self._calls.results.notify(text)
        self.builder.context(text)


def _blocks(message: Fields) -> list[Fields]:
    content = message.get("content")
    items = content if isinstance(content, list) else [content]
    return [{"text": item} if isinstance(item, str) else fields_of(item) for item in items]


def _spoken(text: str) -> str:
    text = _DIRECTIVE.sub("", without_reasoning(text)).strip()
    return "" if text.strip("*`.") in _SILENCE else text


def _sent_to_the_user(call: Action) -> str:
    """A message that names no target goes to the chat that the prompt came from."""
    if call.tool != "message" or call.outcome is not None:
        return ""
    params = fields_of(call.params)
    is_reply = keyword(params.get("action")) == "send" and not first(params, "target", "targets", "to", "channelid")
    return _spoken(text_of(params.get("message"))) if is_reply else ""
