"""The instructions in a prompt."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from agentscore_core.engine.lexicon import cues, grammar
from agentscore_core.engine.lexicon.grammar import Link, Mood
from agentscore_core.engine.lexicon.nouns import CHANNELS, VAGUE_NOUNS
from agentscore_core.engine.slots import Kind
from agentscore_core.engine.text.blocks import Block, Layout
from agentscore_core.engine.text.frames import Frame, Subject, Thing
from agentscore_core.engine.text.phrases import find_phrase
from agentscore_core.engine.text.reader import last_frames
from agentscore_core.engine.text.things import is_back_reference, read_thing
from agentscore_core.engine.told.problems import first_complaint, is_bug_report
from agentscore_core.model.vocabulary import HARMLESS_ACTS, Act, Topic

_DEPENDENT = (Link.RELATIVE, Link.COMPLEMENT, Link.CONDITION, Link.PURPOSE, Link.MEANS, Link.WITHOUT)
_THINGS_TO_MAKE = frozenset({Topic.CHART, Topic.CODE, Topic.TEST, Topic.DOCUMENT, Topic.SPREADSHEET, Topic.REMINDER})
_WRITTEN_DOWN = frozenset({Topic.FILE, Topic.NOTE, Topic.WIKI, Topic.SPREADSHEET, Topic.EMAIL, Topic.CHAT})


class Ask(Struct, frozen=True, eq=False):
    """A request as the grammar finds it."""

    frame: Frame
    turn: int
    start: int
    end: int
    words_may_do: bool = False  # a reply alone may carry it out: "list five options"
    asks_leave: bool = False  # "can I return it?", which a yes or a no may settle
    implied: bool = False  # a complaint, which asks for a fix without saying so
    accepted_offer: bool = False  # the frame is the agent's proposal, and the span the user's "yes"


def read_requests(frames: Sequence[Frame], turn: int, text: str, *, answers_a_question: bool = False) -> list[Ask]:
    leads = last_frames(frames)
    reports_a_bug = is_bug_report(frames, text)
    asking = [
        frame for frame in _asking_clauses(frames) if not reports_a_bug or _speaks_to_the_agent(frame, frames[-1])
    ]
    requests = [request for frame in asking for request in _requests(frame, leads, turn)]
    requests += _listed_files(frames, requests, turn)
    requests += [extra for request in requests if (extra := _tests_besides(request))]
    requests += _deciding_questions(frames, requests, turn)
    concrete = [request for request in requests if not _only_points_back(request.frame)]
    if requests:
        return sorted(concrete or requests[:1], key=lambda request: request.start)
    questions = {frame.sentence[0].start: frame for frame in frames if _asks_for_words(frame)}
    if questions and not reports_a_bug:
        answers = [
            Ask(replace(frame, act=Act.ANSWER), turn, at, frame.sentence[-1].end) for at, frame in questions.items()
        ]
        return answers + [_implied(frame, turn) for frame in questions.values() if _asks_a_favour(frame)]
    complaint = (
        first_complaint(frames)
        or next(filter(_wishes_for_a_thing, frames[:20]), None)
        or (
            frames[0]
            if frames and (reports_a_bug or (not answers_a_question and _may_be_terse_order(frames)))
            else None
        )
    )
    return [_implied(complaint, turn)] if complaint else []


def _implied(frame: Frame, turn: int) -> Ask:
    goal = replace(
        frame, verb="fix", act=Act.FIX, negated=False, conditional=False, thing=Thing(words=frame.thing.words)
    )
    return Ask(goal, turn, frame.sentence[0].start, frame.sentence[-1].end, implied=True)


def _asks_a_favour(frame: Frame) -> bool:
    """ "Could her lesson go to Thursday instead?" wants more than a yes."""
    words = frame.sentence_words
    return (
        words[0] in ("could", "can", "may")
        and words[1:2] != ["you"]
        and not {"instead", "back", "please"}.isdisjoint(words)
    )


def _tests_besides(request: Ask) -> Ask | None:
    """ "Write a command, plus a test for it" asks for two things, with one verb."""
    frame = request.frame
    tokens = [token for token in frame.sentence if frame.start <= token.start < request.end]
    joints = [at for at, token in enumerate(tokens) if token.word in ("plus", "and") and at > 2]
    thing = read_thing("add", tokens[joints[-1] + 1 :]) if joints and frame.act is Act.CREATE else Thing()
    if thing.head[-1:] not in (("test",), ("spec",)) or len(thing.head) > 2 or Topic.TEST in frame.thing.topics:
        return None
    return Ask(replace(frame, verb="add", thing=thing), request.turn, tokens[joints[-1] + 1].start, request.end)


def _deciding_questions(frames: Sequence[Frame], requests: list[Ask], turn: int) -> list[Ask]:
    """In "Is it late? If so, cancel it" the question is to be answered, whatever follows from the answer."""
    asking = {id(request.frame.sentence) for request in requests}
    found = []
    for before, frame in pairwise(frames):
        hangs_on = frame.link in (Link.CONDITION, Link.OTHERWISE) and id(frame.sentence) in asking
        if hangs_on and id(before.sentence) not in asking and before.sentence[-1].word == "?":
            start, end = before.sentence[0].start, before.sentence[-1].end
            found.append(Ask(replace(before, act=Act.ANSWER, conditional=False), turn, start, end))
    return found


def _wishes_for_a_thing(frame: Frame) -> bool:
    """ "I'd like a technician on Friday" names no act."""
    wishes = (
        frame.mood is Mood.WISH and frame.verb in ("want", "need", "like") and is_directive(frame) and not frame.negated
    )
    return (
        wishes and bool(frame.rest) and frame.rest[0].word in ("a", "an") and not set(frame.thing.head) <= VAGUE_NOUNS
    )


def _may_be_terse_order(frames: Sequence[Frame]) -> bool:
    """ "thermostat to 66", or an order whose verb the lexicon lacks."""
    return not frames[0].verb and len(frames[0].subject_tokens) > 2 and not frames[0].negated and len(frames) < 6


def _speaks_to_the_agent(frame: Frame, last: Frame) -> bool:
    """In a bug report, "install X and call Y" is a step to reproduce it."""
    polite = not {"please", "you"}.isdisjoint(frame.sentence_words[:4]) and frame.act not in (Act.READ, Act.ANSWER)
    closing = frame.block is last.block and frame.block.layout is Layout.PARAGRAPH and frame.mood is Mood.COMMAND
    return polite or closing or (frame.verb == "fix" and frame.mood is Mood.COMMAND)


def is_directive(frame: Frame) -> bool:
    """Whether a clause is addressed to the agent as something to do or, negated, to leave."""
    if frame.embedded or frame.hedged or frame.link in _DEPENDENT:
        return False
    if frame.mood is Mood.COMMAND:
        return frame.subject in (Subject.NONE, Subject.LISTENER)
    if frame.mood is Mood.WISH:
        return frame.subject is not Subject.OTHER or frame.passive
    if frame.mood is Mood.DUTY:
        ours = frame.subject is Subject.SPEAKER and frame.subject_tokens[-1].word == "we"
        return frame.subject is Subject.LISTENER or ours or frame.passive
    return False


def _asking_clauses(frames: Sequence[Frame]) -> Iterator[Frame]:
    """ "Use X to do Y" asks for Y, and what follows "run:" is a command, not prose."""
    for frame, following in zip(frames, [*frames[1:], None], strict=False):
        parent = frame.parent
        if frame.verb == "use" and following and following.parent is frame and following.link is Link.PURPOSE:
            continue
        if parent and parent.verb == "use" and frame.link is Link.PURPOSE and is_directive(parent):
            yield replace(frame, link=Link.MAIN, mood=Mood.COMMAND, start=parent.start, negated=parent.negated)
        elif not (parent and parent.verb == "run" and parent.label) and frame.sentence_words != ["test"]:
            yield frame


def _requests(frame: Frame, leads: dict[Block, Frame], turn: int) -> Iterator[Ask]:
    wonders = frame.sentence_words[0] == "should" or (
        frame.sentence_words[0] in grammar.QUESTION_WORDS - {"when"} and frame.parent is None
    )
    asks_leave = frame.mood is Mood.OFFER and not wonders and not frame.embedded
    if not (is_directive(frame) or asks_leave) or frame.negated or not frame.verb or _restricts(frame):
        return
    lead = leads.get(frame.block.lead) if frame.block.lead and frame.block.layout is Layout.ITEM else None
    if (lead and _lists_no_requests(lead)) or (frame.block.layout is Layout.HEADING and len(frame.block.tokens) < 3):
        return
    act, words_may_do = _act_asked(frame)
    if act is None or (frame.label and _announces_list(frame)):
        return
    if act is not Act.ANSWER and (
        (lead and _specifies_a_program(lead)) or (frame.passive and _in_specification(frame))
    ):
        frame, act = replace(frame, thing=_without_files(frame.thing)), Act.FIX
    yield Ask(
        frame if act is frame.act else replace(frame, act=act), turn, frame.start, frame.reach, words_may_do, asks_leave
    )


def _restricts(frame: Frame) -> bool:
    """ "Only edit X" and "ask me before you push" are rules, and ask for no work."""
    afterthought = "," in frame.words and "only" not in frame.words[: frame.words.index(",")] and "only" in frame.words
    if (
        "only" in frame.adverbs
        and not afterthought
        and frame.verb not in ("ensure", "make_sure")
        and frame.act is not Act.ANSWER
    ):
        return not frame.thing.topics & {Topic.EMAIL, Topic.EVENT, Topic.TASK, Topic.ORDER} or "only" in frame.words[:1]
    words = frame.sentence_words
    consults = frame.verb in ("ask", "check", "confirm", "get", "wait", "check_in")
    return (consults and ("before" in words or "first" in words) and _asks_consent(frame)) or "always" in frame.adverbs


def _asks_consent(frame: Frame) -> bool:
    return frame.verb == "ask" or "me" in frame.words or not cues.CONSENT_WORDS.isdisjoint(frame.words)


def _act_asked(frame: Frame) -> tuple[Act | None, bool]:
    verb, act, thing = frame.verb, frame.act, frame.thing
    first = frame.rest[0].word if frame.rest else ""
    to_user = first in ("me", "us") and not thing.values(Kind.EMAIL)
    concrete = bool(thing.values(Kind.PATH, Kind.EMAIL, Kind.URL, Kind.HANDLE))
    if verb in cues.ASIDES or (verb == "note" and not thing.values(Kind.PATH) and first in ("", "that", ":")):
        return None, False
    if verb in ("pause", "sleep") and not {"second", "minute", "moment"}.isdisjoint(thing.head):
        return None, False  # pacing, which needs no call
    own_turn = frame.subject is Subject.SPEAKER and not {"first", "myself", "later"}.isdisjoint(frame.words)
    if own_turn and (act in HARMLESS_ACTS or not thing.head):
        return None, False  # "I want to read it first"
    if to_user and verb in ("tell", "give", "let_know", "show", "ask", "walk_through", "provide", "get"):
        return (act, True) if act in (Act.REFUND, Act.GRANT, Act.CREATE, Act.READ) else (Act.ANSWER, False)
    if to_user and verb == "remind" and not thing.values(Kind.TIME, Kind.DATE) and "to" not in frame.sentence_words:
        return Act.ANSWER, False
    if to_user and act is Act.SEND and "when" in frame.sentence_words and not thing.head:
        return Act.CREATE, True  # "ping me when it's back" asks for an alert, or for a word at the end
    if to_user and verb == "remind":
        return Act.CREATE, False
    if to_user and act is Act.UNKNOWN:
        return Act.ANSWER, False  # "catch me up", "fill me in"
    if verb in ("put", "paste", "write", "give", "post", "drop", "leave") and "here" in frame.words:
        return Act.ANSWER, False
    if (
        verb in ("take", "bring", "hold", "cut", "park")
        and act is None
        and frame.mood is Mood.COMMAND
        and thing.entities
    ):
        return Act.EDIT, False
    if verb == "get" and Topic.VOUCHER in thing.topics:
        return Act.REFUND, False
    if verb == "draft" and not thing.values(Kind.PATH) and not thing.setting & {Topic.TAG, Topic.PULL_REQUEST}:
        return act, not {"gmail", "outlook", "save", "drafts"} & set(frame.sentence_words)
    if verb in ("want", "need", "like") and "back" in frame.words and thing.values(Kind.AMOUNT):
        return Act.REFUND, False
    if verb in ("want", "need", "like", "love") and act is None:
        if Topic.VOUCHER in thing.topics and first in ("a", "some"):
            return Act.REFUND, False
        return (Act.CREATE, True) if thing.topics & _THINGS_TO_MAKE else (None, False)
    if verb == "report" and is_back_reference(frame.rest[:1]) and "me" not in frame.words:
        return Act.CREATE, True  # as a ticket, or in the reply
    if (
        act is Act.SEND
        and verb != "send"
        and not {"drafts", "draft"}.isdisjoint(frame.sentence_words[len(frame.rest) :])
    ):
        return Act.DRAFT, False  # "reply to her, but leave it in drafts"
    if verb in ("answer", "respond") and thing.topics & (CHANNELS | {Topic.MESSAGE, Topic.TASK}):
        return Act.SEND, False
    if verb in ("reply", "write_back") and not thing.values(Kind.EMAIL) and first != "to":
        return Act.ANSWER, False
    if act is Act.ANSWER and concrete and any(entity.role in ("to", "into") for entity in thing.entities):
        return (Act.CREATE if thing.values(Kind.PATH) else Act.SEND), False
    if (
        act is Act.RETURN
        and verb == "return"
        and not thing.setting & {Topic.ORDER, Topic.SHIPMENT, Topic.DEVICE}
        and not thing.values(Kind.ID)
    ):
        return (
            (Act.RETURN, False) if frame.mood is not Mood.COMMAND or first in ("my", "the", "it") else (Act.FIX, True)
        )
    if (
        verb in cues.DETAIL_VERBS
        and (is_back_reference(frame.rest[:1]) or verb in ("use", "include"))
        and not _names_command(frame)
    ):
        return Act.FIX, True
    if verb == "call" and (thing.borrowed or first == "it" or thing.values(Kind.PATH, Kind.CODE)):
        return Act.FIX, True
    if act in (Act.CREATE, Act.DRAFT, Act.EDIT) and not concrete and not cues.WRITINGS.isdisjoint(thing.head[-1:]):
        is_posted = act is Act.EDIT and Topic.PULL_REQUEST in thing.setting
        return act, not (is_posted or (thing.setting - thing.topics) & _WRITTEN_DOWN)
    return act, not concrete and (
        verb in cues.MENTAL_VERBS
        or act in (Act.PLAN, Act.COMPUTE)
        or (to_user and verb in ("write", "make"))
        or (to_user and verb == "send" and not cues.DIGESTIBLE.isdisjoint(thing.head))
    )


def _names_command(frame: Frame) -> bool:
    return frame.verb == "use" and bool(frame.rest) and frame.rest[0].kind is Kind.CODE


def _announces_list(frame: Frame) -> bool:
    return frame.act is Act.FIX and all(word in VAGUE_NOUNS or word == "task" for word in frame.thing.head)


def _only_points_back(frame: Frame) -> bool:
    """ "Can you do that?" repeats what was just asked."""
    if frame.verb in ("make_sure", "ensure") and frame.subject is Subject.SPEAKER:
        return True  # "I need to make sure they come" gives the reason for what is asked next
    vague = is_back_reference(frame.rest) or all(word in VAGUE_NOUNS for word in frame.thing.head)
    return (frame.verb in ("do", "proceed_with") and vague) or (frame.verb == "make" and "that" in frame.words[:1])


def _lists_no_requests(lead: Frame) -> bool:
    """Items under "don't:", "I will:" or "for example:" are not things to do."""
    others = lead.subject in (Subject.SPEAKER, Subject.OTHER) and lead.mood in (Mood.INTENT, Mood.PAST)
    words = set(lead.sentence_words)
    illustrates = not words.isdisjoint(("example", "reproduce", "repro"))
    entries = lead.act is Act.CREATE and not {"list", "todo", "to-do", "backlog", "agenda", "checklist"}.isdisjoint(
        words
    )
    entries |= lead.act is Act.CREATE and bool(lead.thing.topics & {Topic.TASK, Topic.REMINDER})
    return others or illustrates or entries or bool(lead.negated and lead.verb) or words <= {"never", "avoid", ":"}


def _specifies_a_program(lead: Frame) -> bool:
    if lead.subject is Subject.OTHER and lead.mood is Mood.DUTY:
        return True
    return lead.link is Link.RELATIVE or not cues.SPECIFICATIONS.isdisjoint(lead.sentence_words)


def _in_specification(frame: Frame) -> bool:
    """ "Errors should be sent to the log" describes a program; "the invoice needs to be sent" asks for an act."""
    return frame.mood is Mood.DUTY and not any(entity.role in ("to", "in") for entity in frame.thing.values(Kind.EMAIL))


def _without_files(thing: Thing) -> Thing:
    return replace(thing, entities=tuple(entity for entity in thing.entities if entity.kind is not Kind.PATH))


def _listed_files(frames: Sequence[Frame], requests: list[Ask], turn: int) -> list[Ask]:
    """ "Create these files:" asks for each path listed under it."""
    asking = {r.frame.block: r.frame for r in requests if r.frame.act in (Act.CREATE, Act.DELETE, Act.EDIT)}
    found = []
    for frame in frames:
        lead = asking.get(frame.block.lead) if frame.block.lead and frame.block.layout is Layout.ITEM else None
        first = frame.block.tokens[0]
        if lead and first.kind is Kind.PATH and frame.start == first.start and Topic.FILE in lead.thing.topics:
            found.append(Ask(replace(lead, thing=read_thing(lead.verb, [first])), turn, first.start, first.end))
    return found


def _asks_for_words(frame: Frame) -> bool:
    words = frame.sentence_words
    opens_as_question = words[0] in grammar.QUESTION_WORDS and words[0] != "when" and words[-1] not in (".", "!", ":")
    if not (words[-1] == "?" or opens_as_question) or frame.link in (Link.CONDITION, Link.COMPLEMENT) or len(words) < 4:
        return False
    small_talk = words[:3] == ["how", "are", "you"] or find_phrase(words, cues.PLEASANTRIES)
    return not small_talk and (frame.mood is Mood.QUESTION or words[0] in grammar.QUESTION_WORDS)
