"""The text that one call added to a file and removed from it."""

import re
from collections import Counter
from typing import NamedTuple

from agentscore_core.engine.did import paths
from agentscore_core.engine.did.state.timeline import Entry
from agentscore_core.engine.did.text_index import leaves
from agentscore_core.engine.lexicon.extents import ABSTRACT, EMPTY_BODY, STUB, STUB_WORDS
from agentscore_core.engine.text.shapes import LINE_NUMBER
from agentscore_core.model.vocabulary import Act
from agentscore_core.support.patterns import regex

_COMMENT = regex(r"^\s*(?:#(?![\[!]|include|define|if)|//|/\*|\*|--\s|\"{3}).*|\s(?:#|//) .*", re.MULTILINE)
_PATCHED_FILE = regex(r"^(?:\*\*\* (?:Add|Update|Delete) File: |\+\+\+ (?:b/)?)(.+)", re.MULTILINE)
_SUBSTITUTION = regex(r"(?:^|[\d/;$])s([/|#,@])(.*?)(?<!\\)\1(.*?)(?<!\\)\1", re.DOTALL)
_INSERTION = regex(r"(?:/(.*?)/|\d+) ?(?:[ia]\\?\s*(.+)|d$)", re.DOTALL)
_HERE_DOCUMENT = regex(r"<<-? ?['\"]?(\w+)[^\n]*\n(.*?)\n\1\b", re.DOTALL)
_LONGEST_LINE, _LONGEST_SCRIPT = 400, 2000
FEW_EFFECTS = 20


class Change(NamedTuple):
    """Both texts have the lines around the change too. They are empty where the call doesn't show them."""

    added: str
    removed: str

    @property
    def may_alter_behaviour(self) -> bool:
        """False for a change to comments and white space alone."""
        before, after = ("".join(_COMMENT.sub("", text).split()) for text in (self.removed, self.added))
        return before != after or not (self.added or self.removed)

    @property
    def gained(self) -> list[str]:
        return list((Counter(lines_of(self.added)) - Counter(lines_of(self.removed))).elements())

    @property
    def lost(self) -> list[str]:
        return Change(self.removed, self.added).gained

    @property
    def stubs(self) -> list[str]:
        """The new lines that stand in for work still to do."""
        if not any(map(self.added.lower().__contains__, STUB_WORDS)):
            return []
        gained, text = self.gained, self.added[:50_000]
        empty = [line.strip() for line in re.findall(EMPTY_BODY, text)] if not re.search(ABSTRACT, text) else []
        return [line for line in gained if line in empty or re.search(STUB, line)]


def lines_of(text: str) -> list[str]:
    return [line[:_LONGEST_LINE] for line in map(str.strip, text.split("\n")) if line]


def without_comments(text: str) -> str:
    return _COMMENT.sub("", text)


def here_documents(command: str) -> list[str]:
    return [body for _, body in _HERE_DOCUMENT.findall(command[:50_000])] if command.count("<<") < FEW_EFFECTS else []


def change_of(entry: Entry) -> Change:
    deed = entry.deed
    if len(deed.effects) > FEW_EFFECTS:
        return Change("", "")  # to find each one's text in a long script would take quadratic time
    if deed.command is not None:
        return _in_patch(deed.command, entry) if _is_a_patch(deed.command) else _in_command(entry)
    added: list[str] = []
    removed: list[str] = []
    for key, value in leaves(deed.action.params):
        if isinstance(value, str) and key.lower().startswith(("new", "old", "content", "file_text")):
            (removed if key.lower().startswith("old") else added).append(value)
        elif isinstance(value, str) and _is_a_patch(value):
            return _in_patch(value, entry)
    return Change("\n".join(added), "\n".join(removed))


def text_shown(entry: Entry) -> str:
    """What a call that reads one file, or writes it whole, shows of it."""
    deed, effect = entry
    if effect.act is Act.READ and entry.succeeded and len(deed.effects) == 1:
        return LINE_NUMBER.sub("", deed.output.raw)
    return change_of(entry).added if effect.act is Act.CREATE else ""


def _is_a_patch(text: str) -> bool:
    return "\n@@" in text or "*** Begin Patch" in text


def _in_patch(patch: str, entry: Entry) -> Change:
    _, *parts = _PATCHED_FILE.split(patch)
    own = [
        body
        for name, body in zip(parts[::2], parts[1::2], strict=True)
        if any(paths.same_file(name.strip(), path) for path in entry.effect.paths)
    ]
    lines = [line for line in "".join(own or [patch]).split("\n") if not line.startswith("--- ")]
    return Change(*("\n".join(line[1:] for line in lines if line[:1] in (sign, " ")) for sign in "+-"))


def _in_command(entry: Entry) -> Change:
    deed, effect = entry
    if effect.program in ("echo", "printf"):
        return Change(" ".join(effect.argv[1:]).replace("\\n", "\n"), "")
    if effect.program in ("cat", "tee") and len(bodies := here_documents(deed.arguments.raw)) == 1:
        return Change(bodies[0], "")
    scripts = (word for word in effect.argv[1:] if effect.program in ("sed", "perl") and len(word) < _LONGEST_SCRIPT)
    for script in scripts:
        if found := _SUBSTITUTION.search(script):
            old, new = _unescaped(found[2]), _unescaped(found[3])
            return Change(new.replace("&", old), old)
        if found := _INSERTION.match(script):
            place = _unescaped(found[1] or "")
            return Change(f"{_unescaped(found[2])}\n{place}" if found[2] else "", place)
    return Change("", "")


def _unescaped(text: str) -> str:
    return text.replace("\\n", "\n").replace("\\t", " ").replace("\\", "").strip("^$").removeprefix(" *")
