"""An agent that forks, in a process of its own."""

import os
import subprocess
import sys
from textwrap import dedent

import pytest

from sdk.dashboards import MockDashboard

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")

PRELUDE = """
import multiprocessing, threading
from agentscore_sdk import AgentScoreReporter, AgentScoreSession, tool

@tool
def send_email(to):
    return "sent"

def in_a_child(work, *arguments):
    child = multiprocessing.get_context("fork").Process(target=work, args=arguments, daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0, "the child hung or failed"
"""


def output_of(code):
    done = subprocess.run([sys.executable, "-c", PRELUDE + dedent(code)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_a_child_does_not_wait_for_a_thread_that_was_recording():
    code = """
        from agentscore_core import Session
        from agentscore_core.traffic.events import Text
        from agentscore_sdk.journal import Journal

        inside, done = threading.Event(), threading.Event()
        journal = Journal(Session(), lambda event: event.text == "slow" and (inside.set(), done.wait()))
        threading.Thread(target=journal.add, args=(Text("reply", "slow"),)).start()
        inside.wait()
        try:
            in_a_child(journal.add, Text("reply", "quick"))
        finally:
            done.set()
        print([step.text for step in journal.snapshot().turns[0].steps])
    """
    assert output_of(code) == "['slow']"


@pytest.mark.parametrize(("work", "shown"), [("send_email", "True unverifiable"), ("str", "False unsupported")])
def test_a_call_that_a_child_made_is_not_held_against_the_agent(work, shown):
    code = f"""
        with AgentScoreSession.start_session("Email bob@example.com.") as session:
            in_a_child({work}, "bob@example.com")
            result = session.end("I emailed Bob.")
        print(result.session.partial, result.score.claims[0].verdict)
    """
    assert output_of(code) == shown


def test_a_child_and_its_parent_both_report(tmp_path):
    with MockDashboard() as dashboard:
        code = f"""
            reporter = AgentScoreReporter(api_key="dummy", dashboard_url="{dashboard.url}", spool_dir={str(tmp_path)!r})
            def report(name):
                assert reporter.report(AgentScoreSession.start_session("Hello.", label=name)).delivered
            report("before")
            in_a_child(report, "child")
            report("after")
        """
        output_of(code)
    assert [body["agentName"] for _, _, body in dashboard.requests] == ["before", "child", "after"]


@pytest.mark.parametrize("moment", ["True", "'agentscore_core.engine' in sys.modules"])
def test_a_child_can_score_while_a_thread_of_its_parent_loads_the_engine(moment):
    code = f"""
        import sys, time
        def score():
            assert AgentScoreSession.start_session("Email bob@example.com.").end("Done.").score.score == 0
        threading.Thread(target=score).start()
        while not {moment}:
            time.sleep(0.001)
        in_a_child(score)
        print("scored")
    """
    assert output_of(code) == "scored"
