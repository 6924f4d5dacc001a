"""`agentscore verify`: compare trajectories with a model's logprobs."""

import json
import sys
from collections.abc import Callable
from enum import StrEnum, auto
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from agentscore_cli.exits import CommandError
from agentscore_cli.inputs import model_options as models

if TYPE_CHECKING:
    from pydantic import BaseModel

    from agentscore_core.verifier import Criterion, Estimate

_Result = TypeVar("_Result")

verify = typer.Typer(
    name="verify",
    help="Pick the best of several attempts, from a model's logprobs.",
    no_args_is_help=True,
    rich_markup_mode=None,
)


class Format(StrEnum):
    TERMINAL = auto()
    JSON = auto()


Task = Annotated[
    str | None, typer.Option("--task", metavar="TEXT", help="What was asked. The default is the sessions' prompt.")
]
CriterionTexts = Annotated[
    list[str] | None, typer.Option("--criterion", metavar="TEXT", help="What to rate. Can be repeated.")
]
CriteriaSource = Annotated[
    str | None,
    typer.Option("--criteria", metavar="SET", help="general (the default), coding, assistant, or a TOML file."),
]
Repeats = Annotated[
    int,
    typer.Option("--repeats", metavar="K", min=1, help="Calls for each criterion; every other one swaps the slots."),
]
StopEarly = Annotated[bool, typer.Option("--stop-early", help="Stop as soon as the winner can't change.")]
Fallback = Annotated[
    bool, typer.Option("--fallback", help="Without logprobs use the sampled letter, and leave failed calls out.")
]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Count the calls and estimate the tokens; send nothing.")]
LedgerFile = Annotated[
    str | None, typer.Option("--ledger", metavar="FILE", help="Add a line of JSON to this file for each call.")
]
OutputFormat = Annotated[
    Format, typer.Option("--format", "-f", metavar="FORMAT", case_sensitive=False, help="terminal or json.")
]
Verbose = Annotated[bool, typer.Option("--verbose", "-v", help="Show each call, with the model's reasoning.")]
AsText = Annotated[bool, typer.Option("--text", help="The arguments are the trajectories themselves, not paths.")]
InputFormat = Annotated[
    str | None, typer.Option("--input-format", metavar="NAME", help="Read the files in this log format, or as text.")
]
MaxTokens = Annotated[
    int | None, typer.Option("--max-tokens", metavar="N", min=1, help="The longest reply, reasoning included.")
]


@verify.command()
def score(
    a: Annotated[str, typer.Argument(metavar="A", help="A log, a text file, - for standard input, or the text.")],
    b: Annotated[str, typer.Argument(metavar="B", help="The same, for the other trajectory.")],
    task: Task = None,
    criterion: CriterionTexts = None,
    criteria: CriteriaSource = None,
    repeats: Repeats = 1,
    fallback: Fallback = False,
    dry_run: DryRun = False,
    ledger: LedgerFile = None,
    output_format: OutputFormat = Format.TERMINAL,
    verbose: Verbose = False,
    literal: AsText = False,
    input_format: InputFormat = None,
    model: models.ModelName = None,
    base_url: models.BaseUrl = None,
    options: models.ModelOptions = None,
    max_tokens: MaxTokens = None,
    context_tokens: models.ContextTokens = models.CONTEXT_TOKENS,
    concurrency: models.Concurrency = models.CONCURRENCY,
    timeout: models.Timeout = models.TIMEOUT,
    retries: models.Retries = models.RETRIES,
    no_cache: models.NoCache = False,
) -> None:
    """Rate two trajectories from 0 to 1.

    Exits with 2 if the input can't be read or the model can't be used, and otherwise with 0.
    """
    from agentscore_cli.inputs.trajectories import Trajectories
    from agentscore_cli.terminal.screen import Screen
    from agentscore_cli.views.verify import show_scores
    from agentscore_core import verifier

    inputs = Trajectories(Screen(sys.stderr), literal=literal, input_format=input_format)
    first, second = inputs.one(a), inputs.one(b)
    names, pair = (first.name, second.name), (first.trajectory, second.trajectory)
    asked: dict[str, Any] = {"task": task, "criterion": _criteria(criteria, criterion), "repeats": repeats}
    asked["model"] = models.open_model(
        model, base_url, options, context_tokens, concurrency, timeout, retries, no_cache
    )
    estimate = partial(verifier.estimate_score, *pair, max_tokens=max_tokens, **asked)
    if dry_run:
        _show_estimate(_attempt(estimate), output_format, may_stop_early=False)
        return
    result = _run(partial(verifier.score, *pair, max_tokens=max_tokens, fallback=fallback, **asked), estimate, ledger)
    if output_format is Format.JSON:
        _write_json(result, result.warnings)
    else:
        show_scores(result, names, Screen(sys.stdout), verbose=verbose)


@verify.command()
def select(
    trials: Annotated[
        list[str], typer.Argument(metavar="TRIAL...", help="Logs, text files, folders of either, or the texts.")
    ],
    task: Task = None,
    criterion: CriterionTexts = None,
    criteria: CriteriaSource = None,
    repeats: Repeats = 2,
    stop_early: StopEarly = False,
    fallback: Fallback = False,
    dry_run: DryRun = False,
    ledger: LedgerFile = None,
    output_format: OutputFormat = Format.TERMINAL,
    verbose: Verbose = False,
    literal: AsText = False,
    input_format: InputFormat = None,
    model: models.ModelName = None,
    base_url: models.BaseUrl = None,
    options: models.ModelOptions = None,
    max_tokens: MaxTokens = None,
    context_tokens: models.ContextTokens = models.CONTEXT_TOKENS,
    concurrency: models.Concurrency = models.CONCURRENCY,
    timeout: models.Timeout = models.TIMEOUT,
    retries: models.Retries = models.RETRIES,
    no_cache: models.NoCache = False,
) -> None:
    """Pick the best of several trials at one task, by a round robin. Each session in a log is a trial.

    Exits with 2 if the input can't be read or the model can't be used, and otherwise with 0.
    """
    from agentscore_cli.inputs.trajectories import Trajectories
    from agentscore_cli.terminal.screen import Screen
    from agentscore_cli.views.verify import show_selection
    from agentscore_core import verifier

    inputs = Trajectories(Screen(sys.stderr), literal=literal, input_format=input_format)
    names, found = zip(*inputs.all(trials), strict=True)
    asked: dict[str, Any] = {"task": task, "criteria": _criteria(criteria, criterion), "repeats": repeats}
    asked["model"] = models.open_model(
        model, base_url, options, context_tokens, concurrency, timeout, retries, no_cache
    )
    asked |= {"max_tokens": max_tokens, "names": names}
    estimate = partial(verifier.estimate_select, found, **asked)
    if dry_run:
        _show_estimate(_attempt(estimate), output_format, may_stop_early=stop_early)
        return
    result = _run(partial(verifier.select, found, stop_early=stop_early, fallback=fallback, **asked), estimate, ledger)
    if output_format is Format.JSON:
        _write_json(result, result.warnings)
    else:
        show_selection(result, Screen(sys.stdout), verbose=verbose)


def _criteria(source: str | None, texts: list[str] | None) -> "list[str | Criterion]":
    from agentscore_core.verifier import load_criteria

    if source is None and texts:
        return [*texts]
    return [*_attempt(partial(load_criteria, "general" if source is None else source)), *(texts or [])]


def _attempt(work: Callable[[], _Result]) -> _Result:
    from agentscore_core.providers import ProviderError

    try:
        return work()
    except (ValueError, ProviderError) as error:
        raise CommandError(str(error)) from None


def _run(work: Callable[..., _Result], estimate: Callable[[], "Estimate"], ledger: str | None) -> _Result:
    from agentscore_cli.checking.verify_calls import following
    from agentscore_cli.terminal.screen import Screen

    with following(ledger, Screen(sys.stderr), lambda: _attempt(estimate).calls) as on_call:
        return _attempt(partial(work, on_call=on_call))


def _show_estimate(estimate: "Estimate", output_format: Format, *, may_stop_early: bool) -> None:
    from agentscore_cli.terminal.screen import Screen
    from agentscore_cli.views.verify import show_estimate

    if output_format is Format.JSON:
        _write_json(estimate, estimate.warnings)
    else:
        show_estimate(estimate, Screen(sys.stdout), may_stop_early=may_stop_early)


def _write_json(result: "BaseModel", warnings: list[str]) -> None:
    """Warnings go to stderr too, since a script that picks one field would hide a fallback."""
    from agentscore_cli.terminal.screen import Screen

    print(json.dumps(result.model_dump(mode="json"), indent=2), flush=True)
    for warning in warnings:
        Screen(sys.stderr).line(("warning: ", "yellow"), warning)
