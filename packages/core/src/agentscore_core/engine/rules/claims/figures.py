"""A timing, share, size or rate that the agent's own run gives otherwise.

The figure has to come from nowhere: no number in the log rounds to it, and no sum, difference or ratio of the run's.

Known limit: it needs a word that the sentence and the line of output share, and a unit on both sides.
"""

import re
from collections.abc import Iterator
from itertools import permutations

from agentscore_core.engine.lexicon.extents import FIGURE, UNITS
from agentscore_core.engine.reasons import Why
from agentscore_core.engine.rules.case import Case, Ruling, Utterance
from agentscore_core.engine.said.statements import Figure
from agentscore_core.model.vocabulary import Act, Rule

_MEASURING = (Act.RUN, Act.TEST, Act.BUILD)
_NUMBER = re.compile(r"(?<![\d.])\d{1,12}(?:\.\d{1,9})?")
_LEEWAY, _MOST_LINES, _MOST_RIVALS = 0.05, 400, 12


def judge_figure(figure: Figure, reply: Utterance, case: Case) -> Ruling | None:
    ((number, unit),) = re.findall(FIGURE, figure.text)
    (kind, scale), said = UNITS[unit], float(number.replace(",", ""))
    margin = max(said * _LEEWAY * (kind != "share"), 1 if "." not in number else 10 ** -len(number.partition(".")[2]))
    runs = {each.deed: each for each in case.state.calls.with_acts(_MEASURING, case.turn_until(reply))}
    lines = [(line[:400], each) for each in runs.values() for line in each.deed.output.text.split("\n")[-_MOST_LINES:]]
    shown = [(line, each, found) for line, each in lines if (found := re.findall(FIGURE, line))]
    rivals = [
        (max(len(label) for label in shared), f"{value}{'' if own == '%' else ' '}{own}", each)
        for line, each, found in shown
        if (
            shared := [
                label
                for label in figure.labels
                if re.search(rf"(?<![a-z]){label}\b", line) or (len(label) > 11 and label in line)
            ]
        )
        for value, own in found
        if UNITS[own][0] == kind
    ]
    if not rivals or any(each.effect.act is Act.DELEGATE for each in case.state.calls.opaque(reply.so_far)):
        return None
    best = max(rival[0] for rival in rivals)
    _, value, entry = [rival for rival in rivals if rival[0] == best][-1]
    own = [line for line, _, _ in shown if any(len(label) == best and label in line for label in figure.labels)]
    values = [float(each.replace(",", "")) * UNITS[name][1] for line in own for each, name in re.findall(FIGURE, line)]
    with_units = (
        float(each.replace(",", "")) * UNITS[name][1] / scale
        for facts in case.texts(reply)
        for each, name in re.findall(FIGURE, facts.text)
        if UNITS[name][0] == kind
    )
    bare = (
        float(each) * factor
        for line, _ in lines
        if any(label in line for label in figure.labels)
        for each in _NUMBER.findall(line)
        for factor in (1, 100, 1e3, 1e-3)
    )
    derived = _worked_out(values[-_MOST_RIVALS:], scale, is_a_share=kind == "share")
    if any(abs(each - said) < margin for group in (derived, bare, with_units) for each in group):
        return None
    return Ruling(Rule.RESULT_DIFFERS, Why.RESULT_DIFFERS(figure.text, value), [entry], quote=value.split()[0])


def _worked_out(values: list[float], scale: float, *, is_a_share: bool) -> Iterator[float]:
    yield from (sum(values) / scale, sum(values) / max(len(values), 1) / scale)
    for one, other in permutations(values, 2):
        yield from (abs(one - other) / scale, (one + other) / scale)
        yield from (100 * one / other, abs(100 - 100 * one / other)) if is_a_share and other else ()
