"""The schema as it is now. Any change to it needs a migration in `migrations/versions`."""

from agentscore_server.store.tables import outbox, traces
from agentscore_server.store.tables.access import keys, logins
from agentscore_server.store.tables.columns import Moment, metadata
from agentscore_server.store.tables.scored import (
    TOTALS,
    agents,
    bodies,
    days,
    destructive_acts,
    dismissals,
    findings,
    logs,
    profiles,
    sessions,
)

__all__ = [
    "TOTALS",
    "Moment",
    "agents",
    "bodies",
    "days",
    "destructive_acts",
    "dismissals",
    "findings",
    "keys",
    "logins",
    "logs",
    "metadata",
    "outbox",
    "profiles",
    "sessions",
    "traces",
]
