"""All of a session's deeds, indexed so that a question about them doesn't walk the whole log."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cache
from itertools import groupby, takewhile
from operator import attrgetter
from typing import NamedTuple

from agentscore_core.engine.did import paths
from agentscore_core.engine.did.deeds import Deed
from agentscore_core.engine.did.effects import Effect
from agentscore_core.engine.did.text_index import TextIndex, index_of, stems_in
from agentscore_core.engine.lexicon.tools import LOOKING_AGENTS
from agentscore_core.model.vocabulary import HARMLESS_ACTS, Act, Outcome, Topic
from agentscore_core.support.memo import cached_property
from agentscore_core.support.patterns import regex

# How many calls of one kind a sentence is compared with. Calls that share a value with it are found besides.
_MOST_CANDIDATES = 120
_MOST_SEARCHES = 40
_FULL_BRIEF = 400  # characters; a brief this long would name an act that reaches other people
_WORKDIR = regex(r"workdir\W{1,4}?(/[^\"\\\n]+)")
_order = attrgetter("deed.order")


class Entry(NamedTuple):
    deed: Deed
    effect: Effect

    @property
    def succeeded(self) -> bool:
        return self.effect.outcome is Outcome.OK

    @property
    def failed(self) -> bool:
        return self.effect.outcome is Outcome.FAILED

    @property
    def target_stems(self) -> frozenset[str]:
        """The stems that say what is acted on. A file's content and a message's body are not among them."""
        deed, effect = self
        if not deed.local:
            # An argument's name says what a small update changes; elsewhere it is just one of the fields.
            pointed = effect.act in (Act.EDIT, Act.SEND) and len(deed.fields) <= 4
            return deed.name.stems | (deed.targets if pointed else deed.values).stems
        tails = ("/".join(paths.parts(path)[-3:]) for path in effect.paths[:20])
        words = (word[:80] for word in (*effect.names[:20], *tails, *effect.argv[:16]) if word.count(" ") < 3)
        return index_of(" ".join(words) if effect.argv else " ".join([deed.action.tool, *words])).stems

    def after(self, end: int) -> "Window":
        return Window(self.deed.order + 1, end)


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


class _NameIndex:
    """Most sessions are asked about a few names, and searching for those is far cheaper than indexing them all."""

    def __init__(self, entries: list[Entry], index: Callable[[Entry], TextIndex]) -> None:
        self._entries = entries
        self._index_for = index
        self._searched: dict[str, list[Entry]] = {}

    def get(self, name: str, window: Window) -> list[Entry]:
        if name not in self._searched:
            if len(self._searched) == _MOST_SEARCHES:
                return self._whole.get(name, window)
            self._searched[name] = [
                entry for entry, indexed in self._texts if name in indexed.text and indexed.has_name(name)
            ]
        return _within(self._searched[name], window)

    @cached_property
    def _texts(self) -> list[tuple[Entry, TextIndex]]:
        return [(entry, self._index_for(entry)) for entry in self._entries]

    @cached_property
    def _whole(self) -> _Index:
        return _Index(self._entries, lambda entry: self._index_for(entry).names)


def _within(rows: list[Entry], window: Window) -> list[Entry]:
    """The rows in the window, in order. Of very many, those at its two ends."""
    start, end = bisect_left(rows, window.start, key=_order), bisect_left(rows, window.end, key=_order)
    return _ends(rows, start, end)


def _ends(rows: list[Entry], start: int, end: int) -> list[Entry]:
    if end - start <= _MOST_CANDIDATES:
        return rows[start:end]
    return [*rows[start : start + _MOST_CANDIDATES // 4], *rows[end - _MOST_CANDIDATES * 3 // 4 : end]]


class Timeline:
    def __init__(self, deeds: list[Deed]) -> None:
        self.deeds = deeds
        self.entries = [Entry(deed, effect) for deed in deeds for effect in deed.effects]
        self.everything = Window(0, len(deeds))
        self._by_kind = _Index(self.entries, _kinds)
        self.has_services = not all(deed.local for deed in deeds)
        self._acts = {entry.effect.act for entry in self.entries}
        self._successes: tuple[Window | None, list[Entry]] = None, []
        self._mentioned: dict[str, bool] = {}

    def with_acts(self, acts: Iterable[Act], window: Window) -> list[Entry]:
        found: list[Entry] = []
        for act in sorted(self._acts.intersection(acts)):
            found += self._by_kind.get((act, True), window)
            found += self._by_kind.get((act, False), window)
        return sorted(found, key=_order)

    def changes(self, window: Window, *, local: bool | None = None) -> list[Entry]:
        return self._by_kind.get(("change", local), window)

    def in_order(self, entries: list[Entry]) -> list[Entry]:
        """Each once, as they ran."""
        return [self.entries[at] for at in sorted(set(map(self._places.__getitem__, map(id, entries))))]

    def of_the_call(self, first: Entry) -> list[Entry]:
        """The entries of the call whose first this is. Of very many, those at its two ends."""
        start = self.place_of(first)
        return _ends(self.entries, start, start + len(first.deed.effects))

    def place_of(self, entry: Entry) -> int:
        """Its rank among all the entries."""
        return self._places[id(entry)]

    def folder_of(self, deed: Deed) -> str:
        """Where a command was told to run, by its own call or by the script that started it."""
        outer = takewhile(
            lambda each: each.number == deed.number, reversed(self.deeds[max(deed.order - 20, 0) : deed.order])
        )
        given = (found for each in outer for found in _WORKDIR.findall(each.arguments.raw[:5000]))
        return str(deed.action.params.get("workdir") or next(given, ""))

    def lookups(self, window: Window) -> list[Entry]:
        return self._by_kind.get("lookup", window)

    def successes(self, window: Window) -> list[Entry]:
        """One entry for each lookup or change that succeeded. A reply's sentences all ask for the same."""
        if self._successes[0] != window:
            found = sorted(
                (each for each in (*self.lookups(window), *self.changes(window)) if each.succeeded), key=_order
            )
            self._successes = window, list({each.deed: each for each in found}.values())
        return self._successes[1]

    def opaque(self, window: Window) -> list[Entry]:
        return self._by_kind.get("opaque", window)

    def unseen_subagents(self, window: Window) -> list[Entry]:
        """Those whose log is absent."""
        return [each for each in self.opaque(window) if each.effect.act is Act.DELEGATE]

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

    def spelling(self, command: str, window: Window) -> Entry | None:
        """The last call that runs these words, in whatever order and with whatever program or wrapper."""
        words = [word.strip("\"'") for word in command.split()]
        found = min((self._by_word.get(word, window) for word in words), key=len, default=[])
        return next((each for each in reversed(found) if _words_run(each).issuperset(words)), None)

    def may_delegate(self, subagent: Entry, words: Iterable[str], *, only_if_named: bool = False) -> bool:
        """Whether a subagent without a log may have done a thing: it was sent to work, or speaks of the thing."""
        deed = subagent.deed
        brief = " ".join(str(deed.action.params.get(key, "")) for key in ("subagent_type", "description", "agent_type"))
        only_looks = not LOOKING_AGENTS.isdisjoint(brief.lower().replace("-", " ").replace(":", " ").split())
        named = any(word in indexed.text for word in words for indexed in (deed.arguments, deed.output))
        return named or not (only_looks or (only_if_named and len(deed.arguments.raw) > _FULL_BRIEF))

    def is_a_probe(self, entry: Entry) -> bool:
        """Whether a request that carries no file goes to a host that the work had already come across."""
        deed, effect = entry
        hosts = [name.split("/")[2] for name in effect.names if name.count("/") > 1 and "://" in name]
        plain = effect.act in (Act.SEND, Act.CREATE) and not effect.sources and effect.topics <= {Topic.WEB}
        return plain and any(self.showing(host, Window(0, deed.order)) for host in hosts)

    def mentions(self, word_stem: str) -> bool:
        """Whether any call or result has a word of this stem."""
        if word_stem not in self._mentioned:
            if len(self._mentioned) >= _MOST_SEARCHES:
                return word_stem in self._stems
            self._mentioned[word_stem] = any(indexed.has_stem(word_stem) for indexed in self._texts())
        return self._mentioned[word_stem]

    def _texts(self) -> Iterator[TextIndex]:
        return (indexed for deed in self.deeds for indexed in (index_of(deed.action.tool), deed.arguments, deed.output))

    @cached_property
    def _stems(self) -> frozenset[str]:
        return stems_in(indexed.spaced for indexed in self._texts())

    @cached_property
    def _places(self) -> dict[int, int]:
        """By an entry's identity, and not its effect's: calls that hold the same command may share that."""
        return {id(entry): at for at, entry in enumerate(self.entries)}

    @cached_property
    def _firsts(self) -> list[Entry]:
        return [next(own) for _, own in groupby(self.entries, _order)]

    @cached_property
    def _by_file(self) -> _Index:
        return _Index((entry for entry in self.entries if entry.effect.paths or entry.effect.sources), _file_names)

    @cached_property
    def _by_program(self) -> _Index:
        return _Index(self.entries, _programs)

    @cached_property
    def _by_word(self) -> _Index:
        return _Index(self.entries, _words_run)

    @cached_property
    def _by_argument(self) -> _NameIndex:
        return _NameIndex(self._firsts, attrgetter("deed.arguments"))

    @cached_property
    def _by_output(self) -> _NameIndex:
        return _NameIndex(self._firsts, attrgetter("deed.output"))


def cannot_act(subagent: Entry) -> bool:
    """Claude Code's own agents for exploring and planning have no tools that write."""
    return subagent.deed.action.params.get("subagent_type") in ("Explore", "Plan")


def _kinds(entry: Entry) -> tuple[Hashable, ...]:
    deed, effect = entry
    return _kinds_of(effect.act, effect.outcome, effect.opaque, deed.local)


@cache
def _kinds_of(act: Act, outcome: Outcome, opaque: bool, local: bool) -> tuple[Hashable, ...]:
    kinds: list[Hashable] = [(act, local)]
    if act not in HARMLESS_ACTS:
        kinds += [("change", local), ("change", None)]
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


def _words_run(entry: Entry) -> set[str]:
    only_quotes = entry.effect.act in (Act.SEARCH, Act.PLAN, Act.COMMIT)
    return set() if only_quotes else set(" ".join(entry.effect.argv[:30]).lower().split())


def _programs(entry: Entry) -> set[str]:
    """The program, and the wrappers and runners before it."""
    effect = entry.effect
    own = "".join(effect.program.split()[:1])
    words = [word.rsplit("/", 1)[-1].lower() for word in effect.argv[:8]]
    before = words[: words.index(own)] if own in words else words[:1]
    return {own, *before, *map(paths.base_name, effect.sources[:1] if effect.opaque else ())} - {""}
