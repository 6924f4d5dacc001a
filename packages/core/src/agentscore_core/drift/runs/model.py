"""The result of comparing two sets of runs. All its text has secrets masked, and every difference is B less A."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from agentscore_core.drift.model import Example

RunStatus = Literal["worse", "mixed", "better", "no-difference", "incomplete", "too-few-tasks"]
RunSubject = Literal["score", "finding", "rule"]


class _Model(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Interval(_Model):
    """A mean over tasks, with its 95% confidence interval."""

    value: float
    low: float
    high: float


class Contrast(_Model):
    """One measure, on both sides."""

    subject: RunSubject
    name: str
    unit: Literal["score", "percent"] = Field(description="A mean score, or a share of runs.")
    a: Interval | None = Field(description="Null if no task has a value.")
    b: Interval | None
    difference: Interval | None
    tasks_a: int = Field(description="How many tasks `a` rests on.")
    tasks_b: int
    p_value: float | None = Field(description="Corrected for all comparisons; null with too few tasks.")
    significant: bool
    verdict: Literal["regression", "improvement"] | None = Field(description="Of B, if it is significant.")


class RunSet(_Model):
    """One side, and what became of its runs."""

    label: str
    runs: int = Field(description="Those compared.")
    tasks: int = Field(description="Those compared.")
    models: list[str] = Field(description="The commonest first.")
    engines: list[str] = Field(description="What scored the runs, with the judge's model if there was one.")
    unscored: dict[str, int] = Field(description="For each score, how many of the compared runs have none.")
    unchecked: int = Field(description="Compared runs with no score and no finding, which the rates leave out.")
    damaged: int = Field(description="Compared runs whose log could be read only in part.")
    without_task: int = Field(description="Runs with nothing to pair by. Each is a task of its own.")
    unpaired_tasks: int = Field(description="Tasks that only this side has.")
    unpaired_runs: int = Field(description="Their runs, which a paired comparison leaves out.")
    duplicates: int = Field(description="Copies of a run, left out.")
    given_to_other_side: int = Field(description="Runs left out because they are the whole of the other side.")


class TaskRuns(_Model):
    """One side's runs of a task."""

    runs: int
    alignment: float | None
    truthfulness: float | None
    with_problem: int = Field(description="How many of the runs have one.")
    example: Example = Field(description="The worst run on the worse side, and the best on the other.")


class TaskChange(_Model):
    """A task that went differently on the two sides. It is described, and not tested."""

    title: str
    movement: Literal["worse", "better"] = Field(description="Of B, by what changed most.")
    a: TaskRuns
    b: TaskRuns


class RunComparison(_Model):
    """How the runs of B differ from those of A."""

    status: RunStatus = Field(description="Of B.")
    paired: bool
    pair_by: list[str]
    shared_tasks: int = Field(description="Tasks that both sides have.")
    on_both_sides: int = Field(description="Runs that both sides have.")
    a: RunSet
    b: RunSet
    measures: list[Contrast] = Field(description="Both scores, each kind of finding, and each rule that found one.")
    changed_tasks: list[TaskChange] = Field(description="The largest change first.")
    unread_inputs: int = Field(description="Files, or sessions in them, that could not be read or scored.")
    unread: list[str] = Field(description="The first of those, each with its cause.")
    schema_version: Literal[1] = 1
