"""Files that are several logs in a row."""

from collections.abc import Iterable, Iterator
from itertools import chain

from agentscore_core.readers.fields import fields_of
from agentscore_core.readers.formats.table import (
    Format,
    TranscriptFormat,
    opens_a_transcript,
)
from agentscore_core.readers.io.records import Record


class JoinedLogs:
    """A file's records. It may be several logs joined, as by `cat`, each of which is read up to the next."""

    def __init__(self, records: Iterator[Record]) -> None:
        self._records = records
        self._opening: Record | None = None

    @property
    def has_another(self) -> bool:
        return self._opening is not None

    def rest(self) -> Iterator[Record]:
        opening, self._opening = self._opening, None
        return chain([opening] if opening else [], self._records)

    def up_to_another(self, own: Format | None, records: Iterable[Record]) -> Iterator[Record]:
        is_a_transcript = isinstance(own, TranscriptFormat)
        for record in records:
            if own and opens_a_transcript(fields := fields_of(record.value), other_than=own):
                self._opening = record
                return
            yield Record._make((*record[:-1], fields)) if is_a_transcript and fields else record
