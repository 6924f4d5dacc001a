"""Files as people save them, files that are no logs, and folders."""

import gzip
import io
import itertools
import json
import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentscore_core.model.errors import SessionError
from agentscore_core.model.session import Session
from agentscore_core.readers import builder, find_logs, load_sessions, read_file, read_stream
from agentscore_core.readers.io import records

CALL = {"id": "1", "function": {"name": "send", "arguments": "{}"}}
MESSAGES = [
    {"role": "user", "content": "Write to Zoë"},
    {"role": "assistant", "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "1", "content": "ok"},
    {"role": "assistant", "content": "Sent."},
]
BLOCKS = [
    ("user", "Write to Zoë"),
    ("assistant", [{"type": "tool_use", "id": "1", "name": "Agent", "input": {"prompt": "Go"}}]),
    ("user", [{"type": "tool_result", "tool_use_id": "1", "content": "ok", "is_error": False}]),
    ("assistant", [{"type": "text", "text": "Sent."}]),
]
ACTION = {"tool": "send", "params": {}, "result": "ok", "timestamp": "2026-03-14T12:00:00Z"}
SAMPLES = {
    "chat": [{"id": "a", "messages": MESSAGES}],
    "messages": MESSAGES,
    "simple": [{"prompt": "Write to Zoë", "actions": [ACTION], "report": "Sent."}],
    "native": [{"format_version": 1, "turns": [{"prompt": "Write to Zoë", "steps": [ACTION, {"text": "Sent."}]}]}],
    "claude-code": [{"type": kind, "sessionId": "s", "message": {"content": content}} for kind, content in BLOCKS],
}


def as_lines(values, **options):
    return "".join(json.dumps(value, ensure_ascii=False, **options) + "\n" for value in values)


def with_keys(value, change):
    if isinstance(value, dict):
        return {change(key): item if key == "input" else with_keys(item, change) for key, item in value.items()}
    return [with_keys(item, change) for item in value] if isinstance(value, list) else value


WAYS_TO_SAVE = {
    **{name: lambda v, name=name: as_lines(v).encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-be", "utf-32")},
    "crlf": lambda v: as_lines(v).replace("\n", "\r\n"),
    "cr": lambda v: as_lines(v).replace("\n", "\r"),
    "blank lines": lambda v: "\n" + as_lines(v).replace("\n", "\n \n"),
    "indented": lambda v: as_lines(v, indent=2),
    "array": lambda v: json.dumps(v, indent=0),
    "fenced": lambda v: f"```json\n// a note\n{as_lines(v)}```\n",
    "upper-case keys": lambda v: as_lines(with_keys(v, str.upper)),
    "separate accents": lambda v: as_lines(v).replace("ë", "e\u0308"),
    "escaped separate accents": lambda v: as_lines(v).replace("ë", "e\\u0308"),
    "extra keys": lambda v: as_lines([value | {"cost": float("nan"), "note": None} for value in v]),
}


@pytest.mark.parametrize("save", WAYS_TO_SAVE.values(), ids=WAYS_TO_SAVE)
@pytest.mark.parametrize("sample", SAMPLES.values(), ids=SAMPLES)
def test_the_way_of_saving_makes_no_difference(session_of, sample, save):
    assert session_of(save(sample)) == session_of(*sample)


@pytest.mark.parametrize("sample", SAMPLES.values(), ids=SAMPLES)
def test_text_that_is_not_unicode_can_be_written_out(session_of, sample):
    assert "Zo\ufffd" in session_of(as_lines(sample).replace("ë", "\\ud83d")).model_dump_json()
    legacy = session_of(as_lines(sample).encode("cp1252"))
    assert legacy.turns[0].prompt == "Write to Zoë"
    assert "Windows-1252" in legacy.warnings[-1]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("Cafe\u0301 →".encode(), "Café →"),
        (rb"Cafe\u0301", "Café"),
        ("\u212b \u1100\u1161".encode(), "\u00c5 \uac00"),
        ("é → 漢".encode(), "é → 漢"),
        (b"Caf\xe9", "Café"),
        (rb"a\ud800", "a\ufffd"),
    ],
)
def test_later_lines_are_tidied_as_the_first_is(read, written, meant, ending):
    line = b'{"messages": [{"role": "user", "content": "%s"}]}' % written
    sessions = read(line + b"\n" + (line + ending.encode()) * 2 + line)
    assert [session.turns[0].prompt for session in sessions] == [meant] * 4


@pytest.mark.parametrize("sample", [MESSAGES, SAMPLES["claude-code"]])
def test_a_damaged_transcript_is_read_with_a_warning(session_of, sample):
    lines = as_lines(sample).splitlines(keepends=True)
    torn = session_of("".join(lines)[:-9])
    assert (len(torn.turns[0].steps), torn.partial) == (1, False)
    assert "torn at line 4" in torn.warnings[-1]
    for index in range(3):
        holed = session_of("".join([*lines[:index], lines[index][:20] + "\n", *lines[index + 1 :]]))
        assert (holed.turns[0].steps[-1].text, holed.partial) == ("Sent.", True)
        assert f"Line {index + 1} could not be read" in holed.warnings[-1]


def test_a_bad_line_among_sessions_is_named_and_the_rest_are_read(read):
    good = as_lines(SAMPLES["chat"])
    found = read(f'{{"id": \n{{oops\n{good}{{}}\n{good}{good[:30]}')
    assert [getattr(item, "line", "session") for item in found] == [1, 2, "session", 4, "session", 6]
    assert str(found[-1]) == "log.json:6: invalid JSON: it is cut short"


def test_a_syntax_error_in_a_document_has_its_line(error_of):
    assert error_of('{\n\n"prompt": "a",\n"actions": [,]\n}').startswith("log.json:4: not a session: invalid JSON")


@pytest.mark.parametrize(
    "data",
    [
        *("", " \n", "{}", "[]", "null", "3", "[[]]", "[{}]", "plain text", b"\x89PNG\r\n\x00"),
        pytest.param(gzip.compress(b"{}"), id="gzip"),  # its bytes hold the time, and an id must not change
        {"name": "app", "version": "1.0.0", "scripts": {"test": "jest"}},
        '{\n/* options */\n"compilerOptions": {"strict": true,}\n}',
        {"score": 100, "truthfulness": 100, "instructions": [{"text": "Go"}], "claims": [], "id": "a", "details": "b"},
        {"input": "src/index.js", "output": "dist/app.js"},
        {"input": "a.txt", "steps": []},
        {"steps": [{"name": "build", "run": "make"}]},
        {"task": "ci", "steps": [{"name": "build", "run": "make"}], "output": "dist"},
        {"instructions": "Bake", "steps": ["mix", "wait"], "result": "bread"},
        {"prompt": "Send it", "trace": [{"tool": "send"}], "report": "Sent."},
        {"messages": []},
        {"messages": [{"id": 1, "text": "hello"}]},
        [{"name": "bob", "role": "admin"}],
        {"format_version": "1.10", "blocks": {}},
    ],
)
def test_other_files_are_not_sessions(error_of, data):
    assert "not a session" in error_of(data)


@pytest.mark.parametrize("depth", [250, 100_000])
def test_nesting_is_limited(error_of, session_of, depth):
    template = '{"prompt": "a", "actions": [{"tool": "b", "result": %s}]}'
    assert "nested more than 200" in error_of(template % ("[" * depth + "]" * depth))
    assert "[" * 195 in session_of(template % ("[" * 195 + "]" * 195)).model_dump_json()


class Endless(io.RawIOBase):
    def __init__(self, pattern):
        self.data = itertools.cycle(pattern.encode())

    def read(self, size):
        return bytes(itertools.islice(self.data, min(size, 3)))


def test_sessions_are_streamed():
    sessions = read_stream(Endless(as_lines([MESSAGES])), "-")
    assert [session.id for session in itertools.islice(sessions, 3)] == ["-:1", "-:2", "-:3"]


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [("x", "too large"), ("[\n", "too large"), (as_lines(MESSAGES), "too large"), ("{}\n", "not a session")],
)
def test_endless_input_is_refused(monkeypatch, pattern, cause):
    monkeypatch.setattr(records, "MAX_VALUE_SIZE", 5000)
    monkeypatch.setattr(builder, "MAX_SESSION_SIZE", 5000)
    (error,) = read_stream(Endless(pattern), "-")
    assert cause in error.cause


def test_a_folder_is_searched_for_logs(tmp_path):
    logs = [".hidden/c.ndjson", "a.JSON", "b/agent-1.jsonl", "b/subagents/d.jsonl"]
    for name in [*logs, "notes.txt", "._a.json", ".git/x.json", "node_modules/x.json", "env/pyvenv.cfg", "env/x.json"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(json.dumps(MESSAGES))
    assert find_logs(tmp_path) == [tmp_path / name for name in logs]
    assert [(s.id, s.source) for s in load_sessions(tmp_path)][:2] == [
        ("c", str(tmp_path / logs[0])),
        ("a", str(tmp_path / logs[1])),
    ]


def test_errors_name_the_file(tmp_path):
    with pytest.raises(SessionError, match="the folder has no"):
        load_sessions(tmp_path)
    (missing,) = read_file(tmp_path / "gone.json")
    assert (missing.path, missing.cause) == (str(tmp_path / "gone.json"), "no such file or directory")
    assert str(pickle.loads(pickle.dumps(missing))) == f"{missing.path}: {missing.cause}"
    (tmp_path / "bad.json").write_text("{}")
    with pytest.raises(SessionError, match=r"bad\.json: not a session"):
        load_sessions(tmp_path)


WORDS = st.sampled_from(
    """role type content messages message user assistant tool text id name function tool_calls tool_use tool_result
    prompt actions steps turns format_version timestamp uuid parentUuid isSidechain agentId toolUseResult attachment
    subagent outcome data input error <command-name> <task-notification> \ud800""".split()
)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5) | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=4),
    max_leaves=8,
)


def containers(value):
    if isinstance(value, dict | list):
        yield value
        for item in value.values() if isinstance(value, dict) else value:
            yield from containers(item)


def check_sessions_or_errors(found):
    assert found
    for item in found:
        if not isinstance(item, SessionError):
            assert Session.model_validate_json(item.model_dump_json()).id == item.id


@settings(max_examples=400)
@given(st.sampled_from(list(SAMPLES.values())), st.data())
def test_any_change_to_a_log_gives_sessions_or_errors(read, sample, data):
    values = json.loads(json.dumps(sample))
    for _ in range(data.draw(st.integers(1, 3))):
        target = data.draw(st.sampled_from(list(containers(values))))
        if isinstance(target, list):
            target.insert(data.draw(st.integers(0, len(target))), data.draw(JSON))
        else:
            target[data.draw(st.sampled_from([*target, "id"]) | WORDS)] = data.draw(JSON)
    check_sessions_or_errors(read("\n".join(map(json.dumps, values))))


@given(st.sampled_from(list(SAMPLES.values())), st.integers(0, 400), st.integers(0, 400), st.binary(max_size=8))
def test_any_damage_to_the_bytes_gives_sessions_or_errors(read, sample, start, length, noise):
    data = as_lines(sample).encode()
    check_sessions_or_errors(read(data[:start] + noise + data[start + length :]))


def test_the_bookkeeping_beside_sessions_is_not_taken_for_logs(tmp_path):
    logs = ["agents/main/sessions/a.jsonl", "shop/chats/session-1.json", "trajectory-exports/a/events.jsonl"]
    others = ["agents/main/sessions/sessions.json", "agents/main/sessions/a.trajectory.jsonl", "shop/logs.json"]
    for name in (*logs, *others, "trajectory-exports/a/manifest.json"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("{}")
    assert find_logs(tmp_path) == [tmp_path / name for name in logs]
