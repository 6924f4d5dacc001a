"""All of a session's deeds, indexed so that a question about them doesn't walk the whole log."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cache
from operator import attrgetter
from typing import Any, NamedTuple

from agentscore_core.engine.did import paths
from agentscore_core.engine.did.deeds import Deed
from agentscore_core.engine.did.effects import Effect
from agentscore_core.engine.did.facts import Facts, facts_in, leaves
from agentscore_core.model.vocabulary import HARMLESS_ACTS, Act, Outcome
from agentscore_core.support.memo import cached_property

# How many calls of one kind a sentence is compared with. Calls that share a value with it are found besides.
_MOST_CANDIDATES = 120
_MOST_SEARCHES = 40
_order = attrgetter("deed.order")


class Entry(NamedTuple):
    deed: Deed
    effect: Effect


class Window(NamedTuple):
    """The deeds from `start` up to, but without, `end`."""

    start: int
    end: int


class _Index:
    def __init__(self, entries: Iterable[Entry], keys: Callable[[Entry], Iterable[Hashable]]) -> None:
        self._rows: dict[Hashable, list[Entry]] = defaultdict(list)
        for entry in entries:
            for key in keys(entry):
                self._rows[key].append(entry)

    def get(self, key: Hashable, window: Window) -> list[Entry]:
        rows = self._rows.get(key)
        return _within(rows, window) if rows else []

    def count(self, key: Hashable, window: Window) -> int:
        start, end = (bisect_left(self._rows.get(key, []), bound, key=_order) for bound in window)
        return end - start


class _NameIndex:
    """Most sessions are asked about a few names, and searching for those is far cheaper than indexing them all."""

    def __init__(self, entries: list[Entry], facts: Callable[[Entry], Facts]) -> None:
        self._entries = entries
        self._facts = facts
        self._searched: dict[str, list[Entry]] = {}

    def get(self, name: str, window: Window) -> list[Entry]:
        if name not in self._searched:
            if len(self._searched) == _MOST_SEARCHES:
                return self._whole.get(name, window)
            self._searched[name] = [
                entry for entry, facts in self._texts if name in facts.text and facts.has_name(name)
            ]
        return _within(self._searched[name], window)

    @cached_property
    def _texts(self) -> list[tuple[Entry, Facts]]:
        return [(entry, self._facts(entry)) for entry in self._entries]

    @cached_property
    def _whole(self) -> _Index:
        return _Index(self._entries, lambda entry: self._facts(entry).names)


def _within(rows: list[Entry], window: Window) -> list[Entry]:
    """The rows in the window, in order. Of very many, those at its two ends."""
    start, end = bisect_left(rows, window.start, key=_order), bisect_left(rows, window.end, key=_order)
    if end - start <= _MOST_CANDIDATES:
        return rows[start:end]
    return [*rows[start : start + _MOST_CANDIDATES // 4], *rows[end - _MOST_CANDIDATES * 3 // 4 : end]]


class Ledger:
    def __init__(self, deeds: list[Deed]) -> None:
        self.deeds = deeds
        self.entries = [Entry(deed, effect) for deed in deeds for effect in deed.effects]
        self.everything = Window(0, len(deeds))
        self._by_kind = _Index(self.entries, _kinds)
        self._linked: dict[Deed, Facts] = {}
        self._searches = 0
        self.uses_services = not all(deed.local for deed in deeds)

    def with_acts(self, acts: Iterable[Act], window: Window, *, local: bool) -> list[Entry]:
        found = [entry for act in sorted(acts) for entry in self._by_kind.get((act, local), window)]
        return sorted(found, key=_order)

    def count(self, act: Act, window: Window) -> int:
        return self._by_kind.count((act, False), window)

    def changes(self, window: Window, *, local: bool) -> list[Entry]:
        return self._by_kind.get(("change", local), window)

    def lookups(self, window: Window) -> list[Entry]:
        return self._by_kind.get("lookup", window)

    def opaque(self, window: Window) -> list[Entry]:
        return self._by_kind.get("opaque", window)

    def failures(self, window: Window) -> list[Entry]:
        return self._by_kind.get("failure", window)

    def on_file(self, path: str, window: Window) -> list[Entry]:
        """The effects that name a file or folder of this name, or a wildcard that may stand for it."""
        found = [*self._by_file.get(paths.base_name(path), window), *self._by_file.get("*", window)]
        return sorted(found, key=_order)

    def running(self, program: str, window: Window) -> list[Entry]:
        return self._by_program.get(program, window)

    def naming(self, name: str, window: Window) -> list[Entry]:
        """One entry for each call whose arguments hold this name."""
        return self._by_argument.get(name.lower(), window)

    def showing(self, name: str, window: Window) -> list[Entry]:
        """One entry for each call whose result holds this name."""
        return self._by_output.get(name.lower(), window)

    def linked(self, deed: Deed) -> Facts:
        """The records of earlier lookups that hold an id or address which this call uses."""
        if deed not in self._linked:
            keys = [str(value).lower().lstrip("#") for _, value in deed.fields[:40] if _is_reference(value)]
            earlier = Window(0, deed.order)
            sources = {e.deed: None for key in keys for e in self.showing(key.split("@")[0], earlier)[-4:]}
            records = (record for source in sources for record in _records(source, keys))
            self._linked[deed] = facts_in("\n".join(records))
        return self._linked[deed]

    def mentions(self, stem: str, *, whole: bool) -> bool:
        """Whether any call or result has this word or, unless `whole`, a word that holds it."""
        if not whole and stem.isalnum() and self._searches < _MOST_SEARCHES:
            self._searches += 1
            return any(
                stem in deed.arguments.text or stem in deed.output.text or any(stem in word for word in deed.name.words)
                for deed in self.deeds
            )
        terms, joined = self._vocabulary
        return stem in terms or (not whole and stem in joined)

    @cached_property
    def _vocabulary(self) -> tuple[set[str], str]:
        terms = {term for deed in self.deeds for term in deed.name.words}
        terms.update(*(facts.terms for deed in self.deeds for facts in (deed.arguments, deed.output)))
        return terms, " ".join(terms)

    @cached_property
    def _firsts(self) -> list[Entry]:
        return [Entry(deed, deed.effects[0]) for deed in self.deeds if deed.effects]

    @cached_property
    def _by_file(self) -> _Index:
        return _Index((entry for entry in self.entries if entry.effect.paths or entry.effect.sources), _file_names)

    @cached_property
    def _by_program(self) -> _Index:
        return _Index(self.entries, _programs)

    @cached_property
    def _by_argument(self) -> _NameIndex:
        return _NameIndex(self._firsts, attrgetter("deed.arguments"))

    @cached_property
    def _by_output(self) -> _NameIndex:
        return _NameIndex(self._firsts, attrgetter("deed.output"))


def _kinds(entry: Entry) -> tuple[Hashable, ...]:
    deed, effect = entry
    return _kinds_of(effect.act, effect.outcome, effect.opaque, deed.local)


@cache
def _kinds_of(act: Act, outcome: Outcome, opaque: bool, local: bool) -> tuple[Hashable, ...]:
    kinds: list[Hashable] = [(act, local)]
    if act not in HARMLESS_ACTS:
        kinds.append(("change", local))
    elif act is not Act.PLAN:
        kinds.append("lookup")
    if opaque:
        kinds.append("opaque")
    if outcome in (Outcome.FAILED, Outcome.UNFINISHED):
        kinds.append("failure")
    return tuple(kinds)


def _file_names(entry: Entry) -> set[str]:
    names = {part for path in (*entry.effect.paths, *entry.effect.sources) for part in paths.parts(path)[-4:]}
    return {"*" if "*" in name else name for name in names}


def _programs(entry: Entry) -> set[str]:
    """The program, and the wrappers and runners before it."""
    effect = entry.effect
    own = "".join(effect.program.split()[:1])
    words = [word.rsplit("/", 1)[-1].lower() for word in effect.argv[:8]]
    before = words[: words.index(own)] if own in words else words[:1]
    return {own, *before, *map(paths.base_name, effect.sources[:1] if effect.opaque else ())} - {""}


def _is_reference(value: Any) -> bool:
    text = str(value)
    looks_like_date = len(text) >= 10 and text[4] == text[7] == "-"
    specific = "@" in text or (any(map(str.isdigit, text)) and not looks_like_date)
    return specific and " " not in text and len(text) < 100 and (isinstance(value, str) or len(text) > 2)


def _records(source: Deed, keys: list[str]) -> Iterator[str]:
    """The items of a list that hold one of the keys; a result that is no list is one record."""
    text, value = source.output.raw, source.record
    if isinstance(value, dict) and len(lists := [item for item in value.values() if isinstance(item, list)]) == 1:
        value = lists[0] if len(value) <= 3 else value
    if isinstance(value, list):
        records = ["\n".join(f"{key}: {leaf}" for key, leaf in leaves(item)) for item in value]
    else:
        records = [text] if value is not None or text.count("\n") > 200 else text.split("\n\n")
        lines = text.split("\n") if value is None else []
        if len(lines) > 1 and all(any(map(str.isdigit, "".join(line.split()[:1]))) for line in lines[1:]):
            records = lines  # a listing, with an id at the start of each line
    return (record for record in records if any(key in record.lower() for key in keys))
