"""The files that a command is to read."""

import marshal
import os
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

from agentscore_cli.checking.occurrences import Occurrences

_NAMES_A_BLOCK = 1000


class FileList:
    """Distinct files, in order. There may be millions, with names much alike, so they are kept compressed."""

    def __init__(self, files: Iterable[str]) -> None:
        """A file that is named twice, or named inside a named folder, counts once."""
        self._blocks: list[bytes] = []
        self._last: list[str] = []
        seen, real_folder = Occurrences(), lru_cache(maxsize=64)(os.path.realpath)
        for file in files:
            if seen.add(_real_path(file, real_folder)) == 1:
                self._last.append(file)
            if len(self._last) == _NAMES_A_BLOCK:
                self._blocks.append(zlib.compress(marshal.dumps(self._last), 1))
                self._last = []

    def __len__(self) -> int:
        return len(self._blocks) * _NAMES_A_BLOCK + len(self._last)

    def __iter__(self) -> Iterator[str]:
        for block in self._blocks:
            yield from marshal.loads(zlib.decompress(block))
        yield from self._last


def _real_path(file: str, real_folder: Callable[[str], str]) -> str:
    """Resolving each file's folder anew would take longer than finding the files."""
    if file == "-":
        return file
    if os.name != "posix" or os.path.islink(file):  # noqa: PTH114
        return os.path.realpath(file)
    folder, name = os.path.split(file)
    return os.path.join(real_folder(folder), name)  # noqa: PTH118
