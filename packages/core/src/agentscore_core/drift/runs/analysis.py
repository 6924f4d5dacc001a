"""From two sets of sessions, results or runs to a `RunComparison`."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from agentscore_core.drift.measures import SCORES
from agentscore_core.drift.overlap import apart, distinct
from agentscore_core.drift.runs.contrasts import FEWEST_TASKS, contrasts
from agentscore_core.drift.runs.model import Contrast, RunComparison, RunSet, RunStatus
from agentscore_core.drift.runs.run import PAIR_BY, Run, check_keys, check_pair_by, run_of
from agentscore_core.drift.runs.tasks import Tasks, by_frequency, by_task, changed_tasks
from agentscore_core.model.config import Config
from agentscore_core.model.result import Result
from agentscore_core.model.session import Session
from agentscore_core.results.figures import with_dismissals
from agentscore_core.results.scorer import RuleScorer
from agentscore_core.secrets.masking import one_line


def compare_runs(
    a: Iterable[Session | Result],
    b: Iterable[Session | Result],
    *,
    pair_by: str | Sequence[str] = "prompt",
    unpaired: bool = False,
    config: Config | None = None,
) -> RunComparison:
    """Set two sets of runs side by side. A session is scored by the rule engine; a result is taken as it is.

    `pair_by` says what makes runs one task: "prompt", "id", "metadata.KEY", or a list of those.
    """
    fields = [pair_by] if isinstance(pair_by, str) else list(pair_by)
    check_pair_by(fields)
    old, new = ([run_of(_result(each, config or Config()), fields) for each in side] for side in (a, b))
    return comparison_of(old, new, pair_by=fields, unpaired=unpaired)


def comparison_of(
    a: Sequence[Run],
    b: Sequence[Run],
    *,
    pair_by: Sequence[str] = PAIR_BY,
    unpaired: bool = False,
    labels: tuple[str, str] = ("", ""),
    unread: Sequence[str] = (),
    unread_inputs: int = 0,
) -> RunComparison:
    """`pair_by` is what the runs were made with. `unread` has a masked message for the first of `unread_inputs`."""
    check_keys(a, pair_by, "A")
    check_keys(b, pair_by, "B")
    unique = distinct(_numbered(a)), distinct(_numbered(b))
    kept = apart(*unique)
    old, new = by_task(kept[0], "a"), by_task(kept[1], "b")
    shared = old.keys() & new.keys()
    # A few tasks that two large sets share by chance must not displace all the others.
    paired = not unpaired and len(shared) >= max(min(FEWEST_TASKS, len(old) / 2, len(new) / 2), 1)
    compared = [{task: runs for task, runs in side.items() if task in shared or not paired} for side in (old, new)]
    measures = contrasts(*compared, paired=paired)
    counts = (
        {"duplicates": len(given) - len(once), "given_to_other_side": len(once) - len(own)}
        for given, once, own in zip((a, b), unique, kept, strict=True)
    )
    set_a, set_b = map(_run_set, labels, (old, new), (new, old), compared, counts)
    return RunComparison(
        status=_status(
            measures, bool(unread_inputs) or any(0 < each.runs == each.unchecked for each in (set_a, set_b))
        ),
        paired=paired,
        pair_by=list(map(one_line, pair_by)),
        shared_tasks=len(shared),
        on_both_sides=len({run.fingerprint for run in kept[0]} & {run.fingerprint for run in kept[1]} - {None}),
        a=set_a,
        b=set_b,
        measures=measures,
        changed_tasks=changed_tasks(old, new),
        unread_inputs=unread_inputs,
        unread=list(unread),
    )


def _result(given: object, config: Config) -> Result:
    if isinstance(given, Session):
        return RuleScorer().score(given, config)
    if isinstance(given, Result):
        return with_dismissals(given, config)
    raise TypeError(f"each side must be an iterable of Session or Result; got {type(given).__name__}")


def _numbered(runs: Iterable[Run]) -> Iterator[Run]:
    """Undated runs of one file that went the same way are epochs, and no copies."""
    seen: Counter[str | None] = Counter()
    for run in runs:
        seen[run.fingerprint] += 1
        is_epoch = run.fingerprint and not run.time and seen[run.fingerprint] > 1
        yield run.model_copy(update={"fingerprint": f"{run.fingerprint} {seen[run.fingerprint]}"}) if is_epoch else run


def _run_set(label: str, tasks: Tasks, others: Tasks, compared: Tasks, counts: dict[str, int]) -> RunSet:
    runs = [run for each in compared.values() for run in each]
    alone = [each for task, each in tasks.items() if task not in others]
    return RunSet(
        label=one_line(label),
        runs=len(runs),
        tasks=len(compared),
        models=by_frequency(run.model for run in runs if run.model),
        engines=by_frequency(run.engine for run in runs),
        unscored={name: sum(getattr(run, name) is None for run in runs) for name in SCORES},
        unchecked=sum(run.is_unchecked for run in runs),
        damaged=sum(run.damaged for run in runs),
        without_task=sum(each[0].task is None for each in alone),
        unpaired_tasks=len(alone),
        unpaired_runs=sum(map(len, alone)),
        **counts,
    )


def _status(measures: Sequence[Contrast], is_incomplete: bool) -> RunStatus:
    verdicts = {each.verdict for each in measures}
    if "regression" in verdicts:
        return "mixed" if "improvement" in verdicts else "worse"
    if is_incomplete:
        return "incomplete"
    if "improvement" in verdicts:
        return "better"
    return "too-few-tasks" if all(each.p_value is None for each in measures) else "no-difference"
