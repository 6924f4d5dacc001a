"""The dashboard's database, for the commands that open it themselves."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy.exc import SQLAlchemyError

from agentscore_cli.exits import CommandError
from agentscore_server.store.database import Database, DatabaseError, cause_of


@contextmanager
def open_database(url: str | None) -> Iterator[Database]:
    try:
        database = Database(url)
    except DatabaseError as error:
        raise CommandError(str(error)) from None
    try:
        with database:
            yield database
    except SQLAlchemyError as error:
        raise CommandError(f"{database.name}: {cause_of(error)}") from None
