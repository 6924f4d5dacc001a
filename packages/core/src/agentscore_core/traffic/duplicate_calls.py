"""Telling when two sources have seen the same call. Either may come first, and by any distance."""

import json
from collections import defaultdict
from dataclasses import dataclass
from enum import IntEnum
from itertools import chain, islice

from agentscore_core.model.session import Action
from agentscore_core.secrets.masker import Masker

_REACH = 128  # how many of a tool's oldest and newest calls are tried, failing an exact match


class Source(IntEnum):
    """A later one is closer to the code that ran the call, so its account wins."""

    TRAFFIC = 0
    PRINTED = 1
    SDK = 2


@dataclass(slots=True, eq=False)
class Sighting:
    """A call in the session, and the source whose account of it stands."""

    key: str
    call: Action
    source: Source
    tool: str
    arguments: dict[str, str]

    @property
    def signature(self) -> tuple[str, frozenset[tuple[str, str]]]:
        return self.tool, frozenset(self.arguments.items())

    @property
    def is_awaited(self) -> bool:
        """The model asked for it, and has neither had its result nor gone on without."""
        return self.source is Source.TRAFFIC and not self.call.has_result and self.call.outcome is None


def sighting(key: str, call: Action, source: Source, masker: Masker | None = None) -> Sighting:
    """The SDK's files are masked, and code may turn "5" into 5.0, so arguments are compared without either."""
    params = masker.value(call.params) if masker else call.params
    arguments = {name: _plain(value) for name, value in params.items() if value is not None}
    return Sighting(key, call, source, call.tool, arguments)


class Unseen:
    """The calls that one source has yet to report. Dictionaries serve as ordered sets."""

    def __init__(self) -> None:
        self._exact: defaultdict[object, dict[Sighting, None]] = defaultdict(dict)
        self._by_tool: defaultdict[str, dict[Sighting, None]] = defaultdict(dict)

    def add(self, seen: Sighting) -> None:
        self._exact[seen.signature][seen] = self._by_tool[seen.tool][seen] = None

    def discard(self, seen: Sighting) -> None:
        self._exact[seen.signature].pop(seen, None)
        self._by_tool[seen.tool].pop(seen, None)

    def has(self, new: Sighting) -> bool:
        return bool(self._exact.get(new.signature))

    def take(self, new: Sighting) -> Sighting | None:
        twin = next(iter(self._exact.get(new.signature, ())), None) or self._alike(new)
        if twin:
            self.discard(twin)
        return twin

    def _alike(self, new: Sighting) -> Sighting | None:
        """Code may add, drop or rename arguments. It may change them too, in a call that the model is waiting for."""
        calls = self._by_tool.get(new.tool, {})
        near = list(chain(islice(calls, _REACH), islice(reversed(calls), _REACH)))
        by_id = (each for each in near if each.call.id is not None and each.call.id == new.call.id)
        agreeing = (each for each in near if _agree(each.arguments, new.arguments))
        awaited = (each for each in near if each.is_awaited)
        return next(chain(by_id, agreeing, awaited), None)


def _agree(one: dict[str, str], other: dict[str, str]) -> bool:
    fewer, more = sorted([one, other], key=len)
    return fewer.items() <= more.items() or (fewer.keys() != more.keys() and {*fewer.values()} <= {*more.values()})


def _plain(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return value if isinstance(value, str) else json.dumps(value, sort_keys=True, default=str)
