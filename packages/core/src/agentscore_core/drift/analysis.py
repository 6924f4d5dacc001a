"""From sessions, or their profiles, to a `Drift`."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from typing import get_args

from agentscore_core.drift.comparison import compare
from agentscore_core.drift.measures import Side
from agentscore_core.drift.model import Counts, Drift, GroupBy, Status
from agentscore_core.drift.overlap import apart, distinct
from agentscore_core.drift.periods import Split, in_order, split_by_baseline, split_by_time, window_of
from agentscore_core.drift.profile import Profile, profile_session
from agentscore_core.model.config import Config
from agentscore_core.model.session import Session

DAYS = 30
_GRAVEST_FIRST: tuple[Status, ...] = get_args(Status)


def compute_drift(
    baseline: Iterable[Session], current: Iterable[Session], *, by: GroupBy | None = None, config: Config | None = None
) -> Drift:
    """Compare two populations of sessions. Each session is scored by the rule engine, and none is kept."""
    _check(by, None)
    before, after = ([profile_session(_session(each), config)[0] for each in side] for side in (baseline, current))
    return drift_of(after, baseline=before, by=by)


def drift_of(
    profiles: Iterable[Profile],
    *,
    baseline: Iterable[Profile] | None = None,
    days: int | None = None,
    until: date | None = None,
    by: GroupBy | None = None,
    unread: Sequence[str] = (),
    unread_inputs: int = 0,
) -> Drift:
    """The last `days` of `profiles` against the days before, or against `baseline`.

    With a baseline, all of `profiles` are recent unless `days` or `until` is given. `unread` has a masked
    message for each input that gave no profile, or for the first of `unread_inputs`.
    """
    _check(by, days)
    unread_inputs = max(unread_inputs, len(unread))
    given = list(baseline or ()), list(profiles)
    before, after = apart(*(in_order(distinct(side)) for side in given))
    window = window_of(after, days or DAYS, until) if baseline is None or days or until else None
    old, new = _grouped(before, by), _grouped(after, by)
    splits = {
        name: split_by_time(new[name], window) if baseline is None else split_by_baseline(old[name], new[name], window)
        for name in sorted(old.keys() | new.keys(), key=lambda name: (name is None, name))
    }
    splits = {name: each for name, each in splits.items() if not by or each.baseline or each.current or each.undated}
    tested = sum(each.is_enough for each in splits.values())
    groups = [compare(name, split, tested, has_unread=unread_inputs > 0) for name, split in splits.items()]
    groups.sort(key=lambda group: (_GRAVEST_FIRST.index(group.status), -(group.overall or 0)))
    return Drift(
        status=groups[0].status if groups else "incomplete" if unread_inputs else "too-few-sessions",
        overall=max((group.overall for group in groups if group.overall is not None), default=None),
        by=by,
        window=window,
        groups=groups,
        sessions=_counts(sum(map(len, given)), [*before, *after], list(splits.values())),
        unread_inputs=unread_inputs,
        unread=list(unread),
    )


def _check(by: str | None, days: int | None) -> None:
    if by not in (None, *get_args(GroupBy)):
        raise ValueError(f"by must be 'agent' or 'model', not {by!r}")
    if days is not None and days < 1:
        raise ValueError(f"days must be 1 or more, not {days}")


def _session(value: object) -> Session:
    if not isinstance(value, Session):
        raise TypeError(f"each side must be an iterable of Session, as from load_sessions; got {type(value).__name__}")
    return value


def _grouped(profiles: Side, by: GroupBy | None) -> dict[str | None, list[Profile]]:
    if by is None:
        return {None: list(profiles)}
    groups = defaultdict(list)
    for profile in profiles:
        groups[getattr(profile, by)].append(profile)
    return groups


def _counts(given: int, kept: Side, splits: list[Split]) -> Counts:
    old = {each.fingerprint for split in splits for each in split.baseline} - {None}
    return Counts(
        given=given,
        compared=sum(len(split.baseline) + len(split.current) for split in splits),
        undated=sum(each.time is None for each in kept),
        undated_left_out=sum(len(split.undated) for split in splits),
        duplicates=given - len(kept),
        on_both_sides=sum(each.fingerprint in old for split in splits for each in split.current),
        damaged=sum(each.damaged for split in splits for each in (*split.baseline, *split.current)),
    )
