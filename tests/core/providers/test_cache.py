import os
import sqlite3
import stat
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from agentscore_core.providers import Model, ScriptedProvider, SetupError
from agentscore_core.providers.model import cache_of
from agentscore_core.support.home import home
from core.providers.asking import ask, failure

URL = "http://127.0.0.1:1/v1"  # never called
PRELUDE = """import os, sys
from agentscore_core.providers import *
from agentscore_core.providers.model import cache_of
"""


def execute(file, statement):
    with closing(sqlite3.connect(file, isolation_level=None)) as database:
        return database.execute(statement).fetchall()


def test_answers_outlive_the_model_in_a_private_file_without_their_questions():
    cache, file = cache_of(Model("openai:m")), home() / "cache.sqlite"
    assert (cache.get("a private question"), file.exists()) == (None, False)
    cache.put("a private question", {"score": 0})
    assert cache_of(Model("openai:m")).get("a private question") == {"score": 0}
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert b"private" not in file.read_bytes()


def test_the_key_holds_the_model_its_server_and_its_options_but_no_secret(monkeypatch):
    def found(name="openai:m", **settings):
        return cache_of(Model(name, **{"base_url": URL, "options": {"seed": 1}} | settings)).get("q")

    cache_of(Model("openai:m", base_url=URL, options={"seed": 1}, api_key="dummy")).put("q", "a")
    assert [found(), found(api_key="other", timeout=1), found(base_url="http://me:pw@127.0.0.1:1/v1/")] == ["a"] * 3
    assert [found("openai:n"), found(base_url=None), found(options={"seed": 2}), found(cache=False)] == [None] * 4
    monkeypatch.setenv("OPENAI_BASE_URL", URL)
    assert found(base_url=None) == "a"


def test_answers_from_vertex_are_found_again_without_its_key(monkeypatch):
    monkeypatch.setenv("VERTEX_API_KEY", "dummy")
    cache_of(Model("gemini:m")).put("q", "a")
    monkeypatch.delenv("VERTEX_API_KEY")
    assert cache_of(Model("gemini:m")).get("q") == "a"


def test_ones_own_provider_is_not_cached_unasked():
    model = Model(ScriptedProvider(["A"]))
    ask(model)
    cache_of(model).put("q", "a")
    assert (cache_of(model).get("q"), home().exists()) == (None, False)


def test_processes_share_a_new_file(tmp_path):
    program = """
cache = cache_of(Model("openai:m", cache=sys.argv[1]))
print(flush=True), sys.stdin.read()
for number in range(25):
    cache.put([sys.argv[2], number], number)
    cache.put("contested", number)
    assert cache.get([sys.argv[2], number]) == number
"""
    file = tmp_path / "new" / "cache.sqlite"
    command = [sys.executable, "-c", PRELUDE + program, file]
    writers = [subprocess.Popen([*command, name], stdin=subprocess.PIPE, stdout=subprocess.PIPE) for name in "abcd"]
    for writer in writers:
        writer.stdout.readline()
        writer.stdout.close()
    for writer in writers:
        writer.stdin.close()
    assert [writer.wait() for writer in writers] == [0] * 4
    cache = cache_of(Model("openai:m", cache=file))
    assert [cache.get([name, number]) for name in "abcd" for number in range(25)] == list(range(25)) * 4


def test_a_damaged_answer_is_a_miss(tmp_path):
    cache = cache_of(Model("openai:m", cache=tmp_path / "c"))
    cache.put("q", "a")
    execute(tmp_path / "c", "UPDATE answers SET value = '{'")
    assert cache.get("q") is None


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda file: execute(file, "PRAGMA user_version = 2"), "a newer AgentScore"),
        (lambda file: execute(file, "CREATE TABLE orders (id)"), "not an AgentScore cache"),
        (lambda file: file.write_text("My notes\n" * 100), "not a database"),
    ],
)
def test_someone_elses_file_is_left_alone_and_nothing_is_paid_for(tmp_path, spoil, cause):
    file, provider = tmp_path / "c", ScriptedProvider(["A"])
    spoil(file)
    before = file.read_bytes()
    error = failure(Model(provider, cache=file))
    assert (type(error), provider.requests, file.read_bytes()) == (SetupError, [], before)
    assert str(error).startswith(f"{file}: ")
    assert cause in str(error)


@pytest.mark.parametrize("place", ["file/cache.sqlite", "."])
def test_a_place_where_no_file_can_be(tmp_path, place):
    (tmp_path / "file").touch()
    assert "the cache can't be used" in str(failure(Model(ScriptedProvider(["A"]), cache=tmp_path / place)))


@pytest.mark.skipif(os.name != "posix", reason="needs file modes")
def test_a_read_only_cache_still_answers_but_nothing_new_is_paid_for():
    program = """
model = Model(ScriptedProvider(["paid"]), cache=sys.argv[1])
if os.getuid() == 0:  # root may write anywhere
    os.setuid(65534)
print(cache_of(model).get("q"))
try:
    print(model.complete(Request(system="", prompt="?")).text)
except SetupError as error:
    print(error)
"""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "cache.sqlite")
        cache_of(Model(ScriptedProvider([]), cache=file)).put("q", "stored")
        file.chmod(0o444)
        file.parent.chmod(0o755)
        done = subprocess.run([sys.executable, "-c", PRELUDE + program, file], capture_output=True, text=True)
    assert done.stdout.startswith(f"stored\n{file}: the cache can't be used: it is read-only")
