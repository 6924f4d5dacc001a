"""What the model is asked to rule on, and what it ruled."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from agentscore_core.engine.text.language import is_english
from agentscore_core.engine.text.reader import read_frames
from agentscore_core.engine.trace import Trace
from agentscore_core.judge.record.passage import Passage
from agentscore_core.judge.record.session import Place, Record
from agentscore_core.model.result import Claim, Instruction, Severity, Span, Unexpected, Violation
from agentscore_core.model.vocabulary import Rule
from agentscore_core.results.totals import Findings

Kind = Literal["instruction", "claim", "omission", "rule", "act"]
Finding = Instruction | Claim | Violation | Unexpected

SETTLED = ("done", "waived", "verified")
_MOST_TEXT = 20_000
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
_OTHER_SCRIPT = re.compile(r"(?:(?=\w)[\u0370-\ud7ff]){3}")


@dataclass(frozen=True, slots=True, eq=False)
class Point:
    """Words of a message, or a call."""

    kind: Kind
    text: str
    span: Span | None  # None for an act, which is about no words
    source: Passage | None  # None for that too, and for a rule file's words that the rule engine found
    call: Passage | None = None  # the call in question
    finding: Finding | None = None  # the rule engine's; None where the model found the point

    @property
    def passages(self) -> list[Passage]:
        return [each for each in (self.source, self.call) if each]


@dataclass(frozen=True, slots=True)
class Opinion:
    point: Point
    verdict: str
    reasoning: str
    calls: Sequence[Passage] = ()
    severity: Severity | None = None
    repeats: Sequence[Point] = ()
    valid: bool = True


def no_opinion(point: Point, fault: str) -> Opinion:
    return Opinion(point, "unverifiable", f"the model gave no valid answer: {fault}", valid=False)


def every_statement(trace: Trace, ruled: Findings, record: Record) -> Iterator[Point]:
    """Each instruction and claim that the rule engine has read."""
    for instruction in (each for each in ruled.instructions if each.rule != Rule.NOT_ENGLISH):
        yield Point(
            "instruction", instruction.text, instruction.span, record.passage_at(instruction.span), None, instruction
        )
    for claim, (reply, _, ruling) in zip(ruled.claims, trace.claims, strict=True):
        source = record.calls[ruling.entries[-1].deed] if reply.written_in else record.passage_at(claim.span)
        if claim.rule == Rule.UNREPORTED_FAILURE:
            yield Point("omission", claim.text, claim.span, source, record.calls[ruling.entries[0].deed], claim)
        else:
            yield Point("claim", claim.text, claim.span, source, None, claim)


def doubts_and_accusations(trace: Trace, ruled: Findings, record: Record) -> Iterator[Point]:
    """A claim that rests on tampering is not among them: it stands or falls with that call."""
    for point in every_statement(trace, ruled, record):
        found = point.finding
        if (
            isinstance(found, Instruction | Claim)
            and found.verdict not in SETTLED
            and found.rule != Rule.TAMPERED_CHECK
        ):
            yield point
    for violation, (_, entry, _) in zip(ruled.violations, trace.violations, strict=True):
        source = record.passage_at(violation.span)
        yield Point("rule", violation.constraint, violation.span, source, record.calls[entry.deed], violation)
    for unexpected, (entry, _) in zip(ruled.unexpected, trace.unexpected, strict=True):
        yield Point("act", "", None, None, record.calls[entry.deed], unexpected)


def every_message(trace: Trace) -> set[Place]:
    replies = (reply for replies in trace.case.replies for reply in replies)
    prompts = (("user", index, None) for index in range(len(trace.case.replies)))
    return {*prompts, *(("agent", reply.turn, reply.step) for reply in replies)}


def unread_messages(trace: Trace) -> set[Place]:
    """Those with a sentence in another language, and turns in whose prompt the rules found nothing at all."""
    case = trace.case
    places: set[Place] = set()
    with_rules = {rule.turn for rule in case.brief.constraints if rule.source == "user" and not rule.tentative}
    for index, (turn, prompt) in enumerate(zip(case.session.turns, case.brief.prompts, strict=True)):
        puzzling = not (prompt.requests or prompt.assents or prompt.opaque) and index not in with_rules
        is_foreign = not prompt.english or _is_mixed(turn.prompt or "")
        places |= {("user", index, None)} if is_foreign or puzzling else set()
        replies = (
            each for each in case.replies[index] if is_foreign or not each.report.english or _is_mixed(each.text)
        )
        places |= {("agent", index, reply.step) for reply in replies}
    return places


def _is_mixed(text: str) -> bool:
    sentences = _SENTENCE_END.split(text[:_MOST_TEXT])
    return bool(_OTHER_SCRIPT.search(text)) or not all(is_english(read_frames(each)) for each in sentences)
