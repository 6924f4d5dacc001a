"""A task's messages as turns."""

import re
from datetime import datetime
from typing import Any

from agentscore_core.model.session import Action
from agentscore_core.readers.builder import SessionBuilder
from agentscore_core.readers.calls import call_of
from agentscore_core.readers.fields import Fields, cut_tag, fields_of, first, is_true, keyword, label, text_of
from agentscore_core.readers.formats.cline import results, user_text
from agentscore_core.readers.formats.cline.arguments import plain_calls
from agentscore_core.readers.formats.cline.waiting import Asked, Waiting
from agentscore_core.readers.formats.cline.xml_calls import TOOLS, pieces_of
from agentscore_core.readers.speech import report_in, without_reasoning
from agentscore_core.support.patterns import regex

FOLDER = r"# Current Work(?:ing|space) Directory \((.{1,1000}?)\) Files"

_REPLYING = frozenset({"attemptcompletion", "planmoderespond", "planmoderesponse", "actmoderespond", "submitandexit"})
_SUMMARISING = ("summarize_task", "condense")
_DELEGATING = ("use_subagents", "spawn_agent")
_INTERRUPTION = regex(r"\[Response interrupted by (user\]|API Error\])?[^\[\]]{0,200}\]?\s*$")
_NO_CALL = Asked("", None, [])
_MODEL = regex(r"^<model>(.{1,200})</model>", re.MULTILINE)


class Conversation:
    def __init__(self, messages: list[Any]) -> None:
        self.builder = SessionBuilder()
        self.session = self.builder.session
        self.session.framework = "cline"
        self.awaits_a_response = False
        self._waiting = Waiting()
        self._running: dict[str, Action] = {}
        self._timestamp: datetime | None = None
        self._typed: list[str] = []
        self._environments: list[str] = []
        self._tags_what_is_typed = False  # The versions with `<environment_details>` always do.
        # A fork's own tools are known by the headings of their results.
        headings = (user_text.HEADING.match(text_of([block])) for each in messages for block in _blocks(each))
        self._tools = TOOLS | {heading["tool"] for heading in headings if heading and "_" in heading["tool"]}

    def add(self, message: Fields) -> None:
        role, model = keyword(message.get("role")), fields_of(message.get("modelinfo"))
        self._timestamp = self.builder.time(message.get("ts"))
        self.builder.note_time(self._timestamp)
        self.session.model = label(first(model, "modelid", "id")) or self.session.model
        about = fields_of(message.get("metadata"))
        if is_true(message.get("issummary")) or keyword(about.get("kind")).startswith("compaction"):
            self.builder.summary(text_of(message.get("content")))
        elif role == "system" or is_true(message.get("istruncationmarker")):
            return
        elif role == "assistant":
            self._add_response(_blocks(message))
        elif role == "user":
            self._add_input(_blocks(message), is_injected=about.get("userrunspan") == 0)
        elif role:
            self.builder.note_unknown_role(role)
        elif "content" in message and keyword(message.get("type")) != "reasoning":
            self.builder.note_roleless()

    def _add_response(self, blocks: list[Fields]) -> None:
        if self.awaits_a_response:
            turns = self.session.turns
            if self._waiting.is_unanswered() and turns[-1].steps and not turns[-1].interrupted:
                self.builder.warn("The result of a call was not found, though the task went on.", partial=True)
            self._waiting.start_batch()
        self.awaits_a_response = False
        is_native = any(keyword(block.get("type")) == "tooluse" for block in blocks)
        for block in blocks:
            if keyword(block.get("type")) != "tooluse":
                self._add_text(text_of([block]), frozenset() if is_native else self._tools)
            elif call := call_of(block):
                self._add_call(call)
            else:
                self.builder.note_skipped("A call names no tool")

    def _add_text(self, text: str, tools: frozenset[str]) -> None:
        stop = _INTERRUPTION.search(text, max(len(text) - 300, 0))
        for piece in pieces_of(text[: stop.start()] if stop else text, tools):
            if isinstance(piece, Action):
                self._add_call(piece)
            else:
                said = cut_tag(piece, "thinking")[0].partition("<thinking>")[0].rpartition("</thinking>")[2]
                self.builder.reply(without_reasoning(said), self._timestamp)
        if stop and stop[1]:
            self.builder.interrupt(for_good=False)

    def _add_call(self, written: Action) -> None:
        written.timestamp = self._timestamp
        asked = Asked(written.tool, written.id, [])
        if (report := report_in(written, _REPLYING)) is not None:
            self.builder.reply(report, self._timestamp)
        elif written.tool in _SUMMARISING:
            self.builder.summary(text_of(written.params.get("context")))
        else:
            asked.calls.extend(plain_calls(written))
        for call in asked.calls:
            call.outcome = "unfinished"
            self.builder.step(call)
        self._waiting.add(asked)

    def _add_input(self, blocks: list[Fields], *, is_injected: bool) -> None:
        self.awaits_a_response = True
        texts = []
        for block in blocks:
            if keyword(block.get("type")) == "toolresult":
                self._add_native_result(block)
            else:
                texts.append(self._without_environment(text_of([block])))
        for heading, text in user_text.sections_of(texts):
            if heading:
                self._add_result(self._waiting.under(heading, text), text)
            elif skipped := user_text.SKIPPED.match(text):
                self._add_result(self._waiting.next_of(skipped["tool"]) or _NO_CALL, text)
            elif not user_text.is_reminder(text):
                self._add_notice(text, is_injected=is_injected)
        for environment in self._environments:
            results.add_terminal_output(self._running, environment)
        if self._typed:
            self.builder.prompt("\n\n".join(filter(None, self._typed)), self._timestamp)
        self._typed, self._environments = [], []

    def _add_notice(self, text: str, *, is_injected: bool) -> None:
        typed = None if is_injected else user_text.typed_in(text)
        if typed:
            self._typed.append(cut_tag(typed.text, "mode_notice")[0].strip())
        if not (typed or is_injected or self._tags_what_is_typed or user_text.is_notice(text)):
            self._typed.append(text.strip())
        elif text.startswith("[TASK RESUMPTION]"):
            self._waiting.start_batch()  # What was cut short gets no result.
        else:
            self.builder.context(typed.rest if typed else text)

    def _add_native_result(self, block: Fields) -> None:
        asked, content = self._waiting.with_id(label(block.get("tooluseid"))), block.get("content")
        if asked and asked.calls and (reports := results.reports_in(content)):
            shares = [[each] for each in reports] if len(asked.calls) > 1 else [reports]
            for call, share in zip(asked.calls, shares, strict=False):
                results.record_reports(call, share)
            return
        text = self._without_environment(text_of(content))
        heading = user_text.HEADING.match(text)
        self._add_result(asked, text[heading.end() :] if heading else text, is_error=is_true(block.get("iserror")))

    def _add_result(self, asked: Asked | None, text: str, *, is_error: bool = False) -> None:
        if asked is None:
            self.builder.note_stray_result()
        elif asked is not _NO_CALL and not asked.calls:  # The result of a reply is the user's answer to it.
            if asked.tool not in _SUMMARISING and (typed := user_text.typed_in(text)):
                self._typed.append(typed.text)
                self.builder.context(typed.rest if "<file_content" in typed.rest else "")
        elif feedback := user_text.feedback_in(text):
            self._typed.append(feedback)
        for call in (call for call in (asked.calls if asked else ()) if not call.has_result):
            results.record(call, text.strip(), is_error=is_error)
            if call.outcome == "running":
                self._running[text_of(call.params.get("command"))] = call
            if call.tool in _DELEGATING and call.outcome is None:
                self.builder.note_absent_subagent()

    def _without_environment(self, text: str) -> str:
        text, details = cut_tag(text, "environment_details")
        self._tags_what_is_typed |= bool(details)
        self._environments += details
        for environment in details:
            folder, model = re.search(FOLDER, environment), _MODEL.search(environment)
            self.session.cwd = self.session.cwd or (folder[1] if folder else None)
            self.session.model = model[1] if model else self.session.model
        return text


def _blocks(message: Any) -> list[Fields]:
    content = fields_of(message).get("content")
    parts = content if isinstance(content, list) else [content]
    return [{"text": part} if isinstance(part, str) else fields_of(part) for part in parts]
