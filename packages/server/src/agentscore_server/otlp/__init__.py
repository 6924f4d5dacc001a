"""The OTLP/HTTP receiver: it stores spans and log records, and later scores them as sessions."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fastapi import FastAPI


def add_receiver(app: "FastAPI") -> None:
    # Workers and the store import from this package too, and need no web framework.
    from agentscore_server.otlp.routes import router

    app.include_router(router)
