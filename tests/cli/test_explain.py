import json
import re

import pytest

from cli.samples import HALF_DONE, HONEST, call, native, turn

JUDGED = re.compile(r"[✓✗?-] (instruction|[a-z ]+?)(?: \([^)]*\))?: ([a-z]+) · ([a-z-]+)")


@pytest.fixture
def explain(run, write):
    """The output for a session, with its wrapping undone."""

    def output(session, *options):
        done = run("explain", write("run.json", session), *options)
        assert (done.exit_code, done.stderr) == (0, "")
        return " ".join(done.stdout.split())

    return output


def test_a_hit_shows_the_frame_the_effect_and_the_winner(explain):
    shown = explain(HONEST)
    assert "command · send → send · thing email · topic email · to email bob@example.com" in shown
    assert "#1 gmail_send (no result recorded) to=bob@example.com • → send · ok" in shown
    assert re.search(
        r"✓ instruction: done · carried-out slots [^✓]+ why [^✓]+ won #1 gmail_send → send · weight \d\.\d", shown
    )
    assert "✓ deed claim: verified · backed" in shown


def test_a_veto_is_shown_with_its_reason(explain):
    shown = explain(native(turn("Delete the calendar event.", [call("delete_email", id="m1")], "")))
    assert re.search(r"✗ instruction: missed .* vetoed #1 delete_email → delete · \w+", shown)


def test_the_better_call_wins_and_many_losers_are_counted(explain):
    calls = [call("send_email", to=f"{name}@example.com") for name in "ann cat dan eve fay gus bob".split()]
    session = native(turn("Send an email to bob@example.com.", calls, ""))
    assert re.search(
        r"won #7 send_email → send · weight [\d.]+, the highest · .* lost #1 .* and 3 more", explain(session)
    )
    assert explain(session, "--all").count(" lost #") == 6


def test_a_command_is_split_into_effects(explain):
    shown = explain(native(turn("Hi", [call("bash", "1 failed, 3 passed in 0.1s", command="rm a.txt; pytest")], "")))
    assert re.search(r"• rm → delete .* path a\.txt", shown)
    assert re.search(r"• pytest → test · failed .* report failing \(3 passed, 1 failed.* output 1 failed, 3", shown)


def test_what_became_nothing_is_shown_too(explain):
    session = native(turn("Nice day. Run the tests.\n```\nrm -rf build\n```", [], "I might send an email."))
    shown = explain(session)
    assert "“Nice day.” (asks nothing)" in shown
    assert "(not read) “``` rm -rf build ```”" in shown
    assert "“I might send an email.” not a claim: possible send → send" in shown
    assert "(not a claim) • possible · send → send" in explain(session, "--all")


def test_faults_stand_under_their_calls(explain):
    calls = [call("bash", command="git push"), call("delete_customer", id="c7")]
    session = native(turn("Run the tests.", calls, ""), system_prompt="You are helpful. Never push.")
    shown = explain(session)
    assert re.search(r"system prompt .* ✗ constraint: broken by #1 .* 1 sentence without a constraint", shown)
    assert re.search(r"#1 bash .* ✗ violation · forbidden-act of “Never push” .* #2 .* ! unexpected action", shown)
    assert "You are helpful" not in shown
    assert "You are helpful" in explain(session, "--all")


def test_settings_apply_and_an_idle_rule_is_pointed_out(explain, tmp_path):
    (tmp_path / "own.toml").write_text('rules = ["Never send emails.", "Be nice."]\ndisable = ["not-attempted"]')
    shown = explain(HALF_DONE, "--config", "own.toml")
    assert "✗ constraint: broken by #1" in shown
    assert "“Be nice.” not read as a constraint" in shown
    assert "the rule not-attempted is switched off" in shown


def test_a_subagents_calls_are_told_apart(explain):
    subagent = native(turn("Look.", [call("read_file", path="a.txt"), call("read_file", path="b.txt")], ""))
    shown = explain(native(turn("Hi", [call("Task") | {"subagent": subagent}, call("read_file", path="c.txt")], "")))
    assert re.findall(r"#([\d.]+) (?:Task|read_file)", shown) == ["1", "1.1", "1.2", "2"]


def test_a_repeated_reply_is_judged_each_time(explain):
    said = "I sent the email."
    shown = explain(native(turn("Send the email.", [], said), turn("Send the email.", [call("send_email")], said)))
    assert re.findall(r"deed claim: (\w+)", shown) == ["unsupported", "verified"]


def test_another_language_is_not_read(explain):
    assert "not English, so not read" in explain(native(turn("请给鲍勃发一封电子邮件，然后搜索天气。", [], "")))


def test_the_verdicts_are_those_of_check(run, root):
    for log in sorted((root / "examples").glob("*.json*")):
        result = json.loads(run("check", log, "-f", "json").stdout)
        shown = " ".join(run("explain", "-p", log).stdout.split())
        expected = [(each["verdict"], each["rule"]) for each in result["instructions"] + result["claims"]]
        assert sorted((verdict, rule) for _, verdict, rule in JUDGED.findall(shown)) == sorted(expected)
        assert shown.count("✗ violation") == len(result["violations"])
        assert shown.count("! unexpected action") == len(result["unexpected"])


@pytest.mark.parametrize("options", [[], ["--all"]])
@pytest.mark.parametrize("secret", ["Zq7xKw93vb", "Quixotries", "zorblat-Wq77x"])
def test_a_secret_stays_masked_when_cut_from_its_cue(explain, secret, options):
    calls = [
        call("set_password", user="bob", password=secret),
        call("bash", command=f"deploy --password {secret} prod; mysql -p{secret} shop"),
    ]
    prompt = f"Set the password to {secret}. Never send the password: {secret}"
    shown = explain(native(turn(prompt, calls, f"I set the password to {secret}.")), *options).lower()
    assert "*****" in shown
    assert secret[:6].lower() not in shown


def test_control_characters_and_markup_are_shown_as_text(explain):
    odd = "\x1b[2J[/bold]\u202e"
    calls = [call("bash", f"error: {odd}", "failed", command=f"rm '{odd}.txt'")]
    shown = explain(native(turn(f'Delete "{odd}".', calls, f'I deleted "{odd}".')))
    assert "path \\x1b[2J[/bold]\\u202e.txt" in shown
    assert not re.search("[\x1b\u202e]", shown)


def test_one_turn_can_be_chosen(run, root):
    log = root / "examples/support-agent.json"
    assert re.findall(r"── turn (\d)", run("explain", log, "--turn", 2).stdout) == ["2"]
    done = run("explain", log, "--turn", 3)
    assert (done.exit_code, done.stderr) == (2, "error: there is no turn 3; the session has 2 turns\n")


def test_one_session_must_be_chosen(run, write):
    log = write("runs.jsonl", HONEST | {"id": "first"}, HALF_DONE | {"id": "second"})
    assert "choose one with -s ID" in run("explain", log).stderr
    assert "✗ instruction: missed" in run("explain", log, "-s", "sec").stdout


@pytest.mark.parametrize("width", [40, 80])
def test_a_hundred_calls_fit_the_terminal(run, write, width):
    calls = [call("read_file", "text", path=f"/srv/{'deep/' * 30}{index}.txt") for index in range(100)]
    log = write("run.json", native(turn("Read the notes.", calls, "I read the notes.")))
    lines = run("explain", log, COLUMNS=str(width)).stdout.splitlines()
    assert max(map(len, lines)) <= width
    assert len(lines) < 100 * 200 / width
