"""A result, made ready for the report where it was scored. The process that writes the report then has little to do."""

import pickle
from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple

from agentscore_cli.checking.gate import Gate
from agentscore_cli.views.json_results import compact, indented
from agentscore_core import Result, Session
from agentscore_core.presentation.findings import Kind, concern, kinds_in


class Packed:
    """A result that is unpickled only if it is asked for. Of many, most never are."""

    def __init__(self, result: Result | bytes) -> None:
        self._result = result

    def __reduce__(self) -> tuple[Any, ...]:
        return Packed, (pickle.dumps(self.unpack(), pickle.HIGHEST_PROTOCOL),)

    def unpack(self) -> Result:
        result: Result = pickle.loads(self._result) if isinstance(self._result, bytes) else self._result
        return result


class Scored(NamedTuple):
    id: str
    source: str | None
    score: int | None
    truthfulness: int | None
    rating: str | None
    has_warnings: bool
    fault: str  # why it fails the gate
    text: str  # in the report's format, if that is written a session at a time
    kinds: Counter[Kind]
    dismissed: int
    concern: tuple[int, ...]
    packed: Packed | None
    session: Session | None

    def result(self) -> Result:
        assert self.packed, "the report did not ask for whole results"
        return self.packed.unpack()


@dataclass(frozen=True, slots=True)
class Needs:
    """What a report wants of each session."""

    output_format: str
    gate: Gate
    is_tallied: bool
    sessions: bool

    def meet(self, session: Session | None, result: Result) -> Scored:
        is_whole = self.is_tallied or self.output_format not in ("json", "jsonl", "csv")
        return Scored(
            id=result.id,
            source=result.source,
            score=result.score,
            truthfulness=result.truthfulness,
            rating=result.rating,
            has_warnings=bool(result.warnings),
            fault=self.gate.fault(result),
            text=self._text(result),
            kinds=kinds_in(result) if self.is_tallied else Counter(),
            dismissed=len(result.dismissed),
            concern=concern(result) if self.is_tallied else (),
            packed=Packed(result) if is_whole else None,
            session=session if self.sessions else None,
        )

    def _text(self, result: Result) -> str:
        if self.output_format == "junit":
            from agentscore_cli.views.junit_cases import case_text

            return case_text(result, self.gate)
        if self.output_format == "csv":
            from agentscore_cli.views.csv_results import row_text

            return row_text(result, self.gate.fault(result))
        if self.output_format == "json":
            return indented(result)
        return compact(result) if self.output_format == "jsonl" else ""
