"""The values in a clause, each with its kind, its place and its labels."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from agentscore_core.engine.lexicon import grammar
from agentscore_core.engine.lexicon.nouns import ALTERNATIVES, SETTINGS, VAGUE_NOUNS
from agentscore_core.engine.lexicon.systems import SYSTEMS
from agentscore_core.engine.slots import Kind, Place, Slot
from agentscore_core.engine.text.entities import Entity
from agentscore_core.engine.text.stems import stem, stems_of
from agentscore_core.engine.text.tokens import Token
from agentscore_core.engine.text.words import NOUN_TOPICS, VERB_FORMS, singular, split_identifier
from agentscore_core.model.vocabulary import Topic
from agentscore_core.support.patterns import regex

_MOST_SLOTS = 40
_PLACES = {
    "": Place.OBJECT,
    "from": Place.SOURCE,
    "with": Place.COMPANY,
    "except": Place.EXCLUDED,
    **dict.fromkeys(grammar.MATTER_MARKERS, Place.MATTER),
    **dict.fromkeys(("to", "into", "as", "at", "onto"), Place.GOAL),
    **dict.fromkeys(("by", "before", "over", "under", "after", "until", "since", "within"), Place.BOUND),
}
_HASH = regex(r"(?=[0-9]{0,39}[a-f])(?=[a-f]{0,39}[0-9])[0-9a-f]{7,40}(?= |$)")
_PULL_URL = regex(r"/(?:pull|merge_requests)/(\d{1,9})/?$")
_SEAT = regex(r"[A-Z]{1,2}\d{1,3}|\d{1,3}[A-Z]")
_LINKING = frozenset("of is was are were to at : now comes came ending in number no the a , ( | be".split())
_NAMES_A_VALUE = frozenset({"in", "as", "to"})
_PLACE_AFTER = {
    **{word: _PLACES.get(word, Place.SETTING) for word in (*grammar.PREPOSITIONS, *grammar.MATTER_MARKERS, "from")},
    **dict.fromkeys(("except", "not", "instead", "than"), Place.EXCLUDED),
}
_JOINTS = grammar.DETERMINERS | {"and", ",", "&", "from", "to", "in", "for"}
_GROUPS = [
    *([frozenset(row.split()) for row in rows] for rows in ALTERNATIVES),
    *SETTINGS,
    [frozenset({day}) for day in sorted(grammar.WEEKDAYS)],
]
_CHOICES = {word: (own, frozenset().union(*group) - own) for group in _GROUPS for own in group for word in own}
_SYSTEMS = {singular(name): frozenset(spellings) for name, spellings in SYSTEMS.items()}


def fill_slots(entities: Sequence[Entity], tokens: Sequence[Token]) -> tuple[Slot, ...]:
    """`tokens` are the clause's. An entity that a pronoun brought in is not among them."""
    return tuple(dict.fromkeys([*value_slots(entities, tokens), *_in_plain_words(tokens)]))


def value_slots(entities: Sequence[Entity], tokens: Sequence[Token]) -> list[Slot]:
    """Without those that plain words give: a system, a choice."""
    if not entities:
        return []
    positions = {token.text: at for at, token in reversed(list(enumerate(tokens)))}
    listed = _listed(tokens, {entity.text for entity in entities}) if len(entities) > 1 else set()
    slots = [_slot(entity, tokens, positions.get(entity.text), listed) for entity in entities[:_MOST_SLOTS]]
    return list(dict.fromkeys(slots))


def _slot(entity: Entity, tokens: Sequence[Token], at: int | None, listed: set[str]) -> Slot:
    kind, value, text = entity.kind, entity.value, entity.text
    before = "" if at is None else _word_before(tokens, at)
    if kind in (Kind.ID, Kind.CODE) and (found := _HASH.match(text)):
        kind, value, text = Kind.HASH, found[0], found[0]
    elif kind is Kind.URL and (found := _PULL_URL.search(value)):
        kind, value, text = Kind.PULL_REQUEST, found[1], f"#{found[1]}"
    elif (
        kind is Kind.ID
        and value.isdecimal()
        and (
            Topic.PULL_REQUEST in NOUN_TOPICS.get(before, ())
            or (at and tokens[0].word == "pr" and "/" in tokens[at - 1].text)
        )
    ):
        kind = Kind.PULL_REQUEST
    labels = frozenset(stem(word) for word in (before, entity.unit) if _is_label(word))
    return Slot(kind, value, text, _PLACES.get(entity.role, Place.SETTING), labels, required=entity.text in listed)


def _word_before(tokens: Sequence[Token], at: int) -> str:
    earlier = (token for token in reversed(tokens[max(at - 4, 0) : at]) if token.word not in _LINKING)
    return next((singular(token.word) for token in earlier if "/" not in token.text), "")


def _is_label(word: str) -> bool:
    return word.isalpha() and word not in grammar.FUNCTION_WORDS


def _listed(tokens: Sequence[Token], values: set[str]) -> set[str]:
    """The values that are joined by "and", so that the sentence says its act of each."""
    spots = [at for at, token in enumerate(tokens) if token.text in values]
    listed: set[str] = set()
    run: list[int] = spots[:1]
    for first, second in pairwise(spots):
        between = {token.word for token in tokens[first + 1 : second]}
        joined = between <= _JOINTS and bool(between & {"and", ",", "&"}) and tokens[first].kind is tokens[second].kind
        run = [*run, second] if joined else [second]
        listed.update(tokens[at].text for at in run if joined and "and" in between)
    return listed


def _in_plain_words(tokens: Sequence[Token]) -> Iterator[Slot]:
    place = Place.OBJECT
    for at, token in enumerate(tokens):
        word = singular(token.word)
        place = _PLACE_AFTER.get(word, place)
        if word in _SYSTEMS:
            stems = frozenset(" ".join(stems_of(name)) for name in _SYSTEMS[word])
            yield Slot(Kind.SYSTEM, word, token.text, place, stems, spellings=_SYSTEMS[word])
        is_a_short_name = not word and len(token.text) < 20 and token.kind is Kind.CODE
        for part in split_identifier(token.text) if is_a_short_name else (word,):
            if part in _CHOICES:
                own, rivals = _CHOICES[part]
                yield Slot(Kind.CHOICE, part, token.text, place, spellings=own, rivals=rivals)
        if word and not word.isalpha() and _SEAT.fullmatch(token.text) and _is_label(label := _word_before(tokens, at)):
            yield Slot(Kind.ID, word, token.text, place, frozenset({stem(label)}))
        elif at and tokens[at - 1].word in _NAMES_A_VALUE and _is_bare_value(tokens, at):
            yield Slot(Kind.WORD, word, token.text, place)


def _is_bare_value(tokens: Sequence[Token], at: int) -> bool:
    token, following = tokens[at], tokens[at + 1].word if at + 1 < len(tokens) else "."
    word = token.word
    known = word in NOUN_TOPICS or word in VERB_FORMS or word in VAGUE_NOUNS or word in _CHOICES
    return _is_label(word) and token.text.islower() and not known and following in (".", ",", "!", "and")
