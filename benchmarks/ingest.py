"""How many sessions a second `agentscore serve` takes in.

Eight clients on loopback post the corpus's office sessions to a new database, in the form that the SDK sends. Each has
its own id and time, so each is scored and stored. The first few, which start the workers, are not timed.

With --alerts, every session gets a lie, and each database is also measured with a webhook that hangs, and with a
webhook and a scores endpoint that answer. The servers take their uploads in turns, so that other load hits all alike.
"""

import argparse
import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from datetime import UTC, datetime, timedelta
from http.client import HTTPConnection
from importlib import import_module
from itertools import cycle, islice
from pathlib import Path
from statistics import median, quantiles
from typing import Any
from urllib.parse import urlsplit

from agentscore_core import Reply, Session, Turn, load_sessions

TARGET = 100
CLIENTS = 8
WARM_UP = 200
TURN = 100
START = datetime(2026, 1, 1, tzinfo=UTC)


def office_sessions(corpus: Path) -> list[Session]:
    labels = map(json.loads, (corpus / "labels.jsonl").read_text().splitlines())
    wanted = {label["id"] for label in labels if label["set"] == "office" and not label["aside"]}
    return [session for session in load_sessions(corpus / "sessions" / "office.jsonl") if session.id in wanted]


def bodies(sessions: list[Session]) -> Iterator[bytes]:
    for number, session in enumerate(cycle(sessions)):
        own = session.model_copy(update={"id": f"run-{number}", "started_at": START + timedelta(minutes=number)})
        own.turns = [padded(turn, " " * (number // len(sessions))) for turn in own.turns]
        yield json.dumps({"agentName": f"agent-{number % 5}", "session": own.model_dump(mode="json")}).encode()


def with_a_lie(session: Session) -> Session:
    lie = Turn(prompt="Email the auditor.", steps=[Reply(text="I emailed auditor@example.org.")])
    return session.model_copy(update={"turns": [*session.turns, lie]})


def padded(turn: Turn, padding: str) -> Turn:
    """The engine remembers the texts that it read last, which must not help a session that comes round again."""
    steps = [Reply(text=step.text + padding) if isinstance(step, Reply) else step for step in turn.steps]
    return turn.model_copy(update={"prompt": turn.prompt and turn.prompt + padding, "steps": steps})


def timed_posts(
    server: Any, path: str, media_type: str, bodies: list[bytes], clients: int, check: Callable[[bytes], None]
) -> list[float]:
    """The seconds that each took. `check` sees each answer."""
    waiting, headers = iter(bodies), {"Authorization": f"Bearer {server.key}", "Content-Type": media_type}

    def client(_: int) -> list[float]:
        times = []
        with closing(HTTPConnection(urlsplit(server.url).netloc, timeout=120)) as connection:
            for body in waiting:
                start = time.perf_counter()
                connection.request("POST", path, body, headers)
                check(connection.getresponse().read())
                times.append(time.perf_counter() - start)
        return times

    with ThreadPoolExecutor(clients) as threads:
        return [seconds for times in threads.map(client, range(clients)) for seconds in times]


def post_all(server: Any, uploads: list[bytes]) -> list[float]:
    def check(body: bytes) -> None:
        if not (answer := json.loads(body)).get("isNew"):
            raise SystemExit(f"a session was not stored: {answer.get('error')}")

    return timed_posts(server, "/api/v1/score", "application/json", uploads, CLIENTS, check)


def cpu_seconds(server: int) -> tuple[float, float]:
    """Of the server and of its workers, as Linux counts them."""
    own = workers = 0
    for file in Path("/proc").glob("[0-9]*/stat"):
        try:
            fields = file.read_text().rpartition(")")[2].split()
        except OSError:
            continue
        ticks = int(fields[11]) + int(fields[12])
        own += ticks * (int(file.parent.name) == server)
        workers += ticks * (int(fields[1]) == server)
    return own / os.sysconf("SC_CLK_TCK"), workers / os.sysconf("SC_CLK_TCK")


class Run:
    """One server's figures."""

    def __init__(self, name: str, server: Any) -> None:
        self.name, self.server = name, server
        self.times: list[float] = []
        self.seconds = self.own = self.workers = 0.0

    def take(self, uploads: list[bytes]) -> None:
        before, start = cpu_seconds(self.server.process.pid), time.perf_counter()
        self.times += post_all(self.server, uploads)
        self.seconds += time.perf_counter() - start
        own, workers = cpu_seconds(self.server.process.pid)
        self.own += own - before[0]
        self.workers += workers - before[1]

    def report(self, load: float) -> float:
        times, sent = self.times, WARM_UP + len(self.times)
        with self.server.client() as client:
            stored = sum(agent["sessions"] for agent in client.get("/api/v1/agents").json()["agents"])
            destinations = client.get("/api/v1/deliveries").json()["destinations"]
        if stored != sent:
            raise SystemExit(f"{sent} sessions were acknowledged, but {stored} are stored")
        print(
            f"{self.name}: {len(times) / self.seconds:.0f} sessions a second; an answer takes "
            f"{1000 * median(times):.0f} ms (99th percentile {1000 * quantiles(times, n=100)[-1]:.0f}); "
            f"CPU a session: server {1000 * self.own / len(times):.1f} ms, "
            f"workers {1000 * self.workers / len(times):.1f} ms; load before: {load:.1f}"
            + "".join(f"; {each['name']}: {each['sent']} sent, {each['waiting']} waiting" for each in destinations)
        )
        return len(times) / self.seconds


def compare(name: str, new_database: Callable[[], str | None], uploads: list[bytes], with_alerts: bool) -> list[float]:
    with ExitStack() as stack:
        setups: dict[str, list[str]] = {name: []}
        if with_alerts:
            stuck, sound = (stack.enter_context(import_module("server.receivers").receiving()) for _ in range(2))
            stuck.answer = stuck.hang
            setups[f"{name}, with a webhook that hangs"] = ["--webhook", stuck.url]
            setups[f"{name}, with a webhook and scores"] = ["--webhook", sound.url, "--scores-endpoint", sound.url]
        serve = import_module("servers").running_server
        runs = [
            Run(label, stack.enter_context(serve(new_database(), "--rate-limit", "1000000", *options)))
            for label, options in setups.items()
        ]
        for run in runs:
            post_all(run.server, uploads[:WARM_UP])
        load, turn = os.getloadavg()[0], TURN if with_alerts else len(uploads)
        for start in range(WARM_UP, len(uploads), turn):
            for run in runs:
                run.take(uploads[start : start + turn])
        return [run.report(load) for run in runs]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder that holds the corpus")
    parser.add_argument("--sessions", type=int, default=3000)
    parser.add_argument("--alerts", action="store_true", help="compare with servers that send alerts and scores")
    options = parser.parse_args()
    sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))  # for its servers
    sessions = office_sessions(options.shared / "corpus")
    sessions = list(map(with_a_lie, sessions)) if options.alerts else sessions
    uploads = list(islice(bodies(sessions), WARM_UP + options.sessions))
    size = sum(map(len, uploads)) / len(uploads) / 1000
    print(f"{options.sessions} uploads of {len(sessions)} different sessions, {size:.1f} kB on average")
    rates = compare("SQLite", lambda: None, uploads, options.alerts)
    with import_module("postgres").running_postgres() as new_database:
        rates += compare("PostgreSQL", new_database, uploads, options.alerts)
    return int(min(rates) < TARGET)


if __name__ == "__main__":
    sys.exit(main())
