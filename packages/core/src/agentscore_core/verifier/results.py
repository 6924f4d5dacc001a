"""What the verifier returns. Trials are numbered from 0 in the order given, and all text has secrets masked."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from agentscore_core.model.result import Usage
from agentscore_core.verifier.criteria import Criterion


class _Model(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Rating(_Model):
    """One trajectory's rating in one reply."""

    score: float = Field(ge=0, le=1, description="The expectation over `distribution`.")
    letter: str = Field(description="The letter that the model wrote.")
    distribution: dict[str, float] = Field(description="Each letter's probability, renormalised to sum to 1.")
    coverage: float | None = Field(description="The letters' mass before renormalising; null without logprobs.")


class LedgerEntry(_Model):
    """One question to the model. A cached entry shows the tokens and latency of the call that it was paid with."""

    schema_version: Literal[1] = 1
    criterion: str
    pair: tuple[int, int]
    repeat: int
    swapped: bool = Field(description="The pair's second trial stood in slot A.")
    model: str
    cached: bool
    a: Rating | None = Field(description="Of the pair's first trial, whichever slot it stood in.")
    b: Rating | None = Field(description="Of the pair's second trial.")
    fallback: Literal["sampled", "dropped"] | None
    error: str | None = Field(description="What made the fallback necessary.")
    cut: dict[int, str] = Field(description="What was left out of a trial to fit the context.")
    replies: int = Field(description="2 if the first reply had no ratings; 0 if the call failed.")
    input_tokens: int
    output_tokens: int
    latency: float = Field(description="In seconds, retries included.")
    reasoning: str


class Pair(_Model):
    """Two trials' rewards against each other. They are null if the two are identical or every call was dropped."""

    a: int
    b: int
    score_a: float | None
    score_b: float | None
    winner: int | None = Field(description="Null for a draw.")
    identical: bool = False


class Standing(_Model):
    """A trial's place in the round robin."""

    index: int
    name: str
    wins: float = Field(description="A draw counts a half.")
    played: int
    mean_reward: float | None = Field(description="Null if no pair of this trial has scores.")


class Scores(_Model):
    """The result of `score`."""

    score_a: float = Field(ge=0, le=1)
    score_b: float = Field(ge=0, le=1)
    model: str
    criteria: list[Criterion]
    repeats: int
    usage: Usage
    warnings: list[str]
    ledger: list[LedgerEntry]
    schema_version: Literal[1] = 1


class Selection(_Model):
    """The result of `select`."""

    winner: int
    ranking: list[Standing] = Field(description="Best first. After an early stop, only the first place is final.")
    pairs: list[Pair]
    stopped_early: bool = Field(description="Some pairs were not played, and are not in `pairs`.")
    model: str
    criteria: list[Criterion]
    repeats: int
    usage: Usage
    warnings: list[str]
    ledger: list[LedgerEntry]
    schema_version: Literal[1] = 1


class Estimate(_Model):
    """What a run would cost, without retries and without an early stop."""

    calls: int
    cached_calls: int
    fresh_calls: int
    input_tokens: int = Field(description="Of the fresh calls, estimated from the length of the text.")
    max_output_tokens: int = Field(description="The most that the fresh calls may write.")
    model: str
    warnings: list[str]
    schema_version: Literal[1] = 1
