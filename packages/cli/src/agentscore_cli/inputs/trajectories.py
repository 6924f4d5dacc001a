"""From the command line to trajectories: sessions in any format, text files, or text itself."""

import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import NamedTuple

from agentscore_cli.exits import CommandError
from agentscore_cli.inputs.sessions import STDIN
from agentscore_cli.terminal.screen import Screen
from agentscore_core import Session, SessionError
from agentscore_core.readers import find_logs, format_named, read_file, read_stream
from agentscore_core.readers.io.discovery import NO_LOGS, is_log
from agentscore_core.secrets.masking import one_line
from agentscore_core.support.text_files import read_text
from agentscore_core.verifier.plan import MOST_TRIALS

TEXT = "text"
_MOST_MEGABYTES = 64
_TEXT_SUFFIXES = (".txt", ".md", ".log", ".patch", ".diff")
_JSON_START = re.compile(r'[\s\ufeff]*(?:\[\s*)?(?:\{\s*"|[{\[]\s*$)')
_PATH_START = re.compile(r"\.{0,2}[/\\]|~[/\\]|[A-Za-z]:[/\\]|\S+[/\\]")
_FILE_ENDING = re.compile(r"\.(?:[A-Za-z][A-Za-z0-9]{1,5})$")
_SEPARATOR = re.compile(r"[/\\]")
_FEW_WORDS = 4
_AS_TEXT = "To score the file as plain text, add --input-format text."


class Named(NamedTuple):
    name: str
    trajectory: str | Session


class Trajectories:
    """Anything that can't be read ends the command, since a winner among the rest would mislead."""

    def __init__(self, stderr: Screen, *, literal: bool, input_format: str | None) -> None:
        self._stderr, self._literal = stderr, literal
        self._all_text = (input_format or "").lower() == TEXT
        self._format = None if self._all_text else input_format
        if literal and input_format:
            raise CommandError("--text reads no file, so it takes no --input-format")
        try:
            format_named(self._format)
        except ValueError as error:
            raise CommandError(f"{error}, or {TEXT}") from None

    def one(self, argument: str) -> Named:
        first, *others = self.all([argument])
        if others:
            advice = "`agentscore verify select` compares any number."
            raise CommandError(f"{argument}: it holds {len(others) + 1} trajectories, and one is needed", advice)
        return first

    def all(self, arguments: list[str]) -> list[Named]:
        found: list[Named] = []
        for argument in arguments:
            for each in self._at(argument):
                found.append(each)
                if len(found) > MOST_TRIALS:
                    raise CommandError(f"{argument}: too many trajectories; the limit is {MOST_TRIALS} in all")
        return found

    def _at(self, argument: str) -> Iterator[Named]:
        if not argument.strip() and not self._literal:
            raise CommandError("an argument is empty")
        if self._literal or (argument != "-" and not os.path.lexists(argument)):
            yield self._as_written(argument)
        elif argument != "-" and Path(argument).is_dir():
            for file in self._files_in(Path(argument)):
                yield from self._in_file(str(file))
        else:
            yield from self._in_file(argument)

    def _as_written(self, argument: str) -> Named:
        name = f'"{one_line(argument, 32)}"'
        if not self._literal and _may_be_a_path(argument):
            raise CommandError(f"{argument}: no such file or directory", "If it is the trajectory itself, add --text.")
        if not self._literal and len(argument.split()) <= _FEW_WORDS:
            self._stderr.line(("note: ", "bold"), f"{name} names no file, so it is scored as text")
        return Named(name, argument)

    def _files_in(self, folder: Path) -> list[Path]:
        logs = [] if self._all_text else find_logs(folder)
        texts = sorted(
            file for file in folder.glob("[!.]*") if file.suffix.lower() in _TEXT_SUFFIXES and file.is_file()
        )
        if not logs and not texts:
            raise CommandError(f"{folder}: {NO_LOGS} and no text file ({', '.join(_TEXT_SUFFIXES)})")
        if logs and texts:
            self._stderr.line(("note: ", "bold"), f"{folder} has logs, so its text files are not taken as trials")
        return logs or texts

    def _in_file(self, path: str) -> Iterator[Named]:
        name, piped = STDIN if path == "-" else path, _piped(path)
        if self._all_text:
            yield Named(name, _text(path, piped))
            return
        items = read_file(path, self._format) if piped is None else read_stream(io.BytesIO(piped), name, self._format)
        found = [item for _, item in zip(range(MOST_TRIALS + 1), items, strict=False)]
        sessions = [item for item in found if isinstance(item, Session)]
        errors = [str(item) for item in found if isinstance(item, SessionError)]
        if not errors:
            yield from (Named(f"{name}#{one_line(each.id)}" if sessions[1:] else name, each) for each in sessions)
        elif sessions or self._format or is_log(Path(path)) or (text := _prose(path, piped)) is None:
            raise CommandError(errors[0], _AS_TEXT)
        else:
            yield Named(name, text)


def _may_be_a_path(argument: str) -> bool:
    """A mistyped path must not be scored as a trajectory. Paths can hold spaces, and prose can end in a file's name."""
    words = argument.split()
    if "\n" in argument.strip():
        return False
    if len(words) == 1:
        return argument.isascii() or bool(_SEPARATOR.search(argument) or _FILE_ENDING.search(argument))
    in_a_folder = os.path.isdir(argument.rpartition("/")[0])  # noqa: PTH112 - Path.is_dir can raise.
    has_ending, has_start = _FILE_ENDING.search(argument), _PATH_START.match(argument)
    if len(words) <= _FEW_WORDS:
        return bool(has_ending or _SEPARATOR.search(argument))
    return bool(in_a_folder or (has_ending and has_start) or is_log(Path(argument)))


def _piped(path: str) -> bytes | None:
    """All of a stream that can be read only once; None for an ordinary file."""
    if path != "-" and Path(path).is_file():
        return None
    if path == "-" and not sys.stdin:
        raise CommandError(f"{STDIN}: it is closed")
    with nullcontext(sys.stdin.buffer) if path == "-" else Path(path).open("rb") as stream:
        data = stream.read(_MOST_MEGABYTES * 2**20 + 1)
    if len(data) > _MOST_MEGABYTES * 2**20:
        raise CommandError(f"{STDIN if path == '-' else path}: too large: the limit for a pipe is {_MOST_MEGABYTES} MB")
    return data


def _prose(path: str, piped: bytes | None) -> str | None:
    """The text of what is no session; None if it looks like a damaged one."""
    text = _text(path, piped)
    return None if _JSON_START.match(text) else text


def _text(path: str, piped: bytes | None) -> str:
    name = STDIN if path == "-" else path
    try:
        with Path(path).open("rb") if piped is None else io.BytesIO(piped) as stream:
            text = read_text(stream, _MOST_MEGABYTES, errors="replace")
    except OSError as error:
        raise CommandError(f"{name}: {(error.strerror or str(error)).lower()}") from None
    except ValueError as error:
        raise CommandError(f"{name}: not a session, and {error}") from None
    if not text.strip():
        raise CommandError(f"{name}: it is empty")
    return text
