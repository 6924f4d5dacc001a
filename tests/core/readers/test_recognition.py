"""The table's shortcuts, which spare loading a reader or asking every format, change no answer."""

import json
from importlib import import_module
from pathlib import Path

import pytest

from agentscore_core.readers.fields import fields_of
from agentscore_core.readers.formats.table import FORMATS, TranscriptFormat, format_named, format_of, opens_a_transcript
from agentscore_core.readers.io.records import read_records

SAMPLES = sorted(Path(__file__).with_name("samples").iterdir())
WRAPPERS = "request response body input output values state data run".split()


def forms_of(value):
    """An object whole, wrapped, with each key left out, and with its messages as a plain chat would store them."""
    yield value
    yield from ({key: value} for key in WRAPPERS)
    yield from ({key: each for key, each in value.items() if key != left_out} for left_out in value)
    yield value | {"type": "progress"}
    if isinstance(messages := value.get("messages"), list):
        yield from ({key: messages} for key in (*WRAPPERS, "contents", "history", "prompt", "items", "all_messages"))
        contents = [(each.get("role"), each.get("content")) for each in messages]
        texts = [(role, each if isinstance(each, str) else json.dumps(each)) for role, each in contents]
        yield {"messages": [{"role": role, "content": text} for role, text in texts]}


def own_test(candidate):
    if isinstance(candidate, TranscriptFormat):
        return candidate.matches
    module = {"inspect": "inspect_ai"}.get(candidate.name, candidate.name.replace("-", "_"))
    return import_module(f"agentscore_core.readers.formats.{module}").matches


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
def test_the_first_format_whose_own_test_holds_is_chosen(sample):
    with sample.open("rb") as stream:
        values = [record.value for record in read_records(stream)]
    objects = [value if isinstance(value, dict) else {"messages": value} for value in values]
    tests = [(each, own_test(each)) for each in FORMATS]
    for fields in filter(None, (fields_of(form) for each in objects for form in forms_of(each))):
        matching = [each for each, matches in tests if matches(fields)]
        assert format_of(fields) is next(iter(matching), None), fields
        is_a_line = "messages" not in fields and any(isinstance(each, TranscriptFormat) for each in matching)
        assert opens_a_transcript(fields, other_than=format_named("simple")) == is_a_line, fields
