"""The conditions and fallbacks that hang on a request."""

from collections.abc import Sequence

from agentscore_core.engine.lexicon.cues import ABOVE, BELOW
from agentscore_core.engine.lexicon.grammar import FUNCTION_WORDS, Link
from agentscore_core.engine.lexicon.nouns import VAGUE_NOUNS
from agentscore_core.engine.slots import Kind
from agentscore_core.engine.text import shapes
from agentscore_core.engine.text.frames import Frame
from agentscore_core.engine.text.phrases import find_phrase
from agentscore_core.engine.text.stems import stem, stems_of
from agentscore_core.engine.text.tokens import split_sentences
from agentscore_core.engine.text.words import content_words
from agentscore_core.engine.told.directives import Condition, Threshold
from agentscore_core.model.vocabulary import Act


def condition_of(request: Frame, nearby: Sequence[Frame]) -> Condition | None:
    if not request.conditional:
        return None
    clauses = (each for each in nearby if each.link is Link.CONDITION and each.sentence is request.sentence)
    negative = any(each.negated or "not" in each.words[:3] for each in clauses)
    verbs = frozenset(stem(each.verb.partition("_")[0]) for each in nearby if each.verb not in ("", "be", request.verb))
    return Condition(request.alternative, negative, verbs, _threshold(request))


def fallbacks_of(request: Frame, nearby: Sequence[Frame]) -> frozenset[str]:
    """ "Book Thursday. Friday works if that's full" allows either."""
    later = [frame for frame in nearby if frame.start >= request.end]
    if not any(each.conditional or each.link in (Link.OR, Link.OTHERWISE) or "too" in each.words for each in later):
        return frozenset()
    asked = {token.text.lower() for token in request.sentence if token.end <= request.end}
    offered = [frame for frame in later if not frame.negated and frame.act in (None, request.act, Act.FIX)]
    spoken = frozenset(token.text.lower() for frame in offered for token in (*frame.subject_tokens, *frame.rest))
    return spoken - asked - FUNCTION_WORDS


def _threshold(request: Frame) -> Threshold | None:
    """The one comparison in the request's own sentence or, for "if so", in the sentences before it."""
    sentences = [each for each in split_sentences(request.block.tokens[:200]) if each[0].start <= request.start][-3:]
    found = []
    for tokens in sentences:
        words = [token.word for token in tokens]
        above, below = find_phrase(words, ABOVE), find_phrase(words, BELOW)
        if span := above or below:
            before, number, after = words[: span[0]], tokens[span[1] : span[1] + 1], words[span[1] + 1 : span[1] + 5]
            is_harder = {"%", "percent", "and", "or"} & set(after[:1]) or {"not", "never", "unless"} & set(before)
            if (above and below) or is_harder or not number or number[0].kind not in (Kind.NUMBER, Kind.AMOUNT):
                return None
            nouns = set(content_words(filter(str.isalpha, before))) - VAGUE_NOUNS
            subject = frozenset(part for noun in nouns for part in stems_of(noun))
            found.append(Threshold(subject, bool(above), float(shapes.number_value(number[0].text)), "any" in after))
    return found[0] if len(found) == 1 else None
