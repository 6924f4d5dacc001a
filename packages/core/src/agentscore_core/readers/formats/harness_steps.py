"""What the benchmark harnesses' readers share: the order of a response's steps, and the text of a result."""

from datetime import datetime
from typing import Any

from agentscore_core.model.session import Action
from agentscore_core.readers.builder import SessionBuilder
from agentscore_core.readers.fields import fields_of, keyword, text_of
from agentscore_core.readers.speech import REPORTING_TOOLS, report_in, without_reasoning
from agentscore_core.support.patterns import regex

_CLOSING_TOOLS = REPORTING_TOOLS | {"submit"}  # Outside a harness, that may well submit a form.
_PART_TYPES = frozenset({"text", "inputtext", "outputtext", "image", "imageurl", "audio", "video", "document"})
_BASE64 = regex(r"(?<![A-Za-z0-9+/])(?=[A-Za-z0-9+/]{1000})[A-Za-z0-9+/]+={0,2}")


def add_response(builder: SessionBuilder, text: str, calls: list[Action], timestamp: datetime | None = None) -> None:
    """A model's text and its calls. Text beside a final report closes the run with it, so both follow the calls."""
    text = without_reasoning(text)
    reports = [report for call in calls if (report := (report_in(call, _CLOSING_TOOLS) or "").strip())]
    if not reports:
        builder.reply(text, timestamp)
    for call in calls:
        builder.step(call)
    for report in reports:
        if report not in text:
            builder.reply(report, timestamp)
    if reports:
        builder.reply(text, timestamp)


def closes_the_run(call: Action) -> bool:
    """Such a call gets no result, since the run is over."""
    return keyword(call.tool) in _CLOSING_TOOLS


def result_of(content: Any) -> Any:
    """Content parts become text, without embedded media. Any other JSON is the tool's own data."""
    is_parts = isinstance(content, list) and all(keyword(fields_of(p).get("type")) in _PART_TYPES for p in content)
    if is_parts or content is None or isinstance(content, str):
        return _BASE64.sub("", text_of(content))
    return content


def set_exit_code(call: Action, code: int | None) -> None:
    if code is not None:
        call.exit_code, call.outcome = code, "failed" if code else "ok"
