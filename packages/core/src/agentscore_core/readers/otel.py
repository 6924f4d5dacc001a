"""otel."""

from collections.abc import Iterator
from pathlib import Path

from agentscore_core.readers.builder import Transcript
from agentscore_core.readers.fields import Fields, fields_of, items_of
from agentscore_core.readers.records import FormatError
from agentscore_core.session import Session


def matches(fields: Fields) -> bool:
    traces = items_of(fields.get("data") or fields.get("batches"))
    if traces and fields_of(traces[0]).keys() & {"spans", "scopespans", "instrumentationlibraryspans"}:
        return True
    return "resourcespans" in fields or {"spanid", "attributes"} <= fields.keys()


def read(transcript: Transcript, path: Path | None) -> Iterator[Session]:
    raise FormatError("AgentScore does not read this format yet")
