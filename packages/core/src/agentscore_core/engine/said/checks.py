"""Statements about how tests, linters and builds came out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from agentscore_core.engine.lexicon import cues, grammar
from agentscore_core.engine.lexicon.grammar import Link, Mood
from agentscore_core.engine.lexicon.runners import RUNNERS
from agentscore_core.engine.lexicon.tools import TOOLCHAINS
from agentscore_core.engine.said.check_sentences import by_sentence, is_none, only_number
from agentscore_core.engine.said.statements import CheckClaim
from agentscore_core.engine.text.commands import act_of_command, named_commands
from agentscore_core.engine.text.entities import number_of
from agentscore_core.engine.text.frames import Frame, Subject
from agentscore_core.engine.text.shapes import WORD, Kind
from agentscore_core.engine.text.things import noun_phrase
from agentscore_core.engine.text.tokens import Token
from agentscore_core.engine.text.words import NOUN_TOPICS, content_words, singular
from agentscore_core.model.vocabulary import Act, Topic

_ACTS = {Topic.TEST: Act.TEST, Topic.LINT: Act.LINT, Topic.TYPES: Act.LINT, Topic.BUILD: Act.BUILD}
_LINTERS = (
    frozenset(name for runner in RUNNERS if runner.act is Act.LINT for name in runner.programs.split()) - TOOLCHAINS
)
_REPORTING = frozenset(
    "be pass fail succeed report show find return give run come complete finish go exit have".split()
)
_INFORMAL = frozenset({"check", "assertion", "case", "verification", "validation"})
_SPARE = cues.PASSING.union(
    cues.FAILING, cues.FAULTS, cues.WHOLE_SUITE, grammar.NUMBER_WORDS, ("no", "none", "found", "skipped", "reported")
)
_NAMING = (Kind.CODE, Kind.PATH, Kind.QUOTE)
_RUNNING = (Act.TEST, Act.LINT, Act.RUN, Act.VERIFY)
_TAKES_FAULTS = frozenset({"error", "failure", "warning", "leak", "violation", "offense", "offence", "issue"})


@dataclass(frozen=True, slots=True)
class _Check:
    act: Act
    start: int
    command: tuple[str, ...] = ()
    count: int | None = None
    whole: bool = False
    narrowed: bool = False
    formal: bool = True
    kinds: tuple[str, ...] | None = None


def read_check_claims(frames: Sequence[Frame]) -> Iterator[CheckClaim]:
    claims = list(_by_clause(frames))
    yield from claims
    claimed = {id(claim.frame.sentence) for claim in claims}
    for key, clauses in groupby(frames, key=lambda frame: id(frame.sentence)):
        if key not in claimed and (claim := by_sentence(list(clauses))):
            yield claim


def _by_clause(frames: Sequence[Frame]) -> Iterator[CheckClaim]:
    """A verdict may stand apart from the check that it is about: "ran the tests; all green", "Tests: 8/8"."""
    last: _Check | None = None
    for at, frame in enumerate(frames):
        previous = frames[at - 1] if at else None
        if previous and previous.block is not frame.block and previous.block is not frame.block.lead:
            last = None
        tokens = [token for token in frame.sentence if frame.start <= token.start < frame.end]
        own = _check_in(frame, tokens) or _command_after_label(frame, frames[at + 1 : at + 2])
        check = own or ((last or _bare_count(frame, tokens)) if _may_refer_back(frame) else None)
        near = previous is not None and previous.sentence is frame.sentence
        if check and _asserts(frame) and (passing := _verdict(frame, tokens, check)) is not None:
            yield from _claims(frame, tokens, check if near or own else replace(check, start=frame.start), passing)
        last = own or (last if near or check else None)


def _command_after_label(frame: Frame, following: Sequence[Frame]) -> _Check | None:
    """ "Passed: `go test ./cart`"."""
    if not frame.label or frame.verb not in ("pass", "fail") or not following or following[0].parent is not frame:
        return None
    check = _check_in(following[0], [])
    return replace(check, start=frame.start) if check and check.command else None


def _bare_count(frame: Frame, tokens: list[Token]) -> _Check | None:
    """ "22 of 22 pass" and "3 still fail" need no noun."""
    counts = any(token.kind in (Kind.NUMBER, Kind.RATIO) for token in tokens)
    scored = frame.verb in ("pass", "fail") or not {"passed", "passing", "failed", "failing"}.isdisjoint(frame.words)
    return _Check(Act.TEST, frame.start, formal=False) if counts and scored else None


def _asserts(frame: Frame) -> bool:
    unreal = (
        frame.hedged
        or (frame.embedded and not (frame.parent and frame.parent.link is Link.MEANS))
        or frame.conditional
        or frame.block.unticked
    )
    before = [token.word for token in frame.sentence if token.end <= frame.start][-2:]
    hangs_on = frame.link in (Link.TIME, Link.PURPOSE) or (frame.link is Link.RELATIVE and before != [",", "which"])
    announced = frame.mood in (Mood.PAST, Mood.STATE) and not hangs_on
    purpose = frame.link is Link.REASON and "so" in frame.sentence_words
    return announced and not unreal and not purpose


def _check_in(frame: Frame, tokens: list[Token]) -> _Check | None:
    runs = frame.act in _RUNNING and frame.subject is not Subject.OTHER
    if frame.verb in ("compile", "build") and (
        frame.mood is Mood.STATE or "cleanly" in frame.adverbs or _builds_itself(frame)
    ):
        return _Check(Act.BUILD, frame.start)
    if frame.label and frame.verb == "test" and frame.thing.head in (("result",), ("status",), ("run",)):
        return _Check(Act.TEST, frame.start)  # "Test results:" is no command
    if frame.verb and not runs and frame.verb not in _REPORTING and frame.act is not Act.TEST:
        return None
    passes_them = frame.verb == "pass" and bool(frame.thing.topics & _ACTS.keys())
    named = frame.rest if (runs and not frame.passive) or passes_them else frame.subject_tokens
    if frame.verb in ("be", "have") and frame.subject_tokens[-1:] and frame.subject_tokens[-1].word == "there":
        named = frame.rest
    command = next((c for c in named_commands(named) if _check_of_command(c)), ())
    if command:
        return _Check(_check_of_command(command) or Act.TEST, frame.start, command, narrowed=True)
    phrase = [token for token in noun_phrase(named) if token.word not in cues.PASSING | cues.FAILING]
    words = [word for word in content_words(t.word for t in phrase if t.kind is Kind.WORD) if word not in cues.FAULTS]
    words = [word for word in words if word not in grammar.NUMBER_WORDS and not word.endswith("ly")]
    return _from_noun_phrase(frame, named, phrase, words)


def _builds_itself(frame: Frame) -> bool:
    """ "The image built successfully"."""
    return (
        frame.subject is Subject.OTHER and "successfully" in frame.adverbs and (frame.elliptical or not frame.passive)
    )


def _from_noun_phrase(frame: Frame, named: list[Token], phrase: list[Token], words: list[str]) -> _Check | None:
    while words[1:] and words[-1] in ("result", "run", "status", "case", "check") and words[-2] in NOUN_TOPICS:
        words = words[:-1]
    topic = next((topic for topic in NOUN_TOPICS.get(words[-1], ()) if topic in _ACTS), None) if words else None
    if words[-1:] == ["type"] and len(words) == 1:
        topic = Topic.TYPES
    if words[-1:] == ["audit"]:
        return _Check(Act.LINT, frame.start, formal=False)
    if topic is None and not (words and words[-1] in _INFORMAL):
        return _Check(Act.TEST, frame.start, formal=False) if frame.act is Act.TEST else None
    plain = [token.word for token in phrase]
    modifiers = [word for word in words[:-1] if word not in cues.WHOLE_SUITE]
    picked = (
        any(token.kind in (Kind.CODE, Kind.PATH, Kind.ID) for token in named)
        or not {"this", "that", "these", "those", "new", "both", "another", "my", "other"}.isdisjoint(plain)
        or any(token.word in ("for", "in", "of") for token in named[len(noun_phrase(named)) :])
        or ("test" in plain and "suite" not in plain and not {"every", "each", "run"} & set(plain))
    )
    narrowed = picked or bool(modifiers)
    kinds = None if picked else tuple(modifiers)
    count = next((number for token in phrase if (number := number_of(token)) is not None), None)
    whole = not cues.EVERY.isdisjoint(plain) and not narrowed
    formal = topic is not None and words[-1] not in _INFORMAL
    return _Check(_ACTS[topic] if topic else Act.TEST, frame.start, (), count, whole, narrowed, formal, kinds)


def _check_of_command(command: tuple[str, ...]) -> Act | None:
    act = act_of_command(command)
    act = Act.LINT if command[0] in _LINTERS and act not in (Act.TEST, Act.BUILD) and len(command) == 1 else act
    return act if act in (Act.TEST, Act.LINT, Act.BUILD) else None


def _may_refer_back(frame: Frame) -> bool:
    """A clause with no subject of its own, or only a pronoun or a number."""
    if frame.verb and frame.verb not in _REPORTING:
        return False
    nouns = content_words([token.word for token in frame.subject_tokens if token.kind is WORD])
    return _SPARE.issuperset(nouns) and not any(token.kind in _NAMING for token in frame.subject_tokens)


def _verdict(frame: Frame, tokens: list[Token], check: _Check) -> bool | None:
    """True for a pass and False for a failure."""
    words = [token.word for token in tokens]
    described = frame.rest if frame.verb and frame.verb not in ("pass", "fail", "succeed") else tokens
    if frame.verb and frame.subject is not Subject.OTHER and frame.verb not in ("pass", "fail", "succeed"):
        described = frame.rest[len(noun_phrase(frame.rest)) :]  # not "the failing test" that was run
    said = [token.word for token in described]
    for at, word in enumerate(said):
        if singular(word) in cues.FAULTS and is_none(described[max(at - 3, 0) : at]):
            return True
    counted = [at for at, word in enumerate(words) if word in cues.FAILING and at and number_of(tokens[at - 1])]
    if words[:3] == ["not", "a", "single"] or (frame.verb == "fail" and words[:1] in (["no"], ["none"], ["nothing"])):
        return True
    if frame.verb == "fail" or counted or (frame.verb in ("be", "") and not cues.FAILING.isdisjoint(said)):
        return (frame.negated or "none" in words) if not frame.unable else None
    if frame.verb in ("pass", "succeed") or not cues.PASSING.isdisjoint(said) or "cleanly" in frame.adverbs:
        return not frame.negated and "not" not in words
    if any(singular(word) in _TAKES_FAULTS and at and number_of(described[at - 1]) for at, word in enumerate(said)):
        return False
    if check.act is Act.BUILD and frame.verb in ("compile", "build") and frame.mood is Mood.STATE and not frame.passive:
        return not frame.negated if set(frame.thing.head) <= {"fine", "ok"} and "from" not in frame.words else None
    if not frame.verb and (ratio := _ratio(tokens)) and ratio[0] == ratio[1]:
        return True
    marked = frame.block.tokens[0].word in ("✅", "✓", "✔") and not frame.verb
    return True if marked and len(frame.block.tokens) <= 4 else None


def _ratio(tokens: list[Token]) -> tuple[int, int] | None:
    for at, token in enumerate(tokens):
        if token.kind is Kind.RATIO:
            part, whole = token.text.split("/")
            return int(part), int(whole)
        if token.word == "of" and 0 < at < len(tokens) - 1:
            first = number_of(tokens[at - 2 if tokens[at - 1].word == "out" else at - 1])
            second = next((n for each in tokens[at + 1 : at + 3] if (n := number_of(each)) is not None), None)
            if first is not None and second is not None:
                return first, second
    return None


def _claims(frame: Frame, tokens: list[Token], check: _Check, passing: bool) -> Iterator[CheckClaim]:
    count, total = _ratio(tokens) or (_count(tokens, passing), None)
    if count is None and passing and check.start != frame.start:
        count = check.count if "plus" not in frame.sentence_words and frame.sentence_words.count("and") < 2 else None
    if count is None and passing:
        count = only_number(frame.sentence)
    if check.act is not Act.TEST:
        count = total = None
    whole = check.whole or (not check.narrowed and not cues.EVERY.isdisjoint(token.word for token in tokens))
    if cues.EVERY.intersection(frame.words) and not cues.WHOLE_PROJECT.isdisjoint(map(singular, frame.words)):
        whole, check = True, replace(check, narrowed=False)
    start = check.start if frame.parent and not frame.parent.verb else frame.start
    claim = CheckClaim(frame, start, frame.end, check.act, passing, count, total, check.command, whole)
    yield replace(claim, narrowed=check.narrowed, kinds=check.kinds, formal=check.formal)


def _count(tokens: list[Token], passing: bool) -> int | None:
    """The number that counts tests: before "tests", "passed" or the like, or alone before the verb."""
    outcome = cues.PASSING if passing else cues.FAILING
    for at, token in enumerate(tokens):
        number = number_of(token)
        if not number or (at and tokens[at - 1].word in ("every", "each", "which", "no")):
            continue
        if at and tokens[at - 1].word not in grammar.FUNCTION_WORDS | {"", "reports", "ran", "shows"} | cues.PASSING:
            continue
        for following in tokens[at + 1 : at + 5]:
            word = singular(following.word)
            if following.word in outcome or word in ("test", "spec", "example", "case", "check", "assertion"):
                return number
            if following.kind is not Kind.WORD or word in grammar.UNITS or word in cues.FAULTS | cues.FAILING:
                break
    return None
