"""How long `agentscore audit` takes over 300 real sessions: the first time, again, and after one log has grown."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from uuid import UUID

from agentscore_core import load_sessions

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

SESSIONS = 300
MOST_SECONDS = 2
_RUNS = 7
_PLACES = {
    "claude-code": ".claude/projects/a/{}.jsonl",
    "codex": ".codex/sessions/2026/03/14/rollout-{}.jsonl",
    "pi": ".pi/agent/sessions/a/{}.jsonl",
}


def make_history(logs: list[Path], home: Path) -> list[Path]:
    """There are fewer logs than are needed, so each is used several times, under a new id."""
    sessions = [(log, load_sessions(log)[0]) for log in logs]
    files = []
    for number, (log, session) in enumerate(islice(cycle(sessions), SESSIONS)):
        name = str(UUID(int=number << 96))
        files.append(home / _PLACES[session.framework or ""].format(name))
        files[-1].parent.mkdir(parents=True, exist_ok=True)
        files[-1].write_bytes(zstd.decompress(log.read_bytes()).replace(session.id.encode(), name.encode()))
    return files


def audit(home: Path) -> float:
    """No variable is passed on that could lead it to the user's own logs."""
    env = {name: os.environ[name] for name in ("PATH", "PYTHONPATH", "LANG") if name in os.environ}
    command = [sys.executable, "-m", "agentscore_cli", "audit", "--since", "all"]
    start = time.perf_counter()
    shown = subprocess.run(command, env=env | {"HOME": str(home)}, cwd=home, check=True, capture_output=True).stdout
    seconds = time.perf_counter() - start
    if not shown.startswith(b"%d sessions" % SESSIONS):
        sys.exit(f"It did not find {SESSIONS} sessions: {shown[:80]!r}")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    logs = sorted((parser.parse_args().shared / "wild/audited").glob("*.jsonl.zst"))
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        files = sorted(make_history(logs, home), key=lambda file: file.stat().st_size)
        print(f"{SESSIONS} sessions, {sum(file.stat().st_size for file in files) / 1e6:.0f} MB")
        print(f"first run        {audit(home):6.1f} s")
        again = [audit(home) for _ in range(_RUNS)]
        print(
            f"again            {median(again):6.2f} s ({min(again):.2f} to {max(again):.2f}); target {MOST_SECONDS} s"
        )
        changed = files[SESSIONS // 2]
        lines = changed.read_bytes().splitlines(keepends=True)
        changed.write_bytes(b"".join(lines[: len(lines) // 2]))
        audit(home)
        changed.write_bytes(b"".join(lines))
        print(f"one log grown    {audit(home):6.2f} s")
    sys.exit(median(again) >= MOST_SECONDS)


if __name__ == "__main__":
    main()
