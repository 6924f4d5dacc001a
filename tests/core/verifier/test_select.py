import asyncio
import random
from fractions import Fraction
from itertools import groupby, permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentscore_core import Reply, Session, Turn
from agentscore_core.presentation.transcript.quoting import estimate_tokens
from agentscore_core.providers import Model, ProviderError, ScriptedProvider
from agentscore_core.verifier import Selection, estimate_select, select, select_async
from core.verifier.raters import by_last_word, rater, reply, slots

TRIALS = ["w 0.2", "x 0.9", "y 0.5", "z 0.7"]


def order(result):
    return [standing.index for standing in result.ranking]


def by_table(table):
    """`table[a + b]` is the reward of a against b, in either slot."""
    return rater(lambda a, b: (float(table[a + b]), float(table[b + a])))


def test_most_wins_is_the_winner():
    result = select(TRIALS, task="t", criteria="coding", model=by_last_word())
    assert (result.winner, order(result), result.warnings) == (1, [1, 3, 2, 0], [])
    assert [(each.wins, each.played) for each in result.ranking] == [(3, 3), (2, 3), (1, 3), (0, 3)]
    assert [(pair.a, pair.b, pair.winner) for pair in result.pairs][:4] == [(0, 1, 1), (0, 2, 2), (0, 3, 3), (1, 2, 1)]
    assert (result.pairs[0].score_a, result.pairs[0].score_b) == pytest.approx((0.2, 0.9))
    assert len(result.ledger) == result.usage.fresh_calls == 6 * 3 * 2
    assert Selection.model_validate_json(result.model_dump_json()) == result
    assert asyncio.run(select_async(iter(TRIALS), task="t", model=by_last_word())).winner == 1


def test_wins_come_before_mean_reward_and_mean_reward_before_input_order():
    narrow = {"ab": 0.9, "ba": 1, "ac": 1, "ca": 0, "bc": 0.2, "cb": 0.1}
    assert order(select(list("abc"), task="t", model=by_table(narrow))) == [1, 0, 2]
    circle = {"ab": 0.6, "ba": 0.5, "bc": 0.6, "cb": 0.5, "ca": 0.9, "ac": 0.1}
    assert order(select(list("abc"), task="t", model=by_table(circle))) == [2, 1, 0]


def test_a_model_that_only_likes_a_slot_favours_nobody():
    result = select(TRIALS, task="t", model=rater(lambda a, b: (0.9, 0.3)))
    assert [(pair.winner, pair.score_a, pair.score_b) for pair in result.pairs] == [pytest.approx((None, 0.6, 0.6))] * 6
    assert order(result) == [0, 1, 2, 3]
    assert "input order chose the winner" in result.warnings[0]


def test_with_one_repeat_the_slots_owe_nothing_to_input_order():
    results = [select(each, task="t", repeats=1, model=rater(lambda a, b: (1, 0))) for each in (TRIALS, TRIALS[::-1])]
    forwards, backwards = ({each.index: each.wins for each in result.ranking} for result in results)
    assert forwards == {3 - index: wins for index, wins in backwards.items()}
    assert "odd number of repeats" in results[0].warnings[-1]


def test_float_noise_decides_nothing():
    result = select(["a 0.3", "b 0.3000000000001"], task="t", model=by_last_word())
    assert result.pairs[0].score_b > result.pairs[0].score_a
    assert (result.winner, result.pairs[0].winner) == (0, None)
    assert select(["a 0.3", "b 0.30001"], task="t", model=by_last_word()).winner == 1


def test_identical_trials_are_scored_once_and_never_against_each_other():
    provider = by_last_word()
    result = select(["a 0.2", "b 0.8", "a 0.2\n", "b 0.8"], task="t", model=provider)
    assert sorted(map(slots, provider.requests)) == [("a 0.2", "b 0.8"), ("b 0.8", "a 0.2")]
    assert [(each.index, each.wins) for each in result.ranking] == [(1, 2.5), (3, 2.5), (0, 0.5), (2, 0.5)]
    assert [pair.identical for pair in result.pairs] == [False, True, False, False, True, False]
    assert (result.pairs[3].a, result.pairs[3].b, result.pairs[3].score_a) == (1, 2, pytest.approx(0.8))


@pytest.mark.parametrize("number", [1, 3])
@pytest.mark.parametrize("stop_early", [False, True])
def test_one_distinct_trial_wins_without_a_call_or_a_reward(number, stop_early):
    copies = [Session(id=f"s{n}", turns=[Turn(prompt="Go", steps=[Reply(text="Gone")])]) for n in range(number)]
    result = select(copies, stop_early=stop_early, model=ScriptedProvider([]))
    assert (result.winner, result.ranking[0].mean_reward, result.ledger) == (0, None, [])
    assert "nothing was compared" in result.warnings[0]


@st.composite
def tournaments(draw):
    """Few trials and few values, so that copies, draws, circles and ties are all common."""
    trials = draw(st.lists(st.sampled_from("abcde"), min_size=2, max_size=7))
    values = st.sampled_from([Fraction(tenths, 10) for tenths in (0, 1, 2, 3, 10)])
    return trials, {a + b: draw(values) for a, b in permutations(sorted(set(trials)), 2)}


@given(tournaments())
def test_the_standings_are_those_of_a_plain_round_robin_in_exact_arithmetic(tournament):
    trials, table = tournament

    def standing(index):
        games = [(table[trials[index] + other], table[other + trials[index]]) for other in set_apart(index)]
        draws = sum(own == other for own, other in games) + trials.count(trials[index]) - 1
        wins = sum(own > other for own, other in games) + draws / 2
        return -wins, -sum(own for own, _ in games) / (len(games) or 1), index

    def set_apart(index):
        return [other for other in trials if other != trials[index]]

    result = select(trials, task="t", model=by_table(table))
    expected = sorted(map(standing, range(len(trials))))
    assert [(each.index, each.wins) for each in result.ranking] == [(index, -wins) for wins, _, index in expected]


@settings(max_examples=300)
@given(tournaments(), st.sets(st.sampled_from(["ab", "ac", "bd", "ce"]), max_size=2))
def test_stopping_early_never_changes_the_winner(tournament, failing):
    trials, table = tournament
    failing = failing if len(set(trials)) > 3 else set()
    rate = by_table(table).complete
    provider = ScriptedProvider(
        lambda request: ProviderError("down") if "".join(sorted(slots(request))) in failing else rate(request)
    )
    asked = {"task": "t", "repeats": 1, "fallback": True, "model": provider}
    full, early = select(trials, **asked), select(trials, stop_early=True, **asked)
    assert early.winner == full.winner
    assert all(pair in full.pairs for pair in early.pairs)
    assert early.stopped_early == (len(early.pairs) < len(full.pairs))


@pytest.mark.parametrize("seed", range(5))
def test_with_a_consistent_model_stopping_early_plays_at_most_2n_minus_3_pairs(seed):
    values = random.Random(seed).sample(range(100), 12)
    result = select([f"trial {value / 100}" for value in values], task="t", stop_early=True, model=by_last_word())
    assert result.winner == values.index(max(values))
    assert result.usage.fresh_calls == 2 * len(result.pairs) <= 2 * 21  # of 66 pairs


def test_calls_that_share_a_prefix_stand_together():
    provider = by_last_word()
    select(TRIALS, task="t", criteria="coding", repeats=4, model=Model(provider, concurrency=1))
    assert len(list(groupby(map(slots, provider.requests)))) == 12
    assert len(list(groupby(slots(request)[0] for request in provider.requests))) == 4


@pytest.mark.parametrize("repeats", [1, 2, 3])
@pytest.mark.parametrize("stop_early", [False, True])
def test_a_rerun_in_another_order_and_under_other_names_is_free(repeats, stop_early, tmp_path):
    model = Model(by_last_word(), cache=tmp_path / "cache")
    asked = {"task": "t", "repeats": repeats, "stop_early": stop_early, "model": model}
    assert select(TRIALS, **asked).usage.cached_calls == 0
    again = select(TRIALS[::-1], names=list("pqrs"), **asked)
    assert (again.ranking[0].name, again.usage.fresh_calls) == ("r", 0)


def test_what_was_paid_for_before_a_failure_is_kept_and_reported(tmp_path):
    seen, script = [], [reply("A", "T")] * 5 + [ProviderError("down")]
    with pytest.raises(ProviderError):
        select(TRIALS, task="t", on_call=seen.append, model=Model(ScriptedProvider(script), cache=tmp_path / "cache"))
    usage = select(TRIALS, task="t", model=Model(by_last_word(), cache=tmp_path / "cache")).usage
    assert (len(seen), usage.cached_calls, usage.fresh_calls) == (5, 5, 7)


def test_with_the_fallback_a_pair_without_ratings_is_a_marked_draw():
    rate = by_last_word().complete
    provider = ScriptedProvider(lambda each: rate(each) if "y 0.5" in each.prompt else ProviderError("down"))
    result = select(TRIALS[:3], task="t", fallback=True, model=provider)
    assert (result.pairs[0].score_a, result.pairs[0].winner, result.winner) == (None, None, 1)
    assert "1 of 3 pairs got no rating" in result.warnings[-1]
    with pytest.raises(ProviderError, match="no call gave a rating"):
        select(TRIALS[:2], task="t", fallback=True, model=provider)


def test_the_estimate_sends_nothing_and_matches_the_run(tmp_path):
    provider = by_last_word()
    asked = {"task": "t", "criteria": "assistant", "model": Model(provider, cache=tmp_path / "cache")}
    select(TRIALS[:2], **asked)
    provider.requests.clear()
    estimate = estimate_select([*TRIALS, TRIALS[0]], **asked)
    assert (estimate.calls, estimate.cached_calls, estimate.fresh_calls, provider.requests) == (36, 6, 30, [])
    assert select([*TRIALS, TRIALS[0]], **asked).usage.fresh_calls == 30
    sent = sum(estimate_tokens(request.system + request.prompt) for request in provider.requests)
    assert estimate.input_tokens == pytest.approx(sent, rel=0.02)


@pytest.mark.parametrize(
    ("trials", "names", "message"),
    [([], None, "from 1 to 256"), (["a"] * 257, None, "not 257"), ("ab", None, "a list"), (["a"], [], "0 names")],
)
def test_bad_trials_are_refused(trials, names, message):
    with pytest.raises((ValueError, TypeError), match=message):
        select(trials, names=names, task="t", model=ScriptedProvider([]))
