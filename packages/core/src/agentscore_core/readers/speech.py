"""What a model says to the user, in any format: its text without its reasoning, and a report handed in by a tool."""

import json
from collections.abc import Iterable

from agentscore_core.model.answer_calls import ANSWER_TOOL_PREFIX, ANSWER_TOOLS
from agentscore_core.model.session import Action
from agentscore_core.readers.fields import cut_tag, fields_of, first, keyword, text_of

OWN_FEEDBACK = "AgentScore compared this turn with its tool calls"
"""How the stop hook's message opens. Hosts keep it in transcripts as a user's message, so it can't change."""
REPORTING_TOOLS = ANSWER_TOOLS | {"marktaskcomplete"}
_REPORT_KEYS = ("answer", "finalanswer", "message", "response", "result", "summary", "finalthought", "input")


def without_reasoning(text: str) -> str:
    """Open models write it into the message. It may be cut off, and a chat template may hold the opening tag."""
    text = cut_tag(text, "think")[0]
    return "" if text.lstrip().startswith("<think>") else text.rpartition("</think>\n")[2]


def joined_pieces(texts: Iterable[str]) -> str:
    """Streams and citations break a reply anywhere, and whole sentences may come as pieces of their own."""
    pieces: list[str] = []
    for text in filter(None, texts):
        is_new_sentence = pieces and pieces[-1].endswith((".", "!", "?")) and text[0].isupper()
        pieces.append(f"\n{text}" if is_new_sentence else text)
    return "".join(pieces)


def report_in(call: Action, tools: frozenset[str] = REPORTING_TOOLS) -> str | None:
    """The final report, if this is a call that hands one in."""
    if keyword(call.tool) not in tools and not call.tool.startswith(ANSWER_TOOL_PREFIX):
        return None
    report = first(fields_of(call.params), *_REPORT_KEYS)
    return json.dumps(report, ensure_ascii=False) if isinstance(report, dict | list) else text_of(report)
