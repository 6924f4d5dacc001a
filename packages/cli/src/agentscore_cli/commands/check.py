"""`agentscore check`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer


def check(
    paths: Annotated[list[Path], typer.Option("--path", "-p")],
    output_format: Annotated[Literal["jsonl"], typer.Option("--format", "-f")] = "jsonl",
) -> None:
    """Score sessions."""
    from agentscore_core import SessionError, score_session
    from agentscore_core.readers import find_logs, read_file

    failed = False
    for file in (file for path in paths for file in (find_logs(path) if path.is_dir() else [path])):
        for found in read_file(file):
            if isinstance(found, SessionError):
                print(found, file=sys.stderr)
                failed = True
            else:
                print(score_session(found).model_dump_json())
    raise typer.Exit(2 if failed else 0)
