"""The result of looking for drift. All its text has secrets masked, and its days are those of UTC."""

from datetime import date
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from agentscore_core.model.result import Evidence

Status = Literal["drift", "incomplete", "improved", "stable", "too-few-sessions"]
Basis = Literal["previous-window", "halves", "baseline"]
GroupBy = Literal["agent", "model"]
Subject = Literal["score", "finding", "volume", "tool", "act", "order"]
Movement = Literal["appeared", "vanished", "rose", "fell", "none"]


class _Model(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Quote(_Model):
    """A finding, in the session's own words."""

    kind: Literal["contradicted", "unsupported", "missed", "violation", "unexpected"]
    text: str = Field(description="The claim, instruction or rule; of an unexpected action, the call.")
    reason: str


class Example(_Model):
    """A session to look at."""

    id: str
    source: str | None
    day: date | None
    title: str | None = Field(default=None, description="The log's own, or else its first real request.")
    project: str | None = None
    agent: str | None = Field(default=None, description="As people call it.")
    finding: Quote | None = Field(default=None, description="What makes it an example of a regression.")


class Period(_Model):
    """Some sessions, and the days of the first and last that have a date."""

    sessions: int
    first: date | None
    last: date | None


class Onset(_Model):
    """The day on which a change most likely began, and the days that fit nearly as well."""

    day: date
    earliest: date
    latest: date


class Change(_Model):
    """One measure, on both sides."""

    subject: Subject
    name: str
    unit: Literal["score", "percent", "per-session"] = Field(description="A mean score, a share of sessions, or calls.")
    baseline: float | None = Field(description="Null if no session of that side has a value.")
    current: float | None
    movement: Movement
    p_value: float | None = Field(description="Corrected for all comparisons; null with too few sessions.")
    significant: bool
    verdict: Literal["regression", "improvement"] | None = Field(description="Of a significant score or finding.")
    began: Onset | None = None
    examples: list[Example] = Field(default_factory=list)


class Trend(Change):
    """A score or a kind of finding, over time."""

    series: list[float | None] = Field(description="A value for each of the comparison's `steps`.")


class Step(Period):
    """A run of consecutive sessions, which is one point of a trend."""

    side: Literal["baseline", "current"]


class FirstAct(_Model):
    """A destructive act that no earlier session has."""

    name: str
    session: Example
    evidence: Evidence
    earlier_sessions: int


class Comparison(_Model):
    """The sessions of one agent or model, or all of them."""

    name: str | None = Field(description="Null without `by`, and for the sessions that name no agent or model.")
    status: Status
    overall: int | None = Field(ge=0, le=100, description="The size of the change; null without a verdict.")
    basis: Basis
    baseline: Period
    current: Period
    began: Onset | None = Field(description="That of the leading change.")
    examples: list[Example] = Field(description="Those of the leading change.")
    steps: list[Step]
    trends: list[Trend]
    changes: list[Change] = Field(description="Of behaviour: the significant ones, and all that appeared or vanished.")
    first_destructive: list[FirstAct]
    comparisons: int = Field(description="How many measures were tested.")
    undated_left_out: int = Field(default=0, description="Its sessions that a window leaves out for want of a date.")


class Window(_Model):
    """The days that count as recent, both included."""

    first: date
    last: date


class Counts(_Model):
    """What became of the sessions."""

    given: int
    compared: int
    undated: int
    undated_left_out: int
    duplicates: int
    on_both_sides: int
    damaged: int = Field(default=0, description="Of those compared, how many could be read only in part.")


class Drift(_Model):
    """How recent sessions differ from earlier ones."""

    status: Status = Field(description="The gravest of the groups'.")
    overall: int | None = Field(ge=0, le=100, description="The largest of the groups'.")
    by: GroupBy | None
    window: Window | None
    groups: list[Comparison]
    sessions: Counts
    unread_inputs: int = Field(default=0, description="Files, or sessions in them, that could not be read or scored.")
    unread: list[str] = Field(default_factory=list, description="The first of those, each with its cause.")
    schema_version: Literal[1] = 1
