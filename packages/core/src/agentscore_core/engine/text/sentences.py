"""The sentences of a text, each in its block."""

from typing import NamedTuple

from agentscore_core.engine.text.blocks import Block, read_blocks
from agentscore_core.engine.text.tokens import Token, split_sentences
from agentscore_core.support.memo import remembered

# No sentence that a person writes is this long; cutting keeps the work on a wall of words linear.
_LONGEST_SENTENCE = 300


class Sentence(NamedTuple):
    tokens: list[Token]
    block: Block

    @property
    def start(self) -> int:
        return self.tokens[0].start


@remembered(300_000)
def read_sentences(text: str) -> tuple[Sentence, ...]:
    return tuple(
        Sentence(tokens[start : start + _LONGEST_SENTENCE], block)
        for block in read_blocks(text)
        for tokens in split_sentences(block.tokens)
        for start in range(0, len(tokens), _LONGEST_SENTENCE)
    )
