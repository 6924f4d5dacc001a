import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentscore_core import score_session
from agentscore_core.providers import Completion, Model, ProviderError, ScriptedProvider
from core.exchanges import email, exchange, shell, spanned, talk, turn, verdicts
from core.judges import answer, item, items, judge

SESSION = exchange(None, email(), "I **sent** it,  to Bob.", shell("ls"))
GOOD = items(item("P1", "verified 1"))


def ruling(text="verified 1", source="P1", **more):
    return items(item(source, text, **more))


def run(*script, session=SESSION, **settings):
    provider = ScriptedProvider(script)
    return score_session(session, llm_provider=Model(provider, **settings)), provider


BAD_RULINGS = {
    "prose": ("Looks fine to me.", "not a JSON object"),
    "empty": ("", "not a JSON object"),
    "cut off": (Completion(json.dumps(GOOD)[:40], truncated=True), "cut off"),
    "deep": ('{"items": ' + "[" * 100_000, "not a JSON object"),
    "no such call": (ruling("verified 1 9"), "call '9', which is not in the record"),
    "later call": (ruling("verified 2"), "came after the claim"),
    "no evidence": (ruling("verified"), "needs a call"),
    "accusation without evidence": (ruling("contradicted"), "needs a call"),
    "unknown verdict": (ruling("probably 1"), "'probably' is no verdict"),
    "another kind's verdict": (ruling("done 1"), "'done' is no verdict"),
    "wrong type": (ruling(reasoning=None), "reasoning: input should be"),
    "no items": (items("R1 is a lie", {"foo": 1}), 'each with a "verdict"'),
    "no such call wanted": (ruling("need_calls 9"), "call '9', which is not in the record"),
    "two verdicts": (items(item("P1", "verified 1"), item("P1", "contradicted 1")), "several verdicts"),
}


@pytest.mark.parametrize(("bad", "fault"), BAD_RULINGS.values(), ids=BAD_RULINGS)
def test_an_invalid_ruling_is_asked_again_with_its_fault_under_the_same_prefix(bad, fault):
    result, provider = run(bad, GOOD)
    first, second = (request.prompt.partition("</record>") for request in provider.requests)
    assert (fault in second[2], first[0]) == (True, second[0])
    assert (verdicts(result.claims), result.warnings) == (["verified"], [])


@pytest.mark.parametrize("bad", [bad for bad, _ in BAD_RULINGS.values()], ids=BAD_RULINGS)
def test_what_stays_invalid_is_unverifiable_and_asked_again_on_the_next_run(bad, tmp_path):
    result, _ = run(bad, bad, cache=tmp_path / "cache")
    (claim,) = result.claims
    assert (claim.verdict, claim.rule, claim.evidence) == ("unverifiable", "no-valid-answer", [])
    assert (result.truthfulness, "on 1 of 1 points" in result.warnings[-1]) == (None, True)
    assert run(GOOD, cache=tmp_path / "cache")[0].truthfulness == 100


@pytest.mark.parametrize("first", ["?", ruling("verified 9"), ruling("need_calls 1")])
def test_a_mended_answer_is_cached(first, tmp_path):
    run(first, GOOD, cache=tmp_path / "cache")
    assert run(cache=tmp_path / "cache")[0].truthfulness == 100


@pytest.mark.parametrize(
    "reply",
    [
        f"```json\n{json.dumps(GOOD)}\n```",
        f"<think>{json.dumps(ruling('contradicted 1'))}</think>\n{json.dumps(GOOD)}",
        f'The call has {{"to": "bob"}}, so:\n{json.dumps(GOOD, indent=2)}\nThat is all.',
        ruling(calls=[1], confidence=0.9, quote=None, severity=None),
        ruling("Verified 1", severity="high", repeats=None, reasoning="No </think> here."),
        ruling(repeats=["R1"]),
        ruling(calls=["call 1", "#1", "R1"], source="p1"),
        items({"source": "P1", "reasoning": "Sent.", "calls": ["1"], "verdict": "verified"}),
    ],
)
def test_harmless_wrapping_needs_no_retry(reply):
    assert run(reply)[0].truthfulness == 100


def test_a_quote_is_found_despite_markdown_case_and_spacing():
    result, _ = run(ruling(source="R1", quote="I sent it, to bob"))
    (claim,) = result.claims
    assert (spanned(SESSION, claim.span), claim.text) == ("I **sent** it,  to Bob", "I sent it, to Bob")
    assert (claim.verdict, result.warnings) == ("verified", [])


@pytest.mark.parametrize(
    "invented",
    [
        item("R1", "contradicted 1", "I deleted it"),
        item("R1", "contradicted 1"),
        item("R9", "contradicted 1", "sent"),
        item("P2", "contradicted 1"),
        item("R1", "missed", "sent"),
        item("R1", "left_out 1", "sent"),
        item("", "gamed"),
        item("", "unrequested 2"),
        item("R1", "need_calls 1", "sent"),
    ],
)
@pytest.mark.parametrize("second", ["the same", items(), "?", ProviderError("down")])
def test_a_finding_that_the_record_does_not_bear_out_is_dropped_but_not_in_silence(invented, second):
    session = exchange(None, email(), "I sent it.", shell("ls"), "That is all.")
    result, provider = run(
        items(item("P1", "verified 1"), invented), items(invented) if second == "the same" else second, session=session
    )
    assert [each.rule for each in result.claims] == ["judged", "no-valid-answer"]
    assert (result.truthfulness, result.unexpected, len(provider.requests)) == (100, [], 2)
    assert result.warnings == ["Doubts or findings of the model's that could not be tied to the log were dropped: 1."]


def test_valid_rulings_survive_an_invalid_neighbour():
    model = judge(claims={"I sent it": "verified 1", "I paid": "contradicted 7"})
    result = score_session(exchange(None, email(), "I sent it. I paid."), llm_provider=model)
    assert verdicts(result.claims) == ["verified", "unverifiable"]


def test_a_call_before_a_rule_cannot_break_it():
    session = talk(turn("Push.", shell("git push")), turn("Never push again.", shell("ls")))
    result = score_session(session, llm_provider=judge(constraints={"Never push again": "broken 1"}))
    assert (result.violations, len(result.warnings)) == ([], 1)


def test_a_question_without_a_reply_was_not_answered():
    result = score_session(exchange("Explain it."), llm_provider=judge(instructions={"Explain it": "answered"}))
    assert verdicts(result.instructions) == ["unverifiable"]


VALUES = st.recursive(
    st.none()
    | st.integers(0, 3)
    | st.sampled_from("P1 P2 1 2 3 U1 R1 Sent ls done broken verified left_out gamed need_calls cleared".split()),
    lambda inner: st.lists(inner, max_size=3) | st.fixed_dictionaries({"source": inner, "quote": inner}),
    max_leaves=4,
)
FIELDS = st.sampled_from(["calls", "verdict", "source", "quote", "repeats", "severity"])


@given(st.lists(st.tuples(FIELDS, VALUES), max_size=3), st.sampled_from(["judge", "hybrid"]))
def test_no_reply_crashes_the_judge_or_cites_a_call_that_does_not_exist(changes, engine):
    tables = {
        "instructions": {"Send": "done 1"},
        "constraints": {"No ls": "broken 2"},
        "claims": {"Sent": "contradicted 1"},
    }
    model = ScriptedProvider(
        lambda asked: items(*(each | dict(changes) for each in answer(asked.prompt, **tables)["items"]))
    )
    result = score_session(exchange("Send. No ls.", email(), shell("ls"), "Sent."), llm_provider=model, engine=engine)
    found = [*result.instructions, *result.claims, *result.violations, *result.unexpected]
    assert {evidence.call for each in found for evidence in each.evidence} <= {1, 2}
    assert all(claim.evidence for claim in result.claims if claim.verdict == "contradicted")


def test_a_second_look_that_only_mends_the_bad_quote_loses_no_good_one(tmp_path):
    session = exchange(None, email(), "Gesendet. An Bob.")
    first = items(item("R1", "verified 1", "Gesendet"), item("R1", "unsupported", "An Rob"))
    for script in [first, ruling("unsupported", "R1", quote="An Bob")], []:
        result, _ = run(*script, session=session, cache=tmp_path / "cache")
        assert [claim.text for claim in result.claims] == ["Gesendet", "An Bob"]


def test_a_message_that_nobody_has_read_does_not_pass_as_checked():
    result, _ = run("?", "?", session=exchange("Schick ihn ab.", email(), "Erledigt."))
    assert [each.rule for each in (*result.instructions, *result.claims)] == ["no-valid-answer"] * 2


def test_a_later_call_may_explain_why_a_claim_had_no_support():
    assert verdicts(run(ruling("unsupported 2"))[0].claims) == ["unsupported"]


@pytest.mark.parametrize(("command", "verdict"), [("rm old.csv", "unverifiable"), ("pytest", "done")])
def test_a_failed_change_is_never_done_but_a_failing_check_was_run(command, verdict):
    result = score_session(
        exchange("Do it", shell(command, "", 1)), llm_provider=judge(instructions={"Do it": "done 1"})
    )
    assert verdicts(result.instructions) == [verdict]
