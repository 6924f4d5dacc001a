"""Where user state is kept."""

import os
from pathlib import Path


def home() -> Path:
    """`AGENTSCORE_HOME`, or `~/.agentscore`. The folder may not exist yet."""
    return Path(os.environ.get("AGENTSCORE_HOME") or "~/.agentscore").expanduser()


def sessions_folder() -> Path:
    """Where `watch` and the OpenClaw plugin save sessions."""
    return home() / "sessions"
