"""The matcher's answer."""

from collections.abc import Callable, Sequence
from enum import IntEnum, auto

from msgspec import Struct

from agentscore_core.engine.did.state.timeline import Entry
from agentscore_core.engine.matching.match import Match
from agentscore_core.engine.reasons import Reason


class Standing(IntEnum):
    """What the log says of an act, from the least favourable."""

    ABSENT = auto()
    UNFINISHED = auto()
    FAILED = auto()
    DIFFERENT = auto()  # it was done, with another detail
    HIDDEN = auto()  # the log can't tell
    PLAUSIBLE = auto()  # work of this kind succeeded, though nothing ties it to these words
    BACKED = auto()


class Support(Struct, frozen=True):
    standing: Standing
    reason: Reason
    entries: Sequence[Entry] = ()
    traced: bool = False  # the description names its trace: a file, a command, or an act that is a call of its own
    matches: Sequence[Match] = ()
    # For `explain`, where the calls that name its values settled it, and no others were compared.
    match_all: Callable[[], Sequence[Match]] | None = None
