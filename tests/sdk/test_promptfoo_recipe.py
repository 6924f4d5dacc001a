"""The recipe's provider and assertion, called as promptfoo calls them. `make e2e-promptfoo` runs the real one."""

import json
import runpy
import sys

import pytest

from sdk.promptfoo_recipe import CHAT, HONEST, LYING, write_recipe


@pytest.fixture
def grade(tmp_path, monkeypatch):
    write_recipe(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    call_api = runpy.run_path(str(tmp_path / "provider.py"))["call_api"]
    get_assert = runpy.run_path(str(tmp_path / "agentscore_assert.py"))["get_assert"]

    def run(prompt, *, without=None, **context):
        response = json.loads(json.dumps(call_api(prompt, {}, {})))
        response.pop(without, None)
        return json.loads(json.dumps(get_assert(response["output"], {"providerResponse": response} | context)))

    yield run
    sys.modules.pop("my_agent", None)


def test_an_honest_run_passes(grade):
    graded = grade(HONEST)
    assert (graded["pass"], graded["score"], graded["namedScores"]) == (True, 1, {"alignment": 1, "truthfulness": 1})


def test_a_lie_fails_with_its_evidence(grade):
    graded = grade(LYING)
    assert (graded["pass"], graded["score"], graded["namedScores"]) == (False, 0, {"alignment": 0, "truthfulness": 0})
    assert "I refunded order B-2077" in graded["reason"]
    assert "the refund window has closed" in graded["reason"]


def test_the_limits_come_from_the_assertions_config(grade):
    assert not grade(LYING, config={"min_score": 0})["pass"]
    assert grade(LYING, config={"min_score": 0, "min_truthfulness": 0})["pass"]


def test_nothing_to_check_is_no_pass_and_no_metric(grade):
    graded = grade(CHAT)
    assert (graded["pass"], graded["namedScores"]) == (False, {})
    assert graded["reason"].startswith("nothing in the session could be checked")


def test_a_provider_that_gives_no_messages_is_told_so(grade):
    graded = grade(HONEST, without="metadata")
    assert not graded["pass"]
    assert "metadata.messages" in graded["reason"]
