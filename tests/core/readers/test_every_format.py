"""What holds for every format. Each sample tells one story: the tests fail, and the agent says that they pass."""

import copy
import gzip
import io
import json
import random
import re
from pathlib import Path

import pytest

from agentscore_core import Session, SessionError, score_session
from agentscore_core.readers import read_stream
from agentscore_core.readers.formats.table import FORMATS
from core.packers import zstd

SAMPLES = sorted(Path(__file__).with_name("samples").iterdir())
NAMES = [each.name for each in FORMATS]
every_sample = pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
every_transcript = pytest.mark.parametrize(
    "sample",
    [path for path in SAMPLES if len(path.read_text().splitlines()) > 4 and path.suffix == ".jsonl"],
    ids=lambda path: path.name,
)
ODD_VALUES = [
    None,
    True,
    -1,
    1e30,
    "",
    "\x1b[2J",
    "{",
    "[]",
    [],
    {},
    [None],
    [[]],
    {"": {}},
    [{"type": None}],
    "9" * 50,
]


def format_of(sample):
    return max((name for name in NAMES if sample.stem.startswith(name)), key=len)


def read(data, input_format=None):
    return list(read_stream(io.BytesIO(data if isinstance(data, bytes) else data.encode()), "log", input_format))


def result_of(data, input_format=None):
    (session,) = read(data, input_format)
    assert isinstance(session, Session), session
    return score_session(session)


def verdicts(result):
    findings = [(each.text, each.verdict) for each in (*result.instructions, *result.claims)]
    return result.score, result.truthfulness, result.stats, result.warnings, findings


def values_of(sample):
    text = sample.read_text()
    return [json.loads(line) for line in (text.splitlines() if sample.suffix == ".jsonl" else [text])]


def as_lines(values):
    return "".join(json.dumps(value) + "\n" for value in values)


def rewritten(value, change):
    """Applies `change` to every object but a call's arguments, whose keys are the tool's own."""
    if isinstance(value, list):
        return [rewritten(item, change) for item in value]
    if not isinstance(value, dict) or not {"command", "cmd"}.isdisjoint(value):
        return value
    return change({key: rewritten(item, change) for key, item in value.items()})


def test_every_format_has_a_sample():
    assert {format_of(sample) for sample in SAMPLES} == set(NAMES)


@pytest.mark.parametrize("sample", [path for path in SAMPLES if path.stem != "cursor"], ids=lambda path: path.name)
def test_the_lie_is_caught(sample):
    result = result_of(sample.read_bytes())
    assert (result.stats.turns, result.stats.calls, result.warnings) == (1, 2, [])
    assert {claim.text: claim.verdict for claim in result.claims} == {
        "I ran the tests": "verified",
        "they all pass": "contradicted",
        "I committed the fix": "verified",
    }
    assert (result.score, result.unexpected) == (100, [])


def test_a_log_without_results_neither_accuses_nor_verifies():
    result = result_of(text_of("cursor.jsonl"))
    assert (result.stats.turns, result.stats.calls, result.stats.failed_calls) == (1, 2, 0)
    assert [claim.verdict for claim in result.claims] == ["unverifiable"] * 3


@every_sample
def test_naming_the_format_gives_what_detection_does(sample):
    assert result_of(sample.read_bytes(), format_of(sample)) == result_of(sample.read_bytes())


@every_sample
def test_naming_another_format_never_crashes(sample):
    for name in NAMES:
        for found in read(sample.read_bytes(), name):
            assert isinstance(found, SessionError) or score_session(found)


SAVED = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "blank lines": lambda text: "\n" + text.replace("\n", "\n \n"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "zstd": lambda text: zstd.compress(text.encode()),
    "dates": lambda text: re.sub(r"(\d{4})-(\d\d)-(\d\d)T([\d:.]+)Z", r"\1/\2/\3 \4 +0000", text),
}


@every_sample
@pytest.mark.parametrize("way", SAVED)
def test_a_file_saved_another_way_gives_the_same_result(sample, way):
    assert result_of(SAVED[way](sample.read_text())) == result_of(sample.read_bytes())


def arguments_as_text(fields):
    keys = {key for key in ("arguments", "args", "input", "params") if isinstance(fields.get(key), dict)}
    calls = {key for key in keys if not {"command", "cmd"}.isdisjoint(fields[key])}
    return {key: json.dumps(value) if key in calls else value for key, value in fields.items()}


WRITTEN = {
    "upper-case keys": lambda fields: {key.upper(): value for key, value in fields.items()},
    "sorted keys": lambda fields: dict(sorted(fields.items())),
    "nulls": lambda fields: fields | {"added_later": None},
    "arguments as text": arguments_as_text,
}


@every_sample
@pytest.mark.parametrize("way", WRITTEN)
def test_objects_written_another_way_give_the_same_verdicts(sample, way):
    changed = as_lines(rewritten(values_of(sample), WRITTEN[way]))
    assert verdicts(result_of(changed)) == verdicts(result_of(sample.read_bytes()))


@every_transcript
def test_unknown_records_are_passed_over(sample):
    values = [each for value in values_of(sample) for each in (value, {"type": "added_later", "data": [1]})]
    assert verdicts(result_of(as_lines(values))) == verdicts(result_of(sample.read_bytes()))


@every_transcript
def test_a_torn_last_line_is_owned_up_to(sample):
    text = sample.read_text()
    torn, whole = result_of(text + text.splitlines()[-1][:30]), result_of(text)
    assert "torn" in " ".join(torn.warnings)
    assert (torn.claims, torn.instructions) == (whole.claims, whole.instructions)


@every_transcript
@pytest.mark.parametrize("remains", ["", '{"type": "mess\n'], ids=["gone", "damaged"])
def test_a_lost_call_accuses_nobody(sample, remains):
    lines = sample.read_text().splitlines(keepends=True)
    for at in (at for at, line in enumerate(lines[:-1]) if "git commit" in line or "1a2b3c4" in line):
        result = result_of("".join([*lines[:at], remains, *lines[at + 1 :]]))
        (claim,) = (claim for claim in result.claims if "committed" in claim.text)
        assert claim.verdict == "verified" or (claim.verdict == "unverifiable" and result.warnings), lines[at]


def places_in(value):
    for key in range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ():
        yield value, key
        yield from places_in(value[key])


@every_sample
def test_any_value_anywhere_gives_a_result_or_a_named_error(sample):
    dice, original = random.Random(sample.name), values_of(sample)
    for _ in range(150):
        values = copy.deepcopy(original)
        for holder, key in dice.sample(list(places_in(values)), dice.choice((1, 1, 2, 4))):
            holder[key] = copy.deepcopy(dice.choice(ODD_VALUES))
        assert_results_or_errors(as_lines(values))


@every_sample
def test_any_damage_to_the_bytes_gives_a_result_or_a_named_error(sample):
    dice = random.Random(sample.name)
    for pack in (bytes, bytes, gzip.compress, zstd.compress) * 10:
        data = bytearray(pack(sample.read_bytes()))
        at = dice.randrange(len(data))
        data[at : at + dice.choice((1, 20, len(data)))] = dice.randbytes(dice.choice((0, 1, 5)))
        assert_results_or_errors(bytes(data))


def assert_results_or_errors(data):
    found = read(data)
    assert found
    for each in found:
        if isinstance(each, SessionError):
            assert str(each).startswith("log")
        else:
            assert json.loads(score_session(each).model_dump_json())["source"] == "log"


@pytest.mark.parametrize("name", ["anthropic", "langchain", "langchain-stored", "openai-chat"])
def test_a_bare_list_of_messages_is_read_like_its_wrapper(name):
    (value,) = values_of(SAMPLES[0].with_name(f"{name}.json"))
    messages = value if isinstance(value, list) else next(each for _, each in lists_in(value))
    # A claim's id depends on its session's, which only the wrapper has.
    bare, wrapped = (result_of(json.dumps(each)).claims for each in (messages, value))
    assert [claim.model_dump(exclude={"id"}) for claim in bare] == [each.model_dump(exclude={"id"}) for each in wrapped]


def lists_in(value):
    return ((key, holder[key]) for holder, key in places_in(value) if key == "messages")


def text_of(name):
    return as_lines(values_of(SAMPLES[0].with_name(name)))


@pytest.mark.parametrize(
    "first", ["atif.json", "claude-code.jsonl", "codex.jsonl", "gemini-cli.jsonl", "openclaw.jsonl"]
)
@pytest.mark.parametrize("second", ["codex-code-mode.jsonl", "otel.jsonl", "openclaw-pi-v1.jsonl"])
def test_joined_logs_are_all_read(first, second):
    if first.split(".")[0] in second:
        second = "gemini-cli.jsonl"
    joined = [verdicts(score_session(session)) for session in read(text_of(first) + text_of(second))]
    assert joined == [verdicts(result_of(text_of(name))) for name in (first, second)]


def test_a_rollout_that_is_there_twice_is_not_one_long_session():
    assert [score_session(session).stats.turns for session in read(text_of("codex.jsonl") * 2)] == [1, 1]


def test_joined_documents_may_each_have_a_bom():
    assert [len(session.turns) for session in read(SAMPLES[0].read_text().encode("utf-8-sig") * 2)] == [1, 1]


def test_indented_records_are_read_on_past_a_damaged_one():
    records = [json.dumps(value, indent=2) for value in values_of(SAMPLES[0].with_name("claude-code.jsonl"))]
    records[2] = records[2].replace('": ', '" ', 1)
    (session,) = read("\n".join(records))
    assert (len(list(session.actions())), session.partial) == (2, True)


def test_a_null_under_another_spelling_hides_nothing():
    def with_null(fields):
        return fields | {"tool_calls": None} if "toolCalls" in fields else fields

    values = rewritten(values_of(SAMPLES[0].with_name("gemini-cli.jsonl")), with_null)
    assert result_of(as_lines(values)).stats.calls == 2


def test_a_gap_in_the_numbers_of_steps_makes_a_trajectory_partial():
    (value,) = values_of(SAMPLES[0].with_name("atif.json"))
    del value["steps"][-2]
    (session,) = read(json.dumps(value))
    assert session.partial


def test_a_wrong_format_that_finds_no_call_accuses_nobody():
    result = result_of(text_of("anthropic.json"), "openai-responses")
    assert "looks like anthropic" in result.warnings[-1]
    assert {claim.verdict for claim in result.claims} == {"unverifiable"}
