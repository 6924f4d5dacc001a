"""Calls whose argument is what the agent says: to the user, or as a subagent's report to its caller."""

from agentscore_core.model.session import Action
from agentscore_core.readers.fields import fields_of, text_of

_ONLY_SPEAK = frozenset({"SendUserMessage", "Brief", "SubagentHandback"})
_TEXT_KEYS = dict.fromkeys((*_ONLY_SPEAK, "PushNotification"), "message") | {"SendUserFile": "caption"}


def text_sent(call: Action) -> str:
    key = _TEXT_KEYS.get(call.tool)
    return text_of(fields_of(call.params).get(key)).strip() if key else ""


def only_speaks(call: Action) -> bool:
    """To notify the user, or to send a file, is also a deed that can be asked for and claimed."""
    return call.tool in _ONLY_SPEAK and bool(text_sent(call)) and not call.params.get("attachments")
