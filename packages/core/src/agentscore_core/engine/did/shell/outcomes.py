"""Gives each effect of a planned command the outcome that the call's result shows."""

from msgspec.structs import replace

from agentscore_core.engine.did.effects import Effect, Extent, Response
from agentscore_core.engine.did.results.lines import excerpt, last_line
from agentscore_core.engine.did.results.summary_lines import with_summaries
from agentscore_core.engine.did.shell.catalog import index_commands
from agentscore_core.engine.did.shell.evidence import Evidence, Findings
from agentscore_core.engine.did.shell.fates import PROOF, Costs, Fate, Inference
from agentscore_core.engine.did.shell.markers import divide_output
from agentscore_core.engine.did.shell.plan import Plan, Sight, Step
from agentscore_core.engine.did.shell.reports import CHECKS, attach_reports, may_hold_a_report
from agentscore_core.engine.did.shell.signs import find_signs
from agentscore_core.engine.lexicon.programs.signs import PROBES
from agentscore_core.model.vocabulary import Act, Outcome
from agentscore_core.support.patterns import regex

_PROBES = index_commands({PROBES: True})
_SHOWN = 3 * PROOF
_FIXED = 6 * PROOF
_KILLED = regex(r"(?i)timed out|command aborted|sh: (?:-c: )?(?:line )?\d{1,6}: syntax error")


def settle_effects(plan: Plan, command: str, response: Response) -> list[Effect]:
    if response.denied or response.outcome is Outcome.UNFINISHED:
        effects = (effect for step in plan.steps for effect in step.effects)
        return [replace(effect, outcome=response.outcome, line=response.line) for effect in effects]
    # A harness that stops a command may quote it, echoes and all.
    text = response.text.replace(f"'{command}'", "") if response.outcome is Outcome.FAILED else response.text
    output = with_summaries(text) if may_hold_a_report(plan.steps) else excerpt(text)
    findings = divide_output(plan.steps, output)
    if output:
        attach_reports(plan.steps, findings)
        find_signs(plan.steps, output, response, findings)
    fates = _infer(plan, response, output, findings)
    waits = any(step.key == ("wait",) for step in plan.steps)
    effects_in_order: list[Effect] = []
    for step in plan.steps:
        fate, found = fates[step], findings[step]
        if (step.background and not waits) or response.outcome is Outcome.UNKNOWN:
            fate = Fate.DOUBTFUL if fate is Fate.RAN else fate
        if fate is not Fate.UNNEEDED:
            effects_in_order += _finished(step, fate, found, response)
    return effects_in_order


def _infer(plan: Plan, response: Response, output: str, findings: Findings) -> dict[Step, Fate]:
    failed = response.outcome is Outcome.FAILED
    code = response.exit_code or 0
    killed = failed and (code < 0 or (code != 1 and _KILLED.search(output[-400:] + output[:200]) is not None))
    costs = {step: _costs(step, findings[step], response, killed) for step in plan.steps}
    inference = Inference(costs, killed=killed)
    if response.exit_code is not None:
        inference.settle(plan.flow, Fate.FAILED if failed else Fate.PASSED)
    elif response.outcome is Outcome.UNKNOWN:
        inference.settle(plan.flow, Fate.RAN)
    else:
        # Without a code the call's outcome may rest on the same signs, which then say better which command it was.
        is_explained = failed and not killed and any(found.worked is False for found in findings.values())
        fate = Fate.RAN if is_explained else Fate.FAILED if failed else Fate.PASSED
        inference.settle(plan.flow, fate, weight=_SHOWN - 5)
    return inference.fates


def _is_probe(step: Step) -> bool:
    argv = step.effects[0].argv
    return step.key in _PROBES or argv[1:2] == ("-0",) or "-detailed-exitcode" in argv


def _costs(step: Step, found: Evidence, response: Response, killed: bool) -> Costs:
    program = step.key[0]
    if program == "false" or (program == "exit" and step.operands not in ([], ["0"])):
        return Costs(_FIXED, 0, 0)
    if found.worked is not None:
        skipping = 0 if found.echoed and found.worked == step.fallback else _SHOWN
        return Costs(0, _FIXED, skipping) if found.worked else Costs(_SHOWN, 0, skipping)
    if found.report and found.report.ok and found.report.extent is not Extent.WHOLE:
        return Costs(0, 0, _SHOWN)
    if found.report:
        return Costs(0, 5, _SHOWN) if found.report.ok else Costs(5, 0, _SHOWN)
    if step.effects[0].act is Act.PLAN and program != "cd":
        return Costs(2 * PROOF if found.absent else 0, 2 if killed and program in ("sleep", "wait") else _FIXED, 0)
    if found.absent:
        return Costs(3, 0, 0)
    if found.suspect:
        return Costs(0, 0, 0)
    if _is_probe(step) and not killed:
        return Costs(0, 0, 0)
    if step.complains and step.streams.errors.sight is Sight.ALL:
        return Costs(0, 8 if program == "cd" else 6, 0)
    return Costs(0, 1 if step.streams.errors.sight is Sight.NONE and not killed else 2, 0)


def _finished(step: Step, fate: Fate, found: Evidence, response: Response) -> list[Effect]:
    outcome = _outcome(step, fate, found, response)
    line = _line(step, fate, outcome, found, response)
    if fate is Fate.SKIPPED:
        return [replace(effect, outcome=outcome, line=line, unreached=True) for effect in step.effects]
    report = found.report
    if outcome is Outcome.OK and not line and not report:
        return step.effects
    # A program that breaks may have written its files first, or not.
    side = outcome
    if outcome is Outcome.FAILED and not step.follows and not line.endswith("not found"):
        side = Outcome.OK if fate is Fate.PASSED or report else Outcome.UNKNOWN
    return [
        replace(effect, outcome=outcome, line=line, report=report if effect.act in CHECKS or effect.opaque else None)
        if effect is step.effects[0] or effect.act in CHECKS or effect.risky or not effect.paths
        else replace(effect, outcome=side, line=line)
        for effect in step.effects
    ]


def _outcome(step: Step, fate: Fate, found: Evidence, response: Response) -> Outcome:
    if fate is Fate.SKIPPED or (found.report and not found.report.ok) or found.decisive:
        return Outcome.FAILED
    extent = found.report.extent if found.report else Extent.WHOLE
    if extent is Extent.UNFINISHED or (extent is Extent.PERHAPS_MORE and fate is not Fate.PASSED):
        return Outcome.FAILED if fate is Fate.FAILED else Outcome.UNKNOWN
    if fate is Fate.PASSED:
        return Outcome.OK
    if _is_probe(step) and (found.worked is not False or found.echoed):
        answers = (None, 0, 2 if "-detailed-exitcode" in step.effects[0].argv else 1)
        has_broken = fate is Fate.FAILED and response.exit_code not in answers and found.worked is None
        return Outcome.UNKNOWN if has_broken else Outcome.OK
    if fate is Fate.FAILED or found.worked is False:
        return Outcome.FAILED
    if found.worked or (found.report and (fate is Fate.RAN or found.report.passed)):
        return Outcome.OK
    if step.effects[0].act is Act.PLAN:
        return Outcome.OK
    return (
        Outcome.OK if fate is Fate.RAN and not found.suspect and _would_show_failure(step, found) else Outcome.UNKNOWN
    )


def _would_show_failure(step: Step, found: Evidence) -> bool:
    """Whether silence means success for a command whose status is lost."""
    main, (out, errors) = step.effects[0], step.streams
    if main.act is Act.TEST and not main.opaque:
        return False
    if step.complains and main.act not in CHECKS and not main.risky:
        return (
            errors.sight > Sight.PART or main.act in (Act.READ, Act.SEARCH, Act.STOP) or step.key[0] in ("rm", "mkdir")
        )
    streams = (out, errors) if main.act in (Act.TEST, Act.LINT) else (errors,)
    is_heard = all(stream.sight > Sight.PART or found.text.strip().count("\n") + 1 < stream.lines for stream in streams)
    return is_heard or main.act in (Act.READ, Act.SEARCH)


def _line(step: Step, fate: Fate, outcome: Outcome, found: Evidence, response: Response) -> str:
    if found.report and (found.report.ok == (outcome is Outcome.OK)):
        return found.report.line
    if outcome is Outcome.FAILED:
        if found.line and not found.worked:
            return found.line
        failed_silently = fate is Fate.FAILED and response.exit_code and step.streams.errors.sight is Sight.NONE
        return f"exit code {response.exit_code}" if failed_silently else response.line
    if outcome is Outcome.OK and found.worked is False:
        return ""
    speaks = not step.complains and step.streams.out.sight is not Sight.NONE and step.effects[0].act is not Act.PLAN
    return found.line or (last_line(found.text) if speaks else "")
