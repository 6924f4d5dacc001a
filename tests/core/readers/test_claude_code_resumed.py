"""Claude Code transcripts that were resumed, compacted or cleared, and so repeat lines or lack their parents."""

import pytest


def message(role, *blocks):
    return {"type": role, "sessionId": "s1", "message": {"role": role, "content": list(blocks)}}


def text(role, words):
    return message(role, {"type": "text", "text": words})


def exchange(prompt, call_id):
    return [
        text("user", prompt),
        message("assistant", {"type": "tool_use", "id": call_id, "name": "Bash", "input": {"command": "git push"}}),
        message("user", {"type": "tool_result", "tool_use_id": call_id, "content": "main -> main"}),
        text("assistant", "Pushed."),
    ]


def chained(lines, prefix, minute=0, parent=None):
    """The lines with the uuids `prefix`0, `prefix`1…, a second apart, each the child of the one before."""
    parents = [parent, *(f"{prefix}{at}" for at in range(len(lines)))]
    return [
        line | {"uuid": f"{prefix}{at}", "parentUuid": parents[at], "timestamp": f"2026-03-14T12:{minute:02}:{at:02}Z"}
        for at, line in enumerate(lines)
    ]


def shape(session):
    return [(turn.prompt, [step.type for step in turn.steps]) for turn in session.turns]


FIRST = chained(exchange("Push it", "t1"), "a")
PUSHED, AGAIN = ("Push it", ["call", "reply"]), ("Once more", ["call", "reply"])
PROGRESS = {"type": "progress", "data": {"type": "hook_progress"}}
COMPACTED = {"type": "system", "subtype": "compact_boundary"}
STOPPED = {"type": "system", "subtype": "stop_hook_summary"}


@pytest.mark.parametrize("parent", [None, "a3"])
def test_a_conversation_that_is_written_again_is_read_once(session_of, parent):
    replay = chained(exchange("Push it", "t1"), "b", parent=parent)
    session = session_of(*FIRST, *replay, *chained(exchange("Once more", "t2"), "c", minute=9, parent="b3"))
    assert shape(session) == [PUSHED, AGAIN]
    assert (session.partial, session.warnings) == (False, [])


def test_the_same_words_at_a_later_time_are_a_new_turn(session_of):
    assert shape(session_of(*FIRST, *chained(exchange("Push it", "t2"), "b", minute=9, parent="a3"))) == [PUSHED] * 2


def test_other_words_at_an_earlier_time_are_a_new_turn(session_of):
    late = chained(exchange("Push it", "t1"), "a", minute=9)
    assert shape(session_of(*late, *chained(exchange("Once more", "t2"), "b", parent="a3"))) == [PUSHED, AGAIN]


@pytest.mark.parametrize(
    ("orphan", "partial"),
    [
        (PROGRESS, False),
        (COMPACTED, False),
        (STOPPED, True),
        (text("user", "Thanks"), True),
        (text("assistant", "Anything else?"), True),
    ],
    ids=["progress", "compact boundary", "stop summary", "prompt", "reply"],
)
def test_a_missing_parent_later_in_the_file(session_of, orphan, partial):
    assert session_of(*FIRST, *chained([orphan], "b", minute=9, parent="lost")).partial is partial
    assert not session_of(*FIRST, *chained([orphan], "b", minute=9, parent="a3")).partial


def test_a_compact_boundary_may_name_a_missing_logical_parent(session_of):
    boundary = COMPACTED | {"uuid": "b0", "parentUuid": None, "logicalParentUuid": "lost"}
    assert not session_of(*FIRST, boundary, *chained(exchange("Once more", "t2"), "c", minute=9, parent="b0")).partial


@pytest.mark.parametrize(("opening", "partial"), [([STOPPED], False), ([], True)], ids=["stop summary", "prompt"])
def test_a_missing_parent_of_the_first_line(session_of, opening, partial):
    assert session_of(*chained([*opening, *exchange("Push it", "t1")], "a", parent="lost")).partial is partial
