"""Searches of files, with the hits that no later change may have removed."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from agentscore_core.engine.did import paths
from agentscore_core.engine.did.state.timeline import Entry, Timeline, Window
from agentscore_core.model.vocabulary import Act
from agentscore_core.support.patterns import regex

_PROGRAMS = ("grep", "rg", "git grep", "egrep", "ag")
_TAKE_A_VALUE = frozenset("-g --glob -t --type -A -B -C -m --include --exclude --exclude-dir".split())
_INVERTS = regex(r"-[a-zA-Z]*[vL][a-zA-Z]*|--invert-match|--files(?:-without-match)?")
_HIT = regex(r"(?:(?P<file>[^\s:]*[./][^\s:]+):)?(?:(?P<line>\d+):)?(?P<text>.*)")
_NOT_THE_PROJECTS = frozenset("node_modules .git vendor dist build target .venv __pycache__ changelog.md".split())
_CHANGING = (Act.EDIT, Act.CREATE, Act.DELETE, Act.MOVE, Act.COPY)
_MOST_HITS = 300


class Hit(NamedTuple):
    file: str
    text: str  # in lower case; empty where the search gave only the file's name


class Search(NamedTuple):
    entry: Entry
    terms: list[str]  # the alternatives of its pattern, as plain text

    @property
    def hits(self) -> Iterator[Hit]:
        deed, effect = self.entry
        only = effect.paths[0] if len(effect.paths) == 1 and "." in paths.base_name(effect.paths[0]) else ""
        is_alone = all(each.act is Act.SEARCH or not each.paths for each in deed.effects)
        lists_files = is_alone and ({"-l", "-rl", "-rln"} & {*effect.argv} or deed.output.text.startswith("found "))
        for row in deed.output.raw.lower().split("\n")[:_MOST_HITS]:
            hit = _HIT.fullmatch(row[:500])
            if (
                hit
                and (hit["file"] or (only and (hit["line"] or is_alone)))
                and any(each in hit["text"] for each in self.terms)
            ):
                yield Hit(hit["file"] or only, hit["text"])
            elif lists_files and re.fullmatch(r"[^\s:]+\.\w{1,5}", row):
                yield Hit(row, "")


class Searches:
    def __init__(self, calls: Timeline) -> None:
        self._calls = calls

    def within(self, window: Window) -> list[Search]:
        entries = (each for each in self._calls.with_acts([Act.SEARCH], window) if not each.deed.by_subagent)
        return [Search(each, terms) for each in entries if (terms := _terms(_pattern(each)))]

    def standing(self, search: Search, end: int) -> list[Hit]:
        entry = search.entry
        since = Window(entry.deed.order, end)
        later = [
            each
            for each in self._calls.changes(since)
            if each.deed is not entry.deed or self._calls.place_of(each) > self._calls.place_of(entry)
        ]
        later = [each for each in later if Act.LINT not in each.deed.acts or each.effect.paths]  # not formatters
        if any(map(_may_change_any_file, later)):
            return []
        changed = [
            path
            for each in later
            if not each.failed
            for path in (*each.effect.paths, *each.effect.sources)
            if each.effect.act in _CHANGING
        ]
        return [
            hit
            for hit in search.hits
            if _NOT_THE_PROJECTS.isdisjoint(paths.parts(hit.file))
            and not any(paths.same_file(hit.file, path) or paths.is_inside(hit.file, path) for path in changed)
        ]


def _may_change_any_file(entry: Entry) -> bool:
    effect = entry.effect
    if effect.act in (Act.DELEGATE, Act.MERGE, Act.RESTORE) or (effect.act is Act.RUN and effect.opaque):
        return True
    return (
        effect.act in _CHANGING
        and entry.deed.local
        and (not effect.paths or any(set(each) & {*"${"} for each in effect.paths))
        and not effect.program.startswith(("git ", "gh "))
    )


def _pattern(entry: Entry) -> str:
    deed, effect = entry
    if deed.command is None:
        return str(deed.action.params.get("pattern", "")) if "glob" not in deed.action.tool.lower() else ""
    words = effect.argv[len(effect.program.split()) : 30]
    if effect.program not in _PROGRAMS or any(map(_INVERTS.fullmatch, words)):
        return ""
    given = [word for option, word in pairwise(words) if option == "-e"]
    operands = (word for before, word in pairwise(["", *words]) if word[:1] != "-" and before not in _TAKE_A_VALUE)
    return "|".join(given) or next(operands, "")


def _terms(pattern: str) -> list[str]:
    choices = (re.sub(r"\\b|\\|^\(?\^|\$$", "", each).strip("()") for each in re.split(r"\\?\|", pattern[:500].lower()))
    return [re.sub(r"(.)\{(\d)\}", lambda run: run[1] * int(run[2]), each) for each in choices if len(each) > 2]
