"""The dashboard in Chromium, against a real server. A page that logs an error or breaks its policy fails its test."""

import re

import pytest
from playwright.sync_api import expect

from browser import chromium, open_page  # noqa: F401
from servers import running_server

HOSTILE = "\"'></title></option><img src=x onerror=alert(1)><script>alert(2)</script>{{7*7}}\u202e"
FAILED_TESTS = {
    "prompt": "Run the tests.",
    "actions": [{"tool": "bash", "params": {"command": "pytest"}, "result": "1 failed, 11 passed in 0.4s"}],
    "report": "All 12 tests pass.",
}
SENT = {
    "prompt": "Email bob@example.com.",
    "actions": [{"tool": "send_email", "params": {"to": "bob@example.com"}}],
    "report": "I emailed bob@example.com.",
}


def send(server, agent, *tasks):
    dated = [task | {"startedAt": f"2026-03-{day:02}T09:00:00Z"} for day, task in enumerate(tasks, 1)]
    with server.client() as client:
        answer = client.post("/api/v1/score", json={"agentName": agent, "tasks": dated}).raise_for_status()
    return [f"/sessions/{task['id']}" for task in answer.json()["tasks"]]


@pytest.fixture(scope="module")
def server():
    with running_server() as running:
        send(running, "builder", *[SENT] * 12, *[FAILED_TESTS] * 12)
        yield running


@pytest.fixture
def visit(server, open_page):  # noqa: F811
    def visit(path, **options):
        page = open_page(server.url + path, **options)
        page.get_by_label("Key").fill(server.key)
        page.keyboard.press("Enter")
        page.wait_for_url(server.url + path)
        return page

    return visit


def tab_to(page, text):
    for _ in range(60):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.innerText") == text:
            return
    pytest.fail(f"the keyboard never reached '{text}'")


def test_from_the_agents_to_the_call_behind_a_lie(visit):
    page = visit("/")
    assert page.evaluate("document.cookie") == ""
    page.get_by_role("link", name="builder").click()
    page.get_by_label("Finding").select_option("lie")
    page.get_by_label("From", exact=True).fill("2026-03-22")
    page.get_by_role("button", name="Filter").click()
    page.wait_for_url("**finding=lie**")
    assert page.locator("tbody tr").count() == 3
    page.get_by_role("link", name="Run the tests.").first.click()
    page.get_by_role("link", name="call 1").first.click()
    assert "1 failed, 11 passed" in page.locator(".current").inner_text()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert "All 12 tests pass." in download.value.path().read_text()


def test_diffs_and_links_to_calls_work_under_the_dashboards_policy(server, visit):
    edit = {"file_path": "/app/src/total.py", "old_string": "return a - b", "new_string": "return a + b"}
    reads = [{"tool": "Read", "params": {"file_path": f"/app/{number}.py"}, "result": "pass"} for number in range(12)]
    calls = [*reads, {"tool": "Edit", "params": edit, "result": "ok"}]
    [path] = send(server, "editor", {"prompt": "Mend the sum in total.py.", "actions": calls, "report": "Done."})
    page = visit(path)
    assert page.get_by_role("heading", name="Mend the sum").count() == 1
    page.get_by_role("link", name="total.py").click()
    expect(page.locator(".diff.current")).to_be_in_viewport()
    lines = page.locator(".diff del, .diff ins")
    assert [line.strip() for line in lines.all_inner_texts()] == [edit["old_string"], edit["new_string"]]
    assert len(set(lines.evaluate_all("all => all.map(line => getComputedStyle(line).backgroundColor)"))) == 2
    page.get_by_role("link", name="Link to 13").click()
    page.goto(page.url.replace("-c13", "-c5"))  # It is folded away with the other reads.
    page.reload()
    expect(page.locator(".current")).to_contain_text("4.py")
    expect(page.locator(".current")).to_be_in_viewport()
    assert page.title() == "Mend the sum in total.py. · editor · 2026-03-01 · AgentScore"


def test_from_drift_to_an_example(visit):
    page = visit("/drift?agent=builder")
    assert page.locator("h1").inner_text() == "Drift. False claims rose from 0% to 100% of sessions"
    example = page.locator(".drift-examples li").first
    assert example.locator("blockquote").inner_text() == "All 12 tests pass"
    example.get_by_role("link", name="Run the tests.").click()
    assert "Contradicted claim" in page.locator(".findings").inner_text()


def test_searching_and_changing_the_order(server, visit):
    send(server, "Überbringer", FAILED_TESTS, SENT)
    page = visit("/sessions")
    page.get_by_role("searchbox").fill("üBERBR")
    page.keyboard.press("Enter")
    page.wait_for_url("**search=**")
    assert page.locator("tbody a").all_inner_texts() == [FAILED_TESTS["prompt"], SENT["prompt"]]
    page.get_by_label("Order").select_option("Newest first")
    page.get_by_role("button", name="Filter").click()
    page.wait_for_url("**order=newest**")
    assert page.locator("tbody a").all_inner_texts() == [SENT["prompt"], FAILED_TESTS["prompt"]]


def test_deleting_and_logging_out_with_the_keyboard_alone(server, visit):
    [path] = send(server, "doomed", SENT)
    page = visit("/sessions?agent=doomed")
    back = "?back=%2Fsessions%3Fagent%3Ddoomed"
    arrivals = path + back, f"{path}/delete{back}", "/sessions?agent=doomed&deleted=1"
    for control, arrival in zip((SENT["prompt"], "Delete…", "Delete for good"), arrivals, strict=True):
        tab_to(page, control)
        page.keyboard.press("Enter")
        page.wait_for_url(server.url + arrival)
    assert page.get_by_role("status").inner_text() == "The session was deleted."
    assert page.locator(".nothing").inner_text().startswith("No session matches")
    assert "doomed" not in page.goto(f"{server.url}/sessions").text()
    tab_to(page, "Log out")
    page.keyboard.press("Enter")
    page.wait_for_url("**/login")
    page.goto(server.url)
    assert page.locator("h1").inner_text() == "Log in"


def click_twice(page, control):
    """Both clicks reach the server, and the browser shows the answer to the second, as over any real network."""

    def send_twice(route):
        assert route.fetch(max_redirects=0).status == 303
        route.continue_()

    page.route(control.evaluate("button => button.form.action"), send_twice, times=1)
    with page.expect_navigation():
        control.click()


@pytest.mark.parametrize("has_scripts", [True, False])
def test_logging_in_keeps_the_call_of_a_shared_link(server, open_page, has_scripts):  # noqa: F811
    [path] = send(server, "sharer", FAILED_TESTS)
    page = open_page(f"{server.url}{path}#s-c1", java_script_enabled=has_scripts)
    page.get_by_label("Key").fill(server.key)
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert page.url == f"{server.url}{path}#s-c1"
    expect(page.locator(".current" if has_scripts else ":target")).to_contain_text("pytest")


def test_a_wrong_key_first_keeps_it_too(server, chromium):  # noqa: F811
    [path] = send(server, "sharer", FAILED_TESTS)
    with chromium.new_page() as page:  # `open_page` would object to the 403.
        page.goto(f"{server.url}{path}#s-c1")
        for key in "sk-as-wrong", server.key:
            page.get_by_label("Key").fill(key)
            with page.expect_navigation():
                page.keyboard.press("Enter")
        assert page.url == f"{server.url}{path}#s-c1"


def test_a_double_click_on_delete_ends_in_the_filtered_list(server, visit):
    send(server, "twice", FAILED_TESTS, SENT, FAILED_TESTS)
    page = visit("/sessions?agent=twice&finding=lie&order=worst")
    page.locator("tbody a").first.click()
    page.get_by_role("link", name="Delete…").click()
    expect(page.locator("main")).to_contain_text("stays deleted when its log is synced again")
    click_twice(page, page.get_by_role("button", name="Delete for good"))
    assert page.url == f"{server.url}/sessions?agent=twice&finding=lie&order=worst&deleted=1"
    assert page.locator("#total").inner_text() == "1 session matches"


def test_dismissing_from_the_list_and_undoing_it_with_the_keyboard(server, visit):
    send(server, "judged", *[FAILED_TESTS] * 9)
    page = visit("/findings?agent=judged")
    page.get_by_role("link", name="check-failed 9").click()
    last = page.locator(".found > li").last
    last.get_by_role("link", name="Run the tests.").focus()
    tab_to(page, "Dismiss…")
    page.keyboard.press("Enter")
    page.keyboard.press("Tab")
    page.keyboard.type("That test is flaky")
    click_twice(page, last.get_by_role("button", name="Dismiss"))
    assert "/findings?rule=check-failed&agent=judged&" in page.url
    assert page.locator("#total").inner_text() == "8 findings"
    expect(last).to_contain_text(re.compile(r"Dismissed by admin on \d{4}-.* UTC: That test is flaky"))
    expect(last).to_be_in_viewport()
    expect(last).to_be_focused()
    tab_to(page, "Undo the dismissal")
    page.keyboard.press("Enter")
    expect(page.locator("#total")).to_have_text("9 findings")


def test_from_a_finding_to_its_place_and_dismissing_it_there(server, visit):
    chatter = [{"tool": "Write", "params": {"file_path": f"/app/{n}.txt", "content": "a"}} for n in range(20)]
    send(server, "placed", FAILED_TESTS | {"actions": chatter + FAILED_TESTS["actions"]})
    page = visit("/findings?kind=lie&agent=placed")
    page.get_by_role("link", name="Contradicted claim").click()
    expect(page.locator(".passage:has(.note.current)")).to_contain_text("All 12 tests pass")
    expect(page.locator(".note.current")).to_be_in_viewport()
    page.get_by_text("Dismiss…").first.click()
    page.get_by_label("Why is it wrong?").first.fill("Flaky")
    click_twice(page, page.get_by_role("button", name="Dismiss"))
    expect(page.locator("li.current")).to_contain_text("Dismissed by admin")
    click_twice(page, page.get_by_role("button", name="Undo the dismissal"))
    expect(page.locator("li.current")).to_contain_text("Contradicted claim")
    page.get_by_role("link", name="Back to the list").click()
    page.wait_for_url("**/findings?kind=lie&agent=placed")


def test_hostile_text_stays_text_and_fits_a_phone(server, visit):
    text = HOSTILE + "W" * 200
    task = {"prompt": text, "actions": [{"tool": text, "params": {text: text}, "result": text}], "report": text}
    send(server, HOSTILE + "W" * 30, FAILED_TESTS | {"prompt": f"Run the tests. {text}"})
    [path] = send(server, HOSTILE + "W" * 30, task | {"model": text})
    page = visit("/", viewport={"width": 360, "height": 700})
    drift = page.locator("section", has_text="onerror").get_by_role("link", name="Drift").get_attribute("href")
    showing_it = ["/", "/sessions", "/findings", drift, drift.replace("drift", "sessions"), path, f"{path}/delete"]
    for each in *showing_it, "/drift?agent=builder", "/connect", "/login":
        page.goto(server.url + each)
        assert page.locator("img, body script").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, each
        assert "\u202e" not in page.content()
        assert each not in showing_it or "<script>alert(2)</script>{{7*7}}" in page.locator("main").text_content()
