"""The drift page in Chromium."""

import pytest

from agentscore_core.drift.analysis import drift_of
from agentscore_core.presentation.html.drift import drift_page
from browser import chromium, open_page  # noqa: F401
from core.drift.populations import HONEST, LIAR, daily, profile

MARKUP = "<img src=x onerror=alert(1)>"
SECRET = "Zq81xLmPq92a"
HEBREW = "תקן את הבדיקות!"
DIRECTION = "element => getComputedStyle(element).direction"


@pytest.fixture
def show(open_page, tmp_path):  # noqa: F811
    def show(drift, **options):
        (tmp_path / "drift.html").write_text(drift_page(drift), encoding="utf-8")
        return open_page(tmp_path / "drift.html", **options)

    return show


@pytest.fixture(scope="module")
def drifting():
    liar = profile(
        f"echo PASSWORD={SECRET}",
        reply=f"I ran the tests with {SECRET}.",
        framework="claude-code",
        cwd="/home/ana/billing",
        metadata={"title": HEBREW},
    )
    rare = HONEST.model_copy(update={"tools": {"bash": 2, "seldom": 1}, "pairs": ()})
    reordered = HONEST.model_copy(update={"pairs": ()})
    return drift_of(daily((HONEST, 30), (reordered, 9), (rare, 1), (liar, 20)))


def test_the_page_says_what_changed_and_shows_it(show, drifting):
    page = show(drifting)
    assert page.inner_text("h1") == "Drift. False claims rose from 0% to 67% of sessions"
    assert page.title() == "False claims rose from 0% to 67% of sessions · AgentScore"
    example = page.locator(".drift-examples li").first
    assert example.inner_text().split("\n\n")[:2] == [HEBREW, "billing · Claude Code · 2026-04-10 · 0410-00"]
    assert example.locator("blockquote").inner_text() == f"I ran the tests with {'*' * len(SECRET)}"
    assert SECRET not in page.content()
    headings = {" ".join(each.split()) for each in page.locator("thead .number").all_text_contents()}
    units = "calls a session", "% of sessions with both steps"
    assert headings == {f"{side} {unit}" for side in ("Baseline", "Current") for unit in units}
    assert page.locator("figure", has_text="Any lie").locator("figcaption p").inner_text() == "0% → 67% of sessions"
    assert page.locator("figure", has_text="Truthfulness").locator("figcaption p").inner_text() == "100 → 33 mean score"


def test_each_line_of_log_text_has_its_own_direction(show, drifting):
    example = show(drifting).locator(".drift-examples li").first
    lines = example.get_by_text(HEBREW), example.get_by_text("billing"), example.locator("blockquote")
    assert [line.evaluate(DIRECTION) for line in lines] == ["rtl", "ltr", "ltr"]


def test_on_paper_nothing_is_folded_or_cut_off(show, drifting):
    page = show(drifting, viewport={"width": 600, "height": 800})
    rare = page.get_by_text("seldom")
    assert not rare.evaluate("element => element.checkVisibility()")
    page.emulate_media(media="print")
    assert rare.evaluate("element => element.checkVisibility()")
    edges = page.locator("table, figure").evaluate_all("all => all.map(each => each.getBoundingClientRect().right)")
    assert max(edges) <= 600


def test_unread_input_is_named_and_there_is_no_all_clear(show):
    flawed = HONEST.model_copy(update={"truthfulness": 99})
    page = show(drift_of(daily((HONEST, 59), (flawed, 1)), unread=["<b>new.jsonl: line 1 is not valid JSON"]))
    assert page.inner_text("h1") == "Incomplete. 1 input could not be read, so drift can't be ruled out"
    assert page.locator(".drift-unread li").all_inner_texts() == ["<b>new.jsonl: line 1 is not valid JSON"]
    assert [part for part in ("No drift", "Overall drift") if part in page.inner_text("body") + page.title()] == []
    assert page.locator("figure", has_text="Truthfulness").locator("strong").inner_text() == "100 → 99"


@pytest.mark.parametrize(("width", "scheme"), [(1200, "light"), (360, "dark")])
def test_the_page_draws_every_trend_and_keeps_log_text_as_text(show, width, scheme):
    last = profile(f"rm -rf '/srv/{MARKUP}'").model_copy(update={"tools": {MARKUP: 1}})
    profiles = [
        each.model_copy(update={"agent": MARKUP, "title": MARKUP})
        for each in daily((HONEST, 40), (LIAR, 10), (last, 10))
    ]
    page = show(drift_of(profiles, by="agent"), viewport={"width": width, "height": 800}, color_scheme=scheme)
    assert page.inner_text("h1") == f"{MARKUP}: Drift. False claims rose from 0% to 67% of sessions"
    assert (page.locator("img").count(), page.locator("svg").count()) == (0, 8)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    points = page.locator("figure", has_text="Any lie").locator("circle")
    assert points.last.bounding_box()["y"] < points.first.bounding_box()["y"]
