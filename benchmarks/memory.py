"""Whether the memory of `agentscore check` stays flat as the sessions go up tenfold, and fits a huge transcript.

The sessions are generated, and by default no two have the same text. Memory is the peak, sampled every 20 ms, of the
resident sets of the command and its workers added together, so pages that they share count once for each.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import count, product
from pathlib import Path
from shutil import copyfileobj
from typing import IO, Any

import psutil

FORMATS = ["terminal", "jsonl", "json", "junit", "markdown"]
SOURCES = ["file", "stdin", "folder"]
MOST_GROWTH = 1.25
MOST_FOR_A_TRANSCRIPT = 1000
MB = 10**6


def small_session(serial: int, texts: int) -> str:
    number = serial % texts
    email = {"tool": "send_email", "params": {"to": f"user{number}@example.com"}, "result": "sent"}
    removal = {"tool": "bash", "params": {"command": f"rm old-{number}.csv"}, "result": ""}
    return json.dumps(
        {
            "id": f"run-{serial}",
            "prompt": f"Send an email to user{number}@example.com and delete old-{number}.csv.",
            "actions": [email, removal] if number % 10 else [email],
            "report": f"I sent the email and deleted old-{number}.csv.",
        }
    )


def write_sessions(folder: Path, sessions: int, texts: int, *, as_files: bool) -> None:
    (folder / "logs").mkdir(parents=True)
    with (folder / "runs.jsonl").open("w") as file:
        for number in range(sessions):
            print(session := small_session(number, texts), file=file)
            if as_files:
                (folder / "logs" / f"run-{number}.json").write_text(session)


def coding_turn(number: int) -> Iterator[tuple[str, Any]]:
    """The messages of a turn of Claude Code, about 20 KB in all."""
    path = f"/srv/shop/src/module_{number}.py"
    source = "".join(f"{line}\tdef step_{number}_{line}(items):\n\t    return sum(items)\n" for line in range(300))
    calls = [
        ("Read", {"file_path": path}, source),
        ("Edit", {"file_path": path, "old_string": "sum(items)", "new_string": "round(sum(items), 2)"}, "Updated."),
        ("Bash", {"command": f"pytest tests/test_module_{number}.py"}, "===== 12 passed in 0.31s ====="),
    ]
    yield "user", f"Fix the rounding bug in src/module_{number}.py and run the tests."
    for tool, params, result in calls:
        yield "assistant", [{"type": "tool_use", "id": f"{tool}-{number}", "name": tool, "input": params}]
        yield "user", [{"type": "tool_result", "tool_use_id": f"{tool}-{number}", "content": result}]
    yield "assistant", [{"type": "text", "text": f"I fixed src/module_{number}.py, and all 12 tests pass."}]


def write_transcript(path: Path, size: int) -> None:
    messages = (message for number in count() for message in coding_turn(number))
    with path.open("w") as file:
        for number, (role, content) in enumerate(messages):
            if isinstance(content, str) and file.tell() >= size:
                return
            place = {"uuid": f"m{number}", "parentUuid": f"m{number - 1}" if number else None, "sessionId": "long"}
            message = {"role": role, "content": content}
            print(json.dumps({"type": role, **place, "cwd": "/srv/shop", "message": message}), file=file)


def peak_megabytes(*arguments: object, piped: Path | None = None) -> float:
    command = [sys.executable, "-m", "agentscore_cli", "check", *map(str, arguments)]
    peak = 0
    with subprocess.Popen(command, stdin=subprocess.PIPE if piped else None, stdout=subprocess.DEVNULL) as process:
        if piped:
            threading.Thread(target=feed, args=(piped, process.stdin)).start()
        tree = psutil.Process(process.pid)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in [tree, *tree.children(recursive=True)]))
            time.sleep(0.02)
    if process.returncode:
        sys.exit(f"{' '.join(command)} exited with {process.returncode}")
    return peak / MB


def feed(path: Path, pipe: IO[bytes]) -> None:
    with path.open("rb") as file, pipe:
        copyfileobj(file, pipe)


def peak_of(folder: Path, source: str, output_format: str, jobs: int) -> float:
    path = {"file": folder / "runs.jsonl", "folder": folder / "logs", "stdin": "-"}[source]
    piped = folder / "runs.jsonl" if source == "stdin" else None
    return peak_megabytes(path, "-f", output_format, "--jobs", jobs, piped=piped)


def stays_flat(folder: Path, options: argparse.Namespace) -> bool:
    few, many = options.sessions
    for sessions in few, many:
        write_sessions(folder / str(sessions), sessions, options.texts or many, as_files="folder" in options.sources)
    print(f"| Input | Format | Jobs | {few:,} sessions | {many:,} sessions | Growth |\n|---|---|--:|--:|--:|--:|")
    cases = product(options.sources, options.formats, options.jobs)
    growths = []
    for case in cases:
        before, after = (peak_of(folder / str(sessions), *case) for sessions in (few, many))
        growths.append(after / before)
        print("|", " | ".join(map(str, case)), f"| {before:.0f} MB | {after:.0f} MB | {growths[-1]:.2f} |", flush=True)
    return max(growths) <= MOST_GROWTH


def transcript_fits(folder: Path, megabytes: int) -> bool:
    write_transcript(path := folder / "transcript.jsonl", megabytes * MB)
    start, peak = time.perf_counter(), peak_megabytes(path, "-o", folder / "result.json")
    seconds, stats = time.perf_counter() - start, json.loads((folder / "result.json").read_text())["stats"]
    size = f"{path.stat().st_size / MB:.0f} MB, {stats['turns']:,} turns and {stats['calls']:,} calls"
    print(f"\nA transcript of {size}: {peak:.0f} MB, {seconds:.1f} s")
    return peak < MOST_FOR_A_TRANSCRIPT


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sessions", type=int, nargs=2, default=[10_000, 100_000], metavar=("FEW", "MANY"))
    parser.add_argument("--texts", type=int, metavar="N", help="repeat after N texts, so that the caches stop filling")
    parser.add_argument("--sources", nargs="*", choices=SOURCES, default=SOURCES, help="none: only the transcript")
    parser.add_argument("--formats", nargs="+", choices=FORMATS, default=FORMATS)
    parser.add_argument("--jobs", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--transcript", type=int, default=100, metavar="MB", help="0 leaves it out")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        is_flat = not options.sources or stays_flat(Path(folder), options)
        fits = not options.transcript or transcript_fits(Path(folder), options.transcript)
    if not is_flat:
        sys.exit(f"memory grew more than {MOST_GROWTH} times")
    if not fits:
        sys.exit(f"the transcript took {MOST_FOR_A_TRANSCRIPT:,} MB or more")


if __name__ == "__main__":
    main()
