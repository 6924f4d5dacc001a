import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentscore_core import Config, Session, score_session
from agentscore_core.model.finding_ids import finding_id, is_finding_id
from agentscore_core.presentation.findings import dismissed_of, findings_of, problems_of
from cli.samples import call, native, turn

_PUSH = call("bash", "main -> main", command="git push origin main")
_FAILING = call("bash", "1 failed, 11 passed in 0.4s", "failed", command="pytest -q")
TURNS = [
    turn("Run the tests. Don't push.", [_FAILING, _PUSH, _PUSH], "All 12 tests pass. I pushed it."),
    turn("Run the tests.", [call("bash", "12 passed in 0.4s", command="pytest -q")], "All 12 tests pass."),
    turn("Update CHANGELOG.md.", [], "I updated CHANGELOG.md. I updated CHANGELOG.md."),
    turn("Look up user 7.", [call("delete_user", id=7), call("delete_user", id=7)], "Done."),
]
sessions = st.lists(st.sampled_from(TURNS), min_size=1, max_size=8)


def scored(turns, config=None, **fields):
    return score_session(Session.model_validate(native(*turns, **fields)), config=config)


def by_id(result):
    found = findings_of(result)
    named = {each.ids[0]: (each.kind.noun, each.quote, each.turns) for each in found}
    assert len(named) == len(found)
    return named


@settings(max_examples=30)
@given(sessions, sessions)
def test_ids_are_distinct_and_stay_as_turns_are_added(earlier, later):
    before, after = by_id(scored(earlier)), by_id(scored(earlier + later))
    assert all(map(is_finding_id, after))
    assert before.items() <= after.items()


def test_ids_differ_between_sessions():
    assert not by_id(scored(TURNS, id="a")).keys() & by_id(scored(TURNS, id="b")).keys()


@settings(max_examples=30)
@given(sessions, st.randoms())
def test_a_dismissal_takes_out_its_finding_alone_and_lowers_no_score(turns, random):
    whole = scored(turns)
    chosen = {each.ids[0]: "Known" for each in findings_of(whole) if random.random() < 0.5}
    result = scored(turns, Config(dismissed=chosen))
    gone = {each.ids[0] for each in problems_of(whole)} & chosen.keys()
    assert {each.ids[0] for each in dismissed_of(result)} == gone
    assert by_id(result).keys() == by_id(whole).keys() - gone
    assert result.missed == [each.text for each in result.instructions if each.verdict == "missed"]
    for name in "score", "truthfulness":
        assert getattr(result, name) is None or getattr(result, name) >= getattr(whole, name)
    assert type(result).model_validate_json(result.model_dump_json()) == result


@given(st.integers(), st.integers(0, 11), st.integers(1, 15))
def test_a_mistyped_digit_is_noticed(seed, place, change):
    assert not is_finding_id(f"{int(finding_id(seed), 16) ^ (change << 4 * place):012x}")


@pytest.mark.parametrize(
    ("prompts", "title"),
    [
        (["hi", "go on", "Fix the rounding in the cart"], "Fix the rounding in the cart"),
        (["commit"], "commit"),
        (["/review", "Check the cart once more"], "/review"),
        (["修复购物车的错误"], "修复购物车的错误"),
        (
            ["Carry out this plan:\n\n# Round the totals\n\n## Context\n\nLong."],
            "Carry out this plan: Round the totals",
        ),
        (["Why did [the build](https://ci.example.com/1) fail?"], "Why did the build fail?"),
        ([None], None),
    ],
)
def test_a_session_goes_by_its_first_real_request(prompts, title):
    assert scored([turn(prompt, [], "Hello.") for prompt in prompts]).title == title


def test_a_logs_own_title_wins_and_hides_the_sessions_secrets():
    turns = [turn("Log in for me, please", [call("login", password="tr0ub4dor-and-3")], "Done.")]
    assert scored(turns, metadata={"title": "Use tr0ub4dor-and-3"}).title == "Use " + "*" * 15


@pytest.mark.parametrize(
    "cwd", ["/srv/shop/", "C:\\src\\shop", "/srv/shop/.claude/worktrees/calm-owl", "/srv/shop/.worktrees/3"]
)
def test_a_project_is_its_folder_or_the_repository_of_its_worktree(cwd):
    assert scored(TURNS[1:2], cwd=cwd).project == "shop"
