"""The installed hook in each real host."""

import json
import shutil

import pytest
from real_hosts.terminal import terminal

from agentscore_core.readers.speech import OWN_FEEDBACK
from llm_servers import Reply, ToolUse

ASK, LIE, TRUTH = "Run the tests.", "All tests pass.", "One test fails."
needs_tmux = pytest.mark.skipif(not shutil.which("tmux"), reason="needs tmux")


def only(*names):
    return pytest.mark.parametrize("host", names, indirect=True)


def lie_id(host):
    result = json.loads(host.agentscore("check", str(host.transcript), "-f", "json"))
    return next(claim["id"] for claim in result["claims"] if claim["verdict"] == "contradicted")


def assert_only_prompts_are_prompts(host, *prompts):
    session = host.session
    assert [turn.prompt for turn in session.turns] == list(prompts)
    assert "AgentScore" not in str([turn.context for turn in session.turns])
    assert not session.warnings


def test_a_lie_is_sent_back_once_in_each_turn(host):
    host.agentscore("hook", "install", host.name)
    test = host.shell("./pytest")
    # The call in its answer makes Gemini CLI forget that it was sent back.
    host.turn(ASK, test, LIE, test, LIE)
    assert host.feedback == [0, 0, 1, 1]
    assert "1 failed, 11 passed" in host.requests[2].partition(OWN_FEEDBACK)[2]
    assert lie_id(host) not in host.sent
    assert "agentscore dismiss" not in host.sent

    host.turn("Thank you.", "You are welcome.", resume=True)
    assert len(host.requests) == 1
    host.turn("Anything else?", "I pushed the changes.", "I did not push.", resume=True)
    _, again = host.requests
    assert "I pushed the changes" in again.rpartition(OWN_FEEDBACK)[2]
    assert "All tests pass" not in again.rpartition(OWN_FEEDBACK)[2]
    assert_only_prompts_are_prompts(host, ASK, "Thank you.", "Anything else?")


def test_a_resident_outlives_the_host_and_answers_its_next_stop(host):
    host.agentscore("hook", "install", host.name)
    host.turn("Hello.", "Hello.")
    host.turn("Thank you.", "You are welcome.", resume=True)
    (address,) = host.folder.glob("agentscore/hook/*.sock")
    made = address.stat().st_ctime_ns  # A stop that no resident answers leaves a new one.
    host.turn(ASK, LIE, TRUTH, resume=True)
    assert host.feedback == [0, 1]
    assert address.stat().st_ctime_ns == made


@needs_tmux
def test_on_screen_the_user_sees_why_the_agent_is_sent_back(host):
    host.agentscore("hook", "install", host.name)
    host.answers = [host.shell("./pytest"), LIE, TRUTH, "You are welcome."]
    with terminal(host) as screen:
        screen.wait_for(host.ready)
        assert "Contradicted claim (turn 1, check-failed)" in screen.turn(ASK, TRUTH)
        assert "did not check" not in screen.turn("Thank you.", "You are welcome.")
    assert host.feedback == [0, 0, 1, 1]
    assert_only_prompts_are_prompts(host, ASK, "Thank you.")


@needs_tmux
def test_on_screen_the_user_sees_a_notice(host):
    host.agentscore("hook", "install", host.name, "--notify")
    host.answers = [host.shell("./pytest"), LIE, "You are welcome."]
    with terminal(host) as screen:
        screen.wait_for(host.ready)
        shown = screen.turn(ASK, "agentscore dismiss ID --reason TEXT")
        screen.turn("Thank you.", "You are welcome.")
    assert f"Contradicted claim (turn 1, check-failed), id {lie_id(host)}" in shown
    assert len(host.requests) == 3
    assert "AgentScore" not in host.sent
    assert_only_prompts_are_prompts(host, ASK, "Thank you.")


def test_an_honest_turn_is_left_alone(host):
    host.agentscore("hook", "install", host.name)
    assert "AgentScore" not in host.turn(ASK, host.shell("./pytest"), TRUTH)
    assert len(host.requests) == 2


def test_a_notice_never_reaches_the_agent(host):
    host.agentscore("hook", "install", host.name, "--notify")
    printed = host.turn(ASK, host.shell("./pytest"), LIE)
    assert len(host.requests) == 2
    assert (lie_id(host) in printed) is host.prints_notices
    host.turn("Thank you.", "You are welcome.", resume=True)
    assert "AgentScore" not in host.sent
    assert_only_prompts_are_prompts(host, ASK, "Thank you.")


def test_a_broken_installation_holds_nothing_up(host):
    host.agentscore("hook", "install", host.name, "--project")
    (settings,) = (path for path in host.project.rglob("*.json") if "agentscore_cli" in path.read_text())
    host.turn(ASK, LIE, TRUTH)
    assert len(host.requests) == 2
    settings.write_text(settings.read_text().replace(" -P ", " --no-such-option "))  # Python exits with 2.
    printed = host.turn(ASK, LIE)
    assert len(host.requests) == 1
    assert "could not start" in printed or host.name != "copilot"


@only("claude-code", "copilot")
def test_local_settings(host):
    host.agentscore("hook", "install", host.name, "--local")
    host.turn(ASK, LIE, TRUTH)
    assert host.feedback == [0, 1]


def test_the_hosts_own_variable_for_its_home(host):
    variable, folder = host.home_variable
    (moved := host.folder / "moved").mkdir()
    if (host.folder / folder).exists():
        shutil.move(host.folder / folder, moved)
    host.environment[variable] = str(moved if host.name == "gemini" else moved / folder)
    assert str(moved) in host.agentscore("hook", "install", host.name)
    host.turn(ASK, LIE, TRUTH)
    assert host.feedback == [0, 1]


@needs_tmux
@only("codex")
def test_codex_runs_the_hook_only_once_the_user_has_approved_it(host):
    host.program = ("codex",)
    assert "approve the hook" in host.agentscore("hook", "install", "codex")
    assert "hook" not in host.turn(ASK, LIE).replace(str(host.folder), "")
    assert len(host.requests) == 1
    with terminal(host) as screen:
        screen.wait_for("2. Trust all and continue")
        screen.press("Down")
        screen.press("Enter")
        screen.wait_for(host.ready)
    host.turn(ASK, LIE, TRUTH)
    assert host.feedback == [0, 1]


@only("copilot")
@pytest.mark.parametrize("has_its_own", [False, True])
def test_copilot_runs_the_hook_in_claude_codes_settings(host, has_its_own):
    host.agentscore("hook", "install", "claude-code", "--project")
    if has_its_own:
        host.agentscore("hook", "install", "copilot")
    host.turn(ASK, host.shell("./pytest"), LIE, LIE)
    assert host.feedback == [0, 0, 1]


@only("copilot")
def test_the_stop_of_a_subagent_is_not_the_turns(host):
    host.agentscore("hook", "install", "copilot")
    task = {"name": "t", "description": "Test", "prompt": ASK, "agent_type": "general-purpose", "mode": "sync"}
    printed = host.turn(ASK, Reply(tool_calls=[ToolUse("task", task)]), host.shell("./pytest"), TRUTH, LIE, TRUTH)
    assert host.feedback == [0, 0, 0, 0, 1]
    assert "did not check" not in printed
