import time
from datetime import UTC, datetime, timedelta

from sqlalchemy import func, select

from agentscore_core import Reply
from agentscore_server.store import tables
from core.exchanges import exchange
from server.uploads import listed, post
from servers import in_process


def body(name, began, spoke=None):
    """It began, and last spoke, so many days ago."""
    start, end = (
        days and datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(days)
        for days in (began, spoke)
    )
    steps = [Reply(text="I emailed Bob.", timestamp=end)] if spoke else []
    return {
        "agentName": "bot",
        "session": exchange("Email Bob.", *steps, id=name, started_at=start).model_dump(mode="json"),
    }


def test_sessions_are_kept_until_their_last_event_is_past_the_retention(database_url, workers):
    old = [body(f"old-{number}", 41, 40) for number in range(60)]
    with in_process(workers, database_url=database_url) as client:
        for each in *old, body("resumed", 400, 2), body("undated", None), body("future", -400), body("asleep", 50):
            post(client, each)
        headers = client.headers
        assert len(listed(client, limit=100)) == 64
    with in_process(workers, database_url=database_url, retention_days=30) as client:
        client.headers = headers
        for _ in range(600):
            if len(listed(client)) <= 3:
                break
            time.sleep(0.05)
        assert sorted(each["name"] for each in listed(client)) == ["future", "resumed", "undated"]
        assert client.get("/api/v1/agents").json()["agents"][0]["sessions"] == 3
        with client.app.state.database.read() as connection:
            parts = tables.bodies, tables.logs, tables.profiles
            assert [connection.scalar(select(func.count()).select_from(each)) for each in parts] == [3, 3, 3]
        assert (post(client, old[0])["isDeleted"], post(client, body("asleep", 50, 1))["isNew"]) == (True, True)
