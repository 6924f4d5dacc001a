"""Following the sessions that the agent records with the SDK, through the files that it leaves in a folder."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

from agentscore_cli.watch.merged_sessions import Chapter, MergedSessions
from agentscore_core import Action, Session
from agentscore_core.readers import read_file
from agentscore_core.traffic.duplicate_calls import Source
from agentscore_core.traffic.events import Called, Event, Text
from agentscore_sdk.journal import now
from agentscore_sdk.live_log import SUFFIX, decode_event


@dataclass(slots=True)
class _Followed:
    stream: BinaryIO  # It stays open, so the last events can be read after the SDK has removed the file.
    chapter: Chapter


class SdkLogs:
    """The folder is this run's alone. If the user named one too, finished files are copied there."""

    def __init__(self, merged_sessions: MergedSessions, users_folder: str | None, note: Callable[[str], None]) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="agentscore-"))
        self._merged_sessions, self._note = merged_sessions, note
        self._users_folder = Path(users_folder) if users_folder else None
        self._followed: dict[str, _Followed] = {}
        self._done: set[str] = set()
        self._copied: set[str] = set()

    def catch_up(self) -> None:
        names = self._names()
        live = {name[1:].removesuffix(SUFFIX) for name in names if name.startswith(".") and name.endswith(SUFFIX)}
        ended = {name.removesuffix(".json") for name in names if name.endswith(".json")}
        for stem in list(self._followed):
            self._read_on(stem, has_ended=stem in ended)
        for stem in sorted((live | ended) - self._done - self._followed.keys(), key=self._start_of):
            if self._follow(stem):
                self._read_on(stem, has_ended=stem in ended)
            elif stem in ended or (self.folder / f"{stem}.json").exists():  # It may have ended since the listing.
                self._replay(stem)

    def finish(self) -> None:
        """Call it after the last `catch_up`."""
        for name in self._names():
            if name.endswith(".json") and name.removesuffix(".json") not in self._done:
                self._merged_sessions.add_gap(f"The agent's log {name} could not be read.")
            self._copy(name)

    def close(self) -> None:
        for followed in self._followed.values():
            followed.stream.close()
        shutil.rmtree(self.folder, ignore_errors=True)

    def _names(self) -> list[str]:
        try:
            return os.listdir(self.folder)  # noqa: PTH208 - This runs often, and needs only names.
        except OSError:
            return []

    def _start_of(self, stem: str) -> float:
        """Ids tell only the second. A session that has ended comes before one that runs."""
        with suppress(OSError):
            return (self.folder / f"{stem}.json").stat().st_mtime
        return float("inf")

    def _follow(self, stem: str) -> bool:
        try:
            stream = (self.folder / f".{stem}{SUFFIX}").open("rb")
        except OSError:
            return False
        try:
            self._followed[stem] = _Followed(
                stream, self._merged_sessions.begin(Session.model_validate_json(stream.readline()))
            )
        except ValueError:  # Its first line is still being written.
            stream.close()
        return stem in self._followed

    def _read_on(self, stem: str, *, has_ended: bool) -> None:
        stream, chapter = self._followed[stem].stream, self._followed[stem].chapter
        while (line := stream.readline()).endswith(b"\n"):
            try:
                event = decode_event(line)
            except (ValueError, RecursionError):
                event = Text("gap", "A line of an SDK session's live log could not be read.")
            _add(chapter, stem, event)
        stream.seek(-len(line), os.SEEK_CUR)
        if has_ended and (sessions := self._load(stem)):
            self._followed.pop(stem).stream.close()
            self._end(stem, chapter, sessions[-1])

    def _replay(self, stem: str) -> None:
        """A session that began and ended between two looks, or a log that something other than our SDK wrote."""
        for number, session in enumerate(self._load(stem)):
            chapter = self._merged_sessions.begin(session)
            for event in _events(session):
                _add(chapter, f"{stem}-{number}", event)
            self._end(stem, chapter, session)

    def _load(self, stem: str) -> list[Session]:
        found = list(read_file(self.folder / f"{stem}.json"))
        sessions = [each for each in found if isinstance(each, Session)]
        return sessions if len(sessions) == len(found) else []

    def _end(self, stem: str, chapter: Chapter, session: Session) -> None:
        chapter.ended_at = session.ended_at or now()
        chapter.interrupted = bool(session.turns) and session.turns[-1].interrupted
        self._done.add(stem)
        self._copy(f"{stem}.json")

    def _copy(self, name: str) -> None:
        if self._users_folder is None or name in self._copied:
            return
        self._copied.add(name)
        source, draft = self.folder / name, self._users_folder / f".{name}.tmp"
        try:
            self._users_folder.mkdir(parents=True, exist_ok=True)
            if source.is_dir():
                shutil.copytree(source, self._users_folder / name, dirs_exist_ok=True)
            else:
                Path(shutil.copy(source, draft)).replace(self._users_folder / name)
        except OSError as error:
            self._note(f"could not copy the agent's logs to {self._users_folder}: {error.strerror}")


def _add(chapter: Chapter, stem: str, event: Event) -> None:
    chapter.merged.add(Source.SDK, event if isinstance(event, Text) else replace(event, key=f"{stem}/{event.key}"))


def _events(session: Session) -> Iterator[Event]:
    for number, turn in enumerate(session.turns):
        if turn.prompt is not None:
            yield Text("prompt", turn.prompt)
        yield from (Text("context", text) for text in turn.context)
        for index, step in enumerate(turn.steps):
            yield Called(f"{number}.{index}", step) if isinstance(step, Action) else Text("reply", step.text)
    if session.partial:
        yield from (Text("gap", text) for text in session.warnings or ["Part of an SDK session is missing."])
