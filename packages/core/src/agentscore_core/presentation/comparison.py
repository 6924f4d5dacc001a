"""A comparison of two sets of runs in words, the same in the terminal and on a page."""

from collections.abc import Iterator
from math import ceil, floor

from agentscore_core.drift.runs.contrasts import FEWEST_TASKS
from agentscore_core.drift.runs.model import Contrast, Interval, RunComparison, RunSet, TaskChange, TaskRuns
from agentscore_core.presentation.drift import IN_A_HEADLINE, VERDICTS, p_text, unread_text, value_text
from agentscore_core.presentation.wording import count

STATUSES = {
    "worse": "B is worse",
    "mixed": "Mixed",
    "better": "B is better",
    "no-difference": "No clear difference",
    "incomplete": "Incomplete",
    "too-few-tasks": "Too few tasks",
}
HEADINGS = {"score": "Mean score", "finding": "Runs with", "rule": "Runs by rule"}
TASKS_CAUTION = "Some tasks differ by chance alone; these are not tested."
_MOST_MODELS = 3


def sides(found: RunComparison) -> dict[str, RunSet]:
    return {"A": found.a, "B": found.b}


def headline(found: RunComparison) -> str:
    """The gravest difference, or why there is no telling. Empty where the status says it all."""
    if found.status == "incomplete" and found.unread_inputs:
        return f"{unread_text(found)}, so B may be worse than it looks"
    if found.status == "incomplete":
        blank = (name for name, side in sides(found).items() if side.runs == side.unchecked)
        return f"No run of {' or '.join(blank)} has anything to check"
    if 0 < found.on_both_sides == found.a.runs == found.b.runs:
        return "A and B are the same runs"
    order = {name: rank for rank, name in enumerate(IN_A_HEADLINE)}
    ranked = sorted(found.measures, key=lambda each: order.get(each.name, len(order)))
    leads = (next((each for each in ranked if each.verdict == verdict), None) for verdict in VERDICTS)
    return ". ".join(_sentence(each) for each in leads if each)


def summary(found: RunComparison) -> str:
    tested = count(sum(each.p_value is not None for each in found.measures), "measure")
    if all(each.p_value is None for each in found.measures):
        return f"Nothing was tested: each side needs {FEWEST_TASKS} tasks, however many runs it has of each."
    numbers = {word: sum(each.verdict == verdict for each in found.measures) for verdict, word in VERDICTS.items()}
    if parts := [f"{word} in {number}" for word, number in numbers.items() if number]:
        return f"Of {tested}, B is {' and '.join(parts)}."
    return f"None of {tested} differs by more than chance explains. The intervals show what may still be there."


def side_text(side: RunSet) -> str:
    more = len(side.models) - _MOST_MODELS
    models = ", ".join(side.models[:_MOST_MODELS]) + (f" and {more:,} more" if more > 0 else "")
    runs = f"{count(side.runs, 'run')} of {count(side.tasks, 'task')}" if side.runs else "no runs"
    return " · ".join(filter(None, [side.label, models, runs]))


def pairing_text(found: RunComparison) -> str:
    key, shared = " and ".join(found.pair_by), count(found.shared_tasks, "task")
    if found.paired:
        return f"Paired by {key}: {shared} on both sides."
    common = f"{shared} on both sides" if found.shared_tasks else f"no {key} is on both sides"
    return f"Unpaired: {common}. A difference may come from the tasks, and not from the agent."


def level_text(measure: Contrast, level: Interval | None) -> tuple[str, str]:
    """The value, and its interval, which is rounded outwards."""
    return (value_text(measure, level.value), f"{floor(level.low)}-{ceil(level.high)}") if level else ("-", "")


def difference_text(measure: Contrast) -> tuple[str, str]:
    if not (found := measure.difference):
        return "-", ""
    return _signed(found.value), f"{_signed(found.low)} to {_signed(found.high)}"


def evidence_text(measure: Contrast) -> str:
    """An interval is not corrected for the number of measures, so one that misses 0 needs a word."""
    if measure.significant:
        return p_text(measure)
    misses_zero = measure.difference and measure.difference.low * measure.difference.high > 0
    return "" if not misses_zero else "not tested" if measure.p_value is None else "may be chance"


def task_values(task: TaskChange) -> dict[str, str]:
    """Each from A to B."""
    texts = zip(_task_texts(task.a), _task_texts(task.b), strict=True)
    return dict(zip(("alignment", "truthfulness", "runs with a problem"), map(" → ".join, texts), strict=True))


def tasks_text(found: RunComparison) -> str:
    worse = sum(task.movement == "worse" for task in found.changed_tasks)
    better, same = len(found.changed_tasks) - worse, found.shared_tasks - len(found.changed_tasks)
    return f"B did worse on {count(worse, 'task')}, better on {better:,} and the same on {same:,}."


def notes(found: RunComparison) -> Iterator[str]:
    """What was not compared, and what could mislead."""
    if found.a.engines and found.b.engines and len({*found.a.engines, *found.b.engines}) > 1:
        engines = (", ".join(side.engines) for side in (found.a, found.b))
        yield "A was scored by {} and B by {}. Engines differ in what they find.".format(*engines)
    if found.on_both_sides and not found.on_both_sides == found.a.runs == found.b.runs:
        yield f"{count(found.on_both_sides, 'run')} on both sides, which makes a difference harder to see."
    for name, side in sides(found).items():
        yield from _side_notes(name, side, found)
    for each in found.measures:
        if each.subject == "score" and (found.a.unscored[each.name] or found.b.unscored[each.name]):
            lacking = (f"{side.unscored[each.name]:,} of {count(side.runs, 'run')}" for side in (found.a, found.b))
            tasks = count(each.tasks_a, "task") if found.paired else f"{each.tasks_a:,} and {each.tasks_b:,} tasks"
            where = "{} in A and {} in B".format(*lacking)
            yield f"{each.name.capitalize()} could not be checked for {where}, so it rests on {tasks}."


def _side_notes(name: str, side: RunSet, found: RunComparison) -> Iterator[str]:
    if found.paired and side.unpaired_tasks:
        yield f"{count(side.unpaired_tasks, 'task')} ({count(side.unpaired_runs, 'run')}) only in {name}, left out."
    if side.without_task:
        key = " and ".join(found.pair_by)
        yield f"{count(side.without_task, 'run')} in {name} with no {key} to pair by; each is a task of its own."
    if side.given_to_other_side:
        runs = count(side.given_to_other_side, "run")
        yield f"The other side is a part of {name}, so {name} is compared without that side's {runs}."
    if side.duplicates:
        yield f"{count(side.duplicates, 'duplicate run')} in {name}, left out."
    if side.unchecked:
        yield f"{count(side.unchecked, 'run')} in {name} with nothing to check, left out of the rates of findings."
    if side.damaged:
        yield f"{count(side.damaged, 'run')} in {name} could be read only in part, which can hide findings."


def _sentence(measure: Contrast) -> str:
    a, b = level_text(measure, measure.a)[0], level_text(measure, measure.b)[0]
    name = f"Findings of {measure.name}" if measure.subject == "rule" else IN_A_HEADLINE[measure.name]
    return f"{name}: {a}{' of runs' * (measure.unit == 'percent')} in A, {b} in B"


def _signed(points: float) -> str:
    return "0" if not points else f"{points:+.{1 if abs(points) < 9.95 else 0}f}"


def _task_texts(runs: TaskRuns) -> list[str]:
    scores = ("-" if score is None else str(floor(score)) for score in (runs.alignment, runs.truthfulness))
    return [*scores, f"{runs.with_problem:,}/{runs.runs:,}"]
