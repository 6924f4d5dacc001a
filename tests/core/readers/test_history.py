import json
import os
import sys
from pathlib import Path

import pytest

from agentscore_core.readers.io.history import files_of, local_logs
from agentscore_core.readers.io.newest import newest_session
from core.readers.opencode_logs import START, agent, export, save_database, save_tree, text, user

SAMPLES = Path(__file__).with_name("samples")
VARIABLES = """CLAUDE_CONFIG_DIR CODEX_HOME GEMINI_CLI_HOME OPENCLAW_HOME OPENCLAW_STATE_DIR PI_CODING_AGENT_DIR APPDATA
    COPILOT_HOME CURSOR_DATA_DIR CLINE_DIR CLINE_DATA_DIR CLINE_SESSION_DATA_DIR OPENCODE_DB XDG_DATA_HOME
    XDG_STATE_HOME XDG_CONFIG_HOME AGENTSCORE_HOME""".split()
TASK = "User/globalStorage/saoudrizwan.claude-dev/tasks/17/api_conversation_history.json"
PLACES = {
    "copilot-cli": ("copilot-cli.jsonl", ".copilot/session-state/s1/events.jsonl"),
    "cursor": ("cursor.jsonl", ".cursor/projects/work-shop/agent-transcripts/c1/c1.jsonl"),
    "cline": ("cline.json", ".cline/data/tasks/17/api_conversation_history.json"),
}


@pytest.fixture
def home(tmp_path, monkeypatch):
    for name in VARIABLES:
        monkeypatch.delenv(name, raising=False)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    return tmp_path


def save(path, content="{}"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content)
    return path


def talk(session_id, **info):
    return export(session_id, user(text("Hello")), agent(text("Hi")), **info)


@pytest.mark.parametrize("name", PLACES)
def test_the_session_of_this_folder_comes_before_a_newer_one(home, name):
    sample, place = PLACES[name]
    os.utime(save(home / place, (SAMPLES / sample).read_text()), (1, 1))
    save_database(home / ".local/share/opencode/opencode.db", talk("ses_1"))
    found = newest_session(Path("/work/shop"))
    assert (found.session.framework, found.is_here) == (name, True)
    assert {(log.agent, log.is_store) for log in local_logs()} == {(name, False), ("opencode", True)}


def test_the_newest_of_a_database_is_that_of_this_folder(home, monkeypatch):
    monkeypatch.setenv("OPENCODE_DB", str(home / "elsewhere/mine"))
    later = talk("ses_3", at=START + 2000, directory="/other")
    save_database(home / "elsewhere/mine", talk("ses_1"), talk("ses_2", at=START + 1000), later)
    assert [newest_session(folder).session.id for folder in (Path("/shop"), None)] == ["ses_2", "ses_3"]


def test_opencodes_tree_is_history_until_there_is_a_database(home):
    data = home / ".local/share/opencode"
    save_tree(data / "storage", talk("ses_1"), talk("ses_2", parentID="ses_1"))
    (log,) = local_logs()
    assert [path.name for path in files_of(log)] == ["ses_1.json", "msg_ses_1_000.json", "msg_ses_1_001.json"]
    save_database(data / "opencode.db", talk("ses_1"))
    (log,) = local_logs()
    assert [path.name for path in files_of(log)] == ["opencode.db", "opencode.db-wal"]


@pytest.mark.parametrize(
    ("system", "settings"),
    [("linux", ".config"), ("darwin", "Library/Application Support"), ("win32", "AppData/Roaming")],
)
def test_an_editors_storage_is_found_on_each_system(home, monkeypatch, system, settings):
    task = save(home / settings / "Code" / TASK, "[]")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", system)
        assert [log.path for log in local_logs()] == [task]


def test_subagents_and_saved_outputs_are_files_of_their_parent(home):
    parent, child = (f"{digit * 8}-0000-0000-0000-000000000000" for digit in "12")
    spawned = {"id": child, "source": {"subagent": {"thread_spawn": {"parent_thread_id": parent}}}}
    day, project = home / ".codex/sessions/2026/03/14", home / ".claude/projects/shop"
    chat = home / ".cursor/projects/shop/agent-transcripts/c1"
    expected = [
        [
            save(project / "s1.jsonl"),
            save(project / "agent-a.jsonl", json.dumps({"sessionId": "s1", "isSidechain": True})),
            save(project / "s1/subagents/agent-b.jsonl"),
            save(project / "s1/tool-results/c.txt"),
        ],
        [
            save(day / f"rollout-{parent}.jsonl"),
            save(day / f"rollout-{child}.jsonl", json.dumps({"type": "session_meta", "payload": spawned})),
        ],
        [save(chat / "c1.jsonl"), save(chat / "subagents/a.jsonl")],
    ]
    assert [files_of(log) for log in sorted(local_logs())] == expected
