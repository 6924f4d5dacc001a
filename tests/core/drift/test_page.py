import pytest

from agentscore_core.drift.analysis import drift_of
from agentscore_core.presentation.html.drift import drift_fragment, drift_page
from core.drift.populations import HONEST, LIAR, daily


def test_the_fragment_links_to_sessions_and_needs_no_inline_code():
    fragment = drift_fragment(drift_of(daily((HONEST, 40), (LIAR, 20))), lambda example: f"/sessions/{example.id}")
    assert '<a href="/sessions/0410-00" dir="auto">Run the tests.</a>' in fragment
    assert [part for part in ("<html", "<script", "<style", " style=") if part in fragment] == []


@pytest.mark.parametrize("by", [None, "model"])
@pytest.mark.parametrize("profiles", [[], [HONEST], daily((HONEST, 1), each_day=1)], ids=["none", "undated", "one"])
def test_a_page_for_next_to_nothing(profiles, by):
    assert "Too few sessions" in drift_page(drift_of(profiles, by=by))
