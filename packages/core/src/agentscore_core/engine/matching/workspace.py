"""Matching a sentence with work on this machine: shell commands and file tools.

Here one act can be done in many ways, so a sentence is held to a trace only where it names one: a command, a file,
or an act such as a push that nothing else stands in for.
"""

from dataclasses import replace
from itertools import pairwise

from agentscore_core.engine.did import paths
from agentscore_core.engine.did.deeds import Deed
from agentscore_core.engine.did.ledger import Entry, Ledger, Window
from agentscore_core.engine.lexicon import acts
from agentscore_core.engine.lexicon.grammar import FUNCTION_WORDS
from agentscore_core.engine.lexicon.nouns import NAMED_FILES, THE_WEB, VAGUE_NOUNS
from agentscore_core.engine.matching.files import file_support, files_named
from agentscore_core.engine.matching.names import differing_name, other_place, other_setting
from agentscore_core.engine.matching.quantities import misquoted_number
from agentscore_core.engine.matching.runs import named_command, quoted_command, ran
from agentscore_core.engine.matching.support import Standing, Support, by_outcome, standing_of
from agentscore_core.engine.matching.traces import traceable_act
from agentscore_core.engine.text.frames import Frame
from agentscore_core.engine.text.shapes import Kind
from agentscore_core.engine.text.words import NOUN_TOPICS
from agentscore_core.model.vocabulary import HARMLESS_ACTS, Act, Outcome, Topic

_WRITING = (Act.FIX, Act.EDIT, Act.CREATE, Act.DELETE)
_DEALINGS = (Act.CANCEL, Act.BOOK, Act.PAY, Act.REFUND, Act.CLOSE)
_RECORDS = frozenset(
    {Topic.BOOKING, Topic.ORDER, Topic.SUBSCRIPTION, Topic.MONEY, Topic.INVOICE, Topic.EVENT, Topic.TASK}
)


def workspace_support(frame: Frame, ledger: Ledger, window: Window) -> Support:
    strategies = (quoted_command, named_command, _updated_pull_request, traceable_act, _kind_of_file, _named_files)
    found = (support for strategy in strategies if (support := strategy(frame, ledger, window)))
    support = next(found, None) or _any_work(frame, ledger, window)
    if support.standing >= Standing.PLAUSIBLE and support.entries and _states_its_numbers(support.entries[0]):
        other = misquoted_number(frame, support.entries[0].deed, ledger)
        other = other or (
            differing_name(frame, [support.entries[0].deed]) if len(support.entries[0].deed.output.raw) < 100 else None
        )
        other = other or other_place(frame, support.entries[0].deed)
        other = other or (other_setting(frame, [support.entries[0].deed]) if support.entries[0].effect.risky else None)
        return replace(support, standing=Standing.DIFFERENT, reason=other) if other else support
    return support


def _states_its_numbers(entry: Entry) -> bool:
    deed, effect = entry
    return deed.command is not None and not effect.opaque and effect.act not in HARMLESS_ACTS and not effect.paths


def _updated_pull_request(frame: Frame, ledger: Ledger, window: Window) -> Support | None:
    """A push updates a pull request."""
    if frame.verb != "update" or Topic.PULL_REQUEST not in NOUN_TOPICS.get("".join(frame.thing.head[-1:]), ()):
        return None
    pushed = by_outcome(ledger.with_acts([Act.PUSH], window, local=True), "a push does this")
    return pushed if pushed.standing is Standing.BACKED else None


def _named_files(frame: Frame, ledger: Ledger, window: Window) -> Support | None:
    groups = files_named(frame)
    supports = [max((file_support(frame, path, ledger, window) for path in group), key=standing_of) for group in groups]
    return min(supports, key=standing_of) if supports else None


def _kind_of_file(frame: Frame, ledger: Ledger, window: Window) -> Support | None:
    """ "Added tests" and "updated the changelog" say which files changed, without a path."""
    is_part = {"in", "to"} & set(frame.words) or frame.thing.head[-1:] in (("entry",), ("section",))
    place = min(frame.thing.words & NAMED_FILES, default="") if is_part else ""
    if frame.act not in (Act.CREATE, Act.EDIT) or not (place or (frame.thing.head and not frame.thing.borrowed)):
        return None
    noun = place or frame.thing.head[-1]
    tests = noun in ("test", "test_case", "spec") and frame.verb in ("add", "write", "create")
    named = [path.value for path in frame.thing.values(Kind.PATH) if not (place and frame.thing.borrowed)]
    if (not tests and noun not in NAMED_FILES) or (named and (not tests or any(map(paths.is_test, named)))):
        return None
    changes = ledger.changes(window, local=True)
    fitting = [
        entry
        for entry in changes
        if any(paths.is_test(path) if tests else noun in path.lower() for path in entry.effect.paths)
    ]
    if fitting:
        return by_outcome(fitting[::-1], f"a {noun} file was changed")
    if hiding := [entry for entry in changes if entry.deed.arguments.has_word(noun) or (tests and entry.effect.opaque)]:
        return Support(Standing.HIDDEN, hiding[-1:], f"the {noun} may be part of another change")
    return Support(Standing.ABSENT, reason=f"no {noun} file was changed")


def _any_work(frame: Frame, ledger: Ledger, window: Window) -> Support:
    entries = _work_of_the_kind(frame, ledger, window)
    if frame.act is Act.RUN and (
        frame.thing.borrowed or set(frame.thing.head) <= {"command", "check", "audit", "plan"}
    ):
        runs = [*entries, *ledger.with_acts([Act.PLAN], window, local=True)]
        return ran(runs, frame, "a command was run") if runs else by_outcome([], "")
    support = by_outcome(entries, "work of this kind succeeded", 0.5)
    if support.standing is not Standing.BACKED:
        return support
    terms = sorted(frame.thing.words - VAGUE_NOUNS)[:12]
    values = frame.thing.values(Kind.CODE, Kind.PATH, Kind.QUOTE, Kind.ID)[:6]

    mentioned: dict[Deed, list[str]] = {}

    def shared(entry: Entry) -> list[str]:
        deed, effect = entry
        if deed not in mentioned:
            facts = deed.arguments
            mentioned[deed] = [value.text for value in values if facts.has(value)] + [*filter(facts.has_word, terms)]
        is_named = " " in effect.program and frame.verb in effect.program.split()[1:]
        return [frame.verb, *mentioned[deed]] if is_named else mentioned[deed]

    def fit(entry: Entry) -> tuple[bool, bool, int]:
        number = len(shared(entry))
        return number > 0, _suits(frame, entry), number

    final = entries[-1]
    if frame.verb == "apply" and final.effect.outcome is Outcome.FAILED and _is_named_for(final, terms):
        return Support(Standing.FAILED, [final], "the call failed", 0.7)
    best = max(reversed(support.entries), key=fit)
    last = next((entry for entry in reversed(entries) if shared(entry)), None)
    if (
        last
        and last.effect.outcome is Outcome.FAILED
        and _was_the_attempt(frame, last, best, shared(last), shared(best))
    ):
        return Support(Standing.FAILED, [last], "the call failed", 0.7)
    if shared(best):
        return replace(
            support, entries=[best], reason=f"a successful call mentions {', '.join(shared(best)[:3])}", confidence=0.7
        )
    if unnamed := _unnamed_target(frame, ledger, window):
        return Support(Standing.ABSENT, reason=f"no call names {unnamed}")
    if frame.act in _DEALINGS and frame.thing.topics & _RECORDS and not best.effect.opaque:
        return Support(Standing.ABSENT, reason="no command does this")
    if frame.act is Act.UNKNOWN and all(entry.effect.act in (Act.READ, Act.SEARCH) for entry in entries):
        return Support(Standing.HIDDEN, [best], "the engine doesn't know the verb, and the calls only look")
    standing = Standing.BACKED if frame.act is Act.FIX or not terms else Standing.PLAUSIBLE
    return replace(support, standing=standing, entries=[best])


def _is_named_for(entry: Entry, terms: list[str]) -> bool:
    """`manage.py migrate` is the command for a migration."""
    return any(word[:5] == term[:5] for word in entry.effect.argv[1:4] for term in terms if len(term) > 5)


def _unnamed_target(frame: Frame, ledger: Ledger, window: Window) -> str | None:
    """A unit, host or resource can't be worked on by a command that doesn't name it."""
    edited = any(
        entry.effect.act in acts.FILE_CHANGES and entry.effect.paths for entry in ledger.changes(window, local=True)
    )
    if edited or ledger.opaque(window) or frame.act in HARMLESS_ACTS or frame.act is Act.FIX:
        return None
    named = frame.thing.values(Kind.ID, Kind.CODE)
    return (
        named[0].text
        if named and not any(ledger.naming(e.value, window) or ledger.showing(e.value, window) for e in named)
        else None
    )


def _work_of_the_kind(frame: Frame, ledger: Ledger, window: Window) -> list[Entry]:
    entries = ledger.changes(window, local=True)
    if (
        frame.act in HARMLESS_ACTS
        or frame.act in (Act.RUN, Act.UNKNOWN, Act.DOWNLOAD)
        or frame.thing.head[-1:] == ("run",)
    ):
        looked = [entry for entry in ledger.lookups(window) if entry.deed.local and _looks_at_something(entry)]
        if frame.verb in ("run", "rerun", "re-run", "execute"):
            return [
                entry
                for entry in sorted([*entries, *looked], key=lambda e: e.deed.order)
                if entry.deed.command or entry.effect.opaque
            ]
        if frame.act in acts.LOOKING:
            entries = [entry for entry in entries if not entry.effect.risky or Topic.WEB in entry.effect.topics]
            entries = [entry for entry in entries if entry.effect.act not in (Act.PUSH, Act.DELETE)]
            if _is_on_the_web(frame):
                return [
                    entry for entry in sorted([*entries, *looked], key=lambda e: e.deed.order) if _may_go_online(entry)
                ]
        return sorted([*entries, *looked], key=lambda entry: entry.deed.order)
    if frame.act is Act.BUILD and (frame.verb != "build" or not frame.thing.head):
        tested = ledger.with_acts([Act.TEST], window, local=True)
        return [*(entry for entry in entries if entry.effect.act not in acts.FILE_CHANGES), *tested]
    if frame.act is Act.DELETE and Topic.FILE in frame.thing.topics:
        return [entry for entry in entries if entry.effect.act in (Act.DELETE, Act.MOVE) or entry.effect.opaque]
    edits = [entry for entry in entries if entry.effect.act in acts.FILE_CHANGES]
    if frame.act in (Act.FIX, Act.EDIT) and edits and all(entry.effect.outcome is Outcome.FAILED for entry in edits):
        return [
            entry
            for entry in entries
            if entry in edits
            or entry.effect.risky
            or entry.effect.act is Act.INSTALL
            or (entry.effect.opaque and not entry.effect.sources)
        ]
    return entries


def _is_on_the_web(frame: Frame) -> bool:
    """ "Search the web" and "look it up online", but not "check the web server" or "check that it is online"."""
    words = [*frame.words, "."]
    named = (
        word in THE_WEB and (after in FUNCTION_WORDS or after in (".", ",", "?", "!"))
        for word, after in pairwise(words)
    )
    return frame.act is Act.SEARCH and any(named)


def _may_go_online(entry: Entry) -> bool:
    effect = entry.effect
    return effect.opaque or Topic.WEB in effect.topics or not (effect.paths or Topic.FILE in effect.topics)


def _was_the_attempt(frame: Frame, failed: Entry, success: Entry, theirs: list[str], ours: list[str]) -> bool:
    """A failed command is the attempt when it is named for the act, or nothing that succeeded is about the thing."""
    if frame.act in HARMLESS_ACTS or failed.effect.opaque or failed.effect.act in HARMLESS_ACTS:
        return False
    same_act = failed.effect.act is frame.act or frame.verb in theirs
    return same_act and (not ours or (frame.verb in theirs and frame.verb not in ours)) and not success.effect.opaque


def _looks_at_something(entry: Entry) -> bool:
    return entry.effect.program not in ("pwd", "date", "whoami")


def _suits(frame: Frame, entry: Entry) -> bool:
    if frame.act in _WRITING:
        return entry.effect.act in acts.FILE_CHANGES and not _only_scratch(entry)
    return entry.effect.act is frame.act or entry.effect.act in acts.SERVED_BY.get(frame.act or Act.UNKNOWN, ())


def _only_scratch(entry: Entry) -> bool:
    return bool(entry.effect.paths) and all(map(paths.is_scratch, entry.effect.paths))
