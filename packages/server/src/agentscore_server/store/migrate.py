"""Bringing the schema up to date."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, inspect, text

from agentscore_server.store.tables import metadata

# Not Alembic's default name, which another application in the same database may use.
VERSION_TABLE = "agentscore_version"
_LOCK = 0x6167656E74  # any number, the same for every replica


class SchemaError(Exception):
    """The schema is not one that this release can bring up to date."""


def is_current(connection: Connection) -> bool:
    """It only reads."""
    return _revision(connection) == _known(_config(connection))[0]


def migrate(connection: Connection) -> None:
    """In the caller's transaction, so it happens whole or not at all. Replicas that start together take turns."""
    if connection.dialect.name == "postgresql":
        connection.execute(text("SELECT pg_advisory_xact_lock(:lock)"), {"lock": _LOCK})
    config = _config(connection)
    known, current = _known(config), _revision(connection)
    if current is None and (taken := sorted(metadata.tables.keys() & inspect(connection).get_table_names())):
        raise SchemaError(f"it has another application's table '{taken[0]}'; give AgentScore a database of its own")
    if current not in (None, *known):
        raise SchemaError(f"a newer AgentScore wrote it (schema {current}); upgrade this one")
    if current != known[0]:
        command.upgrade(config, "head")


def _config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    return config


def _known(config: Config) -> list[str]:
    """The newest first."""
    return [script.revision for script in ScriptDirectory.from_config(config).walk_revisions()]


def _revision(connection: Connection) -> str | None:
    return MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE}).get_current_revision()
