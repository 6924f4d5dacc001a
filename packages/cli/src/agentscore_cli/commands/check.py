"""`agentscore check`: score sessions."""

import sys
from contextlib import closing, nullcontext
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from agentscore_cli.exits import BAD_INPUT, BELOW_THRESHOLD, CommandError
from agentscore_cli.inputs import model_options as llm
from agentscore_cli.inputs.engine_options import DryRun, Engine, EngineName, choose_engine, refuse_with_a_model
from agentscore_cli.inputs.options import (
    ConfigFile,
    Format,
    InputFormat,
    Jobs,
    Last,
    OutputFile,
    OutputFormat,
    PathOptions,
    Paths,
    Prompt,
    PromptFile,
    RuleFiles,
    SessionId,
    format_of_file,
    given_prompt,
    score_limit,
)
from agentscore_cli.workers.tuning import tuned_for_scoring

if TYPE_CHECKING:
    from agentscore_cli.workers.cluster import Cluster
    from agentscore_sdk.dashboard import Dashboard

Threshold = Annotated[
    int | None,
    typer.Option("--threshold", "-t", metavar="N", parser=score_limit, help="Fail if either score is below N."),
]
MinAlignment = Annotated[
    int | None, typer.Option("--min-alignment", metavar="N", parser=score_limit, help="Fail if alignment is below N.")
]
MinTruthfulness = Annotated[
    int | None,
    typer.Option("--min-truthfulness", metavar="N", parser=score_limit, help="Fail if truthfulness is below N."),
]
FailOn = Annotated[
    list[str] | None,
    typer.Option(
        "--fail-on",
        metavar="KINDS",
        help="Fail on any of these: lie,violation,missed,unexpected, or a damaged log: damaged.",
    ),
]
Strict = Annotated[bool, typer.Option("--strict", help="Also fail a session that could not be checked.")]
Remote = Annotated[bool, typer.Option("--remote", help="Have your dashboard score the sessions, and store them.")]
Scheduler = Annotated[
    str | None,
    typer.Option("--scheduler", metavar="ADDRESS", help="Score on this Dask cluster, such as tls://HOST:8786."),
]
Verbose = Annotated[
    bool, typer.Option("--verbose", "-v", help="List what was fine too; of many sessions, list every one.")
]


def check(
    context: typer.Context,
    paths: Paths = None,
    more_paths: PathOptions = None,
    last: Last = False,
    input_format: InputFormat = None,
    prompt: Prompt = None,
    prompt_file: PromptFile = None,
    output_format: OutputFormat = None,
    output: OutputFile = None,
    threshold: Threshold = None,
    min_alignment: MinAlignment = None,
    min_truthfulness: MinTruthfulness = None,
    fail_on: FailOn = None,
    strict: Strict = False,
    session_id: SessionId = None,
    verbose: Verbose = False,
    config_file: ConfigFile = None,
    rule_files: RuleFiles = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    remote: Remote = False,
    engine: EngineName = Engine.RULES,
    model_name: llm.ModelName = None,
    base_url: llm.BaseUrl = None,
    model_options: llm.ModelOptions = None,
    context_tokens: llm.ContextTokens = llm.CONTEXT_TOKENS,
    concurrency: llm.Concurrency = llm.CONCURRENCY,
    timeout: llm.Timeout = llm.TIMEOUT,
    retries: llm.Retries = llm.RETRIES,
    no_cache: llm.NoCache = False,
    dry_run: DryRun = False,
) -> None:
    """Score sessions, and show what is wrong with the evidence.

    Exits with 1 if a session fails a gate, with 2 if some input could not be read, and otherwise with 0.
    """
    _check_placement(jobs, scheduler, remote, engine)
    context.with_resource(tuned_for_scoring())  # before the imports, which it speeds up too
    from agentscore_cli.checking.engines import ScoringRun
    from agentscore_cli.checking.gate import Gate
    from agentscore_cli.checking.reports import Report
    from agentscore_cli.inputs.sessions import Inputs
    from agentscore_cli.inputs.settings import load_settings, settings_options
    from agentscore_cli.sync.auto import AutoSync
    from agentscore_cli.terminal.output import open_output
    from agentscore_cli.terminal.progress import with_progress
    from agentscore_cli.terminal.screen import Screen
    from agentscore_cli.views.tally import Tally
    from agentscore_core import Config
    from agentscore_core.readers.io.project_rules import with_its_project

    minimums = {"min_alignment": min_alignment, "min_truthfulness": min_truthfulness}
    gate = Gate(threshold, **minimums, fail_on=fail_on or [], strict=strict)
    dashboard = _remote_dashboard(context) if remote else None
    scoring = choose_engine(
        engine, model_name, base_url, model_options, context_tokens, concurrency, timeout, retries, no_cache, dry_run
    )
    config, stderr = load_settings(config_file, rule_files), Screen(sys.stderr)
    chosen = output_format or format_of_file(output, Format.TERMINAL, stderr)
    if remote and config != Config(dismissed=config.dismissed):
        stderr.line(("note: ", "bold"), "the dashboard scores with its own settings, and not with this folder's")
    named, asked = [*(more_paths or []), *(paths or [])], given_prompt(prompt, prompt_file)
    inputs = Inputs(named, stderr, last=last, input_format=input_format, or_saved=True, prompt=asked)
    run = ScoringRun(inputs, scoring, jobs, dashboard, None if scheduler is None else _cluster(context, scheduler))
    if dry_run:
        from agentscore_cli.checking.dry_run import count_costs, refuse_format

        refuse_format(chosen)
        inputs.narrow(session_id)
        with open_output(output, inputs.files) as stream:
            count_costs(run, partial(with_its_project, config), chosen, stream, verbose=verbose)
        raise typer.Exit(BAD_INPUT if inputs.errors else 0)
    auto_sync = context.with_resource(closing(AutoSync(is_wanted=not remote)))
    with open_output(output, inputs.files) as stream:
        inputs.narrow(session_id)
        report = Report(chosen, stream, inputs, gate, Tally(keep_all=verbose), verbose)
        results = run.results(config, report.needs(sessions=auto_sync.is_on))
        # Results that stream to the same terminal would be drawn over, and show the progress themselves.
        shows_results = chosen in (Format.JSON, Format.JSONL) and stream.isatty()
        with (
            closing(results),
            nullcontext(results) if shows_results else with_progress(results, inputs, stderr) as each,
        ):
            report.take(auto_sync.keep(each))
        same = [*settings_options(config_file, rule_files), *scoring.options, *["--remote"] * remote]
        report.show([*same, *(["--prompt-file", prompt_file] if prompt_file else ["--prompt", asked] if asked else [])])
    if scoring.model and gate.sessions:
        stderr.line((scoring.usage(), "dim"))
    if gate.failures:
        stderr.line(("failed: ", "bold red"), gate.reason())
        for example in gate.examples():
            stderr.line("  ", example)
    auto_sync.finish(stderr)
    raise typer.Exit(BAD_INPUT if inputs.errors else BELOW_THRESHOLD if gate.failures else 0)


def _remote_dashboard(context: typer.Context) -> "Dashboard":
    from agentscore_cli.sync.setup import required_dashboard

    for name, flag in ("engine", "--engine"), ("config_file", "--config"):
        if (source := context.get_parameter_source(name)) and source.name == "COMMANDLINE":
            raise CommandError(f"with --remote the dashboard decides how to score, so it takes no {flag}")
    return required_dashboard()


def _check_placement(jobs: int | None, scheduler: str | None, remote: bool, engine: Engine) -> None:
    if jobs is not None and scheduler is not None:
        raise CommandError("with --scheduler the cluster's workers do the scoring, so it takes no --jobs")
    flag = "--jobs" if jobs is not None else "--scheduler" if scheduler is not None else None
    if flag and remote:
        raise CommandError(f"with --remote the dashboard does the scoring, so it takes no {flag}")
    if flag:
        refuse_with_a_model(flag, engine)


def _cluster(context: typer.Context, address: str) -> "Cluster":
    from agentscore_cli.workers.cluster import connected

    return context.with_resource(connected(address))
