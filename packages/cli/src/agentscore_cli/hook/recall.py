"""What is kept of transcripts from one stop to the next, in memory only."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from agentscore_core.engine.glance import KnownDeeds
from agentscore_core.readers.stops import KnownLines

_MOST_TRANSCRIPTS = 8
_MOST_BYTES = 50 * 2**20  # of their text, together


class _Known(NamedTuple):
    lines: KnownLines
    deeds: KnownDeeds

    @property
    def size(self) -> int:
        """The results of calls are in the lines, unless the host saved them in files of their own."""
        return max(self.lines.size, self.deeds.size)


_recent: dict[Path, _Known] = {}


@contextmanager
def recalling(transcript: Path) -> Iterator[KnownDeeds]:
    """Within this, the lines that the transcript had at its last stop are not parsed again."""
    known = _recent.pop(transcript, _Known(KnownLines(_MOST_BYTES), KnownDeeds()))
    try:
        with known.lines.in_use():
            yield known.deeds
    finally:
        if known.size <= _MOST_BYTES:
            _recent[transcript] = known
        while len(_recent) > _MOST_TRANSCRIPTS or sum(each.size for each in _recent.values()) > _MOST_BYTES:
            del _recent[next(iter(_recent))]
