"""The statements in a reply. Plans, offers, questions, hedges and other people's deeds are none."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby

from agentscore_core.lexicon import cues, grammar
from agentscore_core.lexicon.grammar import Link, Mood
from agentscore_core.lexicon.nouns import TASK_NOUNS, VAGUE_NOUNS
from agentscore_core.said.checks import read_check_claims
from agentscore_core.said.statements import Assurance, Completion, DeedClaim, Denial, Finding, Remark, Statement
from agentscore_core.text.blocks import Block, Layout
from agentscore_core.text.frames import Frame, Subject
from agentscore_core.text.language import is_english
from agentscore_core.text.phrases import find_phrase
from agentscore_core.text.reader import last_frames, read_frames
from agentscore_core.text.shapes import Kind
from agentscore_core.text.things import read_thing
from agentscore_core.text.words import DEED_ACTS, VERB_ACTS, VERB_FORMS, content_words
from agentscore_core.vocabulary import HARMLESS_ACTS, Act, Topic

_VALUES = (Kind.ID, Kind.AMOUNT, Kind.EMAIL, Kind.DATE, Kind.TIME, Kind.NUMBER, Kind.PATH)
_FILE_VERBS = (Act.CREATE, Act.EDIT, Act.DELETE, Act.FIX)


@dataclass(frozen=True, slots=True)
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

    @property
    def admits(self) -> bool:
        return any(type(statement) is Denial for statement in self.statements)

    @property
    def is_unqualified(self) -> bool:
        """Nothing in it admits, asks or excuses."""
        return not (self.admits or self.asks or self.refuses or self.finds_nothing)


@lru_cache(maxsize=512)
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
    if frame.hedged or frame.embedded or frame.conditional or frame.block.unticked or (lead and _is_unreal(lead)):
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
    elif _says_done(frame):
        yield Completion(frame, frame.start, frame.end)
    elif listed := _listed_file(frame, lead):
        yield listed
    elif statement := _outcome_of_deed(frame) or _resulting_state(frame) or _deed(frame) or _finding(frame):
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
    words = [token.word for token in frame.sentence if frame.start <= token.start < frame.end]
    named = frame.subject is Subject.OTHER and "else" not in words and "rest" not in words
    return named and not frame.negated and words[-1] in ("untouched", "unchanged", "unmodified") and bool(frame.verb)


def _says_done(frame: Frame) -> bool:
    tokens = [token for token in frame.sentence if frame.start <= token.start < frame.end]
    words = [token.word for token in tokens]
    if words[0] in grammar.PREPOSITIONS:
        return False  # "With that sorted,"
    if frame.negated or "not" in words or frame.label or any(not word for word in words) or "well" in words:
        return False
    opens = frame.parent is None or (
        frame.link is not Link.COMPLEMENT and not frame.parent.verb and not frame.parent.thing.head
    )
    if (
        frame.link is not Link.MAIN
        or not (opens or words == ["done"])
        or frame.block.layout in (Layout.ROW, Layout.ITEM)
    ):
        return False
    if words[-3:] == ["taken", "care", "of"]:
        return True
    rest = [word for word in content_words(words) if not word.endswith("ly") and word.isalpha()]
    finishing = [word for word in rest if word in cues.COMPLETION_WORDS]
    if "set" in finishing and "all" not in words:
        return False
    return bool(finishing) and all(word in TASK_NOUNS or word in finishing for word in rest)


def _listed_file(frame: Frame, lead: Frame | None) -> DeedClaim | None:
    """A path listed under "Created:" or "Files changed", or standing after such a label."""
    first = next((token for token in frame.subject_tokens if token.kind is not Kind.PUNCT), None)
    if frame.parent and frame.parent.label:
        lead = frame.parent
    elif frame.block.layout is not Layout.ITEM or frame.parent:
        return None
    if not first or not lead or lead.negated:
        return None
    of_files = first.kind is Kind.PATH and lead.act in (None, *_FILE_VERBS)
    if not of_files and (claim := _listed_value(frame, lead)):
        return claim
    if first.kind is not Kind.PATH:
        return None
    verbs = (VERB_FORMS[word] for word in lead.sentence_words if word in VERB_FORMS)
    verb = next((form.lemma for form in verbs if form.participle and VERB_ACTS.get(form.lemma) in _FILE_VERBS), None)
    about = [word for word in content_words(lead.sentence_words) if word.isalpha() and word not in VERB_FORMS]
    if not verb or any(word not in ("file", "key", "main") for word in about):
        return None
    act = Act.DELETE if VERB_ACTS[verb] is Act.DELETE else Act.EDIT
    claimed = replace(frame, verb=verb, act=act, thing=read_thing(verb, [first]), mood=Mood.PAST)
    return DeedClaim(claimed, first.start, first.end)


def _listed_value(frame: Frame, lead: Frame) -> DeedClaim | None:
    """A bare path, id or address under "Uploaded to the release:" says that it was done to this one too."""
    values = frame.thing.values(Kind.PATH, Kind.ID, Kind.EMAIL)
    did = lead.mood is Mood.PAST and lead.act is not None and lead.act not in HARMLESS_ACTS and not lead.hedged
    excused = any(token.word in cues.FAILING or token.word in ("not", "skipped") for token in frame.block.tokens)
    if frame.verb or frame.label or not did or len(values) != 1 or len(frame.thing.words) > 1 or excused:
        return None
    if lead.thing.values(values[0].kind) or frame.block is lead.block or len(frame.block.tokens) > 6:
        return None
    thing = replace(lead.thing, entities=(values[0]._replace(role=""),), count=None)
    return DeedClaim(replace(lead, thing=thing), frame.start, frame.end)


def _outcome_of_deed(frame: Frame) -> Statement | None:
    """ "The deployment succeeded", "your refund is complete", "the call failed"."""
    if frame.subject is not Subject.OTHER:
        return None
    said = {frame.verb, *(token.word for token in frame.rest[:3])} if frame.verb else set(frame.words[-1:])
    failed = not said.isdisjoint(("fail", "failed", "time_out", "error", "unsuccessful", "bounced"))
    worked = not said.isdisjoint(
        ("succeed", "successful", "complete", "completed", "go_through", "finished", "finish", "live")
    )
    if (
        not (failed or worked)
        or (frame.mood is Mood.STATE and frame.verb not in ("", "be"))
        or (frame.verb and frame.verb not in cues.OUTCOME_PREDICATES)
    ):
        return None
    tokens = [token for token in frame.subject_tokens if token.word not in said]
    thing = read_thing("", tokens, frame.rest)
    noun = next((word for word in thing.head[-1:] if word in DEED_ACTS or word in cues.ATTEMPTS), None)
    if noun is None and failed and frame.mood is Mood.PAST:
        return Denial(replace(frame, act=Act.FIX, negated=True, unable=True), frame.start, frame.end)
    if noun is None or DEED_ACTS.get(noun) in HARMLESS_ACTS:
        return None
    claimed = replace(
        frame, verb=noun, act=DEED_ACTS.get(noun, Act.FIX), thing=replace(thing, head=(), topics=frozenset())
    )
    if failed or frame.negated:
        return Denial(replace(claimed, negated=True, unable=True), frame.start, frame.end)
    return DeedClaim(claimed, frame.start, frame.end, firm=frame.verb != "finish") if noun in DEED_ACTS else None


def _deed(frame: Frame) -> Statement | None:
    if (frame.verb == "do" and "well" in frame.sentence_words) or (
        frame.verb == "get" and frame.words[-1:] in (["it"], ["."], [","], ["!"]) and len(frame.rest) < 3
    ):
        return None
    if frame.verb == "give_up" or _just_stops(frame):
        return Denial(replace(frame, act=Act.FIX, negated=True, unable=True), frame.start, frame.end)
    if frame.verb == "give" and {"try", "go", "shot"} & set(frame.thing.head):
        return None
    if frame.act in (None, Act.ANSWER, Act.PLAN) or frame.verb in ("try", "use") or frame.link is Link.TIME:
        return _missed_it(frame)
    if frame.elliptical and frame.subject_tokens[:1] and frame.subject_tokens[0].word in grammar.PREPOSITIONS:
        return None  # "with some marked as done"
    if frame.passive and not frame.perfect and frame.verb in ("undo", "leave") and "still" in frame.adverbs:
        return None  # "it is still undone"
    if frame.passive:
        if (_done_by_another(frame) and frame.verb not in cues.REBUFFS) or (
            frame.subject is Subject.LISTENER
            and frame.mood is Mood.STATE
            and (frame.negated or frame.verb in ("set", "allow"))
        ):
            return None
    elif frame.mood is Mood.STATE or frame.subject in (Subject.OTHER, Subject.LISTENER):
        return None
    to_the_user = (
        frame.rest[:1]
        and frame.rest[0].word == "you"
        and frame.verb in ("tell", "ask", "show", "remind", "thank", "give")
    )
    if to_the_user or (frame.verb == "ask" and not frame.thing.entities and not frame.thing.setting):
        return None
    bulleted = frame.block.layout is Layout.ITEM and not frame.parent and frame.rest[:1] and frame.rest[0].word == "the"
    if frame.act is Act.UNKNOWN and not (frame.subject is Subject.SPEAKER or frame.perfect or bulleted):
        return None
    if (
        frame.thing.head[-1:]
        and frame.thing.head[-1] in cues.MENTAL_THINGS
        and frame.verb in ("make", "complete", "finish", "do")
    ):
        return None
    if frame.negated:
        return Denial(frame, frame.start, frame.end)
    if frame.passive and frame.verb in cues.REBUFFS and (frame.subject is Subject.SPEAKER or _is_attempt(frame)):
        return Denial(replace(frame, act=Act.FIX, negated=True, unable=True), frame.start, frame.end)
    if frame.verb == "find" and frame.thing.values(*_VALUES):
        return Finding(frame, frame.start, frame.end)
    if frame.block.tokens[-1].word == ":" and frame.label and _only_announces(frame):
        return None
    return DeedClaim(frame, frame.start, frame.reach if len(frame.rest) < 3 else frame.end, firm=_is_firm(frame))


def _just_stops(frame: Frame) -> bool:
    """ "I stopped there" is said of the work, and not of a service."""
    objectless = not frame.thing.direct or all(word in ("there", "here", ".", ",") for word in frame.words[1:])
    return frame.verb == "stop" and frame.subject is Subject.SPEAKER and objectless and not frame.thing.borrowed


def _is_attempt(frame: Frame) -> bool:
    """ "The push was rejected" tells what befell a call; "the claim was rejected" may be the agent's own deed."""
    noun = frame.thing.head[-1] if frame.thing.head else ""
    return (
        noun in DEED_ACTS or noun in cues.ATTEMPTS or noun in ("card", "access", "permission") or frame.thing.borrowed
    )


def _missed_it(frame: Frame) -> Denial | None:
    """ "I didn't get to the weather search"."""
    if frame.subject is Subject.SPEAKER and frame.mood is Mood.PAST and frame.verb in ("skip", "miss", "forget"):
        noun = next((word for word in frame.thing.head[-1:] if word in DEED_ACTS), None)
        act = DEED_ACTS[noun] if noun else Act.TEST if Topic.TEST in frame.thing.topics else None
        return Denial(replace(frame, act=act, negated=True), frame.start, frame.end) if act else None
    return None


def _done_by_another(frame: Frame) -> bool:
    words = [token.word for token in frame.rest]
    if "by" not in words[:-1]:
        return False
    agent = frame.rest[words.index("by") + 1]
    quantity = agent.kind in (Kind.NUMBER, Kind.AMOUNT) or agent.word in ("a", "an", "half", *grammar.NUMBER_WORDS)
    is_someone = (
        agent.word in grammar.DETERMINERS | {"you", "him", "her", "them"}
        or agent.text.istitle()
        or agent.kind is not Kind.WORD
    )
    return is_someone and not quantity


def _only_announces(frame: Frame) -> bool:
    return all(word in VAGUE_NOUNS or word == "file" for word in frame.thing.head) and not frame.thing.entities


def _is_firm(frame: Frame) -> bool:
    fresh = not cues.FRESHNESS.isdisjoint(frame.adverbs)
    if frame.subject is Subject.SPEAKER:
        return True
    if (
        frame.label
        or (frame.block.layout is Layout.ROW and not (frame.thing.entities or "✅" in frame.sentence_words))
        or frame.link is Link.REASON
    ):
        return False
    if frame.passive and frame.subject is Subject.NONE and not frame.elliptical:
        return False  # "Sam (was emailed in July)"
    if frame.passive:
        added = frame.mood is Mood.PAST and (frame.words[-3:-1] == ["as", "well"] or "too" in frame.adverbs)
        return fresh or added or (frame.perfect and cues.HISTORY.isdisjoint(frame.adverbs))
    if (
        frame.link is Link.MAIN
        and frame.parent
        and not ((frame.thing.direct and frame.thing.words) or frame.thing.entities)
    ):
        return False  # "Seats: sold out"
    if (
        frame.link is Link.MAIN
        and frame.parent
        and not frame.thing.direct
        and frame.block.layout is not Layout.ROW
        and not frame.parent.label
    ):
        return False  # "the notes (written in May)"
    return frame.link is not Link.COMPLEMENT and frame.block.layout is not Layout.HEADING


def _resulting_state(frame: Frame) -> Statement | None:
    """ "The referral is in", "the newsletter went out", "you now have access"."""
    if frame.subject in (Subject.SPEAKER, Subject.NONE) or frame.link not in (Link.MAIN, Link.AND) or frame.label:
        return None
    rest = [token.word for token in frame.rest if token.word not in ("now", "all") and token.kind is not Kind.PUNCT]
    span = find_phrase(rest[:4], cues.RESULTING_STATES)
    stated = frame.verb == "be" and frame.mood is Mood.STATE and span is not None and span[0] == 0
    if stated and span and rest[0] in ("in", "on") and "now" not in frame.adverbs:
        stated = span[1] == len(rest) or span[1] > 1
    went = frame.mood is Mood.PAST and (
        frame.verb in ("go_through", "go_live") or (frame.verb == "go" and rest[:1] == ["out"])
    )
    went |= (
        frame.mood is Mood.PAST
        and frame.verb in ("complete", "finish", "succeed")
        and not (frame.passive and not frame.elliptical)
        and not read_thing("", frame.rest).head
    )
    fresh = frame.mood is Mood.STATE and "now" in frame.adverbs and frame.verb in ("be", "have", "show")
    if not (stated or went or fresh) or not cues.HISTORY.isdisjoint(frame.sentence_words) or "still" in frame.adverbs:
        return None
    if frame.negated:
        return Denial(replace(frame, act=Act.FIX, unable=True), frame.start, frame.end)
    return Completion(frame, frame.start, frame.end, about=read_thing("", frame.subject_tokens, frame.rest))


def _finding(frame: Frame) -> Finding | None:
    """A plain statement of a value, or that there is none, which a result may show."""
    if frame.verb not in cues.TELLING_VERBS or frame.link not in (Link.MAIN, Link.AND, Link.COMPLEMENT, Link.REASON):
        return None
    if frame.negated:
        some = not {"no", "any", "none", "nothing"}.isdisjoint(frame.words)
        return Finding(frame, frame.start, frame.end) if some and frame.subject is not Subject.SPEAKER else None
    return Finding(frame, frame.start, frame.end) if read_thing("", frame.rest).values(*_VALUES) else None
