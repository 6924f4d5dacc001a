"""Results as JSON, written as they come. It is ASCII, so it is the same in every locale and safe in a terminal."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any, TextIO

from agentscore_core import Result

_NOT_ASCII = re.compile(r"[^\x00-\x7e]+")


def write_jsonl(lines: Iterable[str], stream: TextIO) -> None:
    for line in lines:
        stream.write(line + "\n")
        stream.flush()


def write_json(objects: Iterator[str], stream: TextIO, alone: Callable[[], bool]) -> None:
    """An array; or one object, if there proves to be one result and `alone()` then holds."""
    first = list(islice(objects, 2))
    if len(first) == 1 and alone():
        print(first[0], file=stream, flush=True)
        return
    stream.write("[")
    for index, text in enumerate(chain(first, objects)):
        stream.write((",\n  " if index else "\n  ") + text.replace("\n", "\n  "))
    print("\n]" if first else "]", file=stream, flush=True)


def compact(result: Result) -> str:
    return _quickly(result, None) or json.dumps(result.model_dump(mode="json"), separators=(",", ":"))


def indented(result: Result) -> str:
    return _quickly(result, 2) or json.dumps(result.model_dump(mode="json"), indent=2)


def _quickly(result: Result, indent: int | None) -> str | None:
    """The same text as `json` gives, several times sooner. None where pydantic would write it differently."""
    calls = [*(match.actual for match in result.matched), *result.unexpected, *(v.action for v in result.violations)]
    confidences = [match.confidence for match in result.matched]
    if _has_exponent([confidences, result.metadata, *(call.params for call in calls)]):
        return None
    with suppress(ValueError):  # A lone surrogate.
        text = result.model_dump_json(indent=indent)
        if text.isascii() and "\x7f" not in text:
            return text
        return _NOT_ASCII.sub(lambda found: json.dumps(found[0])[1:-1], text)
    return None


def _has_exponent(value: Any) -> bool:
    if isinstance(value, float):
        return not (value == 0 or 1e-4 <= abs(value) < 1e15)
    if isinstance(value, dict):
        return any(map(_has_exponent, value.values()))
    return isinstance(value, list | tuple) and any(map(_has_exponent, value))
