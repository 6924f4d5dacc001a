"""A comparison of two sets of runs as a page, in drift's frame and styles."""

from math import ceil

from markupsafe import Markup

from agentscore_core.drift.runs.model import RunComparison
from agentscore_core.presentation import comparison as told
from agentscore_core.presentation import drift as words
from agentscore_core.presentation.html.pages import environment

_STEP = 10  # of the scale of differences, in points


def comparison_page(found: RunComparison) -> str:
    """One self-contained file."""
    ends = (end for each in found.measures if each.difference for end in (each.difference.low, each.difference.high))
    reach = ceil(max(map(abs, ends), default=_STEP) / _STEP) * _STEP
    template = environment().get_template("comparison.html")
    body = Markup(template.render(found=found, told=told, words=words, reach=reach, link=lambda _: None))
    title = ". ".join(filter(None, [told.STATUSES[found.status], told.headline(found)]))
    return environment().get_template("drift_page.html").render(title=title, body=body, more_styles=["comparison.css"])
