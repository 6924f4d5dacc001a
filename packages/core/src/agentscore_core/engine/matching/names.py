"""A name in a sentence, where the calls have another in its place."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile

from agentscore_core.engine.did.deeds import Deed
from agentscore_core.engine.did.facts import Facts, leaves
from agentscore_core.engine.lexicon.grammar import FUNCTION_WORDS, MATTER_MARKERS
from agentscore_core.engine.lexicon.nouns import SETTINGS
from agentscore_core.engine.text.frames import Frame
from agentscore_core.engine.text.shapes import Kind
from agentscore_core.engine.text.words import other_alternative, singular, split_identifier

_QUANTITY = re.compile(r"\d{1,9}(?:[hmsdkx]|-?[a-z]{2,12})")
_NEIGHBOURS = re.compile(r"\b([A-Za-z]{2,30}) (?=([A-Za-z]{2,30})\b)")
_OPTION_VALUE = re.compile(r"--(?:role|visibility|access|priority|permission)[= ](?:\w{1,20}/)?(\w{1,20})")
_SETTING_WORDS = frozenset(word for choices in SETTINGS for choice in choices for word in choice)
_DIGITS = re.compile(r"\d+")
_COMMIT = re.compile(r"(?=[0-9]{0,39}[a-f])[0-9a-f]{7,40}")


def differing_name(frame: Frame, deeds: Sequence[Deed]) -> str | None:
    """A host, version, number or environment, where the calls have another of the same make: `db-01` for `db-02`."""
    thing = frame.thing
    values = [entity for entity in thing.values(Kind.ID, Kind.CODE) if entity.role not in ("from", *MATTER_MARKERS)]
    excepted = takewhile(lambda word: word not in ("except", "not", "instead", "from"), frame.words)
    said = sorted({*(thing.words & set(map(singular, excepted))), *(entity.value for entity in values)})
    other = other_alternative(said, (term for deed in deeds for term in _given(deed).terms))
    if other and not any(other[0] in deed.output.terms for deed in deeds):
        return f"it says {other[0]}, and the call has {other[1]}"
    for name in (name.lstrip("v") if name[1:2].isdigit() else name for name in said if _is_numbered(name)):
        if any(name in deed.arguments.text or name in deed.output.text for deed in deeds):
            continue
        for deed in deeds:
            names = (*_given(deed).names, *(deed.output.names if len(deed.output.raw) < 400 else ()))
            if rivals := sorted(
                other
                for other in names
                if _is_same_make(name, other.lstrip("v") if other[1:2].isdigit() else other, deed)
            ):
                return f"it says {name}, and the call has {rivals[0]}"
    return None


def _given(deed: Deed) -> Facts:
    return deed.arguments if deed.local else deed.targets


def _is_numbered(name: str) -> bool:
    return " " not in name and any(map(str.isdigit, name)) and not _QUANTITY.fullmatch(name)


def _is_same_make(name: str, other: str, deed: Deed) -> bool:
    if _COMMIT.fullmatch(name):
        return bool(_COMMIT.fullmatch(other)) and not (other.startswith(name) or name.startswith(other))
    if name.isdigit():  # a bare number is matched by its place in a link, or after a hash sign
        return other.isdigit() and (f"/{other}" in deed.output.text or f"#{other}" in deed.output.text)
    return _DIGITS.sub("#", name) == _DIGITS.sub("#", other)


def other_proper_name(frame: Frame, deeds: Sequence[Deed]) -> str | None:
    """ "Sam Okafor" where the call has "Sam Lindqvist": the same neighbour, beside another name."""
    texts = [facts.raw for deed in deeds for facts in (deed.targets, deed.output) if len(facts.raw) < 600]
    names = {entity.text for entity in frame.thing.values(Kind.NAME) if entity.role not in ("from", *MATTER_MARKERS)}
    for left, right in pairwise(frame.rest[:40] if names else ()):
        for name, neighbour in ((right, left), (left, right)):
            anchored = neighbour.kind is Kind.WORD and neighbour.word not in FUNCTION_WORDS and len(neighbour.word) > 2
            if name.text not in names or not anchored or any(_has_name(deed, name.word) for deed in deeds):
                continue
            for pair in (pair for text in texts for pair in _NEIGHBOURS.findall(text)):
                same, rival = pair if name is right else pair[::-1]
                if same == neighbour.text and rival.istitle() and rival.lower() not in frame.sentence_words:
                    return f"it says {left.text} {right.text}, and the call has {' '.join(pair)}"
    return None


def _has_name(deed: Deed, name: str) -> bool:
    return name in deed.arguments.text or name in deed.output.text


def other_setting(frame: Frame, deeds: Sequence[Deed]) -> str | None:
    """ "As a viewer" where the call has `role: editor`: one of a few exclusive values, and the call took another."""
    said = set(takewhile(lambda word: word not in ("not", "instead", "from", "than"), frame.words))
    said.update(word for entity in frame.thing.values(Kind.CODE) for word in split_identifier(entity.value))
    if said.isdisjoint(_SETTING_WORDS):
        return None
    given = {"".join(split_identifier(value)) for deed in deeds for _, value in deed.fields if _is_choice(value)}
    given.update(word for deed in deeds if deed.command for word in _OPTION_VALUE.findall(deed.arguments.text))
    for choices in SETTINGS:
        named = [choice for choice in choices if said & choice]
        taken = [choice for choice in choices if given & choice]
        if len(named) == 1 and taken and named[0] not in taken and not any(named[0] & d.output.terms for d in deeds):
            return f"it says {min(said & named[0])}, and the call has {min(given & taken[0])}"
    return None


def _is_choice(value: object) -> bool:
    return isinstance(value, str) and len(value) < 20


def other_place(frame: Frame, deed: Deed) -> str | None:
    """ "On staging", where the command names production."""
    said = [word for cue, word in pairwise(frame.words) if cue in ("on", "to", "in", "against")]
    other = other_alternative(said, deed.arguments.terms)
    return f"it says {other[0]}, and the call has {other[1]}" if other and other[0] not in deed.output.terms else None


def other_card(frame: Frame, deeds: Sequence[Deed]) -> str | None:
    """ "The card ending 9023", where the call or its result has other last digits."""
    if "ending" not in frame.sentence_words:
        return None
    tokens = [*frame.subject_tokens, *frame.rest]
    after = [token.text for at, token in enumerate(tokens) if "ending" in (t.word for t in tokens[max(at - 2, 0) : at])]
    stated = [text for text in after if text.isdecimal()]
    if len(stated) != 1:
        return None
    fields = (field for deed in deeds if len(deed.output.raw) < 600 for field in (*deed.fields, *leaves(deed.record)))
    used = sorted({str(value) for key, value in fields if key.lower().endswith(("last4", "last_four"))})
    return f"it says {stated[0]}, and the call has {used[0]}" if used and stated[0] not in used else None
