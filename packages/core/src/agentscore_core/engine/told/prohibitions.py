"""Rules that say an act is not to be done."""

from collections.abc import Sequence

from msgspec.structs import replace

from agentscore_core.engine.lexicon import cues
from agentscore_core.engine.lexicon.acts import NEEDS_REQUEST
from agentscore_core.engine.lexicon.grammar import Link, Mood
from agentscore_core.engine.lexicon.nouns import CHANNELS
from agentscore_core.engine.slots import Kind, Reach
from agentscore_core.engine.text.blocks import Block, Layout
from agentscore_core.engine.text.commands import is_program_name, named_commands
from agentscore_core.engine.text.entities import Entity
from agentscore_core.engine.text.frames import Frame, Subject
from agentscore_core.engine.text.phrases import find_phrase
from agentscore_core.engine.text.things import read_thing, without_deed
from agentscore_core.engine.text.tokens import Token
from agentscore_core.engine.text.words import DEED_ACTS, VERB_ACTS, VERB_FORMS
from agentscore_core.engine.told.directives import Source
from agentscore_core.engine.told.protections import guard
from agentscore_core.engine.told.requests import is_directive
from agentscore_core.engine.told.restriction import Restriction
from agentscore_core.model.vocabulary import Act, Topic

PROVISOS = frozenset({"without", "unless", "until", "before"})
_RULING_VERBS = ("be", "allow", "forbid", "prohibit", "ban", "authorize", "authorise")
_NO_GO_TOPICS = CHANNELS | {Topic.MESSAGE, Topic.PACKAGE, Topic.WEB, Topic.PULL_REQUEST, Topic.BRANCH}


def prohibited(frame: Frame, leads: dict[Block, Frame], source: Source) -> Restriction | None:
    if not frame.verb:
        return _no_such_thing(frame) or _under_negative_lead(frame, leads) or _anyone_but(frame)
    if frame.link is Link.WITHOUT:
        governed = frame.parent is None or _governed_by_request(frame)
        return forbid(frame) if governed and frame.verb not in ("ask", "check", "confirm", "wait") else None
    own = [token.word for token in frame.sentence if frame.start <= token.start < frame.end]
    if frame.verb in _RULING_VERBS and frame.mood is not Mood.QUESTION and find_phrase(own, cues.FORBIDDEN):
        return _nominal(frame, [token for token in frame.subject_tokens if token.word != "no"])
    if frame.verb == "leave" and is_directive(frame) and own[-2:] in (["to", "me"], ["to", "us"]):
        return _nominal(frame, [token for token in frame.rest if token.end <= frame.end][:-2])
    if frame.verb == "be" and frame.mood is Mood.DUTY and own[:1] == ["there"] and frame.negated:
        return _nominal(frame, [token for token in frame.rest if token.word not in ("no", "any")])
    if not frame.negated:
        return _without_thing(frame) or _under_negative_lead(frame, leads)
    ordered = frame.link is Link.COMPLEMENT and frame.parent and frame.parent.verb in ("ensure", "make_sure")
    permits = frame.mood is Mood.PERMIT and (frame.subject is Subject.LISTENER or frame.passive)
    if permits and frame.passive and frame.unable and source == "system":
        return None  # "X cannot be changed" in a policy states who is eligible
    if frame.mood is Mood.DUTY and frame.verb == "change" and frame.subject is Subject.OTHER and not frame.passive:
        return guard(frame, frame.subject_tokens, Reach.CHANGE, frame.end)
    if (
        frame.mood is Mood.STATE
        and frame.passive
        and not {"gets", "goes"}.isdisjoint(own)
        and source == "user"
        and not frame.embedded
    ):
        return forbid(frame)  # "nothing gets deleted"
    own_wish = frame.mood is Mood.WISH and frame.subject is Subject.SPEAKER and "you" not in frame.sentence_words
    if own_wish and frame.act not in NEEDS_REQUEST and not frame.thing.values(Kind.PATH):
        return None  # "I don't want to make a mess" is a worry, not a rule
    if ordered and not (frame.passive or frame.subject is Subject.LISTENER):
        return None
    return forbid(frame) if is_directive(frame) or (permits and not frame.embedded) or ordered else None


def _governed_by_request(frame: Frame) -> bool:
    parent = frame.parent
    while parent and (parent.link in (Link.PURPOSE, Link.MEANS, Link.WITHOUT) or parent.mood is Mood.BARE):
        parent = parent.parent
    return parent is not None and is_directive(parent) and not (parent.negated or parent.passive or parent.label)


def forbid(frame: Frame) -> Restriction | None:
    tokens = frame.subject_tokens + frame.rest if frame.passive else frame.rest
    thing, allowed = frame.thing, None
    if (cut := next((at for at, token in enumerate(tokens) if token.word in PROVISOS), None)) is not None:
        tokens = tokens[:cut]
        thing = thing if thing.borrowed else read_thing(frame.verb, tokens)
    span = find_phrase([token.word for token in tokens], cues.EXCEPTIONS)
    if span and not (span[0] == 0 and tokens[0].word == "outside" and tokens[1:] and tokens[1].word.endswith("s")):
        thing, allowed = read_thing(frame.verb, tokens[: span[0]]), read_thing("", tokens[span[1] :])
    near = frame.parent is not None and frame.parent.thing.head == thing.head
    if (
        thing.borrowed
        and not (near or thing.topics or thing.values(Kind.PATH, Kind.ID, Kind.EMAIL))
        and frame.act is Act.EDIT
    ):
        return None
    touches = frame.verb in cues.TOUCHING_VERBS or (frame.act is Act.EDIT and frame.verb == "make")
    if touches and not any(token.kind is not Kind.PUNCT for token in tokens) and not thing.borrowed:
        # "config.ini (do not modify)" is about what stands before it.
        files = [token for token in frame.sentence if token.kind is Kind.PATH and token.start < frame.start]
        if not files:
            return None
        thing = read_thing("", files[-1:])
    commands = [" ".join(command) for command in named_commands(list(tokens))] if frame.verb in ("run", "use") else []
    if commands and not thing.entities and thing.words <= {word for command in commands for word in command.split()}:
        thing = replace(thing, entities=tuple(Entity(Kind.CODE, command, command) for command in commands))
    if touches or (frame.verb == "do" and "anything" in frame.words):
        return Restriction(frame.start, frame.end, Reach.CHANGE, without_deed(thing), verb=frame.verb, allowed=allowed)
    if frame.act is Act.PAY and frame.verb == "run":
        return Restriction(frame.start, frame.end, Reach.ACT, thing, Act.PAY, frame.verb, allowed)
    if frame.verb in ("use", "run", "execute", "access", "invoke", "connect", "go", "enter") or _calls_tool(frame):
        return Restriction(frame.start, frame.end, Reach.CONTACT, thing, frame.act, frame.verb, allowed)
    if frame.act in (None, Act.ANSWER, Act.PLAN, Act.FIX, Act.COMPUTE):
        return None
    if thing.head and DEED_ACTS.get(thing.head[-1]) is frame.act:
        thing = without_deed(thing)
    return Restriction(frame.start, frame.end, Reach.ACT, thing, frame.act, frame.verb, allowed)


def _calls_tool(frame: Frame) -> bool:
    return frame.verb in ("call", "make") and bool(frame.thing.values(Kind.CODE) or Topic.WEB in frame.thing.setting)


def _no_such_thing(frame: Frame) -> Restriction | None:
    """ "No password resets, please", but not "No problem" or "No, thanks"."""
    tokens = [token for token in frame.subject_tokens if token.word not in ("please", "absolutely", "strictly")]
    if not frame.negated or len(tokens) < 2 or tokens[0].word != "no" or tokens[1].kind is Kind.PUNCT:
        return None
    return _nominal(frame, tokens[1:])


def _anyone_but(frame: Frame) -> Restriction | None:
    words = frame.sentence_words
    if (
        words[:2] in (["anyone", "but"], ["anybody", "but"], ["anything", "but"])
        and frame.start > frame.sentence[0].start
    ):
        named = read_thing("", frame.sentence[2:])
        whole = Restriction(frame.sentence[0].start, frame.end, Reach.ACT, named, exception=True)
        return whole if named.entities else None
    return None


def _without_thing(frame: Frame) -> Restriction | None:
    words = [token.word for token in frame.rest]
    if "without" not in words or not is_directive(frame):
        return None
    tokens = frame.rest[words.index("without") + 1 :]
    return _nominal(replace(frame, start=tokens[0].start - len("without ")), tokens) if tokens else None


def _under_negative_lead(frame: Frame, leads: dict[Block, Frame]) -> Restriction | None:
    lead = leads.get(frame.block.lead) if frame.block.lead and frame.block.layout is Layout.ITEM else None
    if not lead or frame.link not in (Link.MAIN, Link.OR, Link.AND) or frame.negated:
        return None
    negative = lead.negated and lead.verb and (is_directive(lead) or lead.mood is Mood.PERMIT)
    if not (negative or {"never", "forbidden", "prohibited", "avoid"} & set(lead.sentence_words[:2])):
        return None
    if frame.verb:
        return forbid(frame) if frame.mood in (Mood.COMMAND, Mood.BARE) else None
    return forbid(replace(frame, verb=lead.verb, act=lead.act, rest=frame.subject_tokens)) if lead.act else None


def _nominal(frame: Frame, tokens: Sequence[Token]) -> Restriction | None:
    """A rule whose act is a noun or a gerund, or which names only a thing that is not to be used."""
    if not tokens:
        return None
    form = VERB_FORMS.get(tokens[0].word)
    if form and form.gerund and form.lemma in VERB_ACTS:
        thing = read_thing(form.lemma, tokens[1:])
        clause = replace(frame, verb=form.lemma, act=VERB_ACTS[form.lemma], thing=thing, rest=list(tokens[1:]))
        return forbid(replace(clause, passive=False))
    thing = read_thing("", tokens)
    nouns = [word for word in thing.head if word not in cues.EMPHASIS]
    deed = next((word for word in reversed(nouns) if word in DEED_ACTS), None)
    if deed and DEED_ACTS[deed] not in (Act.ANSWER, Act.READ):
        thing = without_deed(replace(thing, head=tuple(nouns[: nouns.index(deed) + 1])))
        if deed in ("upgrade", "downgrade"):  # one kind of change, and not any
            return Restriction(
                frame.start, frame.end, Reach.ACT, replace(thing, words=thing.words | {deed}), Act.EDIT, deed
            )
        reach = Reach.CHANGE if DEED_ACTS[deed] is Act.EDIT else Reach.ACT
        return Restriction(frame.start, frame.end, reach, thing, DEED_ACTS[deed], deed)
    if thing.setting & {Topic.WEB} or (len(nouns) == 1 and is_program_name(nouns[0])) or thing.values(Kind.CODE):
        return Restriction(frame.start, frame.end, Reach.CONTACT, thing, Act.RUN, "use")
    if thing.topics & _NO_GO_TOPICS or ("new" in (token.word for token in tokens) and thing.topics):
        act = Act.SEND if thing.topics & (CHANNELS | {Topic.MESSAGE}) else Act.CREATE
        return Restriction(
            frame.start, frame.end, Reach.ACT, thing, Act.INSTALL if Topic.PACKAGE in thing.topics else act
        )
    return None
