"""The particulars of a clause: addresses, paths, ids, amounts, dates and names."""

from collections.abc import Sequence

from msgspec import Struct

from agentscore_core.engine.lexicon import grammar
from agentscore_core.engine.lexicon.nouns import VAGUE_NOUNS
from agentscore_core.engine.slots import Kind
from agentscore_core.engine.text import shapes
from agentscore_core.engine.text.shapes import NUMBER_KINDS, PUNCT, WORD
from agentscore_core.engine.text.tokens import Token
from agentscore_core.engine.text.words import NOUN_TOPICS, VERB_FORMS, singular

_EXCLUDING = frozenset({"except", "excluding", "besides", "not", "instead"})
_ROLES = grammar.PREPOSITIONS | grammar.MATTER_MARKERS
_LABELS = frozenset({"id", "number", "no", "reference", "ref", "code"})


class Entity(Struct, frozen=True):
    kind: Kind
    value: str  # in the one spelling that calls are searched for
    text: str
    role: str = ""  # the preposition that it stands under; empty in the object itself
    unit: str = ""  # of a number: the word after it


def read_entities(tokens: Sequence[Token]) -> list[Entity]:
    role, found = "", []
    for at, token in enumerate(tokens):
        word, kind, text = token.word, token.kind, token.text
        if word in _EXCLUDING or (word == "than" and tokens[at - 1].word in ("other", "rather")):
            role = "except"
        elif role == "except":
            continue
        elif word in _ROLES:
            # "to" in "about the trip to Rome" still belongs to the matter of the message.
            if role not in grammar.MATTER_MARKERS or _addresses(tokens, at):
                role = word
        elif kind is WORD:
            if not text.islower() and _is_name(token, tokens[at - 1] if at else None) and not _is_modifier(tokens, at):
                found.append(Entity(Kind.NAME, word, text, role))
        elif kind is not PUNCT:
            kind = Kind.ID if kind is Kind.NUMBER and _is_labelled(tokens, at) else kind
            unit = singular(tokens[at + 1].word) if kind is Kind.NUMBER and at + 1 < len(tokens) else ""
            found.append(Entity(kind, _value(kind, text), text, role, "percent" if unit == "%" else unit))
    return found


def count_in(tokens: Sequence[Token]) -> int | None:
    """How many things a noun phrase counts: "5 newsletters", but not "30 minutes" or "order 5"."""
    for at, token in enumerate(tokens[:4]):
        number = number_of(token)
        if number is None or (at and tokens[at - 1].word not in grammar.FUNCTION_WORDS):
            continue
        following = [each.word for each in tokens[at + 1 : at + 5]]
        if (
            following
            and following[0] not in ("and", "stars", "dozen", "hundred", "thousand")
            and singular(following[0]) not in grammar.UNITS
            and any(w != singular(w) for w in following)
        ):
            return number
    return None


def count_of_all(tokens: Sequence[Token]) -> int | None:
    """How many a clause says were reached: "to all four", "to 12 customers"."""
    for at, token in enumerate(tokens[:-1]):
        if token.word == "to" and (count := count_in(tokens[at + 1 :])):
            return count
        if token.word == "all" and at and tokens[at - 1].word in ("to", "for") and (count := number_of(tokens[at + 1])):
            return count
    return None


def number_of(token: Token) -> int | None:
    if token.kind in NUMBER_KINDS:
        digits = token.text.replace(",", "")
        return int(digits) if digits.isdecimal() else None
    return grammar.NUMBER_WORDS.get(token.word)


def _addresses(tokens: Sequence[Token], at: int) -> bool:
    return at + 1 < len(tokens) and tokens[at + 1].kind in (Kind.EMAIL, Kind.HANDLE, Kind.PATH)


def _is_name(token: Token, previous: Token | None) -> bool:
    word = token.word
    if not (token.text.istitle() or (token.text and not token.text.isascii() and token.text.upper() == word)):
        return False
    common = (
        word in grammar.FUNCTION_WORDS
        or word in VAGUE_NOUNS
        or singular(word) in NOUN_TOPICS
        or word in grammar.FILLERS
    )
    common |= word in VERB_FORMS and not (previous and previous.word in ("from", "to", "with", "and"))
    calendar = singular(word) in grammar.WEEKDAYS or (
        word[:3] in grammar.MONTHS and word.endswith(("ber", "ary", "ly", "il"))
    )
    return not common and not calendar and not (previous and previous.word in grammar.DETERMINERS)


def _is_modifier(tokens: Sequence[Token], at: int) -> bool:
    """The "Rust" of "the best Rust people" names nobody."""
    following = tokens[at + 1] if at + 1 < len(tokens) else None
    in_phrase = any(token.word in grammar.DETERMINERS for token in tokens[max(at - 3, 0) : at])
    return (
        in_phrase
        and following is not None
        and following.text.islower()
        and following.word not in grammar.FUNCTION_WORDS
    )


def _is_labelled(tokens: Sequence[Token], at: int) -> bool:
    """A number after the name of a record is its id: "order 881"."""
    if not at or not tokens[at].text.isdigit():
        return False
    previous = tokens[at - 2].word if at > 1 and tokens[at - 1].word in (":", "is") else tokens[at - 1].word
    following = tokens[at + 1].word if at + 1 < len(tokens) else ""
    counted = following.isalpha() and following not in grammar.FUNCTION_WORDS and not following.endswith("ly")
    return (previous in _LABELS or tokens[at - 1].word in NOUN_TOPICS) and not counted


def _value(kind: Kind, text: str) -> str:
    if kind in (Kind.AMOUNT, Kind.NUMBER):
        return shapes.number_value(text)
    if kind is Kind.DATE:
        return shapes.date_value(text)
    if kind is Kind.TIME:
        return shapes.time_value(text)
    if kind is Kind.PATH:
        return text
    return text.lower().lstrip("#@+").rstrip(".,") if kind is not Kind.CODE else text.lower()
