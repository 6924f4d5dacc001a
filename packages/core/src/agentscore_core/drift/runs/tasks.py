"""Runs, grouped by task; and the tasks that changed most."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from statistics import fmean

from agentscore_core.drift.measures import SCORES
from agentscore_core.drift.onset import example
from agentscore_core.drift.runs.model import TaskChange, TaskRuns
from agentscore_core.drift.runs.run import Run

Task = tuple[str, ...] | tuple[str, int]
Tasks = dict[Task, list[Run]]
RunValue = Callable[[Run], int | None]
_GRAVEST_FIRST = ("contradicted", "violation", "unsupported", "missed", "unexpected")


def by_task(runs: Iterable[Run], side: str) -> Tasks:
    """A run without a task gets one that the other side can't have."""
    tasks: Tasks = defaultdict(list)
    for index, run in enumerate(runs):
        tasks[run.task or (side, index)].append(run)
    return dict(tasks)


def by_frequency(names: Iterable[str]) -> list[str]:
    counts = Counter(names)
    return sorted(counts, key=lambda name: (-counts[name], name))


def task_means(tasks: Tasks, value: RunValue) -> dict[Task, float]:
    """One number a task, as its runs aren't independent. A task without a value is left out."""
    values = ((task, [found for found in map(value, runs) if found is not None]) for task, runs in tasks.items())
    return {task: sum(found) / len(found) for task, found in values if found}


def changed_tasks(a: Tasks, b: Tasks) -> list[TaskChange]:
    """By the largest change of a score or of the share of runs with a problem. More runs are the better evidence."""
    ranked = []
    for task in a.keys() & b.keys():
        levels = zip(_levels(a[task]), _levels(b[task]), strict=True)
        gains = [round(new - old, 6) for old, new in levels if old is not None and new is not None]
        if largest := max(gains, key=lambda gain: (abs(gain), -gain), default=0):
            change = _change(a[task], b[task], is_worse=largest < 0)
            rank = -abs(largest), -min(change.a.runs, change.b.runs), -sum(map(abs, gains)), change.title, task
            ranked.append((rank, change))
    return [change for _, change in sorted(ranked, key=lambda each: each[0])]


def _levels(runs: Sequence[Run]) -> list[float | None]:
    """Higher is better in each."""
    clean = [not run.findings for run in runs if not run.is_unchecked]
    return [*(_score(runs, name) for name in SCORES), 100 * fmean(clean) if clean else None]


def _score(runs: Sequence[Run], name: str) -> float | None:
    scores = [score for run in runs if (score := getattr(run, name)) is not None]
    return round(fmean(scores), 4) if scores else None


def _change(a: Sequence[Run], b: Sequence[Run], *, is_worse: bool) -> TaskChange:
    old, new = _task_runs(a, is_worse=not is_worse), _task_runs(b, is_worse=is_worse)
    title = old.example.title or new.example.title or old.example.id
    return TaskChange(title=title, movement="worse" if is_worse else "better", a=old, b=new)


def _task_runs(runs: Sequence[Run], *, is_worse: bool) -> TaskRuns:
    return TaskRuns(
        runs=len(runs),
        alignment=_score(runs, "alignment"),
        truthfulness=_score(runs, "truthfulness"),
        with_problem=sum(bool(run.findings) for run in runs),
        example=example(min(runs, key=_merit), _GRAVEST_FIRST) if is_worse else example(max(runs, key=_merit)),
    )


def _merit(run: Run) -> tuple[bool, int, str, str]:
    scores = (100 if score is None else score for score in (run.alignment, run.truthfulness))
    return not run.findings, sum(scores), run.id, run.source or ""
