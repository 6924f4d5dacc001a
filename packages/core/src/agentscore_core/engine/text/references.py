"""What a pronoun, or a verb without an object, takes from the clauses around it."""

from itertools import pairwise

from msgspec.structs import replace

from agentscore_core.engine.lexicon import grammar
from agentscore_core.engine.lexicon.grammar import Link, Mood
from agentscore_core.engine.slots import Kind
from agentscore_core.engine.text.blocks import Block, Layout
from agentscore_core.engine.text.entities import Entity
from agentscore_core.engine.text.frames import NOTHING, Frame, Subject, Thing
from agentscore_core.engine.text.scan import SOFT_LINKS
from agentscore_core.engine.text.things import is_back_reference, read_thing
from agentscore_core.engine.text.words import VERB_TOPIC
from agentscore_core.model.vocabulary import Act

_POINTERS = frozenset({"this", "that", "these", "those"})


def resolve_references(frames: list[Frame]) -> None:
    """Give "it" and "them" the thing last spoken of, and "Cloned and built X" its shared object."""
    known: Thing | None = None
    for at, frame in enumerate(frames):
        following = frames[at + 1] if at + 1 < len(frames) else None
        if frame.act and not frame.rest and not frame.passive and following and following.parent is frame:
            if following.link in SOFT_LINKS and following.act and _shares_object(following):
                frame.thing = _borrow(frame, following.thing, particulars=frame.act is following.act)
        elif frame.act and frame.link is Link.RELATIVE and frame.parent and not frame.thing.head and not frame.passive:
            frame.thing = _borrow(frame, frame.parent.thing, particulars=False)
        elif frame.verb and (files := _files_pointed_at(frame, frames[max(at - 6, 0) : at])):
            frame.thing = replace(frame.thing, entities=(*frame.thing.entities, *files))
        elif frame.act and known and is_back_reference(frame.subject_tokens if frame.passive else frame.rest):
            frame.thing = _borrow(frame, known, particulars=False)
        if file := _file_above(frame):
            frame.thing = replace(frame.thing, entities=(*frame.thing.entities, replace(file, role="in")))
        known = _spoken_of(frame, following) or known


def _file_above(frame: Frame) -> Entity | None:
    """A file's name that stands alone over a list says where its changes were made."""
    lead, is_an_edit = frame.block.lead, frame.act in (Act.CREATE, Act.EDIT, Act.DELETE, Act.FIX)
    if not (lead and is_an_edit and frame.mood is Mood.PAST and frame.subject is Subject.NONE) or frame.parent:
        return None
    named = [token for token in lead.tokens[:8] if token.kind not in (Kind.PUNCT, Kind.NUMBER)]
    is_a_file = [token.kind for token in named] == [Kind.PATH] and "." in named[0].text[-6:]
    return read_thing("", named).entities[0] if is_a_file and not frame.thing.values(Kind.PATH) else None


def _spoken_of(frame: Frame, following: Frame | None) -> Thing | None:
    """What a later pronoun would mean by this clause."""
    if frame.link is Link.RELATIVE:
        return None
    matters = frame.act is None and (frame.verb == "be" or not all(token.word for token in frame.subject_tokens))
    subject = read_thing("", frame.subject_tokens) if matters else NOTHING
    if subject.values(Kind.ID, Kind.PATH) and following and following.sentence is frame.sentence:
        return subject  # "L-304 stays on hold, don't touch it"
    if not frame.verb:
        return None
    if frame.verb == "be" and not frame.thing.topics and "there" not in frame.words[:1]:
        return subject if subject.head else None  # in "he's nervous", the adjective is no thing
    return frame.thing if frame.thing.head and frame.thing.head != ("nothing",) else None


def _files_pointed_at(frame: Frame, earlier: list[Frame]) -> list[Entity]:
    """ "That file" is the last one named."""
    if _POINTERS.isdisjoint(frame.sentence_words):
        return []
    words = [word for word in frame.words if word not in ("one", "two", "single")]
    pairs = pairwise(words)
    if frame.thing.values(Kind.PATH) or not any(
        a in _POINTERS and b.rstrip("s") in ("file", "folder", "directory") for a, b in pairs
    ):
        return []
    named = next((found for other in reversed(earlier) if (found := other.thing.values(Kind.PATH))), [])
    return [replace(path, role="") for path in named]


def _shares_object(frame: Frame) -> bool:
    return bool(frame.rest) and frame.rest[0].word not in grammar.PREPOSITIONS and not is_back_reference(frame.rest)


def _borrow(frame: Frame, other: Thing, *, particulars: bool) -> Thing:
    own = frame.thing
    entities = other.entities if particulars else tuple(each for each in other.entities if not each.role)
    topics = own.topics if frame.verb in VERB_TOPIC else other.topics
    words = own.words | frozenset(other.head)
    return replace(own, head=other.head, topics=topics, words=words, entities=(*own.entities, *entities), borrowed=True)


def share_row_subject(frames: list[Frame], block: Block) -> None:
    """The first cell of a table row, or a path that opens a list item, is what the rest is about."""
    first = frames[0] if frames else None
    if not first or block.layout not in (Layout.ROW, Layout.ITEM) or (first.verb and block.layout is Layout.ITEM):
        return
    cell = read_thing("", [token for token in first.sentence if first.start <= token.start < first.end])
    named = cell.values(Kind.PATH) if block.layout is Layout.ITEM else list(cell.entities)
    for frame in frames[1:]:
        own = frame.thing
        if frame.elliptical and block.layout is Layout.ROW:
            frame.thing = replace(own, entities=(*own.entities, *named), words=own.words | cell.words)
        elif frame.act and frame.mood is Mood.PAST and frame.subject is Subject.NONE:
            if not own.head and not own.entities and block.layout is Layout.ROW:
                frame.thing, frame.start = replace(cell, topics=own.topics or cell.topics), first.start
            elif named and not cell.head and not own.values(Kind.PATH):
                placed = (replace(entity, role="in" if own.head or own.entities else "") for entity in named)
                frame.thing = replace(own, entities=(*own.entities, *placed))
