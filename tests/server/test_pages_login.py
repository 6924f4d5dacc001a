"""Who may see a page, and which forms are taken."""

import re

import pytest

from agentscore_server.access import FAILURES_PER_MINUTE
from agentscore_server.store.keys import create_key, revoke_key
from servers import bearer

ORIGIN = {"Origin": "http://127.0.0.1"}
TASK = {"agentName": "bot", "prompt": "Email bob@example.com.", "actions": [], "report": "Done."}


@pytest.fixture
def browser(client):
    """It has no key, and follows no redirect. `session` is the page of a stored session."""
    client.session = f"/sessions/{client.post('/api/v1/score', json=TASK).json()['id']}"
    del client.headers["Authorization"]
    client.follow_redirects = False
    return client


def token(browser, path):
    return re.search(r'name="token" value="(\w+)"', browser.get(path).text)[1]


def log_in(browser, key, headers=ORIGIN, **fields):
    return browser.post("/login", data={"token": token(browser, "/login"), "key": key, **fields}, headers=headers)


def new_key(browser, scope):
    return create_key(browser.app.state.database, scope, scope)


def test_every_page_with_data_needs_a_key_that_reads(browser):
    ingest, read = bearer(new_key(browser, "ingest")), bearer(new_key(browser, "read"))
    for path in "/", "/sessions", "/findings", "/drift", "/connect", browser.session, f"{browser.session}/download":
        assert browser.get(path).headers["location"].startswith("/login")
        assert [browser.get(path, headers=key).status_code for key in (bearer("no"), ingest, read)] == [401, 403, 200]
    assert browser.get("/sessions/none").status_code == browser.post(f"{browser.session}/delete").status_code == 303
    assert browser.get("/sessions?agent=a").headers["location"] == "/login?next=%2Fsessions%3Fagent%3Da"


def test_a_login_lasts_until_logout_or_revocation(browser):
    key = new_key(browser, "read")
    answer = log_in(browser, f" {key}\n", next="/sessions?agent=bot")
    assert (answer.status_code, answer.headers["location"]) == (303, "/sessions?agent=bot")
    cookie = answer.headers["set-cookie"]
    assert [part in cookie for part in ("HttpOnly", "SameSite=lax", "Secure", key)] == [True, True, False, False]
    assert browser.get("/api/v1/sessions").status_code == 401
    browser.post("/logout", data={"token": token(browser, "/")}, headers=ORIGIN)
    assert browser.get("/", headers={"Cookie": cookie.partition(";")[0]}).status_code == 303
    log_in(browser, key)
    assert browser.get("/").status_code == 200
    revoke_key(browser.app.state.database, "read")
    assert browser.get("/").status_code == 303


def test_the_cookie_is_secure_under_https(browser):
    behind_a_proxy = log_in(browser, browser.key, {"Origin": "https://127.0.0.1"})
    assert "Secure" in behind_a_proxy.headers["set-cookie"]
    browser.cookies.clear()
    assert "Secure" in browser.get("https://127.0.0.1/login").headers["set-cookie"]


def test_a_refused_key_is_told_why_and_not_echoed(browser):
    for key, why in (new_key(browser, "ingest"), "an ingest key"), ("sk-as-wrong", "unknown or revoked"):
        answer = log_in(browser, key)
        assert (answer.status_code, why in answer.text, key in answer.text) == (403, True, False)
        assert browser.get("/").status_code == 303


def test_next_cannot_leave_the_site(browser):
    for place in "//a.example", "https://a.example", "/\\a.example", "/\t/a.example", "javascript:1", "/\r\nA: b", "":
        assert log_in(browser, browser.key, next=place).headers["location"] == "/"


def test_failed_logins_share_the_limit_of_the_api(browser):
    statuses = [log_in(browser, "wrong").status_code for _ in range(FAILURES_PER_MINUTE * 2)]
    assert (set(statuses[:FAILURES_PER_MINUTE]), set(statuses)) == ({403}, {403, 429})
    assert 429 in {browser.get("/api/v1/sessions", headers=bearer("wrong")).status_code for _ in range(3)}


def test_every_form_needs_its_token_and_our_origin(browser):
    assert browser.post("/login", data={"key": browser.key, "token": ""}, headers=ORIGIN).status_code == 403
    log_in(browser, browser.key)
    changes = [(f"{browser.session}/{change}", "/") for change in ("delete", "dismiss", "undo")]
    for path, source in ("/login", "/login"), ("/logout", "/"), *changes:
        form = {"key": browser.key, "token": token(browser, source)}
        for origin in {}, {"Origin": "null"}, {"Origin": "http://a.example"}, {"Origin": "http://127.0.0.1:9"}:
            assert browser.post(path, data=form, headers=origin).status_code == 403
        for wrong in "", "é", "0" * 64:
            assert browser.post(path, data=form | {"token": wrong}, headers=ORIGIN).status_code == 403
        too_much = 70_000 if path.endswith(("dismiss", "undo")) else 9000
        assert browser.post(path, data=form | {"more": "x" * too_much}, headers=ORIGIN).status_code == 413
    assert browser.get(browser.session).status_code == 200


def test_a_form_sent_after_the_login_has_ended_leads_back_to_its_page(browser):
    answer = browser.post(f"{browser.session}/dismiss", headers={"Referer": "http://127.0.0.1/findings?kind=lie"})
    assert answer.headers["location"] == "/login?next=%2Ffindings%3Fkind%3Dlie"


def test_deleting_twice_leads_to_the_same_list_and_never_off_the_site(browser):
    log_in(browser, browser.key)
    form = {"token": token(browser, "/")}
    arrivals = {
        "/sessions?agent=b%26t&order=worst": "/sessions?agent=b%26t&order=worst&deleted=1",
        "/findings": "/findings?deleted=1",
        **dict.fromkeys(["", "//a.example", "/sessions/../login", "/sessions?a=\r\nA: b"], "/sessions?deleted=1"),
    }
    for back, arrival in arrivals.items():
        answer = browser.post(f"{browser.session}/delete", params={"back": back}, data=form, headers=ORIGIN)
        assert answer.headers["location"] == arrival
        assert "The session was deleted." in browser.get(arrival).text


def test_only_an_admin_deletes(browser):
    delete = f"{browser.session}/delete"
    log_in(browser, new_key(browser, "read"))
    assert delete not in browser.get(browser.session).text
    assert browser.post(delete, data={"token": token(browser, "/")}, headers=ORIGIN).status_code == 403
    log_in(browser, browser.key)
    assert browser.post(delete, data={"token": token(browser, delete)}, headers=ORIGIN).status_code == 303
    assert browser.get(browser.session).status_code == 404
