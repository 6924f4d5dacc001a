"""The settings that `agentscore config` saves."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from agentscore_core.support.home import home
from agentscore_core.support.whole_files import write_whole

FORMAT_VERSION = 1


@dataclass(frozen=True, slots=True)
class Saved:
    dashboard_url: str = ""
    api_key: str = field(default="", repr=False)
    auto_sync: bool = False


def saved_file() -> Path:
    """Not `config.json`, which the original's command keeps in the same folder."""
    return home() / "dashboard.json"


def load_saved() -> Saved:
    """Raises `ValueError` if the file is there and can't be used."""
    file = saved_file()
    try:
        stored = json.loads(file.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return Saved()
    except OSError as error:
        raise ValueError(f"{file}: {(error.strerror or str(error)).lower()}") from None
    except (ValueError, RecursionError):
        stored = None
    match stored:
        case {"format_version": int(version)} if version > FORMAT_VERSION:
            raise ValueError(f"{file}: a newer AgentScore wrote it; upgrade, or run `agentscore config --clear`")
        case {"format_version": 1, "dashboard_url": str(url), "api_key": str(key), "auto_sync": bool(auto_sync)}:
            return Saved(url, key, auto_sync)
    raise ValueError(f"{file}: it is damaged; run `agentscore config --clear`, and set the dashboard again")


def save(saved: Saved) -> None:
    write_whole(saved_file(), json.dumps({"format_version": FORMAT_VERSION, **asdict(saved)}, indent=2) + "\n")
