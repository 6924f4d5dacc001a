"""Every reason to stop that the SDKs list, and some that they don't."""

from typing import get_args

import pytest
from anthropic.types.beta import BetaStopReason
from google.genai.types import FinishReason

from agentscore_core.providers import ProviderError, SetupError
from core.providers.asking import ask, each_sdk, failure
from llm_servers import Raw

pytestmark = pytest.mark.usefixtures("waits")


def stopped(provider, reason, text="Half"):
    gemini = {"content": {"parts": [{"text": text}]}, "finishReason": reason, "continuationToken": "bW9yZQ=="}
    bodies = {
        "openai": {"choices": [{"message": {"content": text}, "finish_reason": reason}]},
        "anthropic": {"content": [{"type": "text", "text": text}], "stop_reason": reason},
        "gemini": {"candidates": [gemini]},
    }
    return Raw(bodies[provider])


@pytest.mark.parametrize(
    ("provider", "listed", "whole"),
    [
        ("anthropic", get_args(BetaStopReason), {"end_turn", "stop_sequence", "tool_use"}),
        ("gemini", [reason.value for reason in FinishReason], {"STOP", "FINISH_REASON_UNSPECIFIED"}),
    ],
)
def test_only_a_natural_end_gives_a_whole_answer(serve, provider, listed, whole):
    model, _ = serve(provider, [stopped(provider, reason) for reason in listed], retries=0)

    def is_whole(reason):
        try:
            return not ask(model).truncated
        except ProviderError as error:
            assert reason in str(error)
            return False

    assert set(filter(is_whole, listed)) == whole


@pytest.mark.parametrize(
    ("provider", "reason"),
    [
        ("gemini", "OTHER"),
        ("gemini", "MALFORMED_RESPONSE"),
        ("anthropic", "schema_enforcement_failed"),
        ("openai", "error"),
    ],
)
def test_a_failure_is_tried_again_and_then_named(serve, provider, reason):
    model, _ = serve(provider, [stopped(provider, reason)] * 2, retries=1)
    assert str(failure(model)) == f"{provider}:m: the model stopped without an answer: {reason} (after 2 attempts)"


def test_a_filter_and_a_disabled_account_are_not_tried_again(serve):
    model, _ = serve("gemini", [stopped("gemini", "ESCALATION"), stopped("gemini", "PUP_LIMITED_DISABLED")])
    assert str(failure(model)) == "gemini:m: the model declined to answer: ESCALATION"
    assert type(failure(model)) is SetupError


def test_an_answer_that_could_be_continued_is_cut_off_and_costs_one_request(serve):
    model, server = serve("gemini", [stopped("gemini", "CONTINUATION")])
    completion = ask(model)
    assert (completion.text, completion.truncated, len(server.calls)) == ("Half", True, 1)


@each_sdk
def test_an_unknown_reason_is_a_failure_only_without_text(serve, provider):
    model, _ = serve(provider, [stopped(provider, "new_reason", text) for text in ("Yes", " ")], retries=0)
    assert ask(model).text == "Yes"
    assert "without an answer: new_reason" in str(failure(model))
