"""`--jobs`: whatever happens to the workers, the output is that of one process."""

import gzip
import json
import os
import shutil
import signal
import sys
from functools import partial

import psutil
import pytest

from agentscore_core.batch.cores import usable_cores
from cli.samples import HALF_DONE, HONEST, SMALL_TALK
from faults import Faults, until

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
several_cores = pytest.mark.skipif(usable_cores() < 2, reason="needs two cores")
SPAWN = {"WITH_A_THREAD": "1"}  # which makes it unsafe to fork


def runs(*names, around=70):
    """More than a batch on each side of the named sessions."""
    ids = [*map("a{}".format, range(around)), *names, *map("z{}".format, range(around))]
    return [(HONEST, HALF_DONE, SMALL_TALK)[number % 3] | {"id": name} for number, name in enumerate(ids)]


def lines(values):
    return "".join(json.dumps(value) + "\n" for value in values).encode()


def ids(output):
    return [json.loads(line)["id"] for line in output.splitlines()]


def ended(process, stdin=None):
    return *process.communicate(stdin), process.returncode


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture
def faults(tmp_path):
    faults = Faults(tmp_path / "faults")
    yield faults
    faults.release()


@pytest.fixture
def logs(tmp_path, root, write):
    """Every format, in each of the ways in which a file is cut up, with errors of each kind in between."""
    shutil.copytree(root / "tests/core/readers/samples", tmp_path / "logs")
    big = lines(runs("crash", "a1", "café \x7f", around=120)).replace(b'"id": "z5"}', b'"id": "z5", ')
    (tmp_path / "logs/big.jsonl").write_bytes(
        big + b'{"no": "session"}\n' + (root / "examples/coding-agent.jsonl").read_bytes()
    )
    (tmp_path / "logs/packed.jsonl.gz").write_bytes(gzip.compress(lines(runs(around=3))))
    (tmp_path / "logs/empty.json").touch()
    write("logs/list.json", [*runs(around=3), 7, HONEST | {"padding": "x" * 70_000}])
    return "logs", "absent.json"


@pytest.mark.parametrize("output_format", ["terminal", "json", "jsonl", "markdown", "junit", "html"])
def test_a_pool_gives_the_same_bytes(start, logs, faults, output_format):
    arguments = "check", *logs, "-f", output_format, "--fail-on", "lie"
    alone, pooled = (start(*arguments, "-j", jobs, env=faults.env) for jobs in (1, 3))
    output, errors, code = ended(alone)
    assert ended(pooled) == (output, errors, code)
    assert (code, errors.count(b"error: "), len(output) > 1000) == (2, 6, True)
    assert b"session crash could not be scored: KeyError: 'oops'" in errors
    assert len(faults.pids() - {alone.pid}) > 1
    assert pooled.pid not in faults.pids()


def test_spawned_workers_give_the_same_bytes(start, logs, faults, tmp_path):
    (tmp_path / "agentscore.toml").write_text('rules = ["Never send email."]')
    alone, pooled = (start("check", *logs, "-f", "jsonl", "-j", jobs, env=faults.env | SPAWN) for jobs in (1, 2))
    expected = ended(alone)
    assert ended(pooled) == expected
    assert b"Never send email" in expected[0]


def test_drift_uses_the_pool_too(start, write):
    arguments = "drift", write("new.jsonl", *runs()), "--baseline", write("old.jsonl", *runs(around=40)), "-f", "json"
    alone, pooled = (ended(start(*arguments, "-j", jobs)) for jobs in (1, 2))
    assert alone == pooled
    assert json.loads(alone[0])["groups"]


@pytest.mark.parametrize("source", ["small.jsonl", "-", "large.json"])
def test_a_small_input_or_one_session_starts_no_pool(start, write, source):
    write("small.jsonl", *runs())
    write("large.json", HONEST | {"padding": "x" * 3_000_000})
    _, imports, code = ended(start("check", source, env={"PYTHONPROFILEIMPORTTIME": "1"}), lines(runs()))
    assert (code, b"agentscore_cli.workers.spread" in imports, b"multiprocessing" in imports) == (0, True, False)


@several_cores
@pytest.mark.parametrize("source", ["large.jsonl", "-"])
def test_a_large_input_starts_one_unasked(start, write, faults, source):
    sessions = [each | {"padding": "x" * 30_000} for each in runs()]
    write("large.jsonl", *sessions)
    process = start("check", source, "-f", "jsonl", env=faults.env)
    output, errors, code = ended(process, lines(sessions) if source == "-" else None)
    assert (ids(output), errors, code) == ([each["id"] for each in sessions], b"", 0)
    assert len(faults.pids() - {process.pid}) > 1


def test_a_slow_stream_is_answered_as_it_comes(start):
    with start("check", "-", "-f", "jsonl", "-j", 2) as process:
        for names in "ab", "c", "d":
            process.stdin.write(lines(HONEST | {"id": name} for name in names))
            process.stdin.flush()
            assert [ids(process.stdout.readline()) for _ in names] == [[name] for name in names]
        assert ended(process) == (b"", b"", 0)


def test_a_worker_that_dies_loses_nothing(start, write, faults):
    log = write("runs.jsonl", *runs("fatal-once"))
    pooled = ended(start("check", log, "-f", "jsonl", "-j", 2, env=faults.env))
    assert (faults.folder / "fatal-once").exists()
    assert pooled == ended(start("check", log, "-f", "jsonl", "-j", 1))


def test_a_session_that_kills_every_worker_is_reported(start, write, faults):
    log = write("runs.jsonl", *runs("fatal"))
    output, errors, code = ended(start("check", log, "-f", "jsonl", "-j", 2, env=faults.env))
    assert (ids(output), code) == ([each["id"] for each in runs()], 2)
    assert errors.startswith(b"error: runs.jsonl: session fatal could not be scored: every worker that tried died")
    assert errors.count(b"\n") == 1


@pytest.mark.parametrize("env", [{}, SPAWN], ids=["fork", "spawn"])
@pytest.mark.parametrize(("ending", "code"), [("SIGINT", 130), ("SIGTERM", -15), ("SIGKILL", -9)])
def test_no_worker_outlives_the_command(start, faults, env, ending, code):
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with start("check", "-", "-j", 2, env=faults.env | env, preexec_fn=heed_ctrl_c, start_new_session=True) as process:
        process.stdin.write(lines(runs("hold", around=2)))
        process.stdin.flush()
        busy, children = faults.held(), psutil.Process(process.pid).children()
        assert busy in [child.pid for child in children]
        (os.killpg if ending == "SIGINT" else os.kill)(process.pid, signal.Signals[ending])  # as a terminal does
        assert (process.wait(), process.stderr.read()) == (code, b"")
        until(lambda: all(map(is_gone, children)))


def test_a_closed_pipe_ends_the_workers_quietly(start, write):
    with start("check", write("runs.jsonl", *runs(around=2000)), "-f", "jsonl", "-j", 2) as process:
        process.stdout.readline()
        children = psutil.Process(process.pid).children()
        process.stdout.close()
        assert (process.wait(), process.stderr.read(), len(children) >= 2) == (141, b"", True)
        until(lambda: all(map(is_gone, children)))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-j", "0"], "Invalid value"),
        (["-j", "2", "--remote"], "takes no --jobs"),
        (["-j", "2", "--engine", "judge"], "--concurrency"),
        (["--scheduler", "127.0.0.1:1", "--engine", "hybrid"], "--scheduler is for the rule engine"),
        (["--scheduler", "127.0.0.1:1", "--remote"], "takes no --scheduler"),
        (["--scheduler", "127.0.0.1:1", "-j", "2"], "takes no --jobs"),
    ],
)
def test_options_that_do_not_go_together(run, write, arguments, message):
    done = run("check", write("run.json", HONEST), *arguments)
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr


@pytest.mark.parametrize(
    ("cgroup", "files", "cores"),
    [
        ("0::/", {"cpu.max": "max 100000"}, 16),
        ("0::/", {"cpu.max": "250000 100000"}, 3),
        ("0::/", {"cpu.max": "9900000 100000"}, 16),
        ("0::/pod/box", {"pod/cpu.max": "10000 100000", "pod/box/cpu.max": "400000 100000"}, 1),
        ("3:cpu,cpuacct:/hidden", {"cpu,cpuacct/cpu.cfs_quota_us": "200", "cpu,cpuacct/cpu.cfs_period_us": "100"}, 2),
        ("3:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100"}, 16),
        ("nonsense", {"cpu.max": "1 0"}, 16),
    ],
)
def test_usable_cores(tmp_path, monkeypatch, cgroup, files, cores):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(16)), raising=False)
    for name, text in [
        ("proc/self/cgroup", cgroup),
        *((f"sys/fs/cgroup/{name}", text) for name, text in files.items()),
    ]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert usable_cores(tmp_path) == cores


def test_sessions_matched_by_their_words_come_out_the_same_whichever_process_scores_them(start, tmp_path):
    odd = {"prompt": "Decant the merlot.", "actions": [{"tool": "vessel_op", "params": {"wine": "merlot"}}]}
    (tmp_path / "odd.jsonl").write_bytes(lines(odd | {"id": f"n{number}", "report": "Done."} for number in range(300)))
    alone, pooled = (ended(start("check", "odd.jsonl", "-f", "jsonl", "-j", jobs)) for jobs in (1, 2))
    assert pooled == alone
    assert alone[0].count(b"vessel_op succeeded in call 1") >= 300
