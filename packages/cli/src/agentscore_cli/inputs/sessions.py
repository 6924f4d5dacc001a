"""From the command line to sessions."""

import os
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, TypeVar

from agentscore_cli.exits import CommandError
from agentscore_cli.inputs.file_list import FileList
from agentscore_cli.inputs.settings import current_folder
from agentscore_cli.terminal.screen import Screen
from agentscore_core import Session, SessionError, Turn
from agentscore_core.batch.pieces import Piece, bug_text, file_size, pieces_of_file, read_piece, reader_bug
from agentscore_core.batch.sizes import LEAST_SIZE
from agentscore_core.model.errors import ConfigError
from agentscore_core.presentation.wording import count
from agentscore_core.readers import format_named
from agentscore_core.readers.io.history import log_folders
from agentscore_core.readers.io.loading import split_file, split_stream
from agentscore_core.secrets.masking import mask, one_line
from agentscore_core.support.home import sessions_folder

if TYPE_CHECKING:
    from agentscore_core.batch.outcomes import Crash

STDIN = "stdin"
_MOST_IDS = 50
_MOST_MESSAGES = 1000
_Work = TypeVar("_Work")


def saved_sessions(stderr: Screen) -> list[str]:
    """What a command reads when it is given no path: our own folder, if anything was saved there."""
    if not any(sessions_folder().glob("*.json")):
        return []
    stderr.line(("note: ", "bold"), f"no log was given, so these are the sessions in {sessions_folder()}")
    return [str(sessions_folder())]


class Inputs:
    """The sessions under some paths. What can't be read or scored is reported and counted, and the rest goes on."""

    def __init__(
        self,
        paths: list[str],
        stderr: Screen,
        *,
        last: bool,
        input_format: str | None,
        or_saved: bool = False,
        or_none: bool = False,
        prompt: str | None = None,
    ) -> None:
        if last and (paths or input_format):
            raise CommandError("--last finds a log by itself, so it takes no path and no --input-format")
        paths = paths or (saved_sessions(stderr) if or_saved and not last else [])
        if not (paths or last or or_none):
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
        self._input_format, self._prompt, self._is_narrowed = input_format, prompt, False
        self._chosen = [_last_session(stderr)] if last else None
        found = chain.from_iterable(map(self._files_at, paths))
        self.files = FileList([self._chosen[0].source or ""] if self._chosen else found)
        self.is_one_file = last or (len(paths) == 1 and not _is_folder(paths[0]))
        self._named = paths

    def sessions(self) -> Iterator[Session]:
        for found in chain.from_iterable(map(read_piece, self.pieces(whole_files=False))):
            if isinstance(found, SessionError):
                self.report_unread(found)
            else:
                yield found

    def pieces(self, *, whole_files: bool) -> Iterator[Piece]:
        """Errors stay in their place, unreported, so any thread may take these."""
        pieces = self._split_files(whole_files) if self._chosen is None else iter(self._chosen)
        if self._prompt is None or self._is_narrowed:
            return pieces
        return (_with_prompt(found, self._prompt) for piece in pieces for found in read_piece(piece))

    def _split_files(self, whole_files: bool) -> Iterator[Piece]:
        for file in self.files:
            try:
                yield from self._split(file, whole_files)
            except Exception as error:
                yield reader_bug(file, error)
            self.files_read += 1

    def _split(self, file: str, whole_files: bool) -> Iterator[Piece]:
        if file != "-":
            return (pieces_of_file if whole_files else split_file)(file, self._input_format)
        if not sys.stdin:
            return iter([SessionError(STDIN, "it is closed")])
        return split_stream(raw_stdin(), STDIN, self._input_format)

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

    def narrow(self, wanted: str | None) -> None:
        """From here on, there is only the session that `select` gives. Without an id, there are still all."""
        if wanted is not None:
            self._chosen, self._is_narrowed = [session] if (session := self.select(wanted)) else [], True

    def is_one_session(self) -> bool:
        """Whether a single result is all that was asked for, and not a list that happens to have one."""
        return self._is_narrowed or (self.is_one_file and not self.errors)

    def attempt(self, work: Callable[[Session], _Work], session: Session) -> _Work | None:
        """Run the engine on a session. If it crashes, that is this session's error, and not the whole run's."""
        try:
            return work(session)
        except Exception as error:
            self.report_crash(session, error)
            return None

    def report_unread(self, error: SessionError) -> None:
        self.report(str(error))

    def report_crash(self, session: "Session | Crash", error: Exception) -> None:
        bug = f"{session.source}: session {one_line(session.id)} could not be scored: {bug_text(error)}"
        self.report_unscored(session, str(error) if isinstance(error, ConfigError) else bug)

    def report_unscored(self, session: "Session | Crash", message: str) -> None:
        self.report_once(message)

    def report_once(self, message: str) -> None:
        """For a fault that many sessions share, such as one in their project's settings."""
        if mask(message) not in self.messages:
            self.report(message)

    def _files_at(self, path: str) -> Iterator[str]:
        if not _is_folder(path):
            yield path
            return
        from agentscore_core.readers.io.discovery import NO_LOGS, logs_under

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


def _with_prompt(found: Session | SessionError, prompt: str) -> Session | SessionError:
    if isinstance(found, SessionError):
        return found
    first = next((turn for turn in found.turns if not turn.history), None)
    if first is None:
        found.turns.append(Turn(prompt=prompt))
    elif first.prompt is None:
        first.prompt = prompt
    elif first.prompt.split() != prompt.split():
        cause = f"session {one_line(found.id)} has a prompt of its own; --prompt is for a log without one"
        return SessionError(found.source or "", cause)
    return found


def _is_folder(path: str) -> bool:
    return path != "-" and os.path.isdir(path)  # noqa: PTH112 - Path.is_dir can raise.


def _size(file: str) -> int | None:
    if file != "-":
        return file_size(file)
    with suppress(AttributeError, OSError, ValueError):
        status = os.fstat(sys.stdin.fileno())
        return status.st_size if stat.S_ISREG(status.st_mode) else None
    return None


def _last_session(stderr: Screen) -> Session:
    from agentscore_core.readers.io.newest import newest_session

    found = newest_session(current_folder())
    if found is None:
        raise CommandError("no session was found in:", *(f"  {folder}" for folder in log_folders()))
    if isinstance(found.session, SessionError):
        raise CommandError(str(found.session))
    if not found.is_here:
        stderr.line(("note: ", "bold"), "no session ran in this folder, so this is the newest of all")
    return found.session


def raw_stdin() -> BinaryIO:
    """Python aborts if it exits while a thread waits for the buffered stream."""
    return getattr(sys.stdin.buffer, "raw", sys.stdin.buffer)
