"""What runs in the server's worker processes, around each call."""

import gc
import traceback
from collections.abc import Callable
from typing import Any

from agentscore_core.readers.io.records import FormatError


def prepare() -> None:
    import agentscore_server.uploads  # noqa: F401

    gc.freeze()


def outcome(function: Callable[..., Any], *arguments: Any) -> tuple[Any, str | None]:
    """The value, or else a description of the failure. A refusal of the input is raised."""
    try:
        return function(*arguments), None
    except FormatError:
        raise
    except Exception as error:
        return None, describe(error)


def describe(error: BaseException) -> str:
    """Its type and where it arose. Its message is left out, since that may quote a session."""
    places = [f"{frame.filename}:{frame.lineno}" for frame in traceback.extract_tb(error.__traceback__)[-3:]]
    return " at ".join([type(error).__name__, ", from ".join(reversed(places))])
