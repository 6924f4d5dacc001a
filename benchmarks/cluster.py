"""What a session costs the client, the scheduler and the workers of `agentscore check --scheduler`.

The cluster is a scheduler and some worker processes on loopback, each of which has imported the engine. A run on one
tiny session measures the client's start-up, which is taken off the other figures. The logs are scored once, so no
cache has seen them. Bytes are all those that crossed the loopback interface, so nothing else should be using it.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import psutil

TINY = {"prompt": "Delete a.csv.", "actions": [{"tool": "bash", "params": {"command": "rm a.csv"}}], "report": "Done."}


class Meters(NamedTuple):
    seconds: float
    client: float
    scheduler: float
    workers: float
    traffic: float

    def less(self, other: "Meters") -> "Meters":
        return Meters(*(mine - theirs for mine, theirs in zip(self, other, strict=True)))


def cpu_seconds(*processes: Any) -> float:
    return float(sum(sum(psutil.Process(process.pid).cpu_times()[:2]) for process in processes))


def read_meters(cluster: Any, workers: list[Any]) -> Meters:
    clients = resource.getrusage(resource.RUSAGE_CHILDREN)  # of those that have ended, which the cluster has not
    interfaces = psutil.net_io_counters(pernic=True)
    return Meters(
        seconds=time.perf_counter(),
        client=clients.ru_utime + clients.ru_stime,
        scheduler=cpu_seconds(cluster.scheduler),
        workers=cpu_seconds(*workers),
        traffic=(interfaces.get("lo") or interfaces["lo0"]).bytes_sent,
    )


def run(cluster: Any, workers: list[Any], logs: Path, output: Path) -> Meters:
    command = [sys.executable, "-m", "agentscore_cli", "check", str(logs), "-f", "jsonl", "--scheduler"]
    before = read_meters(cluster, workers)
    with output.open("wb") as results:
        subprocess.run([*command, cluster.address], stdout=results, check=True)
    return read_meters(cluster, workers).less(before)


def show(start_up: Meters, cost: Meters, sessions: int, workers: int) -> None:
    print(f"{sessions:,} sessions on {workers} workers and {psutil.cpu_count()} cores")
    print(f"start-up   {start_up.seconds:.1f} s, not counted below")
    print(f"rate       {sessions / cost.seconds:,.0f} sessions/s")
    for part in "client", "scheduler", "workers":
        print(f"{part:<10} {1000 * getattr(cost, part) / sessions:.3f} ms of CPU a session")
    # A session goes to its worker by way of the scheduler, and its result comes back the same way.
    print(f"traffic    {cost.traffic / sessions:,.0f} bytes a session in all, half of it to and from the client")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs", type=Path, help="a log, or a folder of logs")
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args()
    sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))
    with tempfile.TemporaryDirectory() as name, import_module("clusters").Cluster(folder := Path(name)) as cluster:
        workers = [cluster.add_worker("--preload", "agentscore_core.batch.many") for _ in range(options.workers)]
        cluster.wait_for_workers(len(workers))
        (tiny := folder / "tiny.json").write_text(json.dumps(TINY))
        output = folder / "results.jsonl"
        start_up = [run(cluster, workers, tiny, output) for _ in range(2)][-1]
        cost = run(cluster, workers, options.logs, output).less(start_up)
        with output.open("rb") as results:
            show(start_up, cost, sum(1 for _ in results), len(workers))


if __name__ == "__main__":
    main()
