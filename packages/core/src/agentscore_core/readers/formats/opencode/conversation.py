"""One session's messages as turns. A message is its `info` and its `parts`, and a call holds its own result."""

import re
from collections.abc import Callable
from datetime import datetime

from agentscore_core.model.session import Action, Session
from agentscore_core.readers.builder import SessionBuilder
from agentscore_core.readers.fields import Fields, cut_tag, fields_of, first, is_true, items_of, keyword, label, text_of
from agentscore_core.readers.formats.opencode.results import call_in, is_rejected
from agentscore_core.readers.speech import without_reasoning
from agentscore_core.support.patterns import regex

MAX_DEPTH = 8

_PLACEHOLDER = regex(r"(?:New|Child) session - \d{4}-")
_USERS_COMMAND = "The following tool was executed by the user"
_TASK = regex(r'<task id="(?P<id>[\w-]+)" state="(?P<state>\w+)"')
_CHILD_ID = regex(r'(?:^(?:task|session)_id: |<task id=")(ses_\w+)', re.MULTILINE)


class Conversation:
    def __init__(self) -> None:
        self.builder = SessionBuilder()
        self.session = self.builder.session
        self.session.framework = "opencode"
        self._tasks: dict[str | None, list[Action]] = {}  # by the id of the child session that they set to work
        self._is_users_command = False

    def describe(self, info: Fields) -> None:
        self.builder.name(info.get("id"))
        self.session.cwd = label(info.get("directory"))
        self.builder.note_time(self.builder.time(fields_of(info.get("time")).get("created")))
        if (title := label(info.get("title"))) and not _PLACEHOLDER.match(title):
            self.session.metadata["title"] = title

    def add_message(self, message: Fields) -> None:
        info = fields_of(message.get("info"))
        parts = [self.builder.message(part, "part") for part in items_of(message.get("parts"))]
        times, role = fields_of(info.get("time")), keyword(info.get("role"))
        self.builder.note_time(timestamp := self.builder.time(times.get("created")))
        self.builder.note_time(self.builder.time(times.get("completed")))
        if role == "user":
            self._add_input(parts, timestamp)
        elif role == "assistant":
            self._add_response(info, parts, timestamp)
        elif message:
            self.builder.note_roleless()

    def add_part(self, part: Fields, timestamp: datetime | None) -> None:
        """One of the agent's."""
        kind = keyword(part.get("type"))
        self.builder.note_time(timestamp)
        if kind == "text" and not is_true(part.get("synthetic")):
            self.builder.reply(without_reasoning(text_of(part.get("text"))), timestamp)
        elif kind == "tool":
            self._add_call(part, timestamp)

    def finish(self, child: Callable[[str], Session | None] = lambda _id: None) -> Session:
        for child_id, calls in self._tasks.items():
            if found := child(child_id) if child_id else None:
                _share_out(found, calls)
                if found.partial:
                    self.builder.note_incomplete_subagent()
            elif child_id or any(call.outcome == "ok" for call in calls):
                self.builder.note_absent_subagent()
        return self.builder.finish()

    def _add_input(self, parts: list[Fields], timestamp: datetime | None) -> None:
        typed, self._is_users_command = [], False
        for part in parts:
            kind, text = keyword(part.get("type")), text_of(part.get("text"))
            if kind == "subtask":  # a command that hands its text to a subagent
                typed.append(text_of(first(part, "prompt", "description")))
            elif kind != "text" or is_true(part.get("ignored")):
                continue
            elif is_true(part.get("synthetic")):
                self._add_synthetic(text)
            else:
                text, reminders = cut_tag(text, "system-reminder")
                self.builder.context("\n".join(reminders))
                typed.append(_unquoted(text.strip()))
        has_file = any(keyword(part.get("type")) == "file" for part in parts)
        if any(typed) or has_file:
            self.builder.prompt("\n\n".join(filter(None, typed)), timestamp)

    def _add_synthetic(self, text: str) -> None:
        self._is_users_command |= text.startswith(_USERS_COMMAND)
        if task := _TASK.match(text):
            for call in (call for call in self._tasks.get(task["id"], ()) if call.outcome == "running"):
                call.outcome, call.result = "ok" if task["state"] == "completed" else "failed", text
        self.builder.context(text)

    def _add_response(self, info: Fields, parts: list[Fields], timestamp: datetime | None) -> None:
        self.session.cwd = self.session.cwd or label(fields_of(info.get("path")).get("cwd"))
        is_users_command, self._is_users_command = self._is_users_command, False
        if is_true(info.get("summary")):
            self.builder.summary(text_of([part for part in parts if keyword(part.get("type")) == "text"]))
        elif is_users_command:
            for call in filter(None, map(call_in, parts)):
                self.builder.context(f"$ {text_of(call.params.get('command'))}\n{call.result or ''}")
        else:
            self.session.model = label(info.get("modelid")) or self.session.model
            for part in parts:
                self.add_part(part, timestamp)
            if error := fields_of(info.get("error")):
                self.builder.interrupt(for_good=keyword(error.get("name")) == "messageabortederror")

    def _add_call(self, part: Fields, timestamp: datetime | None) -> None:
        if (call := call_in(part)) is None:
            self.builder.note_skipped("A call names no tool")
            return
        state = fields_of(part.get("state"))
        call.timestamp = self.builder.time(fields_of(state.get("time")).get("start")) or timestamp
        self.builder.step(call)
        if is_rejected(call):
            self.builder.interrupt(for_good=False)
        if call.tool == "task":
            stated = _CHILD_ID.search(call.result or "")
            child_id = label(fields_of(state.get("metadata")).get("sessionid")) or (stated[1] if stated else None)
            self._tasks.setdefault(child_id, []).append(call)
            if (task := _TASK.match(call.result or "")) and task["state"] != "completed":
                call.outcome = "running" if task["state"] == "running" else "failed"


def _share_out(child: Session, calls: list[Action]) -> None:
    """A subagent that is resumed has a turn for each call."""
    if len(calls) > 1 and len(calls) == len(child.turns):
        for call, turn in zip(calls, child.turns, strict=True):
            call.subagent = child.model_copy(update={"turns": [turn]})
    else:
        calls[0].subagent = child


def _unquoted(text: str) -> str:
    """`opencode run` puts an argument with a space in quotes, and appends what it is piped."""
    if not text.startswith('"'):
        return text
    end = re.compile(r'(?<!\\)"').search(text, 1)
    if end is None or text[end.end() : end.end() + 1] not in ("", "\n"):
        return text
    return (text[1 : end.start()].replace('\\"', '"') + text[end.end() :]).strip()
