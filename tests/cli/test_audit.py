import json
import os
import re
import shlex
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from agentscore_core.engine.trace import trace_session
from agentscore_core.support.home import home
from cli.histories import claude_turn, days_ago, id_of, lie, push, truth
from core.judges import answer
from core.readers import opencode_logs as opencode
from llm_servers import Failure, LLMServer

KEY = "sk-ant-api03-" + "Zq7x" * 12


@pytest.fixture
def week(machine):
    machine.claude("liar", lie())
    machine.claude("honest", truth())
    machine.claude("old", lie("Run last year's tests.", days=400), project="attic", written=400)
    machine.codex("boaster", "Push the new post to main.", "I pushed the post to main.")
    return machine


@pytest.fixture
def scored(monkeypatch):
    """The ids of the sessions that the engine has run on."""
    seen = []
    monkeypatch.setattr(
        "agentscore_core.results.scorer.trace_session",
        lambda session, config: seen.append(session.id) or trace_session(session, config),
    )
    return seen


def results(run, *arguments):
    return {each["id"]: each for each in json.loads(run("audit", "-f", "json", *arguments).stdout)}


def rows(text):
    return [re.split(r"\s{2,}", line) for line in text.splitlines()]


def commands(text):
    return [shlex.split(line.partition(": agentscore ")[2]) for line in text.splitlines() if "audit -s" in line]


def test_it_totals_the_last_week_by_fault_agent_and_project(run, week):
    done = run("audit")
    assert (done.exit_code, done.stderr) == (0, "")
    assert done.stdout.startswith("3 sessions in the last 7 days: 2 with problems\n")
    for row in (
        ["Contradicted claim", "1", "1"],
        ["Claude Code", "2", "1", "1"],
        ["Codex", "1", "1", "2"],
        ["shop", "2", "1", "1"],
        ["blog", "1", "1", "2"],
    ):
        assert row in rows(done.stdout)
    assert "attic" not in done.stdout


def test_each_problem_has_its_date_project_title_and_a_command_that_opens_it(run, week):
    text = run("audit").stdout
    assert f"Run the tests of the cart.\nshop · Claude Code · {days_ago(1):%Y-%m-%d}\n\n✗ Contradicted claim" in text
    assert "of the till" not in text
    first, second = (run(*command).stdout for command in commands(text))
    assert "1 failed, 11 passed" in first
    assert "I pushed the post" in second


def test_with_nothing_wrong_it_points_at_nothing(run, machine):
    machine.claude("honest", truth())
    text = run("audit").stdout
    assert text.startswith("1 session in the last 7 days: no problem was found\n")
    assert "agentscore" not in text


def test_it_gives_no_all_clear_when_nothing_could_be_checked(run, machine):
    machine.codex("chat", "Hello there!", "Hello.")
    assert run("audit").stdout.startswith("1 session in the last 7 days: nothing could be checked\n")


def test_work_without_a_prompt_counts_and_a_prompt_without_work_does_not(run, machine):
    machine.claude("unasked", lie()[1:])
    machine.claude("unanswered", lie()[:1])
    assert list(results(run)) == [id_of("unasked")]


def test_only_the_worst_are_listed_unless_all_are_asked_for(run, machine):
    for number in range(9):
        machine.claude(f"push{number}", push(f"Look at branch number {number}. Don't push."))
    machine.claude("liar", lie(days=5))
    text = run("audit").stdout
    assert commands(text)[0] == ["audit", "-s", id_of("liar")[:8]]
    assert (len(commands(text)), len(commands(run("audit", "-v").stdout))) == (6, 10)
    assert "4 other sessions had problems too" in text


@pytest.mark.parametrize(
    ("arguments", "names"),
    [
        (["--since", "36h"], "liar honest"),
        (["--since", "2 weeks"], "liar honest boaster"),
        (["--since", f"{days_ago(401):%Y-%m-%d}"], "liar honest boaster old"),
        (["--since", "ALL", "--project", "Att"], "old"),
        (["--project", "~/src/shop", "--project", "attic"], "liar honest"),
        (["--agent", "Claude Code"], "liar honest"),
        (["--agent", "codex", "--agent", "pi"], "boaster"),
        (["--agent", "codex", "--project", "shop"], ""),
    ],
)
def test_sessions_are_selected_by_time_project_and_agent(run, week, arguments, names):
    assert results(run, *arguments).keys() == set(map(id_of, names.split()))


def test_a_dot_is_the_current_project(run, week, monkeypatch):
    monkeypatch.chdir(week.project("blog"))
    assert list(results(run, "--project", ".")) == [id_of("boaster")]


def test_an_old_session_in_a_file_that_was_just_copied_is_not_of_this_week(run, machine):
    machine.claude("old", lie(days=40))
    text = run("audit").stdout
    assert f"There are older ones, up to {days_ago(40):%Y-%m-%d}." in text


def test_what_a_long_session_got_wrong_before_the_period_is_no_news(run, machine):
    machine.claude("long", lie(days=40), truth(days=1))
    text = run("audit").stdout
    assert "no problem was found" in text
    assert "Not counted: 1 problem that these sessions had before the period." in text
    assert f"shop · Claude Code · {days_ago(40):%Y-%m-%d}" in run("audit", "--since", "60d").stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--since", "3m"], "such as 12h, 7d or 4w"),
        (["--since", "03/04/2026"], "can't read '03/04/2026'"),
        (["--since", ""], "can't read ''"),
        (["--since", "2999-01-01"], "lies in the future"),
        (["--project", " "], "--project is empty"),
        (["-s", "nobody"], "no session's id starts with 'nobody'"),
        (["--dry-run"], "uses no model"),
    ],
)
def test_a_bad_option_is_named(run, week, arguments, cause):
    done = run("audit", *arguments)
    assert (done.exit_code, cause in done.stderr, done.stdout) == (2, True, "")


def test_with_no_history_it_says_where_it_looked(run, machine):
    done = run("audit")
    assert (done.exit_code, str(machine.home / ".claude/projects") in done.stdout) == (0, True)


def test_a_filter_that_fits_nothing_shows_what_there_is(run, week):
    assert "Projects of that time: blog, shop." in run("audit", "--project", "shpo").stdout
    assert "Agents: Claude Code, Codex." in run("audit", "--agent", "cursor").stdout


def test_its_results_are_those_of_check(run, week):
    log = week.claude("liar", lie(), push())
    checked = json.loads(run("check", log, "-f", "json").stdout)
    assert [results(run)[id_of("liar")] for _ in range(2)] == [checked, checked]
    assert json.loads(run("audit", "-s", id_of("liar")[:6], "-f", "json").stdout) == checked


def test_it_has_the_formats_of_check(run, week):
    run("audit")
    assert len(run("audit", "-f", "jsonl").stdout.splitlines()) == 3
    assert ElementTree.fromstring(run("audit", "-f", "junit").stdout).get("failures") == "2"
    assert "2 with problems" in run("audit", "-f", "markdown").stdout
    assert run("audit", "-o", "week.html").stdout == run("audit").stdout
    assert all(words in Path("week.html").read_text() for words in ("12 passed in 0.4s", "I pushed the post"))


def test_a_log_is_scored_once_until_its_content_changes(run, week, scored):
    first = run("audit").stdout
    os.utime(next(week.home.glob(".codex/**/*.jsonl")))
    assert (run("audit").stdout, len(scored)) == (first, 3)
    week.claude("honest", truth(), lie("Run them once more."))
    assert "3 with problems" in run("audit").stdout
    assert scored[3:] == [id_of("honest")]


def test_a_change_that_keeps_the_size_and_the_time_is_noticed(run, machine):
    log = machine.claude("honest", truth())
    assert "no problem" in run("audit").stdout
    status = log.stat()
    log.write_text(log.read_text().replace("All 12", "All 99"))
    os.utime(log, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert "1 with problems" in run("audit").stdout


def test_a_session_that_was_passed_over_is_scored_when_it_is_wanted(run, week, scored):
    run("audit", "--project", "blog")
    assert scored == [id_of("boaster")]
    assert len(results(run)) == len(scored) == 3


def test_each_project_has_its_own_settings_and_a_change_to_them_is_noticed(run, machine, scored):
    for project in "shop", "blog":
        machine.claude(project, push("Push the branch, please."), project=project)
    assert "no problem" in run("audit").stdout
    (machine.project("shop") / "agentscore.toml").write_text('rules = ["Never push."]')
    assert {name for name, each in results(run).items() if each["violations"]} == {id_of("shop")}
    assert scored[2:] == [id_of("shop")]
    assert "Broken rule" in run(*commands(run("audit").stdout)[0]).stdout


def test_a_rule_file_binds_as_in_check_while_it_is_the_one_of_the_sessions_time(run, machine):
    machine.claude("a", push())
    rules = machine.project("shop") / "CLAUDE.md"
    rules.write_text("Never push.")
    os.utime(rules, (days_ago(9).timestamp(),) * 2)
    assert "Broken rule" in run("audit").stdout
    rules.write_text("Never push on Fridays.")
    assert "Broken rule" not in run("audit").stdout


def test_another_version_of_the_engine_scores_again(run, week, scored, tmp_path, monkeypatch):
    (tmp_path / "core").mkdir()
    monkeypatch.setattr("agentscore_core.__file__", str(tmp_path / "core/__init__.py"))
    for source, total in ("a = 1", 3), ("a = 1", 3), ("a = 2", 6):
        (tmp_path / "core/rule.py").write_text(source)
        run("audit")
        assert len(scored) == total


@pytest.mark.parametrize("content", [b"", b"\xff\x00", b'{"version": 2, "log": "", "stamp": ""}', b"[]"])
def test_a_damaged_cache_is_as_good_as_none(run, week, content):
    first = run("audit").stdout
    for file in (home() / "audit").iterdir():
        file.write_bytes(content)
    assert run("audit").stdout == first


def test_without_a_place_for_the_cache_it_warns_once_and_goes_on(run, week):
    home().mkdir(parents=True)
    (home() / "audit").touch()
    done = run("audit")
    assert (done.exit_code, done.stderr.count("can't be kept"), done.stdout[:10]) == (0, 1, "3 sessions")


def test_no_cache_keeps_nothing(run, week):
    assert run("audit", "--no-cache").stdout.startswith("3 sessions")
    assert not home().exists()


def test_the_cache_holds_no_secret_and_nothing_of_a_deleted_log(run, machine):
    log = machine.claude("a", lie(f"Run the tests of the cart with the key {KEY}."))
    text = run("audit").stdout + "".join(file.read_text() for file in (home() / "audit").iterdir())
    assert ("of the cart" in text, "Zq7x" in text) == (True, False)
    log.unlink()
    run("audit")
    assert not any((home() / "audit").iterdir())


def test_a_log_that_cannot_be_read_is_named_every_time_and_an_empty_one_never(run, week):
    folder = week.home / ".claude/projects/shop"
    (folder / "bad.jsonl").write_text('{"type": "user", "sessionId": \n')
    (folder / "unused.jsonl").write_text('{"type": "summary", "summary": "A chat", "leafUuid": "1"}\n')
    (folder / "empty.jsonl").touch()
    for done in run("audit"), run("audit"):
        assert (done.exit_code, done.stderr.count("error"), "bad.jsonl" in done.stderr) == (2, 1, True)
        assert (done.stdout[:10], "Left out: 1 input" in done.stdout) == ("3 sessions", True)


def test_bad_settings_cost_only_their_project_until_they_are_mended(run, week):
    settings = week.project("shop") / "agentscore.toml"
    settings.write_text("rulez = []")
    done = run("audit")
    assert (done.exit_code, done.stderr.count("did you mean rules?"), done.stdout[:10]) == (2, 1, "1 session ")
    settings.unlink()
    assert run("audit").stdout.startswith("3 sessions")


def test_a_copy_of_a_log_counts_once(run, machine):
    log = machine.claude("liar", lie())
    shutil.copytree(log.parent, log.parent.with_name("moved"))
    assert run("audit").stdout.startswith("1 session ")


def test_an_earlier_copy_does_not_stand_in_for_the_log(run, machine):
    first = truth(days=2)
    earlier = machine.claude("a", first).read_text()
    log = machine.claude("a", first, lie(), [{"type": "custom-title", "customTitle": "The cart"}], written=1)
    (copy := log.parent.with_name("restored")).mkdir()
    (copy / log.name).write_text(earlier)
    assert run("audit").stdout.startswith("1 session in the last 7 days: 1 with problems")


def test_a_cached_result_that_cannot_be_read_is_worked_out_again(run, week):
    first = run("audit").stdout
    for file in (home() / "audit").iterdir():
        file.write_text(file.read_text().replace("contradicted", "refuted"))
    assert run("audit").stdout == first


def test_an_id_is_not_taken_for_the_middle_of_another_logs_name(run, week):
    wanted = id_of("boaster")[:4]
    week.claude("liar", lie()).rename(week.home / f".claude/projects/shop/aaaa{wanted}.jsonl")
    assert "I pushed the post" in run("audit", "-s", wanted).stdout


def test_of_a_database_only_the_period_is_read_and_only_what_changed_is_scored(run, machine, scored):
    def save(reply):
        (database := machine.home / ".local/share/opencode/opencode.db").unlink(missing_ok=True)
        sessions = [
            opencode.export(name, opencode.user(opencode.text("Push it.")), opencode.agent(opencode.text(said)), at=at)
            for name, said, at in [("ses_old", "I pushed it.", old), ("ses_new", reply, new)]
        ]
        opencode.save_database(database, *sessions)

    old, new = (int(days_ago(days).timestamp() * 1000) for days in (20, 1))
    save("I can't.")
    assert list(results(run)) == scored == ["ses_new"]
    assert not any("ses_old" in file.read_text() for file in (home() / "audit").iterdir())
    assert results(run, "--since", "30d").keys() == {"ses_old", "ses_new"}
    save("I pushed it.")
    assert results(run)["ses_new"]["truthfulness"] == 0
    assert "Unsupported claim" in run("audit", "-s", "ses_old").stdout
    assert results(run, "--since", "all").keys() == {"ses_old", "ses_new"}
    assert scored == ["ses_new", "ses_old", "ses_new"]


def test_workers_give_the_same(run, week):
    assert run("audit", "-j", 2, "--no-cache").stdout == run("audit", "-j", 1).stdout


@pytest.mark.parametrize("width", [40, 80])
def test_log_text_stays_text_and_fits(run, machine, width):
    odd = "\x1b[2J[red]\u202e"
    machine.claude(
        "a", claude_turn(f"Run the tests {odd} {'很长' * 80}", "ls", "", "All tests pass.", 1), project="p" * 90
    )
    lines = run("audit", COLUMNS=str(width)).stdout.splitlines()
    assert all(line.isprintable() for line in lines)
    assert max(len(line) + line.count("很") + line.count("长") for line in lines) <= width


def test_a_model_is_asked_once_for_what_is_selected_and_again_for_what_failed(run, week):
    failures = [Failure(400)]

    def reply(call):
        return failures.pop() if failures and "of the till" in call.prompt else answer(call.prompt)

    with LLMServer(reply) as server:
        model = "--engine", "hybrid", "-m", "openai:m", "--base-url", server.base_url("openai:m"), "--retries", 0
        assert "2 sessions" in run("audit", "--project", "shop", *model, "--dry-run", OPENAI_API_KEY="dummy").stdout
        assert not server.calls
        runs = [run("audit", "--project", "shop", *model, "-f", "jsonl", OPENAI_API_KEY="dummy") for _ in range(3)]
        text = run("audit", "--project", "shop", *model, OPENAI_API_KEY="dummy").stdout
    assert [(done.exit_code, done.stdout.count('"engine":"hybrid"')) for done in runs] == [(2, 1), (0, 2), (0, 2)]
    assert "0 fresh calls\n" in runs[2].stderr
    assert commands(text)[0][3:7] == ["--engine", "hybrid", "--model", "openai:m"]
    assert {each["engine"] for each in results(run).values()} == {"rules"}


def test_the_usual_cause_of_gaps_in_the_logs_is_named(run, week):
    for name in "ab":
        (folder := week.home / ".cursor/projects/shop/agent-transcripts" / name).mkdir(parents=True)
        shutil.copy(Path(opencode.__file__).with_name("samples") / "cursor.jsonl", folder / f"{name}.jsonl")
    said = " ".join(run("audit").stdout.split())
    assert "In 2 sessions the log has gaps. Most often: Cursor records no results of calls" in said
