"""Remembering what pure functions returned.

The same system prompt, command and output recur across sessions, and a growing session is scored again and again.
"""

import sys
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any, TypeVar, cast

_Function = TypeVar("_Function", bound=Callable[..., Any])
_MOST_ENTRIES = 2048  # however short their texts, since a result weighs something too


def remembered(characters: int, size: Callable[..., int] = len) -> Callable[[_Function], _Function]:
    """Like `lru_cache`, but bounded by the `size` of the arguments, since one text may outweigh thousands.

    What has not been asked for while `characters` more, or a few thousand entries, came in is forgotten.
    Callers must not change a result.
    """

    def decorate(function: _Function) -> _Function:
        recent: dict[Any, Any] = {}
        older: dict[Any, Any] = {}
        held = 0

        @wraps(function)
        def recall(*arguments: Any) -> Any:
            nonlocal recent, older, held
            if (found := recent.get(arguments)) is not None:
                return found
            if (found := older.get(arguments)) is None:
                found = function(*arguments)
            if held > characters or len(recent) >= _MOST_ENTRIES:
                recent, older, held = {}, recent, 0
            recent[arguments] = found
            held += size(*arguments)
            return found

        return cast(_Function, recall)

    return decorate


if TYPE_CHECKING or sys.version_info >= (3, 12):
    from functools import cached_property as cached_property
else:

    class cached_property:
        """Before Python 3.12 the standard one takes a lock, which costs more than most of our properties."""

        def __init__(self, compute: Callable[[Any], Any]) -> None:
            self._compute = compute

        def __get__(self, instance: Any, owner: type | None = None) -> Any:
            if instance is None:
                return self
            value = instance.__dict__[self._compute.__name__] = self._compute(instance)
            return value
