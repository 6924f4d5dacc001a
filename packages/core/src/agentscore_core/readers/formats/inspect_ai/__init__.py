"""Inspect AI's evaluation logs, as JSON or as `.eval` archives. Each sample of each epoch is a session.

So is a list of its `ChatMessage`s.
"""

from collections.abc import Iterator

from agentscore_core.model.session import Session
from agentscore_core.readers.fields import Fields, fields_of, items_of
from agentscore_core.readers.formats.inspect_ai.archive import read_archive
from agentscore_core.readers.formats.inspect_ai.chat_messages import are_chat_messages
from agentscore_core.readers.formats.inspect_ai.sample import NO_SAMPLES, read_messages, read_sample
from agentscore_core.readers.io.records import FormatError

__all__ = ["matches", "read", "read_archive", "read_sample"]


def matches(fields: Fields) -> bool:
    is_log = isinstance(fields.get("eval"), dict) and "messages" not in fields
    return (
        (is_log and not fields.keys().isdisjoint(("samples", "plan")))
        or _is_sample(fields)
        or are_chat_messages(fields)
    )


def _is_sample(fields: Fields) -> bool:
    """A sample that was taken out of its log."""
    return fields.keys() >= {"epoch", "input", "target", "messages"}


def read(fields: Fields) -> Iterator[Session]:
    """A bad sample is reported after the good ones, so that it costs none of them."""
    if "messages" in fields and not _is_sample(fields):
        yield read_messages(fields)
        return
    samples = [fields] if _is_sample(fields) else items_of(fields.get("samples"))
    if not samples:
        raise FormatError(NO_SAMPLES)
    errors = []
    for number, sample in enumerate(samples, 1):
        try:
            yield read_sample(fields_of(sample), fields_of(fields.get("eval")))
        except FormatError as error:
            errors.append(f"sample {number}: {error}")
    if errors:
        raise FormatError(errors[0] + (f" (and {len(errors) - 1} more can't be read)" if errors[1:] else ""))
