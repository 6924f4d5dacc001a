"""Ranking a session's pieces for a question. After one pass over the session, that costs only as much as is shown."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from heapq import merge
from itertools import chain

from agentscore_core.presentation.transcript.pieces import Piece, words_of


class Relevance:
    def __init__(self, pieces: Sequence[Piece]) -> None:
        self._last_reply = next((piece for piece in reversed(pieces) if piece.tag == "reply"), None)
        self._all = sorted(pieces, key=self._standing, reverse=True)  # Every list here is in this order.
        self._prompts = [piece for piece in self._all if piece.tag == "user"]
        self._by_turn: dict[int, list[Piece]] = defaultdict(list)
        self._by_word: dict[str, list[Piece]] = defaultdict(list)
        for piece in self._all:
            self._by_turn[piece.turn].append(piece)
            for word in piece.words:
                self._by_word[word].append(piece)

    def weights(self, focus: str) -> dict[str, float]:
        """Of the words of `focus` that the session has, the rarest first."""
        counts = sorted((len(self._by_word[word]), word) for word in words_of(focus) if word in self._by_word)
        return {word: math.log((len(self._all) + 1) / count) for count, word in counts}

    def ranked(
        self, tokens: int, weights: dict[str, float], turns: Collection[int], needed: Collection[Piece]
    ) -> list[Piece]:
        """The best first. Each way of mattering puts forward as many pieces as could fill `tokens`."""
        in_turns = merge(*(self._by_turn.get(turn, ()) for turn in turns), key=self._standing, reverse=True)
        by_words = chain.from_iterable(self._by_word[word] for word in weights)
        sources = in_turns if turns else self._prompts, by_words, self._all
        wanted = frozenset(weights)
        pieces = {*needed, *(piece for source in sources for piece in _enough(source, tokens))}
        overlaps = {piece: math.fsum(map(weights.__getitem__, piece.words & wanted)) for piece in pieces}
        best = max(overlaps.values(), default=0) or 1

        def relevance(piece: Piece) -> tuple[bool, float, int]:
            is_own = piece.turn in turns
            frames = self._frames_the_rest(piece) or (piece.tag == "user" and (is_own or not turns))
            return piece in needed, 3 * overlaps[piece] / best + 3 * is_own + 2 * frames + piece.stands_out, piece.place

        return sorted(pieces, key=relevance, reverse=True)

    def _frames_the_rest(self, piece: Piece) -> bool:
        return piece.tag == "system" or piece is self._last_reply

    def _standing(self, piece: Piece) -> tuple[bool, bool, int]:
        """How much a piece matters, whatever the question."""
        return self._frames_the_rest(piece), piece.stands_out, piece.place


def _enough(pieces: Iterable[Piece], tokens: int) -> Iterator[Piece]:
    seen: set[Piece] = set()
    for piece in pieces:
        if piece not in seen:
            seen.add(piece)
            yield piece
            if (tokens := tokens - piece.brief_tokens) < 0:
                return
