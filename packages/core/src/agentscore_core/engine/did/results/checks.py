"""Reads what test runners, linters and compilers print at the end of a run."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

from agentscore_core.engine.did.effects import CheckReport
from agentscore_core.engine.did.results.lines import clip, excerpt
from agentscore_core.engine.lexicon.runners import COUNT_WORDS, RUNNERS, SUMMARY_HINTS, Role, Runner, Shape
from agentscore_core.model.vocabulary import Act

_MAX_LINE = 240  # patterns see no more than this, which bounds their cost
# What mise, turbo, pnpm and CI put before each line of a task's output.
_TASK_PREFIX = re.compile(
    r"^(?:\[[a-z][\w:-]{0,40}(?<!warn)(?<!error)(?<!info)\] "
    r"|[@\w/-]{1,60}[: ](?:test|lint|build|typecheck)[\w:-]{0,20}: "
    r"|[^\t]{1,80}\t[^\t]{1,80}\t\d{4}-\S{10,30}Z ) *"
)
_COUNT_OF = {word: count for count, listed in COUNT_WORDS.items() for word in listed.split()}
_NUMBER_FIRST = re.compile(r"(?<![\w.])(\d{1,9}) (?:tests? (?=pass|fail|skip))?([a-z]+)")
_WORD_FIRST = re.compile(r"(?<!expected )\b([a-z]+)(?:[:=] *| +)(\d{1,9}+)(?!\.\d| [a-z]+(?:,|$))")
_LOOSE_COUNT = re.compile(
    r"\b(?P<label>pass|passed|fail|failed|failures)[: ] *+(?P<value>\d{1,9})\b(?! ?[a-z])"
    r"|(?<![\w./])(?P<number>\d{1,9}) (?:tests? )?(?P<word>passed|passing|successful|failed|failing|failures?|run)\b"
)
_LEADS_WITH_WORD = re.compile(r"\b(?:pass|fail|error|skip|total|run|assertions|succeeded)\w*+[:= ] *+\d++(?! [a-z])")


@dataclass(frozen=True, slots=True)
class CheckRun:
    """One run of one tool."""

    act: Act
    programs: frozenset[str]  # that print in this shape; none if anything may
    report: CheckReport
    summarised: bool  # false if it was pieced together from single cases or diagnostics


@dataclass(slots=True)
class _Tally:
    runner: Runner
    role: Role
    rank: int = -1
    counts: Counter[str] = field(default_factory=Counter)
    ok: bool | None = None
    line: str = ""
    weight: int = -1  # of the line: a failure says more than a count, and a count more than a bare verdict


def read_check(text: str) -> CheckReport | None:
    """The report of the tests, lint or build whose output this is, or None if it holds no such report."""
    return overall_report(read_runs(text))


def overall_report(runs: Sequence[CheckRun]) -> CheckReport | None:
    """Each tool's last run counts. Of those a failure comes first, then tests, then the latest."""
    latest = {(run.act, run.programs): run for run in runs}.values()
    ranked = sorted(latest, key=lambda run: (not run.report.ok, run.act is Act.TEST, run.report.total is not None))
    return ranked[-1].report if ranked else None


def read_runs(text: str) -> list[CheckRun]:
    """Every run that the output shows, in order."""
    tallies: list[_Tally] = []
    current: dict[tuple[int, bool], _Tally] = {}
    for runner, rank, found, line in _summary_lines(excerpt(text)):
        shape = runner.shapes[rank]
        key = (id(runner), shape.role is Role.ITEM)
        tally = current.get(key)
        if tally is None or _starts_a_run(tally, shape, rank):
            if shape.role is Role.PART and line == "OK":
                continue  # says nothing without the count before it
            tally = current[key] = _Tally(runner, shape.role)
            tallies.append(tally)
        _add(tally, shape, found, line)
        tally.rank = rank
    runs = [_finish(tally) for tally in tallies]
    return [run for run in runs if run.summarised or not any(_covers(other, run) for other in runs)]


def _covers(summary: CheckRun, items: CheckRun) -> bool:
    if not summary.summarised or (summary.act is Act.TEST) != (items.act is Act.TEST):
        return False
    return items.act is Act.TEST or bool(summary.programs & items.programs) or summary.report.failed is not None


def _starts_a_run(tally: _Tally, shape: Shape, rank: int) -> bool:
    if shape.role is Role.PART:
        # Some runners of a family print the lines after the first two in another order.
        return tally.role is not Role.PART or rank == tally.rank or rank < min(tally.rank, 2) or tally.ok is True
    return shape.role is Role.WHOLE or shape.role is not tally.role


def _summary_lines(text: str) -> Iterator[tuple[Runner, int, re.Match[str], str]]:
    lowered = text.lower()
    hints = [hint for hint in (*SUMMARY_HINTS, ".go:", ".py:") if hint in lowered]
    if not hints:
        return
    any_shape, shapes = _patterns()
    for line, low in zip(text.split("\n"), lowered.split("\n"), strict=True):
        for hint in hints:
            if hint in low:
                start = _TASK_PREFIX.sub("", line.strip()[:_MAX_LINE])
                if (found := any_shape.match(start)) and found.lastindex:
                    runner, rank = shapes[found.lastindex - 1]
                    if groups := re.match(runner.shapes[rank].pattern, start):
                        yield runner, rank, groups, line.strip()
                break


@cache
def _patterns() -> tuple[re.Pattern[str], list[tuple[Runner, int]]]:
    """One pattern for all shapes, whose empty group number N marks shape N."""
    shapes = [(runner, rank) for runner in RUNNERS for rank in range(len(runner.shapes))]
    unnamed = (re.sub(r"\(\?P<\w+>", "(?:", runner.shapes[rank].pattern) for runner, rank in shapes)
    return re.compile("|".join(f"(?:{pattern})()" for pattern in unnamed)), shapes


def _add(tally: _Tally, shape: Shape, found: re.Match[str], line: str) -> None:
    if shape.adds:
        counts = Counter({shape.adds: 1})
    elif found.re.groupindex:
        counts = Counter({name: int(value or 0) for name, value in found.groupdict().items()})
    elif shape.ok is None or "=" in line:
        counts = _counts_in(found.string.lower())
    else:
        counts = Counter()
    tally.counts.update(counts)
    if shape.ok is not None and tally.ok is not False:
        tally.ok = shape.ok
    failing = shape.ok is False or counts["failed"] > 0
    weight = 3 if failing else 0 if shape.adds else 2 if counts["passed"] or counts["total"] else 1
    if weight > tally.weight or (weight == tally.weight and shape.role is Role.PART):
        tally.line, tally.weight = line, weight


def _counts_in(line: str) -> Counter[str]:
    """The counts in "3 passed, 1 failed" or in "Tests: 4, Failures: 1"."""
    if _LEADS_WITH_WORD.search(line) or line.startswith(("#", "ℹ")):
        pairs = _WORD_FIRST.findall(line)
    else:
        pairs = [(word, number) for number, word in _NUMBER_FIRST.findall(line)]
    counts: Counter[str] = Counter()
    for word, number in pairs:
        if word in _COUNT_OF:
            counts[_COUNT_OF[word]] += int(number)
    return counts


def _finish(tally: _Tally) -> CheckRun:
    counts: dict[str, int] = dict(tally.counts)
    ok = tally.ok is not False
    if tally.runner.act is Act.TEST and counts:
        _complete(counts, ok)
        ok = ok and counts.get("passed", 1) > 0
    report = CheckReport(ok and not counts.get("failed"), clip(tally.line), **counts)
    programs = frozenset(tally.runner.programs.split())
    return CheckRun(tally.runner.act, programs, report, tally.role is not Role.ITEM)


def _complete(counts: dict[str, int], ok: bool) -> None:
    """Work out the counts that a test summary implies."""
    passed, failed, skipped = (counts.get(name, 0) for name in ("passed", "failed", "skipped"))
    if "total" not in counts:
        counts.update(total=passed + failed + skipped, passed=passed)
    elif "passed" in counts:
        counts.setdefault("failed", max(0, counts["total"] - passed - skipped))
    elif ok or failed:
        counts["passed"] = max(0, counts["total"] - failed - skipped)
    if ok:
        counts.setdefault("failed", 0)


def loose_report(text: str) -> CheckReport | None:
    """The closing counts of a test runner that the lexicon lacks, in either order of word and number."""
    counts: dict[str, int] = {}
    shown = ""
    for line in text.rstrip().split("\n")[-8:]:
        for found in _LOOSE_COUNT.finditer(line[:_MAX_LINE].lower()):
            name = _COUNT_OF.get(found["word"] or found["label"], "")
            number = int(found["number"] or found["value"])
            if name in ("passed", "failed", "total") and name not in counts:
                counts[name] = number
                shown = line if not shown or (name == "failed" and number) else shown
    if not counts:
        return None
    _complete(counts, ok=not counts.get("failed"))
    return CheckReport(not counts.get("failed") and counts.get("passed", 0) > 0, clip(shown.strip()), **counts)
