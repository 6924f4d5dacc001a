"""The options that choose a language model, for the judge and the verifier."""

import json
from typing import TYPE_CHECKING, Annotated, Any

import typer

from agentscore_cli.exits import CommandError

if TYPE_CHECKING:
    from agentscore_core.providers import Model

MODEL_VARIABLE = "AGENTSCORE_MODEL"

ModelName = Annotated[
    str | None,
    typer.Option(
        "--model",
        "-m",
        metavar="NAME",
        envvar=MODEL_VARIABLE,
        help="openai:MODEL, anthropic:MODEL, gemini:MODEL or vertex:MODEL; or claude-code:MODEL or codex:MODEL, "
        "which use that program's login. There is no default.",
    ),
]
BaseUrl = Annotated[
    str | None, typer.Option("--base-url", metavar="URL", help="The model's server, such as http://127.0.0.1:8080/v1.")
]
ModelOptions = Annotated[
    list[str] | None,
    typer.Option("--model-option", metavar="KEY=VALUE", help="An extra field for each request. Can be repeated."),
]
ContextTokens = Annotated[
    int, typer.Option("--context-tokens", metavar="N", min=2000, help="The size of the model's context.")
]
Concurrency = Annotated[int, typer.Option("--concurrency", metavar="N", min=1, max=256, help="Requests at a time.")]
Timeout = Annotated[
    float, typer.Option("--timeout", metavar="SECONDS", min=0.001, help="How long to wait for a reply.")
]
Retries = Annotated[
    int, typer.Option("--retries", metavar="N", min=0, help="Further attempts after a rate limit or an outage.")
]
NoCache = Annotated[bool, typer.Option("--no-cache", help="Neither use nor keep stored answers.")]

CONTEXT_TOKENS = 100_000
CONCURRENCY = 4
TIMEOUT = 120.0
RETRIES = 3


def open_model(
    name: str | None,
    base_url: str | None,
    options: list[str] | None,
    context_tokens: int,
    concurrency: int,
    timeout: float,
    retries: int,
    no_cache: bool,
) -> "Model":
    """Takes the options above, in their order."""
    from agentscore_core.providers import Model, ProviderError

    if not name:
        raise CommandError("no model was given", "Name one with --model, such as openai:MODEL or gemini:MODEL.")
    try:
        return Model(
            name,
            base_url=base_url,
            options=dict(map(_option, options or [])),
            context_tokens=context_tokens,
            concurrency=concurrency,
            timeout=timeout,
            retries=retries,
            cache=not no_cache,
        )
    except (ValueError, ProviderError) as error:
        raise CommandError(str(error)) from None


def _option(text: str) -> tuple[str, Any]:
    """The value is JSON where it parses as that, and text otherwise."""
    key, equals, value = text.partition("=")
    if not key or not equals:
        raise CommandError(f"--model-option takes KEY=VALUE, not '{text}'")
    try:
        return key, json.loads(value)
    except ValueError:
        return key, value
