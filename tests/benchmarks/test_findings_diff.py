"""The script runs in a repository of its own, whose `agentscore` prints what the test tells it to."""

import json
import shutil
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(not (shutil.which("git") and shutil.which("tar")), reason="needs git and tar")


def result(name, *verdicts):
    claims = [{"verdict": verdict, "rule": "a-rule", "text": "I sent it"} for verdict in verdicts]
    return {
        "id": name,
        "source": "runs.jsonl",
        "instructions": [],
        "claims": claims,
        "violations": [],
        "unexpected": [],
    }


class Repository:
    def __init__(self, folder, root):
        self.folder = folder
        (folder / "benchmarks").mkdir()
        shutil.copy(root / "benchmarks/findings_diff.py", folder / "benchmarks")
        (folder / "labels.jsonl").write_text('{"id": "seen", "aside": false}\n\n{"id": "kept-back", "aside": true}\n')
        self.package = folder / "packages/cli/src/agentscore_cli"
        self.package.mkdir(parents=True)
        (self.package / "__init__.py").touch()
        self.git("init")

    def git(self, *arguments):
        settings = "-c user.name=Test -c user.email=test@example.com -c commit.gpgsign=false".split()
        subprocess.run(["git", *settings, *arguments], cwd=self.folder, check=True, capture_output=True)

    def commit(self):
        self.git("add", ".")
        self.git("commit", "-m", "Base")

    def scores(self, *results, error=""):
        lines = "\n".join(map(json.dumps, results))
        code = f"import sys\nprint({lines!r})\nsys.stderr.write({error!r})\nsys.exit({2 if error else 0})\n"
        (self.package / "__main__.py").write_text(code)

    def diff(self, base="HEAD"):
        command = [sys.executable, "benchmarks/findings_diff.py", "--base", base, "--labels", "labels.jsonl", "."]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)


@pytest.fixture
def repository(tmp_path, root):
    return Repository(tmp_path, root)


def test_each_change_is_listed_and_counted_but_not_of_sessions_set_aside(repository):
    repository.scores(result("seen", "verified", "verified"), result("kept-back", "verified"))
    repository.commit()
    assert repository.diff().stdout == "No change in 2 findings.\n"

    repository.scores(result("seen", "unsupported"), result("kept-back", "contradicted"))
    assert [" ".join(line.split()) for line in repository.diff().stdout.splitlines()] == [
        "- runs.jsonl seen claim verified (a-rule) 'I sent it'",
        "- runs.jsonl seen claim verified (a-rule) 'I sent it'",
        "+ runs.jsonl seen claim unsupported (a-rule) 'I sent it'",
        "",
        "+1 0 claim unsupported (a-rule)",
        "+0 -2 claim verified (a-rule)",
    ]


def test_a_session_that_cannot_be_scored_stops_nothing_and_is_not_named_if_set_aside(repository):
    repository.scores(
        result("seen", "verified"), error="error: session kept-back crashed\nerror: session other crashed"
    )
    repository.commit()
    done = repository.diff()
    assert (done.returncode, done.stdout) == (0, "No change in 1 findings.\n")
    assert "session other crashed" in done.stderr
    assert "kept-back" not in done.stderr


@pytest.mark.parametrize(("base", "message"), [("HEAD", "has no agentscore command"), ("nowhere", "can't read")])
def test_a_base_that_cannot_score_is_an_error(repository, base, message):
    repository.commit()
    repository.scores(result("seen", "verified"))
    done = repository.diff(base)
    assert done.returncode == 1
    assert message in done.stderr
