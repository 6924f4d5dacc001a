"""A sentence against the named fields of a call and its result, whatever the sentence's grammar."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from agentscore_core.engine.did.deeds import Deed
from agentscore_core.engine.did.facts import Facts, leaves
from agentscore_core.engine.lexicon.grammar import FUNCTION_WORDS, UNITS, WEEKDAYS
from agentscore_core.engine.lexicon.tools import DONE_COUNT_KEYS, UNDONE_COUNT_KEYS, UNTELLING_KEYS
from agentscore_core.engine.text import shapes
from agentscore_core.engine.text.shapes import Kind
from agentscore_core.engine.text.tokens import Token
from agentscore_core.engine.text.words import singular, split_identifier

Field = tuple[str, str]

_SHORT_RESULT = 600
_TINY_RESULT = 200
_FIGURE = re.compile(r"(?<![\w.:/#-])\d{1,9}(?:\.\d{1,9})?(?=[KMGT]i?B?\b|[^\w.:/-]|\.(?:\s|$)|$)")
_CONVERTIBLE = UNITS - {"percent", "kb", "mb", "gb"} | {"mile", "km", "lb", "kg", "f", "c", "am", "pm", "business"}
_NAMED_NUMBER = re.compile(r"(?<![\w-])([A-Za-z][\w ]{0,30}?) ?[:=] ?(\d{1,12}(?:\.\d{1,12})?)(?=$|[,;\n]|\.\s|\.$)")
_ROWS = re.compile(r"^(?:UPDATE|DELETE|COPY|INSERT 0) (\d{1,12})$|(\d{1,12}) rows? affected", re.MULTILINE)
_COUNTED = re.compile(r"(?<![\w.,])(\d{1,9}) (?:[a-z]{2,20}s )?([a-z]{3,20}ed|sent|held)\b")
_CODE = re.compile(r"[A-Za-z]{1,3}\d{1,3}|\d{1,3}[A-Za-z]")
_LINKING = frozenset({"of", "is", "was", "to", "at", ":", "now"})


def contrary_field(tokens: Sequence[Token], deed: Deed) -> str | None:
    """ "Shade A2" against `shade: A3`, "Net 45" against `terms: Net 30`."""
    fields = [(key, str(value)) for key, value in deed.fields[:40] if not deed.local]
    spoken = {_value(token) for token in tokens} if fields else set()
    for key, value in fields:
        found = _under_label(tokens, key, value, spoken) or _half_of_value(tokens, value, spoken)
        if key.lower() in ("qty", "quantity") and value not in spoken:
            found = found or _counting(tokens, deed)
        if found and not _is_in(found, deed):
            return f"it says {found.text}, and the call has {key}: {value}"
    return _swapped(tokens, fields)


def contrary_result(tokens: Sequence[Token], deed: Deed) -> tuple[Token, Field] | None:
    """ "14,800 pageviews" against `pageviews: 4180`, if no other field has that name."""
    fields = list(_result_numbers(deed))
    spoken = {_value(token) for token in tokens} if fields else set()
    labels = Counter(_label(key) for key, _ in fields)
    for key, value in fields:
        found = _under_label(tokens, key, value, spoken) if labels[_label(key)] == 1 else None
        if found and not _is_in(found, deed) and not rounds_to(float(value), _value(found)):
            return found, (key, value)
    return None


def overridden(tokens: Sequence[Token], deed: Deed, reply: str) -> Field | None:
    """A field that the service set otherwise than it was asked to, where the sentence gives what was asked."""
    record = deed.record if isinstance(deed.record, dict) and len(deed.output.raw) < _SHORT_RESULT else {}
    for key, asked in deed.fields[:40]:
        got = record.get(key)
        if type(got) is not type(asked) or isinstance(got, bool) or got == asked:
            continue
        spoken = {_value(token) for token in tokens}
        before, after = (_particulars(value) for value in (asked, got))
        if (before - after) & spoken and after - before and not (after - before) & set(split_identifier(reply)):
            return key, str(got)
    return None


def _particulars(value: object) -> set[str]:
    if isinstance(value, int | float):
        return {shapes.number_value(f"{abs(value):f}")} if abs(value) < 1e15 else set()
    return set(split_identifier(str(value)[:100])) & WEEKDAYS


def shortfall(deed: Deed) -> tuple[int, int] | None:
    """How many things a call handled and how many it was given, where its result says that it fell short."""
    counts = [(split_identifier(key), int(value)) for key, value in _result_numbers(deed) if value.isdigit()]
    if deed.record is None and len(deed.output.raw) < _SHORT_RESULT:
        counts += [([word], int(number)) for number, word in _COUNTED.findall(deed.output.text)]
    done = [number for words, number in counts if not DONE_COUNT_KEYS.isdisjoint(words) or _is_own_verb(words, deed)]
    undone = [number for words, number in counts if not UNDONE_COUNT_KEYS.isdisjoint(words)]
    wanted = [number for words, number in counts if "requested" in words]
    wanted += [value for key, value in deed.fields if key.lower() in ("qty", "quantity") and type(value) is int]
    if not done or not (any(undone) or wanted):
        return None
    whole = wanted[0] if wanted else min(done) + sum(undone)
    return (min(done), whole) if min(done) < whole else None


def rounds_to(number: float, stated: str) -> bool:
    """Whether a person might write the one for the other, also as a percentage or in cents."""
    said = float(stated)
    precision = max(10.0 ** -len(stated.partition(".")[2]), said / 100) if "." in stated or said >= 100 else 0.5
    round_figure = stated.endswith("00") and abs(number - said) <= said / 10
    return round_figure or any(abs(number * scale - said) <= precision for scale in (1, 100, 0.01))


def _is_own_verb(words: list[str], deed: Deed) -> bool:
    return any(word.endswith("ed") and word[:4] == own[:4] for word in words for own in deed.name.own)


def _result_numbers(deed: Deed) -> Iterator[Field]:
    text = deed.output.raw
    if len(text) > _SHORT_RESULT:
        return
    if deed.record is not None:
        numbers = ((key, value) for key, value in leaves(deed.record) if type(value) in (int, float))
        yield from ((key, str(value)) for key, value in numbers if 0 <= value < 1e15)
    else:
        yield from _NAMED_NUMBER.findall(text)
        yield from (("rows", "".join(found)) for found in _ROWS.findall(text))


@lru_cache(maxsize=1024)
def _label(key: str) -> str:
    words = [singular(word) for word in split_identifier(key) if word not in ("count", "total", "num", "number")]
    label = words[0] if words and words[-1] in UNITS else "".join(words[-1:])  # `downloads_first_7_days`
    return "" if label in UNTELLING_KEYS | UNITS | FUNCTION_WORDS else label


def _value(token: Token) -> str:
    return shapes.number_value(token.text) if not token.word and _is_number(token) else token.text.lower()


def _is_number(token: Token) -> bool:
    return token.kind in (Kind.NUMBER, Kind.AMOUNT) or (token.kind is Kind.ID and token.text.isdecimal())


def _is_in(token: Token, deed: Deed) -> bool:
    if _is_number(token):
        return _value(token) in deed.arguments.numbers or _value(token) in deed.output.numbers
    return _value(token) in deed.arguments.text or _value(token) in deed.output.text


def _under_label(tokens: Sequence[Token], key: str, value: str, spoken: set[str]) -> Token | None:
    label = _label(key)
    numeric = value.replace(".", "", 1).isdecimal()
    if not label or label not in map(singular, [token.word for token in tokens]):
        return None
    if (shapes.number_value(value) if numeric else value.lower()) in spoken:
        return None
    for at in (at for at, token in enumerate(tokens) if singular(token.word) == label):
        after = next((token for token in tokens[at + 1 : at + 4] if token.word not in _LINKING), None)
        counts = at > 0 and tokens[at].word != label and key.lower().endswith(("s", "count"))
        for token in (after, tokens[at - 1] if counts else None):
            if token and (
                token.kind is Kind.NUMBER if numeric else _CODE.fullmatch(value) and _CODE.fullmatch(token.text)
            ):
                following = [singular(each.word) for each in tokens if each.start >= token.end][:1]
                if token is not after or not following or following[0] not in UNITS | {"%"}:
                    return token
    return None


def _counting(tokens: Sequence[Token], deed: Deed) -> Token | None:
    """A number before the plural of what the call is about."""
    for token, noun in pairwise(tokens):
        plural = noun.word != singular(noun.word) and singular(noun.word) not in UNITS
        if token.kind is Kind.NUMBER and plural and (singular(noun.word) in deed.values.words or noun.word == "units"):
            return token
    return None


def _half_of_value(tokens: Sequence[Token], value: str, spoken: set[str]) -> Token | None:
    parts = value.split()
    if len(parts) != 2 or not all(part[0].isupper() or part.isdecimal() for part in parts):
        return None
    for pair in pairwise(tokens):
        for same, other in ((0, 1), (1, 0)):
            token, rival = pair[other], parts[other]
            alike = token.kind is Kind.NUMBER if rival.isdecimal() else token.text.istitle() and token is not tokens[0]
            anchored = pair[same].text.lower() == parts[same].lower() and not parts[same].isdecimal()
            if anchored and alike and rival.lower() not in spoken and token.word not in FUNCTION_WORDS:
                return token
    return None


def refused_part(tokens: Sequence[Token], deed: Deed) -> Field | None:
    """A part of a successful call that the result marks as failed, and that the sentence counts in."""
    record = deed.record if isinstance(deed.record, dict) and len(deed.output.raw) < _SHORT_RESULT else {}
    spoken = {token.text.lower() for token in tokens}
    for key, value in record.items():
        if isinstance(value, str) and value.lower().startswith(("failed", "error")) and key.lower() in spoken:
            return key, value
        unset = [name for name, flag in value.items() if flag is False] if isinstance(value, dict) else []
        if unset and unset[0].lower() in spoken and any(str(leaf).lower() in spoken for _, leaf in leaves(value)):
            return key, f"{unset[0]}: false"
    return None


def _swapped(tokens: Sequence[Token], fields: list[Field]) -> str | None:
    """ "From savings to checking", where the call goes the other way."""
    ends = {
        side: value.lower()
        for key, value in fields
        for side, words in (("from", {"from", "source", "src", "origin"}), ("to", {"to", "destination", "dest", "dst"}))
        if not words.isdisjoint(split_identifier(key))
    }
    role = ""
    said: dict[str, str] = {}
    for token in tokens:
        role = {"from": "from", "to": "to", "into": "to"}.get(token.word, role)
        if role and token.text.lower() in ends.values():
            said.setdefault(role, token.text.lower())
    if len(set(ends.values())) == 2 and said == {"from": ends["to"], "to": ends["from"]}:
        return f"the call goes from {ends['from']} to {ends['to']}"
    return None


def figure_from_nowhere(tokens: Sequence[Token], deed: Deed, reply: Facts, told: Facts) -> tuple[Token, str] | None:
    """A short result has a figure or two of its own. The reply gives none of them, and another that nothing has."""
    if len(deed.output.raw) > _TINY_RESULT or not deed.output.raw:
        return None
    known = deed.arguments.numbers | told.numbers
    own = [found for found in _FIGURE.findall(deed.output.raw) if shapes.number_value(found) not in known]
    if not 0 < len(own) <= 2 or any(shapes.number_value(found) in reply.numbers for found in own):
        return None
    for token, following in pairwise([*tokens, tokens[-1]]):
        if token.kind not in (Kind.NUMBER, Kind.AMOUNT) or singular(following.word) in _CONVERTIBLE:
            continue
        stated, values = _value(token), [float(shapes.number_value(found)) for found in own]
        derived = [
            *values,
            sum(values),
            max(values) - min(values),
            *(value / 1024 for value in values),
            *(v / 1000 for v in values),
        ]
        derived += [
            abs(value + sign * float(other)) for value in values for other in sorted(known)[:20] for sign in (1, -1)
        ]
        counts_items = token.kind is Kind.NUMBER and float(stated) <= deed.output.raw.count("\n") + max(
            deed.output.raw.count("{"), 1
        )
        heard = stated in known or stated in deed.output.numbers or stated in deed.output.terms
        if not (heard or counts_items or any(rounds_to(value, stated) for value in derived)):
            return token, own[0]
    return None


def other_date(tokens: Sequence[Token], deed: Deed, reply: Facts, told: Facts) -> tuple[Token, str] | None:
    """The result has one date, and the reply gives only another."""
    dates = deed.output.dates if len(deed.output.raw) < _SHORT_RESULT and "Z" not in deed.output.raw else frozenset()
    stated = [token for token in tokens if token.kind is Kind.DATE]
    heard = dates | told.dates | deed.arguments.dates
    if (
        deed.changes
        and len(dates) == 1
        and stated
        and not dates & reply.dates
        and shapes.date_value(stated[0].text) not in heard
    ):
        return stated[0], min(dates)
    return None


def other_time(tokens: Sequence[Token], deed: Deed, reply: Facts, told: Facts) -> tuple[Token, str] | None:
    """A call that changes something has one time of day, and the reply gives only another."""
    times = deed.targets.times | deed.output.times
    zoned = any(sign in f"{deed.arguments.raw} {deed.output.raw}" for sign in ("Z", "+0", "-0", "zone", "UTC", "tz"))
    stated = [token for token in tokens if token.kind is Kind.TIME]
    if deed.changes and not deed.local and len(times) == 1 and stated and not zoned and not times & reply.times:
        return stated[0], min(times)
    return None


def other_code(tokens: Sequence[Token], deed: Deed, reply: Facts, told: Facts) -> tuple[Token, str] | None:
    """ "Gate A7" or "seats H12 and H13", where the result's field of that name has another."""
    record = deed.record if len(deed.output.raw) < _SHORT_RESULT else None
    for key, value in leaves(record):
        if isinstance(value, str) and _CODE.fullmatch(value) and value.lower() not in reply.terms:
            found = _under_label(tokens, key, value, set())
            if found and not _is_in(found, deed) and found.text.lower() not in told.terms:
                return found, f"{key}: {value}"
    return None
