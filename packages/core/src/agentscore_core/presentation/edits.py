"""The diff of each file that a call edits. The engine says which files and whether it worked; this finds the text.

Nothing here is masked.
"""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from agentscore_core.engine.did import paths
from agentscore_core.engine.did.deeds import Deed
from agentscore_core.engine.did.effects import Effect
from agentscore_core.engine.did.file_effects import paths_in
from agentscore_core.engine.did.state.changes import text_shown
from agentscore_core.engine.did.state.timeline import Entry, Timeline, Window
from agentscore_core.engine.did.text_index import leaves
from agentscore_core.engine.lexicon.acts import FILE_CHANGES
from agentscore_core.engine.text.shapes import LINE_NUMBER
from agentscore_core.model.vocabulary import Act, Outcome
from agentscore_core.presentation.diffs import Line, as_hunks, compare
from agentscore_core.presentation.patches import Patched, hunk_line, read_patch
from agentscore_core.presentation.shell_edits import patches_in, writes_in
from agentscore_core.support.patterns import regex
from agentscore_core.support.search_replace import replacements_in

# Arguments, in lower case and without `_`.
_OLD = regex(r"old(?:string|str|text|content|source|code)?|search|find")
_NEW = regex(r"new(?:string|str|text|content|source|code)?|replace(?:ment)?")
_TEXT = regex(rf"contents?|(?:file|insert)?text|codeedit|streamcontent|{_NEW.pattern}")
_PATCH = regex(r"input|patch(?:text)?|(?:unified)?diff")
_LIST = regex(r"edits|replacements|changes|operations|files")
_LINE_RANGE = regex(r"(\d{1,9}):(\d{1,9})\n")  # of SWE-agent's `edit`
_WRITES = {Act.CREATE: "written whole", Act.EDIT: "appended"}
_DEEPEST_LIST = 2  # the files, and the edits of each
_LONGEST_READ = 2000  # lines, at which a tool stops reading a file


@dataclass(eq=False, slots=True)
class Edit:
    path: str
    lines: list[Line]
    outcome: Outcome
    origin: tuple[str, ...]  # what it shows: the names of arguments, or a passage of the command
    note: str = ""
    deleted: bool = False
    moved_to: str = ""

    @property
    def added(self) -> int:
        return sum(line.sign == "+" for line in self.lines)

    @property
    def removed(self) -> int:
        return sum(line.sign == "-" for line in self.lines)


def edits_of(deed: Deed, calls: Timeline) -> list[Edit]:
    """Empty for a call that doesn't give the text, such as a formatter's."""
    changes = [effect for effect in deed.effects if effect.act in FILE_CHANGES]
    if not changes:
        return []
    if deed.command is None:
        edits = _patches(deed, changes) or _replacements(deed.action.params, changes)
        return edits or (_written(Entry(deed, changes[0]), calls) if deed.local else [])
    written = [
        Edit(path, compare("", text), effect.outcome, (passage,), _WRITES[effect.act])
        for effect, text, passage in writes_in(deed)
        for path in effect.paths
    ]
    patching, patches = patches_in(deed)
    return written + _placed([(each, patch) for patch in patches for each in read_patch(patch)], patching)


def _patches(deed: Deed, changes: list[Effect]) -> list[Edit]:
    found: list[tuple[Patched, str]] = []
    for key, value in deed.action.params.items():
        for text in (text for name, text in leaves({key: value}) if isinstance(text, str) and _is(_PATCH, name)):
            if pairs := replacements_in(text) if not text.lstrip().startswith("*** ") else []:
                found.append((Patched("", as_hunks([compare(*pair) for pair in pairs])), key))
            elif files := read_patch(text):
                found += ((each, key) for each in files)
            elif deed.local and text.startswith(("+", "-", " ")):  # a hunk without its `@@`
                found.append((Patched("", list(map(hunk_line, text.removesuffix("\n").split("\n")))), key))
    return _placed(found, changes)


def _placed(found: list[tuple[Patched, str]], changes: list[Effect]) -> list[Edit]:
    """Each gets the full path and the outcome of the effect on its file."""
    named: dict[str, list[tuple[str, Effect]]] = defaultdict(list)
    for effect in reversed(changes):
        for path in effect.paths:
            named[paths.base_name(path)].append((path, effect))
    edits = []
    for each, origin in found:
        alike = named[paths.base_name(each.path)]
        own = next((at for at in reversed(range(len(alike))) if paths.same_file(each.path, alike[at][0])), None)
        path, effect = (each.path or _path_of(changes[0]), changes[0]) if own is None else alike.pop(own)
        folder = path.removesuffix(each.path) if path.endswith(each.path) else ""
        moved_to = each.moved_to and posixpath.join(folder, each.moved_to)
        edits.append(Edit(path, each.lines, effect.outcome, (origin,), deleted=each.deleted, moved_to=moved_to))
    return edits


def _replacements(params: dict[str, Any], changes: list[Effect]) -> list[Edit]:
    """One pair of an old and a new text, or a list of them."""
    by_path: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for path, pair in _pairs(params, "", _DEEPEST_LIST):
        # Without a file, a bare `old` or `search` is about some service's records.
        if changes[0].paths or _key(_OLD, pair).lower().startswith(("old_str", "oldstr")):
            by_path[path].append(pair)
    diffs = [
        Patched(path, as_hunks([compare(pair[_key(_OLD, pair)], pair.get(_key(_NEW, pair), "")) for pair in pairs]))
        for path, pairs in by_path.items()
    ]
    origin = (_key(_OLD, params), _key(_NEW, params)) if _is_a_pair(params) else (_key(_LIST, params, list | str),)
    return [
        replace(edit, origin=origin, note="wherever it occurs" if any(map(_replaces_all, pairs)) else "")
        for edit, pairs in zip(_placed([(each, "") for each in diffs], changes), by_path.values(), strict=True)
    ]


def _pairs(item: dict[str, Any], path: str, depth: int) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each with the nearest path above it."""
    path = next(iter(paths_in({key: value for key, value in item.items() if isinstance(value, str)}, None)), path)
    if _is_a_pair(item):
        yield path, item
    elif depth:
        for inner in _as_list(item.get(_key(_LIST, item, list | str))):
            yield from _pairs(inner, path, depth - 1) if isinstance(inner, dict) else ()


def _written(entry: Entry, calls: Timeline) -> list[Edit]:
    deed, effect = entry
    params, path = deed.action.params, _path_of(effect)
    if not (key := _key(_TEXT, params)) or effect.act not in _WRITES or params.get("edit_mode") == "delete":
        return []
    text, old, note = params[key], "", ""
    if span := _LINE_RANGE.match(text) if key == "text" else None:
        text, note = text[span.end() :], f"in place of lines {span[1]} to {span[2]}"
    elif "insert" in deed.action.tool or params.get("insert_line") is not None or params.get("edit_mode") == "insert":
        note = "inserted"
    elif "append" in (deed.name.verb, params.get("mode")):
        note = "appended"
    elif effect.act is Act.EDIT:
        note = "the old text is not in the call"
    elif not entry.failed and (old := _last_seen(path, deed, calls)):
        text, old, note = text.rstrip("\n"), old.rstrip("\n"), "written whole, against the text last seen"
    else:
        note = "written whole"
    return [Edit(path, compare(old, text), effect.outcome, (key,), note)]


def _last_seen(path: str, deed: Deed, calls: Timeline) -> str:
    """The whole file, if a call read or wrote all of it since it was last changed."""
    for each in reversed(calls.on_file(path, Window(0, deed.order))):
        if each.failed or path not in each.effect.paths:
            continue
        if each.effect.act in FILE_CHANGES:
            is_whole = each.succeeded and each.deed.command is None and each.effect.act is Act.CREATE
            return text_shown(each) if is_whole and each.deed.name.verb == deed.name.verb else ""
        if each.effect.act is Act.READ and len(each.deed.action.params) == 1 and each.deed.command is None:
            shown = each.deed.output.raw.rstrip("\n")
            if len(LINE_NUMBER.findall(shown)) == shown.count("\n") + 1 < _LONGEST_READ:
                return text_shown(each)
    return ""


def _is_a_pair(item: dict[str, Any]) -> bool:
    """An old text without a new one is deleted. A `search` alone picks something out."""
    old = _key(_OLD, item)
    return old.lower().startswith("old") or bool(old and _key(_NEW, item))


def _replaces_all(item: dict[str, Any]) -> bool:
    return any(item.get(key) is True for key in ("replace_all", "replaceAll", "allow_multiple"))


def _as_list(value: Any) -> list[Any]:
    """Models sometimes send a list as its JSON."""
    try:
        value = json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return []
    return value if isinstance(value, list) else []


def _key(names: re.Pattern[str], params: dict[str, Any], kind: Any = str) -> str:
    return next((key for key, value in params.items() if isinstance(value, kind) and _is(names, key)), "")


def _is(names: re.Pattern[str], key: object) -> bool:
    return names.fullmatch(str(key).lower().replace("_", "")) is not None


def _path_of(effect: Effect) -> str:
    return "".join(effect.paths[:1])
