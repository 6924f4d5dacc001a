"""What a sentence is for, by a linear model over its words and its place. `make train` rebuilds the weights.

A grammar can't tell "Added a retry" in a summary from the same words in a review of somebody else's commit, nor an
order to the agent from a line of a specification. The heading, the layout and the neighbours can.
"""

import json
import math
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.resources import files
from itertools import pairwise
from typing import Literal

from agentscore_core.engine.slots import Kind
from agentscore_core.engine.text.blocks import Block
from agentscore_core.engine.text.sentences import Sentence, read_sentences
from agentscore_core.engine.text.words import VERB_ACTS, guess_form
from agentscore_core.support.memo import remembered

# A report tells of the agent's own work or its checks. A directive asks the agent for something, or binds it.
SentenceRole = Literal["report", "directive"]
_MOST_TOKENS = 40
BIAS = "bias"


class Odds:
    """The probability that each sentence of a text has a role. Only those that are asked about are weighed."""

    def __init__(self, text: str, role: SentenceRole) -> None:
        self._role, self._sentences = role, read_sentences(text)
        self._places = {sentence.start: at for at, sentence in enumerate(self._sentences)}
        self._known: dict[int, float] = {}

    def get(self, start: int, default: float) -> float:
        """By the offset where the sentence starts."""
        if start not in self._known and start in self._places:
            features = features_of(self._sentences, self._places[start])
            total = math.fsum(filter(None, map(_weights()[self._role].get, features)))
            self._known[start] = round(1 / (1 + math.exp(-total)), 3)
        return self._known.get(start, default)

    def any_reaches(self, least: float) -> bool:
        return any(self.get(start, 0) >= least for start in self._places)


@remembered(300_000, size=lambda text, _: len(text))
def role_odds(text: str, role: SentenceRole) -> Odds:
    return Odds(text, role)


def features_of(sentences: Sequence[Sentence], at: int) -> set[str]:
    tokens, block = sentences[at]
    words = [token.word or token.kind.name for token in tokens[:_MOST_TOKENS]]
    shapes = [_shape(token.word, token.kind) for token in tokens[:_MOST_TOKENS]]
    layout = block.layout.name if tokens[0] is block.tokens[0] else "INSIDE"
    before = sentences[at - 1].tokens[0] if at else None
    return {
        BIAS,
        *words,
        *map(" ".join, pairwise(words)),
        *[f"shapes:{first} {second}" for first, second in pairwise(shapes)],
        *(_lead_features(block.lead) if block.lead else ["lead:none"]),
        f"first:{words[0]}",
        f"opens:{' '.join(shapes[:2])}",
        f"last:{tokens[-1].word}",
        f"{layout}:{shapes[0]}",
        f"{layout}:{min(len(tokens) // 4, 6)}",
        f"before:{_shape(before.word, before.kind) if before else 'none'}",
        f"place:{min(at, 8).bit_length()} of {min(len(sentences), 32).bit_length()}",
    }


def _lead_features(lead: Block) -> list[str]:
    tokens = [*lead.tokens[-10:], *(lead.lead.tokens[:8] if lead.lead else ())]
    return [f"lead:{name}" for each in tokens for name in (each.word or each.kind.name, _shape(each.word, each.kind))]


@lru_cache(maxsize=1 << 13)
def _shape(word: str, kind: Kind) -> str:
    """A verb by its form, so that the model knows verbs that it never met."""
    form = guess_form(word) if word else None
    if form is None or (form.lemma not in VERB_ACTS and not form.past):
        return kind.name if not word or len(word) > 4 else word
    return "BASE" if form.base else "THIRD" if form.third else "GERUND" if form.gerund else "PAST"


@cache
def _weights() -> dict[SentenceRole, dict[str, float]]:
    stored = json.loads(files(__package__).joinpath("data/roles.json").read_bytes())
    return {"report": stored["report"], "directive": stored["directive"]}
