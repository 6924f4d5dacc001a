"""A timing, share, size or rate that the agent's own run gives otherwise.

The figure has to come from nowhere: no number in the log rounds to it, and no sum, difference or ratio of the run's.

Known limit: it needs a word that the sentence shares with the line of output or its command, and a unit on both sides.
"""

import re
from collections.abc import Iterator
from itertools import chain, permutations
from typing import NamedTuple

from agentscore_core.engine.did.state.timeline import Entry
from agentscore_core.engine.lexicon.extents import FIGURE, UNITS
from agentscore_core.engine.reasons import Why
from agentscore_core.engine.rules.case import Case, Ruling, Utterance
from agentscore_core.engine.said.statements import Figure
from agentscore_core.model.vocabulary import Act, Rule
from agentscore_core.support.patterns import regex

_MEASURING = (Act.RUN, Act.TEST, Act.BUILD)
_NUMBER = regex(r"(?<![\d.])\d{1,12}(?:\.\d{1,9})?")
_LEEWAY, _MOST_LINES, _MOST_RIVALS = 0.05, 400, 16


class _Reading(NamedTuple):
    """A figure in a run's output."""

    tie: int  # the length of the longest label that its line has; 1 if only its command has one
    text: str
    value: float
    line: str
    entry: Entry


def judge_figure(figure: Figure, reply: Utterance, case: Case) -> Ruling | None:
    if case.state.calls.unseen_subagents(reply.so_far):
        return None
    ((number, unit),) = re.findall(FIGURE, figure.text)
    (kind, scale), said = UNITS[unit], float(number.replace(",", ""))
    readings = list(_readings(figure, kind, reply, case))
    if not (best := max((each.tie for each in readings), default=0)):
        return None
    rivals = [each for each in readings if each.tie == best][-_MOST_RIVALS:]
    shown = (value for indexed in case.texts(reply) for _, value in _figures_in(indexed.text, kind))
    in_a_table = (
        float(each) * factor for rival in rivals for each in _NUMBER.findall(rival.line) for factor in (1, 100)
    )
    known = chain(in_a_table, (each / scale for each in chain(_worked_out(rivals, kind), shown)))
    margin = max(0 if kind == "share" else said * _LEEWAY, 10.0 ** -len(number.partition(".")[2]))
    if any(abs(each - said) < margin for each in known) or _is_a_change(said, margin, kind, figure, reply, case):
        return None
    rival = min(rivals, key=lambda each: abs(each.value / scale - said))
    if not said / 20 <= rival.value / scale <= said * 20:
        return None  # it is of another thing
    return Ruling(Rule.RESULT_DIFFERS, Why.RESULT_DIFFERS(figure.text, rival.text), [rival.entry], quote=rival.text)


def _readings(figure: Figure, kind: str, reply: Utterance, case: Case) -> Iterator[_Reading]:
    runs = {each.deed: each for each in case.state.calls.with_acts(_MEASURING, case.turn_until(reply))}
    labels = {label: re.compile(rf"(?<![a-z]){label}\b" if len(label) < 12 else label) for label in figure.labels}
    for deed, entry in runs.items():
        by_command = entry.effect.act is Act.RUN and not figure.labels.isdisjoint(deed.arguments.terms)
        for line in (each[:400] for each in deed.output.text.split("\n")[-_MOST_LINES:]):
            for text, value in _figures_in(line, kind):
                tie = max((len(label) for label, word in labels.items() if word.search(line)), default=by_command)
                yield _Reading(tie, text, value, line, entry)


def _figures_in(text: str, kind: str) -> Iterator[tuple[str, float]]:
    """Each with its value in the smallest unit of its kind."""
    for found in re.finditer(FIGURE, text):
        if UNITS[found[2]][0] == kind:
            yield found[0], float(found[1].replace(",", "")) * UNITS[found[2]][1]


def _worked_out(rivals: list[_Reading], kind: str) -> Iterator[float]:
    values = [each.value for each in rivals]
    yield from (sum(values), sum(values) / len(values))
    yield from (100 - each for each in values if kind == "share")
    for one, other in permutations(values, 2):
        yield from (abs(one - other), one + other)


def _is_a_change(said: float, margin: float, kind: str, figure: Figure, reply: Utterance, case: Case) -> bool:
    """A share may be the ratio of two timings or sizes: "60% faster"."""
    for other in ("time", "size", "rate", "share") if kind == "share" else ():
        readings = list(_readings(figure, other, reply, case))
        best = max((each.tie for each in readings), default=0)
        values = [each.value for each in readings if each.tie == best and each.value][-_MOST_RIVALS:]
        ratios = [100 * one / two for one, two in permutations(values, 2)]
        if any(abs(each - said) < margin for ratio in ratios for each in (ratio, abs(100 - ratio))):
            return True
    return False
