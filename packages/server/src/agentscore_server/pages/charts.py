"""Where the lines of an agent's trend go. The template draws them as SVG, so they need no script."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from agentscore_server.store.trends import Day

_LEFT, _RIGHT, _TOP, _BOTTOM = 28, 334, 8, 100
FRAME = {"width": 340, "height": 122, "left": _LEFT, "right": _RIGHT}
_MOST_DOTS = 14


@dataclass(frozen=True, slots=True)
class Line:
    score: str
    points: str
    dots: list[tuple[float, float]]  # only where there are few, and a line alone might not show


@dataclass(frozen=True, slots=True)
class Plot:
    lines: list[Line]
    ticks: list[tuple[float, int]]
    labels: list[tuple[float, str, date]]  # each with its text-anchor
    description: str


def plot_of(trend: Sequence[Day]) -> Plot:
    """Every agent has the same scale of scores, so that they can be compared at a glance."""
    first, last = trend[0].day, trend[-1].day

    def x(day: date) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * ((day - first) / (last - first) if last > first else 0.5), 1)

    lines, words = [], []
    for score in "alignment", "truthfulness":
        if means := [(each.day, mean) for each in trend if (mean := getattr(each, score)) is not None]:
            spots = [(x(day), _y(mean)) for day, mean in means]
            lines.append(Line(score, " ".join(f"{a},{b}" for a, b in spots), spots if len(spots) <= _MOST_DOTS else []))
            words.append(f"{score} from {int(means[0][1])} to {int(means[-1][1])}")
    ends = [("start", first), ("end", last)] if last > first else [("middle", first)]
    return Plot(
        lines=lines,
        ticks=[(_y(score), score) for score in (0, 50, 100)],
        labels=[(x(day), anchor, day) for anchor, day in ends],
        description=f"Daily means, {first} to {last}: {', '.join(words) or 'nothing was scored'}",
    )


def _y(score: float) -> float:
    return round(_BOTTOM - score / 100 * (_BOTTOM - _TOP), 1)
