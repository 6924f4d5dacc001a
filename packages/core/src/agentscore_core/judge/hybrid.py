"""The hybrid engine: the rules go first, and the model gets only what they could not check or would accuse."""

import re
from dataclasses import replace

from agentscore_core.engine.did.deeds import Deed
from agentscore_core.engine.text.language import is_english
from agentscore_core.engine.text.reader import read_frames
from agentscore_core.engine.trace import Trace, trace_session
from agentscore_core.judge.extraction import extract
from agentscore_core.judge.findings import add_opinions, doubts
from agentscore_core.judge.hearing import Hearing
from agentscore_core.judge.points import Kind, Opinion, Point, nothing_unrequested
from agentscore_core.judge.rulings import rule_on
from agentscore_core.model.config import Config
from agentscore_core.model.result import Claim, Instruction, Judge, Result, Span, Usage
from agentscore_core.model.session import Session
from agentscore_core.model.vocabulary import Rule
from agentscore_core.presentation.transcript.pieces import Piece
from agentscore_core.providers import Model
from agentscore_core.results.totals import Findings, total
from agentscore_core.results.verdicts import write_findings

_Place = tuple[str, int | None, int | None]  # a message: its role, turn and step
_SETTLED = ("done", "waived", "verified")
# The model is asked whether a sentence is true or a call was requested, and these findings are of something else.
_KEPT = (Rule.UNREPORTED_FAILURE, Rule.TAMPERED_CHECK, Rule.TAMPERING)
_MOST_SUSPECTS = 20
_MOST_TEXT = 20_000
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
_OTHER_SCRIPT = re.compile(r"(?:(?=\w)[\u0370-\ud7ff]){3}")


def review_session(session: Session, model: Model, config: Config) -> Result:
    trace = trace_session(session, config)
    deeds, ruled, unread = trace.case.state.calls.deeds, write_findings(trace), _unread_messages(trace)
    doubted = [each for each in _statements(ruled) if each.verdict not in _SETTLED and each.rule not in _KEPT]
    if not (doubted or ruled.violations or ruled.unexpected or unread):
        found = replace(ruled, engine="hybrid", judge=Judge(model=model.name, usage=Usage()))
        return total(found, session, deeds, config, trace.masker)
    hearing = Hearing(session, deeds, model, trace.masker)
    opinions = hearing.within_context(lambda: _opinions(hearing, trace, ruled, doubted, unread))
    return total(_merged(trace, ruled, opinions, hearing), session, deeds, config, trace.masker)


def _statements(found: Findings) -> list[Instruction | Claim]:
    return [*found.instructions, *found.claims]


def _unread_messages(trace: Trace) -> set[_Place]:
    """Those with a sentence in another language, and turns in whose prompt the rules found nothing at all."""
    case = trace.case
    places: set[_Place] = set()
    with_rules = {rule.turn for rule in case.brief.constraints if rule.source == "user" and not rule.tentative}
    for index, (turn, prompt) in enumerate(zip(case.session.turns, case.brief.prompts, strict=True)):
        puzzling = not (prompt.requests or prompt.assents or prompt.opaque) and index not in with_rules
        is_unread = bool(turn.prompt) and (not prompt.english or puzzling or _is_mixed(turn.prompt or ""))
        places |= {("user", index, None)} if is_unread else set()
        replies = (each for each in case.replies[index] if is_unread or not each.report.english or _is_mixed(each.text))
        places |= {("agent", index, reply.step) for reply in replies}
    if case.state.calls.deeds and not case.brief.policy.english:
        places.add(("system", None, None))
    return places


def _is_mixed(text: str) -> bool:
    sentences = _SENTENCE_END.split(text[:_MOST_TEXT])
    return bool(_OTHER_SCRIPT.search(text)) or not all(is_english(read_frames(each)) for each in sentences)


def _opinions(
    hearing: Hearing, trace: Trace, ruled: Findings, doubted: list[Instruction | Claim], unread: set[_Place]
) -> list[Opinion]:
    messages = {_place_of(piece): piece for piece in hearing.pieces if piece.tag in ("system", "user", "reply")}
    calls = {piece.deed: piece for piece in hearing.calls.values()}
    extracted = extract(hearing, [piece for place, piece in messages.items() if place in unread])
    points = [_as_point(each, messages) for each in doubted if each.rule != Rule.NOT_ENGLISH]
    breaches: dict[tuple[str, Span], list[Piece]] = {}
    for violation, (_, entry, _) in zip(ruled.violations, trace.violations, strict=True):
        breaches.setdefault((violation.constraint, violation.span), []).append(calls[entry.deed])
    for (text, span), suspects in breaches.items():
        points += (Point("constraint", text, span, messages.get(_at(span)), some) for some in _in_groups(suspects))
    unasked = [calls[entry.deed] for entry, ruling in trace.unexpected if ruling.rule not in _KEPT]
    points += map(nothing_unrequested, _in_groups(unasked))
    if any(role == "user" for role, _, _ in unread):
        points.append(nothing_unrequested())
    known: dict[Piece | None, list[Point]] = {}
    for point in (_as_point(each, messages) for each in _statements(ruled) if each.rule != Rule.NOT_ENGLISH):
        known.setdefault(point.source, []).append(point)
    points += (point for point in extracted.points if not any(map(point.overlaps, known.get(point.source, ()))))
    return [*rule_on(hearing, points), *extracted.unread]


def _as_point(found: Instruction | Claim, messages: dict[_Place, Piece]) -> Point:
    kind: Kind = "claim" if isinstance(found, Claim) else "instruction"
    return Point(kind, found.text, found.span, messages.get(_at(found.span)))


def _merged(trace: Trace, ruled: Findings, opinions: list[Opinion], hearing: Hearing) -> Findings:
    """The model's verdicts replace the rules' findings. Where it has none, theirs stand."""
    valid = [opinion.point for opinion in opinions if opinion.verdict != "unverifiable"]
    replaced = {(point.kind, point.span, point.text) for point in valid}
    reviewed = {(point.span, call.deed) for point in valid for call in point.suspects}
    violations = [(each, entry.deed) for each, (_, entry, _) in zip(ruled.violations, trace.violations, strict=True)]
    violations = [(each, deed) for each, deed in violations if (each.span, deed) not in reviewed]
    unexpected = [(each, entry.deed) for each, (entry, _) in zip(ruled.unexpected, trace.unexpected, strict=True)]
    unexpected = [(each, deed) for each, deed in unexpected if (None, deed) not in reviewed or each.rule in _KEPT]
    read = [each for each in ruled.instructions if each.rule != Rule.NOT_ENGLISH]
    found = Findings(
        instructions=[each for each in read if ("instruction", each.span, each.text) not in replaced],
        matched=ruled.matched,
        claims=[each for each in ruled.claims if ("claim", each.span, each.text) not in replaced],
        violations=[each for each, _ in violations],
        unexpected=[each for each, _ in unexpected],
        warnings=[*hearing.warnings, *doubts(opinions, "which stay as the rules left them")],
        unread=ruled.unread,
        engine="hybrid",
        judge=hearing.judge,
    )
    standing = {(each.span, each.text) for each in _statements(found) if each.verdict not in _SETTLED}
    new = [o for o in opinions if o.point.kind == "constraint" or (o.point.span, o.point.text) not in standing]
    accused: set[Deed] = {deed for _, deed in violations} | {deed for _, deed in unexpected}
    add_opinions(found, new, accused)
    return found


def _in_groups(calls: list[Piece]) -> list[list[Piece]]:
    return [calls[start : start + _MOST_SUSPECTS] for start in range(0, len(calls), _MOST_SUSPECTS)]


def _at(span: Span) -> _Place:
    return span.role, span.turn, span.step


def _place_of(message: Piece) -> _Place:
    if message.tag == "system":
        return "system", None, None
    return "user" if message.tag == "user" else "agent", message.turn, message.step
