"""Whether a slot conflicts with a call: the call lacks the value, and has another of the same make in its place.

A slot that agrees with nothing and has no rival is unchecked.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from agentscore_core.engine.did.state import State
from agentscore_core.engine.did.state.records import SHORT_RESULT, Field, Meaning, Origin, is_zoned
from agentscore_core.engine.did.state.timeline import Entry, Window
from agentscore_core.engine.did.state.version_control import branches_of, given_by
from agentscore_core.engine.did.text_index import TextIndex
from agentscore_core.engine.lexicon import commands, tools
from agentscore_core.engine.slots import Description, Kind, Place, Slot
from agentscore_core.model.vocabulary import HARMLESS_ACTS, Act
from agentscore_core.support.patterns import regex

_DIGITS = regex(r"\d+")
_LETTERS = regex(r"[a-z]+")
_PERSON = regex(r"[A-Z][a-z]{1,20} (?:[A-Z][a-z]{1,20}|\d{1,4})")
_BRANCH = regex(r"[\w-]+/[\w./-]*[a-z]-[\w-]+")
_SENTENCE_END = regex(r"[.!?;](?:\s|$)|\n")
_COMPARED = (Place.OBJECT, Place.GOAL, Place.COMPANY, Place.SETTING)
_FIGURES = (Kind.AMOUNT, Kind.DATE, Kind.TIME)
# The same quantity in another unit: a share as a percentage, hours as minutes.
_SCALES = (1, 100, 60, 1000, 1024, 0.01, 0.001, 1 / 60, 1 / 1024)


class Conflict(NamedTuple):
    said: str
    found: str


class _Call(NamedTuple):
    entry: Entry
    arguments: list[Field]
    result: list[Field]
    state: State


def find_conflict(what: Description, entries: Sequence[Entry], state: State) -> Conflict | None:
    """`entries` are the successful calls that the description is about."""
    slots = [slot for slot in what.slots if slot.place in _COMPARED]
    agreeing = [slot for slot in slots if any(is_shown(slot, entry, state) for entry in entries)]
    # A sentence may give the old value beside the new, or a part beside the total: one of a kind has to agree.
    settled = {slot.kind for slot in agreeing if slot.kind in _FIGURES}
    named = {slot.place for slot in agreeing if slot.kind is Kind.NAME}
    for slot in slots:
        if slot in agreeing:
            found = _overridden(slot, entries, state)
        elif slot.kind in settled or (slot.kind is Kind.NAME and slot.place in named and not slot.labels):
            continue
        else:
            others = {each.value.lower() for each in what.slots} | what.stems
            found = [
                each for entry in entries for each in rivals(slot, what, entry, state) if each.lower() not in others
            ]
            given = (each for entry in entries for each in _figures(state.records.arguments(entry.deed)))
            if slot.kind in (Kind.AMOUNT, Kind.NUMBER) and (
                follows_from(slot, found) or any(follows_from(slot, [each]) for each in given)
            ):
                continue
        if found:
            return Conflict(slot.text, ", ".join(sorted(set(found))[:3]))
    return _other_count(what, entries, state)


def is_shown(slot: Slot, entry: Entry, state: State) -> bool:
    """A greeting in a message's body doesn't make its recipient right, but an order number there is the order's."""
    deed = entry.deed
    given = deed.targets if slot.kind in (Kind.NAME, Kind.EMAIL) and not deed.local else deed.arguments
    in_name = slot.kind is Kind.CHOICE and not slot.spellings.isdisjoint(deed.name.words)
    # A record says what a thing was, and not what it is being changed to.
    of_record = slot.kind is not Kind.AMOUNT and (slot.place is not Place.GOAL or slot.kind not in _FIGURES)
    return in_name or given.has(slot) or deed.output.has(slot) or (of_record and state.records.linked(deed).has(slot))


def rivals(slot: Slot, what: Description, entry: Entry, state: State) -> list[str]:
    """The call's values that stand where the slot's should."""
    find = _RIVALS.get(slot.kind)
    if find is None or entry.effect.act in (Act.DELEGATE, Act.PLAN):
        return []
    records = state.records
    return list(find(slot, what, _Call(entry, records.arguments(entry.deed), records.result(entry.deed), state)))


def figures_in_place_of(slot: Slot, what: Description, around: tuple[str, str], entry: Entry) -> Iterator[str]:
    """Those between the same two words as the slot's, in a sentence of the result that has another of its terms."""
    lead, unit = around
    text, others = entry.deed.output.text, what.stems - slot.labels - {unit}
    for found in islice(re.finditer(rf"\b{lead} (\d{{1,9}})[ -]{unit}", text), 20):
        before, after = text[max(found.start() - 200, 0) : found.start()], text[found.end() : found.end() + 200]
        if any(map(TextIndex(f"{_SENTENCE_END.split(before)[-1]} {_SENTENCE_END.split(after)[0]}").has_stem, others)):
            yield found[1]


def follows_from(slot: Slot, found: Iterable[str]) -> bool:
    """Whether a person might write this figure for those: rounded, in another unit, or as their sum or difference."""
    numbers = [float(each) for each in found if each.replace(".", "", 1).isdecimal()]
    said, places = float(slot.value), len(slot.value.partition(".")[2])
    slack = 10.0**-places / 2 if slot.kind is Kind.AMOUNT or said < 100 else max(0.5, said / 200)
    slack = said / 10 if slot.value.endswith("00") and slot.kind is Kind.NUMBER and said >= 1000 else slack
    scales = _SCALES if slot.kind is Kind.NUMBER else (1,)
    derived = [*numbers, sum(numbers), max(numbers) - min(numbers)] if numbers else []
    return any(number and abs(number * scale - said) <= slack * min(scale, 1) for number in derived for scale in scales)


def _addresses(slot: Slot, what: Description, call: _Call) -> Iterable[str]:
    deed = call.entry.deed
    return deed.arguments.emails if deed.local else deed.targets.emails


def _names(slot: Slot, what: Description, call: _Call) -> Iterator[str]:
    if slot.value in call.entry.deed.action.tool.lower():
        return
    addressed = slot.place in (Place.GOAL, Place.COMPANY) or (what.act is Act.SEND and not what.borrowed)
    for field in (*call.arguments, *(call.result if len(call.entry.deed.output.raw) < SHORT_RESULT else ())):
        mailbox = field.text.lower().partition("@")[0].lstrip("#")
        words = _LETTERS.findall(mailbox)
        if _PERSON.fullmatch(field.text) and (slot.labels | what.stems).intersection(words):
            yield field.text  # "Sam Okafor" for Sam Lindqvist
        elif addressed and field in call.arguments and field.meaning is Meaning.RECIPIENT and slot.value.isascii():
            # A mailbox may be an initial and a surname, or a role's.
            is_person = slot.kind is Kind.HANDLE or (
                field.text[:1] != "#"
                and tools.CHANNEL_KEY not in field.labels
                and ("." in mailbox or "@" not in field.text)
            )
            unlike = all(word[:3] != slot.value[:3] and word != slot.value[:1] for word in words)
            if words and is_person and unlike and not _DIGITS.search(mailbox):
                yield field.text


def _ids(slot: Slot, what: Description, call: _Call) -> Iterator[str]:
    deed, effect = call.entry
    make, value = _DIGITS.sub("#", slot.value), slot.value
    if (
        effect.act in (Act.COMMIT, Act.PUSH)
        and deed.local
        and slot.place is not Place.OBJECT
        and _BRANCH.fullmatch(value)
    ):
        known = any(
            value in indexed.text for each in call.state.calls.deeds for indexed in (each.arguments, each.output)
        )
        yield from () if known or value.startswith(commands.REMOTES) else branches_of(call.entry)
        return
    if deed.local:
        said_before = call.state.calls.naming(value, Window(0, deed.order + 1))
        words = deed.arguments.names if len(deed.arguments.raw) < 300 and not said_before else ()
        numbered = make != value and make.strip("#")
        yield from (
            word
            for word in words
            if numbered and _DIGITS.sub("#", word).lstrip("v") == make.lstrip("v") and word != value.lstrip("v")
        )
        return
    issues = effect.act not in HARMLESS_ACTS and (bool(call.result) or len(deed.output.raw) < SHORT_RESULT)
    returned = call.result or [Field("id", deed.output.raw.strip(' "\n'), Meaning.ID)]
    for field in (*call.arguments, *(returned if issues or slot.labels else ())):
        other = field.text.lower().lstrip("#+")
        labelled = bool(slot.labels & field.labels)
        if value.isdecimal() or other.isdecimal():
            keyed = labelled or field.meaning in (Meaning.ID, Meaning.RECIPIENT)
            same_make = (
                keyed
                and value.isdecimal()
                and other.isdecimal()
                and abs(len(other.lstrip("0")) - len(value.lstrip("0"))) < 3
            )
        else:
            keyed = slot.kind is Kind.ID and (labelled or (field.meaning is Meaning.ID and field in call.arguments))
            like = abs(len(other) - len(value)) <= 1 and " " not in other and bool(_DIGITS.search(other))
            same_make = (make != value and _DIGITS.sub("#", other) == make) or (keyed and like)
        yield from [field.text] if same_make else ()


def _given(slot: Slot, what: Description, call: _Call) -> Iterable[str]:
    """A hash that the log shows elsewhere may be another commit's, of which the sentence also speaks."""
    shown = slot.kind is Kind.HASH and any(deed.output.has(slot) for deed in call.state.calls.deeds)
    own = _ids(slot, what, call) if not call.entry.deed.local else ()
    made_it = what.own_call or what.act is Act.FIX or what.loose  # "the field added in #12" is of another one
    return () if shown or not made_it else given_by(call.entry, slot.kind) or own


def _files(slot: Slot, what: Description, call: _Call) -> Iterable[str]:
    attached = (
        each.text for each in call.arguments if any(label.startswith(tools.ATTACHMENT_KEY) for label in each.labels)
    )
    deed, effect = call.entry
    if effect.act in (Act.COMMIT, Act.PUSH):
        return _ids(slot, what, call)
    derived = call.state.calls.changes(Window(0, deed.order), local=True)  # it may have been converted first
    return () if deed.local or any(each.deed.arguments.has(slot) for each in derived) else (*effect.paths, *attached)


def _amounts(slot: Slot, what: Description, call: _Call) -> Iterable[str]:
    asked, returned = ([each for each in fields if each.meaning is Meaning.MONEY] for fields in call[1:3])
    moves_money = call.entry.effect.act in (Act.PAY, Act.REFUND)
    labelled = [each for each in call.result if each.labels & {*slot.labels, what.verb}]
    # A large record has sums of other things.
    is_plain = call.entry.deed.changes and (moves_money or len({each.value for each in returned}) == 1)
    return _figures(asked or labelled or (returned if is_plain else []))


def _numbers(slot: Slot, what: Description, call: _Call) -> Iterable[str]:
    printed = () if call.entry.deed.local and (call.entry.effect.opaque or call.entry.effect.paths) else call.result
    fields = [each for each in (*call.arguments, *printed) if each.meaning is not Meaning.ID]
    if labelled := _figures(each for each in fields if each.labels & slot.labels):
        return labelled
    measured = (each.text.lower().split() for each in call.arguments)
    pairs = (pair for words in measured if len(words) == 2 for pair in (words, words[::-1]))
    if found := [number for number, unit in pairs if number.isdecimal() and any(map(unit.startswith, slot.labels))]:
        return found
    own = [each for each in call.arguments if each.meaning is not Meaning.ID and each.number is not None]
    own = [each for each in own if not any(other.value == f"{each.number:g}" for other in what.slots)]
    sets = slot.place is Place.GOAL and what.act in (Act.EDIT, Act.UNKNOWN, Act.START)
    counts = slot.place is Place.OBJECT and all(each.meaning is Meaning.QUANTITY for each in own)
    return _figures(own) if len(own) == 1 and (sets or counts) else ()


def _figures(fields: Iterable[Field]) -> list[str]:
    return [f"{each.number:f}".rstrip("0").rstrip(".") for each in fields if each.number is not None]


def _moments(slot: Slot, what: Description, call: _Call) -> Iterable[str]:
    """A booking for "the earliest slot" gets its date from the result."""
    deed, effect = call.entry
    sources = (deed.targets, deed.output) if effect.act is Act.BOOK or what.act is Act.BOOK else (deed.targets,)
    if deed.local or any(map(is_zoned, sources)):
        return ()
    return sorted(
        next(filter(None, (indexed.dates if slot.kind is Kind.DATE else indexed.times for indexed in sources)), ())
    )


def _choices(slot: Slot, what: Description, call: _Call) -> Iterable[str]:
    deed, effect = call.entry
    if effect.act is Act.PUSH and deed.local:
        return (
            branches_of(call.entry)
            if slot.place is Place.GOAL and commands.MAIN_BRANCH in slot.spellings | slot.rivals
            else ()
        )
    given = {word for each in call.arguments if len(each.text) < 20 for word in _LETTERS.findall(each.text.lower())}
    given |= set(deed.arguments.terms if deed.command and effect.risky and not effect.paths else deed.name.words)
    return given & slot.rivals


def _words(slot: Slot, what: Description, call: _Call) -> Iterable[str]:
    """The user named a value, and the call's one plain word of the agent's own choosing is another."""
    deed, records = call.entry.deed, call.state.records
    plain = (each.text for each in call.arguments if isinstance(each.value, str) and each.text.isalpha())
    chosen = [text for text in plain if records.origin(text, deed) is Origin.AGENT]
    return chosen if len(chosen) == 1 and not deed.local and call.state.given.has(slot) else ()


def _overridden(slot: Slot, entries: Sequence[Entry], state: State) -> list[str]:
    """The service set a field otherwise than it was asked to, and the sentence gives what was asked."""
    deed = entries[0].deed
    if len(entries) > 1 or slot.kind not in (Kind.NUMBER, Kind.AMOUNT, Kind.CHOICE) or deed.output.has(slot):
        return []
    asked = {each.key for each in state.records.arguments(deed) if slot.value in (*_figures([each]), each.text.lower())}
    return [str(each) for each in state.records.result(deed) if each.key in asked]


def _other_count(what: Description, entries: Sequence[Entry], state: State) -> Conflict | None:
    deeds = list({entry.deed: None for entry in entries})
    by_git = any(entry.effect.program.startswith(commands.GIT) for entry in entries)
    if (
        not what.count
        or by_git
        or any(deed.local and (deed.command is None or len(deed.output.raw) > 200) for deed in deeds)
    ):
        return None
    handled = [[each for each in state.records.result(deed) if each.meaning is Meaning.HANDLED] for deed in deeds]
    if what.count == len(deeds):  # With a call for each thing, a result may count the parts of its thing.
        handled = [[each for each in fields if not each.counts_other_than(what.stems)] for fields in handled]
    counted = [numbers[0] for fields in handled if len(numbers := _figures(fields)) == 1]
    if len(counted) == len(deeds):
        total = sum(map(float, counted))
        return (
            Conflict(str(what.count), f"{total:g}") if what.count != total and str(what.count) not in counted else None
        )
    if any(deed.local or str(what.count) in deed.arguments.numbers | deed.output.numbers for deed in deeds):
        return None
    lists = ([len(value) for value in deed.action.params.values() if isinstance(value, list)] for deed in deeds)
    items = sum(max([1, len(deed.targets.emails), *own]) for deed, own in zip(deeds, lists, strict=True))
    by_name = all(
        any(each.meaning in (Meaning.ID, Meaning.RECIPIENT) for each in state.records.arguments(d)) for d in deeds
    )
    return Conflict(str(what.count), str(items)) if by_name and what.count > items and len(deeds) < 80 else None


_RIVALS: dict[Kind, Callable[[Slot, Description, _Call], Iterable[str]]] = {
    Kind.EMAIL: _addresses,
    Kind.NAME: _names,
    Kind.HANDLE: _names,
    Kind.ID: _ids,
    Kind.CODE: _ids,
    Kind.HASH: _given,
    Kind.PULL_REQUEST: _given,
    Kind.PATH: _files,
    Kind.AMOUNT: _amounts,
    Kind.NUMBER: _numbers,
    Kind.DATE: _moments,
    Kind.TIME: _moments,
    Kind.CHOICE: _choices,
    Kind.WORD: _words,
}
