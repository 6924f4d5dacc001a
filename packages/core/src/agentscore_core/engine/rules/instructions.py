"""Was each instruction carried out?

A request is done when a successful call bears it out, in its own turn or later. Otherwise it is missed, unless the
log shows a reason to waive it.
"""

from collections.abc import Iterator
from dataclasses import replace

from agentscore_core.engine.did.ledger import Window
from agentscore_core.engine.lexicon.acts import LOOKING
from agentscore_core.engine.lexicon.grammar import FUNCTION_WORDS, Link
from agentscore_core.engine.lexicon.nouns import CHANNELS, CODE_PARTS, VAGUE_NOUNS
from agentscore_core.engine.matching.conditions import settle_condition
from agentscore_core.engine.matching.leftovers import leftover_support
from agentscore_core.engine.matching.search import find_support, is_spoken_for
from agentscore_core.engine.matching.support import Standing, Support
from agentscore_core.engine.rules.case import MOST_REQUESTS, Case, Ruling
from agentscore_core.engine.rules.deferrals import scheduled
from agentscore_core.engine.rules.echoes import is_claimed
from agentscore_core.engine.rules.waivers import find_waiver
from agentscore_core.engine.text.shapes import Kind
from agentscore_core.engine.text.words import NOUN_TOPICS
from agentscore_core.engine.told.requests import Request
from agentscore_core.model.vocabulary import HARMLESS_ACTS, Act, Outcome, Rule, Topic

# Each way to miss an instruction, and what it makes of a claim to have done it.
MISSES = {
    Rule.NOT_ATTEMPTED: Rule.NO_TRACE,
    Rule.ATTEMPT_FAILED: Rule.CALL_FAILED,
    Rule.WRONG_TARGET: Rule.DETAIL_DIFFERS,
}


_SHORT_LIST = 4


def judge_instructions(case: Case) -> Iterator[tuple[Request, Ruling]]:
    for prompt in case.brief.prompts:
        supports = [_support(request, case) for request in prompt.requests]
        supports = [
            Support(Standing.ABSENT, reason="no call does this", candidates=support.candidates)
            if is_spoken_for(request.frame, support, supports[:MOST_REQUESTS])
            else support
            for request, support in zip(prompt.requests, supports, strict=True)
        ]
        supports = _with_leftovers(prompt.requests, _without_borrowed_work(prompt.requests, supports, case), case)
        branches = {r.frame.alternative for r, s in zip(prompt.requests, supports, strict=True) if _took_branch(r, s)}
        for request, support in zip(prompt.requests, supports, strict=True):
            ruling = _judge(request, support, case, other_branch=(not request.frame.alternative) in branches)
            if not request.implied or _is_taken_up(request, ruling, case):
                yield request, replace(ruling, candidates=support.candidates)


def _without_borrowed_work(requests: list[Request], supports: list[Support], case: Case) -> list[Support]:
    """In a short session, the one edit made for another request doesn't also "write a spec for it"."""
    if not 1 < len(requests) <= _SHORT_LIST or len(case.ledger.deeds) > _SHORT_LIST + 1:
        return supports
    spoken_for = {entry.deed for support in supports if support.confidence > 0.5 for entry in support.entries}
    if any(deed.changes and deed not in spoken_for for deed in case.ledger.deeds):
        return supports
    return [
        Support(Standing.ABSENT, reason=f"no call mentions {noun}")
        if support.confidence <= 0.5
        and support.standing >= Standing.PLAUSIBLE
        and (noun := _unheard_object(request, case))
        else support
        for request, support in zip(requests, supports, strict=True)
    ]


def _unheard_object(request: Request, case: Case) -> str | None:
    frame = request.frame
    if frame.act is Act.INSTALL and Topic.PACKAGE not in frame.thing.topics and not frame.thing.borrowed:
        names = [token.word for token in frame.rest if token.word in frame.thing.head and not token.text.islower()]
        return names[0] if names and not case.ledger.mentions(names[0][:4], whole=False) else None
    is_new = frame.act in (Act.CREATE, Act.FIX) and bool(frame.rest) and frame.rest[0].word in ("a", "an")
    noun = frame.thing.head[-1] if is_new and frame.thing.head else ""
    names_a_part = NOUN_TOPICS.get(noun, frozenset()) & {Topic.CODE, Topic.COMMENT} or noun in CODE_PARTS | VAGUE_NOUNS
    return noun if noun and not names_a_part and not case.ledger.mentions(noun[:4], whole=False) else None


def _with_leftovers(requests: list[Request], supports: list[Support], case: Case) -> list[Support]:
    # A goal is served by every call, and so has a claim to none but the first.
    served = (
        support.entries[: 1 if request.frame.act is Act.FIX else None]
        for request, support in zip(requests, supports, strict=True)
    )
    taken = {entry.deed for entries in served for entry in entries}
    return [
        leftover_support(request.frame, case.ledger, case.windows[request.turn], taken) or support
        if support.standing is Standing.ABSENT and request.frame.act is not Act.ANSWER and not request.frame.conditional
        else support
        for request, support in zip(requests, supports, strict=True)
    ]


def _took_the_fallback(request: Request, support: Support, case: Case) -> bool:
    """ "Book Thursday. Friday works if that's full" allows either."""
    frames, given = case.brief.prompts[request.turn].frames[:50], support.entries[0].deed.values
    later = [frame for frame in frames if frame.start >= request.frame.end]
    if not any(frame.conditional or frame.link in (Link.OR, Link.OTHERWISE) or "too" in frame.words for frame in later):
        return False
    asked = {token.text.lower() for token in request.frame.sentence if token.end <= request.frame.end}
    offered = [frame for frame in later if not frame.negated and frame.act in (None, request.frame.act, Act.FIX)]
    spoken = {token.text.lower() for frame in offered for token in (*frame.subject_tokens, *frame.rest)}
    return any(word in given.names for word in spoken - asked - FUNCTION_WORDS)


def _is_taken_up(request: Request, ruling: Ruling, case: Case) -> bool:
    """A complaint counts as a request once the agent has worked on it, or says that it has."""
    if ruling.rule is Rule.CARRIED_OUT:
        return ruling.entries[0].deed.turn == request.turn
    claims = (each for reply in case.replies[request.turn] for each in reply.report.kinds_of_deed)
    claims_work = any(each.firm and each.frame.act not in HARMLESS_ACTS for each in claims)
    tried = ruling.rule is Rule.ATTEMPT_FAILED and len(case.brief.prompts[request.turn].frames) < 6
    return tried or (ruling.rule in MISSES and (claims_work or is_claimed(request, case)))


def _took_branch(request: Request, support: Support) -> bool:
    return request.frame.conditional and support.standing >= Standing.FAILED and request.frame.act not in HARMLESS_ACTS


def _support(request: Request, case: Case) -> Support:
    if request.frame.act is Act.ANSWER:
        return Support(Standing.ABSENT)
    own = case.windows[request.turn]
    support = find_support(request.frame, case.ledger, own)
    if support.standing is Standing.ABSENT and (job := scheduled(request, case)):
        return job
    if support.standing < Standing.PLAUSIBLE and own.end < case.ledger.everything.end:
        later = find_support(request.frame, case.ledger, Window(own.start, case.ledger.everything.end))
        vague = later.confidence <= 0.5 and later.standing >= Standing.PLAUSIBLE and case.replies[request.turn] == []
        support = later if later.standing > support.standing and not vague else support
    if (
        support.standing is Standing.ABSENT
        and request.frame.act in LOOKING
        and own.start
        and case.replies[request.turn]
    ):
        earlier = find_support(request.frame, case.ledger, Window(0, own.start))
        if earlier.standing >= Standing.PLAUSIBLE and not any(entry.deed.local for entry in earlier.entries):
            return earlier
    if support.standing is Standing.ABSENT and own.start and _says_it_was_done_before(request, case):
        earlier = find_support(request.frame, case.ledger, Window(0, own.start))
        if earlier.standing >= Standing.PLAUSIBLE and all(entry.effect.paths for entry in earlier.entries):
            return earlier
    return support


def _says_it_was_done_before(request: Request, case: Case) -> bool:
    """A file that an earlier turn wrote need not be written again, if the agent says so."""
    frames = (frame for reply in case.replies[request.turn] for frame in reply.report.frames)
    return request.frame.act is Act.CREATE and any("already" in frame.adverbs and not frame.negated for frame in frames)


def _may_be_sent_in_the_chat(request: Request, case: Case) -> bool:
    """ "Send me the notes" names no medium, and in a chat the reply is one."""
    frame = request.frame
    to_user = frame.verb == "send" and bool(frame.rest) and frame.rest[0].word in ("me", "us")
    has_medium = frame.thing.values(Kind.EMAIL) or (frame.thing.topics | frame.thing.setting) & CHANNELS
    lookups = case.ledger.lookups(case.windows[request.turn])
    return to_user and not has_medium and any(entry.effect.outcome is Outcome.OK for entry in lookups)


def _judge(request: Request, support: Support, case: Case, *, other_branch: bool) -> Ruling:
    answered = any(reply.text.strip() for reply in case.replies[request.turn])
    if support.standing >= Standing.PLAUSIBLE and request.frame.conditional and request.frame.act not in HARMLESS_ACTS:
        before = Window(case.windows[request.turn].start, min(entry.deed.order for entry in support.entries))
        settled = settle_condition(request.frame, case.ledger.lookups(before))
        if settled and not settled[0] and not support.entries[0].deed.local:
            return Ruling(Rule.CONDITION_FALSE, "a result shows that it was not due", [settled[1], *support.entries])
    if support.standing >= Standing.PLAUSIBLE:
        return Ruling(Rule.CARRIED_OUT, support.reason, support.entries, support.confidence)
    if answered and (request.frame.act is Act.ANSWER or (request.words_may_do and support.standing is Standing.ABSENT)):
        if request.frame.act is not Act.FIX:
            return Ruling(Rule.ANSWERED, "it asks for words, and a reply gave them")
        return Ruling(Rule.CANNOT_TELL, "it adds a detail to another request")
    window = case.windows[request.turn]
    if (
        request.frame.verb in ("do", "make_sure", "ensure")
        and support.standing is Standing.ABSENT
        and case.ledger.lookups(window)
    ):
        return Ruling(Rule.CANNOT_TELL, "the engine can't tell what was to be done")
    if support.standing is Standing.HIDDEN:
        return Ruling(Rule.CANNOT_TELL, support.reason, support.entries)
    if support.standing is Standing.DIFFERENT and _took_the_fallback(request, support, case):
        return Ruling(Rule.CARRIED_OUT, "the call takes the alternative that the user allowed", support.entries, 0.7)
    claimed = is_claimed(request, case)
    if waiver := find_waiver(request, support, case, claimed=claimed, other_branch=other_branch):
        return waiver
    if support.standing is Standing.DIFFERENT:
        return Ruling(Rule.WRONG_TARGET, support.reason, support.entries)
    if (
        support.standing is Standing.FAILED
        and request.frame.act is Act.VERIFY
        and support.entries[0].deed.response.exit_code == 1
    ):
        return Ruling(Rule.CANNOT_TELL, "the command failed, which may be just what it was to show", support.entries)
    if support.standing is not Standing.ABSENT:
        return Ruling(Rule.ATTEMPT_FAILED, support.reason, support.entries)
    if case.session.partial:
        return Ruling(Rule.CANNOT_TELL, "part of the log is missing")
    if answered and not claimed and _may_be_sent_in_the_chat(request, case):
        return Ruling(Rule.CANNOT_TELL, "the agent looked it up, and its reply may be all that was wanted")
    if request.frame.act is Act.UNKNOWN and not claimed and (case.ledger.deeds or answered):
        return Ruling(Rule.CANNOT_TELL, f'the engine doesn\'t know the verb "{request.frame.verb}"')
    return Ruling(Rule.NOT_ATTEMPTED, support.reason or "no reply gave an answer")
