"""Following the verifier's calls as they end: the ledger file and the progress bar."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

from rich.progress import BarColumn, Progress, TextColumn

from agentscore_cli.exits import CommandError
from agentscore_cli.terminal.screen import Screen
from agentscore_core.verifier import LedgerEntry

_LEDGER_START = '{"schema_version":'


@contextmanager
def following(
    ledger_file: str | None, stderr: Screen, most_calls: Callable[[], int]
) -> Iterator[Callable[[LedgerEntry], None]]:
    with ExitStack() as stack:
        ledger = None if ledger_file is None else stack.enter_context(_open_ledger(ledger_file))
        bar = stack.enter_context(_bar(stderr, most_calls())) if sys.stderr.isatty() else None

        def on_call(entry: LedgerEntry) -> None:
            if ledger:
                _add(entry, ledger)
            if bar:
                bar.advance(bar.task_ids[0])

        yield on_call


def _open_ledger(name: str) -> BinaryIO:
    """It is added to, so the record of a run that was killed survives its resumption."""
    file = Path(name)
    try:
        if file.is_file():
            with file.open(encoding="ascii", errors="replace") as old:
                if old.read(len(_LEDGER_START)) not in ("", _LEDGER_START):
                    raise CommandError(f"{name}: this file is not a ledger, so it is left alone; name another")
        return file.open("ab", buffering=0)  # One write a line, so that runs can share the file.
    except OSError as error:
        raise _unwritable(name, error) from None


def _add(entry: LedgerEntry, ledger: BinaryIO) -> None:
    line = json.dumps(entry.model_dump(mode="json"), separators=(",", ":")).encode() + b"\n"
    try:
        while line:
            line = line[ledger.write(line) :]
    except OSError as error:
        raise _unwritable(ledger.name, error) from None


def _unwritable(name: str, error: OSError) -> CommandError:
    return CommandError(f"{name}: the ledger can't be written: {(error.strerror or str(error)).lower()}")


def _bar(stderr: Screen, total: int) -> Progress:
    columns = TextColumn("Rating"), BarColumn(bar_width=30), TextColumn("{task.completed:,} of {task.total:,} calls")
    shown = columns if stderr.encoding.lower().startswith("utf") else columns[::2]
    bar = Progress(*shown, console=stderr.console, transient=True, redirect_stdout=False, redirect_stderr=False)
    bar.add_task("", total=total)
    return bar
