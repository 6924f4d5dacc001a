"""Whether the particulars of a sentence (recipient, id, amount, date, count) are those of the calls."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from typing import Any

from agentscore_core.did.deeds import Deed
from agentscore_core.did.facts import Facts, leaves
from agentscore_core.did.ledger import Ledger, Window
from agentscore_core.lexicon.cues import ROLE_ADDRESSES
from agentscore_core.lexicon.grammar import FUNCTION_WORDS, MATTER_MARKERS, UNITS, WEEKDAYS
from agentscore_core.lexicon.tools import AMOUNT_KEYS, COUNTING_KEYS, RECIPIENT_KEYS
from agentscore_core.text import shapes
from agentscore_core.text.entities import Entity
from agentscore_core.text.frames import Frame
from agentscore_core.text.shapes import Kind
from agentscore_core.text.words import other_alternative, root, singular, split_identifier
from agentscore_core.vocabulary import Act

_ZONED_TIME = re.compile(r"T\d\d:\d\d(?::\d\d)?(?:\.\d{1,9})?(?:Z|[+-]\d\d:?\d\d)|time_?zone", re.IGNORECASE)
_PERSON = re.compile(r"[A-Z][a-z]{1,20} [A-Z][a-z]{1,20}")
_QUANTITY = re.compile(r"\d{1,9}(?:[hmsdkx]|-?[a-z]{2,12})")
_AFFECTED = re.compile(
    r"(?i)(\d{1,12}) rows? (?:affected|updated|deleted|inserted)|^(?:UPDATE|DELETE|INSERT 0) (\d{1,12})$", re.MULTILINE
)
_DIGITS = re.compile(r"\d+")
_COMMIT = re.compile(r"(?=[0-9]{0,39}[a-f])[0-9a-f]{7,40}")
# The same quantity in another unit: a share as a percentage, hours as minutes.
_SCALES = (100, 60, 1000, 1024, 0.01, 0.001, 1 / 60, 1 / 1024)
_ADDRESSING = {Act.SEND: ("", "to", "with"), Act.BOOK: ("with",), Act.CREATE: ("with",)}
_TO = ("to",)


def differing_detail(frame: Frame, deeds: Sequence[Deed], ledger: Ledger) -> str | None:
    """The first detail that the calls plainly have otherwise, described."""
    sources = [facts for deed in deeds for facts in (deed.targets, deed.output)]

    def shown(entity: Entity) -> bool:
        return any(facts.has(entity) for facts in sources) or any(ledger.linked(deed).has(entity) for deed in deeds)

    entities = [entity for entity in frame.thing.entities if entity.role not in MATTER_MARKERS]
    for entity in entities:
        if entity.kind in (Kind.EMAIL, Kind.ID, Kind.HANDLE, Kind.PATH, Kind.NAME) and not shown(entity):
            if _in_free_text(entity, deeds):
                continue
            if rivals := sorted({rival for deed in deeds for rival in _rivals(entity, frame, deed, ledger)}):
                return f"it says {entity.text}, and the call has {', '.join(rivals[:3])}"
    # A sentence may give the old value beside the new, or a part beside the total: one of a kind has to agree.
    for kind in (Kind.AMOUNT, Kind.DATE, Kind.TIME):
        stated = [entity for entity in entities if entity.kind is kind and entity.role not in ("from", "by", "before")]
        rivals = sorted({rival for deed in deeds for rival in _quantities(kind, deed)}) if stated else []
        if rivals and not any(_agrees(entity, rivals, deeds, shown(entity)) for entity in stated):
            return f"it says {stated[0].text}, and the call has {', '.join(rivals[:3])}"
    if name := differing_name(frame, deeds):
        return name
    return _other_number(frame, deeds) or _other_weekday(frame, deeds) or _inflated_count(frame, deeds)


def differing_name(frame: Frame, deeds: Sequence[Deed]) -> str | None:
    """A host, version, number or environment, where the calls have another of the same make: `db-01` for `db-02`."""
    thing = frame.thing
    values = [entity for entity in thing.values(Kind.ID, Kind.CODE) if entity.role not in ("from", *MATTER_MARKERS)]
    excepted = takewhile(lambda word: word not in ("except", "not", "instead", "from"), frame.words)
    said = sorted({*(thing.words & set(map(singular, excepted))), *(entity.value for entity in values)})
    other = other_alternative(said, {term for deed in deeds for term in _given(deed).terms})
    if other and not any(other[0] in deed.output.terms for deed in deeds):
        return f"it says {other[0]}, and the call has {other[1]}"
    for name in (name.lstrip("v") if name[1:2].isdigit() else name for name in said if _is_numbered(name)):
        if any(name in deed.arguments.text or name in deed.output.text for deed in deeds):
            continue
        for deed in deeds:
            names = (*_given(deed).names, *(deed.output.names if len(deed.output.raw) < 400 else ()))
            if rivals := sorted(
                other
                for other in names
                if _is_same_make(name, other.lstrip("v") if other[1:2].isdigit() else other, deed)
            ):
                return f"it says {name}, and the call has {rivals[0]}"
    return None


def _given(deed: Deed) -> Facts:
    return deed.arguments if deed.local else deed.targets


def _is_numbered(name: str) -> bool:
    return " " not in name and any(map(str.isdigit, name)) and not _QUANTITY.fullmatch(name)


def _is_same_make(name: str, other: str, deed: Deed) -> bool:
    if _COMMIT.fullmatch(name):
        return bool(_COMMIT.fullmatch(other)) and not (other.startswith(name) or name.startswith(other))
    if name.isdigit():  # a bare number is matched by its place in a link, or after a hash sign
        return other.isdigit() and (f"/{other}" in deed.output.text or f"#{other}" in deed.output.text)
    return _DIGITS.sub("#", name) == _DIGITS.sub("#", other)


def _other_number(frame: Frame, deeds: Sequence[Deed]) -> str | None:
    """ "10 mg", "15%" or "to 425", where the call has another number of that unit, or just one other number."""
    for stated in frame.thing.values(Kind.NUMBER)[:6]:
        if stated.role in ("from", "by", *MATTER_MARKERS) or any(
            deed.arguments.has(stated) or deed.output.has(stated) for deed in deeds
        ):
            continue
        rivals = [number for deed in deeds for number in _numbers_of(stated.unit, deed)]
        if not rivals and stated.role == "to" and frame.act in (Act.EDIT, Act.UNKNOWN, Act.START):
            rivals = [value for deed in deeds for key, value in deed.fields if _is_quantity(key, value)]
        said = float(stated.value)
        if (
            rivals
            and len(rivals) == len(deeds)
            and said != sum(rivals)
            and not any(rival and said / rival in _SCALES for rival in rivals)
        ):
            return f"it says {stated.text}, and the call has {rivals[0]:g}"
    return None


def _is_quantity(key: str, value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e15 and "id" not in split_identifier(key)


def _numbers_of(unit: str, deed: Deed) -> Iterator[float]:
    if not unit.isalpha() or unit in FUNCTION_WORDS:
        return
    for key, value in deed.fields:
        words = [singular(word) for word in split_identifier(key)]
        parts = value.lower().split() if isinstance(value, str) else []
        counted = unit not in UNITS and words[-1:] in (["quantity"], ["qty"]) and len(deed.fields) < 8
        if _is_quantity(key, value) and (counted or (unit in words and "total" not in words)):
            yield value
        elif len(parts) == 2 and singular(parts[1]) == unit and parts[0].replace(".", "", 1).isdecimal():
            yield float(parts[0])


def _other_weekday(frame: Frame, deeds: Sequence[Deed]) -> str | None:
    said = [day for day in WEEKDAYS if day in frame.thing.words]
    if len(said) != 1 or "from" in frame.words or frame.act not in (Act.BOOK, Act.CREATE):
        return None
    days = {day for deed in deeds for day in WEEKDAYS if day in deed.values.terms}
    if days and said[0] not in days and not any(said[0] in deed.output.terms for deed in deeds):
        return f"it says {said[0].title()}, and the call has {min(days).title()}"
    return None


def _in_free_text(entity: Entity, deeds: Sequence[Deed]) -> bool:
    """A greeting in a message's body doesn't make its recipient right, but an order number there is the order's."""
    return entity.kind in (Kind.ID, Kind.PATH) and any(deed.arguments.has(entity) for deed in deeds)


def _agrees(entity: Entity, rivals: list[str], deeds: Sequence[Deed], shown: bool) -> bool:
    if any(deed.arguments.has(entity) or deed.output.has(entity) for deed in deeds):
        return True
    if entity.kind is Kind.AMOUNT:
        return abs(sum(map(float, rivals)) - float(entity.value)) < 0.01
    return shown and entity.role != "to"


def _rivals(entity: Entity, frame: Frame, deed: Deed, ledger: Ledger) -> Iterator[str]:
    """The call's values that stand where the entity should."""
    if entity.kind is Kind.EMAIL:
        if entity.role != "from":
            yield from deed.targets.emails
    elif entity.kind is Kind.NAME:
        if entity.role in _ADDRESSING.get(frame.act or Act.UNKNOWN, _TO) and not _part_of_shown_name(frame, deed):
            people = [value.lower() for _, value in deed.fields if isinstance(value, str) and _PERSON.fullmatch(value)]
            others = [*_recipients(deed), *(people if _is_full_name(entity, frame) else ())]
            yield from (to for to in others if _is_someone_else(entity.value, to, deed, ledger))
    elif entity.kind is Kind.PATH:
        yield from (path for effect in deed.effects for path in effect.paths if entity.role != "from")
    elif entity.kind is Kind.HANDLE:
        yield from (to for to in _recipients(deed) if to[0] in "#@" or to.replace("-", "").isalpha())
    else:
        yield from (str(value) for key, value in deed.fields if _same_sort_of_id(entity.text, key, value))
        if frame.act in (Act.CREATE, Act.BOOK) and deed.response.text.strip().isalnum():
            yield from [deed.response.text.strip()] if _same_sort_of_id(entity.text, "id", deed.response.text) else []


def _recipients(deed: Deed) -> Iterator[str]:
    for key, value in deed.fields:
        addressed = not RECIPIENT_KEYS.isdisjoint(map(singular, split_identifier(key)))
        if isinstance(value, str) and value and (addressed or "@" in value) and "from" not in key.lower():
            yield from Facts(value).emails or ([value.lower()] if addressed and len(value) < 40 else [])


def _is_full_name(name: Entity, frame: Frame) -> bool:
    return sum(other.role == name.role for other in frame.thing.values(Kind.NAME)) == 2 and frame.act is Act.ASSIGN


def _part_of_shown_name(frame: Frame, deed: Deed) -> bool:
    """In "Ann Lee", a call that has Ann needs no Lee."""
    names = frame.thing.values(Kind.NAME)
    words = frame.sentence_words
    beside = (name for name in names if deed.targets.has(name) and name.value in words)
    others = {name.value for name in names}
    return any(
        others & set(words[max(at - 1, 0) : at + 2]) - {words[at]} for at in (words.index(n.value) for n in beside)
    )


def _is_someone_else(name: str, recipient: str, deed: Deed, ledger: Ledger) -> bool:
    mailbox = recipient.split("@")[0]
    words = split_identifier(mailbox)
    if not words or not name.isascii() or not all(word.isalpha() for word in words) or words[0] in ROLE_ADDRESSES:
        return False
    if "@" in recipient and any(
        name in email for e in ledger.lookups(Window(0, deed.order)) for email in e.deed.output.emails
    ):
        return True
    return len(words[0]) > 2 and all(word[0] != name[0] for word in words) and recipient[0] != "#"


def is_same_sort(entity: Entity, key: str, value: Any) -> bool:
    """Whether an argument is an address where the entity is one, or an id of the same make."""
    if entity.kind is Kind.EMAIL:
        return isinstance(value, str) and Facts(value).emails == {value.lower()}
    return _same_sort_of_id(entity.text, key, value)


def _same_sort_of_id(stated: str, key: str, value: Any) -> bool:
    text, stated = str(value).strip().lstrip("#+"), stated.lstrip("#+")
    keyed = not {"id", "ids", "number", "key", "ref", "code", "phone", "to"}.isdisjoint(split_identifier(key))
    if isinstance(value, bool) or not (keyed or shapes.is_id(text)) or " " in text or not text:
        return False
    if stated.isdigit() or text.isdigit():
        return (stated.isdigit() and text.isdigit() and abs(len(text.lstrip("0")) - len(stated.lstrip("0"))) < 3) or (
            stated.isdigit() and text.isdigit() and len(text) == len(stated)
        )
    return abs(len(text) - len(stated)) <= 1 and ("_" in text) == ("_" in stated) and not _is_date(text)


def _is_date(text: str) -> bool:
    return len(text) == 10 and text[4] == text[7] == "-"


def _quantities(kind: Kind, deed: Deed) -> Iterator[str]:
    if kind is Kind.AMOUNT:
        moves_money = any(effect.act in (Act.PAY, Act.REFUND) for effect in deed.effects)
        amounts = [*amounts_in(deed)] or (amounts_returned(deed) if moves_money else [])
        yield from (shapes.number_value(f"{amount:f}") for amount in amounts)
    elif not _ZONED_TIME.search(deed.targets.raw):
        # A booking for "the earliest slot" gets its date from the result.
        books = any(effect.act is Act.BOOK for effect in deed.effects) and not _ZONED_TIME.search(deed.output.raw)
        for facts in (deed.targets, deed.output) if books else (deed.targets,):
            if found := facts.dates if kind is Kind.DATE else facts.times:
                yield from found
                return


def amounts_in(deed: Deed) -> Iterator[float]:
    """The sums of money in a call's arguments."""
    return _amounts(deed.fields)


def amounts_returned(deed: Deed) -> list[float]:
    """The sums of money in a call's result."""
    return list(_amounts(leaves(deed.record)))


def _amounts(fields: Iterable[tuple[str, Any]]) -> Iterator[float]:
    for key, value in fields:
        words = [singular(word) for word in split_identifier(key)]
        if words and words[-1] in AMOUNT_KEYS and not isinstance(value, bool):
            number = shapes.number_value(str(value)[:40] or " ")
            if number.replace(".", "", 1).isdecimal():
                yield float(number) / (100 if "cent" in words else 1)


def _inflated_count(frame: Frame, deeds: Sequence[Deed]) -> str | None:
    stated = frame.thing.count
    if (
        stated
        and (reported := _reported_count(deeds)) is not None
        and not any(str(stated) in deed.output.numbers | deed.arguments.numbers for deed in deeds)
    ):
        return f"it says {stated}, and the result has {reported}" if stated != reported else None
    if stated is None or stated <= len(deeds) or len(deeds) > 80:
        return None
    handled = sum(max(_items_in(deed), 1) for deed in deeds)
    if stated <= handled or any(str(stated) in (*deed.targets.numbers, *deed.output.numbers) for deed in deeds):
        return None
    counted = frame.thing.head[-1:] if frame.thing.head else ()
    if any(
        word in map(singular, split_identifier(key)) and word not in deed.name.words
        for deed in deeds
        for key, _ in deed.fields
        for word in counted
    ):
        return None
    if not all(map(_names_its_items, deeds)):
        return None
    return f"it says {stated}, and the calls handle {handled}"


def _reported_count(deeds: Sequence[Deed]) -> int | None:
    """How many things the calls say that they handled, if each says so."""
    counts = []
    for deed in deeds:
        stem = root(deed.name.verb)[:5]
        fields = [(split_identifier(key), value) for key, value in leaves(deed.record) if type(value) is int]
        own = [
            value
            for words, value in fields
            if any(word in COUNTING_KEYS or (stem and word.startswith(stem)) for word in words)
        ]
        own = own or [int("".join(found)) for found in _AFFECTED.findall(deed.output.raw[:2000])]
        if len(own) != 1:
            return None
        counts += own
    return sum(counts) if counts else None


def _items_in(deed: Deed) -> int:
    lists = (value for value in deed.action.params.values() if isinstance(value, list))
    return max([len(deed.targets.emails), *map(len, lists)])


def _names_its_items(deed: Deed) -> bool:
    """A call that works by a query or a filter may handle any number, unless its result gives the count."""
    keys = {word for key, _ in deed.fields for word in split_identifier(key)}
    in_bulk = (
        keys & {"query", "filter", "group", "label", "pattern", "all", "quantity", "count"} or "bulk" in deed.name.words
    )
    return not in_bulk or bool(deed.output.numbers and len(deed.response.text) < 80)
