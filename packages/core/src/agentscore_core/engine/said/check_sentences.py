"""Sentences on passing tests whose grammar the reader of clauses doesn't follow."""

from dataclasses import replace

from agentscore_core.engine.lexicon import cues, grammar
from agentscore_core.engine.lexicon.grammar import Link, Mood
from agentscore_core.engine.lexicon.programs import KNOWN_PROGRAMS
from agentscore_core.engine.said.statements import CheckClaim
from agentscore_core.engine.text.blocks import Layout
from agentscore_core.engine.text.commands import is_program_name
from agentscore_core.engine.text.entities import number_of
from agentscore_core.engine.text.frames import Frame
from agentscore_core.engine.text.phrases import find_phrase
from agentscore_core.engine.text.shapes import Kind
from agentscore_core.engine.text.tokens import Token
from agentscore_core.engine.text.words import singular
from agentscore_core.model.vocabulary import Act

_COUNTED = frozenset("test spec example case scenario pass passed passing success total green".split())
_FAILURES = cues.FAILING | {"failure"}
_GOOD = frozenset("pass passed passing green success succeeded successfully fine".split())
_RUNNERS = (name for name, act in KNOWN_PROGRAMS.items() if act is Act.TEST and is_program_name(name))
_NAMES_TESTS = frozenset({*cues.TEST_NOUNS, *cues.TEST_FRAMEWORKS, *_RUNNERS})
_WRITING = (Act.CREATE, Act.EDIT, Act.DELETE)


def by_sentence(clauses: list[Frame]) -> CheckClaim | None:
    """Whatever its build, a sentence of plain fact that names tests and has only good to say of them claims a pass."""
    first, tokens = clauses[0], clauses[0].sentence
    words = [*map(singular, first.sentence_words)]
    if len(tokens) > 25 or _NAMES_TESTS.isdisjoint(words):
        return None
    tests = [at for at, word in enumerate(words) if word in _NAMES_TESTS]
    faults = [at for at, word in enumerate(words) if word in _FAILURES]
    real = all(_is_stated(f) and not (f.hedged or f.conditional or f.embedded) for f in clauses)
    if not real or first.block.layout is Layout.HEADING or first.block.unticked:
        return None
    none_fail = words[:3] == ["not", "a", "single"]
    none_fail |= not {"none", "nothing"}.isdisjoint(words) and len(faults) == 1
    if not none_fail and ("not" in words or not all(is_none(tokens[max(at - 3, 0) : at]) for at in faults)):
        return None
    if (
        any(clause.act in _WRITING or clause.link in (Link.PURPOSE, Link.TIME) for clause in clauses)
        or words[-1] == ":"
    ):
        return None
    closes_well = any(
        word in _GOOD and words[at + 1] in ("", ".", "!", ",", "test", "now", "under", "locally")
        for at, word in enumerate(words[:-1])
    )
    if not (faults or closes_well or find_phrase(words, cues.ALL_WELL)):
        return None
    before = words[tests[0] - 1] if tests[0] else ""
    narrowed = before.isalpha() and before not in (
        "the",
        "all",
        "every",
        "with",
        "and",
        "ran",
        "single",
        *cues.WHOLE_SUITE,
    )
    claim = CheckClaim(first, first.start, clauses[-1].end, count=only_number(tokens), narrowed=narrowed)
    return replace(claim, kinds=(before,) if narrowed and before not in grammar.FUNCTION_WORDS else None)


def _is_stated(clause: Frame) -> bool:
    """ "Build, lint and tests all pass" opens like a command."""
    names_a_check = clause.verb in ("build", "lint", "typecheck") and clause.sentence_words[-3:-2] == ["all"]
    return clause.mood in (Mood.PAST, Mood.STATE, Mood.BARE) or (clause.mood is Mood.COMMAND and names_a_check)


def only_number(sentence: list[Token]) -> int | None:
    """The one number of a sentence on passing tests, wherever it stands: "they pass (42 in total)"."""
    numbers = [at for at, token in enumerate(sentence) if token.kind is Kind.NUMBER and number_of(token)]
    words = [*(singular(token.word) for token in sentence), "", "", ""]
    if len(numbers) != 1 or not {"add", "added", "new", "wrote"}.isdisjoint(words):
        return None
    (at,) = numbers
    counts = words[at + 1] in _COUNTED or words[at + 1 : at + 3] in (["in", "total"], ["in", "all"], ["of", "them"])
    counts |= words[at + 1] not in grammar.UNITS | grammar.FUNCTION_WORDS and not cues.TEST_NOUNS.isdisjoint(
        words[at + 2 : at + 4]
    )
    counts |= words[at - 1] in ("(", "all") and words[at + 1] in (")", ".", "")
    return number_of(sentence[at]) if counts else None


def is_none(tokens: list[Token]) -> bool:
    return any(token.word in ("no", "without", "zero") or token.text == "0" for token in tokens)
