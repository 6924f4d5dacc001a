"""How the AI SDK records a call's end: a result part for the model, or the state of a tool part in the UI."""

from typing import Any

from agentscore_core.model.session import RecordedOutcome
from agentscore_core.readers.fields import Fields, fields_of, first, is_true, items_of, keyword, label, text_of
from agentscore_core.readers.flags import ending_of
from agentscore_core.readers.formats.provider_messages import Output, output_of

Ended = tuple[Output, RecordedOutcome | None]

_WAITING = frozenset({"inputstreaming", "inputavailable", "approvalrequested", "partialcall", "call"})


def model_result(part: Fields) -> Ended:
    """Of a `tool-result` part, or of the `tool-error` that a step's content has."""
    value = first(part, "output", "result", "error")
    wrapper = fields_of(part.get("output"))
    kind = keyword(wrapper.get("type"))
    if kind == "content":
        value = text_of(items_of(wrapper.get("value")))
    elif kind == "executiondenied":
        value = text_of(wrapper.get("reason"))
    output = output_of(value, part)
    if keyword(part.get("type")) == "toolerror":
        return output, "failed"
    return output, "denied" if kind == "executiondenied" else None


def ui_result(part: Fields) -> Ended | None:
    """None while the call waits for its input, its approval or its tool."""
    state, value = keyword(part.get("state")), first(part, "output", "result")
    approval = fields_of(part.get("approval"))
    if state == "outputdenied" or is_refusal(approval):
        return refusal(approval)
    if state == "outputerror":
        return Output(text_of(part.get("errortext"))), "failed"
    if state in _WAITING or state == "approvalresponded" or (not state and value is None):
        return None
    output = output_of(value)
    if state not in ("outputavailable", "result", ""):
        output.ending = ending_of({"state": part["state"]})
    return output, "running" if is_true(part.get("preliminary")) else None


def is_refusal(approval: Fields) -> bool:
    return approval.get("approved") is not None and not is_true(approval["approved"])


def refusal(approval: Fields, call_id: Any = None) -> Ended:
    return Output(text_of(approval.get("reason")), label(call_id)), "denied"
