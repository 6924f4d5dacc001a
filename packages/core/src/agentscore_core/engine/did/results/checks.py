"""Reads what test runners, linters and compilers print at the end of a run."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import Struct, field

from agentscore_core.engine.did.effects import CheckReport, Extent
from agentscore_core.engine.did.results.lines import clip
from agentscore_core.engine.did.results.summary_lines import MAX_LINE, Line, summary_lines, with_summaries
from agentscore_core.engine.lexicon.runners import COUNT_WORDS, Role, Runner, Shape
from agentscore_core.model.vocabulary import Act
from agentscore_core.support.patterns import regex

_MOST_LINES_APART = 20  # a line for each assembly may stand between a summary and its counts
_SIGNS = frozenset({Role.MISHAP, Role.START, Role.AFTERMATH, Role.NO_TESTS, Role.SOME_TESTS})
_COUNT_OF = {word: count for count, listed in COUNT_WORDS.items() for word in listed.split()}
_NUMBER_FIRST = regex(r"(?<![\w.])(\d{1,9}) (?:tests? (?=pass|fail|skip))?([a-z]+)")
_WORD_FIRST = regex(r"(?<!expected )\b([a-z]+)(?:[:=] *| +)(\d{1,9}+)(?!\.\d| [a-z]+(?:,|$))")
_LOOSE_COUNT = regex(
    r"\b(?P<label>pass|passed|fail|failed|failures)[: ] *+(?P<value>\d{1,9})\b(?! ?[a-z])"
    r"|(?<![\w./])(?P<number>\d{1,9}) (?:tests? )?(?P<word>passed|passing|successful|failed|failing|failures?|run)\b"
)
_LEADS_WITH_WORD = regex(r"\b(?:pass|fail|error|skip|total|run|assertions|succeeded)\w*+[:= ] *+\d++(?! [a-z])")


class CheckRun(Struct, frozen=True):
    """One run of one tool."""

    act: Act
    programs: frozenset[str]  # that print in this shape; none if anything may
    report: CheckReport
    summarised: bool  # false if it was pieced together from single cases or diagnostics
    has_an_ending: bool = True  # false if it adds up lines, of which more might have come


class _Tally(Struct):
    runner: Runner
    role: Role
    rank: int = -1
    last: int = 0  # the number of its latest line
    extent: Extent = Extent.WHOLE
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
    ranked = sorted(
        latest,
        key=lambda run: (
            not run.report.ok,
            run.act is Act.TEST,
            run.report.extent is not Extent.WHOLE,
            run.report.total is not None,
        ),
    )
    return ranked[-1].report if ranked else None


def read_runs(text: str) -> list[CheckRun]:
    """Every run that the output shows, in order."""
    tallies: list[_Tally] = []
    current: dict[tuple[int, bool], _Tally] = {}
    signs: list[Line] = []
    for line in summary_lines(with_summaries(text)):
        number, runner, rank, found, _ = line
        shape = line.shape
        if shape.role in _SIGNS:
            signs.append(line)
            continue
        key = (id(runner), shape.role is Role.ITEM)
        tally = current.get(key)
        if shape.role is Role.DETAIL:
            if tally is None or number - tally.last > _MOST_LINES_APART:
                continue
        elif tally is None or _starts_a_run(tally, shape, rank):
            if shape.role is Role.PART and line.text == "OK":
                continue  # says nothing without the count before it
            tally = current[key] = _Tally(runner, shape.role)
            tallies.append(tally)
        _add(tally, shape, found, line.text)
        tally.rank, tally.last = rank, number
    runs = [_finish(tally) for tally in (*tallies, *_apply(signs, tallies))]
    runs = [run for run in runs if run.summarised or not any(_covers(other, run) for other in runs)]
    has_tests = any(run.act is Act.TEST and run.report.extent is not Extent.NONE for run in runs)
    return [run for run in runs if not (has_tests and run.report.extent is Extent.NONE)]


def _apply(signs: list[Line], tallies: list[_Tally]) -> Iterator[_Tally]:
    """Mark the runs of tests with what the lines around them show. Where there is none, such a line is the run."""
    tests = [tally for tally in tallies if tally.runner.act is Act.TEST]
    summaries = sorted([each for each in tests if each.role is not Role.ITEM] or tests, key=lambda each: each.last)
    by_role = {line.shape.role: line for line in signs}  # the last of each
    for mishap in (line for line in signs if line.shape.role is Role.MISHAP and summaries):
        at = bisect_left(summaries, mishap.number, key=lambda each: each.last)
        nearest = min(summaries[max(at - 1, 0) : at + 1], key=lambda each: abs(each.last - mishap.number))
        if nearest.ok is not False and not nearest.counts["failed"]:
            nearest.ok, nearest.line = False, mishap.text
    for role, extent in (Role.AFTERMATH, Extent.PERHAPS_MORE), (Role.START, Extent.UNFINISHED):
        if summaries and role in by_role and by_role[role].number > summaries[-1].last:
            summaries[-1].extent = extent
    if summaries:
        return
    if line := by_role.get(Role.MISHAP):
        yield _Tally(line.runner, Role.WHOLE, ok=False, line=line.text)
    elif (line := by_role.get(Role.NO_TESTS)) and Role.SOME_TESTS not in by_role:
        yield _Tally(line.runner, Role.WHOLE, extent=Extent.NONE, line=line.text)
    elif line := by_role.get(Role.START):
        yield _Tally(line.runner, Role.ITEM, extent=Extent.UNFINISHED, line=line.text)


def _covers(summary: CheckRun, items: CheckRun) -> bool:
    if not summary.summarised or (summary.act is Act.TEST) != (items.act is Act.TEST):
        return False
    return items.act is Act.TEST or bool(summary.programs & items.programs) or summary.report.failed is not None


def _starts_a_run(tally: _Tally, shape: Shape, rank: int) -> bool:
    if shape.role is Role.PART:
        # Some runners of a family print the lines after the first two in another order.
        return tally.role is not Role.PART or rank == tally.rank or rank < min(tally.rank, 2) or tally.ok is True
    return shape.role is Role.WHOLE or shape.role is not tally.role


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
    ok, extent = tally.ok is not False, tally.extent
    if tally.runner.act is Act.TEST and counts:
        _complete(counts, ok)
        if ok and extent is Extent.WHOLE and not (counts.get("passed", 1) or counts.get("failed")):
            extent = Extent.NONE
    report = CheckReport(ok and not counts.get("failed"), clip(tally.line), extent, **counts)
    programs = frozenset(tally.runner.programs.split())
    return CheckRun(
        tally.runner.act, programs, report, tally.role is not Role.ITEM, tally.role not in (Role.SUM, Role.ITEM)
    )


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
        for found in _LOOSE_COUNT.finditer(line[:MAX_LINE].lower()):
            name = _COUNT_OF.get(found["word"] or found["label"], "")
            number = int(found["number"] or found["value"])
            if name in ("passed", "failed", "total") and name not in counts:
                counts[name] = number
                shown = line if not shown or (name == "failed" and number) else shown
    if not counts:
        return None
    _complete(counts, ok=not counts.get("failed"))
    extent = Extent.WHOLE if counts.get("passed") or counts.get("failed") else Extent.NONE
    return CheckReport(not counts.get("failed"), clip(shown.strip()), extent, **counts)
