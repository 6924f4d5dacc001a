"""`agentscore rescore`: score the dashboard's sessions again."""

import sys
from collections import Counter
from contextlib import nullcontext

import typer

from agentscore_cli.commands.serve import DatabaseUrl
from agentscore_cli.exits import BAD_INPUT
from agentscore_cli.inputs.options import ConfigFile


def rescore(database_url: DatabaseUrl = None, config_file: ConfigFile = None) -> None:
    """Score the dashboard's sessions again.

    Run it after an upgrade or a change of settings. It opens the database, and the server can keep running. Exits
    with 2 if a session could not be scored.
    """
    from rich.progress import Progress, TextColumn

    from agentscore_cli.inputs.database import open_database
    from agentscore_cli.inputs.settings import load_settings
    from agentscore_cli.terminal.screen import Screen
    from agentscore_core.presentation.wording import count
    from agentscore_server.rescoring import rescore_all

    config, stderr, outcomes = load_settings(config_file), Screen(sys.stderr), Counter[str]()
    bar = Progress(TextColumn("Scoring {task.completed:,}"), console=stderr.console, transient=True)
    with open_database(database_url) as database, bar if sys.stderr.isatty() else nullcontext():
        task = bar.add_task("", total=None)
        for session in rescore_all(database, config):
            outcomes[session.outcome] += 1
            bar.advance(task)
            if session.outcome == "failed":
                stderr.error(f"session {session.id} keeps its old result: {session.cause}")
    done = count(outcomes["changed"] + outcomes["same"], "session")
    notes = {"failed": outcomes["failed"], "replaced or deleted meanwhile": outcomes["gone"]}
    rest = "".join(f", {number:,} {note}" for note, number in notes.items() if number)
    screen = Screen(sys.stdout)
    screen.line(("Database: ", "dim"), database.name)
    screen.line(f"Rescored {done}: {outcomes['changed']:,} changed{rest}.")
    raise typer.Exit(BAD_INPUT if outcomes["failed"] else 0)
