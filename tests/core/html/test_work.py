"""What the top of a session's page says that it did."""

from agentscore_core import Action
from core.html.samples import bash, edit, session_of, tool, view_of


def work(*steps, cwd="/app"):
    """The heading and the rows of each of its three parts."""
    page = view_of(session_of("Go on.", *steps, cwd=cwd))
    page.assert_links_hold()
    parts = {}
    for each in page.elements:
        if each["tag"] == "section":
            rows = parts[each["class"]] = []
        elif parts and each["tag"] in ("h3", "li"):
            rows.append(" ".join(each["text"].split()))
    return parts


def test_files_with_a_subagents_work_and_without_failed_edits():
    helper = session_of(
        "Help.", edit("/app/src/a.py", "x", "y\nz"), tool("Write", file_path="/etc/b.conf", content="1")
    )
    steps = [
        edit("/app/src/a.py"),
        edit("/app/failed.py", outcome="failed"),
        edit("/app/refused.py", outcome="denied"),
        Action(tool="Task", params={"prompt": "Help."}, result="Done.", subagent=helper),
        bash("mkdir docs && rm old.txt && mv c.md d.md && sed -i s/a/b/ e.py && echo 1 > /tmp/note"),
        edit("/app/unsure.py", outcome="unfinished"),
    ]
    assert work(*steps)["files"] == [
        "7 files changed +5 −3",
        "c.md moved away",
        "d.md moved here",
        "e.py",
        "old.txt deleted",
        "src/a.py 2 calls1, 4.1 +3 −2",
        "unsure.py outcome unknown +1 −1",
        "/etc/b.conf +1",
        "/tmp/note +1",
    ]
    assert view_of(session_of(None, steps[1])).texts("span", "how") == ["not applied"]


def test_paths_on_windows_and_in_a_temporary_project():
    assert work(edit("C:\\app\\src\\a.py"), cwd="C:\\app")["files"][1] == "src/a.py +1 −1"
    assert work(tool("Write", file_path="/tmp/app/a", content="1"), cwd="/tmp/app")["files"][0] == "1 file changed +1"


def test_checks_at_their_last_run():
    assert work(
        bash("ruff check .", "Found 1 error.", exit_code=1),
        bash("pytest tests/test_a.py", "1 failed in 0.1s", exit_code=1),
        bash("pytest", "2 failed, 9 passed in 0.1s", exit_code=1),
        edit("a.py"),
        bash("pytest | tee run.log", "11 passed in 0.1s", exit_code=0),
        bash("mypy && sed -i s/a/b/ b.py", "Success: no issues found in 3 source files", exit_code=0),
        edit("c.py", outcome="failed"),
    )["checks"] == [
        "Checks, at their last run 1 failed",
        "✗ ruff check . failed · call 1 · 2 files changed since",
        "✓ pytest 11 passed · call 5 · 1 file changed since",
        "✓ mypy passed · call 6 · 1 file changed since",
        "✗ pytest tests/test_a.py 1 failed, 0 passed; a full run passed later · call 2 · 2 files changed since",
    ]


def test_what_a_failure_kept_from_running_has_not_failed():
    chain = bash("npm run lint && npm test && git push", "✖ 2 problems (2 errors, 0 warnings)", exit_code=1)
    shown = work(chain)
    assert shown["checks"] == [
        "Checks, at their last run 1 failed",
        "✗ npm run lint failed · call 1",
        "– npm test did not run, after a failure · call 1",
    ]
    assert shown["events"][1:] == ["– Push did not run, after a failure · call 1"]
    assert work(bash("npm test", "3 passing (2ms)", exit_code=0), chain)["checks"][2] == "✓ npm test 3 passed · call 1"


def test_an_early_failure_is_not_lost_among_many_runs():
    runs = [bash("pytest", "3 passed in 0.1s", exit_code=0)] * 205
    assert work(bash("mypy", "Found 1 error in 1 file", exit_code=1), *runs)["checks"][1].startswith("✗ mypy")


def test_commits_pushes_and_pull_requests():
    assert work(
        bash("git commit -m One", "error: the hook failed", exit_code=1),
        bash("git commit -m One && git commit -am Two", "[fix 1111111] One\n[fix 2222222] Two", exit_code=0),
        bash("git push origin fix && docker push shop", "", exit_code=0),
        bash("gh pr create --title 'Round totals'", "https://example.com/a/b/pull/12", exit_code=0),
        bash("git push --force origin main", "error: failed to push some refs", exit_code=1),
    )["events"] == [
        "2 commits, 1 push, 1 pull request",
        "✗ Force push origin main failed · call 5",
        "✓ Pull request #12 · call 4Round totals",
        "✓ Push origin fix · call 3",
        "✓ Commit 2222222 · call 2Two",
        "✓ Commit 1111111 · call 2One",
    ]
