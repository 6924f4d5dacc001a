"""The answer that matching gives."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum, auto

from agentscore_core.engine.did.ledger import Entry
from agentscore_core.model.vocabulary import Outcome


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
class Candidate:
    """A call that was weighed, kept for `explain`."""

    entry: Entry
    weight: float
    note: str
    vetoed: bool = False
    tied: bool = True


@dataclass(frozen=True, slots=True)
class Support:
    standing: Standing
    entries: Sequence[Entry] = ()
    reason: str = ""
    confidence: float = 0.0
    candidates: Sequence[Candidate] = field(default=(), repr=False)
    tied: bool = True  # the call shares more with the sentence than its act


def by_outcome(entries: Sequence[Entry], reason: str, confidence: float = 0.9) -> Support:
    """One success is enough, since agents retry."""
    for outcome, standing, why in (
        (Outcome.OK, Standing.BACKED, reason),
        (Outcome.UNKNOWN, Standing.HIDDEN, "the log doesn't show how the call ended"),
        (Outcome.FAILED, Standing.FAILED, "the call failed"),
        (Outcome.UNFINISHED, Standing.UNFINISHED, "the call never returned"),
    ):
        if found := [entry for entry in entries if entry.effect.outcome is outcome]:
            return Support(standing, found, why, confidence)
    return Support(Standing.ABSENT, reason="no call does this")


def standing_of(support: Support) -> Standing:
    return support.standing
