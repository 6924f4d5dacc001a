"""Finding, reading and safely rewriting a settings file of Claude Code's."""

import json
import os
import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NoReturn

from agentscore_cli.exits import CommandError
from agentscore_core.secrets.storage import write_whole

_MOST_MEGABYTES = 16
_BYTE_ORDER_MARK = "\ufeff"


def settings_path(*, project: bool = False, local: bool = False) -> Path:
    """By the host's own names for its scopes."""
    if project and local:
        raise CommandError("--project and --local name different files; choose one")
    if project or local:
        return Path.cwd() / ".claude" / ("settings.local.json" if local else "settings.json")
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser() / "settings.json"


class SettingsFile:
    """A missing or empty file has no settings. Any fault is a `CommandError` that names the file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._target = Path(os.path.realpath(path))
        with self._naming_the_file():
            self._saved = self._read()
            self.text = self._saved.removeprefix(_BYTE_ORDER_MARK)
            if not self.text.strip():
                self.text = "{}\n"
            self.values = json.loads(self.text, object_pairs_hook=_unambiguous, parse_constant=_refuse_constant)
        if not isinstance(self.values, dict):
            self.refuse("it is not a JSON object")

    def save(self, text: str) -> None:
        mark = _BYTE_ORDER_MARK if self._saved.startswith(_BYTE_ORDER_MARK) else ""
        with self._naming_the_file():
            if self._target.exists() and not os.access(self._target, os.W_OK):
                self.refuse("it is read-only")
            write_whole(self._target, mark + text, on_draft=self._before_replacing)

    def refuse(self, cause: str) -> NoReturn:
        raise CommandError(f"{self.path}: {cause}", "The file was not changed.")

    def _read(self) -> str:
        if not os.path.lexists(self._target):
            return ""
        if not self._target.is_file():
            self.refuse("it is not a file")
        if self._target.stat().st_size > _MOST_MEGABYTES * 2**20:
            self.refuse(f"it is too large: the limit is {_MOST_MEGABYTES} MB")
        return self._target.read_bytes().decode()

    def _before_replacing(self, draft: Path) -> None:
        if self._target.exists():
            _copy_access(self._target, draft)
        if self._read() != self._saved:
            self.refuse("another program has just written to it; try again")

    @contextmanager
    def _naming_the_file(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.refuse((error.strerror or str(error)).lower())
        except UnicodeError:
            self.refuse("it is not UTF-8 text; save it as UTF-8")
        except ValueError as error:
            self.refuse(f"not valid JSON: {error}")
        except RecursionError:
            self.refuse("it is nested too deeply")


def _copy_access(original: Path, draft: Path) -> None:
    with suppress(PermissionError, AttributeError):  # Only root gives a file away, and Windows has no chown.
        os.chown(draft, original.stat().st_uid, original.stat().st_gid)
    shutil.copymode(original, draft)


def _unambiguous(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Of a repeated key the host reads the last, and an edit would find the first."""
    counts = Counter(key for key, _ in pairs)
    if repeated := [key for key in ("hooks", "Stop", "command") if counts[key] > 1]:
        raise ValueError(f'the key "{repeated[0]}" is repeated')
    return dict(pairs)


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON value")
