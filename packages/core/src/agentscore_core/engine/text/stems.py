"""Stems, and how much each says. `make train` rebuilds the table, with nltk's stemmer and real sessions' words."""

import json
from functools import cache, lru_cache
from importlib.resources import files

from agentscore_core.engine.text.words import root, split_identifier


@lru_cache(maxsize=1 << 14)
def stem(word: str) -> str:
    """The same for a word's forms and for the words made from it: `cancelled`, `cancellation`."""
    base = root(word)
    return _table()[0].get(base, base)


@lru_cache(maxsize=1 << 12)
def stems_of(name: str) -> tuple[str, ...]:
    """Those of an identifier's words."""
    return tuple(map(stem, split_identifier(name)))


def rarity(word_stem: str) -> float:
    """The inverse document frequency, from 0 to 1. A stem that the table lacks is as rare as any."""
    return _table()[1].get(word_stem, 1.0)


@cache
def _table() -> tuple[dict[str, str], dict[str, float]]:
    stored = json.loads(files(__package__).joinpath("data/stems.json").read_bytes())
    return stored["stems"], stored["rarity"]
