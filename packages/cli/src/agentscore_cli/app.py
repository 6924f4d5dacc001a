"""The `agentscore` command: its subcommands, and the ways in which any of them can end."""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup
from typer.main import get_group

from agentscore_cli.exits import BAD_INPUT, CLOSED_PIPE, CommandError

# In the order of the help. Each is a function, or a group, in the module of `commands` that has its name.
_NAMES = """audit check dismiss diff explain rules drift compare watch wrap serve config sync rescore verify hook keys
    openclaw""".split()


class _OnDemand(Mapping[str, Any]):
    """The subcommands by name. Building them all takes longer than checking a session."""

    def __init__(self) -> None:
        self._built: dict[str, Any] = {}

    def __getitem__(self, name: str) -> Any:
        if name in _NAMES and name not in self._built:
            self._built |= get_group(_holding(name)).commands
        return self._built[name]

    def __iter__(self) -> Iterator[str]:
        return iter(_NAMES)

    def __len__(self) -> int:
        return len(_NAMES)


def _holding(name: str) -> typer.Typer:
    holder = typer.Typer(rich_markup_mode=None)
    if name in ("watch", "wrap"):
        from agentscore_cli.commands.watch import WATCH_SETTINGS, WATCH_USAGE, WRAP_HELP, watch

        text = WRAP_HELP if name == "wrap" else None
        holder.command(name, context_settings=WATCH_SETTINGS, options_metavar=WATCH_USAGE, help=text)(watch)
    elif isinstance(command := getattr(import_module(f"agentscore_cli.commands.{name}"), name), typer.Typer):
        holder.add_typer(command)
    else:
        holder.command()(command)
    return holder


class _Commands(TyperGroup):
    def __init__(self, **settings: Any) -> None:
        settings["commands"] = _OnDemand()
        super().__init__(**settings)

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
