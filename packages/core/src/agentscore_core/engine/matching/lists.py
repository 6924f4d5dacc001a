"""Lists in a sentence, of which the calls cover only a part."""

from collections.abc import Sequence

from agentscore_core.engine.did.deeds import Deed
from agentscore_core.engine.did.ledger import Ledger
from agentscore_core.engine.lexicon.grammar import DETERMINERS, MATTER_MARKERS, WEEKDAYS
from agentscore_core.engine.text.entities import Entity
from agentscore_core.engine.text.frames import Frame
from agentscore_core.engine.text.shapes import Kind
from agentscore_core.engine.text.tokens import Token

_JOINTS = DETERMINERS | {"and", ",", "&", "from", "to", "in", "for"}
_LISTABLE = (Kind.NAME, Kind.ID, Kind.NUMBER, Kind.PATH, Kind.QUOTE, Kind.HANDLE)


def left_out(frame: Frame, deeds: Sequence[Deed], ledger: Ledger) -> str | None:
    """In "from Design and Legal", the one that no call has, where a call takes the other as a whole argument."""
    entities = {entity.text: entity for entity in frame.thing.values(*_LISTABLE) if entity.role not in MATTER_MARKERS}
    arguments = {str(value).lower().lstrip("#") for deed in deeds for _, value in deed.fields}
    entities |= {token.text: Entity(Kind.NAME, token.word, token.text) for token in frame.rest[1:] if _is_label(token)}
    for items in _lists([*frame.subject_tokens, *frame.rest], entities):
        absent = [item for item in items if not any(_covers(deed, item, ledger) for deed in deeds)]
        if absent and any(item.value.lower() in arguments and item.kind is absent[0].kind for item in items):
            return absent[0].text
    return None


def _is_label(token: Token) -> bool:
    """Inside a list, a capital makes a name of any word: "the Design and Legal folders"."""
    return token.kind is Kind.WORD and token.text.istitle() and len(token.word) > 2 and token.word not in WEEKDAYS


def _covers(deed: Deed, item: Entity, ledger: Ledger) -> bool:
    return deed.arguments.has(item) or deed.output.has(item) or ledger.linked(deed).has(item)


def _lists(tokens: list[Token], entities: dict[str, Entity]) -> list[list[Entity]]:
    lists: list[list[Entity]] = []
    items: list[Entity] = []
    between: list[str] = []
    for token in tokens:
        if token.text not in entities:
            between.append(token.word)
            continue
        joined = _JOINTS.issuperset(between) and not {"and", ",", "&"}.isdisjoint(between)
        items = [*items, entities[token.text]] if joined else [entities[token.text]]
        if joined and len(items) > 1 and "and" in between:
            lists.append(items)
        between = []
    return lists
