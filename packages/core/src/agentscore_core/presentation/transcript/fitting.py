"""Fitting a session into a number of tokens, by shortening and then leaving out what matters least."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from agentscore_core.presentation.transcript.pieces import BRIEF, Piece
from agentscore_core.presentation.transcript.quoting import estimate_tokens
from agentscore_core.presentation.transcript.relevance import Relevance

GAP_TOKENS = 16  # for the mark of what is left out after a piece
_SHARE_FOR_BRIEFS = 0.7  # the rest is kept for showing the most relevant pieces at length
_MOST_RELEVANT = 8
_MOST_WORDS = 12


@dataclass(frozen=True, slots=True)
class Transcript:
    text: str
    shown: Collection[Piece]  # in the session's order
    shortened: int = 0
    omitted: int = 0
    omitted_calls: int = 0

    @property
    def cut(self) -> str:
        """What was lost, in words; empty if nothing was."""
        calls, messages = self.omitted_calls, self.omitted - self.omitted_calls
        counts = {"texts shortened": self.shortened, "calls left out": calls, "messages left out": messages}
        return ", ".join(f"{name}: {count:,}" for name, count in counts.items() if count)


class Fitter:
    """Fits one session for any number of questions. What they have in common is worked out once."""

    def __init__(self, pieces: Sequence[Piece]) -> None:
        self._pieces = pieces
        self._positions = {piece: position for position, piece in enumerate(pieces)}
        self._calls_before = [0, *accumulate(int(piece.tag == "call") for piece in pieces)]
        self._characters = sum(len(piece.text) + len(piece.result or "") for piece in pieces)

    @cached_property
    def brief_tokens(self) -> int:
        """What the session takes with every piece in its shortest form."""
        return sum(piece.brief_tokens for piece in self._pieces)

    def fit(
        self, tokens: int, focus: str = "", turns: Collection[int] = (), needed: Collection[Piece] = ()
    ) -> Transcript:
        """What is `needed` is kept first; then what shares rare words with `focus`, is in `turns`, asks or changes."""
        if self._characters <= tokens * 3 and self._whole[1] <= tokens:
            return Transcript(self._whole[0], self._positions)
        weights = self._relevance.weights(focus)
        ranked = self._relevance.ranked(tokens, weights, turns, needed)
        texts = _share_out(ranked, tokens, list(weights)[:_MOST_WORDS], all_fit=self.brief_tokens <= tokens)
        shown = {piece: texts[piece] for piece in sorted(texts, key=self._positions.__getitem__)}
        return Transcript(
            "\n".join(self._lines(shown)),
            shown,
            shortened=sum("<cut " in text for text in shown.values()),
            omitted=len(self._pieces) - len(shown),
            omitted_calls=self._calls_before[-1] - sum(piece.tag == "call" for piece in shown),
        )

    @cached_property
    def _whole(self) -> tuple[str, int]:
        text = "\n".join(piece.write() for piece in self._pieces)
        return text, estimate_tokens(text)

    @cached_property
    def _relevance(self) -> Relevance:
        return Relevance(self._pieces)

    def _lines(self, shown: dict[Piece, str]) -> Iterator[str]:
        start = 0
        for piece, text in shown.items():
            if (position := self._positions[piece]) > start:
                yield self._gap(start, position)
            yield text
            start = position + 1
        if start < len(self._pieces):
            yield self._gap(start, len(self._pieces))

    def _gap(self, start: int, end: int) -> str:
        calls = self._calls_before[end] - self._calls_before[start]
        return f"<omitted calls={calls} messages={end - start - calls}/>"


def _share_out(ranked: list[Piece], tokens: int, words: list[str], *, all_fit: bool) -> dict[Piece, str]:
    """Show as many pieces as fit in brief, lengthen the most relevant, and fill what is left with more briefs."""
    shown: dict[Piece, str] = {}
    share, gap = (tokens, 0) if all_fit else (int(tokens * _SHARE_FOR_BRIEFS), GAP_TOKENS)
    left = _add_briefs(shown, ranked, share, gap) + tokens - share - gap
    _add_briefs(shown, ranked, _lengthen(shown, left, words), gap)
    return shown


def _add_briefs(shown: dict[Piece, str], ranked: list[Piece], left: int, gap: int) -> int:
    for piece in ranked:
        if piece.brief_tokens + gap <= left and piece not in shown:
            shown[piece], left = piece.brief, left - piece.brief_tokens - gap
    return left


def _lengthen(shown: dict[Piece, str], left: int, words: list[str]) -> int:
    """In rounds, the most relevant first and furthest."""
    growing, length = [piece for piece in shown if "<cut " in shown[piece]], BRIEF
    while growing:
        length, still = length * 2, []
        for rank, piece in enumerate(growing):
            longer = piece.write(length * 2 if rank < _MOST_RELEVANT else length, words)
            if (cost := estimate_tokens(longer) - estimate_tokens(shown[piece])) <= left:
                shown[piece], left = longer, left - cost
                still += [piece] if "<cut " in longer else []
        growing = still
    return left
