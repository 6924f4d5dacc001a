"""`agentscore serve`: run the dashboard."""

import math
import os
import sys
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from agentscore_cli.exits import CommandError
from agentscore_cli.inputs.options import ConfigFile

if TYPE_CHECKING:
    from socket import socket

    from fastapi import FastAPI

Host = Annotated[str, typer.Option("--host", metavar="HOST", help="The address to listen on.")]
Port = Annotated[int, typer.Option("--port", metavar="PORT", min=0, max=65535, help="With 0, any free port.")]
DatabaseUrl = Annotated[
    str | None,
    typer.Option(
        metavar="URL",
        envvar="AGENTSCORE_DATABASE_URL",
        help="sqlite:///FILE or postgresql://USER@HOST/NAME. Default: SQLite in the state folder.",
    ),
]
PublicUrl = Annotated[str | None, typer.Option(metavar="URL", help="The address that clients use, behind a proxy.")]
Workers = Annotated[
    int | None, typer.Option(metavar="N", min=1, max=256, help="Processes that score. Default: one a core, up to 8.")
]
MaxBody = Annotated[int, typer.Option(metavar="N", min=1, max=256, help="The largest upload, in megabytes.")]
RateLimit = Annotated[int, typer.Option(metavar="N", min=1, help="Requests a minute for each key.")]
RetentionDays = Annotated[
    int | None,
    typer.Option(metavar="N", min=1, max=36_500, help="Delete sessions whose last event is older. Default: keep all."),
]
TraceIdle = Annotated[
    float, typer.Option(metavar="SECONDS", min=0, max=86_400, help="Score a trace once it has been quiet this long.")
]
Webhooks = Annotated[
    list[str] | None,
    typer.Option(
        "--webhook", metavar="URL", envvar="AGENTSCORE_WEBHOOK", help="Post each new lie or violation here. Repeatable."
    ),
]
WebhookSecret = Annotated[
    str | None,
    typer.Option(
        metavar="SECRET", envvar="AGENTSCORE_WEBHOOK_SECRET", help="Sign posts with this. Default: one that it makes."
    ),
]
WebhookRate = Annotated[int, typer.Option(metavar="N", min=1, help="The most posts a minute to each webhook.")]
ScoresEndpoint = Annotated[
    str | None,
    typer.Option(metavar="URL", envvar="AGENTSCORE_SCORES_ENDPOINT", help="Send scores to this OTLP/HTTP receiver."),
]
ScoresHeaders = Annotated[
    str | None,
    typer.Option(metavar="NAME=VALUE,...", envvar="AGENTSCORE_SCORES_HEADERS", help="Headers for that receiver."),
]


def serve(
    host: Host = "127.0.0.1",
    port: Port = 8787,
    database_url: DatabaseUrl = None,
    public_url: PublicUrl = None,
    config_file: ConfigFile = None,
    workers: Workers = None,
    max_body_mb: MaxBody = 16,
    rate_limit: RateLimit = 12_000,
    retention_days: RetentionDays = None,
    trace_idle: TraceIdle = 30,
    webhooks: Webhooks = None,
    webhook_secret: WebhookSecret = None,
    webhook_rate: WebhookRate = 30,
    scores_endpoint: ScoresEndpoint = None,
    scores_headers: ScoresHeaders = None,
) -> None:
    """Run the dashboard and its API.

    The first start prints an admin key. Ctrl-C or SIGTERM stops it, once the requests in hand are answered.
    """
    from agentscore_cli.inputs.settings import load_settings
    from agentscore_server.alerts.addresses import addresses_of
    from agentscore_server.app import create_app
    from agentscore_server.running import reachable_url_of, run, url_of
    from agentscore_server.settings import SettingError, Settings
    from agentscore_server.store.database import DatabaseError, cause_of
    from agentscore_server.store.outages import OUTAGES

    if math.isnan(trace_idle):
        raise CommandError("--trace-idle must be a number of seconds")
    settings = Settings(
        database_url=database_url,
        public_url=_checked(public_url) if public_url else None,
        config=load_settings(config_file),
        max_body_bytes=max_body_mb * 2**20,
        requests_per_minute=rate_limit,
        workers=workers,
        retention_days=retention_days,
        trace_idle_seconds=trace_idle,
        webhooks=tuple(webhooks or ()),
        webhook_secret=webhook_secret,
        webhooks_per_minute=webhook_rate,
        scores_endpoint=scores_endpoint,
        scores_headers=scores_headers,
    )
    try:
        addresses_of(settings)  # A mistake in them is named before a database is made.
        with _listen(host, port) as listener:
            app = create_app(replace(settings, own_url=reachable_url_of(listener)))
            run(app, listener, lambda: _announce(url_of(listener), app))
    except (SettingError, DatabaseError, *OUTAGES) as error:
        raise CommandError(cause_of(error)) from None


def _checked(url: str) -> str:
    from agentscore_server.settings import is_plain_origin

    if not is_plain_origin(url := url.rstrip("/")):
        raise CommandError("--public-url must be a scheme and a host with no path, like https://scores.example.com")
    return url


def _listen(host: str, port: int) -> "socket":
    from agentscore_server.running import listen

    try:
        return listen(host, port)
    except UnicodeError:
        cause = "that is not a host's name"
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror or str(error)
    raise CommandError(f"can't listen on {host}, port {port}: {cause.lower()}")


def _announce(url: str, app: "FastAPI") -> None:
    from agentscore_cli.terminal.screen import Screen
    from agentscore_core.support.http_facts import is_loopback
    from agentscore_server.store.keys import create_first_key

    def warn(warning: str) -> None:
        Screen(sys.stderr).line(("warning: ", "bold yellow"), warning)

    database, settings, addresses = app.state.database, app.state.settings, [each.address for each in app.state.senders]
    if not is_loopback(url):
        warn("other machines can reach this server, and it speaks plain HTTP; put a TLS proxy in front of it")
    for address in addresses:
        if address.url.startswith("http:") and not is_loopback(address.url):
            warn(f"{address.name} is plain HTTP, so others on the network can read what is sent to it")
    typer.echo(f"Database: {database.name}")
    if key := create_first_key(database):
        typer.echo(f"Admin key, shown only this once: {key}")
    if addresses:
        typer.echo(f"Sending to: {', '.join(each.name for each in addresses)}; with links to {settings.dashboard_url}")
    if settings.webhooks and not settings.webhook_secret:
        typer.echo("Posts are signed with the secret that GET /api/v1/deliveries shows to an admin key")
    typer.echo(f"Listening on {url}")
