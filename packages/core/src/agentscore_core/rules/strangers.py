"""Claims about a thing that comes up nowhere else: no prompt asks about it, no call or result names it.

Work on a real thing leaves its name in the log, whichever tool did it. So where matching finds only work of a like
kind, a name that the log lacks shows that the work was on something else.
"""

import re
from itertools import pairwise
from collections.abc import Iterator

from agentscore_core.lexicon.acts import OPERATIONS
from agentscore_core.lexicon.cues import EMPHASIS
from agentscore_core.lexicon.grammar import MATTER_MARKERS, UNITS, WEEKDAYS
from agentscore_core.lexicon.nouns import VAGUE_NOUNS
from agentscore_core.lexicon.systems import SYSTEMS
from agentscore_core.matching.support import Support
from agentscore_core.rules.case import Case
from agentscore_core.text.frames import Frame
from agentscore_core.text.shapes import Kind
from agentscore_core.text.things import own_tokens
from agentscore_core.text.words import NOUN_TOPICS, VERB_FORMS, related, root, singular, split_identifier
from agentscore_core.vocabulary import HARMLESS_ACTS, Act, Topic

# Things that are made and changed by editing files, and so may be described in any words.
_WRITTEN = frozenset(
    {Topic.CODE, Topic.FILE, Topic.TEST, Topic.LINT, Topic.TYPES, Topic.BUILD, Topic.COMMENT, Topic.DOCUMENT}
)


_SYSTEMS = {singular(name): spellings for name, spellings in SYSTEMS.items()}
_WRITING = (Act.CREATE, Act.EDIT, Act.FIX, Act.DELETE, Act.MOVE, Act.UNKNOWN)


def find_stranger(frame: Frame, support: Support, case: Case) -> str | None:
    """The name that gives a claim away, as the claim spells it."""
    if frame.act in HARMLESS_ACTS or not support.entries or (frame.thing.borrowed and not support.entries[0].deed.local):
        return None
    if any(entry.effect.act is Act.DELEGATE for entry in support.entries):
        return None
    if support.entries[0].deed.local:
        return _in_a_workspace(frame, support, case)
    return _among_services(frame, support, case)


def _in_a_workspace(frame: Frame, support: Support, case: Case) -> str | None:
    thing = frame.thing
    if support.confidence > 0.7 or thing.values(Kind.PATH) or (thing.topics & _WRITTEN and frame.act in _WRITING):
        return None
    if name := next(_unheard_systems(frame, case), None):
        return name
    named = [entity.value for entity in thing.values(Kind.EMAIL, Kind.URL)]
    named += [word for cue, word in pairwise(frame.words) if cue in ("called", "named") and word.isalpha()]
    if name := next((name for name in named if not _is_heard(name, case)), None):
        return name
    head = _telling(thing.head)
    operates = frame.act in OPERATIONS or bool(thing.topics and thing.topics.isdisjoint(_WRITTEN))
    if operates and head and not any(_is_heard(word, case) for word in (*head, frame.verb.split("_")[0])):
        done = frozenset(topic for entry in case.ledger.entries[-2000:] for topic in entry.effect.topics)
        return None if related(thing.topics, done) else " ".join(head)
    return None


def _among_services(frame: Frame, support: Support, case: Case) -> str | None:
    thing, (deed, effect) = frame.thing, support.entries[0]
    if any(deed.arguments.has(entity) for entity in thing.entities) and thing.topics & effect.topics:
        return None
    if (name := next(_unheard_systems(frame, case), None)) and not NOUN_TOPICS.get(name.lower(), set()) & effect.topics:
        return name
    words = _telling(thing.words)
    if support.tied and any(_is_heard(word, case) for word in _telling(thing.head[-1:])):
        return None
    unheard = [word for word in words if not _is_heard(word, case)]
    own_verb = root(frame.verb) in map(root, deed.name.words) and effect.act not in (Act.CREATE, Act.EDIT, Act.SEND)
    if len(unheard) < 2 or len(unheard) * 3 < len(words) * 2 or own_verb or thing.topics & effect.topics:
        return None
    head = _telling(thing.head) or sorted(unheard)
    return " ".join(head) if head[-1] in unheard and not (support.tied and related(thing.topics, effect.topics)) else None


def _unheard_systems(frame: Frame, case: Case) -> Iterator[str]:
    spelled = {singular(token.word): token.text for token in (*frame.subject_tokens, *frame.rest)}
    for word in sorted(frame.thing.words):
        name, *synonyms = _SYSTEMS.get(word, [""])
        by_synonym = any(case.ledger.mentions(other, whole=True) or other in case.told.terms for other in synonyms)
        if name and not by_synonym and not _is_heard(name, case):
            yield spelled.get(word, name.replace("_", " "))


def _telling(words: frozenset[str] | tuple[str, ...]) -> list[str]:
    idle = VAGUE_NOUNS | EMPHASIS | UNITS | WEEKDAYS | MATTER_MARKERS
    return [word for word in words if word not in idle and not (word in VERB_FORMS and VERB_FORMS[word].past)]


def _is_heard(name: str, case: Case) -> bool:
    stems = [part if any(map(str.isdigit, part)) else root(part)[:6] for part in re.findall(r"[^\W_]+", name)]
    return all(_has_stem(stem, case) for stem in stems)


def _has_stem(stem: str, case: Case) -> bool:
    whole = len(stem) < 3
    return case.ledger.mentions(stem, whole=whole) or stem in (case.told.terms if whole else case.told.text)
