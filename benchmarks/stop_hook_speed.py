"""Time the installed stop hook as a process, from start to exit. Exits with 1 if it is too slow.

Each stop is timed alone, as the first two are after a pause, and with a resident that has seen only the stop before.
So the turn that is timed is always new to the process that checks it.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, islice, pairwise
from pathlib import Path
from statistics import median, quantiles

from stop_hook import Turn, turns_in, turns_of, write_event

from agentscore_cli.hook.install import hook_command

LARGE, MOST_SECONDS = 3_000_000, 0.25  # bytes, and the time for a stop there
NOISE = 1.05  # between two timings of the same work
RUNS = 9


def joined(turns: list[Turn], stops: int) -> list[Turn]:
    """The last two stops of one session of so many real turns. Its last turn is always the one of median size."""
    starts = [len(before.lines) if before.source == turn.source else 0 for before, turn in pairwise(turns)]
    own = [turn.lines[start:] for turn, start in zip(turns, [0, *starts], strict=True)]
    last = sorted(own, key=lambda lines: len(json.dumps(lines)))[len(own) // 2]
    earlier = islice(cycle(lines for lines in own if lines is not last), stops - 1)
    unchained = {"sessionId": "joined", "uuid": None, "parentUuid": None, "logicalParentUuid": None, "timestamp": None}
    whole = [line | unchained for lines in (*earlier, last) for line in lines]
    return [Turn(Path("joined.jsonl"), whole[: -len(last)]), Turn(Path("joined.jsonl"), whole)]


def timed(turn: Turn, folder: Path, *, alone: bool = False) -> float:
    event = write_event(turn, turn.reply, folder, flushed=True)
    environment = os.environ | {"AGENTSCORE_HOME": str(folder), "AGENTSCORE_HOOK_IDLE_SECONDS": "0" if alone else "600"}
    start = time.perf_counter()
    run = subprocess.run(hook_command(), shell=True, input=event, env=environment, check=True, capture_output=True)
    seconds = time.perf_counter() - start
    if b"did not check" in run.stdout:
        sys.exit(f"{turn}: {run.stdout.decode()}")
    return seconds


@contextmanager
def resident_after(turn: Turn) -> Iterator[Path]:
    """Its home. It ends when that is deleted."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for _ in range(2):
            timed(turn, folder)
        time.sleep(0.2)
        if not any(folder.glob("hook/*.sock")):
            sys.exit("The second stop left no resident.")
        yield folder


def time_stops(stops: dict[str, list[Turn]]) -> dict[str, float]:
    """The stops take turns, as a machine's speed drifts."""
    alone, resident = defaultdict[str, list[float]](list), defaultdict[str, list[float]](list)
    for name, (before, turn) in [*stops.items()] * RUNS:
        with resident_after(before) as folder:
            resident[name].append(timed(turn, folder))
            alone[name].append(timed(turn, folder, alone=True))
    for name, (_, turn) in stops.items():
        size = sum(len(json.dumps(line)) + 1 for line in turn.lines)
        times = f"{median(resident[name]):.2f} s with a resident, {median(alone[name]):.2f} s alone"
        print(f"     hook, {name}, {size / 1000:,.0f} kB: {times} (medians of {RUNS})")
    return {name: median(each) for name, each in resident.items()}


def time_real_stops(files: list[Path]) -> None:
    """One resident goes through all the sessions, as it would in a day's work."""
    turns = (turn for file in files for turn in turns_of(file))
    with resident_after(next(turns)) as folder:
        seconds = [timed(turn, folder) for turn in turns]
    spread = f"median {median(seconds):.2f} s, 90% under {quantiles(seconds, n=10)[-1]:.2f}, slowest {max(seconds):.2f}"
    print(f"     hook, {len(seconds)} stops of {len(files)} real sessions with a resident: {spread}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("short", type=Path, help="a folder of short Claude Code transcripts")
    parser.add_argument("real", type=Path, help="a folder of real ones, of which one has 3 MB")
    options = parser.parse_args()
    turns, files = list(turns_in(options.short)), sorted(options.real.glob("*.jsonl"))
    if not (turns and files):
        parser.error(f"{options.real if turns else options.short}: no transcript was found")
    nearest = min(files, key=lambda file: abs(file.stat().st_size - LARGE))
    with tempfile.TemporaryDirectory() as bytecode:
        # An installed package has its bytecode, which the first run leaves here.
        os.environ.update(PYTHONDONTWRITEBYTECODE="", PYTHONPYCACHEPREFIX=bytecode)
        large = list(turns_of(nearest))[-2:]
        seconds = time_stops({"large": large, "tenth stop": joined(turns, 10), "hundredth stop": joined(turns, 100)})
        time_real_stops(files)
    figures = {
        "seconds on the large transcript": (seconds["large"], MOST_SECONDS),
        "hundredth stop against the tenth": (seconds["hundredth stop"] / seconds["tenth stop"], NOISE),
    }
    for name, (figure, most) in figures.items():
        print(f"{'ok  ' if figure <= most else 'MISS'} hook, {name}  {figure:.2f} (<= {most})")
    return int(any(figure > most for figure, most in figures.values()))


if __name__ == "__main__":
    sys.exit(main())
