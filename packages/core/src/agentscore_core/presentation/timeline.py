"""A session turn by turn, as three lists: what the agent was told, did and said."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

from agentscore_core.engine.did.deeds import Deed
from agentscore_core.engine.text.answers import last_said
from agentscore_core.engine.trace import Trace, trace_session
from agentscore_core.model.config import Config
from agentscore_core.model.result import Evidence, Result
from agentscore_core.model.session import Session, Turn
from agentscore_core.model.vocabulary import CHECKING_ACTS, Outcome
from agentscore_core.presentation.findings import Finding, Kind, dismissed_of, findings_of
from agentscore_core.results.evidence import describe_deed
from agentscore_core.results.verdicts import write_result
from agentscore_core.secrets.masking import one_line

_SHORT_TURN = 8  # up to this many calls, a turn is shown whole
_SHORTEST_FOLD = 2


@dataclass(frozen=True, slots=True)
class Step:
    call: Evidence
    fault: Kind | None  # a violation or an unexpected action
    at_issue: bool  # something that is wrong rests on it


@dataclass(frozen=True, slots=True)
class Fold:
    """A run of calls that nothing rests on."""

    first: int
    last: int
    tools: Counter[str]
    failed: int
    by_subagent: bool


@dataclass(slots=True)
class Exchange:
    """One turn. The prompt and the last reply stand in where no instruction or claim was found."""

    number: int
    prompt: str
    reply: str
    interrupted: bool
    told: list[Finding] = field(default_factory=list)
    rules: list[str] = field(default_factory=list)  # set in this turn, and not broken in it
    did: list[Step | Fold] = field(default_factory=list)
    said: list[Finding] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Timeline:
    result: Result
    exchanges: list[Exchange]


def read_timeline(session: Session, config: Config, *, fold: bool) -> Timeline:
    trace = trace_session(session, config)
    result = write_result(trace, config)
    findings = findings_of(result)
    exchanges = [_exchange(number, turn) for number, turn in enumerate(session.turns, 1)]
    for finding in (*findings, *dismissed_of(result)):
        exchange = exchanges[finding.turns[0] - 1]
        if finding.quote:
            (exchange.said if finding.speaker == "said" else exchange.told).append(finding)
    _add_rules(exchanges, trace)
    calls = _Calls(trace, findings, has_dismissals=bool(result.dismissed))
    for exchange, window in zip(exchanges, trace.case.windows, strict=True):
        deeds = trace.case.state.calls.deeds[window.start : window.end]
        exchange.did.extend(calls.steps(deeds, fold=fold and len(deeds) > _SHORT_TURN))
    return Timeline(result, trace.masker.report(exchanges))


def _exchange(number: int, turn: Turn) -> Exchange:
    return Exchange(number, one_line(turn.prompt or ""), one_line(last_said(turn)), turn.interrupted)


def _add_rules(exchanges: list[Exchange], trace: Trace) -> None:
    shown = {(exchange.number - 1, finding.quote) for exchange in exchanges for finding in exchange.told}
    rules = [rule for rule in trace.case.brief.constraints if rule.source == "user" and not rule.tentative]
    for rule, text in zip(rules, trace.masker.report([one_line(rule.text, 400) for rule in rules]), strict=True):
        if (rule.turn, text) not in shown:
            shown.add((rule.turn, text))
            exchanges[rule.turn].rules.append(text)


class _Calls:
    """Decides which calls must be seen."""

    def __init__(self, trace: Trace, findings: list[Finding], *, has_dismissals: bool) -> None:
        self._faults = {entry.deed: Kind.UNEXPECTED for entry, _ in trace.unexpected}
        self._faults |= {entry.deed: Kind.VIOLATION for _, entry, _ in trace.violations}
        if has_dismissals:
            stand = {(finding.kind, *_key(call)) for finding in findings for call in finding.evidence}
            faults = self._faults.items()
            self._faults = {deed: kind for deed, kind in faults if (kind, deed.number, deed.by_subagent) in stand}
        # A subagent's calls all have the number of the call that started it, so only the rulings tell them apart.
        rulings = [ruling for _, ruling in trace.instructions]
        rulings += [ruling for _, _, ruling in (*trace.claims, *trace.violations)]
        self._weighed = {entry.deed for ruling in rulings for entry in ruling.entries}
        self._cited = {_key(call) for finding in findings for call in finding.evidence}
        self._accusing = {_key(call): call for each in findings if each.kind.is_problem for call in each.evidence}

    def steps(self, deeds: list[Deed], *, fold: bool) -> Iterator[Step | Fold]:
        for (hidden, _), run in groupby(deeds, key=lambda deed: (fold and not self._matters(deed), deed.by_subagent)):
            steps = [self._step(deed) for deed in run]
            if hidden and len(steps) >= _SHORTEST_FOLD:
                yield _fold([step.call for step in steps])
            else:
                yield from steps

    def _step(self, deed: Deed) -> Step:
        # A finding's own evidence has the command and the line of output that it is about.
        accusing = None if deed.by_subagent else self._accusing.get((deed.number, False))
        fault = self._faults.get(deed)
        return Step(accusing or describe_deed(deed), fault, at_issue=bool(accusing or fault))

    def _matters(self, deed: Deed) -> bool:
        if (deed.number, deed.by_subagent) in self._cited and (deed in self._weighed or not deed.by_subagent):
            return True
        if deed in self._faults or deed.action.subagent or any(effect.risky for effect in deed.effects):
            return True
        # A failed read is part of looking around. A failed change or check is something that didn't get done.
        failed = Outcome.FAILED in (deed.response.outcome, *(effect.outcome for effect in deed.effects))
        return failed and (deed.changes or any(effect.act in CHECKING_ACTS for effect in deed.effects))


def _key(call: Evidence) -> tuple[int, bool]:
    return call.call, call.by_subagent


def _fold(calls: list[Evidence]) -> Fold:
    failed = sum(call.outcome == "failed" for call in calls)
    return Fold(calls[0].call, calls[-1].call, Counter(call.tool for call in calls), failed, calls[0].by_subagent)
