"""The results of the selected sessions: from the cache where a log is as it was, and otherwise by reading it."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import agentscore_core
from agentscore_cli.audit.cache import Cache, Entry, Stored, digest, stamp_of
from agentscore_cli.audit.inputs import LocalInputs, as_source
from agentscore_cli.audit.selection import ALL_TIME, Selection
from agentscore_cli.audit.settings import Settings
from agentscore_cli.inputs.engine_options import EngineChoice
from agentscore_cli.terminal.progress import with_progress
from agentscore_cli.terminal.screen import Screen
from agentscore_core.model.errors import ConfigError
from agentscore_core.readers.io.history import LocalLog, files_of, local_logs
from agentscore_core.readers.io.local import lists_its_sessions

if TYPE_CHECKING:
    from agentscore_cli.audit.scoring import Visitor
    from agentscore_cli.checking.engines import ScoringRun


@dataclass(frozen=True, slots=True)
class _Log:
    found: LocalLog
    stamp: str  # from before it is read, so that what is written meanwhile is read the next time
    entry: Entry | None


class History:
    def __init__(
        self, selection: Selection, settings: Settings, engine: EngineChoice, stderr: Screen, *, uses_cache: bool
    ) -> None:
        self._selection, self._settings, self._engine, self._stderr = selection, settings, engine, stderr
        self._cache = Cache(
            _identity(engine), lambda text: stderr.line(("warning: ", "yellow"), text), is_on=uses_cache
        )
        self._version = digest(_source_digest(), _identity(engine))
        self.logs = sorted(local_logs(), key=lambda log: (-log.changed_at, log.path))
        self._entries: dict[str, Entry] = {}
        self._changed: dict[str, _Log] = {}  # by the source that their sessions will have
        for log in self._candidates():
            path, stamp = str(log.path), digest(stamp_of(files_of(log)), self._version)
            if (entry := self._cache.get(path)) and entry.stamp == stamp and self._is_current(entry):
                self._entries[path] = entry
            else:
                self._changed[as_source(path)] = _Log(log, stamp, entry)
        self.inputs = LocalInputs([log.found for log in self._changed.values()], selection, stderr)

    def entries(self, jobs: int | None) -> list[Entry]:
        """Each wanted session in them has its result."""
        for entry in self._entries.values():
            for error in entry.errors:
                self.inputs.report(error)
        if self._changed:
            self._read_changed(*self.scoring(jobs))
        self._cache.forget_deleted(str(log.path) for log in self.logs)
        return [self._entries[path] for log in self.logs if (path := str(log.path)) in self._entries]

    def scoring(self, jobs: int | None) -> tuple["ScoringRun", "Visitor"]:
        """For the logs that have changed. Only these need the engine, which takes longer to load than all the rest."""
        from agentscore_cli.audit.scoring import Visitor
        from agentscore_cli.checking.engines import ScoringRun

        run = ScoringRun(self.inputs, self._engine, jobs)
        keys = frozenset(key for log in self._changed.values() for key in _results_by_key(log.entry))
        return run, Visitor(self._selection, self._settings, run.scorer, self._version, keys)

    def _candidates(self) -> list[LocalLog]:
        logs = list(filter(self._selection.may_hold, self.logs))
        if not (wanted := self._selection.session_id):
            return logs
        holders = self._cache.logs_with(wanted)
        # Agents name a log or its folder after the session's id, though some put a date first.
        named = re.compile(rf"(?:[/\\_]|T\d\d-\d\d-\d\d-){re.escape(wanted)}[^/\\]*(?:[/\\][^/\\]+)?$")
        return [log for log in logs if str(log.path) in holders or named.search(str(log.path))] or logs

    def _is_current(self, entry: Entry) -> bool:
        if entry.read_since is not None and entry.read_since > self._selection.period.start:
            return False
        with suppress(ConfigError):  # It is reported where the session is scored.
            return all(
                each.settings == self._settings.digest_of(each.facts.folder)
                and each.has_result
                and all(stamp_of([Path(file)]) == stamp for file, stamp in each.rule_files.items())
                for each in entry.sessions
                if self._selection.wants(each.facts)
            )
        return False

    def _read_changed(self, run: "ScoringRun", visitor: "Visitor") -> None:
        with closing(run.each(visitor)) as visits, with_progress(visits, self.inputs, self._stderr) as each:
            for source, of_one_log in groupby(each, key=lambda visit: visit.source):
                self._keep(source, [visit.stored for visit in of_one_log if visit.stored])
        if not self.inputs.unscored:  # Otherwise the run may have ended before the sessions of such a log.
            for source in self.inputs.unread.keys() & self._changed.keys():
                self._keep(source, [])

    def _keep(self, source: str, sessions: list[Stored]) -> None:
        log, selection = self._changed.pop(source), self._selection
        is_part = lists_its_sessions(log.found) and (selection.period != ALL_TIME or bool(selection.session_id))
        is_sound = source not in self.inputs.unscored and not (is_part and selection.session_id)
        entry = Entry(
            log=str(log.found.path),
            stamp=log.stamp if is_sound else "",
            read_since=max(selection.period.start, 0) if is_part else None,
            errors=tuple(self.inputs.unread.get(source, ())),
            sessions=(*_completed(sessions, log.entry), *(self._unread(sessions, log.entry) if is_part else ())),
        )
        self._entries[entry.log] = entry
        self._cache.put(entry)

    def _unread(self, read: list[Stored], earlier: Entry | None) -> Iterator[Stored]:
        """The other sessions of a database keep their results, for when they are wanted again."""
        ids = {each.facts.id for each in read}
        for each in earlier.sessions if earlier else ():
            if each.facts.id not in ids and not self._selection.wants(each.facts):
                yield each.model_copy(update={"settings": ""})


def _completed(sessions: list[Stored], earlier: Entry | None) -> Iterator[Stored]:
    """With the results that were not worked out again. One that is not wanted now keeps its own for when it is."""
    results = _results_by_key(earlier)
    keys = {each.facts.id: each.key for each in earlier.sessions} if earlier else {}
    for each in sessions:
        key = each.key or keys.get(each.facts.id, "")
        yield each if each.result else each.model_copy(update={"key": key, "result": results.get(key, "")})


def _results_by_key(entry: Entry | None) -> dict[str, str]:
    return {each.key: each.result for each in entry.sessions if each.key and each.has_result} if entry else {}


def _identity(engine: EngineChoice) -> object:
    return engine.name, engine.options, engine.model and engine.model.identity


def _source_digest() -> str:
    """The engine's version. The package's number stands still in an install from a repository."""
    content = hashlib.sha256()
    for file in sorted([*Path(agentscore_core.__file__).parent.rglob("*.*"), *Path(__file__).parent.iterdir()]):
        if file.suffix in (".py", ".json"):
            content.update(file.read_bytes())
    return content.hexdigest()
