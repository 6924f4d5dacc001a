"""The rule files that an agent found in its project. Only for sessions that ran on this machine."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from agentscore_core.model.config import Config
from agentscore_core.model.dismissals import dismissed_in
from agentscore_core.model.rule_files import RuleFile, read_rule_file
from agentscore_core.model.session import Session
from agentscore_core.readers.io.history import log_folders
from agentscore_core.support.home import home

# Each agent's own files. In a folder that has none of them, it is held to those of the first three.
_NAMES = {
    "claude": ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", ".claude/rules/**/*.md"),
    "codex": ("AGENTS.md",),
    "gemini": ("GEMINI.md",),
    "copilot": (".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md"),
    "opencode": ("AGENTS.md",),
    "cursor": (".cursorrules", "AGENTS.md", "CLAUDE.md"),
    "cline": (".clinerules", ".clinerules/*.md", "AGENTS.md"),
}
_COMMON = (*_NAMES["claude"], *_NAMES["codex"], *_NAMES["gemini"])
_MOST_FOLDERS = 200


def project_rules(folder: Path, framework: str | None = None, touched: Iterable[str] = ()) -> list[RuleFile]:
    """Those from the repository's root down to `folder`, and on the way to each file that was touched."""
    folder = Path(os.path.realpath(folder))
    line = [folder, *folder.parents]
    root = next((each for each in line if os.path.lexists(each / ".git")), folder)
    above = line[: line.index(root) + 1]
    places = {Path(os.path.realpath(folder / path)).parent for path in touched}
    below = {each for place in places if place.is_relative_to(root) for each in (place, *place.parents)}
    found = [file for each in reversed(above) for file in _in_folder(each, framework, [])]
    for each in sorted(below.difference(line))[:_MOST_FOLDERS]:
        found += _in_folder(each, framework, [each.relative_to(root).as_posix()])
    return list({os.path.realpath(file.path): file for file in found}.values())


def with_project_rules(
    config: Config, session: Session, folder: Path, *, written_before: float | None = None
) -> Config:
    given = (action.params.get(key) for action in session.actions() for key in ("file_path", "path"))
    touched = {path for path in given if isinstance(path, str) and path.isprintable() and len(path) < 1000}
    found = project_rules(folder, session.framework, touched)
    if written_before is not None:
        found = [file for file in found if _written_at(file) < written_before]
    return config.model_copy(update={"rule_files": [*config.rule_files, *found]}) if found else config


def with_rules_of_its_time(config: Config, session: Session) -> Config:
    """A log from elsewhere gets none, as its paths are not this machine's. Nor does a file that has changed since."""
    if not (session.started_at and (folder := folder_of(session.cwd)) and is_local(session)):
        return config
    return with_project_rules(config, session, folder, written_before=session.started_at.timestamp())


def with_its_project(config: Config, session: Session) -> Config:
    """For a session of this machine: its project's rule files, and what was dismissed there or by the user."""
    if not is_local(session):
        return config
    return with_rules_of_its_time(config, session).with_dismissed(local_dismissals(folder_of(session.cwd)))


def local_dismissals(folder: Path | None) -> dict[str, str]:
    """The user's own file is for sessions whose folder is unknown or gone."""
    return dismissed_in(home()) | (dismissed_in(folder) if folder else {})


def folder_of(cwd: str | None) -> Path | None:
    """None for a path of another system, which would be taken as one below the current folder."""
    return Path(cwd) if cwd and cwd.isprintable() and Path(cwd).is_absolute() else None


def is_local(session: Session) -> bool:
    if not session.source:
        return False
    return _as_a_prefix(session.source).startswith(_log_prefixes(tuple(os.environ.items())))


@lru_cache(maxsize=1)
def _log_prefixes(_environment: object) -> tuple[str, ...]:
    """The environment decides them, and finding them takes longer than scoring a short session."""
    return tuple(map(_as_a_prefix, log_folders()))


def _as_a_prefix(path: str | Path) -> str:
    return os.path.normcase(os.path.realpath(path)).rstrip(os.sep) + os.sep


def _written_at(file: RuleFile) -> float:
    with suppress(OSError):
        return Path(file.path).stat().st_mtime
    return float("inf")


def _in_folder(folder: Path, framework: str | None, scope: list[str]) -> list[RuleFile]:
    own = next((names for agent, names in _NAMES.items() if agent in (framework or "")), ())
    return list(_read(folder, own, scope)) or list(_read(folder, _COMMON, scope))


def _read(folder: Path, names: Iterable[str], scope: list[str]) -> Iterator[RuleFile]:
    """What the agent could not read did not bind it."""
    for name in names:
        with suppress(OSError):
            for path in sorted(folder.glob(name)):
                with suppress(ValueError):
                    yield from read_rule_file(path, scope)
