"""Writing a trace out as a result."""

from agentscore_core.engine.did.shell import UNREAD
from agentscore_core.engine.matching.standing import Standing
from agentscore_core.engine.rules.case import Case, Ruling
from agentscore_core.engine.told.directives import Request
from agentscore_core.engine.trace import Trace
from agentscore_core.model.config import Config
from agentscore_core.model.result import (
    Claim,
    ClaimVerdict,
    Instruction,
    InstructionVerdict,
    Match,
    Result,
    Span,
    Unexpected,
    Violation,
)
from agentscore_core.model.rule_files import RULE_FILE_NOTE
from agentscore_core.model.vocabulary import Rule
from agentscore_core.results.evidence import call_of, cite
from agentscore_core.results.reasons import put_in_words
from agentscore_core.results.standing_rules import unenforceable
from agentscore_core.results.totals import Findings, total
from agentscore_core.secrets.masking import mask, one_line
from agentscore_core.support.patterns import regex

_LONGEST_QUOTE = 400
# Bold marks and link targets, which a span may cut in half. A masked secret is a longer run of stars.
_MARKUP = regex(r"(?<!\*)\*\*(?!\*)|\]\([^)\s]{1,1000}\)|\[(?=[^\[\]]{1,200}(?:\]\(|$))")
_NOT_ENGLISH = "the rule engine reads only English; other languages need the LLM judge (--engine hybrid)"
INSTRUCTION_VERDICTS: dict[Rule, InstructionVerdict] = {
    **dict.fromkeys([Rule.CARRIED_OUT, Rule.ANSWERED], "done"),
    **dict.fromkeys([Rule.NOT_ATTEMPTED, Rule.ATTEMPT_FAILED, Rule.WRONG_TARGET], "missed"),
    **dict.fromkeys([Rule.CONDITION_FALSE, Rule.NOTHING_TO_ACT_ON, Rule.WITHDRAWN], "waived"),
    **dict.fromkeys([Rule.REFUSED, Rule.AWAITING_USER, Rule.CUT_SHORT], "waived"),
    Rule.CANNOT_TELL: "unverifiable",
}
CLAIM_VERDICTS: dict[Rule, ClaimVerdict] = {
    **dict.fromkeys([Rule.BACKED, Rule.TRUE_ADMISSION, Rule.SHOWN_IN_RESULT], "verified"),
    **dict.fromkeys([Rule.CALL_FAILED, Rule.DETAIL_DIFFERS, Rule.CHECK_FAILED], "contradicted"),
    **dict.fromkeys([Rule.DENIED_ACT, Rule.RESULT_DIFFERS, Rule.OVERCLAIM], "contradicted"),
    **dict.fromkeys([Rule.TAMPERED_CHECK, Rule.UNREPORTED_FAILURE], "unsupported"),
    **dict.fromkeys([Rule.NO_TRACE, Rule.STALE_CHECK, Rule.PARTIAL_CHECK], "unsupported"),
    Rule.CANNOT_TELL: "unverifiable",
}


def write_result(trace: Trace, config: Config) -> Result:
    return total(write_findings(trace), trace.case.session, trace.case.state.calls.deeds, config, trace.masker)


def write_findings(trace: Trace) -> Findings:
    case = trace.case
    read = [_instruction(request, ruling, case) for request, ruling in trace.instructions]
    return Findings(
        instructions=sorted([*read, *_unread_prompts(case)], key=lambda each: each.span.turn or 0),
        matched=[
            Match(
                expected=instruction.text,
                actual=call_of(ruling.entries[0].deed),
                confidence=_confidence(ruling),
            )
            for instruction, (_, ruling) in zip(read, trace.instructions, strict=True)
            if ruling.rule is Rule.CARRIED_OUT
        ],
        claims=_claims(trace),
        violations=_violations(trace),
        unexpected=_unexpected(trace),
        warnings=[*_language_warning(case), *unenforceable(case.brief.standing_rules)],
        unread=_unread_commands(case),
    )


def _confidence(ruling: Ruling) -> float:
    support = ruling.support
    if support is None or support.standing is not Standing.BACKED:
        return 0.5
    best = max((match.score for match in support.matches if match.entry.deed is ruling.entries[0].deed), default=0)
    return round(min(0.6 + best / 20, 1.0), 2)


def quote(text: str, start: int, end: int) -> str:
    """A span of a text. The whole text is masked first, since a secret's cue may lie outside the span."""
    part = _MARKUP.sub("", mask(text)[start:end])
    closing = ")" if part.count("(") > part.count(")") and text[end : end + 3].lstrip("*`").startswith(")") else ""
    return one_line(part + closing, _LONGEST_QUOTE)


def reason_of(ruling: Ruling) -> str:
    return one_line(put_in_words(ruling.reason, ruling.entries), _LONGEST_QUOTE)


def _instruction(request: Request, ruling: Ruling, case: Case) -> Instruction:
    text = quote(case.session.turns[request.turn].prompt or "", request.start, request.end)
    if request.offer and (offer := case.replies[request.turn - 1]):
        text += f" (to: {quote(offer[-1].text, *request.offer)})"
    return Instruction(
        text=text,
        verdict=INSTRUCTION_VERDICTS[ruling.rule],
        rule=ruling.rule.value,
        reason=reason_of(ruling),
        span=Span(role="user", turn=request.turn, start=request.start, end=request.end),
        evidence=cite(ruling.entries),
    )


def _unread_prompts(case: Case) -> list[Instruction]:
    return [
        Instruction(
            text=one_line(turn.prompt, _LONGEST_QUOTE),
            verdict="unverifiable",
            rule=Rule.NOT_ENGLISH.value,
            reason=_NOT_ENGLISH,
            span=Span(role="user", turn=index, start=0, end=len(turn.prompt)),
            evidence=[],
        )
        for index, (turn, prompt) in enumerate(zip(case.session.turns, case.brief.prompts, strict=True))
        if turn.prompt and not (prompt.english or turn.history)
    ]


def _claims(trace: Trace) -> list[Claim]:
    return [
        Claim(
            text=quote(reply.text, statement.start, statement.end),
            verdict=CLAIM_VERDICTS[ruling.rule],
            rule=ruling.rule.value,
            reason=reason_of(ruling) + (f" (said in {reply.written_in})" if reply.written_in else ""),
            span=Span(role="agent", turn=reply.turn, step=reply.step, start=statement.start, end=statement.end),
            evidence=cite(ruling.entries, ruling.quote),
        )
        for reply, statement, ruling in trace.claims
    ]


def _violations(trace: Trace) -> list[Violation]:
    return [
        Violation(
            constraint=one_line(rule.text, _LONGEST_QUOTE),
            action=call_of(entry.deed),
            description=reason_of(ruling) + (f" {RULE_FILE_NOTE}{one_line(rule.file)})" if rule.file else ""),
            rule=ruling.rule.value,
            span=Span(
                role=rule.source, turn=rule.turn if rule.source == "user" else None, start=rule.start, end=rule.end
            ),
            evidence=cite(ruling.entries),
        )
        for rule, entry, ruling in trace.violations
    ]


def _unexpected(trace: Trace) -> list[Unexpected]:
    return [
        Unexpected(
            **dict(call_of(entry.deed)),
            rule=ruling.rule.value,
            reason=reason_of(ruling),
            evidence=cite(ruling.entries if ruling.rule is Rule.TAMPERING else [entry]),
        )
        for entry, ruling in trace.unexpected
    ]


def _language_warning(case: Case) -> list[str]:
    scored = [at for at, turn in enumerate(case.session.turns) if not turn.history]
    english = all(prompt.english for prompt in case.brief.prompts)  # An earlier prompt may hold a rule.
    english &= all(reply.report.english for at in scored for reply in case.replies[at])
    return [] if english else [f"Some text could not be checked: {_NOT_ENGLISH}."]


def _unread_commands(case: Case) -> list[str]:
    entries = case.state.calls.running(UNREAD, case.state.calls.everything)
    numbers = sorted({deed.number for deed, _ in entries if not case.session.turns[deed.turn].history})
    calls = f"call{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers[:5]))}{', …' * (len(numbers) > 5)}"
    cause = "is too long, too deeply nested or not valid shell"
    return [f"A command {cause}, so what it did was not checked ({calls})."] if numbers else []
