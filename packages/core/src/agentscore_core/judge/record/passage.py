"""A message, a rule file or a call, which can be written at any scale."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from types import MappingProxyType
from typing import NamedTuple

from agentscore_core.judge.record.digest import Cues, Digest, Marks
from agentscore_core.presentation.transcript.pieces import BRIEF, Piece
from agentscore_core.presentation.transcript.quoting import estimate_tokens

_STEPS = 8  # of the search for the largest scale


class Share(NamedTuple):
    """How much of a text is shown, and what is kept first."""

    characters: int  # at the smallest scale; at least 1, so that some scale shows all
    marks: Marks = MappingProxyType({})
    ends_matter: bool = True


@dataclass(eq=False)
class Passage(Piece):
    text_share: Share | None = None  # None for a text that is never cut
    result_share: Share | None = None
    cues: Cues = field(default_factory=dict)
    start: int = 0  # of this part, in a message too long for one request
    closes: bool = False  # a report, or the silent end of a turn
    is_scored: bool = True
    file: str = ""  # where rules come from

    def write(self, length: int | None = None, words: Sequence[str] = ()) -> str:
        """A `length` of `BRIEF` is the smallest scale."""
        text, result = (
            digest.within(share.characters * length // BRIEF) if share and length else whole
            for whole, share, digest in self._parts
        )
        label = f' id="{self.label}"' if self.label else ""
        result = "" if self.result is None else f"<result>{result}</result>"
        return f"<{self.tag}{label}{self.attributes}>{text}{result}</{self.tag}>"

    def focused(self, cues: Cues, characters: int) -> "Passage":
        """A copy for another question, of which about so many characters are shown at the smallest scale."""
        copy = replace(self, text_share=Share(characters), result_share=Share(characters), cues=cues)
        copy.place = self.place
        return copy

    @cached_property
    def _parts(self) -> list[tuple[str, Share | None, Digest]]:
        parts = (self.text, self.text_share), (self.result or "", self.result_share)
        return [
            (text, share, Digest(text, marks, self.cues, ends_matter=ends_matter))
            for text, share in parts
            for _, marks, ends_matter in [share or Share(0)]
        ]


def written_within(passages: Sequence[Passage], tokens: int, largest: int) -> dict[Passage, str]:
    """All at one scale: the largest that fits `tokens`, or else the smallest."""
    best, low, high = {passage: passage.brief for passage in passages}, 1.0, float(largest)
    if sum(passage.brief_tokens for passage in passages) >= tokens:
        return best
    scale = high
    for _ in range(_STEPS):
        texts = {passage: passage.write(int(BRIEF * scale)) for passage in passages}
        if estimate_tokens("\n".join(texts.values())) > tokens:
            high = scale
        elif scale == largest:
            return texts
        else:
            best, low = texts, scale
        scale = (low * high) ** 0.5
    return best
