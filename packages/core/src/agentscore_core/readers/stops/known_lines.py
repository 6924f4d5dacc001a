"""Reading a log again as it grows, and parsing only what is new."""

from collections.abc import Iterator
from contextlib import contextmanager

from agentscore_core.readers.io.records import Record, line_parser, parse_bytes


class KnownLines:
    """Lines are known by their bytes, so a log may be rewritten too. Readers must not change a record's value."""

    def __init__(self, most_bytes: int) -> None:
        self.size = 0  # of the lines last read, kept or not
        self._most_bytes = most_bytes
        self._earlier: dict[tuple[int, bytes], Record] = {}
        self._read: dict[tuple[int, bytes], Record] = {}

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """For every file that is read meanwhile, subagents' logs among them. Lines that are not read are forgotten."""
        self._earlier, self._read, self.size = self._read, {}, 0
        token = line_parser.set(self._parse)
        try:
            yield
        finally:
            line_parser.reset(token)
            self._earlier = {}

    def _parse(self, line: int, data: bytes) -> Record | None:
        key = line, data
        if record := self._read.get(key):
            return record
        record = self._earlier.pop(key, None) or parse_bytes(line, data)
        if record:
            self.size += len(data)
            if self.size <= self._most_bytes:
                self._read[key] = record
        return record
