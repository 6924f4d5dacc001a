"""Regular expressions that are compiled when first used. Compiling all of them would take a tenth of a short run."""

import re
from typing import Any, AnyStr, cast


def regex(source: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    return cast(re.Pattern[AnyStr], _Pattern(source, flags))


class _Method:
    """Having no `__set__`, it is asked once: after that the instance has the compiled pattern's own method."""

    def __set_name__(self, _: type, name: str) -> None:
        self._name = name

    def __get__(self, instance: "_Pattern", _: type) -> Any:
        method = getattr(re.compile(instance.pattern, instance.flags), self._name)
        setattr(instance, self._name, method)
        return method


class _Pattern:
    search, match, fullmatch, findall, finditer, split, sub, subn = (_Method() for _ in range(8))

    def __init__(self, pattern: str | bytes, flags: int) -> None:
        self.pattern, self.flags = pattern, flags
