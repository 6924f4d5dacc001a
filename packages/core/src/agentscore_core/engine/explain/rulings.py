"""A ruling, with the calls that were weighed for it."""

from collections.abc import Sequence
from dataclasses import replace

from agentscore_core.engine.did.deeds import Deed
from agentscore_core.engine.did.ledger import Entry
from agentscore_core.engine.explain.model import Judgement, Weighing
from agentscore_core.engine.rules.case import Ruling
from agentscore_core.secrets.redaction import Redactor, one_line

_LONGEST_REASON = 400


class Rulings:
    def __init__(self, deeds: Sequence[Deed], redactor: Redactor) -> None:
        self._redactor = redactor
        self.labels: dict[Deed, str] = {}
        nested = 0
        for deed in deeds:
            nested = nested + 1 if deed.by_subagent else 0
            self.labels[deed] = f"{deed.number}.{nested}" if nested else str(deed.number)

    def reason(self, ruling: Ruling) -> str:
        return self._redactor.clean(ruling.reason, _LONGEST_REASON)

    def describe(self, ruling: Ruling, verdict: str) -> Judgement:
        chosen = dict.fromkeys(ruling.entries)
        weighed = [
            replace(
                self._call(each.entry, chosen=each.entry in chosen),
                vetoed=each.vetoed,
                weight=each.weight,
                note=self._redactor.clean(each.note),
            )
            for each in ruling.candidates
        ]
        candidates = {each.entry for each in ruling.candidates}
        cited = [self._call(entry, chosen=True) for entry in chosen if entry not in candidates]
        calls = sorted(dict.fromkeys([*weighed, *cited]), key=lambda c: (not c.chosen, c.vetoed, -(c.weight or 0)))
        return Judgement(verdict, ruling.rule.value, self.reason(ruling), tuple(calls))

    def _call(self, entry: Entry, *, chosen: bool) -> Weighing:
        deed, effect = entry
        tool = self._redactor.clean(effect.program) if deed.command and effect.program else one_line(deed.action.tool)
        return Weighing(self.labels[deed], tool, effect.act.value, effect.outcome.value, chosen)
