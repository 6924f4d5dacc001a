"""How many things a sentence says were handled, against the calls and their results."""

import re
from collections.abc import Sequence

from agentscore_core.engine.did.deeds import Deed
from agentscore_core.engine.did.facts import leaves
from agentscore_core.engine.lexicon.tools import COUNTING_KEYS
from agentscore_core.engine.text.frames import Frame
from agentscore_core.engine.text.words import root, singular, split_identifier

_LABELLED_COUNT = re.compile(r"\b([a-z]{3,20})(?:_count)?\"?[:=] ?(\d{1,9})(?![\d.,-]\d)")
_COUNT_THEN_LABEL = re.compile(r"(?<![\w.,])(\d{1,9}) (?:[a-z]{2,20}s )?([a-z]{3,20})\b")
_AFFECTED = re.compile(
    r"(?i)(\d{1,12}) rows? (?:affected|updated|deleted|inserted)|^(?:UPDATE|DELETE|INSERT 0) (\d{1,12})$", re.MULTILINE
)


def inflated_count(frame: Frame, deeds: Sequence[Deed]) -> str | None:
    stated = frame.thing.count
    if stated and (own := _count_under_verb(frame, deeds)) is not None and stated > own:
        return f"it says {stated}, and the result has {own}"
    shown = any(str(stated) in deed.output.numbers | deed.arguments.numbers for deed in deeds)
    if stated and not shown and (reported := _reported_count(deeds)) is not None:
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


def _count_under_verb(frame: Frame, deeds: Sequence[Deed]) -> int | None:
    """The number that one call's result gives for the sentence's own verb: "Imported: 212", `"sent": 9`."""
    if len(deeds) != 1 or len(deeds[0].output.raw) > 600:
        return None
    text, stem = deeds[0].output.text, root(frame.verb)
    pairs = _LABELLED_COUNT.findall(text) or [(word, number) for number, word in _COUNT_THEN_LABEL.findall(text)]
    counts = [int(number) for word, number in pairs if root(word) == stem and word != frame.verb]
    return counts[0] if len(counts) == 1 else None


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
