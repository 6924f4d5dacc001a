"""Inputs that may be logs, or results that `check -f json` or `-f jsonl` saved."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from typing import BinaryIO

from pydantic import ValidationError
from pydantic_core import from_json

from agentscore_cli.inputs.sessions import STDIN, Inputs, raw_stdin
from agentscore_cli.terminal.screen import Screen
from agentscore_core import Result, SessionError
from agentscore_core.batch.pieces import Piece, file_size
from agentscore_core.readers.io.compression import GZIP, ZSTD, unpacked
from agentscore_core.readers.io.loading import cause_of, split_stream
from agentscore_core.readers.io.records import FormatError, peek, read_records

_HEAD = 2**17
# The first keys of a result: as it is written, and after a tool has sorted them.
_SIGNS = ({"truthfulness", "matched"}, {"claims", "coverage"})


class LogsOrResults(Inputs):
    """Its sessions are those of the logs. Saved results go to `keep` on the way, each with the name of its file."""

    def __init__(
        self, path: str, stderr: Screen, input_format: str | None, keep: Callable[[Result, str], None]
    ) -> None:
        super().__init__([path], stderr, last=False, input_format=input_format)
        self._keep = keep

    def _split(self, file: str, whole_files: bool) -> Iterator[Piece]:
        name, is_stream = STDIN if file == "-" else file, file == "-" or file_size(file) is None
        if file == "-" and not sys.stdin:
            yield from super()._split(file, whole_files)
            return
        try:
            with _opened(file) as opened:
                head, stream = _head_of(opened)
                if _holds_results(head):
                    yield from self._read_results(stream, name)
                    return
                if is_stream:  # It can't be opened again.
                    yield from split_stream(stream, name, self._input_format)
                    return
        except (OSError, FormatError) as error:
            yield SessionError(name, cause_of(error))
            return
        yield from super()._split(file, whole_files)

    def _read_results(self, stream: BinaryIO, name: str) -> Iterator[SessionError]:
        for record in read_records(stream):
            if record.error:
                yield SessionError(name, record.error, record.line)
                continue
            is_array = isinstance(record.value, list)
            for number, value in enumerate(record.value if is_array else [record.value], 1):
                try:
                    self._keep(Result.model_validate(value), name)
                except ValidationError as error:
                    yield SessionError(name, f"item {number}: " * is_array + _fault(error), record.line)


def _opened(file: str) -> AbstractContextManager[BinaryIO]:
    return nullcontext(raw_stdin()) if file == "-" else Path(file).open("rb")


def _head_of(stream: BinaryIO) -> tuple[bytes, BinaryIO]:
    head, stream = peek(stream, _HEAD)
    return peek(unpacked(stream, head), _HEAD) if head.startswith((GZIP, ZSTD)) else (head, stream)


def _holds_results(head: bytes) -> bool:
    text = head.decode(json.detect_encoding(head), "replace")
    with suppress(ValueError):
        first = from_json(text[text.index("{") :], allow_partial=True)
        return any(first.keys() >= keys for keys in _SIGNS)
    return False


def _fault(error: ValidationError) -> str:
    faults = {".".join(map(str, each["loc"])): each["msg"] for each in error.errors()}
    if "schema_version" in faults:
        return "the result has a schema_version that this release can't read; upgrade agentscore"
    field, message = next(iter(faults.items()))
    return f"not a result: {field and f'{field}: '}{message[0].lower()}{message[1:]}"
