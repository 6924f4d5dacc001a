"""Events as they may be written or shown while their session runs."""

from dataclasses import replace

from agentscore_core.secrets.masker import Masker
from agentscore_core.traffic.events import Event, Text


def learn_from(event: Event, masker: Masker) -> None:
    masker.learn(event.text if isinstance(event, Text) else event.call)


def masked(event: Event, masker: Masker) -> Event:
    """It knows only what the session has given away so far."""
    if isinstance(event, Text):
        return replace(event, text=masker.text(event.text))
    call = event.call
    parts = {"tool": call.tool, "params": call.params} | ({"result": call.result} if call.has_result else {})
    return replace(event, call=call.model_copy(update=masker.value(parts)))
