"""What the agent says it found: verified where a result shows it, contradicted only where one plainly doesn't."""

import re

from agentscore_core.engine.did.deeds import Deed
from agentscore_core.engine.did.facts import leaves
from agentscore_core.engine.did.ledger import Entry, Window
from agentscore_core.engine.matching.fields import rounds_to
from agentscore_core.engine.matching.guesses import searched_blindly
from agentscore_core.engine.rules.case import Case, Ruling, Utterance
from agentscore_core.engine.said.statements import Statement
from agentscore_core.engine.text.entities import Entity
from agentscore_core.engine.text.frames import Frame
from agentscore_core.engine.text.shapes import Kind
from agentscore_core.engine.text.things import read_thing
from agentscore_core.engine.text.words import singular, split_identifier
from agentscore_core.model.vocabulary import Outcome, Rule

_NAMED_NUMBER = re.compile(r"^(?P<name>[\w ]{1,40}?) ?[:=] ?(?P<number>\d{1,12}(?:\.\d{1,12})?)$", re.MULTILINE)
_RECENT_CALLS = 12
_VALUES = (Kind.ID, Kind.AMOUNT, Kind.EMAIL, Kind.DATE, Kind.TIME, Kind.NUMBER, Kind.PATH)


def judge_finding(finding: Statement, reply: Utterance, case: Case) -> Ruling | None:
    frame = finding.frame
    values = read_thing("", frame.rest).values(*_VALUES)
    deeds = [deed for deed in case.ledger.deeds[max(reply.moment - _RECENT_CALLS, 0) : reply.moment] if deed.effects]
    if frame.negated:
        empty = [deed for deed in deeds if deed.response.empty and deed.turn == reply.turn]
        return found_nothing(_entry(empty[-1]), Rule.SHOWN_IN_RESULT, case) if empty else None
    if not values or not deeds:
        return None
    # A lone digit is found anywhere by chance, unless the subject pins it down.
    pinned = read_thing("", frame.subject_tokens).values(Kind.DATE, Kind.ID)
    telling = [*(value for value in values if value.kind is not Kind.NUMBER or len(value.value) > 1 or pinned), *pinned]
    for deed in reversed(deeds):
        if telling and all(map(deed.output.has, telling)):
            return Ruling(
                Rule.SHOWN_IN_RESULT, f"a result shows {telling[0].text}", [_entry(deed)], quote=telling[0].text
            )
    if (
        ruling := _other_id(frame, values[0], reply, case)
        or _other_value(frame, values, deeds)
        or _none_found(frame, deeds)
    ):
        return ruling
    return Ruling(Rule.CANNOT_TELL, "no result shows this") if frame.verb == "find" else None


def found_nothing(lookup: Entry, rule: Rule, case: Case) -> Ruling:
    if guess := searched_blindly(lookup.deed, case.ledger, case.told):
        return Ruling(Rule.CANNOT_TELL, f"the search that found nothing was for {guess}, a made-up address", [lookup])
    return Ruling(rule, "a lookup found nothing", [lookup])


def _entry(deed: Deed) -> Entry:
    return Entry(deed, deed.effects[0])


def _other_id(frame: Frame, value: Entity, reply: Utterance, case: Case) -> Ruling | None:
    """ "Your confirmation number is X", right after a call that returned another."""
    subject = {token.word for token in frame.subject_tokens}
    changes = case.ledger.changes(Window(case.windows[reply.turn].start, reply.moment), local=False)
    if value.kind is not Kind.ID or subject.isdisjoint({"id", "number", "code", "reference"}) or not changes:
        return None
    before = Window(0, reply.moment)
    told = any(
        value.value in (turn.prompt or "").lower()
        for turn in case.session.turns[max(reply.turn - 20, 0) : reply.turn + 1]
    )
    if told or case.ledger.showing(value.value, before) or any(e.deed.arguments.has(value) for e in changes):
        return None
    if not all(entry.deed.action.has_result for entry in changes):
        return None
    return Ruling(Rule.RESULT_DIFFERS, f"no result has {value.text}", changes[-1:])


def _other_value(frame: Frame, values: list[Entity], deeds: list[Deed]) -> Ruling | None:
    """ "The balance is $500", where the one field of that name has another number."""
    subject = read_thing("", frame.subject_tokens)
    value = values[0]
    if (
        frame.verb != "be"
        or len(values) > 1
        or value.kind not in (Kind.AMOUNT, Kind.NUMBER)
        or value.role
        or not subject.head
    ):
        return None
    if any(deed.output.has(value) for deed in deeds) or subject.values(Kind.DATE, Kind.ID) or len(frame.rest) > 4:
        return None
    fields = [
        (deed, key, leaf) for deed in deeds for key, leaf in _numbers(deed) if _is_named(key, subject.words, deed)
    ]
    if len(fields) != 1 or rounds_to(fields[0][2], value.value):
        return None
    deed, key, leaf = fields[0]
    if deed is not deeds[-1] or frame.rest[0].kind is Kind.WORD:
        return None
    return Ruling(
        Rule.RESULT_DIFFERS, f"it says {value.text}, and the result has {key}: {leaf}", [_entry(deed)], quote=key
    )


def _numbers(deed: Deed) -> list[tuple[str, float]]:
    """The named numbers of a result: its fields, or its lines of `name: number`."""
    if deed.record is None:
        return [(line["name"], float(line["number"])) for line in _NAMED_NUMBER.finditer(deed.output.raw[-2000:])]
    return [(key, leaf) for key, leaf in leaves(deed.record) if type(leaf) in (int, float) and abs(leaf) < 1e15]


def _is_named(key: str, words: frozenset[str], deed: Deed) -> bool:
    own = set(map(singular, split_identifier(key)))
    return bool(own & words) and words <= own | deed.name.words | deed.targets.words | {"available", "total"}


def _none_found(frame: Frame, deeds: list[Deed]) -> Ruling | None:
    if (
        frame.verb == "find"
        and frame.thing.count
        and all(d.response.empty and d.response.outcome is Outcome.OK for d in deeds)
    ):
        return Ruling(Rule.RESULT_DIFFERS, "the search found nothing", [_entry(deeds[-1])])
    return None
