"""Recording, listing and undoing dismissals, and telling the user."""

import os
from collections import defaultdict
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any

from agentscore_cli.dismiss.files import editing, file_for, files_around
from agentscore_cli.dismiss.finding import Located, audited, audited_folders
from agentscore_cli.exits import CommandError
from agentscore_cli.inputs.settings import current_folder, naming_the_file
from agentscore_cli.terminal.screen import Screen
from agentscore_core.model.dismissals import Entries, read_dismissals
from agentscore_core.presentation.wording import count
from agentscore_core.secrets.masking import mask, one_line

_MOST_SHOWN = 10


def record(findings: dict[str, Located], reason: str, screen: Screen) -> None:
    by_file: dict[Path, dict[str, Located]] = defaultdict(dict)
    for name, located in findings.items():
        by_file[file_for(located.folder)][name] = located
    for file, chosen in by_file.items():
        with editing(file) as entries:
            for name, located in chosen.items():
                new = {"reason": mask(reason), "date": date.today().isoformat()}
                entries[name] = entries.get(name, {}) | new | located.description
        screen.line(f"Dismissed {count(len(chosen), 'finding')} in ", (_shown(file), "bold"))
        _show_entries({name: entries[name] for name in chosen}, screen, _MOST_SHOWN)
    undo = " ".join(findings) if len(findings) == 1 else "ID"
    screen.line(("To undo: ", "dim"), (f"agentscore dismiss --undo {undo}", "cyan"))


def undo(ids: list[str], screen: Screen) -> None:
    files = files_around([current_folder(), *(located.folder for located in audited(ids).values())])
    with naming_the_file():
        holders = {file: names for file in files if (names := read_dismissals(file).keys() & ids)}
    if absent := [name for name in ids if not any(name in names for names in holders.values())]:
        raise CommandError(
            f"{absent[0]} is not dismissed here",
            "Try its project's folder, or `agentscore dismiss --list`.",
        )
    for file, names in holders.items():
        with editing(file) as entries:
            for name in names:
                entries.pop(name, None)
        screen.line(f"Took {count(len(names), 'finding')} out of ", (_shown(file), "bold"))


def show_list(screen: Screen) -> None:
    with naming_the_file():
        files = {file: read_dismissals(file) for file in files_around([current_folder(), *audited_folders()])}
    if not any(files.values()):
        screen.line("No finding is dismissed here, or in a project that an audit has seen.")
    for file, entries in files.items():
        if entries:
            screen.line((_shown(file), "bold"))
            _show_entries(dict(sorted(entries.items(), key=lambda pair: _text(pair[1], "date"))), screen, None)


def _show_entries(entries: Entries, screen: Screen, most: int | None) -> None:
    for name, entry in list(entries.items())[:most]:
        label = (f"  {name}  ", "cyan")
        if finding := _text(entry, "finding"):
            screen.paragraph(finding, label=label)
        day = _text(entry, "date")
        screen.paragraph((day and f"{day}: ", "dim"), _text(entry, "reason"), label=" " * 16 if finding else label)
    if most and len(entries) > most:
        screen.line((f"  and {len(entries) - most:,} more", "dim"))


def _text(entry: dict[str, Any], key: str) -> str:
    """People edit the file too."""
    return one_line(str(entry.get(key, "")), 400)


def _shown(file: Path) -> str:
    with suppress(OSError, ValueError):
        if not (relative := os.path.relpath(file)).startswith(".." + os.sep):
            return relative
    return str(file)
