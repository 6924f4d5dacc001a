"""The real SDKs against a loopback server: what they send, and what is made of a good reply."""

import json
import math
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from agentscore_core.model.result import Usage
from agentscore_core.providers import Completion
from agentscore_core.providers.model import gives_logprobs
from agentscore_core.providers.protocol import LogprobsError
from core.providers.asking import SCHEMA, ask, each_sdk, failure
from llm_servers import Raw, Reply


@pytest.mark.parametrize(
    ("provider", "path"),
    [
        ("openai", "/v1/chat/completions"),
        ("anthropic", "/v1/messages"),
        ("gemini", "/models/m:generateContent"),
        ("vertex", "/publishers/google/models/m:generateContent"),
    ],
)
def test_a_question_is_answered(serve, provider, path):
    model, server = serve(provider, [Reply("Oui, déjà ✓", input_tokens=12, output_tokens=3)])
    assert ask(model, max_tokens=777) == Completion("Oui, déjà ✓", input_tokens=12, output_tokens=3)
    [call] = server.calls
    assert (call.model, call.system, call.prompt, call.schema) == ("m", "Be brief.", "Is it done?", None)
    assert call.path.endswith(path)
    sent = json.dumps(call.body).lower()
    assert "777" in sent
    assert [word for word in ("temperature", "assistant", "logprobs") if word in sent] == []


@pytest.mark.parametrize(
    ("provider", "chosen", "version"), [("gemini", "", "v1beta"), ("gemini", "v1", "v1"), ("vertex", "", "v1beta1")]
)
def test_gemini_is_asked_in_the_version_that_has_every_model(serve, monkeypatch, provider, chosen, version):
    monkeypatch.setenv("GOOGLE_GENAI_API_VERSION", chosen)
    model, server = serve(provider, ["Yes"])
    ask(model)
    assert server.calls[0].path.startswith(f"/{version}/")


@each_sdk
def test_a_schema_arrives_unchanged(serve, provider):
    model, server = serve(provider, [{"ok": True}])
    assert json.loads(ask(model, schema=SCHEMA).text) == {"ok": True}
    assert server.calls[0].schema == SCHEMA


@pytest.mark.parametrize("provider", ["openai", "gemini", "vertex"])
def test_logprobs_come_back_without_the_negligible(serve, provider):
    model, server = serve(provider, [Reply(tokens=["<s>", ("B", {"A": 0.75, "B": 0.25, "C": 0})])])
    first, second = ask(model, top_logprobs=20).tokens
    assert (first.text, second.text, second.logprob) == ("<s>", "B", math.log(0.25))
    assert second.alternatives == (("A", math.log(0.75)), ("B", math.log(0.25)))
    assert server.calls[0].top_logprobs == 20


def test_logprobs_that_are_no_numbers_are_dropped(serve):
    others = zip("ABCDE", [1e-7, None, math.nan, -math.inf, -2.0], strict=True)
    token = {"token": "B", "logprob": None, "top_logprobs": [{"token": t, "logprob": value} for t, value in others]}
    model, _ = serve("openai", [Raw({"choices": [{"message": {"content": "B"}, "logprobs": {"content": [token]}}]})])
    [read] = ask(model, top_logprobs=5).tokens
    assert (math.exp(read.logprob), read.alternatives) == (0, (("A", 0.0), ("E", -2.0)))


def test_gemini_leaves_out_a_logprob_of_zero_and_may_list_no_alternatives(serve):
    top = [{"candidates": [{"token": "A"}, {"token": "B", "logProbability": "-Infinity"}]}]
    result = {"chosenCandidates": [{"token": "A"}, {"token": "."}], "topCandidates": top}
    model, _ = serve("gemini", [Raw({"candidates": [{"logprobsResult": result, "finishReason": "A_NEW_REASON"}]})])
    tokens = ask(model, top_logprobs=5).tokens
    assert [(token.text, token.alternatives) for token in tokens] == [("A", (("A", 0.0),)), (".", ())]


def test_a_real_reply_of_llama_cpp_is_read(serve, shared):
    body = (shared / "local-llm/logprobs_response.json").read_bytes()
    listed = json.loads(body)["choices"][0]["logprobs"]["content"]
    tokens = ask(serve("openai", [Raw(body)])[0], top_logprobs=20).tokens
    assert [token.text for token in tokens] == [entry["token"] for entry in listed]
    assert list(tokens[3].alternatives) == [(other["token"], other["logprob"]) for other in listed[3]["top_logprobs"]]


def test_anthropic_is_not_asked_for_logprobs(serve):
    model, server = serve("anthropic", [])
    error = failure(model, top_logprobs=20)
    assert (type(error), gives_logprobs(model), server.calls) == (LogprobsError, False, [])
    assert "llama.cpp" in str(error)


@each_sdk
def test_thoughts_are_counted_but_are_not_text(serve, provider):
    reply = Reply("Yes", thought="Hmm", input_tokens=100, output_tokens=2, thought_tokens=30)
    model, _ = serve(provider, [reply, reply])
    assert [ask(model).text, ask(model).text] == ["Yes", "Yes"]
    assert model.usage == Usage(fresh_calls=2, input_tokens=200, output_tokens=64)


def test_anthropics_cached_input_is_counted(serve):
    usage = {"input_tokens": 1, "cache_read_input_tokens": 20, "cache_creation_input_tokens": 300, "output_tokens": 4}
    assert ask(serve("anthropic", [Raw({"content": [], "usage": usage})])[0]).input_tokens == 321


@each_sdk
def test_a_reply_that_hit_the_limit_says_so(serve, provider):
    completion = ask(serve(provider, [Reply('{"ok": tr', truncated=True)])[0])
    assert (completion.text, completion.truncated) == ('{"ok": tr', True)


@each_sdk
def test_half_a_surrogate_pair_passes_both_ways(serve, provider):
    model, server = serve(provider, ["a\ud83db"])
    assert ask(model, "cut \ud83d here").text == "a?b"
    assert server.calls[0].prompt == "cut ? here"


@each_sdk
def test_concurrency_is_used_and_bounded(serve, provider):
    three_at_once = threading.Barrier(3, timeout=30)

    def echo(call):
        three_at_once.wait()
        return Reply(call.prompt, delay=0.02)

    model, server = serve(provider, echo, concurrency=3)
    prompts = [str(number) for number in range(12)]
    with ThreadPoolExecutor(12) as pool:
        assert [reply.text for reply in pool.map(lambda prompt: ask(model, prompt), prompts)] == prompts
    assert (server.peak, model.usage) == (3, Usage(fresh_calls=12, input_tokens=120, output_tokens=60))


def test_options_join_the_body_and_win(serve):
    options = {"grammar": "root ::= [A-T]", "cache_prompt": False, "max_tokens": 9, "response_format": None}
    model, server = serve("openai", ["A"], options=options)
    ask(model, schema=SCHEMA)
    extra = {key: value for key, value in server.calls[0].body.items() if key not in ("model", "messages")}
    assert extra == {"grammar": "root ::= [A-T]", "cache_prompt": False, "max_tokens": 9}


def test_an_option_does_not_displace_its_neighbours(serve):
    model, server = serve("anthropic", ["{}"], options={"output_config": {"effort": "low"}})
    ask(model, schema=SCHEMA)
    assert (server.calls[0].body["output_config"]["effort"], server.calls[0].schema) == ("low", SCHEMA)


def test_geminis_options_are_put_where_they_belong(serve):
    safety = [{"category": "HARM_CATEGORY_HARASSMENT", "threshold": "OFF"}]
    options = {"thinkingConfig": {"thinkingBudget": 0}, "top_k": 3, "safety_settings": safety}
    model, server = serve("vertex", ["A"], options=options)
    ask(model, max_tokens=50)
    body = server.calls[0].body
    assert body["generationConfig"] == {"maxOutputTokens": 50, "thinkingConfig": {"thinkingBudget": 0}, "topK": 3}
    assert body["safetySettings"] == safety
