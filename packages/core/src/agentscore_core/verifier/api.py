"""The verifier's entry points."""

import os
from collections.abc import Callable, Coroutine, Iterable, Sequence
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from agentscore_core.model.session import Session
from agentscore_core.providers import Model, Provider
from agentscore_core.providers.model import as_model, gives_logprobs
from agentscore_core.providers.threads import off_loop
from agentscore_core.verifier import ledger
from agentscore_core.verifier.asking import Asker, OnCall, stored_answer
from agentscore_core.verifier.criteria import OUTCOME, Criterion, load_criteria
from agentscore_core.verifier.plan import Plan, Question
from agentscore_core.verifier.results import Estimate, LedgerEntry, Scores, Selection
from agentscore_core.verifier.tournament import Tournament
from agentscore_core.verifier.trajectories import Trajectory

AnyModel = str | Provider | Model
OneOrMore = str | Criterion | Sequence[str | Criterion]
Criteria = str | os.PathLike[str] | Criterion | Sequence[str | Criterion]
_Arguments = ParamSpec("_Arguments")
_Value = TypeVar("_Value")


def score(
    a: Trajectory,
    b: Trajectory,
    *,
    model: AnyModel,
    task: str | None = None,
    criterion: OneOrMore = OUTCOME,
    repeats: int = 1,
    fallback: bool = False,
    max_tokens: int | None = None,
    on_call: OnCall | None = None,
) -> Scores:
    """Rate two trajectories from 0 to 1 on a criterion, or on the mean of several. Every other repeat swaps the slots.

    The task defaults to the sessions' first prompt. A failed call or missing logprobs raises `ProviderError`, unless
    `fallback` is set. `on_call` gets each ledger entry as it arrives.
    """
    plan = _plan_of_two(a, b, model, task, criterion, repeats, max_tokens)
    entries = Asker(plan, fallback=fallback, on_call=on_call).ask(plan.questions([(0, 1)], first_in_slot_a=True))
    rewards = ledger.rewards(entries)
    if rewards is None:
        raise ledger.nothing_rated(entries)
    return Scores(score_a=rewards[0], score_b=rewards[1], **_account(plan, entries))


def select(
    trials: Iterable[Trajectory],
    *,
    model: AnyModel,
    task: str | None = None,
    criteria: Criteria = "general",
    repeats: int = 2,
    stop_early: bool = False,
    fallback: bool = False,
    max_tokens: int | None = None,
    names: Sequence[str] | None = None,
    on_call: OnCall | None = None,
) -> Selection:
    """Choose the best trial by a round robin: most wins, then mean reward, then input order.

    `criteria` is a list, or what `load_criteria` takes. `stop_early` plays only until the winner can't change.
    `names` label the trials in the result; the model never sees them. The rest is as for `score`.
    """
    plan = _plan_of_many(trials, names, model, task, criteria, repeats, max_tokens)
    asker = Asker(plan, fallback=fallback, on_call=on_call)
    tournament = Tournament([trial.digest for trial in plan.trials])
    rounds = ([pair] for pair in iter(tournament.next_pair, None)) if stop_early else [tournament.unplayed()]
    for pairs in rounds:
        by_pair: dict[tuple[int, int], list[LedgerEntry]] = {}
        for entry in asker.ask(plan.questions(pairs, first_in_slot_a=False)):
            by_pair.setdefault(entry.pair, []).append(entry)
        for pair, entries in by_pair.items():
            tournament.record(pair, ledger.rewards(entries))
    if asker.ledger and all(entry.fallback == "dropped" for entry in asker.ledger):
        raise ledger.nothing_rated(asker.ledger)
    ranking = tournament.ranking(plan.names)
    return Selection(
        winner=ranking[0].index,
        ranking=ranking,
        pairs=tournament.pairs(),
        stopped_early=bool(tournament.unplayed()),
        **_account(plan, asker.ledger, tournament.warnings(ranking, repeats)),
    )


def estimate_score(
    a: Trajectory,
    b: Trajectory,
    *,
    model: AnyModel,
    task: str | None = None,
    criterion: OneOrMore = OUTCOME,
    repeats: int = 1,
    max_tokens: int | None = None,
) -> Estimate:
    """What `score` would cost. It needs no key and sends nothing."""
    plan = _plan_of_two(a, b, model, task, criterion, repeats, max_tokens)
    return _estimate(plan, plan.questions([(0, 1)], first_in_slot_a=True))


def estimate_select(
    trials: Iterable[Trajectory],
    *,
    model: AnyModel,
    task: str | None = None,
    criteria: Criteria = "general",
    repeats: int = 2,
    max_tokens: int | None = None,
    names: Sequence[str] | None = None,
) -> Estimate:
    """What `select` would cost without an early stop. It needs no key and sends nothing."""
    plan = _plan_of_many(trials, names, model, task, criteria, repeats, max_tokens)
    pairs = Tournament([trial.digest for trial in plan.trials]).unplayed()
    return _estimate(plan, plan.questions(pairs, first_in_slot_a=False))


def _for_async_callers(work: Callable[_Arguments, _Value]) -> Callable[_Arguments, Coroutine[Any, Any, _Value]]:
    @wraps(work)
    async def awaited(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Value:
        return await off_loop(lambda: work(*args, **kwargs))

    awaited.__name__ = awaited.__qualname__ = f"{work.__name__}_async"
    return awaited


score_async = _for_async_callers(score)
select_async = _for_async_callers(select)


def _plan_of_two(
    a: Trajectory,
    b: Trajectory,
    model: AnyModel,
    task: str | None,
    criterion: OneOrMore,
    repeats: int,
    max_tokens: int | None,
) -> Plan:
    criteria = [criterion] if isinstance(criterion, str | Criterion) else criterion
    return Plan([a, b], ["trajectory A", "trajectory B"], as_model(model), task, criteria, repeats, max_tokens)


def _plan_of_many(
    trials: Iterable[Trajectory],
    names: Sequence[str] | None,
    model: AnyModel,
    task: str | None,
    criteria: Criteria,
    repeats: int,
    max_tokens: int | None,
) -> Plan:
    if isinstance(trials, str | Session):
        raise TypeError("trials is a list of trajectories, not one trajectory")
    if isinstance(criteria, str | os.PathLike):
        criteria = load_criteria(criteria)
    listed, chosen = list(trials), [criteria] if isinstance(criteria, Criterion) else criteria
    names = [f"trial {index}" for index in range(len(listed))] if names is None else names
    return Plan(listed, names, as_model(model), task, chosen, repeats, max_tokens)


def _account(plan: Plan, entries: list[LedgerEntry], warnings: Iterable[str] = ()) -> dict[str, Any]:
    """The fields that both results have."""
    return {
        "model": plan.model.name,
        "criteria": plan.criteria,
        "repeats": plan.repeats,
        "usage": ledger.usage(entries),
        "warnings": [*plan.warnings, *ledger.warnings(entries, plan.names), *warnings],
        "ledger": entries,
    }


def _estimate(plan: Plan, questions: list[Question]) -> Estimate:
    fresh = [question for question in questions if not stored_answer(plan, question)]
    cuts = {index: plan.trials[index].within(plan.room).cut for question in questions for index in question.pair}
    unable = [] if gives_logprobs(plan.model) else [f"{plan.model.name} gives no logprobs, so it needs the fallback."]
    return Estimate(
        calls=len(questions),
        cached_calls=len(questions) - len(fresh),
        fresh_calls=len(fresh),
        input_tokens=sum(map(plan.input_tokens, fresh)),
        max_output_tokens=len(fresh) * plan.max_tokens,
        model=plan.model.name,
        warnings=[*plan.warnings, *ledger.cut_warnings(cuts, plan.names), *unable],
    )
