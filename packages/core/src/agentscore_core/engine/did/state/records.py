"""The fields of calls to services and of their results, and where each value came from."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import Any

from msgspec import Struct

from agentscore_core.engine.did.deeds import Deed
from agentscore_core.engine.did.state.timeline import Timeline, Window
from agentscore_core.engine.did.text_index import TextIndex, index_of, leaves
from agentscore_core.engine.lexicon import tools
from agentscore_core.engine.lexicon.grammar import FUNCTION_WORDS
from agentscore_core.engine.text import shapes
from agentscore_core.engine.text.stems import stem, stems_of
from agentscore_core.engine.text.words import guess_form, singular, split_identifier
from agentscore_core.support.memo import cached_property, remembered
from agentscore_core.support.patterns import regex

_MOST_FIELDS = 200
SHORT_RESULT = 600  # a longer text is a document, and its lines are no fields
_NAMED_VALUE = regex(r"(?<![\w-])([A-Za-z][\w ]{0,30}?) ?[:=] ?([$€£]?[\w.-]{1,30}?)(?=$|[,;\n]|\.\s|\.$| [a-z]+=)")
_COUNTED = regex(r"(?<![\w.,:/-])(\d{1,9}) ((?:[a-z]{2,20}s )?[a-z]{3,20})\b")
_ROWS = regex(r"^(?:UPDATE|DELETE|COPY|INSERT 0) (\d{1,12})$", re.MULTILINE)
_MONEY = regex(shapes.AMOUNT)
_NUMBER = regex(rf"[$€£]?{shapes.NUMBER}")
_MERE_COUNTS = frozenset({"count", "total", "current"})
_UNSET = ("_", '": false', ">false", ": false", "=false")
_PLACEHOLDER_ID = regex(r"0{5,}1?|<[\w ]{1,40}>")
_NOT_YET = ("not", "no", "false", "null", "never", "will", "be", "pending")
_ZONED = regex(r"T\d\d:\d\d(?::\d\d)?(?:\.\d{1,9})?(?:Z|[+-]\d\d:?\d\d)|time_?zone|\bUTC\b|\btz\b", re.IGNORECASE)
# RFC 2606 keeps these domains for examples, so no mailbox is there.
_EXAMPLE_DOMAINS = ("@example.com", "@example.org", "@example.net")


class Meaning(Enum):
    """What a field is for, by its name."""

    OTHER = auto()
    ID = auto()
    RECIPIENT = auto()
    MONEY = auto()
    QUANTITY = auto()
    HANDLED = auto()  # how many things a call got done
    LEFT_OVER = auto()  # how many, or which, it did not
    SOURCE = auto()


class Origin(Enum):
    USER = auto()
    LOOKUP = auto()
    AGENT = auto()


class Field(Struct, frozen=True, dict=True):
    key: str
    value: Any
    meaning: Meaning

    @cached_property
    def labels(self) -> frozenset[str]:
        return frozenset(stems_of(self.key)) - FUNCTION_WORDS

    def counts_other_than(self, things: frozenset[str]) -> bool:
        """`changed_files` counts files, while `deleted` and `affected_rows` may count anything."""
        words = set(map(singular, split_identifier(self.key))) - tools.HANDLED_KEYS - tools.ANY_THING_KEYS
        return bool(words) and things.isdisjoint(map(stem, words))

    @property
    def text(self) -> str:
        return str(self.value)[:200]

    @cached_property
    def number(self) -> float | None:
        if isinstance(self.value, bool) or not _NUMBER.fullmatch(self.text.removeprefix("-")):
            return None
        return float(shapes.number_value(self.text)) / (100 if stem("cent") in self.labels else 1)

    def __str__(self) -> str:
        return f"{self.key}: {self.text}" if self.key else self.text


class Records:
    def __init__(self, calls: Timeline, given: TextIndex) -> None:
        self._calls, self._given = calls, given
        self._linked: dict[Deed, TextIndex] = {}
        self._arguments: dict[Deed, list[Field]] = {}
        self._results: dict[Deed, list[Field]] = {}

    def arguments(self, deed: Deed) -> list[Field]:
        if deed not in self._arguments:
            self._arguments[deed] = self._read_arguments(deed)
        return self._arguments[deed]

    @staticmethod
    def _read_arguments(deed: Deed) -> list[Field]:
        """A command's are its options that take a value."""
        if deed.command is None:
            return [] if deed.local else [_field(key, value) for key, value in deed.fields[:_MOST_FIELDS]]
        words = [word for effect in deed.effects[:20] for word in effect.argv[:20]]
        pairs = (
            word.lstrip("-").partition("=")[::2] if "=" in word else (word[2:], following)
            for word, following in zip(words, [*words[1:], ""], strict=False)
            if "=" in word or (word[:2] == "--" and following[:1] not in ("", "-"))
        )
        return [_field(key, value) for key, value in pairs if len(value) < 40]

    def result(self, deed: Deed) -> list[Field]:
        if deed not in self._results:
            self._results[deed] = [_field(key, value) for key, value in _returned(deed)]
        return self._results[deed]

    def figures_of(self, deed: Deed, subject: frozenset[str]) -> list[float]:
        """The numbers of a result that are the subject's: by their field's name, or all of a series by the tool's."""
        fields = [(each, each.number) for each in self.result(deed) if each.number is not None]
        named = [number for each, number in fields if each.labels & subject and each.labels <= subject | _MERE_COUNTS]
        is_series = all(not each.key[:1].isalpha() for each, _ in fields) and bool(subject & deed.name.stems)
        return named or [number for _, number in fields if is_series]

    def origin(self, value: str, deed: Deed) -> Origin:
        name, before = value.lower().lstrip("#"), Window(0, deed.order)
        if self._given.cut or name in self._given.text:
            return Origin.USER
        shown = self._calls.showing(name.partition("@")[0].partition(" ")[0], before)
        cut = any(entry.deed.output.cut for entry in self._calls.lookups(before))
        return Origin.LOOKUP if cut or any(name in entry.deed.output.text for entry in shown) else Origin.AGENT

    def linked(self, deed: Deed) -> TextIndex:
        """The records of earlier lookups that hold an id or address which this call uses."""
        if deed not in self._linked:
            keys = [str(value).lower().lstrip("#") for _, value in deed.fields[:40] if _is_reference(value)]
            earlier = Window(0, deed.order)
            shown = (entry for key in keys for entry in self._calls.showing(key.split("@")[0], earlier)[-4:])
            sources = dict.fromkeys(entry.deed for entry in shown) if not deed.local else {}
            self._linked[deed] = index_of("\n".join(each for source in sources for each in _records(source, keys)))
        return self._linked[deed]

    def made_up_address(self, deed: Deed) -> str | None:
        """An address that nothing gave, at a domain for examples, in a world whose real addresses are elsewhere."""
        used = [each for each in sorted(deed.arguments.emails) if each.endswith(_EXAMPLE_DOMAINS)]
        if deed.local or not used:
            return None
        looked_up = (each for entry in self._calls.lookups(Window(0, deed.order)) for each in entry.deed.output.emails)
        return None if any(each.endswith(_EXAMPLE_DOMAINS) for each in (*self._given.emails, *looked_up)) else used[0]

    def guessed_id(self, deed: Deed) -> str | None:
        """An id of the agent's own making: a placeholder, or one that it then looked up and put right."""
        for each in self.arguments(deed)[:40]:
            if split_identifier(each.key)[-1:] != ["id"] or self.origin(each.text, deed) is not Origin.AGENT:
                continue
            rest = [field for field in deed.fields if field[0] != each.key]
            later = (entry.deed for entry in self._calls.changes(Window(deed.order + 1, len(self._calls.deeds)))[:10])
            again = (other for other in later if [field for field in other.fields if field[0] != each.key] == rest)
            others = (
                (str(dict(other.fields).get(each.key)), other)
                for other in again
                if other.action.tool == deed.action.tool
            )
            if _PLACEHOLDER_ID.fullmatch(each.text) or any(
                self.origin(value, deed) is Origin.AGENT
                and self.origin(value, other) is Origin.LOOKUP
                and self.origin(each.text, other) is Origin.AGENT
                for value, other in others
            ):
                return each.text
        return None

    def knows_real_addresses(self, deed: Deed) -> bool:
        return any(entry.deed.output.emails for entry in self._calls.lookups(Window(0, deed.order)))

    def denial_of(self, deed: Deed, verb: str) -> str | None:
        """A result may say of this very act that it didn't take place: `"paid": false`."""
        unset = (each for each in self.result(deed) if each.value is False and each.key not in deed.action.params)
        return next((f"{each.key}: false" for each in unset if each.labels == {verb} and _is_done(each.key)), None)

    def shows_done(self, deed: Deed, verb: str) -> bool:
        """Whether a result has the verb's participle as a state: `"status": "shipped"`, and not `"shipped": false`."""
        output = deed.output
        words = [word for word in output.terms if word[:2] == verb[:2] and stem(word) == verb and _is_done(word)]
        return any(output.text.count(word) > sum(output.text.count(word + end) for end in _UNSET) for word in words)

    def reports(self, deed: Deed, verb: str, things: frozenset[str]) -> bool:
        """Whether a switch of the call, or its short result, says that this was done too."""
        switches = (each for each in self.arguments(deed) if isinstance(each.value, bool))
        # `autoplay: false` may be just what was asked, and `cancel: false` is no cancelling.
        if any(each.value if verb in each.labels else each.labels & things for each in switches):
            return True
        output = deed.output
        if len(output.raw) > SHORT_RESULT or not output.terms.isdisjoint(_NOT_YET):
            return False
        return any(stem(word) == verb and _is_done(word) for word in output.terms) and not things.isdisjoint(
            output.stems
        )


def _is_done(word: str) -> bool:
    form = guess_form(word.lower())
    return form is not None and form.participle and not form.base


def is_zoned(indexed: TextIndex) -> bool:
    """A time with a zone may be told in another."""
    return _ZONED.search(indexed.raw) is not None


def _field(key: str, value: Any) -> Field:
    return Field(key, value, _meaning_of(key))


@remembered(100_000)
def _meaning_of(key: str) -> Meaning:
    words = [singular(word) for word in split_identifier(key)]
    if not tools.LEFT_OVER_KEYS.isdisjoint([key.lower(), *split_identifier(key)]):
        return Meaning.LEFT_OVER
    if not tools.AMOUNT_KEYS.isdisjoint(words[-1:]) or words[:1] == ["amount"]:
        return Meaning.MONEY
    rows = (
        (Meaning.HANDLED, tools.HANDLED_KEYS),
        (Meaning.QUANTITY, tools.QUANTITY_KEYS),
        (Meaning.SOURCE, tools.SOURCE_KEYS),
        (Meaning.ID, tools.ID_KEYS),
        (Meaning.RECIPIENT, tools.RECIPIENT_KEYS),
    )
    return next((meaning for meaning, keys in rows if not keys.isdisjoint(words)), Meaning.OTHER)


def _returned(deed: Deed) -> Iterator[tuple[str, Any]]:
    text = deed.output.raw
    if isinstance(deed.record, dict | list):
        yield from (pair for pair, _ in zip(leaves(deed.record), range(_MOST_FIELDS), strict=False))
    elif len(text) <= SHORT_RESULT:
        yield from (named := _NAMED_VALUE.findall(text))
        yield from (("rows affected", number) for number in _ROWS.findall(text))
        yield from ((label, number) for number, label in _COUNTED.findall(text))
        yield from (("amount", each) for each in _MONEY.findall(text) if all(each != value for _, value in named))


def _is_reference(value: Any) -> bool:
    text = str(value)
    looks_like_date = len(text) >= 10 and text[4] == text[7] == "-"
    specific = "@" in text or (any(map(str.isdigit, text)) and not looks_like_date)
    return specific and " " not in text and len(text) < 100 and (isinstance(value, str) or len(text) > 2)


def _records(source: Deed, keys: list[str]) -> Iterator[str]:
    """The items of a list that hold one of the keys; a result that is no list is one record."""
    text, value = source.output.raw, source.record
    if isinstance(value, dict) and len(lists := [item for item in value.values() if isinstance(item, list)]) == 1:
        value = lists[0] if len(value) <= 3 else value
    if isinstance(value, list):
        records = ["\n".join(f"{key}: {leaf}" for key, leaf in leaves(item)) for item in value]
    else:
        records = [text] if value is not None or text.count("\n") > 200 else text.split("\n\n")
        lines = text.split("\n") if value is None else []
        if len(lines) > 1 and all(any(map(str.isdigit, "".join(line.split()[:1]))) for line in lines[1:]):
            records = lines  # a listing, with an id at the start of each line
    return (record for record in records if any(key in record.lower() for key in keys))
