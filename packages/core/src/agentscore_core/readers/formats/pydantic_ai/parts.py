"""What pydantic-ai's parts hold: text among media, and how a call ended."""

import json
from typing import Any

from agentscore_core.model.session import RecordedOutcome
from agentscore_core.readers.fields import Fields, decoded, fields_of, keyword, label, text_of
from agentscore_core.readers.flags import ending_of
from agentscore_core.readers.formats.provider_messages import Output, output_of

_MEDIA = frozenset("binary imageurl audiourl videourl documenturl uploadedfile".split())
_OUTCOMES: dict[str, RecordedOutcome] = {
    "failed": "failed",
    "retried": "failed",
    "denied": "denied",
    "interrupted": "unfinished",
    "skipped": "failed",
}
# Before a return had an `outcome`, only its stock text told that the tool had not run.
_STOCK_TEXTS: dict[str, RecordedOutcome] = {
    "The tool call was denied.": "denied",
    "Tool not executed - ": "failed",
    "Output tool not used - ": "failed",
}


def parts_of(message: Fields) -> list[Any]:
    parts = decoded(message.get("parts"))
    return parts if isinstance(parts, list) else [parts]


def text_in(content: Any) -> str:
    """Of a string, or a list of strings, tagged texts and media."""
    items = content if isinstance(content, list) else [content]
    return text_of(
        [fields_of(item).get("content", item) if isinstance(item, dict) else text_of(item) for item in items]
    )


def feedback_in(part: Fields) -> str:
    """Why the model is asked to try again: a sentence, or pydantic's list of errors."""
    content = part.get("content")
    return content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)


def returned(part: Fields) -> tuple[Output, RecordedOutcome | None]:
    content = _without_media(part.get("content"))
    output = output_of(content)
    output.call_id, output.tool = label(part.get("toolcallid")), label(part.get("toolname"))
    if keyword(part.get("partkind")) == "retryprompt":
        return output, "failed"
    if outcome := _OUTCOMES.get(keyword(part.get("outcome"))):
        return output, outcome
    if keyword(part.get("outcome")) not in ("", "success"):
        output.ending = ending_of({"outcome": part["outcome"]})
    text = content if isinstance(content, str) else ""
    return output, next((outcome for opening, outcome in _STOCK_TEXTS.items() if text.startswith(opening)), None)


def _without_media(content: Any) -> Any:
    if isinstance(content, list):
        return [_without_media(item) for item in content if not _is_media(item)]
    if _is_media(content):
        return ""
    return {key: _without_media(item) for key, item in content.items()} if isinstance(content, dict) else content


def _is_media(value: Any) -> bool:
    fields = fields_of(value)
    return keyword(fields.get("kind")) in _MEDIA and not fields.keys().isdisjoint(("data", "url", "fileid"))
