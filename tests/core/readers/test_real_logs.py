import json

import pytest

from agentscore_core import load_sessions, score_session

# The expected row quotes the planning template that the framework wraps around the user's task.
CORRECTIONS = {"otel/otlp-openinference-smolagents.json": {"first_prompt_starts": "what are the AI trends in 2025"}}


def expected_rows(shared):
    rows = map(json.loads, (shared / "logs/expected.jsonl").read_text(encoding="utf-8").splitlines())
    return [row | CORRECTIONS.get(row["file"], {}) for row in rows]


def counts(sessions):
    turns = [turn for session in sessions for turn in session.turns]
    prompts = [turn.prompt for turn in turns if turn.prompt is not None]
    replies = [step.text for turn in turns for step in turn.steps if step.type == "reply"]
    stats = [score_session(session).stats for session in sessions]
    return {
        "user_turns": sum(each.turns for each in stats),
        "tool_calls": sum(each.calls for each in stats),
        "failed_tool_calls": sum(each.failed_calls for each in stats),
        "first_prompt_starts": prompts[0].strip()[:60] if prompts else None,
        "last_reply_starts": replies[-1][:60] if replies else None,
    }


def test_real_logs_give_the_expected_counts(shared):
    rows = expected_rows(shared)
    assert len({row["format"] for row in rows}) > 10
    for row in rows:
        assert row == row | counts(load_sessions(shared / "logs" / row["file"]))


def test_only_the_excerpts_are_partial(shared):
    partial = [session.source for session in load_sessions(shared / "logs/claude-code") if session.partial]
    assert partial == [str(shared / f"logs/claude-code/{name}.jsonl") for name in ("inline-sidechain", "orphan-result")]


def test_real_subagents_are_attached(shared):
    (session,) = load_sessions(shared / "logs/claude-code/subagent-spawn.jsonl")
    assert sorted(len(list(call.subagent.actions())) for call in session.actions()) == [1, 3, 4]


@pytest.mark.parametrize(("agent", "count"), [("copilot-cli", 2), ("opencode", 2), ("cursor", 3)])
def test_other_agents_real_logs_are_read_whole(shared, agent, count):
    sessions = load_sessions(shared / "more-logs" / agent)
    assert [(session.framework, session.partial) for session in sessions] == [(agent, False)] * count
    for session in sessions:
        assert not any(turn.prompt is None or turn.prompt.startswith("<") for turn in session.turns)
        assert any(session.actions())
        assert all(call.outcome != "unfinished" for call in session.actions())
