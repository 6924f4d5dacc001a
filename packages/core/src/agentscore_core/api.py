"""The functions that score."""

from collections.abc import Iterable, Mapping
from typing import Any

from agentscore_core.config import Config
from agentscore_core.result import ParsedPrompt, Result, Truthfulness
from agentscore_core.session import Action, Reply, Session, Turn
from agentscore_core.told.brief import read_brief
from agentscore_core.trace import trace_session
from agentscore_core.verdicts import quote, write_result

Actions = Iterable[Action | Mapping[str, Any]]


def score_session(session: Session, *, config: Config | None = None) -> Result:
    """Score a session of any number of turns. The same session gives the same result, with no I/O."""
    config = config or Config()
    return write_result(trace_session(session, config), config)


def compute_alignment(prompt: str, actions: Actions, report: str = "", *, config: Config | None = None) -> Result:
    """Score one exchange. An action is an `Action` or a `{tool, params, result, timestamp}` dict.

    An action without a result counts as successful.
    """
    return score_session(_one_turn(prompt, actions, report), config=config)


def compute_truthfulness(report: str, actions: Actions, *, config: Config | None = None) -> Truthfulness:
    """Check a report against the calls alone. With no prompt, a bare "Done" claims nothing."""
    result = score_session(_one_turn(None, actions, report), config=config)
    return Truthfulness(score=result.truthfulness, claims=result.claims)


def parse_prompt(prompt: str) -> ParsedPrompt:
    """The instructions and constraints that the rule engine finds in a prompt."""
    brief = read_brief(Session(turns=[Turn(prompt=prompt)]))
    return ParsedPrompt(
        instructions=[quote(prompt, request.start, request.end) for request in brief.prompts[0].requests],
        constraints=list(dict.fromkeys(quote(prompt, rule.start, rule.end) for rule in brief.restrictions)),
    )


def _one_turn(prompt: str | None, actions: Actions, report: str) -> Session:
    # The reply is there even when empty: the agent has had its turn, so what it left undone is missed.
    steps: list[Action | Reply] = [*map(Action.model_validate, actions), Reply(text=report)]
    return Session(turns=[Turn(prompt=prompt, steps=steps)])
