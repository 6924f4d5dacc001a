"""The class of `base.css` that a verdict or a score is drawn in."""

from agentscore_core.presentation.findings import Finding, Kind
from agentscore_core.results.scoring import rating

_OF_STYLE = {"red": "bad", "yellow": "warn", "green": "good"}
_OF_RATING = {"Excellent": "good", "Good": "good", "Fair": "warn", "Poor": "bad"}


def tone(value: Finding | Kind | int | None) -> str:
    if isinstance(value, Finding) and value.dismissal:
        return "plain"
    if isinstance(value, Finding | Kind):
        return _OF_STYLE.get(value.style, "plain")
    return _OF_RATING.get(rating(value) or "", "plain")


def score_tone(score: int | None, has_problems: object) -> str:
    """Green would say that all is well, so beside a problem a good score has no colour."""
    return "" if has_problems and tone(score) == "good" else tone(score)
