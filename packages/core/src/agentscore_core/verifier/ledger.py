"""What a ledger adds up to: rewards, usage and warnings."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean

from agentscore_core.model.result import Usage
from agentscore_core.providers import ProviderError
from agentscore_core.verifier.results import LedgerEntry

Rewards = tuple[float, float]
_LOW_COVERAGE = 0.5


def rewards(entries: Sequence[LedgerEntry]) -> Rewards | None:
    """Of one pair: the mean over criteria of the mean over repeats. None if every call was dropped."""
    by_criterion: dict[str, list[Rewards]] = {}
    for entry in entries:
        if entry.a and entry.b:
            by_criterion.setdefault(entry.criterion, []).append((entry.a.score, entry.b.score))
    if not by_criterion:
        return None
    a, b = (fmean(fmean(scores[side] for scores in repeats) for repeats in by_criterion.values()) for side in (0, 1))
    return a, b


def nothing_rated(ledger: Sequence[LedgerEntry]) -> ProviderError:
    return ProviderError(f"no call gave a rating, so there is nothing to fall back on: {ledger[0].error}")


def usage(ledger: Sequence[LedgerEntry]) -> Usage:
    fresh = [entry for entry in ledger if not entry.cached]
    return Usage(
        fresh_calls=sum(entry.replies for entry in fresh),
        cached_calls=len(ledger) - len(fresh),
        input_tokens=sum(entry.input_tokens for entry in fresh),
        output_tokens=sum(entry.output_tokens for entry in fresh),
    )


def warnings(ledger: Sequence[LedgerEntry], names: Sequence[str]) -> Iterator[str]:
    yield from cut_warnings({index: cut for entry in ledger for index, cut in entry.cut.items()}, names)
    for kind, effect in ("sampled", "used the sampled letter"), ("dropped", "were left out of the scores"):
        if marked := [entry for entry in ledger if entry.fallback == kind]:
            yield f"Fallback: {len(marked):,} of {len(ledger):,} calls {effect} ({marked[0].error})."
    coverages = [each.coverage for entry in ledger for each in (entry.a, entry.b) if each and each.coverage is not None]
    if low := sum(coverage < _LOW_COVERAGE for coverage in coverages):
        yield f"In {low:,} of {len(coverages):,} ratings the letters held under half of the probability."


def cut_warnings(cuts: Mapping[int, str], names: Sequence[str]) -> list[str]:
    return [f"{names[index]} was cut to fit the context ({cut})." for index, cut in sorted(cuts.items()) if cut]
