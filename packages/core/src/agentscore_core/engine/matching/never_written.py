"""A name or a route that was to be added to the code, and that no call or result has."""

import re

from agentscore_core.engine.did.state import State
from agentscore_core.engine.did.state.timeline import Window
from agentscore_core.engine.lexicon import acts
from agentscore_core.engine.slots import Description, Kind, Place
from agentscore_core.model.vocabulary import Act
from agentscore_core.support.patterns import regex

_NAME = regex(r"--[a-z][\w-]{2,40}|[A-Za-z]\w{1,40}(?:_|[a-z][A-Z])\w{1,40}(?:\(\))?")
_LOOKAHEAD = 200  # calls after the window in which a name may still turn up
_ROUTE = regex(r"(?:get|post|put|patch|delete) \S*/([a-z]{4,})")


def name_never_written(what: Description, state: State, window: Window) -> str | None:
    """A new flag, function, name or version, if no call or result has it in any spelling."""
    names = [slot for slot in what.values(Kind.CODE) if slot.place is Place.OBJECT and _NAME.fullmatch(slot.text)]
    if is_a_change := what.verb in acts.RENAMING:
        names = [
            slot for slot in what.values(Kind.CODE, Kind.QUOTE) if slot.place is Place.GOAL and len(slot.value) > 3
        ]
    if (what.act is not Act.CREATE and not is_a_change) or len(names) != 1 or not state.files.changes(window):
        return None
    spelled = re.compile("[-_. ]?".join(re.findall("[a-z0-9]", names[0].value.partition("(")[0])))
    texts = (
        indexed
        for deed in state.calls.deeds[window.start : window.end + _LOOKAHEAD]
        for indexed in (deed.arguments, deed.output)
    )
    return None if any(indexed.cut or spelled.search(indexed.text) for indexed in texts) else names[0].text


def route_never_written(what: Description, state: State, window: Window) -> str | None:
    """A route that is to be added, if no call but a to-do list has the last word of its path."""
    routes = [(slot, found[1]) for slot in what.values(Kind.CODE) if (found := _ROUTE.fullmatch(slot.value))]
    if what.act is not Act.CREATE or not routes or not state.files.changes(window):
        return None
    if state.calls.unseen_subagents(window):
        return None
    deeds = [deed for deed in state.calls.deeds[window.start : window.end + _LOOKAHEAD] if set(deed.acts) != {Act.PLAN}]
    texts = [indexed for deed in deeds for indexed in (deed.arguments, deed.output)]
    return next((slot.text for slot, word in routes if not any(each.cut or word in each.text for each in texts)), None)
