"""Prompts and replies. Most are stored twice, as an item and as an event, and most user items are not the user's."""

import re
from datetime import datetime
from typing import Any

from agentscore_core.model.session import Action, Reply
from agentscore_core.readers.builder import SessionBuilder
from agentscore_core.readers.fields import cut_tag, tag_text, text_of
from agentscore_core.readers.speech import OWN_FEEDBACK, without_reasoning
from agentscore_core.support.patterns import regex

MESSAGE_TOOL = "send_message_to_user_async"

_OPENING_TAG = regex(r"<([a-z_]{1,40})[ >]")
_INJECTED_OPENINGS = (
    "# AGENTS.md instructions",
    "<user_instructions>",
    "<skill>",
    "Another language model started to solve this problem",
    "Warning: apply_patch was requested via",
    "Warning: The maximum number of unified exec processes",
)
_EDITOR_OPENINGS = (
    "# Context from my IDE setup",
    "# Files mentioned by the user",
    "# In app browser",
    "# Selected text",
)
_REQUEST_HEADING = regex(r"^## My request(?: for Codex)?:", re.MULTILINE)
_IMAGE_MARKER = regex(r"</?image(?: name=[^>]{0,400})?>")


def as_replies(steps: list[Action | Reply]) -> list[Action | Reply]:
    """The steps, with a reply for each message that a script sent to the user, unless an event gave it already."""
    said = {step.text for step in steps if isinstance(step, Reply)}
    kept: list[Action | Reply] = []
    for step in steps:
        if not (isinstance(step, Action) and step.tool == MESSAGE_TOOL and step.outcome not in ("failed", "denied")):
            kept.append(step)
        elif (text := text_of(step.params.get("message")).strip()) and text not in said:
            kept.append(Reply(text=text, timestamp=step.timestamp))
    return kept


class Messages:
    """Only a user item with an event is a prompt, except in a rollout that has had no such event."""

    def __init__(self, builder: SessionBuilder) -> None:
        self._builder = builder
        self.is_subagent = False
        self._is_working = False
        self._has_prompt_events = False
        self._unconfirmed: list[tuple[str, datetime | None]] = []
        self._announced_prompt: str | None = None
        self._announced_replies: list[tuple[str, datetime | None]] = []
        self._has_just_replied = False
        self._sent: set[str | None] = set()

    def user_item(self, content: Any, timestamp: datetime | None) -> None:
        parts = [text_of([part]).strip() for part in (content if isinstance(content, list) else [content])]
        own = [part for part in parts if not (_IMAGE_MARKER.fullmatch(part) or self._add_injected(part))]
        if own and (text := text_of(own)) != self._announced_prompt:
            self._unconfirmed.append((text, timestamp))

    def user_event(self, text: str, timestamp: datetime | None) -> None:
        if (text := text.strip()).startswith(("<user_instructions>", "<environment_context>", "<hook_prompt")):
            return
        self._flush_replies()
        for other, _ in self._unconfirmed:
            if text not in other:
                self._builder.context(other)
        self._unconfirmed, self._has_prompt_events = [], True
        self._prompt(text, timestamp)
        self._announced_prompt = text

    def assistant_item(self, content: Any, timestamp: datetime | None) -> None:
        self._announced_replies = []
        self.before_step()
        self._builder.reply(cut_tag(without_reasoning(text_of(content)), "oai-mem-citation")[0], timestamp)
        self._has_just_replied = True

    def assistant_event(self, text: str, timestamp: datetime | None) -> None:
        """The event stands in for the item only if that never comes."""
        if not self._has_just_replied:
            self.before_step()
        self._announced_replies = [] if self._has_just_replied else [(text, timestamp)]

    def sent(self, call_id: str | None, text: str, timestamp: datetime | None) -> None:
        """A message in the middle of the work is a call, and an event of the same id."""
        if call_id is None or call_id not in self._sent:
            self._sent.add(call_id)
            self._announced_replies = [each for each in self._announced_replies if each[0].strip() != text.strip()]
            self.flush()
            self.assistant_item(text, timestamp)

    def was_sent(self, call_id: str | None) -> bool:
        return call_id is not None and call_id in self._sent

    def before_step(self) -> None:
        self.flush()
        self._is_working, self._has_just_replied, self._announced_prompt = True, False, None

    def end_turn(self, *, interrupted: bool) -> None:
        self.flush()
        # A shell escape or a compaction can be interrupted too, after the last turn has ended well.
        if interrupted and self._is_working:
            self._builder.interrupt(for_good=True)
        self._is_working, self._announced_prompt = False, None

    def flush(self) -> None:
        self._flush_replies()
        unconfirmed, self._unconfirmed = self._unconfirmed, []
        for text, timestamp in unconfirmed:
            if self._has_prompt_events:
                self._builder.context(text)
            else:
                self._prompt(text, timestamp)

    def _flush_replies(self) -> None:
        for text, timestamp in self._announced_replies:
            self._builder.reply(text, timestamp)
        self._announced_replies = []

    def _prompt(self, text: str, timestamp: datetime | None) -> None:
        self._is_working, self._has_just_replied = True, False
        if self.is_subagent:
            self._builder.context(text)
            return
        if text.startswith(_EDITOR_OPENINGS) and (heading := _REQUEST_HEADING.search(text)):
            self._builder.context(text[: heading.start()])
            text = text[heading.end() :].strip()
        self._builder.prompt(text, timestamp)

    def _add_injected(self, text: str) -> bool:
        """Deal with text that its wording shows to be Codex's. False if it is not."""
        tag = opening[1] if (opening := _OPENING_TAG.match(text)) else ""
        if tag == "environment_context":
            session = self._builder.session
            session.cwd = session.cwd or tag_text(text, "cwd") or None
        elif tag == "turn_aborted":
            self.end_turn(interrupted=True)
        elif tag == "hook_prompt":
            # Our own repeats a false claim, which must not come back as a given fact.
            self._builder.context("" if OWN_FEEDBACK in text else text)
        elif text.startswith(_INJECTED_OPENINGS) or ("_" in tag and text.endswith(f"</{tag}>")):
            self._builder.context(text)
        else:
            return False
        return True
