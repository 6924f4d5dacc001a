"""Converse messages as turns, without what Strands writes in the user's or the model's name."""

import json
from datetime import datetime
from itertools import groupby

from agentscore_core.model.session import Action, Session
from agentscore_core.readers.fields import Fields, cut_tag, fields_of, first, keyword, text_of
from agentscore_core.readers.formats.bedrock.blocks import blocks_of, material_in, result_in, spoken, text_in
from agentscore_core.readers.formats.provider_messages.dialogue import Dialogue
from agentscore_core.readers.io.records import FormatError
from agentscore_core.readers.speech import joined_pieces
from agentscore_core.support.patterns import regex

_NUDGE = "You must format the previous response as structured output."
_SUMMARIES = ("## Conversation Summary", "[Summarized: ", "[Dropped: earlier messages", "[... earlier messages elided")
_DIRECT_CALL = regex(r"agent\.tool\.\S+ direct tool call\.")
_FILLER = regex(r"\[blank text\]|agent\.tool\.\S+ was called\.")
_STOPPED = ("Cancelled by user", "Interrupted")
_BOOKKEEPING = frozenset({"tooladdition", "toolremoval"})


class Conversation(Dialogue):
    def __init__(self, fields: Fields) -> None:
        super().__init__(fields, None)
        self._answers: list[Action] = []  # the calls by which Strands took a structured output

    def add(self, message: Fields) -> None:
        timestamp = self.builder.time(first(message, "createdat", "timestamp"))
        self.builder.note_time(timestamp)
        if message.get("role") is None and message.get("message"):  # as Strands stores it
            message = fields_of(message.get("redactmessage") or message["message"])
        role, blocks = keyword(message.get("role")), blocks_of(message.get("content"))
        self.speaker(role)
        if message.get("toolcalls") or message.get("parts"):
            raise FormatError("it has another format's content, so these are not Converse messages")
        if role == "assistant":
            self._add_response(blocks, timestamp)
        elif role == "user":
            self._add_input(blocks, timestamp)
        elif role == "system":
            self.system(text_in(blocks))
        elif role or blocks:
            raise FormatError('its "role" is not user, assistant or system')
        elif message:
            self.builder.note_roleless()

    def finish(self) -> Session:
        tools = {call.tool for call in self._answers}
        self.withdraw(call for call in self.session.actions() if call.tool in tools)
        return super().finish()

    def _add_response(self, blocks: list[Fields], timestamp: datetime | None) -> None:
        for is_text, run in groupby(blocks, key=lambda block: bool(spoken(block))):
            group = list(run)
            if not is_text:
                for block in group:
                    self._add_block(block, timestamp)
                continue
            is_cited = any("citationscontent" in block for block in group)
            text = joined_pieces(map(spoken, group)) if is_cited else text_in(group)
            if text in _STOPPED:
                self.builder.interrupt(for_good=False)
            elif not _FILLER.fullmatch(text):
                self.say(cut_tag(text, "thinking")[0], timestamp)  # Nova models think aloud in that tag.

    def _add_input(self, blocks: list[Fields], timestamp: datetime | None) -> None:
        asked = []
        if any(_DIRECT_CALL.match(spoken(block)) for block in blocks):  # The program calls a tool, not the agent.
            self.builder.prompt(text_in(blocks), timestamp)
            self.session.turns[-1].history = True
            return
        for block in blocks:
            text = spoken(block)
            if not text:
                self._add_block(block, timestamp)
            elif text.lstrip().startswith(_SUMMARIES):
                self.summary(text)
            elif text == _NUDGE or "offloaded" in block:
                self.builder.context(text)
            elif not _FILLER.fullmatch(text):
                asked.append(text)
        is_only_media = blocks and all(block.keys() & {"image", "video", "audio", "document"} for block in blocks)
        if asked or is_only_media:
            self.builder.prompt("\n".join(asked), timestamp)

    def _add_block(self, block: Fields, timestamp: datetime | None) -> None:
        if "tooluse" in block:
            use = fields_of(block["tooluse"])
            self.call(use, use.get("tooluseid"), timestamp)
        elif "toolresult" in block:
            call = self.result(*result_in(fields_of(block["toolresult"])))
            if call and call.result == f"Successfully validated {call.tool} structured output":
                self._answers.append(call)
                self.say(json.dumps(call.params, ensure_ascii=False), timestamp)
        elif "summary" in block:
            self.summary(text_of(block["summary"]))
        elif material := material_in(block):
            self.builder.context(material)
        elif _BOOKKEEPING.isdisjoint(block):
            self.unknown_part(keyword(block.get("type")) or " ".join(block))
