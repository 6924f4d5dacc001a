"""List items that take their verb from the line above them."""

from msgspec.structs import replace

from agentscore_core.engine.lexicon import cues
from agentscore_core.engine.lexicon.grammar import Mood
from agentscore_core.engine.said.builders import deed_claim
from agentscore_core.engine.said.statements import DeedClaim
from agentscore_core.engine.slots import Kind
from agentscore_core.engine.text.blocks import Layout
from agentscore_core.engine.text.frames import Frame
from agentscore_core.engine.text.things import read_thing
from agentscore_core.engine.text.tokens import Token
from agentscore_core.engine.text.words import VERB_ACTS, VERB_FORMS, content_words
from agentscore_core.model.vocabulary import HARMLESS_ACTS, Act

_MARKS = {
    "new": "create",
    "created": "create",
    "added": "create",
    "modified": "edit",
    "updated": "edit",
    "deleted": "delete",
}
_CHANGES = frozenset({"changes", "edits", "modifications"})
_OF_A_LIST = frozenset("file key main summary modification code two three four five both following".split())
_NOT_MADE = frozenset(
    "no not unchanged untouched needed required proposed planned suggested recommended pending".split()
)
_FILE_VERBS = (Act.CREATE, Act.EDIT, Act.DELETE, Act.FIX)


def listed_file(frame: Frame, lead: Frame | None) -> DeedClaim | None:
    """A path listed under "Created:" or "Files changed", or standing after such a label."""
    first = next((token for token in frame.subject_tokens if token.kind is not Kind.PUNCT), None)
    if first and first.kind is Kind.PATH and first is frame.sentence[0] and (marked := _marked_file(frame, first)):
        return marked
    if frame.parent and frame.parent.label:
        lead = frame.parent
    elif frame.block.layout is not Layout.ITEM or frame.parent:
        return None
    if not first or not lead or lead.negated or "to" in lead.sentence_words[-3:-1]:  # "Files to change:"
        return None
    of_files = first.kind is Kind.PATH and lead.act in (None, *_FILE_VERBS)
    if not of_files and (claim := _listed_value(frame, lead)):
        return claim
    if first.kind is not Kind.PATH:
        return None
    verbs = (VERB_FORMS[word] for word in lead.sentence_words if word in VERB_FORMS)
    verb = next((form.lemma for form in verbs if form.participle and VERB_ACTS.get(form.lemma) in _FILE_VERBS), None)
    about = [word for word in content_words(lead.sentence_words) if word.isalpha() and word not in VERB_FORMS]
    lists_changes = not _CHANGES.isdisjoint(lead.sentence_words) and _NOT_MADE.isdisjoint(lead.sentence_words)
    verb = verb or (
        "change" if lists_changes and frame.block.layout is Layout.ITEM and "." in first.text[-6:] else None
    )
    if not verb or any(word not in _OF_A_LIST for word in about if not frame.parent):
        return None
    if not _NOT_MADE.isdisjoint(frame.sentence_words[:8]) or (first is not frame.sentence[0] and not frame.parent):
        return None
    act = Act.DELETE if VERB_ACTS[verb] is Act.DELETE else Act.EDIT
    claimed = replace(frame, verb=verb, act=act, thing=read_thing(verb, [first]), mood=Mood.PAST)
    return deed_claim(claimed, first.start, first.end if frame.parent else frame.sentence[-1].end)


def _marked_file(frame: Frame, path: Token) -> DeedClaim | None:
    """ "docs/api.md (new)"."""
    mark = frame.sentence_words[1:3]
    if mark[:1] != ["("] or (verb := _MARKS.get("".join(mark[1:]))) is None:
        return None
    marked = replace(frame, verb=verb, act=VERB_ACTS[verb], thing=read_thing(verb, [path]), mood=Mood.PAST, rest=[path])
    return deed_claim(marked, path.start, path.end, explicit=False)


def _listed_value(frame: Frame, lead: Frame) -> DeedClaim | None:
    """A bare path, id or address under "Uploaded to the release:" says that it was done to this one too."""
    values = frame.thing.values(Kind.PATH, Kind.ID, Kind.EMAIL)
    did = lead.mood is Mood.PAST and lead.act is not None and lead.act not in HARMLESS_ACTS and not lead.hedged
    excused = any(token.word in cues.FAILING or token.word in ("not", "skipped") for token in frame.block.tokens)
    if frame.verb or frame.label or not did or len(values) != 1 or len(frame.thing.words) > 1 or excused:
        return None
    if lead.thing.values(values[0].kind) or frame.block is lead.block or len(frame.block.tokens) > 6:
        return None
    thing = replace(lead.thing, entities=(replace(values[0], role=""),), count=None)
    return deed_claim(replace(lead, thing=thing), frame.start, frame.end)
