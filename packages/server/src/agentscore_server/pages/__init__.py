"""The dashboard's pages, rendered on the server."""

from fastapi import FastAPI

from agentscore_server.pages import agents, assets, drift, findings, listing, login, session
from agentscore_server.pages.rendering import answer_unrouted


def add_pages(app: FastAPI) -> None:
    for routes in agents, listing, session, findings, drift, login, assets:
        app.include_router(routes.router, include_in_schema=False)
    for status in 404, 405:
        app.add_exception_handler(status, answer_unrouted)
