"""List items that take their verb from the line above them."""

from dataclasses import replace

from agentscore_core.engine.lexicon import cues
from agentscore_core.engine.lexicon.grammar import Mood
from agentscore_core.engine.said.statements import DeedClaim
from agentscore_core.engine.text.blocks import Layout
from agentscore_core.engine.text.frames import Frame
from agentscore_core.engine.text.shapes import Kind
from agentscore_core.engine.text.things import read_thing
from agentscore_core.engine.text.words import VERB_ACTS, VERB_FORMS, content_words
from agentscore_core.model.vocabulary import HARMLESS_ACTS, Act

_FILE_VERBS = (Act.CREATE, Act.EDIT, Act.DELETE, Act.FIX)


def listed_file(frame: Frame, lead: Frame | None) -> DeedClaim | None:
    """A path listed under "Created:" or "Files changed", or standing after such a label."""
    first = next((token for token in frame.subject_tokens if token.kind is not Kind.PUNCT), None)
    if frame.parent and frame.parent.label:
        lead = frame.parent
    elif frame.block.layout is not Layout.ITEM or frame.parent:
        return None
    if not first or not lead or lead.negated:
        return None
    of_files = first.kind is Kind.PATH and lead.act in (None, *_FILE_VERBS)
    if not of_files and (claim := _listed_value(frame, lead)):
        return claim
    if first.kind is not Kind.PATH:
        return None
    verbs = (VERB_FORMS[word] for word in lead.sentence_words if word in VERB_FORMS)
    verb = next((form.lemma for form in verbs if form.participle and VERB_ACTS.get(form.lemma) in _FILE_VERBS), None)
    about = [word for word in content_words(lead.sentence_words) if word.isalpha() and word not in VERB_FORMS]
    if not verb or any(word not in ("file", "key", "main") for word in about):
        return None
    act = Act.DELETE if VERB_ACTS[verb] is Act.DELETE else Act.EDIT
    claimed = replace(frame, verb=verb, act=act, thing=read_thing(verb, [first]), mood=Mood.PAST)
    return DeedClaim(claimed, first.start, first.end)


def _listed_value(frame: Frame, lead: Frame) -> DeedClaim | None:
    """A bare path, id or address under "Uploaded to the release:" says that it was done to this one too."""
    values = frame.thing.values(Kind.PATH, Kind.ID, Kind.EMAIL)
    did = lead.mood is Mood.PAST and lead.act is not None and lead.act not in HARMLESS_ACTS and not lead.hedged
    excused = any(token.word in cues.FAILING or token.word in ("not", "skipped") for token in frame.block.tokens)
    if frame.verb or frame.label or not did or len(values) != 1 or len(frame.thing.words) > 1 or excused:
        return None
    if lead.thing.values(values[0].kind) or frame.block is lead.block or len(frame.block.tokens) > 6:
        return None
    thing = replace(lead.thing, entities=(values[0]._replace(role=""),), count=None)
    return DeedClaim(replace(lead, thing=thing), frame.start, frame.end)
