"""A session's commits, pushes and pull requests, by the engine's state. Nothing here is masked."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from agentscore_core.engine.did.deeds import Deed
from agentscore_core.engine.did.state import State
from agentscore_core.engine.did.state.timeline import Entry
from agentscore_core.engine.did.state.version_control import branches_of, given_by, opens_a_pull_request
from agentscore_core.engine.lexicon.operations import Operation
from agentscore_core.engine.slots import Kind
from agentscore_core.model.vocabulary import Act, Topic
from agentscore_core.support.patterns import regex

_NOUNS = {
    Act.COMMIT: ("commit", "commits"),
    Act.PUSH: ("push", "pushes"),
    Act.CREATE: ("pull request", "pull requests"),
    Act.MERGE: ("merge", "merges"),
}
_SUBJECT = regex(r"^\[[^\]\n]{1,200} ([0-9a-f]{7,40})\] (.*)", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Event:
    """A commit, a push, or the opening or merge of a pull request."""

    entry: Entry
    verb: str
    name: str  # a hash, a branch or a number
    subject: str = ""


def events_of(state: State) -> list[Event]:
    """The newest first. A failed attempt is news only if it was the last of its kind."""
    kept: list[Event] = []
    seen: set[Act] = set()
    for event in reversed(list(_events(state))):
        if not (event.entry.failed and event.entry.effect.act in seen):
            kept.append(event)
        seen.add(event.entry.effect.act)
    return kept


def tally(events: list[Event]) -> str:
    """How many of each kind are known to have worked."""
    acts = Counter(event.entry.effect.act for event in events if event.entry.succeeded)
    return ", ".join(f"{acts[act]:,} {nouns[acts[act] > 1]}" for act, nouns in _NOUNS.items() if acts[act])


def _events(state: State) -> Iterator[Event]:
    printed: dict[Deed, Iterator[tuple[str, str]]] = {}  # the hashes and subjects that no commit has taken yet
    opened = Counter(entry.deed for entry in state.calls.entries if opens_a_pull_request(entry))
    for entry in state.calls.entries:
        deed, effect = entry
        is_of_git = deed.local or not deed.name.words.isdisjoint(("git", "github", "gitlab"))
        if not is_of_git or Topic.CONTAINER in effect.topics:
            continue
        if effect.act is Act.COMMIT:
            if deed not in printed:
                printed[deed] = iter(_SUBJECT.findall(deed.output.raw))
            yield _commit(entry, *(("", "") if entry.failed else next(printed[deed], ("", ""))))
        elif effect.act is Act.PUSH and effect.argv not in deed.deletions:
            verb = "Force push" if effect.forced else "Push"
            branches = branches_of(entry) if deed.acts[Act.PUSH] == 1 else effect.names[1:]
            yield Event(entry, verb, " ".join([*effect.names[:1], *branches]))
        elif effect.act in (Act.CREATE, Act.MERGE) and Topic.PULL_REQUEST in effect.topics:
            operation = state.version_control.operation_of(entry)
            if operation is Operation.PULL_REQUEST:
                is_sole = not entry.failed and opened[deed] == 1  # The state gives a call only its last number.
                number = "".join(f"#{each}" for each in given_by(entry, Kind.PULL_REQUEST)) if is_sole else ""
                yield Event(entry, "Pull request", number, _given(entry, "--title", "-t"))
            elif operation is Operation.MERGE:
                yield Event(entry, "Merge of pull request", "".join(f"#{n}" for n in effect.names[:1] if n.isdigit()))


def _commit(entry: Entry, name: str, subject: str) -> Event:
    if not (name or entry.failed) and entry.deed.acts[Act.COMMIT] == 1:  # A quiet commit prints neither.
        name = "".join(given_by(entry, Kind.HASH)[:1])
    verb = "Amended commit" if "--amend" in entry.effect.argv else "Commit"
    return Event(entry, verb, name[:7], subject or _given(entry, "--message", "-m", "-am", "-qm"))


def _given(entry: Entry, option: str, *short: str) -> str:
    """The first line of an option's value, or of the tool's argument of that name."""
    argv = entry.effect.argv
    values = (value for name, value in pairwise(argv) if name in (option, *short))
    return str(next(values, entry.deed.action.params.get(option.lstrip("-")) or "")).strip().partition("\n")[0]
