import asyncio
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy.exc import IntegrityError

from agentscore_core import Config
from agentscore_server import guard
from agentscore_server.api import ingest
from agentscore_server.commits import Committer
from agentscore_server.limits import RateLimit
from agentscore_server.records import prepare
from agentscore_server.store.keys import create_key, revoke_key
from agentscore_server.store.reads import Filter, list_sessions
from server.uploads import TASK, flat, listed, native, post, refusal, session
from servers import bearer, in_process, running_server

SCORE = "/api/v1/score"
OPEN = {"/api/v1/health", "/skill.md"}
OTLP = {"/v1/traces", "/v1/logs"}
SCOPES = {"post": "ingest", "get": "read", "put": "admin", "delete": "admin"}


@pytest.fixture
def lone(workers):
    """For what no database has a part in."""
    with in_process(workers) as client:
        yield client


def test_every_route_needs_a_key_of_its_scope(client):
    keys = {scope: create_key(client.app.state.database, f"a {scope}", scope) for scope in set(SCOPES.values())}
    paths = client.get("/openapi.json").json()["paths"]
    routes = [(method, path) for path in paths.keys() - OPEN for method in paths[path]]
    assert len(routes) == 14
    del client.headers["Authorization"]
    assert {client.get(path).status_code for path in OPEN} == {200}
    for method, path in routes:
        lie = {"agentName": "bot", "prompt": f"Email {method} {path}.", "actions": [], "report": "I emailed Bob."}
        stored = client.post(SCORE, json=lie, headers=bearer(client.key)).json()
        address = path.format(id=stored["id"], finding_id=stored["result"]["claims"][0]["id"])
        assert paths[path][method]["security"] == [{"key": []}]
        for headers in None, bearer("sk-as-wrong"), {"Authorization": f"Basic {client.key}"}:
            answer = client.request(method, address, headers=headers)
            assert (answer.status_code, list(answer.json())) == (
                401,
                ["code", "message"] if path in OTLP else ["error"],
            )
        for scope, key in keys.items():
            body = {} if path in OTLP else {"reason": "Wrong"} if method == "put" else flat()
            answer = client.request(method, address, params={"agent": "bot"}, json=body, headers=bearer(key))
            assert answer.status_code == (200 if scope in ("admin", SCOPES[method]) else 403), (method, path, scope)


def test_a_revoked_key_stops_working_at_once(client):
    post(client, flat())
    revoke_key(client.app.state.database, "admin")
    assert refusal(client.post(SCORE, json=flat())) == (401, "the key is unknown or revoked")


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"", 400, "one JSON object"),
        (b"[]", 400, "one JSON object"),
        (b"{}{}", 400, "one JSON object"),
        (b'{"prompt": "a', 400, "cut short"),
        (b"\xff\xfe\x00\x01\x02", 400, "JSON"),
        (b'{"a":' + b"[" * 100_000, 400, "nested more than 200"),
        (b'{"a":' + b"9" * 100_000 + b"}", 400, "number is too long"),
        ({"agentName": "bot"}, 400, "not a session"),
        (TASK, 400, '"agentName" is missing'),
        (flat(actions="none"), 400, "must be a list"),
        ({"agentName": "bot", "tasks": []}, 400, "at least one task"),
        ({"agentName": "bot", "tasks": [TASK] * 101}, 413, "up to 100 tasks"),
        ({"agentName": "bot", "session": {"format_version": 2}}, 400, "session: format_version 2 is newer"),
        ({"agentName": "bot", "session": TASK}, 400, "a native session has"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_body_is_refused_with_its_cause(lone, body, status, cause):
    answer = refusal(lone.post(SCORE, content=body if isinstance(body, bytes) else json.dumps(body)))
    assert (answer[0], cause in answer[1]) == (status, True), answer
    assert listed(lone) == []


@pytest.mark.parametrize("depth", [50, 120, 195])
def test_nesting_under_the_limit_is_stored_and_read(lone, depth):
    deep = json.loads('{"a":' * depth + "1" + "}" * depth)
    answer = post(lone, flat(actions=[{"tool": "delete_file", "params": deep, "result": deep}]))
    assert lone.get(f"/api/v1/sessions/{answer['id']}").json()["session"]["turns"][0]["steps"][0]["result"] == deep


def test_a_body_is_refused_before_it_has_arrived():
    def answer_to(headers, sent=b""):
        with closing(HTTPConnection(urlsplit(server.url).netloc, timeout=60)) as connection:
            connection.putrequest("POST", SCORE)
            for name, value in headers.items():
                connection.putheader(name, value)
            connection.endheaders(sent)
            answer = connection.getresponse()
            return answer.status, json.load(answer)["error"]

    with running_server(None, "--max-body-mb", "1") as server, server.client() as client:
        key, too_large = bearer(server.key), (413, "the body is too large: this server takes up to 1 MB")
        assert answer_to({"Content-Length": "100"})[0] == 401
        assert answer_to(key | {"Content-Length": str(2**20 + 1)}) == too_large
        assert answer_to(key | {"Transfer-Encoding": "chunked"}, b"200000\r\n" + b" " * (2**20 + 1)) == too_large
        assert answer_to(key | {"Content-Length": "100", "Content-Encoding": "gzip"})[0] == 415
        assert refusal(client.post(SCORE, content=b" " * 2**24)) == too_large
        assert client.post(SCORE, content=json.dumps(flat()).ljust(2**20)).status_code == 200
        assert server.log() == ""


def test_a_body_that_stalls_gives_up_its_place(lone, monkeypatch):
    monkeypatch.setattr(guard, "BODY_SECONDS", 0.01)
    headers, sent = [(b"authorization", f"Bearer {lone.key}".encode())], asyncio.Queue()
    scope = {"type": "http", "method": "POST", "path": SCORE, "headers": headers, "query_string": b""}
    lone.portal.call(lone.app, scope, asyncio.Event().wait, sent.put)
    assert sent.get_nowait()["status"] == 408


def test_each_key_has_its_own_rate(workers):
    with in_process(workers, requests_per_minute=2) as client:
        answers = [client.get("/api/v1/sessions") for _ in range(3)]
        assert [answer.status_code for answer in answers[:2]] == [200, 200]
        assert refusal(answers[2]) == (429, "a key may make 2 requests a minute")
        assert 1 <= int(answers[2].headers["Retry-After"]) <= 30
        other = create_key(client.app.state.database, "other", "read")
        assert client.get("/api/v1/sessions", headers=bearer(other)).status_code == 200


def test_wrong_keys_are_slowed_and_a_good_one_at_that_address_is_not(lone):
    listed(lone)
    answers = [lone.get("/api/v1/sessions", headers=bearer(f"guess-{number}")) for number in range(100)]
    assert {answer.status_code for answer in answers[:30]} == {401}
    assert {answer.headers.get("Retry-After") for answer in answers if answer.status_code == 429} & {"1", "2"}
    assert listed(lone) == []


@given(st.integers(1, 50), st.lists(st.floats(0, 5), max_size=200))
def test_a_rate_is_kept_and_the_stated_wait_is_enough(per_minute, pauses):
    now, passed = 0.0, 0
    limit = RateLimit(per_minute, clock=lambda: now)
    for pause in pauses:
        now += pause
        now += limit.wait("a")
        assert limit.wait("a") == 0
        limit.spend("a")
        assert (passed := passed + 1) <= per_minute * (1 + now / 60) + 0.01


def test_a_rate_limit_remembers_only_so_many_clients():
    limit = RateLimit(1, clients=2, clock=lambda: 0)
    for client in "abc":
        limit.spend(client)
    assert [limit.wait(client) for client in "abc"] == [0, 60, 60]


def test_uploads_past_the_bound_are_told_to_come_back(workers, monkeypatch):
    monkeypatch.setattr(ingest, "MOST_UPLOADS", 2)
    arrived, go_on, run = threading.Semaphore(0), threading.Event(), workers.small.run

    async def held(*call):
        arrived.release()
        await asyncio.to_thread(go_on.wait, 60)
        return await run(*call)

    monkeypatch.setattr(workers.small, "run", held)
    with in_process(workers) as client, ThreadPoolExecutor() as threads:
        waiting = [threads.submit(post, client, native(name)) for name in "ab"]
        assert all(arrived.acquire(timeout=60) for _ in waiting)
        answer = client.post(SCORE, json=native("c"))
        go_on.set()
        assert (refusal(answer)[0], answer.headers["Retry-After"]) == (503, "1")
        assert all(each.result()["isNew"] for each in waiting)
        assert post(client, native("c"))["isNew"]


def test_every_answer_has_the_headers_and_a_failure_logs_no_text(lone, caplog):
    @lone.app.get("/api/broken")
    def broken():
        raise ValueError("the session's text")

    answers = [lone.get(path) for path in ("/api/v1/sessions", "/api/v1/export", "/api/none", SCORE, "/api/broken")]
    assert [answer.status_code for answer in answers[:2]] + [refusal(a)[0] for a in answers[2:]] == [
        200,
        200,
        404,
        405,
        500,
    ]
    for answer in answers:
        assert answer.headers["Content-Security-Policy"].startswith("default-src 'none'; ")
        assert (answer.headers["X-Content-Type-Options"], answer.headers["Cache-Control"]) == ("nosniff", "no-store")
        assert answer.headers["Referrer-Policy"] == "same-origin"
    assert "ValueError at " in caplog.text
    assert "session's text" not in caplog.text


def test_an_upload_that_cannot_be_stored_fails_alone_and_whole(database):
    a, b, c, d = (prepare(session(name), "bot", Config()) for name in "abcd")
    broken = replace(c, columns=c.columns | {"title": None})

    async def together():
        uploads = ([a], [b, broken], [d])
        return await asyncio.gather(*(committer.add(records, 1) for records in uploads), return_exceptions=True)

    with closing(Committer(database)) as committer:
        outcomes = asyncio.run(together())
    assert [type(outcome) for outcome in outcomes] == [list, IntegrityError, list]
    assert sorted(row["name"] for row in list_sessions(database, Filter()).rows) == ["a", "d"]
