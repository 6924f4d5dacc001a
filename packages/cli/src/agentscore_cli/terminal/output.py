"""Where a report goes."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from agentscore_cli.exits import CommandError


@contextmanager
def open_output(path: str | None, inputs: Iterable[str] = ()) -> Iterator[TextIO]:
    """The file of `-o`, or standard output. Open it before the work, so that a bad path costs no time."""
    if path is None or path == "-":
        yield sys.stdout
        return
    if not path:
        raise CommandError("the path after -o is empty")
    if any(_is_same_file(path, each) for each in inputs):
        raise CommandError(f"{path}: it is one of the logs to read, so it was not overwritten", "Choose another -o.")
    try:
        if not os.path.lexists(Path(path).parent):
            Path(path).parent.mkdir(parents=True)
        with open(path, "w", encoding="utf-8", errors="backslashreplace", newline="\n") as stream:  # noqa: PTH123
            yield stream
    except BrokenPipeError:
        raise
    except OSError as error:
        raise CommandError(f"{error.filename or path}: {(error.strerror or str(error)).lower()}") from None


def _is_same_file(path: str, other: str) -> bool:
    with suppress(OSError):
        return Path(path).samefile(other)
    return False
