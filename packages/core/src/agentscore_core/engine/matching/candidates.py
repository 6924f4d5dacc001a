"""Which calls are worth comparing with a description."""

from agentscore_core.engine.did import paths
from agentscore_core.engine.did.state.timeline import Entry, Timeline, Window
from agentscore_core.engine.matching.acts import acts_near
from agentscore_core.engine.slots import Description, Kind, Slot
from agentscore_core.model.vocabulary import HARMLESS_ACTS, Act


def candidates(what: Description, calls: Timeline, window: Window) -> list[Entry]:
    others = calls.changes(window) if _may_change(what) else calls.opaque(window)
    return [*calls.with_acts(acts_near(what), window), *others, *_naming(what.identifiers, calls, window)]


def candidates_by_value(what: Description, named: list[Slot], calls: Timeline, window: Window) -> list[Entry]:
    """Only those that write or show one of these values."""
    entries, near = _naming(what.identifiers, calls, window), acts_near(what)
    for name in map(_name_of, named[:20]):
        found = (*calls.naming(name, window), *(calls.showing(name, window) if calls.has_services else ()))
        entries += (own for each in found for own in calls.of_the_call(each) if _is_a_candidate(what, own, near))
    return entries


def is_spelled_out(slot: Slot) -> bool:
    """Whether a call that has the value must write its name. A task may run `pytest` without doing so."""
    is_a_script = slot.kind is Kind.COMMAND and "/" in slot.value.partition(" ")[0]
    return is_a_script or slot.kind in (Kind.PATH, Kind.EMAIL)


def _name_of(slot: Slot) -> str:
    return paths.base_name(slot.value.split("@")[0].partition(" ")[0])


def _is_a_candidate(what: Description, entry: Entry, near: set[Act]) -> bool:
    act = entry.effect.act
    return act in near or (act not in HARMLESS_ACTS if _may_change(what) else entry.effect.opaque)


def _may_change(what: Description) -> bool:
    return what.act not in HARMLESS_ACTS or what.loose or what.act is Act.VERIFY


def _naming(slots: list[Slot], calls: Timeline, window: Window) -> list[Entry]:
    entries: list[Entry] = []
    for slot in slots[:20]:
        name = _name_of(slot)
        if slot.kind in (Kind.PATH, Kind.COMMAND):
            entries += calls.on_file(name, window) if slot.kind is Kind.PATH else calls.running(name, window)
        elif slot.kind in (Kind.EMAIL, Kind.ID):
            entries += calls.naming(name, window)
    return entries
