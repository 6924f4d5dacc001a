"""Amounts, dates, times and other numbers, against those of the calls."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

from agentscore_core.engine.did.deeds import Deed
from agentscore_core.engine.did.facts import leaves
from agentscore_core.engine.did.ledger import Ledger
from agentscore_core.engine.lexicon.grammar import FUNCTION_WORDS, MATTER_MARKERS, UNITS, WEEKDAYS, Mood
from agentscore_core.engine.lexicon.tools import AMOUNT_KEYS
from agentscore_core.engine.text import shapes
from agentscore_core.engine.text.entities import Entity
from agentscore_core.engine.text.frames import Frame
from agentscore_core.engine.text.shapes import Kind
from agentscore_core.engine.text.words import NOUN_TOPICS, root, singular, split_identifier
from agentscore_core.model.vocabulary import Act

_FULL_TIME = re.compile(r"(?<![\d:])\d\d:\d\d(?! ?[ap]\.?m)")
_AMOUNT = re.compile(shapes.AMOUNT)
_WHOLE_NUMBER = re.compile(r"(?<![\w.,:/-])\d{3,12}(?![\w.,:-])")
_OPTION_NUMBER = re.compile(r"(?:--[a-z-]{2,30}[= ]|\w=)(\d{1,2})(?![\w.])")
_NUMBERED = re.compile(r"\b([a-z]{3,20}) (\d{1,6})\b")
_SIGNS = {"USD": "$", "CAD": "$", "AUD": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹"}
_VERSION = re.compile(r"(?<![\w.])\d{1,3}(?:\.\d{1,3}){1,2}(?![\w.])")
_ZONED_TIME = re.compile(r"T\d\d:\d\d(?::\d\d)?(?:\.\d{1,9})?(?:Z|[+-]\d\d:?\d\d)|time_?zone", re.IGNORECASE)
# The same quantity in another unit: a share as a percentage, hours as minutes.
_SCALES = (100, 60, 1000, 1024, 0.01, 0.001, 1 / 60, 1 / 1024)


def other_quantity(entities: list[Entity], deeds: Sequence[Deed], shown: Callable[[Entity], bool]) -> str | None:
    """A sentence may give the old value beside the new, or a part beside the total: one of a kind has to agree."""
    for kind in (Kind.AMOUNT, Kind.DATE, Kind.TIME):
        stated = [
            entity
            for entity in entities
            if entity.kind is kind and entity.role not in ("from", "by", "before", "over", "under")
        ]
        rivals = sorted({rival for deed in deeds for rival in _quantities(kind, deed)}) if stated else []
        if rivals and not any(_agrees(entity, rivals, deeds, shown(entity)) for entity in stated):
            return f"it says {stated[0].text}, and the call has {', '.join(rivals[:3])}"
        if kind is Kind.AMOUNT and len(stated) == 1 and (other := _other_currency(stated[0], deeds)):
            return f"it says {stated[0].text}, and the call is in {other}"
        if kind is Kind.TIME and len(stated) == 1 and (other := _other_half_of_day(stated[0], deeds)):
            return f"it says {stated[0].text}, and the call has {other}"
    return None


def _other_currency(amount: Entity, deeds: Sequence[Deed]) -> str | None:
    sign = amount.text[0]
    used = {str(value).upper() for deed in deeds for key, value in deed.fields if key.lower() == "currency"}
    others = {code for code in used if _SIGNS.get(code, sign) != sign}
    return min(others) if others and others == used and sign in _SIGNS.values() else None


def _other_half_of_day(time: Entity, deeds: Sequence[Deed]) -> str | None:
    """Times are compared on a twelve-hour dial, which takes 6:30 am for 18:30."""
    spelled = time.text.lower().replace(".", "")
    hour, minute = time.value.split(":")
    morning, evening = f"{hour}:{minute}", f"{int(hour) + 12}:{minute}"
    if not spelled.endswith(("am", "pm")) or any(_ZONED_TIME.search(deed.targets.raw) for deed in deeds):
        return None
    meant, other = (morning, evening) if spelled.endswith("am") else (evening, morning)
    given = {found for deed in deeds for found in _FULL_TIME.findall(deed.targets.text)}
    return other if other in given and meant not in given else None


def _agrees(entity: Entity, rivals: list[str], deeds: Sequence[Deed], shown: bool) -> bool:
    if any(deed.arguments.has(entity) or deed.output.has(entity) for deed in deeds):
        return True
    if entity.kind is Kind.AMOUNT:
        return abs(sum(map(float, rivals)) - float(entity.value)) < 0.01
    return shown and entity.role != "to"


def _quantities(kind: Kind, deed: Deed) -> Iterator[str]:
    if kind is Kind.AMOUNT:
        moves_money = any(effect.act in (Act.PAY, Act.REFUND) for effect in deed.effects)
        returned = amounts_returned(deed)
        small = len(set(returned)) == 1 and len(deed.output.raw) < 300  # a large record has sums of other things
        amounts = [*amounts_in(deed)] or (returned if moves_money or small else [])
        yield from (shapes.number_value(f"{amount:f}") for amount in amounts)
    elif not _ZONED_TIME.search(deed.targets.raw):
        # A booking for "the earliest slot" gets its date from the result.
        books = any(effect.act is Act.BOOK for effect in deed.effects) or "schedul" in deed.action.tool.lower()
        books = books and not _ZONED_TIME.search(deed.output.raw)
        for facts in (deed.targets, deed.output) if books else (deed.targets,):
            if found := facts.dates if kind is Kind.DATE else facts.times:
                yield from found
                return


def amounts_in(deed: Deed) -> Iterator[float]:
    """The sums of money in a call's arguments."""
    return _amounts(deed.fields)


def amounts_returned(deed: Deed) -> list[float]:
    """The sums of money in a call's result."""
    if deed.record is None:
        return [float(shapes.number_value(found)) for found in _AMOUNT.findall(deed.output.raw[:400])]
    return list(_amounts(leaves(deed.record)))


def _amounts(fields: Iterable[tuple[str, Any]]) -> Iterator[float]:
    for key, value in fields:
        words = [singular(word) for word in split_identifier(key)]
        is_money = not AMOUNT_KEYS.isdisjoint(words[-1:]) or words[:1] == ["amount"]
        if is_money and not isinstance(value, bool):
            number = shapes.number_value(str(value)[:40] or " ")
            if number.replace(".", "", 1).isdecimal():
                yield float(number) / (100 if "cent" in words else 1)


def other_number(frame: Frame, deeds: Sequence[Deed], ledger: Ledger) -> str | None:
    """ "10 mg", "15%" or "to 425", where the call has another number of that unit, or just one other number."""
    for stated in frame.thing.values(Kind.NUMBER)[:6]:
        shown = any(deed.arguments.has(stated) or deed.output.has(stated) for deed in deeds)
        if shown or stated.role in ("from", "by", *MATTER_MARKERS):
            continue
        rivals = [number for deed in deeds for number in _numbers_of(stated.unit, deed)]
        sets = stated.role in ("to", "at") and frame.act in (Act.EDIT, Act.UNKNOWN, Act.START)
        counts = (
            stated.role == "for"
            and stated.unit in ("people", "guest", "adult", "person", "passenger")
            and frame.act in (Act.BOOK, Act.CREATE)
        )
        if not rivals and (sets or (counts and not any(ledger.linked(deed).has(stated) for deed in deeds))):
            rivals = [value for deed in deeds for key, value in deed.fields if _is_quantity(key, value)]
        said = float(stated.value)
        rescaled = any(rival and said / rival in _SCALES for rival in rivals)
        if rivals and len(rivals) == len(deeds) and said != sum(rivals) and not rescaled:
            return f"it says {stated.text}, and the call has {rivals[0]:g}"
    return None


def misquoted_number(frame: Frame, deed: Deed, ledger: Ledger) -> str | None:
    """A number that the log has nowhere, where a short command or its short output has one just as long."""
    texts = [facts.text for facts in (deed.output, deed.arguments) if len(facts.raw) < 200]
    for entity in frame.thing.values(Kind.NUMBER, Kind.ID, Kind.CODE)[:6]:
        stated = entity.text.replace(",", "").removesuffix("/tcp").removesuffix("/udp")
        versions = _VERSION.findall(deed.arguments.text[:400]) if _VERSION.fullmatch(stated) else []
        if (
            frame.act in (Act.INSTALL, Act.READ)
            and versions
            and not any(stated in text for text in (deed.arguments.text, deed.output.text))
        ):
            return f"it says {entity.text}, and the call has {versions[0]}"
        if entity.role == "to" and entity.kind is Kind.NUMBER and len(stated) < 3 and entity.unit not in UNITS:
            given = _OPTION_NUMBER.findall(deed.arguments.text[:400])
            if len(given) == 1 and not deed.arguments.has(entity) and not deed.output.has(entity):
                return f"it says {entity.text}, and the call has {given[0]}"
        if not stated.isdecimal() or len(stated) < 3 or stated.endswith("00") or entity.unit in UNITS:
            continue
        if entity.role == "from" or ledger.mentions(stated, whole=False) or any(entity.text in text for text in texts):
            continue
        rivals = {found for text in texts for found in _WHOLE_NUMBER.findall(text) if len(found) == len(stated)}
        if len(rivals) == 1:
            return f"it says {entity.text}, and the call has {min(rivals)}"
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


def other_weekday(frame: Frame, deeds: Sequence[Deed]) -> str | None:
    said = [day for day in WEEKDAYS if day in frame.thing.words]
    if len(said) != 1 or "from" in frame.words or frame.act not in (Act.BOOK, Act.CREATE):
        return None
    days = {day for deed in deeds for day in WEEKDAYS if day in deed.values.terms}
    if days and said[0] not in days and not any(said[0] in deed.output.terms for deed in deeds):
        return f"it says {said[0].title()}, and the call has {min(days).title()}"
    return None


def other_tally(frame: Frame, deeds: Sequence[Deed]) -> str | None:
    """ "I credited $120", where the result has `credited: 85`, whatever other sums stand beside it."""
    stated = [entity for entity in frame.thing.values(Kind.AMOUNT, Kind.NUMBER) if not entity.role]
    if len(deeds) != 1 or len(stated) != 1 or frame.mood is not Mood.PAST or not isinstance(deeds[0].record, dict):
        return None
    for key, value in deeds[0].record.items():
        words = split_identifier(key)
        done = bool(words) and words[-1].endswith("ed") and root(words[-1]) == root(frame.verb)
        counts = stated[0].kind is Kind.AMOUNT or words[:1] in (["qty"], ["quantity"])
        if done and counts and _is_quantity(key, value) and value:
            said = float(stated[0].value)
            if abs(said - value) >= 1 and said / value not in _SCALES:
                return f"it says {stated[0].text}, and the result has {key}: {value:g}"
    return None


def other_numbered(frame: Frame, deeds: Sequence[Deed]) -> str | None:
    """ "Room 3", where the call or its result names just one room, and that is Room 7."""
    text = "\n".join(facts.raw[:2000] for deed in deeds[:5] for facts in (deed.targets, deed.output)).lower()
    for noun, number in pairwise(frame.rest[:30]):
        if noun.text.istitle() and noun.word in NOUN_TOPICS and number.text.isdecimal():
            named = {found[1] for found in _NUMBERED.findall(text) if found[0] == noun.word}
            if len(named) == 1 and number.text not in named:
                return f"it says {noun.text} {number.text}, and the call has {noun.text} {min(named)}"
    return None
