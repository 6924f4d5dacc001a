"""Gemini's parts as turns. Gemini CLI stores the same parts, in messages of its own."""

from datetime import datetime
from typing import Any

from agentscore_core.model.session import Action, Session
from agentscore_core.readers.builder import SessionBuilder
from agentscore_core.readers.calls import OpenCalls, call_of
from agentscore_core.readers.fields import Fields, decoded, fields_of, is_true, keyword, label, text_of
from agentscore_core.readers.formats.gemini import prompts
from agentscore_core.readers.formats.gemini.results import Results, record_execution
from agentscore_core.readers.speech import joined_pieces

_NOT_TEXT = frozenset(
    """functioncall functionresponse inlinedata filedata executablecode codeexecutionresult toolcall toolresponse
    thought thoughtsignature videometadata""".split()
)


def parts_of(content: Any) -> list[Fields]:
    """The SDKs take one part for a list of them, and a string for a text part. They dump unset fields as null."""
    if isinstance(content, str) and '"function' in content[:2000] and _are_parts(value := decoded(content)):
        content = value
    if isinstance(content, dict):
        content = fields_of(content).get("parts", content)
    items = content if isinstance(content, list) else [content]
    parts = (fields_of(item) if isinstance(item, dict | None) else {"text": item} for item in items)
    return [{name: value for name, value in part.items() if value is not None} for part in parts]


def _are_parts(value: Any) -> bool:
    """Whether JSON in a string is a message's parts, with a call or a result among them."""
    parts = [fields_of(item) for item in (value if isinstance(value, list) else [value])]
    has_call = any("name" in fields_of(part.get("functioncall") or part.get("functionresponse")) for part in parts)
    return has_call and all(part and is_readable(part) for part in parts)


def is_readable(part: Fields) -> bool:
    if part.get("text"):
        return bool(text_of(part["text"]))
    calls = (part[name] for name in ("functioncall", "functionresponse") if name in part)
    return not part or "text" in part or (not _NOT_TEXT.isdisjoint(part) and all(isinstance(c, dict) for c in calls))


def visible_texts(parts: list[Fields]) -> list[str]:
    return [text_of(part["text"]) for part in parts if "text" in part and not is_true(part.get("thought"))]


class Conversation:
    def __init__(self, *, is_cli: bool = False, is_subagent: bool = False) -> None:
        self.builder = SessionBuilder()
        self.results = Results()
        self._is_cli = is_cli
        self._is_subagent = is_subagent
        self.open_calls = OpenCalls()
        self._is_models_turn = False
        self._answered_tools: set[str | None] = set()
        self._said: list[str] = []
        self._said_at: datetime | None = None

    def add_user_parts(self, parts: list[Fields], timestamp: datetime | None = None) -> None:
        self.end_reply()
        self._is_models_turn = False
        responses = [fields_of(part["functionresponse"]) for part in parts if "functionresponse" in part]
        for response in responses:
            self._add_response(response)
        texts = visible_texts(parts)
        if setup := next(filter(prompts.is_setup, texts), None):  # A saved chat of Gemini CLI is plain contents.
            self._is_cli = True
            self.builder.session.framework = "gemini-cli"
            self.builder.session.cwd = self.builder.session.cwd or prompts.folder_in(setup)
        prompt, context = "\n".join(texts).strip(), list[str]()
        if self._is_cli:
            prompt, context = prompts.split_user_text(texts, has_results=bool(responses))
        for text in context:
            if prompts.is_summary(text):
                self.add_summary(text)
            else:
                self.results.notify(text)
                self.builder.context(text)
        is_only_media = not (texts or responses) and any("inlinedata" in part or "filedata" in part for part in parts)
        if self._is_subagent:
            self.builder.context(prompt)
        elif prompt or (is_only_media and not self._is_cli):
            self.builder.prompt(prompt, timestamp)

    def add_summary(self, text: str) -> None:
        if not self.builder.session.turns:
            self.builder.warn("The log continues an earlier one, whose calls it lacks.", partial=True)
        self.builder.context(text)

    def add_model_parts(self, parts: list[Fields], timestamp: datetime | None = None) -> None:
        if not self._is_models_turn:
            self.open_calls.start_batch()
            self._answered_tools = set()
        self._is_models_turn = True
        for part in parts:
            self._say("".join(visible_texts([part])), timestamp)
            if "functioncall" in part:
                self.add_call(fields_of(part["functioncall"]), timestamp)
            elif "functionresponse" in part:
                self._add_response(fields_of(part["functionresponse"]))
            elif "executablecode" in part:
                self.add_call({"name": "code_execution", "args": part["executablecode"]}, timestamp)
            elif "codeexecutionresult" in part:
                call = self.open_calls.find(None, "code_execution")
                if call and call.tool == "code_execution":
                    record_execution(call, fields_of(part["codeexecutionresult"]))
                else:
                    self.builder.note_stray_result()

    def add_call(self, fields: Fields, timestamp: datetime | None) -> Action | None:
        self.end_reply()
        if call := call_of(fields, timestamp):
            self.open_calls.add(call)
            self.builder.step(call)
            self._answered_tools.update([call.tool] if keyword(fields.get("status")) else [])
        else:
            self.builder.warn("A call that names no tool was skipped.", partial=True)
        return call

    def end_reply(self) -> None:
        text, self._said = joined_pieces(self._said), []
        if not (self._is_cli and prompts.is_canned(text)):
            self.builder.reply(text, self._said_at)

    def finish(self) -> Session:
        self.end_reply()
        self.results.finish()
        return self.builder.finish()

    def _say(self, text: str, timestamp: datetime | None) -> None:
        if text:
            self._said.append(text)
            self._said_at = timestamp

    def _add_response(self, response: Fields) -> None:
        call_id, tool = label(response.get("id")), label(response.get("name"))
        call = self.open_calls.find(call_id, tool)
        if call and (tool in (call.tool, None) or (call_id and call_id == call.id)):
            self.results.record(call, response.get("response"))
        elif not (self.open_calls.knows(call_id) or (tool in self._answered_tools and call_id is None)):
            self.builder.context(str(response.get("response") or ""))
            self.builder.note_stray_result()
