"""TF-IDF similarity. The only module that loads scikit-learn and nltk, which take two seconds to import."""

from collections.abc import Callable, Sequence
from functools import cache

from agentscore_core.engine.lexicon.grammar import FUNCTION_WORDS
from agentscore_core.engine.text.words import split_identifier

_LONGEST_DOCUMENT = 2000
_refusals = 0


class NotLoadedError(Exception):
    """A session needs TF-IDF, and this process would rather leave it to another."""


def put_off_loading(times: int) -> None:
    """For one of several workers. Few sessions need the libraries, so it is enough that one process loads them."""
    global _refusals
    _refusals = times


@cache
def _stemmer() -> Callable[[str], str]:
    from nltk.stem import SnowballStemmer

    stem: Callable[[str], str] = SnowballStemmer("english").stem
    return stem


def _stems(text: str) -> list[str]:
    stem = _stemmer()
    return [stem(word) for word in split_identifier(text[:_LONGEST_DOCUMENT]) if word not in FUNCTION_WORDS]


def similarities(query: str, documents: Sequence[str]) -> list[float]:
    """The cosine of `query` with each document. The weights come from these texts alone, never from a batch."""
    global _refusals
    if _refusals:
        _refusals -= 1
        raise NotLoadedError
    from sklearn.feature_extraction.text import TfidfVectorizer

    texts = [_stems(text) for text in (query, *documents)]
    if not texts[0] or not documents:
        return [0.0] * len(documents)
    vectors = TfidfVectorizer(analyzer=list, sublinear_tf=True).fit_transform(texts).toarray()
    # Rounding hides the last digits, which differ between numerical libraries.
    return [round(float(cosine), 4) for cosine in vectors[1:] @ vectors[0]]
