"""Which of a database's errors are about its state, and may pass, and not about what was asked of it."""

from sqlalchemy.engine import ExceptionContext
from sqlalchemy.exc import InterfaceError, OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeout

OUTAGES = (OperationalError, InterfaceError, PoolTimeout)  # unreachable, locked, full or read-only
_READ_ONLY = "25006"
_NO_PRIVILEGE = "42501"  # Some hosts take away the right to write from a database that is over its quota.


class ReadOnly(OperationalError):
    """It answers, but takes no writes."""


def is_read_only(error: BaseException) -> bool:
    """For the driver's own error."""
    return getattr(error, "sqlstate", None) == _READ_ONLY or sqlite_says(error, "SQLITE_READONLY")


def sqlite_says(error: BaseException | None, code: str) -> bool:
    return str(getattr(error, "sqlite_errorname", "")).startswith(code)


def as_outage(context: ExceptionContext) -> OperationalError | None:
    """An engine's `handle_error`, for the outages that a driver files under other errors."""
    error = context.original_exception
    if is_read_only(error):
        # A connection stays with its standby, or its setting, so the pool is renewed. Not SQLite's in this way,
        # which would leave the cursor open, and its lock held.
        context.is_disconnect = context.dialect.name != "sqlite"
        return ReadOnly(None, None, error)
    is_missed = context.sqlalchemy_exception is not None and not isinstance(context.sqlalchemy_exception, OUTAGES)
    if is_missed and not context.is_pre_ping and (context.is_disconnect or _lacks_privilege(error)):
        return OperationalError(None, None, error)
    return None


def _lacks_privilege(error: BaseException) -> bool:
    return getattr(error, "sqlstate", None) == _NO_PRIVILEGE
