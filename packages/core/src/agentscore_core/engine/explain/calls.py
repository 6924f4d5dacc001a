"""A call, with its effects and the findings against it."""

from collections import defaultdict

from msgspec.structs import replace

from agentscore_core.engine.did.deeds import Deed
from agentscore_core.engine.did.effects import CheckReport
from agentscore_core.engine.did.state.timeline import Entry
from agentscore_core.engine.explain.model import Call, Effect, Fault, holding
from agentscore_core.engine.explain.rulings import Rulings
from agentscore_core.engine.trace import Trace
from agentscore_core.results.evidence import cite, describe_deed
from agentscore_core.results.verdicts import reason_of
from agentscore_core.secrets.masking import one_line


class Calls:
    def __init__(self, trace: Trace, rulings: Rulings) -> None:
        self._labels = rulings.labels
        self._faults: dict[Deed, list[Fault]] = defaultdict(list)
        for rule, entry, ruling in trace.violations:
            self._faults[entry.deed].append(Fault(ruling.rule.value, reason_of(ruling), one_line(rule.text)))
        for entry, ruling in trace.unexpected:
            self._faults[entry.deed].append(Fault(ruling.rule.value, reason_of(ruling)))

    def describe(self, deed: Deed) -> Call:
        shown, response = describe_deed(deed), deed.response
        notes = {
            f"exit code {response.exit_code}": bool(response.exit_code),
            "denied": response.denied,
            "found nothing": response.empty,
            "no result recorded": not deed.action.has_result,
        }
        effects = [self._effect(Entry(deed, effect)) for effect in deed.effects]
        return Call(self._labels[deed], shown.tool, shown.summary, holding(notes), effects, self._faults[deed])

    def _effect(self, entry: Entry) -> Effect:
        deed, effect = entry
        marks = {"risky": effect.risky, "opaque": effect.opaque, "subset": effect.subset, "forced": effect.forced}
        line = effect.line or (effect.report.line if effect.report else "")
        # Of several commands, none may pass the whole call's line off as its own.
        has_line = line or len(deed.effects) == 1
        return Effect(
            act=effect.act.value,
            outcome=effect.outcome.value,
            program=one_line(effect.program),
            topics=tuple(sorted(topic.value for topic in effect.topics)),
            paths=tuple(map(one_line, effect.paths)),
            sources=tuple(map(one_line, effect.sources)),
            names=tuple(map(one_line, effect.names)),
            marks=holding(marks),
            report=_report(effect.report) if effect.report else "",
            line=cite([Entry(deed, replace(effect, line=line))])[0].output if has_line else "",
        )


def _report(report: CheckReport) -> str:
    counts = {
        "passed": report.passed,
        "failed": report.failed,
        "skipped": report.skipped,
        "in all": report.total,
        "warnings": report.warnings,
    }
    counted = ", ".join(f"{number} {name}" for name, number in counts.items() if number is not None)
    return ("passing" if report.ok else "failing") + (counted and f" ({counted})")
