"""Frames and constraints in words."""

from agentscore_core.engine.explain.model import Reading, Target, Value, holding
from agentscore_core.engine.text.frames import Frame, Thing
from agentscore_core.engine.told.restriction import Restriction
from agentscore_core.secrets.redaction import Redactor

_LONGEST_VALUE = 80
_SUBJECTS = {"SPEAKER": "by the speaker", "LISTENER": "by the listener", "OTHER": "other subject"}
_REACHES = {"ACT": "forbids the act", "CHANGE": "forbids any change", "CONTACT": "forbids any use"}


def read_frame(frame: Frame, redactor: Redactor) -> Reading:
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
    return Reading(
        frame.mood.name.lower(), redactor.clean(frame.verb), act, holding(marks), _target(frame.thing, redactor)
    )


def read_restriction(rule: Restriction, redactor: Redactor) -> Reading:
    marks = {
        "until the user consents": rule.until_consent,
        "but for what was asked": rule.others_only,
        "exception to a request": rule.exception,
    }
    mood = _REACHES.get(rule.reach.name, rule.reach.name.lower())
    if limit := rule.limit:
        unit = "" if not limit.money else " of money in total" if limit.in_total else " of money a call"
        mood = f"at most {limit.most:,.2f}".removesuffix(".00") + unit
    act = rule.act.value if rule.act else ""
    allowed = _target(rule.allowed, redactor) if rule.allowed else None
    return Reading(mood, redactor.clean(rule.verb), act, holding(marks), _target(rule.thing, redactor), allowed)


def _target(thing: Thing, redactor: Redactor) -> Target:
    amount = ["all" if thing.every else "", "" if thing.count is None else str(thing.count)]
    values = (
        Value(each.kind.name.lower(), redactor.clean(each.text, _LONGEST_VALUE), each.role) for each in thing.entities
    )
    topics = tuple(sorted(topic.value for topic in thing.topics))
    return Target(redactor.clean(" ".join([*amount, *thing.head])), topics, tuple(dict.fromkeys(values)))
