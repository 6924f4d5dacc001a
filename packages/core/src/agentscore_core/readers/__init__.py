"""Reads logs into sessions. The format is detected from the content, unless it is named."""

from typing import TYPE_CHECKING

from agentscore_core.support.lazy import lazy_names

if TYPE_CHECKING:
    from agentscore_core.readers.formats.table import format_named
    from agentscore_core.readers.io.discovery import find_logs
    from agentscore_core.readers.io.loading import load_sessions, read_file, read_stream
    from agentscore_core.readers.memory import session_from_messages
else:  # Live traffic needs a few of the formats, and must not wait for the rest.
    __getattr__, __dir__ = lazy_names(
        __name__,
        {
            "formats.table": "format_named",
            "io.discovery": "find_logs",
            "io.loading": "load_sessions read_file read_stream",
            "memory": "session_from_messages",
        },
    )

__all__ = ["find_logs", "format_named", "load_sessions", "read_file", "read_stream", "session_from_messages"]
