"""The text of a user message: results under their headings, Cline's own reminders, and what a person typed."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from agentscore_core.readers.fields import decoded, fields_of, text_of
from agentscore_core.support.patterns import regex

HEADING = regex(r"\[(?P<tool>\w+)(?P<subject> (?:for|in|to) .{0,20000}?)?\] Result:\n?", re.DOTALL)
SKIPPED = regex(r"(?:Skipping tool|Tool) \[(?P<tool>\w+)[^\n]{0,2000}(?:was not executed|due to user rejecting)")

_TYPED = regex(r"<(task|feedback|answer|user_message|user_input|user_command)(?: [^<>\n]{0,200})?>")
_INSTRUCTIONS = "</explicit_instructions>"
# The results in which the user has a say. In any other, the tags are a file's or a page's.
_ANSWERED = (
    "The user denied",
    "The user approved",
    "The user provided",
    "The user has provided",
    "Command is still running",
)
_NOTICES = (
    *_ANSWERED[1:4],
    "[TASK RESUMPTION]",
    "New instructions for task continuation",
    "New message to respond to",
    "You seem to be having trouble",
    "Files attached by the user",
    "<explicit_instructions",
    "<hook_context",
)
_REMINDER = regex(r"\s*# (?:TODO LIST|task_progress|[^\n]{0,40}\btask_progress)")


class Typed(NamedTuple):
    text: str
    rest: str  # what stood around it


def typed_in(text: str) -> Typed | None:
    """A slash command's instructions, which come first, may quote the tags."""
    if not (opening := _TYPED.search(text, text.find(_INSTRUCTIONS) + 1)):
        return None
    closing = f"</{opening[1]}>"
    end = text.find(closing, opening.end())
    end = len(text) if end < 0 else end
    return Typed(text[opening.end() : end].strip(), text[: opening.start()] + text[end + len(closing) :])


def feedback_in(result: str) -> str | None:
    """What the user wrote on approving or refusing a call."""
    if result.startswith('{"status"'):
        return text_of(fields_of(decoded(result.partition("\n")[0])).get("feedback")) or None
    typed = typed_in(result) if result.startswith(_ANSWERED) else None
    return typed.text if typed else None


def is_reminder(text: str) -> bool:
    return bool(_REMINDER.match(text)) or text.startswith(("[ERROR] You did not use", "[SYSTEM]"))


def is_notice(text: str) -> bool:
    return text.startswith(_NOTICES) or is_reminder(text)


def sections_of(blocks: list[str]) -> Iterator[tuple[re.Match[str] | None, str]]:
    """Each result with its heading, and other text with none. Early versions give a heading a block of its own."""
    heading: re.Match[str] | None = None
    body: list[str] = []
    for text in filter(str.strip, blocks):
        found = HEADING.match(text)
        is_more = not (found or SKIPPED.match(text) or is_reminder(text)) and (not body or not is_notice(text))
        if heading and is_more:
            body.append(text)
            continue
        if heading:
            yield heading, "\n".join(body)
        heading, body = found, list(filter(None, [text[found.end() :]])) if found else []
        if not found:
            yield None, text
    if heading:
        yield heading, "\n".join(body)
