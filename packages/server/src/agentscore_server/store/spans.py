"""Storing a request's spans or log records: each once, under its trace, and that under its conversation."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, Table, bindparam, delete, func, insert, select, union, update

from agentscore_server.otlp.parts import Part
from agentscore_server.store.assembled import deleted_among
from agentscore_server.store.conversations import lock_owners, reopen, vacate
from agentscore_server.store.database import Database
from agentscore_server.store.tables.traces import conversations, secret_prints, spans, traces

MOST_ITEMS = 50_000  # in a conversation
MOST_BYTES = 64 * 2**20
_TRACES_AT_ONCE = 500

_TRACES = select(traces).where(traces.c.id.in_(bindparam("ids")))
_CONVERSATIONS = (
    select(
        *conversations.c["id", "is_full"], *(func.sum(traces.c[name]).label(name) for name in ("item_count", "size"))
    )
    .outerjoin(traces, traces.c.conversation == conversations.c.id)
    .where(conversations.c.id.in_(bindparam("ids")))
    .group_by(*conversations.c["id", "is_full"])
)
_CHANGE_TRACE = update(traces).where(traces.c.id == bindparam("trace"))
_HASHES = union(
    select(secret_prints.c.conversation, secret_prints.c.id).where(
        secret_prints.c.conversation.in_(bindparam("names"))
    ),
    select(traces.c.id, secret_prints.c.id)
    .join(secret_prints, secret_prints.c.conversation == traces.c.conversation)
    .where(traces.c.id.in_(bindparam("traces"))),
)


def other_hashes(database: Database, parts: list[Part]) -> list[set[str]]:
    """For each part, the hashes of the secrets that only the rest of its conversation gives away."""
    known: defaultdict[str, set[str]] = defaultdict(set)
    for part in parts:
        known[part.conversation] |= part.hashes
    with database.read() as connection:
        for some in _slices(parts):
            wanted = {"names": [part.conversation for part in some], "traces": [part.trace for part in some]}
            for holder, each in connection.execute(_HASHES, wanted):
                known[holder].add(each)
    return [(known[part.conversation] | known[part.trace]) - part.hashes for part in parts]


def add_parts(database: Database, owner: str, parts: list[Part]) -> Counter[str]:
    """Returns once they are on disk, with the number of items refused for each cause."""

    def work(connection: Connection) -> Counter[str]:
        lock_owners(connection, [owner])
        return sum((_Arrivals(connection, owner, some).store() for some in _slices(parts)), Counter())

    return database.write(work)


def _slices(parts: list[Part]) -> Iterator[list[Part]]:
    return (parts[start : start + _TRACES_AT_ONCE] for start in range(0, len(parts), _TRACES_AT_ONCE))


class _Arrivals:
    def __init__(self, connection: Connection, owner: str, parts: list[Part]) -> None:
        self._connection, self._owner, self._parts, self._now = connection, owner, parts, datetime.now(UTC)
        known = connection.execute(_TRACES, {"ids": [part.trace for part in parts]}).mappings().all()
        named = {part.conversation for part in parts} | {trace["conversation"] for trace in known}
        self._conversations = {
            row["id"]: {"is_full": row["is_full"], "item_count": row["item_count"] or 0, "size": row["size"] or 0}
            for row in connection.execute(_CONVERSATIONS, {"ids": list(named)}).mappings()
        }
        absent = named - self._conversations.keys()
        self._deleted = deleted_among(connection, absent) if absent else set()
        if expired := absent - self._deleted:  # or new, with no traces to forget
            connection.execute(delete(traces).where(traces.c.conversation.in_(expired)))
        self._known = {trace["id"]: dict(trace) for trace in known if trace["conversation"] not in expired}
        self._stored = {
            spans: self._present(
                spans, {item.id for part in parts if part.trace in self._known for item in part.items}
            ),
            secret_prints: self._present(secret_prints, None if any(part.hashes for part in parts) else set()),
        }
        self._rows: dict[Table, list[dict[str, Any]]] = {conversations: [], traces: [], spans: [], secret_prints: []}
        self._changed: list[dict[str, Any]] = []
        self._moves: list[tuple[str, str, str]] = []
        self._filled: set[str] = set()
        self._refused: Counter[str] = Counter()

    def store(self) -> Counter[str]:
        for part in self._parts:
            self._take(part)
        for table, rows in self._rows.items():
            if rows:
                self._connection.execute(insert(table), rows)
        if self._changed:
            self._connection.execute(_CHANGE_TRACE, self._changed)
        for trace, _, target in self._moves:
            for table in spans, secret_prints:
                move = delete(table) if target in self._deleted else update(table).values(conversation=target)
                self._connection.execute(move.where(table.c.trace == trace))
        for source in sorted({source for _, source, _ in self._moves}):
            vacate(self._connection, source)
        for each in sorted(self._filled):
            reopen(self._connection, each, is_full=True)
        return self._refused

    def _present(self, table: Table, ids: set[str] | None) -> set[tuple[str, str]]:
        if not self._known or ids == set():
            return set()
        query = select(*table.c["trace", "id"]).where(table.c.trace.in_(self._known))
        return {
            (trace, id) for trace, id in self._connection.execute(query.where(table.c.id.in_(ids)) if ids else query)
        }

    def _take(self, part: Part) -> None:
        old = self._known.get(part.trace)
        trace = dict(old or self._blank(part))
        if part.named_at < trace["named_at"] and trace["conversation"] not in self._deleted:
            trace |= {"conversation": part.conversation, "named_at": part.named_at}
        trace["has_work"] |= part.has_work
        is_moved = old is not None and old["conversation"] != trace["conversation"]
        if trace["conversation"] in self._deleted:
            self._refused["its session was deleted"] += len(part.items)
            trace |= {"is_kept": trace["has_work"], "waiting_since": None, "held_since": None}
        elif not self._add_items(part, trace, is_moved=is_moved):
            return
        if old is None:
            self._rows[traces].append(trace | {"id": part.trace})
            return
        del trace["id"]
        self._changed.append(trace | {"trace": part.trace})
        if is_moved:
            self._moves.append((part.trace, old["conversation"], trace["conversation"]))

    def _add_items(self, part: Part, trace: dict[str, Any], *, is_moved: bool) -> bool:
        """False if there is none to add. A copy leaves its trace as quiet as it was."""
        if not (items := [item for item in part.items if (part.trace, item.id) not in self._stored[spans]]):
            return False
        added = {"item_count": len(items), "size": sum(item.size for item in items)}
        if not self._make_room(trace["conversation"], {k: added[k] + is_moved * trace[k] for k in added}):
            limits = f"{MOST_ITEMS:,} spans and log records, or {MOST_BYTES / 2**20:g} MB"
            self._refused[f"a conversation may have up to {limits}"] += len(items)
            return False
        place = {"trace": part.trace, "conversation": trace["conversation"], "received_at": self._now}
        for number, item in enumerate(items, trace["item_count"]):
            self._rows[spans].append(place | {"id": item.id, "place": number, "body": item.body})
        new_hashes = (each for each in part.hashes if (part.trace, each) not in self._stored[secret_prints])
        self._rows[secret_prints] += (place | {"id": each} for each in new_hashes)
        trace |= {name: trace[name] + added[name] for name in added}
        trace |= {"seen_at": self._now, "started_at": min(trace["started_at"], part.started_at)}
        if trace["has_work"]:
            trace["waiting_since"] = trace["waiting_since"] or self._now
        return True

    def _make_room(self, identity: str, added: dict[str, int]) -> bool:
        conversation = self._conversations.get(identity, {"is_full": False, "item_count": 0, "size": 0})
        grown = {name: conversation[name] + added[name] for name in added}
        # Once it has refused a span it takes no smaller one, which would leave a gap.
        if conversation["is_full"] or grown["item_count"] > MOST_ITEMS or grown["size"] > MOST_BYTES:
            if not conversation["is_full"] and identity in self._conversations:
                self._filled.add(identity)
                conversation["is_full"] = True
            return False
        if identity not in self._conversations:
            self._rows[conversations].append({"id": identity, "owner": self._owner, "is_full": False, "failures": 0})
        self._conversations[identity] = conversation | grown
        return True

    def _blank(self, part: Part) -> dict[str, Any]:
        return {
            "conversation": part.conversation,
            "named_at": part.named_at,
            "started_at": part.started_at,
            "item_count": 0,
            "size": 0,
            "seen_at": self._now,
            "waiting_since": None,
            "held_since": None,
            **dict.fromkeys(("has_work", "is_kept", "is_left_out"), False),
        }
