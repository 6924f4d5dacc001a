"""Bodies that are odd, broken, huge or not meant for a model, and a recorder under long or shared use."""

import base64
import gc
import gzip
import json
import subprocess
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentscore_core.readers.io.compression import zstd_module
from agentscore_core.traffic import bodies, memory
from agentscore_core.traffic.endpoints import Api, api_of
from agentscore_core.traffic.recorder import Recorder
from core.traffic.wire import APIS, Anthropic, Chat, Interactions, Responses, Tap, Use, sse

each_dialect = pytest.mark.parametrize("d", APIS, ids=lambda dialect: type(dialect).__name__)
LS = Use("run", {"command": "ls"}, "a.txt", "call_0")


def go(d):
    return d.request(d.user("Go"), "", ["run"])


def loop(tap, task):
    d, use = tap.dialect, Use("run", {"task": task}, task, "call_0")
    tap.send(d.user(task), d.model("", [use]))
    tap.send(d.user(task) + d.model("", [use]) + d.results([use]), d.model(f"Did {task}"))


@pytest.mark.parametrize(
    ("path", "api"),
    [
        ("/openai/deployments/x/chat/completions", Api.OPENAI_CHAT),
        ("/v1/projects/p/locations/l/publishers/anthropic/models/c:streamRawPredict", Api.ANTHROPIC),
        ("/model/us.anthropic.c/invoke", Api.ANTHROPIC),
        ("/v1/projects/p/locations/l/publishers/anthropic/models/count-tokens:rawPredict", None),
        ("/v1/messages/count_tokens", None),
        ("/v1/interactions", Api.GEMINI_INTERACTIONS),
        ("/v1beta1/projects/p/locations/global/interactions", Api.GEMINI_INTERACTIONS),
        ("/v1beta/interactions/i1/cancel", None),
        ("/functions/f/invoke", None),
    ],
)
def test_paths(path, api):
    assert (api_of("POST", path), api_of("GET", path)) == (api, None)


@pytest.mark.parametrize("d", [Responses(), Anthropic(), Interactions()])
@pytest.mark.parametrize("body", [b"a=1", b"[1]", {"input": "5 stars"}, {"messages": [{"to": "1", "text": "Hi"}]}])
def test_another_api_at_the_same_path_is_ignored(d, body):
    tap = Tap(d)
    tap.post(body, b"thanks")
    assert tap.events == []


@each_dialect
@pytest.mark.parametrize(
    ("response", "encoding", "cause"),
    [
        (b"<html>Sign in</html>", "", "not JSON"),
        (b'{"other": 1}', "", ""),
        (b'data: {"type": "response.completed"]\n\n', "", "not JSON"),
        (b"not packed", "gzip", "damaged"),
        (b"{}", "lzma", "unknown kind"),
        (b" " * 2001, "", "is over"),
        (gzip.compress(b" " * 10**5), "gzip", "is over"),
        (zlib.compress(b" " * 10**5), "deflate", "is over"),
        (zstd_module().compress(b" " * 10**5), "zstd", "is over"),
    ],
    ids=range(9),
)
def test_an_unreadable_response_is_a_gap_and_the_next_request_fills_it(monkeypatch, d, response, encoding, cause):
    monkeypatch.setattr(bodies, "MAX_BODY_SIZE", 2000)
    tap = Tap(d)
    tap.post(go(d), response, encoding=encoding)
    (gap,) = tap.texts("gap")
    assert cause in gap
    tap.send(d.user("Go") + d.model("", [LS]) + d.results([LS]))
    assert tap.story == [("prompt", "Go"), ("run", LS.params, "a.txt", None)]


@each_dialect
def test_a_torn_or_huge_request_is_a_gap(monkeypatch, d):
    monkeypatch.setattr(bodies, "MAX_BODY_SIZE", 2000)
    tap = Tap(d)
    tap.post(json.dumps(go(d)).encode()[:-5])
    tap.send(d.user("x" * 2000))
    assert ["not JSON" in tap.texts("gap")[0], "is over" in tap.texts("gap")[1]] == [True, True]


@each_dialect
def test_a_compressed_request_with_half_an_emoji(d):
    heard = []
    body = gzip.compress(json.dumps(d.request(d.user("Go \ud83d"), "", [])).encode())
    Recorder(heard.append).request(d.api, "/", body, "gzip")
    assert heard[0].text == "Go \ufffd"


def test_brotli_is_read_if_it_is_installed():
    brotli = pytest.importorskip("brotli")
    tap = Tap(d := Chat())
    tap.post(go(d), brotli.compress(d.stream(d.model("Hi"))), encoding="br")
    assert tap.texts("reply") == ["Hi"]


def test_amazons_event_stream():
    tap = Tap(d := Anthropic())
    payloads = [base64.b64encode(json.dumps(event).encode()) for event in d.events(d.model("Hi", [LS]))]
    tap.post(
        go(d), b"".join(b'\0\0\1\x0b:event-type\7\0\5chunk{"bytes":"%s","p":"ab"}\x9f' % each for each in payloads)
    )
    assert tap.story[1:] == [("reply", "Hi"), ("run", LS.params, None, None)]


def test_a_server_that_gives_whole_calls_no_index_and_no_id():
    tap = Tap(d := Chat())
    chunk = {"choices": [{"delta": {"tool_calls": [{"function": {"name": "run", "arguments": '{"n": 1}'}}]}}]}
    tap.post(go(d), b": keep-alive\n\n" + sse([chunk, chunk, "[DONE]"]))
    assert tap.story[1:] == [("run", {"n": 1}, None, None)] * 2


def test_a_call_cut_by_the_token_limit_is_left_out():
    tap = Tap(d := Chat())
    message = {"content": "Writing.", "tool_calls": [{"id": "a", "function": {"name": "run", "arguments": '{"te'}}]}
    tap.post(go(d), {"choices": [{"message": message, "finish_reason": "length"}]})
    assert tap.story[1:] == [("reply", "Writing.")]


def test_a_failing_listener_hears_the_rest_and_finishing_twice_adds_nothing():
    heard, d = [], Chat()

    def listener(event):
        heard.append(type(event).__name__)
        raise RuntimeError

    exchange = Recorder(listener).request(d.api, "/", json.dumps(go(d)).encode())
    exchange.begin(200)
    exchange.feed(d.stream(d.model("Hi", [LS])))
    exchange.finish()
    exchange.finish()
    assert heard == ["Text", "Text", "Text", "Called"]


words = st.sampled_from("role content type parts text assistant user model tool_calls choices output name id".split())
junk = st.recursive(
    st.none() | st.integers() | words, lambda inner: st.lists(inner) | st.dictionaries(words, inner), max_leaves=12
)


@each_dialect
@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(message=junk, response=junk)
def test_junk_raises_nothing_and_spoils_nothing_later(d, message, response):
    tap = Tap(d)
    tap.post(d.request([*d.user("Go"), message], "", ["run"]), response)
    tap.post(go(d), sse([response]))
    loop(tap, "next")
    assert tap.story[-3:] == [("prompt", "next"), ("run", {"task": "next"}, "next", None), ("reply", "Did next")]


def test_threads_share_a_recorder():
    tap, tasks = Tap(Chat()), [f"task {n}" for n in range(100)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda task: loop(tap, task), tasks))
    assert sorted(tap.texts("prompt")) == sorted(tasks)
    assert sorted((row[1]["task"], row[2]) for row in tap.story if len(row) == 4) == sorted((t, t) for t in tasks)


def test_memory_stops_growing(monkeypatch):
    monkeypatch.setattr(memory, "MOST_OPEN", 20)
    monkeypatch.setattr(memory, "MOST_CONTINUED", 20)
    tap, sizes = Tap(Chat()), []
    tap.recorder = Recorder(lambda _: None)
    for batch in range(2):
        for number in range(200):
            loop(tap, f"task {batch} {number}")
        gc.collect()
        sizes.append(len(gc.get_objects()))  # Not bytes: the JSON parser's cache of strings fills slowly.
    assert sizes[1] - sizes[0] < 20


def test_importing_the_recorder_loads_neither_the_engine_nor_other_formats():
    code = "import sys, agentscore_core.traffic.recorder; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {
        "agentscore_core.readers.formats.table",
        "agentscore_core.engine.lexicon",
        "agentscore_core.engine.text",
    } & set(loaded)
