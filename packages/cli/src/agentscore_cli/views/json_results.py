"""Results as JSON, written as they come. It is ASCII, so it is the same in every locale and safe in a terminal."""

import json
from collections.abc import Callable, Iterator
from itertools import chain, islice
from textwrap import indent
from typing import TextIO

from agentscore_core import Result


def write_jsonl(results: Iterator[Result], stream: TextIO) -> None:
    for result in results:
        print(json.dumps(result.model_dump(mode="json"), separators=(",", ":")), file=stream, flush=True)


def write_json(results: Iterator[Result], stream: TextIO, alone: Callable[[], bool]) -> None:
    """An array; or one object, if there proves to be one result and `alone()` then holds."""
    first = list(islice(results, 2))
    if len(first) == 1 and alone():
        print(_indented(first[0]), file=stream, flush=True)
        return
    stream.write("[")
    for index, result in enumerate(chain(first, results)):
        stream.write((",\n" if index else "\n") + indent(_indented(result), "  "))
    print("\n]" if first else "]", file=stream, flush=True)


def _indented(result: Result) -> str:
    return json.dumps(result.model_dump(mode="json"), indent=2)
