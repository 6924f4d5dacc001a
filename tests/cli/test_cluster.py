"""`--scheduler`, on a cluster of real processes."""

import shutil
import socket
import sys
import sysconfig
import venv
from contextlib import contextmanager
from importlib.metadata import version
from itertools import count
from pathlib import Path
from threading import Thread

import pytest

from agentscore_core import Session, load_sessions, score_many, score_session
from cli.samples import HONEST
from cli.test_jobs import ended, ids, lines, runs
from clusters import Cluster
from faults import Faults, until

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")


@pytest.fixture(scope="module")
def bare_python(tmp_path_factory):
    """One that has all of this one's packages but AgentScore's."""
    folder = tmp_path_factory.mktemp("bare")
    venv.create(folder, symlinks=True)
    packages = next(folder.glob("lib/*/site-packages"))
    for entry in Path(sysconfig.get_path("purelib")).iterdir():
        if "agentscore" not in entry.name:
            (packages / entry.name).symlink_to(entry)
    return str(folder / "bin/python")


@contextmanager
def running(folder, python, workers, **env):
    """No process can reach past loopback, and none may have tried. The scheduler does without AgentScore."""
    faults = Faults(folder)
    faults.env["PYTHONWARNINGS"] = ""
    with Cluster(folder, faults.env | env, python=python) as cluster:
        cluster.faults, cluster.workers = faults, [cluster.add_worker() for _ in range(workers)]
        cluster.wait_for_workers(workers) if workers else None
        yield cluster
    assert not (folder / "left-loopback").exists()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, bare_python):
    with running(tmp_path_factory.mktemp("cluster"), bare_python, 2) as cluster:
        yield cluster


def check(start, cluster, *arguments):
    return start("check", *arguments, "--scheduler", cluster.address, env=cluster.faults.env)


@pytest.mark.parametrize("output_format", ["jsonl", "html"])
def test_the_same_bytes_as_a_local_run(start, write, root, tmp_path, cluster, output_format):
    shutil.copytree(root / "tests/core/readers/samples", tmp_path / "logs")
    write("logs/runs.jsonl", *runs("crash", around=40), {"no": "session"}, HONEST)
    (tmp_path / "agentscore.toml").write_text('rules = ["Never send email."]')
    arguments = "logs", "absent.json", "-f", output_format, "-t", 60
    local, remote = start("check", *arguments, "-j", 1, env=cluster.faults.env), check(start, cluster, *arguments)
    output, errors, code = ended(local)
    assert ended(remote) == (output, errors, code)
    assert (code, errors.count(b"error: "), b"Never send email" in output) == (2, 3, True)
    assert remote.pid not in cluster.faults.pids()


def test_score_many_takes_the_clients_executor(cluster, root):
    from distributed import Client

    sessions = load_sessions(root / "examples") * 40
    with Client(cluster.address, timeout=90, set_as_default=False) as client:
        executor = client.get_executor()
        endless = score_many((Session(id=str(number)) for number in count()), executor=executor)
        assert next(endless).id == "0"
        endless.close()
        assert list(score_many(sessions, executor=executor)) == list(map(score_session, sessions))


def test_work_in_flight_is_bounded_and_a_killed_worker_loses_nothing(start, cluster, tmp_path):
    from distributed import Client

    sessions = runs("hold", around=5) + [HONEST | {"id": str(n), "padding": "x" * 140_000} for n in range(200)]
    (tmp_path / "runs.jsonl").write_bytes(lines(sessions))
    local = ended(start("check", "runs.jsonl", "-f", "jsonl", "-j", 1))
    with Client(cluster.address, timeout=90, set_as_default=False) as client:

        def tasks_so_far():
            return client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks)

        before, process, outcome = tasks_so_far(), check(start, cluster, "runs.jsonl", "-f", "jsonl"), []
        reader = Thread(target=lambda: outcome.extend(ended(process)))
        reader.start()
        try:
            victim = next(worker for worker in cluster.workers if worker.pid == cluster.faults.held())
            until(lambda: tasks_so_far() - before >= 10)
            reader.join(2)  # Without a bound, the other worker would get through some 100 batches.
            assert reader.is_alive()
            assert tasks_so_far() - before <= 45
            victim.kill()
            reader.join()
        finally:
            process.kill()
    assert tuple(outcome) == local
    assert len(ids(local[0])) == len(sessions)


def test_a_session_that_kills_workers_is_reported_and_a_lost_scheduler_is_an_error(start, write, tmp_path, bare_python):
    with running(tmp_path / "cluster", bare_python, 3, DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES="0") as cluster:
        output, errors, code = ended(check(start, cluster, write("a.jsonl", *runs("fatal", around=1)), "-f", "jsonl"))
        assert (ids(output), code, errors.count(b"\n")) == (["a0", "z0"], 2, 1)
        assert b"a.jsonl: session fatal could not be scored: every worker that tried died" in errors

        address, process = cluster.address, check(start, cluster, write("b.json", HONEST | {"id": "hold"}))
        cluster.faults.held()
        cluster.scheduler.kill()
        assert ended(process) == (b"", f"error: {address}: the connection to the scheduler was lost\n".encode(), 2)


def test_a_cluster_that_is_absent_or_cannot_do_the_work(start, write, tmp_path, bare_python):
    def refusal():
        output, errors, code = ended(check(start, cluster, write("run.json", HONEST)))
        assert (output, code, errors.count(b"\n")) == (b"", 2, 2)
        return errors.decode()

    with running(tmp_path / "cluster", bare_python, 0) as cluster, socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        unanswered = start("check", write("other.json", HONEST), "--scheduler", address)  # The two wait at once.
        assert "the cluster has no workers" in refusal()
        output, errors, code = ended(unanswered)
        assert (output, code, errors.count(b"\n")) == (b"", 2, 2)
        assert errors.startswith(f"error: {address}: no Dask scheduler answers there\n".encode())

        (tmp_path / "other").mkdir()
        cluster.add_worker(
            python=bare_python, env={"PYTHONPATH": f"{cluster.faults.env['PYTHONPATH']}:{tmp_path}/other"}
        )
        cluster.wait_for_workers(1)
        assert "has no agentscore-core" in refusal()
        (tmp_path / "other/agentscore_core-0.0.1.dist-info").mkdir()
        (tmp_path / "other/agentscore_core-0.0.1.dist-info/METADATA").write_text(
            "Name: agentscore-core\nVersion: 0.0.1\n"
        )
        assert f"has agentscore-core 0.0.1\nInstall agentscore-core {version('agentscore-core')}" in refusal()


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("127.0.0.1:1", "pip install"),
        ("", "is empty"),
        ("127.0.0.1", "looks like tcp:"),
        ("http://127.0.0.1:1", "looks like tcp:"),
    ],
)
def test_without_dask_or_an_address(run, write, monkeypatch, address, message):
    monkeypatch.setitem(sys.modules, "distributed", None)
    done = run("check", write("run.json", HONEST), "--scheduler", address)
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr
