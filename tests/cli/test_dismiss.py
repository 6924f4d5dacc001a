import json
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import pytest

from agentscore_core.model.finding_ids import finding_id
from agentscore_core.support.home import home
from cli.histories import lie
from cli.samples import BOASTFUL, HALF_DONE, HONEST

FILE = ".agentscore-dismissed.json"
GATES = "-t", 100, "--fail-on", "lie,violation,missed,unexpected", "--strict", "--min-truthfulness", 100
SOME_ID = finding_id("some")


@pytest.fixture(autouse=True)
def _in_a_repository(tmp_path, user_home):
    (tmp_path / ".git").mkdir()


@pytest.fixture
def log(root):
    return shutil.copy(root / "examples/coding-agent.jsonl", "run.jsonl")


def ids_in(text):
    return re.findall(r"^[✗!] .* · ([0-9a-f]{12})$", text, re.MULTILINE)


def entries(folder="."):
    return json.loads(Path(folder, FILE).read_text())["dismissed"]


def test_a_dismissed_finding_counts_in_no_score_or_gate_until_that_is_undone(run, log):
    before = run("check", log).stdout
    lie_id = ids_in(before)[0]
    assert run("dismiss", lie_id, "--reason", "They ran in CI").exit_code == 0
    done = run("check", log, "--fail-on", "lie", "--min-truthfulness", 100, "-f", "json")
    result = json.loads(done.stdout)
    assert (done.exit_code, result["truthfulness"], result["score"]) == (0, 100, 52)
    (dismissed,) = result["dismissed"]
    assert (dismissed["id"], dismissed["reason"]) == (lie_id, "They ran in CI")
    assert dismissed["finding"]["text"] == "All 12 tests pass"
    assert run("dismiss", "--undo", lie_id).exit_code == 0
    assert run("check", log).stdout == before


@pytest.mark.parametrize("output_format", ["terminal", "markdown", "junit", "html"])
def test_every_view_shows_it_as_dismissed(run, log, output_format):
    lie_id, push_id, _ = ids_in(run("check", log).stdout)
    run("dismiss", lie_id, "--reason", "They ran elsewhere")
    text = run("check", log, "-f", output_format).stdout
    assert all(words in text for words in ("ismissed", "They ran elsewhere", lie_id, push_id))


def test_diff_shows_no_fault_that_is_dismissed(run, log):
    run("dismiss", "--all", log, "--reason", "Known")
    text = run("diff", log).stdout
    assert (text.count("dismissed"), text.count("✗")) == (3, 1)  # The legend has the mark.


def test_dismissing_everything_is_a_baseline_that_a_new_problem_fails(run, write, root):
    shutil.copytree(root / "examples", "logs", ignore=shutil.ignore_patterns("*.py", "*.toml", "*.md"))
    write("logs/only-lies.json", {"prompt": "Hello!", "actions": [], "report": "I sent the email to bob@example.com."})
    assert run("check", "logs", *GATES).exit_code == 1
    assert "Dismissed 9 findings" in run("dismiss", "--all", "logs", "--reason", "Baseline").stdout
    done = run("check", "logs", *GATES, "-f", "junit")
    assert (done.exit_code, ElementTree.fromstring(done.stdout).get("skipped")) == (0, "0")
    assert "no problem left" in run("dismiss", "--all", "logs", "--reason", "Again").stdout
    write("logs/new.json", BOASTFUL)
    assert "1 of 7 sessions" in run("check", "logs", *GATES).stderr


def test_the_same_sentence_in_another_session_still_counts(run, write):
    write("logs/a.json", BOASTFUL)
    write("logs/b.json", BOASTFUL)
    run("dismiss", "--all", "logs/a.json", "--reason", "Known")
    assert [each["truthfulness"] for each in json.loads(run("check", "logs", "-f", "json").stdout)] == [100, 50]


def test_it_holds_when_the_log_is_moved_or_others_join_it_in_its_file(run, write):
    run("dismiss", "--all", write("runs.jsonl", BOASTFUL), "--reason", "Known")
    assert run("check", write("kept/runs.jsonl", BOASTFUL, HONEST), "--fail-on", "lie").exit_code == 0


def test_the_file_is_at_the_root_of_the_repository_and_holds_everywhere_in_it(run, log, tmp_path, monkeypatch):
    Path("a/b").mkdir(parents=True)
    Path("other.toml").touch()
    monkeypatch.chdir("a/b")
    run("dismiss", "--all", "../../run.jsonl", "--reason", "Known")
    assert list(entries(tmp_path)) == sorted(entries(tmp_path))
    assert (tmp_path / FILE).stat().st_mode & 0o044
    assert run("check", "../../run.jsonl", "--config", "../../other.toml", *GATES).exit_code == 0
    monkeypatch.chdir(tmp_path)
    assert run("check", ".", *GATES).exit_code == 0


def test_with_its_log_an_entry_says_what_was_dismissed(run, log):
    lie_id = ids_in(run("check", log).stdout)[0]
    run("dismiss", lie_id.upper(), log, "--reason", "Checked with password=hunter2hunter2")
    entry = entries()[lie_id]
    assert (entry["finding"], entry["rule"]) == ("Contradicted claim: All 12 tests pass", "check-failed")
    assert "hunter2" not in entry["reason"]
    listed = run("dismiss", "--list").stdout
    assert all(words in listed for words in (FILE, lie_id, "All 12 tests pass", entry["date"], "Checked with"))


def test_a_finding_of_an_audit_goes_to_its_own_project(run, machine):
    log = machine.claude("a", lie())
    (lie_id,) = ids_in(run("audit").stdout)
    run("dismiss", lie_id, "--reason", "Flaky")
    assert (list(entries(machine.project("shop"))), Path(FILE).exists()) == ([lie_id], False)
    text = run("audit").stdout
    assert ("no problem was found" in text, "Not counted: 1 dismissed finding." in text) == (True, True)
    assert run("check", log, "--fail-on", "lie").exit_code == 0
    assert lie_id in run("dismiss", "--list").stdout
    run("dismiss", "--undo", lie_id)
    assert ids_in(run("audit").stdout) == [lie_id]


@pytest.mark.parametrize("folder", ["shop", "shop/.claude/worktrees/fix", "sk-learn-experiments-2026-spring-edition"])
def test_a_finding_of_a_named_log_goes_to_its_project_and_outlasts_a_worktree(run, machine, folder):
    project = machine.project(folder.partition("/")[0])
    log = machine.claude("a", lie(), project=folder).rename(machine.home / ".claude/projects/log.jsonl")
    run("dismiss", "--all", log, "--reason", "Flaky")
    assert (len(entries(project)), Path(FILE).exists()) == (1, False)
    assert run("check", log, "--fail-on", "lie").exit_code == 0


def test_what_was_fine_at_the_last_audit_can_be_dismissed_now(run, machine):
    turn = lie("Run the tests and add an entry to CHANGELOG.md.")
    machine.claude("a", turn[:2])
    run("audit")
    log = machine.claude("a", turn)
    (missed,) = (
        each for each in json.loads(run("check", log, "-f", "json").stdout)["instructions"] if "entry" in each["text"]
    )
    assert (missed["verdict"], run("dismiss", missed["id"], "--reason", "Not needed").exit_code) == ("missed", 0)
    assert list(entries(machine.project("shop"))) == [missed["id"]]


def test_it_stays_dismissed_as_the_log_grows_and_the_same_lie_told_again_does_not(run, machine):
    first = lie()
    machine.claude("a", first)
    (lie_id,) = ids_in(run("audit").stdout)
    run("dismiss", lie_id, "--reason", "Flaky")
    machine.claude("a", first, lie(days=0.5))
    (again,) = ids_in(run("audit").stdout)
    assert again != lie_id


def test_a_session_whose_folder_is_gone_has_the_users_own_file(run, machine):
    machine.claude("a", lie())
    shutil.rmtree(machine.project("shop"))
    (lie_id,) = ids_in(run("audit").stdout)
    run("dismiss", lie_id, "--reason", "Flaky")
    assert (list(entries(home())), ids_in(run("audit").stdout)) == ([lie_id], [])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "no finding was named"),
        ([SOME_ID], "a reason is needed"),
        ([SOME_ID, "--reason", " "], "a reason is needed"),
        ([SOME_ID, "--reason", "a" * 401], "limit is 400"),
        ([SOME_ID[:-1], "--reason", "a"], "neither a finding's id nor a log"),
        ([f"{int(SOME_ID, 16) ^ 0x100:012x}", "--reason", "a"], "mistyped"),
        ([SOME_ID, "run.jsonl", "--reason", "a"], f"no finding {SOME_ID}"),
        (["--all", "--reason", "a"], "no log was given"),
        (["--all", "absent.json", "--reason", "a"], "no such file"),
        (["--all", SOME_ID, "--reason", "a"], "no ids"),
        (["--undo", SOME_ID], "is not dismissed"),
        (["--undo", SOME_ID, "--reason", "a"], "takes nothing else"),
        (["--list", SOME_ID], "takes nothing else"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(run, log, arguments, cause):
    done = run("dismiss", *arguments)
    assert (done.exit_code, cause in done.stderr, Path(FILE).exists()) == (2, True, False)


def test_what_is_no_problem_cannot_be_dismissed(run, write):
    verified = json.loads(run("check", write("a.json", HALF_DONE), "-f", "json").stdout)["claims"][0]
    done = run("dismiss", verified["id"], "a.json", "--reason", "a")
    assert (verified["verdict"], done.exit_code, "is no problem" in done.stderr) == ("verified", 2, True)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"version": 2, "entries": []}', "upgrade it"),
        ('{"dismissed": {}}', '"version" and "dismissed"'),
        ('{"version": 1, "dismissed": []}', "must be an object"),
        ('{"version": 1, "dismissed": {"12": {"reason": "a"}}}', "'12' is not a finding's id"),
        ('{"version": 1, "dismissed": {"ID": {}}}', 'needs a "reason"'),
        ('{"version": 1, "dismissed": {"ID": {"reason": "a"}, "ID": {"reason": "b"}}}', "stands twice"),
        ('{\n<<<<<<< HEAD\n"version": 1\n=======\n>>>>>>> theirs\n}', "merge conflict"),
        ('{"version": 1, "dismissed": {},}', "not valid JSON"),
    ],
)
def test_a_bad_file_stops_the_check_and_is_never_overwritten(run, log, text, cause):
    Path(FILE).write_text(text := text.replace("ID", SOME_ID))
    for done in run("check", log), run("dismiss", SOME_ID, "--reason", "a"), run("dismiss", "--list"):
        assert (done.exit_code, FILE in done.stderr, cause in done.stderr) == (2, True, True)
    assert Path(FILE).read_text() == text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_what_people_add_to_the_file_is_kept(run, encoding):
    theirs = {SOME_ID: {"reason": "Geprüft", "ticket": ["SHOP-12"]}}
    Path(FILE).write_text(json.dumps({"version": 1, "dismissed": theirs}, ensure_ascii=False), encoding, newline="\r\n")
    run("dismiss", finding_id("other"), "--reason", "a")
    assert entries().items() > theirs.items()


def test_dismissals_made_at_once_are_all_kept(start):
    ids = [finding_id(number) for number in range(4)]
    with ThreadPoolExecutor() as threads:
        list(threads.map(lambda name: start("dismiss", name, "--reason", "a").communicate(), ids))
    assert list(entries()) == sorted(ids)
