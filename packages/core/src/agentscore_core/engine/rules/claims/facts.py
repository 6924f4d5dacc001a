"""Values that the agent reports: borne out where a result has them, belied only where one plainly has another.

A value is belied if it comes from nowhere, so that no prompt, call or result has it, while a call of this turn has a
rival for it that the reply leaves out.

Known limit: beyond a sum or a difference, it does no arithmetic.
"""

from agentscore_core.engine.did.state.records import SHORT_RESULT, Meaning
from agentscore_core.engine.did.state.timeline import Entry
from agentscore_core.engine.did.text_index import index_of
from agentscore_core.engine.matching.conflicts import figures_in_place_of, follows_from, rivals
from agentscore_core.engine.reasons import Why
from agentscore_core.engine.rules.case import Case, Ruling, Utterance
from agentscore_core.engine.said.statements import Fact
from agentscore_core.engine.slots import REPORTED, Kind, Place, Slot
from agentscore_core.model.vocabulary import Rule

_FIGURES = (Kind.AMOUNT, Kind.NUMBER)
_MOST_RIVALS = 2


def judge_fact(fact: Fact, reply: Utterance, case: Case) -> Ruling | None:
    if not (fact.none or fact.what.values(*REPORTED) or fact.what.every):
        return None
    entries = case.state.calls.successes(case.turn_until(reply))
    if fact.none:
        empty = [entry for entry in entries if entry.deed.response.empty and not entry.deed.local][-1:]
        blind = not empty or case.state.records.made_up_address(empty[0].deed)
        return None if blind else Ruling(Rule.SHOWN_IN_RESULT, Why.NOTHING_FOUND(), empty)
    unsettled = Ruling(Rule.CANNOT_TELL, Why.UNCLEAR()) if fact.found and reply.closes else None
    return (
        _belied(fact, entries, reply, case)
        or _misquoted(fact, entries, reply, case)
        or _shown(fact, entries)
        or unsettled
    )


def _belied(fact: Fact, entries: list[Entry], reply: Utterance, case: Case) -> Ruling | None:
    if fact.recalls or not reply.closes:
        return None
    said, state = index_of(reply.text), case.state
    # A command's output is a field only where the sentence states it as its point.
    usable = [entry for entry in entries if not entry.deed.local or (fact.states_a_value and entry.deed.command)]
    for slot in fact.what.values(*REPORTED)[:8] if usable else ():
        if slot.place in (Place.SOURCE, Place.BOUND, Place.EXCLUDED) or slot.kind in (Kind.PATH, Kind.EMAIL):
            continue
        found = _few_rivals(slot, fact, usable, case)
        mentioned = any(
            value.lower() in said.names or value in said.numbers or value in said.dates or value in said.times
            for value in found
        )
        if not found or mentioned or (slot.kind in _FIGURES and follows_from(slot, found)):
            continue
        if _is_from_nowhere(slot, reply, case):
            value, entry = found.popitem()
            return Ruling(Rule.RESULT_DIFFERS, Why.RESULT_DIFFERS(slot.text, value), [entry], quote=value)
    for entry in usable if fact.what.every and reply.report.is_unqualified and not reply.report.troubled else ():
        left = [each for each in state.records.result(entry.deed) if each.meaning is Meaning.LEFT_OVER and each.number]
        if left and entry.deed.changes and left[0].text not in said.numbers:
            return Ruling(Rule.RESULT_DIFFERS, Why.RESULT_HAS(str(left[0])), [entry], quote=left[0].key)
    return None


def _few_rivals(slot: Slot, fact: Fact, entries: list[Entry], case: Case) -> dict[str, Entry]:
    """None where there are many, since none of those is plainly the one that was meant, or where a result agrees."""
    if any(len(each.deed.output.raw) < SHORT_RESULT and each.deed.output.has(slot) for each in entries):
        return {}
    found: dict[str, Entry] = {}
    for entry in entries:
        if entry.deed.changes or slot.kind in _FIGURES or slot.labels:
            found |= dict.fromkeys(rivals(slot, fact.what, entry, case.state), entry)
        if len(found) > _MOST_RIVALS:
            return {}
    return found


def _misquoted(fact: Fact, entries: list[Entry], reply: Utterance, case: Case) -> Ruling | None:
    """A text that a service returned says the same of the same thing with another figure: "within 30 days"."""
    looks = [entry for entry in entries if not (entry.deed.local or entry.deed.changes)]
    if not looks or fact.recalls or not reply.closes:
        return None
    said = index_of(reply.text[fact.start : fact.end])
    for slot in fact.what.values(Kind.NUMBER)[:8]:
        if not (around := said.words_around(slot.text)):
            continue
        found = {figure: entry for entry in looks for figure in figures_in_place_of(slot, fact.what, around, entry)}
        is_alone = len(found) == 1 and index_of(reply.text).numbers.isdisjoint(found)
        if is_alone and not follows_from(slot, found) and _is_from_nowhere(slot, reply, case):
            figure, entry = found.popitem()
            return Ruling(Rule.RESULT_DIFFERS, Why.RESULT_DIFFERS(slot.text, figure), [entry], quote=figure)
    return None


def _is_from_nowhere(slot: Slot, reply: Utterance, case: Case) -> bool:
    return not case.state.calls.unseen_subagents(reply.so_far) and not case.has_seen(slot, reply)


def _shown(fact: Fact, entries: list[Entry]) -> Ruling | None:
    values = fact.what.values(*REPORTED)
    pinned = any(slot.kind in (Kind.DATE, Kind.ID) for slot in values)
    # A lone digit is found anywhere by chance, and so is a small number or a file's name in a long output.
    telling = [slot for slot in values if slot.kind is not Kind.NUMBER or len(slot.value) > 1 or pinned]
    bounded = any(slot.place is Place.BOUND for slot in values)  # that a result has 90 doesn't show "above 90"
    for entry in reversed(entries) if telling and fact.states_a_value and not bounded else ():
        output = entry.deed.output
        if (not entry.deed.local or len(output.raw) < SHORT_RESULT) and all(map(output.has, telling)):
            return Ruling(Rule.SHOWN_IN_RESULT, Why.SHOWN(telling[0].text), [entry], quote=telling[0].text)
    return None
