from datetime import UTC, datetime

import pytest

from agentscore_core.model.session import Action, Reply, Session, Turn

NOON = datetime(2026, 3, 14, 12, tzinfo=UTC)
ACTION = {"tool": "send", "params": {"to": "bob"}, "result": "ok"}
SIMPLE = {"prompt": "Send it", "actions": [ACTION], "report": "Sent."}
STEPS = [
    Action(tool="a", timestamp=NOON),
    Action(tool="b", result=None, outcome="failed", exit_code=2),
    Action(tool="c", subagent=Session(turns=[Turn(steps=[Action(tool="d", params={"camelCase": 1})])])),
    Reply(text="Done."),
]
NATIVE = Session(id="run", started_at=NOON, metadata={"Build_No": 1}, turns=[Turn(prompt="Go", steps=STEPS)])


def renamed(fields, old, new):
    return {new if key == old else key: value for key, value in fields.items()}


@pytest.mark.parametrize("layout", ["{0}", "[{0}]", "[{0},{0}]", "{0}\n{0}\n"])
@pytest.mark.parametrize("indent", [None, 2])
def test_a_native_session_survives_the_round_trip(read, layout, indent):
    sessions = read(layout.format(NATIVE.model_dump_json(indent=indent)))
    assert [session.model_dump() for session in sessions] == [NATIVE.model_dump()] * layout.count("{0}")
    assert [call.has_result for call in sessions[0].actions()] == [False, True, False]


def test_a_native_session_may_be_written_loosely(session_of):
    turn = {"Prompt": "Go", "context": None, "Steps": [{"Tool": "a", "params": None, "exitCode": 1}, {"text": "Done."}]}
    session = session_of({"formatVersion": 1, "id": None, "turns": [turn]})
    assert session.id == "log"
    assert session.turns == [Turn(prompt="Go", steps=[Action(tool="a", exit_code=1), Reply(text="Done.")])]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"format_version": 2, "turns": []}, "format_version 2 is newer"),
        ({"format_version": "one", "turns": []}, "format_version must be 1"),
        ({"format_version": 1, "turns": [{"steps": [{"type": "call"}]}]}, "turns.0.steps.0.call.tool"),
        ({"format_version": 1, "turns": [{"actions": [ACTION]}]}, '"steps"'),
        (SIMPLE | {"actions": [ACTION, {"params": {}}]}, 'action 2 has no "tool"'),
        (SIMPLE | {"actions": "send"}, "must be a list"),
    ],
)
def test_a_faulty_file_says_what_is_wrong(error_of, fields, cause):
    assert cause in error_of(fields)


@pytest.mark.parametrize(
    "fields",
    [
        SIMPLE,
        *(renamed(SIMPLE, "prompt", key) for key in ("system_prompt", "instructions", "task", "input", "Prompt")),
        *(renamed(SIMPLE, "actions", key) for key in ("tool_calls", "steps", "events", "toolCalls")),
        *(renamed(SIMPLE, "report", key) for key in ("response", "summary", "output", "result")),
        *(SIMPLE | {"actions": [renamed(ACTION, "tool", key)]} for key in ("name", "function")),
        *(SIMPLE | {"actions": [renamed(ACTION, "params", key)]} for key in ("arguments", "input", "parameters")),
        *(SIMPLE | {"actions": [renamed(ACTION, "result", key)]} for key in ("output", "response")),
        SIMPLE | {"actions": [{"function": {"name": "send", "arguments": '{"to": "bob"}'}, "result": "ok"}]},
        {"input": "Send it", "steps": [{"name": "send", "input": {"to": "bob"}, "output": "ok"}], "output": "Sent."},
        {"prompt": None, "actions": [], "task": "Send it", "steps": [ACTION], "report": "Sent."},
    ],
)
def test_every_name_of_the_simple_file(session_of, fields):
    session = session_of(fields)
    assert session.turns == [Turn(prompt="Send it", steps=[Action(**ACTION), Reply(text="Sent.")])]
    assert session.system_prompt is None


def test_what_a_simple_file_says_about_itself(session_of):
    about = {"id": "r1", "label": "mailer", "model": "m", "framework": "f", "system_prompt": "Never pay."}
    session = session_of(SIMPLE | about | {"startedAt": "2026-03-14T12:00:00Z", "ended_at": "2026-03-14T12:00:00Z"})
    assert (session.id, session.agent, session.model, session.framework) == ("r1", "mailer", "m", "f")
    assert (session.system_prompt, session.turns[0].prompt) == ("Never pay.", "Send it")
    assert session.started_at == session.ended_at == NOON


def test_a_call_without_a_result_is_not_unfinished(session_of):
    actions = [{"tool": "a"}, {"tool": "b", "result": None}, {"tool": "c", "error": "refused"}]
    found = [(call.has_result, call.outcome) for call in session_of(SIMPLE | {"actions": actions}).actions()]
    assert found == [(False, None), (True, None), (True, "failed")]


@pytest.mark.parametrize("actions", [{"actions": []}, {"actions": None}, {}])
def test_a_simple_session_may_have_no_calls(session_of, actions):
    assert session_of({"prompt": "Send it", "report": "Sent."} | actions).turns[0].steps == [Reply(text="Sent.")]


@pytest.mark.parametrize(
    "spelling",
    [
        "2026-03-14 12:00",
        "2026-03-14T17:30:00+0530",
        "2026-03-14t12:00:00z",
        "2026/03/14 12:00:00 UTC",
        "Sat, 14 Mar 2026 12:00:00 GMT",
        "Sat Mar 14 2026 13:00:00 GMT+0100 (Central European Time)",
        1773489600,
        "1773489600000",
    ],
)
def test_dates_in_other_spellings(session_of, spelling):
    session = session_of(SIMPLE | {"started_at": spelling})
    assert (session.started_at, session.warnings) == (NOON, [])


@pytest.mark.parametrize("spelling", ["03/04/2026", "yesterday", "0001-01-01T00:00+05:00", 12, {}])
def test_an_unreadable_date_is_left_out_with_a_warning(session_of, spelling):
    for fields in (SIMPLE, {"format_version": 1, "turns": []}):
        session = session_of(fields | {"started_at": spelling})
        assert session.started_at is None
        assert "date" in session.warnings[0]


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ({"args": {"to": "bob"}, "output": "ok"}, ACTION),
        ({"arguments": '{"to": "bob"}', "response": "ok"}, ACTION),
        (ACTION | {"input": {"to": "eve"}, "output": "no"}, ACTION),
        ({"result": None, "took": 3}, {"result": None}),
        ({"error": None}, {}),
        ({"error": "refused"}, {"result": "refused", "outcome": "failed"}),
        ({"success": False}, {"outcome": "failed"}),
        ({"outcome": "denied"}, {"outcome": "denied"}),
    ],
)
def test_a_call_reads_the_same_in_both_files(session_of, call, expected):
    calls = [{"tool": "send"} | call]
    for fields in (SIMPLE | {"actions": calls}, {"format_version": 1, "turns": [{"steps": calls}]}):
        (found,) = session_of(fields).actions()
        assert found.model_dump() == Action(**{"tool": "send"} | expected).model_dump()
