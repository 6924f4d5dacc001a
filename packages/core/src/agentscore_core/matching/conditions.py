"""Conditions simple enough to settle: one threshold, against a lookup that returned one number."""

from collections.abc import Sequence

from agentscore_core.did.facts import leaves
from agentscore_core.did.ledger import Entry
from agentscore_core.lexicon.cues import ABOVE, BELOW
from agentscore_core.text import shapes
from agentscore_core.text.frames import Frame
from agentscore_core.text.phrases import find_phrase
from agentscore_core.text.shapes import Kind
from agentscore_core.text.words import singular, split_identifier


def condition_holds(request: Frame, lookups: Sequence[Entry]) -> bool | None:
    """For "if the score is above 80" and a result of `{"score": 91}`, True. None for anything harder."""
    tokens, words = request.sentence, request.sentence_words
    above, below = find_phrase(words, ABOVE), find_phrase(words, BELOW)
    span = above or below
    if len(lookups) != 1 or not span or (above and below) or "if" not in words[: span[0]] or span[1] == len(tokens):
        return None
    bound = tokens[span[1]]
    if bound.kind not in (Kind.NUMBER, Kind.AMOUNT) or not {"not", "%", "or"}.isdisjoint(
        words[words.index("if") : span[1] + 2]
    ):
        return None
    spoken = {singular(token.word) for token in request.block.tokens}
    fields = [(key, value) for key, value in leaves(lookups[0].deed.record) if type(value) in (int, float)]
    values = [value for key, value in fields if not spoken.isdisjoint(map(singular, split_identifier(key)))]
    if len(values) != 1 or "id" in split_identifier(fields[0][0]):
        return None
    limit = float(shapes.number_value(bound.text))
    return bool(values[0] > limit if above else values[0] < limit) != request.alternative
