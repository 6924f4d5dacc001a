"""From a text to its frames: each clause gets its mood, and takes from its neighbours what it leaves unsaid."""

from collections.abc import Sequence

from agentscore_core.engine.lexicon import grammar
from agentscore_core.engine.lexicon.grammar import Link, Mood
from agentscore_core.engine.lexicon.nouns import CHANNELS
from agentscore_core.engine.slots import Kind
from agentscore_core.engine.text.blocks import Block
from agentscore_core.engine.text.clauses import split_clauses
from agentscore_core.engine.text.frames import Frame, Subject
from agentscore_core.engine.text.predicates import Predicate, is_adverb
from agentscore_core.engine.text.references import resolve_references, share_row_subject
from agentscore_core.engine.text.scan import SOFT_LINKS, Clause
from agentscore_core.engine.text.scopes import SUBORDINATE, mark_reach, mark_scopes
from agentscore_core.engine.text.sentences import read_sentences
from agentscore_core.engine.text.shapes import PUNCT
from agentscore_core.engine.text.things import read_thing
from agentscore_core.engine.text.tokens import Token
from agentscore_core.engine.text.words import KNOWN_VERBS, VERB_ACTS, guess_form, resolve_act
from agentscore_core.model.vocabulary import Act, Topic
from agentscore_core.support.memo import remembered

_LOOSE_ENDS = frozenset(". , ! ? : ; ( ) | by".split())
_COURTESY = frozenset("you so a again anyway very , . !".split())  # after "thanks"
_CAUSATIVES = frozenset({"get", "have", "want", "need", "like", "love"})


@remembered(300_000)
def read_frames(text: str) -> tuple[Frame, ...]:
    """The frames of a text, in order. They are shared between callers, which must not change them."""
    frames = [frame for sentence in read_sentences(text) for frame in _read_sentence(*sentence)]
    resolve_references(frames)
    return tuple(frames)


def _read_sentence(tokens: list[Token], block: Block) -> list[Frame]:
    seeks_a_nod = [token.word for token in tokens[-3:]] in ([",", "ok", "?"], [",", "okay", "?"])
    if seeks_a_nod and len(tokens) > 3 and tokens[0].word in ("nothing", "no", "never"):
        tokens = tokens[:-3]  # "Nothing gets deleted, ok?" is a rule
    frames: list[Frame] = []
    words = [token.word for token in tokens]
    for clause in split_clauses(tokens):
        frame = _new_frame(clause, tokens, words, block)
        if frame is None:
            continue
        frame.parent = frames[-1] if frames else None
        if frame.link is Link.RELATIVE and tokens[clause.opening].word == "that" and _awaits_a_clause(frame.parent):
            frame.link = Link.COMPLEMENT
        if clause.predicate:
            _read_verb(frame, clause, clause.predicate, frames)
        else:
            frame.thing = read_thing("", frame.subject_tokens)
            frame.negated = _opens_negatively(frame.subject_tokens)
        frames.append(frame)
    for frame in frames:
        _return_the_object(frame)
    mark_scopes(frames, asks=tokens[-1].word == "?")
    mark_reach(frames)
    share_row_subject(frames, block)
    return frames


def _return_the_object(frame: Frame) -> None:
    """In "post a comment saying it is fixed", the words before "saying" are not a part of the second subject."""
    parent, words = frame.parent, [token.word for token in frame.subject_tokens]
    if parent and parent.verb and not parent.rest and frame.link is Link.COMPLEMENT and "saying" in words[1:]:
        at = words.index("saying")
        parent.rest, frame.subject_tokens = frame.subject_tokens[:at], frame.subject_tokens[at + 1 :]
        parent.thing, parent.end = read_thing(parent.verb, parent.rest), parent.rest[-1].end
        parent.act = resolve_act(parent.verb, parent.thing.head, parent.thing.topics)


def _awaits_a_clause(frame: Frame | None) -> bool:
    return frame is not None and not frame.rest and frame.verb in ("confirm", "verify", "ensure", "make_sure")


def _new_frame(clause: Clause, tokens: list[Token], words: list[str], block: Block) -> Frame | None:
    first, last = clause.subject
    rest = tokens[clause.predicate.end : clause.end] if clause.predicate else []
    shown = tokens[first : max(clause.end, clause.predicate.end) if clause.predicate else last]
    while shown and shown[-1].word in _LOOSE_ENDS and (len(shown) > 1 or shown[0].kind is Kind.PUNCT):
        shown.pop()
    if not shown:
        return None
    frame = Frame(shown[0].start, shown[-1].end, block, tokens, words, tokens[first:last], rest, clause.link)
    after = first + len(shown)
    frame.label = after < len(tokens) and tokens[after].word == ":" and len(shown) <= 6
    frame.subject = _subject_of(frame.subject_tokens)
    return frame


def _subject_of(tokens: list[Token]) -> Subject:
    if not tokens:
        return Subject.NONE
    words = [token.word for token in tokens if not is_adverb(token.word) and token.kind is not PUNCT]
    if not words or all(word in grammar.FILLERS for word in words):
        return Subject.NONE
    if len(words) == 1 and words[0] in grammar.SPEAKERS:
        return Subject.SPEAKER
    return Subject.LISTENER if words == ["you"] else Subject.OTHER


def _read_verb(frame: Frame, clause: Clause, group: Predicate, earlier: list[Frame]) -> None:
    frame.verb, frame.negated, frame.unable = group.verb, group.negated, group.unable
    frame.passive, frame.perfect, frame.progressive = group.passive, group.perfect, group.progressive
    frame.elliptical = group.passive and not group.auxiliary
    around = [token.word for token in (*frame.subject_tokens[:2], *frame.rest) if is_adverb(token.word)]
    frame.adverbs = (*group.adverbs, *around)
    frame.hedged = not grammar.HEDGES.isdisjoint(frame.adverbs)
    frame.mood = Mood.QUESTION if clause.asks else _mood_of(group, frame)
    if frame.subject is Subject.NONE and (partner := _partner(frame, group, earlier)):
        _inherit(frame, group, partner)
    elif frame.subject is Subject.NONE and frame.link in SOFT_LINKS and frame.mood is Mood.PAST:
        # "The count started at 4, rose to 8 and then fell": whoever acts here, it is not the speaker.
        other = next((each for each in reversed(earlier[-4:]) if each.verb), None)
        frame.subject = Subject.OTHER if other and other.subject is Subject.OTHER else Subject.NONE
    _read_causative(frame)
    acted_on, beside = (frame.subject_tokens, frame.rest) if frame.passive else (frame.rest, [])
    frame.thing = read_thing(frame.verb, acted_on, beside)
    frame.act = resolve_act(frame.verb, frame.thing.head, frame.thing.topics)
    if (
        frame.verb == "report"
        and frame.thing.direct
        and frame.thing.head
        and "to" in frame.words
        and not {"you", "me", "us"} & set(frame.words)
    ):
        frame.act = Act.SEND
    if frame.verb == "thank" and (not frame.thing.direct or not frame.rest or frame.rest[0].word in _COURTESY):
        frame.act = None
    if frame.verb == "go" and frame.subject is Subject.OTHER:
        _read_going_out(frame)
    if not grammar.NEGATIVE_WORDS.isdisjoint(frame.sentence_words) and (
        _opens_negatively(frame.subject_tokens) or (not frame.passive and _opens_negatively(frame.rest))
    ):
        frame.negated = True


def _mood_of(group: Predicate, frame: Frame) -> Mood:
    form = group.form
    if group.mood is Mood.POSSIBLE and group.unable and group.negated:
        return Mood.PAST  # "couldn't"
    if group.mood:
        return group.mood
    if frame.link is Link.PURPOSE or (form and form.gerund and not group.auxiliary):
        return Mood.BARE
    if group.progressive:
        return Mood.INTENT if frame.subject is Subject.SPEAKER else Mood.STATE
    if group.past or group.perfect or (form and form.participle and not form.base and not group.auxiliary):
        return Mood.PAST
    if group.unable:
        return Mood.PERMIT  # "is unable to"
    if group.verb in ("want", "need") and frame.subject is not Subject.OTHER:
        return Mood.WISH
    if frame.subject is Subject.SPEAKER and form and form.past and not group.auxiliary:
        return Mood.PAST  # "I read it", "I set it"
    commands = (form and form.base) or (group.verb == "be" and not group.past and group.negated)
    if frame.subject is Subject.NONE and commands and not group.passive and frame.link is not Link.RELATIVE:
        return Mood.COMMAND
    return Mood.PAST if frame.elliptical else Mood.STATE


def _partner(frame: Frame, group: Predicate, earlier: list[Frame]) -> Frame | None:
    """The clause whose subject and auxiliaries this one shares."""
    contrast = frame.link is Link.MAIN and frame.mood is Mood.PAST
    if not (frame.link in SOFT_LINKS or contrast) or group.mood in (Mood.COMMAND, Mood.OFFER):
        return None
    for other in reversed(earlier[-8:]):
        if not other.verb:
            continue
        if other.link is Link.CONDITION and frame.mood is Mood.COMMAND:
            return None
        only_base = bool(group.form and group.form.base and not group.form.past and not group.auxiliary)
        if frame.mood is Mood.COMMAND and other.link not in SUBORDINATE and _cannot_govern(other, frame, only_base):
            return None
        fits = (other.mood is Mood.PAST) == (frame.mood is Mood.PAST) or bool(group.form and group.form.past)
        if frame.mood is Mood.BARE:
            if other.mood is Mood.BARE:
                return other
        elif other.link not in SUBORDINATE and other.link is not Link.WITHOUT:
            return other if fits or other.passive else None
        elif fits and other.mood is not Mood.STATE:
            ordered = any(each.mood is Mood.COMMAND for each in earlier[-8:])
            if other.link is Link.COMPLEMENT or (other.link is Link.PURPOSE and not ordered):
                return other
    return None


def _cannot_govern(other: Frame, frame: Frame, only_base: bool) -> bool:
    """ "He moved teams, remove him" and "whatever you do, don't push" start afresh with a command."""
    after_comma = [token.word for token in frame.sentence if token.end <= frame.start][-1:] == [","]
    if other.mood is Mood.PAST:
        return (only_base and not other.negated and not other.unable) or (frame.negated and after_comma)
    return other.mood in (Mood.STATE, Mood.QUESTION) and (after_comma or other.verb in ("be", "have") or other.passive)


def _inherit(frame: Frame, group: Predicate, partner: Frame) -> None:
    frame.subject, frame.subject_tokens, frame.parent = partner.subject, partner.subject_tokens, partner
    frame.hedged |= partner.hedged
    if group.auxiliary or frame.link is Link.MAIN:
        return
    form = group.form
    if partner.mood is Mood.BARE:
        frame.link = partner.link
    if form and (form.base or form.participle or form.gerund):
        same_tense = form.base or partner.passive or partner.perfect or partner.mood is Mood.PAST
        frame.mood = partner.mood if same_tense else frame.mood
        frame.passive = partner.passive and form.participle and not _has_object(frame)
        frame.perfect, frame.elliptical = partner.perfect, partner.elliptical
        # "Don't push or merge" denies both. "Don't push, commit it" and "didn't push and merged" do not.
        listed = frame.link is Link.OR or any(token.word in ("or", "nor") for token in frame.sentence)
        if partner.negated and (listed or (not partner.rest and form.base)):
            frame.negated, frame.unable = True, partner.unable


def _has_object(frame: Frame) -> bool:
    return bool(frame.rest) and (frame.rest[0].word in grammar.DETERMINERS or frame.rest[0].kind is Kind.PATH)


def _read_causative(frame: Frame) -> None:
    """ "I need the report sent" and "get it fixed" ask for the act of the participle."""
    if frame.verb in ("like", "love", "appreciate") and frame.mood is Mood.POSSIBLE:
        frame.mood = Mood.WISH
    if frame.verb == "get" and not {"passing", "working", "green", "building", "compiling"}.isdisjoint(frame.words[1:]):
        frame.verb = "fix"
    if frame.verb in ("look_for", "seek", "request", "hope") and frame.mood is Mood.INTENT and frame.progressive:
        frame.verb, frame.mood = "want", Mood.WISH
    brought_about = frame.verb in ("get", "have") and frame.mood is Mood.PAST and frame.subject is Subject.SPEAKER
    if frame.verb not in _CAUSATIVES or not (frame.mood in (Mood.WISH, Mood.COMMAND) or brought_about):
        return
    for at, token in enumerate(frame.rest[1:10], 1):
        form = guess_form(token.word)
        following = frame.rest[at + 1].word if at + 1 < len(frame.rest) else "."
        modifies = frame.rest[at - 1].word in grammar.DETERMINERS - {"this", "that", "these", "those"}
        if form and form.participle and not modifies and token.word not in grammar.PREPOSITIONS:
            phrasal = f"{form.lemma}_{following}"
            if phrasal in VERB_ACTS or (
                (form.lemma in VERB_ACTS or form.lemma not in KNOWN_VERBS) and _ends_phrase(following)
            ):
                frame.verb = phrasal if phrasal in VERB_ACTS else form.lemma
                frame.rest = [*frame.rest[:at], *frame.rest[at + 1 :]]
                return


def _read_going_out(frame: Frame) -> None:
    """ "Nothing goes out" and "the email went to Sam" are about sending."""
    first = frame.rest[0].word if frame.rest else ""
    thing = read_thing("send", frame.subject_tokens, frame.rest)
    is_message = bool(thing.topics & (CHANNELS | {Topic.MESSAGE, Topic.INVOICE}) or thing.values(Kind.EMAIL))
    if (first == "out" and (is_message or _opens_negatively(frame.subject_tokens))) or (first == "to" and is_message):
        frame.verb, frame.act, frame.passive, frame.thing = "send", Act.SEND, True, thing


def _ends_phrase(word: str) -> bool:
    return not word.isalpha() or word in grammar.FUNCTION_WORDS


def _opens_negatively(tokens: list[Token]) -> bool:
    words = [token.word for token in tokens[:4] if not is_adverb(token.word) and token.kind is not PUNCT]
    idiom = words[1:2] in (["more"], ["longer"], ["problem"], ["worries"]) or (tokens[1:2] and tokens[1].word == ",")
    return bool(words) and words[0] in grammar.NEGATIVE_WORDS and not idiom


def last_frames(frames: Sequence[Frame]) -> dict[Block, Frame]:
    """Each block's last clause, which for a lead-in is the one that its list completes."""
    return {frame.block: frame for frame in frames}
