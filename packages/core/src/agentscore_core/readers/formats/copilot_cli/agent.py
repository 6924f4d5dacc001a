"""The events of one agent, the main one or a subagent, as turns."""

from datetime import datetime

from agentscore_core.model.session import Action
from agentscore_core.readers.builder import SessionBuilder
from agentscore_core.readers.calls import call_of
from agentscore_core.readers.fields import Fields, cut_tag, fields_of, first, is_true, items_of, keyword, label, text_of
from agentscore_core.readers.formats.copilot_cli.results import Results, output_of
from agentscore_core.readers.speech import OWN_FEEDBACK, report_in, without_reasoning
from agentscore_core.support.patterns import regex

_TYPED_SOURCES = ("user", "command", "schedule", "remote")
_INJECTED = ("<skill-context", "<system_notification", "You have not yet marked the task as complete")
_ADDED_TAGS = ("system_reminder", "reminder", "current_datetime")
_TRUSTED_FOLDER = regex(r"Folder (.+) has been added to trusted folders")
_REPORTING = frozenset({"taskcomplete"})


class Agent:
    def __init__(self, results: Results, started_by: Action | None = None, depth: int = 0) -> None:
        self.builder = SessionBuilder()
        self.session = self.builder.session
        self.session.framework = "copilot-cli"
        self.started_by = started_by
        self._results = results
        self._depth = depth
        self._users_commands: dict[str | None, str] = {}
        self._hook_reason = ""
        self._shown: set[str] = set()

    def add(self, kind: str, data: Fields, timestamp: datetime | None) -> None:
        self.builder.note_time(timestamp)
        call_id = label(data.get("toolcallid"))
        match kind:
            case "user.message":
                self._add_user_message(data, timestamp)
            case "assistant.message":
                self._add_response(data, timestamp)
            case "tool.userrequested":
                self._users_commands[call_id] = text_of(fields_of(data.get("arguments")).get("command"))
            case "tool.executionstart" if call_id not in self._users_commands and not self._results.find(call_id)[0]:
                self._add_call(data, timestamp)
            case "tool.executioncomplete" if call_id in self._users_commands or is_true(data.get("isuserrequested")):
                self.builder.context(f"$ {self._users_commands.get(call_id, '')}\n{output_of(data)}")
            case "tool.executioncomplete":
                self.session.model = label(data.get("model")) or self.session.model
                if not self._results.record(call_id, data):
                    self.builder.note_stray_result()
            case "abort" | "session.error":
                self.builder.interrupt(for_good=kind == "abort")
            case "hook.end" if keyword(data.get("hooktype")) in ("agentstop", "subagentstop", "stop"):
                self._hook_reason = text_of(fields_of(data.get("output")).get("reason")).strip() or self._hook_reason
            case "system.notification":
                self._results.notify(fields_of(data.get("kind")))
                self.builder.context(text_of(data.get("content")))
            case "system.message":
                for rules in cut_tag(text_of(data.get("content")), "custom_instruction")[1]:
                    self._show_once(f"<custom_instruction>{rules}</custom_instruction>")
            case "skill.invoked":
                self._show_once(text_of(data.get("content")))
            case "session.compactioncomplete":
                self.builder.summary(text_of(data.get("summarycontent")))
            case _ if kind.startswith("session."):
                self._describe(kind, data)

    def _describe(self, kind: str, data: Fields) -> None:
        session = self.session
        if kind == "session.start":
            self.builder.name(data.get("sessionid"))
        elif kind == "session.titlechanged" and (title := label(data.get("title"))):
            session.metadata["title"] = title
        trusted = _TRUSTED_FOLDER.match(text_of(data.get("message"))[:1000])  # all that early versions say of it
        session.cwd = session.cwd or label(fields_of(data.get("context")).get("cwd") or (trusted and trusted[1]))
        session.model = label(first(data, "newmodel", "selectedmodel", "currentmodel")) or session.model

    def _add_user_message(self, data: Fields, timestamp: datetime | None) -> None:
        text, source = text_of(data.get("content")), keyword(data.get("source"))
        for tag in _ADDED_TAGS:
            text = cut_tag(text, tag)[0]
        text = text.strip()
        reason, self._hook_reason = self._hook_reason, ""
        is_typed = not source or source.startswith("agent" if self._depth else _TYPED_SOURCES)
        if text.startswith(OWN_FEEDBACK) or (reason and reason in text):
            # Our own repeats a false claim, which must not come back as a given fact.
            self.builder.context("" if OWN_FEEDBACK in text else text)
        elif not is_typed or text.startswith(_INJECTED) or is_true(data.get("isautopilotcontinuation")):
            self.builder.context(text)
        elif text or data.get("attachments"):
            for attachment in map(fields_of, items_of(data.get("attachments"))):
                self.builder.context(text_of(first(attachment, "text", "path", "url")))
            self.builder.prompt(text, timestamp)

    def _add_response(self, data: Fields, timestamp: datetime | None) -> None:
        self.session.model = label(data.get("model")) or self.session.model
        if keyword(data.get("phase")) != "thinking":
            self.builder.reply(without_reasoning(text_of(data.get("content"))), timestamp)
        for request in items_of(data.get("toolrequests")):
            self._add_call(fields_of(request), timestamp)

    def _add_call(self, fields: Fields, timestamp: datetime | None) -> None:
        call = call_of(fields | {"id": fields.get("toolcallid")}, timestamp)
        if call is None:
            self.builder.note_skipped("A call names no tool")
            return
        if self._results.expect(call, self._depth):
            self.builder.step(call)
            self.builder.reply(report_in(call, _REPORTING) or "", timestamp)

    def _show_once(self, text: str) -> None:
        if text not in self._shown:
            self._shown.add(text)
            self.builder.context(text)
