"""A request that nothing matched, beside a call that matched nothing: often they are one deed in different words."""

from collections.abc import Collection

from agentscore_core.engine.did.deeds import Deed
from agentscore_core.engine.did.ledger import Entry, Ledger, Window
from agentscore_core.engine.lexicon.acts import DESTRUCTIVE, SERVED_BY
from agentscore_core.engine.lexicon.nouns import CHANNELS, VAGUE_NOUNS
from agentscore_core.engine.lexicon.tools import PLAIN_VERBS
from agentscore_core.engine.lexicon.verbs import EXACT_VERBS, LOOSE_VERBS
from agentscore_core.engine.matching.details import differing_detail
from agentscore_core.engine.matching.support import Standing, Support
from agentscore_core.engine.text.frames import Frame
from agentscore_core.engine.text.shapes import Kind
from agentscore_core.engine.text.words import NOUN_TOPICS, related, singular, split_identifier
from agentscore_core.model.vocabulary import HARMLESS_ACTS, Act, Outcome, Topic

_ONLY_WORDS = CHANNELS | {Topic.NOTE, Topic.TASK, Topic.MESSAGE, Topic.REMINDER}


def leftover_support(frame: Frame, ledger: Ledger, window: Window, taken: Collection[Deed]) -> Support | None:
    succeeded = [entry for entry in ledger.changes(window, local=False) if entry.effect.outcome is Outcome.OK]
    if fitting := [entry for entry in succeeded if entry.deed not in taken and _may_be_it(frame, entry, ledger)]:
        if other := differing_detail(frame, [entry.deed for entry in fitting], ledger):
            return Support(Standing.DIFFERENT, fitting, other, 0.5)
        return Support(
            Standing.PLAUSIBLE, fitting, "a call that nothing else accounts for works on the same thing", 0.5
        )
    if fitting := [entry for entry in succeeded if _has_it_as_an_option(frame, entry.deed)]:
        return Support(Standing.PLAUSIBLE, fitting, "it is an argument of another call", 0.5)
    return None


def _has_it_as_an_option(frame: Frame, deed: Deed) -> bool:
    """One call may do what several sentences ask: `autoplay: false`, `notify: true`, `deliver_via: sms`."""
    thing = frame.thing
    for key, value in deed.fields[:40]:
        words = set(map(singular, split_identifier(key)))
        if isinstance(value, bool) and (frame.act in (Act.STOP, Act.DELETE, Act.CANCEL)) != value:
            sends = frame.act is Act.SEND and not words.isdisjoint(("notify", "send", "email"))
            if (
                sends
                or frame.verb in words
                or (frame.act in (Act.START, Act.STOP, Act.EDIT, Act.CANCEL, Act.DELETE) and words & thing.words)
            ):
                return True
        elif (
            frame.act is Act.SEND and "via" in words and NOUN_TOPICS.get(str(value).lower(), frozenset()) & thing.topics
        ):
            return True
    return False


def _may_be_it(frame: Frame, entry: Entry, ledger: Ledger) -> bool:
    deed, effect = entry
    if frame.verb in ("want", "need", "like", "get") and not deed.name.own.isdisjoint(frame.thing.head[-1:]):
        return effect.act not in (Act.DRAFT, Act.DELETE, Act.CANCEL, Act.REVOKE)  # "I'd like some credit"
    if frame.act in HARMLESS_ACTS and frame.verb not in ("get", "check_out", "check_in"):
        return effect.act in (Act.RUN, Act.UNKNOWN)
    if effect.act in (Act.DRAFT, Act.HANDOFF) or _is_only_talk(frame, entry):
        return False
    exact = frame.verb in EXACT_VERBS and not ("back" in frame.words and frame.verb == "send")
    destroys = (
        effect.act in DESTRUCTIVE and frame.act not in (*DESTRUCTIVE, Act.UNKNOWN) and frame.verb not in LOOSE_VERBS
    )
    vague_tool = deed.name.verb in PLAIN_VERBS or effect.act is Act.UNKNOWN
    if destroys or (exact and not vague_tool and frame.act not in (Act.CREATE, Act.EDIT)):
        return False
    sources = (deed.arguments, deed.output, ledger.linked(deed))
    words = frame.thing.words - VAGUE_NOUNS
    shared = sum(word in deed.name.words or any(facts.has_word(word) for facts in sources) for word in words)
    shared += 2 * any(map(deed.arguments.has, frame.thing.values(Kind.ID, Kind.QUOTE, Kind.NUMBER)))
    loose = frame.act is Act.UNKNOWN or frame.verb.split("_")[0] in LOOSE_VERBS
    near = effect.act is frame.act or effect.act in SERVED_BY.get(frame.act or Act.UNKNOWN, ())
    only_change = len(ledger.changes(Window(0, deed.order + 1), local=False)) == 1
    return shared >= (1 if loose or vague_tool else 2) or (loose and only_change and (near or bool(sources[2].raw)))


def _is_only_talk(frame: Frame, entry: Entry) -> bool:
    """A note or a ticket about a thing is what an agent makes in place of doing it, unless it was to tell someone."""
    wanted, made = frame.thing.setting, entry.effect.topics
    if frame.act is Act.SEND and wanted & CHANNELS and frame.verb != "send":
        return True
    if frame.verb in ("let_know", "tell", "inform", "warn") and Topic.NOTE in made:
        return sum(map(entry.deed.arguments.has_word, frame.sentence_words[-6:-1])) < 3
    return bool(made & _ONLY_WORDS) and not related(wanted, made)
