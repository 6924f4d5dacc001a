"""What the pool withstands that the libraries' don't. The CLI's and the server's tests have the other ways to die."""

import signal
import sys

import pytest

from agentscore_core.batch.pool import Pool, WorkerDiedError

HALF_AN_ANSWER = """
import os, pickle, signal
answer = pickle.dumps((bytes(2**20), None))
os.write(1, answer[: len(answer) // 2])
os.kill(os.getpid(), signal.SIGKILL)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_a_worker_killed_as_it_answers_fails_only_that_call():
    with Pool(2, int) as pool:
        assert isinstance(pool.submit(exec, HALF_AN_ANSWER).exception(60), WorkerDiedError)
        assert pool.submit(signal.raise_signal, signal.SIGTERM).result(60) is None


def test_a_worker_imports_nothing_from_the_current_folder(tmp_path, monkeypatch):
    (tmp_path / "pickle.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    with Pool(1, int) as pool:
        assert pool.submit(abs, -1).result(60) == 1
