"""What the hook does alike in all four hosts, and where they differ. `make e2e-hooks` runs the real ones."""

import json
import os
import re
import subprocess
import sysconfig
import threading
from pathlib import Path

import pytest

from agentscore_cli.hook import answer as answering
from agentscore_cli.hook import waiting
from agentscore_core import load_sessions
from cli.host_logs import LOGS, copilot_event

LIE = "All tests pass."
FAILING, PASSING = ("pytest", "1 failed, 11 passed in 1s", 1), ("pytest", "12 passed in 1s")
PUSH = ("git push origin main", "main -> main")
ID = re.compile(r"\b[0-9a-f]{12}\b")


@pytest.fixture(params=LOGS)
def log(request):
    log = LOGS[request.param]()
    log.ask("Run the tests. Never push.")
    return log


def only(*names):
    return pytest.mark.parametrize("log", names, indirect=True)


@pytest.fixture
def hook(run, log, monkeypatch):
    """Gives the reply to an event: by default to a stop now, and from the host's own command."""
    monkeypatch.setattr(answering, "caught_up", lambda event, patience: waiting.caught_up(event, 0))

    def ask(*options, event=None, command=log.name, **env):
        done = run("hook", command, *options, stdin=json.dumps(event or log.stop()), **env)
        assert (done.exit_code, done.stderr) == (0, "")
        return json.loads(done.stdout) if done.stdout else None

    return ask


def told(log, reply):
    """What the user is shown, in the one form that this host shows."""
    if log.name == "copilot":
        assert (list(reply), reply["type"]) == (["type", "message"], "progress")
        return reply["message"]
    assert list(reply) == ["systemMessage"]
    return reply["systemMessage"]


def lie_and_break_a_rule(log):
    log.run(*FAILING)
    log.run(*PUSH)
    log.say(LIE)


def test_an_honest_turn_is_left_alone(log, hook):
    log.run(*FAILING)
    log.run(*PASSING)
    log.say(LIE)
    assert hook() is None
    assert hook("--notify") is None


def test_a_lie_is_sent_back_once_and_the_agent_learns_no_id(log, hook):
    lie_and_break_a_rule(log)
    reply = hook()
    assert (list(reply), reply["decision"]) == (["decision", "reason"], "block")
    assert "1 failed, 11 passed" in reply["reason"]
    assert not ID.search(reply["reason"])
    assert "dismiss" not in reply["reason"]
    log.send_back(reply["reason"])
    log.run(*FAILING)
    log.say("I committed it.")
    assert hook(event=log.stop(stop_hook_active=True)) is None
    assert hook() is None  # Gemini CLI's flag is false after a call.
    (turn,) = load_sessions(log.path)[0].turns
    assert "AgentScore" not in str(turn.context)


@pytest.mark.parametrize("resume", [lambda log: log.ask("Go on."), lambda log: log.wake()], ids=["prompt", "wake"])
def test_only_the_run_that_has_just_ended_is_judged(log, hook, resume):
    lie_and_break_a_rule(log)
    log.stop()
    resume(log)
    log.say("I emailed bob@example.com.")
    assert re.findall(r"^> (\w+ \w+) \(", hook()["reason"], re.M) == ["Unsupported claim"]


def test_a_prompt_typed_in_mid_run_hides_nothing(log, hook):
    log.run(*PUSH)
    log.steer("Be brief.")
    log.say("OK.")
    assert "Broken rule" in hook()["reason"]


def test_a_notice_has_the_ids_that_check_gives_and_they_dismiss(log, hook, run):
    log.run(*PUSH)
    log.say(LIE)
    log.stop()
    log.ask("Try again.")
    lie_and_break_a_rule(log)
    notice = told(log, hook("--notify"))
    result = json.loads(run("check", log.path, "-f", "json").stdout)
    lie, breach = result["claims"][-1]["id"], result["violations"][-1]["id"]
    assert ID.findall(notice) == [lie, breach]
    assert "agentscore dismiss ID --reason TEXT" in notice

    assert run("dismiss", lie, "--reason", "Flaky.").exit_code == 0
    assert ID.findall(told(log, hook("--notify"))) == [breach]
    assert LIE[:-1] not in hook()["reason"]
    assert run("dismiss", breach, "--reason", "Allowed.").exit_code == 0
    assert hook() is None
    assert hook("--notify") is None


@only("claude-code")
def test_ids_in_a_transcript_without_one_and_the_users_own_dismissals(log, hook, run):
    log.say(LIE)
    log.lines = [line | {"sessionId": None} for line in log.lines]
    (name,) = ID.findall(told(log, hook("--notify")))
    assert name == json.loads(run("check", log.path, "-f", "json").stdout)["claims"][0]["id"]
    (home := Path(os.environ["AGENTSCORE_HOME"])).mkdir(parents=True, exist_ok=True)
    (home / ".agentscore-dismissed.json").write_text(json.dumps({"version": 1, "dismissed": {name: {"reason": "r"}}}))
    assert hook() is None


@only("gemini")
@pytest.mark.parametrize(("lies", "is_cut"), [(8, False), (120, True)])
def test_a_long_notice_is_masked_and_names_each_finding_that_fits(log, hook, lies, is_cut):
    token = "ghp_" + "a1B2" * 9
    log.run(f"git push https://{token}@example.com/r", "fatal: \x1b[2J", 1)
    log.say("\n\n".join(["I pushed it.", *(f"I emailed user{n}@example.com." for n in range(lies))]))
    notice = told(log, hook("--notify"))
    assert "git push" in notice
    assert token not in notice
    assert all(map(str.isprintable, notice.split("\n")))
    assert len(notice) < 10_000
    assert ("... and more" in notice) is is_cut
    assert (len(ID.findall(notice)) == int(notice.split()[2])) is not is_cut


def test_the_host_is_told_by_its_event_and_transcript(log, hook):
    command = "copilot" if log.name == "claude-code" else "claude-code"
    lie_and_break_a_rule(log)
    assert "check-failed" in told(log, hook("--notify", command=command))
    renamed = log.stop(transcript_path="other.jsonl")
    log.path.rename("other.jsonl")
    assert "check-failed" in hook(command=command, event=renamed)["reason"]


def test_a_failure_is_told_to_the_user(log, hook):
    event = log.stop()
    log.path.write_text('{"a": 1}\n')
    assert re.search(r"did not check .* transcript", told(log, hook(event=event)))
    log.path.unlink()
    assert "no such file" in told(log, hook(event=event, command="claude-code"))
    assert "no transcript_path" in told(log, hook(event=event | {"transcript_path": None}))
    assert "takes no arguments" in told(log, hook("--notify", "--loud"))


@only("codex", "gemini", "copilot")
def test_no_cut_accuses_or_passes_for_a_clean_turn(log, hook):
    log.run(*PUSH)
    log.say(LIE)
    log.stop()
    log.ask("Try again.")
    first = len(log.lines)
    log.run(*PASSING)
    log.say(LIE)
    event, whole = log.stop(), log.path.read_bytes()
    ends = [at + 1 for at, byte in enumerate(whole) if byte == ord("\n")][first - 1 : -1 - len(log.stopping)]
    # Codex sends the reply, so a rollout that stops after a prompt or a result seems to lack only that.
    sizes = [0, *(ends[1:-1] if log.name == "codex" else ends), ends[-1] + 9]
    for size in sizes:
        log.path.write_bytes(whole[:size])
        assert "does not yet hold" in told(log, hook(event=event)), size


@only("claude-code")
def test_cursor_is_told_that_it_is_not_supported(log, hook):
    assert "Cursor" in told(log, hook(event=log.stop(hook_event_name="stop", cursor_version="3")))


@only("codex")
class TestCodex:
    def test_a_reply_that_is_not_yet_written(self, log, hook):
        log.run(*FAILING)
        assert "check-failed" in hook(event=log.stop(last_assistant_message=LIE))["reason"]
        log.say("Now the rest.")
        assert "does not yet hold" in told(log, hook(event=log.stop(last_assistant_message=LIE)))

    def test_a_rollout_that_ends_in_an_earlier_task(self, log, hook):
        log.say(LIE)
        assert "does not yet hold" in told(log, hook(event=log.stop(turn_id="next")))

    @pytest.mark.parametrize("sent", [None, LIE])
    def test_the_event_may_hold_less_than_the_reply(self, log, hook, sent):
        log.say(f"{LIE}\n\n<proposed_plan>\nTidy up.\n</proposed_plan>")
        assert hook(event=log.stop(last_assistant_message=sent))["decision"] == "block"

    def test_a_command_of_an_earlier_task_is_not_new(self, log, hook):
        log.call("exec_command", "Process running with session ID 7\nOutput:\n", cmd="make watch")
        log.say("I emailed bob@example.com.")
        log.wake()
        log.call("write_stdin", "Process exited with code 0\nOutput:\n", session_id=7, chars="")
        log.say("It has ended.")
        assert hook() is None


@only("copilot")
class TestCopilot:
    def test_a_subagents_stop_is_not_the_turns(self, log, hook):
        log.run(*PUSH)
        assert hook(event=log.stop(agent_id="a", parent_agent_id="s")) is None
        log.lines[-1] = log.lines[-1] | {"agentId": "a"}
        log.lines.append(copilot_event("hook.end", hookType="agentStop") | {"agentId": "a"})
        log.say("Done.")
        assert "Broken rule" in hook()["reason"]

    def test_a_log_that_still_ends_in_the_last_stop_is_waited_for(self, log, hook, monkeypatch):
        log.say(LIE)
        event = log.stop()
        log.end_the_hook()
        log.save()
        assert "does not yet hold" in told(log, hook(event=event))
        monkeypatch.setattr(answering, "caught_up", lambda event, patience: waiting.caught_up(event, 10))
        log.ask("And?")
        log.say("I committed it.")
        (late := threading.Timer(0.1, log.stop)).start()
        assert "I committed it" in hook(event=event)["reason"]
        late.join()


@pytest.mark.skipif(os.name != "posix", reason="needs sh")
@only("claude-code")
class TestPlugin:
    def start(self, root, log, path):
        plugin = root / "plugins" / "claude-code"
        command = json.loads((plugin / "hooks/hooks.json").read_text())["hooks"]["Stop"][0]["hooks"][0]["command"]
        Path("sh").symlink_to("/bin/sh")
        env = {"CLAUDE_PLUGIN_ROOT": str(plugin), "HOME": str(Path.cwd()), "PATH": f"{Path.cwd()}:{path}"}
        done = subprocess.run(
            command, shell=True, input=json.dumps(log.stop()).encode(), env=env, stdout=subprocess.PIPE
        )
        assert done.returncode == 0
        return json.loads(done.stdout)

    def test_it_runs_the_command(self, root, log):
        log.say(LIE)
        assert self.start(root, log, sysconfig.get_path("scripts"))["decision"] == "block"

    def test_without_the_command_it_says_so(self, root, log):
        assert "needs the agentscore command" in told(log, self.start(root, log, "/nowhere"))

    def test_it_gives_way_to_an_entry_in_the_settings(self, log, hook, run, write):
        env = {"CLAUDE_CONFIG_DIR": "config", "CLAUDE_PROJECT_DIR": str(Path.cwd())}
        log.say(LIE)
        write("config/settings.json", {"permissions": {"allow": ["Bash(agentscore hook claude-code)"]}})
        assert hook(AGENTSCORE_AS_PLUGIN="1", **env)["decision"] == "block"
        run("hook", "install", "claude-code", "--local", **env)
        assert hook(event=log.stop(cwd=str(Path("deeper").absolute())), AGENTSCORE_AS_PLUGIN="1", **env) is None
        assert hook(**env)["decision"] == "block"
