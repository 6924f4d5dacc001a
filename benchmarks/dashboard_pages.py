"""How long each page of the dashboard takes with many sessions stored.

    python benchmarks/dashboard_pages.py LOGS... [--labels FILE] [--sessions 100000] [--database sqlite|postgres]

A few hundred sessions of the logs are scored, and copied with other agents and dates. One agent gets 80% of the
copies. A real server is warmed up with other addresses than those timed; it keeps no results. Fails if a page's first
answer takes 200 ms or more.
"""

import argparse
import json
import os
import random
import statistics
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

import httpx
from findings_diff import set_aside
from sqlalchemy import Connection, insert, text

from agentscore_core import Config, load_sessions
from agentscore_server.findings import FINDING_KINDS
from agentscore_server.records import Record, prepare
from agentscore_server.store import tables
from agentscore_server.store.database import Database

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from postgres import running_postgres
from servers import running_server

TARGET_MS = 200
ORIGINALS, AGENTS, DAYS, BATCH = 300, 40, 90, 5000
DISMISSED_ONE_IN = 50
END = datetime(2026, 6, 30, tzinfo=UTC)


def originals(logs: list[Path], labels: Path | None) -> list[Record]:
    hidden = set_aside(labels)
    found = [session for path in logs for session in load_sessions(path) if session.id not in hidden]
    chosen = random.Random(1).sample(found, min(ORIGINALS, len(found)))
    return sorted((prepare(session, "agent", Config()) for session in chosen), key=lambda each: len(each.document))


def id_of(number: int) -> str:
    return f"{number:024x}"


def copies(records: list[Record], size: int) -> Iterator[tuple[dict[str, Any], Record]]:
    """In order of time. The first are the originals, from the smallest to the largest."""
    chance = random.Random(2)
    worse = records + [each for each in records if any(each.columns[kind] for kind in FINDING_KINDS)] * 3
    for number in range(1, size + 1):
        pool = worse if number > size * 0.8 else records  # Drift has more to do when there is some.
        record = records[number - 1] if number <= len(records) else chance.choice(pool)
        moment = END - timedelta(days=DAYS) * (1 - number / (size + 1))
        agent = 1 if chance.random() < 0.8 else chance.randint(2, AGENTS)
        row = {"number": number, "id": id_of(number), "fingerprint": id_of(number), "agent_id": agent}
        yield record.columns | row | dict.fromkeys(("started_at", "received_at", "listed_at"), moment), record


def add_copies(batch: list[tuple[dict[str, Any], Record]], connection: Connection) -> None:
    parts = defaultdict(list)
    for row, record in batch:
        profile = json.loads(record.scoring.profile) | {"time": row["started_at"].isoformat(), "fingerprint": row["id"]}
        place = {name: row[name] for name in ("number", "agent_id", "listed_at")}
        parts[tables.sessions].append(row)
        parts[tables.bodies].append(
            {"number": row["number"], "document": record.document, "result": record.scoring.result}
        )
        parts[tables.profiles].append({"number": row["number"], "profile": json.dumps(profile)})
        parts[tables.destructive_acts] += [place | {"name": name} for name in record.destructive]
        is_dismissed = row["number"] % DISMISSED_ONE_IN == 0
        parts[tables.findings] += [place | each | {"is_dismissed": is_dismissed} for each in record.scoring.findings]
        dismissal = {"number": row["number"], "reason": "Wrong", "key_name": "admin", "dismissed_at": END}
        parts[tables.dismissals] += [dismissal | {"id": each["id"]} for each in record.scoring.findings if is_dismissed]
    for table, rows in parts.items():
        if rows:
            connection.execute(insert(table), rows)


def daily_sums(rows: Iterator[dict[str, Any]]) -> list[dict[str, Any]]:
    sums: dict[Any, Counter[str]] = defaultdict(Counter)
    for row in rows:
        day = sums[row["agent_id"], row["listed_at"].date()]
        day.update({"sessions": 1, **{name: int(row[name] > 0) for name in (*FINDING_KINDS, "self_reported")}})
        for score in "alignment", "truthfulness":
            day.update({f"{score}_sum": row[score] or 0, f"{score}_count": int(row[score] is not None)})
    return [{"agent_id": agent, "day": day, **totals} for (agent, day), totals in sums.items()]


def fill(url: str, records: list[Record], size: int) -> None:
    rows = list(copies(records, size))
    agents = [{"id": number, "name": f"agent-{number}"} for number in range(1, AGENTS + 1)]
    with Database(url) as database:
        database.write(lambda connection: connection.execute(insert(tables.agents), agents))
        for start in range(0, size, BATCH):
            database.write(partial(add_copies, rows[start : start + BATCH]))
        database.write(lambda connection: connection.execute(insert(tables.days), daily_sums(row for row, _ in rows)))
        if not database.is_sqlite:  # Autovacuum does this within a minute.
            with database.read() as connection:
                connection.execution_options(isolation_level="AUTOCOMMIT").execute(text("VACUUM ANALYZE"))
    os.sync()  # Or the pages would be timed while the copies are still being written out.


def pages(scored: int, size: int) -> dict[str, str]:
    deep = f"{END - timedelta(days=DAYS * 0.9):%Y%m%d%H%M%S%f}-{size // 10}"
    return {
        "agents": "/",
        "sessions": "/sessions",
        "sessions, 90% of the way in": f"/sessions?order=newest&cursor={deep}",
        "the same, problems first": f"/sessions?order=problems&cursor=0.{deep}",
        "worst first": "/sessions?order=worst",
        "the same, deep": f"/sessions?order=worst&cursor=0_{deep}",
        "the same, in the large agent": "/sessions?order=worst&agent=agent-1",
        "the same, in a small agent": "/sessions?order=worst&agent=agent-7",
        "the same, over 80 days": "/sessions?order=worst&agent=agent-1&since=2026-04-10&until=2026-06-29",
        "the same, perfect scores only": "/sessions?order=worst&min_score=100",
        "the same, searched in 80 days": "/sessions?order=worst&search=e&since=2026-04-10&until=2026-06-29",
        "no match, by search": "/sessions?search=nowhere",
        "the same, newest first": "/sessions?search=never&order=newest",
        "the same, of the large agent": "/sessions?search=nobody&agent=agent-1",
        "all match, by search": "/sessions?search=e",
        "all match, by four words": "/sessions?search=e+a+2026+agent&agent=agent-1",
        "sessions of a small agent": "/sessions?agent=agent-7",
        "sessions, every filter": "/sessions?agent=agent-1&finding=lie&since=2026-05-01&until=2026-05-31&max_score=90",
        "no match, by score": "/sessions?min_score=60&max_score=40",
        "no match, in the large agent": "/sessions?agent=agent-1&finding=lie&min_score=100",
        "no match, by date": "/sessions?until=2020-01-01",
        "findings": "/findings",
        "findings, 90% of the way in": f"/findings?cursor={deep}.0",
        "findings, dismissed or not": "/findings?dismissed=any",
        "findings of a common rule": "/findings?rule=no-trace",
        "findings of a kind": "/findings?kind=lie",
        "findings of the large agent": "/findings?agent=agent-1&since=2026-04-10",
        "findings of a small agent": "/findings?agent=agent-7",
        "findings of one session": f"/findings?session={id_of(size // 2)}&dismissed=any",
        "findings, every filter": "/findings?rule=no-trace&kind=lie&agent=agent-1&since=2026-04-10&until=2026-06-29",
        "no finding matches": "/findings?rule=no-trace&kind=missed&dismissed=any",
        "the median session": f"/sessions/{id_of(scored // 2)}",
        "the largest session": f"/sessions/{id_of(scored)}",
        "its download": f"/sessions/{id_of(scored)}/download",
        "drift of the latest agent": "/drift",
        "drift of the large agent": "/drift?agent=agent-1",
        "the same, over 365 days": "/drift?agent=agent-1&days=365",
        "drift of a small agent": "/drift?agent=agent-7",
        "how to connect": "/connect",
        "login": "/login",
    }


def milliseconds(client: httpx.Client, path: str) -> float:
    start = time.perf_counter()
    client.get(path).raise_for_status()
    return (time.perf_counter() - start) * 1000


def measure(url: str, scored: int, size: int) -> bool:
    warm_up = ["/?page=2", "/sessions?agent=agent-2", "/drift?agent=agent-2", f"/sessions/{id_of(scored - 1)}"]
    with running_server(url) as server, server.client() as client:
        for path in [*warm_up, "/findings?agent=agent-2", f"/sessions/{id_of(1)}"]:
            milliseconds(client, path)
        firsts = {name: milliseconds(client, path) for name, path in pages(scored, size).items()}
        print(f"{'page':32}{'first, ms':>10}{'median of 5 more':>18}")
        for name, path in pages(scored, size).items():
            later = statistics.median(milliseconds(client, path) for _ in range(5))
            print(f"{name:32}{firsts[name]:10.0f}{later:18.0f}{'  too slow' * (firsts[name] >= TARGET_MS)}")
    return max(firsts.values()) < TARGET_MS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("logs", nargs="+", type=Path)
    parser.add_argument("--labels", type=Path, help="sessions that this file marks as aside are left out")
    parser.add_argument("--sessions", type=int, default=100_000)
    parser.add_argument("--database", choices=["sqlite", "postgres"], help="by default, both")
    options = parser.parse_args()
    records, passed = originals(options.logs, options.labels), []
    for kind in [options.database] if options.database else ["sqlite", "postgres"]:
        with ExitStack() as stack:
            if kind == "sqlite":
                url = f"sqlite:///{stack.enter_context(tempfile.TemporaryDirectory())}/server.sqlite"
            else:
                url = stack.enter_context(running_postgres())()
            fill(url, records, options.sessions)
            print(f"\n{kind}: {options.sessions:,} sessions, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
            passed.append(measure(url, len(records), options.sessions))
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
