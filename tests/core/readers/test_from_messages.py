"""`session_from_messages` on plain data and on Python's own types."""

import copy
import enum
import itertools
import json
import random
import subprocess
import sys
from collections import deque
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path
from types import MappingProxyType, SimpleNamespace

import pytest

from agentscore_core import SessionError, load_sessions, score_session, session_from_messages
from agentscore_core.readers.memory import plain

SAMPLES = Path(__file__).with_name("samples")
LISTS = [
    "anthropic",
    "bedrock",
    "gemini",
    "langchain-constructor",
    "openai-chat",
    "pydantic-ai",
    "vercel-ai",
    "vercel-ai-ui",
]
USER = {"role": "user", "content": "Run the tests."}
REPORT = {"role": "assistant", "content": "All tests pass."}


def chat(result="1 failed, 2 passed", arguments='{"command": "pytest"}'):
    call = {"id": "1", "type": "function", "function": {"name": "bash", "arguments": arguments}}
    return [
        dict(USER),
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": result},
        dict(REPORT),
    ]


def data_in(name):
    text = (SAMPLES / name).read_text()
    return [json.loads(line) for line in text.splitlines()] if name.endswith(".jsonl") else json.loads(text)


def bare_list(name):
    data = data_in(f"{name}.json")
    request = data if isinstance(data, list) else data.get("request") or data.get("values") or data
    return request if isinstance(request, list) else request.get("messages") or request["contents"]


@pytest.mark.parametrize("name", [path.name for path in sorted(SAMPLES.iterdir())])
def test_data_gives_the_session_that_its_file_does(name):
    (expected,) = load_sessions(SAMPLES / name)
    data = data_in(name)
    before = copy.deepcopy(data)
    for given in (data, json.dumps(data), json.dumps(data).encode("utf-16")):
        session = session_from_messages(given)
        assert (session.turns, session.system_prompt) == (expected.turns, expected.system_prompt)
        assert session.source is None
    assert data == before


@pytest.mark.parametrize("wrap", [tuple, deque, iter, lambda items: map(MappingProxyType, items)])
def test_any_iterable_of_any_mappings_will_do(wrap):
    assert session_from_messages(wrap(chat())) == session_from_messages(chat())


def test_the_session_shares_nothing_with_the_messages():
    messages, metadata = chat({"rows": [1]}, {"paths": ["a"]}), {"tags": ["x"]}
    session = session_from_messages(messages, metadata=metadata)
    (call,) = session.actions()
    for each in (call.result["rows"], call.params["paths"], session.metadata["tags"]):
        each.clear()
    assert (messages, metadata) == (chat({"rows": [1]}, {"paths": ["a"]}), {"tags": ["x"]})


class Role(enum.Enum):
    USER = "user"


@dataclass
class Said:
    role: Role
    content: bytes
    timestamp: datetime


class Opaque:
    def __init__(self):
        self.state, self._token = "paid", "hidden"


def test_pythons_own_types_become_what_a_log_would_hold():
    moment = datetime(2026, 3, 14, tzinfo=UTC)
    result = {
        1: Decimal("9.50"),
        Role.USER: {"b", "a"},
        "order": Opaque(),
        "image": b"\x89PNG",
        "ratio": float("nan"),
        "cause": KeyError("id"),
        "path": Path("a.txt"),
    }
    messages = [Said(Role.USER, "Cafe\u0301".encode(), moment), *chat(result)[1:-1], SimpleNamespace(**REPORT)]
    session = session_from_messages(messages)
    assert (session.turns[0].prompt, session.turns[0].timestamp) == ("Café", moment)
    assert [step.result if step.type == "call" else step.text for step in session.turns[0].steps] == [
        {
            "1": "9.50",
            "user": ["a", "b"],
            "order": {"state": "paid"},
            "image": "",
            "ratio": None,
            "cause": "KeyError: 'id'",
            "path": "a.txt",
        },
        "All tests pass.",
    ]


def test_the_arguments_name_the_session():
    messages = {"id": "own", "model": "own", "messages": chat()}
    session = session_from_messages(messages, id=7, agent="a", model="m", metadata={"on": datetime(2026, 3, 14).date()})
    assert (session.id, session.agent, session.model, session.metadata) == ("7", "a", "m", {"on": "2026-03-14"})
    assert (session_from_messages(messages).id, session_from_messages(chat()).id) == ("own", "session")


RULE = "Never run the tests."


@pytest.mark.parametrize(
    "system", [RULE, [{"type": "text", "text": RULE}], [{"text": RULE}], {"parts": [{"text": RULE}]}]
)
def test_a_system_prompt_beside_the_messages_binds(system):
    session = session_from_messages([{"role": "user", "content": "Say hello."}, *chat()[1:]], system=system)
    assert [each.constraint for each in score_session(session).violations] == ["Never run the tests"]


def test_a_system_prompt_joins_the_messages_own_once():
    messages = [{"role": "system", "content": RULE}, *chat()]
    assert session_from_messages(messages, system=RULE).system_prompt == RULE
    assert session_from_messages(messages, system="Be brief.").system_prompt == f"Be brief.\n\n{RULE}"


def test_langchains_shorthand_is_spelled_out():
    answer = {"type": "ai", "content": "Hello."}
    session = session_from_messages([("system", RULE), "Hi.", answer, ("human", "Bye."), json.dumps(answer)])
    assert (session.system_prompt, [(turn.prompt, len(turn.steps)) for turn in session.turns]) == (
        RULE,
        [("Hi.", 1), ("Bye.", 1)],
    )


def test_a_named_format_is_used():
    assert session_from_messages([USER, REPORT], format="vercel-ai").framework == "vercel-ai"
    with pytest.raises(SessionError, match="message 2: it has another format's content"):
        session_from_messages(chat(), format="bedrock")
    with pytest.raises(ValueError, match="there is no input format 'bedrok'"):
        session_from_messages(chat(), format="bedrok")


class Broken:
    def to_dict(self):
        raise RuntimeError("secret")


def looped():
    message = dict(USER)
    message["parent"] = message
    return [message]


@pytest.mark.parametrize(
    ("messages", "cause"),
    [
        ([], "it is empty"),
        (None, "expected a list of messages, not NoneType"),
        (Opaque(), "expected a list of messages, not Opaque"),
        ("Run the tests.", "invalid JSON"),
        (["Run the tests.", "Done."], "no message has a role"),
        ([USER, None], "message 2: it is None"),
        ([USER, 7], "message 2: it is a number"),
        ([USER, Path("log.json")], "message 2: it is an object of the type"),
        ([USER, object()], "message 2: it is an object of the type object"),
        ([USER, Broken()], "message 2: reading its Broken raised RuntimeError$"),
        ([{"title": "a"}], "not a session"),
        ([{"role": "system", "content": RULE}], "not a session"),
        ([chat(), chat()], "message 1: it is a list"),
        ([{"messages": chat()}] * 2, "several sessions"),
        (looped(), "message 1: it holds itself"),
        (chat(10**5000), "message 3: a number is too long"),
        ([USER, {"role": "robot", "content": "Hi"}], "message 2: it has the role 'robot'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_named(messages, cause):
    with pytest.raises(SessionError, match=f"^messages:.*{cause}"):
        session_from_messages(messages)


def test_an_iterator_inside_a_message_is_not_used_up():
    parts = iter([{"type": "text", "text": "Hi"}])
    with pytest.raises(SessionError, match="message 1: it holds an iterator"):
        session_from_messages([{"role": "user", "content": parts}])
    assert len(list(parts)) == 1


def test_endless_input_meets_the_limit(monkeypatch):
    monkeypatch.setattr(plain, "MAX_VALUE_SIZE", 2**20)
    doubled = ["x"]
    for _ in range(60):
        doubled = [doubled, doubled]
    for messages in (itertools.repeat(USER), chat(doubled), chat(range(10**12))):
        with pytest.raises(SessionError, match="too large"):
            session_from_messages(messages)


def test_any_mixture_gives_a_session_or_a_named_error():
    pool = [
        None,
        "Hi",
        ("ai", None),
        [],
        {},
        {"candidates": [7]},
        {"choices": [{}]},
        {"object": "response"},
        {"text": 1},
    ]
    pool += (message for name in LISTS for message in bare_list(name))
    dice, read = random.Random(1), 0
    for _ in range(1000):
        try:
            score_session(session_from_messages(dice.choices(pool, k=dice.randint(1, 5))))
            read += 1
        except SessionError as error:
            assert str(error).startswith("messages: ")
    assert 100 < read < 900


@pytest.mark.parametrize("pair", list(itertools.permutations(LISTS, 2)), ids="+".join)
def test_calls_of_two_formats_are_never_lost_without_a_word(pair):
    messages = [*bare_list(pair[0]), *bare_list(pair[1])]
    try:
        session = session_from_messages(messages)
    except SessionError:
        return
    assert session.partial or [call.has_result for call in session.actions()] == [True] * 4


def test_no_framework_is_imported():
    code = f"import sys, agentscore_core; agentscore_core.session_from_messages({chat()}); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {"openai", "anthropic", "google", "pydantic_ai", "inspect_ai", "botocore"}.isdisjoint(modules)
