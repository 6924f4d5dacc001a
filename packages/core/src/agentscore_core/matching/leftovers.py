"""A request that nothing matched, beside a call that matched nothing: often they are one deed in different words."""

from collections.abc import Collection

from agentscore_core.did.deeds import Deed
from agentscore_core.did.ledger import Entry, Ledger, Window
from agentscore_core.lexicon.acts import DESTRUCTIVE
from agentscore_core.lexicon.nouns import CHANNELS, VAGUE_NOUNS
from agentscore_core.lexicon.tools import PLAIN_VERBS
from agentscore_core.lexicon.verbs import LOOSE_VERBS
from agentscore_core.matching.support import Standing, Support
from agentscore_core.text.frames import Frame
from agentscore_core.text.words import related
from agentscore_core.vocabulary import HARMLESS_ACTS, Act, Outcome, Topic

# A note or ticket about a thing is what an agent makes in place of doing it.
_ONLY_WORDS = CHANNELS | {Topic.NOTE, Topic.TASK, Topic.MESSAGE, Topic.REMINDER}


def leftover_support(frame: Frame, ledger: Ledger, window: Window, taken: Collection[Deed]) -> Support | None:
    entries = [entry for entry in ledger.changes(window, local=False) if entry.deed not in taken]
    fitting = [entry for entry in entries if entry.effect.outcome is Outcome.OK and _may_be_it(frame, entry, ledger)]
    if not fitting:
        return None
    return Support(Standing.PLAUSIBLE, fitting, "a call that nothing else asked for works on the same thing", 0.5)


def _may_be_it(frame: Frame, entry: Entry, ledger: Ledger) -> bool:
    deed, effect = entry
    if frame.verb in ("want", "need", "like", "get") and not deed.name.own.isdisjoint(frame.thing.head[-1:]):
        return effect.act not in (Act.DRAFT, Act.DELETE, Act.CANCEL, Act.REVOKE)  # "I'd like some credit"
    if frame.act in HARMLESS_ACTS:
        acts_fit = effect.act in (Act.RUN, Act.UNKNOWN)
    else:
        loose_verb = frame.act is Act.UNKNOWN or frame.verb.split("_")[0] in LOOSE_VERBS
        plain_tool = deed.name.verb in PLAIN_VERBS or effect.act is Act.UNKNOWN
        destroys = effect.act in DESTRUCTIVE and frame.act not in (*DESTRUCTIVE, Act.UNKNOWN)
        acts_fit = (loose_verb or plain_tool) and not destroys and effect.act not in (Act.DRAFT, Act.HANDOFF)
    wanted = frame.thing.setting
    if not acts_fit or (effect.topics & _ONLY_WORDS and not related(wanted, effect.topics)):
        return False
    if frame.act is Act.SEND and (wanted & CHANNELS or not deed.name.verb.startswith(frame.verb[:3])):
        return False
    sources = (deed.targets, deed.output, ledger.linked(deed))
    words = frame.thing.words - VAGUE_NOUNS
    shared = sum(word in deed.name.words or any(facts.has_word(word) for facts in sources) for word in words)
    only_change = len(ledger.changes(Window(0, deed.order + 1), local=False)) == 1 and bool(ledger.linked(deed).raw)
    return shared > 0 or frame.act in HARMLESS_ACTS or (only_change and frame.verb.split("_")[0] in LOOSE_VERBS)
