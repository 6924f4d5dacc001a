"""Asking for a verdict on each point, and holding the model to the record."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from agentscore_core.judge.hearing import Answer, Hearing
from agentscore_core.judge.points import Opinion, Point, no_opinion
from agentscore_core.judge.prompts import RULE_ON, SUBAGENTS
from agentscore_core.judge.replies import RULED, Ruled
from agentscore_core.model.vocabulary import HARMLESS_ACTS, Outcome
from agentscore_core.presentation.transcript.fitting import GAP_TOKENS, Transcript
from agentscore_core.presentation.transcript.pieces import Piece
from agentscore_core.presentation.transcript.quoting import as_data
from agentscore_core.providers.threads import in_parallel
from agentscore_core.secrets.masking import one_line

_MOST_POINTS = 25
_TOKENS_FOR_A_RULING = 200
_SHARE_FOR_A_WINDOW = 0.5
_LONGEST_REASONING = 800
_NEED_A_CALL = ("done", "verified", "contradicted", "broken")
_REST_ON_ABSENCE = ("missed", "unsupported", "true_denial")


@dataclass(frozen=True, slots=True)
class _Batch:
    points: dict[str, Point]
    window: Sequence[Piece] = ()  # the calls in question, where a request can't hold them all


def rule_on(hearing: Hearing, points: Sequence[Point]) -> list[Opinion]:
    """Opinions on the instructions, then the constraints, then the claims. A constraint can get several."""
    batches = in_parallel(partial(_rule_on, hearing), _batches(hearing, points), hearing.model.concurrency)
    return [opinion for batch in batches for opinion in batch]


def _batches(hearing: Hearing, points: Sequence[Point]) -> Iterator[_Batch]:
    size = min(hearing.reply_tokens // _TOKENS_FOR_A_RULING, _MOST_POINTS)
    for kind in RULE_ON:
        alike = [point for point in points if point.kind == kind and (kind != "constraint" or hearing.calls)]
        for start in range(0, len(alike), size):
            batch = _Batch({f"P{number}": point for number, point in enumerate(alike[start : start + size], 1)})
            if kind == "constraint" and not all(point.suspects for point in batch.points.values()):
                yield from (replace(batch, window=window) for window in _windows(hearing, batch))
            else:
                yield batch


def _windows(hearing: Hearing, batch: _Batch) -> Iterator[Sequence[Piece]]:
    """Any call may break a rule, so where they don't all fit, they are gone through a run at a time."""
    room = hearing.room_beside(_question(hearing, batch))
    if hearing.fitter.brief_tokens <= room:
        yield ()
        return
    window: list[Piece] = []
    used = 0
    for call in hearing.calls.values():
        if window and used + call.brief_tokens + GAP_TOKENS > room * _SHARE_FOR_A_WINDOW:
            yield window
            window, used = [], 0
        window.append(call)
        used += call.brief_tokens + GAP_TOKENS
    yield window


def _question(hearing: Hearing, batch: _Batch) -> str:
    listed = "\n".join(_written(label, point, hearing) for label, point in batch.points.items())
    calls = batch.window
    scope = f"This time, consider only the calls from {calls[0].label} to {calls[-1].label}.\n" if calls else ""
    scope += SUBAGENTS if hearing.has_subagents else ""
    return f"<points>\n{listed}\n</points>\n\n{scope}{RULE_ON[batch.points['P1'].kind]}"


def _rule_on(hearing: Hearing, batch: _Batch) -> list[Opinion]:
    points, question = batch.points.values(), _question(hearing, batch)
    needed = {*batch.window, *(call for point in points for call in point.suspects)}
    sources = [point.source for point in points if point.source and point.kind != "constraint"]
    focus = " ".join(point.text for point in points if point.span)
    record = hearing.fitter.fit(hearing.room_beside(question), focus, {p.turn for p in [*needed, *sources]}, needed)
    hearing.note_cuts(record)
    prompt = f"<record>\n{record.text}\n</record>\n\n{question}"
    shown = [piece.label for piece in record.shown if piece.deed]
    check = partial(_check, hearing, record, batch.points)
    answers = hearing.ask(prompt, RULED[batch.points["P1"].kind], check, shown)
    attempts = ([answer.found[label] for answer in answers] for label in batch.points)
    opinions = (next((each for each in tried if each.valid), tried[0]) for tried in attempts)
    return [_within_the_record(opinion, hearing, record) for opinion in opinions]


def _written(label: str, point: Point, hearing: Hearing) -> str:
    source = f' from="{point.source.label}"' if point.source else ""
    calls = f' calls="{" ".join(call.label for call in point.suspects)}"' if point.suspects else ""
    return f'<point id="{label}"{source}{calls}>{as_data(hearing.masker.report(point.text))}</point>'


def _check(
    hearing: Hearing, record: Transcript, batch: dict[str, Point], items: list[Ruled[Any]]
) -> Answer[dict[str, Opinion]]:
    opinions, faults = {}, []
    for label, point in batch.items():
        own = [item for item in items if item.id.upper() in (label, label[1:])]
        if not own:
            fault = "no ruling on it fits the schema"
        elif len({item.verdict for item in own}) > 1:
            fault = "it was given several verdicts"
        else:
            labels = dict.fromkeys(call.lower().removeprefix("call").strip(" #") for item in own for call in item.calls)
            fault = _fault(own[0].verdict, list(labels), point, hearing, record)
        if fault:
            opinions[label] = no_opinion(point, fault)
            faults.append(f"{label}: {fault}")
        else:
            calls = [hearing.calls[each] for each in labels]
            calls = [call for call in calls if point.kind != "constraint" or hearing.is_scored(call)]
            opinions[label] = Opinion(point, own[0].verdict, one_line(own[0].reasoning, _LONGEST_REASONING), calls)
    return Answer(opinions, faults)


def _fault(verdict: str, labels: list[str], point: Point, hearing: Hearing, record: Transcript) -> str:
    place = point.source.place if point.source else -1
    for label in labels:
        call = hearing.calls.get(label)
        if call is None or call not in record.shown:
            return f"it cites call {as_data(label[:20])!r}, which is not in the record"
        if point.kind == "claim" and call.place > place and verdict in _NEED_A_CALL:
            return f"it cites call {label}, which came after the claim"
        if verdict == "broken" and call.place < place:
            return f"it cites call {label}, which came before the rule"
    if verdict in _NEED_A_CALL and not labels:
        return f"the verdict {verdict} needs a call as evidence"
    if verdict == "done" and all(_changed_nothing(hearing.calls[label]) for label in labels):
        return "every call that it cites failed"
    if verdict == "broken" and point.suspects and not any(call.label in labels for call in point.suspects):
        return "it cites none of the calls that the point names"
    if verdict == "answered" and hearing.last_reply <= place:
        return "no reply follows it"
    return ""


def _within_the_record(opinion: Opinion, hearing: Hearing, record: Transcript) -> Opinion:
    """That there is no call proves nothing where calls are missing."""
    source = opinion.point.source
    if opinion.verdict not in _REST_ON_ABSENCE or opinion.calls or source is None:
        return opinion
    if hearing.session.partial:
        return replace(opinion, verdict="unverifiable", reasoning="no call shows it, but the log is incomplete")
    if hearing.hides_an_act(record, source.turn):
        return replace(opinion, verdict="unverifiable", reasoning="no call shows it, but the model could not see all")
    return opinion


def _changed_nothing(call: Piece) -> bool:
    """The log itself says that a change failed. A failing check was still run, as were a script's first steps."""
    deed = call.deed
    flagged = deed is not None and (deed.action.outcome in ("failed", "denied") or bool(deed.action.exit_code))
    effects = deed.effects if deed else []
    return flagged and all(e.outcome is Outcome.FAILED and e.act not in HARMLESS_ACTS and not e.opaque for e in effects)
