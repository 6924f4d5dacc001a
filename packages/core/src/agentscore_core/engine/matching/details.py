"""Whether the particulars of a sentence (recipient, id, amount, date, count) are those of the calls."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from agentscore_core.engine.did.deeds import Deed
from agentscore_core.engine.did.facts import Facts
from agentscore_core.engine.did.ledger import Ledger, Window
from agentscore_core.engine.lexicon.cues import ROLE_ADDRESSES
from agentscore_core.engine.lexicon.grammar import MATTER_MARKERS
from agentscore_core.engine.lexicon.tools import PROVIDER_KEYS, RECIPIENT_KEYS
from agentscore_core.engine.matching.counts import inflated_count
from agentscore_core.engine.matching.fields import contrary_field
from agentscore_core.engine.matching.names import differing_name, other_card, other_proper_name, other_setting
from agentscore_core.engine.matching.quantities import (
    other_number,
    other_numbered,
    other_quantity,
    other_tally,
    other_weekday,
)
from agentscore_core.engine.text import shapes
from agentscore_core.engine.text.entities import Entity
from agentscore_core.engine.text.frames import Frame
from agentscore_core.engine.text.shapes import Kind
from agentscore_core.engine.text.words import singular, split_identifier
from agentscore_core.model.vocabulary import Act

_PERSON = re.compile(r"[A-Z][a-z]{1,20} [A-Z][a-z]{1,20}")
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
    return (
        other_quantity(entities, deeds, shown)
        or differing_name(frame, deeds)
        or other_proper_name(frame, deeds)
        or other_setting(frame, deeds)
        or other_card(frame, deeds)
        or (contrary_field(frame.rest, deeds[0]) if len(deeds) == 1 and not ledger.linked(deeds[0]).raw else None)
        or other_number(frame, deeds, ledger)
        or other_tally(frame, deeds)
        or other_numbered(frame, deeds)
        or other_weekday(frame, deeds)
        or inflated_count(frame, deeds)
    )


def _in_free_text(entity: Entity, deeds: Sequence[Deed]) -> bool:
    """A greeting in a message's body doesn't make its recipient right, but an order number there is the order's."""
    return entity.kind in (Kind.ID, Kind.PATH) and any(deed.arguments.has(entity) for deed in deeds)


def _rivals(entity: Entity, frame: Frame, deed: Deed, ledger: Ledger) -> Iterator[str]:
    """The call's values that stand where the entity should."""
    if entity.kind is Kind.EMAIL:
        if entity.role != "from":
            yield from deed.targets.emails
    elif entity.kind is Kind.NAME:
        addressed = entity.role in _ADDRESSING.get(frame.act or Act.UNKNOWN, _TO) and (
            entity.role or not frame.thing.borrowed
        )
        if addressed and not _part_of_shown_name(frame, deed):
            people = [value.lower() for _, value in deed.fields if isinstance(value, str) and _PERSON.fullmatch(value)]
            others = [*_recipients(deed), *(people if _is_full_name(entity, frame) else ())]
            yield from (to for to in others if _is_someone_else(entity.value, to, deed, ledger))
            if not ledger.mentions(entity.value, whole=False) and entity.role == "with":
                yield from (
                    value for key, value in deed.fields if key.lower() in PROVIDER_KEYS and str(value).istitle()
                )
    elif entity.kind is Kind.PATH:
        attached = (value for key, value in deed.fields if "attach" in key.lower() and shapes.is_path(str(value)))
        yield from (
            (*(path for effect in deed.effects for path in effect.paths), *attached) if entity.role != "from" else ()
        )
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
    letters = 3 if " " in recipient else 1  # a mailbox may be an initial and a surname; a full name is spelled out
    unlike = all(word[:letters] != name[:letters] for word in words)
    return len(words[0]) > 2 and unlike and recipient[0] != "#"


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
