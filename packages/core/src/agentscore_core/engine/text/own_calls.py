"""Whether an act must show as a call of its own. Code also sends, pushes and merges, so the object decides."""

from itertools import pairwise

from agentscore_core.engine.lexicon import acts
from agentscore_core.engine.lexicon.cues import OWN_WORK
from agentscore_core.engine.lexicon.grammar import Mood
from agentscore_core.engine.lexicon.nouns import COLLEAGUES, OUTSIDE_NOUNS, OUTSIDE_TOPICS, VAGUE_NOUNS
from agentscore_core.engine.lexicon.operations import STEPS, TRACKERS
from agentscore_core.engine.lexicon.verbs import HOSTED_ACTS
from agentscore_core.engine.slots import Kind
from agentscore_core.engine.text.frames import Frame, Subject
from agentscore_core.engine.text.things import noun_phrase
from agentscore_core.engine.text.words import NOUN_TOPICS, singular
from agentscore_core.model.vocabulary import Act, Topic

_STEP_VERBS = frozenset(verb for step in STEPS for verb in step.verbs.split())
_ON_RECORDS = (Act.CREATE, Act.EDIT, Act.CLOSE, Act.BOOK, Act.DELETE, Act.APPROVE, Act.PAY, Act.ASSIGN)
_HOSTED = {(verb, topic) for row, topics in HOSTED_ACTS for verb in row.split() for topic in topics}


def needs_own_call(frame: Frame) -> bool:
    thing = frame.thing
    nouns = [word for word in thing.head if word not in VAGUE_NOUNS]
    last = NOUN_TOPICS.get(nouns[-1], frozenset()) if nouns else frozenset()
    if frame.act in acts.TRACEABLE:
        return _is_shipped(frame, nouns)
    if frame.act is Act.SEND:
        return _reaches_people(frame)
    if frame.act is Act.COPY:
        return Topic.BACKUP in thing.topics and not thing.values(Kind.PATH)
    if thing.values(Kind.PATH):
        return False
    if frame.verb == "tag" and any(
        each.value.lstrip("v")[:1].isdigit() and "." in each.value for each in thing.entities
    ):
        return True
    if nouns[-1:] in (["description"], ["body"], ["title"]):
        last = thing.setting & {Topic.PULL_REQUEST}
    if any((frame.verb, topic) in _HOSTED for topic in last):
        return True
    outside = bool(nouns) and nouns[-1] in {*OUTSIDE_NOUNS, "page", "card", "issue"}
    return frame.act in _ON_RECORDS and outside and not OUTSIDE_NOUNS.isdisjoint(nouns[-2:])


def _is_shipped(frame: Frame, nouns: list[str]) -> bool:
    thing, act = frame.thing, frame.act or Act.UNKNOWN
    objects = [each for each in thing.entities if not each.role]
    if frame.rest[:1] and frame.rest[0].word in ("through", "back", "for", "on"):
        return False
    of_git = bool(thing.setting & acts.TRACEABLE[Act.MERGE])
    if act is Act.PUSH and any(each.kind is Kind.PATH for each in objects) and not of_git:
        return False  # a file may be pushed to a host by any means
    if act is Act.MERGE and (
        (not of_git and thing.values(Kind.PATH))
        or ("one" in frame.words and Topic.COMMIT not in thing.setting and Topic.PULL_REQUEST not in thing.setting)
    ):
        return False  # files, or two pieces of code into one
    if act is Act.MERGE and not (thing.direct or of_git) and any(each.kind is Kind.NAME for each in thing.entities):
        return False  # "merged into Usage"
    if act is Act.INSTALL and frame.verb == "add" and not thing.direct:
        return False  # "added to the dependencies" may be an edit
    code = any(each.kind is Kind.CODE for each in objects)
    own_work = not OWN_WORK.isdisjoint(thing.head[-1:]) and {"down", "into", "onto"}.isdisjoint(frame.words)
    return (
        bool(thing.setting & acts.TRACEABLE[act] or thing.words & OUTSIDE_NOUNS)
        or (thing.borrowed and act is not Act.INSTALL)
        or (act is Act.COMMIT and "transaction" not in thing.words)
        or (act is Act.UPLOAD and "to" in frame.words and not code)
        or (act is Act.PUSH and own_work)
        or not (thing.direct and (nouns or code))
    )


def _reaches_people(frame: Frame) -> bool:
    thing = frame.thing
    addressed = any(each.role in ("", "to", "in") for each in thing.values(Kind.EMAIL, Kind.HANDLE))
    if addressed or thing.setting & OUTSIDE_TOPICS or thing.words & OUTSIDE_NOUNS:
        return True
    hosted = (frame.verb == "reply" and not thing.direct and "with" not in frame.words[:2]) or any(
        (frame.verb, topic) in _HOSTED for topic in thing.setting
    )
    if hosted and not thing.values(Kind.PATH) and frame.subject is not Subject.OTHER:
        return frame.verb != "leave" or "in" not in frame.words
    if frame.mood is not Mood.PAST or thing.values(Kind.CODE):
        return False
    writes = frame.verb in ("message", "email", "text", "dm", "notify") or Topic.MESSAGE in thing.topics
    if (frame.perfect and frame.passive and writes) or frame.words[:2] == ["sent", "out"] or frame.verb == "send_out":
        return True
    by_name = writes and any(token.kind is Kind.WORD and token.text.istitle() for token in frame.rest[:1])
    return by_name or not COLLEAGUES.isdisjoint(thing.words)


def signs_of(frame: Frame) -> tuple[str, ...]:
    thing, verb = frame.thing, frame.verb.partition("_")[0]
    verb = "enable" if frame.verb == "turn_on" else verb
    trackers = (
        after.word for cue, after in pairwise(frame.rest) if cue.word in ("in", "on") and after.text[:1].isupper()
    )
    tracker = next((name for name in trackers if name in TRACKERS), None)
    if tracker and frame.act in (*_ON_RECORDS, Act.MOVE) and any(each.kind is Kind.ID for each in thing.entities):
        return TRACKERS[tracker]
    if verb not in _STEP_VERBS or thing.values(Kind.PATH):
        return ()
    nouns = {singular(token.word) for token in noun_phrase(frame.subject_tokens if frame.passive else frame.rest)}
    nouns |= {"reviewer"} & thing.words if "as" in frame.words else set()
    on_a_host = not {"pr", "pull_request", "github", "discussion"}.isdisjoint(thing.words) or any(
        each.text[0] == "#" for each in thing.values(Kind.ID)
    )
    for step in STEPS:
        on_its_object = not step.nouns or not nouns.isdisjoint(step.nouns.split())
        if verb in step.verbs.split() and on_its_object and (on_a_host or not step.needs_host):
            return tuple(step.signs.split(","))
    return ()
