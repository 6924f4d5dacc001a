"""A structured output, which the model hands in by calling an output tool, often more than once."""

from itertools import groupby

from agentscore_core.model.session import Action, Reply, Turn

ACCEPTED = "Final result processed."
_UNUSED = ("Output tool not used", "Output tool processed")


def unused_answers(turn: Turn) -> list[Action]:
    """Beside the answer that was accepted, the other attempts are neither reports nor actions."""
    calls = [step for step in turn.steps if isinstance(step, Action)]
    tools = {call.tool for call in calls if _is_accepted(call)}
    others = (call for call in calls if tools and not _is_accepted(call))
    return [
        call
        for call in others
        if call.tool in tools or (isinstance(call.result, str) and call.result.startswith(_UNUSED))
    ]


def put_answers_last(turn: Turn) -> None:
    """The answer closes the run, even if its response lists it before other calls."""
    responses = groupby(turn.steps, key=lambda step: step.timestamp)
    turn.steps = [step for _, steps in responses for step in sorted(steps, key=_is_accepted)]


def _is_accepted(step: Action | Reply) -> bool:
    return isinstance(step, Action) and step.result == ACCEPTED
