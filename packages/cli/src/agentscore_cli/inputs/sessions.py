"""From the command line to settings and sessions."""

import os
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from agentscore_cli.exits import CommandError
from agentscore_cli.inputs.file_list import FileList
from agentscore_cli.terminal.screen import Screen
from agentscore_core import Config, Session, SessionError
from agentscore_core.batch.pieces import Piece, bug_text, file_size, pieces_of_file, read_piece, reader_bug
from agentscore_core.batch.sizes import LEAST_SIZE
from agentscore_core.config_file import ConfigError, find_config, load_config
from agentscore_core.model.rule_files import RuleFile, read_rule_file
from agentscore_core.presentation.wording import count
from agentscore_core.readers.formats.table import format_named
from agentscore_core.readers.io.discovery import NO_LOGS, logs_under
from agentscore_core.readers.io.loading import split_file, split_stream
from agentscore_core.readers.io.newest import log_folders, newest_session
from agentscore_core.secrets.masking import mask, one_line
from agentscore_core.support.home import sessions_folder

if TYPE_CHECKING:
    from agentscore_core.batch.outcomes import Crash

STDIN = "stdin"
_MOST_IDS = 50
_MOST_MESSAGES = 1000
_Work = TypeVar("_Work")


def load_settings(file: str | None, rule_files: list[str] | None = None) -> Config:
    config = _settings_in(file)
    return (
        config.model_copy(update={"rule_files": [*config.rule_files, *read_rule_files(rule_files)]})
        if rule_files
        else config
    )


def read_rule_files(paths: list[str]) -> list[RuleFile]:
    try:
        return [file for path in paths for file in read_rule_file(Path(path))]
    except ValueError as error:
        raise CommandError(str(error)) from None


def _settings_in(file: str | None) -> Config:
    try:
        return find_config(Path.cwd()) if file is None else load_config(file)
    except ConfigError as error:
        raise CommandError(str(error)) from None
    except FileNotFoundError:  # The current folder has been deleted.
        return Config()


def saved_sessions(stderr: Screen) -> list[str]:
    """What a command reads when it is given no path: our own folder, if anything was saved there."""
    if not any(sessions_folder().glob("*.json")):
        return []
    stderr.line(("note: ", "bold"), f"no log was given, so these are the sessions in {sessions_folder()}")
    return [str(sessions_folder())]


class Inputs:
    """The sessions under some paths. What can't be read or scored is reported and counted, and the rest goes on."""

    def __init__(
        self, paths: list[str], stderr: Screen, *, last: bool, input_format: str | None, or_saved: bool = False
    ) -> None:
        if last and (paths or input_format):
            raise CommandError("--last finds a log by itself, so it takes no path and no --input-format")
        paths = paths or (saved_sessions(stderr) if or_saved and not last else [])
        if not paths and not last:
            raise CommandError("no log was given", "Name a file, a folder, or - for standard input, or use --last.")
        try:
            format_named(input_format)
        except ValueError as error:
            raise CommandError(str(error)) from None
        if "" in paths:
            raise CommandError("a path is empty")
        self._stderr = stderr
        self.errors = 0
        self.messages: list[str] = []  # of the first errors
        self.files_read = 0
        self._input_format = input_format
        self._chosen = [_last_session(stderr)] if last else None
        found = chain.from_iterable(map(self._files_at, paths))
        self.files = FileList([self._chosen[0].source or ""] if self._chosen else found)
        self.is_one_file = last or (len(paths) == 1 and not _is_folder(paths[0]))
        self._named = paths

    def sessions(self) -> Iterator[Session]:
        for found in chain.from_iterable(map(read_piece, self.pieces(whole_files=False))):
            if isinstance(found, SessionError):
                self.report(str(found))
            else:
                yield found

    def pieces(self, *, whole_files: bool) -> Iterator[Piece]:
        """Errors stay in their place, unreported, so any thread may take these."""
        if self._chosen is not None:
            yield from self._chosen
            return
        for file in self.files:
            try:
                yield from _split(file, self._input_format, whole_files)
            except Exception as error:
                yield reader_bug(file, error)
            self.files_read += 1

    def size(self, *, enough: int) -> int:
        """The bytes to be read, as far as they are known beforehand. It stops counting at `enough`."""
        total = 0
        for file in self.files:
            if (total := total + (_size(file) or 0) + LEAST_SIZE) >= enough:
                break
        return total

    def has_stream(self) -> bool:
        """Whether some input may keep its reader waiting."""
        return self._chosen is None and any(_size(path) is None and not _is_folder(path) for path in self._named)

    def select(self, wanted: str | None) -> Session | None:
        """The only session, or the one whose id is or starts with `wanted`. None if nothing could be read."""
        everything, begun, exact = _Choices(), _Choices(), _Choices()
        for session in self.sessions():
            everything.add(session)
            if session.id.startswith(wanted or ""):
                begun.add(session)
            if wanted in (session.id, mask(session.id)):
                exact.add(session)
        chosen = exact if exact.number else begun
        if chosen.number == 1 or not everything.number:
            return chosen.first
        if not chosen.number:
            raise everything.error(f"no session's id starts with '{wanted}'; the ids are:")
        if exact.number:
            raise exact.error(f"{exact.number} sessions have the id '{wanted}'; name a file that has only one of them:")
        if wanted:
            raise begun.error(f"{begun.number} ids start with '{wanted}'; give more of one:")
        raise everything.error(f"there are {everything.number} sessions; choose one with -s ID:")

    def narrow(self, wanted: str) -> None:
        """From here on, there is only the session that `select` gives."""
        self._chosen = [session] if (session := self.select(wanted)) else []

    def attempt(self, work: Callable[[Session], _Work], session: Session) -> _Work | None:
        """Run the engine on a session. If it crashes, that is this session's error, and not the whole run's."""
        try:
            return work(session)
        except Exception as error:
            self.report_crash(session, error)
            return None

    def report_crash(self, session: "Session | Crash", error: Exception) -> None:
        self.report(f"{session.source}: session {one_line(session.id)} could not be scored: {bug_text(error)}")

    def _files_at(self, path: str) -> Iterator[str]:
        if not _is_folder(path):
            yield path
            return
        file = None
        for file in logs_under(Path(path)):
            yield str(file)
        if file is None:
            self.report(f"{path}: {NO_LOGS}")

    def report(self, message: str) -> None:
        self.errors += 1
        self.messages += [mask(message)] if self.errors <= _MOST_MESSAGES else []
        self._stderr.error(message)


class _Choices:
    """Sessions to choose from. Only the first is kept whole."""

    def __init__(self) -> None:
        self.first: Session | None = None
        self.number = 0
        self._listed: list[tuple[str, str | None]] = []

    def add(self, session: Session) -> None:
        self.first = self.first or session
        self.number += 1
        if self.number <= _MOST_IDS:
            self._listed.append((one_line(session.id), session.source))

    def error(self, message: str) -> CommandError:
        one_file = len({source for _, source in self._listed}) == 1
        width = max(len(name) for name, _ in self._listed)
        lines = [f"  {name}" if one_file else f"  {name:<{width}}  {source}" for name, source in self._listed]
        if more := self.number - len(lines):
            lines.append(f"  and {count(more, 'other')}; `agentscore check -f jsonl` gives every id")
        return CommandError(message, *lines)


def _is_folder(path: str) -> bool:
    return path != "-" and os.path.isdir(path)  # noqa: PTH112 - Path.is_dir can raise.


def _size(file: str) -> int | None:
    if file != "-":
        return file_size(file)
    with suppress(AttributeError, OSError, ValueError):
        status = os.fstat(sys.stdin.fileno())
        return status.st_size if stat.S_ISREG(status.st_mode) else None
    return None


def _split(file: str, input_format: str | None, whole_files: bool) -> Iterator[Piece]:
    if file != "-":
        return (pieces_of_file if whole_files else split_file)(file, input_format)
    if not sys.stdin:
        return iter([SessionError(STDIN, "it is closed")])
    # Python aborts if it exits while a thread waits for the buffered stream.
    return split_stream(getattr(sys.stdin.buffer, "raw", sys.stdin.buffer), STDIN, input_format)


def _last_session(stderr: Screen) -> Session:
    try:
        cwd = Path.cwd()
    except FileNotFoundError:  # The current folder has been deleted.
        cwd = None
    found = newest_session(cwd)
    if found is None:
        raise CommandError("no session was found in:", *(f"  {folder}" for folder in log_folders()))
    if isinstance(found.session, SessionError):
        raise CommandError(str(found.session))
    if not found.is_here:
        stderr.line(("note: ", "bold"), "no session ran in this folder, so this is the newest of all")
    return found.session
