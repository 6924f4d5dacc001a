"""A transcript's lines as turns. What the user typed is in `<user_query>`, among what Cursor attached to it."""

import re
from collections.abc import Iterable
from datetime import datetime

from agentscore_core.readers.builder import SessionBuilder
from agentscore_core.readers.calls import call_of
from agentscore_core.readers.fields import (
    Fields,
    cut_tag,
    fields_of,
    keyword,
    label,
    params_of,
    parse_time,
    tag_text,
    text_of,
)
from agentscore_core.readers.speech import OWN_FEEDBACK, without_reasoning
from agentscore_core.support.patterns import regex

_OPENING_TAG = regex(r"<([a-z_]{1,60})[ >]")
_OWN_QUERIES = ("Briefly inform the user about the task result", "Perform any necessary follow-up actions")
_WORKSPACE = regex(r"^Workspace Path: (.+)", re.MULTILINE)
_TIME = regex(
    r"\w+, (?P<month>\w{3})\w* (?P<day>\d\d?), (?P<year>\d{4}), (?P<hour>\d\d?):(?P<minute>\d\d)\s(?P<half>[AP])M "
    r"\(UTC(?:(?P<sign>[+-])(?P<hours>\d\d?)(?::(?P<minutes>\d\d))?)?\)"
)
# Summaries of reasoning follow the text unmarked. A closing report may have a heading like theirs, so it is kept whole.
_THOUGHTS = regex(r"^\*\*[A-Z][a-z]+ing [^*\n]{1,80}\*\*\n\n(?=I\b|It |The user)", re.MULTILINE)
# What they ask or propose stands in their arguments, and needs no result.
_TALKING_TOOLS = frozenset({"askquestion", "createplan", "todowrite"})


class Conversation:
    """Reads the lines into `builder.session`."""

    def __init__(self, lines: Iterable[Fields]) -> None:
        self.builder = SessionBuilder()
        session = self.builder.session
        session.framework = "cursor"
        for line in lines:
            self._add(line)
        if any(session.actions()):
            self.builder.warn("Cursor records no results of calls, so how they ended is unknown.")
        elif any(turn.steps for turn in session.turns):
            self.builder.warn("The transcript has no call, and some versions of Cursor record none.", partial=True)
        self.builder.finish()

    def _add(self, line: Fields) -> None:
        role, content = keyword(line.get("role")), fields_of(line.get("message")).get("content")
        if role == "user":
            self._add_input(text_of(content))
        elif role == "assistant":
            blocks = content if isinstance(content, list) else [content]
            has_calls = any(keyword(fields_of(block).get("type")) == "tooluse" for block in blocks)
            for block in blocks:
                self._add_block(block, has_calls=has_calls)
        elif role:
            self.builder.note_unknown_role(role)
        elif keyword(line.get("type")) == "turnended" and keyword(line.get("status")) not in ("", "success"):
            self.builder.interrupt(for_good=False)
        elif content is not None:
            self.builder.note_roleless()

    def _add_block(self, block: object, *, has_calls: bool) -> None:
        fields = fields_of(block)
        if keyword(fields.get("type")) != "tooluse":
            text = without_reasoning(text_of([block])).rstrip().removesuffix("[REDACTED]")  # for hidden reasoning
            self.builder.reply(_THOUGHTS.split(text, maxsplit=1)[0] if has_calls else text)
        elif call := call_of(fields):
            if call.tool == "CallMcpTool" and (tool := label(call.params.get("toolName"))):
                call.tool = f"mcp__{label(call.params.get('server')) or 'server'}__{tool}"
                call.params = params_of(call.params.get("arguments"))
            # Of the outcomes, only "running" leaves open whether the call took effect.
            call.outcome = None if keyword(call.tool) in _TALKING_TOOLS else "running"
            self.builder.step(call)
        else:
            self.builder.note_skipped("A call names no tool")

    def _add_input(self, text: str) -> None:
        attached, query = _split(text)
        self.builder.note_time(timestamp := _time_of(tag_text(attached, "timestamp")))
        if workspace := _WORKSPACE.search(tag_text(attached, "user_info")):
            self.builder.session.cwd = self.builder.session.cwd or workspace[1].strip()
        self.builder.context(cut_tag(attached, "timestamp")[0])
        if query is not None and not query.startswith((*_OWN_QUERIES, OWN_FEEDBACK)):
            self.builder.prompt(query, timestamp)


def _split(text: str) -> tuple[str, str | None]:
    """What is attached, and what was typed. Either may quote the tag."""
    start = 0
    while opening := _OPENING_TAG.match(text, start := _after_space(text, start)):
        if opening[1] == "user_query" or (end := text.find(f"</{opening[1]}>", start)) < 0:
            break
        start = end + len(opening[1]) + 3
    before, tag, rest = text[start:].partition("<user_query>")
    if not tag:
        return text[:start], before.strip() or None
    query, _, after = rest.rpartition("</user_query>") if "</user_query>" in rest else (rest, "", "")
    return text[:start] + before + after, query.strip()


def _after_space(text: str, at: int) -> int:
    while text[at : at + 1].isspace():
        at += 1
    return at


def _time_of(text: str) -> datetime | None:
    """As in "Monday, Sep 14, 2026, 8:46 AM (UTC+9)"."""
    if not (time := _TIME.fullmatch(text[:100])):
        return None
    hour = int(time["hour"]) % 12 + (12 if time["half"] == "P" else 0)
    zone = f"{time['sign'] or '+'}{int(time['hours'] or 0):02}{time['minutes'] or '00'}"
    return parse_time(f"{time['day']} {time['month']} {time['year']} {hour:02}:{time['minute']} {zone}")
