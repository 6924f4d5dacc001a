"""`agentscore openclaw`: setting up the OpenClaw plugin."""

import sys

import typer

from agentscore_cli.exits import CommandError

openclaw = typer.Typer(
    name="openclaw",
    help="Set up the plugin that scores every OpenClaw run.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

_MARKS = {"ok": ("ok       ", "green"), "note": ("note     ", "yellow"), "problem": ("problem  ", "bold red")}


@openclaw.command()
def install() -> None:
    """Install or update the plugin. It gets to read conversations, uses this Python, and keeps its settings."""
    from agentscore_cli.terminal.screen import Screen
    from agentscore_openclaw import installer
    from agentscore_openclaw.program import OpenClawError

    try:
        installer.install(Screen(sys.stderr).line)
    except OpenClawError as error:
        raise CommandError(str(error), *error.details) from None
    screen = Screen(sys.stdout)
    screen.line("Installed. If a gateway is running, restart it: `openclaw gateway restart`.")
    screen.line("`agentscore openclaw doctor` checks the setup.")


@openclaw.command()
def doctor() -> None:
    """Name what the plugin lacks, and how to fix it. Exits with 1 if runs won't be scored."""
    from agentscore_cli.terminal.screen import Screen
    from agentscore_core.secrets.masking import mask
    from agentscore_openclaw.doctor import examine

    Screen(sys.stderr).line("Asking OpenClaw, which can take half a minute ...")
    screen, checks = Screen(sys.stdout), examine()
    for check in checks:
        screen.line(_MARKS[check.level], mask(check.text))
        for line in check.advice:
            screen.line(" " * len(_MARKS[check.level][0]), mask(line))
    if any(check.level == "problem" for check in checks):
        screen.line(("Runs will not be scored.", "bold"))
        raise typer.Exit(1)
    screen.line(("Runs will be scored.", "bold"))
