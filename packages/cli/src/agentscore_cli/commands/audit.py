"""`agentscore audit`: what the agents on this machine got wrong."""

import sys
from typing import Annotated

import typer

from agentscore_cli.exits import BAD_INPUT
from agentscore_cli.inputs import model_options as llm
from agentscore_cli.inputs.engine_options import DryRun, Engine, EngineName, choose_engine, refuse_with_a_model
from agentscore_cli.inputs.options import Format, Jobs, OutputFile, OutputFormat, RuleFiles, format_of_file
from agentscore_cli.workers.tuning import tuned_for_scoring

Since = Annotated[
    str | None,
    typer.Option(
        "--since",
        metavar="WHEN",
        help="An age (12h, 30d, 4w), a date (2026-03-14), today, yesterday or all. Default: 7d.",
    ),
]
Projects = Annotated[
    list[str] | None,
    typer.Option("--project", metavar="NAME", help="Part of a project's name, or its folder, such as `.`. Repeatable."),
]
Agents = Annotated[
    list[str] | None, typer.Option("--agent", metavar="NAME", help="An agent, such as claude or codex. Repeatable.")
]
SessionId = Annotated[
    str | None,
    typer.Option("--session", "-s", metavar="ID", help="Open one session, of any age: its id, or the start of it."),
]
Verbose = Annotated[
    bool, typer.Option("--verbose", "-v", help="List every problem and project; of one session, what was fine too.")
]
ConfigFile = Annotated[
    str | None, typer.Option("--config", metavar="FILE", help="Settings to use instead of each project's own.")
]
NoCache = Annotated[bool, typer.Option("--no-cache", help="Neither use nor keep stored results and answers.")]


def audit(
    context: typer.Context,
    since: Since = None,
    projects: Projects = None,
    agents: Agents = None,
    session_id: SessionId = None,
    output_format: OutputFormat = None,
    output: OutputFile = None,
    verbose: Verbose = False,
    config_file: ConfigFile = None,
    rule_files: RuleFiles = None,
    jobs: Jobs = None,
    engine: EngineName = Engine.RULES,
    model_name: llm.ModelName = None,
    base_url: llm.BaseUrl = None,
    model_options: llm.ModelOptions = None,
    context_tokens: llm.ContextTokens = llm.CONTEXT_TOKENS,
    concurrency: llm.Concurrency = llm.CONCURRENCY,
    timeout: llm.Timeout = llm.TIMEOUT,
    retries: llm.Retries = llm.RETRIES,
    no_cache: NoCache = False,
    dry_run: DryRun = False,
) -> None:
    """Show what your coding agents got wrong in the last week.

    It finds their logs by itself, and remembers the results. Exits with 2 if some log could not be read, and otherwise
    with 0.
    """
    if jobs is not None:
        refuse_with_a_model("--jobs", engine)
    context.with_resource(tuned_for_scoring())
    from agentscore_cli.audit.history import History
    from agentscore_cli.audit.report import AuditReport
    from agentscore_cli.audit.selection import Selection, period_since
    from agentscore_cli.audit.sessions import audited_sessions, the_one_named
    from agentscore_cli.audit.settings import Settings
    from agentscore_cli.inputs.settings import dismissed_here, read_rule_files, read_settings, settings_options
    from agentscore_cli.terminal.output import open_output
    from agentscore_cli.terminal.screen import Screen

    period = period_since(since if since is not None else "7d" if session_id is None else "all")
    selection = Selection(period, tuple(projects or ()), tuple(agents or ()), session_id)
    scoring = choose_engine(
        engine, model_name, base_url, model_options, context_tokens, concurrency, timeout, retries, no_cache, dry_run
    )
    given = None if config_file is None else read_settings(config_file)
    settings, here, stderr = Settings(given, read_rule_files(rule_files or [])), dismissed_here(), Screen(sys.stderr)
    chosen = output_format or format_of_file(output, Format.TERMINAL, stderr)
    if dry_run:
        from agentscore_cli.checking.dry_run import count_costs, refuse_format

        refuse_format(chosen)
    history = History(selection, settings, scoring, stderr, uses_cache=not (no_cache or dry_run))
    inputs = history.inputs
    with open_output(output, (str(log.path) for log in history.logs)) as stream:
        if dry_run:
            run, visitor = history.scoring(None)
            count_costs(run, visitor.settings_of, chosen, stream, verbose=verbose)
        else:
            entries = history.entries(jobs)
            sessions = audited_sessions(entries, selection, settings, here, inputs.report_once)
            if session_id and (sessions or not inputs.errors):
                sessions = the_one_named(sessions, session_id)
            options = [*settings_options(config_file, rule_files), *scoring.options]
            AuditReport(sessions, entries, selection, history, options, verbose).write(chosen, stream)
    if scoring.model and not dry_run:
        stderr.line((scoring.usage(), "dim"))
    raise typer.Exit(BAD_INPUT if inputs.errors else 0)
