"""Where dismissals are recorded, and changing those files."""

import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from agentscore_cli.exits import CommandError
from agentscore_cli.inputs.settings import naming_the_file
from agentscore_core.model.dismissals import FILE_NAME, VERSION, Entries, dismissal_files, read_dismissals
from agentscore_core.model.naming import outside_worktrees
from agentscore_core.support.home import home
from agentscore_core.support.whole_files import write_whole


def file_for(folder: Path | None) -> Path:
    """The nearest in its repository, or a new one at the root. Without a folder that exists, the user's own.

    A worktree inside the repository will be deleted, and is bound by the repository's file anyway.
    """
    folder = folder and Path(outside_worktrees(str(folder)) or "/")
    if folder is None or not os.path.isdir(folder):  # noqa: PTH112 - Path.is_dir can raise.
        return home() / FILE_NAME
    folder = Path(os.path.realpath(folder))
    root = next((each for each in (folder, *folder.parents) if os.path.lexists(each / ".git")), None)
    nearest = next(dismissal_files(folder), None)
    return nearest if nearest and (root is None or nearest.is_relative_to(root)) else (root or folder) / FILE_NAME


def files_around(folders: Iterable[Path | None]) -> list[Path]:
    """Those that hold for the folders, and the user's own."""
    distinct = dict.fromkeys(filter(None, [*folders, home()]))
    return list(dict.fromkeys(file for folder in distinct for file in dismissal_files(folder)))


@contextmanager
def editing(file: Path) -> Iterator[Entries]:
    """What is done to the entries is saved. They are sorted by id, so that two people's additions seldom conflict."""
    target = Path(os.path.realpath(file))
    with _one_at_a_time(), naming_the_file():
        entries = read_dismissals(file) if os.path.lexists(file) else {}
        before = dict(entries)
        yield entries
        if entries == before:
            return
        text = json.dumps(
            {"version": VERSION, "dismissed": dict(sorted(entries.items()))}, indent=2, ensure_ascii=False
        )
        try:
            if target.exists() and not os.access(target, os.W_OK):
                raise PermissionError(0, "it is read-only")
            write_whole(target, _encodable(text) + "\n", on_draft=lambda draft: _share(draft, target))
        except OSError as error:
            raise CommandError(f"{file}: {(error.strerror or str(error)).lower()}", "It was not changed.") from None


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    """The lock lies outside the project, where nobody will commit it. A read-only home has to do without."""
    lock = FileLock(home() / "dismiss.lock")
    with suppress(OSError):
        home().mkdir(mode=0o700, parents=True, exist_ok=True)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _encodable(text: str) -> str:
    """In JSON, the escape of a lone surrogate stands for it."""
    return text.encode(errors="backslashreplace").decode()


def _share(draft: Path, original: Path) -> None:
    if original.exists():
        shutil.copymode(original, draft)
    else:
        draft.chmod(0o644)
