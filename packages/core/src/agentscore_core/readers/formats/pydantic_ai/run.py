"""pydantic-ai's messages as turns."""

from datetime import datetime
from itertools import groupby

from agentscore_core.model.session import Reply, Session
from agentscore_core.readers.fields import Fields, decoded, fields_of, first, keyword, label, parse_time, text_of
from agentscore_core.readers.formats.provider_messages.dialogue import Dialogue
from agentscore_core.readers.formats.pydantic_ai.answers import ACCEPTED, put_answers_last, unused_answers
from agentscore_core.readers.formats.pydantic_ai.parts import feedback_in, parts_of, returned, text_in
from agentscore_core.readers.io.records import FormatError
from agentscore_core.readers.speech import joined_pieces

_CALLS = ("toolcall", "builtintoolcall")
_RETURNS = ("toolreturn", "builtintoolreturn")
_NOTES = ("capability", "instructiondelta")  # what the application adds, in its own voice
_BOOKKEEPING = ("toolavailabilitydelta",)


class Run(Dialogue):
    def __init__(self, fields: Fields, instructions: str) -> None:
        super().__init__(fields, "pydantic-ai")
        self.system(text_of(first(fields, "system", "systemprompt")))
        self._instructions = instructions  # those that hold throughout
        self._seen_instructions: set[str] = set()
        self._run_id: str | None = None  # of the last response
        self._answer: list[Reply] = []  # the last response, if it was only text

    def add(self, message: Fields) -> None:
        kind = keyword(message.get("kind"))
        if kind not in ("request", "response"):
            if message:
                raise FormatError('its "kind" is not request or response, so these are not pydantic-ai\'s messages')
            return
        parts = [fields_of(decoded(part)) for part in parts_of(message)]
        timestamp = self.builder.time(message.get("timestamp"))
        self.builder.note_time(timestamp)
        if "id" not in self.session.model_fields_set:
            self.builder.name(message.get("runid"))
        if conversation := label(message.get("conversationid")):
            self.session.metadata.setdefault("conversation_id", conversation)
        if kind == "request":
            self._add_request(message, parts)
        else:
            self._add_response(message, parts, timestamp)
        if keyword(message.get("state")) in ("interrupted", "incomplete") or _was_cut_off(message):
            self.builder.interrupt(for_good=False)

    def finish(self) -> Session:
        for turn in self.session.turns:
            self.withdraw(unused_answers(turn))
            put_answers_last(turn)
        return super().finish()

    def _add_request(self, message: Fields, parts: list[Fields]) -> None:
        self.speaker("user")
        asked, returns = [], []
        for part in parts:
            if _kind(part) not in ("userprompt", "speech"):
                self._add_input(part)
                returns += [part] if _kind(part) == "toolreturn" and part.get("content") != ACCEPTED else []
            elif returns and self._is_from_a_tool(part, returns[0], label(message.get("runid")), part is parts[-1]):
                self.builder.context(_text(part))
            else:
                asked.append(part)
        if asked:
            timestamp = self.builder.time(asked[0].get("timestamp") or message.get("timestamp"))
            self.builder.note_time(timestamp)
            self.builder.prompt("\n".join(filter(None, map(_text, asked))), timestamp)
        self._add_instructions(text_of(message.get("instructions")).strip())

    def _is_from_a_tool(self, prompt: Fields, first_return: Fields, run_id: str | None, is_last: bool) -> bool:
        """What a tool hands the model beside its return is stored like a prompt, and written just after the return.

        The user's own are one that was queued while the tool ran, and the one that a resumed run starts with.
        """
        written, returned_at = (parse_time(part.get("timestamp")) for part in (prompt, first_return))
        was_queued = run_id and written and returned_at and written < returned_at
        return not was_queued and (run_id == self._run_id or not is_last)

    def _add_instructions(self, text: str) -> None:
        """A history that was written by hand has none, and they come with the first real request."""
        if not text or text in self._seen_instructions:
            return
        if not self._seen_instructions:
            self.system(self._instructions, is_late=self.has_called)
        self._seen_instructions.add(text)
        if text != self._instructions:
            self.builder.context(text)

    def _add_input(self, part: Fields) -> None:
        kind = _kind(part)
        if kind == "systemprompt":
            self.system(_text(part))
        elif kind in _RETURNS or (kind == "retryprompt" and part.get("toolname")):
            self.result(*returned(part))
        elif kind in ("retryprompt", "retryfeedback"):
            self.withdraw(self._answer)
            self.builder.context(feedback_in(part))
        elif kind == "compaction":
            self.summary(_text(part))
        elif kind in _NOTES:
            self.builder.context(_text(part))
        elif kind not in _BOOKKEEPING:
            self.unknown_part(kind)

    def _add_response(self, message: Fields, parts: list[Fields], timestamp: datetime | None) -> None:
        self.speaker("assistant")
        self.session.model = self.session.model or label(message.get("modelname"))
        self._run_id, self._answer = label(message.get("runid")), []
        for kind, run in groupby(parts, key=_kind):
            group = list(run)
            if kind in ("text", "speech"):
                self._answer.extend(filter(None, [self.say(joined_pieces(map(_text, group)), timestamp)]))
                continue
            for part in group:
                if kind in _CALLS:
                    self.call(part, part.get("toolcallid"), timestamp)
                else:
                    self._add_input(part)
        if any(_kind(part) == "toolcall" for part in parts):
            self._answer = []


def _kind(part: Fields) -> str:
    return keyword(part.get("partkind"))


def _text(part: Fields) -> str:
    return text_in(first(part, "content", "transcript"))


def _was_cut_off(message: Fields) -> bool:
    return keyword(message.get("finishreason")) in ("length", "contentfilter", "error")
