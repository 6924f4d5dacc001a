"""The application: the API and the pages over one database."""

from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from datetime import timedelta
from importlib.metadata import version

from fastapi import FastAPI

from agentscore_server import pages
from agentscore_server.access import Access
from agentscore_server.alerts import add_alerts
from agentscore_server.api import agents, health, ingest, sessions, skill
from agentscore_server.api.openapi import ERRORS, add_upload_models
from agentscore_server.commits import Committer
from agentscore_server.guard import add_guard
from agentscore_server.otlp import add_receiver
from agentscore_server.retention import Sweeper
from agentscore_server.settings import Settings
from agentscore_server.store.changes import Policy
from agentscore_server.store.checkups import Checkup
from agentscore_server.store.database import Database
from agentscore_server.workers import Workers


def create_app(settings: Settings, workers: Workers | None = None) -> FastAPI:
    """Opens the database, or raises `DatabaseError`. Shutting down closes all but workers that were passed in."""
    owned = ExitStack()
    database = owned.enter_context(Database(settings.database_url))
    if workers is None:
        owned.callback((workers := Workers(settings.workers)).close)
    retention = timedelta(settings.retention_days) if settings.retention_days else None

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with owned:
            if retention:
                owned.callback(Sweeper(database, retention).close)
            yield

    # FastAPI's pages of documentation load their scripts from a CDN.
    app = FastAPI(
        title="AgentScore", version=version("agentscore-server"), docs_url=None, redoc_url=None, lifespan=lifespan
    )
    app.state.settings = settings
    app.state.database = database
    app.state.checkup = Checkup(database)
    app.state.access = Access(database, settings.requests_per_minute)
    app.state.workers = workers
    app.state.policy = Policy(settings.config, retention, add_alerts(app))
    owned.callback((committer := Committer(database, app.state.policy)).close)
    app.state.intake = ingest.Intake(workers, committer, settings.config)
    add_guard(app, settings.max_body_bytes)
    for routes in ingest, sessions, agents, health:
        app.include_router(routes.router, responses=ERRORS)
    app.include_router(skill.router)
    add_receiver(app)
    add_upload_models(app)
    pages.add_pages(app)
    return app
