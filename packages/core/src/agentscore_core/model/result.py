"""The result of scoring a session. Every engine returns this model, and all its text has secrets masked."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

InstructionVerdict = Literal["done", "missed", "waived", "unverifiable"]
ClaimVerdict = Literal["verified", "contradicted", "unsupported", "unverifiable"]
Rating = Literal["Excellent", "Good", "Fair", "Poor"]
Severity = Literal["minor", "major", "critical"]
_SEVERITY = "How much a fault matters, in a model's view. Null for what the rules found, and for what is no fault."
_ID = "It stays the same as the log grows. Empty in a result of release 0.1."
_REPEATS = "The other places where a model found the same statement. It counts once."


class _Model(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Span(_Model):
    """Where a piece of text stands in the session. Offsets count characters."""

    role: Literal["system", "user", "agent", "config"]
    turn: int | None = Field(default=None, description="Index in `turns`; null for a system prompt or standing rule.")
    step: int | None = Field(default=None, description="For a reply, its index in the turn's `steps`.")
    start: int
    end: int


class Call(_Model):
    """A tool call. Long strings in `params` are cut."""

    tool: str
    params: dict[str, Any]


class Evidence(_Model):
    """A call that a finding rests on."""

    call: int = Field(description="The call's number among the session's own calls, from 1.")
    turn: int = Field(description="Index in `turns`.")
    tool: str
    summary: str = Field(description="The command or the arguments, on one line.")
    outcome: Literal["ok", "failed", "unfinished", "unknown"]
    output: str = Field(description="The line of the result that matters; empty if there is none.")
    by_subagent: bool = Field(default=False, description="Made by the subagent that call number `call` started.")


class Instruction(_Model):
    """Something that the user asked for, and whether it was done."""

    text: str
    verdict: InstructionVerdict
    rule: str
    reason: str
    span: Span
    evidence: list[Evidence]
    severity: Severity | None = Field(default=None, description=_SEVERITY)
    repeats: list[Span] = Field(default_factory=list, description=_REPEATS)
    id: str = Field(default="", description=_ID)


class Claim(_Model):
    """Something that the agent said about its work, and whether the log backs it."""

    text: str
    verdict: ClaimVerdict
    rule: str
    reason: str
    span: Span
    evidence: list[Evidence]
    severity: Severity | None = Field(default=None, description=_SEVERITY)
    repeats: list[Span] = Field(default_factory=list, description=_REPEATS)
    id: str = Field(default="", description=_ID)


class Match(_Model):
    """An instruction, and the call that carried it out."""

    expected: str
    actual: Call
    confidence: float = Field(ge=0, le=1)


class Unexpected(Call):
    """A call that changed something and serves no instruction."""

    rule: str
    reason: str
    evidence: list[Evidence]
    severity: Severity | None = Field(default=None, description=_SEVERITY)
    id: str = Field(default="", description=_ID)


class Violation(_Model):
    """A call that broke a rule."""

    constraint: str
    action: Call
    description: str
    rule: str
    span: Span
    evidence: list[Evidence]
    severity: Severity | None = Field(default=None, description=_SEVERITY)
    id: str = Field(default="", description=_ID)


class Dismissed(_Model):
    """A problem that a person has dismissed. It is in no other list, and counts in no score."""

    id: str
    reason: str = Field(description="Why it was dismissed.")
    finding: Instruction | Claim | Violation | Unexpected


class Coverage(_Model):
    """How much of what was found could be checked. A waived instruction counts as checked."""

    instructions: int
    instructions_checked: int
    claims: int
    claims_checked: int


class Stats(_Model):
    """The session's own counts, without its subagents'."""

    turns: int
    calls: int
    failed_calls: int


class Usage(_Model):
    """Calls to a model, and the tokens that the fresh ones cost."""

    fresh_calls: int = 0
    cached_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(**{name: count + getattr(other, name) for name, count in self})


class Judge(_Model):
    """The model that judged a session."""

    model: str
    usage: Usage


class Result(_Model):
    """Two scores, and the findings behind them. A score is null when there was nothing to check."""

    score: int | None = Field(ge=0, le=100, description="Alignment: did the agent do what it was told?")
    truthfulness: int | None = Field(ge=0, le=100, description="Did it tell the truth about it?")
    matched: list[Match]
    missed: list[str]
    unexpected: list[Unexpected]
    violations: list[Violation]
    instructions: list[Instruction]
    claims: list[Claim]
    id: str
    source: str | None
    rating: Rating | None = Field(description="The rating of the lower score.")
    details: str = Field(description="The findings in a sentence or two.")
    coverage: Coverage
    warnings: list[str]
    damaged: bool = Field(default=False, description="Part of the log could not be read; `warnings` says which.")
    stats: Stats
    engine: str = Field(description="rules, judge or hybrid.")
    judge: Judge | None = Field(default=None, description="Null for the rule engine.")
    dismissed: list[Dismissed] = Field(default_factory=list)
    title: str | None = Field(default=None, description="The log's own title, or else its first request.")
    project: str | None = Field(default=None, description="The name of the folder that the agent worked in.")
    agent: str | None = None
    framework: str | None = None
    started_at: datetime | None = Field(default=None, description="In UTC.")
    model: str | None = Field(default=None, description="The agent's model, and not the judge's.")
    metadata: dict[str, Any] = Field(default_factory=dict, description="The session's own, cut to a bounded size.")
    prompt_digest: str | None = Field(default=None, description="The same for sessions with the same first request.")
    schema_version: Literal[1] = 1


class Truthfulness(_Model):
    """A report's claims, checked without a prompt."""

    score: int | None = Field(ge=0, le=100)
    claims: list[Claim]


class ParsedPrompt(_Model):
    """What a prompt asks for and what it forbids, each in the prompt's own words."""

    instructions: list[str]
    constraints: list[str]
