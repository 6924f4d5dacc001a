"""The simple session file of the original AgentScore: one prompt, a list of actions and a report."""

from collections.abc import Iterator
from typing import Any, get_args

from agentscore_core.model.session import Action, RecordedOutcome, Session
from agentscore_core.readers.builder import SessionBuilder
from agentscore_core.readers.calls import (
    ARGUMENT_KEYS,
    NAME_KEYS,
    RESULT_KEYS,
    call_of,
    is_flagged_as_failed,
    tool_name,
)
from agentscore_core.readers.fields import Fields, fields_of, first, integer, items_of, keyword
from agentscore_core.readers.io.records import FormatError

_PROMPT_KEYS = ("prompt", "instructions", "task", "input", "systemprompt")
_ACTIONS_KEYS = ("actions", "toolcalls", "steps", "events")
_REPORT_KEYS = ("report", "response", "summary", "output", "result")
_OUTCOMES: dict[str, RecordedOutcome] = {name: name for name in get_args(RecordedOutcome)}
# The other names are common in files that have nothing to do with agents.
_TELLING_KEYS = frozenset({"prompt", "actions", "toolcalls", "report"})


def matches(fields: Fields) -> bool:
    """Two of the three parts must be there, and something must mark them as an agent's."""
    keys = (_text_key(fields, _PROMPT_KEYS), _actions_key(fields), _text_key(fields, _REPORT_KEYS))
    parts = sum(key is not None for key in keys)
    telling = len(_TELLING_KEYS.intersection(keys))
    if parts < 2:
        return False
    if keys[1] is None or not fields[keys[1]]:
        is_marked = telling > 0 or parts == 3
        return is_marked and not any(_may_hold_calls(key, value) for key, value in fields.items())
    actions = [action for action in map(fields_of, items_of(fields[keys[1]])) if tool_name(action)]
    if telling >= 2 or any(action.keys() & {"tool", "function", *ARGUMENT_KEYS} for action in actions):
        return True
    are_plain = all(action.keys() & RESULT_KEYS or action.keys() <= {*NAME_KEYS, "timestamp"} for action in actions)
    return bool(actions) and are_plain and (telling > 0 or parts == 3)


def read(fields: Fields) -> Iterator[Session]:
    builder = SessionBuilder()
    builder.describe(fields)
    prompt_key, report_key = _text_key(fields, _PROMPT_KEYS), _text_key(fields, _REPORT_KEYS)
    if prompt_key:
        builder.prompt(_text(fields[prompt_key]) or "", builder.session.started_at)
    if prompt_key != "systemprompt":
        builder.session.system_prompt = _text(fields.get("systemprompt"))
    if actions_key := _actions_key(fields):
        _read_actions(fields[actions_key], builder, may_hold_other_things=actions_key not in _TELLING_KEYS)
    if report_key:
        builder.reply(_text(fields[report_key]) or "", builder.session.ended_at)
    for part, key, names in (("prompt", prompt_key, _PROMPT_KEYS), ("report", report_key, _REPORT_KEYS)):
        if key is None and first(fields, *names):
            builder.warn(f"The {part} is not text, and was left out.")
    yield builder.finish()


def _read_actions(actions: Any, builder: SessionBuilder, *, may_hold_other_things: bool) -> None:
    if not isinstance(actions, list):
        raise FormatError("the actions must be a list")
    for number, item in enumerate(actions, 1):
        if action := _action(fields_of(item), builder):
            builder.step(action)
        elif item is not None and may_hold_other_things:
            builder.warn("A step that names no tool was skipped.", partial=True)
        elif item is not None:
            raise FormatError(f'action {number} has no "tool"')


def _action(fields: Fields, builder: SessionBuilder) -> Action | None:
    action = call_of(fields, builder.time(fields.get("timestamp")))
    if action is None:
        return None
    action.exit_code = integer(fields.get("exitcode"))
    if is_flagged_as_failed(fields):
        action.outcome = "failed"
    elif (outcome := keyword(fields.get("outcome"))) in _OUTCOMES:
        action.outcome = _OUTCOMES[outcome]
    if fields.keys() & RESULT_KEYS or fields.get("error"):
        action.result = first(fields, *RESULT_KEYS, "error")
    return action


def _actions_key(fields: Fields) -> str | None:
    present = [key for key in _ACTIONS_KEYS if fields.get(key) is not None]
    usable = [key for key in present if key in _TELLING_KEYS or isinstance(fields[key], list)]
    return next((key for key in usable if fields[key]), usable[0] if usable else None)


def _text_key(fields: Fields, keys: tuple[str, ...]) -> str | None:
    present = [key for key in keys if _text(fields.get(key)) is not None]
    return next((key for key in present if fields[key]), present[0] if present else None)


def _text(value: Any) -> str | None:
    if value and isinstance(value, list) and all(isinstance(line, str) for line in value):
        return "\n".join(value)
    return value if isinstance(value, str) else None


def _may_hold_calls(key: str, value: Any) -> bool:
    """Whether a session that seems to have made no calls could have them under a name that isn't read."""
    return key != "tools" and any(isinstance(item, dict | list) for item in items_of(value))
