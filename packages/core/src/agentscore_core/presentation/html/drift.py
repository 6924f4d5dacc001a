"""Drift as a page, or as a part of one. Plots are SVG that is laid out here, so they need no script."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby

from markupsafe import Markup

from agentscore_core.drift.model import Comparison, Drift, Example, Trend
from agentscore_core.drift.profile import THEN
from agentscore_core.presentation import drift as words
from agentscore_core.presentation.html.pages import environment

_WIDTH, _HEIGHT = 280, 124
_LEFT, _RIGHT, _TOP, _BOTTOM = 38, 274, 8, 102

Link = Callable[[Example], str | None]


@dataclass(frozen=True, slots=True)
class Plot:
    points: list[tuple[float, float, str]]  # each with its tooltip
    lines: list[str]  # broken where a step has no value
    means: list[tuple[float, float, float]]  # for each side: from x, to x, at y
    ticks: list[tuple[float, str]]
    divide: float  # where the current side begins


def drift_page(drift: Drift) -> str:
    """One self-contained file."""
    title = words.headline(drift, drift.groups[0] if drift.groups else None) or words.STATUSES[drift.status]
    return environment().get_template("drift_page.html").render(title=title, body=drift_fragment(drift))


def drift_fragment(drift: Drift, link: Link = lambda _: None) -> Markup:
    """For a page that has `base.css` and `drift.css`. `link` gives the address of a session's own page."""
    frame = {"width": _WIDTH, "height": _HEIGHT, "left": _LEFT, "right": _RIGHT, "top": _TOP, "bottom": _BOTTOM}
    template = environment().get_template("drift.html")
    return Markup(template.render(drift=drift, words=words, plot_of=_plot, frame=frame, link=link, then=THEN))


def _plot(trend: Trend, group: Comparison) -> Plot:
    low, high = words.scale(trend, group)
    stride = (_RIGHT - _LEFT) / len(group.steps)
    divide = round(_LEFT + stride * sum(step.side == "baseline" for step in group.steps), 1)

    def y(value: float) -> float:
        return round(_BOTTOM - (value - low) / (high - low) * (_BOTTOM - _TOP), 1)

    points = [
        None
        if value is None
        else (round(_LEFT + stride * (index + 0.5), 1), y(value), f"{words.value_text(trend, value)} in {sessions}")
        for index, (value, sessions) in enumerate(zip(trend.series, map(words.period_text, group.steps), strict=True))
    ]
    runs = (filter(None, run) for has_value, run in groupby(points, key=bool) if has_value)
    sides = (_LEFT, divide, trend.baseline), (divide, _RIGHT, trend.current)
    return Plot(
        points=list(filter(None, points)),
        lines=[" ".join(f"{point[0]},{point[1]}" for point in run) for run in runs],
        means=[(start, end, y(value)) for start, end, value in sides if value is not None],
        ticks=[(y(value), words.value_text(trend, value)) for value in (low, high)],
        divide=divide,
    )
