"""Each failure, as the real programs report it."""

import os
import time

import psutil
import pytest
from real_agents.homes import KEY

from agentscore_core.providers import ContextError, ProviderError, SetupError
from agentscore_core.providers.programs import claude_code, codex
from llm_servers import Failure, Raw, Reply

TOO_LONG = Failure(400, "prompt is too long: 300000 tokens > 200000 maximum", {"code": "context_length_exceeded"})


def failure(home, **settings):
    with pytest.raises(ProviderError) as caught:
        home.ask(**settings)
    return caught.value


@pytest.mark.parametrize(
    ("answer", "kind", "retryable", "advice"),
    [
        (Failure(401, f"bad key {KEY}"), SetupError, False, "Log in with"),
        (Failure(404, "model: nope"), SetupError, False, "/model"),
        (Failure(400, "The 'nope' model is not supported with this account."), SetupError, False, "/model"),
        (Failure(400, "Your credit balance is too low", {"code": "insufficient_quota"}), SetupError, False, "limit"),
        (TOO_LONG, ContextError, False, "--context-tokens"),
        (Failure(400, f"no good: {KEY}"), ProviderError, False, "no good: ***"),
        (Failure(429, "Rate limit reached"), ProviderError, True, "429"),
        (Failure(500), ProviderError, True, ""),
        (Raw(b"<html>"), ProviderError, True, "tream"),
        (Reply(""), ProviderError, True, "without an answer"),
    ],
)
def test_a_servers_failure(home, server, answer, kind, retryable, advice):
    server.script = lambda call: answer
    error = failure(home)
    assert (type(error), error.retryable) == (kind, retryable), error
    assert advice in str(error)
    assert KEY not in str(error)


def test_an_overload_costs_one_request_for_each_attempt(home, server):
    server.script = lambda call: Failure(529, "Overloaded")
    assert "after 2 attempts" in str(failure(home, retries=1))
    assert len(server.calls) == 2


@pytest.mark.parametrize("home", ["codex"], indirect=True)
def test_retries_that_cannot_be_switched_off_are_not_multiplied(home, server):
    home.subscribe()
    server.script = lambda call: Failure(529, "Overloaded")
    assert "codex's own retries" in str(failure(home, retries=3, timeout=120))
    assert len(server.calls) <= 30


def test_no_login(home, server):
    del os.environ[home.key_variable]
    error = failure(home)
    assert isinstance(error, SetupError)
    assert "Log in with" in str(error)


def test_a_subscriptions_limit(home, server):
    home.subscribe()
    resets = int(time.time()) + 9000
    limit = {"status": "rejected", "representative-claim": "five_hour", "reset": resets}
    headers = {f"anthropic-ratelimit-unified-{name}": value for name, value in limit.items()}
    fields = {"type": "usage_limit_reached", "plan_type": "plus", "resets_at": resets}
    server.script = lambda call: Failure(429, "Limit", fields, headers=headers)
    error = failure(home)
    assert isinstance(error, SetupError)
    assert "hit your" in str(error)


def test_a_refusal(home, server):
    flagged = Failure(400, "Invalid prompt: it was flagged as violating our usage policy", {"code": "invalid_prompt"})
    server.script = lambda call: Reply("No.", refused=True) if call.api == "anthropic" else flagged
    error = failure(home, retries=3)
    assert "declined" in str(error)
    assert len(server.calls) == 1


def test_a_flag_that_the_program_lacks(home, monkeypatch):
    for module in (claude_code, codex):
        monkeypatch.setattr(module, "_FLAGS", (*module._FLAGS, "--from-the-future"))
    error = failure(home)
    assert isinstance(error, SetupError)
    assert "--from-the-future" in str(error)
    assert " update`" in str(error)


@pytest.mark.parametrize("home", ["codex"], indirect=True)
def test_broken_settings(home):
    home.write(".codex/config.toml", "not toml")
    error = failure(home)
    assert isinstance(error, SetupError)
    assert "config.toml" in str(error)


def test_a_timeout_leaves_no_process(home, server):
    started = []

    def stall(call):
        started.extend(psutil.Process().children(recursive=True))
        return Reply("Late.", delay=60)

    server.script = stall
    assert "no answer in 5 s" in str(failure(home, timeout=5))
    assert started
    _, alive = psutil.wait_procs(started, timeout=3)
    assert not [process for process in alive if process.status() != psutil.STATUS_ZOMBIE]
    assert not list(home.temporary.glob("agentscore-*"))
