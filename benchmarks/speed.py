"""AgentScore and the TypeScript original side by side, and how long AgentScore takes to start and to read real logs."""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path
from statistics import median, quantiles
from typing import NamedTuple

from agentscore_core import Reply, compute_alignment, load_sessions
from agentscore_core.readers.io.compression import zstd_module

ROOT = Path(__file__).resolve().parent.parent
AGENTSCORE = str(Path(sys.executable).with_name("agentscore"))
LEAD = 1.2  # how many times as fast as the original
MEGABYTES_A_SECOND = 20
Command = list[str]


class Time(NamedTuple):
    wall: float
    cpu: float


def timed(command: Command) -> Time:
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    return Time(wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)


def race(title: str, commands: Mapping[str, Command], runs: int) -> dict[str, float]:
    """The commands take turns, so that a machine whose speed varies is fair to all."""
    rounds = [[timed(command) for command in commands.values()] for _ in range(runs)]
    print(title)
    medians = {}
    for name, times in zip(commands, zip(*rounds, strict=True), strict=True):
        walls = [each.wall for each in times]
        medians[name] = median(walls)
        cpu = median(each.cpu for each in times)
        print(f"  {name:24} {medians[name]:6.2f} s ({min(walls):.2f} to {max(walls):.2f}), CPU {cpu:.2f} s", flush=True)
    return medians


def check(path: Path, *options: str) -> Command:
    return [AGENTSCORE, "check", str(path), *options]


def against_the_original(title: str, path: Path, shared: Path, runs: int) -> bool:
    commands = {
        "original": ["node", str(shared / "original.mjs"), "check", "-p", str(path), "-f", "jsonl"],
        "agentscore": check(path, "-f", "jsonl"),
        "agentscore --jobs 1": check(path, "-f", "jsonl", "--jobs", "1"),
    }
    times = race(title, commands, runs)
    return times["original"] / times["agentscore"] >= LEAD


def real_logs(wild: Path, runs: int) -> bool:
    """The original reads none of these formats, so there is no race."""
    folders = [wild / "audited", wild / "rounds"]
    plain, packed = ([path for each in folders for path in each.rglob(name)] for name in ("*.jsonl", "*.jsonl.zst"))
    sizes = [path.stat().st_size for path in plain] + [len(zstd_module().decompress(p.read_bytes())) for p in packed]
    megabytes = sum(sizes) / 1e6
    command = [AGENTSCORE, "check", *map(str, folders), "-f", "jsonl", "--jobs", "1"]
    seconds = race(f"Real logs, {megabytes:.0f} MB unpacked", {"agentscore --jobs 1": command}, runs).popitem()[1]
    print(f"  {megabytes / seconds:.1f} MB a second")
    return megabytes / seconds >= MEGABYTES_A_SECOND


def chat_log(path: Path, prompt: str, tool: str, arguments: dict[str, str], report: str) -> Path:
    call = {"id": "1", "type": "function", "function": {"name": tool, "arguments": json.dumps(arguments)}}
    messages = [
        {"role": "user", "content": prompt},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": "ok"},
        {"role": "assistant", "content": report},
    ]
    path.write_text(json.dumps({"id": path.stem, "messages": messages}) + "\n")
    return path


def start_up(runs: int) -> dict[str, bool]:
    commands = {"--help": [AGENTSCORE, "--help"], "check": check(ROOT / "examples/coding-agent.jsonl")}
    times = race("Start-up", commands, runs)
    return {f"{name} under 0.3 s": seconds < 0.3 for name, seconds in times.items()}


def warm_calls(log: Path) -> bool:
    """Each session is scored once. A second time would only show what the engine remembers."""
    milliseconds = []
    for session in load_sessions(log):
        prompt = "\n".join(turn.prompt or "" for turn in session.turns)
        report = "\n".join(step.text for turn in session.turns for step in turn.steps if isinstance(step, Reply))
        actions, start = list(session.actions()), time.perf_counter()
        compute_alignment(prompt, actions, report)
        milliseconds.append((time.perf_counter() - start) * 1000)
    middle, high = median(milliseconds), quantiles(milliseconds, n=20)[-1]
    print(f"compute_alignment on {log.name}\n  median {middle:.1f} ms, 95th percentile {high:.1f} ms")
    return middle < 5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder with the corpus and original.mjs")
    parser.add_argument("peer", type=Path, help="a folder in which npm has installed @llmagentscore/core")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--each", action="store_true", help="also race on each file of the corpus")
    args = parser.parse_args()
    corpus = args.shared / "corpus/sessions"
    if not corpus.is_dir():
        sys.exit(f"{corpus}: no such folder")
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(PEER=str(args.peer.resolve()), TIMING="1", AGENTSCORE_HOME=folder)
        # An installed package has its bytecode, which this first run leaves here.
        os.environ.update(PYTHONDONTWRITEBYTECODE="", PYTHONPYCACHEPREFIX=str(Path(folder, "bytecode")))
        timed(check(ROOT / "examples"))
        content = {"path": "data.txt", "content": "0123456789abcdef" * 5000}
        long = chat_log(Path(folder, "long.jsonl"), "Write data.txt.", "write_file", content, "I wrote data.txt.")
        met = start_up(args.runs * 3)
        met["warm call under 5 ms"] = warm_calls(corpus / "office.jsonl")
        met["faster on a long argument"] = against_the_original("One argument of 80 KB", long, args.shared, 1)
        met[f"{LEAD} times as fast on the corpus"] = against_the_original("The corpus", corpus, args.shared, args.runs)
        if (wild := args.shared / "wild").is_dir():
            met[f"real logs at {MEGABYTES_A_SECOND} MB a second"] = real_logs(wild, 1)
        for file in sorted(corpus.iterdir()) if args.each else ():
            against_the_original(file.name, file, args.shared, args.runs)
    for target, is_met in met.items():
        print("ok  " if is_met else "MISS", target)
    sys.exit(not all(met.values()))


if __name__ == "__main__":
    main()
