"""Converse's content blocks. Each is named by its one key, as in `{"toolUse": {...}}`."""

import json
from typing import Any

from agentscore_core.model.session import RecordedOutcome
from agentscore_core.readers.calls import as_preview
from agentscore_core.readers.fields import Fields, decoded, fields_of, items_of, text_of
from agentscore_core.readers.formats.provider_messages import Output, output_of

# What Strands writes as the error of a call that it did not let run, or stopped.
_STOCK_ERRORS: dict[RecordedOutcome, tuple[str, ...]] = {
    "denied": (
        *("DENIED: ", "CONFIRMATION_FAILED: ", "GUIDANCE: ", "Manual approval denied", "Tool call cancelled. "),
        *("Tool cancelled by hook", "tool cancelled by user"),
    ),
    "unfinished": ("Tool was interrupted.", "Tool execution cancelled"),
}


def blocks_of(content: Any) -> list[Fields]:
    if isinstance(content, str) and '"toolUseId"' in content:
        content = decoded(content)
    items = content if isinstance(content, list) else [] if content is None else [content]
    blocks = (fields_of(item) if isinstance(item, dict | None) else {"text": item} for item in items)
    return [{key: value for key, value in block.items() if value is not None} for block in blocks]


def text_in(blocks: list[Fields]) -> str:
    return "\n".join(filter(None, map(spoken, blocks)))


def spoken(block: Fields) -> str:
    """A block's text, which citations and guardrails wrap. A guardrail's grounding source is only material."""
    guarded = fields_of(fields_of(block.get("guardcontent")).get("text"))
    if guarded:
        return "" if is_material(block) else text_of(guarded.get("text"))
    cited = items_of(fields_of(block.get("citationscontent")).get("content"))
    return "".join(map(text_of, cited)) if cited else text_of(block.get("text"))


def is_material(block: Fields) -> bool:
    qualifiers = items_of(fields_of(fields_of(block.get("guardcontent")).get("text")).get("qualifiers"))
    return "grounding_source" in qualifiers and "query" not in qualifiers


def material_in(block: Fields) -> str:
    """Text that the model was shown, and that asks nothing."""
    if is_material(block):
        return text_of(fields_of(block["guardcontent"]).get("text"))
    source = fields_of(fields_of(block.get("document")).get("source"))
    found = fields_of(block.get("searchresult"))
    texts = (source.get("text"), source.get("content"), *map(found.get, ("title", "source", "content")))
    return "\n".join(filter(None, map(text_of, (*texts, block.get("injected")))))


def result_in(result: Fields) -> tuple[Output, RecordedOutcome | None]:
    """Of a `toolResult`. Lone JSON stays data, and media are left out."""
    blocks = blocks_of(result.get("content"))
    values = [block["json"] if "json" in block else _output_text(block) for block in blocks]
    values = [value for value in values if value != ""]
    texts = (value if isinstance(value, str) else json.dumps(value, ensure_ascii=False) for value in values)
    output = output_of(values[0] if len(values) == 1 else "\n".join(texts), result)
    text = output.content if isinstance(output.content, str) else ""
    if text and any("offloaded" in block for block in blocks):
        output.content = as_preview(text)
    stock = (outcome for outcome, openings in _STOCK_ERRORS.items() if text.startswith(openings))
    return output, next(stock, None) if output.failed else None


def _output_text(block: Fields) -> Any:
    is_known = not block or not block.keys().isdisjoint(("text", "image", "video", "audio", "document", "searchresult"))
    return (spoken(block) or material_in(block)) if is_known else block
