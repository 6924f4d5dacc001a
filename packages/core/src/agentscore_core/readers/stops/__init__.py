"""Any host's transcript at the moment when the agent stops."""

from importlib import import_module
from pathlib import Path

from agentscore_core.readers.formats.claude_code.live import Stop
from agentscore_core.readers.io.compression import opening_fields
from agentscore_core.readers.io.records import tidy

__all__ = ["Stop", "read_stop"]

# By format. Each module has `matches` and `read_stop`, and is loaded only if it may be needed.
_MODULES = {
    "claude-code": "agentscore_core.readers.formats.claude_code.live",
    "codex": f"{__name__}.codex",
    "gemini-cli": f"{__name__}.gemini_cli",
    "copilot-cli": f"{__name__}.copilot_cli",
}
_OPENING_LINES = 50


def read_stop(path: Path, likely_format: str, last_reply: str = "", turn_id: str | None = None) -> Stop | None:
    """None if the transcript is plainly behind. Raises `OSError` or `FormatError`.

    `last_reply` and `turn_id` are what the host says of this stop, where it does.
    """
    candidates = (import_module(_MODULES[name]) for name in dict.fromkeys([likely_format, *_MODULES]))
    found = next((each for each in candidates if any(map(each.matches, opening_fields(path, _OPENING_LINES)))), None)
    stop: Stop | None = (found or import_module(_MODULES[likely_format])).read_stop(path, last_reply, turn_id)
    if stop and "id" not in stop.session.model_fields_set:
        stop.session.id = tidy(path.stem)  # as in any other reading, since the ids of findings rest on it
    return stop
