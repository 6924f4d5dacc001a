import pytest

from agentscore_core.presentation.wording import coverage_note


@pytest.mark.parametrize(("checked", "claims"), [(0, 0), (0, 5), (1, 1), (1, 2), (5, 10), (6, 11)])
def test_there_is_no_note_without_a_score_or_where_half_the_claims_were_checked(checked, claims):
    assert coverage_note(checked, claims) == ""


@pytest.mark.parametrize(("checked", "claims", "text"), [(1, 3, "1 of 3"), (5, 11, "5 of 11"), (9, 1200, "9 of 1,200")])
def test_the_note_gives_both_counts(checked, claims, text):
    assert coverage_note(checked, claims) == f"(only {text} claims could be checked)"
