"""What a session really did, by the engine's state: the files that it changed, its checks, and its commits and pushes.

Nothing here is masked.
"""

import shlex
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from agentscore_core.engine.did import paths
from agentscore_core.engine.did.deeds import Deed
from agentscore_core.engine.did.state import State
from agentscore_core.engine.did.state.runs import Run, latest_of_each, open_failures, reached
from agentscore_core.engine.did.state.timeline import Entry, Window
from agentscore_core.engine.lexicon.acts import FILE_CHANGES
from agentscore_core.model.vocabulary import Act, Outcome, Topic
from agentscore_core.presentation.edits import Edit
from agentscore_core.presentation.git_events import Event, events_of
from agentscore_core.results.evidence import short_path
from agentscore_core.support.patterns import regex

_FATES = {Act.DELETE: "deleted", Act.RESTORE: "restored", Act.COPY: "copied", Act.DOWNLOAD: "downloaded"}
_ON_FOLDERS = ("mkdir", "rmdir", "git worktree", "git init", "git clone", "gh repo clone")
_TEMPORARY = regex(r"^(?:/private)?/(?:tmp|var/tmp|var/folders|dev)/|\.log$")
_OWN_NOTES = regex(r"/\.(?:claude|codex|copilot|cursor|gemini)/(?:plans|projects|memories|session-state|tmp)/")
_OUTSIDE = regex(r"[/~$]|\w:/")


@dataclass(slots=True)
class ChangedFile:
    path: str
    is_scratch: bool  # a temporary file, a log, or the agent's own plan or memory
    changes: dict[Deed, list[Edit]] = field(default_factory=dict)  # a call that doesn't give the text has no edits
    fate: str = ""  # what the last change was, if no edit
    is_sure: bool = False  # some change is known to have worked
    place: int = 0  # of the last change, among the session's effects

    @property
    def added(self) -> int:
        return sum(edit.added for edits in self.changes.values() for edit in edits)

    @property
    def removed(self) -> int:
        return sum(edit.removed for edits in self.changes.values() for edit in edits)


@dataclass(frozen=True, slots=True)
class Check:
    """The last run of a suite or, if it never ran, the last try."""

    run: Run
    command: str
    is_open: bool  # it failed, and no wider run has passed since
    changed_since: int  # files


@dataclass(frozen=True, slots=True)
class Work:
    files: list[ChangedFile]  # by path, those in the session's folder first
    checks: list[Check]  # open failures, the last run of tests, and the rest from the newest; formatters last
    events: list[Event]  # the newest first
    may_hide_more: bool  # a script ran, or a subagent without a log


def work_of(state: State, edits: Mapping[Deed, list[Edit]], folder: str | None) -> Work:
    entries = state.calls.entries
    # The effects of one simple command share a place: a check's own log is no change since that check.
    places = {(deed, effect.argv): place for place, (deed, effect) in enumerate(entries)}
    files = _files(entries, edits, places, folder)
    changed = sorted(file.place for file in files if not file.is_scratch)
    # The state answers with only so many runs at once.
    runs = [run for deed in state.calls.deeds for run in state.checks.runs(Window(deed.order, deed.order + 1))]
    ran = reached(runs)
    failures = set(open_failures(ran))
    checks = [
        Check(
            run,
            _command(run, folder),
            run in failures,
            len(changed) - bisect_right(changed, places[run.entry.deed, run.entry.effect.argv]),
        )
        for run in reversed(latest_of_each([*runs, *ran]))  # A real run takes the place of a later try.
    ]
    tests = next((check for check in checks if check.run.topic is Topic.TEST), None)
    return Work(
        sorted(files, key=lambda file: (bool(_OUTSIDE.match(name := relative_path(file.path, folder))), name)),
        sorted(checks, key=lambda check: (not check.is_open, check is not tests, check.run.only_formats)),
        events_of(state),
        any(each.effect.opaque and each.effect.act in (Act.RUN, Act.DELEGATE) for each in entries),
    )


def relative_path(path: str, folder: str | None) -> str:
    """From the session's folder if it lies there, and otherwise whole."""
    if folder and folder[1:2] == ":":
        path, folder = path.replace("\\", "/"), folder.replace("\\", "/").rstrip("/")
        if path.startswith(":", len(folder) + 2):  # The engine joins a path with a drive to the folder.
            path = path.removeprefix(f"{folder}/")
    return "." if path == folder else short_path(path, folder, len(path))


def _command(run: Run, folder: str | None) -> str:
    deed, effect = run.entry
    words = effect.program.split() if effect.act in (Act.COMMIT, Act.PUSH) else effect.argv
    return shlex.join(relative_path(word, folder) if "/" in word else word for word in words) or deed.action.tool


def _files(
    entries: list[Entry],
    edits: Mapping[Deed, list[Edit]],
    places: Mapping[tuple[Deed, tuple[str, ...]], int],
    folder: str | None,
) -> list[ChangedFile]:
    files: dict[str, ChangedFile] = {}

    def change(path: str, entry: Entry, outcome: Outcome, place: int) -> ChangedFile:
        name, deed = relative_path(path, folder), entry.deed
        file = files.setdefault(name, ChangedFile(path, _is_scratch(name, entry)))
        file.changes.setdefault(deed, [])
        file.is_sure |= outcome is Outcome.OK
        file.place = place
        return file

    for place, entry in enumerate(entries):
        deed, effect = entry
        for path, fate in _changed_by(entry):
            change(path, entry, effect.outcome, places[deed, effect.argv]).fate = fate
        if place + 1 < len(entries) and entries[place + 1].deed is deed:
            continue
        for edit in (each for each in edits[deed] if deed.local and each.path and each.outcome is not Outcome.FAILED):
            file = files.get(relative_path(edit.path, folder))
            if not (file and deed in file.changes) or edit.moved_to:  # Only the patch tells of it.
                file = change(edit.path, entry, edit.outcome, place)
                file.fate = "moved away" if edit.moved_to else "deleted" if edit.deleted else ""
            if edit.moved_to:
                file = change(edit.moved_to, entry, edit.outcome, place)
                file.fate = "moved here"
            file.changes[deed].append(edit)
    return list(files.values())


def _is_scratch(name: str, first: Entry) -> bool:
    """A file that is edited before it is written was there already, as in a clone under /tmp."""
    is_edited = first.effect.act is Act.EDIT and first.effect.program not in ("cat", "tee", "echo", "printf")
    return bool(_TEMPORARY.search(name) and not is_edited) or bool(_OUTSIDE.match(name) and _OWN_NOTES.search(name))


def _changed_by(entry: Entry) -> Iterator[tuple[str, str]]:
    deed, effect = entry
    on_folders = effect.program.startswith(_ON_FOLDERS) or not deed.name.own.isdisjoint(("directory", "folder"))
    if not deed.local or effect.act not in FILE_CHANGES or entry.failed or on_folders:
        return
    # After a copy's target come guesses at the files in it, in case it is a folder.
    for path in effect.paths[:1] if effect.act is Act.COPY else effect.paths:
        moved = "moved away" if path in effect.sources else "moved here"
        if paths.parts(path) or path == ".":
            yield path, moved if effect.act is Act.MOVE else _FATES.get(effect.act, "")
