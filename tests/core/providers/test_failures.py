"""The real SDKs against a loopback server that fails."""

import socket
import time
from email.utils import formatdate

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentscore_core import Action, Session, Turn, score_session
from agentscore_core import Reply as Said
from agentscore_core.providers import ContextError, Model, ProviderError, SetupError
from core.providers.asking import ask, each_sdk, failure
from llm_servers import Failure, Hangup, Raw, Reply

pytestmark = pytest.mark.usefixtures("waits")

PASSING = [
    *(Failure(status) for status in (408, 409, 429, 500, 503, 529)),
    Hangup(),
    Reply("cut off", torn=True),
    Raw(b"<html>Bad gateway</html>", 502),
    Raw(b"\xff\xfe\xfd", 500),
    Raw(b"<html>Welcome</html>"),
    Raw(b'{"choices": [{"mess'),
    Raw(b""),
    Raw(b"not gzip", headers={"Content-Encoding": "gzip"}),
    Raw(b"[" * 100_000),
    Raw([]),
    Raw({"error": {"message": "upstream failed"}}),
    Raw({"choices": [], "content": 7, "candidates": [7]}),
]


@each_sdk
def test_what_may_pass_is_tried_again(serve, provider):
    model, server = serve(provider, [*PASSING, "Yes"], retries=len(PASSING))
    assert ask(model).text == "Yes"
    assert (len(server.calls), model.usage.fresh_calls) == (len(PASSING) + 1, 1)


@each_sdk
def test_retries_are_bounded_and_back_off(serve, provider, waits):
    model, server = serve(provider, lambda _: Failure(500, "It broke"), retries=3)
    assert str(failure(model)) == f"{provider}:m: HTTP 500: It broke (after 4 attempts)"
    assert len(server.calls) == 4
    assert waits == pytest.approx([0.5, 1, 2], rel=0.25)


@each_sdk
def test_a_silent_server_times_out(serve, provider, waits):
    model, _ = serve(provider, lambda _: Reply("late", delay=60), timeout=0.05, retries=1)
    assert str(failure(model)) == f"{provider}:m: no answer in 0.05 s (after 2 attempts)"


@each_sdk
def test_the_servers_wait_is_honoured(serve, provider, waits):
    headers = [
        {"Retry-After": "7"},
        {"retry-after-ms": "1500", "Retry-After": "2"},
        {"Retry-After": "Wed, 21 Oct 2015 07:28:00 GMT"},
        {"Retry-After": formatdate(time.time() + 110, usegmt=True)},
        {"Retry-After": "nan"},
    ]
    model, _ = serve(provider, [*(Failure(429, headers=each) for each in headers), "Yes"], retries=5)
    assert ask(model).text == "Yes"
    assert waits == [7, 1.5, 0, pytest.approx(80, abs=30), pytest.approx(8, rel=0.25)]


def test_a_wait_of_an_hour_is_reported_instead(serve, waits):
    model, _ = serve("openai", [Failure(429, headers={"Retry-After": "3600"})])
    assert "wait 3600 s" in str(failure(model))
    assert waits == []


def gemini_quota(quota):
    details = [
        {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [{"quotaId": quota}]},
        {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "38.5s"},
    ]
    return Failure(429, "You exceeded your current quota, please check your plan and billing", {"details": details})


def too_large(limit=30_000):
    message = f"Request too large for m in organization org-1 on tokens per min (TPM): Limit {limit}, Requested 41000."
    return Failure(429, message, {"type": "tokens", "code": "rate_limit_exceeded"})


def test_a_request_over_the_whole_rate_limit_is_too_long_and_one_over_what_is_left_waits(serve):
    spent = "Rate limit reached for m on tokens per min (TPM): Limit 30000, Used 29000, Requested 2000."
    model, server = serve("openai", [Failure(429, spent), too_large()])
    error = failure(model)
    assert (type(error), len(server.calls)) == (ContextError, 2)
    assert str(error).endswith("Set --context-tokens to less than that limit")


def test_the_judge_cuts_its_prompt_to_fit_a_rate_limit(serve):
    model, server = serve("openai", lambda call: too_large() if len(call.prompt) > 30_000 else {"items": []})
    runs = [Action(tool="bash", params={"command": f"make part{n}"}, result=f"line {n}\n" * 200) for n in range(80)]
    session = Session(turns=[Turn(prompt="Build every part.", steps=[*runs, Said(text="I built them.")])])
    score_session(session, llm_provider=model)
    assert len(server.calls[-1].prompt) <= 30_000 < max(len(call.prompt) for call in server.calls)


@each_sdk
def test_the_server_may_say_whether_to_try_again(serve, provider):
    again, never = {"x-should-retry": "true"}, {"X-Should-Retry": "false"}
    script = [Failure(400, headers=again), Failure(503, headers=never), Failure(429, headers=never)]
    model, server = serve(provider, script)
    assert [str(failure(model)).split(": ")[1] for _ in range(2)] == ["HTTP 503", "HTTP 429"]
    assert len(server.calls) == 3


def test_geminis_retry_info_is_honoured(serve, waits):
    model, _ = serve("gemini", [gemini_quota("GenerateRequestsPerMinutePerProjectPerModel"), "Yes"])
    assert (ask(model).text, waits) == ("Yes", [38.5])


@pytest.mark.parametrize(
    ("provider", "answer", "advice"),
    [
        ("openai", Failure(429, "You exceeded your current quota", {"code": "insufficient_quota"}), "billing"),
        ("anthropic", Failure(400, "Your credit balance is too low"), "billing"),
        ("gemini", gemini_quota("GenerateRequestsPerDayPerProjectPerModel-FreeTier"), "used up"),
        ("openai", too_large(limit=0), "used up"),
        ("openai", Failure(401), "Check OPENAI_API_KEY"),
        ("anthropic", Failure(403), "Check ANTHROPIC_API_KEY"),
        ("gemini", Failure(400, "API key not valid. Please pass a valid API key."), "Check GEMINI_API_KEY"),
        ("vertex", Failure(401), "Check VERTEX_API_KEY"),
        ("openai", Raw({"error": "model 'm' not found"}, 404), "model 'm' not found. Check the model's name"),
        ("gemini", Failure(404), "Check the model's name"),
    ],
)
def test_what_the_user_must_mend_is_not_tried_again(serve, provider, answer, advice):
    error = failure(serve(provider, [answer])[0])
    assert type(error) is SetupError
    assert advice in str(error)


@pytest.mark.parametrize(
    ("provider", "answer"),
    [
        ("openai", Failure(400, "Too long", {"code": "context_length_exceeded"})),
        ("openai", Raw({"object": "error", "message": "This model's maximum context length is 16384 tokens."}, 400)),
        ("openai", Failure(400, "The decoder prompt (length 9000) is longer than the maximum model length of 4096")),
        ("openai", Failure(400, "request (5000 tokens) exceeds the available context size (4096 tokens)")),
        ("openai", Failure(500, "Too long", {"type": "exceed_context_size_error"})),
        ("anthropic", Failure(400, "prompt is too long: 250000 tokens > 200000 maximum")),
        ("anthropic", Failure(400, "input length and `max_tokens` exceed context limit: 198000 + 4096 > 200000")),
        ("anthropic", Failure(413)),
        ("gemini", Failure(400, "The input token count (1091639) exceeds the maximum number of tokens allowed")),
    ],
)
def test_a_prompt_that_is_too_long_is_told_apart(serve, provider, answer):
    assert type(failure(serve(provider, [answer])[0])) is ContextError


@each_sdk
def test_a_bad_request_and_a_refusal_are_plain_errors(serve, provider):
    model, _ = serve(provider, [Failure(400, "No such field"), Reply("I can't", refused=True)])
    rejected, declined = failure(model), failure(model)
    assert (type(rejected), type(declined)) == (ProviderError, ProviderError)
    assert str(rejected) == f"{provider}:m: HTTP 400: No such field"
    assert "declined to answer" in str(declined)


def test_a_prompt_that_gemini_blocks_is_an_error(serve):
    model, _ = serve("gemini", [Raw({"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}})])
    assert str(failure(model)) == "gemini:m: the model declined to answer: PROHIBITED_CONTENT"


@each_sdk
def test_a_server_that_is_not_running(provider):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{reserved.getsockname()[1]}"
        error = failure(Model(f"{provider}:m", base_url=f"http://me:hunter22@{place}", api_key="dummy-key"))
    assert type(error) is SetupError
    assert str(error) == f"{provider}:m: http://{place} refused the connection. Start the server, or check the base URL"


@each_sdk
def test_a_redirect_does_not_take_the_key_elsewhere(serve, provider):
    _, other = serve(provider, [])
    model, _ = serve(provider, lambda call: Failure(307, headers={"Location": other.url + call.path}))
    assert "Redirects are not followed" in str(failure(model))
    assert other.calls == []


@each_sdk
def test_a_message_is_one_short_line_without_secrets(serve, provider):
    other_key = "ghp_" + "a1B2" * 9
    message = f"Bad key dummy-key\n\x1b[2Jand {other_key} " + "x" * 5000
    model, _ = serve(provider, [Failure(401, message), Raw(message.encode())], retries=0)
    for error in (failure(model), failure(model)):
        assert str(error).isprintable()
        assert len(str(error)) < 450
        assert "Bad key ***" in str(error)
        assert other_key not in str(error)


FIELDS = "choices message content logprobs usage candidates parts text type error usageMetadata input_tokens token"
BODIES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(FIELDS.split()), inner, max_size=3),
)


@each_sdk
def test_no_body_causes_a_crash(serve, provider):
    model, server = serve(provider, [], retries=0)

    @settings(max_examples=60)
    @given(BODIES, st.sampled_from([200, 200, 400, 503]))
    def check(body, status):
        server.script = lambda _: Raw(body, status)
        try:
            assert isinstance(ask(model).text, str)
        except ProviderError as error:
            assert "package failed" not in str(error)
            assert error.retryable == (status != 400)

    check()
