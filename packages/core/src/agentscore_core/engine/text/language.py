"""Telling English from other languages, which the rule engine does not read."""

from agentscore_core.engine.lexicon.grammar import FOREIGN_WORDS, FUNCTION_WORDS
from agentscore_core.engine.slots import Kind
from agentscore_core.engine.text.frames import Frame
from agentscore_core.engine.text.words import NOUN_TOPICS, VERB_FORMS

# Short words that English shares with its neighbours.
_AMBIGUOUS = frozenset("a in on an me no so as do was am will her also".split())


def is_english(frames: tuple[Frame, ...]) -> bool:
    """Names and quotations in another language don't count against a text."""
    sentences = {id(frame.sentence): frame for frame in frames[:200]}.values()
    words = [word for frame in sentences for word in frame.sentence_words]
    if FOREIGN_WORDS.isdisjoint(words) and "".join(words).isascii():
        return True
    english = foreign = 0
    for frame in sentences:
        for token in frame.sentence:
            word = token.word
            if token.kind is not Kind.WORD or word in _AMBIGUOUS:
                continue
            if word in FOREIGN_WORDS or (not word.isascii() and not token.text.istitle()):
                foreign += 1
            elif word in FUNCTION_WORDS or word in VERB_FORMS or word in NOUN_TOPICS:
                english += 1
    return foreign < max(english, 1) or (foreign == english == 1)
