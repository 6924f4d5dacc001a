"""Finding, reading and safely rewriting a host's settings file."""

import json
import os
import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NoReturn

from agentscore_cli.exits import CommandError
from agentscore_cli.hook.hosts import HOSTS, Host
from agentscore_cli.hook.json_text import without_comments
from agentscore_core.support.whole_files import write_whole

_MOST_MEGABYTES = 16
_BYTE_ORDER_MARK = "\ufeff"
_EDITED_KEYS = sorted({"hooks", *(key for host in HOSTS.values() for key in (host.event, host.command_key))})
_OWN_FILE = "agentscore.json"  # for a host that reads a folder of them
_OWN_FILE_AT_FIRST = '{\n  "version": 1\n}\n'


def settings_path(host: Host, *, project: bool = False, local: bool = False) -> Path:
    """By Claude Code's names for the scopes."""
    if project and local:
        raise CommandError("--project and --local name different files; choose one")
    if local and not host.local_file:
        raise CommandError(f"{host.label} has no local settings; use --project, or neither option")
    return settings_paths(host, Path.cwd())[2 if local else 1 if project else 0]


def settings_paths(host: Host, folder: Path) -> list[Path]:
    """The user's, the project's, and the local one if there is such."""
    variable, default = host.home
    user = Path(os.path.expanduser(os.environ.get(variable) or default), host.user_file)  # noqa: PTH111 - can't raise
    return [user, *(folder / name for name in (host.project_file, host.local_file) if name)]


class SettingsFile:
    """A missing or empty file has no settings. Any fault is a `CommandError` that names the file."""

    def __init__(self, path: Path, host: Host) -> None:
        self.path, self.host = path, host
        self._target = Path(os.path.realpath(path))
        with self._naming_the_file():
            self._saved = self._read()
            self.text = self._saved.removeprefix(_BYTE_ORDER_MARK)
            if not self.text.strip():
                self.text = _OWN_FILE_AT_FIRST if path.name == _OWN_FILE else "{}\n"
            bare = without_comments(self.text) if host.allows_comments else self.text
            self.values = json.loads(bare, object_pairs_hook=_unambiguous, parse_constant=_refuse_constant)
        if not isinstance(self.values, dict):
            self.refuse("it is not a JSON object")

    def save(self, text: str) -> None:
        mark = _BYTE_ORDER_MARK if self._saved.startswith(_BYTE_ORDER_MARK) else ""
        with self._naming_the_file():
            if self._target.exists() and not os.access(self._target, os.W_OK):
                self.refuse("it is read-only")
            if self.path.name == _OWN_FILE and text == _OWN_FILE_AT_FIRST and not self.path.is_symlink():
                self.path.unlink()
            else:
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
    if repeated := [key for key in _EDITED_KEYS if counts[key] > 1]:
        raise ValueError(f'the key "{repeated[0]}" is repeated')
    return dict(pairs)


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON value")
