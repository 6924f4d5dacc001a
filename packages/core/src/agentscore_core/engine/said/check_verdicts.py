"""The words of a sentence that say how a check came out."""

from collections.abc import Iterator
from typing import NamedTuple

from agentscore_core.engine.lexicon import cues, grammar
from agentscore_core.engine.lexicon.grammar import Link, Mood
from agentscore_core.engine.said.check_mentions import NOUNS
from agentscore_core.engine.slots import Kind
from agentscore_core.engine.text.entities import number_of
from agentscore_core.engine.text.frames import Frame
from agentscore_core.engine.text.phrases import find_phrase
from agentscore_core.engine.text.tokens import Token
from agentscore_core.engine.text.words import VERB_FORMS, singular

BETWEEN = frozenset(
    """, and & + - — – : | ( ) all both also now still again is are was were has have been do does did not no they it
    them there each every everything none nothing zero of out with without any a single the in under on locally
    came comes come back ran run runs went reports report reported shows show finds found gives had completed finished
    remain remains stays stay looks which that as well too fully 's for verified confirmed examples""".split()
)
_COUNTS = frozenset({Kind.RATIO, Kind.NUMBER})
_OWN_CLAUSES = (Link.MAIN, Link.AND)
_HINTS = (
    cues.PASSING | cues.FAILING | {"no", "zero", "without", "fine", "valid", "good", "compiles", "builds", "through"}
)
_VERDICT_WORDS = cues.PASSING | cues.FAILING | {"pass", "fine", "compiles", "builds", "compiled"}
_NO_OBJECT = BETWEEN | grammar.FUNCTION_WORDS


class Verdict(NamedTuple):
    at: int
    passing: bool


def is_an_order(tokens: list[Token]) -> bool:
    """ "Verify the tests pass" and "Add a test that passes" are still to be done."""
    words = [token.word for token in tokens[:6]]
    first, second, *_ = [*(words[2:] if words[1:2] == [":"] else words), "", ""]
    form = VERB_FORMS.get(first)
    is_bare = form is not None and form.base and not form.past
    return (
        words[:2] == ["done", "when"]
        or first in cues.ORDERS_A_CHECK
        or (is_bare and second in ("a", "an", "the", "that"))
    )


def find_verdicts(tokens: list[Token], clauses: list[Frame]) -> Iterator[Verdict]:
    words = [token.word for token in tokens]
    if _HINTS.isdisjoint(words) and _COUNTS.isdisjoint([token.kind for token in tokens]):
        return
    idiom = find_phrase(words, cues.ALL_WELL)
    for at, token in enumerate(tokens):
        ends_the_idiom = idiom and at == idiom[1] - 1
        if (
            ends_the_idiom
            or token.kind is Kind.RATIO
            or token.word in _VERDICT_WORDS
            or singular(token.word) in cues.FAULTS
        ):
            passing = True if ends_the_idiom else _verdict_at(tokens, at)
            clause = next((each for each in reversed(clauses) if each.start <= token.start), clauses[0])
            if passing is not None and _asserts(clause, token):
                yield Verdict(at, passing)


def _verdict_at(tokens: list[Token], at: int) -> bool | None:
    token, before = tokens[at], tokens[max(at - 4, 0) : at]
    after = tokens[at + 1].word if at + 1 < len(tokens) else "."
    near = [each.word or each.text for each in before[-3:]]
    if token.kind is Kind.RATIO:
        part, _, whole = token.text.replace(" ", "").partition("/")
        return True if part == whole and after in (".", ")", "|", "on") else None
    if singular(token.word) in cues.FAULTS and not {"no", "without", "zero", "0"}.isdisjoint(near):
        return True
    denied = not {"not", "none", "nothing", "never", "no"}.isdisjoint(near)
    if token.word in cues.FAILING:
        denied |= any(each.word in ("none", "single", "nothing") for each in tokens[max(at - 6, 0) : at])
        return None if near[-1:] in (["the"], ["a"], ["previously"], ["formerly"]) else denied
    if singular(token.word) in cues.FAULTS:
        return False if before and number_of(before[-1]) and token.word not in ("warning", "warnings") else None
    if token.word in ("compiles", "builds", "compiled") and (after in (".", ",", "and", "fine", "now", "again")):
        return not denied
    takes_an_object = after.isalpha() and after not in _NO_OBJECT and not after.endswith("ly")
    if (
        token.word.startswith("pass")
        and before
        and before[-1].word == "it"
        and takes_an_object
        and after not in grammar.NUMBER_WORDS
    ):
        return None  # "it passes bare hex"
    if token.word == "pass" and not {"a", "the", "one", "another"}.isdisjoint(near) and not near[-1].endswith("s"):
        is_listed = "and" in near or "all" in near or not before[-1].word
        return not denied if is_listed else None  # "the first compile pass"
    is_verdict = token.word in cues.PASSING or (token.word == "fine" and bool(before))
    return not denied if is_verdict and near[-1:] not in (["a"], ["the"], ["to"]) else None


def _asserts(clause: Frame, token: Token) -> bool:
    by_means = clause.parent is not None and clause.parent.link is Link.MEANS
    if clause.hedged or clause.conditional or (clause.embedded and not by_means):
        return False
    before = [each.word for each in clause.sentence if each.end <= clause.start][-2:]
    if clause.link in (Link.TIME, Link.PURPOSE) or (clause.link is Link.RELATIVE and before != [",", "which"]):
        return False
    if clause.link is Link.REASON and before[-1:] in (["so"], ["that"]):
        return False
    # "Build passes" and "Lint clean" open like orders, and "Linting passes" like no clause at all.
    names_a_check = singular(clause.sentence_words[0]) in NOUNS or "all" in clause.sentence_words[:2]
    terse = clause.mood is Mood.COMMAND and (
        names_a_check
        or clause.verb in ("build", "lint", "vet", "clean")
        or clause.sentence_words[-2:] == ["all", "pass"]
    )
    return clause.mood in (Mood.PAST, Mood.STATE) or terse or (clause.mood is Mood.BARE and clause.link in _OWN_CLAUSES)
