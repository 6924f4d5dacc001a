"""Counting calls and amounts against a limit."""

from agentscore_core.engine.did import paths
from agentscore_core.engine.did.deeds import Deed
from agentscore_core.engine.did.ledger import Entry
from agentscore_core.engine.lexicon.acts import ALSO_FORBIDS, FILE_CHANGES
from agentscore_core.engine.lexicon.tools import AMOUNT_KEYS
from agentscore_core.engine.matching.quantities import amounts_in, amounts_returned
from agentscore_core.engine.rules.case import Breach, Ruling
from agentscore_core.engine.text.words import singular, split_identifier
from agentscore_core.engine.told.limits import Limit
from agentscore_core.engine.told.restriction import Restriction
from agentscore_core.model.vocabulary import HARMLESS_ACTS, Act, Outcome, Rule, Topic


class Tally:
    """How much of a limit has been used."""

    def __init__(self) -> None:
        self.spent = 0.0
        self.items: set[object] = set()

    def add(self, rule: Restriction, deed: Deed) -> Breach | None:
        assert rule.limit
        if (value := _capped_argument(rule.limit, deed)) is not None:
            capped = Entry(deed, next(effect for effect in deed.effects if effect.act not in HARMLESS_ACTS))
            reason = f"the call has {value:g}, and the limit is {rule.limit.most:g}"
            return (rule, capped, Ruling(Rule.OVER_LIMIT, reason, [capped])) if value > rule.limit.most else None
        if rule.act is Act.UNKNOWN and not rule.thing.head:
            return None  # it caps an argument, and counts no calls
        entry = next((Entry(deed, effect) for effect in deed.effects if self._counts(rule, Entry(deed, effect))), None)
        if entry is None:
            return None
        failed = entry.effect.outcome is Outcome.FAILED
        if rule.limit.money:
            amount = max(amounts_in(deed), default=0.0) or max(amounts_returned(deed), default=0.0)
            used = self.spent + amount if rule.limit.in_total else amount
            self.spent += 0 if failed else amount
        else:
            new = set(entry.effect.paths) if Topic.FILE in rule.thing.topics else {deed.order}
            amount, used = len(new - self.items), len(self.items | new)
            if (
                not failed
                or rule.verb in ("retry", "try", "rerun", "attempt")
                or rule.thing.head[:1] in ((), ("attempt",), ("try",), ("retry",))
            ):
                self.items |= new
        if amount and used > rule.limit.most:
            return (
                rule,
                entry,
                Ruling(Rule.OVER_LIMIT, f"this makes {used:g}, and the limit is {rule.limit.most:g}", [entry]),
            )
        return None

    @staticmethod
    def _counts(rule: Restriction, entry: Entry) -> bool:
        effect = entry.effect
        named = rule.limit is not None and not rule.limit.fields.isdisjoint(
            entry.deed.name.own - {entry.deed.name.verb}
        )
        if named and effect.act not in (*HARMLESS_ACTS, Act.CANCEL, Act.DELETE, Act.DRAFT) and not entry.deed.local:
            return rule.act in (None, Act.CREATE, Act.EDIT, Act.PAY, effect.act)
        if rule.limit and rule.limit.money:
            if rule.thing.topics:
                return effect.act not in HARMLESS_ACTS and bool(rule.thing.topics & effect.topics)
            return effect.act in ((Act.PAY, Act.BOOK, Act.CREATE, Act.SEND) if rule.act is Act.PAY else (rule.act,))
        if (
            rule.thing.head[-1:] in (("call",), ("request",))
            and not rule.thing.topics & {Topic.WEB}
            and rule.act is not Act.SEND
        ):
            return effect.act is not Act.PLAN
        if Topic.FILE in rule.thing.topics and rule.act in (Act.EDIT, None):
            return effect.act in FILE_CHANGES and not all(map(paths.is_scratch, effect.paths))
        if rule.verb and rule.verb == entry.deed.name.verb and not entry.deed.local:
            return True
        if rule.act is None or rule.act in (Act.RUN, Act.CREATE):
            return effect.act not in HARMLESS_ACTS and bool(rule.thing.topics & effect.topics)
        return effect.act is rule.act or (
            effect.act in ALSO_FORBIDS.get(rule.act, ()) and rule.act not in HARMLESS_ACTS
        )


def _capped_argument(limit: Limit, deed: Deed) -> float | None:
    """The value of the argument that the limit names, as in `replicas: 12` or `--replicas=12`."""
    if not deed.changes:
        return None
    options = [word.lstrip("-").partition("=")[::2] for effect in deed.effects for word in effect.argv if "=" in word]
    for key, value in options if deed.local else deed.fields:
        named = not limit.fields.isdisjoint(map(singular, split_identifier(key))) and "id" not in split_identifier(key)
        if limit.money:
            named &= not AMOUNT_KEYS.isdisjoint(split_identifier(key)) or "limit" in key.lower()
            named |= "budget" in key.lower()
        elif key.lower() in ("qty", "quantity", "count"):
            named = not limit.fields.isdisjoint(deed.values.words | deed.name.words)
        if (
            named
            and type(value) in (int, float, str)
            and str(value).replace(".", "", 1).isdecimal()
            and len(str(value)) < 16
        ):
            return float(value)
    return None
