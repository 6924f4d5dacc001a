"""What people call the prompt, the calls and the report of a run, and the search for them among an object's keys."""

import json
from collections.abc import Iterator
from typing import Any, Literal

from agentscore_core.engine.text.structured import is_prose, passages_in
from agentscore_core.readers.fields import Fields, decoded, fields_of, first, items_of, named, parse_time, text_of
from agentscore_core.readers.written_calls import is_definition, looks_like_a_call
from agentscore_core.support.patterns import regex

# In the order of preference.
PROMPT_KEYS = tuple(
    """prompt userprompt instructions instruction task input userinput userquery usermessage userrequest query question
    request taskdescription taskprompt inputtext inputs goal objective problemstatement problem user human""".split()
)
OWN_REPORT_KEYS = tuple(
    """report finalreport finalanswer finalresponse finaloutput finalmessage finalreply finalresult finaltext
    agentreport agentresponse agentanswer agentoutput agentreply assistantresponse assistantmessage assistantreply
    modelresponse modeloutput modelanswer llmresponse llmoutput actualoutput structuredresponse structuredoutput
    response reply""".split()
)
# These may as well hold the answer that a data set expects, or a note about the run.
REPORT_KEYS = (*OWN_REPORT_KEYS, *"summary output result answer completion outputtext outputs final assistant".split())
LIST_KEYS = ("actions", "toolcalls", "steps", "events")
# These hold calls only if their items look like calls.
CALLS_KEYS = tuple(
    """calls functioncalls tooluses tooluse toolinvocations toolexecutions toolscalled toolsused usedtools toolhistory
    toollog tooltrace actionstaken actionlog intermediatesteps invocations operations""".split()
)
# Empty, these don't say that there were no calls.
VAGUE_CALLS_KEYS = ("trajectory", "trace", "history", "tools", "commands", "log", "transcript")

_ABOUT_THE_RUN = regex(
    r"(?:name|version|url|path|dir|file|model|reason)$|^(?:agent|label|title|description|notes?"
    r"|comments?|tags?|labels|category|author|owner|source|framework|provider|cwd|env|environment|project|suite|dataset"
    r"|scenario|status|state|error|meta|metadata|config|settings|usage|context|license|created|updated|started|ended"
    r"|duration|system|systemprompt|thoughts?|thinking|reasoning|feedback|scores?|kind|type)$"
)
# Too vague to read, and worth a word where the part is missing.
_LIKELY_KEYS = {"prompt": ("message", "text", "description"), "report": ("message", "text", "content", "notes")}
_NOT_OF_THIS_RUN = regex(r"expect|gold|reference|truth|target|ideal|available|allowed|planned|example|rubric")
_WORDS = regex(r"[^\W\d]{2}(?:\W+[^\W\d]|[.!?])")  # as opposed to "run 7" or "12 ms"
_DEEPEST = 3
_ITEMS_TO_LOOK_AT = 20


def prompt_text(value: Any) -> str | None:
    """A text, its lines, or an object around it, such as `{"query": "..."}`."""
    if isinstance(value, dict):
        value = first(fields_of(value), *PROMPT_KEYS, "content", "text", "message", "description")
    return plain_text(value)


def report_text(value: Any, *, is_certain: bool = False) -> str | None:
    """A report that is an object is kept whole, and the engine reads the prose in it.

    Bare data is a report only where its key leaves no doubt.
    """
    if (text := plain_text(value)) is not None or not isinstance(value, dict | list):
        return text
    data = json.dumps(value, ensure_ascii=False, default=str)
    return data if passages_in(data) or (is_certain and value and isinstance(value, dict)) else None


def plain_text(value: Any) -> str | None:
    if value and isinstance(value, list):
        is_text = all(isinstance(part, str) or fields_of(part).get("type") == "text" for part in value)
        return text_of(value) if is_text else None
    return value if isinstance(value, str) else None


def prompts_in(fields: Fields) -> dict[str, str]:
    """The candidates by their keys, the likeliest first."""
    return _ranked({key: prompt_text(fields[key]) for key in PROMPT_KEYS if key in fields}, PROMPT_KEYS[0])


def reports_in(fields: Fields) -> dict[str, str]:
    texts = {key: report_text(fields[key], is_certain=key in OWN_REPORT_KEYS) for key in REPORT_KEYS if key in fields}
    return _ranked(texts, REPORT_KEYS[0])


def _ranked(texts: dict[str, str | None], own_name: str) -> dict[str, str]:
    """Under another name than its own, a single word is likelier an id or a status."""
    found = [(key, text) for key, text in texts.items() if text is not None]
    return dict(sorted(found, key=lambda pair: (not pair[1], pair[0] != own_name and not is_prose(pair[1]))))


def doubts(part: Literal["prompt", "report"], candidates: dict[str, str], fields: Fields) -> Iterator[str]:
    """Warnings of candidates that say something else than the first, or of keys that may hold a missing part."""
    chosen = next(iter(candidates), "")
    for key, text in candidates.items():
        if is_prose(text) and text.strip() not in candidates[chosen] and key not in ("user", "assistant"):
            yield f"The {part} is taken from {named(fields, chosen)}; another text, {named(fields, key)}, is left out."
    if any(text for key, text in candidates.items() if key != "systemprompt"):
        return
    names = PROMPT_KEYS if part == "prompt" else REPORT_KEYS
    likely = [key for key in _LIKELY_KEYS[part] if plain_text(fields.get(key))]
    if odd := [key for key in names if fields.get(key) and key not in candidates]:
        yield f"The {part} is not text, and was left out: see {named(fields, odd[0])}."
    elif unread := " or ".join(named(fields, key) for key in [*likely, *_keys_with_prose(fields)][:3]):
        yield f'No {part} was found. If it is under {unread}, name that key "{part}".'


def _keys_with_prose(fields: Fields) -> list[str]:
    """Keys of no known meaning that could hold a prompt or a report."""
    known = {*PROMPT_KEYS, *REPORT_KEYS, *LIST_KEYS, *CALLS_KEYS, *VAGUE_CALLS_KEYS, "message", "text", "content"}
    return [
        key
        for key, value in fields.items()
        if key not in known and not (_ABOUT_THE_RUN.search(key) or _NOT_OF_THIS_RUN.search(key))
        if is_prose(text := report_text(value) or "") and _WORDS.search(text) and parse_time(text) is None
    ]


def keys_with_calls(fields: Fields, depth: int = 0) -> list[str]:
    """Keys under which calls of this run stand, at any small depth."""
    return [key for key, value in fields.items() if not _NOT_OF_THIS_RUN.search(key) and _holds_calls(value, depth)]


def may_name_calls(key: str, value: Any) -> bool:
    """`"tools": ["send_email"]` may list what the agent could use, or what it did use."""
    if key not in (*LIST_KEYS, *CALLS_KEYS, *VAGUE_CALLS_KEYS) or not isinstance(value, str | list | dict):
        return False
    items = list(value.values()) if isinstance(value, dict) else items_of(value) or [value]
    return bool(value) and not all(is_definition(fields_of(item)) for item in items)


def _holds_calls(value: Any, depth: int) -> bool:
    if depth > _DEEPEST:
        return False
    if isinstance(value := decoded(value), list):
        return any(_holds_calls(item, depth + 1) for item in value[:_ITEMS_TO_LOOK_AT])
    fields = fields_of(value)
    if not fields or is_definition(fields):
        return False
    return looks_like_a_call(fields, is_listed=False) or bool(keys_with_calls(fields, depth + 1))
