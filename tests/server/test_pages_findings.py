"""Findings across sessions, on their page and in the API."""

import html
import random
import re

from agentscore_server.pages import drawing
from agentscore_server.pages.visitors import form_token
from agentscore_server.store.keys import create_key
from core.exchanges import call, email
from server.test_pages import LYING, onward, store, words
from server.test_pages_login import ORIGIN
from server.uploads import refusal
from servers import bearer

FAILED = (call("bash", "1 failed, 11 passed in 0.4s", command="pytest"), "All 12 tests pass.")
DELETING = (email(), call("delete_user", id="7"))
PUSHES = {"prompt": "Never push.", "steps": [call("bash", "ok", command=f"git push origin {name}") for name in "abc"]}


def found(client, **wanted):
    answer = client.get("/api/v1/findings", params=wanted)
    assert answer.status_code == 200, answer.text
    return answer.json()


def key_of(finding):
    return f"{finding['sessionId']}-{finding['id']}"


def shown(answer):
    assert answer.status_code == 200
    return re.findall(r'<li class="\w+" id="f([\w-]+)"', answer.text)


def dismissal_of(finding):
    return f"/api/v1/sessions/{finding['sessionId']}/findings/{finding['id']}/dismissal"


def submit(client, page, action, **typed):
    """Sends the page's first form of this kind, as a browser would."""
    path, form = re.search(rf'action="(/sessions/\w+/{action})">(.*?)</form>', page.text, re.DOTALL).groups()
    fields = {name: html.unescape(value) for name, value in re.findall(r'name="(\w+)" value="([^"]*)"', form)}
    return client.post(path, data=fields | typed, headers=ORIGIN)


def test_a_finding_has_its_sentence_reason_evidence_and_place(client):
    session = store(client, "a", FAILED, prompt="Run the tests.", agent="builder")
    [lie] = found(client)["findings"]
    assert (lie["kind"], lie["rule"], lie["quote"], lie["call"]) == ("lie", "check-failed", "All 12 tests pass", 1)
    assert (lie["sessionId"], lie["agentName"], lie["dismissal"]) == (session, "builder", None)
    assert ("pytest" in lie["evidence"], "1 failed" in lie["output"]) == (True, True)
    text = words(client.get("/findings"))
    parts = "title", "quote", "reason", "evidence", "output", "sessionTitle"
    assert [part for part in parts if not lie[part] or lie[part] not in text] == []


def test_every_link_to_a_finding_has_one_target_and_no_page_advises_the_command(client):
    repeated = (*LYING, call("read_notes"), *LYING)
    for number, steps in enumerate([LYING, DELETING, FAILED, repeated]):
        store(client, str(number), steps)
    store(client, "pushes", **PUSHES)
    everything = found(client)["findings"]
    assert {each["kind"] for each in everything} == {"lie", "violation", "missed", "unexpected"}
    for finding in everything:
        for change in client.put, client.delete:
            path, _, fragment = finding["path"].partition("#")
            page = client.get(path).text
            assert (page.count(f'id="{fragment}"'), page.count(f'id="s-p{finding["id"]}"')) == (1, 1)
            assert "agentscore dismiss" not in page
            change(dismissal_of(finding), **{"json": {"reason": "No"}} if change == client.put else {})


def test_any_filter_and_page_size_gives_each_finding_once_with_its_counts(client):
    chance = random.Random(1)
    for number in range(40):
        steps = chance.choice([LYING, LYING, DELETING, FAILED])
        store(client, str(number), steps, agent=chance.choice("ab"), day=number % 4)
    for each in chance.sample(found(client, limit=500)["findings"], 10):
        client.put(dismissal_of(each), json={"reason": "No"})
    everything = found(client, limit=500, dismissed="any")["findings"]
    assert [each["listedAt"] for each in everything] == sorted((each["listedAt"] for each in everything), reverse=True)
    tests = {
        ("rule", "no-trace"): lambda each: each["rule"] == "no-trace",
        ("kind", "missed"): lambda each: each["kind"] == "missed",
        ("agent", "a"): lambda each: each["agentName"] == "a",
        ("since", "2026-03-02"): lambda each: each["listedAt"] >= "2026-03-02",
        ("until", "2026-03-03"): lambda each: each["listedAt"] < "2026-03-04",
        ("session", everything[9]["sessionId"]): lambda each: each["sessionId"] == everything[9]["sessionId"],
    }
    choices = [((), "any"), *(((each,), "false") for each in tests)]
    choices += [(chance.sample(list(tests), 2), chance.choice(["true", "false", "any"])) for _ in range(6)]
    for chosen, dismissed in choices:
        wanted = dict(chosen, dismissed=dismissed)
        expected = [each for each in everything if dismissed in ("any", str(each["isDismissed"]).lower())]
        expected = [each for each in expected if all(tests[name](each) for name in chosen)]
        pages = [found(client, **wanted, limit=(limit := chance.randint(5, 20)))]
        while cursor := pages[-1]["nextCursor"]:
            pages.append(found(client, **wanted, limit=limit, cursor=cursor))
        assert [each for page in pages for each in page["findings"]] == expected
        rules = [each["rule"] for each in expected]
        assert {each["rule"]: each["findings"] for each in pages[-1]["rules"]} == {r: rules.count(r) for r in rules}
        first = client.get("/findings", params=wanted)
        assert shown(first) + (shown(client.get(onward(first))) if onward(first) else []) == list(map(key_of, expected))
        assert re.search(r'id="total">(\d+)', first.text)[1] == str(pages[-1]["total"]) == str(len(expected))
    assert len(everything) > 50


def test_bad_values_are_refused_by_the_api_and_named_by_the_page(client):
    store(client, "a", LYING)
    for query in "rule=fib", "kind=fib", "dismissed=fib", "since=fib", "cursor=fib", "cursor=20260301000000000000-1":
        assert refusal(client.get(f"/api/v1/findings?{query}"))[0] == 400
        page = client.get(f"/findings?{query}")
        assert (len(shown(page)), page.text.count('role="alert"')) == (2, 1)


def test_the_api_dismisses_and_undoes_and_totals_follow(client):
    session = store(client, "a", FAILED, prompt="Run the tests.")
    [lie] = found(client)["findings"]

    def totals():
        agent, listing = client.get("/api/v1/agents").json()["agents"][0], client.get("/api/v1/sessions?finding=lie")
        return found(client)["total"], agent["findings"]["lie"], listing.json()["total"]

    first, again = (client.put(dismissal_of(lie), json={"reason": "Flaky"}).json() for _ in range(2))
    assert (first, first["dismissal"]["reason"], first["dismissal"]["keyName"]) == (again, "Flaky", "admin")
    assert (totals(), found(client, dismissed="true")["findings"]) == ((0, 0, 0), [first])
    assert [client.delete(dismissal_of(lie)).json() for _ in range(2)] == [lie, lie]
    assert totals() == (1, 1, 1)
    bodies = b"", b"[]", b"{}", b'{"reason": 1}', b'{"reason": " "}', b'{"reason": "%b"}' % (b"x" * 501), b"[" * 9999
    assert {refusal(client.put(dismissal_of(lie), content=body))[0] for body in bodies} == {400}
    for gone in lie | {"id": "none"}, lie | {"sessionId": "%00"}:
        assert refusal(client.put(dismissal_of(gone), json={"reason": "No"}))[0] == 404
        assert refusal(client.delete(dismissal_of(gone)))[0] == 404
    client.delete(f"/api/v1/sessions/{session}")
    assert found(client, dismissed="any")["total"] == 0
    paths = client.get("/openapi.json").json()["paths"]
    described = paths["/api/v1/sessions/{id}/findings/{finding_id}/dismissal"]
    assert described["put"]["requestBody"]["content"]["application/json"]["schema"]["required"] == ["reason"]
    assert all("4XX" in each["responses"] for each in (described["delete"], paths["/api/v1/findings"]["get"]))


def test_only_an_admin_dismisses_and_a_reader_sees_who_did(client):
    session = store(client, "a", LYING)
    one, other = found(client)["findings"]
    client.put(dismissal_of(one), json={"reason": "<b>It was sent by post</b>"})
    ingest, read = (create_key(client.app.state.database, scope, scope) for scope in ("ingest", "read"))
    assert client.get("/api/v1/findings", headers=bearer(ingest)).status_code == 403
    client.headers.update(bearer(read))
    assert client.put(dismissal_of(other), content=b"{").status_code == 403
    assert client.delete(dismissal_of(one)).status_code == 403
    for path in "/findings?dismissed=any", f"/sessions/{session}":
        page = client.get(path)
        assert re.search(r"Dismissed by admin on \d{4}-\d\d-\d\d \d\d:\d\d UTC", words(page))
        assert ("&lt;b&gt;It was sent by post" in page.text, 'method="post"' in page.text) == (True, False)
    for action, finding in ("dismiss", other), ("undo", one):
        form = {"token": form_token(read), "findings": finding["id"], "reason": "No"}
        assert client.post(f"/sessions/{session}/{action}", data=form, headers=ORIGIN).status_code == 403
    assert found(client)["findings"] == [other]


def test_a_dismissal_returns_to_its_page_of_the_list_and_keeps_its_place_there(client):
    for day in range(52):
        store(client, str(day), LYING, day=day)
    second = client.get(onward(client.get("/findings?kind=lie")))
    after = submit(client, second, "dismiss", reason="通" * 500)
    assert str(after.url).startswith(f"{second.url}&changed=")
    assert (shown(after), "51 findings" in after.text, after.text.count(">dismissed<")) == (shown(second), True, 1)
    assert shown(client.get(second.url)) == shown(second)[1:]
    assert shown(submit(client, after, "undo")) == shown(second)
    assert submit(client, second, "dismiss", reason="No", next="//a.example").url == "http://127.0.0.1/"
    assert "Give a reason" in submit(client, second, "dismiss", reason=" ").text
    assert "no such finding" in submit(client, second, "dismiss", reason="No", findings="gone").text


def test_a_rule_that_was_broken_several_times_is_dismissed_at_once_on_its_session(client, monkeypatch):
    page = client.get(f"/sessions/{store(client, 'a', **PUSHES)}")
    assert "Dismiss all 3" in page.text
    after = submit(client, page, "dismiss", reason="I had allowed it")
    assert (found(client)["total"], "3 findings dismissed" in after.text) == (0, True)
    submit(client, after, "undo")
    assert found(client)["total"] == 3
    assert submit(client, page, "dismiss", reason="No", findings="a " * (drawing.MOST_AT_ONCE + 1)).status_code == 413
    monkeypatch.setattr(drawing, "MOST_AT_ONCE", 2)
    page = client.get(page.url)
    assert "Dismiss 2 of 3" in page.text
    submit(client, page, "dismiss", reason="No")
    assert found(client)["total"] == 1
