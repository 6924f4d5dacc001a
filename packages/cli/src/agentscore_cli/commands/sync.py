"""`agentscore sync`: send sessions to the dashboard."""

import sys
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from agentscore_cli.exits import BAD_INPUT, CommandError
from agentscore_cli.inputs.options import InputFormat, Last, PathOptions, Paths

if TYPE_CHECKING:
    from agentscore_cli.inputs.sessions import Inputs
    from agentscore_cli.sync.sender import Sender
    from agentscore_cli.terminal.screen import Screen

AgentName = Annotated[
    str | None,
    typer.Option("--agent-name", metavar="NAME", help="File the sessions under this agent, and not the log's own."),
]
Force = Annotated[bool, typer.Option("--force", help="Also send the sessions that were sent before.")]
Restore = Annotated[
    bool, typer.Option("--restore", help="Also bring back those deleted on the dashboard. Needs an admin key.")
]
Auto = Annotated[bool, typer.Option("--auto", help="From now on, send what each `check` scores.")]
NoAuto = Annotated[bool, typer.Option("--no-auto", help="Turn that off.")]


def sync(
    paths: Paths = None,
    more_paths: PathOptions = None,
    last: Last = False,
    input_format: InputFormat = None,
    agent_name: AgentName = None,
    force: Force = False,
    auto: Auto = False,
    no_auto: NoAuto = False,
    restore: Restore = False,
) -> None:
    """Send sessions to your dashboard, with their secrets masked.

    It skips what was sent before, and also sends what waits in the spool. Exits with 2 unless everything arrived.
    """
    from agentscore_cli.inputs.sessions import Inputs
    from agentscore_cli.sync.sender import Sender
    from agentscore_cli.sync.setup import required_dashboard
    from agentscore_cli.terminal.screen import Screen

    if auto and no_auto:
        raise CommandError("give --auto or --no-auto, not both")
    if agent_name is not None and not agent_name.strip():
        raise CommandError("the agent's name is empty")
    stderr, given = Screen(sys.stderr), [*(more_paths or []), *(paths or [])]
    wants_logs = given or last or input_format or agent_name or force or restore
    inputs = Inputs(given, stderr, last=last, input_format=input_format) if wants_logs else None
    if auto or no_auto:
        _set_auto(auto)
        if not inputs:
            return
    dashboard = required_dashboard()
    with closing(Sender(dashboard, lambda warning: stderr.line(("warning: ", "yellow"), warning))) as sender:
        if inputs:
            _send_logs(sender, inputs, agent_name, stderr, force=force, restore=restore)
        for failure in sender.flush():
            stderr.error(failure)
    _conclude(sender, dashboard.url, inputs)


def _set_auto(is_on: bool) -> None:
    from agentscore_cli.sync.setup import required_dashboard, setting_errors
    from agentscore_cli.terminal.screen import Screen
    from agentscore_sdk.dashboard_file import load_saved, save

    state = f"on: each check sends what it scored to {required_dashboard().url}" if is_on else "off."
    with setting_errors():
        saved = load_saved()
    if saved.auto_sync != is_on:
        save(replace(saved, auto_sync=is_on))
    Screen(sys.stdout).line(f"Auto-sync is {state}")


def _send_logs(
    sender: "Sender", inputs: "Inputs", agent: str | None, stderr: "Screen", *, force: bool, restore: bool
) -> None:
    from agentscore_cli.terminal.progress import with_progress

    shown = with_progress(inputs.sessions(), inputs, stderr, "Sending")
    with shown as sessions:
        for failure in sender.send(sessions, agent, force=force, restore=restore):
            stderr.error(failure)


def _conclude(sender: "Sender", url: str, inputs: "Inputs | None") -> None:
    from agentscore_cli.terminal.screen import Screen
    from agentscore_core.presentation.wording import count

    unread = inputs.errors if inputs else 0
    notes = {
        "from the spool": sender.from_spool,
        "sent before": sender.known,
        "deleted or expired on the dashboard": sender.deleted,
        "failed": sender.failed,
        "unreadable": unread,
    }
    rest = "".join(f", {number:,} {note}" for note, number in notes.items() if number)
    if sender.outage:
        advice = "`agentscore config` shows the address and key. Run this again, and it goes on from here."
        raise CommandError(f"stopped: {sender.outage}", f"Sent {count(sender.sent, 'session')}{rest}.", advice)
    screen = Screen(sys.stdout)
    if inputs or sender.sent or sender.deleted or sender.failed:
        screen.line(f"Sent {count(sender.sent, 'session')}{rest}.")
        if sender.deleted:
            screen.line(("--restore takes a deletion back. If the retention is longer now, use --force.", "dim"))
        screen.line(("Dashboard: ", "dim"), url)
    else:
        screen.line("Nothing waits in the spool. To send logs, name a file or a folder, or use --last.")
    raise typer.Exit(BAD_INPUT if unread or sender.failed else 0)
