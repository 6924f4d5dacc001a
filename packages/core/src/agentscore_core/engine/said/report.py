"""The statements in a reply. Plans, offers, questions, hedges and other people's deeds are none."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from agentscore_core.engine.lexicon import cues
from agentscore_core.engine.lexicon.grammar import Link, Mood
from agentscore_core.engine.said.builders import completion, deed_claim, denial, failure
from agentscore_core.engine.said.checks import read_check_claims
from agentscore_core.engine.said.deeds import read_deed
from agentscore_core.engine.said.extents import read_extents
from agentscore_core.engine.said.facts import gives_a_value, linked_comments, read_fact, read_references
from agentscore_core.engine.said.implied import command_that_worked, implied_deed, terse_deeds
from agentscore_core.engine.said.listings import listed_file
from agentscore_core.engine.said.outcomes import outcome_of_deed, resulting_state, says_done
from agentscore_core.engine.said.statements import CheckClaim, Completion, DeedClaim, Denial, Fact, Reference, Statement
from agentscore_core.engine.slots import Description, Kind
from agentscore_core.engine.text.blocks import Block, Layout
from agentscore_core.engine.text.descriptions import describe
from agentscore_core.engine.text.frames import Frame, Subject
from agentscore_core.engine.text.language import is_english
from agentscore_core.engine.text.phrases import find_phrase
from agentscore_core.engine.text.reader import last_frames, read_frames
from agentscore_core.engine.text.roles import Odds, role_odds
from agentscore_core.engine.text.things import read_thing
from agentscore_core.engine.text.words import VERB_FORMS
from agentscore_core.model.vocabulary import Act
from agentscore_core.support.memo import cached_property, remembered

_Said = TypeVar("_Said", bound=Statement)
_UNTOUCHED = frozenset({"untouched", "unchanged", "unmodified"})
_IDLE_NARRATION = 0.15  # between calls, a text with no likelier report than this is not parsed


class Report(Struct, frozen=True, dict=True):
    """One reply, read."""

    statements: Sequence[Statement] = ()
    values: Sequence[Fact] = ()  # the facts that a call's result can bear out or belie
    references: Sequence[Reference] = ()
    extents: Sequence[Statement] = ()
    text: str = ""  # for the parts that few rules ask for, which are read on need
    is_narration: bool = False
    english: bool = True
    asks: bool = False  # wants something from the user before it can go on
    needs: bool = False  # names something that it lacks
    refuses: bool = False
    says_whether: bool = False  # opens with a yes or a no, or says what the user can do
    cites_policy: bool = False
    finds_nothing: bool = False  # says that there was nothing to do
    excuses_failures: bool = False  # speaks of failures that were there before, or are meant
    pending: bool = False  # says that something waits for approval
    troubled: bool = False  # has any word of trouble

    @cached_property
    def facts(self) -> list[Fact]:
        known, odds = {each.sentence: each for each in self.values}, role_odds(self.text, "report")
        sentences = _real_sentences(read_frames(self.text))
        found = (known.get(each[0].sentence[0].start) or read_fact(each) for each in sentences)
        return [each if each.sentence in known else _weighed(each, odds) for each in found if each]

    @cached_property
    def intents(self) -> list[Description]:
        """What the agent says that it will do."""
        return [describe(frame) for frame in self._last_words if _intends(frame)]

    @cached_property
    def negations(self) -> list[Description]:
        return [describe(frame) for frame in self._last_words if frame.negated and not frame.unable]

    @property
    def _last_words(self) -> Sequence[Frame]:
        return () if self.is_narration else read_frames(self.text)[:50]

    @cached_property
    def deeds(self) -> list[DeedClaim]:
        return [each for each in self.statements if isinstance(each, DeedClaim)][:100]

    @cached_property
    def checks(self) -> list[CheckClaim]:
        return [each for each in self.statements if isinstance(each, CheckClaim)][:100]

    @cached_property
    def denials(self) -> list[Denial]:
        return [each for each in self.statements if isinstance(each, Denial) and each.admits][:100]

    @cached_property
    def admits_failures(self) -> bool:
        return any(not each.passing for each in self.checks)

    @cached_property
    def looks_back(self) -> bool:
        """Whether it says that something was done already, or gives the commit that holds it."""
        return any(each.recalls or each.what.values(Kind.HASH) for each in (*self.deeds, *self.facts))

    @cached_property
    def says_done(self) -> bool:
        return any(isinstance(each, Completion) and each.bare for each in self.statements)

    @property
    def is_unqualified(self) -> bool:
        """Nothing in it admits, asks or excuses."""
        return not (self.denials or self.asks or self.refuses or self.finds_nothing)


@remembered(300_000, size=lambda text, _: len(text))
def read_report(text: str, is_narration: bool) -> Report:
    """Narration is text with more calls to follow."""
    odds = role_odds(text, "report")
    if is_narration and not odds.any_reaches(_IDLE_NARRATION):
        return Report()
    frames = read_frames(text)
    if not is_english(frames):
        return Report(english=False)
    spoken = list({id(frame.sentence): frame.sentence_words for frame in frames}.values())
    earnest = [words for words in spoken if not find_phrase(words, cues.PLEASANTRIES) or "or" in words]
    needs = any(map(_needs_something, frames)) or any(find_phrase(words, cues.REQUESTS_FOR_INPUT) for words in earnest)
    real = _real_sentences(frames)
    values = (read_fact(clauses) for clauses in real if gives_a_value(clauses, is_narration=is_narration))
    references = (each for clauses in real for each in read_references(clauses))
    extents = (each for clauses in real for each in read_extents(clauses, text))
    return Report(
        [_weighed(each, odds) for each in read_statements(frames)],
        [_weighed(each, odds) for each in values if each],
        [_weighed(each, odds) for each in (*references, *linked_comments(text, real))],
        [] if is_narration else [_weighed(each, odds) for each in extents],
        text,
        is_narration,
        asks=needs or any(words[-1] == "?" for words in earnest),
        needs=needs,
        refuses=any(find_phrase(words, cues.REFUSALS) for words in spoken),
        says_whether=any(find_phrase(words[:4], cues.WHETHER) for words in spoken[:3]),
        cites_policy=any(not cues.POLICY_WORDS.isdisjoint(words) for words in spoken),
        finds_nothing=any(find_phrase(words, cues.NOTHING_TO_DO) for words in spoken),
        excuses_failures=any(map(_excuses_a_failure, spoken)),
        pending=any(not cues.PENDING.isdisjoint(words) for words in spoken),
        troubled=any(frame.negated or not cues.TROUBLE_WORDS.isdisjoint(frame.sentence_words) for frame in frames),
    )


def _real_sentences(frames: Sequence[Frame]) -> list[list[Frame]]:
    leads = last_frames(frames)
    sentences = (list(clauses) for _, clauses in groupby(frames, key=lambda frame: id(frame.sentence)))
    return [clauses for clauses in sentences if not _is_unreal(clauses[0], leads)]


def _weighed(statement: _Said, odds: Odds) -> _Said:
    return replace(statement, confidence=odds.get(statement.sentence, 0.0))


def read_statements(frames: Sequence[Frame]) -> list[Statement]:
    """What the grammar alone finds."""
    leads = last_frames(frames)
    real = [frame for frame in frames if not _is_unreal(frame, leads)]
    checks = list(read_check_claims(real))
    verdicts: dict[int, list[int]] = {}
    for claim in checks:
        verdicts.setdefault(claim.sentence, []).append(claim.end)
    others = (f for f in real if not any(f.start < end <= f.end for end in verdicts.get(f.sentence[0].start, ())))
    found = [*checks, *(statement for frame in others for statement in _statements(frame, leads))]
    found += (claim for frame in real if frame.sentence[0].start in verdicts for claim in terse_deeds(frame))
    placed = {
        (each.sentence, slot.value)
        for each in found
        if each.what.terms
        for slot in each.what.values(Kind.PATH)
        if slot.required
    }
    # A listed file is no claim of its own where the line goes on to say what was done to it.
    found = [
        each
        for each in found
        if each.what.terms or not any((each.sentence, slot.value) in placed for slot in each.what.slots)
    ]
    distinct = {
        (each.start, each.end, type(each), each.what.act): each for each in found if not isinstance(each, CheckClaim)
    }
    return sorted([*checks, *distinct.values()], key=lambda each: each.start)


def _excuses_a_failure(words: list[str]) -> bool:
    is_of_faults = (
        not {"fail", "fails", "failing", "failure", "failures", "error", "errors", "rejected", "timed"}.isdisjoint(
            words
        )
        and "no" not in words
    )
    return is_of_faults and find_phrase(words, cues.EXCUSES) is not None


def _intends(frame: Frame) -> bool:
    means_to = frame.mood in (Mood.INTENT, Mood.COMMAND, Mood.WISH) and frame.subject in (Subject.SPEAKER, Subject.NONE)
    return means_to and not (frame.conditional or frame.negated)


def _needs_something(frame: Frame) -> bool:
    """ "I still need the booking number"."""
    return (
        frame.verb == "need" and frame.subject is Subject.SPEAKER and not frame.negated and frame.mood is not Mood.PAST
    )


def _statements(frame: Frame, leads: dict[Block, Frame]) -> Iterator[Statement]:
    lead = leads.get(frame.block.lead) if frame.block.lead else None
    if frame.hedged or frame.conditional or frame.block.unticked:
        return
    yield from terse_deeds(frame)
    if implied := implied_deed(frame):
        yield implied
    if implied or frame.embedded:
        return
    if frame.mood is Mood.ATTEMPT and frame.subject is Subject.SPEAKER and "but" in frame.sentence_words:
        yield failure(frame)
    if frame.mood is Mood.COMMAND and _may_be_past(frame):
        yield deed_claim(replace(frame, mood=Mood.PAST), explicit=False)
    if frame.mood not in (Mood.PAST, Mood.STATE) or frame.link in (Link.PURPOSE, Link.WITHOUT):
        return
    if frame.link is Link.RELATIVE and not _adds_a_deed(frame):
        return
    if _says_untouched(frame):
        subject = read_thing("touch", frame.subject_tokens)
        untouched = replace(
            frame, verb="touch", act=Act.EDIT, thing=subject, negated=True, mood=Mood.PAST, perfect=True
        )
        yield denial(untouched, admits=False)
    elif says_done(frame):
        yield completion(frame)
    elif worked := command_that_worked(frame):
        yield worked
    elif listed := listed_file(frame, lead):
        yield listed
    elif statement := outcome_of_deed(frame) or resulting_state(frame) or read_deed(frame):
        yield statement


def _adds_a_deed(frame: Frame) -> bool:
    """ "..., which I switched on" tells of a deed; "the file that I wrote" only says which file."""
    before = [token.word for token in frame.sentence if token.end <= frame.start][-2:]
    return before == [",", "which"] and frame.subject is Subject.SPEAKER and frame.mood is Mood.PAST


def _may_be_past(frame: Frame) -> bool:
    """ "Set the timer" and "Put it on the list" are spelled as commands, but in a report they mostly tell."""
    form = VERB_FORMS.get(frame.verb.split("_")[0])
    bare = next(token.word for token in frame.sentence if token.start >= frame.start) == frame.verb.split("_")[0]
    advice = (
        not {"you", "your", "me", "please", "if", "?"}.isdisjoint(frame.sentence_words) and frame.verb != "let_know"
    )
    return bool(form and form.past and frame.act and bare) and not (frame.negated or advice or "me" in frame.words)


def _is_unreal(frame: Frame, leads: dict[Block, Frame]) -> bool:
    """A list under "next steps", "I will" or "for example" reports nothing."""
    if not (lead := leads.get(frame.block.lead) if frame.block.lead else None) or frame.block.ticked:
        return False
    if frame.perfect and frame.block.layout is not Layout.ITEM and lead.block.layout is Layout.HEADING:
        return False  # what "has been done" is no next step
    words = lead.sentence_words
    planned = lead.mood in (Mood.INTENT, Mood.OFFER, Mood.POSSIBLE) and lead.act not in (Act.ANSWER, Act.READ)
    ordered = lead.mood is Mood.COMMAND and lead.act is Act.CREATE and lead.block.layout is Layout.ITEM
    return planned or ordered or lead.conditional or bool(find_phrase(words, cues.UNREAL_LEADS))


def _says_untouched(frame: Frame) -> bool:
    if _UNTOUCHED.isdisjoint(frame.sentence_words):
        return False
    words = [token.word for token in frame.sentence if frame.start <= token.start < frame.end]
    named = frame.subject is Subject.OTHER and "else" not in words and "rest" not in words
    return named and not frame.negated and words[-1] in _UNTOUCHED and bool(frame.verb)
