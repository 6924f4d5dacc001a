"""The scorer: its arguments, and a result as Inspect's `Score`."""

import asyncio
import math
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from anyio import to_thread
from click import ClickException
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import TaskState

from agentscore_core import Config
from agentscore_core.api import Engine, scorer_for
from agentscore_core.config_file import load_config
from agentscore_core.model.dismissals import dismissed_in
from agentscore_core.model.result import Result
from agentscore_core.presentation.plain import result_text
from agentscore_core.presentation.safe_text import printable
from agentscore_core.providers import Model, Provider, ProviderError
from agentscore_core.providers.threads import off_loop
from agentscore_core.readers.io.records import FormatError
from agentscore_core.secrets.masking import mask
from agentscore_sdk.inspect_ai.sample import session_of

_Settings = Config | Mapping[str, Any] | str
_NAMES = ("alignment", "truthfulness")
_register = scorer(metrics={name: [mean(), stderr()] for name in _NAMES}, name="agentscore")


class _ModelObject:
    """Inspect logs an object by its `name`, and scores again with that. A model's would lose its `base_url`."""

    name = "(an object)"

    def __init__(self, model: Provider | Model) -> None:
        self.model = model


def agentscore(
    *,
    config: _Settings | os.PathLike[str] | None = None,
    llm_provider: str | Provider | Model | None = None,
    engine: Engine | None = None,
    task: str | None = None,
) -> Scorer:
    """Score each sample's `alignment` and `truthfulness` from 0 to 1, or as NaN if there was nothing to check.

    The arguments are those of `score_session`, but `config` may also be a settings file or a dict. `task` is the
    task's name, which is part of each finding's id. A run knows it, and `inspect score` doesn't.
    """
    try:
        return _registered(
            config=os.fspath(config) if isinstance(config, os.PathLike) else config,
            llm_provider=llm_provider if isinstance(llm_provider, str | None) else _ModelObject(llm_provider),
            engine=engine,
            task=task,
        )
    except ClickException as error:
        raise (error.__cause__ or error) from None


@_register
def _registered(**arguments: Any) -> Scorer:
    """What Inspect calls by name. It would report a `ValueError` as a scorer that it can't find."""
    try:
        return _scorer(**arguments)
    except (ValueError, TypeError, ProviderError) as error:
        raise ClickException(printable(f"agentscore: {error}")) from error


def _by_bare_name(**arguments: Any) -> Scorer:
    return _registered(**arguments)


# A log names a scorer without its package, and `inspect score LOG` stops at one that it can't find.
# Inspect leaves the package out of the name of a function that has no module.
_by_bare_name.__module__ = ""
_register(_by_bare_name)


def _scorer(
    *,
    config: _Settings | None = None,
    llm_provider: str | _ModelObject | None = None,
    engine: Engine | None = None,
    task: str | None = None,
) -> Scorer:
    if llm_provider == _ModelObject.name:
        raise ValueError("the judge was an object, which a log can't hold: pass --scorer and -S llm_provider=MODEL")
    settings = _settings(config)
    # One for all samples, so that they share the model's limit on concurrent calls.
    chosen = scorer_for(engine, llm_provider.model if isinstance(llm_provider, _ModelObject) else llm_provider)

    def score_sample(state: TaskState) -> Score:
        try:
            session = session_of(state, task)
        except FormatError as error:  # Raising would fail the sample, and the task's own scores with it.
            explanation = _verbatim(mask(f"The sample could not be read: {error}"))
            return Score(value=dict.fromkeys(_NAMES, math.nan), reason="scoring_failed", explanation=explanation)
        return _score_of(chosen.score(session, settings))

    async def score(state: TaskState, target: Target) -> Score:
        return await _in_a_thread(lambda: score_sample(state))

    return score


def _settings(config: _Settings | None) -> Config:
    if isinstance(config, str):
        return load_config(config).with_dismissed(dismissed_in(Path(config).absolute().parent))
    return Config() if config is None else Config.model_validate(config)


async def _in_a_thread(work: Callable[[], Score]) -> Score:
    try:
        asyncio.get_running_loop()
    except RuntimeError:  # Inspect can run on trio.
        return await to_thread.run_sync(work, abandon_on_cancel=True)
    return await off_loop(work)


def _score_of(result: Result) -> Score:
    """Reducers such as `pass_at` take 1 for a pass, so a scale to 100 would pass nearly everything."""
    scores = zip(_NAMES, (result.score, result.truthfulness), strict=True)
    return Score(
        value={name: math.nan if score is None else score / 100 for name, score in scores},
        explanation=_verbatim(result_text(result)),
        metadata=result.model_dump(mode="json"),
    )


def _verbatim(text: str) -> str:
    """The viewer renders an explanation as Markdown, and this one quotes the agent."""
    return "\n".join(["```text", text, "```"])
