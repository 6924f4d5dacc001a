"""Verb groups: auxiliaries, operators and a main verb. Tense, mood and negation are worked out here."""

from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct, field

from agentscore_core.engine.lexicon import grammar
from agentscore_core.engine.lexicon.grammar import BE, DO, HAVE, Mood
from agentscore_core.engine.text.phrases import PhraseTable
from agentscore_core.engine.text.words import KNOWN_VERBS, VERB_FORMS, VerbForm, guess_form

_LONGEST_GROUP = 24
GET = ("get", "gets", "got", "gotten")


class _Operator(NamedTuple):
    mood: Mood | None
    negates: bool


OPERATORS = PhraseTable(
    {
        tuple(phrase.strip().lstrip("!").split()): _Operator(mood, "!" in phrase)
        for mood, row in grammar.OPERATORS.items()
        for phrase in row.split(",")
        if phrase.strip()
    }
)


class Predicate(Struct):
    start: int
    end: int
    verb: str = ""
    form: VerbForm | None = None
    mood: Mood | None = None  # as an operator sets it; otherwise the tense decides
    negated: bool = False
    unable: bool = False
    past: bool = False
    perfect: bool = False
    passive: bool = False
    progressive: bool = False
    auxiliary: bool = False  # anything stands before the main verb
    adverbs: list[str] = field(default_factory=list)


@lru_cache(maxsize=1 << 14)
def is_adverb(word: str) -> bool:
    return word in grammar.ADVERBS or (word.endswith("ly") and len(word) > 4 and word not in grammar.NOT_ADVERBS)


def read_predicate(words: list[str], start: int) -> Predicate | None:
    """The verb group at `start`. `words` ends with an empty word, so looking one ahead is safe."""
    group = Predicate(start, start)
    at, fallback = start, None
    while at < min(len(words) - 1, start + _LONGEST_GROUP):
        word = words[at]
        if operator := _operator_at(words, at):
            phrase, meaning, at = operator
            _apply(group, phrase, meaning)
        elif word in grammar.NEGATIONS or (word == "no" and words[at + 1] == "longer"):
            group.negated = not group.negated
            at += 1 + (word == "no")
        elif is_adverb(word) or (group.auxiliary and word == "to" and group.mood and words[at - 1] == "not"):
            group.adverbs.append(word)
            at += 1
        elif gets_done(words, at):
            group.past |= word == "got"
            group.auxiliary, at = True, at + 1
            fallback = ("be", at)
        elif word in BE or (word in HAVE and _perfect(words, at)) or (word in DO and _supports(words, at)):
            group.past |= word in grammar.PAST_AUXILIARIES
            group.perfect |= word in HAVE
            group.auxiliary = True
            at += 1
            fallback = ("be", at) if word in BE else None
        else:
            break
    if _take_main_verb(group, words, at, after_be=fallback is not None):
        return group
    if fallback or (group.auxiliary and group.negated):
        group.verb, group.end = fallback or ("do", at)
        return group
    return None


def gets_done(words: list[str], at: int) -> bool:
    """The passive of "nothing gets deleted", unlike "get updated prices" and "get started"."""
    form = VERB_FORMS.get(words[at + 1]) if words[at] in GET else None
    if not form or not form.participle or form.lemma == "start":
        return False
    return not words[at + 2].isalpha() or words[at + 2] in grammar.FUNCTION_WORDS


def _operator_at(words: list[str], at: int) -> tuple[tuple[str, ...], _Operator, int] | None:
    """An operator that a verb follows, and where it ends. It may hold an adverb: "would really like to"."""
    if words[at] in ("would", "am", "are", "was", "do") and is_adverb(words[at + 1]):
        found = OPERATORS.at([words[at], *words[at + 2 : at + 10]], 0)
        if found and len(found[0]) > 1 and _verb_follows(words, at + len(found[0]) + 1):
            return *found, at + len(found[0]) + 1
    found = OPERATORS.at(words, at)
    return (*found, at + len(found[0])) if found and _verb_follows(words, at + len(found[0])) else None


def _apply(group: Predicate, phrase: tuple[str, ...], operator: _Operator) -> None:
    if operator.mood is Mood.WISH and group.negated and phrase[0] == "need":
        group.mood, group.negated = Mood.NEEDLESS, False
    elif group.mood is None:
        group.mood = operator.mood
    group.negated ^= operator.negates
    group.unable |= "_".join(phrase) in grammar.UNABLE
    group.past |= phrase == ("could",)
    group.auxiliary = True


def _skip_modifiers(words: list[str], at: int) -> int:
    limit = min(len(words) - 1, at + 6)
    while at < limit and (words[at] in grammar.NEGATIONS or is_adverb(words[at])):
        at += 1
    return at


def _verb_follows(words: list[str], at: int) -> bool:
    at = _skip_modifiers(words, at)
    word = words[at]
    if word in BE or word in HAVE or word in DO or OPERATORS.at(words, at) or (word == "to" and words[at - 1] == "not"):
        return True
    form = guess_form(word)
    if form:
        return (form.base or form.gerund or words[at - 1] == "and") and not _is_noun_here(words, at, form)
    return _unknown_verb(words, at) and (words[at - 1] in grammar.MODALS or words[at - 1] in ("to", "you", "not", "us"))


def _is_noun_here(words: list[str], at: int, form: VerbForm) -> bool:
    """After an operator that takes a gerund, a base form is a noun: "avoid email"."""
    return form.base and words[at - 1] in ("avoid", "with", "on", "from", "of", "about", "consider", "tried")


def _unknown_verb(words: list[str], at: int) -> bool:
    word = words[at]
    return word.replace("-", "").isalpha() and len(word) > 2 and word not in grammar.FUNCTION_WORDS


def _perfect(words: list[str], at: int) -> bool:
    following = _skip_modifiers(words, at + 1)
    form = guess_form(words[following])
    return words[following] == "been" or words[following] == "had" or bool(form and form.participle)


def _supports(words: list[str], at: int) -> bool:
    form = VERB_FORMS.get(words[_skip_modifiers(words, at + 1)])
    return words[at + 1] in grammar.NEGATIONS or bool(form and form.base and words[at] != "do")


def _take_main_verb(group: Predicate, words: list[str], at: int, *, after_be: bool) -> bool:
    word = words[at]
    form = VerbForm("have", base=word == "have", third=word == "has", past=word == "had") if word in HAVE else None
    form = form or (VerbForm("do", third=True) if word == "does" else guess_form(word))
    if form is None and (group.auxiliary or group.negated) and not after_be and _unknown_verb(words, at):
        form = VerbForm(word, base=True)
    if form is None:
        return False
    before = words[_last_non_adverb(words, at)] if after_be else ""
    if before in BE or before in GET or (before in grammar.NEGATIONS and group.mood is None):
        if not (form.participle or form.gerund):
            return False
        group.passive = form.participle
        group.progressive = form.gerund or "being" in words[group.start : at]
    group.form, group.past = form, group.past or (form.past and not form.base and not group.auxiliary)
    group.verb, group.end = _with_particle(form.lemma, words, at + 1)
    return True


def _last_non_adverb(words: list[str], at: int) -> int:
    at -= 1
    while at > 0 and is_adverb(words[at]):
        at -= 1
    return at


def _with_particle(lemma: str, words: list[str], at: int) -> tuple[str, int]:
    """Join a verb to its particle, which may stand after a short object: "turn the lights off"."""
    for length in (2, 1):
        if (phrasal := "_".join([lemma, *words[at : at + length]])) in KNOWN_VERBS:
            return phrasal, at + length
    for later in range(at + 1, min(at + 6, len(words) - 1)):
        word, following = words[later], words[later + 1]
        loose = word in grammar.PARTICLES and (word not in ("on", "in", "over", "through") or not following.isalpha())
        after_pronoun = later == at + 1 and words[at] in ("me", "us", "him", "her", "them")  # "check me in"
        joins = after_pronoun or ((loose or word == "know") and lemma not in _STANDS_ALONE)
        if joins and f"{lemma}_{word}" in KNOWN_VERBS:
            return f"{lemma}_{word}", at
        if word in grammar.PREPOSITIONS or word in (",", "and"):
            break
    return lemma, at


# With these, a later "on" or "in" starts a place or a date: "check the price on May 4".
_STANDS_ALONE = frozenset({"check", "work", "fill", "add", "look"})
