"""The options that choose an engine, for the commands that score."""

import os
from enum import StrEnum, auto
from typing import TYPE_CHECKING, Annotated, NamedTuple, cast

import typer

from agentscore_cli.exits import CommandError
from agentscore_cli.inputs import model_options as llm

if TYPE_CHECKING:
    from agentscore_core import api
    from agentscore_core.providers import Model

_ANY_MODEL = "openai:any"  # for a dry run, whose requests are the same for every model


class Engine(StrEnum):
    RULES = auto()
    JUDGE = auto()
    HYBRID = auto()


EngineName = Annotated[
    Engine,
    typer.Option(
        "--engine",
        metavar="ENGINE",
        case_sensitive=False,
        help="rules (offline), hybrid (the rules, then a model reviews the session), or judge (a model alone).",
    ),
]
DryRun = Annotated[
    bool, typer.Option("--dry-run", help="Count the requests and tokens that a model would get; send nothing.")
]


class EngineChoice(NamedTuple):
    name: "api.Engine"
    model: "Model | None" = None
    options: tuple[str, ...] = ()  # the words of a command line that would give the same results, masked

    def usage(self) -> str:
        from agentscore_core.presentation.wording import count

        if not self.model:
            return ""
        used = self.model.usage
        tokens = f" ({used.input_tokens:,} tokens in, {used.output_tokens:,} out)" if used.fresh_calls else ""
        cached = f", {used.cached_calls:,} from the cache" if used.cached_calls else ""
        return f"{self.model.name}: {count(used.fresh_calls, 'fresh call')}{tokens}{cached}"


def choose_engine(
    engine: Engine,
    model_name: str | None,
    base_url: str | None,
    model_options: list[str] | None,
    context_tokens: int,
    concurrency: int,
    timeout: float,
    retries: int,
    no_cache: bool,
    dry_run: bool = False,
) -> EngineChoice:
    from agentscore_core.secrets.masking import mask

    if engine is Engine.RULES:
        if dry_run or base_url or model_name not in (None, os.environ.get(llm.MODEL_VARIABLE)):
            raise CommandError("the rule engine uses no model", "Add --engine hybrid or --engine judge.")
        return EngineChoice("rules")
    name = model_name or (_ANY_MODEL if dry_run else None)
    model = llm.open_model(name, base_url, model_options, context_tokens, concurrency, timeout, retries, no_cache)
    same = [("--engine", engine.value), ("--model", model_name), ("--base-url", base_url and mask(base_url))]
    same += [("--context-tokens", str(context_tokens))] if context_tokens != llm.CONTEXT_TOKENS else []
    same += [("--model-option", mask(option)) for option in model_options or []]
    words = tuple(word for flag, value in same if value for word in (flag, value))
    return EngineChoice(cast("api.Engine", engine.value), model, words)


def refuse_with_a_model(flag: str, engine: Engine) -> None:
    if engine is not Engine.RULES:
        raise CommandError(f"{flag} is for the rule engine", "With a model, --concurrency sets the requests at a time.")
