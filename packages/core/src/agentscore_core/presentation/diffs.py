"""Diffs as lists of lines: made by comparing two texts, and masked. Time grows in step with size."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

_MOST_PAIRS = 10_000  # of lines that difflib compares at once; its time grows faster than their number
_DEEPEST = 4

Sign = Literal["+", "-", " ", "@"]


class Line(NamedTuple):
    sign: Sign  # "@" starts a hunk, and its text says where
    text: str


def compare(old: str, new: str) -> list[Line]:
    """Every line of both texts."""
    both_end_a_line = all(text[-1:] in ("", "\n") for text in (old, new))
    before, after = (text.split("\n")[: -1 if both_end_a_line or not text else None] for text in (old, new))
    return list(_compared(before, after, _DEEPEST))


def as_hunks(hunks: list[list[Line]]) -> list[Line]:
    return [line for hunk in hunks for line in (Line("@", ""), *hunk)][1:]


def sides(lines: list[Line]) -> list[str]:
    """The text before, and the text after."""
    return ["\n".join(line.text for line in lines if line.sign != other) for other in "+-"]


def masked(lines: list[Line], mask: Callable[[str], str]) -> list[Line]:
    """Each side is masked whole, since a key spans lines, and a diff puts signs and other lines between them."""
    texts = sides(lines)
    if (hidden := list(map(mask, texts))) == texts:
        return lines
    old, new = (iter(text.split("\n")) for text in hidden)
    shown = []
    for sign, text in lines:
        before, after = text if sign == "+" else next(old), text if sign == "-" else next(new)
        shown.append(Line(sign, "".join("*" if a != b else a for a, b in zip(before, after, strict=True))))
    return shown


def _compared(old: list[str], new: list[str], depth: int) -> Iterator[Line]:
    start = shared_start(old, new)
    end = shared_start(old[start:][::-1], new[start:][::-1])
    yield from (Line(" ", text) for text in old[:start])
    yield from _differing(old[start : len(old) - end], new[start : len(new) - end], depth)
    yield from (Line(" ", text) for text in old[len(old) - end :])


def _differing(old: list[str], new: list[str], depth: int) -> Iterator[Line]:
    if old and new and len(old) * len(new) <= _MOST_PAIRS:
        for tag, i, old_end, j, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
            yield from (Line(" " if tag == "equal" else "-", text) for text in old[i:old_end])
            yield from (Line("+", text) for text in new[j:new_end] if tag != "equal")
    elif depth and (anchors := _anchors(old, new)):
        i = j = 0
        for old_at, new_at in anchors:
            yield from _compared(old[i:old_at], new[j:new_at], depth - 1)
            yield Line(" ", old[old_at])
            i, j = old_at + 1, new_at + 1
        yield from _compared(old[i:], new[j:], depth - 1)
    else:
        yield from (Line("-", text) for text in old)
        yield from (Line("+", text) for text in new)


def _anchors(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    """As in patience diff: the places of the most lines that each side has once, and in the same order."""
    in_old, in_new = Counter(old), Counter(new)
    places = {text: at for at, text in enumerate(new) if in_old[text] == in_new[text] == 1}
    pairs = [(at, places[text]) for at, text in enumerate(old) if text in places]
    tops: list[int] = []  # for each length of chain, the pair that ends one earliest
    previous: list[int] = []
    for index, (_, place) in enumerate(pairs):
        pile = bisect_left(tops, place, key=lambda top: pairs[top][1])
        previous.append(tops[pile - 1] if pile else -1)
        tops[pile : pile + 1] = [index]
    chain, index = [], tops[-1] if tops else -1
    while index >= 0:
        chain.append(pairs[index])
        index = previous[index]
    return chain[::-1]


def shared_start(one: Sequence[str], other: Sequence[str]) -> int:
    """How many lines, or characters, they begin with alike."""
    differing = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))
