"""`agentscore hook`: check each turn as an agent ends it."""

import sys
from enum import StrEnum
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

hook = typer.Typer(
    name="hook",
    help="Send an agent back when the report of its turn is false.",
    no_args_is_help=True,
    rich_markup_mode=None,
)


class Host(StrEnum):
    CLAUDE_CODE = "claude-code"


HostName = Annotated[Host, typer.Argument(metavar="HOST", help="The agent's program: claude-code.")]
Project = Annotated[
    bool, typer.Option("--project", help="Use this folder's .claude/settings.json, which a team shares.")
]
Local = Annotated[bool, typer.Option("--local", help="Use this folder's .claude/settings.local.json.")]


class _NeverBlocking(TyperCommand):
    """A usage error exits with 2, which the host would take for a block, at every stop."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if args and args[0] not in ctx.help_option_names:
            from agentscore_cli.hook.run import not_checked, say

            say(not_checked(f"`hook claude-code` takes no arguments, and was given {args[0]}"))
            raise typer.Exit
        return super().parse_args(ctx, args[:1])


@hook.command("claude-code", cls=_NeverBlocking)
def claude_code() -> None:
    """Answer the Stop event on standard input. Claude Code runs this.

    It sends the agent back, once, for a contradicted claim, a broken rule, or a test run, commit, push or send that
    no call supports. It exits with 0 even when it fails, and then says that the turn was not checked.
    """
    from agentscore_cli.hook.run import run_hook

    run_hook()


@hook.command()
def install(host: HostName, project: Project = False, local: Local = False) -> None:
    """Add the stop hook to the host's settings. All else in them is kept."""
    from agentscore_cli.hook import install as entry
    from agentscore_cli.hook.settings_file import SettingsFile, settings_path
    from agentscore_cli.terminal.screen import Screen

    settings, screen = SettingsFile(settings_path(project=project, local=local)), Screen(sys.stdout)
    shared = entry.shared_command() if project else None
    if entry.install(settings, shared or entry.hook_command()):
        screen.line(f"Installed the stop hook in {settings.path}")
        screen.line("It applies from Claude Code's next session.")
        if shared:
            screen.line("Whoever uses that file needs agentscore on their PATH.")
        elif project or local:
            screen.line("The entry holds a path of this machine, so keep it out of version control.")
    else:
        screen.line(f"The stop hook is already in {settings.path}")
    if settings.values.get("disableAllHooks") is True:
        Screen(sys.stderr).line(("warning: ", "yellow"), "disableAllHooks is set in that file, so it will not run.")


@hook.command()
def uninstall(host: HostName, project: Project = False, local: Local = False) -> None:
    """Take the stop hook out of the host's settings. All else in them is kept."""
    from contextlib import suppress

    from agentscore_cli.exits import CommandError
    from agentscore_cli.hook import install as entry
    from agentscore_cli.hook.settings_file import SettingsFile, settings_path
    from agentscore_cli.terminal.screen import Screen

    path, screen = settings_path(project=project, local=local), Screen(sys.stdout)
    was_there = entry.uninstall(SettingsFile(path))
    screen.line(f"Removed the stop hook from {path}" if was_there else f"The stop hook is not in {path}")
    for other in dict.fromkeys([settings_path(), settings_path(project=True), settings_path(local=True)]):
        with suppress(CommandError):
            if entry.is_installed(SettingsFile(other)):
                screen.line(f"It is still in {other}")
