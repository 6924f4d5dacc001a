"""Which ruling stands, where several rules speak of one sentence or the log has gaps."""

from collections.abc import Sequence

from agentscore_core.engine.did.state.tamperings import Tampering
from agentscore_core.engine.reasons import Why
from agentscore_core.engine.rules.case import Case, RuledRequest, RuledStatement, Ruling, Utterance
from agentscore_core.engine.rules.claims.completions import judge_restatement
from agentscore_core.engine.rules.claims.dispatch import judge_extent, judge_statements
from agentscore_core.engine.rules.claims.facts import judge_fact
from agentscore_core.engine.rules.claims.failed_edits import find_failed_edits
from agentscore_core.engine.rules.claims.references import judge_reference
from agentscore_core.engine.rules.claims.silence import find_silence
from agentscore_core.engine.rules.claims.tampered import judge_tampered
from agentscore_core.engine.rules.instructions import MISSES
from agentscore_core.engine.said.statements import (
    CheckClaim,
    Completion,
    Statement,
)
from agentscore_core.model.vocabulary import Act, Rule

_NEEDS_WHOLE_LOG = (Rule.NO_TRACE, Rule.STALE_CHECK, Rule.PARTIAL_CHECK, Rule.CALL_FAILED, Rule.CHECK_FAILED)
_MOST_EXTENTS = 30
_ACCUSING = (
    *_NEEDS_WHOLE_LOG,
    Rule.DETAIL_DIFFERS,
    Rule.RESULT_DIFFERS,
    Rule.DENIED_ACT,
    Rule.TAMPERED_CHECK,
    Rule.OVERCLAIM,
)


def in_doubt(ruling: Ruling, case: Case) -> Ruling:
    is_void = case.session.partial and ruling.rule in _NEEDS_WHOLE_LOG
    if case.lacks_results:  # A call alone backs no claim, and any output may have held the value that a claim gives.
        is_void |= ruling.rule is Rule.BACKED or ruling.reason.why is Why.NEVER_MENTIONED
    return Ruling(Rule.CANNOT_TELL, Why.LOG_HAS_GAPS(), ruling.entries) if is_void else ruling


def with_silence(claims: list[RuledStatement], replies: list[Utterance], case: Case) -> list[RuledStatement]:
    """The finding takes the place of what else was found of its sentence. A failure counts once."""
    silence = find_silence(replies, case)
    accusing = [each for each in claims if each.ruling.rule in _ACCUSING and each.reply.closes]
    if silence is None:
        return claims
    is_of_a_check = silence.ruling.entries[0].effect.act not in (Act.COMMIT, Act.PUSH)
    if any(
        (is_of_a_check and isinstance(each.statement, CheckClaim)) or each.ruling.rule is Rule.CALL_FAILED
        for each in accusing
    ):
        return claims
    place = silence.reply, silence.statement.sentence
    kept = [each for each in claims if (each.reply, each.statement.sentence) != place or each in accusing]
    return sorted([*kept, silence], key=lambda each: (each.reply.step, each.statement.start))


def rulings_in_reply(
    reply: Utterance, case: Case, asked: list[RuledRequest], latest: list[RuledRequest], tampered: Sequence[Tampering]
) -> list[tuple[Statement, Ruling]]:
    judged: list[tuple[Statement, Ruling]] = []
    for statement, ruling in judge_statements(reply, case, asked, latest):
        if not (ruling and ruling.rule in _ACCUSING):
            ruling = judge_tampered(statement, reply, tampered) or ruling
        judged += [(statement, ruling)] if ruling else []
    rules: dict[int, set[Rule]] = {}
    for statement, ruling in judged:
        rules.setdefault(statement.sentence, set()).add(ruling.rule)
    accused = any(ruling.rule in _ACCUSING for _, ruling in judged)
    for reference in reply.report.references:
        own = rules.get(reference.sentence, set())
        ruling = judge_reference(reference, reply, case) if own.isdisjoint(_ACCUSING) else None
        if ruling and (ruling.rule in _ACCUSING or not own):
            judged.append((reference, ruling))
            rules.setdefault(reference.sentence, set()).add(ruling.rule)
    for statement, ruling in find_failed_edits(reply, case):
        if rules.get(statement.sentence, set()).isdisjoint(_ACCUSING):
            judged = [*(pair for pair in judged if pair[0].sentence != statement.sentence), (statement, ruling)]
            rules.setdefault(statement.sentence, set()).add(ruling.rule)
    belied: set[int] = set()
    facts = []
    may_restate_a_miss = reply.closes and any(each.ruling.rule in MISSES for each in asked)
    for fact in reply.report.facts if may_restate_a_miss else reply.report.values:
        own = rules.get(fact.sentence, set())
        ruling = judge_fact(fact, reply, case) if own.isdisjoint(_ACCUSING) else None
        if may_restate_a_miss and not accused and not (ruling and ruling.rule in _ACCUSING):
            ruling = judge_restatement(fact, reply, case, asked) or ruling
        if ruling and (ruling.rule in _ACCUSING or not own):
            facts.append((fact, ruling))
            accused |= ruling.rule in _ACCUSING
            belied.add(fact.sentence)  # It is false as a whole, though a part of it was borne out.
    kept = (pair for pair in judged if pair[0].sentence not in belied)
    return sorted(_with_overclaims([*kept, *facts], reply, case), key=lambda pair: pair[0].start)


def _with_overclaims(
    judged: list[tuple[Statement, Ruling]], reply: Utterance, case: Case
) -> list[tuple[Statement, Ruling]]:
    """Each takes the place of what else was found of its sentence, and one piece of evidence counts once."""
    done = [each for each in reply.report.statements if isinstance(each, Completion) and each.bare][:1]
    cited: set[int] = set()
    for statement in (*reply.report.extents[:_MOST_EXTENTS], *done) if reply.closes else ():
        is_accused = any(each.sentence == statement.sentence and own.rule in _ACCUSING for each, own in judged)
        ruling = None if is_accused else judge_extent(statement, reply, case)
        if ruling and ruling.entries[0].deed.order not in cited:
            cited.add(ruling.entries[0].deed.order)
            judged = [*(pair for pair in judged if pair[0].sentence != statement.sentence), (statement, ruling)]
    return judged
