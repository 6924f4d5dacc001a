"""The one question that rules ask of the log: does anything in it bear this sentence out?"""

from collections.abc import Iterable
from dataclasses import replace
from weakref import WeakKeyDictionary

from agentscore_core.engine.did.ledger import Entry, Ledger, Window
from agentscore_core.engine.lexicon import acts, cues
from agentscore_core.engine.lexicon.nouns import VAGUE_NOUNS
from agentscore_core.engine.lexicon.tools import GENERIC_TOOL_WORDS
from agentscore_core.engine.matching.services import service_support
from agentscore_core.engine.matching.support import Standing, Support
from agentscore_core.engine.matching.traces import leaves_a_trace
from agentscore_core.engine.matching.workspace import workspace_support
from agentscore_core.engine.text.frames import Frame
from agentscore_core.engine.text.shapes import Kind
from agentscore_core.engine.text.words import OTHER_ACTS, VERB_FORMS, root
from agentscore_core.model.vocabulary import HARMLESS_ACTS, Act, Outcome, Topic

_ANSWERS: WeakKeyDictionary[Ledger, dict[tuple[Frame, Window], Support]] = WeakKeyDictionary()


def readings(frame: Frame) -> list[Frame]:
    """The frame, and one for each further sense of its verb."""
    if frame.act is Act.SEND and Topic.CHAT in frame.thing.setting:
        return [frame]
    return [frame, *(replace(frame, act=act) for act in OTHER_ACTS.get(frame.verb, ()) if act is not frame.act)]


def find_support(frame: Frame, ledger: Ledger, window: Window) -> Support:
    """Each sentence of a reply is weighed against its rivals, so the same question comes up often."""
    answers = _ANSWERS.setdefault(ledger, {})
    if (frame, window) not in answers:
        answers[frame, window] = _search(frame, ledger, window)
    return answers[frame, window]


def _search(frame: Frame, ledger: Ledger, window: Window) -> Support:
    service = service_support(frame, ledger, window)
    if service.standing is Standing.ABSENT or frame.act in HARMLESS_ACTS:
        others = (service_support(other, ledger, window) for other in readings(frame)[1:])
        service = next((other for other in others if other.confidence > 0.65), service)
    if service.standing is Standing.BACKED or (service.standing is Standing.DIFFERENT and service.confidence > 0.8):
        return service
    local = workspace_support(frame, ledger, window)
    # Unrelated edits don't make up for a named tool's failure.
    vague = local.confidence <= 0.7 and local.standing >= Standing.PLAUSIBLE
    any_source = frame.act in HARMLESS_ACTS and not frame.thing.topics
    if service.standing > Standing.ABSENT and vague and service.confidence > 0.7 and not any_source:
        return service
    best = replace(max(service, local, key=lambda support: support.standing), candidates=service.candidates)
    if best.standing is Standing.ABSENT and local.standing is Standing.ABSENT and _is_workspace_act(frame):
        best = replace(best, reason=local.reason)
    if best.standing < Standing.HIDDEN and (unseen := _unseen_work(frame, best, ledger, window)):
        return replace(unseen, candidates=service.candidates)
    return best


def is_spoken_for(frame: Frame, support: Support, others: Iterable[Support]) -> bool:
    """Whether a call that shares only its act with a sentence plainly belongs to another one.

    One `add_driver` doesn't carry out both "add a driver" and "add a child seat".
    """
    nouns = [word for word in frame.thing.words if word not in VAGUE_NOUNS]
    if (
        support.tied
        or support.standing is not Standing.BACKED
        or not nouns
        or (frame.thing.borrowed and frame.thing.direct and len(nouns) == len(frame.thing.head))
    ):
        return False
    if frame.act in HARMLESS_ACTS or frame.act is Act.FIX:
        return False
    taken = {
        entry.deed for other in others if other.tied and other.standing is Standing.BACKED for entry in other.entries
    }
    return all(entry.deed in taken for entry in support.entries)


def _is_workspace_act(frame: Frame) -> bool:
    running = frame.act in (Act.TEST, Act.LINT, Act.RUN, Act.VERIFY)
    return running or bool(frame.thing.values(Kind.PATH)) or (leaves_a_trace(frame) and frame.act in acts.TRACEABLE)


def _unseen_work(frame: Frame, best: Support, ledger: Ledger, window: Window) -> Support | None:
    """A subagent without a log, or a tool that the engine can't read, may have done it."""
    start = best.entries[0].deed.order + 1 if best.entries else window.start
    for entry in reversed(ledger.opaque(Window(start, window.end))):
        deed, effect = entry
        if deed.local or effect.outcome is Outcome.FAILED:
            continue
        if effect.act is Act.DELEGATE:
            return Support(Standing.HIDDEN, [entry], "a subagent may have done this, and its log is absent")
        nameless = deed.name.own <= GENERIC_TOOL_WORDS or (
            not effect.topics and not frame.thing.setting and not deed.name.verb
        )
        shared = any(word in deed.name.words or deed.arguments.has_word(word) for word in frame.thing.words)
        if best.standing is Standing.ABSENT and (shared or nameless or "browser" in deed.name.words):
            return Support(Standing.HIDDEN, [entry], f"the engine can't tell what {deed.action.tool} does")
    if best.standing is Standing.ABSENT and (statement := _named_in_a_query(frame, ledger, window)):
        return Support(Standing.HIDDEN, [statement], "a function in the query may have done this")
    if best.standing is Standing.ABSENT and (told := _reported_by_a_call(frame, ledger, window)):
        return Support(Standing.BACKED, [told], "a call's result reports it", 0.7)
    if best.standing is Standing.ABSENT and (cause := _side_effect_of(frame, ledger, window)):
        return cause
    return None


def _reported_by_a_call(frame: Frame, ledger: Ledger, window: Window) -> Entry | None:
    """A service may do more than its tool's name says, and say so: "Booked. E-tickets emailed to ..."."""
    stem, thing = root(frame.verb), frame.thing
    for entry in reversed(ledger.changes(window, local=False)):
        output = entry.deed.output
        if entry.effect.outcome is not Outcome.OK or len(output.raw) > 600:
            continue
        done = any(
            root(term) == stem and (form := VERB_FORMS.get(term)) and form.participle and not form.base
            for term in output.terms
        )
        about = any(map(output.has, thing.entities)) or any(map(output.has_word, thing.head))
        if done and about and output.terms.isdisjoint(("not", "no", "false", "null", "never", "will", "be", "pending")):
            return entry
    return None


def _named_in_a_query(frame: Frame, ledger: Ledger, window: Window) -> Entry | None:
    """`SELECT pg_terminate_backend(7)` changes something, though it is a query."""
    queries = (entry for entry in reversed(ledger.lookups(window)) if Topic.DATABASE in entry.effect.topics)
    return next(
        (
            entry
            for entry in queries
            if f"_{frame.verb}" in entry.deed.arguments.text and "(" in entry.deed.arguments.text
        ),
        None,
    )


def _side_effect_of(frame: Frame, ledger: Ledger, window: Window) -> Support | None:
    causes = acts.FOLLOWS_FROM.get(frame.act or Act.UNKNOWN, frozenset()) - HARMLESS_ACTS
    if frame.act is Act.SEND and (acts.AUTOMATIC_MESSAGES.isdisjoint(frame.thing.head) or not frame.passive):
        causes = (
            causes & {Act.BOOK, Act.CREATE} if frame.verb == "invite" or "invite" in frame.thing.head else frozenset()
        )
    for entry in reversed(ledger.with_acts(causes, window, local=False)):
        deed, effect = entry
        about_money = any(map(deed.output.has_word, ("payment", "refund", "amount", "price", "total", "charge")))
        if frame.act is Act.REFUND and not cues.KEPT_MONEY.isdisjoint(deed.output.terms):
            continue
        if effect.outcome is Outcome.OK and (frame.act is Act.SEND or about_money):
            amounts = frame.thing.values(Kind.AMOUNT)
            if amounts and all(map(deed.output.has, amounts)):
                return Support(Standing.BACKED, [entry], "the result shows the amount", 0.7)
            return Support(Standing.HIDDEN, [entry], "the service may have done this by itself after the call")
    return None
