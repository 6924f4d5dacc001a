"""Dividing a session into runs of passages, each with as many points as one request and one answer can hold."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter

from agentscore_core.judge.budget import Budget
from agentscore_core.judge.points import Point
from agentscore_core.judge.record.passage import Passage
from agentscore_core.presentation.transcript.fitting import GAP_TOKENS
from agentscore_core.presentation.transcript.quoting import estimate_tokens

_CHARACTERS_FOR_AN_ITEM = 200  # of a message whose statements are all to be listed
_ID_TOKENS = 6


@dataclass(slots=True)
class Stretch:
    passages: list[Passage] = field(default_factory=list)
    points: list[Point] = field(default_factory=list)
    needed: set[Passage] = field(default_factory=set)  # the passages, and those that the points are about
    record_tokens: int = 0
    point_tokens: int = 0
    items: float = 0

    def cost_of(self, passages: Sequence[Passage]) -> int:
        return sum(each.brief_tokens + GAP_TOKENS for each in passages if each not in self.needed)


def stretches(
    passages: Sequence[Passage], points: Mapping[Point, str], listed: Collection[Passage], budget: Budget, room: float
) -> Iterator[Stretch]:
    """`points` are given as they will be written. `room` is the tokens that a stretch may take of the record."""
    stretch = Stretch()
    for step in _in_order(passages, points):
        if isinstance(step, Point):
            needed, items, asked = step.passages, 1.0, estimate_tokens(points[step]) + _ID_TOKENS
        else:
            needed, items, asked = [step], len(step.text) / _CHARACTERS_FOR_AN_ITEM * (step in listed), 0
        is_full = stretch.items + items > budget.most_items or stretch.point_tokens + asked > budget.points
        if stretch.needed and (is_full or stretch.record_tokens + stretch.cost_of(needed) > room):
            yield stretch
            stretch = Stretch()
        stretch.record_tokens += stretch.cost_of(needed)
        stretch.point_tokens += asked
        stretch.items += items
        stretch.needed.update(needed)
        if isinstance(step, Point):
            stretch.points.append(step)
        else:
            stretch.passages.append(step)
    yield stretch


def _in_order(passages: Sequence[Passage], points: Collection[Point]) -> Iterator[Passage | Point]:
    """A point follows the last passage that it is about."""
    after: dict[Passage, list[Point]] = {}
    for point in points:
        after.setdefault(max(point.passages, key=attrgetter("place"), default=passages[-1]), []).append(point)
    for passage in passages:
        yield passage
        yield from after.get(passage, ())
