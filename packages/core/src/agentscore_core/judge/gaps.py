"""What the model did not review. It is warned of, and leaves an unverifiable finding, so it never passes as checked."""

from collections.abc import Iterator, Sequence

from agentscore_core.judge.hearing import Heard
from agentscore_core.judge.points import Opinion, Point, no_opinion
from agentscore_core.judge.record.passage import Passage
from agentscore_core.judge.record.session import Record, span_in
from agentscore_core.model.vocabulary import Rule
from agentscore_core.presentation.transcript.quoting import unquoted
from agentscore_core.results.totals import Findings
from agentscore_core.results.verdicts import quote


def unreviewed(heard: Sequence[Heard], ruled: Findings, record: Record) -> Iterator[Opinion]:
    last = _prompts_and_reports(record.passages)[-1:]
    for each in heard:
        messages = _prompts_and_reports(each.question.scope) or last
        if each.fault:
            yield from (_unchecked(message, each.fault) for message in messages)
        elif each.unsettled:
            yield from (_unchecked(message, "it left a doubt or a finding unsettled") for message in messages[-1:])
    read = {passage.turn for each in heard for opinion in each.opinions for passage in opinion.point.passages}
    for foreign in (each.span for each in ruled.instructions if each.rule == Rule.NOT_ENGLISH):
        if foreign.turn not in read and (prompt := record.passage_at(foreign)):
            yield _unchecked(prompt, "it listed nothing in this turn, which the rules can't read")


def warnings(heard: Sequence[Heard], context: int, state: str) -> Iterator[str]:
    """`state` is how a point stays without a verdict."""
    if cuts := [each.question.record for each in heard if each.question.record.omitted]:
        worst = max(cuts, key=lambda each: each.omitted).cut
        yield f"The session was cut by relevance to fit a context of {context:,} tokens (at worst, {worst})."
    if fault := next((each.fault for each in heard if each.fault), ""):
        yield f"The model gave no valid answer, so the session was not reviewed in full: {fault}."
    asked = [opinion for each in heard for opinion in each.opinions if opinion.point.finding]
    if invalid := sum(not each.valid for each in asked):
        yield f"The model gave no valid answer on {invalid} of {len(asked)} points, which stay {state}."
    if unsettled := sum(each.unsettled for each in heard):
        yield f"Doubts or findings of the model's that could not be tied to the log were dropped: {unsettled}."


def _prompts_and_reports(passages: Sequence[Passage]) -> list[Passage]:
    return [
        each for each in passages if each.is_scored and (each.tag == "user" or (each.tag == "reply" and each.closes))
    ]


def _unchecked(message: Passage, fault: str) -> Opinion:
    text, span = unquoted(quote(message.text, 0, len(message.text))), span_in(message, 0, len(message.text))
    return no_opinion(Point("claim" if message.tag == "reply" else "instruction", text, span, message), fault)
