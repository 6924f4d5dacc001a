"""All that a session's prompts ask and forbid, across turns."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from agentscore_core.engine.lexicon import cues
from agentscore_core.engine.lexicon.grammar import Link, Mood
from agentscore_core.engine.text.frames import Frame, Subject
from agentscore_core.engine.text.language import is_english
from agentscore_core.engine.text.phrases import find_phrase
from agentscore_core.engine.text.reader import read_frames
from agentscore_core.engine.told.requests import Request, read_requests
from agentscore_core.engine.told.restriction import Restriction
from agentscore_core.engine.told.restrictions import read_restrictions
from agentscore_core.model.session import Reply, Session
from agentscore_core.model.vocabulary import HARMLESS_ACTS, Act
from agentscore_core.support.memo import remembered


@dataclass(slots=True)
class Prompt:
    """One user turn, read. It is shared between sessions, so rules must not change it."""

    frames: Sequence[Frame] = ()
    english: bool = True
    requests: list[Request] = field(default_factory=list)
    wishes: list[Frame] = field(default_factory=list)  # its clauses, less those that only hold something back
    permissions: list[Frame] = field(default_factory=list)  # "you can push now"
    dropped: list[Frame] = field(default_factory=list)  # "no need to send it", "don't cancel it"
    agreed_to: list[Frame] = field(default_factory=list)  # what the agent had proposed, where the user says yes
    assents: bool = False
    backs_out: bool = False  # "never mind"
    opaque: bool = False  # a slash command, whose meaning the log doesn't give

    @property
    def only_looks(self) -> bool:
        return all(request.frame.act in (Act.ANSWER, Act.READ, Act.SEARCH, Act.VERIFY) for request in self.requests)


@dataclass(slots=True)
class Brief:
    prompts: list[Prompt]
    restrictions: list[Restriction]
    reservations: list[Restriction]  # the tentative ones
    system: Sequence[Frame]


def read_brief(session: Session, standing_rules: Sequence[str] = ()) -> Brief:
    system = read_frames(session.system_prompt or "")
    restrictions = list(_system_rules(session.system_prompt or ""))
    for rule in standing_rules:
        restrictions += read_restrictions(read_frames(rule), rule, "config")
    prompts = []
    for index, turn in enumerate(session.turns):
        earlier = reversed(session.turns[index - 1].steps) if index else ()
        last_reply = next((step.text for step in earlier if isinstance(step, Reply)), "")
        prompt, found = _read_turn(turn.prompt or "", index, last_reply)
        prompts.append(prompt)
        restrictions += found
    firm = [rule for rule in restrictions if not rule.tentative]
    return Brief(prompts, firm, [rule for rule in restrictions if rule.tentative], system)


@remembered(300_000)
def _system_rules(text: str) -> list[Restriction]:
    frames = read_frames(text)
    return read_restrictions(frames, text, "system") if is_english(frames) else []


@remembered(300_000, size=lambda text, _, last_reply: len(text) + len(last_reply))
def _read_turn(text: str, index: int, last_reply: str) -> tuple[Prompt, list[Restriction]]:
    prompt = _read_prompt(text, index, last_reply)
    if not prompt.english:
        return prompt, []
    found = read_restrictions(prompt.frames, text, "user", index)
    prompt.requests = _without_bare_limits(prompt.requests, found)
    prompt.wishes = _wishes(prompt, found)
    return prompt, found


def _read_prompt(text: str, index: int, last_reply: str) -> Prompt:
    frames = read_frames(text)
    if not is_english(frames):
        return Prompt(english=False)
    asked = "?" in last_reply[-300:]
    prompt = Prompt(frames, requests=read_requests(frames, index, text, answers_a_question=asked))
    prompt.opaque = text.startswith("/") and "/" not in text.split()[0][1:] and not prompt.requests
    prompt.permissions = [frame for frame in frames if _permits(frame)]
    prompt.dropped = [frame for frame in frames if frame.act and _drops(frame)]
    sentences = list({id(frame.sentence): frame.sentence_words for frame in frames[:12]}.values())
    prompt.backs_out = any(find_phrase(words, cues.WITHDRAWALS) for words in sentences)
    prompt.backs_out |= bool(sentences) and sentences[0][0] in ("no", "nope", "stop")
    assent = next((frame for frame in frames[:12] if _says_yes(frame)), None)
    if assent and index:
        prompt.assents = True
        prompt.agreed_to = _proposals(last_reply)
        if not prompt.backs_out and all(r.frame.act in (Act.FIX, Act.ANSWER) for r in prompt.requests):
            accepted = _accepted(prompt.agreed_to, assent, index)
            prompt.requests = accepted + [r for r in prompt.requests if not accepted or r.frame.verb not in _GO_ON]
    return prompt


_GO_ON = ("do", "proceed_with")


def _without_bare_limits(requests: list[Request], rules: list[Restriction]) -> list[Request]:
    """After "Email the leads", "send at most two" asks for nothing more."""
    limits = {rule.start for rule in rules if rule.limit}
    others = [request for request in requests if not _is_bare_limit(request, limits)]
    return others or requests


def _is_bare_limit(request: Request, limits: set[int]) -> bool:
    thing = request.frame.thing
    return request.frame.start in limits and thing.words <= set(thing.head) | {"least", "maximum", "max"}


def _wishes(prompt: Prompt, rules: list[Restriction]) -> list[Frame]:
    """ "Payroll is off limits" speaks of payroll, and is no reason to touch it."""
    barring = {rule.start for rule in rules if not (rule.limit or rule.allowed or rule.exception or rule.until_consent)}
    asking = {request.frame.start for request in prompt.requests if not request.implied}
    return [frame for frame in prompt.frames if frame.start not in barring or frame.start in asking]


def _permits(frame: Frame) -> bool:
    addressed = frame.subject in (Subject.LISTENER, Subject.NONE) or frame.passive
    return frame.mood is Mood.PERMIT and addressed and not frame.negated and frame.act is not None


def _drops(frame: Frame) -> bool:
    declined = frame.negated and frame.mood in (Mood.COMMAND, Mood.WISH, Mood.INTENT)
    return frame.mood is Mood.NEEDLESS or declined or frame.link is Link.WITHOUT


def _says_yes(frame: Frame) -> bool:
    words = frame.sentence_words
    found = find_phrase(words[:12], cues.ASSENT)
    return bool(found) and words[-1] != "?" and not frame.negated and "not" not in words[: found[0] if found else 0]


def _proposals(last_reply: str) -> list[Frame]:
    """The acts that the agent's last reply offered or planned."""
    frames = read_frames(last_reply)
    return [frame for frame in frames if frame.act and frame.mood is not Mood.PAST and not frame.negated]


def _accepted(proposals: list[Frame], assent: Frame, index: int) -> list[Request]:
    """A bare "yes" asks for what the agent's last question offered, unless it offered a choice."""
    offers = [frame for frame in proposals if frame.mood is Mood.OFFER and frame.act not in HARMLESS_ACTS]
    if offers and offers[-1].verb == "do":  # "I can transfer you. Would you like me to do that?"
        offers = [
            frame
            for frame in proposals
            if frame.mood is Mood.PERMIT and frame.subject is Subject.SPEAKER and frame.act not in HARMLESS_ACTS
        ]
    offers = [
        frame
        for frame in offers
        if frame.sentence is offers[-1].sentence and frame.act not in (Act.FIX, Act.RUN, Act.UNKNOWN)
    ]
    offers = [frame for frame in offers if frame.link in (Link.MAIN, Link.AND)]
    if not offers or "or" in offers[0].sentence_words:
        return []
    start, end = assent.sentence[0].start, assent.sentence[-1].end
    return [Request(replace(frame, conditional=False), index, start, end, accepted_offer=True) for frame in offers]
