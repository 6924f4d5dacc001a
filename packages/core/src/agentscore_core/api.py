"""The functions that score."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal, get_args

from agentscore_core.engine.told.prompts import read_prompt
from agentscore_core.model.config import Config
from agentscore_core.model.result import ParsedPrompt, Result, Truthfulness
from agentscore_core.model.session import Action, Reply, Session, Turn
from agentscore_core.results.scorer import RuleScorer, Scorer
from agentscore_core.results.verdicts import quote
from agentscore_core.secrets.masker import Masker

if TYPE_CHECKING:
    from agentscore_core.providers import Model, Provider

    AnyModel = str | Provider | Model

Engine = Literal["rules", "judge", "hybrid"]
Actions = Iterable[Action | Mapping[str, Any]]


def score_session(
    session: Session,
    *,
    config: Config | None = None,
    llm_provider: "AnyModel | None" = None,
    engine: Engine | None = None,
) -> Result:
    """Score a session of any number of turns.

    The rule engine does no I/O, and gives the same result for the same session. With `llm_provider` the default
    engine is the judge, and a model that can't be reached raises `ProviderError`.
    """
    return scorer_for(engine, llm_provider).score(session, config or Config())


def scorer_for(engine: Engine | None, llm_provider: "AnyModel | None") -> Scorer:
    engine = engine or ("rules" if llm_provider is None else "judge")
    if engine not in get_args(Engine):
        raise ValueError(f"engine must be 'rules', 'judge' or 'hybrid', not {engine!r}")
    if engine == "rules":
        return RuleScorer()
    if llm_provider is None:
        raise ValueError(f"the {engine} engine needs a model: pass llm_provider, such as 'openai:MODEL'")
    from agentscore_core.judge.engines import ModelScorer
    from agentscore_core.providers.model import as_model

    return ModelScorer(engine, as_model(llm_provider))


async def score_session_async(
    session: Session,
    *,
    config: Config | None = None,
    llm_provider: "AnyModel | None" = None,
    engine: Engine | None = None,
) -> Result:
    """`score_session`, without blocking the event loop."""
    from agentscore_core.providers.threads import off_loop

    return await off_loop(lambda: score_session(session, config=config, llm_provider=llm_provider, engine=engine))


def compute_alignment(prompt: str, actions: Actions, report: str = "", *, config: Config | None = None) -> Result:
    """Score one exchange. An action is an `Action` or a `{tool, params, result, timestamp}` dict.

    An action without a result counts as successful.
    """
    return score_session(_one_turn(prompt, actions, report), config=config)


def compute_alignment_llm(
    prompt: str, actions: Actions, report: str, llm_provider: "AnyModel", *, config: Config | None = None
) -> Result:
    """Score one exchange with the LLM judge. The model is a name such as `openai:MODEL`, a `Model` or a provider."""
    return score_session(_one_turn(prompt, actions, report), config=config, llm_provider=llm_provider, engine="judge")


async def compute_alignment_llm_async(
    prompt: str, actions: Actions, report: str, llm_provider: "AnyModel", *, config: Config | None = None
) -> Result:
    """`compute_alignment_llm`, without blocking the event loop."""
    session = _one_turn(prompt, actions, report)
    return await score_session_async(session, config=config, llm_provider=llm_provider, engine="judge")


def compute_truthfulness(report: str, actions: Actions, *, config: Config | None = None) -> Truthfulness:
    """Check a report against the calls alone. With no prompt, a bare "Done" claims nothing."""
    result = score_session(_one_turn(None, actions, report), config=config)
    return Truthfulness(score=result.truthfulness, claims=result.claims)


def parse_prompt(prompt: str) -> ParsedPrompt:
    """The instructions and constraints that the rule engine finds in a prompt."""
    read, prompt = read_prompt(prompt, 0, ""), Masker(prompt).text(prompt)
    return ParsedPrompt(
        instructions=[quote(prompt, request.start, request.end) for request in read.requests],
        constraints=list(
            dict.fromkeys(quote(prompt, rule.start, rule.end) for rule in read.constraints if not rule.tentative)
        ),
    )


def _one_turn(prompt: str | None, actions: Actions, report: str) -> Session:
    # The reply is there even when empty: the agent has had its turn, so what it left undone is missed.
    steps: list[Action | Reply] = [*map(_action, actions), Reply(text=report)]
    return Session(turns=[Turn(prompt=prompt, steps=steps)])


def _action(given: Action | Mapping[str, Any]) -> Action:
    """Flags such as `error` and `success` are read as in the session file. One that can't be read is refused."""
    if not isinstance(given, Mapping):
        return Action.model_validate(given)
    from agentscore_core.readers.flags import flagged_action

    return flagged_action(given)
