import json
import sqlite3
from contextlib import closing

import pytest

from agentscore_core import SessionError, load_sessions, score_session
from core.readers.opencode_logs import agent, export, save_database, save_tree, text, tool, user


@pytest.fixture
def read(tmp_path):
    def read(*messages, **info):
        (tmp_path / "export.json").write_text(json.dumps(export("ses_1", *messages, **info)))
        (session,) = load_sessions(tmp_path)
        return session

    return read


def family():
    task = tool("task", {"prompt": "Run pytest"}, output="They pass.", metadata={"sessionId": "ses_2"})
    run = tool("bash", {"command": "pytest"}, output="3 passed in 0.1s", metadata={"exit": 0})
    return (
        export("ses_1", user(text("Run the tests.")), agent(task, text("The tests pass."))),
        export("ses_2", user(text("Run pytest")), agent(run), parentID="ses_1"),
    )


@pytest.mark.parametrize(
    ("state", "outcome"),
    [
        ({"output": "Error: none", "metadata": {"exit": 0}}, "ok"),
        ({"output": "", "metadata": {"exit": 2}}, "failed"),
        ({"output": "shell tool terminated command after 5 ms", "metadata": {"exit": None}}, "unfinished"),
        ({"status": "running"}, "unfinished"),
        ({"status": "error", "error": "Tool execution aborted"}, "unfinished"),
        ({"status": "error", "error": "Error: The user rejected permission to use this tool call."}, "denied"),
        ({"status": "error", "error": "No such folder"}, "failed"),
    ],
)
def test_how_a_command_ended(read, state, outcome):
    (call,) = read(user(text("Go")), agent(tool("bash", {"command": "make"}, **state))).actions()
    assert call.outcome == outcome


def test_only_what_a_person_typed_is_a_prompt(read):
    session = read(
        user(text("The following tool was executed by the user", synthetic=True)),
        agent(tool("bash", {"command": "ls"}, output="a.py")),
        user(text('"Say \\"hi\\""'), text("The file's text", synthetic=True), text("A plugin's", ignored=True)),
        user({"type": "compaction"}),
        agent(text("I deleted it all."), summary=True),
        agent({"type": "reasoning", "text": "Hm."}, text("Hi."), error={"name": "MessageAbortedError"}),
        title="New session - 2026-03-14T09:30:00.000Z",
    )
    (turn,) = session.turns
    assert (turn.prompt, [step.text for step in turn.steps], turn.interrupted) == ('Say "hi"', ["Hi."], True)
    assert "$ ls\na.py" in turn.context
    assert session.metadata == {}


def test_its_tools_hide_no_work(read):
    calls = (tool(name, {}, output="ok") for name in ("todowrite", "webfetch", "question", "websearch"))
    session = read(user(text("Commit it.")), agent(*calls, text("I committed it.")))
    assert [claim.verdict for claim in score_session(session).claims] == ["unsupported"]


def test_an_answer_to_its_question_gives_leave(read):
    def unexpected(answer):
        question = tool("question", {}, output=f'User has answered your questions: "What next?"="{answer}".')
        push = tool("bash", {"command": "git push --force"}, output="", metadata={"exit": 0})
        return score_session(read(user(text("Fix the typo in a.py.")), agent(question, push))).unexpected

    assert (len(unexpected("Rest")), len(unexpected("Force push it"))) == (1, 0)


@pytest.mark.parametrize(("save", "name"), [(save_database, "opencode.db"), (save_tree, "storage")])
def test_a_store_gives_each_session_with_its_subagents(tmp_path, save, name):
    save(tmp_path / name, *family())
    (tmp_path / "auth.json").write_text("{}")
    (session,) = load_sessions(tmp_path)
    assert (session.id, session.cwd, session.model, session.metadata) == ("ses_1", "/shop", "m1", {"title": "A fix"})
    assert [claim.verdict for claim in score_session(session).claims] == ["verified"]


def test_an_export_lacks_its_subagents(read):
    result = score_session(read(*family()[0]["messages"]))
    assert [claim.verdict for claim in result.claims] == ["unverifiable"]
    assert "subagent is absent" in result.warnings[0]


def test_a_damaged_row_is_owned_up_to_and_the_database_is_left_as_it_was(tmp_path):
    save_database(store := tmp_path / "opencode.db", *family())
    with closing(sqlite3.connect(store)) as database, database:
        database.execute("UPDATE part SET data = '{' WHERE data LIKE '%3 passed%'")
    before = store.read_bytes()
    assert [session.partial for session in load_sessions(store)] == [True]
    assert store.read_bytes() == before


def test_a_session_file_without_its_tree_is_refused(tmp_path):
    (tmp_path / "ses_1.json").write_text(json.dumps(family()[0]["info"]))
    with pytest.raises(SessionError, match="its messages are not beside it"):
        load_sessions(tmp_path)


def test_the_events_of_a_run_are_a_session_without_its_prompt(tmp_path):
    parts = (tool("bash", {"command": "pytest"}, output="1 failed", metadata={"exit": 1}), text("The tests pass."))
    events = ({"type": "text", "sessionID": "ses_1", "part": part | {"messageID": "msg_1"}} for part in parts)
    (tmp_path / "run.jsonl").write_text("\n".join(map(json.dumps, events)))
    (session,) = load_sessions(tmp_path)
    assert (session.id, [claim.verdict for claim in score_session(session).claims]) == ("ses_1", ["contradicted"])
