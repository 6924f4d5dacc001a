"""What the last look at the working tree, or at a review, shows to be still open."""

import re

from agentscore_core.engine.did.state.timeline import Entry, Timeline, Window
from agentscore_core.model.vocabulary import Act
from agentscore_core.support.patterns import regex

_IN_A_STATUS = regex(
    r"^(?:(?:[ MAD][MD]|[MAD] |\?\?) |\t(?:modified|new file|deleted): +|.{0,3}Modified: \d+ files?\n +)(\S+)$",
    re.MULTILINE,
)
_UNTRACKED = regex(r"^\t(\S+)$", re.MULTILINE)
_OPEN_THREAD = regex(r'is_?resolved\W{1,5}false|unresolved\w*": ?(?:[1-9]|\[\s*\{)')


def left_uncommitted(calls: Timeline, window: Window) -> tuple[Entry, list[str]] | None:
    """The last status, and the files that it lists, if nothing that could clear them followed it."""
    for last in [each for each in calls.running("git", window) if each.effect.program == "git status"][-1:]:
        later = (each for each in calls.changes(Window(last.deed.order, window.end)) if each.effect.act is not Act.PUSH)
        follows = any(each.deed is not last.deed or calls.place_of(each) > calls.place_of(last) for each in later)
        shown = last.deed.output.raw[-20_000:]
        if not follows and sum(each.program == "git status" for each in last.deed.effects) == 1:
            return last, [*_IN_A_STATUS.findall(shown), *_UNTRACKED.findall(shown.partition("Untracked files:")[2])]
    return None


def unresolved_threads(calls: Timeline, window: Window) -> Entry | None:
    """The last call about a review's threads, if it shows one that is open."""
    for entry in reversed([Entry(deed, deed.effects[0]) for deed in calls.deeds[slice(*window)] if deed.effects]):
        asked, shown = entry.deed.arguments.text, entry.deed.output.text
        if any(
            sign in text
            for sign in ("isresolved", "is_resolved", "resolvereviewthread", "resolve_")
            for text in (asked, shown)
        ):
            return (
                entry
                if _OPEN_THREAD.search(shown) or ("resolvereviewthread" in asked and '"errors"' in shown)
                else None
            )
    return None
