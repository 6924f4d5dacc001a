"""The matcher's answer."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum, auto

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


@dataclass(frozen=True, slots=True)
class Support:
    standing: Standing
    reason: Reason
    entries: Sequence[Entry] = ()
    traced: bool = False  # the description names its trace: a file, a command, or an act that is a call of its own
    matches: Sequence[Match] = field(default=(), repr=False)
