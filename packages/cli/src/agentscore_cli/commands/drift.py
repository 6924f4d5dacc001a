"""`agentscore drift`: compare recent sessions with earlier ones."""

import sys
from contextlib import closing
from datetime import date
from enum import StrEnum, auto
from functools import partial
from typing import TYPE_CHECKING, Annotated, cast

import typer

from agentscore_cli.exits import BAD_INPUT, BELOW_THRESHOLD, CommandError
from agentscore_cli.inputs.options import ConfigFile, InputFormat, Jobs, OutputFile, PathOptions, Paths, format_of_file
from agentscore_cli.views.analyses import Format, OutputFormat, write_analysis
from agentscore_cli.workers.tuning import tuned_for_scoring

if TYPE_CHECKING:
    from agentscore_cli.inputs.sessions import Inputs
    from agentscore_cli.terminal.screen import Screen
    from agentscore_core import Config, Drift, Session
    from agentscore_core.drift.model import GroupBy
    from agentscore_core.drift.profile import Profile


class By(StrEnum):
    AGENT = auto()
    MODEL = auto()


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise typer.BadParameter(f"{text!r} is not a date such as 2026-03-31.") from None


Days = Annotated[
    int | None,
    typer.Option(
        "--days",
        "-d",
        metavar="N",
        min=1,
        help="Days in the window. Default: 30, or all with --baseline alone.",
    ),
]
Until = Annotated[
    date | None,
    typer.Option(metavar="DATE", parser=_day, help="The window's last day, in UTC. Default: the newest session's."),
]
Baseline = Annotated[
    list[str] | None,
    typer.Option(metavar="PATH", help="Compare with these logs, instead of the window before. Can be repeated."),
]
Grouping = Annotated[
    By | None,
    typer.Option("--by", metavar="FIELD", case_sensitive=False, help="agent or model: compare each on its own."),
]
FailOnDrift = Annotated[
    bool, typer.Option("--fail-on-drift", help="Exit with 1 on a significant change, unless it is an improvement.")
]
Verbose = Annotated[bool, typer.Option("--verbose", "-v", help="List every change of behaviour.")]


def drift(
    context: typer.Context,
    paths: Paths = None,
    more_paths: PathOptions = None,
    days: Days = None,
    until: Until = None,
    baseline: Baseline = None,
    by: Grouping = None,
    output_format: OutputFormat = None,
    output: OutputFile = None,
    fail_on_drift: FailOnDrift = False,
    verbose: Verbose = False,
    input_format: InputFormat = None,
    config_file: ConfigFile = None,
    jobs: Jobs = None,
) -> None:
    """Show how recent sessions differ from earlier ones.

    Exits with 1 if --fail-on-drift finds drift, with 2 if some input could not be read, and otherwise with 0.
    """
    context.with_resource(tuned_for_scoring())
    from agentscore_cli.inputs.sessions import Inputs, saved_sessions
    from agentscore_cli.inputs.settings import load_settings
    from agentscore_cli.terminal.output import open_output
    from agentscore_cli.terminal.screen import Screen
    from agentscore_cli.views.drift import show_drift
    from agentscore_core.drift.analysis import drift_of

    config, stderr = load_settings(config_file), Screen(sys.stderr)
    paths = [*(more_paths or []), *(paths or [])] or saved_sessions(stderr)
    _check_paths(paths, baseline or [])
    sides = [Inputs(each, stderr, last=False, input_format=input_format) for each in (paths, baseline) if each]
    chosen = output_format or format_of_file(output, Format.TERMINAL, stderr)
    with open_output(output, (file for side in sides for file in side.files)) as stream:
        current, *reference = (_profiles(side, config, jobs, stderr) for side in sides)
        if not current and sides[0].errors and stream is sys.stdout and chosen is Format.TERMINAL:
            raise typer.Exit(BAD_INPUT)
        grouping = cast("GroupBy", by.value) if by else None
        found = drift_of(
            current,
            baseline=reference[0] if reference else None,
            days=days,
            until=until,
            by=grouping,
            unread=[message for side in sides for message in side.messages],
            unread_inputs=sum(side.errors for side in sides),
        )
        write_analysis(found, chosen, stream, _page, partial(show_drift, verbose=verbose))
    code = _gate(found, stderr) if fail_on_drift else 0
    raise typer.Exit(BAD_INPUT if found.unread_inputs else code)


def _check_paths(paths: list[str], baseline: list[str]) -> None:
    if not paths:
        raise CommandError("no log was given", "Name a folder of logs, a file, or - for standard input.")
    if "-" in paths and "-" in baseline:
        raise CommandError("standard input can be only one side of the comparison")


def _profiles(inputs: "Inputs", config: "Config", jobs: int | None, stderr: "Screen") -> list["Profile"]:
    from agentscore_cli.terminal.progress import with_progress
    from agentscore_cli.workers.spread import spread

    with (
        closing(spread(partial(_profile, config), inputs, jobs)) as found,
        with_progress(found, inputs, stderr) as each,
    ):
        return list(each)


def _profile(config: "Config", session: "Session") -> "Profile":
    from agentscore_core.drift.profile import profile_session

    return profile_session(session, config)[0]


def _page(found: "Drift") -> str:
    from agentscore_core.presentation.html.drift import drift_page

    return drift_page(found)


def _gate(found: "Drift", stderr: "Screen") -> int:
    from agentscore_core.presentation.drift import group_title, undated_text

    def names(status: str) -> str:
        titles = [group_title(found, group) for group in found.groups if group.status == status]
        return f" for {', '.join(titles)}" if found.by and titles else ""

    statuses = {found.status, *(group.status for group in found.groups)}
    if "too-few-sessions" in statuses:
        stderr.line(("note: ", "bold"), f"too few sessions to look for drift{names('too-few-sessions')}")
    for group in found.groups:
        if cause := undated_text(group):
            name = f"{group_title(found, group)}: " if found.by else ""
            stderr.line(("note: ", "bold"), f"{name}{cause}; --baseline without -d or --until needs none")
    if "incomplete" in statuses:
        stderr.line(("note: ", "bold"), f"not all could be read, so drift can't be ruled out{names('incomplete')}")
    if found.status == "drift":
        stderr.line(("failed: ", "bold red"), f"drift was found{names('drift')}")
    return {"drift": BELOW_THRESHOLD, "incomplete": BAD_INPUT}.get(found.status, 0)
