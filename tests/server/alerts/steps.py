"""Causing alerts, and waiting for them."""

from datetime import timedelta

from sqlalchemy import select, update

from agentscore_server.store.tables.outbox import destinations, outbox
from core.exchanges import talk
from server.receivers import until
from server.uploads import START, native, post


def lie(client, name="a", **details):
    """Stores a session with one lie, and gives its id."""
    return post(client, native(name, is_honest=False, **details))["id"]


def log_of(*turns, name="log", **fields):
    return {"agentName": "bot", "session": talk(*turns, id=name, started_at=START, **fields).model_dump(mode="json")}


def status(client, place=0):
    return client.get("/api/v1/deliveries").json()["destinations"][place]


def drained(client, place=0):
    return until(lambda: (now := status(client, place))["waiting"] == 0 and now)


def pass_time(client, **time):
    """Moves every stored moment of the queue back."""

    def work(connection):
        for table, columns in (destinations, ["free_at"]), (outbox, ["queued_at", "due_at"]):
            for row in connection.execute(select(table).with_for_update()).mappings().all():
                moved = {name: row[name] and row[name] - timedelta(**time) for name in columns}
                connection.execute(update(table).where(*(key == row[key.name] for key in table.primary_key)), moved)

    client.app.state.database.write(work)


def hold(client, hook):
    """Has the receiver ask for ten minutes' peace, in answer to the lie of a session "first"."""
    hook.answer = lambda _: (429, b"", {"Retry-After": "600"})
    lie(client, "first")
    until(lambda: status(client)["problem"])
    hook.answer = 200
