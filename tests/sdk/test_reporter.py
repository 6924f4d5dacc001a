import asyncio
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from agentscore_core import Session
from agentscore_sdk import AgentScoreReporter, AgentScoreSession
from sdk.dashboards import HANG_UP, MockDashboard

KEY = "dummy-key-123"


@pytest.fixture
def waits(monkeypatch):
    asked = []
    monkeypatch.setattr("agentscore_sdk.courier.sleep", asked.append)
    return asked


@pytest.fixture
def spool(tmp_path):
    return tmp_path / "spool"


@pytest.fixture
def reporter(spool, waits):
    return lambda server, **settings: AgentScoreReporter(
        api_key=KEY, agent_name="bot", dashboard_url=server.url, spool_dir=spool, **settings
    )


def files(folder):
    return [file for file in folder.rglob("*") if file.is_file()]


def statuses(deliveries):
    return [delivery.status for delivery in deliveries]


def test_a_session_goes_whole_with_the_key_and_without_its_secrets(reporter, spool):
    session = AgentScoreSession.start_session("Log in.")
    session.record_action("login", {"password": "Zq81xLmPq92a"}, "ok")
    with MockDashboard() as server:
        delivery = reporter(server).report(session.end("I logged in."))
    ((path, headers, body),) = server.requests
    assert (path, headers["Authorization"], body["agentName"]) == ("/api/v1/score", f"Bearer {KEY}", "bot")
    (call,) = Session.model_validate(body["session"]).actions()
    assert (call.params, call.result) == ({"password": "*" * 12}, "ok")
    assert (delivery.delivered, delivery.response, files(spool)) == (True, {"id": session.id}, [])


def test_retries_back_off_under_one_idempotency_key(reporter, waits):
    with MockDashboard(500, HANG_UP, (429, {"Retry-After": "7"}, "")) as server:
        assert statuses(reporter(server).report_batch([Session(id="a"), Session(id="b")])) == ["delivered"] * 2
    *first, second = [headers["Idempotency-Key"] for _, headers, _ in server.requests]
    assert (len(first), len(set(first)), second in first) == (4, 1, False)
    assert waits[0] < waits[1] < waits[2] == 7


NOT_NOW = [503, HANG_UP, 401, 404, (200, {}, "<html>Log in to the Wi-Fi</html>"), (429, {"Retry-After": "3600"}, "")]


@pytest.mark.parametrize("status", [*NOT_NOW, (307, {"Location": "/elsewhere"}, "")], ids=str)
def test_what_cannot_be_delivered_is_sent_later_by_another_reporter(reporter, spool, status, caplog):
    with MockDashboard(otherwise=status) as server:
        delivery = reporter(server).report(Session(id="a"))
        (file,) = files(spool)
        assert (delivery.status, file.stat().st_mode & 0o777) == ("spooled", 0o600)
        assert KEY not in file.read_text() + caplog.text
        assert server.url in caplog.text
        server.otherwise = 200
        reporter(server).report(Session(id="b"))
    assert (server.accepted, files(spool)) == (["b", "a"], [])
    assert {path for path, _, _ in server.requests} == {"/api/v1/score"}
    assert server.requests[0][1]["Idempotency-Key"] == server.requests[-1][1]["Idempotency-Key"]


def test_an_outage_is_waited_out_only_once(reporter):
    with MockDashboard(otherwise=503) as server:
        own = reporter(server, retries=2)
        assert statuses(own.report_batch(Session(id=name) for name in "abc")) == ["spooled"] * 3
        own.report(Session(id="d"))
        assert (len(server.requests), statuses(own.flush())) == (4, ["spooled"])
        server.otherwise = 200
        assert statuses(own.flush()) == ["delivered"] * 4
    assert server.accepted == list("abcd")


def test_a_rejected_session_is_kept_and_holds_up_no_other(reporter, spool):
    with MockDashboard(413) as server:
        first, second = reporter(server).report_batch([Session(id="a"), Session(id="b")])
        assert reporter(server).flush() == []
    (kept,) = files(spool)
    assert [(each.status, each.http_status) for each in (first, second)] == [("rejected", 413), ("delivered", 200)]
    assert first.error == f"{server.url}: HTTP 413: No. (kept as {kept})"


@pytest.mark.parametrize(("content", "folder"), [("{", "rejected"), ('{"format_version": 2}', None)])
def test_a_spool_file_that_cannot_be_read_is_kept(reporter, spool, content, folder):
    with MockDashboard(401) as server:
        reporter(server).report_batch([Session(id="a"), Session(id="b")])
        spoilt = min(files(spool))
        spoilt.write_text(content)
        reporter(server).flush()
    (kept,) = files(spool)
    assert (server.accepted, kept.read_text(), kept.parent.name) == (["b"], content, folder or spoilt.parent.name)


def test_a_spool_goes_only_to_its_own_dashboard(reporter):
    with MockDashboard(401) as server, MockDashboard() as other:
        reporter(server).report(Session(id="a"))
        assert (reporter(other).flush(), other.requests) == ([], [])


def test_concurrent_flushes_send_each_session_once(reporter):
    with MockDashboard(401) as server, ThreadPoolExecutor(4) as pool:
        reporter(server).report_batch(Session(id=f"s{number:02}") for number in range(40))
        list(pool.map(lambda _: reporter(server).flush(), range(4)))
    assert sorted(server.accepted) == [f"s{number:02}" for number in range(40)]


def test_a_process_killed_while_it_sends_loses_nothing(reporter, spool):
    program = "import sys, agentscore_core as c, agentscore_sdk as s\n"
    program += "s.AgentScoreReporter(api_key='dummy', agent_name='bot', dashboard_url=sys.argv[1], "
    program += "spool_dir=sys.argv[2]).report(c.Session(id='a'))"
    with MockDashboard(HANG_UP) as server:
        server.on_request = lambda: child.kill()
        child = subprocess.Popen([sys.executable, "-c", program, server.url, spool])
        child.wait()
        assert reporter(server).flush() == []
        os.utime(*files(spool), (0, 0))
        reporter(server).flush()
    assert (server.accepted, files(spool)) == (["a"], [])


def test_without_a_usable_spool_it_still_sends_and_says_when_a_session_is_lost(reporter, spool):
    spool.touch()
    with MockDashboard(200, 401) as server:
        assert statuses(reporter(server).report_batch([Session(), Session()])) == ["delivered", "lost"]


def test_the_async_forms_leave_the_loop_free(reporter):
    async def main(server):
        loop, own = asyncio.get_running_loop(), reporter(server)
        server.on_request = lambda: asyncio.run_coroutine_threadsafe(asyncio.sleep(0), loop).result(30)
        first = await own.report_async(Session(id="a"))
        return [first, *await own.flush_async(), *await own.report_batch_async([Session(id="b")])]

    with MockDashboard(401) as server:
        assert statuses(asyncio.run(main(server))) == ["spooled", "delivered", "delivered"]


def test_the_environment_can_name_the_dashboard_and_the_label_the_agent(monkeypatch):
    with MockDashboard() as server:
        monkeypatch.setenv("AGENTSCORE_DASHBOARD_URL", f"{server.url}/base/")
        monkeypatch.setenv("AGENTSCORE_API_KEY", KEY)
        with AgentScoreReporter() as own:
            own.report(AgentScoreSession.start_session("Go", label="mailer"))
    assert [(path, body["agentName"]) for path, _, body in server.requests] == [("/base/api/v1/score", "mailer")]


@pytest.mark.parametrize(
    ("key", "url", "message"),
    [
        (KEY, None, "no dashboard is configured"),
        (None, "http://127.0.0.1:1", "needs a key"),
        ("a\nb", "http://127.0.0.1:1", "copy it again"),
        (KEY, "127.0.0.1:1", "must look like"),
        (KEY, "http://127.0.0.1:port", "must look like"),
        (KEY, "http://me:secret@127.0.0.1:1", "no login"),
    ],
)
def test_there_is_no_default_and_a_bad_setting_is_named(key, url, message):
    with pytest.raises(ValueError, match=message):
        AgentScoreReporter(api_key=key, agent_name="bot", dashboard_url=url)
