"""Hearing a conversation request by request gives what the reader gives for the whole of it."""

import gzip
import json
import zlib
from itertools import count, groupby

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentscore_core.readers.io.compression import zstd_module
from core.traffic.wire import DIALECTS, Anthropic, Gemini, Responses, Tap, Use, story_read

each_dialect = pytest.mark.parametrize("dialect", DIALECTS, ids=lambda dialect: type(dialect).__name__)
seeded = settings(max_examples=60, derandomize=True, deadline=None, database=None)

# So few values that the same prompt, reply, call and result keep coming back.
uses = st.builds(
    Use, st.sampled_from(["run", "read"]), st.sampled_from([{}, {"a": "é", "b": 1}]), st.sampled_from(["ok", "boom"])
)
rounds = st.tuples(st.sampled_from(["", "On it."]), st.lists(uses, min_size=1, max_size=3))
turns = st.tuples(
    st.sampled_from(["yes", "Go on"]), st.lists(rounds, max_size=3), st.sampled_from(["Done.", "Très bien"])
)
scripts = st.lists(turns, min_size=1, max_size=3)
ids = st.sampled_from(["none", "reused", "unique"])
PACKERS = {"": bytes, "gzip": gzip.compress, "deflate": zlib.compress, "zstd": zstd_module().compress}


def exchanges(dialect, script, id_style, prefix=""):
    """Each request's history as a list of rounds, and the model's answer to it."""
    history, serial = [[]], count()
    for prompt, steps, reply in script:
        history[-1] = history[-1] + dialect.user(prefix + prompt)
        for text, calls in [*steps, (reply, [])]:
            names = [{"none": None, "reused": f"call_{n}", "unique": f"{prefix}{next(serial):024}"} for n in range(3)]
            calls = [call._replace(id=name[id_style]) for call, name in zip(calls, names, strict=False)]
            said = dialect.model(text, calls)
            yield list(history), said
            history.append(said + (dialect.results(calls) if calls else []))


def flat(history):
    return [message for part in history for message in part]


def whole(dialect, played):
    history, said = played[-1]
    return story_read(dialect, dialect.request(flat(history) + said, "", ["run"]))


def rewritten(value):
    """Without thinking, with arguments written another way, and with a mark for the cache."""
    if isinstance(value, list):
        kept = [v for v in value if not (v.get("thought") or v.get("type") in ("thinking", "reasoning"))]
        return [rewritten(item) | {"cache_control": {}} for item in kept]
    changed = {
        key: rewritten(value[key]) for key in ("content", "parts", "tool_calls") if isinstance(value.get(key), list)
    }
    if "function" in value:
        changed["function"] = rewritten(value["function"])
    if "arguments" in value:
        changed["arguments"] = json.dumps(dict(reversed(json.loads(value["arguments"]).items())), indent=1)
    return value | changed


@each_dialect
@seeded
@given(scripts, ids, st.randoms(use_true_random=False))
def test_retries_rewriting_and_a_late_start_change_nothing(dialect, script, id_style, random):
    played, tap = list(exchanges(dialect, script, id_style)), Tap(dialect)
    for history, said in played[random.choice([0, 0, random.randrange(len(played))]) :]:
        for status in random.choice([[200], [429, 500, 200], [200, 200]]):
            sent = rewritten(flat(history)) if random.random() < 0.5 else flat(history)
            tap.send(
                sent, said, system=f"It is {len(tap.events)} o'clock.", stream=random.random() < 0.5, status=status
            )
    assert tap.story == whole(dialect, played)
    assert (tap.texts("system"), tap.texts("model")) == (["It is 0 o'clock."], ["m"])
    assert tap.texts("gap") == tap.texts("context") == []


@each_dialect
@seeded
@given(scripts, ids, st.integers(1, 3), st.booleans())
def test_a_sliding_window_changes_nothing(dialect, script, id_style, size, keeps_task):
    numbers = count()  # If all of a window were the same as the last one, it would be a retry.
    script = [
        (
            f"{prompt} {next(numbers)}",
            [(t, [u._replace(result=str(next(numbers))) for u in us]) for t, us in steps],
            reply,
        )
        for prompt, steps, reply in script
    ]
    played, tap = list(exchanges(dialect, script, id_style)), Tap(dialect)
    for history, said in played:
        tap.send(flat(history[:1] + history[1:][-size:] if keeps_task else history[-size:]), said)
    assert tap.story == whole(dialect, played)
    assert tap.texts("gap") == []


@each_dialect
@seeded
@given(st.lists(scripts, min_size=2, max_size=3), ids, st.randoms(use_true_random=False))
def test_interleaved_conversations_keep_their_own_results(dialect, scripts, id_style, random):
    plays = [list(exchanges(dialect, script, id_style, f"task{n} ")) for n, script in enumerate(scripts)]
    expected = [row for played in plays for row in whole(dialect, played)]
    tap = Tap(dialect)
    while plays := [played for played in plays if played]:
        history, said = random.choice(plays).pop(0)
        tap.send(flat(history), said)
    assert sorted(map(repr, tap.story)) == sorted(map(repr, expected))


@each_dialect
@seeded
@given(rounds, st.sampled_from(list(PACKERS)), st.lists(st.integers(0, 600)))
def test_any_chunking_and_compression_gives_the_same_events(dialect, answer, encoding, cuts):
    plain, chunked = Tap(dialect), Tap(dialect)
    said = dialect.model(answer[0], [use._replace(id=f"c{n}") for n, use in enumerate(answer[1])])
    plain.send(dialect.user("Go"), said)
    body = PACKERS[encoding](dialect.stream(said))
    chunked.post(dialect.request(dialect.user("Go"), "", ["run"]), body, encoding=encoding, cuts=sorted(cuts))
    assert chunked.story == plain.story
    assert len(plain.story) == 1 + bool(answer[0]) + len(answer[1])


@each_dialect
def test_a_stream_cut_anywhere_gives_only_what_is_whole(dialect):
    calls = [Use("run", {"path": "a.txt", "n": 12}, id="a"), Use("run", {"path": "é"}, id="b")]
    stream = dialect.stream(dialect.model("I will run both.", calls))
    full = [("prompt", "Go"), ("reply", "I will run both."), *(("run", call.params, None, None) for call in calls)]
    lengths = set()
    for end in range(len(stream) + 1):
        tap = Tap(dialect)
        tap.post(dialect.request(dialect.user("Go"), "", ["run"]), stream[:end])
        assert (tap.story, tap.texts("gap")) == (full[: len(tap.story)], [])
        lengths.add(len(tap.story))
    assert lengths >= {1, 3, 4}


REAL = [
    *((Anthropic(), "anthropic/" + name) for name in ("conversation-parallel", "request-parallel")),
    *((Anthropic(), "anthropic/request-" + name) for name in ("result-plus-text", "server-search")),
    *((Gemini(), "gemini/contents-" + name) for name in ("parallel", "retry")),
    *((Responses(), "openai-responses/rollout-" + name) for name in ("briefing", "swe", "workplace")),
    (Responses(), "openai-responses/request-parallel"),
]


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(("dialect", "name"), REAL, ids=[name for _, name in REAL])
def test_real_histories(shared, dialect, name, stream):
    log = json.loads((shared / "logs" / f"{name}.json").read_text())
    messages = log.get("messages") or log.get("contents") or log.get("input")
    messages = messages or log["responses_create_params"]["input"] + log["response"]["output"]

    def is_models(message):
        return message.get("role") in ("assistant", "model") or message.get("type") in ("function_call", "reasoning")

    tap, history = Tap(dialect), []
    for by_model, run in groupby(messages, is_models):
        said = list(run)
        if by_model:
            tap.send(history, said, stream=stream)
        history = history + said
    tap.send(history)
    expected = story_read(dialect, dialect.request(history, "", ["run"]))
    for index in reversed(range(len(expected))):  # Only the reader knows that the last calls will get no result.
        if expected[index][2:] != (None, "unfinished"):
            break
        expected[index] = (*expected[index][:3], None)
    assert tap.story == expected
    assert any(len(row) == 4 for row in tap.story)
    assert tap.texts("gap") == []
