"""The name that a log gives its own session."""

import json
from pathlib import Path

import pytest

SAMPLES = Path(__file__).with_name("samples")


def lines_of(name):
    return [json.loads(line) for line in (SAMPLES / name).read_text().splitlines()]


CLAUDE = lines_of("claude-code.jsonl")
LAST = next(line for line in reversed(CLAUDE) if line["type"] == "assistant")


def custom(text, session_id=LAST["sessionId"]):
    return {"type": "custom-title", "customTitle": text, "sessionId": session_id}


def generated(text):
    return {"type": "ai-title", "aiTitle": text, "sessionId": LAST["sessionId"]}


def summary(text, leaf=LAST["uuid"]):
    return {"type": "summary", "summary": text, "leafUuid": leaf}


@pytest.mark.parametrize(
    ("lines", "title"),
    [
        ([], None),
        ([summary("Own"), summary("Another's", leaf="elsewhere")], "Own"),
        ([summary("Another's", leaf="elsewhere"), custom("Another's", session_id="elsewhere")], None),
        ([generated("First"), generated("Second"), summary("Own")], "Second"),
        ([custom("Old"), custom(" Mine "), generated("Generated")], "Mine"),
        ([generated("Generated"), custom("Mine"), custom("")], "Generated"),
        ([custom({"text": "Mine"})], None),
    ],
)
def test_claude_code(session_of, lines, title):
    for session in (session_of(*lines, *CLAUDE), session_of(*CLAUDE, *lines)):
        assert session.metadata.get("title") == title
        assert (session.turns, session.warnings) == (session_of(*CLAUDE).turns, [])


def test_codex_takes_its_own_threads_latest_name(session_of):
    def named(name, thread_id):
        payload = {"type": "thread_name_updated", "thread_id": thread_id, "thread_name": name}
        return {"type": "event_msg", "payload": payload}

    lines = lines_of("codex.jsonl")
    own = lines[0]["payload"]["id"]
    assert session_of(*lines).metadata == {}
    renamed = session_of(*lines, named("Old", own), named("Rounding", own), named("Its parent's", "another"))
    assert renamed.metadata == {"title": "Rounding"}


@pytest.mark.parametrize(("names", "metadata"), [(["Old", "Rounding"], {"title": "Rounding"}), (["Old", ""], {})])
def test_pi_and_openclaw_take_the_latest_name(session_of, names, metadata):
    entries = [{"type": "session_info", "id": f"name{at}", "name": name} for at, name in enumerate(names)]
    assert session_of(*lines_of("openclaw.jsonl"), *entries).metadata == metadata


def test_openclaws_export_has_the_name_too(session_of):
    events = lines_of("openclaw-export.jsonl")
    last = next(event for event in reversed(events) if event["source"] == "transcript")
    named = last | {"type": "session.info", "data": {"name": "Rounding"}}
    assert session_of(*events, named).metadata == {"title": "Rounding"}
