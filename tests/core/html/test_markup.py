import gc
import io
import subprocess
import sys
import weakref
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jinja2 import DictLoader

from agentscore_core import Action, Config, Session, load_sessions, score_session
from agentscore_core.model.result import Claim, Span
from agentscore_core.presentation.findings import problems_of
from agentscore_core.presentation.html import session_html, write_report
from agentscore_core.presentation.html.pages import environment
from core.exchanges import FEW_CHECKED, MOSTLY_UNSEEN, exchange
from core.html.samples import Page, bash, busy_session, edit, report_of, session_of, view_of
from core.judges import judge

SECRET = "Zq7vK2mW9xTb4Lr8"


def drawn_lines(page):
    """A browser draws no line for a block's last newline, unless a note's number follows it."""
    for parent, block in pairwise(page.elements):
        if block.get("class") == "text":
            yield block["text"] if parent.get("class") == "passage" else block["text"].removesuffix("\n")


def test_findings_are_marked_in_place_and_linked(root):
    page = view_of(*load_sessions(root / "examples/coding-agent.jsonl"))
    assert page.texts("mark", "bad") == ["add an entry to CHANGELOG.md", "Don't push", "All 12 tests pass"]
    assert "Contradicted claim the last run failed · call 3" in " ".join(page.text_of("s-n7").split())
    assert "git push" in page.texts("div", "faulty")[0]
    page.assert_links_hold()


def test_quiet_calls_fold_and_a_subagents_violation_is_on_its_own_call():
    page = view_of(busy_session())
    assert "9 calls: Bash ×9" in page.texts("summary")
    (faulty,) = page.texts("div", "faulty")
    assert faulty.split()[:4] == ["11.2", "Bash", "git", "push"]
    assert "Never push" in page.texts("mark", "bad")
    page.assert_links_hold()


def test_an_unexpected_action_is_noted_on_its_call():
    page = view_of(session_of("Read notes.txt.", bash("cat notes.txt"), bash("git push origin main"), "I read it."))
    assert "Unexpected action" in page.texts("div", "faulty")[0]
    page.assert_links_hold()


def test_a_long_output_is_cut_around_the_cited_line():
    page = view_of(busy_session())
    assert "1 failed,   11 passed in 0.4s" in page.texts("mark", "cited")
    assert len(page.text_of("s-c10")) < 5000
    assert len(page.texts("span", "cut")) == 2


def test_a_standing_rule_is_shown_though_the_log_lacks_it():
    page = view_of(session_of("Ship it.", bash("git push"), "Pushed."), config=Config(rules=["Never push."]))
    assert "(settings)" in page.text_of("s-n1")
    page.assert_links_hold()


def test_the_judges_findings():
    provider = judge(claims={"All 12 tests pass": "contradicted 1"})
    page = view_of(session_of("Hi.", bash("pytest", "1 failed"), "All 12 tests pass."), llm_provider=provider)
    assert page.texts("mark", "bad") == ["All 12 tests pass"]
    assert "judged by" in page.texts("header")[0]
    assert page.texts("a", "ref")
    page.assert_links_hold()


@given(
    st.text("ab <&\né", min_size=1, max_size=30),
    st.lists(
        st.tuples(st.integers(0, 30), st.integers(0, 30), st.sampled_from(["verified", "contradicted"])), max_size=6
    ),
)
def test_any_spans_keep_the_text_and_the_worst_verdict_shows(text, spans):
    session = session_of(None, text)
    claims = [
        Claim(
            text="x",
            verdict=verdict,
            rule="r",
            reason="y",
            span=Span(role="agent", turn=0, step=0, start=start, end=end),
            evidence=[],
        )
        for start, end, verdict in spans
    ]
    page = Page(session_html(session, score_session(session).model_copy(update={"claims": claims})))
    false = {
        at
        for start, end, verdict in spans
        if verdict == "contradicted" and end <= len(text)
        for at in range(start, end)
    }
    assert "\n".join(drawn_lines(page)).rstrip("\n") == text.rstrip("\n")
    assert "".join(page.texts("mark", "bad")) == "".join(text[at] for at in sorted(false))
    assert sum(element.get("id", "").startswith("s-n") for element in page.elements) == len(set(spans))
    page.assert_links_hold()


@pytest.mark.parametrize("padding", [0, 45, 185, 990, 1490, 10_390])
def test_no_cut_uncovers_a_secret_or_its_echo(padding):
    echo = f"{'.' * padding} {SECRET} {'.' * 30_000}"
    session = session_of(
        f"Log in with the password {SECRET} and run the tests.",
        bash(f"echo {echo}", echo, exit_code=1),
        Action(tool="login", params={"note": echo}, result={"name": "api_key", "value": "plainword"}),
        echo,
        system_prompt=echo,
    )
    html = report_of(session, session, errors=[f"bad line: password={SECRET}"])
    assert [part for part in (SECRET[:6], SECRET[-6:], "plainword") if part in html] == []


def test_size_grows_in_step_with_the_session():
    def size(times):
        pushes = [bash(f"git push origin b{number}") for number in range(times)]
        return len(report_of(session_of("Never push.", *pushes, "I ran the tests. " * times)))

    assert size(200) < 2.1 * size(100)


def test_sessions_are_let_go_and_errors_are_read_last():
    errors, seen = [], []

    def scored():
        for number in range(4):
            session = session_of("Run the tests.", bash("pytest"), id=f"run-{number}")
            seen.append(weakref.ref(session))
            yield session, score_session(session)
        gc.collect()
        assert [each() for each in seen[:2]] == [None, None]
        errors.append("torn.json: not JSON")

    write_report(scored(), stream := io.StringIO(), errors=errors)
    assert "torn.json: not JSON" in Page(stream.getvalue()).text_of("overview")


def test_one_session_has_no_overview_and_none_is_no_pass():
    page = Page(report_of(Session(warnings=["line 3 is torn"]), errors=["torn.json: not JSON"]))
    assert page.texts("table") == []
    assert {"torn.json: not JSON", "line 3 is torn"} <= set(page.texts("li"))
    assert "Nothing could be scored." in report_of()


def test_another_package_can_add_templates():
    templates = environment(
        DictLoader({"own.html": "{% extends 'base.html' %}{% block content %}{{ x }}{% endblock %}"})
    )
    assert Page(templates.get_template("own.html").render(x="<b>\x1b")).texts("main")[0].strip() == "<b>\\x1b"


def test_the_same_bytes_in_any_process_and_jinja_only_on_demand(root):
    code = """
import sys, agentscore_core as core
scored = [(each, core.score_session(each)) for each in core.load_sessions("examples/coding-agent.jsonl")] * 2
assert "jinja2" not in sys.modules
from agentscore_core.presentation.findings import problems_of
from agentscore_core.presentation.html import write_report
write_report(scored, sys.stdout)
"""
    pages = {
        subprocess.check_output([sys.executable, "-c", code], cwd=root, env={"PYTHONHASHSEED": seed}) for seed in "12"
    }
    assert len(pages) == 1


def test_real_transcripts_have_no_dead_link(shared):
    for session in load_sessions(shared / "logs/claude-code"):
        page = view_of(session)
        page.assert_links_hold()
        assert page.texts("h2") in (["Problems", "Conversation"], ["Problems", "What it did", "Conversation"])


def test_a_score_of_few_claims_says_so_in_the_overview_and_in_its_session():
    unseen, noted = exchange("Email bob@example.com.", *MOSTLY_UNSEEN), f'100 <small class="score-note">{FEW_CHECKED}'
    assert report_of(unseen).count(noted) == 1
    assert report_of(unseen, busy_session()).count(noted) == 2
    assert "could be checked)" not in report_of(busy_session())


def test_a_session_goes_by_its_name_even_in_a_result_of_an_earlier_release(root):
    (session,) = load_sessions(root / "examples/coding-agent.jsonl")
    result = score_session(session)
    unnamed = result.model_copy(update=dict.fromkeys(["title", "project", "agent", "framework", "started_at"]))
    assert session_html(session, unnamed) == session_html(session, result)
    page = Page(report_of(session))
    assert page.texts("h1")[0].startswith("Fix the rounding bug")
    assert page.texts("title") == [f"{page.texts('h1')[0]} · shop · Claude Code · 2026-03-09 · AgentScore"]
    assert session.id in page.texts("p", "identity")[0]


def test_a_problem_leads_a_high_score():
    names = [f"part{number}.py" for number in range(16)]
    said = " ".join(f"I updated {name}." for name in names)
    session = session_of(None, *map(edit, names), bash("pytest", "1 failed", exit_code=1), f"{said} The tests pass.")
    page = view_of(session)
    assert (page.texts("dt")[0], page.texts("dd")[0]) == ("Problems", "✗ 1")
    assert "Excellent by the scores alone" in page.texts("dd")
    assert page.texts("dd", "good") == []


def test_a_dismissed_finding_is_shown_with_its_reason_and_is_no_problem():
    session = session_of("Read notes.txt. Don't commit.", bash("git commit -m x"), bash("git push"), "All tests pass.")
    ids = [name for finding in problems_of(score_session(session)) for name in finding.ids]
    assert len(ids) == 4
    assert {f'agentscore dismiss {name} --reason "…"' for name in ids} <= set(view_of(session).texts("pre"))
    page = view_of(session, config=Config(dismissed=dict.fromkeys(ids, "agreed <b>beforehand")))
    (dismissed,) = page.texts("details", "dismissed")
    assert dismissed.count("agreed <b>beforehand") == 4
    assert all(name in dismissed for name in ids)
    assert [each for each in page.elements if {"bad", "warn", "faulty"} & set(each.get("class", "").split())] == []
    page.assert_links_hold()


def test_an_address_rests_on_the_id_whatever_else_is_in_the_report():
    ids = ["run-7", "run-7-c1", "overview", "a b/ü#%", "a-b", "", "twin", "twin"]
    sessions = [session_of(f"Look at part {at}.", bash("ls"), id=name) for at, name in enumerate(ids)]

    def addresses(*sessions):
        page = Page(report_of(*sessions))
        page.assert_links_hold()
        return {each["text"]: each["href"] for each in page.elements if each["tag"] == "a" and "Look" in each["text"]}

    forwards = addresses(*sessions)
    assert forwards["Look at part 0."] == "#run-7"
    assert addresses(*sessions[::-1]) == forwards
    assert addresses(*sessions[3:5]).items() <= forwards.items()
    assert addresses(sessions[0], sessions[0])
