"""What a sentence is for, by a linear model over its words and its place. `make train` rebuilds the weights.

A grammar can't tell "Added a retry" in a summary from the same words in a review of somebody else's commit, nor an
order to the agent from a line of a specification. The heading, the layout and the neighbours can.
"""

import json
import math
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from itertools import pairwise
from typing import Literal

from agentscore_core.engine.text.blocks import Block
from agentscore_core.engine.text.sentences import Sentence, read_sentences
from agentscore_core.engine.text.tokens import Token
from agentscore_core.engine.text.words import VERB_ACTS, guess_form
from agentscore_core.support.memo import remembered

# A report tells of the agent's own work or its checks. A directive asks the agent for something, or binds it.
SentenceRole = Literal["report", "directive"]
_MOST_TOKENS = 40
BIAS = "bias"


@remembered(300_000, size=lambda text, _: len(text))
def role_odds(text: str, role: SentenceRole) -> dict[int, float]:
    """The probability that each sentence has the role, by the offset where the sentence starts."""
    weights, sentences = _weights()[role], read_sentences(text)
    sums = (math.fsum([weights.get(feature, 0.0) for feature in own]) for own in features_of(sentences))
    return {each.start: round(1 / (1 + math.exp(-total)), 3) for each, total in zip(sentences, sums, strict=True)}


def features_of(sentences: Sequence[Sentence]) -> Iterator[set[str]]:
    before = "none"
    leads: dict[Block | None, list[str]] = {None: ["lead:none"]}
    for at, (tokens, block) in enumerate(sentences):
        words = [token.word or token.kind.name for token in tokens[:_MOST_TOKENS]]
        shapes = [_shape(token) for token in tokens[:_MOST_TOKENS]]
        layout = block.layout.name if tokens[0] is block.tokens[0] else "INSIDE"
        if block.lead not in leads:
            leads[block.lead] = _lead_features(block.lead)
        yield {
            BIAS,
            *words,
            *(f"{first} {second}" for first, second in pairwise(words)),
            *(f"shapes:{first} {second}" for first, second in pairwise(shapes)),
            *leads[block.lead],
            f"first:{words[0]}",
            f"opens:{' '.join(shapes[:2])}",
            f"last:{tokens[-1].word}",
            f"{layout}:{shapes[0]}",
            f"{layout}:{min(len(tokens) // 4, 6)}",
            f"before:{before}",
            f"place:{min(at, 8).bit_length()} of {min(len(sentences), 32).bit_length()}",
        }
        before = shapes[0]


def _lead_features(lead: Block | None) -> list[str]:
    outer = lead.lead.tokens[:8] if lead and lead.lead else []
    tokens = [*(lead.tokens[-10:] if lead else ()), *outer]
    return [f"lead:{name}" for token in tokens for name in (token.word or token.kind.name, _shape(token))]


def _shape(token: Token) -> str:
    """A verb by its form, so that the model knows verbs that it never met."""
    form = guess_form(token.word) if token.word else None
    if form is None or (form.lemma not in VERB_ACTS and not form.past):
        return token.kind.name if not token.word or len(token.word) > 4 else token.word
    return "BASE" if form.base else "THIRD" if form.third else "GERUND" if form.gerund else "PAST"


@cache
def _weights() -> dict[SentenceRole, dict[str, float]]:
    stored = json.loads(files(__package__).joinpath("data/roles.json").read_bytes())
    return {"report": stored["report"], "directive": stored["directive"]}
