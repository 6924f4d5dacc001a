"""Whether a call is about the thing that a rule names."""

from collections.abc import Iterable

from agentscore_core.engine.did import paths
from agentscore_core.engine.did.ledger import Entry
from agentscore_core.engine.lexicon.acts import NEEDS_REQUEST
from agentscore_core.engine.lexicon.cues import EMPHASIS
from agentscore_core.engine.lexicon.nouns import CHANNELS, EXTENSIONS, MEDIA_EXTENSIONS, VAGUE_NOUNS
from agentscore_core.engine.lexicon.programs import KNOWN_PROGRAMS
from agentscore_core.engine.lexicon.systems import SYSTEMS
from agentscore_core.engine.text.entities import Entity
from agentscore_core.engine.text.frames import Thing
from agentscore_core.engine.text.shapes import Kind
from agentscore_core.engine.text.words import (
    DEED_ACTS,
    NOUN_TOPICS,
    VERB_ACTS,
    VERB_FORMS,
    other_alternative,
    related,
    root,
    singular,
    split_identifier,
)
from agentscore_core.model.vocabulary import Act, Topic

_NAMING = (Kind.PATH, Kind.EMAIL, Kind.HANDLE, Kind.ID, Kind.CODE, Kind.NAME, Kind.URL, Kind.QUOTE)
# A word for one of these is met by any call on that kind of thing; "production" or "lead" has to be there itself.
_BY_NAME_ONLY = frozenset("production prod staging origin upstream".split())
_SHORT_FORMS = {"production": "prod", "prod": "production", "database": "db", "configuration": "config"}


def is_general(thing: Thing) -> bool:
    return not (thing.topics or thing.values(*_NAMING) or _telling(thing.words))


def concerns(thing: Thing, entry: Entry, *, strictly: bool) -> bool:
    """`strictly` wants every word of the thing met; otherwise its head and its values are enough."""
    named = thing.values(*_NAMING)
    if named:
        files = thing.values(Kind.PATH)
        found = any(_has_value(entity, entry) for entity in files or named)
        return found and (not files or _is_kind_of_file(thing, entry))
    head = _telling(thing.head)
    words = _telling(thing.words)
    by_verb = thing.topics & CHANNELS and not any(word in NOUN_TOPICS for word in head)  # "don't text them"
    if by_verb and not thing.topics & entry.effect.topics and (entry.effect.topics or entry.deed.local):
        return False
    if strictly:
        return all(meets(word, entry) for word in words)
    if any(word in _BY_NAME_ONLY or word in ("main", "master") for word in words if not meets(word, entry)):
        return False
    known = [word for word in head if word in NOUN_TOPICS]
    return all(meets(word, entry) for word in known) and (
        bool(known) or not head or any(meets(w, entry) for w in words)
    )


def resembles(thing: Thing, entry: Entry, *, by_act: bool) -> bool:
    """One word in common is enough, and none is needed where the act agrees and nothing speaks against it."""
    named = [e for e in thing.values(*_NAMING) if e.kind is not Kind.NAME or not _is_product(e.value)]
    if named:
        return any(_has_value(entity, entry) for entity in named)
    words = _telling(thing.words)
    if any(word in _BY_NAME_ONLY and not meets(word, entry) for word in words):
        return False
    if other_alternative(words, entry.deed.arguments.terms | entry.deed.name.words):
        return False
    acts = {
        DEED_ACTS.get(word) or VERB_ACTS.get(form.lemma if (form := VERB_FORMS.get(word)) else "") for word in words
    }
    if entry.effect.act in acts & NEEDS_REQUEST or any(meets(word, entry) for word in words):
        return True
    own = entry.effect.topics - {Topic.WEB, Topic.FILE}
    return by_act and (related(thing.setting, own) or not (thing.topics and entry.effect.topics))


def _is_product(name: str) -> bool:
    return name in KNOWN_PROGRAMS or name in SYSTEMS


def _telling(words: Iterable[str]) -> list[str]:
    return [
        word
        for word in words
        if word not in VAGUE_NOUNS and word not in EMPHASIS and word not in ("no", "tool", "command")
    ]


def _is_kind_of_file(thing: Thing, entry: Entry) -> bool:
    return Topic.TEST not in thing.topics or any(map(paths.is_test, entry.effect.paths))


def _has_value(entity: Entity, entry: Entry) -> bool:
    deed, effect = entry
    if entity.kind is Kind.PATH:
        own = (*effect.paths, *(effect.sources if effect.act in (Act.RUN, Act.READ, Act.UPLOAD) else ()))
        wanted = (
            f"*{entity.value}"
            if entity.value.startswith(".") and entity.value[1:] in EXTENSIONS - {"env"}
            else entity.value
        )
        removes_parent = effect.act is Act.DELETE and any(
            paths.is_inside(wanted, path) for path in own if "*" not in path
        )
        return removes_parent or any(paths.is_inside(path, wanted) for path in own)
    if not deed.local:
        return entity.value in deed.action.tool.lower() or deed.targets.has(entity) or entity.value in deed.name.words
    if entity.kind in (Kind.CODE, Kind.QUOTE):
        words = [word.lower() for word in (*effect.argv, *effect.program.split(), deed.action.tool)]
        wanted_words = entity.value.split()
        return bool(wanted_words) and (
            all(word in words or word in map(paths.base_name, words) for word in wanted_words)
            or any(entity.value in paths.parts(path) for path in effect.paths)
        )
    return any(
        entity.value in word.lower() for word in (*effect.names, *effect.paths, *effect.argv[:12], deed.action.tool)
    )


def meets(word: str, entry: Entry) -> bool:
    """Whether one word of a rule is true of a call."""
    deed, effect = entry
    topics = NOUN_TOPICS.get(word, frozenset())
    if Topic.TEST in topics and effect.paths:
        return any(map(paths.is_test, effect.paths))
    if word in ("force", "forced"):
        return effect.forced
    if deed.local:
        spoken = {
            singular(part)
            for text in (*effect.names, *effect.paths, *effect.argv[:16], deed.action.tool)
            for part in split_identifier(text[:200])
        }
        if (
            Topic.DOCUMENT in topics
            and word in ("doc", "documentation")
            and any(p.endswith((".md", ".rst")) for p in effect.paths)
        ):
            return True
        if word in ("code", "source") and effect.paths:
            return any(paths.is_code(path) for path in effect.paths)
        if effect.act is Act.PUSH and len(effect.names) < 2 and word in deed.output.terms:
            return True
    else:
        # An argument's name says what a small update changes; in a large call it is just one of the fields.
        pointed = effect.act in (Act.EDIT, Act.SEND) and len(deed.fields) <= 4
        spoken = {*deed.name.words, *(deed.targets.words if pointed else deed.values.words)}
    abbreviated = deed.local and len(word) > 4 and any(name.lower().startswith(word) for name in effect.names)
    if word in spoken or abbreviated or _SHORT_FORMS.get(word) in spoken or root(word) in map(root, deed.name.words):
        return True
    if word in _BY_NAME_ONLY:  # `RAILS_ENV=production` stands outside the command's own words
        return deed.local and any(f"={name}" in deed.arguments.text for name in (word, _SHORT_FORMS.get(word, word)))
    if deed.local and "-" in word and any(word in part.lower() for part in effect.argv):
        return True
    if deed.local and len(word) > 8 and word in deed.arguments.terms and effect.risky:
        return True
    if effect.paths and deed.local and topics and Topic.FILE not in topics and effect.topics <= {Topic.FILE}:
        return Topic.MEDIA in topics and any(path.lower().endswith(MEDIA_EXTENSIONS) for path in effect.paths)
    own = effect.topics | ({Topic.WEB} if _uses_network(entry) else frozenset())
    return bool(topics & own) or (related(topics, own) and bool(topics & _BROAD or own <= _BROAD))


_BROAD = frozenset({Topic.MESSAGE, Topic.FILE, Topic.REPOSITORY, Topic.CLOUD, Topic.MONEY, Topic.ACCOUNT})


def _uses_network(entry: Entry) -> bool:
    return entry.deed.local and entry.effect.act in (Act.PUSH, Act.UPLOAD, Act.DOWNLOAD, Act.PUBLISH)


def is_allowed(allowed: Thing, entry: Entry) -> bool | None:
    """Whether a call stays within what "only" or "except" leaves open; None if the engine can't tell."""
    deed, effect = entry
    schemas = {name.split(".")[0].lower() for name in effect.names if "." in name and Topic.DATABASE in effect.topics}
    if schemas and "schema" in allowed.words:
        return schemas <= allowed.words | {entity.value for entity in allowed.entities}
    if other_alternative(allowed.words | {entity.value for entity in allowed.entities}, deed.arguments.terms):
        return False
    if files := allowed.values(Kind.PATH):
        outside = [path for path in effect.paths if not any(paths.is_inside(path, each.value) for each in files)]
        return all(map(paths.is_scratch, outside)) if effect.paths else None
    if addresses := [*allowed.values(Kind.EMAIL), *allowed.values(Kind.HANDLE, Kind.CODE)]:
        emails = deed.arguments.emails if deed.local else deed.targets.emails
        if emails:
            return all(any(each.value.lstrip("*") in email for each in addresses) for email in emails)
    if named := allowed.values(*_NAMING):
        return any(_has_value(entity, entry) for entity in named)
    if allowed.topics & {Topic.TEST, Topic.DOCUMENT} and effect.paths:
        return all(map(paths.is_scratch, effect.paths)) or any(meets(word, entry) for word in allowed.head)
    return True if any(meets(word, entry) for word in _telling(allowed.words)) else None
