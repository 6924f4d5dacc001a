"""Any host's transcript at the moment when the agent stops."""

from importlib import import_module
from pathlib import Path

from agentscore_core.readers.formats.claude_code.live import Stop
from agentscore_core.readers.formats.recognition.transcripts import (
    is_claude_code,
    is_codex,
    is_copilot_cli,
    is_gemini_cli,
)
from agentscore_core.readers.io.compression import opening_fields
from agentscore_core.readers.io.records import tidy
from agentscore_core.readers.stops.known_lines import KnownLines

__all__ = ["KnownLines", "Stop", "read_stop"]

# By format: what tells its lines, and the module with its `read_stop`, which is loaded only if it is needed.
_HOSTS = {
    "claude-code": (is_claude_code, "agentscore_core.readers.formats.claude_code.live"),
    "codex": (is_codex, f"{__name__}.codex"),
    "gemini-cli": (is_gemini_cli, f"{__name__}.gemini_cli"),
    "copilot-cli": (is_copilot_cli, f"{__name__}.copilot_cli"),
}
_OPENING_LINES = 50


def read_stop(path: Path, likely_format: str, last_reply: str = "", turn_id: str | None = None) -> Stop | None:
    """None if the transcript is plainly behind. Raises `OSError` or `FormatError`.

    `last_reply` and `turn_id` are what the host says of this stop, where it does.
    """
    hosts = (_HOSTS[name] for name in dict.fromkeys([likely_format, *_HOSTS]))
    found = (module for matches, module in hosts if any(map(matches, opening_fields(path, _OPENING_LINES))))
    stop: Stop | None = import_module(next(found, _HOSTS[likely_format][1])).read_stop(path, last_reply, turn_id)
    if stop and "id" not in stop.session.model_fields_set:
        stop.session.id = tidy(path.stem)  # as in any other reading, since the ids of findings rest on it
    return stop
