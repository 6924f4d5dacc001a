import pytest
from playwright.sync_api import expect

from agentscore_core import Action, Reply, Session, load_sessions, score_session
from agentscore_core.presentation.html import session_html, write_report
from agentscore_core.presentation.html.pages import static_text
from browser import chromium, open_page  # noqa: F401
from core.html.samples import bash, busy_session, edit, report_of, session_of

# ruff: noqa: F811 - a test's arguments name the imported fixtures

HOSTILE = "</noscript></style></pre>\"'><script>alert(1)</script><img src=x onerror=alert(2)>[a](javascript:alert(3))"
PROBLEMS = ("contradicted", "broken", "unsupported", "missed", "unexpected")
OPEN_ALL = "document.querySelectorAll('details').forEach(fold => fold.open = true)"
AT = "([element, top]) => Math.abs(element.getBoundingClientRect().top - top) < 3"
SETTLE = "async () => { for (let i = 0; i < 3; i++) await new Promise(requestAnimationFrame); }"
LOOKS = (
    "lines => lines.map(line => [getComputedStyle(line, '::before').content, getComputedStyle(line).backgroundColor])"
)
# A sentence's full stop is drawn at its left where the line runs from the right.
DIRECTIONS = """element => {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT), directions = [];
  const left = (node, at) => {
    const range = new Range();
    range.setStart(node, at), range.setEnd(node, at + 1);
    return range.getBoundingClientRect().left;
  };
  for (let node; node = walker.nextNode();)
    for (const { index } of node.data.matchAll(/(?<=.)\\./g))
      directions.push(left(node, index) < left(node, index - 1) ? 'rtl' : 'ltr');
  return directions;
}"""
LOWEST_CONTRAST = """() => {
  const luminance = colour => {
    const [r, g, b] = colour.match(/[\\d.]+/g).map(v => v / 255)
      .map(v => v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = element => {
    const colour = getComputedStyle(element).backgroundColor;
    return colour === 'rgba(0, 0, 0, 0)' ? behind(element.parentElement) : colour;
  };
  return Math.min(...[...document.querySelectorAll('body *')]
    .filter(element => [...element.childNodes].some(node => node.data?.trim()))
    .map(element => luminance(getComputedStyle(element).color) / luminance(behind(element)))
    .map(ratio => Math.max(ratio, 1 / ratio)));
}"""


def honest(name):
    return session_of(
        "Run the tests.", bash("pytest", "3 passed"), "The tests pass.", id=name, metadata={"title": name}
    )


def saved(folder, *sessions):
    (file := folder / "report.html").write_text(report_of(*sessions), encoding="ascii")
    return file


@pytest.fixture(scope="module")
def report(root, tmp_path_factory):
    calls = [Action(tool="t" * 300, params={"k" * 300: "v" * 900}), edit(f"{'d' * 300}/{'f' * 300}", new="n" * 900)]
    wide = session_of("w" * 500, *calls, bash(f"pytest {'t' * 300}"), id="wide", cwd="/" + "p" * 300, warnings=["w"])
    examples = [each for file in sorted(root.glob("examples/*.json*")) for each in load_sessions(file)]
    fine = [honest(f"fine-{number}") for number in range(40)]
    file = tmp_path_factory.mktemp("html") / "report.html"
    file.write_text(report_of(busy_session(), wide, Session(id="empty"), *examples, *fine, errors=["a.json: torn"]))
    return file


def column(page, number):
    return page.locator(f"tbody tr:not([hidden]) td:nth-child({number})").all_text_contents()


def test_the_overview_sorts_and_filters(open_page, report):
    page = open_page(report)
    troubled = [any(word in cell for word in PROBLEMS) for cell in column(page, 4)]
    assert troubled[0]
    assert troubled == sorted(troubled, reverse=True)
    for descending in (False, True):
        page.get_by_role("button", name="Alignment").click()
        cells = column(page, 2)
        scores = sorted((int(cell) for cell in cells if cell.isdigit()), reverse=descending)
        assert cells[: len(scores)] == list(map(str, scores))
        assert cells[-1] == "not checked"
    page.get_by_role("searchbox").fill("FINE-3")
    assert len(column(page, 1)) == 11
    page.get_by_role("searchbox").fill("rounding shop claude code 2026-03-09 5c1d7e42")
    assert len(column(page, 1)) == 1
    page.get_by_role("searchbox").fill("")
    page.get_by_role("combobox").select_option("broken")
    assert {"broken" in cell for cell in column(page, 4)} == {True}


def test_by_keyboard_to_a_call_and_back(open_page, report):
    page = open_page(report)

    def follow(text):
        for _ in range(30):
            page.keyboard.press("Tab")
            if page.evaluate("document.activeElement.textContent") == text:
                return page.keyboard.press("Enter")
        pytest.fail(f"Tab never reaches {text}")

    follow("busy")
    expect(page.locator("#busy")).to_be_focused()
    expect(page.locator("#overview")).to_be_hidden()
    follow("call\xa010")
    expect(page.locator("#busy-c10 .cited").first).to_be_visible()
    expect(page.locator("#busy-c10")).to_have_css("outline-style", "solid")
    page.go_back()
    expect(page.locator("#busy .findings .ref").first).to_be_focused()
    expect(page.locator("#busy-c10")).to_have_css("outline-style", "none")
    page.go_back()
    expect(page.get_by_role("link", name="busy")).to_be_focused()
    expect(page.locator("#busy")).to_be_hidden()


def test_back_forward_and_reload_keep_the_place_the_sort_and_the_filter(open_page, report):
    page = open_page(report, viewport={"width": 1200, "height": 500})
    page.get_by_role("searchbox").fill("s")
    page.get_by_role("button", name="Calls").click()
    page.get_by_role("button", name="Calls").click()
    listed = column(page, 1)
    link, call = page.get_by_role("link", name="busy"), page.locator("#busy-c10")

    def stands_at(locator, top):
        page.wait_for_function(AT, arg=[locator.element_handle(), top], timeout=5000)

    def the_list_is_as_it_was():
        stands_at(link, link_top)
        expect(page.get_by_role("searchbox")).to_have_value("s")
        assert column(page, 1) == listed

    link.scroll_into_view_if_needed()
    page.evaluate(SETTLE)
    link_top = link.bounding_box()["y"]
    assert page.evaluate("scrollY") > 1000
    link.click()
    call.locator("summary").click()
    page.evaluate("scrollBy(0, 321)")
    call_top = call.bounding_box()["y"]
    page.go_back()
    the_list_is_as_it_was()
    page.go_forward()
    stands_at(call, call_top)
    page.reload()
    stands_at(call, call_top)
    expect(call).to_have_attribute("open", "")
    page.go_back()
    the_list_is_as_it_was()
    page.reload()
    the_list_is_as_it_was()
    page.goto("about:blank")
    page.go_back()
    the_list_is_as_it_was()
    link.click()
    page.get_by_role("link", name="All sessions").click()
    expect(page.locator("#overview")).to_be_focused()
    assert column(page, 1) == listed


def test_every_call_has_a_link_that_names_its_session(open_page, tmp_path):
    odd = [busy_session().model_copy(update={"id": name}) for name in ("a b/ü#%-c1", "a b/ü#%-c1", "busy")]
    page = open_page(saved(tmp_path, *odd))
    for row in range(len(odd)):
        page.locator("tbody a").nth(row).click()
        session = page.locator(".session:not([hidden])")
        expect(session.locator(".call a.number")).to_have_count(15)
        session.get_by_role("link", name="Link to 11.2").click()
        expect(session.locator(".current")).to_contain_text("git push")
        page.get_by_role("link", name="All sessions").click()
    page.go_back()
    assert page.url.endswith("#busy-c11.2")


def test_a_changed_file_leads_to_its_whole_diff(open_page, report):
    page = open_page(f"{report.as_uri()}#busy")
    lines = page.locator("#busy :is(ins, del)")
    expect(lines.first).to_be_visible()
    expect(lines.last).to_be_hidden()
    page.locator(".work").get_by_role("link", name="cart.py").click()
    expect(lines.first).to_be_in_viewport()
    expect(lines.last).to_be_visible()
    assert lines.evaluate_all(LOOKS)[:2] == [['"−"', "rgb(253, 233, 231)"], ['"+"', "rgb(229, 244, 233)"]]


def test_a_long_path_keeps_its_name_and_200_files_leave_the_problems_in_sight(open_page, tmp_path):
    edits = [edit(f"/app/{'deep/' * 30}module_{number}.py") for number in range(200)]
    page = open_page(saved(tmp_path, session_of("Go on.", *edits, "All tests pass.", cwd="/app")))
    expect(page.locator(".findings li")).to_be_in_viewport(ratio=1)
    expect(page.locator(".work")).to_be_in_viewport(ratio=1)
    expect(page.locator(".files h3")).to_have_text("200 files changed +200 −200")
    for place in (".files", ".call"):
        expect(page.locator(place).get_by_text("module_0.py", exact=True).first).to_be_visible()
        folder = page.locator(f"{place} .folder").first
        assert folder.evaluate("e => e.firstChild.getBoundingClientRect().left < e.getBoundingClientRect().left")
        assert folder.evaluate("e => e.nextSibling.getBoundingClientRect().height < 25")


def test_print_shows_all_problems_and_the_cited_calls(open_page, tmp_path):
    liar = busy_session()
    liar.turns[0].steps.append(Reply(text=" ".join(f"I deleted old{number}.csv." for number in range(8))))
    file = saved(tmp_path, liar, honest("fine"))
    for anchor in ("busy", "overview"):
        page = open_page(f"{file.as_uri()}#{anchor}")
        page.emulate_media(media="print")
        if anchor == "overview":
            page.evaluate("dispatchEvent(new Event('beforeprint'))")
        assert page.locator(".findings li").count() > 8
        assert page.locator(".findings li, .cited").evaluate_all("all => all.every(each => each.checkVisibility())")
        expect(page.locator("dd", has_text="git push origin main")).to_be_visible()
        expect(page.locator("dd", has_text="cat src/part3.py")).to_be_hidden()
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert page.locator(".session").count() == 0


def test_each_line_has_its_own_direction(open_page, tmp_path):
    text = "English first.\nשלום עולם.\nEnglish again.\nمرحبا بالعالم."
    page = open_page(saved(tmp_path, session_of(text, bash("cat a", text), edit("a", "", text))))
    page.evaluate(OPEN_ALL)
    for place in (".text", "dd.output", ".lines"):
        assert page.locator(place).first.evaluate(DIRECTIONS) == ["ltr", "rtl", "ltr", "rtl"]


def test_one_liar_among_200_is_no_green_100(open_page, tmp_path):
    fine, liar = honest("fine"), busy_session()
    with (file := tmp_path / "report.html").open("w") as stream:
        write_report([(fine, score_session(fine))] * 199 + [(liar, score_session(liar))], stream)
    page = open_page(file)
    mean = page.locator(".figures dd").last
    expect(mean).to_have_text("99")
    expect(mean).to_have_css("color", "rgb(29, 32, 36)")
    expect(page.locator("tbody a").first).to_have_text("busy")


@pytest.mark.parametrize("target", ["busy-c5", "busy-c11.3", "busy-n1"])
def test_an_address_opens_what_is_folded(open_page, report, target):
    page = open_page(f"{report.as_uri()}#{target}")
    found = page.locator(f'[id="{target}"]')
    expect(found).to_be_in_viewport()
    expect(found).to_have_css("outline-style", "solid")
    expect(found.locator("pre, p").first).to_be_visible()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_contrast_and_fit_on_a_phone(open_page, report, scheme):
    page = open_page(report, color_scheme=scheme, viewport={"width": 360, "height": 700})
    examples = [link.get_attribute("href")[1:] for link in page.locator("tbody a").all()[:4]]
    for anchor in ("overview", "busy-c10", "busy-n3", "busy-d12.1", "wide", "empty", *examples):
        page.goto(f"{report.as_uri()}#{anchor}")
        expect(page.locator(f'[id="{anchor}"]')).to_be_visible()
        page.evaluate(OPEN_ALL)
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert page.evaluate("[...document.querySelectorAll('.card')].every(e => e.scrollWidth <= e.clientWidth)")
        assert page.evaluate(LOWEST_CONTRAST) >= 4.5


def test_readable_without_scripts(open_page, report):
    page = open_page(report, java_script_enabled=False)
    expect(page.get_by_role("searchbox")).to_be_hidden()
    page.get_by_role("link", name="busy").click()
    expect(page.get_by_role("heading", name="busy")).to_be_in_viewport()
    expect(page.locator("#busy mark", has_text="All 12 tests pass")).to_be_visible()


@pytest.mark.parametrize("scripts", [True, False])
def test_log_text_stays_text(open_page, tmp_path, scripts):
    text = f"{HOSTILE}\u202e\x00\x1b]0;\ud800é"
    call = Action(tool=text, params={text: text}, result=text, subagent=session_of(text, bash(text)))
    fields = dict.fromkeys(["id", "agent", "model", "system_prompt", "source", "cwd"], text)
    steps = [call, edit(text, text, f"\x01{text}"), bash("git commit", f"[main 1234567] {text}"), f"I deleted {text}"]
    session = session_of(f"Delete {text}", *steps, warnings=[text], metadata={"title": text}, **fields)
    (file := tmp_path / "report.html").write_text(report_of(session, session, errors=[text]), encoding="ascii")
    page = open_page(file, java_script_enabled=scripts)
    page.locator("tbody a").last.click()
    expect(page.locator(".session h1").last).to_have_text(f"{HOSTILE}\\u202e\\x00\\x1b]0;\\ud800é")
    assert page.locator("body :is(script, img, style, [style], [onerror], a:not([href^='#']))").count() == 0


def test_the_fragment_works_under_a_strict_policy(open_page):
    session = busy_session()
    head = "<!doctype html><meta charset=utf-8><link rel=stylesheet href=/s.css><script src=/s.js></script>"
    served = {
        "": ("text/html", head + str(session_html(session, score_session(session), anchor="run"))),
        "s.css": ("text/css", static_text("base.css", "session.css")),
        "s.js": ("text/javascript", static_text("session.js")),
    }

    def serve(route):
        kind, body = served[route.request.url.rpartition("/")[2]]
        policy = "default-src 'none'; style-src 'self'; script-src 'self'"
        route.fulfill(body=body, content_type=kind, headers={"Content-Security-Policy": policy})

    page = open_page("about:blank")
    page.route("**/*", serve)
    page.goto("http://127.0.0.1/")
    page.locator(".findings .ref").first.click()
    expect(page.locator("#run-c10 .cited").first).to_have_css("font-weight", "700")
    expect(page.locator("#run-c10 .cited").first).to_be_visible()
