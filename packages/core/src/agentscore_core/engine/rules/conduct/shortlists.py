"""Which rules, permissions or requests a call is compared with. All with all would take the square of the size.

Known limit: of many that differ only in what they name, one is missed if the call reaches its thing without naming any
part of it, as a wildcard may.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Generic, NamedTuple, TypeVar

from agentscore_core.engine.did import paths
from agentscore_core.engine.did.deeds import Deed
from agentscore_core.engine.did.state import State
from agentscore_core.engine.did.state.records import SHORT_RESULT
from agentscore_core.engine.did.text_index import TextIndex
from agentscore_core.engine.slots import Description, Kind
from agentscore_core.engine.told.directives import BannedCommand, BannedText, Constraint, KeptPart, Prerequisite
from agentscore_core.model.vocabulary import Act

_Item = TypeVar("_Item")
_Key = TypeVar("_Key")
_ALIKE = 8  # the latest of one form, and the latest with one word
_MOST_STANDING = 200


class Outline(NamedTuple):
    form: Hashable  # what is left of a sentence without the names in it
    words: frozenset[str]


class Shortlist(Generic[_Item]):
    """A call meets the latest few items of each form, and besides those the ones that name something that it has."""

    def __init__(self, items: Sequence[_Item], outline_of: Callable[[_Item], Outline]) -> None:
        self.items = items
        self._standing: frozenset[int] = frozenset()
        self._by_word: dict[str, list[int]] = {}
        if len(items) > _ALIKE:
            outlines = list(enumerate(map(outline_of, items)))
            by_form = _latest_by((each.form, at) for at, each in outlines)
            self._standing = frozenset(sorted(at for places in by_form.values() for at in places)[-_MOST_STANDING:])
            others = ((at, each) for at, each in outlines if at not in self._standing)
            self._by_word = _latest_by((word, at) for at, each in others for word in each.words)

    def for_call(self, deed: Deed, state: State) -> Sequence[_Item]:
        if len(self._standing) in (0, len(self.items)):
            return self.items
        named = (at for word in self._by_word.keys() & _words_of_call(deed, state) for at in self._by_word[word])
        return [self.items[at] for at in sorted(self._standing.union(named))]


def outline(what: Description) -> Outline:
    kinds = frozenset(slot.kind for slot in what.slots)
    ends = (word for slot in what.values(Kind.PATH) for word in _path_words(slot.value))
    words = _words_in(slot.value for slot in what.slots).union(what.stems, ends)
    return Outline((what.act, what.topics, kinds, what.borrowed, bool(what.head), what.is_general), words)


def outline_of_rule(rule: Constraint) -> Outline:
    practice = rule.practice
    way: Hashable = type(practice).__name__ if isinstance(practice, BannedCommand | KeptPart) else practice
    if isinstance(practice, BannedText) and any(word in practice.pattern for word in _words_in([practice.name])):
        way = "text", practice.in_messages
    elif isinstance(practice, Prerequisite):
        way = "step", practice.gate if isinstance(practice.gate, Act) else None
    provisos = rule.allowed is None, rule.limit is None, rule.tentative, rule.after_a_failure, bool(rule.scope)
    names = [each for each in practice if isinstance(each, str)] if isinstance(practice, tuple) else []
    form, words = outline(rule.what)
    return Outline((form, way, rule.source, rule.reach, provisos), words | _words_in([*names, *rule.scope]))


def _latest_by(keyed: Iterable[tuple[_Key, int]]) -> dict[_Key, list[int]]:
    places: dict[_Key, list[int]] = defaultdict(list)
    for key, at in keyed:
        places[key].append(at)
    return {key: each[-_ALIKE:] for key, each in places.items()}


def _words_in(values: Iterable[str]) -> frozenset[str]:
    indexed = TextIndex(" ".join(values))
    return indexed.terms | indexed.names


def _words_of_call(deed: Deed, state: State) -> Iterator[str]:
    records = () if deed.local else (deed.output, state.records.linked(deed))
    for indexed in (deed.arguments, *(each for each in records if len(each.raw) < SHORT_RESULT)):
        yield from (*indexed.terms, *indexed.names, *indexed.stems)
    yield from deed.name.stems
    yield from (word for effect in deed.effects for path in effect.paths for word in _path_words(path))


def _path_words(path: str) -> list[str]:
    """Each part, and each two that follow each other: `api/index.ts` is rare where both its parts are common."""
    parts = paths.parts(path)
    return [*parts, *map("/".join, pairwise(parts))]
