"""`agentscore serve`: run the dashboard."""

import os
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from agentscore_cli.exits import CommandError
from agentscore_cli.inputs.options import ConfigFile

if TYPE_CHECKING:
    from socket import socket

    from agentscore_server.store.database import Database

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


def serve(
    host: Host = "127.0.0.1",
    port: Port = 8787,
    database_url: DatabaseUrl = None,
    public_url: PublicUrl = None,
    config_file: ConfigFile = None,
    workers: Workers = None,
    max_body_mb: MaxBody = 16,
    rate_limit: RateLimit = 12_000,
) -> None:
    """Run the dashboard and its API.

    The first start prints an admin key. Ctrl-C or SIGTERM stops it, once the requests in hand are answered.
    """
    from agentscore_cli.inputs.settings import load_settings
    from agentscore_server.app import create_app
    from agentscore_server.running import run, url_of
    from agentscore_server.settings import Settings
    from agentscore_server.store.database import DatabaseError, cause_of
    from agentscore_server.store.outages import OUTAGES

    settings = Settings(
        database_url=database_url,
        public_url=_checked(public_url) if public_url else None,
        config=load_settings(config_file),
        max_body_bytes=max_body_mb * 2**20,
        requests_per_minute=rate_limit,
        workers=workers,
    )
    with _listen(host, port) as listener:
        try:
            app = create_app(settings)
            run(app, listener, lambda: _announce(url_of(listener), app.state.database))
        except (DatabaseError, *OUTAGES) as error:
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


def _announce(url: str, database: "Database") -> None:
    from agentscore_cli.terminal.screen import Screen
    from agentscore_core.support.http_facts import is_loopback
    from agentscore_server.store.keys import create_first_key

    if not is_loopback(url):
        warning = "other machines can reach this server, and it speaks plain HTTP; put a TLS proxy in front of it"
        Screen(sys.stderr).line(("warning: ", "bold yellow"), warning)
    typer.echo(f"Database: {database.name}")
    if key := create_first_key(database):
        typer.echo(f"Admin key, shown only this once: {key}")
    typer.echo(f"Listening on {url}")
