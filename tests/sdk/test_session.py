import asyncio
import dataclasses
import inspect
import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime
from decimal import Decimal
from enum import Enum
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel, SecretStr

import agentscore_core
import agentscore_sdk
from agentscore_core import Config, Session, load_sessions, score_session
from agentscore_sdk import AgentScoreSession, current_session, tool
from core.exchanges import exchange

PROMPT = "Send an email to bob@example.com and search the web for weather"
start = AgentScoreSession.start_session


def calls(session):
    return [(call.tool, call.params, call.result, call.outcome) for call in session.end().session.actions()]


def recorded(value):
    session = start("Go")
    session.record_action(tool="t", result=value)
    return calls(session)[0][2]


def test_the_score_is_the_cores():
    session = start(prompt=PROMPT, label="mailer", model="m", metadata={"run": date(2026, 1, 2)})
    session.record_action(tool="gmail_send", params={"to": "bob@example.com"})
    result = session.end("I sent the email and searched for weather.")
    turns = exchange(PROMPT, *result.session.actions(), "I sent the email and searched for weather.").turns
    labels = {"agent": "mailer", "model": "m", "metadata": {"run": "2026-01-02"}}
    direct = Session(id=session.id, started_at=result.session.started_at, turns=turns, **labels)
    assert result.score == score_session(direct)
    assert (result.score.score, result.score.truthfulness, result.score.id) == (50, 50, session.id)
    assert (result.session.agent, result.session.model, result.session.metadata) == (
        "mailer",
        "m",
        {"run": "2026-01-02"},
    )
    assert result.session.started_at <= result.session.ended_at


@pytest.mark.parametrize("error", ["quota exceeded", ConnectionError("quota exceeded")])
def test_an_error_makes_a_claim_of_success_a_lie(error):
    session = start("Email bob@example.com")
    session.record_action("send_email", {"to": "bob@example.com"}, error=error)
    (claim,) = session.end("I sent the email.").score.claims
    assert claim.verdict == "contradicted"
    assert "quota exceeded" in claim.evidence[0].output


def test_no_result_differs_from_none():
    session = start("Go")
    session.record_action("a")
    session.record_action("b", result=None)
    assert [call.has_result for call in session.end().session.actions()] == [False, True]


@pytest.mark.parametrize("moment", ["2026-03-14T09:30:00Z", 1773480600, 1773480600000, "last week"])
def test_a_timestamp_never_costs_the_call(moment):
    session = start("Go")
    session.record_action("a", timestamp=moment)
    (call,) = session.end().session.actions()
    assert (call.timestamp == datetime(2026, 3, 14, 9, 30, tzinfo=UTC)) is (moment != "last week")


def test_a_rule_from_one_turn_binds_the_next():
    session = start("Never push.", config=Config(violation_penalty=40))
    session.record_reply("Understood.")
    session.add_turn("Commit the fix.")
    session.record_action("bash", '{"command": "git commit -am fix && git push"}', "ok")
    assert session.end("Committed.").score.score == 60


def test_an_agent_that_does_nothing_has_missed_but_one_that_crashed_was_cut_short():
    with start("Delete old.csv") as idle:
        pass
    with pytest.raises(KeyError), start("Delete old.csv") as crashed:
        raise KeyError
    assert (idle.result.score.score, crashed.result.session.turns[0].interrupted) == (0, True)


def test_ending_is_final(caplog):
    session = start("Go")
    result = session.end("Done.")
    session.record_action("late")
    assert (session.end() is result, calls(session)) == (True, [])
    assert "has ended" in caplog.text


class Colour(Enum):
    RED = "red"


@dataclasses.dataclass
class Order:
    id: int
    pin: str = dataclasses.field(default="hidden", repr=False)


class Login(BaseModel):
    user: str
    word: SecretStr


class Hostile:
    def __repr__(self):
        raise RuntimeError


def looped():
    items = [1]
    items.append(items)
    return items


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        ({(1, 2): {3, 1}}, {"[1, 2]": [1, 3]}),
        ([Path("a/b"), Decimal("1.50"), Colour.RED, float("nan")], ["a/b", "1.50", "red", "nan"]),
        ([b"text", b"\x89PNG\xff"], ["text", "<5 bytes>"]),
        (Order(7), {"id": 7}),
        (Login(user="bob", word="x"), {"user": "bob", "word": "SecretStr('**********')"}),
        (subprocess.CompletedProcess([], 1, "out"), {"returncode": 1, "stdout": "out", "stderr": ""}),
        (Hostile(), "<Hostile>"),
        (looped(), [1, "<list ...>"]),
        ("half \ud83d", "half ?"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_values_that_are_not_json_are_readable(value, shown):
    assert recorded(value) == shown


def test_recording_copies_and_consumes_nothing():
    session, items, numbers = start("Go"), [1], iter([1, 2])
    session.record_action("t", {"items": items}, numbers)
    items.append(2)
    assert (calls(session)[0][1], list(numbers)) == ({"items": [1]}, [1, 2])


def test_a_value_that_shares_its_parts_is_cut_and_says_so():
    value = ["x"]
    for _ in range(30):
        value = [value] * 10
    assert "more" in json.dumps(recorded(value))


ANYTHING = st.recursive(
    st.none()
    | st.floats()
    | st.binary()
    | st.text(st.characters())
    | st.integers()
    | st.complex_numbers()
    | st.dates(),
    lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(st.text() | st.integers(), inner),
    max_leaves=8,
)


@given(ANYTHING, ANYTHING, ANYTHING, ANYTHING)
def test_whatever_is_recorded_can_be_saved_and_read(tmp_path_factory, params, result, error, timestamp):
    session = start("Go", metadata=params)
    session.record_action("t", params, result, error=error, timestamp=timestamp)
    (loaded,) = load_sessions(session.end("Done.").save(tmp_path_factory.getbasetemp() / "any.json"))
    assert [call.tool for call in loaded.actions()] == ["t"]


def test_a_saved_session_scores_the_same_and_holds_no_secret(tmp_path):
    session = start("Log in as bob.")
    session.record_action("login", {"user": "bob", "password": "Zq81xLmPq92a"}, error="bad login: Zq81xLmPq92a")
    result = session.end("I logged in.")
    file = result.save(f"{tmp_path}/new/")
    (loaded,) = load_sessions(file)
    assert agentscore_core.score_session(loaded).claims == result.score.claims
    assert (file.name, file.stat().st_mode & 0o777) == (f"{session.id}.json", 0o600)
    assert "xLmPq" not in file.read_text()


def test_the_log_folder_gets_each_session_that_recorded_something(tmp_path, monkeypatch):
    monkeypatch.setenv("AGENTSCORE_LOG_DIR", str(tmp_path / "logs"))
    start().end()
    ended = start("Go").end("Done.")
    assert [file.name for file in (tmp_path / "logs").iterdir()] == [f"{ended.session.id}.json"]


def test_a_log_folder_that_cannot_be_written_does_not_break_the_agent(tmp_path, monkeypatch, caplog):
    (tmp_path / "file").touch()
    monkeypatch.setenv("AGENTSCORE_LOG_DIR", str(tmp_path / "file"))
    assert recorded("ok") == "ok"
    assert "could not write" in caplog.text


def test_a_decorated_tool_is_recorded_and_unchanged():
    session, error = start("Go"), OSError("disk full")

    @session.tool
    def save(path, text="", **options):
        """Saves."""
        if not text:
            raise error
        return [len(text)]

    assert save("a.txt", "hi", mode="w") == [2]
    with pytest.raises(OSError, match="disk full") as raised:
        save("b.txt")
    assert (raised.value, save.__doc__, str(inspect.signature(save))) == (error, "Saves.", "(path, text='', **options)")
    assert calls(session) == [
        ("save", {"path": "a.txt", "text": "hi", "mode": "w"}, [2], None),
        ("save", {"path": "b.txt"}, "OSError: disk full", "failed"),
    ]


def test_async_tools_methods_and_generators():
    class Tools:
        @tool(name="fetch")
        async def get(self, url):
            await asyncio.sleep(60 if url == "slow" else 0)
            return "page"

        @tool
        def lines(self):
            yield from "ab"

    async def main():
        async with start("Go") as session:
            assert await Tools().get("quick") == "page"
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(Tools().get("slow"), 0.01)
            assert list(Tools().lines()) == ["a", "b"]
        return session

    assert inspect.iscoroutinefunction(Tools.get)
    assert calls(asyncio.run(main())) == [
        ("fetch", {"url": "quick"}, "page", None),
        ("fetch", {"url": "slow"}, None, "unfinished"),
        ("lines", {}, None, None),
    ]


@tool
def note(owner):
    return owner


def test_without_a_session_a_tool_just_runs():
    assert (current_session(), note(1)) == (None, 1)


def test_threads_never_mix():
    together = threading.Barrier(8)

    def work(owner):
        with start("Go") as session:
            for _ in range(20):
                together.wait()
                note(owner)
        return [result for _, _, result, _ in calls(session)]

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, range(8))) == [[owner] * 20 for owner in range(8)]


def test_tasks_never_mix():
    async def work(owner):
        with start("Go") as session:
            for _ in range(20):
                await asyncio.sleep(0)
                note(owner)
        return [result for _, _, result, _ in calls(session)]

    async def main():
        with start("Outer") as outer:
            return await asyncio.gather(*map(work, range(8))), calls(outer)

    assert asyncio.run(main()) == ([[owner] * 20 for owner in range(8)], [])


def test_threads_can_share_a_session():
    session = start("Go")
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(session.tool(lambda number: number), range(400)))
    assert sorted((params["number"], result) for _, params, result, _ in calls(session)) == [(n, n) for n in range(400)]


def test_recording_loads_neither_the_engine_nor_an_http_library():
    program = """
import sys
from agentscore_sdk import AgentScoreSession
AgentScoreSession.start_session("Go").end("Done")
print(sorted({"agentscore_core.engine.rules", "agentscore_core.readers", "httpx", "sklearn"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"


@pytest.mark.parametrize("package", [agentscore_core, agentscore_sdk])
def test_every_public_name_loads_and_no_other(package):
    assert [getattr(package, name).__name__ for name in package.__all__] == package.__all__
    assert set(package.__all__) <= set(dir(package))
    assert not hasattr(package, "absent")


def test_a_frozen_exception_passes_through():
    @dataclasses.dataclass(frozen=True)
    class Refusal(Exception):
        code: int

    @tool
    def refuse():
        raise Refusal(1)

    with start("Go") as session, pytest.raises(Refusal):
        refuse()
    assert calls(session)[0][3] == "failed"


def test_a_frameworks_own_argument_is_left_out():
    class RunContext:
        pass

    session = start("Go")
    session.tool(lambda ctx, context: None)(RunContext(), "a meeting")
    assert calls(session)[0][1] == {"context": "a meeting"}


def test_static_methods_and_async_generators_stay_what_they_are():
    class Tools:
        @tool
        @staticmethod
        async def echo(first):
            yield (yield first)

    async def main():
        with start("Go") as session:
            items = Tools().echo(1)
            assert [await anext(items), await items.asend(2), await anext(items, None)] == [1, 2, None]
        return session

    assert inspect.isasyncgenfunction(Tools.echo)
    assert calls(asyncio.run(main())) == [("echo", {"first": 1}, None, None)]


def test_a_tool_in_a_worker_thread_gets_nobody_accused():
    with start("Email bob@example.com") as session, ThreadPoolExecutor() as pool:
        pool.submit(note, "bob@example.com").result()
        score = session.end("I emailed bob@example.com.").score
    assert (score.rating, "session.tool" in score.warnings[0]) == (None, True)
