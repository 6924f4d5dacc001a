"""`agentscore keys`: the keys that the dashboard accepts."""

import sys
from enum import StrEnum, auto
from typing import TYPE_CHECKING, Annotated, cast

import typer

from agentscore_cli.commands.serve import DatabaseUrl
from agentscore_cli.exits import CommandError

if TYPE_CHECKING:
    from agentscore_server.store import keys as store

keys = typer.Typer(
    name="keys",
    help="Make, list and revoke the dashboard's keys. These commands open its database.",
    no_args_is_help=True,
    rich_markup_mode=None,
)


class Scope(StrEnum):
    INGEST = auto()
    READ = auto()
    ADMIN = auto()


_ALLOWS = {
    Scope.INGEST: "send sessions, but not read or delete any",
    Scope.READ: "log in and read sessions, but not send or delete any",
    Scope.ADMIN: "send, read and delete sessions",
}

Name = Annotated[str, typer.Argument(metavar="NAME", help="The key's name.")]
ScopeName = Annotated[
    Scope,
    typer.Option(
        "--scope", metavar="SCOPE", case_sensitive=False, help="ingest (send), read, or admin (both, delete, dismiss)."
    ),
]


@keys.command()
def create(name: Name, scope: ScopeName = Scope.INGEST, database_url: DatabaseUrl = None) -> None:
    """Make a key, and print it. Only its hash is kept."""
    from agentscore_cli.inputs.database import open_database
    from agentscore_cli.terminal.screen import Screen
    from agentscore_server.store.keys import create_key, list_keys

    with open_database(database_url) as database:
        has_admin = any(key.scope == "admin" and not key.revoked_at for key in list_keys(database))
        try:
            typer.echo(create_key(database, name, cast("store.Scope", scope.value)))
        except ValueError as error:
            raise CommandError(str(error)) from None
    stderr = Screen(sys.stderr)
    stderr.line(f"This key is shown only once. It can {_ALLOWS[scope]}.")
    stderr.line(("Database: ", "dim"), database.name)
    if not has_admin and scope is not Scope.ADMIN:
        stderr.line(("note: ", "bold"), "it has no admin key; `agentscore keys create admin --scope admin` makes one")


@keys.command("list")
def list_(database_url: DatabaseUrl = None) -> None:
    """List the keys, each with its scope and first characters. Days are in UTC."""
    from agentscore_cli.inputs.database import open_database
    from agentscore_cli.terminal.screen import Screen, padded
    from agentscore_server.store.keys import list_keys

    with open_database(database_url) as database:
        found = list_keys(database)
    screen = Screen(sys.stdout)
    if not found:
        screen.line(f"{database.name} has no keys. `agentscore keys create NAME` makes one.")
        return
    rows = [[screen.text((word, "bold")) for word in ("Name", "Scope", "Key", "Created", "Revoked")]]
    rows += [list(map(screen.text, _cells(key))) for key in found]
    widths = [max(cell.cell_len for cell in column) for column in zip(*rows, strict=True)]
    screen.show(screen.text("  ").join(map(padded, row, widths)) for row in rows)


@keys.command()
def revoke(name: Name, database_url: DatabaseUrl = None) -> None:
    """End a key and its logins, at once. The sessions that it sent are kept."""
    from agentscore_cli.inputs.database import open_database
    from agentscore_cli.terminal.screen import Screen
    from agentscore_core.secrets.masking import mask
    from agentscore_server.store.keys import revoke_key

    with open_database(database_url) as database:
        if not revoke_key(database, name):
            raise CommandError(
                f"{database.name} has no key named '{name}' in use", "`agentscore keys list` names them."
            )
    Screen(sys.stdout).line(f"Revoked {mask(name)}.")


def _cells(key: "store.Key") -> list[str]:
    days = [f"{moment:%Y-%m-%d}" if moment else "" for moment in (key.created_at, key.revoked_at)]
    return [key.name, key.scope, f"{key.prefix}***", *days]
