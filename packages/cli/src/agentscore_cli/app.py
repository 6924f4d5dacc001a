"""The `agentscore` command: its subcommands, and the ways in which any of them can end."""

import os
import sys
from contextlib import suppress
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from agentscore_cli.commands.audit import audit
from agentscore_cli.commands.check import check
from agentscore_cli.commands.compare import compare
from agentscore_cli.commands.config import config
from agentscore_cli.commands.diff import diff
from agentscore_cli.commands.dismiss import dismiss
from agentscore_cli.commands.drift import drift
from agentscore_cli.commands.explain import explain
from agentscore_cli.commands.hook import hook
from agentscore_cli.commands.keys import keys
from agentscore_cli.commands.openclaw import openclaw
from agentscore_cli.commands.rescore import rescore
from agentscore_cli.commands.rules import rules
from agentscore_cli.commands.serve import serve
from agentscore_cli.commands.sync import sync
from agentscore_cli.commands.verify import verify
from agentscore_cli.commands.watch import WATCH_SETTINGS, WATCH_USAGE, WRAP_HELP, watch
from agentscore_cli.exits import BAD_INPUT, CLOSED_PIPE, CommandError


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        if sys.stdout is None and sys.argv[1:2] != ["hook"]:  # There, exit code 2 would block.
            _fail(CommandError("standard output is closed"))
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            # Typer would exit with 1, which here means that a score is too low.
            _discard_output()
            raise typer.Exit(CLOSED_PIPE) from None
        except OSError as error:
            _discard_output()
            _fail(CommandError(error.strerror.lower() if error.strerror and not error.filename else str(error)))
        except CommandError as error:
            _fail(error)


def _fail(error: CommandError) -> None:
    from agentscore_cli.terminal.screen import Screen

    Screen(sys.stderr).error(error.message, *error.details)
    raise typer.Exit(BAD_INPUT)


def _discard_output() -> None:
    """Python flushes stdout as it exits, and would report the same failure again."""
    with suppress(OSError, ValueError):
        descriptor = sys.stdout.fileno()
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"agentscore {version('agentscore-terminal')}")
        raise typer.Exit


# Help is plain text: drawing it with rich takes three times as long.
app = typer.Typer(
    name="agentscore",
    cls=_Commands,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(audit)
app.command()(check)
app.command()(dismiss)
app.command()(diff)
app.command()(explain)
app.command()(rules)
app.command()(drift)
app.command()(compare)
app.command(context_settings=WATCH_SETTINGS, options_metavar=WATCH_USAGE)(watch)
app.command("wrap", context_settings=WATCH_SETTINGS, options_metavar=WATCH_USAGE, help=WRAP_HELP)(watch)
app.command()(serve)
app.command()(config)
app.command()(sync)
app.command()(rescore)
app.add_typer(verify)
app.add_typer(hook)
app.add_typer(keys)
app.add_typer(openclaw)


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Check whether an AI agent did what it was told, and told the truth about it.

    \b
    Start with your own logs:
      agentscore audit
    """
