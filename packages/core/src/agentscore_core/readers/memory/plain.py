"""Python objects as the JSON values that a log of them would hold. No framework is imported, and nothing is changed."""

import dataclasses
import io
from collections.abc import Collection, Iterator, Mapping, Set
from datetime import date, time
from enum import Enum
from itertools import islice
from numbers import Integral, Real
from types import SimpleNamespace
from typing import Any

from pydantic import BaseModel

from agentscore_core.readers.io.records import MAX_NESTING, MAX_VALUE_SIZE, FormatError, tidy

_VALUE_SIZE = 128  # About what a value takes in memory, so that endless small ones soon meet the limit too.
_MOST_BITS = 4096
_EXPORTS = ("to_dict", "tolist", "dict")  # of Google's and pandas' objects, of arrays, and of pydantic 1's models


class Copier:
    """Copies the messages of one session, up to the size that one JSON document may have."""

    def __init__(self) -> None:
        self._size = 0

    def copy(self, value: Any, depth: int = 0) -> Any:
        """Raises `FormatError`."""
        kind = type(value)
        self._size += _VALUE_SIZE + (len(value) if kind is str else 0)
        if self._size > MAX_VALUE_SIZE:
            raise FormatError(f"too large: the messages may have up to {MAX_VALUE_SIZE // 2**20} MB")
        if depth > MAX_NESTING:
            raise FormatError(f"it holds itself, or is nested more than {MAX_NESTING} levels deep")
        if kind is int and value.bit_length() > _MOST_BITS:
            raise FormatError("a number is too long")
        if value is None or kind in (str, int, float, bool):
            return tidy(value)
        if kind is dict:
            return {str(self.copy(key, depth + 1)): self.copy(item, depth + 1) for key, item in value.items()}
        if kind in (list, tuple):
            return [self.copy(item, depth + 1) for item in value]
        try:
            simpler = _simpler(value)
        except FormatError:
            raise
        except Exception as error:  # An object's own code may raise anything, and its message may hold a secret.
            raise FormatError(f"reading its {kind.__name__} raised {type(error).__name__}") from error
        return self.copy(simpler, depth + 1)


def _simpler(value: Any) -> Any:
    """One step nearer to JSON."""
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, BaseModel):  # The SDKs build theirs unchecked, so a field may not have its declared type.
        return value.model_dump(warnings=False)
    if isinstance(value, type):
        return value.__name__
    if dataclasses.is_dataclass(value):
        return _public({field.name: getattr(value, field.name, None) for field in dataclasses.fields(value)})
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, io.IOBase):  # an upload
        return None
    if isinstance(value, Iterator):
        raise FormatError("it holds an iterator, which reading would use up; make that a list")
    if (scalar := _scalar(value)) is not None:
        return scalar
    if export := next(filter(callable, (getattr(value, name, None) for name in _EXPORTS)), None):
        return export()
    if isinstance(value, Set):
        return sorted(value, key=str)
    if isinstance(value, Collection):
        return list(islice(value, MAX_VALUE_SIZE // _VALUE_SIZE))  # A lazy one may be longer than memory.
    has_no_text = all(getattr(type(value), name) is getattr(object, name) for name in ("__str__", "__repr__"))
    if has_no_text or isinstance(value, SimpleNamespace) or hasattr(value, "role"):
        return _public(getattr(value, "__dict__", {})) or type(value).__name__
    return str(value)


def _scalar(value: Any) -> str | float | None:
    if isinstance(value, str):
        return "".join([value, ""])  # of the plain type, whatever a subclass prints
    if isinstance(value, Real):
        return int(value) if isinstance(value, Integral) else float(value)
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, BaseException):
        return f"{type(value).__name__}: {value}"
    if isinstance(value, bytes | bytearray | memoryview):
        try:
            return str(value, "utf-8")
        except UnicodeDecodeError:  # media, of which no reader takes anything
            return ""
    return None


def _public(attributes: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in attributes.items() if not name.startswith("_")}
