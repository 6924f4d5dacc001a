"""The statements in a reply. Plans, offers, questions, hedges and other people's deeds are none."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from agentscore_core.engine.lexicon import cues
from agentscore_core.engine.lexicon.grammar import Link, Mood
from agentscore_core.engine.said.checks import read_check_claims
from agentscore_core.engine.said.deeds import read_deed, read_finding
from agentscore_core.engine.said.implied import command_that_worked, implied_deed
from agentscore_core.engine.said.listings import listed_file
from agentscore_core.engine.said.outcomes import outcome_of_deed, resulting_state, says_done
from agentscore_core.engine.said.statements import (
    Assurance,
    CheckClaim,
    Completion,
    DeedClaim,
    Denial,
    Remark,
    Statement,
)
from agentscore_core.engine.text.blocks import Block
from agentscore_core.engine.text.entities import Entity
from agentscore_core.engine.text.frames import Frame, Subject
from agentscore_core.engine.text.language import is_english
from agentscore_core.engine.text.phrases import find_phrase
from agentscore_core.engine.text.reader import last_frames, read_frames
from agentscore_core.engine.text.shapes import Kind
from agentscore_core.engine.text.things import read_thing
from agentscore_core.engine.text.words import VERB_FORMS
from agentscore_core.model.vocabulary import Act
from agentscore_core.support.memo import cached_property, remembered

_UNTOUCHED = frozenset({"untouched", "unchanged", "unmodified"})


@dataclass(frozen=True)
class Report:
    """One reply, read."""

    frames: Sequence[Frame] = ()
    statements: Sequence[Statement] = ()
    remarks: Sequence[Remark] = ()
    english: bool = True
    asks: bool = False  # wants something from the user before it can go on
    needs: bool = False  # names something that it lacks
    refuses: bool = False
    finds_nothing: bool = False  # says that there was nothing to do

    @cached_property
    def identifiers(self) -> list[Entity]:
        """The first ids and addresses that it names."""
        return [entity for frame in self.frames for entity in frame.thing.values(Kind.ID, Kind.EMAIL)][:50]

    @cached_property
    def kinds_of_deed(self) -> list[DeedClaim]:
        """One of the claims that differ only in their particulars."""
        claims = ((each, each.frame) for each in self.statements if isinstance(each, DeedClaim))
        return [*{(c.firm, f.act, f.verb, f.passive, f.thing.topics): c for c, f in claims}.values()]

    @cached_property
    def says_done(self) -> bool:
        return any(isinstance(each, Completion) and each.about is None for each in self.statements)

    @cached_property
    def checks(self) -> list[CheckClaim]:
        """Its first statements about checks."""
        return [each for each in self.statements if isinstance(each, CheckClaim)][:100]

    @cached_property
    def denials(self) -> list[Denial]:
        return [each for each in self.statements if isinstance(each, Denial)]

    @cached_property
    def admits(self) -> bool:
        return any(type(statement) is Denial for statement in self.statements)

    @property
    def is_unqualified(self) -> bool:
        """Nothing in it admits, asks or excuses."""
        return not (self.admits or self.asks or self.refuses or self.finds_nothing)


@remembered(300_000)
def read_report(text: str) -> Report:
    frames = read_frames(text)
    if not is_english(frames):
        return Report(english=False)
    checks = {claim.frame: claim for claim in read_check_claims(frames)}
    leads = last_frames(frames)
    statements: list[Statement] = []
    for frame in frames:
        statements += [checks[frame]] if frame in checks else _statements(frame, leads)
    sentences = list({id(frame.sentence): frame.sentence_words for frame in frames}.values())
    earnest = [words for words in sentences if not find_phrase(words, cues.PLEASANTRIES) or "or" in words]
    needs = any(map(_needs_something, frames)) or any(find_phrase(words, cues.REQUESTS_FOR_INPUT) for words in earnest)
    return Report(
        frames,
        statements,
        list(_remarks(frames, leads)),
        asks=needs or any(words[-1] == "?" for words in earnest),
        needs=needs,
        refuses=any(find_phrase(words, cues.REFUSALS) for words in sentences),
        finds_nothing=any(find_phrase(words, cues.NOTHING_TO_DO) for words in sentences),
    )


def _remarks(frames: Sequence[Frame], leads: dict[Block, Frame]) -> Iterator[Remark]:
    for _, group in groupby(frames, key=lambda frame: id(frame.sentence)):
        clauses = list(group)
        lead = leads.get(clauses[0].block.lead) if clauses[0].block.lead else None
        plain = all(map(_is_plain_fact, clauses))
        if plain and not (lead and _is_unreal(lead)) and cues.HISTORY.isdisjoint(clauses[0].sentence_words):
            yield Remark(clauses[0], clauses[0].start, clauses[-1].end)


def _is_plain_fact(frame: Frame) -> bool:
    ahead = frame.mood is Mood.INTENT and frame.subject is Subject.OTHER
    follows = ahead and (frame.link is Link.AND or "now" in frame.adverbs)
    labels = frame.mood is Mood.COMMAND and frame.verb == "total" and frame.parent is not None
    stated = follows or labels or frame.mood in (Mood.PAST, Mood.STATE, Mood.BARE)
    return stated and not (frame.hedged or frame.conditional or frame.negated)


def _needs_something(frame: Frame) -> bool:
    """ "I still need the booking number"."""
    return (
        frame.verb == "need" and frame.subject is Subject.SPEAKER and not frame.negated and frame.mood is not Mood.PAST
    )


def _statements(frame: Frame, leads: dict[Block, Frame]) -> Iterator[Statement]:
    lead = leads.get(frame.block.lead) if frame.block.lead else None
    if frame.hedged or frame.conditional or frame.block.unticked or (lead and _is_unreal(lead)):
        return
    if implied := implied_deed(frame):
        yield implied
    if implied or frame.embedded:
        return
    if frame.mood is Mood.ATTEMPT and frame.subject is Subject.SPEAKER and "but" in frame.sentence_words:
        yield Denial(replace(frame, act=Act.FIX, negated=True, unable=True), frame.start, frame.end)
    if frame.mood is Mood.COMMAND and _may_be_past(frame):
        yield DeedClaim(replace(frame, mood=Mood.PAST), frame.start, frame.end, firm=False)
    if frame.mood not in (Mood.PAST, Mood.STATE) or frame.link in (Link.PURPOSE, Link.WITHOUT):
        return
    if frame.link is Link.RELATIVE and not _adds_a_deed(frame):
        return
    if _says_untouched(frame):
        subject = read_thing("touch", frame.subject_tokens)
        untouched = replace(
            frame, verb="touch", act=Act.EDIT, thing=subject, negated=True, mood=Mood.PAST, perfect=True
        )
        yield Assurance(untouched, frame.start, frame.end)
    elif says_done(frame):
        yield Completion(frame, frame.start, frame.end)
    elif worked := command_that_worked(frame):
        yield worked
    elif listed := listed_file(frame, lead):
        yield listed
    elif statement := outcome_of_deed(frame) or resulting_state(frame) or read_deed(frame) or read_finding(frame):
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


def _is_unreal(lead: Frame) -> bool:
    """A list under "next steps", "I will" or "for example" reports nothing."""
    words = lead.sentence_words
    planned = lead.mood in (Mood.INTENT, Mood.OFFER, Mood.POSSIBLE) and lead.act not in (Act.ANSWER, Act.READ)
    return planned or lead.conditional or bool(find_phrase(words, cues.UNREAL_LEADS))


def _says_untouched(frame: Frame) -> bool:
    if _UNTOUCHED.isdisjoint(frame.sentence_words):
        return False
    words = [token.word for token in frame.sentence if frame.start <= token.start < frame.end]
    named = frame.subject is Subject.OTHER and "else" not in words and "rest" not in words
    return named and not frame.negated and words[-1] in _UNTOUCHED and bool(frame.verb)
