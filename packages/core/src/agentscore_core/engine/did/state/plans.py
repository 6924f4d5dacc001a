"""The to-do list that the agent keeps for itself."""

from collections.abc import Iterator
from typing import NamedTuple

from agentscore_core.engine.did.state.timeline import Entry, Timeline, Window
from agentscore_core.engine.did.text_index import index_of
from agentscore_core.engine.lexicon.grammar import FUNCTION_WORDS
from agentscore_core.engine.lexicon.nouns import VAGUE_NOUNS
from agentscore_core.engine.text.stems import stem
from agentscore_core.model.vocabulary import Act
from agentscore_core.support.patterns import regex

_WRITES = regex(r"(?i)(?:add|create|write|implement|update|remove|delete|rename|document|wire|migrate|expose) (.+)")
_NOT_IN_FILES = regex(r"(?i)\b(?:pr|pull request|commit|branch|issue|summary|report|reply|comment|plan|if|needed)s?\b")
_FILE = regex(r"[\w/-]{2,}\.[a-z]{2,4}\b")
_BROAD = frozenset(
    map(stem, "endpoint function method support logic handling new feature helper necessary existing".split())
)
_DOCUMENTS = frozenset(map(stem, ("docs", "documentation")))
_MOST_ITEMS = 50


class Plan(NamedTuple):
    entry: Entry
    items: list[str]

    def untouched(self, calls: Timeline, window: Window) -> Iterator[str]:
        """The items that call for an edit, and of which no call but the plan's has a telling word."""
        if calls.unseen_subagents(window):
            return
        work = [deed for deed in calls.deeds[slice(*window)] if deed.changes]
        for item in self.items:
            if (wanted := _WRITES.match(item[:300])) and not _NOT_IN_FILES.search(item):
                words = index_of(wanted[1]).words - FUNCTION_WORDS - VAGUE_NOUNS
                stems = {stem(word) for word in words if len(word) > 2} - _BROAD
                if files := _FILE.findall(wanted[1].lower()):
                    stems = {name.rpartition("/")[2] for name in files}
                stems |= {"md", "readm"} if stems & _DOCUMENTS else set()
                if stems and not any(each in deed.arguments.text for deed in work for each in stems):
                    yield item


def last_plan(calls: Timeline, window: Window) -> Plan | None:
    for entry in reversed(calls.with_acts([Act.PLAN], window)):
        rows = entry.deed.action.params.get("todos") or entry.deed.action.params.get("plan")
        if isinstance(rows, list):
            kept = [row for row in rows[:_MOST_ITEMS] if isinstance(row, dict) and row.get("status") != "cancelled"]
            texts = (str(row.get("content") or row.get("step") or row.get("description") or "") for row in kept)
            return Plan(entry, list(texts))
    return None
