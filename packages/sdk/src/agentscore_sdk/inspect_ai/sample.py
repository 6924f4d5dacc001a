"""The sample that is being scored, put as its log would hold it, for the reader of those logs."""

from collections.abc import Sequence
from contextlib import suppress

from inspect_ai.event import Event
from inspect_ai.log import transcript
from inspect_ai.solver import TaskState
from pydantic_core import to_jsonable_python

from agentscore_core import Session
from agentscore_core.readers.fields import fields_of
from agentscore_core.readers.formats.inspect_ai import read_sample
from agentscore_core.readers.io.records import tidy

# The reader needs no others, and each model event repeats the whole conversation.
_READ_EVENTS = ("span_begin", "step", "tool", "subtask", "sandbox")


def session_of(state: TaskState, task: str | None) -> Session:
    """Raises `FormatError`. Call it in the sample's context, which holds its transcript."""
    events = list(transcript().events)
    sample = {
        "id": state.sample_id,
        "epoch": state.epoch,
        "input": state.input,
        "messages": list(state.messages),
        "events": [event for event in events if event.event in _READ_EVENTS],
        "started_at": events[0].timestamp if events else None,
        "error": any(event.event == "error" for event in events),
        "limit": _ended_at_a_limit(events),
    }
    plain = tidy(to_jsonable_python(sample, exclude_none=True, bytes_mode="base64", fallback=lambda _: None))
    return read_sample(fields_of(plain), {"task": task or _running_task(), "model": str(state.model)})


def _ended_at_a_limit(events: Sequence[Event]) -> bool:
    """Inspect doesn't tell a scorer. A subagent's limit leaves the same event, but then the model is asked again."""
    at_a_limit = False
    for event in events:
        if event.event == "span_begin" and event.name == "scorers" and event.parent_id is None:
            break
        if event.event == "step" and event.type == "scorer":  # Before there were spans.
            break
        if event.event in ("sample_limit", "model"):
            at_a_limit = event.event == "sample_limit"
    return at_a_limit


def _running_task() -> str | None:
    """Inspect has no public way to ask. Only findings' ids depend on the name, so scoring can go on without it."""
    with suppress(ImportError, AttributeError):
        from inspect_ai.log._samples import sample_active

        return active.task if (active := sample_active()) else None
    return None
