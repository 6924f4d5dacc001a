from contextlib import contextmanager

import pytest

from agentscore_server.alerts import sender
from agentscore_server.alerts.scores import Scores
from server.receivers import receiving
from servers import in_process


@pytest.fixture(autouse=True)
def _quickly(monkeypatch):
    monkeypatch.setattr(sender, "POLL_SECONDS", 0.01)
    monkeypatch.setattr(sender, "FIRST_RETRY_SECONDS", 0.01)
    monkeypatch.setattr(Scores, "spacing", 0.01)


@pytest.fixture
def hook():
    with receiving() as receiver:
        yield receiver


@pytest.fixture
def serving(workers, tmp_path):
    """Starts a server with these webhooks, on one SQLite file unless it is given a database."""

    @contextmanager
    def start(*urls, key=None, **settings):
        defaults = {"database_url": f"sqlite:///{tmp_path}/server.sqlite", "webhooks_per_minute": 60_000}
        with in_process(workers, webhooks=urls, **defaults | settings) as client:
            if key:
                client.headers["Authorization"] = f"Bearer {key}"
            yield client

    return start
