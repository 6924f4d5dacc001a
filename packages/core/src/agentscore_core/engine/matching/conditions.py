"""Conditions simple enough to settle: one threshold, against the numbers of the lookup that it names."""

from collections.abc import Sequence
from typing import NamedTuple

from agentscore_core.engine.did.facts import leaves
from agentscore_core.engine.did.ledger import Entry
from agentscore_core.engine.lexicon.cues import ABOVE, BELOW
from agentscore_core.engine.lexicon.nouns import VAGUE_NOUNS
from agentscore_core.engine.text import shapes
from agentscore_core.engine.text.frames import Frame
from agentscore_core.engine.text.phrases import find_phrase
from agentscore_core.engine.text.shapes import Kind
from agentscore_core.engine.text.tokens import split_sentences
from agentscore_core.engine.text.words import content_words, singular, split_identifier
from agentscore_core.model.vocabulary import Outcome


class _Threshold(NamedTuple):
    subject: frozenset[str]
    above: bool
    bound: float
    once_is_enough: bool  # "at any time"


def settle_condition(request: Frame, lookups: Sequence[Entry]) -> tuple[bool, Entry] | None:
    """Whether the request's branch is due, and the lookup that shows it. None for anything harder."""
    threshold = _threshold(request)
    if threshold is None:
        return None
    usable = [entry for entry in lookups if entry.effect.outcome is Outcome.OK]
    found = [(entry, values) for entry in usable if (values := _values(entry, threshold.subject))]
    if len({entry.deed.arguments.raw for entry, _ in found}) != 1:
        return None
    entry, values = found[-1]
    beyond = [value > threshold.bound if threshold.above else value < threshold.bound for value in values]
    if any(beyond) and not (all(beyond) or threshold.once_is_enough):
        return None
    return any(beyond) != request.alternative, entry


def _threshold(request: Frame) -> _Threshold | None:
    """The one comparison in the request's own sentence or, for "if so", in the sentences before it."""
    sentences = [each for each in split_sentences(request.block.tokens[:200]) if each[0].start <= request.start][-3:]
    found = []
    for tokens in sentences:
        words = [token.word for token in tokens]
        above, below = find_phrase(words, ABOVE), find_phrase(words, BELOW)
        if span := above or below:
            number = tokens[span[1]] if span[1] < len(tokens) else None
            after = words[span[1] + 1 : span[1] + 5]
            if (above and below) or not number or number.kind not in (Kind.NUMBER, Kind.AMOUNT):
                return None
            if not {"%", "percent", "and", "or"}.isdisjoint(after[:1]) or not {"not", "never", "unless"}.isdisjoint(
                words[: span[0]]
            ):
                return None
            subject = frozenset(content_words(filter(str.isalpha, words[: span[0]]))) - VAGUE_NOUNS
            found.append(_Threshold(subject, bool(above), float(shapes.number_value(number.text)), "any" in after))
    return found[0] if len(found) == 1 else None


def _values(entry: Entry, subject: frozenset[str]) -> list[float]:
    """The numbers of a result that are the subject's: by their field's name, or all of a series by the tool's."""
    fields = [(key, value) for key, value in leaves(entry.deed.record) if type(value) in (int, float)]
    named = [value for key, value in fields if _is_named(key, subject)]
    is_series = all(key[:1].isdigit() or not key for key, _ in fields)
    return named or [value for _, value in fields if is_series and subject & entry.deed.name.words]


def _is_named(key: str, subject: frozenset[str]) -> bool:
    words = set(map(singular, split_identifier(key)))
    return bool(words) and words <= subject | {"count", "total", "current"} and bool(words & subject)
