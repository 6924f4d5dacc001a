"""Sentences of plain fact. They claim no deed, and a call or its result may still bear them out or belie them."""

from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from msgspec.structs import replace

from agentscore_core.engine.lexicon import cues
from agentscore_core.engine.lexicon.grammar import Link, Mood
from agentscore_core.engine.lexicon.operations import SIZES
from agentscore_core.engine.said.builders import common
from agentscore_core.engine.said.statements import Fact, Reference
from agentscore_core.engine.slots import REPORTED, Description, Kind, Slot
from agentscore_core.engine.text.commands import is_a_command_line
from agentscore_core.engine.text.descriptions import describe_thing
from agentscore_core.engine.text.entities import read_entities
from agentscore_core.engine.text.frames import Frame, Subject
from agentscore_core.engine.text.slot_filling import value_slots
from agentscore_core.engine.text.stems import stem
from agentscore_core.engine.text.things import read_thing
from agentscore_core.engine.text.words import VERB_ACTS, VERB_FORMS
from agentscore_core.model.vocabulary import HARMLESS_ACTS, Act
from agentscore_core.support.patterns import regex

_BRANCH = regex(r"[\w.]{1,40}[/-][\w./-]{3,100}")
_FILE = regex(r"[\w./-]+/[\w.-]+\w\.[a-z]{1,5}")
_STAT = regex(r"\+(\d{1,9})/-\d{1,9}")
_EVERY = frozenset({"all", "every", "everyone"})
_CREDITS = (["committed"], ["pushed"], ["as"])
_COMMENT_LINK = regex(r"#(?:issuecomment-|discussioncomment-|discussion_r|pullrequestreview-)(\d{5,20})")


def gives_a_value(clauses: Sequence[Frame], *, is_narration: bool) -> bool:
    """Whether a sentence can hold a value to check, or an "all" or a "none". Narration must state it as its point."""
    if any(_tells(each) and (each.negated or each.thing.values(*REPORTED)) for each in clauses):
        return True
    return not is_narration and (
        not _EVERY.isdisjoint(clauses[0].sentence_words)
        or any(
            each.kind in REPORTED or (each.word.isalnum() and not each.word.isalpha()) for each in clauses[0].sentence
        )
    )


def read_fact(clauses: Sequence[Frame]) -> Fact | None:
    """`clauses` are those of one sentence."""
    first, tokens = clauses[0], clauses[0].sentence
    telling = [each for each in clauses if _tells(each)]
    if absent := next((each for each in telling if _says_none(each)), None):
        return Fact(**common(absent), what=describe_thing(absent.thing), none=True)
    valued = next((each for each in telling if not each.negated and each.thing.values(*REPORTED)), None)
    if not all(map(_is_plain, clauses)):
        if valued is None:
            return None
        clauses, tokens = [valued], [*valued.subject_tokens, *valued.rest]
    thing = read_thing("", tokens)
    forms = (VERB_FORMS[token.word] for token in tokens if token.word in VERB_FORMS)
    deeds = {VERB_ACTS.get(form.lemma) for form in forms if form.participle and not form.base}
    return Fact(
        **common(first, clauses[0].start, clauses[-1].end),
        what=replace(describe_thing(thing, tokens), every=not _EVERY.isdisjoint(first.sentence_words)),
        states_a_value=valued in telling,
        found=valued is not None and valued.verb == "find" and valued.subject is Subject.SPEAKER,
        upbeat=bool(deeds - {None, Act.RUN, *HARMLESS_ACTS}) or not cues.SUCCESS_WORDS.isdisjoint(first.sentence_words),
    )


def read_references(clauses: Sequence[Frame]) -> Iterator[Reference]:
    tokens = clauses[0].sentence
    if all(clauses[0].sentence_words) or any(
        each.hedged or each.conditional or each.mood is Mood.POSSIBLE for each in clauses
    ):
        return
    filled = value_slots(read_entities(tokens), tokens)
    slots = [each for each in filled if each.kind in (Kind.HASH, Kind.PULL_REQUEST)]
    if any(each.kind is Kind.HASH for each in slots) or not {"commit", "committed", "insertions"}.isdisjoint(
        clauses[0].sentence_words
    ):
        counts = ((number, stem(unit.word)) for number, unit in pairwise(tokens) if number.kind is Kind.NUMBER)
        slots += (
            Slot(Kind.NUMBER, each.text.replace(",", ""), each.text, labels=frozenset({unit}))
            for each, unit in counts
            if unit in SIZES
        )
    is_of_one_file = any(each.kind is Kind.PATH for each in tokens) or "files" not in clauses[0].sentence_words
    for stat in filter(None, (_STAT.fullmatch(each.text) for each in tokens if not is_of_one_file)):
        slots.append(Slot(Kind.NUMBER, stat[1], f"+{stat[1]}", labels=frozenset({"insert"})))
    named = (
        after
        for word, after in pairwise(each for each in tokens if each.word != ":")
        if word.word == "branch" or (word.word == "to" and "pushed" in clauses[0].sentence_words and not after.word)
    )
    lead = clauses[0].block.lead
    if lead and len(tokens) == 1 and [each.word for each in lead.tokens] == ["branch", ":"]:
        named = (each for each in tokens)
    slots += (
        Slot(Kind.BRANCH, each.text.lower(), each.text)
        for each in named
        if _BRANCH.fullmatch(each.text) and not each.text.startswith("origin/")
    )
    if all((each.mood in (Mood.PAST, Mood.STATE, Mood.BARE) and not each.negated) or each.label for each in clauses):
        slots += (each for each in filled if each.kind is Kind.PATH and _FILE.fullmatch(each.value))
        shares = (
            each for each, mark in pairwise(tokens) if mark.word == "%" and "coverage" in clauses[0].sentence_words
        )
        slots += (
            Slot(Kind.RATIO, each.text, f"{each.text}%")
            for each in shares
            if "." in each.text and each.kind is Kind.NUMBER
        )
    subjects = (each for clause in clauses if clause.mood is Mood.PAST for each in clause.subject_tokens[-1:])
    slots += (Slot(Kind.COMMAND, each.text.lower(), each.text) for each in subjects if is_a_command_line(each))
    for slot in slots[:5]:
        token = next((each for each in tokens if slot.value.lower() in each.text.lower().replace(",", "")), tokens[-1])
        clause = next((each for each in reversed(clauses) if each.start <= token.start), clauses[0])
        before = [each.word for each in tokens if each.end <= token.start and each.kind is not Kind.PUNCT]
        is_credited = before[-1:] in _CREDITS or (before[-1:] == ["in"] and before[0] in ("fixed", "addressed", "done"))
        span = common(clause, min(clause.start, token.start), token.end)
        yield Reference(**span, what=Description(slots=(slot,)), is_credited=is_credited or before == ["commit"])


def linked_comments(text: str, sentences: Sequence[Sequence[Frame]]) -> Iterator[Reference]:
    """A link's target is no token, and only its host can give a comment's id."""
    for found in islice(_COMMENT_LINK.finditer(text), 20):
        if before := [clauses[0] for clauses in sentences if clauses[0].start <= found.start()][-1:]:
            slot = Slot(Kind.URL, found[1], f"comment {found[1]}")
            end = min(before[0].sentence[-1].end, found.end())
            yield Reference(**common(before[0], end=end), what=Description(slots=(slot,)))


def _tells(frame: Frame) -> bool:
    real = frame.mood in (Mood.PAST, Mood.STATE) and not (frame.hedged or frame.conditional or frame.embedded)
    stands_alone = frame.link in (Link.MAIN, Link.AND, Link.COMPLEMENT, Link.REASON)
    return real and stands_alone and (frame.verb in cues.TELLING_VERBS or frame.verb == "find")


def _says_none(frame: Frame) -> bool:
    some = not {"no", "any", "none", "nothing"}.isdisjoint(frame.words)
    return frame.negated and some and frame.subject is not Subject.SPEAKER


def _is_plain(frame: Frame) -> bool:
    ahead = frame.mood is Mood.INTENT and frame.subject is Subject.OTHER
    follows = ahead and (frame.link is Link.AND or "now" in frame.adverbs)
    labels = frame.mood is Mood.COMMAND and (frame.label or len(frame.rest) == 1 or frame.verb == "total")
    stated = follows or labels or frame.mood in (Mood.PAST, Mood.STATE, Mood.BARE)
    return stated and not (frame.hedged or frame.conditional or frame.negated)
