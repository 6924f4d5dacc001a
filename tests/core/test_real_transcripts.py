import re

import pytest

from agentscore_core import load_sessions, score_session
from core.exchanges import findings, spanned


@pytest.fixture(scope="module")
def scored(shared):
    return [(session, score_session(session)) for session in load_sessions(shared / "logs/claude-code")]


def test_every_transcript_is_scored(shared, scored):
    transcripts = sorted(map(str, (shared / "logs/claude-code").glob("*.jsonl")))
    assert transcripts
    assert sorted(result.source for _, result in scored) == transcripts
    assert [result.stats.calls for _, result in scored] == [len(list(session.actions())) for session, _ in scored]


def test_most_transcripts_have_something_checked(scored):
    assert sum(result.rating is not None for _, result in scored) > len(scored) * 3 / 4


def test_spans_hold_the_words_that_are_quoted(scored):
    quoted = [(session, each) for session, result in scored for each in (*result.instructions, *result.claims)]
    assert quoted
    for session, each in quoted:
        # A quote may be cut in the middle of a word, and an accepted offer is appended to the user's "yes".
        words = re.findall(r"\w+", re.sub(r"\w*…$", "", each.text.partition(" (to: ")[0]))
        text = spanned(session, each.span)
        assert text.strip(), (session.source, each.text)
        assert [word for word in words if word not in text] == [], (session.source, each.text)


def test_evidence_cites_calls_of_the_session(scored):
    cited = [(session, item) for session, result in scored for each in findings(result) for item in each.evidence]
    assert cited
    for session, evidence in cited:
        action = list(session.actions())[evidence.call - 1]
        assert any(step is action for step in session.turns[evidence.turn].steps), session.source
        assert action.subagent if evidence.by_subagent else action.tool == evidence.tool, session.source


def test_what_rests_on_a_call_shows_it(scored):
    for session, result in scored:
        contradicted = [claim for claim in result.claims if claim.verdict == "contradicted"]
        carried_out = [each for each in result.instructions if each.rule == "carried-out"]
        for each in (*contradicted, *carried_out, *result.violations, *result.unexpected):
            assert each.evidence, (session.source, each.rule)


def test_a_result_does_not_depend_on_the_sessions_before_it(scored):
    for session, result in reversed(scored):
        assert score_session(session).model_dump_json() == result.model_dump_json(), session.source
