"""Dataclasses that only the type checker holds frozen.

A dataclass that guards itself takes four times as long to make, and several times as long to define, and the engine
has some forty of them.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any, TypeVar, dataclass_transform

_Class = TypeVar("_Class", bound=type)


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def frozen(*, eq: bool = True, kw_only: bool = False, slots: bool = True) -> Callable[[_Class], _Class]:
    def define(cls: Any) -> Any:
        cls.__repr__ = _shown
        return dataclass(cls, repr=False, eq=eq, unsafe_hash=eq, kw_only=kw_only, slots=slots)

    return define


def _shown(self: Any) -> str:
    parts = (f"{each.name}={getattr(self, each.name)!r}" for each in fields(self) if each.repr)
    return f"{type(self).__name__}({', '.join(parts)})"
