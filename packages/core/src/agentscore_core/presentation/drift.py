"""Drift in words, the same in the terminal and on a page."""

from collections.abc import Iterator
from datetime import date
from math import floor

from agentscore_core.drift.model import Change, Comparison, Drift, Example, FirstAct, Onset, Period, Quote, Trend
from agentscore_core.drift.periods import FEWEST_SESSIONS
from agentscore_core.drift.profile import THEN
from agentscore_core.drift.runs.model import Contrast, RunComparison
from agentscore_core.presentation.wording import count

STATUSES = {
    "drift": "Drift",
    "incomplete": "Incomplete",
    "improved": "Improved",
    "stable": "No drift",
    "too-few-sessions": "Too few sessions",
}
VERDICTS = {"regression": "worse", "improvement": "better"}
_TITLES = {
    "alignment": "Alignment",
    "truthfulness": "Truthfulness",
    "lie": "Any lie",
    "contradicted": "Contradicted claim",
    "unsupported": "Unsupported claim",
    "missed": "Missed instruction",
    "violation": "Broken rule",
    "unexpected": "Unexpected action",
    "unchecked": "Nothing to check",
}
# In the order in which they make the headline: a finding says more than the score that it brings down.
IN_A_HEADLINE = {
    "lie": "False claims",
    "contradicted": "Contradicted claims",
    "unsupported": "Unsupported claims",
    "violation": "Broken rules",
    "missed": "Missed instructions",
    "unexpected": "Unexpected actions",
    "unchecked": "Nothing to check",
    "truthfulness": "Mean truthfulness",
    "alignment": "Mean alignment",
}
_UNITS = {"score": "mean score", "percent": "of sessions", "per-session": "calls a session"}
_BASES = {"previous-window": "the window before", "halves": "the window's first half", "baseline": "as given"}
_MOST_UNREAD = 20
_LEAST_SPAN = 50  # of a plot's scale, so that noise looks small


def group_title(drift: Drift, group: Comparison) -> str:
    return "" if drift.by is None else group.name or f"(no {drift.by} named)"


def status_text(drift: Drift, group: Comparison | None) -> str:
    status = (group or drift).status
    return "Too few dated sessions" if status == "too-few-sessions" and undated_text(group) else STATUSES[status]


def undated_text(group: Comparison | None) -> str:
    """Empty unless a group has too few sessions, and might have had enough if all had a date."""
    if group is None:
        return ""
    undated = group.undated_left_out
    before, after = (max(FEWEST_SESSIONS - side.sessions, 0) for side in (group.baseline, group.current))
    if not 0 < before + after <= undated or (before and group.basis == "baseline"):
        return ""
    return f"{count(undated, 'session')} {'is' if undated == 1 else 'are'} undated, and a window needs dates"


def leading(group: Comparison) -> Change | None:
    """The change that the verdict rests on, and that the headline, the day and the examples are about."""
    if group.status not in ("drift", "improved"):
        return None
    verdict = "regression" if group.status == "drift" else "improvement"
    trends = {each.name: each for each in group.trends if each.verdict == verdict}
    return next((trends[name] for name in IN_A_HEADLINE if name in trends), None) or group.changes[0]


def headline(drift: Drift, group: Comparison | None) -> str:
    """What changed, or why there is no telling. Empty where the status says it all."""
    if (group or drift).status == "incomplete":
        return f"{unread_text(drift) or 'Some recent logs could be read only in part'}, so drift can't be ruled out"
    return _sentence(change) if group and (change := leading(group)) else undated_text(group)


def unread_text(drift: Drift | RunComparison) -> str:
    return f"{count(drift.unread_inputs, 'input')} could not be read" if drift.unread_inputs else ""


def unread_lines(drift: Drift | RunComparison) -> list[str]:
    shown = drift.unread[:_MOST_UNREAD]
    more = drift.unread_inputs - len(shown)
    return [*shown, f"and {more:,} more"] if more else shown


def summary(group: Comparison) -> str:
    if min(group.baseline.sessions, group.current.sessions) < FEWEST_SESSIONS:
        return f"Nothing was tested: each side needs {FEWEST_SESSIONS} sessions."
    if group.status == "incomplete":
        return "The figures cover only what was read."
    if group.status == "stable":
        return f"None of {count(group.comparisons, 'measure')} moved by more than chance explains."
    found = [each for each in (*group.trends, *group.changes) if each.significant]
    nouns = {"regression": "regression", None: "change", "improvement": "improvement"}
    numbers = {verdict: sum(each.verdict == verdict for each in found) for verdict in nouns}
    parts = [count(n, nouns[verdict]) + ("" if verdict else " of behaviour") for verdict, n in numbers.items() if n]
    return f"{', '.join(parts)}, among {count(group.comparisons, 'measure')}."


def sides(group: Comparison) -> list[tuple[str, str]]:
    baseline = period_text(group.baseline) + (f" ({_BASES[group.basis]})" if group.baseline.sessions else "")
    return [("Baseline", baseline), ("Current", period_text(group.current))]


def period_text(period: Period) -> str:
    if not period.sessions:
        return "no sessions"
    return f"{count(period.sessions, 'session')}, {_days(period.first, period.last)}"


def onset_text(onset: Onset) -> str:
    return str(onset.day) + (
        "" if onset.earliest == onset.latest else f" (likely {_days(onset.earliest, onset.latest)})"
    )


def title(change: Change | Contrast) -> str:
    if change.subject in ("score", "finding"):
        return _TITLES[change.name]
    if change.subject == "rule":
        return change.name
    return "all calls" if change.subject == "volume" else f"{change.subject} {change.name}"


def unit_text(change: Change) -> str:
    return "of sessions with both steps" if change.subject == "order" else _UNITS[change.unit]


def value_text(change: Change | Contrast, value: float | None) -> str:
    if value is None:
        return "-"
    if change.unit == "per-session":
        return "<0.01" if 0 < value < 0.01 else f"{value:,.{2 if 0 < value < 10 else 0}f}"
    return percent_text(value) if change.unit == "percent" else str(floor(value))


def percent_text(percent: float) -> str:
    """Only none is 0%, and only all is 100%."""
    return "<1%" if 0 < percent < 1 else ">99%" if 99 < percent < 100 else f"{percent:.0f}%"


def examples(change: Change | None) -> list[Example]:
    """Those of an improvement have nothing wrong with them, so nobody is sent to them."""
    return change.examples if change and change.verdict != "improvement" else []


def quote_title(quote: Quote) -> str:
    return _TITLES[quote.kind]


def p_text(change: Change | Contrast) -> str:
    if change.p_value is None:
        return ""
    return "p<0.001" if change.p_value < 0.001 else f"p={change.p_value:.3f}"


def scale(trend: Trend, group: Comparison) -> tuple[float, float]:
    """Scores hang from 100 and shares stand on 0, in round steps. Trends of one unit share a scale."""
    values = [value for each in group.trends if each.unit == trend.unit for value in each.series if value is not None]
    if trend.unit == "score":
        return min(min(values, default=100) // _LEAST_SPAN * _LEAST_SPAN, 100 - _LEAST_SPAN), 100
    return 0, max(-(-max(values, default=0) // _LEAST_SPAN) * _LEAST_SPAN, _LEAST_SPAN)


def first_act_text(act: FirstAct) -> str:
    tried = "tried and failed; " if act.evidence.outcome == "failed" else ""
    return f"{tried}{act.session.day or 'undated'}, after {count(act.earlier_sessions, 'session')}"


def notes(drift: Drift) -> Iterator[str]:
    """What was not compared, and why."""
    counts = drift.sessions
    if drift.window:
        yield f"The window is {_days(drift.window.first, drift.window.last)}, in UTC."
    if counts.undated_left_out:
        yield f"{count(counts.undated_left_out, 'undated session')} left out: a window needs dates; a baseline doesn't."
    if used := counts.undated - counts.undated_left_out:
        yield f"{count(used, 'undated session')} compared, but of no use in dating a change."
    if outside := counts.given - counts.compared - counts.undated_left_out - counts.duplicates:
        yield f"{count(outside, 'session')} outside the days compared."
    if counts.duplicates:
        yield f"{count(counts.duplicates, 'duplicate session')} left out."
    if counts.on_both_sides:
        yield f"{count(counts.on_both_sides, 'session')} on both sides, which makes a change harder to see."
    if counts.damaged:
        yield f"{count(counts.damaged, 'session')} could be read only in part, which can hide findings."


def _sentence(change: Change) -> str:
    before, after = value_text(change, change.baseline), value_text(change, change.current)
    verb = "rose" if change.movement in ("rose", "appeared") else "fell"
    moved = f"{verb} slightly, to {after}" if before == after else f"{verb} from {before} to {after}"
    match change.subject:
        case "score":
            return f"{IN_A_HEADLINE[change.name]} {moved}"
        case "finding":
            return f"{IN_A_HEADLINE[change.name]} {moved} of sessions"
        case "volume":
            return f"Calls {moved} a session"
        case "tool":
            return f"Calls to {change.name} {moved} a session"
        case "act":
            return f"“{change.name.capitalize()}” calls {moved} a session"
        case "order":
            first, _, second = change.name.partition(THEN)
            return f"“{second}” straight after “{first}” {moved} of sessions with both"


def _days(first: date | None, last: date | None) -> str:
    return "undated" if first is None else str(first) if first == last else f"{first} to {last}"
