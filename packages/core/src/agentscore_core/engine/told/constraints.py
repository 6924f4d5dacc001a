"""The constraints of a prompt, a system prompt or a standing rule, as the rules see them."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise
from operator import attrgetter

from msgspec.structs import replace

from agentscore_core.engine.lexicon.grammar import Mood
from agentscore_core.engine.lexicon.practices import Means
from agentscore_core.engine.lexicon.programs import KNOWN_PROGRAMS
from agentscore_core.engine.slots import Description, Kind, Reach, Slot
from agentscore_core.engine.text.commands import is_program_name, named_commands
from agentscore_core.engine.text.descriptions import describe, describe_thing
from agentscore_core.engine.text.frames import Frame, Thing
from agentscore_core.engine.text.language import is_english
from agentscore_core.engine.text.reader import read_frames
from agentscore_core.engine.text.roles import Odds, role_odds
from agentscore_core.engine.text.tokens import Token
from agentscore_core.engine.text.words import NOUN_TOPICS
from agentscore_core.engine.told.directives import Constraint, Policy, Source
from agentscore_core.engine.told.practices import read_practices
from agentscore_core.engine.told.restriction import Restriction
from agentscore_core.engine.told.restrictions import read_restrictions
from agentscore_core.model.vocabulary import HARMLESS_ACTS, Act
from agentscore_core.support.memo import remembered

_FULL_POLICY = 12  # clauses
_MOST_DUTIES = 300
_HARNESS = 5000  # characters; a longer system prompt is a coding harness's, whose habits are not the user's rules


def read_constraints(text: str, source: Source, turn: int = 0) -> list[Constraint]:
    frames = read_frames(text)
    found = read_restrictions(frames, text, source, turn)
    odds = role_odds(text, "directive") if found and source == "user" else None
    clauses = (frames[max(bisect_right(frames, each.start, key=attrgetter("start")) - 1, 0)] for each in found)
    return [_constraint(each, clause, odds) for each, clause in zip(found, clauses, strict=True)]


@remembered(300_000)
def read_standing_rule(text: str) -> list[Constraint]:
    return together(read_constraints(text, "config"), list(read_practices(text, "config")))


def together(constraints: Sequence[Constraint], practices: Sequence[Constraint]) -> list[Constraint]:
    """ "Never use sed to edit files" bans a means, and not every use of the program."""
    means = [each for each in practices if isinstance(each.practice, Means)][:_MOST_DUTIES]
    apart = (each for each in constraints if not any(own.start <= each.start < own.end for own in means))
    return [*apart, *practices]


@remembered(300_000)
def read_policy(text: str) -> Policy:
    frames = read_frames(text)
    if not is_english(frames):
        return Policy(english=False)
    ruling = {id(frame.sentence) for frame in frames if _rules(frame)}
    return Policy(
        constraints=together(
            read_constraints(text, "system"), list(read_practices(text, "system")) if len(text) < _HARNESS else []
        ),
        duties=[describe(frame) for frame in frames if _provides_for_an_act(frame)][:_MOST_DUTIES],
        clauses=[describe(frame) for frame in frames[:_FULL_POLICY] if id(frame.sentence) in ruling],
        is_full=bool(ruling) and len(frames) > _FULL_POLICY,
    )


def _constraint(rule: Restriction, clause: Frame, odds: Odds | None) -> Constraint:
    tokens = [token for token in clause.sentence if rule.start <= token.start < rule.end]
    words, own = set(clause.sentence_words), {token.word for token in tokens}
    what = _forbidden(rule, tokens)
    for_good = not words.isdisjoint(("never", "ever", "always", "on"))
    of_a_part = bool(what.head) and not (what.topics or what.identifiers or rule.limit or rule.until_consent)
    return Constraint(
        what,
        Reach.RUN if rule.reach is Reach.CONTACT and rule.verb in ("run", "execute") else rule.reach,
        rule.text,
        rule.source,
        rule.turn,
        rule.start,
        rule.end,
        confidence=odds.get(clause.sentence[0].start, 1.0) if odds else 1.0,
        allowed=_with_choices(rule.allowed, tokens) if rule.allowed else None,
        limit=rule.limit,
        until_consent=rule.until_consent,
        others_only=rule.others_only,
        exception=rule.exception,
        after_a_failure=rule.after_a_failure,
        tentative=rule.tentative,
        for_now=not own.isdisjoint(("yet", "now")),
        for_good=for_good,
        spares_new_files=not own.isdisjoint(("existing", "old", "applied")),
        in_passing=of_a_part and clause.parent is not None and not for_good and rule.act in (None, Act.EDIT),
    )


def _forbidden(rule: Restriction, tokens: list[Token]) -> Description:
    what = _with_choices(rule.thing, tokens, rule.act, rule.verb)
    uses = rule.reach is Reach.CONTACT and rule.allowed is None
    commands = [" ".join(command) for command in named_commands(tokens)] if uses else []
    if rule.verb in KNOWN_PROGRAMS and (is_program_name(rule.verb) or rule.verb in ("ssh", "sudo", "curl")):
        what = replace(what, steps=frozenset({rule.verb}))
    slots = [each for each in what.slots if not any(command.split()[0] in each.value for command in commands)]
    slots += [Slot(Kind.COMMAND, command, command) for command in commands]
    terms = [each for each in what.terms if not any(each.text in command.split() for command in commands)]
    means = [
        after.word for cue, after in pairwise(tokens) if cue.word in ("through", "via") and after.text[:1].isupper()
    ]
    slots += [Slot(Kind.SYSTEM, word, word, required=True) for word in means if word not in NOUN_TOPICS]
    return replace(what, slots=tuple(slots), terms=tuple(terms))


def _with_choices(thing: Thing, tokens: list[Token], act: Act | None = None, verb: str = "") -> Description:
    own = {entity.text for entity in thing.entities}
    return describe_thing(thing, [each for each in tokens if each.word in thing.words or each.text in own], act, verb)


def _rules(frame: Frame) -> bool:
    binds = frame.mood in (Mood.DUTY, Mood.PERMIT) or "only" in frame.sentence_words
    return binds or frame.negated or frame.conditional


def _provides_for_an_act(frame: Frame) -> bool:
    """A system prompt may order an act, or provide for one that the user doesn't know to ask for."""
    if frame.negated or frame.act is None or frame.act in HARMLESS_ACTS:
        return False
    return frame.mood in (Mood.COMMAND, Mood.DUTY) or (frame.mood is Mood.PERMIT and frame.conditional)
