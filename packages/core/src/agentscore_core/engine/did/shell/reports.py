"""Gives each check in a call the report that it printed."""

from msgspec.structs import replace

from agentscore_core.engine.did.effects import CheckReport, Extent
from agentscore_core.engine.did.results.checks import CheckRun, loose_report, overall_report, read_runs
from agentscore_core.engine.did.shell.evidence import Findings
from agentscore_core.engine.did.shell.plan import Sight, Step
from agentscore_core.engine.lexicon.runners import RUNNERS
from agentscore_core.model.vocabulary import Act

CHECKS = frozenset({Act.TEST, Act.LINT, Act.BUILD})
_KNOWN_TOOLS = frozenset(program for runner in RUNNERS for program in runner.programs.split())


def attach_reports(steps: list[Step], findings: Findings) -> None:
    sections: dict[str, list[Step]] = {}
    for step in steps:
        if _may_report(step) and (text := _text_of(step, steps, findings)):
            sections.setdefault(text, []).append(step)
    if not sections:
        return
    logs = {step.streams.out.file for step in steps}
    mixed = {findings[step].text for step in steps if step.shows_files and logs.isdisjoint(step.effects[0].paths)}
    for text, checkers in sections.items():
        if text in mixed:  # with an old log, perhaps, so only a known check is believed
            checkers = [step for step in checkers if step.effects[0].act in CHECKS]
        if checkers and (runs := read_runs(text)):
            for step, own in _share_out(runs, checkers).items():
                findings[step].report = _as_far_as_seen(overall_report(own), own, step, text)
        if len(checkers) == 1 and _is_a_runner(checkers[0]) and not _has_counts(findings[checkers[0]].report):
            loose = _as_far_as_seen(loose_report(text), [], checkers[0], text)
            findings[checkers[0]].report = _with_counts(findings[checkers[0]].report, loose)


def may_hold_a_report(steps: list[Step]) -> bool:
    return any(map(_may_report, steps))


def _as_far_as_seen(report: CheckReport | None, runs: list[CheckRun], step: Step, text: str) -> CheckReport | None:
    """A filter or a time limit may have taken away the tests that ran, or those that were still to come."""
    if report is None or not report.ok:
        return report
    out, is_whole = step.streams.out, step.streams.out.sight is Sight.ALL and "truncated" not in text
    if report.extent is Extent.NONE:
        return report if is_whole else None
    if report.extent is Extent.UNFINISHED:
        return report if is_whole else replace(report, extent=Extent.PERHAPS_MORE)
    may_be_cut = 0 < out.lines <= text.strip().count("\n") + 1 or "timeout" in step.wrappers
    is_open = any(run.report is report and run.act is Act.TEST and not run.has_an_ending for run in runs)
    return replace(report, extent=Extent.PERHAPS_MORE) if may_be_cut and is_open else report


def _is_a_runner(step: Step) -> bool:
    main = step.effects[0]
    return (main.act is Act.TEST and not main.sources) or any("junit" in word for word in main.argv)


def _has_counts(report: CheckReport | None) -> bool:
    return report is not None and (report.passed is not None or not report.ok or report.extent is Extent.NONE)


def _with_counts(known: CheckReport | None, loose: CheckReport | None) -> CheckReport | None:
    return loose if loose and (known is None or (loose.ok and loose.passed)) else known


def _may_report(step: Step) -> bool:
    main = step.effects[0]
    return main.act in CHECKS or (main.act is Act.RUN and main.opaque) or "valgrind" in step.wrappers


def _text_of(step: Step, steps: list[Step], findings: Findings) -> str:
    """Its own part of the output, or that of the command which shows its log."""
    out, errors = step.streams
    if out.file is not None and len(steps) < 200:
        for later in steps[steps.index(step) + 1 :]:
            if later.effects[0].act in (Act.READ, Act.SEARCH) and out.file in later.effects[0].paths:
                return findings[later].text
    is_heard = out.sight is not Sight.NONE or (errors.sight is not Sight.NONE and step.effects[0].act is Act.BUILD)
    return findings[step].text if is_heard or step.key == ("unittest",) else ""


def _share_out(runs: list[CheckRun], checkers: list[Step]) -> dict[Step, list[CheckRun]]:
    by_takers: dict[tuple[Step, ...], list[CheckRun]] = {}
    for run in runs[-100:]:
        fits = [_fit(step, run) for step in checkers]
        if best := max(fits):
            takers = tuple(step for step, fit in zip(checkers, fits, strict=True) if fit == best)
            by_takers.setdefault(takers, []).append(run)
    shares: dict[Step, list[CheckRun]] = {}
    for takers, own in by_takers.items():
        for step, run in _pair(takers, own):
            shares.setdefault(step, []).append(run)
    return shares


def _pair(takers: tuple[Step, ...], runs: list[CheckRun]) -> list[tuple[Step, CheckRun]]:
    if len(takers) == 1:
        return [(takers[0], run) for run in runs]
    if len(takers) == len(runs):
        return list(zip(takers, runs, strict=True))
    if len(runs) == 1 and runs[0].act is not Act.TEST:
        named = [step for step in takers if any(word in runs[0].report.line for word in step.operands)]
        return [(named[0], runs[0])] if len(named) == 1 else []
    # The commands after a failing one may not have run; otherwise the last report is the last command's.
    return list(zip(takers, runs, strict=False)) if not runs[-1].report.ok else [(takers[-1], runs[-1])]


def _fit(step: Step, run: CheckRun) -> int:
    """How well the command explains the run; 0 if it can't have printed it."""
    main = step.effects[0]
    tool = "ruff-format" if step.key == ("ruff", "format") else step.key[0]
    is_author = tool in run.programs or not run.programs.isdisjoint(step.wrappers)
    if run.act is Act.TEST:
        if main.act is Act.TEST:
            return 5 if is_author else 4
        is_plain_summary = run.summarised or run.report.ok
        return 0 if main.act is Act.LINT or not is_plain_summary else 2 if main.act is Act.RUN else 1
    if main.act is Act.RUN:
        return 4 if "valgrind" in step.wrappers and is_author else 0
    if main.act is Act.TEST:
        return 1 if run.act is Act.BUILD and not run.report.ok else 0
    if is_author:
        return 5
    runs_other_tools = main.opaque or bool(main.names) or tool not in _KNOWN_TOOLS  # as `make lint` does
    if run.programs and not runs_other_tools:
        return 0
    return 3 if main.act is run.act else 2
