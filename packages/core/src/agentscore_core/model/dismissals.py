"""The file in which a project records the findings that it has dismissed."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from agentscore_core.model.errors import ConfigError
from agentscore_core.model.finding_ids import is_finding_id
from agentscore_core.support.text_files import read_text

FILE_NAME = ".agentscore-dismissed.json"
VERSION = 1
_MOST_MEGABYTES = 32

Entries = dict[str, dict[str, Any]]  # by a finding's id; each has a `reason`


def dismissed_in(folder: Path) -> dict[str, str]:
    """The reasons by id, from the files in a folder and above it. Raises `ConfigError`."""
    files = reversed(list(dismissal_files(folder)))
    return {name: entry["reason"] for file in files for name, entry in read_dismissals(file).items()}


def dismissal_files(folder: Path) -> Iterator[Path]:
    """The nearest first."""
    nearest = Path(os.path.realpath(folder))
    return (each / FILE_NAME for each in (nearest, *nearest.parents) if os.path.lexists(each / FILE_NAME))


def read_dismissals(file: Path) -> Entries:
    """Raises `ConfigError`."""
    try:
        with file.open("rb") as stream:
            text = read_text(stream, _MOST_MEGABYTES)
        return _entries(text) if text.strip() else {}
    except OSError as error:
        raise ConfigError(file, (error.strerror or str(error)).lower()) from None
    except json.JSONDecodeError as error:
        cause = "it holds an unresolved merge conflict" if "\n<<<<<<< " in f"\n{text}" else f"not valid JSON: {error}"
        raise ConfigError(file, cause) from None
    except ValueError as error:
        raise ConfigError(file, str(error)) from None
    except RecursionError:
        raise ConfigError(file, "it is nested too deeply") from None


def _entries(text: str) -> Entries:
    document = json.loads(text, object_pairs_hook=_without_losses)
    if not (isinstance(document, dict) and document.keys() == {"version", "dismissed"}):
        _check_version(document.get("version", VERSION) if isinstance(document, dict) else VERSION)
        raise ValueError('expected an object with "version" and "dismissed", and no other key')
    _check_version(document["version"])
    if not isinstance(entries := document["dismissed"], dict):
        raise ValueError('"dismissed" must be an object, with an entry under each finding\'s id')
    for name, entry in entries.items():
        if not is_finding_id(name):
            raise ValueError(f"{name[:40]!r} is not a finding's id")
        if not (isinstance(entry, dict) and isinstance(entry.get("reason"), str) and entry["reason"].strip()):
            raise ValueError(f'{name} needs a "reason", in quotes')
    return entries


def _check_version(version: object) -> None:
    if type(version) is not int or version != VERSION:
        advice = "upgrade it" if type(version) is int and version > VERSION else f'write "version": {VERSION}'
        raise ValueError(f"this AgentScore reads version {VERSION}; {advice}")


def _without_losses(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A merge can leave a key twice. Of two that differ, one would be dropped at the next write."""
    merged: dict[str, Any] = {}
    for key, value in pairs:
        if merged.setdefault(key, value) != value:
            raise ValueError(f"{key[:40]!r} stands twice, with different values; keep one")
    return merged
