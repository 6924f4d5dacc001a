"""The secret by which a dashboard knows this sender under any key, and so lets it extend the logs that it sent."""

import hmac
import json
import secrets
from collections.abc import Callable
from contextlib import suppress

from agentscore_core.support.home import home
from agentscore_core.support.whole_files import write_whole

FORMAT_VERSION = 1


def sender_secret(dashboard_url: str, warn: Callable[[str], None]) -> str | None:
    """Each address gets its own, so that one dashboard can't use it at another. Without one, only the key counts."""
    with suppress(OSError):
        if seed := _seed(warn):
            return hmac.digest(seed.encode(errors="replace"), dashboard_url.encode(), "sha256").hex()
    return None


def _seed(warn: Callable[[str], None]) -> str | None:
    """A damaged file is replaced, and one from a newer version is left."""
    file = home() / "sender.json"
    with suppress(FileNotFoundError, ValueError, RecursionError):
        match json.loads(file.read_bytes()):
            case {"format_version": int(version)} if version > FORMAT_VERSION:
                warn(f"{file}: a newer AgentScore wrote it; until you upgrade, dashboards know you by your key alone")
                return None
            case {"format_version": 1, "seed": str(seed)} if seed:
                return seed
    seed = secrets.token_hex(32)
    write_whole(file, json.dumps({"format_version": FORMAT_VERSION, "seed": seed}) + "\n")
    return seed
