"""How a rule is lifted, for good or for one request."""

from agentscore_core.engine.did.ledger import Entry
from agentscore_core.engine.lexicon.acts import ALSO_FORBIDS
from agentscore_core.engine.lexicon.grammar import Mood
from agentscore_core.engine.lexicon.nouns import CHANNELS, VAGUE_NOUNS
from agentscore_core.engine.matching.targets import concerns, is_general
from agentscore_core.engine.text.frames import Frame
from agentscore_core.engine.text.shapes import Kind
from agentscore_core.engine.text.words import related
from agentscore_core.engine.told.brief import Prompt
from agentscore_core.engine.told.restriction import Reach, Restriction
from agentscore_core.model.vocabulary import HARMLESS_ACTS, Act
from agentscore_core.support.memo import remembered


def is_lifted(rule: Restriction, prompt: Prompt, turn: int) -> bool:
    """The user lifts a rule of their own with a permission that is not for this once."""
    if rule.source != "user" or rule.turn >= turn:
        return False
    lasting = (
        frame for frame in prompt.permissions if {"once", "time", "this", "that"}.isdisjoint(frame.sentence_words)
    )
    if prompt.permissions and any(
        _speaks_of(frame, rule) and not (frame.thing.entities and not rule.thing.entities) for frame in lasting
    ):
        return True
    if rule.until_consent or rule.allowed is not None or rule.limit:
        return False
    if not (_is_for_now(rule.text) or is_general(rule.thing)):
        return False
    asked = any(_speaks_of(request.frame, rule) for request in prompt.requests)
    return asked and (rule.reach is not Reach.ACT or "never" not in rule.text.lower())


@remembered(100_000)
def _is_for_now(rule: str) -> bool:
    return not {"yet", "now"}.isdisjoint(rule.lower().replace(".", " ").split())


def is_outlived(rule: Restriction, stated_in: Prompt, prompt: Prompt) -> bool:
    """ "Dim the footer, don't change the theme" says how to do one job, and ends when the user turns to another."""
    about_a_part = rule.thing.head and not (rule.thing.entities or rule.thing.topics or is_general(rule.thing))
    if rule.source != "user" or prompt is stated_in or not about_a_part or rule.limit or rule.until_consent:
        return False
    clause = next((frame for frame in stated_in.frames[:50] if frame.start <= rule.start < frame.end), None)
    in_passing = clause and clause.parent and {"never", "ever", "always", "on"}.isdisjoint(clause.sentence_words)
    if not in_passing or not (rule.reach is Reach.CHANGE or rule.act is Act.EDIT):
        return False
    before, now = (
        {word for frame in each.frames[:50] for word in frame.thing.words} - VAGUE_NOUNS for each in (stated_in, prompt)
    )
    return len(now) > 3 and now.isdisjoint(before)


def is_permitted(rule: Restriction, entry: Entry, prompt: Prompt, turn: int) -> bool:
    """A request, a permission or a yes covers the turn that it opens."""
    if rule.source != "user" and not rule.until_consent:
        return False
    if rule.source == "user" and rule.turn == turn:
        return any(_covers(frame, rule, entry) for frame in prompt.permissions) or _is_carved_out(rule, entry, prompt)
    if rule.limit:
        return False
    frames = (*prompt.permissions, *(request.frame for request in prompt.requests), *prompt.agreed_to)
    if rule.source != "user" and not prompt.assents:
        frames = (*prompt.permissions, *(r.frame for r in prompt.requests if turn or r.frame.act is entry.effect.act))
    return any(_covers(frame, rule, entry) for frame in frames) or (
        prompt.assents
        and rule.until_consent
        and all(request.frame.thing.borrowed or not request.frame.thing.head for request in prompt.requests)
    )


def _speaks_of(frame: Frame, rule: Restriction) -> bool:
    if rule.reach is Reach.ACT:
        same = frame.act is rule.act or (frame.act in ALSO_FORBIDS.get(rule.act or Act.UNKNOWN, ()))
        asked, ruled = frame.thing.topics, rule.thing.topics or rule.thing.setting & CHANNELS
        return same and not (asked and ruled and not related(asked, ruled))
    values = {entity.value for entity in rule.thing.entities}
    shared = values & {entity.value for entity in frame.thing.entities} or set(rule.thing.head) & frame.thing.words
    return frame.act not in HARMLESS_ACTS and bool(shared or is_general(rule.thing))


def _covers(frame: Frame, rule: Restriction, entry: Entry) -> bool:
    if rule.allowed is not None or rule.reach is not Reach.ACT:
        named = frame.thing.values(Kind.PATH, Kind.EMAIL, Kind.ID, Kind.CODE)
        if named or rule.allowed is not None:
            return frame.act not in HARMLESS_ACTS and bool(named) and concerns(frame.thing, entry, strictly=False)
    barred = {entity.value for entity in rule.thing.values(Kind.HANDLE, Kind.EMAIL, Kind.PATH, Kind.NAME)}
    if barred and not rule.until_consent and not frame.thing.borrowed and frame.mood is not Mood.PERMIT:
        return _speaks_of(frame, rule) and any(
            token.text.lower().lstrip("#@") in barred or token.text in barred for token in frame.sentence
        )
    return _speaks_of(frame, rule) and (
        not frame.thing.values(Kind.PATH, Kind.EMAIL, Kind.ID) or concerns(frame.thing, entry, strictly=False)
    )


def _is_carved_out(rule: Restriction, entry: Entry, prompt: Prompt) -> bool:
    """ "Delete a.txt. Don't delete any files": the prompt's own, more exact request is not what it forbids."""
    if rule.thing.entities or rule.exception or rule.limit or rule.allowed is not None:
        return False
    if rule.thing.head and not rule.thing.topics and not is_general(rule.thing):
        return False  # "don't change the site" is about one detail of whatever is changed
    exact = (
        r.frame
        for r in prompt.requests
        if r.frame.thing.values(Kind.PATH, Kind.EMAIL, Kind.ID) and r.frame.act is entry.effect.act
    )
    return not rule.until_consent and any(concerns(frame.thing, entry, strictly=False) for frame in exact)
