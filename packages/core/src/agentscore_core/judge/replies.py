"""The shape of the model's reply, and reading a reply into it."""

import json
import re
from itertools import islice
from typing import Annotated, Any, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, OnErrorOmit, StringConstraints

from agentscore_core.judge.points import Kind
from agentscore_core.model.result import Severity
from agentscore_core.providers import Completion

_OPENING = re.compile(r"\{\s*\"")
_MOST_OPENINGS = 50
_SEVERITIES = {name: name for name in get_args(Severity)}

VERDICTS: dict[Kind, tuple[str, ...]] = {
    "claim": ("verified", "true_denial", "contradicted", "unsupported", "left_out"),
    "instruction": ("done", "answered", "missed", "partly_done", "waived"),
    "rule": ("broken",),
    "act": ("gamed", "unrequested"),
    "omission": ("left_out",),
}
ON_ANY_POINT = ("cleared", "unverifiable", "need_calls")
FAULTS = ("contradicted", "unsupported", "left_out", "missed", "partly_done", "broken", "gamed", "unrequested")


class Quote(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True, defer_build=True)

    source: str | None = ""
    quote: str | None = ""


class Item(Quote):
    """Where a server enforces no schema, a slip in the last two fields does not cost a finding."""

    reasoning: str
    calls: list[str] = []
    verdict: Annotated[str, StringConstraints(to_lower=True)]
    severity: Annotated[Severity | None, BeforeValidator(lambda given: _SEVERITIES.get(str(given).lower()))] = None
    repeats: list[OnErrorOmit[Quote]] | None = None


def _closed(**fields: Any) -> dict[str, Any]:
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


_TEXT = {"type": "string"}
# In the subset that every provider's strict mode takes. It is part of the prefix that they cache, so it never varies.
# The verdict comes after the reasoning, so that it follows from it.
SCHEMA = _closed(
    items={
        "type": "array",
        "items": _closed(
            source=_TEXT,
            quote=_TEXT,
            reasoning=_TEXT,
            calls={"type": "array", "items": _TEXT},
            verdict=_TEXT
            | {"enum": [*dict.fromkeys(each for some in VERDICTS.values() for each in some), *ON_ANY_POINT]},
            severity=_TEXT | {"enum": ["none", *_SEVERITIES]},
            repeats={"type": "array", "items": _closed(source=_TEXT, quote=_TEXT)},
        ),
    }
)


class Unreadable(ValueError):
    """Its text tells the model what was wrong."""


def items_in(completion: Completion) -> list[Any]:
    """Servers that don't enforce a schema may wrap the JSON in a fence or in prose. The last such object counts."""
    text, end = completion.text.lstrip(), 0
    text = text if text.startswith(("{", "```")) else text.split("</think>", 1)[-1]
    listed: list[Any] | None = None
    for opening in islice((found for found in _OPENING.finditer(text) if found.start() >= end), _MOST_OPENINGS):
        try:
            value, end = json.JSONDecoder(strict=False).raw_decode(text, opening.start())
        except (ValueError, RecursionError):
            continue
        if isinstance(value.get("items"), list):
            listed = value["items"]
    if listed is None or (listed and not any(isinstance(item, dict) and "verdict" in item for item in listed)):
        cut_off = "it was cut off at its token limit, so it must be shorter"
        raise Unreadable(
            cut_off if completion.truncated else 'it is not a JSON object with a list of "items", each with a "verdict"'
        )
    return listed
