"""Python objects as the JSON values that a log of them would hold. No framework is imported, and nothing is changed."""

import dataclasses
import io
from collections.abc import Collection, Iterator, Mapping
from datetime import date, time
from enum import Enum
from types import SimpleNamespace
from typing import Any

from pydantic import BaseModel, RootModel

from agentscore_core.readers.builder import MAX_SESSION_SIZE
from agentscore_core.readers.io.records import MAX_NESTING, FormatError, tidy

_VALUE_SIZE = 64  # What any value counts for, so that a list that holds itself many times over meets the limit soon.
_LONGEST_BYTES = 2**24


class Copier:
    """Copies the messages of one session, up to the size that a session may have."""

    def __init__(self) -> None:
        self._size = 0

    def copy(self, value: Any, depth: int = 0) -> Any:
        self._size += _VALUE_SIZE + (len(value) if isinstance(value, str) else 0)
        if self._size > MAX_SESSION_SIZE:
            raise FormatError(f"too large: one session may have up to {MAX_SESSION_SIZE // 2**20} MB")
        if depth > MAX_NESTING:
            raise FormatError(f"it holds itself, or is nested more than {MAX_NESTING} levels deep")
        if value is None or type(value) in (str, int, float, bool):
            return tidy(value)
        if isinstance(value, Mapping):
            return {self._key(key): self.copy(item, depth + 1) for key, item in value.items()}
        if type(value) in (list, tuple):
            return [self.copy(item, depth + 1) for item in value]
        return self.copy(_simpler(value), depth + 1)

    def _key(self, key: Any) -> str:
        return str(self.copy(key.value if isinstance(key, Enum) else key if isinstance(key, str) else str(key)))


def _simpler(value: Any) -> Any:
    """One step nearer to JSON."""
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, RootModel):
        return value.root
    if isinstance(value, BaseModel):
        return dict(value)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name, None) for field in dataclasses.fields(value)}
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, bytes | bytearray | memoryview):
        return _text_in(bytes(value))
    if isinstance(value, io.IOBase):
        return None
    if isinstance(value, Iterator):
        raise FormatError("it holds an iterator, which reading would use up; make that a list")
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, Collection):
        return list(value)
    if isinstance(value, SimpleNamespace):
        return vars(value)
    return str(value)


def _text_in(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return ""
