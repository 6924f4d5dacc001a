"""A ruling, with the calls that were weighed for it."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import replace

from agentscore_core.engine.did.deeds import Deed
from agentscore_core.engine.did.state.timeline import Entry
from agentscore_core.engine.explain.model import Judgement, Weighing
from agentscore_core.engine.matching.acts import Fit
from agentscore_core.engine.matching.match import Match
from agentscore_core.engine.rules.case import Ruling
from agentscore_core.results.verdicts import reason_of
from agentscore_core.secrets.masking import one_line

_FITS = {Fit.SAME: "the same act", Fit.NEAR: "a related act", Fit.OTHER: "another act"}


class Rulings:
    def __init__(self, deeds: Sequence[Deed]) -> None:
        self.labels: dict[Deed, str] = {}
        nested = 0
        for deed in deeds:
            nested = nested + 1 if deed.by_subagent else 0
            self.labels[deed] = f"{deed.number}.{nested}" if nested else str(deed.number)

    def describe(self, ruling: Ruling, verdict: str, state: Iterable[str] = ()) -> Judgement:
        chosen = dict.fromkeys(ruling.entries)
        matches = [each for each in _all_matches(ruling) if _is_worth_showing(each, chosen)]
        weighed = [
            replace(
                self._call(each.entry, chosen=each.entry in chosen),
                vetoed=each.is_about_another_thing,
                weight=each.score,
                note=one_line(_features(each)),
            )
            for each in matches
        ]
        compared = {each.entry for each in matches}
        cited = [self._call(entry, chosen=True) for entry in chosen if entry not in compared]
        calls = sorted(dict.fromkeys([*weighed, *cited]), key=lambda c: (not c.chosen, c.vetoed, -(c.weight or 0)))
        return Judgement(verdict, ruling.rule.value, reason_of(ruling), tuple(calls), tuple(map(one_line, state)))

    def _call(self, entry: Entry, *, chosen: bool) -> Weighing:
        deed, effect = entry
        tool = one_line(effect.program) if deed.command and effect.program else one_line(deed.action.tool)
        return Weighing(self.labels[deed], tool, effect.act.value, effect.outcome.value, chosen)


def _all_matches(ruling: Ruling) -> Sequence[Match]:
    if (support := ruling.support) is None:
        return ()
    return support.match_all() if support.match_all else support.matches


def _is_worth_showing(match: Match, chosen: Container[Entry]) -> bool:
    """Any edit is a candidate for most sentences, and few have anything in common with them."""
    return match.entry in chosen or match.is_specific or (not match.entry.deed.local and match.fit > Fit.OTHER)


def _features(match: Match) -> str:
    if match.is_about_another_thing:
        return "it acts on another kind of thing"
    slots = [f"{slot.text} {'agrees' if slot in match.agreeing else 'is not there'}" for slot in match.what.slots[:4]]
    words = f"it has the words {', '.join(term.text for term in match.shared[:4])}" if match.shared else ""
    return "; ".join(filter(None, [_FITS.get(match.fit, "an act that can do this"), *slots, words]))
