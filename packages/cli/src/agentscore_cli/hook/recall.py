"""What is kept of transcripts from one stop to the next, in memory only."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from agentscore_core.engine.glance import KnownDeeds
from agentscore_core.readers.stops import KnownLines

_MOST_TRANSCRIPTS = 8
_MOST_BYTES = 50 * 2**20  # of their lines, together

_recent: dict[Path, tuple[KnownLines, KnownDeeds]] = {}


@contextmanager
def recalling(transcript: Path) -> Iterator[KnownDeeds]:
    """Within this, the lines that the transcript had at its last stop are not parsed again."""
    lines, deeds = _recent.pop(transcript, (KnownLines(_MOST_BYTES), KnownDeeds()))
    try:
        with lines.in_use():
            yield deeds
    finally:
        if lines.size <= _MOST_BYTES:
            _recent[transcript] = lines, deeds
        while len(_recent) > _MOST_TRANSCRIPTS or sum(each.size for each, _ in _recent.values()) > _MOST_BYTES:
            del _recent[next(iter(_recent))]
