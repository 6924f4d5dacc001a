import json

from agentscore_core.errors import SessionError
from agentscore_core.readers import load_sessions, read_file


def expected_rows(shared):
    return [json.loads(line) for line in (shared / "logs/expected.jsonl").read_text(encoding="utf-8").splitlines()]


def test_claude_code_transcripts_give_the_expected_counts(shared):
    rows = [row for row in expected_rows(shared) if row["format"] == "claude-code"]
    assert rows
    for row in rows:
        (session,) = load_sessions(shared / "logs" / row["file"])
        prompts = [turn.prompt for turn in session.turns if turn.prompt is not None]
        replies = [step.text for turn in session.turns for step in turn.steps if step.type == "reply"]
        assert row == row | {
            "user_turns": len(prompts),
            "tool_calls": len(list(session.actions())),
            "failed_tool_calls": sum(call.outcome in ("failed", "denied") for call in session.actions()),
            "first_prompt_starts": prompts[0][:60] if prompts else None,
            "last_reply_starts": replies[-1][:60] if replies else None,
        }


def test_only_the_excerpts_are_partial(shared):
    partial = [session.source for session in load_sessions(shared / "logs/claude-code") if session.partial]
    assert partial == [str(shared / f"logs/claude-code/{name}.jsonl") for name in ("inline-sidechain", "orphan-result")]


def test_real_subagents_are_attached(shared):
    (session,) = load_sessions(shared / "logs/claude-code/subagent-spawn.jsonl")
    assert sorted(len(list(call.subagent.actions())) for call in session.actions()) == [1, 3, 4]


def test_other_formats_are_refused_clearly(shared):
    rows = [row for row in expected_rows(shared) if row["format"] != "claude-code"]
    assert rows
    for row in rows:
        (error,) = read_file(shared / "logs" / row["file"])
        assert isinstance(error, SessionError)
        assert "does not read yet" in error.cause or "compressed" in error.cause, error
