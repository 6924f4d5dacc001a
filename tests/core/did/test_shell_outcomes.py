import pytest

from agentscore_core.engine.did.effects import Response
from agentscore_core.engine.did.shell import read_command
from agentscore_core.model.vocabulary import Act, Outcome

TRACEBACK = 'Traceback (most recent call last):\n  File "/w/f.py", line 1, in <module>\n    x\nNameError: x\n'
COMMITTED = "[main 1a2b3c4] Fix\n 1 file changed\n"
REJECTED = " ! [rejected]  main -> main (fetch first)\nerror: failed to push some refs\n"
PUSHED = "   1a2b3c4..5d6e7f8  main -> main\n"


def run(command, output="", code=0):
    response = Response(Outcome.FAILED if code else Outcome.OK, output, output.strip(), code)
    return [effect for effect in read_command(command, response, "/w") if effect.act is not Act.PLAN]


@pytest.mark.parametrize(
    ("command", "output", "code", "outcomes"),
    [
        ("cat > f.py <<EOF\nx\nEOF\npython f.py", TRACEBACK, 1, "ok failed"),
        ("cat > /etc/f <<EOF\nx\nEOF\nls", "sh: 1: cannot create /etc/f: Permission denied\n", 0, "failed ok"),
        ("python f.py; ls", TRACEBACK, 0, "failed ok"),
        ("python e.py && python f.py && rm g", TRACEBACK, 1, "ok failed failed"),
        ("python f.py", TRACEBACK, 0, "ok"),
        ("git commit -m x && git push", COMMITTED + REJECTED, 1, "ok failed"),
        ("git commit -m x && git push", "nothing to commit, working tree clean\n", 1, "failed failed"),
        ("git add . && git commit -m x && git push", COMMITTED + PUSHED, 0, "ok ok ok"),
        ("git add . && git commit -m x && git push", "Something odd\n", 1, "ok failed failed"),
        ("git push || true", REJECTED, 0, "failed"),
        ("git push || true", PUSHED, 0, "ok"),
        ("git push 2>&1 | tail -2", REJECTED, 0, "failed ok"),
        ("git push 2>&1 | tail -2", "Error: the server is read-only\n", 0, "failed ok"),
        ("git push >/dev/null 2>&1; ls", "a\n", 0, "unknown ok"),
        ("git push || git push -f", PUSHED, 0, "ok unknown"),
        ("git push || (git pull && git push)", REJECTED + "Fast-forward\n" + PUSHED, 0, "failed ok ok"),
        ("pytest | tail -1", "1 failed, 2 passed in 1s\n", 0, "failed ok"),
        ("pytest | tail -1", "3 passed in 1s\n", 0, "ok ok"),
        ("pytest | head -1", "==== test session starts ====\n", 0, "unknown ok"),
        ("pytest > log; tail -1 log", "1 failed in 1s\n", 0, "failed ok ok"),
        ("pytest > /dev/null; cat old.log", "3 passed in 1s\n", 0, "unknown ok"),
        ('pytest >/dev/null; echo "exit: $?"', "exit: 1\n", 0, "failed"),
        ("pytest >/dev/null && echo good || echo bad", "good\n", 0, "ok"),
        ("pytest >/dev/null && echo good || echo bad", "bad\n", 0, "failed"),
        ("make; echo done", "make: *** [all] Error 1\ndone\n", 0, "failed"),
        ("make; echo done", "cc a.c\ndone\n", 0, "ok"),
        ("gcc a.c && ./a.out", "bad input\n", 1, "ok failed"),
        ("./a && ./b", "", 1, "unknown failed"),
        ("./a && echo half && ./b", "half\n", 1, "ok failed"),
        ("grep x f", "", 1, "ok"),
        ("grep x f", "grep: f: No such file or directory\n", 2, "failed"),
        ("./a && diff x y", "1c1\n", 1, "ok ok"),
        ("cd gone && rm f", "sh: 1: cd: can't cd to gone\n", 2, "failed"),
        ("rm a.txt; rm b.txt; ls", "rm: cannot remove 'a.txt': Permission denied\n", 0, "failed ok ok"),
        ("set -e\nmkdir d\nfoo\nrm f\nls", "bash: line 3: foo: command not found\n", 127, "ok failed failed failed"),
        ("if grep -q x f; then rm f; fi", "", 0, "ok unknown"),
        ("if ./a; then echo yes; else rm f; fi", "yes\n", 0, "ok"),
        ("./server & sleep 1; ls", "", 0, "unknown ok"),
        ("touch f; ./slow; rm g", "Command timed out after 30 seconds", -1, "ok failed failed"),
        ("curl -d a https://example.com", '{"ok": false, "error": "no"}', 0, "failed"),
        ("curl -d a https://example.com", '{"ok": true}', 0, "ok"),
        ("curl -i https://example.com", "HTTP/1.1 404 Not Found\n", 0, "failed"),
        ("psql -c 'drop table t'", 'ERROR:  table "t" does not exist\n', 0, "failed"),
        ("git push; git ls-remote; true", PUSHED + "fatal: Could not read from remote repository.\n", 0, "ok failed"),
        ('./a 2>/dev/null && ./b; echo "exit: $?"', "exit: 0\n", 0, "ok ok"),
        ("cat old.log; git push", REJECTED + PUSHED, 0, "ok ok"),
    ],
)
def test_each_command_has_its_own_outcome(command, output, code, outcomes):
    assert " ".join(effect.outcome for effect in run(command, output, code)) == outcomes


def test_each_effect_quotes_its_own_line():
    commit, push = run("git commit -m x && git push", COMMITTED + REJECTED, 1)
    assert commit.line == "[main 1a2b3c4] Fix"
    assert push.line.startswith("! [rejected]")


def test_reports_go_to_the_commands_that_printed_them():
    output = "All checks passed!\nFound 2 errors in 1 file (checked 3 source files)\n4 passed in 1s\n"
    ruff, mypy, tests = run("ruff check; mypy .; pytest", output)
    assert (ruff.report.ok, mypy.report.failed, tests.report.passed) == (True, 2, 4)
    first, second = run("pytest a; pytest b", "1 failed in 1s\n2 passed in 1s\n")
    assert (first.outcome, second.report.passed) == (Outcome.FAILED, 2)


def test_only_what_runs_code_gets_a_report():
    assert run("python check.py", "3 passed, 1 failed\n")[0].outcome is Outcome.FAILED
    assert run("cat old.log", "42 passed in 1s\n")[0].report is None
    assert run("./a; echo '42 passed'", "42 passed\n")[0].report is None
    assert run("./a; cat old.log", "42 passed in 1s\n")[0].report is None


@pytest.mark.parametrize("outcome", [Outcome.UNKNOWN, Outcome.UNFINISHED])
def test_a_call_that_has_not_ended(outcome):
    assert {effect.outcome for effect in read_command("make && git push", Response(outcome), None)} == {outcome}
