"""`agentscore hook`: check each turn as an agent ends it."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from agentscore_cli.hook.hosts import HOSTS, Host, HostName

hook = typer.Typer(
    name="hook",
    help="Send an agent back when the report of its turn is false.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

Named = Annotated[HostName, typer.Argument(metavar="HOST", help=f"The agent's program: {', '.join(HOSTS)}.")]
Project = Annotated[bool, typer.Option("--project", help="Use this folder's settings, which a team shares.")]
Local = Annotated[
    bool, typer.Option("--local", help="Use this folder's local settings, in Claude Code or Copilot CLI.")
]
Notify = Annotated[bool, typer.Option("--notify", help="Tell the user, and do not send the agent back.")]

_ANSWER_HELP = """Answer the stop event on standard input, for {}.

It sends the agent back, once, for a contradicted claim, a broken rule, a check that was got past, a failure left
out, or a test run, commit, push or send that no call supports. It exits with 0 even when it fails, and then says
that the turn was not checked.
"""


class _NeverBlocking(TyperCommand):
    """A usage error exits with 2, which the host would take for a block, at every stop."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if unknown := [each for each in args if each not in ("--notify", *ctx.help_option_names)]:
            from agentscore_cli.hook.run import not_checked, say

            cause = f"`hook {self.name}` takes no arguments but --notify, and was given {unknown[0]}"
            say(not_checked(cause), HOSTS[HostName(str(self.name))])
            raise typer.Exit
        return super().parse_args(ctx, args)


def _add_command(host: Host) -> None:
    @hook.command(host.name.value, cls=_NeverBlocking, help=_ANSWER_HELP.format(host.label))
    def answer(notify: Notify = False) -> None:
        from agentscore_cli.hook.run import run_hook

        run_hook(host, notify=notify)


for _host in HOSTS.values():
    _add_command(_host)


@hook.command()
def install(name: Named, project: Project = False, local: Local = False, notify: Notify = False) -> None:
    """Add the stop hook to the host's settings. All else in them is kept."""
    from agentscore_cli.hook import install as entry
    from agentscore_cli.hook.settings_file import SettingsFile, settings_path
    from agentscore_cli.terminal.screen import Screen

    host, screen = HOSTS[name], Screen(sys.stdout)
    settings = SettingsFile(settings_path(host, project=project, local=local), host)
    shared = entry.shared_command(host, notify=notify) if project else None
    if entry.install(settings, shared or entry.hook_command(host, notify=notify)):
        screen.line(f"Installed the stop hook in {settings.path}")
        effect = "only tell you" if notify else "send the agent back"
        screen.line(f"From {host.label}'s next session, it will {effect} when a report is false.")
        screen.line("To answer quickly, it keeps one process running until stops pause for half an hour.")
        if shared:
            screen.line("Whoever uses that file needs agentscore on their PATH.")
        elif project or local:
            screen.line("The entry holds a path of this machine, so keep it out of version control.")
    else:
        screen.line(f"The stop hook is already in {settings.path}")
    if host.next_step:
        screen.line(host.next_step)
    for other in entry.files_with_the_hook(host, Path.cwd()):
        if other != settings.path:
            screen.line(f"It is also in {other}, and both will run.")
    if switch := entry.off_switch(settings):
        Screen(sys.stderr).line(("warning: ", "yellow"), f"{switch} in that file, so it will not run.")


@hook.command()
def uninstall(name: Named, project: Project = False, local: Local = False) -> None:
    """Take the stop hook out of the host's settings. All else in them is kept."""
    from agentscore_cli.hook import install as entry
    from agentscore_cli.hook.resident import end_residents
    from agentscore_cli.hook.settings_file import SettingsFile, settings_path
    from agentscore_cli.terminal.screen import Screen

    host, screen = HOSTS[name], Screen(sys.stdout)
    path = settings_path(host, project=project, local=local)
    was_there = entry.uninstall(SettingsFile(path, host))
    end_residents()
    screen.line(f"Removed the stop hook from {path}" if was_there else f"The stop hook is not in {path}")
    for other in entry.files_with_the_hook(host, Path.cwd()):
        screen.line(f"It is still in {other}")
