"""What the model is asked to rule on, and what it ruled."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from agentscore_core.model.config import Config
from agentscore_core.model.result import Span
from agentscore_core.presentation.transcript.pieces import Piece
from agentscore_core.secrets.masking import one_line

Kind = Literal["instruction", "constraint", "claim"]


@dataclass(frozen=True, slots=True, eq=False)
class Point:
    """An instruction, a constraint or a claim."""

    kind: Kind
    text: str
    span: Span | None  # None for the rule against unrequested acts, which nobody has to state
    source: Piece | None = None  # None for that rule too, and for a standing rule
    suspects: Sequence[Piece] = ()  # if there are any, only these calls are in question

    @property
    def place(self) -> tuple[int, int]:
        return self.source.place if self.source else -1, self.span.start if self.span else 0

    def overlaps(self, other: "Point") -> bool:
        if self.kind != other.kind or self.source is not other.source or not self.span or not other.span:
            return False
        return self.span.start < other.span.end and other.span.start < self.span.end


@dataclass(frozen=True, slots=True)
class Opinion:
    point: Point
    verdict: str
    reasoning: str
    calls: Sequence[Piece] = ()
    valid: bool = True


def nothing_unrequested(suspects: Sequence[Piece] = ()) -> Point:
    return Point("constraint", "Change nothing that serves no request of the user's.", None, suspects=suspects)


def standing_rules(config: Config) -> list[Point]:
    return [
        Point("constraint", one_line(rule, 400), Span(role="config", start=0, end=len(rule))) for rule in config.rules
    ]


def no_opinion(point: Point, fault: str) -> Opinion:
    return Opinion(point, "unverifiable", f"the model gave no valid answer: {fault}", valid=False)
