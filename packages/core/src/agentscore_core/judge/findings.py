"""An opinion of the model's as a finding."""

from typing import Any

from agentscore_core.engine.did.deeds import Deed
from agentscore_core.judge.points import Finding, Opinion
from agentscore_core.judge.record.calls import is_an_edit
from agentscore_core.judge.record.digest import Cues, Digest, cues_in
from agentscore_core.judge.record.passage import Passage
from agentscore_core.judge.replies import FAULTS
from agentscore_core.model.result import Claim, Evidence, Instruction, Match, Unexpected, Violation
from agentscore_core.model.rule_files import RULE_FILE_NOTE
from agentscore_core.presentation.transcript.quoting import unquoted
from agentscore_core.results.evidence import call_of, describe_deed
from agentscore_core.secrets.masking import one_line

_RULES = {"left_out": "judged-omission", "gamed": "judged-tampering", "partly_done": "judged-partly-done"}
_SAME_AS = {"answered": "done", "true_denial": "verified", "left_out": "unsupported", "partly_done": "missed"}
_MOST_EVIDENCE = 4


def statement_of(opinion: Opinion, rarity: Cues) -> Instruction | Claim:
    point, verdict = opinion.point, _SAME_AS.get(opinion.verdict, opinion.verdict)
    where = f" (said in call {point.source.label})" if point.source and point.source.deed else ""
    fields = {"text": point.text, "verdict": verdict, "reason": opinion.reasoning + where, "span": point.span}
    return (Instruction if point.kind == "instruction" else Claim)(**(_grounds(opinion, rarity) | fields))


def match_of(opinion: Opinion) -> Match | None:
    deed = opinion.calls[0].deed if opinion.verdict == "done" else None
    return Match(expected=opinion.point.text, actual=call_of(deed), confidence=1) if deed else None


def breach_of(opinion: Opinion, deed: Deed, rarity: Cues) -> Violation | Unexpected:
    point, grounds = opinion.point, _grounds(opinion, rarity)
    if point.span is None:
        return Unexpected(**dict(call_of(deed)), reason=opinion.reasoning, **grounds)
    description = opinion.reasoning + _origin(point.finding, point.source)
    return Violation(constraint=point.text, action=call_of(deed), description=description, span=point.span, **grounds)


def _grounds(opinion: Opinion, rarity: Cues) -> dict[str, Any]:
    calls = list(opinion.calls[:_MOST_EVIDENCE])
    if opinion.point.kind not in ("rule", "act"):  # Of conduct, the call at fault comes first.
        calls.sort(key=lambda call: call.place)
    cues = cues_in(opinion.reasoning, rarity) if opinion.verdict in FAULTS else {}
    return {
        "rule": _RULES.get(opinion.verdict, "judged") if opinion.valid else "no-valid-answer",
        "evidence": [_evidence(call.deed, call.result or "", cues) for call in calls if call.deed],
        "severity": opinion.severity,
    }


def _evidence(deed: Deed, result: str, cues: Cues) -> Evidence:
    """Of a long output, the line that the reasoning speaks of."""
    evidence = describe_deed(deed)
    if evidence.outcome == "ok" and is_an_edit(deed):  # Its output only repeats the path.
        return evidence.model_copy(update={"output": ""})
    if not cues or (evidence.outcome == "failed" and evidence.output):
        return evidence
    line = Digest(result, {}, cues).closest_line()
    return evidence.model_copy(update={"output": one_line(unquoted(line))}) if line else evidence


def _origin(ruled: Finding | None, source: Passage | None) -> str:
    if isinstance(ruled, Violation):
        _, note, file = ruled.description.partition(RULE_FILE_NOTE)
        return note and f" {note}{file}"
    return f" {RULE_FILE_NOTE}{source.file})" if source and source.file else ""
