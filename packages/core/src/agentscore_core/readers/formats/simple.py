"""The simple session file of the original AgentScore: one prompt, a list of actions and a report."""

from collections.abc import Iterator
from typing import Any

from agentscore_core.model.session import Session
from agentscore_core.readers.builder import SessionBuilder
from agentscore_core.readers.calls import ARGUMENT_KEYS, NAME_KEYS, RESULT_KEYS, tool_name
from agentscore_core.readers.fields import Fields, decoded, fields_of, items_of, named
from agentscore_core.readers.io.records import FormatError
from agentscore_core.readers.part_names import (
    CALLS_KEYS,
    LIST_KEYS,
    PROMPT_KEYS,
    REPORT_KEYS,
    VAGUE_CALLS_KEYS,
    doubts,
    keys_with_calls,
    may_name_calls,
    plain_text,
    prompts_in,
    reports_in,
)
from agentscore_core.readers.written_calls import as_object, looks_like_a_call, written_call

# The other names are common in files that have nothing to do with agents.
_TELLING_KEYS = frozenset({"prompt", "actions", "toolcalls", "report"})
_ITEMS_TO_RECOGNISE = 100


def matches(fields: Fields) -> bool:
    """Two of the three parts must be there, and something must mark them as an agent's."""
    keys = (next(iter(_prompts(fields)), None), _actions_key(fields), next(iter(reports_in(fields)), None))
    parts = sum(key is not None for key in keys)
    telling = len(_TELLING_KEYS.intersection(keys))
    messages = map(fields_of, items_of(fields.get("messages")))
    if parts < 2 or (telling < 2 and any(message.get("toolcalls") for message in messages)):
        return False
    if keys[1] is None or not fields[keys[1]]:
        return (telling > 0 or parts == 3) and _unread_list(fields) is None
    actions = [action for action in map(fields_of, items_of(fields[keys[1]])) if tool_name(action)]
    if telling >= 2 or any(action.keys() & {"tool", "function", *ARGUMENT_KEYS} for action in actions):
        return True
    if not (telling > 0 or parts == 3):
        return False
    are_plain = all(action.keys() & RESULT_KEYS or action.keys() <= {*NAME_KEYS, "timestamp"} for action in actions)
    return (bool(actions) and are_plain) or _lists_calls(fields[keys[1]])


def near_miss(fields: Fields) -> str | None:
    """Why an object that has a prompt and a report is not read."""
    key = _prompts(fields) and reports_in(fields) and _unread_list(fields)
    return f'{named(fields, key)} may hold calls; give them as "actions", each with a "tool"' if key else None


def read(fields: Fields) -> Iterator[Session]:
    builder = SessionBuilder()
    builder.describe(fields)
    prompts, actions_key, reports = _prompts(fields), _actions_key(fields), reports_in(fields)
    if prompts:
        builder.prompt(next(iter(prompts.values())), builder.session.started_at)
    if "systemprompt" not in prompts:
        builder.session.system_prompt = plain_text(fields.get("systemprompt"))
    if actions_key:
        _read_actions(fields, actions_key, builder)
    builder.reply(next(iter(reports.values()), ""), builder.session.ended_at)
    builder.warn_each(doubts("prompt", prompts, fields))
    builder.warn_each(doubts("report", reports, fields))
    for key in _unread_calls(fields, actions_key):
        builder.warn(
            f'{named(fields, key)} may hold calls, but was not read. Put all calls in "actions".', partial=True
        )
    yield builder.finish()


def _prompts(fields: Fields) -> dict[str, str]:
    system = plain_text(fields.get("systemprompt"))
    prompts = prompts_in(fields)
    return {"systemprompt": system} if system is not None and not any(prompts.values()) else prompts


def _read_actions(fields: Fields, key: str, builder: SessionBuilder) -> None:
    if not isinstance(actions := decoded(fields[key]), list):
        raise FormatError("the actions must be a list")
    for number, item in enumerate(actions, 1):
        if action := written_call(as_object(item), builder):
            builder.step(action)
        elif item is None:
            builder.note_null("action")
        elif key in _TELLING_KEYS:
            raise FormatError(f'action {number} has no "tool"')
        else:
            builder.warn(f"A step that names no tool was skipped, in {named(fields, key)}.", partial=True)


def _actions_key(fields: Fields) -> str | None:
    present = [key for key in LIST_KEYS if fields.get(key) is not None]
    usable = [key for key in present if key in _TELLING_KEYS or isinstance(decoded(fields[key]), list)]
    usable += (key for key in (*CALLS_KEYS, *VAGUE_CALLS_KEYS) if key in fields and _lists_calls(fields[key]))
    # `steps` may be a plan in words, beside the calls.
    usable.sort(key=lambda key: (not fields[key], key not in _TELLING_KEYS and not _lists_calls(fields[key])))
    return next(iter(usable), next((key for key in CALLS_KEYS if fields.get(key) == []), None))


def _lists_calls(value: Any) -> bool:
    items = items_of(decoded(value))[:_ITEMS_TO_RECOGNISE]
    return any(looks_like_a_call(fields_of(as_object(item)), is_listed=True) for item in items)


def _unread_calls(fields: Fields, actions_key: str | None) -> list[str]:
    others = {key: value for key, value in fields.items() if not actions_key or value != fields[actions_key]}
    named = [] if actions_key else [key for key, value in others.items() if may_name_calls(key, value)]
    results = [key for key in ("toolresults", "tooloutputs", "observations") if others.get(key)]
    return [*keys_with_calls(others), *named, *results][:3]


def _unread_list(fields: Fields) -> str | None:
    """A key under which a session that seems to have made no calls could have them."""
    for key, value in fields.items():
        is_read = key == "tools" or (key in (*PROMPT_KEYS, *REPORT_KEYS) and plain_text(value) is not None)
        if not is_read and any(isinstance(item, dict | list) for item in items_of(value)):
            return key
    return None
