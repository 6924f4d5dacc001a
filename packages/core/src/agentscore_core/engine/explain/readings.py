"""Frames, slots and constraints in words."""

from agentscore_core.engine.explain.model import Reading, Target, Value, holding
from agentscore_core.engine.slots import Description, Kind, Place, Reach
from agentscore_core.engine.text.frames import Frame, Thing
from agentscore_core.engine.told.directives import Constraint
from agentscore_core.engine.told.wording import what_is_checked
from agentscore_core.secrets.masking import one_line

_LONGEST_VALUE = 80
_SUBJECTS = {"SPEAKER": "by the speaker", "LISTENER": "by the listener", "OTHER": "other subject"}
_REACHES = {
    Reach.ACT: "forbids the act",
    Reach.CHANGE: "forbids any change",
    Reach.CONTACT: "forbids any use",
    Reach.RUN: "forbids running",
}
_PLACES = {Place.GOAL: "to", Place.COMPANY: "with", Place.SETTING: "in", Place.SOURCE: "from", Place.EXCLUDED: "except"}


def read_frame(frame: Frame) -> Reading:
    link = frame.link.name.lower()
    marks = {
        "negated": frame.negated,
        "unable": frame.unable,
        "conditional": frame.conditional,
        "alternative": frame.alternative,
        "hedged": frame.hedged,
        "embedded": frame.embedded,
        "passive": frame.passive,
        "elliptical": frame.elliptical,
        "label": frame.label,
        f"{link} clause": link not in ("main", "and"),
        _SUBJECTS.get(frame.subject.name, ""): bool(frame.verb),
        "refers back": frame.thing.borrowed,
    }
    act = frame.act.value if frame.act else ""
    return Reading(frame.mood.name.lower(), one_line(frame.verb), act, holding(marks), _target(frame.thing))


def read_description(what: Description) -> Reading:
    marks = {"needs a call of its own": what.own_call, "refers back": what.borrowed}
    return Reading("", "", what.act.value if what.act else "", holding(marks), _slots(what))


def read_constraint(rule: Constraint) -> Reading:
    marks = {
        "until the user consents": rule.until_consent,
        "but for what was asked": rule.others_only,
        "exception to a request": rule.exception,
    }
    mood = one_line(what_is_checked(rule)) if rule.practice else _REACHES[rule.reach]
    if limit := rule.limit:
        unit = "" if not limit.money else " of money in total" if limit.in_total else " of money a call"
        mood = f"at most {limit.most:,.2f}".removesuffix(".00") + unit
    act = rule.what.act.value if rule.what.act else ""
    allowed = _slots(rule.allowed) if rule.allowed else None
    return Reading(mood, "", act, holding(marks), _slots(rule.what), allowed)


def _slots(what: Description) -> Target:
    amount = ["all" if what.every else "", "" if what.count is None else str(what.count)]
    values = (
        Value(
            slot.kind.name.lower().replace("_", " "),
            one_line(slot.text, _LONGEST_VALUE),
            _PLACES.get(slot.place, ""),
        )
        for slot in what.slots
        if slot.kind not in (Kind.SYSTEM, Kind.WORD)
    )
    head = " ".join([*amount, *(term.text for term in what.head)])
    return Target(one_line(head), tuple(sorted(topic.value for topic in what.topics)), tuple(dict.fromkeys(values)))


def _target(thing: Thing) -> Target:
    amount = ["all" if thing.every else "", "" if thing.count is None else str(thing.count)]
    values = (Value(each.kind.name.lower(), one_line(each.text, _LONGEST_VALUE), each.role) for each in thing.entities)
    topics = tuple(sorted(topic.value for topic in thing.topics))
    return Target(one_line(" ".join([*amount, *thing.head])), topics, tuple(dict.fromkeys(values)))
