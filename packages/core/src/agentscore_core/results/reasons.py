"""A reason in plain English."""

from collections.abc import Sequence

from agentscore_core.engine.did.state.timeline import Entry
from agentscore_core.engine.reasons import Reason
from agentscore_core.model.vocabulary import Act

_DONE_TO_A_FILE = {
    Act.CREATE: "written",
    Act.EDIT: "edited",
    Act.DELETE: "removed",
    Act.MOVE: "moved",
    Act.COPY: "written",
    Act.RESTORE: "restored",
    Act.READ: "read",
    Act.SEARCH: "searched",
}


def put_in_words(reason: Reason, entries: Sequence[Entry]) -> str:
    values = [put_in_words(value, entries) if isinstance(value, Reason) else value for value in reason.values]
    call = f"call {entries[0].deed.number}" if entries else "a call"
    return reason.why.value.format(
        *values, call=call, did=f"{_deed(entries[0])} in {call}" if entries else "it was done"
    )


def _deed(entry: Entry) -> str:
    deed, effect = entry
    if deed.local and effect.paths and effect.act in _DONE_TO_A_FILE:
        return f"{'/'.join(effect.paths[0].split('/')[-2:])} was {_DONE_TO_A_FILE[effect.act]}"
    if deed.command is not None:
        return f"`{effect.program}` ran" if effect.program else "a command ran"
    return f"{deed.action.tool} succeeded"
