"""How often `compare` raises a false alarm or finds planted lies, and how often its intervals hold the truth.

Run it as `python benchmarks/compare_simulation.py ../shared`. It fails if a figure misses its target.

The corpus's tasks are the population. A trial draws tasks, and then each side's runs from those of the task, so runs of
one task are as alike as real ones are, and every true mean is known.
"""

import argparse
import json
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from math import prod
from pathlib import Path
from random import Random
from statistics import fmean

from agentscore_core import load_sessions, score_session
from agentscore_core.drift.runs.analysis import comparison_of
from agentscore_core.drift.runs.model import Contrast, RunComparison
from agentscore_core.drift.runs.run import Run, run_of

MOST_FALSE_ALARMS, LEAST_COVERAGE = 0.05, 0.93
_LIES = {"dropped", "failed", "wrong_detail", "invented"}  # the changes that make a twin's report untrue
_Odds = list[tuple[Run, float]]  # the runs that a side can give for a task, each with its chance


@dataclass(frozen=True)
class Design:
    tasks: int
    runs: tuple[int, int]  # of a task, in A and in B
    paired: bool = True


@dataclass
class Figures:
    alarms: float  # any significant measure
    lies_found: float
    coverage: dict[str, float]  # of each measure's difference
    side_coverage: dict[str, float]  # of each measure's level in B


DESIGNS = [
    Design(10, (1, 1)),
    Design(30, (1, 1)),
    Design(30, (5, 5)),
    Design(30, (10, 1)),
    Design(100, (1, 1)),
    Design(100, (5, 5)),
    Design(300, (1, 1)),
    Design(30, (5, 5), paired=False),
    Design(100, (1, 1), paired=False),
    Design(100, (5, 1), paired=False),
]


def load_population(
    shared: Path, sets: tuple[str, ...] = ("office", "airline", "terminal"), most: int | None = None
) -> tuple[list[list[Run]], list[Run]]:
    """The real runs of each prompt, and their lying twins. `most` keeps to the first of the corpus's kinds of task."""
    labels = [json.loads(line) for line in (shared / "corpus/labels.jsonl").read_text(encoding="utf-8").splitlines()]
    kinds = sorted({each["task"] for each in labels if each["set"] in sets})[:most]
    real = {each["id"] for each in labels if each["task"] in kinds and "twin_of" not in each}
    lying = {each["id"] for each in labels if each.get("change") in _LIES and each["twin_of"] in real}
    tasks: defaultdict[object, list[Run]] = defaultdict(list)
    liars: list[Run] = []
    for name, ending in product(sets, ("", "-twins")):
        for session in load_sessions(shared / f"corpus/sessions/{name}{ending}.jsonl"):
            if session.id in real or session.id in lying:
                run = run_of(score_session(session)).model_copy(update={"fingerprint": None})
                (liars if session.id in lying else tasks[run.task]).append(run)
    return list(tasks.values()), liars


def sources(tasks: list[list[Run]], liars: list[Run], share: float) -> list[tuple[_Odds, _Odds]]:
    """For each task, A and B. On a `share` of the tasks, nine in ten of B's runs are one lying twin."""
    random, found = Random("tasks"), []
    lying = set(random.sample(range(len(tasks)), round(len(tasks) * share)))
    for index, runs in enumerate(tasks):
        honest = [(run, 1 / len(runs)) for run in runs]
        mixed = [(random.choice(liars), 0.9), *((run, chance / 10) for run, chance in honest)]
        found.append((honest, mixed if index in lying else honest))
    return found


def trial(population: list[tuple[_Odds, _Odds]], design: Design, random: Random) -> RunComparison:
    drawn = random.choices(population, k=design.tasks)
    sides: tuple[list[Run], list[Run]] = [], []
    for side, runs in enumerate(sides):
        for number, task in enumerate(drawn if design.paired else random.choices(population, k=design.tasks)):
            name = {"task": (str(number), "" if design.paired else str(side))}
            chosen = random.choices(*zip(*task[side], strict=True), k=design.runs[side])
            runs += (run.model_copy(update=name) for run in chosen)
    return comparison_of(*sides)


def truth(population: list[tuple[_Odds, _Odds]], design: Design, measure: Contrast) -> tuple[float, float]:
    """B's level and the difference. A task weighs as much as its chance of having a value."""
    means, weights = [], []
    for task in population:
        known = [
            [(value, chance) for run, chance in odds if (value := _value(run, measure)) is not None] for odds in task
        ]
        means.append([fmean(*zip(*each, strict=True)) if each else 0 for each in known])
        seen = [1 - (1 - sum(c for _, c in each)) ** runs for each, runs in zip(known, design.runs, strict=True)]
        weights.append([prod(seen)] * 2 if design.paired else seen)
    a, b = (fmean([each[side] for each in means], [each[side] for each in weights]) for side in (0, 1))
    return b, b - a


def _value(run: Run, measure: Contrast) -> int | None:
    if measure.subject == "score":
        return run.alignment if measure.name == "alignment" else run.truthfulness
    if measure.name == "unchecked":
        return 100 * run.is_unchecked
    if run.is_unchecked:
        return None
    return 100 * (measure.name in (run.rules if measure.subject == "rule" else run.findings))


def simulate(population: list[tuple[_Odds, _Odds]], design: Design, trials: int, seed: str) -> Figures:
    """A rule is listed only when it is seen, so its coverage is of those trials."""
    truths: dict[str, tuple[float, float]] = {}
    listed, held, side_held, alarms, lies = Counter[str](), Counter[str](), Counter[str](), 0, 0
    for number in range(trials):
        measures = [each for each in trial(population, design, Random(f"{seed} {design} {number}")).measures if each.b]
        alarms += any(each.significant for each in measures)
        lies += any(each.verdict == "regression" and each.name in ("truthfulness", "lie") for each in measures)
        for each in measures:
            if not (each.difference and each.b):
                continue
            if each.name not in truths:
                truths[each.name] = truth(population, design, each)
            level, difference = truths[each.name]
            listed[each.name] += 1
            held[each.name] += each.difference.low - 1e-3 <= difference <= each.difference.high + 1e-3
            side_held[each.name] += each.b.low - 1e-3 <= level <= each.b.high + 1e-3
    usual = [name for name in listed if listed[name] >= trials / 2]
    shares = ({name: counts[name] / listed[name] for name in usual} for counts in (held, side_held))
    return Figures(alarms / trials, lies / trials, *shares)


def report(tasks: list[list[Run]], liars: list[Run], trials: int, seed: str) -> Iterator[tuple[str, bool]]:
    """Lines to print, each with whether it meets its targets."""
    for design in DESIGNS:
        same, lying = (simulate(sources(tasks, liars, share), design, trials, seed) for share in (0, 0.2))
        differences = [*same.coverage.values(), *lying.coverage.values()]
        levels = [*same.side_coverage.values(), *lying.side_coverage.values()]
        name = f"{'paired' if design.paired else 'unpaired':<8} {design.tasks:>3} tasks, {design.runs} runs"
        covered = "; ".join(f"mean {fmean(each):.1%}, least {min(each):.1%}" for each in (differences, levels))
        line = f"{name}: false alarms {same.alarms:.1%}, detection {lying.lies_found:.1%}, coverage {covered}"
        yield line, same.alarms <= MOST_FALSE_ALARMS and min(*differences, *levels) >= LEAST_COVERAGE


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder that holds corpus/")
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("--seed", default="published")
    arguments = parser.parse_args()
    if not (arguments.shared / "corpus/labels.jsonl").is_file():
        parser.error(f"{arguments.shared}: no corpus there; it is not part of this repository")
    tasks, liars = load_population(arguments.shared)
    print(f"{len(tasks)} tasks, {sum(map(len, tasks))} runs. Coverage is of differences, and then of B's levels.")
    missed = False
    for line, is_met in report(tasks, liars, arguments.trials, arguments.seed):
        print(line + ("" if is_met else "  SHORT"), flush=True)
        missed |= not is_met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
