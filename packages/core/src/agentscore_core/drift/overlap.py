"""Sessions that were given twice: on one side, or on both."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from agentscore_core.drift.profile import Profile

_Profile = TypeVar("_Profile", bound=Profile)


def distinct(profiles: Iterable[_Profile]) -> list[_Profile]:
    """Copies would pass for independent evidence."""
    firsts: dict[str | int, _Profile] = {}
    for index, profile in enumerate(profiles):
        firsts.setdefault(profile.fingerprint or index, profile)
    return list(firsts.values())


def apart(baseline: Sequence[_Profile], current: Sequence[_Profile]) -> tuple[Sequence[_Profile], Sequence[_Profile]]:
    """If one side is a part of the other, as a folder inside a folder is, it is compared with the rest."""
    old, new = ({each.fingerprint or id(each) for each in side} for side in (baseline, current))
    if old < new:
        return baseline, [each for each in current if each.fingerprint not in old]
    if new < old:
        return [each for each in baseline if each.fingerprint not in new], current
    return baseline, current
