"""The progress bar."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import TYPE_CHECKING, TypeVar

from agentscore_cli.inputs.sessions import Inputs
from agentscore_cli.terminal.screen import Screen
from agentscore_core.presentation.wording import count

if TYPE_CHECKING:
    from rich.progress import Progress

_Item = TypeVar("_Item")


def with_progress(
    items: Iterator[_Item], inputs: Inputs, stderr: Screen, doing: str = "Scoring"
) -> AbstractContextManager[Iterator[_Item]]:
    """An item for each session. On a terminal, a bar appears with the second one and goes when the last is done."""
    return _behind_a_bar(items, inputs, stderr, doing) if sys.stderr.isatty() else nullcontext(items)


@contextmanager
def _behind_a_bar(items: Iterator[_Item], inputs: Inputs, stderr: Screen, doing: str) -> Iterator[Iterator[_Item]]:
    from rich.progress import BarColumn, Progress, TextColumn

    columns = TextColumn(doing), BarColumn(bar_width=30), TextColumn("{task.description}", markup=False)
    shown = columns if stderr.encoding.lower().startswith("utf") else columns[::2]
    bar = Progress(*shown, console=stderr.console, transient=True, redirect_stdout=False, redirect_stderr=False)
    try:
        yield _tracked(items, inputs, bar)
    finally:
        if bar.live.is_started:
            bar.stop()


def _tracked(items: Iterator[_Item], inputs: Inputs, bar: "Progress") -> Iterator[_Item]:
    files = len(inputs.files)
    task = bar.add_task("", total=files if files > 1 else None)
    for done, item in enumerate(items, 1):
        read = min(inputs.files_read, files - 1)  # Reading runs ahead of a pool.
        place = f", file {read + 1:,} of {files:,}" if files > 1 else ""
        bar.update(task, completed=read, description=count(done, "session") + place)
        if done == 2:
            bar.start()
        yield item
