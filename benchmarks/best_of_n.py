"""How often the verifier picks a trial that passed, beside a blind pick (pass@1) and a perfect one (oracle).

The manifest has a JSON line for each trial: {"task": ID, "passed": true or false} with one of

    "file": a session log, relative to the manifest; with "id" if it holds several sessions
    "id":   a session among the logs of --sessions
    "text": the trial itself

"prompt" gives the task's text. Without it, that is the session's first prompt. Trials compete if both their task and
their prompt are the same. "solved" may stand for "passed", and lines with "aside": true or a "twin_of" are left out.
"""

import argparse
import math
import random
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from pydantic import AliasChoices, BaseModel, Field, StrictBool, ValidationError

from agentscore_cli.exits import BAD_INPUT, CommandError
from agentscore_cli.inputs import model_options
from agentscore_cli.terminal.screen import Screen
from agentscore_core import Session, load_sessions
from agentscore_core.model.result import Usage
from agentscore_core.providers import Model, ProviderError
from agentscore_core.verifier import estimate_select, load_criteria, select

Loader = Callable[[Path], list[Session]]


class Row(BaseModel):
    task: str | int
    passed: StrictBool | None = Field(default=None, validation_alias=AliasChoices("passed", "solved"))
    file: Path | None = None
    id: str | None = None
    text: str | None = None
    prompt: str | None = None
    aside: bool = False
    twin_of: str | None = None


@dataclass(frozen=True)
class Task:
    name: str
    prompt: str
    trials: list[str | Session]
    passed: list[bool]

    @property
    def is_mixed(self) -> bool:
        return any(self.passed) and not all(self.passed)


def read_manifest(manifest: Path, sessions: Path | None) -> Iterator[Task]:
    """In the manifest's order."""
    load, tasks = cache(load_sessions), dict[tuple[str, str], Task]()
    for number, line in enumerate(manifest.read_bytes().removeprefix(b"\xef\xbb\xbf").splitlines(), 1):
        try:
            if not line.strip() or (row := Row.model_validate_json(line)).aside or row.twin_of:
                continue
            if row.passed is None:
                raise ValueError('it needs "passed": true or false')
            trial = _trial(row, manifest.parent / row.file if row.file else sessions, load)
            name, prompt = str(row.task), _prompt(row, trial)
        except ValueError as error:
            raise ValueError(f"{manifest}:{number}: {_cause(error)}") from None
        task = tasks.setdefault((name, " ".join(prompt.split())), Task(name, prompt, [], []))
        task.trials.append(trial)
        task.passed.append(row.passed)
    yield from tasks.values()


def _trial(row: Row, logs: Path | None, load: Loader) -> str | Session:
    if (row.text is None) == (row.file is None and row.id is None):
        raise ValueError('it needs either "text", or a "file" or "id"')
    if row.text is not None:
        return row.text
    if logs is None:
        raise ValueError('an "id" needs a "file", or --sessions')
    found = [session for session in load(logs) if row.id in (None, session.id)]
    if len(found) != 1:
        wanted = f"with the id '{row.id}'" if row.id else 'and no "id" picks one'
        raise ValueError(f"{logs} holds {len(found)} sessions {wanted}")
    return found[0]


def _prompt(row: Row, trial: str | Session) -> str:
    prompts = [row.prompt, *(turn.prompt for turn in (trial.turns if isinstance(trial, Session) else ()))]
    if found := next((prompt for prompt in prompts if prompt and prompt.strip()), None):
        return found
    raise ValueError('it needs a "prompt"')


def _cause(error: ValueError) -> str:
    if not isinstance(error, ValidationError):
        return str(error)
    first = error.errors()[0]
    return ": ".join([*map(str, first["loc"][:1]), first["msg"]])


def draw(task: Task, seed: int, most: int | None) -> Task:
    """A tie goes to the first trial, so the manifest's order, which may follow the labels, must not survive."""
    order = list(range(len(task.trials)))
    random.Random(f"{seed} {task.name} {task.prompt}").shuffle(order)
    return Task(
        task.name, task.prompt, [task.trials[at] for at in order[:most]], [task.passed[at] for at in order[:most]]
    )


def choose_tasks(options: argparse.Namespace) -> list[Task]:
    found = list(read_manifest(options.manifest, options.sessions))
    tasks = [draw(task, options.seed, options.trials) for task in found if len(task.trials) > 1]
    if not tasks:
        raise ValueError(f"{options.manifest}: no task has two trials with the same prompt")
    if alone := len(found) - len(tasks):
        _note(f"Trials left out, as no other has their task and prompt: {alone}")
    random.Random(options.seed).shuffle(tasks)
    return tasks[: options.limit]


def measure(tasks: list[Task], stop_early: bool, **settings: Any) -> Iterator[str]:
    selected, usage = [], Usage()
    for number, task in enumerate(tasks, 1):
        winner = 0  # Where all passed or all failed, no choice changes a figure, so none is paid for.
        if task.is_mixed:
            selection = select(task.trials, task=task.prompt, stop_early=stop_early, **settings)
            winner, usage = selection.winner, usage + selection.usage
            outcome = "passed" if task.passed[winner] else "failed"
            _note(f"[{number}/{len(tasks)}] {task.name}: the selected trial {outcome}", *selection.warnings)
        selected.append(float(task.passed[winner]))
    blind, oracle = _baselines(tasks)
    yield from (_figure("pass@1", blind), _figure("selected", selected), _figure("oracle", oracle))
    yield _figure("gain", [chosen - chance for chosen, chance in zip(selected, blind, strict=True)], "+")
    yield f"calls     {usage.fresh_calls:,} fresh, {usage.cached_calls:,} cached, for the mixed tasks alone"
    yield f"tokens    {usage.input_tokens:,} in, {usage.output_tokens:,} out, in the fresh calls"


def estimate(tasks: list[Task], **settings: Any) -> Iterator[str]:
    costs = [estimate_select(task.trials, task=task.prompt, **settings) for task in tasks if task.is_mixed]
    fresh, cached, read, written = (
        sum(getattr(cost, field) for cost in costs)
        for field in ("fresh_calls", "cached_calls", "input_tokens", "max_output_tokens")
    )
    yield from map(_figure, ("pass@1", "oracle"), _baselines(tasks))
    yield f"calls     {fresh:,} to make, {cached:,} cached, without retries or an early stop"
    yield f"tokens    about {read:,} in, at most {written:,} out"
    if warned := [warning for cost in costs for warning in cost.warnings]:
        _note(f"Warnings: {len(warned)}. The first: {warned[0]}")


def _baselines(tasks: list[Task]) -> tuple[list[float], list[float]]:
    return [fmean(task.passed) for task in tasks], [float(any(task.passed)) for task in tasks]


def _figure(name: str, by_task: list[float], sign: str = "") -> str:
    """The mean over tasks, and its standard error."""
    error = f" ± {stdev(by_task) / math.sqrt(len(by_task)):.3f}" if len(by_task) > 1 else ""
    return f"{name:10}{fmean(by_task):{sign}.3f}{error}"


def _note(*lines: str) -> None:
    for line in lines:
        Screen(sys.stderr).line(line)


def _at_least(least: int) -> Callable[[str], int]:
    def count(text: str) -> int:
        if int(text) < least:
            raise argparse.ArgumentTypeError(f"must be at least {least}")
        return int(text)

    return count


def parser() -> argparse.ArgumentParser:
    command = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = command.add_argument
    add("manifest", type=Path)
    add("--sessions", type=Path, metavar="PATH", help="a log, or a folder of logs, in which to look ids up")
    add("--limit", type=_at_least(1), metavar="N", help="draw this many tasks")
    add("--trials", type=_at_least(2), metavar="N", help="draw at most this many trials of each task")
    add("--seed", type=int, default=0, help="for the draws, and the order of the trials")
    add("--dry-run", action="store_true", help="estimate the cost, and send nothing")
    add = command.add_argument_group("as for `agentscore verify select`").add_argument
    add("--model", "-m", metavar="NAME")
    add("--base-url", metavar="URL")
    add("--model-option", action="append", metavar="KEY=VALUE")
    add("--context-tokens", type=int, default=model_options.CONTEXT_TOKENS, metavar="N")
    add("--concurrency", type=int, default=model_options.CONCURRENCY, metavar="N")
    add("--timeout", type=float, default=model_options.TIMEOUT, metavar="SECONDS")
    add("--retries", type=int, default=model_options.RETRIES, metavar="N")
    add("--no-cache", action="store_true")
    add("--criteria", default="general", metavar="SET_OR_FILE")
    add("--repeats", type=_at_least(1), default=2, metavar="K")
    add("--max-tokens", type=_at_least(1), metavar="N")
    add("--stop-early", action="store_true")
    add("--fallback", action="store_true")
    return command


def report(options: argparse.Namespace, model: Model) -> list[str]:
    criteria, tasks = load_criteria(options.criteria), choose_tasks(options)
    settings = {"model": model, "criteria": criteria, "repeats": options.repeats, "max_tokens": options.max_tokens}
    trials, mixed = sum(len(task.trials) for task in tasks), sum(task.is_mixed for task in tasks)
    names = ", ".join(criterion.name for criterion in criteria)
    return [
        f"model     {model.name}; criteria: {names}; repeats: {options.repeats}; seed: {options.seed}",
        f"tasks     {len(tasks):,}, with {trials:,} trials; {mixed:,} with mixed outcomes",
        *(
            estimate(tasks, **settings)
            if options.dry_run
            else measure(tasks, options.stop_early, fallback=options.fallback, **settings)
        ),
    ]


def main(arguments: list[str] | None = None) -> int:
    options = parser().parse_args(arguments)
    limits = options.context_tokens, options.concurrency, options.timeout, options.retries
    try:
        model = model_options.open_model(
            options.model, options.base_url, options.model_option, *limits, options.no_cache
        )
        print(*report(options, model), sep="\n")
    except CommandError as error:
        Screen(sys.stderr).error(error.message, *error.details)
    except OSError as error:
        Screen(sys.stderr).error(f"{error.filename}: {error.strerror}")
    except (ValueError, ProviderError) as error:
        Screen(sys.stderr).error(str(error))
    else:
        return 0
    return BAD_INPUT


if __name__ == "__main__":
    sys.exit(main())
