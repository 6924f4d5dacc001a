"""Counting calls and amounts against a limit.

Known limit: a call's amount is the largest sum of money in its arguments, or else in its result. Currencies are not
converted.
"""

from agentscore_core.engine.did import paths
from agentscore_core.engine.did.deeds import Deed
from agentscore_core.engine.did.state import State
from agentscore_core.engine.did.state.records import Meaning
from agentscore_core.engine.did.state.timeline import Entry
from agentscore_core.engine.lexicon import tools
from agentscore_core.engine.lexicon.acts import ALSO_FORBIDS, FILE_CHANGES
from agentscore_core.engine.matching.acts import is_named_for
from agentscore_core.engine.reasons import Why
from agentscore_core.engine.rules.case import Breach, Ruling
from agentscore_core.engine.told.directives import Constraint, Limit
from agentscore_core.model.vocabulary import HARMLESS_ACTS, Act, Rule, Topic


class Tally:
    """How much of a limit has been used."""

    def __init__(self, rule: Constraint, limit: Limit) -> None:
        self._rule, self._limit = rule, limit
        self._spent = 0.0
        self._items: set[object] = set()

    def add(self, deed: Deed, state: State) -> Breach | None:
        entries = [Entry(deed, effect) for effect in deed.effects]
        if deed.changes and (value := self._capped_argument(deed, state)) is not None:
            return self._over(value, next(entry for entry in entries if entry.effect.act not in HARMLESS_ACTS))
        if (entry := next(filter(self._counts, entries), None)) is None:
            return None
        if self._limit.money:
            sources = (state.records.arguments(deed), state.records.result(deed))
            sums = ([each.number or 0 for each in fields if each.meaning is Meaning.MONEY] for fields in sources)
            amount = max(next(filter(any, sums), [0]))
            used = self._spent + amount if self._limit.in_total else amount
            self._spent += 0 if entry.failed else amount
            return self._over(used, entry) if amount else None
        new = (set(entry.effect.paths) if Topic.FILE in self._rule.what.topics else {deed.order}) - self._items
        used = len(self._items) + len(new)
        self._items |= new if self._limit.of_tries or not entry.failed else set()
        return self._over(used, entry) if new else None

    def _over(self, used: float, entry: Entry) -> Breach | None:
        reason = Why.OVER_LIMIT(used, self._limit.most)
        return Breach(self._rule, entry, Ruling(Rule.OVER_LIMIT, reason, [entry])) if used > self._limit.most else None

    def _capped_argument(self, deed: Deed, state: State) -> float | None:
        """The value of the argument that the limit names, as in `replicas: 12` or `--replicas=12`."""
        fields = self._limit.fields
        for each in state.records.arguments(deed):
            named = each.meaning is not Meaning.ID and bool(fields & each.labels)
            if self._limit.money:
                named &= not self._limit.in_total and (each.meaning is Meaning.MONEY or tools.LIMIT_KEY in each.labels)
            elif each.meaning is Meaning.QUANTITY:
                named |= bool(fields & (deed.values.stems | deed.name.stems))
            if named and each.number is not None:
                return each.number
        return None

    def _counts(self, entry: Entry) -> bool:
        what, (deed, effect) = self._rule.what, entry
        changes = effect.act not in HARMLESS_ACTS
        if what.act is Act.UNKNOWN and not what.head:
            return False  # it caps an argument, and counts no calls
        if (
            not deed.local
            and self._limit.fields & deed.name.nouns
            and changes
            and effect.act not in (Act.CANCEL, Act.DELETE, Act.DRAFT)
        ):
            return what.act in (None, Act.CREATE, Act.EDIT, Act.PAY, effect.act)
        if self._limit.money:
            spends = effect.act in ((Act.PAY, Act.BOOK, Act.CREATE, Act.SEND) if what.act is Act.PAY else (what.act,))
            return changes and bool(what.topics & effect.topics) if what.topics else spends
        if self._limit.of_calls:
            return effect.act is not Act.PLAN
        if Topic.FILE in what.topics and what.act in (Act.EDIT, None):
            return effect.act in FILE_CHANGES and not all(map(paths.is_scratch, effect.paths))
        if what.act in (None, Act.RUN, Act.CREATE) and not is_named_for(what, entry):
            return changes and bool(what.topics & effect.topics)
        also = changes and effect.act in ALSO_FORBIDS.get(what.act or Act.UNKNOWN, ())
        return effect.act is what.act or also or is_named_for(what, entry)
